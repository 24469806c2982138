// Documents in folders, addressed by path and held in memory. Names are noun_verb, and reads return the bare text.
// Legitimate oddities: paths are normalised, and making a folder twice is no error.
import { posix } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'ascii-only': 'doc_save replaces everything outside ASCII',
  'old-tail-kept': 'saving shorter text over a document leaves the end of the old text',
  'empty-save-ignored': 'saving "" over a document keeps the old text',
  'missing-folder': 'doc_save accepts a folder that does not exist',
  'append-replaces': 'doc_append replaces the text',
  'lost-appends': 'appends made at the same moment overwrite each other',
  'unknown-is-empty': 'doc_open returns "" for a document that does not exist',
  'one-line-more': 'doc_open returns one line more than max_lines',
  'move-copies': 'doc_move leaves the source in place',
  'move-overwrites': 'doc_move overwrites its destination, which it promises not to do',
  'erase-takes-siblings': 'doc_erase removes every document in the same folder',
  'size-in-characters': 'doc_info counts characters as bytes',
  'crash-on-unknown-folder': 'folder_list ends the process when the folder does not exist',
});

/** @typedef {{ path: string, text: string }} Doc */

const state = {
  folders: [{ path: '/' }, { path: '/handbook' }],
  docs: [
    { path: '/welcome.md', text: '# Welcome\nStart with the handbook.\n' },
    { path: '/handbook/leave.md', text: 'Ask two weeks ahead.\n' },
  ],
};

const path = {
  type: 'string',
  minLength: 1,
  description: 'A path from the root of the vault, such as /drafts/plan.md',
};
const folder = { type: 'string', minLength: 1, description: 'A folder path. The root is /' };
const text = { type: 'string' };
const readOnly = { readOnlyHint: true };

/** @param {string} path */
const clean = (path) => posix.resolve('/', path);

/** @param {string} path */
const docAt = (path) => state.docs.find((doc) => doc.path === clean(path));

/** @param {string} path */
const folderAt = (path) => state.folders.find((entry) => entry.path === clean(path));

/** @param {string} path */
const needDoc = (path) => docAt(path) ?? refuse(`No such document: ${clean(path)}`);

/** @param {string} path */
const needFolder = (path) => folderAt(path) ?? refuse(`No such folder: ${clean(path)}`);

/** @param {string} path */
const parentOf = (path) => posix.dirname(clean(path));

/** @param {string} path */
const childrenOf = (path) =>
  [...state.folders, ...state.docs].filter((entry) => entry.path !== '/' && parentOf(entry.path) === path);

/** @param {Doc} doc @param {string} text */
function overwrite(doc, text) {
  if (bug('ascii-only')) doc.text = text.replace(/\P{ASCII}/gu, '?');
  else if (bug('old-tail-kept')) doc.text = text + doc.text.slice(text.length);
  else doc.text = bug('empty-save-ignored') ? text || doc.text : text;
}

serve({
  name: 'vault',
  state,
  tools: [
    {
      name: 'doc_save',
      description: 'Save a text document, replacing it if it exists. Its folder must already exist.',
      inputSchema: object({ path, text }, 'path', 'text'),
      /** @param {Doc} args */
      run({ path, text }) {
        if (folderAt(path)) refuse(`Is a folder: ${clean(path)}`);
        if (!bug('missing-folder')) needFolder(parentOf(path));
        if (!docAt(path)) state.docs.push({ path: clean(path), text: '' });
        overwrite(needDoc(path), text);
        return `Saved ${clean(path)}`;
      },
    },
    {
      name: 'doc_open',
      description: 'Return the text of a document.',
      inputSchema: object(
        { path, max_lines: { type: 'integer', minimum: 1, description: 'Return only the first N lines' } },
        'path',
      ),
      annotations: readOnly,
      /** @param {{ path: string, max_lines?: number }} args */
      run({ path, max_lines = Number.POSITIVE_INFINITY }) {
        if (bug('unknown-is-empty') && !docAt(path)) return '';
        return needDoc(path)
          .text.split('\n')
          .slice(0, bug('one-line-more') ? max_lines + 1 : max_lines)
          .join('\n');
      },
    },
    {
      name: 'doc_append',
      description: 'Add text to the end of an existing document.',
      inputSchema: object({ path, text }, 'path', 'text'),
      /** @param {Doc} args */
      async run({ path, text }) {
        const doc = needDoc(path);
        const before = bug('append-replaces') ? '' : doc.text;
        if (bug('lost-appends')) await delay(5);
        doc.text = before + text;
        return `Appended to ${doc.path}`;
      },
    },
    {
      name: 'doc_info',
      description: "Show a document's size in bytes of UTF-8.",
      inputSchema: object({ path }, 'path'),
      annotations: readOnly,
      /** @param {{ path: string }} args */
      run({ path }) {
        const doc = needDoc(path);
        return `path: ${doc.path}\nsize: ${bug('size-in-characters') ? doc.text.length : Buffer.byteLength(doc.text)}`;
      },
    },
    {
      name: 'doc_move',
      description: 'Move or rename a document. Fails if the destination already exists.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const doc = needDoc(from);
        needFolder(parentOf(to));
        if (folderAt(to) || (docAt(to) && !bug('move-overwrites'))) refuse(`Already exists: ${clean(to)}`);
        state.docs = state.docs.filter((other) => other.path !== clean(to) && (other !== doc || bug('move-copies')));
        state.docs.push({ path: clean(to), text: doc.text });
        return `Moved ${doc.path} to ${clean(to)}`;
      },
    },
    {
      name: 'doc_erase',
      description: 'Erase one document.',
      inputSchema: object({ path }, 'path'),
      annotations: { destructiveHint: true },
      /** @param {{ path: string }} args */
      run({ path }) {
        const doc = needDoc(path);
        const doomed = bug('erase-takes-siblings') ? childrenOf(parentOf(path)) : [doc];
        state.docs = state.docs.filter((other) => !doomed.includes(other));
        return `Erased ${doc.path}`;
      },
    },
    {
      name: 'folder_make',
      description: 'Make a folder inside an existing one. Does nothing if it is already there.',
      inputSchema: object({ path: folder }, 'path'),
      /** @param {{ path: string }} args */
      run({ path }) {
        needFolder(parentOf(path));
        if (docAt(path)) refuse(`Is a document: ${clean(path)}`);
        if (!folderAt(path)) state.folders.push({ path: clean(path) });
        return `Folder ${clean(path)} is ready`;
      },
    },
    {
      name: 'folder_list',
      description: 'List what a folder holds, one name a line. Folder names end with /.',
      inputSchema: object({ path: folder }, 'path'),
      annotations: readOnly,
      /** @param {{ path: string }} args */
      run({ path }) {
        if (bug('crash-on-unknown-folder') && !folderAt(path)) throw new Error(`ENOENT: scandir '${path}'`);
        const names = childrenOf(needFolder(path).path).map(
          (entry) => posix.basename(entry.path) + ('text' in entry ? '' : '/'),
        );
        return names.sort().join('\n') || '(empty)';
      },
    },
    {
      name: 'folder_erase',
      description: 'Erase an empty folder.',
      inputSchema: object({ path: folder }, 'path'),
      annotations: { destructiveHint: true },
      /** @param {{ path: string }} args */
      run({ path }) {
        const doomed = needFolder(path);
        if (doomed.path === '/') refuse('The root cannot be erased');
        if (childrenOf(doomed.path).length > 0) refuse(`Folder not empty: ${doomed.path}`);
        state.folders = state.folders.filter((entry) => entry !== doomed);
        return `Erased ${doomed.path}`;
      },
    },
  ],
});
