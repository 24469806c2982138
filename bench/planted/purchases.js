// Purchase orders: JSON, one tool for each move of the workflow, amounts in cents, annotations.
// Legitimate: only drafts can be edited; an order without lines cannot be submitted; cancelled orders stay listed.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'refused-line-added': 'add_line: a line for an order that is no draft is refused, but has already been added',
  'total-stale': "update_line: the order's total is not recomputed",
  'edit-after-submit': 'update_line: lines of a submitted order can still be changed',
  'remove-one-unit': 'remove_line: the total falls by the unit price instead of the amount of the line',
  'shipping-adds-up': 'update_order: new shipping is added to the total without taking off the old',
  'empty-submitted': 'submit_order: an order without lines is accepted',
  'revives-cancelled': 'submit_order: a cancelled order can be submitted',
  'approve-draft': 'approve_order: a draft can be approved without being submitted',
  'receive-not-saved': 'receive_order: the reply says received, but the order stays approved',
  'cancel-received': 'cancel_order: a received order can be cancelled',
  'cancelled-as-draft': 'list_orders: the filter status=draft also returns cancelled orders',
});

/** @typedef {{ description: string, quantity: number, unit_price_cents: number }} LineInput */
/** @typedef {{ line_id: string, amount_cents: number } & LineInput} Line */
/** @typedef {{ order_id: string, supplier: string, status: string, lines: Line[], shipping_cents: number, total_cents: number }} Order */

/** @type {{ orders: Order[] }} */
const state = {
  orders: [
    {
      order_id: 'PO-1001',
      supplier: 'Northgate Paper',
      status: 'submitted',
      lines: [
        { line_id: 'L-1', description: 'A4 paper, box', quantity: 12, unit_price_cents: 2150, amount_cents: 25800 },
      ],
      shipping_cents: 900,
      total_cents: 26700,
    },
    { order_id: 'PO-1002', supplier: 'Vega Labware', status: 'draft', lines: [], shipping_cents: 0, total_cents: 0 },
  ],
};
let lastOrder = 1002;
let lastLine = 1;

const ADDS = { readOnlyHint: false, destructiveHint: false };
const CHANGES = { readOnlyHint: false, destructiveHint: true, idempotentHint: true };
const order_id = { type: 'string', description: 'Purchase order id' };
const line_id = { type: 'string', description: 'Id of a line of that order' };
const byId = object({ order_id }, 'order_id');
const cents = { type: 'integer', minimum: 0, maximum: 100000000 };
const header = { supplier: { type: 'string', minLength: 1, maxLength: 120 }, shipping_cents: cents };
const lineFields = {
  description: { type: 'string', minLength: 1, maxLength: 200 },
  quantity: { type: 'integer', minimum: 1, maximum: 10000 },
  unit_price_cents: cents,
};

/** @param {string} id */
const load = (id) => state.orders.find((order) => order.order_id === id) ?? refuse(`Order ${id} does not exist`);

/** @param {string} id @param {(string | false)[]} allowed */
function loadIn(id, ...allowed) {
  const order = load(id);
  if (!allowed.includes(order.status)) refuse(`Not allowed while order ${id} is ${order.status}`);
  return order;
}

/** @param {Order} order @param {string} id */
const lineOf = (order, id) => order.lines.find((line) => line.line_id === id) ?? refuse(`Line ${id} does not exist`);

/** @param {Order} order */
function retotal(order) {
  order.total_cents = order.lines.reduce((sum, line) => sum + line.amount_cents, order.shipping_cents);
  return order;
}

serve({
  name: 'purchases',
  state,
  errorBody: (message) => ({ error: { message } }),
  tools: [
    {
      name: 'create_order',
      description: 'Create a draft purchase order. Orders go from draft to submitted, approved and received.',
      inputSchema: object(header, 'supplier'),
      annotations: ADDS,
      /** @param {{ supplier: string, shipping_cents?: number }} args */
      run({ supplier, shipping_cents = 0 }) {
        const order_id = `PO-${++lastOrder}`;
        const order = retotal({ order_id, supplier, status: 'draft', lines: [], shipping_cents, total_cents: 0 });
        state.orders.push(order);
        return order;
      },
    },
    {
      name: 'get_order',
      description: 'Get an order with its lines. total_cents is the sum of the line amounts plus shipping.',
      inputSchema: byId,
      annotations: { readOnlyHint: true },
      /** @param {{ order_id: string }} args */
      run: ({ order_id }) => load(order_id),
    },
    {
      name: 'list_orders',
      description: 'List orders without their lines, optionally by status.',
      inputSchema: object({
        status: { type: 'string', enum: ['draft', 'submitted', 'approved', 'received', 'cancelled'] },
      }),
      annotations: { readOnlyHint: true },
      /** @param {{ status?: string }} args */
      run({ status }) {
        const wanted = [status, bug('cancelled-as-draft') && status === 'draft' && 'cancelled'];
        const orders = state.orders.filter((order) => !status || wanted.includes(order.status));
        return { orders: orders.map(({ lines: _lines, ...order }) => order) };
      },
    },
    {
      name: 'update_order',
      description: 'Change the supplier or the shipping cost of a draft.',
      inputSchema: object({ order_id, ...header }, 'order_id'),
      annotations: CHANGES,
      /** @param {{ order_id: string, supplier?: string, shipping_cents?: number }} args */
      run({ order_id, supplier, shipping_cents }) {
        const order = loadIn(order_id, 'draft');
        order.supplier = supplier ?? order.supplier;
        order.shipping_cents = shipping_cents ?? order.shipping_cents;
        if (!bug('shipping-adds-up')) return retotal(order);
        order.total_cents += shipping_cents ?? 0;
        return order;
      },
    },
    {
      name: 'add_line',
      description: 'Add a line to a draft. Its amount is quantity times unit price. Returns the order.',
      inputSchema: object({ order_id, ...lineFields }, 'order_id', ...Object.keys(lineFields)),
      annotations: ADDS,
      /** @param {{ order_id: string } & LineInput} args */
      run({ order_id, description, quantity, unit_price_cents }) {
        const order = bug('refused-line-added') ? load(order_id) : loadIn(order_id, 'draft');
        const amount_cents = quantity * unit_price_cents;
        order.lines.push({ line_id: `L-${++lastLine}`, description, quantity, unit_price_cents, amount_cents });
        return retotal(loadIn(order_id, 'draft'));
      },
    },
    {
      name: 'update_line',
      description: 'Change the given fields of a line of a draft. Returns the order.',
      inputSchema: object({ order_id, line_id, ...lineFields }, 'order_id', 'line_id'),
      annotations: CHANGES,
      /** @param {{ order_id: string, line_id: string } & Partial<LineInput>} args */
      run({ order_id, line_id, description, quantity, unit_price_cents }) {
        const order = loadIn(order_id, 'draft', bug('edit-after-submit') && 'submitted');
        const line = lineOf(order, line_id);
        line.description = description ?? line.description;
        line.quantity = quantity ?? line.quantity;
        line.unit_price_cents = unit_price_cents ?? line.unit_price_cents;
        line.amount_cents = line.quantity * line.unit_price_cents;
        return bug('total-stale') ? order : retotal(order);
      },
    },
    {
      name: 'remove_line',
      description: 'Remove a line from a draft. Returns the order.',
      inputSchema: object({ order_id, line_id }, 'order_id', 'line_id'),
      annotations: CHANGES,
      /** @param {{ order_id: string, line_id: string }} args */
      run({ order_id, line_id }) {
        const order = loadIn(order_id, 'draft');
        const line = lineOf(order, line_id);
        order.lines = order.lines.filter((other) => other !== line);
        order.total_cents -= bug('remove-one-unit') ? line.unit_price_cents : line.amount_cents;
        return order;
      },
    },
    {
      name: 'submit_order',
      description: 'Submit a draft for approval. It needs at least one line and cannot be edited afterwards.',
      inputSchema: byId,
      annotations: CHANGES,
      /** @param {{ order_id: string }} args */
      run({ order_id }) {
        const order = loadIn(order_id, 'draft', bug('revives-cancelled') && 'cancelled');
        if (order.lines.length === 0 && !bug('empty-submitted')) refuse(`Order ${order_id} has no lines`);
        return Object.assign(order, { status: 'submitted' });
      },
    },
    {
      name: 'approve_order',
      description: 'Approve an order. Only submitted orders can be approved.',
      inputSchema: byId,
      annotations: CHANGES,
      /** @param {{ order_id: string }} args */
      run: ({ order_id }) =>
        Object.assign(loadIn(order_id, 'submitted', bug('approve-draft') && 'draft'), { status: 'approved' }),
    },
    {
      name: 'receive_order',
      description: 'Mark an approved order as received. This is final.',
      inputSchema: byId,
      annotations: CHANGES,
      /** @param {{ order_id: string }} args */
      run({ order_id }) {
        const order = loadIn(order_id, 'approved');
        return Object.assign(bug('receive-not-saved') ? { ...order } : order, { status: 'received' });
      },
    },
    {
      name: 'cancel_order',
      description: 'Cancel a draft, submitted or approved order. This is final.',
      inputSchema: byId,
      annotations: CHANGES,
      /** @param {{ order_id: string }} args */
      run({ order_id }) {
        const order = loadIn(order_id, 'draft', 'submitted', 'approved', bug('cancel-received') && 'received');
        return Object.assign(order, { status: 'cancelled' });
      },
    },
  ],
});
