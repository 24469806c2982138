import { messageOf, systemCode } from '../core/errors.js';
import { limits } from '../core/limits.js';
import { pause, withDeadline } from '../core/time.js';
import { DEFAULT_TIMEOUT_MS } from '../mcp/client/session.js';
import { shownUrl } from '../mcp/http/address.js';
import { retryAfterMs } from '../mcp/http/facts.js';
import { INTERRUPTED, networkFault } from '../mcp/outcome.js';
import { TOO_LARGE } from '../mcp/stdio/lines.js';
import type { Fault, RequestOptions } from '../mcp/types.js';
import { type ApiRequest, isUnder } from './request.js';

/** Where requests may go, and what each carries. The query of `base` is part of that. */
export interface Access {
  base: URL;
  headers: Record<string, string>;
}

/** A whole reply. `request` is the one that it answers, after any redirects. */
export interface Received {
  kind: 'received';
  request: ApiRequest;
  status: number;
  headers: Headers;
  bytes: Buffer;
  isRedirected?: boolean;
}

const MOST = { redirects: 5, retries: 4 };
const SAFE = ['GET', 'HEAD', 'OPTIONS'];

/** Sends a request, waits out rate limits, and follows the redirects under the base that `isFinal` does not claim. */
export async function transfer(
  first: ApiRequest,
  access: Access,
  { timeoutMs = DEFAULT_TIMEOUT_MS, signal }: RequestOptions,
  isFinal: (status: number) => boolean = () => false,
): Promise<Received | Fault> {
  let [request, redirects, retries] = [first, 0, 0];
  for (;;) {
    const reply = await once(request, access, timeoutMs, signal);
    const isSafe = SAFE.includes(request.method);
    // A server may close an idle connection just as it is used again.
    if (reply.kind === 'crash' && isSafe && retries++ === 0) continue;
    // After a redirect, the first request may have done its work.
    if (reply.kind === 'unsent' && request !== first) return { ...reply, kind: 'blocked', sessionInDoubt: true };
    if (reply.kind !== 'received') return reply;
    const { status, headers } = reply;
    if (status === 429 && retries < MOST.retries) {
      const wait = retryAfterMs(headers, 1000 * 2 ** retries++);
      if (wait > Math.max(timeoutMs, 60_000)) return reply;
      await pause(wait, signal);
      continue;
    }
    const location = [301, 302, 303, 307, 308].includes(status) && !isFinal(status) && headers.get('location');
    if (!location) return { ...reply, isRedirected: redirects > 0 };
    const url = URL.canParse(location, request.url.href) ? new URL(location, request.url) : undefined;
    const stop = (why: string): Fault => ({
      kind: 'blocked',
      message: `The API answered HTTP ${status}, for ${shownUrl(url?.href ?? '')}. That is not followed: ${why}.`,
      sessionInDoubt: true,
    });
    if (!url || !isUnder(access.base, url)) return stop('it is outside the base address');
    if (++redirects > MOST.redirects) return stop(`there were ${MOST.redirects} redirects before it`);
    const isLook = status === 303 || (status === 302 && request.method === 'POST');
    // The guard has cleared the write for this record alone.
    const isSame = url.pathname.replace(/\/$/, '') === request.url.pathname.replace(/\/$/, '');
    if (!isSafe && !isLook && !isSame) return stop('a write goes only where it was aimed');
    request =
      isLook && !isSafe
        ? { method: 'GET', url, headers: request.headers.filter(([name]) => name === 'Accept') }
        : { ...request, url };
  }
}

function once(request: ApiRequest, access: Access, timeoutMs: number, outer?: AbortSignal): Promise<Received | Fault> {
  return withDeadline({ signal: outer, afterMs: timeoutMs }, async (signal) => {
    try {
      const response = await fetch(...outgoing(request, access, signal));
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of response.body ?? []) {
        size += chunk.length;
        if (size > limits.replyBytes) return TOO_LARGE;
        chunks.push(chunk);
      }
      return {
        kind: 'received',
        request,
        status: response.status,
        headers: response.headers,
        bytes: Buffer.concat(chunks),
      };
    } catch (thrown) {
      if (outer?.aborted) return { kind: 'interrupted', message: INTERRUPTED };
      if (signal.aborted) return { kind: 'timeout', message: `The API did not answer within ${timeoutMs} ms.` };
      return networkFault(systemCode(thrown), messageOf(thrown));
    }
  });
}

function outgoing(
  { method, url, headers: own, body }: ApiRequest,
  access: Access,
  signal: AbortSignal,
): [URL, RequestInit] {
  const address = new URL(url);
  const standing = [...access.base.searchParams].filter(([name]) => !url.searchParams.has(name));
  address.search = [url.search.slice(1), String(new URLSearchParams(standing))].filter(Boolean).join('&');
  const headers = new Headers(own);
  for (const [name, value] of Object.entries(access.headers))
    headers.set(name, /^cookie$/i.test(name) && headers.has(name) ? `${value}; ${headers.get(name)}` : value);
  const form = new FormData();
  for (const { name, value, type, filename } of Array.isArray(body) ? body : []) {
    if (filename) form.append(name, new Blob([value], { type }), filename);
    else form.append(name, value);
  }
  return [address, { method, headers, body: Array.isArray(body) ? form : body, redirect: 'manual', signal }];
}
