// Notes in memory, with the bugs that its arguments name.
import { refuse, serve } from '../../../bench/planted/kit.js';

const has = (bug) => process.argv.includes(bug);
const [notes, listed] = [new Map(), new Map()];
let [lastId, counts, reads] = [0, 0, 0];

const text = { type: 'string' };
const find = (id) => notes.get(id) ?? refuse(`Note ${id} not found`, { flagged: !has('unflagged') });
const read = (id) => (has('two-replicas') && ++reads % 2 === 0 ? { ...find(id), title: '', body: '' } : find(id));
const tool = (name, description, properties, required, run, readOnlyHint = false) => ({
  name,
  description,
  inputSchema: { type: 'object', properties, required },
  annotations: { readOnlyHint },
  run,
});
function save(note) {
  notes.set(note.id, note);
  if (!has('stale-list') || !listed.has(note.id)) listed.set(note.id, note);
  return note;
}

serve({
  name: 'notes',
  state: {},
  errorBody: (error) => ({ error }),
  tools: [
    tool('create_note', 'Create a note.', { title: text, body: text }, ['title'], ({ title, body = '' }) =>
      save({ id: `note-${++lastId}`, title, body }),
    ),
    tool('get_note', 'Get a note by its id.', { id: text }, ['id'], ({ id }) => read(id), true),
    tool('list_notes', 'List all notes.', {}, [], () => ({ notes: [...listed.values()] }), true),
    tool('update_note', "Change a note's title or body.", { id: text, title: text, body: text }, ['id'], (change) => {
      const old = find(change.id);
      save({
        ...old,
        ...change,
        ...(has('lost-title') && { title: old.title }),
        ...(has('lost-body') && { body: old.body }),
      });
      return { ...old, ...change };
    }),
    tool('delete_note', 'Delete a note.', { id: text }, ['id'], ({ id }) => {
      find(id);
      if (!has('idle-delete')) for (const each of [notes, listed]) each.delete(id);
      return { id, deleted: true };
    }),
    tool(
      'count_words',
      'Count the words in a text.',
      { text, id: text },
      ['text'],
      ({ text }) => {
        if (has('crash') && text === '') throw new TypeError('words[0] is undefined');
        return { count: has('flaky') && [1, 4].includes(++counts) ? 0 : text.split(' ').length, text };
      },
      true,
    ),
  ],
});
