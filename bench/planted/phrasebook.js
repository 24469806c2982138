// An app's UI strings under chosen dotted paths, with translations: JSON in { result }, cursor paging, annotated.
// Legitimate: setting a translation overwrites the old one; a new source text marks the translations as outdated.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'add-overwrites': 'add_string: a path that exists is overwritten instead of refused',
  'cursor-repeats': 'list_strings: each further page starts with the last string of the page before',
  'context-not-cleared': 'edit_string: an empty context does not clear the old one',
  'unknown-locale-crash': 'remove_translation: a locale that the string does not have ends the process',
  'rename-keeps-old': 'rename_string: the string also stays under its old path',
  'copy-shares': 'copy_string: the copy shares its translations with the original, so setting one changes both',
  'namespace-greedy': 'delete_namespace: also deletes namespaces whose name merely starts with the given one',
  'dry-run-deletes': 'delete_namespace: dry_run deletes the strings all the same',
});

/** @typedef {{ locale: string, text: string, outdated: boolean }} Translation */
/** @typedef {{ path: string, source: string, context: string, translations: Translation[] }} Entry */

/** @type {{ strings: Entry[] }} */
const state = {
  strings: [
    {
      path: 'checkout.pay',
      source: 'Pay now',
      context: 'Button',
      translations: [
        { locale: 'de', text: 'Jetzt bezahlen', outdated: false },
        { locale: 'fr', text: 'Payer', outdated: true },
      ],
    },
    { path: 'checkout.errors.card', source: 'Your card was declined.', context: '', translations: [] },
    {
      path: 'home.greeting',
      source: 'Welcome back, {name}',
      context: 'Page heading',
      translations: [{ locale: 'es', text: 'Hola de nuevo, {name}', outdated: false }],
    },
  ],
};

const READ = { readOnlyHint: true, idempotentHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const path = {
  type: 'string',
  pattern: '^[a-z0-9_]+(\\.[a-z0-9_]+)*$',
  maxLength: 100,
  description: 'Dotted path, e.g. settings.profile.title',
};
const namespace = { ...path, description: 'Leading whole segments of a path, e.g. settings or settings.profile' };
const text = { type: 'string', minLength: 1, maxLength: 1000 };
const context = { type: 'string', maxLength: 200, description: 'Hint for translators' };
const locale = { type: 'string', enum: ['de', 'es', 'fr', 'ja', 'pt-BR'] };

/** @param {string} path */
const find = (path) => state.strings.find((s) => s.path === path);
/** @param {string} path */
const load = (path) => find(path) ?? refuse(`no string at ${path}`);
/** @param {string} path */
const ensureFree = (path) => void (find(path) && refuse(`${path} already exists`));

serve({
  name: 'phrasebook',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'add_string',
      description: 'Add an English source string at a new path. Fails if the path is taken.',
      inputSchema: object({ path, source: text, context }, 'path', 'source'),
      annotations: WRITE,
      /** @param {{ path: string, source: string, context?: string }} args */
      run({ path, source, context = '' }) {
        if (!bug('add-overwrites')) ensureFree(path);
        const entry = { path, source, context, translations: [] };
        state.strings = [...state.strings.filter((s) => s.path !== path), entry];
        return { result: entry };
      },
    },
    {
      name: 'get_string',
      description: 'Get a string with all its translations.',
      inputSchema: object({ path }, 'path'),
      annotations: READ,
      /** @param {{ path: string }} args */
      run: ({ path }) => ({ result: load(path) }),
    },
    {
      name: 'list_strings',
      description: 'List strings in path order. Pass next_cursor as cursor for the next page; it is null on the last.',
      inputSchema: object({
        namespace,
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        cursor: { type: 'string' },
      }),
      annotations: READ,
      /** @param {{ namespace?: string, limit?: number, cursor?: string }} args */
      run({ namespace, limit = 25, cursor }) {
        const after = Buffer.from(cursor ?? '', 'base64url').toString();
        if (Buffer.from(after).toString('base64url') !== (cursor ?? '')) refuse('invalid cursor');
        const rest = state.strings
          .filter((s) => !namespace || s.path.startsWith(`${namespace}.`))
          .filter((s) => (bug('cursor-repeats') ? s.path >= after : s.path > after))
          .sort((a, b) => (a.path < b.path ? -1 : 1));
        const result = rest.slice(0, limit);
        const last = rest.length > limit ? result.at(-1) : undefined;
        return { result, next_cursor: last ? Buffer.from(last.path).toString('base64url') : null };
      },
    },
    {
      name: 'edit_string',
      description: 'Change the source or the context ("" clears it). A changed source marks translations as outdated.',
      inputSchema: object({ path, source: text, context }, 'path'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ path: string, source?: string, context?: string }} args */
      run({ path, source, context }) {
        const entry = load(path);
        if (source !== undefined && source !== entry.source) {
          entry.source = source;
          for (const translation of entry.translations) translation.outdated = true;
        }
        entry.context = bug('context-not-cleared') ? context || entry.context : (context ?? entry.context);
        return { result: entry };
      },
    },
    {
      name: 'set_translation',
      description: 'Set the translation of one string in one locale, replacing any earlier one.',
      inputSchema: object({ path, locale, text }, 'path', 'locale', 'text'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ path: string, locale: string, text: string }} args */
      run({ path, locale, text }) {
        const entry = load(path);
        const old = entry.translations.find((t) => t.locale === locale);
        if (old) Object.assign(old, { text, outdated: false });
        else entry.translations.push({ locale, text, outdated: false });
        return { result: entry };
      },
    },
    {
      name: 'remove_translation',
      description: 'Remove one translation of a string. Returns an error if there is none in that locale.',
      inputSchema: object({ path, locale }, 'path', 'locale'),
      annotations: DESTROY,
      /** @param {{ path: string, locale: string }} args */
      run({ path, locale }) {
        const entry = load(path);
        const index = entry.translations.findIndex((t) => t.locale === locale);
        if (index < 0 && bug('unknown-locale-crash')) throw new TypeError('Cannot read properties of undefined');
        if (index < 0) refuse(`${path} has no ${locale} translation`);
        entry.translations.splice(index, 1);
        return { result: entry };
      },
    },
    {
      name: 'rename_string',
      description: 'Move a string, with its translations, to a free path. The old path no longer exists afterwards.',
      inputSchema: object({ path, new_path: path }, 'path', 'new_path'),
      annotations: WRITE,
      /** @param {{ path: string, new_path: string }} args */
      run({ path, new_path }) {
        const entry = load(path);
        ensureFree(new_path);
        if (bug('rename-keeps-old')) state.strings.push(structuredClone(entry));
        entry.path = new_path;
        return { result: entry };
      },
    },
    {
      name: 'copy_string',
      description: 'Make an independent copy of a string and its translations at a free path.',
      inputSchema: object({ path, new_path: path }, 'path', 'new_path'),
      annotations: WRITE,
      /** @param {{ path: string, new_path: string }} args */
      run({ path, new_path }) {
        const entry = load(path);
        ensureFree(new_path);
        const copy = { ...(bug('copy-shares') ? entry : structuredClone(entry)), path: new_path };
        state.strings.push(copy);
        return { result: copy };
      },
    },
    {
      name: 'delete_string',
      description: 'Delete one string and its translations for good.',
      inputSchema: object({ path }, 'path'),
      annotations: DESTROY,
      /** @param {{ path: string }} args */
      run({ path }) {
        state.strings.splice(state.strings.indexOf(load(path)), 1);
        return { result: { deleted: [path] } };
      },
    },
    {
      name: 'delete_namespace',
      description: 'Delete every string below a namespace. With dry_run, only report which ones would go.',
      inputSchema: object({ namespace, dry_run: { type: 'boolean', default: false } }, 'namespace'),
      annotations: DESTROY,
      /** @param {{ namespace: string, dry_run?: boolean }} args */
      run({ namespace, dry_run = false }) {
        const prefix = bug('namespace-greedy') ? namespace : `${namespace}.`;
        const paths = state.strings.map((s) => s.path).filter((p) => p.startsWith(prefix));
        if (!dry_run || bug('dry-run-deletes')) state.strings = state.strings.filter((s) => !paths.includes(s.path));
        return { result: dry_run ? { would_delete: paths } : { deleted: paths } };
      },
    },
  ],
});
