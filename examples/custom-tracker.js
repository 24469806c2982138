// A tracker of your own, with ids such as UAT-1, as Jira has. It keeps its tickets in ./tickets.json; for a real
// service, replace the reading and writing with requests. Deduplicating, closing and reopening come from mcp-uat.
//
//   node examples/custom-tracker.js    run it twice: the second run files nothing
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { connect, Executor, loadPlan } from 'mcp-uat';
import { checkTracker } from 'mcp-uat/testing';

/**
 * @typedef {{ key: string, summary: string, description: string, done: boolean, resolution?: string }} Fields
 * @typedef {Fields & { comments: { by: string, text: string }[] }} Ticket
 */

/**
 * @param {string} file
 * @returns {import('mcp-uat').IssueTracker}
 */
function ticketTracker(file) {
  /** @returns {Ticket[]} */
  const read = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : []);
  /** @param {Ticket[]} tickets */
  const write = (tickets) => writeFileSync(file, JSON.stringify(tickets, null, 2));

  /**
   * @param {string} key
   * @param {(ticket: Ticket) => unknown} edit
   */
  function change(key, edit) {
    const tickets = read();
    const ticket = tickets.find((each) => each.key === key);
    if (!ticket) throw new Error(`There is no ticket ${key}`);
    edit(ticket);
    write(tickets);
  }

  /**
   * @param {Ticket} ticket
   * @returns {import('mcp-uat').TrackedIssue}
   */
  const asIssue = ({ key, summary, description, done, resolution }) => ({
    id: key,
    title: summary,
    body: description,
    state: done ? 'closed' : 'open',
    decision: resolution === "Won't Do" ? 'wontfix' : undefined,
  });

  return {
    provider: 'tickets',
    limits: { title: 255, body: 32_767 },
    list: async () => read().map(asIssue),
    async create({ title, body }) {
      const ticket = { key: `UAT-${read().length + 1}`, summary: title, description: body, done: false, comments: [] };
      write([...read(), ticket]);
      return asIssue(ticket);
    },
    update: async (id, { state, body }) =>
      change(id, (ticket) => {
        if (state) ticket.done = state === 'closed';
        if (body) ticket.description = body;
      }),
    comment: async (id, text) => change(id, (ticket) => ticket.comments.push({ by: 'mcp-uat', text })),
    async comments(id) {
      const { comments = [] } = read().find(({ key }) => key === id) ?? {};
      // Whoever can edit the file is on the team. Ask a real service whether the author has write access.
      return comments.map(({ by, text }) => ({ author: by, body: text, trusted: true }));
    },
  };
}

// The check files issues of its own, so it gets a scratch project.
const rules = await checkTracker(ticketTracker('scratch-tickets.json'));
rmSync('scratch-tickets.json');
console.log(`The tracker keeps all ${rules.length} rules.`);

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const server = await connect({ command: process.execPath, args: [beside('notes-server.js')] });
try {
  const executor = new Executor({ tracker: ticketTracker('tickets.json'), closeFixed: true });
  executor.on('issue:filed', ({ issue, action, test_ids }) => console.log(issue.id, action, 'for', ...test_ids));
  await executor.run(await loadPlan(beside('notes-plan.yaml')), server);
} finally {
  await server.close();
}
