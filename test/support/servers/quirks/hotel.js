// The front desk of a small hotel.
import { refuse, serve } from '../../../../bench/planted/kit.js';
import { add, by, choice, DESTROY, EDIT, finder, ID, int, NO, or, READ, str, sum, tool, WRITE } from './long-forms.js';

const DATE = { type: 'string', format: 'date' };
const days = (from, to) => Math.round((Date.parse(to) - Date.parse(from)) / 86400000);
const state = {
  rooms: [
    { room_id: 1, name: 'Garden double', sleeps: 2, rate_cents: 11000 },
    { room_id: 2, name: 'Attic family', sleeps: 4, rate_cents: 16500 },
  ],
  reservations: [
    {
      reference: 'RES-300',
      room_id: 1,
      guest: 'H. Nakamura',
      guests: 2,
      arrival: '2026-04-02',
      nights: 3,
      rate_cents: 11000,
      status: 'booked',
      extras: [],
    },
  ],
};
let serial = 300;
const room = finder(state.rooms, 'room_id', (k) => `Room ${k} not found`),
  stay = finder(state.reservations, 'reference', (k) => `Reservation ${k} not found`),
  nights = int(1, 28);
const at = (k, status) => {
  const r = stay(k);
  return r.status === status ? r : refuse(`The reservation is ${r.status}, not ${status}`);
};
const busy = (id, arrival, n) =>
  state.reservations.some(
    (r) =>
      r.room_id === id &&
      ['booked', 'checked_in'].includes(r.status) &&
      days(r.arrival, arrival) < r.nights &&
      days(arrival, r.arrival) < n,
  );
const view = (r) => {
  const room_cents = r.rate_cents * (r.nights - Math.floor(r.nights / 7)),
    extras_cents = sum(r.extras, (e) => e.amount_cents);
  return { ...r, room_cents, extras_cents, total_cents: room_cents + extras_cents };
};
const move = (from, status) => (a) => ({ reservation: view(Object.assign(at(a.reference, from), { status })) });
serve({
  name: 'hotel',
  state,
  tools: [
    tool(
      'add_room',
      'Add a room with a nightly rate.',
      WRITE,
      { name: str(60), sleeps: int(1, 8), rate_cents: int(100, 500000) },
      (a) => ({ room: add(state.rooms, { room_id: ++serial, ...a }) }),
    ),
    tool(
      'set_room_rate',
      'Change a nightly rate. Existing reservations keep theirs.',
      EDIT,
      { room_id: NO, rate_cents: int(100, 500000) },
      (a) => ({ room: Object.assign(room(a.room_id), a) }),
    ),
    tool(
      'list_rooms',
      'List rooms; with free_from, only those free for that many nights from that date.',
      READ,
      { 'free_from?': DATE, nights: or(nights, 1) },
      (a) => ({ rooms: state.rooms.filter((r) => !a.free_from || !busy(r.room_id, a.free_from, a.nights)) }),
    ),
    tool(
      'book_room',
      'Reserve a free room that sleeps the party. Every seventh night is free.',
      WRITE,
      { room_id: NO, guest: str(80), guests: or(int(1, 8), 1), arrival: DATE, nights },
      (a) => {
        const r = room(a.room_id);
        if (a.guests > r.sleeps) refuse(`The room sleeps ${r.sleeps}`);
        if (busy(r.room_id, a.arrival, a.nights)) refuse('The room is taken on those dates');
        return {
          reservation: view(
            add(state.reservations, {
              reference: `RES-${++serial}`,
              ...a,
              rate_cents: r.rate_cents,
              status: 'booked',
              extras: [],
            }),
          ),
        };
      },
    ),
    tool('get_reservation', 'A reservation with its bill.', READ, { reference: ID }, (a) => ({
      reservation: view(stay(a.reference)),
    })),
    tool(
      'list_reservations',
      'Reservations by arrival date.',
      READ,
      { 'status?': choice('booked', 'checked_in', 'checked_out', 'cancelled') },
      (a) => ({
        reservations: state.reservations
          .filter((r) => !a.status || r.status === a.status)
          .sort(by('arrival'))
          .map(view),
      }),
    ),
    tool('check_in', 'Check in a booked reservation.', WRITE, { reference: ID }, move('booked', 'checked_in')),
    tool(
      'post_charge',
      'Charge an extra to a checked-in guest.',
      WRITE,
      { reference: ID, label: str(80), amount_cents: int(1, 200000) },
      ({ reference, ...e }) => {
        const r = at(reference, 'checked_in');
        r.extras.push(e);
        return { reservation: view(r) };
      },
    ),
    tool(
      'check_out',
      'Check a guest out, which releases the room.',
      WRITE,
      { reference: ID },
      move('checked_in', 'checked_out'),
    ),
    tool(
      'cancel_reservation',
      'Cancel before check-in. The record keeps its quoted figures.',
      DESTROY,
      { reference: ID },
      move('booked', 'cancelled'),
    ),
  ],
});
