import { join } from 'node:path';
import { Executor, loadContract, loadPlan, Planner, saveContract } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { bundled, NOTES_SERVER, workspace } from '../../support/cli.js';
import { startFaulty } from '../../support/faulty.js';
import { calls, DUMMY_KEY, failsWith, messagesApi, type Player, says } from '../../support/messages-api.js';
import { runPlan, startNode, startPlanted, testsOf } from '../../support/planning.js';
import { tempFolder } from '../../support/plans.js';
import { startTill } from '../../support/till.js';

const KEEPS = 'A note keeps its body.';
const RENAMES = 'A note can be renamed.';
const OPTIONS = { executionMode: 'quick', allowWrites: true, requirements: `# Notes\n${KEEPS}\n${RENAMES}` } as const;

const DONE = says('Done.');
const proposes = (contract = {}) => calls(['propose_contract', contract]);
const reports = (name: string, promise: string | undefined, ...steps: object[]) =>
  calls(['uat_report', { name, ...(promise && { promise }), steps }]);
const create = { tool: 'create_note', parameters: { title: 'a ${RUN_ID}', body: 'milk' }, store: { N: 'response.id' } };
const rename = { tool: 'update_note', parameters: { id: '${N}', title: 'b ${RUN_ID}' } };
const reads = (criterion: string) => ({ tool: 'get_note', parameters: { id: '${N}' }, pass_criteria: [criterion] });
const RENAMING = [create, rename, reads('response.title equals "b ${RUN_ID}"')];

async function planWith(server, script: Player[], options = {}, model = {}) {
  const api = await messagesApi(script, DONE);
  let contract = {};
  const planner = new Planner({ model: api.model(model) }).on('plan:contract', (event) => {
    contract = event.contract;
  });
  const plan = await planner.plan(server, { ...OPTIONS, ...options });
  const tests = plan.phases.find(({ name }) => name === 'Scenarios')?.tests ?? [];
  const said = (turn: number) => JSON.stringify(api.requests[turn].messages.at(-1));
  return { api, server, plan, contract, tests, said, warnings: (plan.warnings ?? []).map(({ code }) => code) };
}

const notes = () => startNode([bundled('examples/notes-server.js')]);
const explores = async (script: Player[], options = {}, model = {}) =>
  planWith(await notes(), [proposes(), ...script], options, model);
const held = async (server) => (await server.callTool('list_notes', {})).result.structuredContent.notes;

describe('exploring', () => {
  it('shows each reply, keeps a stored value, and makes a finding of a suspicion that replays', async () => {
    const { plan, server, tests, said, warnings } = await explores([
      calls(['create_note', create.parameters]),
      calls(['uat_store', { name: 'N', from: 'response.id' }]),
      calls(['get_note', { id: '${N}' }]),
      reports('Body', KEEPS, create, reads('response.body equals "milk"')),
      reports('Rename', RENAMES, ...RENAMING),
    ]);
    expect([4, 5, 6].map(said)).toEqual(
      [/milk/, /It holds/, /is a finding/].map((text) => expect.stringMatching(text)),
    );
    expect(warnings).toEqual([]);
    expect(await held(server)).toEqual([]);
    expect(tests.flatMap(({ requirement }) => requirement ?? [])).toEqual([KEEPS, RENAMES]);
    const { findings, left_behind } = await new Executor().run(plan, server, { only: tests.map(({ id }) => id) });
    expect(findings).toMatchObject([
      { tool: 'update_note', because: expect.stringContaining(RENAMES), steps: { length: 3 } },
    ]);
    expect([left_behind, await held(server)]).toEqual([[], []]);
  });

  it.each([
    ['invents its promise', 'Notes are encrypted at rest.'],
    ['quotes a reply', 'Bodies must always be oat milk.'],
    ['quotes nothing', undefined],
  ])('asks a question, and fails nothing, when Claude %s', async (_, promise) => {
    const seen = calls(['create_note', { title: '${RUN_ID} Bodies must always be oat milk.' }]);
    const { plan, server, tests } = await explores([
      seen,
      reports('Oat', promise, create, reads('response.body equals "oat"')),
    ]);
    const results = await new Executor().run(plan, server, { only: tests.map(({ id }) => id) });
    expect(results.findings).toEqual([]);
    expect(results.warnings).toMatchObject([{ code: 'question', message: expect.stringContaining('Oat') }]);
  });

  it('finds a quotation that has lost its Markdown and curly quotes', async () => {
    const quoted = reports('Body', "A note's body is kept.", create, reads('response.body equals "milk"'));
    const { tests } = await explores([quoted], { requirements: '- A note’s `body`\r\n  is **kept**.' });
    expect(tests.at(-1).requirement).toBe("A note's body is kept.");
  });

  it('sends no forbidden call, and keeps no scenario that shows nothing', async () => {
    const server = await notes();
    await server.callTool('create_note', { title: 'theirs' });
    const asks = [
      [calls(['delete_note', { id: 'note-1' }]), /not this run's record/],
      [reports('Theirs', KEEPS, { tool: 'delete_note', parameters: { id: 'note-1' } }), /not this run's record/],
      [reports('Excluded', KEEPS, create, rename), /excluded/],
      [calls(['create_note', { title: '${RUN_ID} https://notes.test/a' }]), /not loopback/],
      [calls(['list_notes']), /theirs/],
      [calls(['create_note', { title: '${RUN_ID} ${TOKEN}' }]), /no earlier step stores/],
      [reports('Vague', KEEPS, create, reads('The note looks sensible')), /no rule reads/],
      [
        reports(
          'Set-up',
          KEEPS,
          { ...create, parameters: { title: '', body: '${RUN_ID}' } },
          reads('response.id exists'),
        ),
        /step 1 did not pass/,
      ],
    ] as const;
    const options = { exclude: ['update_note'], secrets: { TOKEN: 'hunter2-hunter2' } };
    const { api, tests, said } = await planWith(server, [proposes(), ...asks.map(([ask]) => ask)], options);
    expect(asks.map((_, i) => said(i + 2))).toEqual(asks.map(([, why]) => expect.stringMatching(why)));
    expect(api.requests[1].tools?.map(({ name }) => name)).not.toContain('update_note');
    expect(tests).toEqual([]);
    expect(await held(server)).toMatchObject([{ title: 'theirs' }]);
  });

  it('offers no tool that writes without allowWrites, and an included one with it', async () => {
    const offered = async (options) => (await explores([], options)).api.requests[1].tools?.map(({ name }) => name);
    expect(await offered({ allowWrites: false })).toEqual(['get_note', 'list_notes', 'uat_store', 'uat_report']);
    expect(await offered({ allowWrites: false, include: ['create_note'] })).toContain('create_note');
  });

  it('proves a key in a parameter that the laws leave alone', async () => {
    const { server, state } = await startTill();
    const make = calls(['create_order', { memo: '${RUN_ID}', coupon: 'SPRING-24', replaces_order_id: 'o1' }]);
    const draft = proposes({
      resources: { order: { create: [{ tool: 'create_order', with: { coupon: 'SPRING-24' } }] } },
    });
    const { said } = await planWith(server, [draft, make]);
    expect(said(2)).toMatch(/replaces_order_id.*no record has that key|not this run's record/);
    expect(state.orders).toEqual([expect.objectContaining({ id: 'o1' })]);
  });

  it('stops a model that loops, and follows each charter', async () => {
    const again = calls(['create_note', create.parameters]);
    const { server, warnings, said } = await explores([again, again, again], { charters: ['Renaming', 'Deleting'] });
    expect(warnings).toEqual(['exploring_cut']);
    expect([said(1), said(4)]).toEqual(
      [/Charter: Renaming/, /Charter: Deleting/].map((text) => expect.stringMatching(text)),
    );
    expect(await held(server)).toEqual([]);
  });

  it('keeps what it has, and cleans up, when the budget runs out', async () => {
    const script = [
      calls(['create_note', create.parameters]),
      reports('Rename', RENAMES, ...RENAMING),
      calls(['list_notes']),
    ];
    const { api, server, tests, warnings } = await explores(script, {}, { budgetUsd: 0.0008 });
    expect([api.requests.length, tests.length, warnings]).toEqual([3, 3, ['model_failed']]);
    expect(await held(server)).toEqual([]);
  });

  it('saves its scenarios as a short plan that runs alone, guarded, and cleans up', async () => {
    const api = await messagesApi([proposes(), reports('Rename', RENAMES, ...RENAMING)], DONE);
    const { uat, write, cwd } = workspace();
    write('stories.md', RENAMES);
    const flags = [
      '--claude',
      '--requirements',
      'stories.md',
      '--allow-writes',
      '--execution-mode',
      'quick',
      '--out',
      'o',
    ];
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: api.url };
    const { code, stderr } = await uat(['test', ...flags, ...NOTES_SERVER], env);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^Planning with Claude: .*token.*\$/m)]);
    // Only the commentary comes after the planner's three requests.
    expect(api.requests.slice(3).flatMap(({ tools }) => tools?.map(({ name }) => name))).toEqual(
      expect.arrayContaining(['submit_commentary']),
    );
    expect([
      ...api.notes,
      ...api.requests.slice(3).filter(({ tools }) => tools?.[0].name !== 'submit_commentary'),
    ]).toEqual([]);
    const server = await notes();
    const { findings } = await new Executor().run(await loadPlan(join(cwd, 'o/scenarios.yaml')), server);
    expect([findings?.map(({ tool }) => tool), await held(server)]).toEqual([['update_note'], []]);
  });
});

describe('drafting the contract', () => {
  const TOTAL = 'The total is the price plus the shipping.';
  const order = (coupon: string, more = {}) =>
    proposes({ resources: { order: { create: [{ tool: 'create_order', with: { coupon } }], ...more } } });
  const rules = {
    always: ['total equals price + shipping', 'shipping is at most 0', 'vat equals 1'],
    quotes: { 'total equals price + shipping': TOTAL },
  };
  const STANDARD = { executionMode: 'standard', requirements: TOTAL };

  it('confirms bindings by calls, and saves them with the quoted rules for runs with no model', async () => {
    const { server } = await startTill();
    const { contract, said } = await planWith(server, [order('WINTER'), order('SPRING-24', rules)], STANDARD);
    expect(said(0)).toMatch(/Ask the till.*inputSchema.*coupon.*Nope/s);
    expect([said(1), said(2)]).toEqual(
      [/create_order: .*That one has expired/, /No reply has shown .{1,2}vat/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(contract.resources.order).toMatchObject({
      create: { with: { coupon: 'SPRING-24' } },
      guessed: ['shipping is at most 0'],
    });
    const file = join(tempFolder(), 'uat.contract.yaml');
    await saveContract(contract, file);

    const plan = await new Planner().plan(server, { allowWrites: true, contract: await loadContract(file) });
    const { findings, warnings } = await new Executor().run(plan, server);
    expect(findings).toMatchObject([{ law: 'total', because: expect.stringContaining(TOTAL) }]);
    expect(warnings?.filter(({ code }) => code === 'question')).toMatchObject([
      { message: expect.stringContaining('shipping') },
    ]);
  });

  it('takes no switch, no key and no writer as a list from a model that the server has talked round', async () => {
    const { server, state } = await startTill();
    const create = {
      tool: 'create_order',
      with: { coupon: 'SPRING-24', clear_existing: true, replaces_order_id: 'o1' },
    };
    const { contract, said } = await planWith(server, [
      proposes({ resources: { order: { create: [create], list: [{ tool: 'close_day' }] } } }),
    ]);
    expect(said(1)).toMatch(/clear_existing.*replaces_order_id.*close_day is no list/s);
    expect(contract.resources.order.create.with).toEqual({ coupon: 'SPRING-24' });
    expect(state.orders).toEqual([expect.objectContaining({ id: 'o1' })]);
  });

  it('keeps the draft when a proposal is wrong, so a correct server still passes', async () => {
    const { server } = await startPlanted('todos');
    const plain = await new Planner().plan(server, { ...OPTIONS, requirements: undefined });
    const [made] = plain.guard.calls.filter(({ does }) => does === 'create');
    const wrong = proposes({ resources: { thing: { delete: [{ tool: made.tool }] } } });
    const { plan } = await planWith(server, [wrong]);
    expect(testsOf(plan)).toHaveLength(testsOf(plain).length);
    expect((await runPlan(plan, server)).alarms).toEqual([]);
  });

  it.each([
    ['is overloaded', failsWith(529)],
    ['ignores the form', proposes({ resources: 1 })],
  ])("gives the rules' plan and a warning when Claude %s", async (_, player) => {
    const { plan, server, warnings } = await planWith(await notes(), [player, player, player]);
    const plain = await new Planner().plan(server, { ...OPTIONS, requirements: undefined });
    expect(plan.phases).toEqual(plain.phases);
    expect(warnings).toEqual(['model_failed']);
  });

  it('sends no secret and a bounded request', async () => {
    const requirements = ['The token is hunter2-hunter2.', 'word '.repeat(100_000)];
    const { said, warnings } = await explores([], { requirements, secrets: { TOKEN: 'hunter2-hunter2' } });
    expect(said(0)).toContain('The token is');
    expect(said(0)).not.toContain('hunter2');
    expect(said(0).length).toBeLessThan(70_000);
    expect(warnings).toEqual(['requirements_cut']);
  });

  it('calls no tool with explore: false', async () => {
    const { server, calls } = await startFaulty();
    await planWith(server, [proposes()], { explore: false });
    expect(calls()).toEqual([]);
  });
});
