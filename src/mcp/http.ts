import type { OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { settlesWithin } from '../core/time.js';
import { watchedFetch } from './http-fetch.js';
import type { Link } from './link.js';
import { faultResponse } from './wire.js';

/** Where a remote server is. */
export interface HttpTarget {
  url: string | URL;
  headers?: Record<string, string>;
  /** The SDK's OAuth provider. */
  authProvider?: OAuthClientProvider;
}

/** The SDK's Streamable HTTP transport, over a `fetch` that reports what the SDK would swallow. */
export function httpLink({ url, headers, authProvider }: HttpTarget): Link {
  const transport: StreamableHTTPClientTransport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    authProvider,
    fetch: watchedFetch((id, fault) => transport.onmessage?.(faultResponse(id, fault))),
  });
  return {
    transport,
    stderr: '',
    loss: () => undefined,
    async end(gently) {
      await settlesWithin(transport.terminateSession(), gently ? 2000 : 200);
      await transport.close();
    },
  };
}
