import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadResults, mergeResults, Reporter, saveResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { workspace } from '../support/cli.js';
import { tempFolder } from '../support/plans.js';
import { eventfulRun, listed, resultsOf } from '../support/results.js';

const report = (runs, options = {}) => new Reporter().report(mergeResults(runs), options);
const run = (server_name, tests, { metadata = {}, ...extras } = {}) =>
  resultsOf(tests, { ...extras, metadata: { server_name, ...metadata } });
const FAIL = { status: 'fail', failure_kind: 'timeout' };
const ids = (items) => items.map(({ id }) => id);

describe('merged results', () => {
  it('keep the ids, tools and links of different servers apart, and survive a file', async () => {
    const issue = { provider: 'local', id: '1', url: 'out/issues/0001-get-note.md' };
    const tests = [{}, { ...FAIL, after: ['P01-001'], issue }, { ...FAIL, tool: 'tag', caused_by: 'P01-002', issue }];
    const warnings = [{ code: 'noise', message: 'Noise on stdout.', test_id: 'P01-001' }];
    const file = join(tempFolder(), 'results.json');
    await saveResults(mergeResults([run('a', tests, { warnings }), run('b:c', tests)]), file);
    const merged = await loadResults(file);
    const { issues, coverage, ...rest } = await new Reporter().report(merged);

    expect(merged.findings.map(({ tool, steps, tests }) => [tool, steps.length, tests])).toEqual([
      ['a:get_note', 2, ['a:P01-002', 'a:P01-003']],
      ['b-c:get_note', 2, ['b-c:P01-002', 'b-c:P01-003']],
    ]);
    expect(issues).toHaveLength(2);
    expect(coverage).toMatchObject({ tested: 4, total: 4 });
    expect(rest.warnings).toEqual([{ code: 'noise', message: 'a: Noise on stdout.', test_id: 'a:P01-001' }]);
  });

  it('count what planning left once for all the runs of its plan', async () => {
    const left_behind = ['planning', 'P01-001'].map((created_by) => ({ list: 'NOTES', handle: { id: 1 }, created_by }));
    const shard = (run_id) => run('a', [{}], { left_behind, metadata: { run_id } });
    const merged = await report({ linux: shard('one'), macos: shard('two') });
    expect(merged.left_behind.map(({ created_by }) => created_by)).toEqual([
      'linux:planning',
      'linux:P01-001',
      'macos:P01-001',
    ]);
    expect(await merged.render('html')).not.toContain('href="#linux:planning"');
  });

  it('have a history only with fleets that share a server', async () => {
    const fleet = (day, ...servers) =>
      mergeResults(servers.map((name) => run(name, [{}], { metadata: { started_at: `2026-01-0${day}T00:00:00Z` } })));
    const { history } = await new Reporter().report(fleet(3, 'a', 'b'), {
      history: [fleet(1, 'b', 'c'), fleet(2, 'x', 'y')],
    });
    expect(history.runs.map(({ started_at }) => started_at.slice(8, 10))).toEqual(['01', '03']);
  });

  it.each([
    ['interrupted', run('b', [{}], { metadata: { interrupted: true } }), 130],
    ['incomplete', run('b', [{}], { metadata: { incomplete: 'It was cut short.' } }), 3],
    ['dry', run('b', [{ status: 'skip' }], { metadata: { dry_run: true } }), 3],
    ['empty', run('b', []), 3],
    ['refused', run('b', [{}], { metadata: { error: 'The token has expired.' } }), 3],
    [
      'blocked',
      run('b', [{}], { tools: listed('x', 'get_note', 'y'), untested: [{ tool: 'y', reason: '401', blocked: true }] }),
      3,
    ],
  ])('never lose a run that was %s', async (_, flawed, exitCode) => {
    const partial = await report([run('a', [{}]), flawed]);
    expect(partial).toMatchObject({ verdict: 'PARTIAL', exitCode, runs: [{ name: 'b', verdict: 'PARTIAL' }, {}] });
    const failed = await report([run('a', [FAIL]), flawed]);
    expect(failed).toMatchObject({ verdict: 'FAIL', exitCode: 1 });
    expect(await failed.render('junit')).toContain('b:verdict');
  });

  it('count a run once, also inside results that were merged before', () => {
    const [a, b, c] = [eventfulRun(), run('b', [{}]), run('c', [FAIL])];
    expect(mergeResults([mergeResults([a, b]), structuredClone(a), c, b])).toEqual(mergeResults([a, b, c]));
    expect(mergeResults([b, run('b', [FAIL])]).runs.map(({ name }) => name)).toEqual(['b', 'b-2']);
  });

  it('refuse what is not a list of runs', () => {
    expect(() => mergeResults([])).toThrow('no runs');
    expect(() => mergeResults({ linux: 'results.json' })).toThrow('"linux" does not hold');
  });

  it('add up the coverage of shards, and say when one is missing', async () => {
    const shard = (id, tool) =>
      run('notes', [{ id, tool }], { tools: listed('x', 'a', 'b', 'c'), metadata: { plan_tests: 3 } });
    const shards = [shard('P01-001', 'a'), shard('P01-002', 'b'), shard('P01-003', 'c')];
    const whole = await report(shards, { minCoverage: 100 });
    expect(whole).toMatchObject({ verdict: 'PASS', title: 'notes', coverage: { tested: 3, total: 3 } });
    expect(whole.run.plan_tests).toBeUndefined();
    expect(await (await report(shards.slice(1))).render('table')).toContain("only 2 of the plan's 3 tests");
  });

  it('hold each server to the least coverage', async () => {
    const large = run(
      'large',
      [...'abcdefgh'].map((tool) => ({ tool })),
    );
    const small = run('small', [{ tool: 'a' }], { tools: listed('x', 'a', 'b') });
    const { verdict, reasons, runs } = await report([large, small], { minCoverage: 80 });
    expect([verdict, reasons, runs[0].reasons]).toEqual([
      'PARTIAL',
      ['too little coverage: small'],
      ['coverage is 50%, below the 80% required'],
    ]);
  });

  it('compare each run with its own earlier self', async () => {
    const on = (platform, test) => run('notes', [test], { metadata: { run_id: platform } });
    const baseline = mergeResults({ linux: on('l', {}), windows: on('w', FAIL) });
    const now = { windows: on('w', {}), linux: on('l', FAIL) };
    const { regressions, fixed } = (await report(now, { baseline })).comparison;
    expect([ids(regressions), ids(fixed)]).toEqual([['linux:P01-001'], ['windows:P01-001']]);

    const fleet = [run('notes', [FAIL]), run('new', [{}])];
    const alone = (await report(fleet, { baseline: run('notes', [{}]) })).comparison;
    expect([ids(alone.regressions), ids(alone.added)]).toEqual([['notes:P01-001'], ['new:P01-001']]);

    const before = mergeResults([run('down', [{}]), run('gone', [{}]), run('up', [{}])]);
    const down = run('down', [], { metadata: { error: 'It would not start.' } });
    const { removed } = (await report([down, run('up', [{}])], { baseline: before })).comparison;
    expect(ids(removed)).toEqual(['gone:P01-001']);
  });

  it('accept a known failure only for the server that it means', async () => {
    const runs = [run('a', [FAIL]), run('b', [FAIL])];
    const verdicts = async (knownFailures) =>
      (await report(runs, { knownFailures })).runs.map(({ name, verdict }) => `${name} ${verdict}`);
    const listFrom = async (made) => parse(await (await made).render('known-failures')).known_failures;

    expect(await verdicts(['a:P01-001'])).toEqual(['b FAIL', 'a PASS']);
    expect(await verdicts(await listFrom(new Reporter().report(runs[1])))).toEqual(['a FAIL', 'b PASS']);
    expect((await report(runs, { knownFailures: await listFrom(report(runs)) })).verdict).toBe('PASS');
    expect(await report(runs, { knownFailures: ['P01-001'] })).toMatchObject({
      verdict: 'FAIL',
      warnings: [{ code: 'known_failure_ambiguous' }],
    });
  });

  it('lead every format for people with the table of runs', async () => {
    const merged = await report([run('<b>|x', [{}]), eventfulRun()]);
    expect((await merged.render('table')).split('\n').slice(2, 4).join('\n')).toMatch(/^Runs\n {2}✗ FAIL +notes /);
    expect((await merged.render('markdown')).match(/^## .*/m)[0]).toBe('## Runs');
    expect((await merged.render('html')).match(/<section id="(\w+)"/g)[1]).toContain('runs');
    expect(parse(await merged.render('coverage')).tools[0].name).toBe('-b-x:get_note');
  });
});

it('mcp-uat report merges its arguments, or all the runs in a folder', async () => {
  const { cwd, uat, write } = workspace();
  for (const [job, test] of Object.entries({ linux: FAIL, macos: {} })) {
    mkdirSync(join(cwd, 'artifacts', job, 'out'), { recursive: true });
    write(`artifacts/${job}/out/results.json`, run('notes', [test]));
  }
  for (const args of [
    ['artifacts', '--merge'],
    ['artifacts/linux/out', 'artifacts/macos/out/results.json', 'artifacts/linux/out'],
  ]) {
    const { code, stdout } = await uat(['report', ...args, '--format', 'json']);
    expect([code, JSON.parse(stdout).runs.map(({ name }) => name)]).toEqual([1, ['linux', 'macos']]);
  }
  write('artifacts/linux/out/results.json', '');
  expect(await uat(['report', 'artifacts', '--merge'])).toMatchObject({ code: 2, stdout: '' });
});
