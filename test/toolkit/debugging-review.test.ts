import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openToolkit } from '../support/toolkit.js';

async function review(name, text, historical_data?) {
  const toolkit = await openToolkit();
  return toolkit.call('suggest_improvements', { test_file: toolkit.write(name, text), historical_data });
}
const found = async (...input) => (await review(...input)).suggestions.map(({ line, type }) => `${line} ${type}`);

const BAD = `import { test, expect } from '@playwright/test';
test('signs up', async ({ page }) => {
  await page.waitForTimeout(3000);
  await page.locator('div > ul > li:nth-child(3)').click();
  page.getByRole('button', { name: 'Create account' })
    .click();
});
test('greets', async ({ page }) => {
  expect(page.getByText('Hi')).toBeVisible();
  expect(await page.getByText('Hi').isVisible()).toBe(true);
  await page.click('.css-1x2y3z4', { force: true });
  expect(page.url());
});
`;
const GOOD = `import { test, expect } from '@playwright/test';
// await page.waitForTimeout(3000);
/* page.click('li:nth-child(2)'); */
async function seesTotal(page) {
  await expect(page.getByTestId('total')).toHaveText(/it's \\$\\d+/);
}
test('pays', async ({ page }) => {
  await page.getByLabel('Note').fill("page.waitForTimeout(1); sleep(2)");
  await Promise.all([
    page.waitForResponse('**/pay'),
    page.getByRole('button', { name: 'Pay' }).click(),
  ]);
  const popup = page.waitForEvent('popup');
  page.on('dialog', (dialog) => dialog.accept());
  await page.locator('#email').fill(\`
    page.click('a')\`);
  await seesTotal(page);
});
`;
const PYTHON = `import time
def test_login(page):
    """time.sleep(1)
page.click("li:nth-child(2)")"""
    time.sleep(2)  # expect(page)
    page.click("//div[2]/span")

async def test_async(page):
    page.goto("/")
    await expect(page).to_have_title("Home")

def test_good(page):
    page.goto("/")
    expect(page).to_have_title("Home")
`;
const FEATURE = `Feature: Shop
  # When I wait 5 seconds
  Scenario: Sloppy
    When I create an order
    And I wait for 5 seconds
    And I click "ul > li:nth-child(2)"

  Scenario: Fine
    When I type "wait 5 seconds"
    Then I should see "Done."
`;
const planOf = (mode, tests) => `version: "1.0"
metadata: { server_name: shop, mode: ${mode}, generated_at: "2025-01-01T00:00:00Z", tool_count: 1, phase_count: 1, test_count: ${tests.length}, execution_mode: quick }
tool_inventory: []
phases:
  - id: P01
    name: Shop
    purpose: Buy
    tests:
${tests.map(([tool, parameters, criterion = 'Call succeeds'], at) => `      - { id: P01-00${at + 1}, name: Step ${at}, tool: ${tool}, parameters: ${JSON.stringify(parameters)}, pass_criteria: ['${criterion}'] }`).join('\n')}
`;
const junit = (day, failure = '') =>
  `<testsuite name="shop.spec.ts" timestamp="2025-01-0${day}T00:00:00"><testcase name="pays" classname="shop.spec.ts">${failure}</testcase></testsuite>`;
const TIMED_OUT = `<failure message="Timeout 5000ms exceeded.">Timeout 5000ms exceeded.
Call log:
  - waiting for getByLabel('Note')
    at /app/shop.spec.ts:8:3</failure>`;

describe('suggest_improvements', () => {
  it('points at each weak line of a Playwright test', async () => {
    expect(await found('a.spec.ts', BAD)).toEqual([
      '2 add_assertion',
      '3 replace_sleep',
      '4 improve_locator',
      '5 add_await',
      '5 add_cleanup',
      '9 add_await',
      '10 fix_flaky',
      '11 improve_locator',
      '11 fix_flaky',
      '12 add_assertion',
    ]);
    expect(await found('crlf.spec.ts', BAD.replaceAll('\n', '\r\n'))).toEqual(await found('a.spec.ts', BAD));
  });

  it('has nothing to say of a good test, its comments or its strings', async () => {
    expect(await review('a.spec.ts', GOOD)).toMatchObject({ suggestions: [], tests_found: 1 });
  });

  it('reads Python, where only async tests need await', async () => {
    expect(await found('test_a.py', PYTHON)).toEqual([
      '2 add_assertion',
      '5 replace_sleep',
      '6 improve_locator',
      '9 add_await',
    ]);
  });

  it('reads on after a quote that is never closed', async () => {
    expect(await found('a.spec.tsx', `const a = <p>It's</p>;\nawait sleep(5);\n${'`\\'.repeat(200_000)}`)).toEqual([
      '2 replace_sleep',
    ]);
  });

  it('reads a plan in Markdown', async () => {
    const plan =
      '## Phase 1: Notes\n\n### NOTE-001: Make a note\n\n**MCP Tool**: `create_note`\n**Pass Criteria**:\n\n- Call succeeds\n';
    expect(await found('plan.md', plan)).toEqual(['3 add_cleanup', '8 add_assertion']);
  });

  it('reads a feature', async () => {
    expect(await found('a.feature', FEATURE)).toEqual([
      '3 add_assertion',
      '4 add_cleanup',
      '5 replace_sleep',
      '6 improve_locator',
    ]);
  });

  it('reads a plan', async () => {
    const plan = planOf('mcp', [
      ['create_note', {}, 'response.id exists'],
      ['sleep', { ms: 500 }],
      ['get_note', {}],
    ]);
    expect(await found('plan.yaml', plan)).toEqual(['9 add_cleanup', '10 replace_sleep', '11 add_assertion']);
  });

  it('wants the page read after the last action of a UI plan', async () => {
    const click = ['ui_click', { locator: 'li:nth-child(2)' }];
    expect(await found('plan.yaml', planOf('ui', [click]))).toEqual(['9 improve_locator', '9 add_assertion']);
    expect(
      await found(
        'plan.yaml',
        planOf('ui', [
          ['ui_click', { locator: '#pay' }],
          ['ui_read', { wait_for_text: 'Paid' }],
        ]),
      ),
    ).toEqual([]);
  });

  it('points at the line where past runs timed out', async () => {
    const toolkit = await openToolkit();
    for (const day of [1, 2, 3, 4]) toolkit.write(`runs/${day}.xml`, junit(day, day % 2 ? TIMED_OUT : ''));
    const { suggestions } = await toolkit.call('suggest_improvements', {
      test_file: toolkit.write('shop.spec.ts', GOOD),
      historical_data: 'runs',
    });
    expect(suggestions).toEqual([
      {
        type: 'add_wait',
        location: 'line 8',
        line: 8,
        reason: expect.stringContaining('2 of 4 runs'),
        code: "await expect(page.getByLabel('Note')).toBeVisible();",
      },
    ]);
  });

  it('calls a test that always fails broken, and not flaky', async () => {
    const answer = await review('shop.spec.ts', GOOD, [junit(1, TIMED_OUT), junit(2, TIMED_OUT)]);
    expect(answer).toMatchObject({ suggestions: [], notes: [expect.stringContaining('broken and not flaky')] });
  });

  it('uses plain notes', async () => {
    expect(await found('a.spec.ts', GOOD, 'Frequent timeouts at line 8. Line 900 fails too. "pays" is flaky')).toEqual([
      '7 fix_flaky',
      '8 add_wait',
    ]);
  });

  it('refuses what it cannot read, and never breaks', async () => {
    const toolkit = await openToolkit();
    const codeOf = async (test_file, historical_data?) =>
      (await toolkit.refusal('suggest_improvements', { test_file, historical_data })).code;
    expect(await codeOf('../a.py')).toBe('PATH_OUTSIDE_ROOT');
    expect(await codeOf('a.py')).toBe('FILE_NOT_FOUND');
    expect(await codeOf(toolkit.write('a.txt', 'x'))).toBe('INVALID_FILE');
    expect(await codeOf(toolkit.write('a.py', ''), 'runs/gone.json')).toBe('FILE_NOT_FOUND');
    const cut = fc
      .tuple(fc.constantFrom(BAD, GOOD, PYTHON, FEATURE), fc.nat(400), fc.string())
      .map(([text, at, more]) => text.slice(0, at) + more);
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('ts', 'py', 'feature', 'yaml', 'md'),
        cut,
        fc.oneof(fc.string(), fc.json()),
        async (kind, text, historical_data) => {
          const reply = await toolkit.raw('suggest_improvements', {
            test_file: toolkit.write(`a.${kind}`, text),
            historical_data,
          });
          expect(reply.content[0].text).not.toContain('INTERNAL_ERROR');
        },
      ),
      { seed: 1, numRuns: 100 },
    );
  });
});
