// Prose only, kebab-case with unusual verbs, prefixed ids that appear only in sentences, numbered pages.
// Legitimate oddities: a conditionally required field, and documented trimming.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'emoji-lost': 'characters beyond the Basic Multilingual Plane become question marks',
  'text-cut': 'the text is cut to 100 characters, although 200 are allowed',
  'due-a-day-early': 'the due date reads back one day early',
  'amend-not-saved': 'amend-reminder says that it changed the place, and does not',
  'amend-resets-urgency': 'amend-reminder resets the urgency when none is given',
  'scrap-takes-next': 'scrap-reminder also removes the next reminder',
  'scrap-unknown': 'scrap-reminder says that it removed a reminder that does not exist',
  'unflagged-not-found': 'recall-reminder reports an unknown reminder without isError',
  'urgency-unchecked': 'jot-reminder accepts any urgency',
  'page-ignored': 'show-agenda always shows the first page',
  'urgency-filter-ignored': 'show-agenda ignores urgency',
  'nan-days': 'days-between answers "NaN days" for what is not a date',
});

/** @typedef {{ ref: string, text: string, urgency: string, due?: string, place?: string, repeat: string }} Reminder */

/** @type {Reminder[]} */
const reminders = [
  { ref: 'REM-1040', text: 'Renew the passport', urgency: 'high', due: '2031-03-01', repeat: 'never' },
  { ref: 'REM-1041', text: 'Water the ferns', urgency: 'low', due: '2031-01-05', place: 'Hall', repeat: 'weekly' },
];
let lastNumber = 1041;

const ref = { type: 'string', description: 'The reference of the reminder, such as REM-1000' };
const urgency = { type: 'string', enum: ['low', 'normal', 'high'] };
const fields = {
  text: { type: 'string', minLength: 1, maxLength: 200, description: 'What to remember. Outer spaces are trimmed.' },
  urgency,
  due: { type: 'string', format: 'date' },
  place: { type: 'string', description: 'Where it happens' },
};

/** @param {string} ref */
const missing = (ref) => `Error: there is no reminder ${ref}.`;

/** @param {string} ref */
const find = (ref, flagged = true) => reminders.find((r) => r.ref === ref) ?? refuse(missing(ref), { flagged });

/** @param {string} text */
function tidy(text) {
  const trimmed = text.trim() || refuse('Error: the text is blank.');
  if (bug('emoji-lost')) return trimmed.replace(/[\u{10000}-\u{10ffff}]/gu, '?');
  return bug('text-cut') ? trimmed.slice(0, 100) : trimmed;
}

/** @param {string} due */
const dueText = (due) => (bug('due-a-day-early') ? new Date(Date.parse(due) - 1).toISOString().slice(0, 10) : due);

/** @param {string} text */
function dayNumber(text) {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  const real = !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
  return real || bug('nan-days') ? time / 86_400_000 : refuse(`Error: "${text}" is not a date like 2030-01-31.`);
}

serve({
  name: 'reminders',
  state: { reminders },
  tools: [
    {
      name: 'jot-reminder',
      description: 'Jot down a new reminder.',
      inputSchema: object(
        {
          ...fields,
          repeat: {
            type: 'string',
            enum: ['never', 'daily', 'weekly'],
            description: 'Anything but never needs a due date',
          },
        },
        'text',
      ),
      flaws: [bug('urgency-unchecked') && skip('urgency.enum')],
      /** @param {Partial<Reminder> & { text: string }} args */
      run({ text, urgency = 'normal', due, place, repeat = 'never' }) {
        if (repeat !== 'never' && !due) refuse('Error: due is required when the reminder repeats.');
        const reminder = { ref: `REM-${++lastNumber}`, text: tidy(text), urgency, due, place, repeat };
        reminders.push(reminder);
        return `Got it! I saved that as ${reminder.ref}. You now have ${reminders.length} reminders.`;
      },
    },
    {
      name: 'recall-reminder',
      description: 'Tell me everything about one reminder.',
      inputSchema: object({ ref }, 'ref'),
      /** @param {{ ref: string }} args */
      run({ ref }) {
        const { text, urgency, due, place, repeat } = find(ref, !bug('unflagged-not-found'));
        return [
          `Reminder ${ref} says: ${text}`,
          `Its urgency is ${urgency}, and it repeats ${repeat}.`,
          due ? `It is due on ${dueText(due)}.` : 'It has no due date.',
          place ? `The place is ${place}.` : 'It has no place.',
        ].join('\n');
      },
    },
    {
      name: 'show-agenda',
      description: 'Show the reminders, most recent first, a page at a time.',
      inputSchema: object({
        urgency: { ...urgency, description: 'Only reminders of this urgency' },
        page: { type: 'integer', minimum: 1, default: 1 },
        per_page: { type: 'integer', minimum: 1, maximum: 50, default: 15 },
      }),
      /** @param {{ urgency?: string, page?: number, per_page?: number }} args */
      run({ urgency, page = 1, per_page = 15 }) {
        const all = reminders
          .filter((r) => !urgency || r.urgency === urgency || bug('urgency-filter-ignored'))
          .reverse();
        const start = bug('page-ignored') ? 0 : (page - 1) * per_page;
        const lines = all.slice(start, start + per_page).map((r) => `- ${r.text} (${r.ref}, ${r.urgency})`);
        return lines.length === 0 ? 'Nothing to show here.' : `Here is page ${page}:\n${lines.join('\n')}`;
      },
    },
    {
      name: 'amend-reminder',
      description: 'Amend a reminder. Whatever you leave out stays as it is.',
      inputSchema: object({ ref, ...fields }, 'ref'),
      /** @param {Partial<Reminder> & { ref: string }} args */
      run({ ref, text, urgency, due, place }) {
        const reminder = find(ref);
        if (text !== undefined) reminder.text = tidy(text);
        reminder.urgency = urgency ?? (bug('amend-resets-urgency') ? 'normal' : reminder.urgency);
        reminder.due = due ?? reminder.due;
        if (!bug('amend-not-saved')) reminder.place = place ?? reminder.place;
        return `Done, ${ref} has been amended.`;
      },
    },
    {
      name: 'scrap-reminder',
      description: 'Throw a reminder away. Fails if there is no such reminder.',
      inputSchema: object({ ref }, 'ref'),
      /** @param {{ ref: string }} args */
      run({ ref }) {
        const index = reminders.findIndex((reminder) => reminder.ref === ref);
        if (index >= 0) reminders.splice(index, bug('scrap-takes-next') ? 2 : 1);
        else if (!bug('scrap-unknown')) refuse(missing(ref));
        return `${ref} is gone.`;
      },
    },
    {
      name: 'days-between',
      description: 'Count the days from one date to another.',
      inputSchema: object(
        {
          from: { type: 'string', description: 'A date, YYYY-MM-DD' },
          to: { type: 'string', description: 'A date, YYYY-MM-DD' },
        },
        'from',
        'to',
      ),
      /** @param {{ from: string, to: string }} args */
      run: ({ from, to }) => `That is ${dayNumber(to) - dayNumber(from)} days.`,
    },
  ],
});
