// Invoices told in prose, with amounts such as "$1,234.50"; items are addressed by position; annotations.
// Legitimate: prices are rounded to the cent; items are renumbered after a removal; only a draft can be deleted.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'cents-truncated': 'add_item: a price such as 19.99 loses a cent',
  'zero-quantity': 'add_item: a quantity of 0 or less is accepted',
  'removes-next': 'remove_item: the item after the one asked for is removed, when there is one',
  'quantity-not-in-total': 'show_invoice: the total adds up unit prices and ignores quantities',
  'thousands-lost': 'list_invoices: a total of $1,000 or more is cut at the comma',
  'cancel-paid': 'cancel_invoice: a paid invoice can be cancelled',
  'paid-not-saved': 'mark_paid: reports the invoice as paid but it stays issued',
  'cancelled-outstanding': 'outstanding_balance: cancelled invoices are counted as owed',
});

/** @typedef {{ label: string, quantity: number, cents: number }} Item */
/** @typedef {{ number: string, client: string, due: string, status: string, items: Item[] }} Invoice */

/** @type {{ invoices: Invoice[] }} */
const state = {
  invoices: [
    {
      number: 'INV-1007',
      client: 'Redwood Brewing',
      due: '2025-07-15',
      status: 'issued',
      items: [{ label: 'Label design', quantity: 1, cents: 73450 }],
    },
    {
      number: 'INV-1008',
      client: 'Marlow Yoga',
      due: '2025-06-01',
      status: 'paid',
      items: [{ label: 'Photo shoot', quantity: 1, cents: 48000 }],
    },
  ],
};
let lastNumber = 1008;

const invoice_number = { type: 'string', description: 'Such as INV-1001' };
const client = { type: 'string', minLength: 1, maxLength: 80 };
const byNumber = object({ invoice_number }, 'invoice_number');
const looks = { readOnlyHint: true, destructiveHint: false };
const changes = { readOnlyHint: false, destructiveHint: false };
const destroys = { readOnlyHint: false, destructiveHint: true };

/** @param {number} cents */
const usd = (cents) => `$${(cents / 100).toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',')}`;
/** @param {Invoice} invoice */
const totalOf = (invoice) => invoice.items.reduce((sum, item) => sum + item.quantity * item.cents, 0);
/** @param {string} number */
const lookUp = (number) =>
  state.invoices.find((i) => i.number === number) ?? refuse(`Invoice ${number} is not on file.`);

/** @param {string} number @param {string} verb @param {string[]} statuses */
function ready(number, verb, ...statuses) {
  const invoice = lookUp(number);
  return statuses.includes(invoice.status)
    ? invoice
    : refuse(`You cannot ${verb} ${number} because its status is ${invoice.status}.`);
}

serve({
  name: 'bills',
  state,
  errorBody: (message) => `Sorry, that did not work. ${message}`,
  tools: [
    {
      name: 'start_invoice',
      description: 'Start an empty draft invoice for a client.',
      inputSchema: object({ client, due_date: { type: 'string', format: 'date' } }, 'client', 'due_date'),
      annotations: changes,
      /** @param {{ client: string, due_date: string }} args */
      run({ client, due_date }) {
        const number = `INV-${++lastNumber}`;
        state.invoices.push({ number, client, due: due_date, status: 'draft', items: [] });
        return `Started draft invoice ${number} for ${client}, due ${due_date}. The total so far is $0.00.`;
      },
    },
    {
      name: 'add_item',
      description: 'Put an item on a draft invoice.',
      inputSchema: object(
        {
          invoice_number,
          label: { type: 'string', minLength: 1, maxLength: 120 },
          quantity: { type: 'integer', minimum: 1, maximum: 1000, default: 1 },
          unit_price: {
            type: 'number',
            minimum: 0,
            maximum: 250000,
            description: 'Dollars, rounded to the nearest cent',
          },
        },
        'invoice_number',
        'label',
        'unit_price',
      ),
      annotations: changes,
      flaws: [bug('zero-quantity') && skip('quantity.minimum')],
      /** @param {{ invoice_number: string, label: string, quantity?: number, unit_price: number }} args */
      run({ invoice_number, label, quantity = 1, unit_price }) {
        const invoice = ready(invoice_number, 'change', 'draft');
        const cents = (bug('cents-truncated') ? Math.floor : Math.round)(unit_price * 100);
        const position = invoice.items.push({ label, quantity, cents });
        return `Added ${quantity} × ${label} at ${usd(cents)} each as item ${position}. ${invoice_number} now totals ${usd(totalOf(invoice))}.`;
      },
    },
    {
      name: 'remove_item',
      description: 'Take an item off a draft invoice. The items after it move up by one.',
      inputSchema: object(
        { invoice_number, item_number: { type: 'integer', minimum: 1, description: 'As shown by show_invoice' } },
        'invoice_number',
        'item_number',
      ),
      annotations: destroys,
      /** @param {{ invoice_number: string, item_number: number }} args */
      run({ invoice_number, item_number }) {
        const invoice = ready(invoice_number, 'change', 'draft');
        if (item_number > invoice.items.length) refuse(`${invoice_number} has no item ${item_number}.`);
        invoice.items.splice(
          bug('removes-next') ? Math.min(item_number, invoice.items.length - 1) : item_number - 1,
          1,
        );
        return `Removed item ${item_number}. ${invoice_number} now totals ${usd(totalOf(invoice))}.`;
      },
    },
    {
      name: 'show_invoice',
      description: 'Read out an invoice with its items and total.',
      inputSchema: byNumber,
      annotations: looks,
      /** @param {{ invoice_number: string }} args */
      run({ invoice_number }) {
        const invoice = lookUp(invoice_number);
        const total = bug('quantity-not-in-total')
          ? invoice.items.reduce((sum, i) => sum + i.cents, 0)
          : totalOf(invoice);
        return [
          `Invoice ${invoice.number} for ${invoice.client} is due ${invoice.due} and its status is ${invoice.status}.`,
          ...invoice.items.map(
            (i, at) =>
              `Item ${at + 1} is ${i.quantity} × ${i.label} at ${usd(i.cents)} each, making ${usd(i.quantity * i.cents)}.`,
          ),
          `The total is ${usd(total)}.`,
        ].join('\n');
      },
    },
    {
      name: 'list_invoices',
      description: 'Go through the invoices on file with their totals, optionally of one status only.',
      inputSchema: object({ status: { type: 'string', enum: ['draft', 'issued', 'paid', 'cancelled'] } }),
      annotations: looks,
      /** @param {{ status?: string }} args */
      run({ status }) {
        const lines = state.invoices
          .filter((i) => !status || i.status === status)
          .map((i) => {
            const total = bug('thousands-lost') ? usd(parseFloat(usd(totalOf(i)).slice(1)) * 100) : usd(totalOf(i));
            return `${i.number} for ${i.client} comes to ${total} (${i.status}).`;
          });
        return lines.join('\n') || 'There are no such invoices on file.';
      },
    },
    {
      name: 'issue_invoice',
      description: 'Issue a draft that has at least one item. After that its items are fixed.',
      inputSchema: byNumber,
      annotations: changes,
      /** @param {{ invoice_number: string }} args */
      run({ invoice_number }) {
        const invoice = ready(invoice_number, 'issue', 'draft');
        if (invoice.items.length === 0) refuse(`${invoice_number} has no items yet.`);
        invoice.status = 'issued';
        return `${invoice_number} has been issued to ${invoice.client} for ${usd(totalOf(invoice))}.`;
      },
    },
    {
      name: 'mark_paid',
      description: 'Mark an issued invoice as paid in full.',
      inputSchema: byNumber,
      annotations: changes,
      /** @param {{ invoice_number: string }} args */
      run({ invoice_number }) {
        const invoice = ready(invoice_number, 'settle', 'issued');
        if (!bug('paid-not-saved')) invoice.status = 'paid';
        return `${invoice_number} is now paid. Received ${usd(totalOf(invoice))}.`;
      },
    },
    {
      name: 'cancel_invoice',
      description: 'Cancel an issued invoice. It stays on file. Drafts and paid invoices cannot be cancelled.',
      inputSchema: byNumber,
      annotations: destroys,
      /** @param {{ invoice_number: string }} args */
      run({ invoice_number }) {
        ready(invoice_number, 'cancel', 'issued', ...(bug('cancel-paid') ? ['paid'] : [])).status = 'cancelled';
        return `${invoice_number} has been cancelled.`;
      },
    },
    {
      name: 'delete_draft',
      description: 'Throw away a draft invoice.',
      inputSchema: byNumber,
      annotations: destroys,
      /** @param {{ invoice_number: string }} args */
      run({ invoice_number }) {
        state.invoices.splice(state.invoices.indexOf(ready(invoice_number, 'delete', 'draft')), 1);
        return `Draft ${invoice_number} has been deleted.`;
      },
    },
    {
      name: 'outstanding_balance',
      description: 'Say how much is owed on issued invoices, by everybody or by one client (exact name).',
      inputSchema: object({ client }),
      annotations: looks,
      /** @param {{ client?: string }} args */
      run({ client }) {
        const owed = state.invoices
          .filter((i) => i.status === 'issued' || (i.status === 'cancelled' && bug('cancelled-outstanding')))
          .filter((i) => !client || i.client === client);
        return `You are owed ${usd(owed.reduce((sum, i) => sum + totalOf(i), 0))} across ${owed.length} invoice(s).`;
      },
    },
  ],
});
