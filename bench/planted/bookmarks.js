// Prose, kebab-case, prefixed ids that appear only in sentences. Tags are lower-cased, and deleting twice is fine.
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'title-ascii': 'save-bookmark replaces non-ASCII characters in the title',
  'note-dropped': 'save-bookmark does not store the note',
  'url-unchecked': 'save-bookmark accepts text that is no URI',
  'too-many-tags': 'save-bookmark does not enforce the most tags',
  'url-edit-ignored': 'edit-bookmark ignores a new url',
  'edit-wipes-note': 'edit-bookmark empties the note when none is given',
  'delete-takes-next': 'delete-bookmark also deletes the bookmark saved after it',
  'limit-off-by-one': 'list-bookmarks returns one more than the limit',
  'search-case-sensitive': 'search-bookmarks is sensitive to letter case',
  'shared-ids': 'bookmarks saved at the same moment get one id and overwrite each other',
});

/** @typedef {{ id: string, url: string, title: string, note: string, tags: string[] }} Bookmark */

/** @type {{ bookmarks: Bookmark[] }} */
const state = {
  bookmarks: [
    { id: 'bm_1041', url: 'https://example.org/rye', title: 'Rye bread', note: 'Halve the salt', tags: ['food'] },
    { id: 'bm_1042', url: 'https://example.org/knots', title: 'Sailing knots', note: '', tags: ['boats'] },
    { id: 'bm_1043', url: 'https://example.org/tides', title: 'Tide tables', note: 'Check weekly', tags: ['boats'] },
  ],
};
let serial = 1043;

const bookmark_id = { type: 'string', description: 'ID of the bookmark, e.g. bm_1234' };
const fields = {
  url: { type: 'string', format: 'uri', description: 'Address of the page. It is stored, never fetched.' },
  title: { type: 'string', minLength: 1, maxLength: 150 },
  note: { type: 'string', maxLength: 500 },
  tags: { type: 'array', items: { type: 'string', minLength: 1 }, maxItems: 5, description: 'Stored in lower case' },
};

/** @param {string} id */
const find = (id) => state.bookmarks.find((mark) => mark.id === id) ?? refuse(`I couldn't find a bookmark ${id}.`);

/** @param {string[]} tags */
const lower = (tags) => tags.map((tag) => tag.toLowerCase());

/** @param {Bookmark[]} marks */
function listing(marks) {
  if (marks.length === 0) return 'No bookmarks found.';
  const lines = marks.map((mark, index) => `${index + 1}. ${mark.title} - ${mark.url} (${mark.id})`);
  return `Showing ${marks.length} bookmark(s):\n${lines.join('\n')}`;
}

serve({
  name: 'linkshelf',
  state,
  errorBody: (message) => `Sorry, that didn't work. ${message}`,
  tools: [
    {
      name: 'save-bookmark',
      description: 'Save a link for later',
      inputSchema: object(fields, 'url', 'title'),
      flaws: [bug('url-unchecked') && skip('url.format'), bug('too-many-tags') && skip('tags.maxItems')],
      /** @param {Partial<Bookmark> & { url: string, title: string }} args */
      async run({ url, title, note = '', tags = [] }) {
        const next = serial + 1;
        if (bug('shared-ids')) await delay(5);
        serial = next;
        const mark = { id: `bm_${next}`, url, title, note: bug('note-dropped') ? '' : note, tags: lower(tags) };
        if (bug('title-ascii')) mark.title = title.replace(/[^ -~]/g, '?');
        state.bookmarks = [...state.bookmarks.filter(({ id }) => id !== mark.id), mark];
        return `Saved "${title}" as ${mark.id}. You now have ${state.bookmarks.length} bookmarks.`;
      },
    },
    {
      name: 'show-bookmark',
      description: 'Show everything saved about a bookmark: title, url, tags and note',
      inputSchema: object({ bookmark_id }, 'bookmark_id'),
      /** @param {{ bookmark_id: string }} args */
      run({ bookmark_id }) {
        const { id, title, url, tags, note } = find(bookmark_id);
        const tagged = tags.length > 0 ? `It is tagged ${tags.join(', ')}.` : 'It has no tags.';
        return `Bookmark ${id} is "${title}", at ${url}\n${tagged}${note ? ` Your note says "${note}".` : ''}`;
      },
    },
    {
      name: 'list-bookmarks',
      description: 'List bookmarks, most recent first',
      inputSchema: object({
        tag: { type: 'string', description: 'Restrict to one tag' },
        max_results: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
      }),
      /** @param {{ tag?: string, max_results?: number }} args */
      run({ tag, max_results = 50 }) {
        const marks = state.bookmarks.filter((mark) => !tag || mark.tags.includes(tag.toLowerCase())).reverse();
        return listing(marks.slice(0, max_results + (bug('limit-off-by-one') ? 1 : 0)));
      },
    },
    {
      name: 'search-bookmarks',
      description: 'Case-insensitive search of titles and notes',
      inputSchema: object({ text: { type: 'string', minLength: 1 } }, 'text'),
      /** @param {{ text: string }} args */
      run({ text }) {
        /** @param {string} value */
        const fold = (value) => (bug('search-case-sensitive') ? value : value.toLowerCase());
        return listing(state.bookmarks.filter((m) => [m.title, m.note].some((s) => fold(s).includes(fold(text)))));
      },
    },
    {
      name: 'edit-bookmark',
      description: 'Change a bookmark. Anything you leave out stays as it is.',
      inputSchema: object({ bookmark_id, ...fields }, 'bookmark_id'),
      /** @param {Partial<Bookmark> & { bookmark_id: string }} args */
      run({ bookmark_id, url, title, note, tags }) {
        const mark = find(bookmark_id);
        if (!bug('url-edit-ignored')) mark.url = url ?? mark.url;
        mark.title = title ?? mark.title;
        mark.note = note ?? (bug('edit-wipes-note') ? '' : mark.note);
        mark.tags = lower(tags ?? mark.tags);
        return `Updated ${mark.id}.`;
      },
    },
    {
      name: 'delete-bookmark',
      description: 'Delete a bookmark. Succeeds even if it is already gone.',
      inputSchema: object({ bookmark_id }, 'bookmark_id'),
      /** @param {{ bookmark_id: string }} args */
      run({ bookmark_id }) {
        const index = state.bookmarks.findIndex(({ id }) => id === bookmark_id);
        if (index >= 0) state.bookmarks.splice(index, bug('delete-takes-next') ? 2 : 1);
        return `Done, ${bookmark_id} is off your shelf.`;
      },
    },
  ],
});
