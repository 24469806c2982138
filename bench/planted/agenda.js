// A calendar of same-day events with attendees: outputSchema, camelCase, returned strings, full annotations.
// Legitimate: events may overlap; e-mail addresses are lower-cased; inviting twice changes nothing; a copy resets responses.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'range-end-exclusive': 'listEvents: events on the "to" date are left out',
  'update-unchecked-times': 'updateEvent: an endTime before the startTime is accepted',
  'half-applied-update': 'updateEvent: an update that is refused for its times still changes the title and location',
  'copy-shares-attendees':
    'duplicateEvent: the copy shares its attendee list with the original, so inviting to one changes both',
  'remove-unknown-pops': 'removeAttendee: an address that is not invited removes the last attendee',
  'null-location': 'getEvent: an event without a location has location null, against the output schema',
  'date-unchecked': 'createEvent: a date that is no date is accepted',
  'reinvite-duplicates': 'addAttendee: inviting the same address twice lists it twice',
});

/** @typedef {{ email: string, response: string }} Attendee */
/** @typedef {{ title: string, date: string, startTime: string, endTime: string, location?: string }} Fields */
/** @typedef {{ eventId: string, attendees: Attendee[] } & Fields} Event */

/** @type {{ events: Event[] }} */
const state = {
  events: [
    {
      eventId: 'evt_k3f9',
      title: 'Sprint review',
      date: '2025-04-11',
      startTime: '14:00',
      endTime: '15:00',
      location: 'Room Birch',
      attendees: [{ email: 'noor@example.com', response: 'accepted' }],
    },
    {
      eventId: 'evt_k4a2',
      title: 'Dentist',
      date: '2025-04-15',
      startTime: '08:30',
      endTime: '09:15',
      location: 'High Street',
      attendees: [],
    },
  ],
};
let serial = parseInt('k4a2', 36);
function nextId() {
  serial += 173;
  return `evt_${serial.toString(36)}`;
}

const READ = { readOnlyHint: true, openWorldHint: false };
const ADD = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const SET = { ...ADD, idempotentHint: true };
const REMOVE = { ...SET, destructiveHint: true };
const text = { type: 'string' };
const eventId = { type: 'string', description: 'ID of the event' };
const date = { type: 'string', format: 'date' };
const time = { type: 'string', pattern: '^([01]\\d|2[0-3]):[0-5]\\d$', description: '24-hour time, such as 09:30' };
const email = { type: 'string', format: 'email', maxLength: 200 };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 140 },
  date,
  startTime: time,
  endTime: time,
  location: { type: 'string', maxLength: 140 },
};
const attendees = { type: 'array', items: object({ email: text, response: text }, 'email', 'response') };
const EVENT = object(
  {
    eventId: text,
    title: text,
    date: text,
    startTime: text,
    endTime: text,
    durationMinutes: { type: 'integer' },
    location: text,
    attendees,
  },
  ...['eventId', 'title', 'date', 'startTime', 'endTime', 'durationMinutes', 'attendees'],
);

/** @param {string} t */
const minutes = (t) => Number(t.slice(0, 2)) * 60 + Number(t.slice(3));
/** @param {Event} e */
const view = (e) => structuredClone({ ...e, durationMinutes: minutes(e.endTime) - minutes(e.startTime) });
/** @param {string} id */
const load = (id) => state.events.find((e) => e.eventId === id) ?? refuse(`Event not found: ${id}`);
/** @param {string} start @param {string} end */
const checkTimes = (start, end) => end > start || refuse('endTime must be later than startTime.');

serve({
  name: 'agenda',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'createEvent',
      description: 'Creates an event on one day. endTime must be later than startTime.',
      inputSchema: object(fields, 'title', 'date', 'startTime', 'endTime'),
      outputSchema: EVENT,
      annotations: ADD,
      flaws: [bug('date-unchecked') && skip('date.format')],
      /** @param {Fields} args */
      run({ title, date, startTime, endTime, location }) {
        checkTimes(startTime, endTime);
        const event = { eventId: nextId(), title, date, startTime, endTime, location, attendees: [] };
        state.events.push(event);
        return view(event);
      },
    },
    {
      name: 'getEvent',
      description: 'Returns one event with its attendees.',
      inputSchema: object({ eventId }, 'eventId'),
      outputSchema: EVENT,
      annotations: READ,
      /** @param {{ eventId: string }} args */
      run({ eventId }) {
        const event = view(load(eventId));
        return bug('null-location') ? { ...event, location: event.location ?? null } : event;
      },
    },
    {
      name: 'listEvents',
      description: 'Lists events in chronological order, optionally between two dates (both inclusive).',
      inputSchema: object({ from: date, to: date }),
      outputSchema: object({ events: { type: 'array', items: EVENT }, count: { type: 'integer' } }, 'events', 'count'),
      annotations: READ,
      /** @param {{ from?: string, to?: string }} args */
      run({ from, to }) {
        const events = state.events
          .filter(
            (e) => (!from || e.date >= from) && (!to || (bug('range-end-exclusive') ? e.date < to : e.date <= to)),
          )
          .sort((a, b) => (a.date + a.startTime).localeCompare(b.date + b.startTime));
        return { events: events.map(view), count: events.length };
      },
    },
    {
      name: 'updateEvent',
      description: 'Changes the fields that are given. endTime must remain later than startTime.',
      inputSchema: object({ eventId, ...fields }, 'eventId'),
      outputSchema: EVENT,
      annotations: REMOVE,
      /** @param {{ eventId: string } & Partial<Fields>} args */
      run(args) {
        const e = load(args.eventId);
        const {
          title = e.title,
          location = e.location,
          date = e.date,
          startTime = e.startTime,
          endTime = e.endTime,
        } = args;
        if (bug('half-applied-update')) Object.assign(e, { title, location });
        if (!bug('update-unchecked-times')) checkTimes(startTime, endTime);
        return view(Object.assign(e, { title, location, date, startTime, endTime }));
      },
    },
    {
      name: 'duplicateEvent',
      description: 'Makes an independent copy of an event on the given date, with the same people invited afresh.',
      inputSchema: object({ eventId, date }, 'eventId', 'date'),
      outputSchema: EVENT,
      annotations: ADD,
      /** @param {{ eventId: string, date: string }} args */
      run({ eventId, date }) {
        const copy = { ...load(eventId), eventId: nextId(), date };
        if (!bug('copy-shares-attendees')) copy.attendees = copy.attendees.map((a) => ({ ...a, response: 'pending' }));
        state.events.push(copy);
        return view(copy);
      },
    },
    {
      name: 'addAttendee',
      description:
        'Adds a person to an event (address lower-cased; no mail is sent). No effect if they are on it already.',
      inputSchema: object({ eventId, email }, 'eventId', 'email'),
      outputSchema: EVENT,
      annotations: SET,
      /** @param {{ eventId: string, email: string }} args */
      run({ eventId, email }) {
        const e = load(eventId);
        const known = e.attendees.some((a) => a.email === email.toLowerCase());
        if (!known || bug('reinvite-duplicates')) e.attendees.push({ email: email.toLowerCase(), response: 'pending' });
        return view(e);
      },
    },
    {
      name: 'setResponse',
      description: "Records an attendee's response.",
      inputSchema: object(
        { eventId, email, response: { type: 'string', enum: ['pending', 'accepted', 'declined'] } },
        'eventId',
        'email',
        'response',
      ),
      outputSchema: EVENT,
      annotations: SET,
      /** @param {{ eventId: string } & Attendee} args */
      run({ eventId, email, response }) {
        const e = load(eventId);
        (e.attendees.find((a) => a.email === email.toLowerCase()) ?? refuse(`${email} is not an attendee.`)).response =
          response;
        return view(e);
      },
    },
    {
      name: 'removeAttendee',
      description: 'Takes a person off an event.',
      inputSchema: object({ eventId, email }, 'eventId', 'email'),
      outputSchema: EVENT,
      annotations: REMOVE,
      /** @param {{ eventId: string, email: string }} args */
      run({ eventId, email }) {
        const e = load(eventId);
        const index = e.attendees.findIndex((a) => a.email === email.toLowerCase());
        if (index < 0 && !bug('remove-unknown-pops')) refuse(`${email} is not an attendee.`);
        e.attendees.splice(index, 1);
        return view(e);
      },
    },
    {
      name: 'deleteEvent',
      description: 'Deletes an event permanently.',
      inputSchema: object({ eventId }, 'eventId'),
      outputSchema: object({ deleted: { type: 'boolean' }, eventId: text }, 'deleted', 'eventId'),
      annotations: REMOVE,
      /** @param {{ eventId: string }} args */
      run({ eventId }) {
        state.events.splice(state.events.indexOf(load(eventId)), 1);
        return { deleted: true, eventId };
      },
    },
  ],
});
