import { lintPlan, Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { planCanned, runPlan, startPlanted, TEXT } from '../support/planning.js';

it.each(['frobnicate', 'approve_all', 'archive_old', 'ship_order'])(
  'does not take %s for a read because its description starts with "The"',
  async (name) => {
    expect((await planCanned({ [name]: { description: `The ${name} tool.` } })).called).toEqual([]);
  },
);

it('does not call a read that says it marks things, although it has readOnlyHint', async () => {
  const read_alerts = {
    description: 'Returns the alerts and marks them as seen.',
    annotations: { readOnlyHint: true },
  };
  expect((await planCanned({ read_alerts })).called).toEqual([]);
});

it('does not take a parameter named like a variable for one', async () => {
  expect(
    await lintPlan(
      (
        await planCanned(
          { create_id: { inputSchema: { anyOf: [{ type: 'object', properties: { '${X}': TEXT } }] } } },
          { allowWrites: true, executionMode: 'full', explore: false },
        )
      ).plan,
    ),
  ).toEqual([]);
});

it('has one finding for an update that saves nothing', async () => {
  const { server } = await startPlanted('notes', 'update-not-saved');
  const { results } = await runPlan(await new Planner().plan(server, { allowWrites: true }), server, { replay: false });
  expect(results.findings).toMatchObject([{ law: 'update-saved', tool: 'update_note' }]);
});

it('deletes what it made when the budget runs out', async () => {
  const { server, state } = await startPlanted('notes');
  const before = state();
  const tools: string[] = [];
  const planner = new Planner().on('plan:call', ({ tool }) => tools.push(tool));
  const plan = await planner.plan(server, { allowWrites: true, maxCalls: 12 });
  expect(tools).toContain('create_note');
  expect(tools.slice(12).filter((tool) => /^(create|update)_/.test(tool))).toEqual([]);
  expect(plan.warnings).toContainEqual(expect.objectContaining({ code: 'budget_spent' }));
  expect(state()).toEqual(before);
});
