import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { useBrowser } from '../support/browser.js';
import { workspace } from '../support/cli.js';
import { tempFolder } from '../support/plans.js';
import { describeWith } from '../support/programs.js';
import { eventfulRun, resultsOf } from '../support/results.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const render = async (results, options = {}, background = {}) =>
  (await new Reporter().report(results, background)).render('html', options);

const earlierRuns = () =>
  (['fail', 'pass', 'fail', 'pass'] as const).map((status, i) =>
    resultsOf([{ name: 'update_note keeps the new title', status, duration_ms: 5 }], {
      metadata: { run_id: `run-${i}`, started_at: `2026-02-0${i + 1}T09:30:00.000Z` },
    }),
  );

const eventful = (options = {}) =>
  render(eventfulRun(), options, { baseline: earlierRuns()[3], history: earlierRuns() });

describeWith('chromium', 'the HTML report in a browser', () => {
  const newPage = useBrowser();

  async function open(text, { hash = '', ...options } = {}) {
    const file = join(tempFolder(), 'report.html');
    writeFileSync(file, await text);
    const opened = await newPage(options);
    await opened.page.goto(pathToFileURL(file).href + hash);
    const ids = (selector) => opened.page.locator(`${selector}:visible > summary .id`).allTextContents();
    const cards = () => opened.page.locator('.finding:visible').evaluateAll((all) => all.map(({ id }) => id));
    return { ...opened, rows: () => ids('.row'), cards };
  }

  it('answers first, asks for no other file and logs no error', async () => {
    const { page, errors, requests, rows } = await open(eventful());
    expect(await page.locator('h1').innerText()).toMatch(/FAIL\s+Not ready to ship/);
    const headings = await page.locator('h2').allTextContents();
    expect(headings.slice(0, 4)).toEqual(['Findings', 'What changed', 'Without a result', 'Coverage']);
    expect(await rows()).toHaveLength(13);
    expect(await page.locator('#P02-001').innerText()).toMatch(/terms\[0\] is undefined.*already filed/s);
    expect({ errors, requests }).toEqual({ errors: [], requests: [page.url()] });
  });

  it('works as the built command writes it', async () => {
    const { uat, write } = workspace();
    write('results.json', eventfulRun());
    const { errors, rows } = await open((await uat(['report', 'results.json', '--format', 'html'])).stdout);
    expect(await rows()).toHaveLength(13);
    expect(errors).toEqual([]);
  });

  it('filters by status, tool, phase and kind, and from the grid and the timeline', async () => {
    const { page, rows } = await open(eventful());
    await page.getByRole('button', { name: 'failed 3' }).click();
    expect(await rows()).toEqual(['P01-005', 'P01-006', 'P02-001']);
    await page.getByLabel('Phase', { exact: true }).selectOption('Notes');
    expect(await rows()).toEqual(['P01-005', 'P01-006']);
    await page.getByLabel('Tool', { exact: true }).selectOption('list_notes');
    expect(await rows()).toEqual(['P01-006']);
    await page.getByLabel('Kind').selectOption('Negative');
    expect(await page.getByRole('status').innerText()).toBe('No test matches.');
    await page.getByRole('link', { name: 'create_note, Negative' }).click();
    expect(await rows()).toEqual(['P01-002']);
    await page.getByRole('link', { name: 'Search: 1 failed' }).click();
    expect(await rows()).toEqual(['P02-001']);
    await page.getByRole('button', { name: 'Clear filters' }).click();
    expect(await rows()).toHaveLength(13);
  });

  it('searches tests and failures, their evidence too, from the keyboard', async () => {
    const { page, rows, cards } = await open(eventful());
    await page.keyboard.press('/');
    await page.keyboard.type('typeerror SERVER.JS');
    expect([await rows(), await cards()]).toEqual([['P02-001'], ['P02-001']]);
    await page.keyboard.press('Escape');
    expect(await cards()).toEqual(['P02-001', 'P01-005']);
    await page.keyboard.type('shows the new');
    expect([await rows(), await cards()]).toEqual([['P01-005', 'P01-006'], ['P01-005']]);
  });

  it('changes theme by keyboard, and remembers it', async () => {
    const { page } = await open(eventful(), { colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await page.keyboard.press('/');
    await page.keyboard.press('Tab');
    expect(await page.locator(':focus').evaluate((button) => getComputedStyle(button).outlineStyle)).toBe('solid');
    await page.keyboard.press('Enter');
    await page.reload();
    expect(await background()).not.toBe(dark);
  });

  it("gives a chart's values on focus, and the rates of flaky tests", async () => {
    const { page } = await open(eventful());
    await page.locator('.point[tabindex="0"]').first().focus();
    await page.keyboard.press('ArrowLeft');
    expect(await page.locator('.point text:visible').allTextContents()).toEqual([
      '2026-02-04 09:30 UTC · 100% · 0 failed',
    ]);
    expect(await page.locator('#history').innerText()).toContain('failed 3 of 5 runs (60%)');
  });

  it('reaches any of 10,000 failures by page, search or link, with few elements', async () => {
    const tests = Array.from({ length: 10_000 }, (_, i) => ({
      status: 'fail' as const,
      failure_kind: 'criteria' as const,
      criteria_results: [{ criterion: `response.field_${i} exists`, met: false }],
      error_details: `fault ${i}!`,
      response: 'x'.repeat(3000),
    }));
    const { page, rows } = await open(render(resultsOf(tests)), { hash: '#P01-9000' });
    expect(await page.locator('.row[open]').innerText()).toContain('fault 8999!');
    expect(await page.locator('*').count()).toBeLessThan(10_000);
    expect(await page.locator('#tests').innerText()).toMatch(/evidence of [\d,]+ tests is left out/);
    await page.getByRole('button', { name: 'Next' }).click();
    expect(await page.getByRole('status').innerText()).toBe('9,001–9,050 of 10,000');
    await page.getByRole('searchbox').fill('7776!');
    expect(await rows()).toEqual(['P01-7777']);
  });

  it('follows a link to a failure that a search has hidden', async () => {
    const { page } = await open(eventful());
    await page.getByRole('searchbox').fill('list_tags');
    await page.goto(`${page.url()}#P01-005`);
    expect(await page.locator('#P01-005 > summary:focus').innerText()).toContain('keeps the new title');
  });

  it("shows a server's markup as text, and fits a phone", async () => {
    const text = `</script><!--<script></pre>"'><img src=x><b class=planted>${'w'.repeat(90)}`;
    const said = { name: text, tool: text, response: text, stderr: text, parameters: { text } };
    const results = resultsOf({ [text]: [{ ...said, status: 'fail' }, said] }, { metadata: { server_name: text } });
    const { page, errors, requests } = await open(render(results, { template: 'detailed' }), {
      hash: '#P01-002',
      viewport: { width: 360, height: 740 },
    });
    for (const place of ['.finding', '.row[open]']) {
      const shown = await page.locator(place).locator('pre, code').allTextContents();
      expect(shown.filter((each) => each === text).length).toBeGreaterThanOrEqual(2);
      expect(await page.locator(`${place} .title`).innerText()).toContain(text);
    }
    expect(await page.locator('img, .planted').count()).toBe(0);
    expect({ errors, requests: requests.length }).toEqual({ errors: [], requests: 1 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  it.each(['default', 'detailed', 'minimal'])('%s fits a phone, and reads without JavaScript', async (template) => {
    const viewport = { width: 360, height: 740 };
    const { page, errors } = await open(eventful({ template }), { viewport });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(errors).toEqual([]);
    const plain = await open(eventful({ template }), { javaScriptEnabled: false });
    expect(await plain.page.locator('main').innerText()).toMatch(
      /Not ready.*kills the server.*Advice.*--only.*What changed.*new/s,
    );
  });

  it('shows an image of a failure', async () => {
    const attachments = [{ name: 'screen', mime_type: 'image/png', base64: PNG }];
    const { page, errors } = await open(render(resultsOf([{ status: 'fail', attachments }])), { hash: '#P01-001' });
    await expect.poll(() => page.getByAltText('screen').evaluate((image) => image.naturalWidth)).toBe(1);
    expect(errors).toEqual([]);
  });
});

describe('the HTML report', () => {
  it('has the replies of passed tests only when detailed, and no script or evidence when minimal', async () => {
    const results = resultsOf([{ response: 'good reply' }, { status: 'fail', stderr: 'bad reply' }]);
    const holds = async (template) => {
      const text = await render(results, { template });
      return ['good reply', 'bad reply', '<script'].map((part) => text.includes(part));
    };
    expect(await holds('detailed')).toEqual([true, true, true]);
    expect(await holds('default')).toEqual([false, true, true]);
    expect(await holds('minimal')).toEqual([false, false, false]);
  });

  it.each([
    [{ mime_type: 'image/svg+xml', base64: PNG }, {}, 'image/svg+xml is not shown'],
    [{ mime_type: 'image/png', base64: '" id="x' }, {}, 'not base64'],
    [{ mime_type: 'image/png', base64: PNG }, { images: false }, 'images are off'],
    [{ mime_type: 'video/webm', base64: PNG }, {}, 'videos are off'],
    [{ mime_type: 'image/png', path: 'shots/1.png' }, {}, '<code>shots/1.png</code>'],
  ])('says why it leaves out %j', async (attachment, options, why) => {
    const text = await render(resultsOf([{ status: 'fail', attachments: [{ name: 'a', ...attachment }] }]), options);
    expect(text).toContain(why);
    expect(text).not.toContain(' src=');
  });

  it('embeds a video when asked', async () => {
    const attachments = [{ name: 'a', mime_type: 'video/webm', base64: 'AAAA' }];
    const text = await render(resultsOf([{ status: 'fail', attachments }]), { videos: true });
    expect(text).toMatch(/<video [^>]*src="data:video\/webm;base64,AAAA"/);
  });

  it('sets known failures apart, and says when results are incomplete', async () => {
    const results = resultsOf([{ status: 'fail' }, {}], { metadata: { incomplete: 'The file ends early.' } });
    const text = await render(results, {}, { knownFailures: [{ test: 'P01-001', reason: 'Due in May' }, 'P01-002'] });
    expect(text).toMatch(/incomplete.*ends early.*Known failures.*Due in May.*Known failures that now pass/s);
    expect(text).not.toContain('id="findings"');
  });

  it('has no grid and no words of MCP for imported results', async () => {
    const failed = { status: 'fail' as const, tool: 'cart.spec.ts', mode: undefined, stderr: 'oops' };
    const results = resultsOf([{ ...failed, error_details: 'Error: no\n  at cart.spec.ts:4' }], {
      tools: [],
      metadata: { imported_from: 'JUnit XML' },
    });
    const [shown] = /<main>.*<script id/s.exec(await render(results)) ?? [''];
    expect(shown).toContain('Error: no\n  at cart.spec.ts:4');
    expect(shown.replace(/<[^>]*>/g, ' ')).not.toMatch(/\b(tools?|server|phases?|coverage)\b/i);
  });
});
