// Feature flags: JSON in { code, payload }, keys chosen by the caller, no annotations.
// Legitimate: a flag that is on cannot be deleted; allowing a group twice changes nothing; lists are sorted by key.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'set-toggles': 'set_enabled: it flips the flag whatever value is given',
  'shared-default-groups': 'create_flag: flags created without groups share one list, so a group shows on all of them',
  'group-twice': 'allow_group: a group that is already allowed is listed twice',
  'revoke-substring': 'revoke_group: groups whose name contains the given one are revoked too',
  'rename-collides': 'rename_flag: a key that is in use is accepted, so two flags have it',
  'update-upserts': 'update_flag: an unknown key creates a flag instead of failing',
  'rollout-over-100': 'update_flag: a rollout above 100 is accepted',
  'stale-cache': 'delete_flag: get_flag still returns a deleted flag if it had been fetched before',
});

/** @typedef {{ description: string, rollout: number }} Fields */
/** @typedef {{ key: string, enabled: boolean, groups: string[] } & Fields} Flag */

/** @type {{ flags: Flag[] }} */
const state = {
  flags: [
    { key: 'dark-mode', description: 'Dark theme', rollout: 100, enabled: true, groups: [] },
    { key: 'new-checkout', description: 'One-page checkout', rollout: 25, enabled: true, groups: ['staff'] },
    { key: 'voice-search', description: '', rollout: 0, enabled: false, groups: ['beta', 'staff'] },
  ],
};
/** @type {Map<string, Flag>} */
const cache = new Map();
/** @type {string[]} */
const NO_GROUPS = [];

const key = { type: 'string', pattern: '^[a-z][a-z0-9_-]*$', maxLength: 64, description: 'Flag key, e.g. new-menu' };
const group = { type: 'string', minLength: 1, maxLength: 40, description: 'Name of a user group' };
const fields = {
  description: { type: 'string', maxLength: 200 },
  rollout: { type: 'integer', minimum: 0, maximum: 100, description: 'Percentage of users' },
};

/** @param {unknown} payload */
const ok = (payload) => ({ code: 'OK', payload: structuredClone(payload) });
/** @param {string} key */
const find = (key) => state.flags.find((f) => f.key === key);
/** @param {string} key */
const load = (key) => find(key) ?? refuse(`flag '${key}' does not exist`);

serve({
  name: 'flags',
  state,
  errorBody: (detail) => ({ code: 'FAILED', detail }),
  tools: [
    {
      name: 'create_flag',
      description: 'Create a flag under a new key. It starts off, with rollout 0 and no groups unless given.',
      inputSchema: object(
        { key, ...fields, groups: { type: 'array', items: group, maxItems: 10, uniqueItems: true } },
        'key',
      ),
      /** @param {{ key: string, groups?: string[] } & Partial<Fields>} args */
      run({ key, description = '', rollout = 0, groups = bug('shared-default-groups') ? NO_GROUPS : [] }) {
        if (find(key)) refuse(`flag '${key}' already exists`);
        state.flags.push({ key, description, rollout, enabled: false, groups });
        return ok(load(key));
      },
    },
    {
      name: 'get_flag',
      description: 'Get one flag. Fails if there is no such key.',
      inputSchema: object({ key }, 'key'),
      /** @param {{ key: string }} args */
      run({ key }) {
        const flag = find(key) ?? cache.get(key) ?? load(key);
        cache.set(key, flag);
        return ok(flag);
      },
    },
    {
      name: 'list_flags',
      description: 'List flags sorted by key, optionally only those whose key starts with a prefix.',
      inputSchema: object({ prefix: { type: 'string', maxLength: 64 } }),
      /** @param {{ prefix?: string }} args */
      run: ({ prefix = '' }) =>
        ok(state.flags.filter((f) => f.key.startsWith(prefix)).sort((a, b) => (a.key < b.key ? -1 : 1))),
    },
    {
      name: 'update_flag',
      description: 'Change the description or rollout of an existing flag. Fails if there is no such key.',
      inputSchema: object({ key, ...fields }, 'key'),
      flaws: [bug('rollout-over-100') && skip('rollout.maximum')],
      /** @param {{ key: string } & Partial<Fields>} args */
      run({ key, description, rollout }) {
        if (bug('update-upserts') && !find(key))
          state.flags.push({ key, description: '', rollout: 0, enabled: false, groups: [] });
        const flag = load(key);
        flag.description = description ?? flag.description;
        flag.rollout = rollout ?? flag.rollout;
        return ok(flag);
      },
    },
    {
      name: 'set_enabled',
      description: 'Turn a flag on or off. Safe to repeat.',
      inputSchema: object({ key, enabled: { type: 'boolean' } }, 'key', 'enabled'),
      /** @param {{ key: string, enabled: boolean }} args */
      run({ key, enabled }) {
        const flag = load(key);
        flag.enabled = bug('set-toggles') ? !flag.enabled : enabled;
        return ok(flag);
      },
    },
    {
      name: 'allow_group',
      description: 'Add a group to the groups of a flag, up to 10. Does nothing if it is there already.',
      inputSchema: object({ key, group }, 'key', 'group'),
      /** @param {{ key: string, group: string }} args */
      run({ key, group }) {
        const flag = load(key);
        if (flag.groups.includes(group) && !bug('group-twice')) return ok(flag);
        if (flag.groups.length >= 10) refuse('a flag has at most 10 groups');
        flag.groups.push(group);
        return ok(flag);
      },
    },
    {
      name: 'revoke_group',
      description: 'Remove one group from a flag. Fails if the flag does not have it.',
      inputSchema: object({ key, group }, 'key', 'group'),
      /** @param {{ key: string, group: string }} args */
      run({ key, group }) {
        const flag = load(key);
        if (!flag.groups.includes(group)) refuse(`flag '${key}' has no group '${group}'`);
        flag.groups = flag.groups.filter((g) => (bug('revoke-substring') ? !g.includes(group) : g !== group));
        return ok(flag);
      },
    },
    {
      name: 'rename_flag',
      description: 'Give a flag another key, which must not be in use. Its settings are kept.',
      inputSchema: object({ key, new_key: key }, 'key', 'new_key'),
      /** @param {{ key: string, new_key: string }} args */
      run({ key, new_key }) {
        const flag = load(key);
        if (find(new_key) && !bug('rename-collides')) refuse(`flag '${new_key}' already exists`);
        cache.delete(key);
        flag.key = new_key;
        return ok(flag);
      },
    },
    {
      name: 'delete_flag',
      description: 'Delete a flag permanently. It has to be turned off first.',
      inputSchema: object({ key }, 'key'),
      /** @param {{ key: string }} args */
      run({ key }) {
        const flag = load(key);
        if (flag.enabled) refuse(`flag '${key}' is on; turn it off first`);
        state.flags = state.flags.filter((f) => f !== flag);
        if (!bug('stale-cache')) cache.delete(key);
        return ok({ deleted: key });
      },
    },
  ],
});
