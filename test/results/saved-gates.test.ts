import { join } from 'node:path';
import { loadResults, mergeResults, Reporter } from 'mcp-uat';
import { expect, it } from 'vitest';
import { workspace } from '../support/cli.js';
import { faultyTarget } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';
import { listed, resultsOf } from '../support/results.js';

const TARGET = faultyTarget({ only: ['echo', 'refuse', 'say'] });
const SERVER = ['--', TARGET.command, ...TARGET.args];
const verdictOf = async (results, options = {}) => (await new Reporter().report(results, options)).verdict;

function project() {
  const space = workspace();
  space.write('plan.json', planOf([call('echo'), call('refuse')]));
  space.write('known.txt', 'P01-002');
  space.write('none.txt', '');
  return { ...space, code: async (...args: string[]) => (await space.uat(args)).code };
}

it("gives a report the run's verdict, until a gate is replaced", async () => {
  const { code, cwd, write } = project();
  const gates = ['--known-failures', 'known.txt', '--min-coverage', '90'];
  expect(await code('run', 'plan.json', '--out', 'out', ...gates, ...SERVER)).toBe(3);
  write('known.txt', '');
  expect(await code('report', 'out')).toBe(3);
  expect(await verdictOf(await loadResults(join(cwd, 'out')))).toBe('PARTIAL');
  expect(await code('report', 'out', '--min-coverage', '0')).toBe(0);
  expect(await code('report', 'out', '--known-failures', 'none.txt')).toBe(1);
});

it('keeps them when a run is resumed or cleaned up', async () => {
  const { code } = project();
  await code('run', 'plan.json', '--out', 'out', '--known-failures', 'known.txt', ...SERVER);
  expect(await code('run', 'plan.json', '--out', 'out', '--resume', ...SERVER)).toBe(0);
  await code('cleanup', 'out', ...SERVER);
  expect(await code('report', 'out')).toBe(0);
});

it('saves them for a fleet and for each of its servers', async () => {
  const { code, write, cwd } = project();
  write('mcp.json', { mcpServers: { a: TARGET, b: TARGET } });
  write('known.txt', 'a:P01-002');
  const fleet = ['run', 'plan.json', '--config', 'mcp.json', '--known-failures', 'known.txt', '--out', 'out'];
  expect(await code(...fleet)).toBe(1);
  expect([await code('report', 'out/a'), await code('report', 'out/b')]).toEqual([0, 1]);
  write('known.txt', 'a:P01-002\nb:P01-002');
  expect([await code(...fleet), await code('report', 'out')]).toEqual([0, 0]);
  expect(await verdictOf(mergeResults([await loadResults(join(cwd, 'out')), resultsOf([{}])]))).toBe('PASS');
});

it("accepts a merged run's known failures in that run alone", async () => {
  const failing = (run_id: string, more = {}) => {
    const run = resultsOf([{ status: 'fail', fingerprint: 'f' }]);
    return { ...run, metadata: { ...run.metadata, run_id }, ...more };
  };
  const gates = { known_failures: [{ fingerprint: 'f' }] };
  expect(await verdictOf(mergeResults({ a: failing('a', { gates }), b: failing('b', { gates }) }))).toBe('PASS');
  expect(await verdictOf(mergeResults({ a: failing('a', { gates }), b: failing('b') }))).toBe('FAIL');
});

it('adds up the coverage of shards, against the strictest of their gates', async () => {
  const shard = (tool: string, min_coverage: number) => {
    const run = resultsOf([{ tool }], { tools: listed('All', 'a', 'b', 'c') });
    return { ...run, metadata: { ...run.metadata, run_id: tool }, gates: { min_coverage } };
  };
  expect(await verdictOf(mergeResults([shard('a', 60), shard('b', 60)]))).toBe('PASS');
  expect(await verdictOf(mergeResults([shard('a', 10), shard('b', 90)]))).toBe('PARTIAL');
});

it("holds no server to another's coverage", async () => {
  const half = (server_name: string, min_coverage: number) => {
    const run = resultsOf([{ tool: 'a' }], { tools: listed('All', 'a', 'b') });
    return { ...run, metadata: { ...run.metadata, server_name }, gates: { min_coverage } };
  };
  const { runs } = await new Reporter().report(mergeResults([half('strict', 90), half('lax', 50)]));
  expect(runs?.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(['strict PARTIAL', 'lax PASS']);
});
