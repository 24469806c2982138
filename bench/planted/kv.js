// Key-like, plain text, terse descriptions, no annotations, JSON-RPC errors for bad arguments.
// Legitimate: set overwrites; del of a missing key answers 0; a namespace must be empty to be dropped.
import { setTimeout as delay } from 'node:timers/promises';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'overwrite-ignored': 'kv_set answers OK for an existing key and keeps the old value',
  'empty-is-missing': 'kv_get says that a key holding "" does not exist',
  'value-cut': 'values are cut to 1024 characters, although 4096 are allowed',
  'namespace-leak': 'kv_get reads the key from any namespace',
  'nx-overwrites': 'kv_set with nx refuses an existing key, but has already overwritten it',
  'del-empties-namespace': 'kv_del removes every key of the namespace',
  'prefix-ignored': 'kv_keys ignores prefix',
  'limit-off-by-one': 'kv_keys returns one more key than limit',
  'incr-nan': 'kv_incr of a value that is no number stores and returns NaN',
  'incr-race': 'increments sent together overwrite each other',
  'name-unchecked': 'ns_create does not enforce the pattern of the name',
  'dropped-still-listed': 'ns_list still shows a dropped namespace',
});

/** @typedef {{ ref: string, ns: string, key: string, value: string }} Entry */

/** @type {{ namespaces: { name: string }[], entries: Entry[] }} */
const state = {
  namespaces: [{ name: 'config' }, { name: 'stats' }],
  entries: [
    { ref: 'config/theme', ns: 'config', key: 'theme', value: 'dark' },
    { ref: 'config/retry:max', ns: 'config', key: 'retry:max', value: '5' },
    { ref: 'stats/visits', ns: 'stats', key: 'visits', value: '1042' },
  ],
};
/** @type {{ name: string }[]} */
const dropped = [];

const ns = { type: 'string', description: 'namespace' };
const key = { type: 'string', minLength: 1, maxLength: 200 };

/** @param {string} ns */
function entriesOf(ns) {
  if (!state.namespaces.some(({ name }) => name === ns)) refuse(`no such namespace '${ns}'`);
  return state.entries.filter((entry) => entry.ns === ns);
}

/** @param {string} ns @param {string} key */
const lookUp = (ns, key) => entriesOf(ns).find((entry) => entry.key === key);

/** @param {string} ns @param {string} key @param {string} value */
function put(ns, key, value) {
  const entry = lookUp(ns, key);
  if (entry) entry.value = value;
  else state.entries.push({ ref: `${ns}/${key}`, ns, key, value });
}

serve({
  name: 'kv',
  state,
  rpcErrors: true,
  errorBody: (message) => `ERR ${message}`,
  tools: [
    {
      name: 'ns_create',
      description: 'New namespace',
      inputSchema: object({ name: { type: 'string', pattern: '^[a-z0-9][a-z0-9_-]*$', maxLength: 48 } }, 'name'),
      flaws: [bug('name-unchecked') && skip('name.pattern')],
      /** @param {{ name: string }} args */
      run({ name }) {
        if (state.namespaces.some((other) => other.name === name)) refuse(`namespace '${name}' exists`);
        state.namespaces.push({ name });
        return 'OK';
      },
    },
    {
      name: 'ns_list',
      description: 'List namespaces',
      inputSchema: object({}),
      run: () =>
        [...state.namespaces, ...(bug('dropped-still-listed') ? dropped : [])].map(({ name }) => name).join('\n'),
    },
    {
      name: 'ns_drop',
      description: 'Drop an empty namespace',
      inputSchema: object({ name: { type: 'string' } }, 'name'),
      /** @param {{ name: string }} args */
      run({ name }) {
        if (entriesOf(name).length > 0) refuse(`namespace '${name}' is not empty`);
        state.namespaces = state.namespaces.filter((other) => other.name !== name);
        dropped.push({ name });
        return 'OK';
      },
    },
    {
      name: 'kv_set',
      description: 'Set key to value. Overwrites.',
      inputSchema: object(
        {
          ns,
          key,
          value: { type: 'string', maxLength: 4096 },
          nx: { type: 'boolean', description: 'fail if key exists' },
        },
        'ns',
        'key',
        'value',
      ),
      /** @param {{ ns: string, key: string, value: string, nx?: boolean }} args */
      run({ ns, key, value, nx }) {
        const exists = lookUp(ns, key) !== undefined;
        if (exists && nx && bug('nx-overwrites')) put(ns, key, value);
        if (exists && nx) refuse(`key '${key}' exists`);
        if (!(exists && bug('overwrite-ignored'))) put(ns, key, bug('value-cut') ? value.slice(0, 1024) : value);
        return 'OK';
      },
    },
    {
      name: 'kv_get',
      description: 'Get value',
      inputSchema: object({ ns, key }, 'ns', 'key'),
      /** @param {{ ns: string, key: string }} args */
      run({ ns, key }) {
        const own = lookUp(ns, key);
        const entry = bug('namespace-leak') ? state.entries.find((other) => other.key === key) : own;
        if (!entry || (bug('empty-is-missing') && !entry.value)) refuse(`no such key '${key}'`);
        return entry.value;
      },
    },
    {
      name: 'kv_keys',
      description: 'Keys, sorted, one per line',
      inputSchema: object(
        { ns, prefix: { type: 'string' }, limit: { type: 'integer', minimum: 1, maximum: 1000, default: 100 } },
        'ns',
      ),
      /** @param {{ ns: string, prefix?: string, limit?: number }} args */
      run({ ns, prefix = '', limit = 100 }) {
        const keys = entriesOf(ns)
          .map(({ key }) => key)
          .filter((key) => bug('prefix-ignored') || key.startsWith(prefix));
        return (
          keys
            .sort()
            .slice(0, bug('limit-off-by-one') ? limit + 1 : limit)
            .join('\n') || '(empty)'
        );
      },
    },
    {
      name: 'kv_incr',
      description: 'Atomically add to an integer value. A missing key starts at 0.',
      inputSchema: object({ ns, key, by: { type: 'integer', minimum: -1e6, maximum: 1e6, default: 1 } }, 'ns', 'key'),
      /** @param {{ ns: string, key: string, by?: number }} args */
      async run({ ns, key, by = 1 }) {
        const before = lookUp(ns, key)?.value ?? '0';
        if (!/^-?\d{1,15}$/.test(before) && !bug('incr-nan')) refuse('value is not an integer');
        if (bug('incr-race')) await delay(5);
        const after = String(Number(before) + by);
        put(ns, key, after);
        return after;
      },
    },
    {
      name: 'kv_del',
      description: 'Delete key. Idempotent: returns how many were removed, 0 if it was absent.',
      inputSchema: object({ ns, key }, 'ns', 'key'),
      /** @param {{ ns: string, key: string }} args */
      run({ ns, key }) {
        const doomed = lookUp(ns, key);
        if (!doomed) return '0';
        state.entries = state.entries.filter((entry) =>
          bug('del-empties-namespace') ? entry.ns !== ns : entry !== doomed,
        );
        return '1';
      },
    },
  ],
});
