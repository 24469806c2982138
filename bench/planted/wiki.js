// Path-like pages, "key: value" prose, a service prefix on each tool, annotations on some tools only.
// Legitimate: paths ignore case; an edit needs the current revision; a search with no hits repeats the query.
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'create-overwrites': 'wiki_new_page replaces a page that exists',
  'first-line-only': 'wiki_new_page stores only the first line of the content',
  'title-mojibake': 'the title is stored as UTF-8 bytes read as Latin-1',
  'path-unchecked': 'wiki_new_page does not enforce the pattern of the path',
  'empty-content-ignored': 'wiki_edit_page ignores content: ""',
  'stale-edit-accepted': 'wiki_edit_page accepts a base_revision that is not the current one',
  'append-replaces': 'wiki_append replaces the content',
  'append-race': 'appends sent together overwrite each other',
  'move-copies': 'wiki_move_page leaves the page at its old path too',
  'search-stale': 'wiki_search looks at the content that a page was created with',
  'read-missing-blank': 'wiki_read_page returns a blank page for a path that does not exist',
  'search-regex-crash': 'wiki_search ends the process for a query that is no valid regular expression',
});

/** @typedef {{ path: string, title: string, content: string, revision: number }} Page */

/** @type {{ pages: Page[] }} */
const state = {
  pages: [
    { path: 'home', title: 'Welcome', content: 'Start with the onboarding page.', revision: 4 },
    { path: 'team/onboarding', title: 'Onboarding', content: '# Day one\n\nCollect your laptop.', revision: 2 },
    { path: 'ops/errors', title: 'Known errors', content: 'Error: disk not found\nRemount the volume.', revision: 7 },
  ],
};
/** @type {WeakMap<Page, string>} */
const firstContent = new WeakMap();

const path = {
  type: 'string',
  pattern: '^[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*$',
  maxLength: 120,
  description: 'Page path such as team/onboarding. Case-insensitive. Folders need not exist.',
};
const title = { type: 'string', minLength: 1, maxLength: 80 };
const content = { type: 'string', description: 'Markdown source. May be empty.' };

/** @param {string} path */
const lookUp = (path) => state.pages.find((page) => page.path === path.toLowerCase());

/** @param {string} path */
const find = (path) => lookUp(path) ?? refuse(`There is no page at ${path}`);

/** @param {Page} page */
const header = ({ path, title, revision }) => `path: ${path}\ntitle: ${title}\nrevision: ${revision}`;

/** @param {Page[]} pages */
const index = (pages) => [`pages: ${pages.length}`, ...pages.map(header)].join('\n\n');

serve({
  name: 'wiki',
  state,
  errorBody: (message) => `status: error\nreason: ${message}`,
  tools: [
    {
      name: 'wiki_new_page',
      description: 'Start a page at revision 1. Fails if the path is taken.',
      inputSchema: object({ path, title, content }, 'path', 'title', 'content'),
      flaws: [bug('path-unchecked') && skip('path.pattern')],
      /** @param {Omit<Page, 'revision'>} args */
      run({ path, title, content }) {
        const taken = lookUp(path);
        if (taken && !bug('create-overwrites')) refuse(`A page already exists at ${path}`);
        const page = { path: path.toLowerCase(), title, content, revision: 1 };
        const reply = `status: created\n${header(page)}`;
        if (bug('first-line-only')) page.content = content.replace(/\n.*/s, '');
        if (bug('title-mojibake')) page.title = Buffer.from(title).toString('latin1');
        state.pages = [...state.pages.filter((other) => other !== taken), page];
        firstContent.set(page, content);
        return reply;
      },
    },
    {
      name: 'wiki_read_page',
      description: 'Read a page: a header, then its source exactly as written. Fails if there is no such page.',
      inputSchema: object({ path }, 'path'),
      annotations: { readOnlyHint: true },
      /** @param {{ path: string }} args */
      run({ path }) {
        const blank = bug('read-missing-blank') && !lookUp(path);
        const page = blank ? { path, title: '', content: '', revision: 0 } : find(path);
        return `${header(page)}\n---\n${page.content}`;
      },
    },
    {
      name: 'wiki_edit_page',
      description: 'Replace the title or content of a page. Fails unless base_revision is its current revision.',
      inputSchema: object(
        { path, base_revision: { type: 'integer', minimum: 1, description: 'From wiki_read_page' }, title, content },
        'path',
        'base_revision',
      ),
      /** @param {{ path: string, base_revision: number, title?: string, content?: string }} args */
      run({ path, base_revision, title, content }) {
        const page = find(path);
        if (base_revision !== page.revision && !bug('stale-edit-accepted')) {
          refuse(`Edit conflict: base_revision must be ${page.revision}`);
        }
        page.title = title ?? page.title;
        page.content = bug('empty-content-ignored') ? content || page.content : (content ?? page.content);
        page.revision++;
        return `status: saved\n${header(page)}`;
      },
    },
    {
      name: 'wiki_append',
      description: 'Add text on a new line at the end of a page.',
      inputSchema: object({ path, text: { type: 'string', minLength: 1 } }, 'path', 'text'),
      /** @param {{ path: string, text: string }} args */
      async run({ path, text }) {
        const page = find(path);
        const before = bug('append-replaces') ? '' : page.content;
        if (bug('append-race')) await delay(5);
        page.content = before ? `${before}\n${text}` : text;
        page.revision++;
        return `status: saved\n${header(page)}`;
      },
    },
    {
      name: 'wiki_move_page',
      description: 'Move a page to a free path. No redirect is left behind.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const page = find(from);
        if (lookUp(to)) refuse(`A page already exists at ${to}`);
        if (bug('move-copies')) state.pages.push({ ...page });
        page.path = to.toLowerCase();
        return `status: moved\n${header(page)}`;
      },
    },
    {
      name: 'wiki_index',
      description: 'List all pages, or those below a folder.',
      inputSchema: object({ folder: { type: 'string', description: 'For example: team' } }),
      annotations: { readOnlyHint: true },
      /** @param {{ folder?: string }} args */
      run({ folder = '' }) {
        const prefix = folder.toLowerCase().replace(/\/$/, '');
        return index(state.pages.filter((page) => !prefix || page.path.startsWith(`${prefix}/`)));
      },
    },
    {
      name: 'wiki_search',
      description: 'Find pages whose title or content contains the literal text, ignoring case.',
      inputSchema: object({ q: { type: 'string', minLength: 1 } }, 'q'),
      annotations: { readOnlyHint: true },
      /** @param {{ q: string }} args */
      run({ q }) {
        if (bug('search-regex-crash')) RegExp(q);
        const hits = state.pages.filter((page) => {
          const content = bug('search-stale') ? (firstContent.get(page) ?? page.content) : page.content;
          return [page.title, content].some((text) => text.toLowerCase().includes(q.toLowerCase()));
        });
        return hits.length > 0 ? index(hits) : `Nothing matches "${q}".`;
      },
    },
    {
      name: 'wiki_delete_page',
      description: 'Delete one page. Pages below its path are kept.',
      inputSchema: object({ path }, 'path'),
      annotations: { destructiveHint: true },
      /** @param {{ path: string }} args */
      run({ path }) {
        const doomed = find(path);
        state.pages = state.pages.filter((page) => page !== doomed);
        return `status: deleted\npath: ${doomed.path}`;
      },
    },
  ],
});
