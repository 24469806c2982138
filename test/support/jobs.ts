import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { connect } from 'mcp-uat';
import { onTestFinished } from 'vitest';

/** An SDK server whose job is done at the fourth look. `afterLook` is called soon after each answer. */
export async function startJobs(afterLook = () => {}) {
  const server = new McpServer({ name: 'jobs', version: '1.0.0' });
  let looks = 0;
  server.registerTool('job_status', { annotations: { readOnlyHint: true } }, () => {
    setTimeout(afterLook, 20);
    const text = JSON.stringify({ looks: ++looks, state: looks < 4 ? 'running' : 'done' });
    return { content: [{ type: 'text', text }] };
  });
  return inMemory(server);
}

/** A connection to an SDK server in this process. */
export async function inMemory(server: McpServer) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1.0.0' });
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return connect(client);
}
