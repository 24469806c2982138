import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { callsIn, type FaultyOptions } from './faulty.js';
import { type Handler, serve } from './loopback.js';
import { tempFolder } from './plans.js';
import { faultyServer } from './servers/faulty-protocol.js';

export interface HttpOptions extends FaultyOptions {
  /** Answer with an event stream, not with JSON. */
  stream?: boolean;
  /** Sees each POST first. The server leaves alone a response that it has begun. */
  intercept?: Handler;
}

/** The faulty server over Streamable HTTP. A crash breaks the connection. */
export async function serveFaulty({ stream, intercept, ...options }: HttpOptions = {}) {
  const log = join(tempFolder(), 'calls.jsonl');
  const handle = faultyServer({ log, ...options });
  const { url, stop } = await serve((request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    intercept?.(request, response, body);
    if (response.headersSent) return;
    if (JSON.parse(body).id === undefined) return response.writeHead(202).end();
    response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
    if (stream) response.flushHeaders();
    return handle(body, {
      write: (line: string) => response.end(stream ? `event: message\ndata: ${line}\n\n` : line),
      die: () => response.destroy(),
    });
  });
  return { url: `${url}/mcp`, stop, calls: () => callsIn(log) };
}

/** The faulty server over the old HTTP+SSE transport. A crash breaks the stream. */
export async function serveFaultySse({ intercept, ...options }: HttpOptions = {}) {
  const handle = faultyServer(options);
  let stream: ServerResponse;
  const { url } = await serve((request, response, body) => {
    intercept?.(request, response, body);
    if (response.headersSent) return;
    if (request.method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return stream.write('event: endpoint\ndata: /messages\n\n');
    }
    if (request.url !== '/messages') return response.writeHead(405).end();
    response.writeHead(202).end();
    return handle(body, { write: (line: string) => stream.write(`data: ${line}\n\n`), die: () => stream.destroy() });
  });
  return { url: `${url}/sse` };
}
