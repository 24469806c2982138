// Invoices with a status and a total. TOOLS_OFF lists tools to leave out, and WITH_DUE gives create_invoice another field.
import { object, plant, refuse, serve } from '../../../bench/planted/kit.js';

const bug = plant({
  reopens: 'approve_invoice takes a closed invoice',
  untaxed: 'the total leaves out the tax',
  idle: 'lock_invoice changes nothing',
});

/** @typedef {{ id: string, memo: string, net: number, tax: number, status: string, locked: boolean }} Invoice */
/** @type {Invoice[]} */
const invoices = [];
let last = 0;

const ID = object({ id: { type: 'string' } }, 'id');
const MEMO = { type: 'string', minLength: 1, maxLength: 200 };
const AMOUNT = { type: 'integer', minimum: 1, maximum: 1000 };
const READS = { annotations: { readOnlyHint: true } };

/** @param {Invoice} invoice */
const shown = (invoice) => ({ ...invoice, total: invoice.net + (bug('untaxed') ? 0 : invoice.tax) });
/** @param {{ id: string }} args */
const find = ({ id }) => invoices.find((invoice) => invoice.id === id) ?? refuse(`Invoice ${id} not found`);

/** @type {(to: string, ...from: string[]) => (args: Invoice) => unknown} */
const move =
  (to, ...from) =>
  (args) => {
    const invoice = find(args);
    if (!from.includes(invoice.status)) refuse(`The invoice is ${invoice.status}`);
    return shown(Object.assign(invoice, { status: to }));
  };

/** @type {(name: string, inputSchema: import('../../../bench/planted/kit.js').Schema, run: (args: Invoice) => unknown, more?: object) => import('../../../bench/planted/kit.js').Tool} */
const tool = (name, inputSchema, run, more) => ({
  name,
  description: name.replace('_', ' '),
  inputSchema,
  run,
  ...more,
});

const fields = { memo: MEMO, net: AMOUNT, tax: AMOUNT, ...(process.env.WITH_DUE && { due: AMOUNT }) };

const tools = [
  tool('create_invoice', object(fields, 'memo', 'net', 'tax'), (args) => {
    const invoice = { ...args, id: `inv-${++last}`, status: 'draft', locked: false };
    invoices.push(invoice);
    return shown(invoice);
  }),
  tool('get_invoice', ID, (args) => shown(find(args)), READS),
  tool('list_invoices', object({}), () => ({ invoices: invoices.map(shown) }), READS),
  tool('approve_invoice', ID, bug('reopens') ? move('approved', 'draft', 'closed') : move('approved', 'draft')),
  tool('close_invoice', ID, move('closed', 'approved')),
  tool('lock_invoice', ID, (args) => shown(Object.assign(find(args), { locked: !bug('idle') }))),
  tool('delete_invoice', ID, (args) => ({ deleted: invoices.splice(invoices.indexOf(find(args)), 1).length })),
  tool('reset_all', object({}), () => ({ deleted: invoices.splice(0).length })),
];

serve({
  name: 'billing',
  state: { invoices },
  tools: tools.filter(({ name }) => !process.env.TOOLS_OFF?.split(',').includes(name)),
});
