// Markdown, kebab-case tools, camelCase arguments, prefixed ids that appear only in prose, wordy descriptions.
// Legitimate: times are shown in UTC; empty fields are left out; cancelled events stay readable but are not listed.
import { randomBytes } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'location-dropped': 'schedule-event shows the location but does not store it',
  'last-attendee-lost': 'schedule-event stores all the attendees but the last',
  'description-escaped': 'the description is stored with HTML entities in place of &, <, > and quotes',
  'zero-reminder-defaulted': 'schedule-event stores reminderMinutes: 0 as the default of 10',
  'ends-before-start': 'schedule-event accepts an end before the start',
  'invalid-date': 'schedule-event accepts a start that is no date, and shows Invalid Date',
  'refused-edit-applied': 'edit-event saves the title although it refuses the times',
  'edit-duplicates': 'edit-event saves a second copy and keeps the old one',
  'until-ignored': 'list-events ignores until',
  'cancelled-still-listed': 'list-events shows cancelled events without includeCancelled',
  'missing-not-flagged': 'show-event words an unknown id as an error but does not set isError',
  'attendee-unchecked': 'schedule-event accepts an attendee that is no e-mail address',
});

/**
 * @typedef {{ title: string, start: string, end: string, location: string, description: string, attendees: string[], reminderMinutes: number }} Fields
 * @typedef {Fields & { id: string, status: string }} Event
 */

const defaults = { location: '', description: '', attendees: [], reminderMinutes: 10, status: 'confirmed' };
/** @type {{ events: Event[] }} */
const state = {
  events: [
    { id: 'evt_3fa91c07', title: 'Dentist', start: '2025-04-08T08:30:00Z', end: '2025-04-08T09:15:00Z', ...defaults },
    {
      id: 'evt_b72e44d1',
      title: 'Budget review',
      start: '2027-02-11T13:00:00Z',
      end: '2027-02-11T14:00:00Z',
      ...defaults,
      location: 'Room 4',
      attendees: ['pat@example.com'],
    },
    {
      id: 'evt_09cd5e6a',
      title: 'Offsite',
      start: '2026-09-01T07:00:00Z',
      end: '2026-09-01T16:00:00Z',
      ...defaults,
      status: 'cancelled',
    },
  ],
};

/** @param {string} what */
const time = (what) => ({ type: 'string', format: 'date-time', description: `${what}, in ISO 8601 with an offset` });
const eventId = { type: 'string', description: 'The ID of the event, as shown by schedule-event or list-events' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 150, description: 'A short title for the event' },
  start: time('When the event starts'),
  end: time('When the event ends (must be after the start)'),
  location: { type: 'string', description: 'Where the event takes place, as free text' },
  description: { type: 'string', maxLength: 3000, description: 'An agenda or other details, as plain text' },
  attendees: { type: 'array', items: { type: 'string', format: 'email' }, maxItems: 25, description: 'Who takes part' },
  reminderMinutes: {
    type: 'integer',
    minimum: 0,
    maximum: 1440,
    description: 'Minutes of notice; 0 means at the start',
  },
};

/** @param {string} id @param {{ flagged?: boolean }} [options] */
const find = (id, options) =>
  state.events.find((event) => event.id === id) ?? refuse(`I could not find an event with the ID "${id}".`, options);

/** @param {Event} event */
function checkTimes({ start, end }) {
  if (Date.parse(end) <= Date.parse(start)) refuse('The end time must be after the start time.');
}

/** @param {string} time */
const utc = (time) => new Date(time).toJSON()?.replace('.000Z', 'Z') ?? 'Invalid Date';

/** @param {Event} event */
function render(event) {
  const rows = {
    ID: `\`${event.id}\``,
    Status: event.status,
    Starts: utc(event.start),
    Ends: utc(event.end),
    Location: event.location,
    Attendees: event.attendees.join(', '),
    Reminder: `${event.reminderMinutes} minutes before`,
  };
  const lines = Object.entries(rows).flatMap(([label, value]) => (value ? [`- **${label}:** ${value}`] : []));
  return [`## ${event.title}`, lines.join('\n'), event.description].filter(Boolean).join('\n\n');
}

/** @param {Event} event @returns {Event} */
function stored(event) {
  if (bug('location-dropped')) return { ...event, location: '' };
  if (bug('last-attendee-lost')) return { ...event, attendees: event.attendees.slice(0, -1) };
  if (bug('zero-reminder-defaulted')) return { ...event, reminderMinutes: event.reminderMinutes || 10 };
  if (!bug('description-escaped')) return event;
  return { ...event, description: event.description.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`) };
}

const newId = () => `evt_${randomBytes(4).toString('hex')}`;

serve({
  name: 'calendar',
  state,
  errorBody: (message) => `❌ **Error:** ${message}`,
  tools: [
    {
      name: 'schedule-event',
      description:
        "Adds a new event to the user's calendar. Use this whenever the user wants to book a meeting or block out time. Events may overlap, so check list-events first if that matters. The reply shows the event, with its times in UTC and the ID that you need to edit or delete it later.",
      inputSchema: object(fields, 'title', 'start', 'end'),
      flaws: [
        bug('invalid-date') && skip('start.format'),
        bug('attendee-unchecked') && ((schema) => delete schema.properties?.attendees?.items?.format),
      ],
      /** @param {Partial<Fields> & Pick<Fields, 'title' | 'start' | 'end'>} args */
      run({ title, start, end, location = '', description = '', attendees = [], reminderMinutes = 10 }) {
        const event = {
          id: newId(),
          title,
          start,
          end,
          location,
          description,
          attendees,
          reminderMinutes,
          status: 'confirmed',
        };
        if (!bug('ends-before-start')) checkTimes(event);
        state.events.push(stored(event));
        return `✅ Event scheduled.\n\n${render(event)}`;
      },
    },
    {
      name: 'show-event',
      description:
        'Shows everything that is known about one event, including its attendees and description. This also works for events that have been cancelled.',
      inputSchema: object({ eventId }, 'eventId'),
      /** @param {{ eventId: string }} args */
      run: ({ eventId }) => render(find(eventId, { flagged: !bug('missing-not-flagged') })),
    },
    {
      name: 'list-events',
      description:
        'Lists events, past and future, in order of their start. Use this to answer questions such as "what is on next week?". Cancelled events are left out unless you ask for them.',
      inputSchema: object({
        from: time('Only events that start at or after this time'),
        until: time('Only events that start at or before this time'),
        text: { type: 'string', description: 'Only events whose title contains this text, ignoring case' },
        includeCancelled: { type: 'boolean', default: false },
      }),
      /** @param {{ from?: string, until?: string, text?: string, includeCancelled?: boolean }} args */
      run({ from, until, text = '', includeCancelled }) {
        const lines = state.events
          .filter(({ status }) => includeCancelled || bug('cancelled-still-listed') || status !== 'cancelled')
          .filter(({ start }) => !from || Date.parse(start) >= Date.parse(from))
          .filter(({ start }) => !until || bug('until-ignored') || Date.parse(start) <= Date.parse(until))
          .filter(({ title }) => title.toLowerCase().includes(text.toLowerCase()))
          .sort((a, b) => Date.parse(a.start) - Date.parse(b.start))
          .map(({ id, title, start, status }, i) => `${i + 1}. **${title}**, ${utc(start)}, ${status} (ID: \`${id}\`)`);
        return lines.length > 0 ? `Found ${lines.length} event(s):\n\n${lines.join('\n')}` : 'No events found.';
      },
    },
    {
      name: 'edit-event',
      description:
        'Changes an existing event. Pass only the details that should change; everything else is kept. A list of attendees replaces the previous list.',
      inputSchema: { ...object({ eventId, ...fields }, 'eventId'), additionalProperties: false },
      /** @param {Partial<Fields> & { eventId: string }} args */
      run({ eventId, ...changes }) {
        const event = find(eventId);
        const edited = { ...event, ...changes };
        if (bug('refused-edit-applied')) event.title = edited.title;
        if (changes.start || changes.end) checkTimes(edited);
        if (bug('edit-duplicates')) state.events.push({ ...edited, id: newId() });
        else Object.assign(event, changes);
        return `✅ Event updated.\n\n${render(edited)}`;
      },
    },
    {
      name: 'cancel-event',
      description:
        'Marks an event as cancelled while keeping it on record. Prefer this to delete-event when a meeting is called off.',
      inputSchema: object({ eventId }, 'eventId'),
      /** @param {{ eventId: string }} args */
      run: ({ eventId }) => `✅ Event cancelled.\n\n${render(Object.assign(find(eventId), { status: 'cancelled' }))}`,
    },
    {
      name: 'delete-event',
      description:
        'Permanently removes an event from the calendar, whether or not it was cancelled. This cannot be undone.',
      inputSchema: object({ eventId }, 'eventId'),
      /** @param {{ eventId: string }} args */
      run({ eventId }) {
        const doomed = find(eventId);
        state.events = state.events.filter((event) => event !== doomed);
        return `🗑️ Deleted "${doomed.title}".`;
      },
    },
  ],
});
