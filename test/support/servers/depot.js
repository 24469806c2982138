// A depot whose orders use up stock, share ids with its products and cannot be deleted.
import { plant, refuse, serve } from '../../../bench/planted/kit.js';

const bug = plant({
  ghost: 'cancel_order changes nothing',
  search: 'search_products folds the case of the query alone',
});
const products = [{ id: 1, sku: 'BOLT', name: 'Bolt', stock: 9 }];
const orders = Array.from({ length: 40 }, (_, i) => ({ id: i + 1, productId: 1, quantity: 1 }));
let lastProduct = 1;

const TEXT = { type: 'string', minLength: 1 };
const COUNT = { type: 'integer', minimum: 1 };

/** @type {<T extends { id: number }>(records: T[], id: number) => T} */
const find = (records, id) => records.find((record) => record.id === id) ?? refuse(`Record ${id} not found`);

/**
 * @param {string} name
 * @param {string} description
 * @param {Record<string, import('../../../bench/planted/kit.js').Schema>} properties
 * @param {(args: { id: number, productId: number, orderId: number, quantity: number, sku: string, name: string, query: string }) => unknown} run
 */
function tool(name, description, properties, run) {
  return { name, description, inputSchema: { type: 'object', properties, required: Object.keys(properties) }, run };
}

serve({
  name: 'depot',
  state: { products, orders },
  tools: [
    tool('list_products', 'List products', {}, () => products),
    tool('get_product', 'Get a product', { id: COUNT }, ({ id }) => find(products, id)),
    tool('search_products', 'Search products by name (case-insensitive)', { query: TEXT }, ({ query }) =>
      products.filter(({ name }) => (bug('search') ? name : name.toLowerCase()).includes(query.toLowerCase())),
    ),
    tool('create_product', 'Create a product', { sku: TEXT, name: TEXT }, ({ sku, name }) => {
      products.push({ id: ++lastProduct, sku: sku.toUpperCase(), name, stock: 3 });
      return products.at(-1);
    }),
    tool('delete_product', 'Delete a product', { id: COUNT }, ({ id }) =>
      products.splice(products.indexOf(find(products, id)), 1),
    ),
    tool('place_order', 'Place an order', { productId: COUNT, quantity: COUNT }, ({ productId, quantity }) => {
      const product = find(products, productId);
      if (quantity > product.stock) refuse('Insufficient stock');
      product.stock -= quantity;
      orders.push({ id: orders.length + 1, productId, quantity });
      return orders.at(-1);
    }),
    tool('get_order', 'Get an order', { orderId: COUNT }, ({ orderId }) => find(orders, orderId)),
    tool('list_orders', 'List orders', {}, () => orders),
    tool('cancel_order', 'Cancel an order', { orderId: COUNT }, ({ orderId }) =>
      Object.assign(find(orders, orderId), bug('ghost') ? {} : { cancelled: true }),
    ),
  ],
});
