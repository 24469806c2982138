import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { callsTool, isUnavailable, scriptedModel } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { useBrowser } from '../support/browser.js';
import { describeWith } from '../support/programs.js';
import { site } from '../support/recording.js';
import { openToolkit } from '../support/toolkit.js';

/** Captured from @playwright/test and from Playwright for Python, with only the paths changed. */
const REAL = JSON.parse(readFileSync(new URL('../fixtures/playwright-failures.json', import.meta.url), 'utf8'));
const analyze = async (input, options = {}) => (await openToolkit(options)).call('analyze_failure', input);

describe('analyze_failure with no browser', () => {
  it.each([
    ['js text', 'wrong_value', `await expect(page.locator('#total')).toHaveText("$12");`],
    ['js missing', 'not_found', `page.getByText('Welcome')`],
    ['js hidden', 'hidden', 'toBeVisible'],
    ['js disabled', 'disabled', 'toBeEnabled'],
    ['js count', 'wrong_value', '//'],
    ['js several', 'ambiguous_locator', `page.getByText('b')`],
    ['js title', 'wrong_value', 'expect(page).toHaveTitle("Orders")'],
    ['js lingers', 'wrong_value', '//'],
    ['js plain', 'wrong_value', '//'],
    ['js equal', 'wrong_value', '//'],
    ['js click', 'not_found', `page.getByRole('button', { name: 'Buy' })`],
    ['py text', 'wrong_value', '\nexpect(page.locator("#total")).to_have_text("$12")'],
    ['py missing', 'not_found', 'page.get_by_text("Welcome")'],
    ['py hidden', 'hidden', 'to_be_visible'],
    ['py disabled', 'disabled', 'to_be_enabled'],
    ['py covered', 'covered', 'expect(page.locator(".modal")).to_be_hidden()'],
  ])("reads the runner's %s as %s", async (name, category, code) => {
    const answer = await analyze(REAL[name]);
    expect(answer).toMatchObject({ category, code_fix: expect.stringContaining(code) });
    expect(answer.location).toMatch(/^\/app\/(tests\/shop.spec.js|test_shop.py):\d+$/);
  });

  const har = {
    log: { entries: [{ request: { method: 'GET', url: 'http://app.test/api/me' }, response: { status: 401 } }] },
  };
  it.each([
    ['GET /favicon.ico 404\nGET /api/orders 401 (12 ms)', 'authentication'],
    [har, 'authentication'],
    [JSON.stringify(har), 'authentication'],
    [[{ method: 'POST', url: 'http://app.test/api/pay', type: 'fetch', status: 503 }], 'server_error'],
    ['GET http://app.test/api/cart net::ERR_CONNECTION_REFUSED', 'connection'],
    ['GET /favicon.ico 404\nPOST https://www.google-analytics.com/g/collect 503', 'not_found'],
    ['GET /api/me 401\nPOST /api/refresh 200\nGET /api/me 200', 'not_found'],
    ['GET /api/orders/500 took 401 ms 200', 'not_found'],
  ])('weighs a wait against the network log %j', async (network_logs, category) => {
    expect(await analyze({ ...REAL['js click'], network_logs })).toMatchObject({ category });
  });

  it("quotes a comparison in the runner's own words", async () => {
    expect((await analyze(REAL['js text'])).evidence[0]).toBe('error_message: "Expected: "$12"" and "Received: "$10""');
  });

  it('does not blame a refusal that the test asks for', async () => {
    const input = { ...REAL['js text'], test_name: 'rejects a wrong password', network_logs: 'POST /login 401' };
    expect(await analyze(input)).toMatchObject({ category: 'wrong_value' });
  });

  it('grows surer with each source that agrees, and quotes each', async () => {
    const two = { ...REAL['js click'], network_logs: 'GET /api/orders 401' };
    const three = await analyze({ ...two, page_state: '<h1>Session expired</h1>' });
    expect(three.confidence).toBeGreaterThan((await analyze(two)).confidence);
    expect(three.evidence).toEqual([
      `error_message: "waiting for getByRole('button', { name: 'Buy' })"`,
      'network_logs: "GET /api/orders 401"',
      'page_state: the page says "Session expired"',
      'stack_trace: "at /app/tests/shop.spec.js:14:82"',
    ]);
  });

  it('finds an open modal behind a bare timeout, but not a hidden one', async () => {
    const error_message = 'Timeout 30000ms exceeded';
    const open = await analyze({ error_message, page_state: '<div class="modal">Hi</div>' });
    expect(open.code_fix).toBe('await expect(page.locator(".modal")).to_be_hidden()');
    expect(await analyze({ error_message, page_state: '<div class="modal" hidden>Hi</div>' })).toMatchObject({
      category: 'timeout',
    });
  });

  it('admits what it cannot work out', async () => {
    const answer = await analyze({
      error_message: 'Oops',
      screenshots: ['gone.png'],
      page_state: 'text',
      network_logs: '?',
    });
    expect(answer).toMatchObject({ category: 'unknown', confidence: 0, evidence: [] });
    expect(answer.notes.join()).toMatch(/gone.png was not found.*holds no HTML.*No request could be read/);
    const toolkit = await openToolkit();
    expect(await toolkit.refusal('analyze_failure', { error_message: 'x', screenshots: ['../a.png'] })).toMatchObject({
      code: 'PATH_OUTSIDE_ROOT',
    });
  });

  it('shows tokens neither to the caller nor to Claude', async () => {
    const model = scriptedModel([isUnavailable()]);
    const input = {
      error_message: 'HTTP 401 with Authorization: Bearer hunter2-a',
      network_logs: 'GET https://bob:hunter2-b@app.test/api?access_token=hunter2-c 401',
      page_state: '<input type="password" value="hunter2-d"><script>k="hunter2-e"</script>',
    };
    const answer = await analyze(input, { model });
    expect(answer).toMatchObject({ category: 'authentication', analyzed_by: 'rules' });
    expect(JSON.stringify([answer, model.requests])).not.toContain('hunter2');
  });

  it("keeps only those of Claude's quotations that are in the input", async () => {
    const report = (...quotes) =>
      callsTool('report_cause', {
        agrees: true,
        root_cause: 'Tax is missing',
        suggested_fix: 'Add it',
        code_fix: '',
        evidence: quotes.map((quote) => ({ source: 'error_message', quote })),
      });
    const model = scriptedModel([report('unexpected value "$10"', 'made up words'), report('made up words')]);
    const answer = await analyze(REAL['js text'], { model });
    expect(answer).toMatchObject({ root_cause: 'Tax is missing', analyzed_by: 'claude' });
    expect(answer.evidence.join()).toContain('unexpected value');
    expect(answer.evidence.join()).not.toContain('made up');
    expect(await analyze(REAL['js text'], { model })).toMatchObject({ analyzed_by: 'rules' });
  });

  it('answers whatever the text', async () => {
    const toolkit = await openToolkit();
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.json(),
      fc.constantFrom('a'.repeat(100_000), '<a '.repeat(30_000), 'waiting for locator("'),
    );
    const input = fc.record({
      error_message: text.map((one) => `${one}.`),
      stack_trace: text,
      page_state: text,
      network_logs: text,
      screenshots: fc.constant(['', 'a\0']),
    });
    await fc.assert(
      fc.asyncProperty(
        input,
        async (one) => void expect((await toolkit.call('analyze_failure', one)).root_cause).not.toBe(''),
      ),
      { seed: 1, numRuns: 40 },
    );
  });
});

describeWith('chromium', 'analyze_failure on failures made now', () => {
  const newPage = useBrowser();
  const soon = { timeout: 700 };
  async function fail(html, act) {
    const { page } = await newPage();
    await page.goto((await site({ '/': html })).url);
    const error = await act(page).then(
      () => expect.unreachable(),
      (thrown) => thrown,
    );
    return { error_message: error.message, stack_trace: error.stack, page_state: await page.content().catch(() => '') };
  }

  it.each([
    [
      'covered',
      '<button>Pay</button><div id="veil" style="position:fixed;inset:0"><p style="height:100%;margin:0"></p></div>',
      (page) => page.click('button', soon),
    ],
    ['ambiguous_locator', '<button>A</button><button>B</button>', (page) => page.getByRole('button').click(soon)],
    ['hidden', '<button hidden>Pay</button>', (page) => page.locator('button').click(soon)],
    ['disabled', '<button disabled>Pay</button>', (page) => page.locator('button').click(soon)],
    ['not_found', '<p>Hi</p>', (page) => page.getByText('Forbidden').click(soon)],
    ['timeout', '<p>Hi</p>', (page) => page.waitForURL('**/next', soon)],
    ['connection', '<p>Hi</p>', (page) => page.goto('http://127.0.0.1:1/')],
    [
      'detached',
      '<button>Pay</button>',
      async (page) => {
        const handle = await page.$('button');
        await handle.evaluate((button) => button.remove());
        await handle.click(soon);
      },
    ],
  ])('recognises %s', async (category, html, act) => {
    const answer = await analyze(await fail(html, act));
    expect(answer).toMatchObject({
      category,
      language: 'javascript',
      location: expect.stringContaining('debugging.test.ts:'),
    });
  });

  it('heals a locator on the snapshot', async () => {
    const failure = await fail('<button data-testid="checkout">Checkout</button><button>Cancel</button>', (page) =>
      page.locator('#checkout-btn').click(soon),
    );
    const answer = await analyze(failure, { browser: true });
    expect(answer.healed_locator).toContain('checkout');
    expect(answer.evidence).toContain("page_state: nothing matches locator('#checkout-btn')");
  });

  it('notices blank and identical screenshots, and shows them to Claude', async () => {
    const { page } = await newPage();
    const seen = {
      agrees: true,
      root_cause: 'Empty',
      suggested_fix: 'Look',
      code_fix: '',
      evidence: [{ source: 'screenshots', quote: 'a greeting' }],
    };
    const model = scriptedModel([isUnavailable(), callsTool('report_cause', seen)]);
    const toolkit = await openToolkit({ model });
    await page.setContent('<body style="background:#369">');
    const blank = await page.screenshot();
    await page.setContent('<p style="margin-top:400px">Hi</p>');
    const call = (...screenshots) => toolkit.call('analyze_failure', { ...REAL['js click'], screenshots });
    const first = await call(toolkit.write('a.png', blank), toolkit.write('b.png', blank));
    expect(first.evidence.join()).toMatch(/b.png is blank.*a.png and b.png are identical/);
    expect(first.notes.join()).toContain('2 screenshots was not understood');
    const second = await call(toolkit.write('c.png', await page.screenshot()));
    expect(second.evidence.filter((one) => one.startsWith('screenshots'))).toEqual([
      'screenshots: Claude sees: a greeting',
    ]);
    expect(model.requests[1].messages[0].content[0].type).toBe('image');
  });
});
