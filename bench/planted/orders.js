// A web shop: JSON in a { success, data } envelope, camelCase, annotations.
// Legitimate: an order keeps the prices at which it was placed; cancelling restocks, refunding does not.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'price-as-text': 'listProducts: sortBy price compares the prices as text',
  'active-false': 'updateProduct: active false is ignored',
  'reprices-orders': 'updateProduct: a new price rewrites the lines and totals of existing orders',
  'partial-reservation': 'createOrder: when a later line is refused, the stock of the earlier lines stays deducted',
  'fractional-quantity': 'createOrder: a quantity that is not a whole number is accepted',
  'total-unfiltered': 'listOrders: totalCount counts all orders, whatever the filters',
  'discount-stacks': 'applyDiscount: a second discount is added to the first instead of replacing it',
  'ship-unpaid': 'shipOrder: a pending order can be shipped without being paid',
  'no-restock': 'cancelOrder: the stock is not given back',
  'refund-twice': 'refundOrder: a refunded order can be refunded again, doubling refundedAmount',
});

/** @typedef {{ id: string, name: string, price: number, stock: number, active: boolean }} Product */
/** @typedef {{ id: string, fullName: string, email: string }} Customer */
/** @typedef {{ productId: string, quantity: number, unitPrice: number }} Line */
/** @typedef {{ id: string, customerId: string, status: string, lines: Line[], discountPercent: number, trackingNumber: string | null, refundedAmount: number }} Order */

/** @type {{ products: Product[], customers: Customer[], orders: Order[] }} */
const db = {
  products: [
    { id: 'prod_1001', name: 'Enamel mug', price: 9.5, stock: 40, active: true },
    { id: 'prod_1002', name: 'Wool blanket', price: 120, stock: 6, active: true },
  ],
  customers: [{ id: 'cus_1003', fullName: 'Tomasz Wrona', email: 'tomasz@example.com' }],
  orders: [
    {
      id: 'ord_1004',
      customerId: 'cus_1003',
      status: 'paid',
      lines: [{ productId: 'prod_1001', quantity: 2, unitPrice: 9.5 }],
      discountPercent: 0,
      trackingNumber: null,
      refundedAmount: 0,
    },
  ],
};
let sequence = 1004;

/** @template {{ id: string }} T @param {T[]} table @param {string} id */
const byId = (table, id) => table.find((row) => row.id === id) ?? refuse(`No such record: ${id}`);
/** @template T @param {T[]} table @param {T} row */
const insert = (table, row) => {
  table.push(row);
  return row;
};
/** @param {number} value */
const money = (value) => Math.round(value * 100) / 100;

/** @param {Order} order */
function toDto(order) {
  const subtotal = money(order.lines.reduce((sum, line) => sum + line.quantity * line.unitPrice, 0));
  const discountAmount = money((subtotal * order.discountPercent) / 100);
  return { ...order, subtotal, discountAmount, total: money(subtotal - discountAmount) };
}

/** @param {string} orderId @param {(string | false)[]} allowed */
function orderIn(orderId, ...allowed) {
  const order = byId(db.orders, orderId);
  return allowed.includes(order.status) ? order : refuse(`Not allowed while the order is ${order.status}`);
}

/**
 * @param {string} name
 * @param {'query' | 'command' | 'destructive'} kind
 * @param {string} description
 * @param {import('./kit.js').Schema} inputSchema
 * @param {(args: any) => unknown} handler
 * @param {(import('./kit.js').Flaw | false)[]} flaws
 */
const endpoint = (name, kind, description, inputSchema, handler, ...flaws) => ({
  name,
  description,
  inputSchema,
  annotations: { readOnlyHint: kind === 'query', destructiveHint: kind === 'destructive' },
  flaws,
  run: (/** @type {unknown} */ args) => ({ success: true, data: handler(args) }),
});

const ref = { type: 'string', minLength: 1 };
const orderRef = object({ orderId: ref }, 'orderId');
const productInput = {
  name: { type: 'string', minLength: 1, maxLength: 120 },
  price: { type: 'number', minimum: 0, maximum: 100000 },
  stock: { type: 'integer', minimum: 0, maximum: 1000000 },
  active: { type: 'boolean', description: 'Inactive products cannot be ordered. New products are active by default.' },
};
const lineInput = object(
  { productId: ref, quantity: { type: 'integer', minimum: 1, maximum: 1000 } },
  'productId',
  'quantity',
);

const catalog = [
  endpoint(
    'createProduct',
    'command',
    'Creates a product.',
    object(productInput, 'name', 'price', 'stock'),
    ({ name, price, stock, active = true }) =>
      insert(db.products, { id: `prod_${++sequence}`, name, price, stock, active }),
  ),
  endpoint(
    'getProduct',
    'query',
    'Returns a product with its current stock.',
    object({ productId: ref }, 'productId'),
    ({ productId }) => byId(db.products, productId),
  ),
  endpoint(
    'listProducts',
    'query',
    'Lists all products, active or not, in ascending order of sortBy (creation order if omitted).',
    object({ sortBy: { type: 'string', enum: ['price', 'stock'] } }),
    (/** @type {{ sortBy?: 'price' | 'stock' }} */ { sortBy }) => {
      const items = [...db.products];
      if (sortBy === 'price' && bug('price-as-text')) items.sort((a, b) => `${a.price}`.localeCompare(`${b.price}`));
      else if (sortBy) items.sort((a, b) => a[sortBy] - b[sortBy]);
      return { items, totalCount: items.length };
    },
  ),
  endpoint(
    'updateProduct',
    'command',
    'Patches the given fields of a product. Existing orders keep their prices.',
    object({ productId: ref, ...productInput }, 'productId'),
    ({ productId, name, price, stock, active }) => {
      const product = byId(db.products, productId);
      product.name = name ?? product.name;
      product.price = price ?? product.price;
      product.stock = stock ?? product.stock;
      product.active = bug('active-false') ? active || product.active : (active ?? product.active);
      if (bug('reprices-orders')) {
        for (const line of db.orders.flatMap((o) => o.lines))
          if (line.productId === productId) line.unitPrice = product.price;
      }
      return product;
    },
  ),
  endpoint(
    'createCustomer',
    'command',
    'Creates a customer.',
    object(
      { fullName: { type: 'string', minLength: 1, maxLength: 100 }, email: { type: 'string', format: 'email' } },
      'fullName',
      'email',
    ),
    ({ fullName, email }) => insert(db.customers, { id: `cus_${++sequence}`, fullName, email }),
  ),
  endpoint('listCustomers', 'query', 'Lists all customers.', object({}), () => ({
    items: db.customers,
    totalCount: db.customers.length,
  })),
];

const ordering = [
  endpoint(
    'createOrder',
    'command',
    'Places a pending order and deducts its stock. All or nothing: fails if any line is unavailable.',
    object(
      { customerId: ref, lines: { type: 'array', minItems: 1, maxItems: 20, items: lineInput } },
      'customerId',
      'lines',
    ),
    (/** @type {Order} */ { customerId, lines: wanted }) => {
      byId(db.customers, customerId);
      const working = bug('partial-reservation') ? db.products : structuredClone(db.products);
      const lines = wanted.map(({ productId, quantity }) => {
        const product = byId(working, productId);
        if (!product.active) refuse(`${productId} is inactive`);
        if (product.stock < quantity) refuse(`Insufficient stock for ${productId}: ${product.stock} left`);
        product.stock -= quantity;
        return { productId, quantity, unitPrice: product.price };
      });
      db.products = working;
      return toDto(
        insert(db.orders, {
          id: `ord_${++sequence}`,
          customerId,
          status: 'pending',
          lines,
          discountPercent: 0,
          trackingNumber: null,
          refundedAmount: 0,
        }),
      );
    },
    bug('fractional-quantity') && skip('lines.quantity.type'),
  ),
  endpoint(
    'getOrder',
    'query',
    'Returns an order with its lines and totals, rounded to cents.',
    orderRef,
    ({ orderId }) => toDto(byId(db.orders, orderId)),
  ),
  endpoint(
    'listOrders',
    'query',
    'Lists orders, newest first. totalCount is the number of matches before paging.',
    object({
      customerId: ref,
      status: { type: 'string', enum: ['pending', 'paid', 'shipped', 'cancelled', 'refunded'] },
      limit: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
      offset: { type: 'integer', minimum: 0, default: 0 },
    }),
    ({ customerId, status, limit = 20, offset = 0 }) => {
      const matches = db.orders
        .filter((o) => (!customerId || o.customerId === customerId) && (!status || o.status === status))
        .reverse();
      const totalCount = (bug('total-unfiltered') ? db.orders : matches).length;
      return {
        items: matches.slice(offset, offset + limit).map(toDto),
        totalCount,
        hasMore: offset + limit < matches.length,
      };
    },
  ),
  endpoint(
    'applyDiscount',
    'command',
    'Sets the discount of a pending order, replacing any earlier one. 0 removes it.',
    object(
      { orderId: ref, discountPercent: { type: 'number', minimum: 0, maximum: 100 } },
      'orderId',
      'discountPercent',
    ),
    ({ orderId, discountPercent }) => {
      const order = orderIn(orderId, 'pending');
      order.discountPercent = discountPercent + (bug('discount-stacks') ? order.discountPercent : 0);
      return toDto(order);
    },
  ),
  endpoint('payOrder', 'command', 'Marks a pending order as paid.', orderRef, ({ orderId }) =>
    toDto(Object.assign(orderIn(orderId, 'pending'), { status: 'paid' })),
  ),
  endpoint(
    'shipOrder',
    'command',
    'Marks a paid order as shipped. Only paid orders can be shipped.',
    object({ orderId: ref, trackingNumber: { type: 'string', minLength: 1, maxLength: 40 } }, 'orderId'),
    ({ orderId, trackingNumber = null }) =>
      toDto(
        Object.assign(orderIn(orderId, 'paid', bug('ship-unpaid') && 'pending'), { status: 'shipped', trackingNumber }),
      ),
  ),
  endpoint(
    'cancelOrder',
    'destructive',
    'Cancels a pending order and returns its items to stock.',
    orderRef,
    ({ orderId }) => {
      const order = orderIn(orderId, 'pending');
      if (!bug('no-restock')) for (const line of order.lines) byId(db.products, line.productId).stock += line.quantity;
      return toDto(Object.assign(order, { status: 'cancelled' }));
    },
  ),
  endpoint(
    'refundOrder',
    'destructive',
    'Refunds a paid or shipped order in full, once. Stock is not affected.',
    orderRef,
    ({ orderId }) => {
      const order = orderIn(orderId, 'paid', 'shipped', bug('refund-twice') && 'refunded');
      order.refundedAmount = money(order.refundedAmount + toDto(order).total);
      return toDto(Object.assign(order, { status: 'refunded' }));
    },
  ),
];

serve({
  name: 'shop-api',
  state: db,
  errorBody: (message) => ({ success: false, error: { message } }),
  tools: [...catalog, ...ordering],
});
