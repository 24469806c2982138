import { compact } from '../core/json.js';
import { checkWholeNumber, usageError } from '../core/options.js';
import { Connection } from './client/connection.js';
import { definitions, routeTo, type ServerTarget } from './target.js';
import type { Ask, RequestOptions, ToolServer } from './types.js';

/** How to connect. `timeoutMs` is how long the server may take to start; the default is a minute. */
export interface ConnectOptions extends Omit<RequestOptions, 'answers'> {
  /** More values that must appear in no output. */
  secrets?: string[];
  /** What the server is told that it may ask for. A run adds what its plan scripts, at the cost of a restart. */
  offers?: readonly Ask[];
}

/**
 * Starts or reaches an MCP server. Close it when you are done.
 *
 * @throws UatError `SERVER_UNAVAILABLE`, with the end of the server's stderr, when it will not start.
 */
export async function connect(target: ServerTarget, options: ConnectOptions = {}): Promise<ToolServer> {
  checkWholeNumber('timeoutMs', options.timeoutMs, 1);
  const route = routeTo(target, options.secrets);
  const connection = new Connection(route, options.timeoutMs ?? 60_000, options.offers ?? []);
  connection.info = compact({ ...connection.info, defined_in: definitions.get(target) });
  if (route.transport === 'client') await connection.offer(options.offers ?? []);
  await connection.open({ signal: options.signal });
  return connection;
}

/** Refuses what is not a connection, such as the options of `connect` or its promise. */
export function checkServer(server: ToolServer): void {
  if (typeof server?.listTools === 'function' && Array.isArray(server.secrets)) return;
  throw usageError('The server is not a connection.', 'Pass the result of: await connect({ command, args })');
}
