// JSON text wrapped in {success, data}, camelCase, prefixed ids, cursor paging, annotations.
// Legitimate: e-mail addresses are unique and lower-cased; customers are soft-deleted; only a pending order ships.
import { setTimeout as delay } from 'node:timers/promises';
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'duplicate-email': 'createCustomer accepts an e-mail address that is taken',
  'name-optional': 'createCustomer does not require the name',
  'opt-out-ignored': 'updateCustomer ignores newsletter: false',
  'update-drops-address': 'updateCustomer loses the address when none is given',
  'deleted-still-listed': 'listCustomers includes deleted customers',
  'cursor-repeats': 'listCustomers starts a page with the last customer of the page before',
  'unknown-customer': 'placeOrder accepts a customer that does not exist',
  'zero-quantity': 'placeOrder accepts a quantity of 0',
  'total-skips-quantity': 'the total of an order ignores quantities',
  'same-order-id': 'orders placed at the same moment get the same id',
  'status-filter-ignored': 'listOrders ignores status',
  'delete-takes-siblings': 'deleteOrder deletes every order of the same customer',
});

/**
 * @typedef {{ name: string, email: string, newsletter: boolean, address: object | null }} Fields
 * @typedef {Fields & { id: string, deletedAt?: string }} Customer
 * @typedef {{ description: string, quantity: number, unitPriceCents: number }} Line
 * @typedef {{ id: string, customerId: string, lines: Line[], totalCents: number, status: string, trackingNumber?: string }} Order
 */

const lines = [{ description: 'Enamel mug', quantity: 2, unitPriceCents: 1250 }];
/** @type {{ customers: Customer[], orders: Order[] }} */
const state = {
  customers: [
    { id: 'cus_1001', name: 'Amara Obi', email: 'amara@example.com', newsletter: true, address: null },
    { id: 'cus_1002', name: 'Lev Marin', email: 'lev@example.org', newsletter: false, address: null },
  ],
  orders: [
    { id: 'ord_7001', customerId: 'cus_1001', lines, totalCents: 2500, status: 'shipped', trackingNumber: 'TRK-5521' },
    { id: 'ord_7002', customerId: 'cus_1002', lines, totalCents: 2500, status: 'pending' },
  ],
};
let lastCustomer = 1002;
let lastOrder = 7002;

/** @type {typeof object} */
const strict = (properties, ...required) => ({ ...object(properties, ...required), additionalProperties: false });
const text = { type: 'string', minLength: 1, maxLength: 100 };
const customerId = { type: 'string', pattern: '^cus_[0-9]+$' };
const orderId = { type: 'string', pattern: '^ord_[0-9]+$' };
const country = { type: 'string', pattern: '^[A-Z]{2}$', description: 'ISO 3166 code, e.g. DE' };
const fields = {
  name: text,
  email: { type: 'string', format: 'email', description: 'Must be unique. Stored in lower case.' },
  newsletter: { type: 'boolean' },
  address: strict({ street: text, city: text, country }, 'street', 'city', 'country'),
};
const line = strict(
  {
    description: text,
    quantity: { type: 'integer', minimum: 1, maximum: 999 },
    unitPriceCents: { type: 'integer', minimum: 0, maximum: 1e7 },
  },
  'description',
  'quantity',
  'unitPriceCents',
);
const reads = { readOnlyHint: true, openWorldHint: false };
const writes = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const destroys = { ...writes, destructiveHint: true };

/** @param {unknown} data */
const ok = (data) => ({ success: true, data });
const live = () => state.customers.filter(({ deletedAt }) => !deletedAt);

/** @param {string} id */
const findCustomer = (id) => live().find((customer) => customer.id === id) ?? refuse(`Customer ${id} does not exist`);

/** @param {string} id */
const findOrder = (id) => state.orders.find((order) => order.id === id) ?? refuse(`Order ${id} does not exist`);

/** @param {string} email @param {Customer} [owner] */
function freeEmail(email, owner) {
  const lower = email.toLowerCase();
  if (live().some((other) => other !== owner && other.email === lower)) refuse(`email ${lower} is already in use`);
  return lower;
}

serve({
  name: 'shop',
  state,
  errorBody: (message) => ({ success: false, error: { message } }),
  tools: [
    {
      name: 'createCustomer',
      description: 'Registers a customer.',
      inputSchema: strict(fields, 'name', 'email'),
      annotations: writes,
      flaws: [bug('name-optional') && enforce('required', ['email'])],
      /** @param {Partial<Fields> & Pick<Fields, 'name' | 'email'>} args */
      run({ name, email: given, newsletter = false, address = null }) {
        const email = bug('duplicate-email') ? given.toLowerCase() : freeEmail(given);
        const customer = { id: `cus_${++lastCustomer}`, name, email, newsletter, address };
        state.customers.push(customer);
        return ok(customer);
      },
    },
    {
      name: 'getCustomer',
      description: 'Retrieves a customer.',
      inputSchema: strict({ customerId }, 'customerId'),
      annotations: reads,
      /** @param {{ customerId: string }} args */
      run: ({ customerId }) => ok(findCustomer(customerId)),
    },
    {
      name: 'listCustomers',
      description: 'Lists customers, newest first. Deleted customers are not included.',
      inputSchema: strict({
        pageSize: { type: 'integer', minimum: 1, maximum: 50, default: 25 },
        cursor: { type: 'string', description: 'nextCursor of the previous page' },
      }),
      annotations: reads,
      /** @param {{ pageSize?: number, cursor?: string }} args */
      run({ pageSize = 25, cursor }) {
        const all = (bug('deleted-still-listed') ? state.customers : live()).toReversed();
        const previous = all.findIndex(({ id }) => btoa(id) === cursor);
        if (cursor && previous < 0) refuse('cursor is not valid');
        const start = previous + (cursor && bug('cursor-repeats') ? 0 : 1);
        const items = all.slice(start, start + pageSize).map(({ id, name, email }) => ({ id, name, email }));
        const last = items.at(-1);
        return ok({ items, nextCursor: last && start + pageSize < all.length ? btoa(last.id) : null });
      },
    },
    {
      name: 'updateCustomer',
      description: 'Applies a partial update to a customer.',
      inputSchema: strict({ customerId, changes: strict(fields) }, 'customerId', 'changes'),
      annotations: { ...writes, idempotentHint: true },
      /** @param {{ customerId: string, changes: Partial<Fields> }} args */
      run({ customerId, changes }) {
        const customer = findCustomer(customerId);
        if (changes.email) changes.email = freeEmail(changes.email, customer);
        if (bug('opt-out-ignored') && !changes.newsletter) delete changes.newsletter;
        if (bug('update-drops-address')) changes.address ??= null;
        return ok(Object.assign(customer, changes));
      },
    },
    {
      name: 'deleteCustomer',
      description: 'Deletes a customer who has no orders.',
      inputSchema: strict({ customerId }, 'customerId'),
      annotations: destroys,
      /** @param {{ customerId: string }} args */
      run({ customerId }) {
        const customer = findCustomer(customerId);
        if (state.orders.some((order) => order.customerId === customerId)) refuse('Customer still has orders');
        customer.deletedAt = new Date().toISOString();
        return ok(null);
      },
    },
    {
      name: 'placeOrder',
      description:
        'Creates a pending order for an existing customer. totalCents is the sum of quantity × unitPriceCents.',
      inputSchema: strict(
        { customerId, lines: { type: 'array', items: line, minItems: 1, maxItems: 20 } },
        'customerId',
        'lines',
      ),
      annotations: writes,
      flaws: [bug('zero-quantity') && enforce('lines.quantity.minimum', 0)],
      /** @param {{ customerId: string, lines: Line[] }} args */
      async run({ customerId, lines }) {
        if (!bug('unknown-customer')) findCustomer(customerId);
        const number = lastOrder + 1;
        if (bug('same-order-id')) await delay(5);
        lastOrder = number;
        const totalCents = lines.reduce(
          (sum, l) => sum + l.unitPriceCents * (bug('total-skips-quantity') ? 1 : l.quantity),
          0,
        );
        const order = { id: `ord_${number}`, customerId, lines, totalCents, status: 'pending' };
        state.orders.push(order);
        return ok(order);
      },
    },
    {
      name: 'getOrder',
      description: 'Retrieves an order.',
      inputSchema: strict({ orderId }, 'orderId'),
      annotations: reads,
      /** @param {{ orderId: string }} args */
      run: ({ orderId }) => ok(findOrder(orderId)),
    },
    {
      name: 'listOrders',
      description: 'Lists orders, optionally filtered by customer or status.',
      inputSchema: strict({ customerId, status: { type: 'string', enum: ['pending', 'shipped'] } }),
      annotations: reads,
      /** @param {{ customerId?: string, status?: string }} args */
      run({ customerId, status }) {
        const items = state.orders
          .filter((order) => !customerId || order.customerId === customerId)
          .filter((order) => !status || bug('status-filter-ignored') || order.status === status);
        return ok({ items, count: items.length });
      },
    },
    {
      name: 'markOrderShipped',
      description: 'Records that a pending order has shipped.',
      inputSchema: strict({ orderId, trackingNumber: text }, 'orderId', 'trackingNumber'),
      annotations: writes,
      /** @param {{ orderId: string, trackingNumber: string }} args */
      run({ orderId, trackingNumber }) {
        const order = findOrder(orderId);
        if (order.status !== 'pending') refuse(`Order ${orderId} has already shipped`);
        return ok(Object.assign(order, { status: 'shipped', trackingNumber }));
      },
    },
    {
      name: 'deleteOrder',
      description: 'Deletes an order in any status.',
      inputSchema: strict({ orderId }, 'orderId'),
      annotations: destroys,
      /** @param {{ orderId: string }} args */
      run({ orderId }) {
        const doomed = findOrder(orderId);
        state.orders = state.orders.filter((order) =>
          bug('delete-takes-siblings') ? order.customerId !== doomed.customerId : order !== doomed,
        );
        return ok(null);
      },
    },
  ],
});
