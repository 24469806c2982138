// A web shop's stock and orders, with workflow and totals: enveloped JSON, dotted names, chosen SKUs and returned numbers, some annotations.
// Legitimate: stock is taken at checkout, not in the cart; a line keeps the price it was first added at; shipping is free from 5000 cents.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'merge-overwrites-quantity':
    'order.add_item: adding a SKU that is already in the cart replaces its quantity instead of adding to it',
  'shipping-sticks-free': 'order.remove_item: shipping stays free after the subtotal has dropped below the threshold',
  oversell: 'order.checkout: more than is in stock can be ordered, and stock goes negative',
  'partial-reservation': 'order.checkout: a checkout refused for a later line keeps the stock taken for earlier lines',
  'cancel-no-restock': 'order.cancel: stock is not put back',
  'cancel-shipped': 'order.cancel: a shipped order can be cancelled',
  'price-rewrites-orders':
    'product.update: a new price changes the lines and totals of orders that were already placed',
  'tracking-lost': 'order.ship: the tracking code is in the reply but is not stored',
});

/** @typedef {{ sku: string, name: string, price_cents: number, stock: number }} Product */
/** @typedef {{ sku: string, quantity: number, unit_price_cents: number }} Line */
/** @typedef {{ order_id: number, customer: string, status: string, items: Line[], shipping_cents: number, tracking_code: string | null }} Order */

/** @type {{ products: Product[], orders: Order[] }} */
const state = {
  products: [
    { sku: 'TEA-SENCHA', name: 'Sencha, 100 g', price_cents: 890, stock: 40 },
    { sku: 'POT-IRON', name: 'Cast iron teapot', price_cents: 5900, stock: 6 },
  ],
  orders: [
    {
      order_id: 7001,
      customer: 'Hana Novak',
      status: 'paid',
      items: [{ sku: 'TEA-SENCHA', quantity: 2, unit_price_cents: 890 }],
      shipping_cents: 495,
      tracking_code: null,
    },
  ],
};
let lastOrder = 7001;

const READ = { readOnlyHint: true };
const sku = { type: 'string', minLength: 1, maxLength: 40 };
const order_id = { type: 'integer' };
const name = { type: 'string', minLength: 1, maxLength: 100 };
const fields = {
  name,
  price_cents: { type: 'integer', minimum: 1, maximum: 1000000 },
  stock: { type: 'integer', minimum: 0, maximum: 100000 },
};

/** @param {unknown} result */
const ok = (result) => structuredClone({ ok: true, result });
/** @param {string} key */
const product = (key) => state.products.find((p) => p.sku === key) ?? refuse(`unknown sku ${key}`);
/** @param {number} id @param {(string | false)[]} allowed */
function order(id, ...allowed) {
  const o = state.orders.find((x) => x.order_id === id) ?? refuse(`unknown order ${id}`);
  return allowed.length && !allowed.includes(o.status) ? refuse(`not possible in status ${o.status}`) : o;
}
/** @param {Order} o */
function view(o) {
  const items = o.items.map((l) => ({ ...l, line_total_cents: l.quantity * l.unit_price_cents }));
  const subtotal_cents = items.reduce((sum, l) => sum + l.line_total_cents, 0);
  return { ...o, items, subtotal_cents, total_cents: subtotal_cents + o.shipping_cents };
}
/** @param {Order} o */
const shipping = (o) => (o.items.length && view(o).subtotal_cents < 5000 ? 495 : 0);

serve({
  name: 'webshop',
  state,
  errorBody: (error) => ({ ok: false, error }),
  tools: [
    {
      name: 'product.create',
      description: 'New product with a unique SKU.',
      inputSchema: object({ sku, ...fields }, 'sku', 'name', 'price_cents', 'stock'),
      /** @param {Product} args */
      run({ sku, name, price_cents, stock }) {
        if (state.products.some((p) => p.sku === sku)) refuse(`sku ${sku} exists`);
        state.products.push({ sku, name, price_cents, stock });
        return ok(product(sku));
      },
    },
    {
      name: 'product.list',
      description: 'All products with price and stock.',
      inputSchema: object({}),
      annotations: READ,
      run: () => ok(state.products),
    },
    {
      name: 'product.update',
      description: 'Set name, price or stock. Existing order lines keep their price.',
      inputSchema: object({ sku, ...fields }, 'sku'),
      /** @param {{ sku: string } & Partial<Product>} args */
      run(args) {
        const p = product(args.sku);
        const { name = p.name, price_cents = p.price_cents, stock = p.stock } = args;
        if (bug('price-rewrites-orders'))
          for (const l of state.orders.flatMap((o) => o.items)) if (l.sku === p.sku) l.unit_price_cents = price_cents;
        return ok(Object.assign(p, { name, price_cents, stock }));
      },
    },
    {
      name: 'order.create',
      description: 'New empty order. Flow: cart > placed > paid > shipped.',
      inputSchema: object({ customer: name }, 'customer'),
      /** @param {{ customer: string }} args */
      run({ customer }) {
        state.orders.push({
          order_id: ++lastOrder,
          customer,
          status: 'cart',
          items: [],
          shipping_cents: 0,
          tracking_code: null,
        });
        return ok(view(order(lastOrder)));
      },
    },
    {
      name: 'order.get',
      description: 'Order with totals. Shipping is 495 cents; free if empty or from a subtotal of 5000.',
      inputSchema: object({ order_id }, 'order_id'),
      annotations: READ,
      /** @param {{ order_id: number }} args */
      run: ({ order_id }) => ok(view(order(order_id))),
    },
    {
      name: 'order.list',
      description: 'Orders, optionally by status.',
      inputSchema: object({ status: { type: 'string', enum: ['cart', 'placed', 'paid', 'shipped', 'cancelled'] } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run: ({ status }) => ok(state.orders.filter((o) => !status || o.status === status).map(view)),
    },
    {
      name: 'order.add_item',
      description: 'Add to a cart. A SKU already in it has its quantity increased.',
      inputSchema: object(
        { order_id, sku, quantity: { type: 'integer', minimum: 1, maximum: 100, default: 1 } },
        'order_id',
        'sku',
      ),
      /** @param {{ order_id: number, sku: string, quantity?: number }} args */
      run({ order_id, sku, quantity = 1 }) {
        const o = order(order_id, 'cart');
        const line = o.items.find((l) => l.sku === sku);
        if (line) line.quantity = quantity + (bug('merge-overwrites-quantity') ? 0 : line.quantity);
        else o.items.push({ sku, quantity, unit_price_cents: product(sku).price_cents });
        o.shipping_cents = shipping(o);
        return ok(view(o));
      },
    },
    {
      name: 'order.remove_item',
      description: 'Remove a whole line from a cart.',
      inputSchema: object({ order_id, sku }, 'order_id', 'sku'),
      /** @param {{ order_id: number, sku: string }} args */
      run({ order_id, sku }) {
        const o = order(order_id, 'cart');
        if (!o.items.some((l) => l.sku === sku)) refuse(`${sku} is not in the cart`);
        o.items = o.items.filter((l) => l.sku !== sku);
        if (o.shipping_cents || !bug('shipping-sticks-free')) o.shipping_cents = shipping(o);
        return ok(view(o));
      },
    },
    {
      name: 'order.checkout',
      description: 'Place a non-empty cart and deduct stock. Fails, changing nothing, if stock is short.',
      inputSchema: object({ order_id }, 'order_id'),
      /** @param {{ order_id: number }} args */
      run({ order_id }) {
        const o = order(order_id, 'cart');
        if (!o.items.length) refuse('the cart is empty');
        /** @param {Line} l */
        const check = (l) =>
          product(l.sku).stock >= (bug('oversell') ? 1 : l.quantity) || refuse(`not enough stock of ${l.sku}`);
        if (!bug('partial-reservation')) o.items.forEach(check);
        for (const l of o.items) if (check(l)) product(l.sku).stock -= l.quantity;
        return ok(view(Object.assign(o, { status: 'placed' })));
      },
    },
    {
      name: 'order.mark_paid',
      description: 'Mark a placed order as paid.',
      inputSchema: object({ order_id }, 'order_id'),
      /** @param {{ order_id: number }} args */
      run: ({ order_id }) => ok(view(Object.assign(order(order_id, 'placed'), { status: 'paid' }))),
    },
    {
      name: 'order.ship',
      description: 'Mark a paid order as shipped and save its tracking code.',
      inputSchema: object(
        { order_id, tracking_code: { type: 'string', minLength: 1, maxLength: 50 } },
        'order_id',
        'tracking_code',
      ),
      /** @param {{ order_id: number, tracking_code: string }} args */
      run({ order_id, tracking_code }) {
        const o = Object.assign(
          order(order_id, 'paid'),
          { status: 'shipped' },
          bug('tracking-lost') ? {} : { tracking_code },
        );
        return ok({ ...view(o), tracking_code });
      },
    },
    {
      name: 'order.cancel',
      description: 'Cancel an order that has not shipped. Deducted stock is put back.',
      inputSchema: object({ order_id }, 'order_id'),
      annotations: { destructiveHint: true },
      /** @param {{ order_id: number }} args */
      run({ order_id }) {
        const o = order(order_id, 'cart', 'placed', 'paid', bug('cancel-shipped') && 'shipped');
        if (o.status !== 'cart' && !bug('cancel-no-restock'))
          for (const l of o.items) product(l.sku).stock += l.quantity;
        return ok(view(Object.assign(o, { status: 'cancelled' })));
      },
    },
  ],
});
