// A wine cellar: structured JSON with output schemas, numeric ids, paging by offset.
// Legitimate: removal is soft and can be undone; a wine with no bottles left stays listed.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'total-is-page': 'list_wines: total is the size of the page rather than the number of matches',
  'price-sorted-as-text': 'list_wines: sorting by price compares the prices as text',
  'search-shows-removed': 'search_wines: removed wines are found',
  'search-regex': 'search_wines: the query is used as a regular expression, so "(" fails and "." matches all',
  'below-zero': 'take_bottles: more bottles can be taken than there are',
  'note-not-cleared': 'update_wine: an empty note leaves the old note in place',
  'restore-loses-bottles': 'restore_wine: the wine comes back with 0 bottles',
  'vintage-null': 'add_wine: without a vintage, null is stored and returned, against the output schema',
});

/** @typedef {{ name: string, colour: string, vintage?: number | null, price: number, note: string }} Fields */
/** @typedef {{ id: number, bottles: number, deletedAt?: string } & Fields} Wine */

/** @type {{ wines: Wine[] }} */
const state = {
  wines: [
    { id: 1, name: 'Rioja Reserva', colour: 'red', vintage: 2017, price: 18.5, note: 'Decant', bottles: 6 },
    { id: 2, name: 'Mosel Kabinett', colour: 'white', vintage: 2021, price: 14, note: '', bottles: 12 },
    { id: 3, name: 'Barolo', colour: 'red', vintage: 2015, price: 62, note: 'Keep until 2030', bottles: 2 },
  ],
};
let lastId = 3;

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const id = { type: 'integer', description: 'Wine id' };
const fields = {
  name: { type: 'string', minLength: 1, maxLength: 100 },
  colour: { type: 'string', enum: ['red', 'white', 'rose', 'sparkling'] },
  vintage: { type: 'integer', minimum: 1900, maximum: 2100 },
  price: { type: 'number', minimum: 0, maximum: 10000, description: 'Per bottle' },
  note: { type: 'string', maxLength: 500 },
};
const count = { type: 'integer', minimum: 1, maximum: 500 };
const wineOut = object({ id, ...fields, bottles: { type: 'integer' } }, 'id', 'name', 'colour', 'price', 'bottles');
const one = object({ wine: wineOut }, 'wine');
const many = object({ items: { type: 'array', items: wineOut }, total: { type: 'integer' } }, 'items', 'total');

const live = () => state.wines.filter((w) => !w.deletedAt);
/** @param {number} id */
const load = (id) => live().find((w) => w.id === id) ?? refuse(`Wine ${id} does not exist.`);

/** @param {string} query @returns {(text: string) => boolean} */
function matcher(query) {
  if (!bug('search-regex')) return (text) => text.toLowerCase().includes(query.toLowerCase());
  try {
    const pattern = new RegExp(query, 'i');
    return (text) => pattern.test(text);
  } catch (error) {
    return refuse(String(error));
  }
}

serve({
  name: 'cellar',
  state,
  tools: [
    {
      name: 'add_wine',
      description: 'Add a wine to the cellar. Leave out the vintage for a non-vintage wine.',
      inputSchema: object({ ...fields, bottles: { ...count, minimum: 0, default: 1 } }, 'name', 'colour', 'price'),
      outputSchema: one,
      annotations: WRITE,
      /** @param {Omit<Fields, 'note'> & { note?: string, bottles?: number }} args */
      run({ name, colour, vintage, price, note = '', bottles = 1 }) {
        const year = bug('vintage-null') ? (vintage ?? null) : vintage;
        const wine = { id: ++lastId, name, colour, vintage: year, price, note, bottles };
        state.wines.push(wine);
        return { wine: { ...wine } };
      },
    },
    {
      name: 'get_wine',
      description: 'Fetch one wine by id.',
      inputSchema: object({ id }, 'id'),
      outputSchema: one,
      annotations: READ,
      /** @param {{ id: number }} args */
      run: ({ id }) => ({ wine: { ...load(id) } }),
    },
    {
      name: 'list_wines',
      description: 'A page of wines in ascending order of the sort field. total counts the matches on all pages.',
      inputSchema: object({
        colour: fields.colour,
        sort: { type: 'string', enum: ['id', 'price', 'bottles'], default: 'id' },
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        offset: { type: 'integer', minimum: 0, default: 0 },
      }),
      outputSchema: many,
      annotations: READ,
      /** @param {{ colour?: string, sort?: 'id' | 'price' | 'bottles', limit?: number, offset?: number }} args */
      run({ colour, sort = 'id', limit = 25, offset = 0 }) {
        const found = live().filter((w) => !colour || w.colour === colour);
        const asText = bug('price-sorted-as-text') && sort === 'price';
        found.sort((a, b) => (asText ? String(a.price).localeCompare(String(b.price)) : a[sort] - b[sort]));
        const items = found.slice(offset, offset + limit).map((w) => ({ ...w }));
        return { items, total: bug('total-is-page') ? items.length : found.length };
      },
    },
    {
      name: 'search_wines',
      description: 'Find wines whose name or note contains the given plain text, ignoring case.',
      inputSchema: object({ query: { type: 'string', minLength: 1, maxLength: 100 } }, 'query'),
      outputSchema: many,
      annotations: READ,
      /** @param {{ query: string }} args */
      run({ query }) {
        const has = matcher(query);
        const pool = bug('search-shows-removed') ? state.wines : live();
        const items = pool.filter((w) => has(w.name) || has(w.note)).map(({ deletedAt: _at, ...wine }) => wine);
        return { items, total: items.length };
      },
    },
    {
      name: 'update_wine',
      description: 'Change some fields of a wine. Send an empty note to clear it.',
      inputSchema: object({ id, ...fields }, 'id'),
      outputSchema: one,
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ id: number } & Partial<Fields>} args */
      run(args) {
        const wine = load(args.id);
        wine.name = args.name ?? wine.name;
        wine.colour = args.colour ?? wine.colour;
        wine.vintage = args.vintage ?? wine.vintage;
        wine.price = args.price ?? wine.price;
        wine.note = bug('note-not-cleared') ? args.note || wine.note : (args.note ?? wine.note);
        return { wine: { ...wine } };
      },
    },
    {
      name: 'add_bottles',
      description: 'Put more bottles of a wine in the cellar.',
      inputSchema: object({ id, count }, 'id', 'count'),
      outputSchema: one,
      annotations: WRITE,
      /** @param {{ id: number, count: number }} args */
      run({ id, count }) {
        const wine = load(id);
        wine.bottles += count;
        return { wine: { ...wine } };
      },
    },
    {
      name: 'take_bottles',
      description: 'Take bottles out. Fails if there are not that many. The wine stays listed at 0.',
      inputSchema: object({ id, count }, 'id', 'count'),
      outputSchema: one,
      annotations: WRITE,
      /** @param {{ id: number, count: number }} args */
      run({ id, count }) {
        const wine = load(id);
        if (bug('below-zero') ? wine.bottles <= 0 : wine.bottles < count) refuse(`Only ${wine.bottles} left.`);
        wine.bottles -= count;
        return { wine: { ...wine } };
      },
    },
    {
      name: 'remove_wine',
      description: 'Remove a wine from all lists and searches. restore_wine undoes this.',
      inputSchema: object({ id }, 'id'),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ id: number }} args */
      run({ id }) {
        load(id).deletedAt = new Date().toISOString();
        return { removed: true, id };
      },
    },
    {
      name: 'restore_wine',
      description: 'Bring back a removed wine exactly as it was.',
      inputSchema: object({ id }, 'id'),
      outputSchema: one,
      annotations: WRITE,
      /** @param {{ id: number }} args */
      run({ id }) {
        const wine = state.wines.find((w) => w.id === id && w.deletedAt) ?? refuse(`No removed wine has id ${id}.`);
        delete wine.deletedAt;
        if (bug('restore-loses-bottles')) wine.bottles = 0;
        return { wine: { ...wine } };
      },
    },
  ],
});
