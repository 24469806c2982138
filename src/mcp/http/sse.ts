import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { field } from '../../core/json.js';
import { tryParseJson, unwrapBigIntegers } from '../../core/json-text.js';
import type { Link } from '../client/link.js';
import { outcomeResponse } from '../client/wire.js';
import type { Fault } from '../types.js';
import { type Fail, isEventStream, watchEvents } from './events.js';
import { refuseForRate } from './fetch.js';
import type { HttpTarget } from './http.js';

/** The old HTTP+SSE transport. Every answer comes over one stream, so the session ends when that does. */
export function sseLink({ url, headers, authProvider }: HttpTarget, fetch: FetchLike): Link {
  const waiting = new Set<number>();
  let loss: Fault | undefined;
  const fail: Fail = (id, fault) => transport.onmessage?.(outcomeResponse(id, fault));
  const onEnd = (fault: Fault) => {
    loss = fault;
    // The SDK first reads what came before the end. Left open, it would reconnect to a session with no handshake.
    setImmediate(() => void transport.close());
  };

  const watched: FetchLike = async (address, init) => {
    const sent = typeof init?.body === 'string' ? tryParseJson(init.body) : undefined;
    if (field(sent, 'jsonrpc') === undefined) {
      const response = await fetch(address, init);
      if (!response.ok || !response.body || !isEventStream(response)) return response;
      return new Response(watchEvents(response.body, waiting, fail, onEnd), response);
    }
    const [id, method] = [field(sent, 'id'), field(sent, 'method')];
    if (method === 'notifications/cancelled') waiting.delete(Number(field(field(sent, 'params'), 'requestId')));
    const isRequest = typeof id === 'number' && method !== undefined;
    if (isRequest) waiting.add(id);
    const response = await fetch(address, { ...init, body: unwrapBigIntegers(String(init?.body)) });
    if (!isRequest || response.ok) return response;
    waiting.delete(id);
    return response.status === 429 ? refuseForRate(response, id, fail) : response;
  };

  const transport = new SSEClientTransport(new URL(url), { requestInit: { headers }, authProvider, fetch: watched });
  return { transport, stderr: '', loss: () => loss, end: () => transport.close() };
}
