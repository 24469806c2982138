// Workflow: a boarding kennel's stays go booked > checked_in > checked_out, or cancelled. Plain JSON, money in cents.
// Legitimate: pet names are trimmed; from 7 nights on, one night is free; cancelled stays remain on file.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'free-night-late': 'get_stay: a stay of exactly 7 nights gets no free night, in every view of a stay',
  'extra-quantity-ignored': 'add_extra: the amount of an extra is the price of one, whatever the quantity',
  'cancel-after-checkout': 'cancel_stay: a stay that is checked out can be cancelled',
  'amend-resets-size': 'amend_stay: leaving out size sets it back to medium',
  'nights-zero': 'book_stay: 0 or fewer nights are accepted',
  'extra-wrong-stay': 'remove_extra: an extra of another stay is removed when its id is given',
  'takings-skip-extras': 'takings_report: the extras are left out of takings_cents',
  'checkin-not-saved': 'check_in: the reply says checked_in but the stay remains booked',
});

/** @typedef {'small' | 'medium' | 'large'} Size */
/** @typedef {{ extra_id: string, kind: string, quantity: number, amount_cents: number }} Extra */
/** @typedef {{ pet: string, size: Size, arrival: string, nights: number, care_notes: string }} Details */
/** @typedef {{ stay_id: string, status: string, extras: Extra[] } & Details} Stay */

/** @type {{ stays: Stay[] }} */
const state = {
  stays: [
    {
      stay_id: 'stay_301',
      pet: 'Biscuit',
      size: 'small',
      arrival: '2025-03-02',
      nights: 3,
      care_notes: '',
      status: 'checked_out',
      extras: [{ extra_id: 'ext_302', kind: 'bath', quantity: 1, amount_cents: 1800 }],
    },
    {
      stay_id: 'stay_303',
      pet: 'Moose',
      size: 'large',
      arrival: '2025-04-11',
      nights: 9,
      care_notes: 'No chicken',
      status: 'booked',
      extras: [],
    },
  ],
};
let serial = 303;

const RATES = { small: 2500, medium: 3200, large: 4000 };
const PRICES = { walk: 650, bath: 1800, medication: 300 };
const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const stay_id = { type: 'string', description: 'Id returned by book_stay' };
const details = {
  size: { type: 'string', enum: ['small', 'medium', 'large'] },
  arrival: { type: 'string', format: 'date' },
  nights: { type: 'integer', minimum: 1, maximum: 30 },
  care_notes: { type: 'string', maxLength: 400 },
};

/** @param {Stay} stay */
function view(stay) {
  const free_nights = stay.nights >= (bug('free-night-late') ? 8 : 7) ? 1 : 0;
  const nightly_rate_cents = RATES[stay.size];
  const boarding_cents = (stay.nights - free_nights) * nightly_rate_cents;
  const extras_cents = stay.extras.reduce((sum, e) => sum + e.amount_cents, 0);
  const total_cents = boarding_cents + extras_cents;
  return { ...structuredClone(stay), nightly_rate_cents, free_nights, boarding_cents, extras_cents, total_cents };
}

/** @param {string} id @param {string[]} allowed */
function load(id, ...allowed) {
  const stay = state.stays.find((s) => s.stay_id === id) ?? refuse(`No stay with id ${id}`);
  if (allowed.length > 0 && !allowed.includes(stay.status)) refuse(`Stay ${id} is ${stay.status}`);
  return stay;
}

serve({
  name: 'kennel',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'book_stay',
      description: 'Book a boarding stay for a dog. The name is trimmed. Size is medium unless given.',
      inputSchema: object(
        { pet: { type: 'string', minLength: 1, maxLength: 60, pattern: '\\S' }, ...details },
        'pet',
        'arrival',
        'nights',
      ),
      annotations: WRITE,
      flaws: [bug('nights-zero') && skip('nights.minimum')],
      /** @param {{ pet: string, arrival: string, nights: number } & Partial<Details>} args */
      run({ pet, size = 'medium', arrival, nights, care_notes = '' }) {
        const head = { stay_id: `stay_${++serial}`, pet: pet.trim(), size, arrival, nights, care_notes };
        const stay = { ...head, status: 'booked', extras: [] };
        state.stays.push(stay);
        return view(stay);
      },
    },
    {
      name: 'get_stay',
      description: 'A stay with its extras and totals. Stays of 7 nights or more get one night free.',
      inputSchema: object({ stay_id }, 'stay_id'),
      annotations: READ,
      /** @param {{ stay_id: string }} args */
      run: ({ stay_id }) => view(load(stay_id)),
    },
    {
      name: 'list_stays',
      description: 'All stays, or those with one status.',
      inputSchema: object({ status: { type: 'string', enum: ['booked', 'checked_in', 'checked_out', 'cancelled'] } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run: ({ status }) => ({ stays: state.stays.filter((s) => !status || s.status === status).map(view) }),
    },
    {
      name: 'amend_stay',
      description: 'Change a stay that is still booked. Only the fields you send are changed.',
      inputSchema: object({ stay_id, ...details }, 'stay_id'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ stay_id: string } & Partial<Details>} args */
      run(args) {
        const stay = load(args.stay_id, 'booked');
        stay.size = args.size ?? (bug('amend-resets-size') ? 'medium' : stay.size);
        stay.arrival = args.arrival ?? stay.arrival;
        stay.nights = args.nights ?? stay.nights;
        stay.care_notes = args.care_notes ?? stay.care_notes;
        return view(stay);
      },
    },
    {
      name: 'add_extra',
      description: 'Add a service to a booked or checked-in stay. Each: walk 650, bath 1800, medication 300 cents.',
      inputSchema: object(
        {
          stay_id,
          kind: { type: 'string', enum: Object.keys(PRICES) },
          quantity: { type: 'integer', minimum: 1, maximum: 60, default: 1 },
        },
        'stay_id',
        'kind',
      ),
      annotations: WRITE,
      /** @param {{ stay_id: string, kind: keyof typeof PRICES, quantity?: number }} args */
      run({ stay_id, kind, quantity = 1 }) {
        const stay = load(stay_id, 'booked', 'checked_in');
        const amount_cents = PRICES[kind] * (bug('extra-quantity-ignored') ? 1 : quantity);
        stay.extras.push({ extra_id: `ext_${++serial}`, kind, quantity, amount_cents });
        return view(stay);
      },
    },
    {
      name: 'remove_extra',
      description: 'Take one of its extras off a booked or checked-in stay.',
      inputSchema: object({ stay_id, extra_id: { type: 'string' } }, 'stay_id', 'extra_id'),
      annotations: DESTROY,
      /** @param {{ stay_id: string, extra_id: string }} args */
      run({ stay_id, extra_id }) {
        const stay = load(stay_id, 'booked', 'checked_in');
        const pool = bug('extra-wrong-stay') ? state.stays : [stay];
        const holder = pool.find((s) => s.extras.some((e) => e.extra_id === extra_id)) ?? refuse('No such extra');
        holder.extras = holder.extras.filter((e) => e.extra_id !== extra_id);
        return view(stay);
      },
    },
    {
      name: 'check_in',
      description: 'The dog has arrived: moves a booked stay to checked_in.',
      inputSchema: object({ stay_id }, 'stay_id'),
      annotations: WRITE,
      /** @param {{ stay_id: string }} args */
      run({ stay_id }) {
        const stay = load(stay_id, 'booked');
        return view(Object.assign(bug('checkin-not-saved') ? { ...stay } : stay, { status: 'checked_in' }));
      },
    },
    {
      name: 'check_out',
      description: 'The dog has gone home: moves a checked_in stay to checked_out, which is final.',
      inputSchema: object({ stay_id }, 'stay_id'),
      annotations: WRITE,
      /** @param {{ stay_id: string }} args */
      run: ({ stay_id }) => view(Object.assign(load(stay_id, 'checked_in'), { status: 'checked_out' })),
    },
    {
      name: 'cancel_stay',
      description: 'Cancel a stay. Only possible while it is booked. It remains on file as cancelled.',
      inputSchema: object({ stay_id }, 'stay_id'),
      annotations: DESTROY,
      /** @param {{ stay_id: string }} args */
      run({ stay_id }) {
        const stay = load(stay_id, 'booked', ...(bug('cancel-after-checkout') ? ['checked_out'] : []));
        stay.status = 'cancelled';
        return view(stay);
      },
    },
    {
      name: 'takings_report',
      description: 'The number of checked-out stays and the sum of their totals.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const done = state.stays.filter((s) => s.status === 'checked_out').map(view);
        const field = bug('takings-skip-extras') ? 'boarding_cents' : 'total_cents';
        return { stay_count: done.length, takings_cents: done.reduce((sum, s) => sum + s[field], 0) };
      },
    },
  ],
});
