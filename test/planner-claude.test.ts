import { Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { bundled, NOTES_SERVER, workspace } from './support/cli.js';
import { startFaulty } from './support/faulty.js';
import { calls, DUMMY_KEY, failsWith, messagesApi, type Player, says } from './support/messages-api.js';
import { READ_ONLY, runPlan, startNode, TEXT, takes, testsOf } from './support/planning.js';

const KEEPS = 'A note keeps its body.';
const RENAMES = 'A note can be renamed.';
const OPTIONS = { executionMode: 'quick', allowWrites: true, requirements: `# Notes\n${KEEPS}\n${RENAMES}` } as const;

const submits = (...scenarios: object[]) => calls(['submit_scenarios', { scenarios }]);
const step = (operation: string, values = {}, more = {}) => ({
  name: operation,
  operation,
  arguments: values,
  ...more,
});
const create = step('create_note', { title: 'a ${RUN_ID}', body: 'milk' }, { as: 'N' });
const reads = (criterion: string) => step('get_note', { id: '${N}' }, { criteria: [criterion] });
const scenario = (name: string, ...steps: object[]) => ({ name, requirement: KEEPS, steps });
const GOOD = scenario('Body', create, reads('response.body equals "milk"'));

async function planNotes(script: Player[], options = {}) {
  const api = await messagesApi(script, submits());
  const server = await startNode([bundled('examples/notes-server.js')]);
  const plan = await new Planner({ model: api.model() }).plan(server, { ...OPTIONS, ...options });
  const tests = plan.phases.find(({ name }) => name === 'Scenarios')?.tests ?? [];
  const said = (turn: number) => JSON.stringify(api.requests[turn].messages.at(-1));
  return { api, server, plan, tests, said, warnings: (plan.warnings ?? []).map(({ code }) => code) };
}

it('adds traced scenarios that run with no model, find the bug and leave nothing', async () => {
  const rename = step('update_note', { id: '${N}', title: 'b' });
  const renames = { ...scenario('Rename', create, rename, reads('response.title equals "b"')), requirement: RENAMES };
  const gone = step('get_note', { id: '${N}' }, { refused: true });
  const deletes = scenario('Delete', create, step('delete_note', { id: '${N}' }), gone);
  const { plan, server, tests, warnings } = await planNotes([submits(GOOD, renames, deletes)]);
  expect(warnings).toEqual([]);
  expect(tests).toHaveLength(8);
  expect(tests.slice(1, 3)).toMatchObject([{ requirement: KEEPS }, { requirement: RENAMES, guessed: true }]);
  expect(tests[6]).toHaveProperty('deletes');
  const { alarms } = await runPlan(plan, server);
  expect(alarms).toEqual([expect.stringMatching(/^fail \S+ Rename: get_note/)]);
  const left = await runPlan(onlyLists(plan), server);
  expect(left.alarms).toEqual([]);
});

it('finds a requirement that is quoted without its Markdown and curly quotes', async () => {
  const quoted = { ...GOOD, requirement: "A note's body is kept." };
  const { tests } = await planNotes([submits(quoted)], { requirements: '- A note’s `body`\r\n  is **kept**.' });
  expect(tests.at(-1).requirement).toBe(quoted.requirement);
});

function onlyLists(plan) {
  const test = { id: 'P00-001', name: 'Empty', tool: 'list_notes', parameters: {} };
  const tests = [{ ...test, pass_criteria: ['response.notes is empty'] }];
  return { ...plan, coverage_matrix: {}, variables: {}, phases: [{ ...plan.phases[0], tests }] };
}

it('leaves out each scenario that breaks a rule, after three tries', async () => {
  const bad = submits(
    scenario('Theirs', step('delete_note', { id: 'note-1' })),
    scenario('Aimless', step('delete_note')),
    scenario('Excluded', create, step('update_note', { id: '${N}' })),
    scenario('Address', step('create_note', { title: 'memo://notes' })),
    scenario('Secret', step('create_note', { title: '${TOKEN}' })),
    { ...GOOD, requirement: 'Notes are encrypted at rest.' },
  );
  const { api, plan, tests } = await planNotes([bad, bad, bad, bad], { exclude: ['update_note'] });
  expect(tests).toEqual([]);
  expect(api.requests).toHaveLength(3);
  expect(plan.warnings?.map(({ message }) => message)).toEqual(
    [/must be .* created/, /must name a record/, /may call/, /not loopback/, /TOKEN/, /not a sentence quoted/].map(
      (why) => expect.stringMatching(why),
    ),
  );
});

it('lets no scenario write without allowWrites', async () => {
  const { tests, warnings } = await planNotes([calls(['propose_arguments', { calls: [] }]), submits(GOOD)], {
    allowWrites: false,
  });
  expect(tests).toEqual([]);
  expect(warnings).toEqual(['scenario_refused']);
});

it('takes a mended scenario, and asks once to reword a criterion', async () => {
  const vague = scenario('Vague', create, reads('The note looks sensible to a reader'));
  const broken = scenario('Body', reads('response.body equals "milk"'));
  const { api, tests, said, warnings } = await planNotes([submits(broken, vague), submits(GOOD, vague)]);
  expect(said(1)).toMatch(/no earlier step.*Reword/);
  expect(api.requests).toHaveLength(2);
  expect(tests).toHaveLength(4);
  expect(warnings).toEqual(['needs_model']);
});

it.each([
  ['is overloaded', failsWith(529)],
  ['only talks', says('No.')],
  ['ignores the form', calls(['submit_scenarios', { scenarios: [{ steps: 1 }] }])],
])("gives the rules' plan and a warning when Claude %s", async (_, player) => {
  const { plan, server, warnings } = await planNotes([player, player, player]);
  const plain = await new Planner().plan(server, { ...OPTIONS, requirements: undefined });
  expect(plan.phases).toEqual(plain.phases);
  expect(warnings).toEqual(['model_failed']);
});

it('sends no secret and a bounded request', async () => {
  const requirements = ['The token is hunter2-hunter2.', 'word '.repeat(100_000)];
  const { said, warnings } = await planNotes([], { requirements, secrets: { TOKEN: 'hunter2-hunter2' } });
  expect(said(0)).toContain('The token is');
  expect(said(0)).not.toContain('hunter2');
  expect(said(0).length).toBeLessThan(70_000);
  expect(warnings).toEqual(['requirements_cut']);
});

it('lets no scenario turn on an option that makes a read write', async () => {
  const inputSchema = { type: 'object', properties: { clear: { type: 'boolean' } } };
  const api = await messagesApi([submits({ name: 'Wipe', steps: [step('list_logs', { clear: true })] })], submits());
  const { server } = await startFaulty({ only: [], canned: { list_logs: { inputSchema, ...READ_ONLY } } });
  const plan = await new Planner({ model: api.model() }).plan(server, { explore: false });
  expect(plan.warnings).toMatchObject([{ message: expect.stringContaining('must be left out') }]);
});

it('calls no tool with explore: false', async () => {
  const api = await messagesApi([submits({ name: 'Colours', steps: [step('list_colours')] })]);
  const { server, calls } = await startFaulty({
    only: [],
    canned: { list_colours: takes({ shade: TEXT }, READ_ONLY) },
  });
  const plan = await new Planner({ model: api.model() }).plan(server, { explore: false });
  expect(testsOf(plan)).toContainEqual(expect.objectContaining({ name: 'Colours: list_colours', guessed: true }));
  expect(calls()).toEqual([]);
});

const WEATHER = `
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
const server = new McpServer({ name: 'weather', version: '1' });
server.registerTool('get_forecast', { inputSchema: { airport: z.string() }, annotations: { readOnlyHint: true } }, ({ airport }) => {
  if (airport !== 'EGLL') throw new Error(airport === 'LHR' ? 'That is IATA' : 'Never heard of it');
  return { content: [{ type: 'text', text: 'Rain' }] };
});
await server.connect(new StdioServerTransport());`;

it('finds arguments that rules could not, showing Claude each refusal', async () => {
  const tries = ['LHR', 'EGLL'].map((airport) =>
    calls(['propose_arguments', { calls: [{ operation: 'get_forecast', arguments: { airport } }] }]),
  );
  const api = await messagesApi(tries, submits());
  const server = await startNode(['--input-type=module', '-e', WEATHER]);
  const plan = await new Planner({ model: api.model() }).plan(server, { executionMode: 'quick' });
  expect(JSON.stringify(api.requests[1].messages)).toMatch(/Never heard of it.*That is IATA/);
  expect(plan.untested).toEqual([]);
  expect(testsOf(plan).at(-1)?.parameters).toEqual({ airport: 'EGLL' });
});

it('refuses requirements with no model to read them', async () => {
  const { server } = await startFaulty();
  await expect(new Planner().plan(server, OPTIONS)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
});

it('plans from a requirements file on the command line, and prints the cost', async () => {
  const api = await messagesApi([submits(GOOD)]);
  const { uat, write } = workspace();
  write('stories.md', KEEPS);
  const flags = ['--claude', '--requirements', 'stories.md', '--allow-writes', '--execution-mode', 'quick'];
  const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: api.url };
  const { code, stdout, stderr } = await uat(['plan', ...flags, ...NOTES_SERVER], env);
  expect(stderr).toMatch(/^Planning with Claude: .*token.*\$/m);
  expect(stdout).toContain(`requirement: ${KEEPS}`);
  expect(code).toBe(0);
});
