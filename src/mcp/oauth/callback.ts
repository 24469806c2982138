import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Where a browser comes back to after one sign-in. */
export interface Callback {
  url: URL;
  state: string;
  /** The query of the first visit that has our `state`. */
  visit(signal?: AbortSignal): Promise<URLSearchParams>;
  close(): void;
}

export async function openCallback(port: number): Promise<Callback> {
  const state = randomUUID();
  let query: URLSearchParams | undefined;
  const server = createServer(({ url = '' }, response) => {
    const given = new URLSearchParams(/^\/callback\?(.*)/.exec(url)?.[1]);
    const isOurs = given.get('state') === state;
    response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
    response.end(
      isOurs ? 'You can close this page and go back to mcp-uat.' : 'mcp-uat is waiting for another sign-in.',
    );
    if (!isOurs) return;
    query ??= given;
    server.emit('visit');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`),
    state,
    async visit(signal) {
      while (!query) await once(server, 'visit', { signal });
      return query;
    },
    close: () => void server.close().closeAllConnections(),
  };
}
