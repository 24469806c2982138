import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { callsTool, scriptedModel } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import { tempFolder } from '../support/plans.js';
import { eventfulRun, resultsOf } from '../support/results.js';
import { openToolkit } from '../support/toolkit.js';

// Playwright Test, pytest, Cucumber.js and behave wrote these, for small suites that fail on purpose.
const fixture = (name) => readFileSync(inProject(`test/fixtures/${name}`), 'utf8');
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const junit = (day, ...tests) =>
  `<testsuite name="Shop" timestamp="2026-03-0${day}T09:00:00">${tests.map(([name, fault]) => `<testcase classname="Shop" name="${name}" time="0.5">${fault ? `<failure message="${fault}"/>` : ''}</testcase>`).join('')}</testsuite>`;

describe('analyze_failures', () => {
  const browser = {
    'Element not found': ['basket › checks out'],
    toHaveText: ['basket › shows the total'],
  };
  it.each([
    ['playwright.json', browser, ['basket › searches']],
    ['playwright.xml', browser, []],
    ['pytest.xml', { 'assert 4 == 5': ['test_total'], 'Connection failure': ['test_saves'] }, []],
    ['cucumber.json', { 'Authentication failure': ['Pays with stale'] }, []],
    ['behave.json', { 'Authentication failure': ['Pays with stale -- @1.2'] }, []],
  ])('reads a real %s', async (name, clusters, flaky) => {
    const { call, write } = await openToolkit();
    const analysis = await call('analyze_failures', { test_results: write(name, fixture(name)) });
    expect(analysis.total_failures).toBe(Object.keys(clusters).length);
    for (const [cause, affected_tests] of Object.entries(clusters))
      expect(analysis.clusters).toContainEqual(
        expect.objectContaining({ name: expect.stringContaining(cause), affected_tests }),
      );
    expect(analysis.flaky_tests.map(({ test }) => test)).toEqual(flaky);
  });

  it('clusters by cause, finds flaky tests in a folder, and takes a file for each class as one run', async () => {
    const { call, write } = await openToolkit();
    for (const day of [1, 2, 3, 4]) {
      write(`runs/${day}/a.xml`, junit(day, ['search', day === 2 && 'Timeout 30000ms exceeded.'], ['pay', 'HTTP 401']));
      write(
        `runs/${day}/b.xml`,
        junit(day, ['profile', 'Token expired'], ['list', 'Row 7 is odd'], ['sort', 'Row 12 is odd']),
      );
    }
    expect(await call('analyze_failures', { test_results: 'runs' })).toMatchObject({
      total_failures: 4,
      clusters: [{ name: 'Authentication failure', count: 2 }, { affected_tests: ['list', 'sort'] }],
      flaky_tests: [{ test: 'search', failure_rate: 0.25, suggested_action: expect.stringContaining('Timeout') }],
    });
  });

  it("adds Claude's opinion only when asked", async () => {
    const diagnoses = [{ test_id: 'T001', likely_cause: 'The key is old.', suggested_fix: 'Rotate it.' }];
    const model = scriptedModel([callsTool('submit_commentary', { summary: 'Paying fails.', diagnoses })]);
    const { call, write } = await openToolkit({ model });
    const test_results = write('r.xml', junit(1, ['pay', 'HTTP 401']));
    expect(
      (await call('analyze_failures', { test_results, include_ai_insights: false })).clusters[0].ai_insight,
    ).toBeUndefined();
    expect((await call('analyze_failures', { test_results })).clusters[0].ai_insight).toBe(
      'The key is old. Rotate it.',
    );
  });

  it('names a file of a folder that is not UTF-8, since it may be the newest run', async () => {
    const { call, write } = await openToolkit();
    write('runs/1.xml', fixture('pytest.xml'));
    write('runs/2.xml', Buffer.from('\ufeff<testsuite/>', 'utf16le'));
    const { notes } = await call('analyze_failures', { test_results: 'runs' });
    expect(notes[0]).toMatch(/Left out: .*2\.xml.*not valid UTF-8/);
  });

  it.each([
    ['<testsuite><testcase', /not valid XML/],
    ['<html></html>', /no testsuite/],
    ['{"a": 1}', /does not hold valid results/],
    ['', /is empty/],
  ])('refuses %j', async (text, message) => {
    const { refusal, write } = await openToolkit();
    expect((await refusal('analyze_failures', { test_results: write('r.json', text) })).message).toMatch(message);
  });

  it('follows no link in a folder out of the root', async () => {
    const [{ refusal, write, root }, outside] = [await openToolkit(), tempFolder()];
    writeFileSync(join(outside, 'r.xml'), junit(1, ['private']));
    write('runs/notes.txt', '');
    symlinkSync(join(outside, 'r.xml'), join(root, 'runs/r.xml'));
    symlinkSync(outside, join(root, 'runs/more'));
    expect((await refusal('analyze_failures', { test_results: 'runs' })).code).toBe('FILE_NOT_FOUND');
  });
});

describe('generate_html_report', () => {
  it('embeds the screenshots that it finds when asked to, and no other file', async () => {
    const { call, write, read } = await openToolkit();
    const test_results = write('out/playwright.json', fixture('playwright.json'));
    write('out/test-results/shop-basket-shows-the-total-chromium-retry1/test-failed-1.png', PNG);
    write('out/test-results/shop-basket-checks-out-chromium-retry1/test-failed-1.png', 'Not an image');
    const { path, verdict, notes } = await call('generate_html_report', { test_results });
    expect([path, verdict, notes]).toEqual([
      expect.stringMatching(/out\/playwright.report.html$/),
      'FAIL',
      [expect.stringContaining('checks-out')],
    ]);
    expect(read(path).match(/src="data:image[^"]+/g)).toEqual([`src="data:image/png;base64,${PNG.toString('base64')}`]);
    await call('generate_html_report', { test_results, include_screenshots: false });
    expect(read(path)).not.toContain(PNG.toString('base64'));
  });

  it('has three templates, and replaces nothing but a report', async () => {
    const { call, write, read, refusal } = await openToolkit();
    const test_results = write('results.json', JSON.stringify(resultsOf([{ response: { a: 'the reply' } }])));
    const sizes = [];
    for (const template of ['minimal', 'default', 'detailed'])
      sizes.push(read((await call('generate_html_report', { test_results, template })).path).length);
    expect(sizes[0] < sizes[1] && sizes[1] < sizes[2]).toBe(true);
    expect((await refusal('generate_html_report', { test_results, output_path: test_results })).code).toBe(
      'FILE_EXISTS',
    );
  });
});

describe('generate_executive_summary', () => {
  it('says whether to ship, what broke since the previous run, and the trend', async () => {
    const { call, write } = await openToolkit();
    write('runs/1.xml', junit(1, ['pay'], ['search']));
    const test_results = write('runs/2.xml', junit(2, ['pay', 'HTTP 401'], ['search']));
    const { summary } = await call('generate_executive_summary', {
      test_results,
      comparison_baseline: 'previous run',
      title: 'The shop',
    });
    expect(summary).toMatchInlineSnapshot(`
      "# Test summary: The shop

      **FAIL**, 2026-03-02 09:00 UTC

      The shop is not ready to ship: 1 of 2 tests failed. There is one finding: “Authentication failure” (1 test). Since the baseline, 1 finding is new.

      ## Figures

      | Tests | Passed | Failed | Not decided | Pass rate | Time |
      | --- | --- | --- | --- | --- | --- |
      | 2 | 1 | 1 | 0 | 50% | 1.0 s |

      ## Main problems

      - **Authentication failure** (1 test). The session is missing or has expired.

      ## Since the baseline

      - Authentication failure (new)

      ## Trends over 2 runs

      - pass rate: 100% → 50% \`█▁\`
      - median latency: 500 ms → 500 ms \`▄▄\`

      ## Recommendation

      Hold the release until the problems above are fixed or accepted.
      "
    `);
    const plain = await call('generate_executive_summary', { test_results: 'runs', include_trends: false });
    expect(plain.summary).not.toMatch(/Trends|baseline/);
  });

  it('reads our own results, and says when there is nothing to compare with', async () => {
    const { call, write } = await openToolkit();
    const input = {
      test_results: write('run/results.json', JSON.stringify(eventfulRun())),
      comparison_baseline: 'previous run',
    };
    expect(await call('generate_executive_summary', input)).toMatchObject({
      verdict: 'FAIL',
      notes: [/No earlier run/, /no trends/].map((text) => expect.stringMatching(text)),
    });
  });
});
