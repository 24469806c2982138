// Stock kept in a front shop and a back store.
import { refuse, serve } from '../../../../bench/planted/kit.js';
import {
  add,
  array,
  by,
  choice,
  DESTROY,
  drop,
  EDIT,
  finder,
  ID,
  int,
  or,
  READ,
  shape,
  str,
  tool,
  WRITE,
} from './long-forms.js';

const state = {
  products: [
    { sku: 'TAPE-48', name: 'Packing tape', reorder_level: 20, shop: 6, store: 60 },
    { sku: 'BOX-M', name: 'Medium box', reorder_level: 50, shop: 10, store: 15 },
  ],
};
const sku = { type: 'string', pattern: '^[A-Za-z0-9-]{2,24}$', description: 'Case-insensitive; stored in upper case' },
  place = choice('shop', 'store'),
  quantity = int(1, 10000);
const lookup = finder(state.products, 'sku', (k) => `Unknown SKU ${k}`),
  product = (k) => lookup(k.toUpperCase());
const view = (p) => ({ ...p, on_hand: p.shop + p.store });
const count = { type: 'integer' },
  Product = shape({ sku: ID, name: ID, reorder_level: count, shop: count, store: count, on_hand: count }),
  Products = shape({ products: array(Product) });
const enough = (p, where, n) => p[where] >= n || refuse(`Only ${p[where]} of ${p.sku} in the ${where}`);
serve({
  name: 'warehouse',
  state,
  rpcErrors: true,
  tools: [
    tool(
      'create_product',
      'Create a product under a new SKU, with no stock.',
      WRITE,
      { sku, name: str(100), reorder_level: or(int(0, 10000), 0) },
      (a) => {
        const key = a.sku.toUpperCase();
        if (state.products.some((p) => p.sku === key)) refuse(`SKU ${key} already exists`);
        return view(add(state.products, { sku: key, name: a.name, reorder_level: a.reorder_level, shop: 0, store: 0 }));
      },
      Product,
    ),
    tool('get_product', 'Get a product and its stock.', READ, { sku }, (a) => view(product(a.sku)), Product),
    tool(
      'list_products',
      'List all products, ascending by the chosen field.',
      READ,
      { sort: or(choice('sku', 'name', 'on_hand'), 'sku') },
      (a) => ({ products: state.products.map(view).sort(by(a.sort)) }),
      Products,
    ),
    tool(
      'update_product',
      'Change name or reorder level.',
      EDIT,
      { sku, 'name?': str(100), 'reorder_level?': int(0, 10000) },
      ({ sku, ...c }) => view(Object.assign(product(sku), c)),
      Product,
    ),
    tool(
      'receive_delivery',
      'Book a delivery into the store. All lines are booked or none; repeated SKUs add up.',
      WRITE,
      { lines: array(shape({ sku, quantity }), 1, 25) },
      (a) => {
        const found = a.lines.map((l) => product(l.sku));
        found.forEach((p, i) => {
          p.store += a.lines[i].quantity;
        });
        return { products: [...new Set(found)].map(view) };
      },
      Products,
    ),
    tool(
      'transfer_stock',
      'Move stock to the given place from the other one.',
      WRITE,
      { sku, to: place, quantity },
      (a) => {
        const p = product(a.sku),
          from = a.to === 'shop' ? 'store' : 'shop';
        enough(p, from, a.quantity);
        p[from] -= a.quantity;
        p[a.to] += a.quantity;
        return view(p);
      },
      Product,
    ),
    tool(
      'issue_stock',
      'Take stock out. It never goes negative.',
      DESTROY,
      { sku, quantity, from: or(place, 'store') },
      (a) => {
        const p = product(a.sku);
        enough(p, a.from, a.quantity);
        p[a.from] -= a.quantity;
        return view(p);
      },
      Product,
    ),
    tool(
      'reorder_report',
      'Products whose stock on hand is below their reorder level.',
      READ,
      {},
      () => ({ products: state.products.map(view).filter((p) => p.on_hand < p.reorder_level) }),
      Products,
    ),
    tool(
      'delete_product',
      'Delete a product that has no stock left.',
      DESTROY,
      { sku },
      (a) => {
        const p = product(a.sku);
        if (p.shop + p.store) refuse('Stock remains');
        return { deleted: drop(state.products, p).sku };
      },
      shape({ deleted: ID }),
    ),
  ],
});
