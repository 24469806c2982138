import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { usageError } from '../../core/options.js';
import { VERSION } from '../../core/version.js';
import { type ConnectOptions, connect } from '../connect.js';
import type { ToolServer } from '../types.js';

/** An `McpServer` or a `Server` of the MCP SDK that is not connected yet. */
export interface InMemoryServer {
  connect(transport: Transport): Promise<void>;
}

/** Connects to a server in this process. It cannot be restarted, and `close()` closes both ends. */
export async function connectInMemory(server: InMemoryServer, options: ConnectOptions = {}): Promise<ToolServer> {
  if (typeof server?.connect !== 'function')
    throw usageError('The server has no connect method.', 'Pass an McpServer that is not connected yet.');
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { InMemoryTransport } = await import('@modelcontextprotocol/sdk/inMemory.js');
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'mcp-uat', version: VERSION });
  try {
    await server.connect(far);
    await client.connect(near, { signal: options.signal, timeout: options.timeoutMs });
    const connection = await connect(client, options);
    const close = connection.close.bind(connection);
    // A connection leaves open a client that it was given.
    return Object.assign(connection, { close: () => close().finally(() => client.close()) });
  } catch (thrown) {
    await near.close();
    throw thrown;
  }
}
