// Employee expense claims: { ok, data } envelopes, camelCase, numeric ids, workflow and totals.
// Legitimate: each meal is reimbursed up to 4000 cents; a rejected claim can be edited and submitted again.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'cap-on-all': 'getClaim: the meal cap is applied to lodging too, in every view of a claim',
  'self-approval': 'reviewClaim: the claimant can approve their own claim',
  'paid-twice': 'payClaim: a paid claim can be paid again, which adds a second payout',
  'pays-claimed': 'payClaim: the payout is the claimed total, not the reimbursable total',
  'comment-survives': 'submitClaim: the old review stays on a claim that is submitted again',
  'delete-submitted': 'deleteClaim: a submitted claim can be deleted',
  'page-total': 'listClaims: total is the size of the page, not the number of matches',
  'any-category': 'addExpense: a category outside the enum is accepted',
});

/** @typedef {{ category: string, description: string, amountCents: number }} Cost */
/** @typedef {{ expenseId: number } & Cost} Expense */
/** @typedef {{ claimId: number, claimant: string, title: string, status: string, review: { reviewer: string, comment: string } | null, expenses: Expense[] }} Claim */

/** @type {{ claims: Claim[], payouts: { payoutId: number, claimId: number, amountCents: number }[] }} */
const state = {
  claims: [
    {
      claimId: 11,
      claimant: 'priya',
      title: 'Lisbon conference',
      status: 'paid',
      review: { reviewer: 'owen', comment: '' },
      expenses: [{ expenseId: 301, category: 'travel', description: 'Flight', amountCents: 21400 }],
    },
    {
      claimId: 12,
      claimant: 'jonas',
      title: 'Customer visit',
      status: 'submitted',
      review: null,
      expenses: [{ expenseId: 302, category: 'meal', description: 'Dinner', amountCents: 3650 }],
    },
    { claimId: 13, claimant: 'priya', title: 'Home office', status: 'draft', review: null, expenses: [] },
  ],
  payouts: [{ payoutId: 901, claimId: 11, amountCents: 21400 }],
};
const last = { claim: 13, expense: 302, payout: 901 };

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const EDITABLE = ['draft', 'rejected'];
const claimId = { type: 'integer', minimum: 1 };
const user = { type: 'string', minLength: 1, maxLength: 40, description: 'Username' };
const text = { type: 'string', minLength: 1, maxLength: 120 };

/** @param {unknown} data */
const ok = (data) => ({ ok: true, data });
/** @param {number} id @param {string[]} [allowed] */
function load(id, allowed) {
  const c = state.claims.find((x) => x.claimId === id) ?? refuse(`Claim ${id} not found`);
  if (allowed && !allowed.includes(c.status)) refuse(`Claim ${id} is ${c.status}`);
  return c;
}
/** @param {Claim} c */
function view(c) {
  const capped = bug('cap-on-all') ? ['meal', 'lodging'] : ['meal'];
  const claimedCents = c.expenses.reduce((s, e) => s + e.amountCents, 0);
  const reimbursableCents = c.expenses.reduce(
    (s, e) => s + (capped.includes(e.category) ? Math.min(4000, e.amountCents) : e.amountCents),
    0,
  );
  return { ...c, claimedCents, reimbursableCents };
}

serve({
  name: 'expenses',
  state,
  rpcErrors: true,
  errorBody: (message) => ({ ok: false, error: { message } }),
  tools: [
    {
      name: 'createClaim',
      description: 'Start a draft expense claim.',
      inputSchema: object({ claimant: user, title: text }, 'claimant', 'title'),
      annotations: WRITE,
      /** @param {{ claimant: string, title: string }} args */
      run({ claimant, title }) {
        const c = { claimId: ++last.claim, claimant, title, status: 'draft', review: null, expenses: [] };
        state.claims.push(c);
        return ok(view(c));
      },
    },
    {
      name: 'getClaim',
      description:
        'Fetch a claim with its expenses and totals. Each meal is reimbursable up to 4000 cents; everything else in full.',
      inputSchema: object({ claimId }, 'claimId'),
      annotations: READ,
      /** @param {{ claimId: number }} args */
      run: ({ claimId }) => ok(view(load(claimId))),
    },
    {
      name: 'listClaims',
      description: 'List claims, oldest first. total is the number of matches across all pages.',
      inputSchema: object({
        status: { type: 'string', enum: ['draft', 'submitted', 'approved', 'rejected', 'paid'] },
        claimant: user,
        page: { type: 'integer', minimum: 1, default: 1 },
        pageSize: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
      }),
      annotations: READ,
      /** @param {{ status?: string, claimant?: string, page?: number, pageSize?: number }} args */
      run({ status, claimant, page = 1, pageSize = 25 }) {
        const all = state.claims.filter(
          (c) => (!status || c.status === status) && (!claimant || c.claimant === claimant),
        );
        const items = all.slice((page - 1) * pageSize, page * pageSize).map(view);
        return { ...ok(items), meta: { page, pageSize, total: (bug('page-total') ? items : all).length } };
      },
    },
    {
      name: 'addExpense',
      description: 'Add an expense to a draft or rejected claim.',
      inputSchema: object(
        {
          claimId,
          category: { type: 'string', enum: ['travel', 'lodging', 'meal', 'equipment'] },
          description: text,
          amountCents: { type: 'integer', minimum: 1, maximum: 1000000 },
        },
        'claimId',
        'category',
        'description',
        'amountCents',
      ),
      annotations: WRITE,
      flaws: [bug('any-category') && skip('category.enum')],
      /** @param {{ claimId: number } & Cost} args */
      run({ claimId, category, description, amountCents }) {
        const c = load(claimId, EDITABLE);
        const e = { expenseId: ++last.expense, category, description, amountCents };
        c.expenses.push(e);
        return ok(e);
      },
    },
    {
      name: 'removeExpense',
      description: 'Remove an expense from a draft or rejected claim.',
      inputSchema: object({ claimId, expenseId: claimId }, 'claimId', 'expenseId'),
      annotations: DESTROY,
      /** @param {{ claimId: number, expenseId: number }} args */
      run({ claimId, expenseId }) {
        const c = load(claimId, EDITABLE);
        if (!c.expenses.some((e) => e.expenseId === expenseId))
          refuse(`Expense ${expenseId} not found on claim ${claimId}`);
        c.expenses = c.expenses.filter((e) => e.expenseId !== expenseId);
        return ok(view(c));
      },
    },
    {
      name: 'submitClaim',
      description: 'Submit a draft or rejected claim that has at least one expense. Any earlier review is cleared.',
      inputSchema: object({ claimId }, 'claimId'),
      annotations: WRITE,
      /** @param {{ claimId: number }} args */
      run({ claimId }) {
        const c = load(claimId, EDITABLE);
        if (!c.expenses.length) refuse('A claim needs at least one expense');
        if (!bug('comment-survives')) c.review = null;
        c.status = 'submitted';
        return ok(view(c));
      },
    },
    {
      name: 'reviewClaim',
      description: 'Approve or reject a submitted claim. The reviewer must not be the claimant.',
      inputSchema: object(
        {
          claimId,
          reviewer: user,
          decision: { type: 'string', enum: ['approve', 'reject'] },
          comment: { type: 'string', maxLength: 300 },
        },
        'claimId',
        'reviewer',
        'decision',
      ),
      annotations: WRITE,
      /** @param {{ claimId: number, reviewer: string, decision: string, comment?: string }} args */
      run({ claimId, reviewer, decision, comment = '' }) {
        const c = load(claimId, ['submitted']);
        if (reviewer === c.claimant && !bug('self-approval')) refuse('You cannot review your own claim');
        c.status = decision === 'approve' ? 'approved' : 'rejected';
        c.review = { reviewer, comment };
        return ok(view(c));
      },
    },
    {
      name: 'payClaim',
      description:
        'Record the payout of the reimbursable total of an approved claim and mark it paid. A claim is paid once.',
      inputSchema: object({ claimId }, 'claimId'),
      annotations: WRITE,
      /** @param {{ claimId: number }} args */
      run({ claimId }) {
        const c = load(claimId, bug('paid-twice') ? ['approved', 'paid'] : ['approved']);
        const payout = {
          payoutId: ++last.payout,
          claimId,
          amountCents: view(c)[bug('pays-claimed') ? 'claimedCents' : 'reimbursableCents'],
        };
        state.payouts.push(payout);
        c.status = 'paid';
        return ok(payout);
      },
    },
    {
      name: 'listPayouts',
      description: 'All payouts and their sum.',
      inputSchema: object({}),
      annotations: READ,
      run: () => ok({ payouts: state.payouts, totalCents: state.payouts.reduce((s, p) => s + p.amountCents, 0) }),
    },
    {
      name: 'deleteClaim',
      description: 'Permanently delete a draft or rejected claim. Other claims cannot be deleted.',
      inputSchema: object({ claimId }, 'claimId'),
      annotations: DESTROY,
      /** @param {{ claimId: number }} args */
      run({ claimId }) {
        const c = load(claimId, bug('delete-submitted') ? [...EDITABLE, 'submitted'] : EDITABLE);
        state.claims = state.claims.filter((x) => x !== c);
        return ok({ deleted: claimId });
      },
    },
  ],
});
