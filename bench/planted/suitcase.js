// Packing lists for trips: prose replies, chosen slugs for lists, returned numbers for items, no annotations.
// Legitimate: deleting a list that does not exist is no error; a duplicated list starts with nothing packed.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'empty-title': 'new_list: an empty title is accepted',
  'weight-ignores-count': 'show_list: the total weight counts each item once, whatever its quantity',
  'last-list-hidden': 'all_lists: the newest list is left out',
  'items-resurface': 'delete_list: the items are kept, and turn up in a new list with the same slug',
  'duplicate-steals': 'duplicate_list: the items are moved to the new list, leaving the original empty',
  'fields-swapped': 'change_item: a new grams value is written to the quantity',
  'packed-toggles': 'set_packed: flips the mark instead of setting it, so marking as packed twice unpacks',
});

/** @typedef {{ slug: string, title: string }} List */
/** @typedef {{ id: number, list: string, name: string, quantity: number, grams: number, packed: boolean }} Item */

/** @type {{ lists: List[], items: Item[] }} */
const state = {
  lists: [
    { slug: 'alps-hut-tour', title: 'Hut to hut in July' },
    { slug: 'trade-fair', title: 'Three days in Hanover' },
  ],
  items: [
    { id: 301, list: 'alps-hut-tour', name: 'Sleeping bag liner', quantity: 1, grams: 240, packed: true },
    { id: 302, list: 'alps-hut-tour', name: 'Head torch', quantity: 1, grams: 85, packed: false },
    { id: 303, list: 'trade-fair', name: 'Laptop charger', quantity: 1, grams: 310, packed: false },
  ],
};
let serial = 303;

const slug = { type: 'string', pattern: '^[a-z0-9-]{1,40}$', description: 'Short name of the list, e.g. beach-week' };
const title = { type: 'string', minLength: 1, maxLength: 100 };
const item_id = { type: 'integer', description: 'The item number, shown after #' };
const fields = {
  name: { type: 'string', minLength: 1, maxLength: 80 },
  quantity: { type: 'integer', minimum: 1, maximum: 99 },
  grams: { type: 'integer', minimum: 0, maximum: 30000, description: 'Weight of one piece' },
};

/** @param {string} slug */
const listOf = (slug) => state.lists.find((l) => l.slug === slug) ?? refuse(`I can't find a list called ${slug}.`);
/** @param {number} id */
const itemOf = (id) => state.items.find((i) => i.id === id) ?? refuse(`I can't find item #${id}.`);
/** @param {string} slug */
const itemsIn = (slug) => state.items.filter((i) => i.list === slug);
/** @param {Item} i */
const line = (i) => `#${i.id} ${i.name}, quantity ${i.quantity}, ${i.grams} g each, ${i.packed ? 'packed' : 'to pack'}`;

/** @param {string} slug @param {string} title */
function start(slug, title) {
  if (state.lists.some((l) => l.slug === slug)) refuse(`You already have a list called ${slug}.`);
  state.lists.push({ slug, title });
}

serve({
  name: 'suitcase',
  state,
  tools: [
    {
      name: 'new_list',
      description: 'Start an empty packing list under an unused slug.',
      inputSchema: object({ slug, title }, 'slug', 'title'),
      flaws: [bug('empty-title') && skip('title.minLength')],
      /** @param {List} args */
      run({ slug, title }) {
        start(slug, title);
        return `Started the list ${slug}, "${title}".`;
      },
    },
    {
      name: 'show_list',
      description: 'Show a list with its items and its total weight (quantity times grams, over all items).',
      inputSchema: object({ slug }, 'slug'),
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const { title } = listOf(slug);
        const items = itemsIn(slug);
        const grams = items.reduce((sum, i) => sum + i.grams * (bug('weight-ignores-count') ? 1 : i.quantity), 0);
        const head = `"${title}" (${slug}) has ${items.length} item(s) and weighs ${grams} g in total.`;
        return [head, ...items.map(line)].join('\n');
      },
    },
    {
      name: 'all_lists',
      description: 'Name every packing list and say how far along it is.',
      inputSchema: object({}),
      run() {
        const lines = (bug('last-list-hidden') ? state.lists.slice(0, -1) : state.lists).map(({ slug, title }) => {
          const items = itemsIn(slug);
          return `${slug}: "${title}", ${items.filter((i) => i.packed).length} of ${items.length} packed`;
        });
        return lines.length === 0 ? 'You have no lists yet.' : ['Your lists:', ...lines].join('\n');
      },
    },
    {
      name: 'delete_list',
      description: 'Delete a list and everything on it. Does nothing if there is no such list.',
      inputSchema: object({ slug }, 'slug'),
      /** @param {{ slug: string }} args */
      run({ slug }) {
        if (!state.lists.some((l) => l.slug === slug)) return `There was no list called ${slug}; nothing to do.`;
        state.lists = state.lists.filter((l) => l.slug !== slug);
        if (!bug('items-resurface')) state.items = state.items.filter((i) => i.list !== slug);
        return `Deleted the list ${slug}.`;
      },
    },
    {
      name: 'duplicate_list',
      description: 'Copy a list and its items to an unused slug, with nothing packed. The original is not touched.',
      inputSchema: object({ slug, new_slug: slug }, 'slug', 'new_slug'),
      /** @param {{ slug: string, new_slug: string }} args */
      run({ slug, new_slug }) {
        start(new_slug, listOf(slug).title);
        const items = itemsIn(slug);
        for (const item of items) {
          if (bug('duplicate-steals')) Object.assign(item, { list: new_slug, packed: false });
          else state.items.push({ ...item, id: ++serial, list: new_slug, packed: false });
        }
        return `Copied ${slug} to ${new_slug} with ${items.length} item(s).`;
      },
    },
    {
      name: 'add_item',
      description: 'Add something to a list: one piece of 0 g unless you say otherwise.',
      inputSchema: object({ slug, ...fields }, 'slug', 'name'),
      /** @param {{ slug: string, name: string, quantity?: number, grams?: number }} args */
      run({ slug, name, quantity = 1, grams = 0 }) {
        listOf(slug);
        const item = { id: ++serial, list: slug, name, quantity, grams, packed: false };
        state.items.push(item);
        return `Added "${name}" to ${slug} as item #${item.id}.`;
      },
    },
    {
      name: 'change_item',
      description: 'Change the name, quantity or weight of an item; the rest stays as it is.',
      inputSchema: object({ item_id, ...fields }, 'item_id'),
      /** @param {{ item_id: number, name?: string, quantity?: number, grams?: number }} args */
      run({ item_id, name, quantity, grams }) {
        const item = itemOf(item_id);
        if (name !== undefined) item.name = name;
        if (quantity !== undefined) item.quantity = quantity;
        if (grams !== undefined) item[bug('fields-swapped') ? 'quantity' : 'grams'] = grams;
        return `Updated item #${item_id}.`;
      },
    },
    {
      name: 'set_packed',
      description: 'Mark an item as packed (true) or still to pack (false). Safe to repeat.',
      inputSchema: object({ item_id, packed: { type: 'boolean' } }, 'item_id', 'packed'),
      /** @param {{ item_id: number, packed: boolean }} args */
      run({ item_id, packed }) {
        const item = itemOf(item_id);
        item.packed = bug('packed-toggles') ? !item.packed : packed;
        return `Item #${item_id} is marked as ${packed ? 'packed' : 'still to pack'}.`;
      },
    },
    {
      name: 'remove_item',
      description: 'Take an item off its list.',
      inputSchema: object({ item_id }, 'item_id'),
      /** @param {{ item_id: number }} args */
      run({ item_id }) {
        const item = itemOf(item_id);
        state.items = state.items.filter((i) => i !== item);
        return `Removed item #${item_id} from ${item.list}.`;
      },
    },
  ],
});
