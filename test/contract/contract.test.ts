import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Contract,
  lintPlan,
  loadContract,
  type Plan,
  Planner,
  type PlanOptions,
  Reporter,
  saveContract,
  type ToolServer,
} from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { bundled, workspace } from '../support/cli.js';
import { runPlan, startNode, testsOf, toolsIn } from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

const BILLING = bundled('test/support/servers/billing.js');
const QUICK = { executionMode: 'quick' } as const;
const FLAGS = ['--allow-writes', '--execution-mode', 'quick'];
const SERVER = ['--', process.execPath, BILLING];
const NO_ACTIONS = 'approve_invoice,close_invoice,lock_invoice';

async function planBilling(options: PlanOptions = {}, bug = '', env = {}) {
  const server = await startNode([BILLING, ...(bug ? [bug] : [])], env);
  let contract: Contract = {};
  const planner = new Planner().on('plan:contract', (event) => {
    contract = event.contract;
  });
  const plan = await planner.plan(server, { allowWrites: true, ...options });
  return { server, plan, contract };
}

/** Runs the tests of one law, with what they need. */
async function runLaw(law: string, { plan, server }: Awaited<ReturnType<typeof planBilling>>) {
  const only = testsOf(plan).flatMap((test) => (test.law === law ? test.id : []));
  const { results, alarms } = await runPlan(plan, server, { only: ['P00', ...only], replay: false });
  const questions = (results.warnings ?? []).filter(({ code }) => code === 'question').map(({ message }) => message);
  return {
    only,
    alarms,
    questions,
    findings: results.findings.map(({ law, tool, subject }) => ({ law, tool, subject })),
  };
}

function fileWith(text: string) {
  const file = join(tempFolder(), 'contract.yaml');
  writeFileSync(file, text);
  return file;
}

const written = (text: string) => loadContract(fileWith(text));

describe('the drafted contract', () => {
  it('is written by test, which replaces an edited one only when told to read it', async () => {
    const { uat, read, write } = workspace();
    expect((await uat(['test', ...FLAGS, '--out', 'out', ...SERVER])).code).toBe(0);
    const drafted = read('out/contract.yaml');
    expect(drafted).toMatch(/create:\s+tool: create_invoice.*tool: get_invoice.*draft -> approved/s);

    const edited = drafted.replace('  invoice:\n', '  # Checked by the team\n  invoice:\n    volatile: [ locked ]\n');
    write('out/contract.yaml', edited);
    const refused = await uat(['test', ...FLAGS, '--out', 'out', ...SERVER]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('--contract out/contract.yaml') });
    expect(read('out/contract.yaml')).toBe(edited);

    const again = await uat(['test', ...FLAGS, '--out', 'out', '--contract', 'out/contract.yaml', ...SERVER]);
    expect(again.code).toBe(0);
    expect(read('out/contract.yaml')).toContain('  # Checked by the team\n  invoice:\n    volatile: [ locked ]\n');
    // The edits are still a person's, and so still safe.
    expect((await uat(['test', ...FLAGS, '--out', 'out', ...SERVER])).code).toBe(2);
  });

  it.each([true, false])(
    'loads back, and gives the same tests and the same contract (explore: %s)',
    async (explore) => {
      const first = await planBilling({ explore });
      const file = join(tempFolder(), 'contract.yaml');
      await saveContract(first.contract, file);
      const second = await planBilling({ explore, contract: await loadContract(file) });
      expect(second.contract).toEqual(first.contract);
      expect(second.plan.phases).toEqual(first.plan.phases);
    },
  );

  it('is saved by plan, where a changed server shows as a small diff', async () => {
    const { uat, read, write } = workspace();
    const save = async (...more: string[]) => {
      expect((await uat(['plan', ...FLAGS, '--save-contract', ...more, ...SERVER])).code).toBe(0);
      return read('uat.contract.yaml').split('\n');
    };
    const before = (await save()).map((line) => line.replace('marker: memo', '$& # what people search for'));
    write('uat.contract.yaml', before.join('\n'));
    const after = await save('--env', 'WITH_DUE=1');
    const changed = after.filter((line, i) => line !== before[i]);
    expect(after).toHaveLength(before.length);
    expect(changed).toContainEqual(expect.stringMatching(/sets: .*due/));
    expect(changed.filter((line) => !/due|seen:/.test(line))).toEqual([]);
  });
});

describe('a contract that a person wrote', () => {
  it.each([
    ['an unknown field', 'resources:\n  invoice:\n    creat: create_invoice\n', 3],
    ['an unknown rule', 'contract: 1\ntools:\n  reset_all: nevr\n', 3],
    ['a call with no tool', 'resources:\n  invoice:\n    key: id\n    read: { key: id }\n', 4],
    ['a later version', '# Ours\ncontract: 2\n', 2],
  ])('is refused at the line of %s', async (_, text, line) => {
    await expect(written(text)).rejects.toMatchObject({
      code: 'INVALID_CONFIG',
      message: expect.stringContaining(`contract.yaml:${line}:`),
    });
  });

  it('settles a question by the line that it names', async () => {
    const env = { TOOLS_OFF: 'approve_invoice,close_invoice' };
    const asked = await runLaw('effect', await planBilling({}, 'idle', env));
    expect(asked).toMatchObject({
      findings: [],
      questions: [expect.stringContaining('to lock_invoice in the contract')],
    });
    const [, line = ''] = /add "(.+?)"/.exec(asked.questions[0]) ?? [];
    const answer = async (text: string) => {
      const contract = await written(`resources:\n  invoice:\n    actions:\n      tool: lock_invoice\n      ${text}\n`);
      return runLaw('effect', await planBilling({ contract }, 'idle', env));
    };
    expect(await answer(line)).toMatchObject({ questions: [], findings: [{ law: 'effect', tool: 'lock_invoice' }] });
    expect(await answer(line.replace('true', 'false'))).toMatchObject({ questions: [], findings: [] });
  });

  const STATES = `resources:
  invoice:
    states:
      field: status
      approve_invoice: draft -> approved
      close_invoice: approved -> closed
`;

  it.each([
    ['', []],
    ['reopens', [{ law: 'forbidden-move', tool: 'approve_invoice', subject: 'closed' }]],
  ])('has each move that its states forbid tried (bug: "%s")', async (bug, findings) => {
    const run = await runLaw('forbidden-move', await planBilling({ contract: await written(STATES) }, bug));
    expect(run.only).toHaveLength(4);
    expect(run.findings).toEqual(findings);
  });

  it.each([
    ['', []],
    ['untaxed', [{ law: 'total', tool: 'create_invoice', subject: 'total' }]],
  ])('has its totals checked (bug: "%s")', async (bug, findings) => {
    const contract = await written('resources:\n  invoice:\n    always: [total equals net + tax]\n');
    const run = await runLaw('total', await planBilling({ contract }, bug));
    expect(run.only.length).toBeGreaterThan(1);
    expect(run.findings).toEqual(findings);
  });

  describe('with a reset', () => {
    const options = { executionMode: 'full', contract: { reset: { tool: 'reset_all' } } } as const;
    const env = { TOOLS_OFF: NO_ACTIONS };

    const theirs = (server: ToolServer) => server.callTool('create_invoice', { memo: 'Theirs', net: 5, tax: 1 });
    const holdsTheirs = async (server: ToolServer) =>
      JSON.stringify(await server.callTool('list_invoices', {})).includes('Theirs');

    it('empties the server before each random sequence, if the run too is allowed to', async () => {
      const planned = await planBilling(options, '', env);
      const sequences = testsOf(planned.plan).filter(({ scenario }) => scenario?.includes('sequence'));
      const firsts = sequences.filter(({ scenario }, i) => scenario !== sequences[i - 1]?.scenario);
      expect(firsts.map(({ tool }) => tool)).toEqual(['reset_all', 'reset_all', 'reset_all']);
      await theirs(planned.server);
      const { alarms, results } = await runPlan(planned.plan, planned.server);
      expect([alarms, results.left_behind, results.warnings ?? []]).toEqual([[], [], []]);
      expect(await holdsTheirs(planned.server)).toBe(false);

      const other = await startNode([BILLING], env);
      for (const [more, isKept] of [
        [{}, true],
        [{ contract: { ...options.contract, server: 'staging' } }, true],
        [{ contract: options.contract }, false],
        [{ disposable: true }, false],
      ]) {
        await theirs(other);
        const run = await runPlan(planned.plan, other, { only: [firsts[0].id], ...more });
        expect([await holdsTheirs(other), run.alarms.length]).toEqual([isKept, Number(isKept)]);
      }
    });

    it('lists no record as left behind that it has wiped', async () => {
      const { plan, server } = await planBilling(options, '', { TOOLS_OFF: `${NO_ACTIONS},get_invoice` });
      const [create, reset] = ['create_invoice', 'reset_all'].map((name) =>
        testsOf(plan).find(({ tool }) => tool === name),
      );
      const phases = [{ id: 'P01', name: 'Wipe', purpose: 'Wipe', tests: [create, { ...reset, id: 'P01-999' }] }];
      const { alarms, results } = await runPlan({ ...plan, phases }, server, { exclude: ['delete_invoice'] });
      expect([alarms, results.left_behind]).toEqual([[], []]);
    });

    it.each([{ contract: undefined }, { allowWrites: false }, { exclude: ['reset_all'] }])(
      'does not call it with %j',
      async (more) => {
        const { plan } = await planBilling({ ...options, ...more }, '', env);
        expect(toolsIn(plan)).not.toContain('reset_all');
        expect(plan.guard?.include).toBeUndefined();
      },
    );
  });
});

it('gives no PASS for a resource that was never read back', async () => {
  const { plan, server } = await planBilling(QUICK, '', { TOOLS_OFF: `${NO_ACTIONS},get_invoice,list_invoices` });
  const { results } = await runPlan(plan, server);
  expect(results.findings).toEqual([]);
  expect(plan.warnings).toContainEqual(expect.objectContaining({ tool: 'create_invoice' }));
  expect((await new Reporter().report(results)).verdict).toBe('PARTIAL');
});

it('raises no alarm on a correct server with a plan that was made with no calls', async () => {
  const { plan, server } = await planBilling({ explore: false });
  const { results } = await runPlan(plan, server);
  expect(toolsIn(plan)).toEqual(expect.arrayContaining(['create_invoice', 'get_invoice', 'delete_invoice']));
  expect([results.findings, results.left_behind]).toEqual([[], []]);
});

it("updates a plan: drops the tests of gone tools, replaces those of changed ones, and keeps a person's own", async () => {
  const { plan: first } = await planBilling({}, '', { TOOLS_OFF: 'approve_invoice,close_invoice' });
  const mine = { id: 'P00-900', name: 'Mine', tool: 'list_invoices', parameters: {}, pass_criteria: ['Call succeeds'] };
  const phases = first.phases.map((phase, i) => (i === 0 ? { ...phase, tests: [...phase.tests, mine] } : phase));
  const update = { ...first, phases } as Plan;
  const { plan, server } = await planBilling({ update }, '', { TOOLS_OFF: NO_ACTIONS, WITH_DUE: '1' });
  expect(toolsIn(first)).toContain('lock_invoice');
  expect(toolsIn(plan)).toEqual(['create_invoice', 'delete_invoice', 'get_invoice', 'list_invoices']);
  expect(testsOf(plan)).toContainEqual(expect.objectContaining(mine));
  expect(testsOf(plan).some(({ parameters }) => 'due' in parameters)).toBe(true);
  expect(await lintPlan(plan)).toEqual([]);
  const { alarms, results } = await runPlan(plan, server);
  expect([alarms, results.left_behind]).toEqual([[], []]);
});
