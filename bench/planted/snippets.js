// File-like: caller-chosen paths, raw text. Folders exist only through their files, and a write overwrites.
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'overwrite-keeps-tail': 'writing shorter content leaves the end of the old content',
  'empty-write-skipped': 'write_snippet reports success for empty content and writes nothing',
  'emoji-stripped': 'write_snippet drops characters outside the Basic Multilingual Plane',
  'size-unbounded': 'write_snippet does not enforce the longest content',
  'append-replaces': 'append_snippet replaces the content',
  'lost-appends': 'appends made at the same moment overwrite each other',
  'move-copies': 'move_snippet leaves the source in place',
  'refused-move-loses-source': 'move_snippet deletes the source when it refuses an existing destination',
  'read-missing-empty': 'read_snippet returns empty text for a path that does not exist',
  'prefix-ignored': 'ls ignores prefix',
});

/** @type {{ snippets: { path: string, content: string }[] }} */
const state = {
  snippets: [
    { path: 'js/sleep.js', content: 'const sleep = (ms) => new Promise((done) => setTimeout(done, ms));\n' },
    { path: 'sql/count.sql', content: 'SELECT count(*) FROM orders;\n' },
    { path: 'hello.py', content: 'print("hello")\n' },
  ],
};

const path = { type: 'string', minLength: 1, description: 'Relative path in the snippet store, like js/debounce.js' };
const content = { type: 'string', maxLength: 8000 };

/** @param {string} path */
function lookUp(path) {
  if (path.split('/').some((part) => ['', '.', '..'].includes(part)))
    refuse(`EINVAL: not a plain relative path: ${path}`);
  return state.snippets.find((file) => file.path === path);
}

/** @param {string} path */
const open = (path) => lookUp(path) ?? refuse(`ENOENT: no such snippet: ${path}`);

/** @param {string} path */
function unlink(path) {
  state.snippets.splice(state.snippets.indexOf(open(path)), 1);
}

serve({
  name: 'snipfs',
  state,
  tools: [
    {
      name: 'write_snippet',
      description: 'Write a snippet exactly as given, replacing any at that path. May be empty. Folders are implicit.',
      inputSchema: object({ path, content }, 'path', 'content'),
      annotations: { destructiveHint: true, idempotentHint: true },
      flaws: [bug('size-unbounded') && skip('content.maxLength')],
      /** @param {{ path: string, content: string }} args */
      run({ path, content }) {
        const file = lookUp(path);
        const text = bug('emoji-stripped') ? content.replace(/[\u{10000}-\u{10ffff}]/gu, '') : content;
        if (text || !bug('empty-write-skipped')) {
          if (file) file.content = text + (bug('overwrite-keeps-tail') ? file.content.slice(text.length) : '');
          else state.snippets.push({ path, content: text });
        }
        return `wrote ${Buffer.byteLength(content)} bytes to ${path}`;
      },
    },
    {
      name: 'read_snippet',
      description: 'Print the contents of a snippet. Fails if it does not exist.',
      inputSchema: object({ path }, 'path'),
      annotations: { readOnlyHint: true },
      /** @param {{ path: string }} args */
      run: ({ path }) => (bug('read-missing-empty') ? (lookUp(path)?.content ?? '') : open(path).content),
    },
    {
      name: 'append_snippet',
      description: 'Add text to the end of an existing snippet.',
      inputSchema: object({ path, text: content }, 'path', 'text'),
      /** @param {{ path: string, text: string }} args */
      async run({ path, text }) {
        const file = open(path);
        const before = bug('append-replaces') ? '' : file.content;
        if (bug('lost-appends')) await delay(5);
        file.content = before + text;
        return `appended ${Buffer.byteLength(text)} bytes to ${path}`;
      },
    },
    {
      name: 'move_snippet',
      description: 'Move or rename a snippet. Fails if the destination exists.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const { content } = open(from);
        if (lookUp(to)) {
          if (bug('refused-move-loses-source')) unlink(from);
          refuse(`EEXIST: ${to} already exists`);
        }
        state.snippets.push({ path: to, content });
        if (!bug('move-copies')) unlink(from);
        return `${from} -> ${to}`;
      },
    },
    {
      name: 'ls',
      description: 'List snippet paths, sorted, one per line.',
      inputSchema: object({ prefix: { type: 'string', description: 'Only paths that start with this' } }),
      annotations: { readOnlyHint: true },
      /** @param {{ prefix?: string }} args */
      run({ prefix = '' }) {
        const paths = state.snippets.map((file) => file.path).sort();
        return paths.filter((path) => bug('prefix-ignored') || path.startsWith(prefix)).join('\n') || '(empty)';
      },
    },
    {
      name: 'rm',
      description: 'Delete a snippet.',
      inputSchema: object({ path }, 'path'),
      annotations: { destructiveHint: true },
      /** @param {{ path: string }} args */
      run({ path }) {
        unlink(path);
        return `removed ${path}`;
      },
    },
  ],
});
