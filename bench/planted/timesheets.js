// Projects and time entries: structuredContent with output schemas, noun_verb names, annotations.
// Legitimate: at most 24 hours per person and day; editing a rejected entry makes it a draft; summaries skip rejected.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'billable-forced': 'entry_create: billable false is stored as true',
  'day-cap-skipped': 'entry_update: the limit of 24 hours a day is not checked',
  'approved-deleted': 'entry_delete: an approved entry can be deleted',
  'draft-approved': 'entry_approve: a draft that was never submitted can be approved',
  'reason-lost': 'entry_reject: the reason is in the reply but is not stored',
  'total-is-page': 'entry_list: total is the size of the page, not the number of matches',
  'rejected-counted': 'project_summary: rejected entries count towards the totals',
  'amount-as-text': 'project_summary: billable_amount is a string, against the output schema',
  'person-overwritten': 'project_summary: by_person holds only the last entry of each person',
});

/** @typedef {{ project_id: string, name: string, hourly_rate: number }} Project */
/** @typedef {{ entry_id: string, project_id: string, person: string, date: string, hours: number, billable: boolean, note: string, status: string, rejection_reason: string | null }} Entry */

/** @type {{ projects: Project[], entries: Entry[] }} */
const state = {
  projects: [{ project_id: 'PRJ-001', name: 'Atlas migration', hourly_rate: 120 }],
  entries: [
    {
      entry_id: 'TE-0001',
      project_id: 'PRJ-001',
      person: 'gwen',
      date: '2025-02-03',
      hours: 6.5,
      billable: true,
      note: 'Schema review',
      status: 'approved',
      rejection_reason: null,
    },
    {
      entry_id: 'TE-0002',
      project_id: 'PRJ-001',
      person: 'idris',
      date: '2025-02-04',
      hours: 2,
      billable: false,
      note: 'Onboarding',
      status: 'submitted',
      rejection_reason: null,
    },
  ],
};
let lastEntry = 2;

const text = { type: 'string' };
const number = { type: 'number' };
const status = { type: 'string', enum: ['draft', 'submitted', 'approved', 'rejected'] };
const person = { type: 'string', minLength: 1, maxLength: 50 };
const editable = {
  date: { type: 'string', format: 'date' },
  hours: { type: 'number', minimum: 0.25, maximum: 24, multipleOf: 0.25 },
  billable: { type: 'boolean' },
  note: { type: 'string', maxLength: 300 },
};
/** @param {Parameters<typeof object>[0]} properties */
const record = (properties) => object(properties, ...Object.keys(properties));
const PROJECT = record({ project_id: text, name: text, hourly_rate: number });
const ENTRY = record({
  entry_id: text,
  project_id: text,
  person,
  ...editable,
  status,
  rejection_reason: { type: ['string', 'null'] },
});
const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };

/** @param {string} id */
const projectOf = (id) => state.projects.find((p) => p.project_id === id) ?? refuse(`Project '${id}' does not exist.`);
/** @param {Entry[]} entries */
const hoursOf = (entries) => entries.reduce((sum, e) => sum + e.hours, 0);

/** @param {string} id @param {string[]} allowed */
function entryOf(id, ...allowed) {
  const entry = state.entries.find((e) => e.entry_id === id) ?? refuse(`Entry '${id}' does not exist.`);
  if (allowed.length > 0 && !allowed.includes(entry.status))
    refuse(`Entry '${id}' is ${entry.status}; expected ${allowed.join(' or ')}.`);
  return entry;
}

/** @param {{ entry_id?: string, person: string, date: string, hours: number }} entry */
function checkDay({ entry_id, person, date, hours }) {
  const others = state.entries.filter((e) => e.entry_id !== entry_id && e.person === person && e.date === date);
  if (hoursOf(others) + hours > 24) refuse(`'${person}' would exceed 24 hours on ${date}.`);
}

serve({
  name: 'timesheets',
  state,
  tools: [
    {
      name: 'project_create',
      description: 'Create a project with an hourly billing rate.',
      inputSchema: record({
        name: { type: 'string', minLength: 1, maxLength: 80 },
        hourly_rate: { type: 'number', minimum: 0, maximum: 5000 },
      }),
      outputSchema: PROJECT,
      annotations: WRITE,
      /** @param {Project} args */
      run({ name, hourly_rate }) {
        state.projects.push({
          project_id: `PRJ-${String(state.projects.length + 1).padStart(3, '0')}`,
          name,
          hourly_rate,
        });
        return state.projects.at(-1);
      },
    },
    {
      name: 'project_list',
      description: 'List all projects.',
      inputSchema: object({}),
      outputSchema: record({ projects: { type: 'array', items: PROJECT } }),
      annotations: READ,
      run: () => ({ projects: state.projects }),
    },
    {
      name: 'entry_create',
      description: 'Log time as a draft, billable unless stated otherwise. A person can log at most 24 hours per day.',
      inputSchema: object({ project_id: text, person, ...editable }, 'project_id', 'person', 'date', 'hours'),
      outputSchema: ENTRY,
      annotations: WRITE,
      /** @param {Pick<Entry, 'project_id' | 'person' | 'date' | 'hours'> & Partial<Entry>} args */
      run({ project_id, person, date, hours, billable = true, note = '' }) {
        projectOf(project_id);
        checkDay({ person, date, hours });
        const entry_id = `TE-${String(++lastEntry).padStart(4, '0')}`;
        billable ||= bug('billable-forced');
        state.entries.push({
          entry_id,
          project_id,
          person,
          date,
          hours,
          billable,
          note,
          status: 'draft',
          rejection_reason: null,
        });
        return entryOf(entry_id);
      },
    },
    {
      name: 'entry_list',
      description: 'List time entries in order of creation. total counts the matches across all pages.',
      inputSchema: object({
        project_id: text,
        person,
        status,
        limit: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
        offset: { type: 'integer', minimum: 0, default: 0 },
      }),
      outputSchema: record({ entries: { type: 'array', items: ENTRY }, total: { type: 'integer' } }),
      annotations: READ,
      /** @param {Partial<Entry> & { limit?: number, offset?: number }} args */
      run({ project_id, person, status, limit = 50, offset = 0 }) {
        const matches = state.entries
          .filter((e) => project_id === undefined || e.project_id === project_id)
          .filter((e) => (!person || e.person === person) && (!status || e.status === status));
        const entries = matches.slice(offset, offset + limit);
        return { entries, total: (bug('total-is-page') ? entries : matches).length };
      },
    },
    {
      name: 'entry_update',
      description: 'Edit a draft or rejected entry, which then is a draft. The daily limit of 24 hours applies.',
      inputSchema: object({ entry_id: text, ...editable }, 'entry_id'),
      outputSchema: ENTRY,
      annotations: { ...WRITE, destructiveHint: true, idempotentHint: true },
      /** @param {{ entry_id: string } & Partial<Entry>} args */
      run({ entry_id, ...changes }) {
        const entry = entryOf(entry_id, 'draft', 'rejected');
        const { date = entry.date, hours = entry.hours, billable = entry.billable, note = entry.note } = changes;
        if (!bug('day-cap-skipped')) checkDay({ ...entry, date, hours });
        return Object.assign(entry, { date, hours, billable, note, status: 'draft', rejection_reason: null });
      },
    },
    {
      name: 'entry_delete',
      description: 'Delete a draft or rejected entry. Submitted and approved entries are locked.',
      inputSchema: record({ entry_id: text }),
      outputSchema: record({ deleted: text }),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ entry_id: string }} args */
      run({ entry_id }) {
        if (!bug('approved-deleted') || entryOf(entry_id).status !== 'approved') entryOf(entry_id, 'draft', 'rejected');
        state.entries = state.entries.filter((e) => e.entry_id !== entry_id);
        return { deleted: entry_id };
      },
    },
    {
      name: 'entry_submit',
      description: 'Submit a draft entry for approval.',
      inputSchema: record({ entry_id: text }),
      outputSchema: ENTRY,
      annotations: WRITE,
      /** @param {{ entry_id: string }} args */
      run: ({ entry_id }) => Object.assign(entryOf(entry_id, 'draft'), { status: 'submitted' }),
    },
    {
      name: 'entry_approve',
      description: 'Approve an entry. Only submitted entries can be approved.',
      inputSchema: record({ entry_id: text }),
      outputSchema: ENTRY,
      annotations: WRITE,
      /** @param {{ entry_id: string }} args */
      run({ entry_id }) {
        if (!bug('draft-approved') || entryOf(entry_id).status !== 'draft') entryOf(entry_id, 'submitted');
        return Object.assign(entryOf(entry_id), { status: 'approved' });
      },
    },
    {
      name: 'entry_reject',
      description: 'Reject a submitted entry and record the reason on it.',
      inputSchema: record({ entry_id: text, reason: { type: 'string', minLength: 1, maxLength: 300 } }),
      outputSchema: ENTRY,
      annotations: WRITE,
      /** @param {{ entry_id: string, reason: string }} args */
      run({ entry_id, reason }) {
        const entry = Object.assign(entryOf(entry_id, 'submitted'), { status: 'rejected' });
        return Object.assign(bug('reason-lost') ? { ...entry } : entry, { rejection_reason: reason });
      },
    },
    {
      name: 'project_summary',
      description: 'Total the hours of a project, overall and per person. Rejected entries are excluded.',
      inputSchema: record({ project_id: text }),
      outputSchema: record({
        project_id: text,
        total_hours: number,
        billable_hours: number,
        billable_amount: number,
        by_person: { type: 'array', items: record({ person, hours: number }) },
      }),
      annotations: READ,
      /** @param {{ project_id: string }} args */
      run({ project_id }) {
        const { hourly_rate } = projectOf(project_id);
        const entries = state.entries.filter(
          (e) => e.project_id === project_id && (e.status !== 'rejected' || bug('rejected-counted')),
        );
        const billable_hours = hoursOf(entries.filter((e) => e.billable));
        const amount = (billable_hours * hourly_rate).toFixed(2);
        const by_person = [...new Set(entries.map((e) => e.person))].map((person) => {
          const own = entries.filter((e) => e.person === person);
          return { person, hours: hoursOf(bug('person-overwritten') ? own.slice(-1) : own) };
        });
        const billable_amount = bug('amount-as-text') ? amount : Number(amount);
        return { project_id, total_hours: hoursOf(entries), billable_hours, billable_amount, by_person };
      },
    },
  ],
});
