import { Reporter } from 'mcp-uat';
import { expect, it } from 'vitest';
import { eventfulRun, resultsOf } from '../support/results.js';

const report = (results, options?) => new Reporter().report(results, options);

const FOR_PEOPLE = ['table', 'markdown', 'html'] as const;
/** The words of a report, without its markup. */
const shown = async (made, format, options?) =>
  (await made.render(format, options)).replace(/<(style|script)>.*?<\/\1>|<[^>]+>|[`*\\]/gs, '');

const FINDING = {
  id: '3c9e',
  fingerprint: 'f',
  law: 'flags_errors',
  tool: 'get_note',
  tools: ['get_note', 'list_tags'],
  title: 'Failures are not flagged',
  severity: 'high' as const,
  steps: [
    { tool: 'create_note', parameters: { size: 3, tags: [1, 2] }, outcome: '{"id":7}' },
    { tool: 'get_note', parameters: { id: 8 }, outcome: 'No such note' },
  ],
  expected: 'isError is true',
  actual: 'it is absent',
  because: 'clients take it for a success',
  advice: 'Set the flag.',
  tests: ['P01-001', 'P01-002'],
  tries: { failed: 2, total: 5 },
  again: `mcp-uat run plan.yaml --only 3c9e -- node server.js ${'--long '.repeat(20)}end`,
};
const failing = { status: 'fail' as const, issue: { provider: 'local', id: '1', url: 'issues/1.md' } };
const runWith = (finding) => resultsOf([failing, failing], { findings: [finding] });

it.each([...FOR_PEOPLE, 'junit', 'sarif'])('%s tells all of a finding, and no more than it has', async (format) => {
  const tells = async (finding) => (await shown(await report(runWith(finding)), format)).replace(/([{}])\1/g, '$1');
  const { title, expected, actual, because, advice, again } = FINDING;
  const steps = ['create_note {size: 3, tags: [1, 2]}', '→ {id: 7}', 'get_note {id: 8}', '→ No such note'];
  const notes = ['high', '2 tests', 'failed 2 of 5 tries', 'get_note, list_tags', 'issues/1.md'];
  const text = await tells(FINDING);
  for (const part of [title, ...steps, expected, actual, because, advice, again, ...notes])
    expect(text).toContain(part);
  const plain = await tells({ ...FINDING, advice: undefined, tools: undefined, tries: { failed: 5, total: 5 } });
  expect(plain).not.toMatch(/advice|tries|list_tags/i);
});

it('gives programs the findings, with the evidence and the gist of each in the same order', async () => {
  const { findings, failures, causes } = await report(eventfulRun(), { knownFailures: ['P02-001'] });
  expect(findings).toMatchObject([
    { tests: ['P01-005', 'P01-006'], issue: { id: '3' } },
    { tests: ['P02-001'], known_failure: expect.any(String) },
  ]);
  expect(failures).toMatchObject([{ id: 'P01-005', related: [{ id: 'P01-006' }] }, { id: 'P02-001' }]);
  expect(causes).toMatchObject([{ count: 2, failures: ['P01-005'] }, { known: true }]);
});

it('puts questions after the findings and apart from warnings, and they fail nothing', async () => {
  const warnings = [
    { code: 'other', message: 'Noise on stdout' },
    { code: 'question', message: 'Does it merge?' },
  ];
  expect(await report(resultsOf([{}], { warnings }))).toMatchObject({
    verdict: 'PASS',
    warnings: [warnings[0]],
    questions: [warnings[1]],
  });
  const made = await report({ ...runWith(FINDING), warnings });
  for (const format of FOR_PEOPLE) {
    const text = await shown(made, format, { template: 'detailed' });
    expect(text).toMatch(/FAIL.*1 finding.*Set the flag.*Questions.*Does it merge\?.*Coverage.*Warnings.*Noise/s);
    expect(text.match(/Does it merge/g)).toHaveLength(1);
  }
});

it.each(['markdown', 'html', 'junit', 'json'])('%s says that a test does not apply', async (format) => {
  const made = await report(resultsOf([{}, { calls: [], skip_reason: 'there is one page' }]));
  expect(await made.render(format)).toContain('does not apply: there is one page');
});

it('sums a run up in plain words', async () => {
  const baseline = resultsOf([{ name: 'update_note keeps the new title' }]);
  expect((await report(eventfulRun(), { baseline })).executive_summary).toMatchInlineSnapshot(`
    [
      "notes is not ready to ship: 3 of 13 tests failed.",
      "There are 2 findings, and the most serious is “search_notes kills the server” (1 test).",
      "6 more tests were not run or not decided.",
      "Since the baseline, 2 findings are new.",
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

it('ends minimal Markdown with the findings and the summary, and keeps to any maxLength', async () => {
  const eventful = await report(eventfulRun());
  expect((await eventful.render('markdown', { template: 'minimal' })).match(/^## .*/gm)).toEqual([
    '## Findings',
    '## Summary',
  ]);
  expect((await eventful.render('markdown', { maxLength: 1500 })).length).toBeLessThanOrEqual(1500);
});
