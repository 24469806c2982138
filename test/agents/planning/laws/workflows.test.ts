import { Planner, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject } from '../../../support/cli.js';
import { plantedFile, runPlan, startNode } from '../../../support/planning.js';

const start = (name: string, bug?: string) => startNode([plantedFile(name), ...(bug ? [bug] : [])]);

async function planned(name: string, bug?: string) {
  const server = await start(name, bug);
  const contracts = [];
  const planner = new Planner().on('plan:contract', ({ contract }) => contracts.push(contract));
  const plan = await planner.plan(server, { allowWrites: true });
  return { plan, server, resources: contracts[0].resources };
}

/** The findings of a plan's workflow phase on a server that has since got this bug. */
async function findingsOn(plan, name: string, bug: string) {
  const only = plan.phases.filter((phase) => phase.name === 'Workflows').map(({ id }) => id);
  const { results } = await runPlan(plan, await start(name, bug), { only, replay: false });
  return results.findings.map(({ tool, law }) => `${tool} ${law}`);
}

describe('a server with rules of business', () => {
  it('is asked about a kind of part that a total leaves out, and is not failed for it', async () => {
    const server = await startNode([inProject('test/support/servers/apiary.js')]);
    const { results, alarms } = await runPlan(await new Planner().plan(server, { allowWrites: true }), server);
    const { questions } = await new Reporter().report(results);
    expect(alarms).toEqual([]);
    expect(questions.map(({ message }) => message)).toEqual([expect.stringMatching(/total_grams.*grade "C"/)]);
  });

  it('has a deposit come before a withdrawal, and all of a balance can be taken', async () => {
    const { plan, server, resources } = await planned('wallet');
    expect(resources.account.actions).toContainEqual(
      expect.objectContaining({ tool: 'withdraw', after: ['deposit'], amounts: ['balance of accountId -= amount'] }),
    );
    expect((await runPlan(plan, server)).alarms).toEqual([]);
    expect(await findingsOn(plan, 'wallet', 'exact-balance')).toEqual(['withdraw all-of-it']);
    expect(await findingsOn(plan, 'wallet', 'self-transfer')).toEqual(['transfer adds-up']);
  });

  it('is not failed for a stock that runs out, and owes what a cancelled or refused order took', async () => {
    const { plan, server } = await planned('orders');
    expect((await runPlan(plan, server)).alarms).toEqual([]);
    expect(await findingsOn(plan, 'orders', 'no-restock')).toEqual(['cancelOrder undo']);
    expect(await findingsOn(plan, 'orders', 'partial-reservation')).toEqual(['createOrder refusal-writes']);
  });

  it('has its totals found, with rounding and with the state in which one does not hold', async () => {
    const { resources } = await planned('invoices', 'tax-before-discount');
    expect(resources.invoice.always).toEqual(
      expect.arrayContaining([
        'amountDue equals total - amountPaid or status equals "void"',
        expect.stringMatching(/^tax equals .*\(subtotal - discount\).* 100, give or take 0.02$/),
      ]),
    );
  });

  it('has its states and its total read from sentences', async () => {
    const { plan, resources } = await planned('bills');
    expect(resources.invoice.states).toMatchObject({ start: 'draft', mark_paid: 'issued -> paid' });
    expect(await findingsOn(plan, 'bills', 'cancel-paid')).toEqual(['cancel_invoice forbidden-move']);
    expect(await findingsOn(plan, 'bills', 'quantity-not-in-total')).toEqual(['add_item adds-up']);
  });

  it('does not have the state "rejected" taken for a refusal', async () => {
    const { resources } = await planned('timesheets');
    expect(Object.keys(resources.entry.delete.promises).sort()).toEqual([
      'refused when approved',
      'refused when submitted',
    ]);
  });

  it('is not failed for declining a call that only prepares a test, which is then left out', async () => {
    const { plan } = await planned('gym');
    const full = { tool: 'book_class', reply: 'The class is full' };
    const server = await start('gym');
    const callTool = server.callTool.bind(server);
    server.callTool = async (name, ...rest) =>
      name === full.tool
        ? { kind: 'result', result: { isError: true, content: [{ type: 'text', text: full.reply }] } }
        : callTool(name, ...rest);
    const only = plan.phases
      .flatMap(({ tests }) => tests)
      .filter(({ scenario }) => scenario === 'cancel_booking works');
    const { alarms, results } = await runPlan(plan, server, { only: only.map(({ id }) => id) });
    expect(alarms).toEqual([]);
    expect(results.warnings).toContainEqual(expect.objectContaining({ code: 'checks_left_out', tool: 'book_class' }));
    expect(results.summary.tool_coverage.untested.map(({ tool }) => tool)).toContain('cancel_booking');
  });
});
