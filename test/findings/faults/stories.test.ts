import { Executor } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { cleanup, create, id, notesPlan, runOnNotes } from '../../support/notes.js';
import { startPlanted } from '../../support/planning.js';
import { call, planOf } from '../../support/plans.js';

const gist = (findings) => findings.map(({ title, steps }) => `${title}: ${steps.map(({ tool }) => tool).join(' ')}`);

async function run(plan, name: string, bug?: string, options = {}) {
  return new Executor().run(plan, (await startPlanted(name, bug)).server, options);
}

/** The findings of a plan on a broken server. Each one's `--only` fails there, and passes on the correct server. */
async function findingsOn(plan, name: string, bug: string) {
  const { findings } = await run(plan, name, bug);
  for (const { id } of findings) {
    const options = { only: [id], replay: false };
    expect((await run(plan, name, bug, options)).findings.map((each) => each.id)).toContain(id);
    expect((await run(plan, name, undefined, options)).summary).toMatchObject({ fail: 0, error: 0 });
  }
  return findings;
}

const bill_id = '${BILL}';
const open = (client = 'Acme') =>
  call('create_bill', { client, matter: `${client} lease`, discount_percent: 10 }, 'Call succeeds', {
    store: { BILL: 'response.bill_id' },
  });
const hour = (criteria = 'Call succeeds', more = {}) =>
  call(
    'add_time_line',
    { bill_id, date: '2026-03-01', narrative: 'Review', minutes: 60, hourly_rate_cents: 10000 },
    criteria,
    more,
  );
const shows = (criterion: string) => call('get_bill', { bill_id }, criterion);

describe("a person's story", () => {
  const billing = planOf([
    open(),
    hour(),
    shows('response.total_cents equals 10800'),
    hour('response.bill.total_cents equals 21600', { store: { LINE: 'response.line.line_id' } }),
    call('remove_time_line', { bill_id, line_id: '${LINE}' }),
    shows('response.total_cents equals 10800'),
    call('issue_bill', { bill_id }, 'response.balance_cents equals 10800'),
    call('record_payment', { bill_id, amount_cents: 10800 }, 'response.status equals "paid"'),
    call('client_statement', { client: 'Acme' }, 'response.outstanding_cents equals 0'),
    call('list_bills', { status: 'paid' }, 'response.count equals 1'),
  ]);

  it('has one finding for a wrong sum, on the tool that shows it', async () => {
    const findings = await findingsOn(billing, 'retainers', 'tax-before-discount');
    expect(gist(findings)).toEqual(['get_bill shows a wrong total_cents: create_bill add_time_line get_bill']);
    expect(findings[0].tests).toHaveLength(7);
  });

  it('blames the write after which a sum that was right is wrong', async () => {
    expect(await findingsOn(billing, 'retainers', 'stale-subtotal')).toMatchObject([{ tool: 'remove_time_line' }]);
  });

  it('has one finding for the same sum of two records', async () => {
    const total = shows('response.total_cents equals 10800');
    const second = [open('Birch'), hour(), call('issue_bill', { bill_id }), total];
    const plan = planOf([open(), hour(), total], JSON.parse(JSON.stringify(second).replaceAll('BILL', 'OTHER')));
    expect(await findingsOn(plan, 'retainers', 'tax-before-discount')).toMatchObject([{ tool: 'get_bill' }]);
  });

  it('brings the calls on the records that a text names', async () => {
    const statement = call('client_statement', { client: 'Acme' }, 'response.billed_cents equals 0', { name: 'Void' });
    const plan = planOf([open(), hour(), call('void_bill', { bill_id }), statement]);
    expect(gist(await findingsOn(plan, 'retainers', 'void-in-statement'))).toEqual([
      'client_statement gives a wrong answer: Void: create_bill add_time_line void_bill client_statement',
    ]);
  });

  it('brings a refused call, which may have written', async () => {
    const refused = call('record_payment', { bill_id, amount_cents: 99999 }, 'Returns error response', {
      mode: 'negative',
    });
    const plan = planOf([
      open(),
      hour(),
      call('issue_bill', { bill_id }),
      refused,
      shows('response.paid_cents equals 0'),
    ]);
    const [{ steps }] = await findingsOn(plan, 'retainers', 'overpayment-kept');
    expect(steps.map(({ tool }) => tool)).toContain('record_payment');
  });

  const todoId = '${TODO}';
  const add = call('addTodo', { title: 'Milk', priority: 'high', estimateMinutes: 0 }, 'Call succeeds', {
    store: { TODO: 'response.data.id' },
  });

  it('brings what a count rests on, from an earlier phase too', async () => {
    const plan = planOf(
      [add, call('removeTodo', { todoId }), { ...add, parameters: { title: 'Tea' } }],
      [call('listTodos', { pageSize: 10 }, 'response.meta.total equals 4')],
    );
    const [{ steps }] = await findingsOn(plan, 'todos', 'removed-still-listed');
    expect(steps.map(({ tool }) => tool)).toEqual(['addTodo', 'removeTodo', 'addTodo', 'listTodos']);
  });

  it('does not blame a later write for a value that was lost before it', async () => {
    const zero = call('getTodo', { todoId }, 'response.data.estimateMinutes equals 0');
    const plan = planOf([add, zero, call('editTodo', { todoId, details: 'Two litres' }), zero]);
    expect(await findingsOn(plan, 'todos', 'zero-estimate')).toMatchObject([{ tool: 'addTodo' }]);
  });

  it('takes a call that answers with a change for a write', async () => {
    const done = 'response.data.done is true';
    const plan = planOf([add, call('completeTodo', { todoId }, done), call('getTodo', { todoId }, done)]);
    expect(await findingsOn(plan, 'todos', 'complete-not-saved')).toMatchObject([{ tool: 'completeTodo' }]);
  });
});

describe('a read that is right every other time', () => {
  const read = (field: string, value: string) => call('get_note', { id }, `response.${field} equals "${value}"`);
  const changes = [
    create,
    read('body', 'Old text'),
    call('update_note', { id, title: 'New title' }),
    read('title', 'New title'),
    read('title', 'New title'),
    call('update_note', { id, body: 'New text' }),
    read('body', 'New text'),
  ];

  it.each([
    ['a replay', notesPlan(changes.toSpliced(3, 1), cleanup)],
    ['the same call beside it', notesPlan(changes)],
  ])('is the one at fault, as %s shows', async (_, plan) => {
    const { findings } = await runOnNotes(plan, ['two-replicas']);
    expect(findings).toMatchObject([{ tool: 'get_note', title: 'get_note gives different answers to the same call' }]);
  });
});
