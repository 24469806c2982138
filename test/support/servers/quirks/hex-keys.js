// Keys are random hexadecimal, after the prefix that is the first argument. The first is the second argument.
import { randomBytes } from 'node:crypto';
import { serve } from '../../../../bench/planted/kit.js';
import { ADD, add, DEL, drop, finder, KEY, READ, S, tool } from './short-forms.js';

const [prefix, ...first] = process.argv.splice(2);
const notes = [];
const note = finder(notes, 'id', (id) => `Note ${id} not found.`);
const show = ({ id, text }) => `ID: ${id}\nText: ${text}`;

serve({
  name: 'hex-keys',
  state: { notes },
  tools: [
    tool('add_note', 'Adds a note.', ADD, { text: S() }, ({ text }) =>
      show(add(notes, { id: prefix + (first.shift() ?? randomBytes(4).toString('hex')), text })),
    ),
    tool('get_note', 'Shows a note.', READ, { id: KEY() }, ({ id }) => show(note(id))),
    tool('delete_note', 'Deletes a note.', DEL, { id: KEY() }, ({ id }) => {
      const gone = note(id);
      drop(notes, (each) => each === gone);
      return 'Deleted.';
    }),
  ],
});
