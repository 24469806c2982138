// A newsletter's contacts and lists: PascalCase tools and fields, e-mail addresses as keys, token paging.
// Legitimate: addresses are stored in lower case; an import skips addresses that exist.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'attributes-replaced': 'UpdateContact: Attributes replaces the whole map instead of being merged',
  'email-change-drops-lists': 'ChangeEmail: list memberships stay under the old address',
  'import-overwrites': 'ImportContacts: existing contacts are reported as skipped but their names are overwritten',
  'import-bad-email': 'ImportContacts: addresses that are not e-mail addresses are accepted',
  'token-repeats': 'ListContacts: each later page starts with the last contact of the page before',
  'count-drifts': 'Subscribe: subscribing an existing member again raises MemberCount',
  'list-delete-cascades': 'DeleteList: the contacts on the list are deleted as well',
  'get-case-sensitive': 'GetContact: an address with capital letters is not found',
});

/** @typedef {{ Email: string, Name: string, Attributes: Record<string, string> }} Contact */
/** @typedef {{ ListId: string, Title: string, Members: string[], MemberCount: number }} List */

/** @type {{ contacts: Contact[], lists: List[] }} */
const state = {
  contacts: [
    { Email: 'ada@example.org', Name: 'Ada Mensah', Attributes: { city: 'Accra', plan: 'free' } },
    { Email: 'bo@example.com', Name: 'Bo Nilsson', Attributes: {} },
    { Email: 'cy@example.net', Name: 'Cy Tran', Attributes: { plan: 'pro' } },
  ],
  lists: [
    { ListId: 'lst-00a1', Title: 'Weekly digest', Members: ['ada@example.org', 'bo@example.com'], MemberCount: 2 },
  ],
};
let serial = 0xa1;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const Email = { type: 'string', format: 'email', maxLength: 120 };
const Name = { type: 'string', minLength: 1, maxLength: 80 };
const Attributes = { type: 'object', additionalProperties: { type: 'string', maxLength: 100 } };
const ListId = { type: 'string' };

/** @param {string} address */
const find = (address) => state.contacts.find((c) => c.Email === address.toLowerCase());
/** @param {string} address */
const contact = (address) => find(address) ?? refuse(`Contact ${address} does not exist.`);
/** @param {string} id */
const list = (id) => state.lists.find((l) => l.ListId === id) ?? refuse(`List ${id} does not exist.`);
/** @param {List} l @param {string} address */
function leave(l, address) {
  if (!l.Members.includes(address)) return;
  l.Members = l.Members.filter((m) => m !== address);
  l.MemberCount--;
}

serve({
  name: 'newsletter',
  state,
  errorBody: (Message) => ({ Error: { Message } }),
  tools: [
    {
      name: 'CreateContact',
      description: 'Creates a contact. Addresses are unique, stored in lower case and matched in any case.',
      inputSchema: object({ Email, Name, Attributes }, 'Email', 'Name'),
      annotations: WRITE,
      /** @param {Contact} args */
      run({ Email, Name, Attributes = {} }) {
        if (find(Email)) refuse(`Contact ${Email} already exists.`);
        state.contacts.push({ Email: Email.toLowerCase(), Name, Attributes });
        return { Contact: contact(Email) };
      },
    },
    {
      name: 'GetContact',
      description: 'Returns a contact and the ids of its lists. The case of the address does not matter.',
      inputSchema: object({ Email }, 'Email'),
      annotations: READ,
      /** @param {{ Email: string }} args */
      run({ Email }) {
        const c = contact(Email);
        if (bug('get-case-sensitive') && c.Email !== Email) refuse(`Contact ${Email} does not exist.`);
        return { Contact: c, ListIds: state.lists.filter((l) => l.Members.includes(c.Email)).map((l) => l.ListId) };
      },
    },
    {
      name: 'ListContacts',
      description: 'Lists contacts in order of address. Pass NextToken from a reply to get the next page.',
      inputSchema: object({
        MaxResults: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
        NextToken: { type: 'string' },
      }),
      annotations: READ,
      /** @param {{ MaxResults?: number, NextToken?: string }} args */
      run({ MaxResults = 20, NextToken }) {
        const decoded = NextToken === undefined ? 'after:' : Buffer.from(NextToken, 'base64url').toString();
        if (!decoded.startsWith('after:')) refuse('NextToken is not valid.');
        const after = decoded.slice(6);
        const rest = state.contacts
          .filter((c) => (bug('token-repeats') ? c.Email >= after : c.Email > after))
          .sort((a, b) => (a.Email < b.Email ? -1 : 1));
        const more = rest.length > MaxResults && {
          NextToken: Buffer.from(`after:${rest[MaxResults - 1]?.Email}`).toString('base64url'),
        };
        return { Contacts: rest.slice(0, MaxResults), ...more };
      },
    },
    {
      name: 'UpdateContact',
      description: "Updates a contact's name or attributes. Attributes are merged: those not mentioned are kept.",
      inputSchema: object({ Email, Name, Attributes }, 'Email'),
      annotations: DESTROY,
      /** @param {{ Email: string } & Partial<Contact>} args */
      run({ Email, Name, Attributes }) {
        const c = contact(Email);
        c.Name = Name ?? c.Name;
        if (Attributes) c.Attributes = bug('attributes-replaced') ? Attributes : { ...c.Attributes, ...Attributes };
        return { Contact: c };
      },
    },
    {
      name: 'ChangeEmail',
      description: 'Gives a contact a new, unused address. Its attributes and list memberships are kept.',
      inputSchema: object({ Email, NewEmail: Email }, 'Email', 'NewEmail'),
      annotations: DESTROY,
      /** @param {{ Email: string, NewEmail: string }} args */
      run({ Email, NewEmail }) {
        const c = contact(Email);
        if (find(NewEmail)) refuse(`Contact ${NewEmail} already exists.`);
        if (!bug('email-change-drops-lists'))
          for (const l of state.lists) l.Members = l.Members.map((m) => (m === c.Email ? NewEmail.toLowerCase() : m));
        c.Email = NewEmail.toLowerCase();
        return { Contact: c };
      },
    },
    {
      name: 'DeleteContact',
      description: 'Deletes a contact and removes it from all lists.',
      inputSchema: object({ Email }, 'Email'),
      annotations: DESTROY,
      /** @param {{ Email: string }} args */
      run({ Email }) {
        const c = contact(Email);
        state.contacts = state.contacts.filter((x) => x !== c);
        for (const l of state.lists) leave(l, c.Email);
        return {};
      },
    },
    {
      name: 'ImportContacts',
      description: 'Creates several contacts. Addresses that already exist are skipped and left untouched.',
      inputSchema: object(
        { Contacts: { type: 'array', minItems: 1, maxItems: 100, items: object({ Email, Name }, 'Email', 'Name') } },
        'Contacts',
      ),
      annotations: { ...WRITE, idempotentHint: true },
      flaws: [bug('import-bad-email') && skip('Contacts.Email.format')],
      /** @param {{ Contacts: Contact[] }} args */
      run({ Contacts }) {
        const before = state.contacts.length;
        for (const { Email, Name } of Contacts) {
          const old = find(Email);
          if (!old) state.contacts.push({ Email: Email.toLowerCase(), Name, Attributes: {} });
          else if (bug('import-overwrites')) old.Name = Name;
        }
        const Created = state.contacts.length - before;
        return { Created, Skipped: Contacts.length - Created };
      },
    },
    {
      name: 'CreateList',
      description: 'Creates an empty mailing list.',
      inputSchema: object({ Title: Name }, 'Title'),
      annotations: WRITE,
      /** @param {{ Title: string }} args */
      run({ Title }) {
        const List = { ListId: `lst-${(++serial).toString(16).padStart(4, '0')}`, Title, Members: [], MemberCount: 0 };
        state.lists.push(List);
        return { List };
      },
    },
    {
      name: 'DescribeLists',
      description: 'Returns all mailing lists, or one, with their members.',
      inputSchema: object({ ListId }),
      annotations: READ,
      /** @param {{ ListId?: string }} args */
      run: ({ ListId }) => ({ Lists: ListId === undefined ? state.lists : [list(ListId)] }),
    },
    {
      name: 'Subscribe',
      description: 'Adds an existing contact to a list. Has no effect if it is a member already.',
      inputSchema: object({ ListId, Email }, 'ListId', 'Email'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ ListId: string, Email: string }} args */
      run({ ListId, Email }) {
        const [l, c] = [list(ListId), contact(Email)];
        const fresh = !l.Members.includes(c.Email);
        if (fresh) l.Members.push(c.Email);
        if (fresh || bug('count-drifts')) l.MemberCount++;
        return { List: l };
      },
    },
    {
      name: 'Unsubscribe',
      description: 'Removes a member from a list. The contact is kept.',
      inputSchema: object({ ListId, Email }, 'ListId', 'Email'),
      annotations: DESTROY,
      /** @param {{ ListId: string, Email: string }} args */
      run({ ListId, Email }) {
        const [l, c] = [list(ListId), contact(Email)];
        if (!l.Members.includes(c.Email)) refuse(`${Email} is not a member of ${ListId}.`);
        leave(l, c.Email);
        return { List: l };
      },
    },
    {
      name: 'DeleteList',
      description: 'Deletes a mailing list. Its contacts are kept.',
      inputSchema: object({ ListId }, 'ListId'),
      annotations: DESTROY,
      /** @param {{ ListId: string }} args */
      run({ ListId }) {
        const l = list(ListId);
        state.lists = state.lists.filter((x) => x !== l);
        if (bug('list-delete-cascades')) state.contacts = state.contacts.filter((c) => !l.Members.includes(c.Email));
        return {};
      },
    },
  ],
});
