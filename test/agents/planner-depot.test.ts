import { Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { bundled } from '../support/cli.js';
import { accepting, runPlan, startNode, testsOf } from '../support/planning.js';

const DOUBT = expect.objectContaining({
  code: 'question',
  message: expect.stringContaining('Should cancel_order change'),
});

async function testDepot(bugs: string[] = [], allowWrites = true) {
  const server = await startNode([bundled('test/support/servers/depot.js'), ...bugs]);
  const readers = (await server.listTools()).map(({ name }) => name).filter((name) => /^(list|get|search)_/.test(name));
  const plan = await new Planner().plan(server, { allowWrites, ...accepting(readers) });
  return { plan, ...(await runPlan(plan, server)) };
}

it('does not take the id of a product for that of an order', async () => {
  const { plan } = await testDepot([], false);
  const steps = testsOf(plan).filter(({ scenario }) => scenario === 'get_order works');
  expect(steps.map(({ tool }) => tool)).toEqual(['list_orders', 'get_order']);
});

it('raises no alarm for a small stock or a code in upper case, and reports the orders that outlast their products', async () => {
  const { plan, results, alarms } = await testDepot();
  expect(alarms).toEqual([]);
  expect(results.warnings).not.toContainEqual(DOUBT);
  expect(results.left_behind).toContainEqual({ list: 'ORDERS', handle: expect.any(Object), created_by: 'planning' });
  expect(plan.warnings).toContainEqual(
    expect.objectContaining({ code: 'left_by_planner', message: expect.stringContaining('ORDERS') }),
  );
  for (const test of testsOf(plan).filter(({ tool }) => tool === 'place_order'))
    expect(test.creates).toHaveProperty('ORDERS');
});

it('asks about a cancel that changes nothing', async () => {
  expect((await testDepot(['ghost'])).results.warnings).toContainEqual(DOUBT);
});

it('fails a case-insensitive search that misses stored capitals', async () => {
  const { results } = await testDepot(['search']);
  expect(results.findings).toMatchObject([{ law: 'search', tool: 'search_products', subject: 'letter case' }]);
});
