// Structured content with outputSchema, camelCase, UUIDs, cursor paging, annotations.
// Legitimate oddities: a soft delete, a unique and lower-cased e-mail address, a write-only field.
import { randomUUID } from 'node:crypto';
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'score-as-text': 'getContact returns leadScore as text, against its outputSchema',
  'null-company': 'a contact with no company has company: null, against the outputSchema',
  'email-unchecked': 'createContact does not enforce the e-mail format',
  'email-not-unique': 'createContact accepts an address that is in use',
  'zero-score': 'createContact turns leadScore: 0 into the default',
  'top-score-refused': 'createContact refuses leadScore: 100, the declared maximum',
  'accents-stripped': 'names lose everything outside ASCII',
  'update-hits-first': "updateContact writes to the first contact in the book, not to the caller's",
  'half-update': 'updateContact saves the other fields before it refuses an address that is in use',
  'removed-still-listed': 'listContacts shows removed contacts',
  'stage-filter-ignored': 'listContacts ignores stage',
  'cursor-repeats': 'each page starts with the last contact of the page before',
});

/**
 * @typedef {{ fullName: string, email: string, company?: string, stage: string, leadScore: number, portalPin?: string }} Fields
 * @typedef {{ id: string, deletedAt?: string } & Fields} Contact
 */

/** @type {Contact[]} */
const contacts = [
  {
    id: randomUUID(),
    fullName: 'Ines Duarte',
    email: 'ines@example.com',
    company: 'Duarte Lda',
    stage: 'customer',
    leadScore: 90,
  },
  { id: randomUUID(), fullName: 'Tom Okafor', email: 'tom@example.org', company: 'Kite', stage: 'lead', leadScore: 35 },
];

const contactId = { type: 'string', format: 'uuid' };
const stage = { type: 'string', enum: ['lead', 'prospect', 'customer'] };
const visible = {
  fullName: { type: 'string', minLength: 1, maxLength: 80 },
  email: { type: 'string', format: 'email', description: 'Must be unique. Stored in lower case.' },
  company: { type: 'string', maxLength: 80 },
  stage,
  leadScore: { type: 'integer', minimum: 0, maximum: 100, description: 'New contacts start at 50.' },
};
const fields = {
  ...visible,
  portalPin: { type: 'string', pattern: '^[0-9]{4}$', description: 'PIN for the customer portal. Never returned.' },
};
const shown = object(
  { id: contactId, ...visible, email: { type: 'string' }, fullName: { type: 'string' }, deletedAt: { type: 'string' } },
  ...['id', 'fullName', 'email', 'stage', 'leadScore'],
);
const one = object({ contact: shown }, 'contact');

/** @param {string} id */
const find = (id) => contacts.find((contact) => contact.id === id) ?? refuse(`No contact has the id ${id}.`);

/** @param {string} id */
const findActive = (id) => (find(id).deletedAt ? refuse(`Contact ${id} has been removed.`) : find(id));

/** @param {Contact} contact */
const show = ({ portalPin: _, ...contact }) => (bug('null-company') ? { company: null, ...contact } : contact);

/** @param {string} name */
const cleanName = (name) => (bug('accents-stripped') ? name.normalize('NFD').replace(/[^ -~]/g, '') : name);

/** @param {string} email @param {Contact} [owner] */
function claim(email, owner) {
  const taken = contacts.some((other) => other !== owner && !other.deletedAt && other.email === email.toLowerCase());
  return taken ? refuse(`A contact with the address ${email} already exists.`) : email.toLowerCase();
}

serve({
  name: 'contacts',
  state: { contacts },
  tools: [
    {
      name: 'createContact',
      description: 'Adds a contact to the CRM. Fails if another contact has the same email.',
      inputSchema: { ...object(fields, 'fullName', 'email'), additionalProperties: false },
      outputSchema: one,
      annotations: { readOnlyHint: false, destructiveHint: false },
      flaws: [
        bug('email-unchecked') && skip('email.format'),
        bug('top-score-refused') && enforce('leadScore.maximum', 99),
      ],
      /** @param {Partial<Fields> & { fullName: string, email: string }} args */
      run({ fullName, email, stage = 'lead', leadScore = 50, ...rest }) {
        const contact = {
          id: randomUUID(),
          fullName: cleanName(fullName),
          email: bug('email-not-unique') ? email.toLowerCase() : claim(email),
          stage,
          leadScore: bug('zero-score') ? leadScore || 50 : leadScore,
          ...rest,
        };
        contacts.push(contact);
        return { contact: show(contact) };
      },
    },
    {
      name: 'getContact',
      description: 'Returns one contact. A removed contact is still returned, with deletedAt set.',
      inputSchema: object({ contactId }, 'contactId'),
      outputSchema: one,
      annotations: { readOnlyHint: true },
      /** @param {{ contactId: string }} args */
      run({ contactId }) {
        const contact = show(find(contactId));
        return { contact: bug('score-as-text') ? { ...contact, leadScore: String(contact.leadScore) } : contact };
      },
    },
    {
      name: 'listContacts',
      description: 'Lists contacts that have not been removed, newest first.',
      inputSchema: object({
        stage,
        pageSize: { type: 'integer', minimum: 1, maximum: 50, default: 25 },
        cursor: { type: 'string', description: 'The nextCursor of the previous page.' },
      }),
      outputSchema: object({ items: { type: 'array', items: shown }, nextCursor: { type: 'string' } }, 'items'),
      annotations: { readOnlyHint: true },
      /** @param {{ stage?: string, pageSize?: number, cursor?: string }} args */
      run({ stage, pageSize = 25, cursor }) {
        const last = cursor ? contacts.findIndex(({ id }) => btoa(id) === cursor) : contacts.length;
        if (last < 0) refuse('The cursor is not valid.');
        const rest = contacts
          .slice(0, bug('cursor-repeats') ? last + 1 : last)
          .filter((contact) => !contact.deletedAt || bug('removed-still-listed'))
          .filter((contact) => !stage || contact.stage === stage || bug('stage-filter-ignored'))
          .reverse();
        const end = rest.length > pageSize ? rest[pageSize - 1] : undefined;
        return { items: rest.slice(0, pageSize).map(show), nextCursor: end && btoa(end.id) };
      },
    },
    {
      name: 'updateContact',
      description: 'Changes the given fields of a contact. Fails if another contact has the new email.',
      inputSchema: { ...object({ contactId, ...fields }, 'contactId'), additionalProperties: false },
      outputSchema: one,
      annotations: { readOnlyHint: false, idempotentHint: true },
      /** @param {Partial<Fields> & { contactId: string }} args */
      run({ contactId, email, ...rest }) {
        const contact = findActive(contactId);
        if (rest.fullName) rest.fullName = cleanName(rest.fullName);
        if (bug('half-update')) Object.assign(contact, rest);
        const changes = email === undefined ? rest : { ...rest, email: claim(email, contact) };
        Object.assign((bug('update-hits-first') && contacts[0]) || contact, changes);
        return { contact: show({ ...contact, ...changes }) };
      },
    },
    {
      name: 'removeContact',
      description: 'Soft-deletes a contact: it leaves the list and frees its email, but is kept for audits.',
      inputSchema: object({ contactId }, 'contactId'),
      outputSchema: one,
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ contactId: string }} args */
      run: ({ contactId }) => ({
        contact: show(Object.assign(findActive(contactId), { deletedAt: new Date().toISOString() })),
      }),
    },
  ],
});
