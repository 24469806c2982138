// Keys chosen by the caller, batch tools, noun.verb names, JSON text.
// Legitimate oddities: keys are upper-cased, and unknown keys are passed over in silence.
import { setTimeout as delay } from 'node:timers/promises';
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'batch-drops-last': 'items.register loses the last item of a batch of several',
  'half-batch': 'items.register keeps the items that came before the one that it refuses',
  'duplicate-overwrites': 'items.register overwrites an item whose SKU is in use',
  'price-rounded': 'prices lose their fractions',
  'negative-quantity': 'items.register does not enforce the lowest quantity',
  'sku-unchecked': "items.register does not enforce the SKU's pattern",
  'longest-label-refused': 'items.register refuses a label of the declared longest length',
  'zero-price-ignored': 'items.revise ignores unit_price: 0',
  'lost-restocks': 'restocks made at the same moment overwrite each other',
  'purge-first-only': 'items.purge removes only the first SKU that it is given',
  'limit-ignored': 'items.browse ignores max_results',
  'false-filter-ignored': 'items.browse treats fragile: false as no filter',
});

/** @typedef {{ sku: string, label: string, quantity: number, unit_price: number, aisle: string, fragile: boolean }} Item */

/** @type {{ items: Item[] }} */
const state = {
  items: [
    { sku: 'BOLT-M6', label: 'M6 bolt', quantity: 900, unit_price: 0.12, aisle: 'hardware', fragile: false },
    { sku: 'LAMP-40', label: 'Desk lamp', quantity: 14, unit_price: 24.5, aisle: 'electrical', fragile: true },
    { sku: 'RAKE-01', label: 'Leaf rake', quantity: 0, unit_price: 11, aisle: 'garden', fragile: false },
  ],
};

const sku = {
  type: 'string',
  pattern: '^[A-Za-z0-9_-]+$',
  maxLength: 48,
  description: 'Stock code. Stored in upper case.',
};
const skus = { type: 'array', items: { type: 'string' }, minItems: 1, maxItems: 50 };
const details = {
  label: { type: 'string', minLength: 1, maxLength: 64 },
  unit_price: { type: 'number', minimum: 0 },
  aisle: { type: 'string', enum: ['hardware', 'electrical', 'garden'] },
  fragile: { type: 'boolean' },
};
const newItem = object({ sku, quantity: { type: 'integer', minimum: 0 }, ...details }, 'sku', 'label', 'quantity');

/** @param {string} sku */
const itemWith = (sku) => state.items.find((item) => item.sku === sku.toUpperCase());

/** @param {string} sku */
const need = (sku) => itemWith(sku) ?? refuse(`unknown sku ${sku}`);

/** @param {number} price */
const storedPrice = (price) => (bug('price-rounded') ? Math.trunc(price) : price);

serve({
  name: 'stock',
  state,
  errorBody: (reason) => ({ ok: false, reason }),
  tools: [
    {
      name: 'items.register',
      description: 'Register new stock items. All or nothing: if any SKU is already in use, none is registered.',
      inputSchema: object({ items: { type: 'array', items: newItem, minItems: 1, maxItems: 50 } }, 'items'),
      flaws: [
        bug('negative-quantity') && skip('items.quantity.minimum'),
        bug('sku-unchecked') && skip('items.sku.pattern'),
        bug('longest-label-refused') && enforce('items.label.maxLength', 63),
      ],
      /** @param {{ items: (Partial<Item> & Pick<Item, 'sku' | 'label' | 'quantity'>)[] }} args */
      run({ items }) {
        const next = bug('half-batch') ? state.items : [...state.items];
        for (const { sku, label, quantity, unit_price = 0, aisle = 'hardware', fragile = false } of items) {
          const item = { sku: sku.toUpperCase(), label, quantity, unit_price: storedPrice(unit_price), aisle, fragile };
          const clash = next.findIndex((other) => other.sku === item.sku);
          if (clash < 0) next.push(item);
          else if (bug('duplicate-overwrites')) next[clash] = item;
          else refuse(`sku ${item.sku} is already in use`);
        }
        state.items = bug('batch-drops-last') && items.length > 1 ? next.slice(0, -1) : next;
        return { ok: true, registered: items.length };
      },
    },
    {
      name: 'items.lookup',
      description: 'Look up items by SKU. Unknown SKUs are left out of the answer.',
      inputSchema: object({ skus }, 'skus'),
      /** @param {{ skus: string[] }} args */
      run: ({ skus }) => ({ ok: true, found: skus.flatMap((sku) => itemWith(sku) ?? []) }),
    },
    {
      name: 'items.browse',
      description: 'Browse the stock in order of SKU, optionally narrowed by aisle or fragility.',
      inputSchema: object({
        aisle: details.aisle,
        fragile: details.fragile,
        max_results: { type: 'integer', minimum: 1, maximum: 500, default: 100 },
      }),
      /** @param {{ aisle?: string, fragile?: boolean, max_results?: number }} args */
      run({ aisle, fragile, max_results = 100 }) {
        const anyFragility = bug('false-filter-ignored') ? !fragile : fragile === undefined;
        const rows = state.items
          .filter((item) => (!aisle || item.aisle === aisle) && (anyFragility || item.fragile === fragile))
          .sort((a, b) => (a.sku < b.sku ? -1 : 1));
        return { ok: true, rows: bug('limit-ignored') ? rows : rows.slice(0, max_results) };
      },
    },
    {
      name: 'items.revise',
      description: 'Revise the details of one item. Details that are not in changes are kept.',
      inputSchema: object({ sku, changes: { ...object(details), additionalProperties: false } }, 'sku', 'changes'),
      /** @param {{ sku: string, changes: Partial<Item> }} args */
      run({ sku, changes: { unit_price, ...rest } }) {
        const item = Object.assign(need(sku), rest);
        if (unit_price === 0 && bug('zero-price-ignored')) return { ok: true };
        item.unit_price = storedPrice(unit_price ?? item.unit_price);
        return { ok: true };
      },
    },
    {
      name: 'items.restock',
      description: "Add delivered units to an item's quantity.",
      inputSchema: object({ sku, units: { type: 'integer', minimum: 1, maximum: 10000 } }, 'sku', 'units'),
      /** @param {{ sku: string, units: number }} args */
      async run({ sku, units }) {
        const item = need(sku);
        const before = item.quantity;
        if (bug('lost-restocks')) await delay(5);
        item.quantity = before + units;
        return { ok: true, sku: item.sku, quantity: item.quantity };
      },
    },
    {
      name: 'items.purge',
      description: 'Remove the items with these SKUs. Unknown SKUs are ignored.',
      inputSchema: object({ skus }, 'skus'),
      /** @param {{ skus: string[] }} args */
      run({ skus }) {
        const doomed = (bug('purge-first-only') ? skus.slice(0, 1) : skus).map(itemWith);
        state.items = state.items.filter((item) => !doomed.includes(item));
        return { ok: true };
      },
    },
  ],
});
