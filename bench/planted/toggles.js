// Feature flags with per-user overrides: JSON, dotted tool names, keys chosen by the caller.
// Legitimate: archived flags are hidden from the list and keep their key; clearing a missing override succeeds.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'false-ignored': 'flags.update: enabled false is ignored',
  'archived-key-taken-over': 'flags.create: the key of an archived flag is accepted and that flag is overwritten',
  'restore-drops-tags': 'flags.restore: the flag comes back without its tags',
  'override-duplicates': 'overrides.set: setting an override again adds a second one, and the first still wins',
  'clear-all-flags': "overrides.clear: the user's overrides on all flags are removed",
  'evaluate-cached': 'flags.evaluate: the first answer for a flag and user is cached and never refreshed',
  'tag-first-only': 'flags.list: the tag filter only looks at the first tag of each flag',
  'key-pattern': 'flags.create: keys that break the pattern are accepted',
});

/** @typedef {{ description: string, enabled: boolean, tags: string[] }} Fields */
/** @typedef {{ key: string, archived: boolean, overrides: { user: string, value: boolean }[] } & Fields} Flag */

/** @type {{ flags: Flag[] }} */
const state = {
  flags: [
    {
      key: 'new-checkout',
      description: 'One-page checkout',
      enabled: false,
      tags: ['web', 'payments'],
      archived: false,
      overrides: [{ user: 'qa-anna', value: true }],
    },
    { key: 'dark-mode', description: 'Dark theme', enabled: true, tags: ['web'], archived: false, overrides: [] },
    {
      key: 'legacy-export',
      description: 'XLS export',
      enabled: false,
      tags: ['reports'],
      archived: true,
      overrides: [],
    },
  ],
};
/** @type {Map<string, object>} */
const cache = new Map();

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const REPLACE = { readOnlyHint: false, destructiveHint: true };
const key = { type: 'string', description: 'Flag key' };
const user = { type: 'string', minLength: 1, maxLength: 64 };
const tag = { type: 'string', minLength: 1, maxLength: 30 };
const fields = {
  description: { type: 'string', maxLength: 200 },
  enabled: { type: 'boolean' },
  tags: { type: 'array', items: tag, maxItems: 8, uniqueItems: true },
};

/** @param {string} k */
const flag = (k) => state.flags.find((f) => f.key === k) ?? refuse(`flag not found: ${k}`);
/** @param {string} k */
const live = (k) => (flag(k).archived ? refuse(`flag is archived: ${k}`) : flag(k));

serve({
  name: 'toggles',
  state,
  tools: [
    {
      name: 'flags.create',
      description: 'Create a flag, off unless stated. Fails if the key is taken, even by an archived flag.',
      inputSchema: object({ key: { type: 'string', pattern: '^[a-z][a-z0-9-]{1,47}$' }, ...fields }, 'key'),
      annotations: WRITE,
      flaws: [bug('key-pattern') && skip('key.pattern')],
      /** @param {{ key: string } & Partial<Fields>} args */
      run({ key, description = '', enabled = false, tags = [] }) {
        const old = state.flags.find((f) => f.key === key);
        if (old && !(old.archived && bug('archived-key-taken-over'))) refuse(`key already exists: ${key}`);
        const f = { key, description, enabled, tags, archived: false, overrides: [] };
        state.flags = [...state.flags.filter((x) => x !== old), f];
        return f;
      },
    },
    {
      name: 'flags.get',
      description: 'Get a flag, archived or not, with its overrides.',
      inputSchema: object({ key }, 'key'),
      annotations: READ,
      /** @param {{ key: string }} args */
      run: ({ key }) => flag(key),
    },
    {
      name: 'flags.list',
      description:
        'List flags, optionally only those that carry a tag. Archived flags are left out unless include_archived is true.',
      inputSchema: object({ tag, include_archived: { type: 'boolean', default: false } }),
      annotations: READ,
      /** @param {{ tag?: string, include_archived?: boolean }} args */
      run: ({ tag, include_archived }) => ({
        flags: state.flags
          .filter(
            (f) =>
              (include_archived || !f.archived) &&
              (!tag || (bug('tag-first-only') ? f.tags[0] === tag : f.tags.includes(tag))),
          )
          .map(({ overrides: _o, ...f }) => f),
      }),
    },
    {
      name: 'flags.update',
      description: 'Change the given fields of a flag that is not archived. tags replaces the whole list.',
      inputSchema: object({ key, ...fields }, 'key'),
      annotations: { ...REPLACE, idempotentHint: true },
      /** @param {{ key: string } & Partial<Fields>} args */
      run({ key, description, enabled, tags }) {
        const f = live(key);
        f.description = description ?? f.description;
        f.enabled = bug('false-ignored') ? enabled || f.enabled : (enabled ?? f.enabled);
        f.tags = tags ?? f.tags;
        return f;
      },
    },
    {
      name: 'flags.archive',
      description: 'Archive a live flag. It becomes read-only and evaluates to false until it is restored.',
      inputSchema: object({ key }, 'key'),
      annotations: WRITE,
      /** @param {{ key: string }} args */
      run: ({ key }) => Object.assign(live(key), { archived: true }),
    },
    {
      name: 'flags.restore',
      description: 'Bring an archived flag back exactly as it was.',
      inputSchema: object({ key }, 'key'),
      annotations: WRITE,
      /** @param {{ key: string }} args */
      run({ key }) {
        const f = flag(key);
        if (!f.archived) refuse(`flag is not archived: ${key}`);
        return Object.assign(f, { archived: false }, bug('restore-drops-tags') && { tags: [] });
      },
    },
    {
      name: 'flags.evaluate',
      description:
        "The current value of a flag for a user: false if archived, else the user's override, else the flag's enabled setting.",
      inputSchema: object({ key, user }, 'key', 'user'),
      annotations: READ,
      /** @param {{ key: string, user: string }} args */
      run({ key, user }) {
        const f = flag(key);
        const override = f.overrides.find((o) => o.user === user);
        const answer = {
          key,
          user,
          value: !f.archived && (override?.value ?? f.enabled),
          reason: f.archived ? 'archived' : override ? 'override' : 'default',
        };
        if (!bug('evaluate-cached')) return answer;
        if (!cache.has(`${key}:${user}`)) cache.set(`${key}:${user}`, answer);
        return cache.get(`${key}:${user}`);
      },
    },
    {
      name: 'overrides.set',
      description: "Force a live flag on or off for one user, replacing that user's earlier override.",
      inputSchema: object({ key, user, value: { type: 'boolean' } }, 'key', 'user', 'value'),
      annotations: { ...REPLACE, idempotentHint: true },
      /** @param {{ key: string, user: string, value: boolean }} args */
      run({ key, user, value }) {
        const f = live(key);
        const old = f.overrides.find((o) => o.user === user);
        if (old && !bug('override-duplicates')) old.value = value;
        else f.overrides.push({ user, value });
        return { key, user, value };
      },
    },
    {
      name: 'overrides.clear',
      description:
        "Remove one user's override from one live flag. If there is none, this succeeds with removed: false.",
      inputSchema: object({ key, user }, 'key', 'user'),
      annotations: { ...REPLACE, idempotentHint: true },
      /** @param {{ key: string, user: string }} args */
      run({ key, user }) {
        const removed = live(key).overrides.some((o) => o.user === user);
        for (const f of bug('clear-all-flags') ? state.flags : [flag(key)])
          f.overrides = f.overrides.filter((o) => o.user !== user);
        return { key, user, removed };
      },
    },
  ],
});
