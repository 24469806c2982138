// A harbour's visitor berths and stays: JSON in { data, meta }, chosen berth codes, returned references, annotated.
// Legitimate: a stay may begin on the day that another ends; cancelling is a soft delete.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'enclosing-stay': 'stays.book: a stay that wholly encloses an existing one on the berth is accepted',
  'email-unchecked': 'stays.book: a contact that is no email address is accepted',
  'retry-books-twice': 'stays.book: a repeated request_id is not recognised, so it books again or is refused',
  'clash-with-itself': 'stays.reschedule: new dates that overlap the old dates of the same stay are refused',
  'reversed-dates': 'stays.reschedule: a departure before the arrival is accepted',
  'cancelled-listed': 'stays.list: cancelled stays are listed when filtering by berth, without include_cancelled',
  'cancelled-blocks': 'berths.available: a berth whose stay was cancelled is still left out',
  'power-false-ignored': 'berths.list: shore_power false is treated as no filter',
});

/** @typedef {{ code: string, max_length_m: number, shore_power: boolean }} Berth */
/** @typedef {{ arrive: string, depart: string }} Dates */
/** @typedef {{ berth: string, boat: string, length_m: number } & Dates} Request */
/** @typedef {{ reference: string, contact: string | null, deletedAt?: string } & Request} Stay */

/** @type {{ berths: Berth[], stays: Stay[] }} */
const state = {
  berths: [
    { code: 'A1', max_length_m: 12, shore_power: true },
    { code: 'A2', max_length_m: 9.5, shore_power: false },
    { code: 'QUAY', max_length_m: 30, shore_power: true },
  ],
  stays: [
    {
      reference: 'MS-7K01',
      berth: 'A1',
      boat: 'Kittiwake',
      length_m: 10.4,
      arrive: '2025-07-04',
      depart: '2025-07-08',
      contact: 'kittiwake@example.org',
    },
  ],
};
let serial = parseInt('7K01', 36);
/** @type {Map<string, Stay>} */
const requests = new Map();

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const code = { type: 'string', pattern: '^[A-Z][A-Z0-9]{0,7}$', description: 'Berth code, e.g. B12' };
const reference = { type: 'string', description: 'Reference of the stay, from stays.book' };
const metres = { type: 'number', minimum: 2, maximum: 60 };
const dates = {
  arrive: { type: 'string', format: 'date' },
  depart: { type: 'string', format: 'date', description: 'After arrive; the berth is free again on this day' },
};

/** @param {object[]} data */
const many = (data) => ({ data, meta: { count: data.length } });
const live = () => state.stays.filter((s) => !s.deletedAt);
/** @param {string} code */
const berthOf = (code) => state.berths.find((b) => b.code === code) ?? refuse(`Berth ${code} does not exist.`);
/** @param {string} ref */
const stayOf = (ref) => live().find((s) => s.reference === ref) ?? refuse(`No active stay ${ref}.`);
/** @param {Dates} a @param {Dates} b */
const overlap = (a, b) => a.arrive < b.depart && b.arrive < a.depart;
/** @param {Dates} dates */
const checkOrder = ({ arrive, depart }) => void (depart <= arrive && refuse('depart must be after arrive.'));

/** @param {Stay} stay */
function view({ deletedAt, ...stay }) {
  const nights = (Date.parse(stay.depart) - Date.parse(stay.arrive)) / 86400000;
  return { ...stay, nights, cancelled: deletedAt !== undefined };
}

serve({
  name: 'moorings',
  state,
  errorBody: (detail) => ({ errors: [{ detail }] }),
  tools: [
    {
      name: 'berths.create',
      description: 'Add a visitor berth under a new code.',
      inputSchema: object(
        { code, max_length_m: metres, shore_power: { type: 'boolean', default: false } },
        'code',
        'max_length_m',
      ),
      annotations: WRITE,
      /** @param {{ code: string, max_length_m: number, shore_power?: boolean }} args */
      run({ code, max_length_m, shore_power = false }) {
        if (state.berths.some((b) => b.code === code)) refuse(`Berth ${code} already exists.`);
        const berth = { code, max_length_m, shore_power };
        state.berths.push(berth);
        return { data: berth };
      },
    },
    {
      name: 'berths.list',
      description: 'List berths: all, only those with shore power (true), or only those without (false).',
      inputSchema: object({ shore_power: { type: 'boolean' } }),
      annotations: READ,
      /** @param {{ shore_power?: boolean }} args */
      run({ shore_power }) {
        const all = bug('power-false-ignored') ? !shore_power : shore_power === undefined;
        return many(state.berths.filter((b) => all || b.shore_power === shore_power));
      },
    },
    {
      name: 'berths.available',
      description: 'Berths that have no active stay between two dates and, if a length is given, fit the boat.',
      inputSchema: object({ ...dates, length_m: metres }, 'arrive', 'depart'),
      annotations: READ,
      /** @param {Dates & { length_m?: number }} args */
      run({ length_m = 0, ...wanted }) {
        checkOrder(wanted);
        const taken = (bug('cancelled-blocks') ? state.stays : live()).filter((s) => overlap(s, wanted));
        return many(state.berths.filter((b) => b.max_length_m >= length_m && !taken.some((s) => s.berth === b.code)));
      },
    },
    {
      name: 'berths.delete',
      description: 'Delete a berth that has no active stays. Its cancelled stays are purged with it.',
      inputSchema: object({ code }, 'code'),
      annotations: DESTROY,
      /** @param {{ code: string }} args */
      run({ code }) {
        const berth = berthOf(code);
        if (live().some((s) => s.berth === code)) refuse(`Berth ${code} has active stays.`);
        state.berths = state.berths.filter((b) => b !== berth);
        state.stays = state.stays.filter((s) => s.berth !== code);
        return { data: { code, deleted: true } };
      },
    },
    {
      name: 'stays.book',
      description: 'Book a berth for a boat that fits it. Stays on one berth never overlap.',
      inputSchema: object(
        {
          berth: code,
          boat: { type: 'string', minLength: 1, maxLength: 60 },
          length_m: metres,
          ...dates,
          contact: { type: 'string', format: 'email' },
          request_id: {
            type: 'string',
            minLength: 1,
            maxLength: 64,
            description: 'Idempotency key: using it again returns the stay booked with it, while that is active',
          },
        },
        'berth',
        'boat',
        'length_m',
        'arrive',
        'depart',
      ),
      annotations: WRITE,
      flaws: [bug('email-unchecked') && skip('contact.format')],
      /** @param {Request & { contact?: string, request_id?: string }} args */
      run({ berth, boat, length_m, arrive, depart, contact, request_id }) {
        const earlier = request_id ? requests.get(request_id) : undefined;
        if (earlier && !earlier.deletedAt) return { data: view(earlier), meta: { replayed: true } };
        checkOrder({ arrive, depart });
        if (length_m > berthOf(berth).max_length_m) refuse(`The boat is too long for berth ${berth}.`);
        const clashes = live()
          .filter((s) => s.berth === berth && overlap(s, { arrive, depart }))
          .filter((s) => !(bug('enclosing-stay') && arrive < s.arrive && depart > s.depart));
        if (clashes.length > 0) refuse(`Berth ${berth} is taken on those dates.`);
        const reference = `MS-${(++serial).toString(36).toUpperCase()}`;
        const stay = { reference, berth, boat, length_m, arrive, depart, contact: contact ?? null };
        state.stays.push(stay);
        if (request_id) requests.set(bug('retry-books-twice') ? reference : request_id, stay);
        return { data: view(stay) };
      },
    },
    {
      name: 'stays.get',
      description: 'Get a stay, also a cancelled one.',
      inputSchema: object({ reference }, 'reference'),
      annotations: READ,
      /** @param {{ reference: string }} args */
      run: ({ reference }) => ({
        data: view(state.stays.find((s) => s.reference === reference) ?? refuse(`No stay ${reference}.`)),
      }),
    },
    {
      name: 'stays.list',
      description: 'List stays by arrival date, optionally for one berth. Cancelled ones only with include_cancelled.',
      inputSchema: object({ berth: code, include_cancelled: { type: 'boolean', default: false } }),
      annotations: READ,
      /** @param {{ berth?: string, include_cancelled?: boolean }} args */
      run({ berth, include_cancelled }) {
        const pool = include_cancelled || (berth && bug('cancelled-listed')) ? state.stays : live();
        const found = pool.filter((s) => !berth || s.berth === berth);
        return many(found.sort((a, b) => a.arrive.localeCompare(b.arrive)).map(view));
      },
    },
    {
      name: 'stays.reschedule',
      description: 'Give an active stay new dates on the same berth, provided that no other stay is in the way.',
      inputSchema: object({ reference, ...dates }, 'reference', 'arrive', 'depart'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ reference: string } & Dates} args */
      run({ reference, arrive, depart }) {
        const stay = stayOf(reference);
        if (!bug('reversed-dates')) checkOrder({ arrive, depart });
        const others = live().filter((s) => s.berth === stay.berth && (s !== stay || bug('clash-with-itself')));
        if (others.some((s) => overlap(s, { arrive, depart }))) refuse(`Berth ${stay.berth} is taken on those dates.`);
        return { data: view(Object.assign(stay, { arrive, depart })) };
      },
    },
    {
      name: 'stays.cancel',
      description: 'Cancel an active stay and free its berth. The stay remains readable, marked as cancelled.',
      inputSchema: object({ reference }, 'reference'),
      annotations: DESTROY,
      /** @param {{ reference: string }} args */
      run: ({ reference }) => ({
        data: view(Object.assign(stayOf(reference), { deletedAt: new Date().toISOString() })),
      }),
    },
  ],
});
