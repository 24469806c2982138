import type { OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { settlesWithin } from '../../core/time.js';
import type { Link } from '../client/link.js';
import { outcomeResponse } from '../client/wire.js';
import type { OAuthOptions } from '../oauth/options.js';
import type { Revision } from '../protocol/revisions.js';
import type { ToolLimits } from '../tool-filter.js';
import { watchedFetch } from './fetch.js';

/** Where a remote server is. */
export interface HttpTarget extends ToolLimits {
  url: string | URL;
  headers?: Record<string, string>;
  /** The file or the URL of an OpenAPI document. Its operations are then the tools, and `url` is the API's base. */
  openapi?: string | URL;
  /** Signs in with OAuth, or uses a stored sign-in. */
  oauth?: OAuthOptions;
  /** The SDK's OAuth provider, in place of `oauth`. */
  authProvider?: OAuthClientProvider;
  /** `sse` is the old HTTP+SSE transport. By default it is tried when the server refuses Streamable HTTP. */
  transport?: 'http' | 'sse';
  /** The revision of MCP to speak. By default the server and we agree on one. */
  revision?: Revision;
}

type HttpTransport = Transport & { terminateSession(): Promise<void> };

/** The SDK's Streamable HTTP transport, over a `fetch` that reports what the SDK would swallow. */
export async function httpLink(
  { url, headers, authProvider }: HttpTarget,
  modern: boolean,
  send: FetchLike,
): Promise<Link> {
  // The two generations take the same options, but each has its own copy of the types.
  const Kind = (
    modern
      ? (await import('@modelcontextprotocol/client')).StreamableHTTPClientTransport
      : StreamableHTTPClientTransport
  ) as typeof StreamableHTTPClientTransport;
  const watched = watchedFetch(
    (id, fault) => transport.onmessage?.(outcomeResponse(id, fault)),
    send,
    (reply) => {
      link.replyToNotification ??= reply;
    },
  );
  const fetch: FetchLike = async (address, init) => {
    const response = await watched(address, init);
    if (init?.method === 'POST' && String(address) === String(url)) link.status = response.status;
    return response;
  };
  const transport: HttpTransport = new Kind(new URL(url), { requestInit: { headers }, authProvider, fetch });
  const link: Link = {
    transport,
    stderr: '',
    loss: () => undefined,
    async end(gently) {
      await settlesWithin(transport.terminateSession(), gently ? 2000 : 200);
      await transport.close();
    },
  };
  return link;
}
