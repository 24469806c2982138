import { Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { inProject } from './support/cli.js';
import { accepting, runPlan, startNode, testsOf } from './support/planning.js';

async function testDepot(bugs: string[] = [], allowWrites = true) {
  const server = await startNode([inProject('test/support/servers/depot.js'), ...bugs]);
  const readers = (await server.listTools()).map(({ name }) => name).filter((name) => /^(list|get|search)_/.test(name));
  const plan = await new Planner().plan(server, { allowWrites, ...accepting(readers) });
  return { plan, ...(await runPlan(plan, server)) };
}

it('does not take the id of a product for that of an order', async () => {
  const { plan } = await testDepot([], false);
  const givers = testsOf(plan).filter(({ name }) => name.endsWith('gives an order id'));
  expect(givers.map(({ tool }) => tool)).toEqual(['list_orders']);
});

it('keeps to the least amount once a larger one was refused', async () => {
  const { plan } = await testDepot();
  const orders = testsOf(plan).filter(({ tool, mode }) => tool === 'place_order' && mode === 'happy_path');
  expect(new Set(orders.map(({ parameters }) => parameters.quantity))).toEqual(new Set([1]));
});

it('raises no alarm for a code that the reply to a create shows in upper case', async () => {
  expect((await testDepot()).alarms).toEqual([]);
});

it('doubts a cancel only when every reader shows the same after it', async () => {
  const doubt = expect.objectContaining({ code: 'questionable', message: expect.stringContaining('cancel_order') });
  expect((await testDepot(['ghost'])).results.warnings).toContainEqual(doubt);
  expect((await testDepot()).results.warnings).not.toContainEqual(doubt);
});

it('remembers the things that outlast their parents, to report them as left behind', async () => {
  const { plan, results } = await testDepot();
  expect(results.left_behind).toContainEqual({ list: 'ORDERS', handle: expect.any(Object), created_by: 'planning' });
  expect(plan.warnings).toContainEqual(
    expect.objectContaining({ code: 'left_by_planner', message: expect.stringContaining('ORDERS') }),
  );
  for (const test of testsOf(plan).filter(({ tool }) => tool === 'place_order'))
    expect(test.creates).toHaveProperty('ORDERS');
});

it('fails a case-insensitive search that misses stored capitals', async () => {
  const { failures } = await testDepot(['search']);
  expect(failures.map(({ name }) => name)).toEqual([expect.stringContaining('with capitals')]);
});
