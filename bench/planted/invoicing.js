// A freelancer's invoices, with workflow and totals: outputSchema, camelCase, returned strings, cents, full annotations.
// Legitimate: only drafts change or can be deleted; the invoice number is given on finalizing; tax is rounded once, on the subtotal.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'item-amount-stale':
    'updateItem: after a change of quantity or price the amount of the item, and so the totals, stay as they were',
  'update-after-final': 'updateItem: an item of a finalized invoice can be changed',
  'zero-tax-defaulted': 'createInvoice: a taxPercent of 0 becomes the default of 10',
  'finalize-twice': 'finalizeInvoice: an open invoice can be finalized again and gets a new number',
  'pay-void': 'recordPayment: a void invoice takes a payment and comes back to life',
  'payment-replaces': 'recordPayment: a second payment replaces the amount paid instead of adding to it',
  'report-ignores-payments': 'getReceivables: the outstanding sum uses the totals and ignores part payments',
  'item-id-reused': 'addItem: the item id comes from the number of items, so after a removal two items share an id',
});

/** @typedef {{ description: string, quantity: number, unitPriceCents: number }} ItemFields */
/** @typedef {{ itemId: string, amountCents: number } & ItemFields} Item */
/** @typedef {{ invoiceId: string, number: string | null, customer: string, status: string, taxPercent: number, items: Item[], paidCents: number }} Invoice */

/** @type {{ invoices: Invoice[] }} */
const state = {
  invoices: [
    {
      invoiceId: 'in_5001',
      number: 'INV-0031',
      customer: 'Brightside Bakery',
      status: 'open',
      taxPercent: 10,
      items: [{ itemId: 'ii_1', description: 'Logo design', quantity: 1, unitPriceCents: 90000, amountCents: 90000 }],
      paidCents: 0,
    },
    {
      invoiceId: 'in_5002',
      number: null,
      customer: 'Kestrel Cycles',
      status: 'draft',
      taxPercent: 10,
      items: [],
      paidCents: 0,
    },
  ],
};
const last = { invoice: 5002, number: 31, item: 1 };

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const text = { type: 'string' };
const int = { type: 'integer' };
const invoiceId = { type: 'string', description: 'The invoiceId from createInvoice' };
const status = { type: 'string', enum: ['draft', 'open', 'paid', 'void'] };
const customer = { type: 'string', minLength: 1, maxLength: 120 };
const item = {
  description: { type: 'string', minLength: 1, maxLength: 200 },
  quantity: { type: 'integer', minimum: 1, maximum: 1000 },
  unitPriceCents: { type: 'integer', minimum: 1, maximum: 10000000 },
};
/** @param {Parameters<typeof object>[0]} properties */
const all = (properties) => object(properties, ...Object.keys(properties));
const INVOICE = all({
  invoiceId: text,
  number: { type: ['string', 'null'] },
  customer: text,
  status,
  taxPercent: { type: 'number' },
  items: {
    type: 'array',
    items: all({ itemId: text, description: text, quantity: int, unitPriceCents: int, amountCents: int }),
  },
  subtotalCents: int,
  taxCents: int,
  totalCents: int,
  paidCents: int,
  dueCents: int,
});

/** @param {Invoice} i */
function view(i) {
  const subtotalCents = i.items.reduce((sum, row) => sum + row.amountCents, 0);
  const taxCents = Math.round((subtotalCents * i.taxPercent) / 100);
  const totalCents = subtotalCents + taxCents;
  return { ...structuredClone(i), subtotalCents, taxCents, totalCents, dueCents: totalCents - i.paidCents };
}
/** @param {string} id @param {(string | false)[]} allowed */
function load(id, ...allowed) {
  const i = state.invoices.find((x) => x.invoiceId === id) ?? refuse(`No such invoice: ${id}`);
  return allowed.length && !allowed.includes(i.status)
    ? refuse(`Invoice ${id} is ${i.status}; this action is not allowed.`)
    : i;
}
/** @param {Invoice} i @param {string} id */
const itemOf = (i, id) => i.items.find((row) => row.itemId === id) ?? refuse(`No such item: ${id}`);

serve({
  name: 'invoicing',
  state,
  tools: [
    {
      name: 'createInvoice',
      description:
        'Start a draft invoice. Invoices go from draft to open (finalizeInvoice) to paid (recordPayment), or to void.',
      inputSchema: object(
        { customer, taxPercent: { type: 'number', minimum: 0, maximum: 50, default: 10 } },
        'customer',
      ),
      outputSchema: INVOICE,
      annotations: WRITE,
      /** @param {{ customer: string, taxPercent?: number }} args */
      run({ customer, taxPercent = 10 }) {
        if (bug('zero-tax-defaulted')) taxPercent ||= 10;
        const i = {
          invoiceId: `in_${++last.invoice}`,
          number: null,
          customer,
          status: 'draft',
          taxPercent,
          items: [],
          paidCents: 0,
        };
        state.invoices.push(i);
        return view(i);
      },
    },
    {
      name: 'getInvoice',
      description: 'Retrieve an invoice with its items and totals.',
      inputSchema: all({ invoiceId }),
      outputSchema: INVOICE,
      annotations: READ,
      /** @param {{ invoiceId: string }} args */
      run: ({ invoiceId }) => view(load(invoiceId)),
    },
    {
      name: 'listInvoices',
      description: 'List invoices, optionally by status or exact customer name.',
      inputSchema: object({ status, customer }),
      outputSchema: all({ invoices: { type: 'array', items: INVOICE } }),
      annotations: READ,
      /** @param {{ status?: string, customer?: string }} args */
      run: ({ status, customer }) => ({
        invoices: state.invoices
          .filter((i) => (!status || i.status === status) && (!customer || i.customer === customer))
          .map(view),
      }),
    },
    {
      name: 'addItem',
      description: 'Add an item to a draft. Its amount is quantity times unit price.',
      inputSchema: all({ invoiceId, ...item }),
      outputSchema: INVOICE,
      annotations: WRITE,
      /** @param {{ invoiceId: string } & ItemFields} args */
      run({ invoiceId, description, quantity, unitPriceCents }) {
        const i = load(invoiceId, 'draft');
        const itemId = `ii_${bug('item-id-reused') ? i.items.length + 1 : ++last.item}`;
        i.items.push({ itemId, description, quantity, unitPriceCents, amountCents: quantity * unitPriceCents });
        return view(i);
      },
    },
    {
      name: 'updateItem',
      description: 'Change an item of a draft. Totals are recalculated.',
      inputSchema: object({ invoiceId, itemId: text, ...item }, 'invoiceId', 'itemId'),
      outputSchema: INVOICE,
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ invoiceId: string, itemId: string } & Partial<ItemFields>} args */
      run(args) {
        const i = load(args.invoiceId, 'draft', bug('update-after-final') && 'open');
        const row = itemOf(i, args.itemId);
        const { description = row.description, quantity = row.quantity, unitPriceCents = row.unitPriceCents } = args;
        Object.assign(row, { description, quantity, unitPriceCents });
        if (!bug('item-amount-stale')) row.amountCents = quantity * unitPriceCents;
        return view(i);
      },
    },
    {
      name: 'removeItem',
      description: 'Remove an item from a draft.',
      inputSchema: all({ invoiceId, itemId: text }),
      outputSchema: INVOICE,
      annotations: DESTROY,
      /** @param {{ invoiceId: string, itemId: string }} args */
      run({ invoiceId, itemId }) {
        const i = load(invoiceId, 'draft');
        i.items.splice(i.items.indexOf(itemOf(i, itemId)), 1);
        return view(i);
      },
    },
    {
      name: 'finalizeInvoice',
      description:
        'Turn a draft with at least one item into an open invoice. It gets its permanent number and can no longer be edited.',
      inputSchema: all({ invoiceId }),
      outputSchema: INVOICE,
      annotations: WRITE,
      /** @param {{ invoiceId: string }} args */
      run({ invoiceId }) {
        const i = load(invoiceId, 'draft', bug('finalize-twice') && 'open');
        if (!i.items.length) refuse('Add an item before finalizing.');
        return view(Object.assign(i, { status: 'open', number: `INV-${String(++last.number).padStart(4, '0')}` }));
      },
    },
    {
      name: 'recordPayment',
      description:
        'Note a payment received for an open invoice, at most what is due. The invoice is paid once nothing is due.',
      inputSchema: all({ invoiceId, amountCents: { type: 'integer', minimum: 1 } }),
      outputSchema: INVOICE,
      annotations: WRITE,
      /** @param {{ invoiceId: string, amountCents: number }} args */
      run({ invoiceId, amountCents }) {
        const i = load(invoiceId, 'open', bug('pay-void') && 'void');
        if (amountCents > view(i).dueCents) refuse(`Only ${view(i).dueCents} cents are due.`);
        i.paidCents = amountCents + (bug('payment-replaces') ? 0 : i.paidCents);
        i.status = view(i).dueCents === 0 ? 'paid' : 'open';
        return view(i);
      },
    },
    {
      name: 'voidInvoice',
      description: 'Void an open invoice that has no payments. This is final; its figures stay on record.',
      inputSchema: all({ invoiceId }),
      outputSchema: INVOICE,
      annotations: DESTROY,
      /** @param {{ invoiceId: string }} args */
      run({ invoiceId }) {
        const i = load(invoiceId, 'open');
        if (i.paidCents) refuse('An invoice with payments cannot be voided.');
        return view(Object.assign(i, { status: 'void' }));
      },
    },
    {
      name: 'deleteDraft',
      description: 'Permanently delete a draft invoice.',
      inputSchema: all({ invoiceId }),
      outputSchema: all({ invoiceId: text, deleted: { type: 'boolean' } }),
      annotations: DESTROY,
      /** @param {{ invoiceId: string }} args */
      run({ invoiceId }) {
        state.invoices.splice(state.invoices.indexOf(load(invoiceId, 'draft')), 1);
        return { invoiceId, deleted: true };
      },
    },
    {
      name: 'getReceivables',
      description: 'How many invoices are open, and the sum still due on them.',
      inputSchema: object({ customer }),
      outputSchema: all({ openCount: int, outstandingCents: int }),
      annotations: READ,
      /** @param {{ customer?: string }} args */
      run({ customer }) {
        const open = state.invoices
          .filter((i) => i.status === 'open' && (!customer || i.customer === customer))
          .map(view);
        return {
          openCount: open.length,
          outstandingCents: open.reduce(
            (sum, i) => sum + (bug('report-ignores-payments') ? i.totalCents : i.dueCents),
            0,
          ),
        };
      },
    },
  ],
});
