import { Executor, Planner } from 'mcp-uat';
import { callsTool, givesVerdicts, observes, scriptedModel } from 'mcp-uat/testing';
import { expect, it } from 'vitest';
import { bundled } from '../support/cli.js';
import { runOnFaulty, startFaulty } from '../support/faulty.js';
import { startNode, testsOf } from '../support/planning.js';
import { call, planOf } from '../support/plans.js';

it('asks nothing for a generated test, unless the driver is Claude, and drives one that a person has edited', async () => {
  const server = await startNode([bundled('examples/notes-server.js')]);
  const plan = await new Planner().plan(server, { executionMode: 'quick' });
  const requestsWith = async (driver?) => {
    const model = scriptedModel();
    await new Executor({ model, driver }).run(plan, server);
    return model.requests.length;
  };
  expect(await requestsWith()).toBe(0);
  expect(await requestsWith('claude')).toBeGreaterThan(0);
  Object.assign(
    testsOf(plan).find(({ tool }) => tool === 'list_notes'),
    { parameters: { extra: 1 } },
  );
  expect(await requestsWith()).toBe(2);
});

it('shows Claude the reply, and keeps what it notes as a warning that changes no status', async () => {
  const model = scriptedModel([observes('The reply is in capitals.')]);
  const { results, statuses } = await runOnFaulty(planOf([call('echo', { text: 'LOUD' }), call('echo')]), { model });
  expect(JSON.stringify(model.requests[1].messages.at(-1))).toContain('LOUD');
  expect(statuses).toEqual(['pass', 'pass']);
  expect(results.warnings).toEqual([
    { code: 'observation', message: 'Claude noted: The reply is in capitals.', tool: 'echo', test_id: 'P01-001' },
  ]);
});

it('lets the judge use the reading action of a tool that also writes, and no other', async () => {
  const { server, calls } = await startFaulty({ canned: { notes: { body: { notes: 'none at all' } } } });
  const model = scriptedModel([
    callsTool('notes', { action: 'clear' }),
    callsTool('notes', { action: 'list' }),
    givesVerdicts({ verdict: 'met', reason: 'The list is empty.', quote: 'none at all' }),
  ]);
  const bindings = [
    { tool: 'notes', when: { action: 'list' }, does: 'list' },
    { tool: 'notes', when: { action: 'clear' }, does: 'delete' },
  ];
  const plan = { ...planOf([call('echo', {}, 'No note was made')]), guard: { allow_writes: true, calls: bindings } };
  const { summary } = await new Executor({ model, driver: 'direct' }).run(plan, server, { disposable: true });
  expect(summary.pass).toBe(1);
  expect(calls().filter(({ tool }) => tool === 'notes')).toEqual([{ tool: 'notes', arguments: { action: 'list' } }]);
});
