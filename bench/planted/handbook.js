// A company handbook as a tree of folders and pages: plain text replies, paths as keys.
// Legitimate: writing a page creates missing folders; only the last earlier version of a page is kept.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'delete-prefix': 'delete: a recursive delete also removes siblings whose names begin with the name of the folder',
  'move-leaves-children': "move: a folder's contents stay at their old paths",
  'copy-overwrites': 'copy_page: an existing page at the destination is overwritten',
  'dollar-patterns': 'replace_text: $& and $$ in the new text are treated as patterns',
  'replace-first': 'replace_text: only the first occurrence is replaced, though all are reported',
  'size-in-chars': 'stat: the size counts characters, not UTF-8 bytes',
  'append-no-history': 'append_page: no earlier version is kept, so revert_page goes back too far or fails',
  'search-case': 'search: the search is case-sensitive',
});

/** @typedef {{ path: string, kind: string, text: string, previous?: string }} Entry */

/** @type {{ entries: Entry[] }} */
const state = {
  entries: [
    { path: '/people', kind: 'folder', text: '' },
    { path: '/people/leave.md', kind: 'page', text: 'Everyone has 28 days of leave.' },
    { path: '/people-ops.md', kind: 'page', text: 'Ask Dana about payroll.' },
    { path: '/welcome.md', kind: 'page', text: 'Welcome to the team.' },
  ],
};

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const SEGMENTS = '(/[A-Za-z0-9_][A-Za-z0-9_.-]*)+';
const path = {
  type: 'string',
  pattern: `^${SEGMENTS}$`,
  maxLength: 200,
  description: 'Absolute path, such as /people/leave.md',
};
const text = { type: 'string', maxLength: 20000 };

/** @param {string} p */
const find = (p) => state.entries.find((e) => e.path === p);
/** @param {string} p */
const entry = (p) => find(p) ?? refuse(`No such page or folder: ${p}`);
/** @param {string} p */
const page = (p) => (entry(p).kind === 'page' ? entry(p) : refuse(`${p} is a folder`));
/** @param {string} p */
const under = (p) => state.entries.filter((e) => e.path.startsWith(`${p}/`));
/** @param {string} p */
function makeParents(p) {
  const parents = [...p.matchAll(/\//g)].slice(1).map((m) => p.slice(0, m.index));
  for (const dir of parents) if (find(dir)?.kind === 'page') refuse(`${dir} is a page, not a folder`);
  for (const dir of parents) if (!find(dir)) state.entries.push({ path: dir, kind: 'folder', text: '' });
}
/** @param {string} p @param {string} content */
function save(p, content) {
  if ([...content].length > 20000) refuse('A page holds at most 20000 characters');
  if (find(p)) return void Object.assign(page(p), { previous: page(p).text, text: content });
  makeParents(p);
  state.entries.push({ path: p, kind: 'page', text: content });
}

serve({
  name: 'handbook',
  state,
  errorBody: (message) => `Error: ${message}`,
  tools: [
    {
      name: 'list_folder',
      description: 'List what is directly inside a folder (the root by default).',
      inputSchema: object({ path: { type: 'string', pattern: `^(/|${SEGMENTS})$`, default: '/' } }),
      annotations: READ,
      /** @param {{ path?: string }} args */
      run({ path = '/' }) {
        if (path !== '/' && entry(path).kind !== 'folder') refuse(`${path} is not a folder`);
        const base = path === '/' ? '' : path;
        return (
          under(base)
            .filter((e) => e.path.lastIndexOf('/') === base.length)
            .map((e) => `[${e.kind}] ${e.path}`)
            .join('\n') || '(empty folder)'
        );
      },
    },
    {
      name: 'read_page',
      description: 'Return the text of a page.',
      inputSchema: object({ path }, 'path'),
      annotations: READ,
      /** @param {{ path: string }} args */
      run: ({ path }) => page(path).text,
    },
    {
      name: 'write_page',
      description: 'Create or overwrite a page. Missing folders are created. A page holds at most 20000 characters.',
      inputSchema: object({ path, text }, 'path', 'text'),
      annotations: DESTROY,
      /** @param {{ path: string, text: string }} args */
      run({ path, text }) {
        save(path, text);
        return `Saved ${path}`;
      },
    },
    {
      name: 'append_page',
      description: 'Add text to the end of an existing page, with no separator, within the 20000-character limit.',
      inputSchema: object({ path, text }, 'path', 'text'),
      annotations: WRITE,
      /** @param {{ path: string, text: string }} args */
      run({ path, text }) {
        const { previous, text: old } = page(path);
        save(path, old + text);
        if (bug('append-no-history')) page(path).previous = previous;
        return `Appended to ${path}`;
      },
    },
    {
      name: 'replace_text',
      description:
        'Replace every occurrence of a literal string in a page with another literal string. Fails if there is none.',
      inputSchema: object(
        {
          path,
          old_text: { type: 'string', minLength: 1, maxLength: 500 },
          new_text: { type: 'string', maxLength: 500 },
        },
        'path',
        'old_text',
        'new_text',
      ),
      annotations: DESTROY,
      /** @param {{ path: string, old_text: string, new_text: string }} args */
      run({ path, old_text, new_text }) {
        const old = page(path).text;
        const pieces = old.split(old_text);
        if (pieces.length === 1) refuse(`The text was not found in ${path}`);
        if (bug('dollar-patterns')) save(path, old.replaceAll(old_text, new_text));
        else save(path, bug('replace-first') ? old.replace(old_text, () => new_text) : pieces.join(new_text));
        return `Replaced ${pieces.length - 1} occurrence(s) in ${path}`;
      },
    },
    {
      name: 'revert_page',
      description:
        'Undo the last write, append or replace on an existing page. Only one earlier version is kept, so it cannot be done twice in a row.',
      inputSchema: object({ path }, 'path'),
      annotations: DESTROY,
      /** @param {{ path: string }} args */
      run({ path }) {
        const p = page(path);
        p.text = p.previous ?? refuse(`${path} has no earlier version`);
        delete p.previous;
        return `Reverted ${path}`;
      },
    },
    {
      name: 'copy_page',
      description: 'Copy a page to a new path, creating missing folders. Fails if the destination exists.',
      inputSchema: object({ source: path, destination: path }, 'source', 'destination'),
      annotations: WRITE,
      /** @param {{ source: string, destination: string }} args */
      run({ source, destination }) {
        const { text } = page(source);
        if (find(destination) && !bug('copy-overwrites')) refuse(`${destination} already exists`);
        save(destination, text);
        return `Copied ${source} to ${destination}`;
      },
    },
    {
      name: 'move',
      description:
        'Move or rename a page, or a folder with all it contains, creating missing folders. Fails if the destination exists.',
      inputSchema: object({ source: path, destination: path }, 'source', 'destination'),
      annotations: WRITE,
      /** @param {{ source: string, destination: string }} args */
      run({ source, destination }) {
        const moved = [entry(source), ...(bug('move-leaves-children') ? [] : under(source))];
        if (find(destination)) refuse(`${destination} already exists`);
        if (destination.startsWith(`${source}/`)) refuse(`Cannot move ${source} into itself`);
        if (moved.some((e) => e.path.length - source.length + destination.length > 200))
          refuse('A path would exceed 200 characters');
        makeParents(destination);
        for (const e of moved) e.path = destination + e.path.slice(source.length);
        return `Moved ${source} to ${destination}`;
      },
    },
    {
      name: 'delete',
      description: 'Delete a page or folder. A folder that is not empty needs recursive: true.',
      inputSchema: object({ path, recursive: { type: 'boolean', default: false } }, 'path'),
      annotations: DESTROY,
      /** @param {{ path: string, recursive?: boolean }} args */
      run({ path, recursive }) {
        const gone = [entry(path), ...under(path)];
        if (gone.length > 1 && !recursive) refuse(`${path} is not empty`);
        state.entries = state.entries.filter(
          (e) => !gone.includes(e) && !(bug('delete-prefix') && recursive && e.path.startsWith(path)),
        );
        return `Deleted ${path}`;
      },
    },
    {
      name: 'stat',
      description: 'Say whether a path is a page or a folder, and give the size of a page in UTF-8 bytes.',
      inputSchema: object({ path }, 'path'),
      annotations: READ,
      /** @param {{ path: string }} args */
      run({ path }) {
        const e = entry(path);
        return `path: ${path}\ntype: ${e.kind}${e.kind === 'page' ? `\nsize: ${bug('size-in-chars') ? e.text.length : Buffer.byteLength(e.text)} bytes` : ''}`;
      },
    },
    {
      name: 'search',
      description: 'List the pages whose text contains the query, ignoring case.',
      inputSchema: object({ query: { type: 'string', minLength: 1 } }, 'query'),
      annotations: READ,
      /** @param {{ query: string }} args */
      run: ({ query }) =>
        state.entries
          .filter((e) =>
            bug('search-case') ? e.text.includes(query) : e.text.toLowerCase().includes(query.toLowerCase()),
          )
          .map((e) => e.path)
          .join('\n') || 'No matches.',
    },
  ],
});
