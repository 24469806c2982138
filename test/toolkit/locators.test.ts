import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { exposeEngine } from '../../src/toolkit/browser/internals.js';
import { ELEMENT_FACTS } from '../../src/toolkit/locators/facts.js';
import { stability } from '../../src/toolkit/locators/page/stability.js';
import { PROBE_SCRIPT } from '../../src/toolkit/locators/probe.js';
import { countMatches, locate } from '../../src/toolkit/locators/syntax.js';
import { describeWith, programPath } from '../support/programs.js';
import { openToolkit } from '../support/toolkit.js';

const FORM = `<h1>Contact</h1><form><label for=":r1:">Email</label><input id=":r1:" name="email" placeholder="you@example.com">
  <button type="button" class="css-1x2y3z px-4">Cancel</button>
  <button type="submit" data-testid="submit-btn" aria-label="submit form">Submit</button></form>
  <table>${['Ann Lee', 'Bob Ray'].map((name) => `<tr><td>${name}</td><td><button>Edit</button><button>Delete</button></td></tr>`).join('')}</table>`;

it('tells generated names from chosen ones', () => {
  const { isGenerated } = stability();
  const made =
    ':r1: «r2» _r_3_ ember412 mui-3 radix-:r0: css-1x2y3z sc-bdVaJa kXyZab Button_root__a1B2c mat-input-0 row-7 3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab';
  expect(made.split(' ').filter((name) => !isGenerated(name))).toEqual([]);
  expect('submit-btn firstName address1 card__title userId nav_main'.split(' ').filter(isGenerated)).toEqual([]);
});

describeWith('chromium', 'locators in a page', () => {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: programPath('chromium') });
    page = await browser.newPage();
    await exposeEngine(page.context());
  });
  afterAll(() => browser.close());

  /** The locators that the probe gives for `css` and that Playwright does not resolve to just that element. */
  async function unsound(css) {
    const probe = await page.evaluateHandle(PROBE_SCRIPT);
    const faults = [];
    for (const element of await page.locator(css).elementHandles()) {
      for (const locator of await probe.evaluate((probe, one) => probe.locators(one, ['xpath']), element)) {
        const isSound = await page
          .locator(locator)
          .evaluateAll((all, one) => all.length === 1 && all[0] === one, element);
        if (!isSound) faults.push(locator);
      }
    }
    return faults;
  }

  it('gives only locators that plain Playwright resolves to that element, in shadow roots too', async () => {
    const shadow = '<x-box><template shadowrootmode="open"><button>Go</button><i></i></template></x-box>';
    await page.setContent(
      `${FORM}${shadow}${shadow}<a href="/x"><b>Go</b> on</a><input type="password" aria-label="PIN">`,
    );
    expect(await unsound('button,input,a,td,i,h1')).toEqual([]);
  });

  it('quotes any text', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'"\'\\`>[]()= é\na'), minLength: 1, maxLength: 8 });
    const property = fc.asyncProperty(text, async (text) => {
      await page.evaluate((text) => {
        document.body.innerHTML =
          '<ul><li><b></b><a href="#">Go</a><li><b>z</b><a href="#">Go</a></ul><button></button>';
        for (const one of document.querySelectorAll('li:first-child b, button')) one.textContent = `x${text}`;
        for (const key of ['aria-label', 'data-testid', 'id']) document.querySelector('button').setAttribute(key, text);
      }, text);
      expect(await unsound('button, li:first-child a')).toEqual([]);
    });
    await fc.assert(property, { seed: 8, numRuns: 15 });
  });

  it('never describes what was typed', async () => {
    await page.setContent(
      '<li>Row <input value="s3cret"><textarea>s3cret</textarea><div contenteditable><p>s3cret</p></div><button>Go</button></li>',
    );
    const probe = await page.evaluateHandle(PROBE_SCRIPT);
    const seen = await page
      .locator('li, li *')
      .evaluateAll((all, probe) => all.map((one) => [probe.describe(one), probe.locators(one)]), probe);
    expect(JSON.stringify(seen)).not.toContain('s3cret');
    for (const [facts] of seen) expect(ELEMENT_FACTS.parse(facts)).toEqual(facts);
  });

  it.each([
    ["aria-label='submit form'", 'Submit'],
    ['css=form > [type=submit]', 'Submit'],
    ['//form/button[1]', 'Cancel'],
    ['/html/body/form/button[1]', 'Cancel'],
    ['form >> label=Email', 'email'],
    ['placeholder=you@example.com', 'email'],
    ["await page.getByRole('button', { name: 'cancel' });", 'Cancel'],
    ['page.get_by_label("Email", exact=True)', 'email'],
    ['page.get_by_role("button", name=re.compile(r"^can", re.I))', 'Cancel'],
    ["getByRole('row').filter({ hasText: /Bob/ }).getByRole('button').last()", 'Delete'],
    ["getByTestId('submit-btn')", 'Submit'],
  ])('accepts %s', async (locator, found) => {
    await page.setContent(FORM);
    expect(await locate(page, locator).evaluate((one) => one.textContent || one.name)).toBe(found);
  });

  it.each(['', 'button[', 'nosuch=x', '//a[', 'getByText(process.exit())', "getByText('a').click()"])(
    'refuses "%s"',
    async (locator) => {
      await expect(countMatches(page, locator)).rejects.toMatchObject({ code: 'INVALID_LOCATOR' });
    },
  );
});

describeWith('chromium', 'the locator tools', () => {
  it('generates locators from a description, in the order of priority', async () => {
    const { call, refusal } = await openToolkit({ browser: true });
    const generate = (element_description, more = {}) =>
      call('generate_resilient_locator', { element_description, page_context: FORM, ...more });
    const refuse = (element_description, page_context = FORM) =>
      refusal('generate_resilient_locator', { element_description, page_context });

    const submit = await generate('Submit button on form', { priority: ['data-testid', 'aria-label', 'text', 'css'] });
    expect([submit.primary, ...submit.fallbacks.slice(0, 3)]).toEqual([
      'data-testid=submit-btn',
      '[aria-label="submit form"]',
      'text="Submit"',
      'button[type="submit"]',
    ]);
    expect(submit.confidence).toBeGreaterThan(0.8);
    expect((await generate('Submit button', { priority: ['text'] })).primary).toBe('text="Submit"');
    const row = await generate("delete button in Bob's row", { page_context: JSON.stringify({ dom_snapshot: FORM }) });
    expect(row.primary).toBe('tr:has(:text-is("Bob Ray")) >> role=button[name="Delete"]');
    expect((await generate('second edit button')).primary).toContain('Bob Ray');
    expect(JSON.stringify(await generate('email field', { page_context: { dom_snapshot: FORM } }))).not.toContain(
      ':r1:',
    );

    expect(await refuse('delete button')).toMatchObject({
      code: 'ELEMENT_AMBIGUOUS',
      message: expect.stringMatching(/Ann Lee.*Bob Ray/s),
    });
    expect((await refuse("delete button in Zoe's row")).code).toBe('ELEMENT_NOT_FOUND');
    expect((await refuse('button', '{"url":"x"}')).code).toBe('INVALID_INPUT');
  });

  it('runs no script of supplied HTML, and loads nothing for it', async () => {
    let connections = 0;
    const server = createServer((_, response) => response.end()).on('connection', () => connections++);
    await new Promise((done) => server.listen(0, '127.0.0.1', done));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}/`;
    const { call, root, write } = await openToolkit({ browser: true });
    const file = pathToFileURL(`${root}/${write('hide.css', 'button { display: none }')}`);
    const page_state = `<meta http-equiv="refresh" content="0;url=${url}"><link rel="preconnect" href="${url}">
      <link rel="stylesheet" href="${url}"><link rel="stylesheet" href="${file}"><style>@import "${url}"; body { background: url(${url}) }</style>
      <button>Save</button><img src="${url}" onerror="document.body.innerHTML = ''"><iframe src="${url}"></iframe><object data="${url}"></object>
      <script>document.querySelector('button').remove()</script>`;
    const healed = await call('heal_locator', { failed_locator: '#old', original_intent: 'click save', page_state });
    // A hidden button would have no role locator.
    expect(healed.healed_locator).toBe('role=button[name="Save"]');
    expect(connections).toBe(0);
  });

  it('validates a locator on a live page, and says what is wrong with it', async () => {
    const { call, refusal, root, write } = await openToolkit({ browser: true });
    const html = `${FORM}<button id="off" disabled>Off</button><button id="unseen" hidden>Unseen</button>
      <p style="position:relative"><button id="under">Under</button><i id="veil" style="position:absolute;inset:-5px"></i></p>
      <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<a href="#">Late</a>'), 300)</script>`;
    const page_url = pathToFileURL(`${root}/${write('page.html', html)}`).href;
    const validate = (locator, more = {}) => call('validate_locator', { locator, page_url, timeout_ms: 0, ...more });

    expect(await validate('text="Late"', { timeout_ms: 10_000 })).toEqual({
      valid: true,
      match_count: 1,
      visible: true,
      interactive: true,
      warnings: [],
    });
    expect(await validate('text="Edit"')).toMatchObject({
      valid: false,
      match_count: 2,
      warnings: ['It matches 2 elements, not 1.'],
    });
    expect(await validate('#off')).toMatchObject({
      valid: true,
      interactive: false,
      warnings: ['The element is disabled.'],
    });
    expect(await validate('#unseen')).toMatchObject({ visible: false, warnings: ['The element is hidden.'] });
    expect(await validate('#under')).toMatchObject({
      interactive: false,
      warnings: ['The element is covered by i#veil.'],
    });
    expect((await validate('.css-1x2y3z')).warnings.join()).toMatch(/looks generated.*role=button\[name="Cancel"\]/);
    expect((await refusal('validate_locator', { locator: 'a[', page_url })).code).toBe('INVALID_LOCATOR');
  });
});
