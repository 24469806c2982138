import { type ConnectOptions, connect as connectToMcp } from '../mcp/connect.js';
import type { ServerTarget } from '../mcp/target.js';
import type { ToolServer } from '../mcp/types.js';

/**
 * Starts or reaches an MCP server, or with `{ openapi, url }` an HTTP API. Close it when you are done.
 *
 * @throws UatError `SERVER_UNAVAILABLE`, with the end of the server's stderr, when it will not start.
 */
export async function connect(target: ServerTarget, options: ConnectOptions = {}): Promise<ToolServer> {
  if (typeof target !== 'object' || !target || !('openapi' in target) || target.openapi === undefined)
    return connectToMcp(target, options);
  return (await import('./server.js')).connectToApi(target, options);
}
