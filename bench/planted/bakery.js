// A bakery's products, stock, customers and orders: JSON in an { ok, data } envelope, prefixed ids, annotations.
// Legitimate: emails are lower-cased and unique; an order keeps its prices; what an order refers to cannot be deleted.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'vegan-false-ignored': 'list_products: vegan=false lists every product',
  'price-resets-stock': 'update_product: a new price sets the stock to 0',
  'cannot-empty': 'adjust_stock: an adjustment to exactly 0 is refused',
  'email-case': 'create_customer: an email that is taken is accepted when it has capitals',
  'orphan-orders': 'delete_customer: a customer with orders is deleted and the orders point at nobody',
  'partial-reservation': 'place_order: stock of earlier items is taken although a later item gets the order refused',
  'quantity-not-in-total': 'place_order: the total counts each item once, whatever its quantity',
  'no-restock': 'cancel_order: the stock is not given back',
});

/** @typedef {{ id: string, name: string, price_cents: number, vegan: boolean, stock: number }} Product */
/** @typedef {{ id: string, name: string, email: string }} Customer */
/** @typedef {{ product_id: string, quantity: number }} Wanted */
/** @typedef {Wanted & { price_cents: number }} Item */
/** @typedef {{ id: string, customer_id: string, status: string, items: Item[], total_cents: number }} Order */

/** @type {{ products: Product[], customers: Customer[], orders: Order[] }} */
const state = {
  products: [
    { id: 'prod_k2a1', name: 'Sourdough loaf', price_cents: 520, vegan: true, stock: 14 },
    { id: 'prod_k2b7', name: 'Butter croissant', price_cents: 240, vegan: false, stock: 36 },
  ],
  customers: [{ id: 'cus_k2c4', name: 'Ines Duarte', email: 'ines@example.org' }],
  orders: [
    {
      id: 'ord_k2d9',
      customer_id: 'cus_k2c4',
      status: 'open',
      items: [{ product_id: 'prod_k2a1', quantity: 2, price_cents: 520 }],
      total_cents: 1040,
    },
  ],
};

let tick = 940000;
/** @param {string} prefix */
const newId = (prefix) => `${prefix}_${(++tick).toString(36)}`;
/** @param {unknown} data */
const ok = (data) => ({ ok: true, data });
/** @template {{ id: string }} T @param {T[]} rows @param {string} id */
const byId = (rows, id) => rows.find((row) => row.id === id) ?? refuse(`not_found: nothing has the id '${id}'`);

/** @param {string} id @param {string} status */
function close(id, status) {
  const order = byId(state.orders, id);
  if (order.status !== 'open') refuse(`conflict: the order is already ${order.status}`);
  return Object.assign(order, { status });
}

const query = { readOnlyHint: true };
const command = { destructiveHint: false };
const danger = { destructiveHint: true };
const id = { type: 'string', minLength: 1 };
const name = { type: 'string', minLength: 1, maxLength: 64 };
const vegan = { type: 'boolean' };
const product = { name, price_cents: { type: 'integer', minimum: 0, maximum: 50000 }, vegan };
const item = object(
  { product_id: id, quantity: { type: 'integer', minimum: 1, maximum: 200 } },
  'product_id',
  'quantity',
);

serve({
  name: 'bakery',
  state,
  errorBody: (message) => ({ ok: false, error: { message } }),
  tools: [
    {
      name: 'create_product',
      description: 'Add a product to the range',
      inputSchema: object({ ...product, stock: { type: 'integer', minimum: 0, maximum: 9999 } }, 'name', 'price_cents'),
      annotations: command,
      /** @param {{ name: string, price_cents: number, vegan?: boolean, stock?: number }} args */
      run({ name, price_cents, vegan = false, stock = 0 }) {
        state.products.push({ id: newId('prod'), name, price_cents, vegan, stock });
        return ok(state.products.at(-1));
      },
    },
    {
      name: 'list_products',
      description: 'List products with their stock; vegan picks only vegan (true) or only non-vegan (false) ones',
      inputSchema: object({ vegan }),
      annotations: query,
      /** @param {{ vegan?: boolean }} args */
      run({ vegan }) {
        const everything = bug('vegan-false-ignored') ? !vegan : vegan === undefined;
        return ok(state.products.filter((p) => everything || p.vegan === vegan));
      },
    },
    {
      name: 'update_product',
      description: 'Patch the name, price or vegan flag of a product',
      inputSchema: object({ product_id: id, ...product }, 'product_id'),
      annotations: { ...command, idempotentHint: true },
      /** @param {{ product_id: string } & Partial<Product>} args */
      run({ product_id, name, price_cents, vegan }) {
        const p = byId(state.products, product_id);
        Object.assign(p, { name: name ?? p.name, price_cents: price_cents ?? p.price_cents, vegan: vegan ?? p.vegan });
        if (bug('price-resets-stock') && price_cents !== undefined) p.stock = 0;
        return ok(p);
      },
    },
    {
      name: 'delete_product',
      description: 'Delete a product that is on no order',
      inputSchema: object({ product_id: id }, 'product_id'),
      annotations: danger,
      /** @param {{ product_id: string }} args */
      run({ product_id }) {
        const gone = byId(state.products, product_id);
        const ordered = state.orders.some((o) => o.items.some((i) => i.product_id === product_id));
        if (ordered) refuse('conflict: the product is on an order');
        state.products = state.products.filter((p) => p !== gone);
        return ok({ id: product_id, deleted: true });
      },
    },
    {
      name: 'adjust_stock',
      description: 'Add to the stock, or take from it with a negative delta. Stock cannot go below 0',
      inputSchema: object(
        { product_id: id, delta: { type: 'integer', minimum: -9999, maximum: 9999 } },
        'product_id',
        'delta',
      ),
      annotations: command,
      /** @param {{ product_id: string, delta: number }} args */
      run({ product_id, delta }) {
        const p = byId(state.products, product_id);
        if (p.stock + delta < (bug('cannot-empty') ? 1 : 0)) refuse(`out_of_stock: only ${p.stock} left`);
        p.stock += delta;
        return ok(p);
      },
    },
    {
      name: 'create_customer',
      description: 'Register a customer. The email is stored in lower case and must be unique',
      inputSchema: object({ name, email: { type: 'string', format: 'email' } }, 'name', 'email'),
      annotations: command,
      /** @param {{ name: string, email: string }} args */
      run({ name, email }) {
        const key = bug('email-case') ? email : email.toLowerCase();
        if (state.customers.some((c) => c.email === key)) refuse('conflict: that email is already registered');
        state.customers.push({ id: newId('cus'), name, email: email.toLowerCase() });
        return ok(state.customers.at(-1));
      },
    },
    {
      name: 'list_customers',
      description: 'List all customers',
      inputSchema: object({}),
      annotations: query,
      run: () => ok(state.customers),
    },
    {
      name: 'delete_customer',
      description: 'Delete a customer who has never ordered',
      inputSchema: object({ customer_id: id }, 'customer_id'),
      annotations: danger,
      /** @param {{ customer_id: string }} args */
      run({ customer_id }) {
        const gone = byId(state.customers, customer_id);
        const ordered = state.orders.some((o) => o.customer_id === customer_id);
        if (ordered && !bug('orphan-orders')) refuse('conflict: the customer has orders');
        state.customers = state.customers.filter((c) => c !== gone);
        return ok({ id: customer_id, deleted: true });
      },
    },
    {
      name: 'place_order',
      description: 'Place an order at current prices and take its items from stock, all or nothing',
      inputSchema: object(
        { customer_id: id, items: { type: 'array', items: item, minItems: 1, maxItems: 20 } },
        'customer_id',
        'items',
      ),
      annotations: command,
      /** @param {{ customer_id: string, items: Wanted[] }} args */
      run({ customer_id, items: wanted }) {
        byId(state.customers, customer_id);
        const shelf = bug('partial-reservation') ? state.products : structuredClone(state.products);
        const items = wanted.map(({ product_id, quantity }) => {
          const p = byId(shelf, product_id);
          if (p.stock < quantity) refuse(`out_of_stock: only ${p.stock} left of ${p.name}`);
          p.stock -= quantity;
          return { product_id, quantity, price_cents: p.price_cents };
        });
        state.products = shelf;
        const total_cents = items.reduce(
          (n, i) => n + i.price_cents * (bug('quantity-not-in-total') ? 1 : i.quantity),
          0,
        );
        state.orders.push({ id: newId('ord'), customer_id, status: 'open', items, total_cents });
        return ok(state.orders.at(-1));
      },
    },
    {
      name: 'get_order',
      description: 'Fetch one order',
      inputSchema: object({ order_id: id }, 'order_id'),
      annotations: query,
      /** @param {{ order_id: string }} args */
      run: ({ order_id }) => ok(byId(state.orders, order_id)),
    },
    {
      name: 'list_orders',
      description: 'List orders, oldest first',
      inputSchema: object({ customer_id: id, status: { type: 'string', enum: ['open', 'collected', 'cancelled'] } }),
      annotations: query,
      /** @param {{ customer_id?: string, status?: string }} args */
      run: ({ customer_id, status }) =>
        ok(
          state.orders.filter(
            (o) => (!customer_id || o.customer_id === customer_id) && (!status || o.status === status),
          ),
        ),
    },
    {
      name: 'collect_order',
      description: 'Mark an open order as collected',
      inputSchema: object({ order_id: id }, 'order_id'),
      annotations: command,
      /** @param {{ order_id: string }} args */
      run: ({ order_id }) => ok(close(order_id, 'collected')),
    },
    {
      name: 'cancel_order',
      description: 'Cancel an open order and put its items back in stock',
      inputSchema: object({ order_id: id }, 'order_id'),
      annotations: danger,
      /** @param {{ order_id: string }} args */
      run({ order_id }) {
        const order = close(order_id, 'cancelled');
        if (!bug('no-restock')) for (const i of order.items) byId(state.products, i.product_id).stock += i.quantity;
        return ok(order);
      },
    },
  ],
});
