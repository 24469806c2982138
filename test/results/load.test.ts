import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Reporter } from '../../src/agents/reporter.js';
import { loadResults } from '../../src/findings/load.js';
import { eventfulRun, resultsOf } from '../support/results.js';

const LOADED = { ...eventfulRun(), findings: Array(2).fill(expect.anything()) };

let folder = '';
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'uat-load-'));
});
afterEach(() => rm(folder, { recursive: true }));

async function save(name, content) {
  const file = join(folder, name);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

test("results load from their file, or from their run's folder", async () => {
  expect(await loadResults(await save('results.json', eventfulRun()))).toEqual(LOADED);
  expect(await loadResults(folder)).toEqual(LOADED);
});

test('a folder of runs gives the one that started last, whenever it was written', async () => {
  await save('a/results.json', resultsOf([{}], { metadata: { run_id: 'new', started_at: '2026-05-02T00:00:00Z' } }));
  await save('b/results.json', resultsOf([{}], { metadata: { run_id: 'old', started_at: '2026-05-01T00:00:00Z' } }));
  await save('issues/0001.md', 'an issue');
  await save('notes.txt', 'a stray file');
  expect((await loadResults(folder)).metadata.run_id).toBe('new');
});

test("YAML from another writer, with none of mcp-uat's additions, reports well", async () => {
  const file = await save(
    'results.yaml',
    `version: 1.0
metadata: {plan_file: p.yaml, server_name: shop, mode: mcp, execution_mode: quick,
  started_at: 2026-01-01T10:00:00Z, completed_at: 2026-01-01T10:01:05Z}
phases:
  - id: phase-01
    name: Items
    status: fail
    tests:
      - {id: A, name: adds, tool: add, status: pass, response: {id: 9007199254740993}}
      - {id: B, name: gets, tool: get, status: fail, issue_filed: 7, error_details: no such item}
      - {id: C, name: gets again, tool: get, status: fail, issue_filed: 7, criteria_results: [{met: false}]}
summary: {total_tests: 3, pass: 1, fail: 2, skip: 0, error: 0, tool_coverage: {tested: 2, total: 4, untested: [{tool: wipe}]}}
issues_filed: [{issue_number: 7, issue_url: "https://git.example/7", test_id: B, severity: high, provider: gitea}]
`,
  );
  const results = await loadResults(file);
  expect(results.phases[0].tests[0].response).toEqual({ id: { $bigint: '9007199254740993' } });
  const report = await new Reporter().report(results);
  expect(report.failures).toMatchObject([{ id: 'B', severity: 'high', related: [{ id: 'C' }] }]);
  expect(report.issues).toMatchObject([{ issue: { url: 'https://git.example/7' }, test_ids: ['B', 'C'] }]);
  const table = await report.render('table', { template: 'detailed' });
  expect(table).toMatch(/no such item.*get +✗ 2.*wipe.*1 min 5 s.*FAIL {2}2 of 4 tools tested/s);
});

const asJson = JSON.stringify(eventfulRun(), null, 2);
const asYaml = stringify(eventfulRun(), { aliasDuplicateObjects: false });

test.each([
  ['a byte-order mark and CRLF', 'r.json', `\ufeff${asJson.replaceAll('\n', '\r\n')}`],
  ['a bare version', 'r.json', asJson.replace('"1.0"', '1.0')],
  ['comments and a trailing comma', 'r.json', `// Nightly\n${asJson.replace(/\n}$/, ', /* end */\n}')}`],
  ['YAML comments', 'r.yaml', `# Nightly\n${asYaml}`],
  [
    'choices in another case',
    'r.yaml',
    asYaml.replaceAll('status: pass', 'status: PASS').replace('mode: mcp', 'mode: MCP'),
  ],
  ['an anchor and a merge', 'r.yaml', asYaml.replace('  mode: mcp', '  <<: &shared {mode: mcp}')],
])('results read the same with %s', async (_, name, content) => {
  expect(await loadResults(await save(name, content))).toEqual(LOADED);
});

test('one criterion stands for a list of one', async () => {
  const criterion = { criterion: 'Call succeeds', met: true };
  const results = resultsOf([{}]);
  results.phases[0].tests[0].criteria_results = criterion;
  expect((await loadResults(await save('r.json', results))).phases[0].tests[0].criteria_results).toEqual([criterion]);
});

test.each([
  ['empty.json', '', /is empty/],
  ['cut.json', '{"version": "1.0", "meta', /is not valid JSON/],
  ['bad.yaml', 'a: [1\nb: 2', /is not valid YAML: .*line 2/],
  ['loop.yaml', 'a: &a [*a]', /loop\.yaml/],
  ['list.json', '[]', /does not hold the results/],
  ['plan.yaml', 'tool_inventory: []', /is a plan/],
  ['report.json', { verdict: 'PASS' }, /is a report/],
  ['newer.json', { format_version: 3 }, /format_version 3/],
  [
    'status.json',
    resultsOf([{ status: 'passed' }], { summary: eventfulRun().summary }),
    /tests\[0\]\.status must be "pass" or .*, not "passed"/,
  ],
])('%s is refused with its cause', async (name, content, message) => {
  const error = { code: 'INVALID_RESULTS', message: expect.stringMatching(message), suggestion: expect.any(String) };
  await expect(loadResults(await save(name, content))).rejects.toMatchObject(error);
});

test('a folder with no run, and a missing file, say so', async () => {
  await expect(loadResults(folder)).rejects.toThrow(/There is no results\.json in/);
  await expect(loadResults(join(folder, 'none.json'))).rejects.toMatchObject({ code: 'FILE_UNREADABLE' });
});
