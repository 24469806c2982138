import { refuse, serve } from '../../../../bench/planted/kit.js';
import { ADD, add, BOOL, DEL, dflt, drop, finder, INT, KEY, PAT, PUT, READ, S, tool } from './short-forms.js';

const DATE = { type: 'string', format: 'date' };
const MAIL = { type: 'string', format: 'email', maxLength: 200 };
const cmp = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
// A name that ends in "?" is optional.
// Handlers see only declared arguments, with defaults filled in.
const events = [
  {
    eventId: 'ev1a',
    summary: 'Board meeting',
    date: '2025-05-06',
    allDay: false,
    startTime: '10:00',
    minutes: 90,
    attendees: ['li@corp.example'],
  },
  {
    eventId: 'ev1b',
    summary: 'Office closed',
    date: '2025-05-26',
    allDay: true,
    startTime: null,
    minutes: null,
    attendees: [],
  },
];
let n = 46;
const get = finder(events, 'eventId', (i) => `Event not found: ${i}`),
  eventId = KEY(),
  time = PAT('^([01][0-9]|2[0-3]):[0-5][0-9]$', 5, 'HH:MM'),
  minutes = INT(5, 720, 'Length; rounded up to a multiple of 5'),
  fresh = () => `ev${(++n).toString(36)}`;
const timing = (a, old = {}) => {
  const allDay = a.allDay ?? old.allDay;
  if (allDay) {
    if (a.startTime || a.minutes) refuse('All-day events take no startTime or minutes');
    return { allDay, startTime: null, minutes: null };
  }
  return {
    allDay,
    startTime: a.startTime ?? old.startTime ?? '09:00',
    minutes: Math.ceil((a.minutes ?? old.minutes ?? 30) / 5) * 5,
  };
};
serve({
  name: 'calendar',
  state: { events },
  tools: [
    tool(
      'create-event',
      'Put an event on the calendar. Timed events default to 09:00 for 30 minutes; all-day events take neither startTime nor minutes.',
      ADD,
      { summary: S(150), date: DATE, 'allDay?': dflt(BOOL, false), 'startTime?': time, 'minutes?': minutes },
      (a) => {
        const t = timing(a);
        return { event: add(events, { eventId: fresh(), ...a, ...t, attendees: [] }) };
      },
    ),
    tool('get-event', 'Details of one event.', READ, { eventId }, (a) => ({ event: get(a.eventId) })),
    tool(
      'list-events',
      'Events in date order, optionally between two dates (inclusive).',
      READ,
      { 'from?': DATE, 'to?': DATE },
      (a) => ({
        events: events
          .filter((e) => (!a.from || e.date >= a.from) && (!a.to || e.date <= a.to))
          .sort((x, y) => cmp(x.date + (x.startTime ?? ''), y.date + (y.startTime ?? ''))),
      }),
    ),
    tool(
      'update-event',
      'Change an event. Making it all-day clears startTime and minutes, which all-day events cannot have; making it timed defaults to 09:00 for 30 minutes.',
      PUT,
      { eventId, 'summary?': S(150), 'date?': DATE, 'allDay?': BOOL, 'startTime?': time, 'minutes?': minutes },
      (a) => {
        const e = get(a.eventId);
        return { event: Object.assign(e, a, timing(a, e)) };
      },
    ),
    tool('invite-attendee', 'Add a guest (10 at most).', ADD, { eventId, email: MAIL }, (a) => {
      const e = get(a.eventId);
      if (e.attendees.includes(a.email)) refuse('Already invited');
      if (e.attendees.length >= 10) refuse('Guest list is full');
      e.attendees.push(a.email);
      return { event: e };
    }),
    tool('remove-attendee', 'Remove a guest.', DEL, { eventId, email: MAIL }, (a) => {
      const event = get(a.eventId);
      if (!drop(event.attendees, (x) => x === a.email)) refuse('Not on the guest list');
      return { event };
    }),
    tool('copy-event', 'Copy an event to a date. Guests are not copied.', ADD, { eventId, date: DATE }, (a) => ({
      event: add(events, { ...get(a.eventId), eventId: fresh(), date: a.date, attendees: [] }),
    })),
    tool('delete-event', 'Delete an event.', DEL, { eventId }, (a) => {
      get(a.eventId);
      drop(events, (e) => e.eventId === a.eventId);
      return { success: true };
    }),
  ],
});
