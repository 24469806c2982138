import { Reporter } from 'mcp-uat';
import { expect, it } from 'vitest';
import { runOnFaulty } from './support/faulty.js';
import { call, planOf } from './support/plans.js';
import { eventfulRun, resultsOf } from './support/results.js';

const report = (results, options?) => new Reporter().report(results, options);

it('clusters the failures of a real run across tools, the most severe first', async () => {
  const refuses = (text) => ({ result: { isError: true, content: [{ type: 'text', text }] } });
  const canned = {
    a: refuses('401 Unauthorized'),
    b: refuses('Your token has expired'),
    c: refuses('Disk 7 is full'),
    d: refuses('Disk 12 is full'),
  };
  const accepts = (tool) => call(tool, { text: 'x' }, 'Returns error response', { mode: 'negative' });
  const plan = planOf([
    ...['a', 'c', 'b', 'd'].map((tool) => call(tool)),
    accepts('echo'),
    accepts('say'),
    call('crash', { stderr: 'TypeError: no terms' }),
  ]);
  const { causes, failures } = await report((await runOnFaulty(plan, { server: { canned } })).results);
  expect(causes.map(({ name, count, tests }) => [name, count, tests.map(({ tool }) => tool).join()])).toEqual([
    ['The server crashes: TypeError: no terms', 1, 'crash'],
    ['Access is refused', 2, 'a,b'],
    ['A valid call is refused: Disk 7 is full', 2, 'c,d'],
    ['Bad input is accepted', 2, 'echo,say'],
  ]);
  expect(causes.flatMap((cause) => cause.failures).sort()).toEqual(failures.map(({ id }) => id).sort());
});

it.each([
  ['Request failed with status code 503', 'A service answers with a server error'],
  ['connect ECONNREFUSED 127.0.0.1:5432', 'A service cannot be reached'],
  ['HTTP 429', 'A rate limit is hit'],
  ['Order 401 has no items', 'Order 401 has no items'],
  ['Expected 500 rows', 'Expected 500 rows'],
])('reads "%s" as "%s"', async (error_details, name) => {
  expect((await report(resultsOf([{ status: 'fail', error_details }]))).causes).toMatchObject([{ name }]);
});

it('sums a run up in plain words', async () => {
  const baseline = resultsOf([{ name: 'update_note keeps the new title' }]);
  expect((await report(eventfulRun(), { baseline })).executive_summary).toMatchInlineSnapshot(`
    [
      "notes is not ready to ship: 3 of 13 tests failed.",
      "The failures have 2 likely causes, and the most serious is “The server crashes: TypeError: terms[0] is undefined” (1 test).",
      "6 more tests were not run or not decided.",
      "Since the baseline, 1 test broke.",
      "5 of 8 tools were tested, so nothing is known about list_tags, email_note, post_note.",
      "Testing left 1 record behind.",
    ]
  `);
  expect((await report(resultsOf([{}, {}]))).executive_summary[0]).toBe(
    'notes is ready to ship, as far as these tests go: all 2 tests passed.',
  );
});

it.each([
  [
    'distinct failures',
    (i) => ({
      status: 'fail',
      tool: `t${i}`,
      error_details: `${'é'.repeat(300)} ${i.toString(2).replace(/\d/g, (bit) => 'ab'[bit])}`,
    }),
  ],
  ['passes', () => ({})],
  ['reasons to skip', (i) => ({ status: 'skip', skip_reason: `because ${i}` })],
])('keeps Markdown within a comment for 5,000 %s, with the verdict and closed fences', async (_, test) => {
  const markdown = await (await report(resultsOf(Array.from({ length: 5000 }, (_, i) => test(i))))).render('markdown');
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(65_000);
  expect(markdown).toMatch(/^\*\*(PASS|FAIL|PARTIAL)\*\*.*more, which the HTML and JSON reports have/ms);
  expect((markdown.match(/^```/gm)?.length ?? 0) % 2).toBe(0);
});

it('ends minimal Markdown with the causes, and keeps to any maxLength', async () => {
  const eventful = await report(eventfulRun());
  expect((await eventful.render('markdown', { template: 'minimal' })).match(/^## .*/gm)).toEqual([
    '## Summary',
    '## Likely causes',
  ]);
  expect((await eventful.render('markdown', { maxLength: 1500 })).length).toBeLessThanOrEqual(1500);
});
