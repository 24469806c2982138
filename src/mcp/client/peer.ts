import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { field, type JsonObject } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import { pause } from '../../core/time.js';
import { VERSION } from '../../core/version.js';
import type { Host } from './host.js';
import { LocalOutcome } from './wire.js';

/** An SDK client of either generation. Its methods throw what that SDK throws. */
export interface Peer {
  readonly connected: boolean;
  readonly identity: { name: string; version: string } | undefined;
  readonly capabilities: object | undefined;
  readonly revision: string | undefined;
  readonly instructions: string | undefined;
  connect(transport: Transport, signal: AbortSignal): Promise<void>;
  request(method: string, params: JsonObject | undefined, watch: Watch): Promise<object>;
  /** Tells the server that the roots have changed, and gives it a moment to take them in. */
  announceRoots(): Promise<void>;
}

export interface Watch {
  signal: AbortSignal;
  onprogress?: () => void;
}

export const CLIENT_INFO = { name: 'mcp-uat', version: VERSION };
const ROOTS_READ_MS = 500;
/** The protocol has no sign that a server has applied its new roots. */
const ROOTS_SETTLE_MS = 150;

/** Requests are raw, so the SDK validates no schema, and need not set up its own Ajv. */
const UNUSED_VALIDATOR = {
  getValidator: () => () => ({
    valid: false as const,
    data: undefined,
    errorMessage: 'Schemas are checked by mcp-uat.',
  }),
};

let loadingTypes: Promise<typeof import('@modelcontextprotocol/sdk/types.js')> | undefined;
export const sdkTypes = () => (loadingTypes ??= import('@modelcontextprotocol/sdk/types.js'));

/** A new client for the revisions that start with `initialize`. It accepts no other than `wanted`, if given. */
export async function classicPeer(host: Host, wanted?: string): Promise<Peer> {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const client = new Client(CLIENT_INFO, { capabilities: host.capabilities, jsonSchemaValidator: UNUSED_VALIDATOR });
  client.fallbackRequestHandler = async ({ method, params }) => host.answer(method, params);
  client.fallbackNotificationHandler = async ({ method }) => host.hear(method);
  let agreed: string | undefined;
  const request = client.request.bind(client);
  // The SDK has no option for the revision, and does not keep the one that was agreed.
  client.request = async (sent, schema, options) => {
    if (sent.method !== 'initialize') return request(sent, schema, options);
    const params = { ...sent.params, ...(wanted && { protocolVersion: wanted }) };
    const result = await request({ ...sent, params }, schema, options);
    agreed = String(field(result, 'protocolVersion'));
    if (!wanted || agreed === wanted) return result;
    throw new LocalOutcome({
      kind: 'blocked',
      message: `It offers revision ${oneLine(agreed, 40)} in place of ${wanted}.`,
    });
  };
  return peerOf(client, host, () => agreed);
}

/** Listens in on a supplied client and leaves its handlers alone. Returns the way to stop. */
export function overhear({ transport }: Client, host: Host): () => void {
  const theirs = transport?.onmessage;
  if (!transport) return () => undefined;
  const ours: Transport['onmessage'] = (message, extra) => {
    if ('method' in message) host.hear(message.method);
    theirs?.(message, extra);
  };
  transport.onmessage = ours;
  return () => {
    if (transport.onmessage === ours) transport.onmessage = theirs;
  };
}

export function peerOf(
  client: Client,
  host: Host,
  revision = (): string | undefined => Object(client.transport).protocolVersion,
): Peer {
  return {
    get revision() {
      return revision();
    },
    get connected() {
      return client.transport !== undefined;
    },
    get identity() {
      return client.getServerVersion();
    },
    get capabilities() {
      return client.getServerCapabilities();
    },
    get instructions() {
      return client.getInstructions();
    },
    connect: (transport, signal) => client.connect(transport, { signal, timeout: limits.timeoutMs }),
    // A raw request: `callTool` and `listTools` of the SDK hide evidence, and mistake their own checks for refusals.
    async request(method, params, watch) {
      const { ResultSchema } = await sdkTypes();
      return client.request({ method, ...(params && { params }) }, ResultSchema, {
        ...watch,
        timeout: limits.timeoutMs,
      });
    },
    async announceRoots() {
      const read = host.rootsReadWithin(ROOTS_READ_MS);
      // A broken link shows in the call that follows.
      client.notification({ method: 'notifications/roots/list_changed' }).catch(() => undefined);
      if (await read) await pause(ROOTS_SETTLE_MS);
    },
  };
}
