// A law firm's bills with time lines, discount, tax and part payments: JSON, money in cents, full annotations.
// Legitimate: time is billed in 6-minute units, rounded up; only drafts change; a bill with payments cannot be voided.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'tax-before-discount': 'get_bill: tax is worked out on the subtotal before the discount, in every view of a bill',
  'zero-discount-ignored': 'update_bill: a discount_percent of 0 leaves the old discount in place',
  'discount-unbounded': 'create_bill: a discount_percent above 100 is accepted',
  'line-on-issued': 'add_time_line: a line can be added to a bill that has been issued',
  'stale-subtotal': 'remove_time_line: the totals still include the removed line',
  'paid-too-early': 'record_payment: a part payment marks the bill as paid',
  'overpayment-kept': 'record_payment: a payment that is refused as too large is recorded all the same',
  'void-in-statement': 'client_statement: void bills count as billed and outstanding',
});

/** @typedef {{ date: string, narrative: string, minutes: number, hourly_rate_cents: number }} Time */
/** @typedef {{ line_id: string, amount_cents: number } & Time} Line */
/** @typedef {{ payment_id: string, amount_cents: number, method: string }} Payment */
/** @typedef {{ matter: string, discount_percent: number, tax_percent: number }} Terms */
/** @typedef {{ status: string, lines: Line[], payments: Payment[], subtotal_cents: number }} Ledger */
/** @typedef {{ bill_id: string, client: string } & Terms & Ledger} Bill */

/** @type {{ bills: Bill[] }} */
const state = {
  bills: [
    {
      bill_id: 'BILL-1040',
      client: 'Harrow Mills Ltd',
      matter: 'Lease renewal',
      discount_percent: 0,
      tax_percent: 20,
      status: 'part_paid',
      lines: [
        {
          line_id: 'TL-901',
          date: '2025-02-03',
          narrative: 'Review of lease',
          minutes: 120,
          hourly_rate_cents: 30000,
          amount_cents: 60000,
        },
      ],
      payments: [{ payment_id: 'PAY-902', amount_cents: 25000, method: 'transfer' }],
      subtotal_cents: 60000,
    },
    {
      bill_id: 'BILL-1041',
      client: 'Estate of J. Okafor',
      matter: 'Probate',
      discount_percent: 10,
      tax_percent: 20,
      status: 'draft',
      lines: [],
      payments: [],
      subtotal_cents: 0,
    },
  ],
};
let serial = 1041;

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const bill_id = { type: 'string', description: 'Bill identifier, as returned by create_bill' };
const client = { type: 'string', minLength: 1, maxLength: 100, description: 'Name of the client' };
const terms = {
  matter: { type: 'string', minLength: 1, maxLength: 160 },
  discount_percent: { type: 'number', minimum: 0, maximum: 100 },
  tax_percent: { type: 'number', minimum: 0, maximum: 30 },
};

/** @param {{ amount_cents: number }[]} rows */
const sum = (rows) => rows.reduce((total, row) => total + row.amount_cents, 0);

/** @param {Bill} bill */
function view(bill) {
  const discount_cents = Math.round((bill.subtotal_cents * bill.discount_percent) / 100);
  const net = bill.subtotal_cents - discount_cents;
  const tax_cents = Math.round(((bug('tax-before-discount') ? bill.subtotal_cents : net) * bill.tax_percent) / 100);
  const total_cents = net + tax_cents;
  const paid_cents = sum(bill.payments);
  return { ...bill, discount_cents, tax_cents, total_cents, paid_cents, balance_cents: total_cents - paid_cents };
}

/** @param {string} id @param {string[]} allowed The statuses that the bill may have; any if none is given. */
function load(id, ...allowed) {
  const bill = state.bills.find((b) => b.bill_id === id) ?? refuse(`Bill ${id} was not found.`);
  if (allowed.length > 0 && !allowed.includes(bill.status)) refuse(`Not permitted while ${id} is ${bill.status}.`);
  return bill;
}

serve({
  name: 'retainers',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'create_bill',
      description: 'Open a draft bill for a client and matter. No discount and 20% tax unless stated.',
      inputSchema: object({ client, ...terms }, 'client', 'matter'),
      annotations: WRITE,
      flaws: [bug('discount-unbounded') && skip('discount_percent.maximum')],
      /** @param {{ client: string, matter: string } & Partial<Terms>} args */
      run({ client, matter, discount_percent = 0, tax_percent = 20 }) {
        const head = { bill_id: `BILL-${++serial}`, client, matter, discount_percent, tax_percent };
        const bill = { ...head, status: 'draft', lines: [], payments: [], subtotal_cents: 0 };
        state.bills.push(bill);
        return view(bill);
      },
    },
    {
      name: 'get_bill',
      description: 'Return a bill with lines, payments and totals. Tax is charged on the subtotal less the discount.',
      inputSchema: object({ bill_id }, 'bill_id'),
      annotations: READ,
      /** @param {{ bill_id: string }} args */
      run: ({ bill_id }) => view(load(bill_id)),
    },
    {
      name: 'list_bills',
      description: 'List bills without their lines and payments, optionally for one client or status.',
      inputSchema: object({
        client,
        status: { type: 'string', enum: ['draft', 'issued', 'part_paid', 'paid', 'void'] },
      }),
      annotations: READ,
      /** @param {{ client?: string, status?: string }} args */
      run({ client, status }) {
        const found = state.bills.filter((b) => (!client || b.client === client) && (!status || b.status === status));
        return { bills: found.map(view).map(({ lines: _l, payments: _p, ...rest }) => rest), count: found.length };
      },
    },
    {
      name: 'update_bill',
      description: 'Amend the matter, discount or tax rate of a draft. Omitted fields are unchanged.',
      inputSchema: object({ bill_id, ...terms }, 'bill_id'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ bill_id: string } & Partial<Terms>} args */
      run({ bill_id, matter, discount_percent, tax_percent }) {
        const bill = load(bill_id, 'draft');
        bill.matter = matter ?? bill.matter;
        bill.tax_percent = tax_percent ?? bill.tax_percent;
        if (discount_percent || !bug('zero-discount-ignored'))
          bill.discount_percent = discount_percent ?? bill.discount_percent;
        return view(bill);
      },
    },
    {
      name: 'add_time_line',
      description: 'Add time to a draft bill. It is charged in units of 6 minutes, rounded up.',
      inputSchema: object(
        {
          bill_id,
          date: { type: 'string', format: 'date' },
          narrative: { type: 'string', minLength: 1, maxLength: 300 },
          minutes: { type: 'integer', minimum: 1, maximum: 1440 },
          hourly_rate_cents: { type: 'integer', minimum: 0, maximum: 500000 },
        },
        'bill_id',
        'date',
        'narrative',
        'minutes',
        'hourly_rate_cents',
      ),
      annotations: WRITE,
      /** @param {{ bill_id: string } & Time} args */
      run({ bill_id, date, narrative, minutes, hourly_rate_cents }) {
        const bill = bug('line-on-issued') ? load(bill_id, 'draft', 'issued') : load(bill_id, 'draft');
        const amount_cents = Math.round((Math.ceil(minutes / 6) * hourly_rate_cents) / 10);
        const line = { line_id: `TL-${++serial}`, date, narrative, minutes, hourly_rate_cents, amount_cents };
        bill.lines.push(line);
        bill.subtotal_cents += amount_cents;
        return { line, bill: view(bill) };
      },
    },
    {
      name: 'remove_time_line',
      description: 'Remove a time line from a draft bill.',
      inputSchema: object({ bill_id, line_id: { type: 'string' } }, 'bill_id', 'line_id'),
      annotations: DESTROY,
      /** @param {{ bill_id: string, line_id: string }} args */
      run({ bill_id, line_id }) {
        const bill = load(bill_id, 'draft');
        const line = bill.lines.find((l) => l.line_id === line_id) ?? refuse(`Line ${line_id} was not found.`);
        bill.lines = bill.lines.filter((l) => l !== line);
        if (!bug('stale-subtotal')) bill.subtotal_cents -= line.amount_cents;
        return view(bill);
      },
    },
    {
      name: 'issue_bill',
      description: 'Issue a draft that has at least one line. A bill with nothing to pay becomes paid at once.',
      inputSchema: object({ bill_id }, 'bill_id'),
      annotations: WRITE,
      /** @param {{ bill_id: string }} args */
      run({ bill_id }) {
        const bill = load(bill_id, 'draft');
        if (bill.lines.length === 0) refuse('A bill needs at least one time line before it is issued.');
        bill.status = view(bill).total_cents === 0 ? 'paid' : 'issued';
        return view(bill);
      },
    },
    {
      name: 'record_payment',
      description: 'Record a payment, up to the balance, on an issued bill. It is part_paid until the balance is 0.',
      inputSchema: object(
        {
          bill_id,
          amount_cents: { type: 'integer', minimum: 1 },
          method: { type: 'string', enum: ['transfer', 'card', 'retainer'], default: 'transfer' },
        },
        'bill_id',
        'amount_cents',
      ),
      annotations: WRITE,
      /** @param {{ bill_id: string, amount_cents: number, method?: string }} args */
      run({ bill_id, amount_cents, method = 'transfer' }) {
        const bill = load(bill_id, 'issued', 'part_paid');
        const due = view(bill).balance_cents;
        if (amount_cents <= due || bug('overpayment-kept'))
          bill.payments.push({ payment_id: `PAY-${++serial}`, amount_cents, method });
        if (amount_cents > due) refuse(`The payment exceeds the balance of ${due} cents.`);
        bill.status = amount_cents === due || bug('paid-too-early') ? 'paid' : 'part_paid';
        return view(bill);
      },
    },
    {
      name: 'void_bill',
      description: 'Void a draft, or an issued bill without payments. It stays on file with its figures. Final.',
      inputSchema: object({ bill_id }, 'bill_id'),
      annotations: DESTROY,
      /** @param {{ bill_id: string }} args */
      run: ({ bill_id }) => view(Object.assign(load(bill_id, 'draft', 'issued'), { status: 'void' })),
    },
    {
      name: 'client_statement',
      description: 'What a client has been billed, has paid and still owes. Drafts and void bills do not count.',
      inputSchema: object({ client }, 'client'),
      annotations: READ,
      /** @param {{ client: string }} args */
      run({ client }) {
        const ignored = bug('void-in-statement') ? ['draft'] : ['draft', 'void'];
        const bills = state.bills.filter((b) => b.client === client && !ignored.includes(b.status)).map(view);
        const billed_cents = bills.reduce((total, b) => total + b.total_cents, 0);
        const paid_cents = sum(bills.flatMap((b) => b.payments));
        return { client, billed_cents, paid_cents, outstanding_cents: billed_cents - paid_cents };
      },
    },
  ],
});
