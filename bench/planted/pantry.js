// A pantry with amounts and use-by dates: prose replies, ids like item-9, annotations.
// Legitimate: amounts keep three decimals; an item that is used up stays, at 0; the same food may be there twice.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'date-day-early': 'store_item: the use-by date is saved one day early',
  'id-reused': 'store_item: after an item is thrown out, a new one can get the id of another that is still there',
  overdraw: 'use_item: more than there is can be used, and the amount goes negative',
  'negative-use': 'use_item: a negative amount is accepted and adds to the item',
  'top-up-replaces': 'top_up_item: the amount replaces what was there instead of adding to it',
  'move-drops-date': 'edit_item: a new location removes the use-by date',
  'undated-expiring': 'whats_expiring: items without a use-by date are listed',
});

/** @typedef {{ name: string, amount: number, unit: string, location: string, use_by: string | null }} Food */
/** @typedef {{ id: string } & Food} Item */

/** @type {{ items: Item[] }} */
const state = {
  items: [
    { id: 'item-1', name: 'Basmati rice', amount: 1.5, unit: 'kg', location: 'cupboard', use_by: '2027-02-01' },
    { id: 'item-2', name: 'Oat milk', amount: 750, unit: 'ml', location: 'fridge', use_by: '2025-06-12' },
    { id: 'item-3', name: 'Sea salt', amount: 400, unit: 'g', location: 'cupboard', use_by: null },
  ],
};
let stored = 3;

const item_id = { type: 'string', description: 'The id of the item, such as item-12.' };
const name = { type: 'string', minLength: 1, maxLength: 60, description: 'What the food is.' };
const amount = { type: 'number', minimum: 0.001, maximum: 100000, description: "In the item's unit, to 3 decimals." };
const location = { type: 'string', enum: ['cupboard', 'fridge', 'freezer'] };
const date = { type: 'string', format: 'date' };

/** @param {number} value */
const tidy = (value) => Math.round(value * 1000) / 1000;

/** @param {string} day */
const dayBefore = (day) => new Date(Date.parse(day) - 86400000).toISOString().slice(0, 10);

/** @param {string} id */
const take = (id) => state.items.find((item) => item.id === id) ?? refuse(`I couldn't find ${id} in the pantry.`);

/** @param {Item} item */
function sentence(item) {
  const keeps = item.use_by ? `to be used by ${item.use_by}` : 'with no use-by date';
  return `${item.name} (${item.id}): ${item.amount} ${item.unit} in the ${item.location}, ${keeps}.`;
}

/** @param {Item[]} items @param {string} otherwise */
function report(items, otherwise) {
  if (items.length === 0) return otherwise;
  const opening = items.length === 1 ? 'There is 1 item.' : `There are ${items.length} items.`;
  return [opening, ...items.map((item) => `- ${sentence(item)}`)].join('\n');
}

serve({
  name: 'pantry',
  state,
  tools: [
    {
      name: 'store_item',
      description: 'Put a new item in the pantry, in the cupboard unless you say otherwise. Items are never merged.',
      inputSchema: object(
        { name, amount, unit: { type: 'string', enum: ['g', 'kg', 'ml', 'l', 'pieces'] }, location, use_by: date },
        'name',
        'amount',
        'unit',
      ),
      annotations: { readOnlyHint: false, destructiveHint: false },
      /** @param {{ name: string, amount: number, unit: string, location?: string, use_by?: string }} args */
      run({ name, amount, unit, location = 'cupboard', use_by }) {
        const id = `item-${bug('id-reused') ? state.items.length + 1 : ++stored}`;
        const day = use_by && bug('date-day-early') ? dayBefore(use_by) : use_by;
        state.items.push({ id, name, amount: tidy(amount), unit, location, use_by: day ?? null });
        return `I put ${name} in the ${location}. Its id is ${id}.`;
      },
    },
    {
      name: 'check_item',
      description: 'Say how much of an item there is, where it is and when to use it by.',
      inputSchema: object({ item_id }, 'item_id'),
      annotations: { readOnlyHint: true },
      /** @param {{ item_id: string }} args */
      run: ({ item_id }) => sentence(take(item_id)),
    },
    {
      name: 'list_pantry',
      description: 'List what is in the pantry, used-up items included. You can narrow it by location or name.',
      inputSchema: object({ location, containing: { type: 'string', description: 'Part of the name, in any case.' } }),
      annotations: { readOnlyHint: true },
      /** @param {{ location?: string, containing?: string }} args */
      run({ location, containing = '' }) {
        const there = state.items.filter((item) => !location || item.location === location);
        const named = there.filter((item) => item.name.toLowerCase().includes(containing.toLowerCase()));
        return report(named, 'There is nothing like that in the pantry.');
      },
    },
    {
      name: 'use_item',
      description: 'Use some of an item, at most what is left. An item that is used up stays listed with 0.',
      inputSchema: object({ item_id, amount }, 'item_id', 'amount'),
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
      flaws: [bug('negative-use') && skip('amount.minimum')],
      /** @param {{ item_id: string, amount: number }} args */
      run({ item_id, amount }) {
        const item = take(item_id);
        const used = tidy(amount);
        if (used > item.amount && !bug('overdraw')) refuse(`I can't do that: only ${item.amount} ${item.unit} left.`);
        item.amount = tidy(item.amount - used);
        return `You used ${used} ${item.unit} of ${item.name}, which leaves ${item.amount} ${item.unit}.`;
      },
    },
    {
      name: 'top_up_item',
      description: 'Add to the amount of an item that is already in the pantry.',
      inputSchema: object({ item_id, amount }, 'item_id', 'amount'),
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
      /** @param {{ item_id: string, amount: number }} args */
      run({ item_id, amount }) {
        const item = take(item_id);
        item.amount = tidy(tidy(amount) + (bug('top-up-replaces') ? 0 : item.amount));
        return `Topped up. You now have ${item.amount} ${item.unit} of ${item.name}.`;
      },
    },
    {
      name: 'edit_item',
      description: 'Rename an item, move it or change its use-by date (null removes it). The rest is left alone.',
      inputSchema: object({ item_id, name, location, use_by: { ...date, type: ['string', 'null'] } }, 'item_id'),
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
      /** @param {{ item_id: string } & Partial<Food>} args */
      run({ item_id, name, location, use_by }) {
        const item = take(item_id);
        if (bug('move-drops-date') && location && location !== item.location) item.use_by = null;
        item.name = name ?? item.name;
        item.location = location ?? item.location;
        if (use_by !== undefined) item.use_by = use_by;
        return `Done. ${sentence(item)}`;
      },
    },
    {
      name: 'whats_expiring',
      description: 'List the items with a use-by date on or before a day, soonest first. Used-up items are left out.',
      inputSchema: object({ by: date }, 'by'),
      annotations: { readOnlyHint: true },
      /** @param {{ by: string }} args */
      run({ by }) {
        const due = state.items
          .filter((item) => item.amount > 0 && (item.use_by ? item.use_by <= by : bug('undated-expiring')))
          .sort((a, b) => (a.use_by ?? '').localeCompare(b.use_by ?? ''));
        return report(due, `Nothing has to be used by ${by}.`);
      },
    },
    {
      name: 'throw_out_item',
      description: 'Take an item out of the pantry for good, however much is left.',
      inputSchema: object({ item_id }, 'item_id'),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ item_id: string }} args */
      run({ item_id }) {
        const item = take(item_id);
        state.items = state.items.filter((other) => other !== item);
        return `I threw out ${item.name} (${item.id}).`;
      },
    },
  ],
});
