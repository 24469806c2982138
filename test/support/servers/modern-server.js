import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const json = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const ASKS = {
  sampling: () =>
    inputRequired.createMessage({ messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 9 }),
  elicitation: () => inputRequired.elicit({ message: 'Who?', requestedSchema: z.object({ name: z.string() }) }),
  roots: () => inputRequired.listRoots(),
};

/** A server of the second SDK generation. `die` ends it in the way of its transport. */
export function modernServer(die) {
  const server = new McpServer({ name: 'modern', version: '2.0.0' });
  const shape = {
    inputSchema: z.object({ a: z.number(), b: z.number() }),
    outputSchema: z.object({ sum: z.number() }),
  };
  server.registerTool('add', shape, ({ a, b }) => ({ content: [], structuredContent: { sum: a + b } }));
  const routed = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  server.registerTool('route', { inputSchema: routed }, json);
  server.registerTool('hang', {}, () => new Promise(() => undefined));
  server.registerTool('crash', {}, () => new Promise(die));
  server.registerTool('grow', {}, () => json(Boolean(server.registerTool('grown', {}, () => json(1)))));
  server.registerTool('ask', { inputSchema: z.object({ what: z.string() }) }, ({ what }, { mcpReq }) =>
    mcpReq.inputResponses ? json(mcpReq.inputResponses.it) : inputRequired({ inputRequests: { it: ASKS[what]() } }),
  );
  return server;
}
