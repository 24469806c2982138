// An address book with nested addresses, merging and CSV export: bare JSON, returned UUIDs, full annotations.
// Legitimate: e-mail addresses are unique whatever their case; an address is patched field by field; a merge deletes the duplicate.
import { createHash } from 'node:crypto';
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'name-latin1': 'create_contact: characters outside Latin-1 in the name are stored as question marks',
  'address-replaced': 'update_contact: giving one address field wipes the other address fields',
  'update-duplicate-email': "update_contact: a contact can be given another contact's e-mail address",
  'cursor-repeats': 'list_contacts: each page starts with the last contact of the page before',
  'search-stale-name': 'search_contacts: a renamed contact is still found by the old name and not by the new one',
  'merge-loses-phones': "merge_contacts: the duplicate's phone numbers are lost",
  'merge-self': 'merge_contacts: merging a contact with itself deletes it',
  'csv-unquoted': 'export_csv: values with commas, quotes or line breaks are not quoted',
});

/** @typedef {{ street?: string, city?: string, postcode?: string }} Address */
/** @typedef {{ name: string, email?: string, company?: string, phones: string[], address: Address }} Fields */
/** @typedef {{ id: string, seq: number } & Fields} Contact */

/** @type {{ contacts: Contact[] }} */
const state = {
  contacts: [
    {
      id: '7c1e52a0-3b9d-4f10-8a77-0d5c6e21b9f4',
      seq: 1,
      name: 'Mireille Dufour',
      email: 'mireille@example.org',
      company: 'Atelier Nord',
      phones: ['+33 1 99 00 12 34'],
      address: { city: 'Lille' },
    },
    {
      id: 'e94b0f6d-52c8-4a3e-8b02-91aa7f3c5d18',
      seq: 2,
      name: 'Tom Adeyemi',
      email: 'tom@example.net',
      phones: [],
      address: {},
    },
  ],
};
let seq = 2;
/** @type {Map<string, string>} */
const firstNames = new Map();

const READ = { readOnlyHint: true, idempotentHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const id = { type: 'string', format: 'uuid' };
const short = { type: 'string', maxLength: 100 };
const fields = {
  name: { ...short, minLength: 1, description: 'Full name, in any script' },
  email: { type: 'string', format: 'email', description: 'Must be unique in the address book' },
  company: short,
  phones: { type: 'array', items: { type: 'string', minLength: 3, maxLength: 30 } },
  address: {
    ...object({ street: short, city: short, postcode: { type: 'string', maxLength: 12 } }),
    additionalProperties: false,
  },
};

/** @param {number} n */
const uuid = (n) =>
  createHash('md5')
    .update(`contact ${n}`)
    .digest('hex')
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
/** @param {Contact} contact */
const view = ({ seq: _seq, ...contact }) => structuredClone(contact);
/** @param {string} key */
const load = (key) => state.contacts.find((c) => c.id === key) ?? refuse(`contact ${key} does not exist`);
/** @param {string | undefined} email @param {Contact} [self] */
function checkFree(email, self) {
  if (email && state.contacts.some((c) => c !== self && c.email?.toLowerCase() === email.toLowerCase()))
    refuse(`${email} belongs to another contact`);
}

serve({
  name: 'addressbook',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'create_contact',
      description:
        'Use this when the user wants to save a new person. Returns the stored contact, including the id that other tools need.',
      inputSchema: object(fields, 'name'),
      annotations: WRITE,
      /** @param {{ name: string } & Partial<Fields>} args */
      run({ name, email, company, phones = [], address = {} }) {
        checkFree(email);
        if (bug('name-latin1')) name = name.replace(/[\u{100}-\u{10ffff}]/gu, '?');
        const contact = { id: uuid(++seq), seq, name, email, company, phones, address };
        state.contacts.push(contact);
        firstNames.set(contact.id, name);
        return view(contact);
      },
    },
    {
      name: 'get_contact',
      description: 'Get everything that is known about one contact.',
      inputSchema: object({ id }, 'id'),
      annotations: READ,
      /** @param {{ id: string }} args */
      run: ({ id }) => view(load(id)),
    },
    {
      name: 'update_contact',
      description:
        'Send only what changes. phones replaces the whole list; address is merged field by field, so you can change just the city.',
      inputSchema: object({ id, ...fields }, 'id'),
      annotations: { ...DESTROY, idempotentHint: true },
      /** @param {{ id: string } & Partial<Fields>} args */
      run(args) {
        const c = load(args.id);
        if (!bug('update-duplicate-email')) checkFree(args.email, c);
        const { name = c.name, email = c.email, company = c.company, phones = c.phones } = args;
        const address = bug('address-replaced') ? (args.address ?? c.address) : { ...c.address, ...args.address };
        return view(Object.assign(c, { name, email, company, phones, address }));
      },
    },
    {
      name: 'list_contacts',
      description:
        'List contacts, oldest first. Pass next_cursor back as cursor to get the next page; it is null on the last page.',
      inputSchema: object({
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 50 },
        cursor: { type: 'string' },
      }),
      annotations: READ,
      /** @param {{ limit?: number, cursor?: string }} args */
      run({ limit = 50, cursor }) {
        const after = cursor
          ? Number(/^after:(\d+)$/.exec(Buffer.from(cursor, 'base64url').toString())?.[1] ?? refuse('invalid cursor'))
          : 0;
        const rest = state.contacts.filter((c) => (bug('cursor-repeats') ? c.seq >= after : c.seq > after));
        const next_cursor =
          rest.length > limit ? Buffer.from(`after:${rest[limit - 1]?.seq}`).toString('base64url') : null;
        return { contacts: rest.slice(0, limit).map(view), next_cursor };
      },
    },
    {
      name: 'search_contacts',
      description: 'Find contacts whose name, email or company contains the query, ignoring case.',
      inputSchema: object({ query: { type: 'string', minLength: 1 } }, 'query'),
      annotations: READ,
      /** @param {{ query: string }} args */
      run: ({ query }) =>
        state.contacts
          .filter((c) =>
            [(bug('search-stale-name') && firstNames.get(c.id)) || c.name, c.email, c.company].some((t) =>
              t?.toLowerCase().includes(query.toLowerCase()),
            ),
          )
          .map(view),
    },
    {
      name: 'merge_contacts',
      description:
        'Fold a duplicate into a different contact. The kept one gains its phone numbers and any fields it lacked; the duplicate is then deleted.',
      inputSchema: object({ keep_id: id, duplicate_id: id }, 'keep_id', 'duplicate_id'),
      annotations: DESTROY,
      /** @param {{ keep_id: string, duplicate_id: string }} args */
      run({ keep_id, duplicate_id }) {
        const [keep, extra] = [load(keep_id), load(duplicate_id)];
        if (keep === extra && !bug('merge-self')) refuse('a contact cannot be merged with itself');
        keep.email ??= extra.email;
        keep.company = keep.company || (extra.company ?? keep.company);
        keep.address = { ...extra.address, ...keep.address };
        if (!bug('merge-loses-phones')) keep.phones = [...new Set([...keep.phones, ...extra.phones])];
        state.contacts = state.contacts.filter((c) => c !== extra);
        return view(keep);
      },
    },
    {
      name: 'export_csv',
      description: 'Return all contacts as RFC 4180 CSV text with the columns id, name, email and company.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const cell = (value = '') =>
          /[",\r\n]/.test(value) && !bug('csv-unquoted') ? `"${value.replaceAll('"', '""')}"` : value;
        return [
          'id,name,email,company',
          ...state.contacts.map((c) => [c.id, c.name, c.email, c.company].map((v) => cell(v)).join(',')),
        ].join('\r\n');
      },
    },
    {
      name: 'delete_contact',
      description: 'Permanently delete a contact. This cannot be undone.',
      inputSchema: object({ id }, 'id'),
      annotations: { ...DESTROY, idempotentHint: true },
      /** @param {{ id: string }} args */
      run({ id }) {
        state.contacts.splice(state.contacts.indexOf(load(id)), 1);
        return { deleted: id };
      },
    },
  ],
});
