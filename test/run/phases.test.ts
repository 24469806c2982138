import { Executor, Reporter } from 'mcp-uat';
import { describe, expect, it, vi } from 'vitest';
import { digestOf, runOnFaulty, startFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

const good = call('echo');
const bad = call('refuse');
const create = (name: string, criteria = 'Call succeeds', more = {}) =>
  call('create_item', { name }, criteria, { creates: { ITEMS: { id: 'response.id' } }, ...more });
const deletes = { ITEMS: { id: 'parameters.id' } };
const removeAll = call('delete_item', { id: '${ITEM.id}' }, 'Call succeeds', { for_each: 'ITEMS', deletes });
const cleanup = (...tests) => ({ name: 'Cleanup', tests });

describe('phases', () => {
  it('run in order, and no failure skips a test', async () => {
    const step = (n: number, criteria?: string) => call('echo', { n }, criteria);
    const { calls, statuses, results } = await runOnFaulty(
      planOf([step(1, 'response.x exists'), step(2)], [step(3, 'Is nice')], [step(4)]),
    );
    expect(calls.map((made) => made.arguments.n)).toEqual([1, 2, 3, 4]);
    expect(statuses).toEqual(['fail', 'pass', 'error', 'pass']);
    expect(results.phases.map((phase) => phase.status)).toEqual(['fail', 'error', 'pass']);
    expect(results.summary).toMatchObject({ total_tests: 4, pass: 2, fail: 1, error: 1, skip: 0, pass_rate: 50 });
  });

  it.each([
    ['only some of its tests failed', [bad, good], 'pass'],
    ['none of its tests passed', [bad, call('echo', {}, [])], 'skip'],
    ['a critical test failed', [{ ...bad, critical: true }, good], 'skip'],
    ['a critical test was undecided', [call('echo', {}, 'Is nice', { critical: true }), good], 'skip'],
  ])('that depend on one where %s', async (_, first, status) => {
    const { statuses } = await runOnFaulty(
      planOf(first, { prerequisites: ['P01'], tests: [good] }, { prerequisites: ['P02'], tests: [good] }, [good]),
    );
    expect(statuses.slice(0, 2)).not.toContain('skip');
    expect(statuses.slice(2)).toEqual([status, status, 'pass']);
  });

  it('say which prerequisite made them skip, and send nothing', async () => {
    const { tests, calls } = await runOnFaulty(planOf([bad], { prerequisites: ['P01'], tests: [good] }));
    expect(tests[1].skip_reason).toBe('Its prerequisite P01 (Phase 1) failed: none of its tests passed.');
    expect(calls).toHaveLength(1);
  });
});

describe('cleanup', () => {
  it.each([{ name: 'CLEAN-UP' }, { name: 'teardown' }, { kind: 'cleanup' }])(
    'runs as %j after a failed prerequisite',
    async (mark) => {
      const { statuses } = await runOnFaulty(planOf([bad], { ...mark, prerequisites: ['P01'], tests: [bad, good] }));
      expect(statuses).toEqual(['fail', 'fail', 'pass']);
    },
  );

  it('removes what is left, newest first, also what a failed test made', async () => {
    const { calls, results } = await runOnFaulty(
      planOf(
        [
          create('a'),
          create('b'),
          create('c', 'response.x exists'),
          call('delete_item', { id: 2 }, 'Call succeeds', { deletes }),
        ],
        cleanup(removeAll),
      ),
      { replay: false },
    );
    expect(calls.slice(4).map((made) => made.arguments.id)).toEqual([3, 1]);
    expect(results.left_behind).toEqual([]);
  });

  it.each(['Locked', 'Unknown error', 'No permission for item 1'])(
    'lists as left behind what is refused with "%s"',
    async (message) => {
      const stuck = { ...removeAll, tool: 'refuse', parameters: { id: '${ITEM.id}', message } };
      const { results } = await runOnFaulty(planOf([create('a')], cleanup(stuck)));
      expect(results.left_behind).toEqual([{ list: 'ITEMS', handle: { id: 1 }, created_by: 'P01-001' }]);
    },
  );

  it('has nothing to do when nothing was made, which tests no tool', async () => {
    const { statuses, calls, results } = await runOnFaulty(
      planOf([{ ...create('a'), parameters: {} }], cleanup(removeAll)),
      { replay: false },
    );
    expect(statuses).toEqual(['fail', 'pass']);
    expect(calls).toHaveLength(1);
    expect(results.summary.tool_coverage.tested).toBe(1);
  });

  it.each([
    ['timed out', call('hang', { name: 'a' }, 'Call succeeds', { timeout_ms: 50 })],
    ['broke its outputSchema', call('refuse', { name: 'a', message: 'MCP error -32602: Output validation error' })],
  ])('remembers what a call that %s may have made', async (_, test) => {
    const { results } = await runOnFaulty(planOf([{ ...test, creates: { FILES: { name: 'parameters.name' } } }]));
    expect(results.left_behind).toMatchObject([{ handle: { name: 'a' } }]);
  });

  it('warns of a thing that no reply identifies', async () => {
    const { warnings } = await runOnFaulty(planOf([{ ...create('a'), tool: 'echo' }], cleanup(removeAll)));
    expect(warnings).toEqual(['untracked_creation']);
  });

  it('makes a call that has no criteria, but cannot pass it', async () => {
    const { statuses, calls } = await runOnFaulty(
      planOf(cleanup(call('echo', {}, []), call('echo', {}, [], { for_each: 'NONE' }))),
      { variables: { NONE: [] } },
    );
    expect(statuses).toEqual(['error', 'error']);
    expect(calls).toHaveLength(1);
  });

  it('ends at its own deadline', async () => {
    const { tests } = await runOnFaulty(planOf(cleanup(call('hang'), good)), { cleanupTimeoutMs: 100 });
    const late = { status: 'error', error_details: 'Cleanup ran past its deadline of 100 ms.' };
    expect(tests).toMatchObject([late, late]);
  });
});

describe('restarts', () => {
  it('follow a crash, whose exit code and stderr are kept, and the call is not sent again', async () => {
    const { tests, results, calls } = await runOnFaulty(planOf([call('crash', { code: 7 }), good]));
    expect(tests).toMatchObject([{ status: 'fail', exit_code: 7, stderr: 'Fatal: out of cheese' }, { status: 'pass' }]);
    expect(results.restarts).toMatchObject([{ after_test: 'P01-001', reason: 'The server exited with code 7.' }]);
    expect(calls.map(({ tool }) => tool)).toEqual(['crash', 'echo']);
  });

  it('follow a hang of the server, but not one slow call', async () => {
    const stall = (tool: string) => call(tool, {}, 'Call succeeds', { timeout_ms: 100 });
    const { statuses, results } = await runOnFaulty(planOf([stall('hang'), good, stall('freeze'), good]));
    expect(statuses).toEqual(['fail', 'pass', 'fail', 'pass']);
    expect(results.restarts).toMatchObject([{ after_test: 'P01-003' }]);
  });

  it('have a limit, and cleanup has its own', async () => {
    const { tests, statuses } = await runOnFaulty(planOf([call('crash'), call('crash'), good], cleanup(good)), {
      maxRestarts: 1,
    });
    expect(statuses).toEqual(['fail', 'fail', 'error', 'pass']);
    expect(tests[2].error_details).toContain('limit of 1 restart');
  });

  it('put the failures that lost state explains under the crash', async () => {
    const { results } = await runOnFaulty(
      planOf(
        [
          create('a', 'Call succeeds', { store: { ID: 'response.id' } }),
          call('crash'),
          call('get_item', { id: '${ID}' }),
          bad,
        ],
        cleanup(removeAll),
      ),
    );
    expect(results.findings.map(({ tests }) => tests)).toEqual([['P01-002', 'P01-003'], ['P01-004']]);
  });

  it('do not explain a wrong answer that has its data, but do an empty one', async () => {
    const { results } = await runOnFaulty(
      planOf([
        create('a', 'Call succeeds', { store: { ID: 'response.id' } }),
        call('crash'),
        call('echo', { id: '${ID}', a: 1 }, 'response.a equals 2'),
        call('echo', { id: '${ID}', tags: [] }, 'response.tags is not empty'),
        call('list_items', {}, 'Output contains "${ID}"'),
      ]),
    );
    expect(results.findings.map(({ tests }) => tests)).toEqual([['P01-002', 'P01-004', 'P01-005'], ['P01-003']]);
  });

  it('warn of a death between two calls, and blame no test', async () => {
    const { server } = await startFaulty();
    const executor = new Executor();
    // A stand-in that answers the first call and is dead by the time that the executor hears of it.
    const callTool = server.callTool.bind(server);
    vi.spyOn(server, 'callTool').mockImplementationOnce(async (...args) => {
      const outcome = await callTool(...args);
      await callTool('crash');
      return outcome;
    });
    const { statuses, results } = digestOf(await executor.run(planOf([good, good]), server));
    expect(statuses).toEqual(['pass', 'pass']);
    expect(results.warnings).toMatchObject([
      { code: 'server_stopped', test_id: 'P01-001', message: expect.stringContaining('cheese') },
    ]);
  });
});

describe('a signal', () => {
  /** Aborts the run once the server has received `tool`. */
  async function abortAt(tool: string, plan, options = {}) {
    const { server, calls } = await startFaulty();
    const controller = new AbortController();
    const running = new Executor().run(plan, server, { signal: controller.signal, ...options });
    await vi.waitFor(() => expect(calls().map((made) => made.tool)).toContain(tool), { timeout: 30_000, interval: 10 });
    controller.abort();
    return { ...digestOf(await running), calls: calls() };
  }

  it('skips the rest, cleans up, and returns results that cannot pass', async () => {
    const { statuses, results } = await abortAt(
      'hang',
      planOf([create('a'), call('hang'), good], [good], cleanup(removeAll)),
    );
    expect(statuses).toEqual(['pass', 'skip', 'skip', 'skip', 'pass']);
    expect(results).toMatchObject({ left_behind: [], metadata: { interrupted: true } });
    expect(await new Reporter().report(results)).toMatchObject({ verdict: 'PARTIAL', exitCode: 130 });
  });

  it('waits a moment for the id of a thing that is being made', async () => {
    const making = { ...create('a'), tool: 'slow', parameters: { id: 5, ms: 300 } };
    const { calls } = await abortAt('slow', planOf([making], cleanup(removeAll)));
    expect(calls.at(-1)).toEqual({ tool: 'delete_item', arguments: { id: 5 } });
  });

  it('does not leave cleanup with a server that has hung', async () => {
    const stall = call('freeze', {}, 'Call succeeds', { timeout_ms: 2000 });
    expect((await abortAt('freeze', planOf([stall], cleanup(good)))).statuses).toEqual(['skip', 'pass']);
  });

  it('that has already fired lets only cleanup run', async () => {
    const { statuses, calls } = await runOnFaulty(planOf([bad], cleanup(call('mcp__faulty__echo'))), {
      signal: AbortSignal.abort(),
    });
    expect(statuses).toEqual(['skip', 'pass']);
    expect(calls.map(({ tool }) => tool)).toEqual(['echo']);
  });
});

describe('part of a plan', () => {
  const plan = planOf(
    [
      create('a', 'Call succeeds', { store: { ID: 'response.id' }, execution_mode: 'full' }),
      { ...good, execution_mode: 'standard' },
    ],
    [call('get_item', { id: '${ID}' }), { ...good, execution_mode: 'full' }],
    cleanup(removeAll),
  );

  it.each([
    [{ executionMode: 'quick' }, ['P01-001', 'P02-001', 'P03-001'], { execution_mode: 'quick' }],
    [{ executionMode: 'standard' }, ['P01-001', 'P01-002', 'P02-001', 'P03-001'], { execution_mode: 'standard' }],
    [{ resumeFrom: 'P02' }, ['P01-001', 'P02-001', 'P02-002', 'P03-001'], { resumed_from: 'P02' }],
  ])('chosen by %j brings along its set-up and cleanup', async (options, ids, metadata) => {
    const { tests, results } = await runOnFaulty(plan, options);
    expect(tests.map(({ id, status }) => [id, status])).toEqual(ids.map((id) => [id, 'pass']));
    expect(results.metadata).toMatchObject(metadata);
  });
});

describe('a dry run', () => {
  it('calls no tool, shows the parameters, and warns of missing tools', async () => {
    const { calls, tests, warnings, results } = await runOnFaulty(
      planOf(
        [call('echo', { a: '${A}', b: '${B}' }, 'Call succeeds', { together: [{ tool: 'ecko', parameters: {} }] })],
        cleanup(good),
      ),
      { dryRun: true, variables: { A: 1 } },
    );
    expect(calls).toEqual([]);
    expect(tests).toMatchObject([{ status: 'skip', parameters: { a: 1, b: '${B}' } }, { status: 'skip' }]);
    expect(warnings).toEqual(['missing_tool']);
    expect((await new Reporter().report(results)).verdict).toBe('PARTIAL');
  });
});
