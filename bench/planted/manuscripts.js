// A writers' group's shared drafts, held in memory: prose replies, paths chosen by the caller, no annotations.
// Legitimate: folders exist only as parts of paths; saving to an existing path needs overwrite=true.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'move-clobbers': 'move_draft: a draft at the destination is silently replaced',
  'dollar-patterns': 'replace_text: "$&" and "$$" in the replacement are expanded instead of written literally',
  'first-only': 'replace_text: only the first occurrence is replaced',
  'folder-prefix': 'list_drafts: the folder "a" also matches the folder "ab"',
  'silent-truncation': 'save_draft: text is cut off after 1000 characters',
  'append-stale-count': 'append_text: the word count is not brought up to date',
  'text-optional': 'save_draft: a call without text is accepted and stores "undefined"',
  'copy-moves': 'copy_draft: the original disappears',
});

/** @typedef {{ path: string, text: string, words: number }} Draft */

/** @type {{ drafts: Draft[] }} */
const state = {
  drafts: [
    { path: 'harbour/chapter-1.txt', text: 'The tide went out and stayed out.', words: 7 },
    { path: 'harbour/outline.txt', text: 'Storm, wreck, inquest.', words: 3 },
    { path: 'poems/frost.txt', text: 'White on the gate', words: 4 },
  ],
};

const path = {
  type: 'string',
  maxLength: 120,
  pattern: '^[A-Za-z0-9_-][A-Za-z0-9_.-]*(/[A-Za-z0-9_-][A-Za-z0-9_.-]*)*$',
  description: 'Relative path such as novel/chapter-1.txt',
};
const text = { type: 'string', maxLength: 20000 };

/** @param {string} path */
const find = (path) => state.drafts.find((d) => d.path === path);
/** @param {string} path */
const load = (path) => find(path) ?? refuse(`There is no draft at ${path}.`);
/** @param {string} path */
function drop(path) {
  state.drafts = state.drafts.filter((d) => d.path !== path);
}
/** @param {string} text */
const measure = (text) => ({ text, words: text.split(/\s+/).filter(Boolean).length });
/** @param {string} text */
const fit = (text) => ([...text].length > 20000 ? refuse('A draft can hold at most 20000 characters.') : text);

serve({
  name: 'manuscripts',
  state,
  tools: [
    {
      name: 'save_draft',
      description: 'Save text at a path, exactly as given. An existing draft is only replaced if overwrite is true.',
      inputSchema: object({ path, text, overwrite: { type: 'boolean', default: false } }, 'path', 'text'),
      flaws: [bug('text-optional') && enforce('required', ['path'])],
      /** @param {{ path: string, text: string, overwrite?: boolean }} args */
      run({ path, text, overwrite = false }) {
        if (find(path) && !overwrite) refuse(`${path} already exists. Pass overwrite=true to replace it.`);
        drop(path);
        state.drafts.push({ path, ...measure(bug('silent-truncation') ? text.slice(0, 1000) : String(text)) });
        return `Saved ${path}.`;
      },
    },
    {
      name: 'read_draft',
      description: 'Read a draft: a heading with its current word count, then the full text.',
      inputSchema: object({ path }, 'path'),
      /** @param {{ path: string }} args */
      run({ path }) {
        const draft = load(path);
        return `${path} (${draft.words} words)\n\n${draft.text}`;
      },
    },
    {
      name: 'list_drafts',
      description: 'List all drafts, or only those inside one folder and its subfolders.',
      inputSchema: object({ folder: { ...path, description: 'Folder, without a trailing slash' } }),
      /** @param {{ folder?: string }} args */
      run({ folder }) {
        const found = state.drafts.filter(
          (d) => !folder || d.path.startsWith(bug('folder-prefix') ? folder : `${folder}/`),
        );
        if (found.length === 0) return 'No drafts here yet.';
        return [`Found ${found.length} draft(s):`, ...found.map((d) => `${d.path} (${d.words} words)`)].join('\n');
      },
    },
    {
      name: 'append_text',
      description: 'Add text to the end of an existing draft, on a new line. A draft holds up to 20000 characters.',
      inputSchema: object({ path, text: { ...text, minLength: 1 } }, 'path', 'text'),
      /** @param {{ path: string, text: string }} args */
      run({ path, text }) {
        const draft = load(path);
        const next = fit(`${draft.text}\n${text}`);
        Object.assign(draft, bug('append-stale-count') ? { text: next } : measure(next));
        return `Added to ${path}.`;
      },
    },
    {
      name: 'replace_text',
      description: 'Replace every occurrence of some text in a draft. Both strings are literal. Fails if not found.',
      inputSchema: object(
        { path, find: { type: 'string', minLength: 1, maxLength: 200 }, replacement: { ...text, maxLength: 200 } },
        'path',
        'find',
        'replacement',
      ),
      /** @param {{ path: string, find: string, replacement: string }} args */
      run({ path, find, replacement }) {
        const draft = load(path);
        const parts = draft.text.split(find);
        if (parts.length === 1) refuse(`That text does not occur in ${path}.`);
        let next = parts.join(replacement);
        if (bug('dollar-patterns')) next = draft.text.replaceAll(find, replacement);
        if (bug('first-only')) next = draft.text.replace(find, () => replacement);
        Object.assign(draft, measure(fit(next)));
        return `Replaced ${parts.length - 1} occurrence(s) in ${path}.`;
      },
    },
    {
      name: 'copy_draft',
      description: 'Copy a draft to a path that is not in use. The original is left alone.',
      inputSchema: object({ source: path, destination: path }, 'source', 'destination'),
      /** @param {{ source: string, destination: string }} args */
      run({ source, destination }) {
        const draft = load(source);
        if (find(destination)) refuse(`${destination} already exists.`);
        state.drafts.push({ ...draft, path: destination });
        if (bug('copy-moves')) drop(source);
        return `Copied ${source} to ${destination}.`;
      },
    },
    {
      name: 'move_draft',
      description: 'Move or rename a draft. Fails if the destination is in use.',
      inputSchema: object({ source: path, destination: path }, 'source', 'destination'),
      /** @param {{ source: string, destination: string }} args */
      run({ source, destination }) {
        const draft = load(source);
        if (bug('move-clobbers') && source !== destination) drop(destination);
        if (find(destination)) refuse(`${destination} already exists.`);
        draft.path = destination;
        return `Moved ${source} to ${destination}.`;
      },
    },
    {
      name: 'delete_draft',
      description: 'Delete a draft permanently.',
      inputSchema: object({ path }, 'path'),
      /** @param {{ path: string }} args */
      run({ path }) {
        drop(load(path).path);
        return `Deleted ${path}.`;
      },
    },
  ],
});
