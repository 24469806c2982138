// Meeting rooms and their bookings in an office: bare JSON, snake_case, returned numbers, full annotations, terse.
// Legitimate: bookings may touch but not overlap; a cancelled booking stays readable and is hidden from lists by
// default; a room with live bookings cannot be deleted, and its cancelled bookings go with it; room names may repeat.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'enclosing-overlap':
    'book_room: a booking that wholly encloses an existing one is accepted, so the room is double-booked',
  'cancelled-blocks': 'book_room: a cancelled booking still blocks its slot',
  'move-clashes-with-self': 'reschedule_booking: a new time that overlaps the old time of the same booking is refused',
  'floor-zero': 'update_room: floor 0 is ignored and the old floor stays',
  'capacity-exclusive': 'list_rooms: min_capacity leaves out rooms with exactly that capacity',
  'orphan-bookings': 'delete_room: a room with live bookings is deleted and the bookings stay behind',
  'id-from-length': 'create_room: after a delete, a new room can get the id of a room that still exists',
  'negative-capacity': 'update_room: a capacity below 1 is accepted',
});

/** @typedef {{ name: string, capacity: number, floor: number, equipment: string[] }} RoomFields */
/** @typedef {{ id: number } & RoomFields} Room */
/** @typedef {{ date: string, start: string, end: string }} Slot */
/** @typedef {{ id: number, room_id: number, title: string, organizer: string, cancelled: boolean } & Slot} Booking */

/** @type {{ rooms: Room[], bookings: Booking[] }} */
const state = {
  rooms: [
    { id: 1, name: 'Fjord', capacity: 8, floor: 2, equipment: ['screen', 'whiteboard'] },
    { id: 2, name: 'Attic', capacity: 20, floor: 5, equipment: ['video'] },
  ],
  bookings: [
    {
      id: 501,
      room_id: 1,
      title: 'Sprint review',
      organizer: 'Mina',
      date: '2025-03-14',
      start: '10:00',
      end: '11:00',
      cancelled: false,
    },
  ],
};
let lastRoom = 2;
let lastBooking = 501;

const READ = { readOnlyHint: true, openWorldHint: false };
const ADD = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const EDIT = { ...ADD, idempotentHint: true };
const REMOVE = { ...EDIT, destructiveHint: true };
const id = { type: 'integer', minimum: 1 };
const date = { type: 'string', format: 'date' };
const time = { type: 'string', pattern: '^([01][0-9]|2[0-3]):[0-5][0-9]$', description: 'HH:MM, e.g. 09:30' };
const fields = {
  name: { type: 'string', minLength: 1, maxLength: 60 },
  capacity: { type: 'integer', minimum: 1, maximum: 500 },
  floor: { type: 'integer', minimum: 0, maximum: 40, description: '0 is the ground floor' },
  equipment: {
    type: 'array',
    uniqueItems: true,
    items: { type: 'string', enum: ['screen', 'whiteboard', 'video', 'phone'] },
  },
};

/** @param {number} id */
const getRoom = (id) => state.rooms.find((r) => r.id === id) ?? refuse(`room ${id} not found`);
/** @param {number} id */
const getBooking = (id) => state.bookings.find((b) => b.id === id) ?? refuse(`booking ${id} not found`);

/** @param {number} roomId @param {Slot} slot @param {Booking} [moving] */
function assertFree(roomId, { date, start, end }, moving) {
  if (end <= start) refuse('end must be after start');
  for (const b of state.bookings) {
    if (b.room_id !== roomId || b.date !== date) continue;
    if (b === moving && !bug('move-clashes-with-self')) continue;
    if (b.cancelled && !(bug('cancelled-blocks') && !moving)) continue;
    const clash =
      bug('enclosing-overlap') && !moving
        ? (start >= b.start && start < b.end) || (end > b.start && end <= b.end)
        : start < b.end && end > b.start;
    if (clash) refuse(`conflicts with booking ${b.id} (${b.start}-${b.end})`);
  }
}

/** Copies each reply, so that a call running at the same time cannot alter it. @param {import('./kit.js').Tool} tool */
const detached = (tool) => ({ ...tool, run: (/** @type {never} */ args) => structuredClone(tool.run(args)) });

serve({
  name: 'rooms',
  state,
  tools: [
    {
      name: 'create_room',
      description: 'Add a room.',
      inputSchema: object(fields, 'name', 'capacity'),
      annotations: ADD,
      /** @param {{ name: string, capacity: number } & Partial<RoomFields>} args */
      run({ name, capacity, floor = 0, equipment = [] }) {
        const room = {
          id: bug('id-from-length') ? state.rooms.length + 1 : ++lastRoom,
          name,
          capacity,
          floor,
          equipment,
        };
        state.rooms.push(room);
        return room;
      },
    },
    {
      name: 'get_room',
      description: 'Get a room by id.',
      inputSchema: object({ room_id: id }, 'room_id'),
      annotations: READ,
      /** @param {{ room_id: number }} args */
      run: ({ room_id }) => getRoom(room_id),
    },
    {
      name: 'list_rooms',
      description: 'List rooms. min_capacity keeps rooms that seat at least that many.',
      inputSchema: object({ min_capacity: fields.capacity, floor: fields.floor }),
      annotations: READ,
      /** @param {{ min_capacity?: number, floor?: number }} args */
      run: ({ min_capacity = 0, floor }) =>
        state.rooms
          .filter((r) => (bug('capacity-exclusive') ? r.capacity > min_capacity : r.capacity >= min_capacity))
          .filter((r) => floor === undefined || r.floor === floor),
    },
    {
      name: 'update_room',
      description: 'Change the given fields of a room.',
      inputSchema: object({ room_id: id, ...fields }, 'room_id'),
      annotations: EDIT,
      flaws: [bug('negative-capacity') && skip('capacity.minimum')],
      /** @param {{ room_id: number } & Partial<RoomFields>} args */
      run({ room_id, name, capacity, floor, equipment }) {
        const room = getRoom(room_id);
        room.name = name ?? room.name;
        room.capacity = capacity ?? room.capacity;
        room.floor = bug('floor-zero') ? floor || room.floor : (floor ?? room.floor);
        room.equipment = equipment ?? room.equipment;
        return room;
      },
    },
    {
      name: 'delete_room',
      description: 'Delete a room and its cancelled bookings. Fails if it has live bookings.',
      inputSchema: object({ room_id: id }, 'room_id'),
      annotations: REMOVE,
      /** @param {{ room_id: number }} args */
      run({ room_id }) {
        const room = getRoom(room_id);
        const live = state.bookings.filter((b) => b.room_id === room_id && !b.cancelled).length;
        if (live && !bug('orphan-bookings')) refuse(`room ${room_id} has ${live} live booking(s)`);
        state.rooms = state.rooms.filter((r) => r !== room);
        state.bookings = state.bookings.filter((b) => b.room_id !== room_id || !b.cancelled);
        return { deleted: room_id };
      },
    },
    {
      name: 'book_room',
      description: 'Book a room. Live bookings of a room never overlap; back-to-back is fine.',
      inputSchema: object(
        {
          room_id: id,
          title: { type: 'string', minLength: 1, maxLength: 120 },
          organizer: { type: 'string', maxLength: 80 },
          date,
          start: time,
          end: time,
        },
        'room_id',
        'title',
        'date',
        'start',
        'end',
      ),
      annotations: ADD,
      /** @param {{ room_id: number, title: string, organizer?: string } & Slot} args */
      run({ room_id, title, organizer = '', date, start, end }) {
        getRoom(room_id);
        assertFree(room_id, { date, start, end });
        const booking = { id: ++lastBooking, room_id, title, organizer, date, start, end, cancelled: false };
        state.bookings.push(booking);
        return booking;
      },
    },
    {
      name: 'get_booking',
      description: 'Get a booking by id.',
      inputSchema: object({ booking_id: id }, 'booking_id'),
      annotations: READ,
      /** @param {{ booking_id: number }} args */
      run: ({ booking_id }) => getBooking(booking_id),
    },
    {
      name: 'list_bookings',
      description: 'List bookings, earliest first.',
      inputSchema: object({ room_id: id, date, include_cancelled: { type: 'boolean', default: false } }),
      annotations: READ,
      /** @param {{ room_id?: number, date?: string, include_cancelled?: boolean }} args */
      run: ({ room_id, date, include_cancelled }) =>
        state.bookings
          .filter(
            (b) =>
              (!room_id || b.room_id === room_id) && (!date || b.date === date) && (include_cancelled || !b.cancelled),
          )
          .sort((a, b) => (a.date + a.start).localeCompare(b.date + b.start)),
    },
    {
      name: 'reschedule_booking',
      description: 'Move a live booking to any time that no other booking of the room takes.',
      inputSchema: object({ booking_id: id, date, start: time, end: time }, 'booking_id', 'start', 'end'),
      annotations: EDIT,
      /** @param {{ booking_id: number, date?: string, start: string, end: string }} args */
      run({ booking_id, date, start, end }) {
        const booking = getBooking(booking_id);
        if (booking.cancelled) refuse('booking is cancelled');
        const slot = { date: date ?? booking.date, start, end };
        assertFree(booking.room_id, slot, booking);
        return Object.assign(booking, slot);
      },
    },
    {
      name: 'cancel_booking',
      description: 'Cancel a booking and free its slot. It stays on record.',
      inputSchema: object({ booking_id: id }, 'booking_id'),
      annotations: REMOVE,
      /** @param {{ booking_id: number }} args */
      run: ({ booking_id }) => Object.assign(getBooking(booking_id), { cancelled: true }),
    },
  ].map(detached),
});
