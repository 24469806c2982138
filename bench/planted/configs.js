// A hierarchical settings store with versions and locks: bare JSON, dotted names, paths as keys, full annotations.
// Legitimate: set is an upsert; writing the same value again makes no new version; a path may have both a value and children.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'falsy-is-missing': 'config.get: a value of false, 0 or empty text is reported as not found',
  'numeric-text-coerced': 'config.set: text that looks like a number is stored as a number',
  'stale-version-accepted': 'config.set: an expected_version older than the current one is accepted',
  'prefix-without-slash': 'config.delete_tree: siblings whose name merely starts with the prefix are deleted too',
  'move-leaves-source': 'config.move: the entry stays at the old path as well',
  'copy-shares-history': 'config.copy: the copy shares its values with the source, so setting one changes both',
  'delete-ignores-lock': 'config.delete: a locked entry is deleted',
  'cursor-skips': 'config.list: the first entry of each following page is skipped',
});

/** @typedef {string | number | boolean} Value */
/** @typedef {{ path: string, values: Value[], comment: string, locked: boolean }} Entry */

/** @type {{ entries: Entry[] }} */
const state = {
  entries: [
    { path: '/prod/api/timeout_ms', values: [3000, 5000], comment: 'Upstream timeout', locked: true },
    { path: '/prod/web/banner', values: ['Welcome back'], comment: '', locked: false },
    { path: '/staging/api/debug', values: [true], comment: '', locked: false },
  ],
};

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const path = {
  type: 'string',
  pattern: '^(/[A-Za-z0-9_-]+)+$',
  maxLength: 200,
  description: 'Absolute path, e.g. /dev/db/host',
};

/** @param {string} p */
const find = (p) => state.entries.find((e) => e.path === p);
/** @param {string} p */
const load = (p) => find(p) ?? refuse(`NOT_FOUND: ${p}`);
/** @param {Entry} e */
const unlocked = (e) => (e.locked ? refuse(`LOCKED: ${e.path}`) : e);
/** @param {string} p */
const vacant = (p) => (find(p) ? refuse(`ALREADY_EXISTS: ${p}`) : p);
/** @param {Entry} e @param {string} prefix */
const under = (e, prefix) => e.path === prefix || e.path.startsWith(`${prefix}/`);
/** @param {Entry} e */
const view = ({ path, values, comment, locked }) => ({
  path,
  value: values.at(-1),
  version: values.length,
  comment,
  locked,
});

serve({
  name: 'configs',
  state,
  tools: [
    {
      name: 'config.set',
      description: 'Create or overwrite a setting. The value keeps its JSON type. An omitted comment is kept.',
      inputSchema: object(
        {
          path,
          value: { type: ['string', 'number', 'boolean'] },
          comment: { type: 'string', maxLength: 200 },
          expected_version: {
            type: 'integer',
            minimum: 0,
            description: 'Fail unless this is the current version (0: must not exist)',
          },
        },
        'path',
        'value',
      ),
      annotations: { ...DESTROY, idempotentHint: true },
      /** @param {{ path: string, value: Value, comment?: string, expected_version?: number }} args */
      run({ path, value, comment, expected_version }) {
        const e = unlocked(find(path) ?? { path, values: [], comment: '', locked: false });
        const now = e.values.length;
        if (
          expected_version !== undefined &&
          (bug('stale-version-accepted') ? expected_version > now : expected_version !== now)
        )
          refuse(`CONFLICT: ${path} is at version ${now}`);
        if (bug('numeric-text-coerced') && typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value))
          value = Number(value);
        if (now === 0) state.entries.push(e);
        if (e.values.at(-1) !== value) e.values.push(value);
        e.comment = comment ?? e.comment;
        return view(e);
      },
    },
    {
      name: 'config.get',
      description: 'Read a setting.',
      inputSchema: object({ path }, 'path'),
      annotations: READ,
      /** @param {{ path: string }} args */
      run({ path }) {
        const found = view(load(path));
        return bug('falsy-is-missing') && !found.value ? refuse(`NOT_FOUND: ${path}`) : found;
      },
    },
    {
      name: 'config.list',
      description: 'List settings in path order, optionally at or below a prefix. Pass next_cursor as cursor for more.',
      inputSchema: object({
        prefix: path,
        limit: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
        cursor: { type: 'string' },
      }),
      annotations: READ,
      /** @param {{ prefix?: string, limit?: number, cursor?: string }} args */
      run({ prefix = '', limit = 50, cursor = '' }) {
        if (cursor && !cursor.startsWith('/')) refuse('BAD_CURSOR');
        const rest = state.entries
          .filter((e) => under(e, prefix) && (bug('cursor-skips') ? e.path > cursor : e.path >= cursor))
          .sort((a, b) => (a.path < b.path ? -1 : 1));
        return { entries: rest.slice(0, limit).map(view), next_cursor: rest[limit]?.path ?? null };
      },
    },
    {
      name: 'config.history',
      description: 'Every value a setting has had, oldest first.',
      inputSchema: object({ path }, 'path'),
      annotations: READ,
      /** @param {{ path: string }} args */
      run: ({ path }) => load(path).values.map((value, i) => ({ version: i + 1, value })),
    },
    {
      name: 'config.copy',
      description: 'Make an independent, unlocked copy of a setting and its history at an unused path.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      annotations: WRITE,
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const { values, comment } = load(from);
        state.entries.push({
          path: vacant(to),
          values: bug('copy-shares-history') ? values : [...values],
          comment,
          locked: false,
        });
        return view(load(to));
      },
    },
    {
      name: 'config.move',
      description: 'Move one setting with its history to an unused path.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      annotations: WRITE,
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const e = unlocked(load(from));
        state.entries.push({ ...e, path: vacant(to), values: [...e.values] });
        if (!bug('move-leaves-source')) state.entries = state.entries.filter((x) => x !== e);
        return view(load(to));
      },
    },
    {
      name: 'config.lock',
      description: 'Lock or unlock a setting. While locked it cannot be set, moved or deleted.',
      inputSchema: object({ path, locked: { type: 'boolean' } }, 'path', 'locked'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ path: string, locked: boolean }} args */
      run: ({ path, locked }) => view(Object.assign(load(path), { locked })),
    },
    {
      name: 'config.delete',
      description: 'Delete one setting and its history. Children are not touched.',
      inputSchema: object({ path }, 'path'),
      annotations: DESTROY,
      /** @param {{ path: string }} args */
      run({ path }) {
        const e = bug('delete-ignores-lock') ? load(path) : unlocked(load(path));
        state.entries = state.entries.filter((x) => x !== e);
        return { deleted: path };
      },
    },
    {
      name: 'config.delete_tree',
      description: 'Delete everything at or below a path (whole segments). Nothing is deleted if any of it is locked.',
      inputSchema: object({ prefix: path }, 'prefix'),
      annotations: { ...DESTROY, idempotentHint: true },
      /** @param {{ prefix: string }} args */
      run({ prefix }) {
        const doomed = state.entries
          .filter((e) => (bug('prefix-without-slash') ? e.path.startsWith(prefix) : under(e, prefix)))
          .map(unlocked);
        state.entries = state.entries.filter((e) => !doomed.includes(e));
        return { deleted_count: doomed.length };
      },
    },
  ],
});
