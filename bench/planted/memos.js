// A personal memo pad with tags, pins and a trash: prose replies, returned numbers, terse, no annotations.
// Legitimate: tags are lower-cased and deduplicated; lists show titles only; trashed memos can be restored.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'id-from-length': 'add_memo: the number is the count of memos plus one, so after a purge two memos share a number',
  'edit-drops-tags': 'edit_memo: editing without tags clears the tags',
  'append-no-newline': 'append_memo: the text is glued to the last line instead of starting a new one',
  'search-regex': 'search_memos: the query is used as a regular expression, so text with + or ( is not found',
  'search-trash': 'search_memos: trashed memos are returned',
  'cannot-unpin': 'pin_memo: pinned=false says it unpinned but leaves the memo pinned',
  'offset-as-end': 'list_memos: limit is used as the end index, so later pages are short or empty',
  'restore-loses-body': 'restore_memo: the memo comes back with only the first line of its text',
});

/** @typedef {{ title: string, text: string, tags: string[] }} Fields */
/** @typedef {{ id: number, pinned: boolean, deletedAt?: string } & Fields} Memo */

/** @type {{ memos: Memo[] }} */
const state = {
  memos: [
    {
      id: 1,
      title: 'Boiler service',
      text: 'Engineer comes on Tuesday.\nAsk about the valve.',
      tags: ['home'],
      pinned: true,
    },
    { id: 2, title: 'Books to borrow', text: 'Piranesi, The Peregrine', tags: ['reading'], pinned: false },
  ],
};
let last = 2;

const id = { type: 'integer', minimum: 1 };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 120 },
  text: { type: 'string', maxLength: 10000 },
  tags: { type: 'array', maxItems: 10, items: { type: 'string', minLength: 1, maxLength: 30 } },
};

const live = () => state.memos.filter((m) => !m.deletedAt);
/** @param {number} n */
const load = (n) => live().find((m) => m.id === n) ?? refuse(`No memo #${n}.`);
/** @param {number} n */
const trashed = (n) => state.memos.find((m) => m.id === n && m.deletedAt) ?? refuse(`No memo #${n} in the trash.`);
/** @param {string[]} tags */
const tidy = (tags) => [...new Set(tags.map((t) => t.toLowerCase()))];
/** @param {Memo[]} memos */
const rows = (memos) => memos.map((m) => `\n#${m.id} ${m.title}${m.pinned ? ' (pinned)' : ''}`).join('');

/** @param {string} text @param {string} query */
function matches(text, query) {
  if (!bug('search-regex')) return text.toLowerCase().includes(query.toLowerCase());
  try {
    return new RegExp(query, 'i').test(text);
  } catch {
    return false;
  }
}

serve({
  name: 'memos',
  state,
  tools: [
    {
      name: 'add_memo',
      description: 'Add a memo. Tags are lower-cased.',
      inputSchema: object(fields, 'title'),
      /** @param {{ title: string } & Partial<Fields>} args */
      run({ title, text = '', tags = [] }) {
        const memo = {
          id: bug('id-from-length') ? state.memos.length + 1 : ++last,
          title,
          text,
          tags: tidy(tags),
          pinned: false,
        };
        state.memos.push(memo);
        return `Saved memo #${memo.id}: ${title}`;
      },
    },
    {
      name: 'read_memo',
      description: 'Read a memo.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const m = load(id);
        return `Memo #${m.id}: ${m.title}\nTags: ${m.tags.join(', ') || '(none)'}\nPinned: ${m.pinned ? 'yes' : 'no'}\n\n${m.text}`;
      },
    },
    {
      name: 'edit_memo',
      description: 'Change the given fields only.',
      inputSchema: object({ id, ...fields }, 'id'),
      /** @param {{ id: number } & Partial<Fields>} args */
      run({ id, title, text, tags }) {
        const m = load(id);
        m.title = title ?? m.title;
        m.text = text ?? m.text;
        m.tags = tidy(tags ?? (bug('edit-drops-tags') ? [] : m.tags));
        return `Updated memo #${id}.`;
      },
    },
    {
      name: 'append_memo',
      description: 'Append text on a new line.',
      inputSchema: object({ id, text: { type: 'string', minLength: 1, maxLength: 2000 } }, 'id', 'text'),
      /** @param {{ id: number, text: string }} args */
      run({ id, text }) {
        const m = load(id);
        const joined = m.text + (m.text && !bug('append-no-newline') ? '\n' : '') + text;
        if ([...joined].length > 10000) refuse('A memo holds at most 10000 characters.');
        m.text = joined;
        return `Appended to memo #${id}.`;
      },
    },
    {
      name: 'pin_memo',
      description: 'Pin or unpin.',
      inputSchema: object({ id, pinned: { type: 'boolean', default: true } }, 'id'),
      /** @param {{ id: number, pinned?: boolean }} args */
      run({ id, pinned = true }) {
        const m = load(id);
        m.pinned = bug('cannot-unpin') ? pinned || m.pinned : pinned;
        return `${pinned ? 'Pinned' : 'Unpinned'} memo #${id}.`;
      },
    },
    {
      name: 'list_memos',
      description: 'List memos, pinned first, then newest first.',
      inputSchema: object({
        tag: fields.tags.items,
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        offset: { type: 'integer', minimum: 0, default: 0 },
      }),
      /** @param {{ tag?: string, limit?: number, offset?: number }} args */
      run({ tag, limit = 25, offset = 0 }) {
        const all = live().filter((m) => !tag || m.tags.includes(tag.toLowerCase()));
        all.sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.id - a.id);
        const page = all.slice(offset, bug('offset-as-end') ? limit : offset + limit);
        return `Showing ${page.length} of ${all.length} memos.${rows(page)}`;
      },
    },
    {
      name: 'search_memos',
      description: 'Case-insensitive substring search in title and text. Skips the trash.',
      inputSchema: object({ query: { type: 'string', minLength: 1, maxLength: 200 } }, 'query'),
      /** @param {{ query: string }} args */
      run({ query }) {
        const found = (bug('search-trash') ? state.memos : live()).filter(
          (m) => matches(m.title, query) || matches(m.text, query),
        );
        return found.length ? `Found ${found.length}:${rows(found)}` : 'Nothing matches.';
      },
    },
    {
      name: 'trash_memo',
      description: 'Move to the trash.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        load(id).deletedAt = new Date().toISOString();
        return `Moved memo #${id} to the trash.`;
      },
    },
    {
      name: 'restore_memo',
      description: 'Bring back from the trash.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const m = trashed(id);
        delete m.deletedAt;
        if (bug('restore-loses-body')) m.text = m.text.split('\n')[0] ?? '';
        return `Restored memo #${id}.`;
      },
    },
    {
      name: 'purge_memo',
      description: 'Delete a trashed memo for good.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        state.memos.splice(state.memos.indexOf(trashed(id)), 1);
        return `Deleted memo #${id} permanently.`;
      },
    },
  ],
});
