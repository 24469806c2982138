import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Contract,
  lintPlan,
  loadPlan,
  type Plan,
  Planner,
  type PlanOptions,
  savePlan,
  type ToolServer,
} from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject, workspace } from '../../../support/cli.js';
import { faultyTarget, startFaulty } from '../../../support/faulty.js';
import {
  planCanned,
  READ_ONLY,
  runPlan,
  startNode,
  startPlanted,
  TEXT,
  takes,
  testsOf,
  toolsIn,
} from '../../../support/planning.js';
import { tempFolder } from '../../../support/plans.js';

async function saved(plan, edit = (text: string) => text) {
  const file = join(tempFolder(), 'plan.yaml');
  const read = () => readFileSync(file, 'utf8');
  await savePlan(plan, file);
  writeFileSync(file, edit(read()));
  async function update(server: ToolServer, options: PlanOptions = {}) {
    await savePlan(await new Planner().plan(server, { ...options, update: await loadPlan(file) }), file, {
      merge: true,
    });
    return loadPlan(file);
  }
  return { file, read, update };
}

const byHand = (text: string) =>
  `# Reviewed by the team\n${text}`
    .replace('name: The server lists its tools', "name: 'It is up' # my wording")
    .replace('  - id: P00\n', '  # Do not reorder\n  - id: P00\n');

it.each(['update_note', 'create_note'])(
  'adds tests for %s, keeps edits and comments, runs, and changes nothing the second time',
  async (tool) => {
    const { server, state } = await startPlanted('notes');
    const { file, read, update } = await saved(
      await new Planner().plan(server, { allowWrites: true, exclude: [tool] }),
      byHand,
    );
    const before = state();
    const old = await loadPlan(file);
    const plan = await update(server, { allowWrites: true });
    expect(toolsIn(plan)).toHaveLength(6);
    expect(plan.untested).toEqual([]);
    expect(testsOf(plan)).toEqual(expect.arrayContaining(testsOf(old)));
    for (const kept of ['# Reviewed by the team', "'It is up' # my wording", '# Do not reorder'])
      expect(read()).toContain(kept);
    expect(await lintPlan(file)).toEqual([]);
    expect((await runPlan(plan, server)).alarms).toEqual([]);
    expect(state()).toEqual(before);

    const once = read();
    await update(server, { allowWrites: true });
    expect(read()).toBe(once);
  },
);

it("tests a new and a changed tool, and names a person's tests that no longer fit", async () => {
  const { plan: old } = await planCanned({
    list_ants: READ_ONLY,
    search_bees: takes({ query: TEXT }, READ_ONLY),
    list_dodos: READ_ONLY,
  });
  const mine = (id: string, tool: string, parameters = {}) =>
    old.phases[0].tests.push({
      id,
      name: 'Mine',
      tool,
      mode: 'happy_path',
      parameters,
      pass_criteria: ['Call succeeds'],
    });
  mine('P00-901', 'search_bees', { query: 'queen' });
  mine('P00-902', 'list_dodos');
  const { update, read } = await saved(old);
  const canned = {
    list_ants: READ_ONLY,
    search_bees: takes({ query: TEXT, hive: TEXT }, READ_ONLY),
    list_cats: READ_ONLY,
  };
  const { server, calls } = await startFaulty({ only: [], canned });
  const plan = await update(server);
  expect(toolsIn(plan)).toContain('list_cats');
  expect(testsOf(plan).some((test) => test.mode === 'happy_path' && 'hive' in test.parameters)).toBe(true);
  const stale = plan.warnings?.filter(({ code }) => code === 'stale_tests');
  expect(stale?.map(({ tool }) => tool).sort()).toEqual(['list_dodos', 'search_bees']);

  const [once, made] = [read(), calls().length];
  await update(server);
  expect(read()).toBe(once);
  expect(calls()).toHaveLength(made);
});

describe('after an edit', () => {
  const TOOLS = { list_ants: READ_ONLY, search_bees: takes({ query: TEXT }, READ_ONLY) };
  const ofTool = (plan: Plan, tool: string) => testsOf(plan).filter((test) => test.tool === tool);
  const asking = (query: string) => ({ contract: { calls: [{ tool: 'search_bees', with: { query } }] } });

  it('to a call of the contract, replaces its tests and no others', async () => {
    const { plan: old, server, calls } = await planCanned(TOOLS, asking('queen'));
    const { update, read } = await saved(old);
    const plan = await update(server, asking('drone'));
    expect(read()).toContain('drone');
    expect(read()).not.toContain('queen');
    expect(ofTool(plan, 'list_ants')).toEqual(ofTool(old, 'list_ants'));

    const [once, made] = [read(), calls().length];
    await update(server, asking('drone'));
    expect([read(), calls().length]).toEqual([once, made]);
    expect(toolsIn(await update(server, { contract: { tools: { 'search_*': 'never' } } }))).toEqual(['list_ants']);
  });

  it('to a resource of the contract, follows it; the saved draft is no edit', async () => {
    const server = await startNode([inProject('test/support/servers/billing.js')], {
      TOOLS_OFF: 'approve_invoice,close_invoice,lock_invoice',
    });
    let contract: Contract = {};
    const planner = new Planner().on('plan:contract', (event) => {
      contract = event.contract;
    });
    const first = await planner.plan(server, { allowWrites: true });
    const options = { allowWrites: true, update: { ...first, untested: [] } };
    expect((await planner.plan(server, { ...options, contract })).phases).toEqual(first.phases);

    const ruled = { resources: { invoice: { always: ['tax is at most total'] } } };
    const plan = await planner.plan(server, { ...options, contract: ruled });
    expect(JSON.stringify(plan.phases)).toContain('response.tax is at most response.total');
    expect(await lintPlan(plan)).toEqual([]);
    expect((await runPlan(plan, server)).alarms).toEqual([]);
  });

  it('to the criteria alone, keeps the test', async () => {
    const { plan: old, server } = await planCanned(TOOLS, asking('queen'));
    const [mine] = ofTool(old, 'search_bees');
    mine.pass_criteria.push('response exists');
    const plan = await (await saved(old)).update(server, asking('drone'));
    expect(testsOf(plan)).toContainEqual(mine);
  });
});

it('does not bring back a test that the user removed', async () => {
  const { plan: old, server } = await planCanned({ list_ants: READ_ONLY, list_bees: READ_ONLY });
  const phases = old.phases
    .map((phase) => ({ ...phase, tests: phase.tests.filter((test) => test.tool !== 'list_bees') }))
    .filter((phase) => phase.tests.length > 0);
  expect(toolsIn(await new Planner().plan(server, { update: { ...old, phases } }))).toEqual(['list_ants']);
});

it('updates in place or into another file from the command line', async () => {
  const { uat, read, write } = workspace();
  const serving = (canned) => ['--', process.execPath, ...faultyTarget({ only: [], canned }).args];
  const grown = serving({ list_ants: READ_ONLY, list_bees: READ_ONLY });
  const first = byHand((await uat(['plan', ...serving({ list_ants: READ_ONLY })])).stdout);
  write('plan.yaml', first);
  await Promise.all(['new.yaml', 'new.json'].map((to) => uat(['plan', '--update', 'plan.yaml', '-o', to, ...grown])));
  expect(read('plan.yaml')).toBe(first);
  expect(toolsIn(JSON.parse(read('new.json')))).toEqual(['list_ants', 'list_bees']);
  expect((await uat(['plan', '--update', 'plan.yaml', ...grown])).code).toBe(0);
  expect(read('plan.yaml')).toMatch(/# my wording.*tool: list_bees/s);
  expect(read('new.yaml')).toBe(read('plan.yaml'));
});

it('updates a Markdown plan into a YAML file, and never in place', async () => {
  const { uat, read, write } = workspace();
  const server = [
    '--',
    process.execPath,
    ...faultyTarget({ only: [], canned: { list_ants: READ_ONLY, list_bees: READ_ONLY } }).args,
  ];
  const markdown = '## Phase 1: Ants\n\n### P01-001: Mine\nMCP Tool: list_ants\nPass Criteria:\n- Call succeeds\n';
  write('plan.md', markdown);
  const inPlace = await uat(['plan', '--update', 'plan.md', '--', 'no-such-program']);
  expect(inPlace).toMatchObject({ code: 2, stderr: expect.stringContaining('read but never written') });
  expect((await uat(['plan', '--update', 'plan.md', '-o', 'new.yaml', ...server])).code).toBe(0);
  expect(read('new.yaml')).toMatch(/name: Mine.*tool: list_bees/s);
  expect(read('plan.md')).toBe(markdown);
});
