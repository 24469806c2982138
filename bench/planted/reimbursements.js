// Employees' expense claims, with workflow and totals: prose replies, dollars, returned strings, chatty, full annotations.
// Legitimate: amounts are rounded to cents; meals are reimbursed up to $75 each; a rejected claim can go back to draft; nobody approves their own.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'cents-truncated': 'add_expense: the amount is cut instead of rounded, so 19.99 is stored as 19.98',
  'negative-expense': 'add_expense: a zero or negative amount is accepted',
  'cap-on-everything': 'get_claim: the $75 meal cap is applied to every category, in every view of a claim',
  'remove-after-submit': 'remove_expense: an expense can be removed from a submitted or approved claim',
  'self-approval': 'approve_claim: the employee can approve their own claim',
  'pay-twice': 'mark_reimbursed: a reimbursed claim can be paid again, which doubles the amount paid',
  'revise-wipes-expenses': 'revise_claim: the claim goes back to draft without its expenses',
  'summary-includes-rejected': 'employee_summary: rejected claims count as awaiting payment',
});

/** @typedef {{ id: string, description: string, category: string, date: string, cents: number }} Expense */
/** @typedef {{ id: string, employee: string, purpose: string, status: string, expenses: Expense[], paid: number, note: string }} Claim */

/** @type {{ claims: Claim[] }} */
const state = {
  claims: [
    {
      id: 'CLM-310',
      employee: 'Dana Whitlock',
      purpose: 'Trade fair in Denver',
      status: 'submitted',
      expenses: [{ id: 'EXP-88', description: 'Airport shuttle', category: 'travel', date: '2025-03-04', cents: 4200 }],
      paid: 0,
      note: '',
    },
    {
      id: 'CLM-311',
      employee: 'Luis Ortega',
      purpose: 'Home office',
      status: 'draft',
      expenses: [],
      paid: 0,
      note: '',
    },
  ],
};
const last = { claim: 311, expense: 88 };

const READ = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const claim_id = { type: 'string', description: 'The claim reference, which looks like CLM-123' };
const person = { type: 'string', minLength: 1, maxLength: 80 };
const sentence = { type: 'string', minLength: 1, maxLength: 200 };

/** @param {number} cents */
const usd = (cents) => `$${(cents / 100).toFixed(2)}`;
/** @param {Claim} c */
const claimed = (c) => c.expenses.reduce((sum, e) => sum + e.cents, 0);
/** @param {Claim} c */
const payable = (c) =>
  c.expenses.reduce(
    (sum, e) => sum + (e.category === 'meals' || bug('cap-on-everything') ? Math.min(e.cents, 7500) : e.cents),
    0,
  );
/** @param {Claim} c */
const totals = (c) => `Total claimed: ${usd(claimed(c))}. Reimbursable: ${usd(payable(c))}.`;
/** @param {string} id @param {(string | false)[]} allowed */
function load(id, ...allowed) {
  const c = state.claims.find((x) => x.id === id) ?? refuse(`I couldn't find a claim called ${id}.`);
  return allowed.length && !allowed.includes(c.status)
    ? refuse(`That can't be done because the status of ${id} is ${c.status}.`)
    : c;
}

serve({
  name: 'reimbursements',
  state,
  tools: [
    {
      name: 'start_claim',
      description:
        'Start a new expense claim. It begins as a draft: add expenses, then submit it. A manager approves or rejects it, and approved claims are finally marked as reimbursed.',
      inputSchema: object({ employee: person, purpose: sentence }, 'employee', 'purpose'),
      annotations: WRITE,
      /** @param {{ employee: string, purpose: string }} args */
      run({ employee, purpose }) {
        state.claims.push({
          id: `CLM-${++last.claim}`,
          employee,
          purpose,
          status: 'draft',
          expenses: [],
          paid: 0,
          note: '',
        });
        return `Started claim CLM-${last.claim} for ${employee}. Its status is draft.`;
      },
    },
    {
      name: 'get_claim',
      description:
        'Show a claim with its expenses and totals. Each meals expense is reimbursable up to $75; everything else is reimbursable in full.',
      inputSchema: object({ claim_id }, 'claim_id'),
      annotations: READ,
      /** @param {{ claim_id: string }} args */
      run({ claim_id }) {
        const c = load(claim_id);
        const lines = c.expenses.map((e) => `- ${e.id}: ${e.description} (${e.category}, ${e.date}) ${usd(e.cents)}`);
        return [
          `Claim ${c.id} by ${c.employee}`,
          `Purpose: ${c.purpose}`,
          `Status: ${c.status}`,
          c.note,
          ...lines,
          `${totals(c)} Paid: ${usd(c.paid)}.`,
        ]
          .filter(Boolean)
          .join('\n');
      },
    },
    {
      name: 'list_claims',
      description:
        'List the claims on file. You can narrow the list to one employee (exact name), one status, or both.',
      inputSchema: object({
        employee: person,
        status: { type: 'string', enum: ['draft', 'submitted', 'approved', 'rejected', 'reimbursed'] },
      }),
      annotations: READ,
      /** @param {{ employee?: string, status?: string }} args */
      run({ employee, status }) {
        const found = state.claims.filter(
          (c) => (!employee || c.employee === employee) && (!status || c.status === status),
        );
        return [
          `I found ${found.length} claim(s).`,
          ...found.map((c) => `- ${c.id}: ${c.purpose}, by ${c.employee}, ${c.status}, ${usd(claimed(c))} claimed`),
        ].join('\n');
      },
    },
    {
      name: 'add_expense',
      description: 'Add one receipt to a draft claim. Give the amount in dollars; it is rounded to the nearest cent.',
      inputSchema: object(
        {
          claim_id,
          description: sentence,
          category: { type: 'string', enum: ['travel', 'lodging', 'meals', 'supplies'] },
          date: { type: 'string', format: 'date' },
          amount: { type: 'number', minimum: 0.01, maximum: 10000 },
        },
        ...['claim_id', 'description', 'category', 'date', 'amount'],
      ),
      annotations: WRITE,
      flaws: [bug('negative-expense') && skip('amount.minimum')],
      /** @param {{ claim_id: string, description: string, category: string, date: string, amount: number }} args */
      run({ claim_id, description, category, date, amount }) {
        const c = load(claim_id, 'draft');
        const cents = bug('cents-truncated') ? Math.trunc(amount * 100) : Math.round(Number((amount * 100).toFixed(6)));
        c.expenses.push({ id: `EXP-${++last.expense}`, description, category, date, cents });
        return `Added expense EXP-${last.expense} of ${usd(cents)} to ${c.id}. ${totals(c)}`;
      },
    },
    {
      name: 'remove_expense',
      description: 'Take an expense off a claim. This only works while the claim is a draft.',
      inputSchema: object(
        { claim_id, expense_id: { type: 'string', description: 'Looks like EXP-12' } },
        'claim_id',
        'expense_id',
      ),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ claim_id: string, expense_id: string }} args */
      run({ claim_id, expense_id }) {
        const c = load(claim_id, 'draft', ...(bug('remove-after-submit') ? ['submitted', 'approved'] : []));
        if (!c.expenses.some((e) => e.id === expense_id)) refuse(`There is no expense ${expense_id} on ${c.id}.`);
        c.expenses = c.expenses.filter((e) => e.id !== expense_id);
        return `Removed ${expense_id}. ${totals(c)}`;
      },
    },
    {
      name: 'submit_claim',
      description: 'Hand in a draft for approval. It needs at least one expense, and is locked from then on.',
      inputSchema: object({ claim_id }, 'claim_id'),
      annotations: WRITE,
      /** @param {{ claim_id: string }} args */
      run({ claim_id }) {
        const c = load(claim_id, 'draft');
        if (!c.expenses.length) refuse('Please add at least one expense first.');
        c.status = 'submitted';
        return `Claim ${c.id} is now submitted. ${totals(c)}`;
      },
    },
    {
      name: 'approve_claim',
      description: 'Approve a submitted claim. The approver must be someone other than the employee who made it.',
      inputSchema: object({ claim_id, approver: person }, 'claim_id', 'approver'),
      annotations: WRITE,
      /** @param {{ claim_id: string, approver: string }} args */
      run({ claim_id, approver }) {
        const c = load(claim_id, 'submitted');
        if (approver.trim().toLowerCase() === c.employee.trim().toLowerCase() && !bug('self-approval'))
          refuse('Employees cannot approve their own claims.');
        Object.assign(c, { status: 'approved', note: `Approver: ${approver}` });
        return `Claim ${c.id} is now approved for ${usd(payable(c))}.`;
      },
    },
    {
      name: 'reject_claim',
      description: 'Reject a submitted claim, with a reason that the employee will see on it.',
      inputSchema: object({ claim_id, reason: sentence }, 'claim_id', 'reason'),
      annotations: WRITE,
      /** @param {{ claim_id: string, reason: string }} args */
      run({ claim_id, reason }) {
        Object.assign(load(claim_id, 'submitted'), { status: 'rejected', note: `Reason: ${reason}` });
        return `Claim ${claim_id} is now rejected.`;
      },
    },
    {
      name: 'revise_claim',
      description:
        'Turn a rejected claim back into a draft so that it can be corrected. Its expenses are kept and the reason is cleared.',
      inputSchema: object({ claim_id }, 'claim_id'),
      annotations: WRITE,
      /** @param {{ claim_id: string }} args */
      run({ claim_id }) {
        Object.assign(
          load(claim_id, 'rejected'),
          { status: 'draft', note: '' },
          bug('revise-wipes-expenses') ? { expenses: [] } : {},
        );
        return `Claim ${claim_id} is a draft again.`;
      },
    },
    {
      name: 'mark_reimbursed',
      description: 'Record that the reimbursable amount of an approved claim has been paid. A claim is paid only once.',
      inputSchema: object({ claim_id }, 'claim_id'),
      annotations: WRITE,
      /** @param {{ claim_id: string }} args */
      run({ claim_id }) {
        const c = load(claim_id, 'approved', bug('pay-twice') && 'reimbursed');
        Object.assign(c, { status: 'reimbursed', paid: c.paid + payable(c) });
        return `Claim ${c.id} is now reimbursed: ${usd(payable(c))} paid to ${c.employee}.`;
      },
    },
    {
      name: 'employee_summary',
      description:
        'Tell how much an employee has been paid, and how much is awaiting payment on submitted and approved claims.',
      inputSchema: object({ employee: person }, 'employee'),
      annotations: READ,
      /** @param {{ employee: string }} args */
      run({ employee }) {
        const own = state.claims.filter((c) => c.employee === employee);
        const waiting = own.filter((c) =>
          ['submitted', 'approved', bug('summary-includes-rejected') && 'rejected'].includes(c.status),
        );
        return `${employee} has ${own.length} claim(s). Paid so far: ${usd(own.reduce((s, c) => s + c.paid, 0))}. Awaiting payment: ${usd(waiting.reduce((s, c) => s + payable(c), 0))}.`;
      },
    },
  ],
});
