import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { field } from '../../core/json.js';
import { tryParseJson, unwrapBigIntegers } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import { decode, wrongId } from '../client/wire.js';
import { TOO_LARGE } from '../stdio/lines.js';
import type { Fault } from '../types.js';
import { type Fail, isEventStream } from './events.js';
import { retryAfterMs } from './facts.js';
import { AnswerStreams } from './resumption.js';

/**
 * A `fetch` for the SDK's transport. It keeps big integers exact both ways, and calls `fail` when the answer to a
 * request is malformed or its stream is lost, where the SDK would wait for the timeout.
 */
export function watchedFetch(fail: Fail, fetch: FetchLike, onReplyToNotification: (reply: string) => void): FetchLike {
  const streams = new AnswerStreams(fail);
  return async (url, init) => {
    const sent = typeof init?.body === 'string' ? tryParseJson(init.body) : undefined;
    if (field(sent, 'jsonrpc') === undefined) return streams.resume(init?.headers, () => fetch(url, init));
    const response = await fetch(url, { ...init, body: unwrapBigIntegers(String(init?.body)) });
    const id = field(sent, 'method') === undefined ? undefined : field(sent, 'id');
    if (field(sent, 'id') === undefined && response.ok && /json/.test(response.headers.get('content-type') ?? '')) {
      const reply = await response.clone().text();
      if (['result', 'error'].some((key) => field(tryParseJson(reply), key) !== undefined))
        onReplyToNotification(reply);
    }
    if (typeof id !== 'number') return response;
    if (response.status === 429) return refuseForRate(response, id, fail);
    if (!response.ok || !response.body || response.status === 202) return response;
    if (isEventStream(response)) return streams.watch(response.body, response, id);
    const answer = await readAnswer(response.body, id);
    if (typeof answer !== 'string') return refuse(response, () => fail(id, answer));
    const headers = new Headers(response.headers);
    headers.set('content-type', 'application/json');
    return new Response(answer, { headers });
  };
}

export async function refuseForRate(response: Response, id: number, fail: Fail): Promise<Response> {
  await response.body?.cancel();
  return refuse(response, () => fail(id, rateLimited(response)));
}

/** Ends the request ourselves, and gives the SDK a reply that it has nothing to do about. */
function refuse(response: Response, fail: () => void): Response {
  fail();
  return new Response(null, { status: 202, headers: response.headers });
}

function rateLimited({ headers }: Response): Fault {
  const message = 'The server limits our rate of requests (HTTP 429).';
  return { kind: 'blocked', message, retryAfterMs: retryAfterMs(headers) };
}

async function readAnswer(body: ReadableStream<Uint8Array>, id: number): Promise<string | Fault> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limits.replyBytes) return TOO_LARGE;
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  const decoded = decode(text, new Set([id]));
  if (decoded.kind === 'malformed') return decoded.fault;
  if (decoded.kind === 'message' && field(decoded.message, 'id') === id) return JSON.stringify(decoded.message);
  if (decoded.kind === 'message' && !('method' in decoded.message)) return wrongId(id, decoded.message.id);
  return { kind: 'malformed', message: `The server's reply is no answer to the request. It sent: ${oneLine(text)}` };
}
