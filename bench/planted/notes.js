// JSON text, snake_case, integer ids, offset paging, no annotations. Its lists hold summaries only.
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'tags-dropped': 'create_note echoes the tags but does not store them',
  'body-latin1': 'the body is stored as Latin-1, which garbles other text',
  'body-cut': 'the body is cut to 255 characters, although 2000 are allowed',
  'unpin-ignored': 'update_note ignores pinned: false',
  'update-not-saved': 'update_note replies with the new values and keeps the old ones',
  'update-clears-tags': 'update_note empties the tags when none are given',
  'delete-stays': 'delete_note reports success and deletes nothing',
  'update-unknown': 'update_note reports success for an id that does not exist',
  'title-unbounded': 'create_note does not enforce the longest title',
  'offset-ignored': 'list_notes ignores offset',
  'tag-filter-ignored': 'list_notes ignores tag',
  'search-skips-body': 'search_notes looks only at titles',
  'lost-creates': 'notes created at the same moment overwrite each other',
});

/** @typedef {{ id: number, title: string, body: string, tags: string[], pinned: boolean, color: string }} Note */

/** @type {{ notes: Note[] }} */
const state = {
  notes: [
    { id: 1, title: 'Groceries', body: 'Oat milk, lentils', tags: ['home'], pinned: true, color: 'yellow' },
    { id: 2, title: 'Standup', body: 'Ask about the release', tags: ['work'], pinned: false, color: 'blue' },
    { id: 3, title: 'Reading', body: 'Finish chapter four', tags: [], pinned: false, color: 'green' },
  ],
};
let lastId = 3;

const id = { type: 'integer', description: 'The note id' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 120 },
  body: { type: 'string', maxLength: 2000 },
  tags: { type: 'array', items: { type: 'string' }, maxItems: 10 },
  pinned: { type: 'boolean' },
  color: { type: 'string', enum: ['yellow', 'blue', 'green'] },
};

/** @param {number} id */
const find = (id) => state.notes.find((note) => note.id === id) ?? refuse(`Note ${id} not found`);

/** @param {Note} note */
const summary = ({ id, title, pinned }) => ({ id, title, pinned });

/** @param {Note} note */
function stored(note) {
  if (bug('body-latin1')) return { ...note, body: Buffer.from(note.body, 'latin1').toString('latin1') };
  if (bug('body-cut')) return { ...note, body: note.body.slice(0, 255) };
  return note;
}

serve({
  name: 'notes',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'create_note',
      description: 'Create a note.',
      inputSchema: object(fields, 'title'),
      flaws: [bug('title-unbounded') && skip('title.maxLength')],
      /** @param {Partial<Note> & { title: string }} args */
      async run({ title, body = '', tags = [], pinned = false, color = 'yellow' }) {
        const note = { id: ++lastId, title, body, tags, pinned, color };
        const before = state.notes;
        if (bug('lost-creates')) await delay(5);
        state.notes = [...before, stored(bug('tags-dropped') ? { ...note, tags: [] } : note)];
        return note;
      },
    },
    {
      name: 'get_note',
      description: 'Get a note by id.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run: ({ id }) => find(id),
    },
    {
      name: 'list_notes',
      description: 'List notes, oldest first. Returns summaries; use get_note for the rest.',
      inputSchema: object({
        tag: { type: 'string', description: 'Only notes with this tag' },
        pinned: { type: 'boolean' },
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
        offset: { type: 'integer', minimum: 0, default: 0 },
      }),
      /** @param {{ tag?: string, pinned?: boolean, limit?: number, offset?: number }} args */
      run({ tag, pinned, limit = 20, offset = 0 }) {
        const matching = state.notes
          .filter((note) => tag === undefined || bug('tag-filter-ignored') || note.tags.includes(tag))
          .filter((note) => pinned === undefined || note.pinned === pinned);
        const start = bug('offset-ignored') ? 0 : offset;
        return { notes: matching.slice(start, start + limit).map(summary), total: matching.length };
      },
    },
    {
      name: 'search_notes',
      description: 'Find notes whose title or body contains the query, in any letter case.',
      inputSchema: object({ query: { type: 'string', minLength: 1 } }, 'query'),
      /** @param {{ query: string }} args */
      run({ query }) {
        /** @param {string} text */
        const has = (text) => text.toLowerCase().includes(query.toLowerCase());
        return state.notes
          .filter(({ title, body }) => has(title) || (!bug('search-skips-body') && has(body)))
          .map(summary);
      },
    },
    {
      name: 'update_note',
      description: 'Update a note. Only the given fields change.',
      inputSchema: object({ id, ...fields }, 'id'),
      /** @param {Partial<Note> & { id: number }} args */
      run(args) {
        if (bug('update-unknown') && !state.notes.some((note) => note.id === args.id)) return args;
        const note = find(args.id);
        const { title = note.title, body = note.body, color = note.color } = args;
        const tags = args.tags ?? (bug('update-clears-tags') ? [] : note.tags);
        const pinned = bug('unpin-ignored') ? args.pinned || note.pinned : (args.pinned ?? note.pinned);
        const updated = { id: note.id, title, body, tags, pinned, color };
        if (!bug('update-not-saved')) Object.assign(note, stored(updated));
        return updated;
      },
    },
    {
      name: 'delete_note',
      description: 'Delete a note for good.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const doomed = find(id);
        if (!bug('delete-stays')) state.notes = state.notes.filter((note) => note !== doomed);
        return { deleted: true, id };
      },
    },
  ],
});
