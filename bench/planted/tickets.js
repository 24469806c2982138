// Markdown, a service prefix, keys like SUP-101. Lists shorten long subjects, and comments go with their ticket.
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'urgent-downgraded': 'a ticket opened as urgent is stored as high',
  'description-escaped': 'the description is stored with HTML escapes',
  'email-unchecked': 'helpdesk_open_ticket accepts a requester that is no email address',
  'longest-subject-refused': 'helpdesk_open_ticket refuses a subject of the longest allowed length',
  'status-not-saved': 'helpdesk_update_ticket does not store the status',
  'update-reopens': 'helpdesk_update_ticket resets the status when none is given',
  'orphan-comment': 'helpdesk_add_comment accepts a ticket that does not exist',
  'comment-delete-all': 'helpdesk_delete_comment deletes every comment on the ticket',
  'priority-filter-ignored': 'helpdesk_find_tickets ignores priority',
  'view-unknown-crashes': 'helpdesk_view_ticket ends the process for an unknown key',
});

/**
 * @typedef {{ key: string, subject: string, description: string, requester: string, priority: string, status: string }} Ticket
 * @typedef {{ id: number, ticket: string, body: string }} Comment
 */

const usual = { description: '', requester: 'ines@example.com', priority: 'normal', status: 'open' };
/** @type {{ tickets: Ticket[], comments: Comment[] }} */
const state = {
  tickets: [
    { key: 'SUP-101', ...usual, subject: 'Export fails', description: 'The page says "Error: not found".' },
    { key: 'SUP-102', ...usual, subject: 'Wrong invoice address', priority: 'low', status: 'solved' },
  ],
  comments: [{ id: 501, ticket: 'SUP-101', body: 'Asked for a screenshot.' }],
};
let lastTicket = 102;
let lastComment = 501;

const ticket_key = { type: 'string', description: 'Ticket key, such as SUP-123' };
const subject = { type: 'string', minLength: 3, maxLength: 100 };
const description = { type: 'string', maxLength: 4000 };
const priority = { type: 'string', enum: ['low', 'normal', 'high', 'urgent'] };
const status = { type: 'string', enum: ['open', 'pending', 'solved'] };

/** @param {string} key */
const find = (key) => state.tickets.find((ticket) => ticket.key === key) ?? refuse(`Ticket ${key} does not exist.`);

/** @param {Ticket} ticket */
function row({ key, subject, priority, status }) {
  const letters = [...subject];
  return `| ${key} | ${letters.length > 60 ? `${letters.slice(0, 59).join('')}…` : subject} | ${priority} | ${status} |`;
}

serve({
  name: 'helpdesk',
  state,
  errorBody: (message) => `**Error:** ${message}`,
  tools: [
    {
      name: 'helpdesk_open_ticket',
      description: 'Open a new support ticket. Text is kept verbatim. No mail is sent.',
      inputSchema: object(
        { subject, description, requester: { type: 'string', format: 'email' }, priority },
        'subject',
        'requester',
      ),
      flaws: [
        bug('email-unchecked') && skip('requester.format'),
        bug('longest-subject-refused') && enforce('subject.maxLength', 99),
      ],
      /** @param {Partial<Ticket> & { subject: string, requester: string }} args */
      run({ subject, requester, description = '', priority = 'normal' }) {
        const ticket = { key: `SUP-${++lastTicket}`, subject, description, requester, priority, status: 'open' };
        if (bug('urgent-downgraded') && priority === 'urgent') ticket.priority = 'high';
        if (bug('description-escaped'))
          ticket.description = description.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
        state.tickets.push(ticket);
        return `## Ticket opened\n\n- **Key:** ${ticket.key}\n- **Subject:** ${subject}\n- **Status:** open`;
      },
    },
    {
      name: 'helpdesk_view_ticket',
      description: 'View a ticket in full, with its comments.',
      inputSchema: object({ ticket_key }, 'ticket_key'),
      /** @param {{ ticket_key: string }} args */
      run({ ticket_key }) {
        if (bug('view-unknown-crashes') && !state.tickets.some(({ key }) => key === ticket_key)) {
          throw new TypeError("Cannot read properties of undefined (reading 'subject')");
        }
        const ticket = find(ticket_key);
        const comments = state.comments.filter((comment) => comment.ticket === ticket.key);
        return [
          `# ${ticket.key}: ${ticket.subject}`,
          `- **Status:** ${ticket.status}\n- **Priority:** ${ticket.priority}\n- **Requester:** ${ticket.requester}`,
          '## Description',
          ticket.description || '_None_',
          `## Comments (${comments.length})`,
          comments.map(({ id, body }) => `- #${id}: ${body}`).join('\n') || '_None_',
        ].join('\n\n');
      },
    },
    {
      name: 'helpdesk_find_tickets',
      description: 'List the tickets that match every filter given. Long subjects are shortened in the table.',
      inputSchema: object({ status, priority }),
      /** @param {{ status?: string, priority?: string }} args */
      run({ status, priority }) {
        const rows = state.tickets
          .filter((ticket) => !status || ticket.status === status)
          .filter((ticket) => !priority || bug('priority-filter-ignored') || ticket.priority === priority)
          .map(row);
        if (rows.length === 0) return '_No tickets match._';
        return ['| Key | Subject | Priority | Status |', '| --- | --- | --- | --- |', ...rows].join('\n');
      },
    },
    {
      name: 'helpdesk_update_ticket',
      description: 'Update the given fields of a ticket and leave the others.',
      inputSchema: object({ ticket_key, subject, description, priority, status }, 'ticket_key'),
      /** @param {Partial<Ticket> & { ticket_key: string }} args */
      run(args) {
        const ticket = find(args.ticket_key);
        const { subject = ticket.subject, description = ticket.description, priority = ticket.priority } = args;
        const status = args.status ?? (bug('update-reopens') ? 'open' : ticket.status);
        Object.assign(ticket, { subject, description, priority }, bug('status-not-saved') ? {} : { status });
        return `Ticket **${ticket.key}** updated.`;
      },
    },
    {
      name: 'helpdesk_add_comment',
      description: 'Comment on an existing ticket.',
      inputSchema: object(
        { ticket_key, body: { type: 'string', minLength: 1, maxLength: 1000 } },
        'ticket_key',
        'body',
      ),
      /** @param {{ ticket_key: string, body: string }} args */
      run({ ticket_key, body }) {
        if (!bug('orphan-comment')) find(ticket_key);
        state.comments.push({ id: ++lastComment, ticket: ticket_key, body });
        return `## Comment added\n\n- **Ticket:** ${ticket_key}\n- **Comment ID:** ${lastComment}`;
      },
    },
    {
      name: 'helpdesk_delete_comment',
      description: 'Delete one comment.',
      inputSchema: object({ comment_id: { type: 'integer' } }, 'comment_id'),
      /** @param {{ comment_id: number }} args */
      run({ comment_id }) {
        const doomed = state.comments.find(({ id }) => id === comment_id) ?? refuse(`No comment #${comment_id}.`);
        state.comments = state.comments.filter((comment) =>
          bug('comment-delete-all') ? comment.ticket !== doomed.ticket : comment !== doomed,
        );
        return `Comment **#${comment_id}** deleted.`;
      },
    },
    {
      name: 'helpdesk_delete_ticket',
      description: 'Delete a ticket together with its comments.',
      inputSchema: object({ ticket_key }, 'ticket_key'),
      /** @param {{ ticket_key: string }} args */
      run({ ticket_key }) {
        state.tickets.splice(state.tickets.indexOf(find(ticket_key)), 1);
        state.comments = state.comments.filter(({ ticket }) => ticket !== ticket_key);
        return `Ticket **${ticket_key}** deleted.`;
      },
    },
  ],
});
