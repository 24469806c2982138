// Classes, members and bookings: JSON as a Python author would return it, integer ids, bookings by (class, member).
// Legitimate: a full class refuses bookings; capacity cannot drop below them; deleting either side cancels them.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'capacity-below-bookings': 'update_class: capacity can be set below the number of bookings',
  'update-hits-namesakes': 'update_class: a new instructor is also written to other classes of the same name',
  'ghost-bookings': "delete_member: the member's bookings remain and keep taking up spots",
  'double-booking': 'book_class: the same member can book the same class twice',
  'overbooks-by-one': 'book_class: a full class takes one more booking',
  'cancels-everything': "cancel_booking: the member's bookings for all other classes are cancelled too",
});

/** @typedef {{ class_id: number, name: string, instructor: string, weekday: string, start_time: string, capacity: number }} GymClass */
/** @typedef {{ member_id: number, name: string, plan: string }} Member */
/** @typedef {{ class_id: number, member_id: number }} Pair */

/** @type {{ classes: GymClass[], members: Member[], bookings: ({ key: string } & Pair)[] }} */
const state = {
  classes: [
    { class_id: 1, name: 'Spin', instructor: 'Jade', weekday: 'mon', start_time: '18:30', capacity: 12 },
    { class_id: 2, name: 'Vinyasa', instructor: 'Arun', weekday: 'sat', start_time: '09:00', capacity: 8 },
  ],
  members: [
    { member_id: 1, name: 'Colm Farrell', plan: 'premium' },
    { member_id: 2, name: 'Yasmin Haddad', plan: 'basic' },
  ],
  bookings: [{ key: '1:2', class_id: 1, member_id: 2 }],
};
const sequence = { classes: 2, members: 2 };

const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const reads = { readOnlyHint: true, destructiveHint: false };
const writes = { readOnlyHint: false, destructiveHint: false };
const deletes = { readOnlyHint: false, destructiveHint: true };
const class_id = { title: 'Class Id', type: 'integer' };
const member_id = { title: 'Member Id', type: 'integer' };
const name = { title: 'Name', type: 'string', minLength: 1, maxLength: 60 };
const weekday = { title: 'Weekday', type: 'string', enum: DAYS };
const schedule = {
  instructor: { ...name, title: 'Instructor' },
  weekday,
  start_time: { title: 'Start Time', type: 'string', pattern: '^([01]\\d|2[0-3]):[0-5]\\d$' },
  capacity: { title: 'Capacity', type: 'integer', minimum: 1, maximum: 50 },
};

/** @param {number} id */
const classOr404 = (id) => state.classes.find((c) => c.class_id === id) ?? refuse(`Class with id=${id} does not exist`);
/** @param {number} id */
const memberOr404 = (id) =>
  state.members.find((m) => m.member_id === id) ?? refuse(`Member with id=${id} does not exist`);
/** @param {number} id */
const booked = (id) => state.bookings.filter((b) => b.class_id === id);

/** @param {GymClass} c */
function dump(c) {
  const taken = booked(c.class_id).length;
  return { ...c, booked: taken, spots_left: c.capacity - taken };
}

serve({
  name: 'gym',
  state,
  errorBody: (detail) => ({ detail }),
  tools: [
    {
      name: 'create_class',
      description: 'Create a weekly class.\n\nArgs:\n    start_time: 24-hour HH:MM.\n\nReturns:\n    The new class.',
      inputSchema: object({ name, ...schedule }, 'name', 'instructor', 'weekday', 'start_time', 'capacity'),
      annotations: writes,
      /** @param {Omit<GymClass, 'class_id'>} args */
      run({ name, instructor, weekday, start_time, capacity }) {
        const c = { class_id: ++sequence.classes, name, instructor, weekday, start_time, capacity };
        state.classes.push(c);
        return dump(c);
      },
    },
    {
      name: 'list_classes',
      description: 'List classes in timetable order, Monday first.\n\nArgs:\n    weekday: Only classes on this day.',
      inputSchema: object({ weekday }),
      annotations: reads,
      /** @param {{ weekday?: string }} args */
      run: ({ weekday }) =>
        state.classes
          .filter((c) => !weekday || c.weekday === weekday)
          .sort((a, b) => DAYS.indexOf(a.weekday) - DAYS.indexOf(b.weekday) || a.start_time.localeCompare(b.start_time))
          .map(dump),
    },
    {
      name: 'get_class',
      description: 'Get a class and its roster of booked members.',
      inputSchema: object({ class_id }, 'class_id'),
      annotations: reads,
      /** @param {{ class_id: number }} args */
      run: ({ class_id }) => ({
        ...dump(classOr404(class_id)),
        roster: booked(class_id).map(({ member_id }) => ({
          member_id,
          name: state.members.find((m) => m.member_id === member_id)?.name ?? null,
        })),
      }),
    },
    {
      name: 'update_class',
      description:
        'Update the given fields of one class.\n\nRaises:\n    ValueError: If capacity is below the number of bookings.',
      inputSchema: object({ class_id, ...schedule }, 'class_id'),
      annotations: { ...writes, idempotentHint: true },
      /** @param {{ class_id: number } & Partial<GymClass>} args */
      run({ class_id, instructor, weekday, start_time, capacity }) {
        const c = classOr404(class_id);
        const taken = booked(class_id).length;
        if (capacity && capacity < taken && !bug('capacity-below-bookings'))
          refuse(`Class already has ${taken} bookings`);
        const targets = bug('update-hits-namesakes') ? state.classes.filter((other) => other.name === c.name) : [c];
        for (const target of targets) target.instructor = instructor ?? target.instructor;
        c.weekday = weekday ?? c.weekday;
        c.start_time = start_time ?? c.start_time;
        c.capacity = capacity ?? c.capacity;
        return dump(c);
      },
    },
    {
      name: 'delete_class',
      description: 'Delete a class and all bookings for it.',
      inputSchema: object({ class_id }, 'class_id'),
      annotations: deletes,
      /** @param {{ class_id: number }} args */
      run({ class_id }) {
        state.classes.splice(state.classes.indexOf(classOr404(class_id)), 1);
        state.bookings = state.bookings.filter((b) => b.class_id !== class_id);
        return { status: 'deleted', class_id };
      },
    },
    {
      name: 'register_member',
      description: 'Register a member.\n\nReturns:\n    The new member.',
      inputSchema: object(
        { name, plan: { title: 'Plan', type: 'string', enum: ['basic', 'premium'], default: 'basic' } },
        'name',
      ),
      annotations: writes,
      /** @param {{ name: string, plan?: string }} args */
      run({ name, plan = 'basic' }) {
        state.members.push({ member_id: ++sequence.members, name, plan });
        return state.members.at(-1);
      },
    },
    {
      name: 'list_members',
      description: 'List all members.',
      inputSchema: object({}),
      annotations: reads,
      run: () => state.members,
    },
    {
      name: 'delete_member',
      description: 'Delete a member and free up all the spots they had booked.',
      inputSchema: object({ member_id }, 'member_id'),
      annotations: deletes,
      /** @param {{ member_id: number }} args */
      run({ member_id }) {
        state.members.splice(state.members.indexOf(memberOr404(member_id)), 1);
        if (!bug('ghost-bookings')) state.bookings = state.bookings.filter((b) => b.member_id !== member_id);
        return { status: 'deleted', member_id };
      },
    },
    {
      name: 'book_class',
      description:
        'Book a member into a class.\n\nRaises:\n    ValueError: If the class is full or the member is already booked.',
      inputSchema: object({ class_id, member_id }, 'class_id', 'member_id'),
      annotations: writes,
      /** @param {Pair} args */
      run({ class_id, member_id }) {
        const { spots_left } = dump(classOr404(class_id));
        memberOr404(member_id);
        if (booked(class_id).some((b) => b.member_id === member_id) && !bug('double-booking'))
          refuse('Member is already booked');
        if (spots_left < (bug('overbooks-by-one') ? 0 : 1)) refuse('Class is full');
        state.bookings.push({ key: `${class_id}:${member_id}`, class_id, member_id });
        return { status: 'booked', class_id, member_id, spots_left: spots_left - 1 };
      },
    },
    {
      name: 'cancel_booking',
      description: "Cancel one member's booking for one class.",
      inputSchema: object({ class_id, member_id }, 'class_id', 'member_id'),
      annotations: deletes,
      /** @param {Pair} args */
      run({ class_id, member_id }) {
        const booking = booked(class_id).find((b) => b.member_id === member_id) ?? refuse('Booking does not exist');
        state.bookings = state.bookings.filter((b) =>
          bug('cancels-everything') ? b.member_id !== member_id : b !== booking,
        );
        return { status: 'cancelled', class_id, member_id };
      },
    },
    {
      name: 'list_member_bookings',
      description: 'List the classes that a member is booked into.',
      inputSchema: object({ member_id }, 'member_id'),
      annotations: reads,
      /** @param {{ member_id: number }} args */
      run({ member_id }) {
        memberOr404(member_id);
        return state.bookings
          .filter((b) => b.member_id === member_id)
          .map(({ class_id }) => ({ class_id, member_id, class_name: classOr404(class_id).name }));
      },
    },
  ],
});
