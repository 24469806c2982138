// A small MCP server that keeps notes in memory. It has one deliberate bug, for mcp-uat to find.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

/** @type {Map<string, { id: string, title: string, body: string }>} */
const notes = new Map();
let lastId = 0;

const id = z.string().describe("The note's id");
const title = z.string().min(1).max(100).describe('A short title');
const body = z.string().describe("The note's text");

const server = new McpServer({ name: 'notes', version: '1.0.0' });

server.registerTool(
  'create_note',
  {
    description: 'Create a note.',
    inputSchema: { title, body: body.optional() },
    annotations: { destructiveHint: false },
  },
  ({ title, body = '' }) => {
    const note = { id: `note-${++lastId}`, title, body };
    notes.set(note.id, note);
    return reply(note);
  },
);

server.registerTool(
  'get_note',
  { description: 'Get a note by its id.', inputSchema: { id }, annotations: { readOnlyHint: true } },
  ({ id }) => reply(find(id)),
);

server.registerTool('list_notes', { description: 'List all notes.', annotations: { readOnlyHint: true } }, () =>
  reply({ notes: [...notes.values()] }),
);

server.registerTool(
  'update_note',
  {
    description: "Change a note's title or body.",
    inputSchema: { id, title: title.optional(), body: body.optional() },
  },
  ({ id, title, body }) => {
    const old = find(id);
    const updated = { id, title: title ?? old.title, body: body ?? old.body };
    // DELIBERATE BUG: the reply shows the new title, but the old one is saved. The fix is notes.set(id, updated).
    notes.set(id, { ...updated, title: old.title });
    return reply(updated);
  },
);

server.registerTool('delete_note', { description: 'Delete a note.', inputSchema: { id } }, ({ id }) => {
  notes.delete(find(id).id);
  return reply({ id, deleted: true });
});

await server.connect(new StdioServerTransport());

/**
 * The SDK turns what a tool throws into an error reply.
 *
 * @param {string} id
 */
function find(id) {
  const note = notes.get(id);
  if (!note) throw new Error(`Note ${id} not found`);
  return note;
}

/**
 * @param {Record<string, unknown>} data
 * @returns {import('@modelcontextprotocol/sdk/types.js').CallToolResult}
 */
function reply(data) {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}
