import { describe, expect, test } from 'vitest';
import { Reporter } from '../../src/agents/reporter.js';
import { compare } from '../../src/results/analysis/comparison.js';
import { coverageDocument, percentage, toolCoverage } from '../../src/results/analysis/coverage.js';
import { eventfulRun, listed, resultsOf } from '../support/results.js';

const report = (results, options?) => new Reporter().report(results, options);
const ids = (tests) => tests.map(({ id }) => id);

describe('the Reporter', () => {
  test.each([
    [['pass'], {}, 'PASS', 0],
    [['pass', 'fail', 'error'], {}, 'FAIL', 1],
    [['pass', 'error'], {}, 'PARTIAL', 3],
    [['pass', 'skip'], {}, 'PARTIAL', 3],
    [[], {}, 'PARTIAL', 3],
    [['fail'], { interrupted: true }, 'PARTIAL', 130],
  ])('judges %j with %j as %s', async (statuses, metadata, verdict, exitCode) => {
    const tests = statuses.map((status) => ({ status }));
    expect(await report(resultsOf(tests, { metadata }))).toMatchObject({ verdict, exitCode, exit_code: exitCode });
  });

  test('gives no PASS while a tool has no working call', async () => {
    const results = resultsOf([{}]);
    results.summary.tool_coverage.untested = [{ tool: 'other', reason: 'it refused each call', blocked: true }];
    expect(await report(results)).toMatchObject({ verdict: 'PARTIAL' });
  });

  test('counts from the tests when the summary is stale', async () => {
    const results = resultsOf([{}, { tool: 'other' }]);
    results.phases[0].tests[0].status = 'fail';
    results.phases[0].tests[1].status = 'skip';
    expect(await report(results)).toMatchObject({
      verdict: 'FAIL',
      summary: { pass: 0, fail: 1, skip: 1 },
      coverage: { tested: 1, total: 2 },
      phases: [{ status: 'fail' }],
    });
  });

  test('announces plain events, past a listener that throws', async () => {
    const events = [];
    const reporter = new Reporter().on('report:start', () => JSON.parse('')).on('event', (event) => events.push(event));
    await reporter.report(eventfulRun());
    expect(events).toMatchObject([
      { type: 'report:start', run_id: 'uat-7f3a', at: expect.any(String) },
      { type: 'report:end', run_id: 'uat-7f3a', verdict: 'FAIL' },
    ]);
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
  });

  test('leaves the results as they were', async () => {
    const results = eventfulRun();
    await report(results, { baseline: results });
    expect(results).toStrictEqual(eventfulRun());
  });

  test.each([
    [undefined, /does not hold the results/],
    ['results.json', /is a string/],
    [Promise.resolve(), /is a promise/],
    [{ tool_inventory: [] }, /is a plan/],
    [{ ...eventfulRun(), phases: [{}] }, /phases\[0\]\.id is missing/],
  ])('refuses what is not results (%#)', async (value, message) => {
    await expect(report(value)).rejects.toMatchObject({
      code: 'INVALID_RESULTS',
      message: expect.stringMatching(message),
    });
  });

  test('names the baseline when that is at fault', async () => {
    await expect(report(eventfulRun(), { baseline: {} })).rejects.toThrow(/^The baseline/);
  });

  test('stops when its signal is aborted', async () => {
    await expect(report(eventfulRun(), { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'INTERRUPTED' });
  });

  test('lists each issue once, filed or drafted', async () => {
    const draft = { title: 't', body: '', labels: [], severity: 'low', fingerprint: 'f' };
    const issue = { provider: 'github', id: '1' };
    const tests = [
      { id: 'a', issue_draft: draft },
      { id: 'b', issue, severity: 'medium' },
      { id: 'c', issue: { provider: 'gitea', id: '1' } },
      { id: 'd', issue_draft: draft },
      { id: 'g', issue },
      { id: 'h' },
    ];
    const { issues } = await report(resultsOf(tests.map((fields) => ({ ...fields, status: 'fail' }))));
    expect(issues).toMatchObject([
      { test_ids: ['b', 'g'] },
      { action: 'drafted', test_ids: ['a', 'd'] },
      { test_ids: ['c'] },
    ]);
  });
});

describe('coverage', () => {
  const call = (tool) => ({ tool, parameters: {}, duration_ms: 1 });

  test.each([
    [{ status: 'fail' }, undefined],
    [{ tool: 'other', calls: [call('other'), call('get_note')] }, undefined],
    [{ tool: 'other' }, 'the run had no test for it'],
    [{ status: 'skip' }, 'its tests were skipped'],
    [{ status: 'error' }, 'its tests could not be carried out or decided'],
    [{ calls: [] }, 'its tests made no call to it'],
    [{ status: 'fail', failure_kind: 'missing_tool' }, 'its tests made no call to it'],
  ])('after %j, the reason that a listed tool is untested is: %s', (fields, reason) => {
    const { tested, total, untested } = toolCoverage(resultsOf([fields], { tools: listed('Notes', 'get_note') }), []);
    expect([tested, total, untested[0]?.reason]).toEqual([reason ? 0 : 1, 1, reason]);
  });

  test("takes the plan's reasons only for tools that are listed and untested", () => {
    const reasons = ['get_note', 'send', 'gone'].map((tool) => ({ tool, reason: 'no call works', blocked: true }));
    const results = resultsOf([{}], { tools: listed('Notes', 'get_note', 'send') });
    expect(toolCoverage(results, reasons)).toEqual({ tested: 1, total: 2, percentage: 50, untested: [reasons[1]] });
  });

  test('never rounds up to 100%', () => {
    expect([percentage(9999, 10_000), percentage(2, 3), percentage(0, 0)]).toEqual([99.9, 66.7, 0]);
  });

  test('is written out by category and by tool', () => {
    const { coverage, tools } = coverageDocument(eventfulRun());
    expect(coverage).toMatchObject({ tested: 5, untested: 3, percentage: 62.5 });
    expect(coverage.by_category[1]).toEqual({ category: 'Search', total: 2, tested: 1, percentage: 50 });
    expect(tools[0]).toMatchObject({ test_types: { happy_path: 1, edge_case: 0, negative: 1 }, phases: ['phase-01'] });
    expect(tools.at(-1)).toMatchObject({ tested: false, test_count: 0, untested_reason: 'it sends messages' });
  });
});

describe('comparison', () => {
  test('calls only pass to fail a regression, and only fail to pass fixed', () => {
    const statuses = ['pass', 'fail', 'skip', 'error'];
    const pairs = statuses.flatMap((before) => statuses.map((after) => ({ id: `${before}>${after}`, before, after })));
    const run = (side) => resultsOf(pairs.map((pair) => ({ id: pair.id, name: pair.id, status: pair[side] })));
    const { regressions, fixed, changed } = compare(run('after'), run('before'));
    expect([ids(regressions), ids(fixed), changed.length]).toEqual([['pass>fail'], ['fail>pass'], 10]);
  });

  test('follows tests through renumbering, even ones with the same name', () => {
    const tests = [{ name: 'same' }, { name: 'same', status: 'fail' }, { name: 'other' }];
    expect(compare(resultsOf([{ name: 'new', status: 'fail' }, ...tests]), resultsOf(tests))).toEqual({
      new_findings: [],
      fixed_findings: [],
      regressions: [],
      fixed: [],
      changed: [],
      added: [{ id: 'P01-001', name: 'new', tool: 'get_note', after: 'fail' }],
      removed: [],
      tools: [],
      slower: [],
      compared: 3,
    });
  });

  test('follows a renamed test by its id, unless its tool differs', () => {
    const now = resultsOf([
      { name: 'renamed', status: 'fail' },
      { tool: 'other', status: 'fail' },
    ]);
    const { regressions, added, removed } = compare(now, resultsOf([{}, {}]));
    expect([regressions, added, removed].map(ids)).toEqual([['P01-001'], ['P01-002'], ['P01-002']]);
  });
});
