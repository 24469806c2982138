import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Executor, LocalTracker, loadPlan, loadResults, type RunEvent, saveResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { digestOf, runOnFaulty, startFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const eventful = planOf(
  [
    call('create_item', { name: 'a' }, 'Call succeeds', {
      store: { ID: 'response.id' },
      creates: { ITEMS: { id: 'response.id' } },
    }),
    call('crash', {}, 'Call succeeds', { critical: true }),
    call('noisy', {}, 'Is nice'),
    call('get_item', { id: '${ID}' }, 'Call succeeds', { together: [{ parameters: { id: 2 } }] }),
  ],
  { prerequisites: ['P01'], tests: [call('echo')] },
);

async function listen(plan, setUp = (_: Executor) => {}, options = {}) {
  const executor = new Executor(options);
  const events: RunEvent[] = [];
  setUp(executor);
  executor.on('event', (event) => events.push(event));
  return { ...digestOf(await executor.run(plan, (await startFaulty()).server)), events };
}

describe('events', () => {
  it('come in the order of the run', async () => {
    const { events } = await listen(planOf([call('crash'), call('echo')]));
    expect(events.map(({ type }) => type).join(' ')).toBe(
      'run:start tools:listed phase:start test:start test:end test:start server:restart test:end phase:end finding:made cleanup:end issue:drafted run:end',
    );
  });

  it("are plain JSON, each with the run's id", async () => {
    const { events, results } = await listen(eventful);
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
    expect(new Set(events.map((event) => event.run_id))).toEqual(new Set([results.metadata.run_id]));
  });

  it('reach a "once" listener once', async () => {
    const seen = [];
    await listen(eventful, (executor) => executor.once('test:end', ({ result }) => seen.push(result.id)));
    expect(seen).toEqual(['P01-001']);
  });

  it.each([
    ['throws', () => JSON.parse('')],
    ['rejects', async () => JSON.parse('')],
  ])('go on, with one warning, when a listener %s', async (_, listener) => {
    const { statuses, warnings, events } = await listen(planOf([call('echo'), call('echo')]), (executor) =>
      executor.on('event', listener),
    );
    expect(statuses).toEqual(['pass', 'pass']);
    expect(warnings).toEqual(['listener_failed']);
    expect(events.filter(({ type }) => type === 'test:end')).toHaveLength(2);
  });

  it('end with run:end, even when its listener throws', async () => {
    const { events } = await listen(planOf([call('echo')]), (executor) => executor.on('run:end', () => JSON.parse('')));
    expect(events.at(-1).type).toBe('run:end');
  });

  it('give a listener no way to change the run', async () => {
    const plan = planOf([
      call('echo', { list: [1] }, 'Call succeeds', { store: { LIST: 'response.list' } }),
      call('echo', { list: '${LIST}' }),
    ]);
    const { tests } = await listen(plan, (executor) =>
      executor.on('test:end', ({ result }) => result.response.list.push(2)),
    );
    expect(tests.map((test) => test.response)).toEqual([{ list: [1] }, { list: [1] }]);
  });

  it('keep apart two runs of one executor', async () => {
    const executor = new Executor();
    const plan = planOf([
      call('slow', { n: '${N}' }, 'Call succeeds', { store: { M: 'response.n' } }),
      call('echo', { n: '${M}' }),
    ]);
    const runs = await Promise.all(
      [1, 2].map(async (N) => executor.run(plan, (await startFaulty()).server, { variables: { N } })),
    );
    expect(runs.map((results) => digestOf(results).tests[1].response)).toEqual([{ n: 1 }, { n: 2 }]);
  });
});

describe('results', () => {
  it.each([false, true])('of an eventful run are valid, and the same after a save (tracker: %s)', async (tracked) => {
    const folder = tempFolder();
    const { results, statuses } = await runOnFaulty(eventful, {
      tracker: tracked ? new LocalTracker({ directory: folder }) : undefined,
    });
    expect(statuses).toEqual(['pass', 'fail', 'error', 'fail', 'skip']);
    await saveResults(results, join(folder, 'results.json'));
    expect(await loadResults(folder)).toStrictEqual(results);
  });

  it('say what was run against what', async () => {
    const file = join(tempFolder(), 'plan.json');
    writeFileSync(file, JSON.stringify(planOf([call('echo')])));
    const { results, tests } = await runOnFaulty(await loadPlan(file), { server: { only: ['echo', 'say'] } });
    expect(results.metadata).toMatchObject({
      plan_file: file,
      driver: 'direct',
      executed_by: expect.stringMatching(/^mcp-uat \d/),
      server: { name: 'faulty', version: '1.2.3', transport: 'stdio' },
    });
    expect(results.tools.map(({ name, category }) => [name, category])).toEqual([
      ['echo', 'General'],
      ['say', 'Not in the plan'],
    ]);
    expect(results.summary.tool_coverage).toMatchObject({ tested: 1, total: 2, percentage: 50 });
    expect(tests[0].mode).toBe('happy_path');
    const other = await runOnFaulty(planOf([call('echo', { a: 1 })]));
    expect(other.results.metadata.plan_digest).not.toBe(results.metadata.plan_digest);
  });
});

describe('misuse', () => {
  it.each([
    { timeoutMs: 0 },
    { maxRestarts: -1 },
    { executionMode: 'fast' },
    { resumeFrom: 'P09' },
    { secrets: { A: '' } },
    { variables: { 'a b': 1 } },
    { driver: 'claude' },
  ])('such as %j throws', async (options) => {
    await expect(runOnFaulty(planOf([call('echo')]), options)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      suggestion: expect.any(String),
    });
  });

  it('such as passing a target for a connection throws', async () => {
    await expect(new Executor().run(planOf([call('echo')]), { command: 'node' })).rejects.toThrow('not a connection');
  });
});
