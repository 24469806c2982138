// Customers and invoices: bare JSON, camelCase, prefixed random ids, no annotations.
// Legitimate: only drafts can be edited; an invoice gets its number when sent; one with payments cannot be voided.
import { randomBytes } from 'node:crypto';
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'tax-before-discount': 'create_invoice: tax is worked out on the subtotal before the discount',
  'totals-stale': 'remove_line: the totals still include the removed line',
  'zero-discount-ignored': 'update_invoice: a discount of 0 does not remove the discount',
  'sent-is-editable': 'add_line: a line can be added to an invoice that was already sent',
  'payment-replaces': 'record_payment: a second payment replaces amountPaid instead of adding to it',
  'void-is-payable': 'record_payment: a void invoice accepts a payment and comes back to life',
  'orphan-invoices': 'delete_customer: a customer with invoices is deleted and the invoices point at nobody',
  'status-drops-customer': 'list_invoices: customerId is ignored when status is given too',
});

/** @typedef {{ id: string, name: string, email: string }} Customer */
/** @typedef {{ description: string, quantity: number, unitPrice: number }} LineInput */
/** @typedef {{ id: string, amount: number } & LineInput} Line */
/** @typedef {{ discountPercent?: number, taxPercent?: number, memo?: string }} Terms */
/**
 * @typedef {{ id: string, number: string | null, customerId: string, status: string, lines: Line[], subtotal: number,
 *   discount: number, tax: number, total: number, amountPaid: number, amountDue: number } & Required<Terms>} Invoice
 */

/** @type {{ customers: Customer[], invoices: Invoice[] }} */
const state = {
  customers: [
    { id: 'cus_7be01c44', name: 'Harbor Dental', email: 'accounts@harbordental.example' },
    { id: 'cus_19af6d02', name: 'Okafor & Sons', email: 'ap@okafor.example' },
  ],
  invoices: [
    {
      id: 'inv_c3d98a10',
      number: '2025-0041',
      customerId: 'cus_7be01c44',
      status: 'sent',
      lines: [{ id: 'li_50e2b7aa', description: 'Website upkeep', quantity: 4, unitPrice: 85, amount: 340 }],
      discountPercent: 0,
      taxPercent: 10,
      memo: 'Net 30',
      subtotal: 340,
      discount: 0,
      tax: 34,
      total: 374,
      amountPaid: 0,
      amountDue: 374,
    },
  ],
};
let lastNumber = 41;

const invoiceId = { type: 'string', description: 'Invoice ID (inv_...)' };
const customerId = { type: 'string', description: 'Customer ID (cus_...)' };
const percent = { type: 'number', minimum: 0, maximum: 100 };
const terms = { discountPercent: percent, taxPercent: percent, memo: { type: 'string', maxLength: 500 } };
const line = {
  description: { type: 'string', minLength: 1, maxLength: 200 },
  quantity: { type: 'integer', minimum: 1, maximum: 10000 },
  unitPrice: { type: 'number', minimum: 0, maximum: 1000000 },
};

/** @param {string} prefix */
const newId = (prefix) => `${prefix}_${randomBytes(4).toString('hex')}`;
/** @param {number} value */
const round = (value) => Math.round(value * 100) / 100;
/** @param {string} id */
const customerOf = (id) => state.customers.find((c) => c.id === id) ?? refuse(`No such customer: ${id}`);
/** @param {string} id */
const invoiceOf = (id) => state.invoices.find((i) => i.id === id) ?? refuse(`No such invoice: ${id}`);
/** @param {LineInput} input @returns {Line} */
const newLine = ({ description, quantity, unitPrice }) => ({
  id: newId('li'),
  description,
  quantity,
  unitPrice,
  amount: round(quantity * unitPrice),
});

/** @param {string} id */
function draftOf(id) {
  const invoice = invoiceOf(id);
  return invoice.status === 'draft' ? invoice : refuse(`Invoice is ${invoice.status}, not a draft`);
}

/** @param {Invoice} invoice */
function price(invoice, taxOnGross = false) {
  invoice.subtotal = round(invoice.lines.reduce((sum, l) => sum + l.amount, 0));
  invoice.discount = round((invoice.subtotal * invoice.discountPercent) / 100);
  invoice.tax = round(((invoice.subtotal - (taxOnGross ? 0 : invoice.discount)) * invoice.taxPercent) / 100);
  invoice.total = round(invoice.subtotal - invoice.discount + invoice.tax);
  invoice.amountDue = round(invoice.total - invoice.amountPaid);
  return invoice;
}

serve({
  name: 'invoices',
  state,
  errorBody: (message) => ({ error: message }),
  tools: [
    {
      name: 'create_customer',
      description: 'Create a customer.',
      inputSchema: object(
        { name: { type: 'string', minLength: 1, maxLength: 100 }, email: { type: 'string', format: 'email' } },
        'name',
        'email',
      ),
      /** @param {Omit<Customer, 'id'>} args */
      run({ name, email }) {
        const customer = { id: newId('cus'), name, email };
        state.customers.push(customer);
        return customer;
      },
    },
    { name: 'list_customers', description: 'List all customers.', inputSchema: object({}), run: () => state.customers },
    {
      name: 'delete_customer',
      description: 'Delete a customer. Not possible once the customer has invoices.',
      inputSchema: object({ customerId }, 'customerId'),
      /** @param {{ customerId: string }} args */
      run({ customerId }) {
        const customer = customerOf(customerId);
        if (state.invoices.some((i) => i.customerId === customerId) && !bug('orphan-invoices'))
          refuse('Customer has invoices');
        state.customers = state.customers.filter((c) => c !== customer);
        return { id: customerId, deleted: true };
      },
    },
    {
      name: 'create_invoice',
      description: 'Create a draft invoice. The discount comes off the subtotal, and tax is charged on what is left.',
      inputSchema: object(
        { customerId, lines: { type: 'array', maxItems: 50, items: object(line, ...Object.keys(line)) }, ...terms },
        'customerId',
      ),
      /** @param {{ customerId: string, lines?: LineInput[] } & Terms} args */
      run({ customerId, lines = [], discountPercent = 0, taxPercent = 0, memo = '' }) {
        customerOf(customerId);
        const head = { id: newId('inv'), number: null, customerId, status: 'draft', lines: lines.map(newLine) };
        const sums = { subtotal: 0, discount: 0, tax: 0, total: 0, amountPaid: 0, amountDue: 0 };
        const invoice = price({ ...head, discountPercent, taxPercent, memo, ...sums }, bug('tax-before-discount'));
        state.invoices.push(invoice);
        return invoice;
      },
    },
    {
      name: 'get_invoice',
      description: 'Retrieve an invoice with its lines and totals.',
      inputSchema: object({ invoiceId }, 'invoiceId'),
      /** @param {{ invoiceId: string }} args */
      run: ({ invoiceId }) => invoiceOf(invoiceId),
    },
    {
      name: 'list_invoices',
      description: 'List invoices without their lines. Filters combine.',
      inputSchema: object({
        customerId,
        status: { type: 'string', enum: ['draft', 'sent', 'partially_paid', 'paid', 'void'] },
      }),
      /** @param {{ customerId?: string, status?: string }} args */
      run: ({ customerId, status }) =>
        state.invoices
          .filter((i) => !status || i.status === status)
          .filter(
            (i) => customerId === undefined || i.customerId === customerId || (status && bug('status-drops-customer')),
          )
          .map(({ lines: _lines, ...rest }) => rest),
    },
    {
      name: 'update_invoice',
      description: 'Change the discount, tax rate or memo of a draft.',
      inputSchema: object({ invoiceId, ...terms }, 'invoiceId'),
      /** @param {{ invoiceId: string } & Terms} args */
      run({ invoiceId, discountPercent, taxPercent, memo }) {
        const invoice = draftOf(invoiceId);
        if (discountPercent || !bug('zero-discount-ignored'))
          invoice.discountPercent = discountPercent ?? invoice.discountPercent;
        invoice.taxPercent = taxPercent ?? invoice.taxPercent;
        invoice.memo = memo ?? invoice.memo;
        return price(invoice);
      },
    },
    {
      name: 'add_line',
      description: 'Add a line to a draft invoice. Returns the invoice.',
      inputSchema: object({ invoiceId, ...line }, 'invoiceId', ...Object.keys(line)),
      /** @param {{ invoiceId: string } & LineInput} args */
      run({ invoiceId, ...input }) {
        const lax = bug('sent-is-editable') && invoiceOf(invoiceId).status === 'sent';
        const invoice = lax ? invoiceOf(invoiceId) : draftOf(invoiceId);
        invoice.lines.push(newLine(input));
        return price(invoice);
      },
    },
    {
      name: 'remove_line',
      description: 'Remove a line from a draft invoice. Returns the invoice.',
      inputSchema: object({ invoiceId, lineId: { type: 'string' } }, 'invoiceId', 'lineId'),
      /** @param {{ invoiceId: string, lineId: string }} args */
      run({ invoiceId, lineId }) {
        const invoice = draftOf(invoiceId);
        if (!invoice.lines.some((l) => l.id === lineId)) refuse(`No such line: ${lineId}`);
        invoice.lines = invoice.lines.filter((l) => l.id !== lineId);
        return bug('totals-stale') ? invoice : price(invoice);
      },
    },
    {
      name: 'send_invoice',
      description: 'Finalize a draft, give it a number and mark it sent. It needs at least one line.',
      inputSchema: object({ invoiceId }, 'invoiceId'),
      /** @param {{ invoiceId: string }} args */
      run({ invoiceId }) {
        const invoice = draftOf(invoiceId);
        if (invoice.lines.length === 0) refuse('Invoice has no lines');
        return Object.assign(invoice, { status: 'sent', number: `2025-${String(++lastNumber).padStart(4, '0')}` });
      },
    },
    {
      name: 'record_payment',
      description:
        'Record a full or partial payment, in whole cents, on a sent or partially paid invoice. No overpaying.',
      inputSchema: object({ invoiceId, amount: { type: 'number', minimum: 0.01 } }, 'invoiceId', 'amount'),
      /** @param {{ invoiceId: string, amount: number }} args */
      run({ invoiceId, amount }) {
        const invoice = invoiceOf(invoiceId);
        const payable = ['sent', 'partially_paid', ...(bug('void-is-payable') ? ['void'] : [])];
        if (!payable.includes(invoice.status)) refuse(`Cannot pay an invoice that is ${invoice.status}`);
        if (amount > round(invoice.total - invoice.amountPaid)) refuse('Amount exceeds the amount due');
        if (round(amount) !== amount) refuse('Amount has more than two decimals');
        invoice.amountPaid = bug('payment-replaces') ? amount : round(invoice.amountPaid + amount);
        invoice.amountDue = round(invoice.total - invoice.amountPaid);
        invoice.status = invoice.amountDue === 0 ? 'paid' : 'partially_paid';
        return invoice;
      },
    },
    {
      name: 'void_invoice',
      description: 'Void an invoice that has no payments. Final. It stays on record with nothing due.',
      inputSchema: object({ invoiceId }, 'invoiceId'),
      /** @param {{ invoiceId: string }} args */
      run({ invoiceId }) {
        const invoice = invoiceOf(invoiceId);
        if (!['draft', 'sent'].includes(invoice.status)) refuse(`Cannot void an invoice that is ${invoice.status}`);
        return Object.assign(invoice, { status: 'void', amountDue: 0 });
      },
    },
  ],
});
