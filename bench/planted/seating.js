// A banquet's seating plan: Markdown tables, chosen slugs for tables, returned strings for guests, annotated.
// Legitimate: runs of white space in a name become one space; removing a table leaves its guests unseated.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'zero-seats': 'add_table: fewer seats than the minimum of 1 are accepted',
  'shrink-below-guests': 'resize_table: a table can be made smaller than the number of guests at it',
  'guests-deleted': 'remove_table: the guests at the table are deleted instead of unseated',
  'name-cut': 'add_guest: a name is silently cut to 40 characters, though 80 are allowed',
  'filters-or': 'list_guests: with both table and meal, guests who match either one are listed',
  'meal-reset': 'update_guest: leaving out the meal resets it to standard',
  'one-too-many': 'seat_guest: a full table takes one more guest',
  'refusal-unseats': 'seat_guest: a guest who is refused at a full table loses the old seat',
});

/** @typedef {{ slug: string, seats: number }} Table */
/** @typedef {{ id: string, name: string, meal: string, table: string | null }} Guest */

/** @type {{ tables: Table[], guests: Guest[] }} */
const state = {
  tables: [
    { slug: 'top-table', seats: 8 },
    { slug: 'by-the-window', seats: 6 },
  ],
  guests: [
    { id: 'gst_a10', name: 'The Mayor', meal: 'standard', table: 'top-table' },
    { id: 'gst_a11', name: 'Club Treasurer', meal: 'vegan', table: 'top-table' },
    { id: 'gst_a12', name: 'Photographer', meal: 'vegetarian', table: null },
  ],
};
let serial = 0xa12;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const SET = { ...WRITE, idempotentHint: true };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const slug = { type: 'string', pattern: '^[a-z0-9][a-z0-9-]*$', maxLength: 40, description: 'Slug of the table' };
const seats = { type: 'integer', minimum: 1, maximum: 20 };
const guest_id = { type: 'string', description: 'ID from add_guest or list_guests' };
const name = { type: 'string', minLength: 1, maxLength: 80, pattern: '\\S', description: 'White space is collapsed' };
const meal = { type: 'string', enum: ['standard', 'vegetarian', 'vegan', 'child'] };

/** @param {string} slug */
const tableOf = (slug) => state.tables.find((t) => t.slug === slug) ?? refuse(`There is no table \`${slug}\`.`);
/** @param {string} id */
const guestOf = (id) => state.guests.find((g) => g.id === id) ?? refuse(`There is no guest \`${id}\`.`);
/** @param {string} slug */
const seatedAt = (slug) => state.guests.filter((g) => g.table === slug);
/** @param {string} text */
const tidy = (text) => text.trim().replace(/\s+/g, ' ');

/** @param {string[]} head @param {(string | number)[][]} rows */
const markdown = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => String(cell).replace(/[\\|]/g, '\\$&')).join(' | ')} |`)
    .join('\n');
/** @param {Table[]} tables */
const showTables = (tables) =>
  markdown(
    ['Table', 'Seats', 'Taken', 'Free'],
    tables.map((t) => [t.slug, t.seats, seatedAt(t.slug).length, t.seats - seatedAt(t.slug).length]),
  );
/** @param {Guest[]} guests */
const showGuests = (guests) =>
  markdown(
    ['ID', 'Name', 'Meal', 'Table'],
    guests.map((g) => [g.id, g.name, g.meal, g.table ?? '—']),
  );

serve({
  name: 'seating',
  state,
  errorBody: (message) => `**Error:** ${message}`,
  tools: [
    {
      name: 'add_table',
      description: 'Add a table under a slug that is not in use yet.',
      inputSchema: object({ slug, seats }, 'slug', 'seats'),
      annotations: WRITE,
      flaws: [bug('zero-seats') && skip('seats.minimum')],
      /** @param {Table} args */
      run({ slug, seats }) {
        if (state.tables.some((t) => t.slug === slug)) refuse(`Table \`${slug}\` already exists.`);
        state.tables.push({ slug, seats });
        return `### Table added\n\n${showTables([{ slug, seats }])}`;
      },
    },
    {
      name: 'list_tables',
      description: 'Show every table with its taken and free seats.',
      inputSchema: object({}),
      annotations: READ,
      run: () => `### Tables (${state.tables.length})\n\n${showTables(state.tables)}`,
    },
    {
      name: 'resize_table',
      description: 'Change the number of seats at a table, to no fewer than are taken.',
      inputSchema: object({ slug, seats }, 'slug', 'seats'),
      annotations: SET,
      /** @param {Table} args */
      run({ slug, seats }) {
        const table = tableOf(slug);
        if (seats < seatedAt(slug).length && !bug('shrink-below-guests')) refuse('More guests than that sit there.');
        table.seats = seats;
        return `### Table resized\n\n${showTables([table])}`;
      },
    },
    {
      name: 'remove_table',
      description: 'Remove a table. Its guests stay on the guest list, unseated.',
      inputSchema: object({ slug }, 'slug'),
      annotations: DESTROY,
      /** @param {{ slug: string }} args */
      run({ slug }) {
        state.tables.splice(state.tables.indexOf(tableOf(slug)), 1);
        const guests = seatedAt(slug);
        for (const guest of guests) guest.table = null;
        if (bug('guests-deleted')) state.guests = state.guests.filter((g) => !guests.includes(g));
        return `Removed table \`${slug}\`; ${guests.length} guest(s) unseated.`;
      },
    },
    {
      name: 'add_guest',
      description: 'Put a guest on the list, unseated. The meal is standard unless given.',
      inputSchema: object({ name, meal }, 'name'),
      annotations: WRITE,
      /** @param {{ name: string, meal?: string }} args */
      run({ name, meal = 'standard' }) {
        const stored = bug('name-cut') ? tidy(name).slice(0, 40) : tidy(name);
        const guest = { id: `gst_${(++serial).toString(16)}`, name: stored, meal, table: null };
        state.guests.push(guest);
        return `### Guest added\n\n${showGuests([guest])}`;
      },
    },
    {
      name: 'list_guests',
      description: 'Show the guests who match all of the given filters.',
      inputSchema: object({ table: slug, meal }),
      annotations: READ,
      /** @param {{ table?: string, meal?: string }} args */
      run({ table, meal }) {
        if (table) tableOf(table);
        const found = state.guests.filter((g) =>
          bug('filters-or') && table && meal
            ? g.table === table || g.meal === meal
            : (!table || g.table === table) && (!meal || g.meal === meal),
        );
        return `### Guests (${found.length})\n\n${showGuests(found)}`;
      },
    },
    {
      name: 'update_guest',
      description: "Change a guest's name or meal. Only what is passed changes.",
      inputSchema: object({ guest_id, name, meal }, 'guest_id'),
      annotations: SET,
      /** @param {{ guest_id: string, name?: string, meal?: string }} args */
      run({ guest_id, name, meal }) {
        const guest = guestOf(guest_id);
        if (name !== undefined) guest.name = tidy(name);
        guest.meal = meal ?? (bug('meal-reset') ? 'standard' : guest.meal);
        return `### Guest updated\n\n${showGuests([guest])}`;
      },
    },
    {
      name: 'seat_guest',
      description: 'Seat a guest at a table, or move them there. Fails without any change if the table is full.',
      inputSchema: object({ guest_id, table: slug }, 'guest_id', 'table'),
      annotations: SET,
      /** @param {{ guest_id: string, table: string }} args */
      run({ guest_id, table }) {
        const guest = guestOf(guest_id);
        const { seats } = tableOf(table);
        if (bug('refusal-unseats')) guest.table = null;
        const others = seatedAt(table).filter((g) => g !== guest).length;
        if (bug('one-too-many') ? others > seats : others >= seats) refuse(`Table \`${table}\` is full.`);
        guest.table = table;
        return `### Guest seated\n\n${showGuests([guest])}`;
      },
    },
    {
      name: 'unseat_guest',
      description: "Free a guest's seat, if they have one. They stay on the list.",
      inputSchema: object({ guest_id }, 'guest_id'),
      annotations: SET,
      /** @param {{ guest_id: string }} args */
      run: ({ guest_id }) => `### Guest unseated\n\n${showGuests([Object.assign(guestOf(guest_id), { table: null })])}`,
    },
    {
      name: 'remove_guest',
      description: 'Take a guest off the list for good.',
      inputSchema: object({ guest_id }, 'guest_id'),
      annotations: DESTROY,
      /** @param {{ guest_id: string }} args */
      run({ guest_id }) {
        state.guests.splice(state.guests.indexOf(guestOf(guest_id)), 1);
        return `Removed guest \`${guest_id}\`.`;
      },
    },
  ],
});
