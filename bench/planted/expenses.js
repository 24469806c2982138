// Structured content, noun_verb names, prefixed ids, cursors, annotations. Updates nest their fields and bump a revision.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'false-stored-true': 'expense_create stores reimbursable: false as true',
  'memo-cut': 'expense_create stores only 100 characters of a 300-character memo',
  'negative-amount': 'expense_create does not enforce the smallest amount',
  'merchant-optional': 'expense_create does not require the merchant',
  'amount-as-string': 'expense_get returns the amount as a string, against its outputSchema',
  'update-hits-siblings': 'expense_update also changes the category of the expense created just before',
  'delete-unknown': 'expense_delete reports success for an unknown id',
  'cursor-repeats': 'each page of expense_list repeats the last item of the page before',
  'from-date-exclusive': 'expense_list leaves out expenses on from_date',
  'empty-average-nan': 'expense_summary shows NaN when nothing matches',
});

/**
 * @typedef {{ merchant: string, amount_cents: number, spent_on: string, category: string, memo: string, reimbursable: boolean }} Fields
 * @typedef {Fields & { expense_id: string, revision: number }} Expense
 * @typedef {{ category?: string, from_date?: string }} Filter
 */

const defaults = { merchant: '', category: 'other', memo: '', reimbursable: true, revision: 1 };
/** @type {{ expenses: Expense[] }} */
const state = {
  expenses: [
    { expense_id: 'exp_00031', ...defaults, merchant: 'Northern Rail', amount_cents: 4250, spent_on: '2025-01-14' },
    { expense_id: 'exp_00032', ...defaults, merchant: 'Copy Corner', amount_cents: 899, spent_on: '2025-02-03' },
  ],
};
let sequence = 32;

const text = { type: 'string' };
const integer = { type: 'integer' };
const expense_id = { type: 'string', pattern: '^exp_[0-9]{5}$' };
const fields = {
  merchant: { type: 'string', minLength: 1, maxLength: 80 },
  amount_cents: { type: 'integer', minimum: 1, maximum: 5000000 },
  spent_on: { type: 'string', format: 'date' },
  category: { type: 'string', enum: ['travel', 'meals', 'software', 'other'] },
  memo: { type: 'string', maxLength: 300 },
  reimbursable: { type: 'boolean' },
};
const filter = {
  category: fields.category,
  from_date: { type: 'string', format: 'date', description: 'Earliest spent_on, inclusive.' },
};
const record = object(
  { expense_id, ...fields, merchant: text, amount_cents: integer, revision: integer },
  'expense_id',
  'amount_cents',
);
const single = object({ expense: record }, 'expense');
const readOnly = { readOnlyHint: true, openWorldHint: false };

/** @param {string} id */
const find = (id) => state.expenses.find((row) => row.expense_id === id) ?? refuse(`NOT_FOUND: expense ${id}`);

/** @param {Filter} filter */
const select = ({ category, from_date = '' }) =>
  state.expenses
    .filter((row) => !category || row.category === category)
    .filter((row) => (bug('from-date-exclusive') ? row.spent_on > from_date : row.spent_on >= from_date));

serve({
  name: 'expense-ledger',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'expense_create',
      description: 'Record an expense. The category defaults to other, and reimbursable to true.',
      inputSchema: { ...object(fields, 'merchant', 'amount_cents', 'spent_on'), additionalProperties: false },
      outputSchema: single,
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
      flaws: [
        bug('negative-amount') && skip('amount_cents.minimum'),
        bug('merchant-optional') && ((schema) => Object.assign(schema, { required: ['amount_cents', 'spent_on'] })),
      ],
      /** @param {Partial<Fields> & { amount_cents: number, spent_on: string }} args */
      run(args) {
        const expense = { expense_id: `exp_${String(++sequence).padStart(5, '0')}`, ...defaults, ...args };
        state.expenses.push({
          ...expense,
          memo: bug('memo-cut') ? expense.memo.slice(0, 100) : expense.memo,
          reimbursable: expense.reimbursable || bug('false-stored-true'),
        });
        return { expense };
      },
    },
    {
      name: 'expense_get',
      description: 'Retrieve an expense.',
      inputSchema: object({ id: expense_id }, 'id'),
      outputSchema: single,
      annotations: readOnly,
      /** @param {{ id: string }} args */
      run({ id }) {
        const row = find(id);
        return { expense: bug('amount-as-string') ? { ...row, amount_cents: String(row.amount_cents) } : row };
      },
    },
    {
      name: 'expense_list',
      description: 'List expenses in order of entry. Pass next_cursor as cursor to continue after the last item.',
      inputSchema: object({ ...filter, limit: { ...integer, minimum: 1, maximum: 100, default: 50 }, cursor: text }),
      outputSchema: object({ items: { type: 'array', items: record }, next_cursor: text }, 'items'),
      annotations: readOnly,
      /** @param {Filter & { limit?: number, cursor?: string }} args */
      run({ limit = 50, cursor, ...rest }) {
        const after = Buffer.from(cursor ?? '', 'base64url').toString();
        if (cursor && !after.startsWith('exp_')) refuse('INVALID_ARGUMENT: cursor');
        const rows = select(rest).filter(({ expense_id: id }) => id > after || (bug('cursor-repeats') && id === after));
        const last = rows.length > limit ? rows[limit - 1] : undefined;
        return { items: rows.slice(0, limit), next_cursor: last && Buffer.from(last.expense_id).toString('base64url') };
      },
    },
    {
      name: 'expense_update',
      description: 'Apply a partial update to one expense. Each update increments its revision.',
      inputSchema: object(
        { id: expense_id, changes: { ...object(fields), additionalProperties: false } },
        'id',
        'changes',
      ),
      outputSchema: single,
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
      /** @param {{ id: string, changes: Partial<Fields> }} args */
      run({ id, changes }) {
        const row = find(id);
        const previous = state.expenses[state.expenses.indexOf(row) - 1];
        if (bug('update-hits-siblings') && previous && changes.category) previous.category = changes.category;
        return { expense: Object.assign(row, changes, { revision: row.revision + 1 }) };
      },
    },
    {
      name: 'expense_delete',
      description: 'Permanently delete an expense. Fails with NOT_FOUND if there is none with that id.',
      inputSchema: object({ id: expense_id }, 'id'),
      outputSchema: object({ deleted_id: expense_id }, 'deleted_id'),
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
      /** @param {{ id: string }} args */
      run({ id }) {
        if (!bug('delete-unknown')) find(id);
        state.expenses = state.expenses.filter((row) => row.expense_id !== id);
        return { deleted_id: id };
      },
    },
    {
      name: 'expense_summary',
      description: 'Count and total the matching expenses. The average is $0.00 when none match.',
      inputSchema: object(filter),
      outputSchema: object({ count: integer, total_cents: integer, average: text }, 'count', 'total_cents', 'average'),
      annotations: readOnly,
      /** @param {Filter} args */
      run(args) {
        const rows = select(args);
        const total = rows.reduce((sum, row) => sum + row.amount_cents, 0);
        const mean = rows.length > 0 || bug('empty-average-nan') ? total / rows.length : 0;
        return { count: rows.length, total_cents: total, average: `$${(mean / 100).toFixed(2)}` };
      },
    },
  ],
});
