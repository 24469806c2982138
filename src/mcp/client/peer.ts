import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JsonObject } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { VERSION } from '../../core/version.js';
import type { Host } from './host.js';

/** Our end of a conversation. Its methods throw a `LocalOutcome`, or what an SDK throws. */
export interface Peer {
  readonly connected: boolean;
  readonly identity: { name: string; version: string } | undefined;
  readonly capabilities: object | undefined;
  readonly revision: string | undefined;
  readonly instructions: string | undefined;
  connect(transport: Transport, watch: Watch): Promise<void>;
  request(method: string, params: JsonObject | undefined, watch: Watch): Promise<object>;
  /** Tells the server that the roots have changed, and gives it a moment to take them in. */
  announceRoots(): Promise<void>;
}

/** Follows one request. A signal takes longer to make than a request to send, so there is none until it is asked for. */
export class Watch {
  onprogress: (() => void) | undefined;
  onstop: ((reason: string) => void) | undefined;
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  /** The same, as an SDK takes it. The timeout is the session's to keep. */
  get options(): { signal: AbortSignal; onprogress?: () => void; timeout: number } {
    return { signal: this.signal, onprogress: this.onprogress, timeout: limits.timeoutMs };
  }

  stop(reason: string): void {
    this.onstop?.(reason);
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }
}

export const CLIENT_INFO = { name: 'mcp-uat', version: VERSION };

/** Has zod check a message without first compiling its schema, which pays only over many. */
export const ONCE = { jitless: true };

export type SdkTypes = typeof import('@modelcontextprotocol/sdk/types.js');
let loadingTypes: Promise<SdkTypes> | undefined;
export const sdkTypes = () => (loadingTypes ??= import('@modelcontextprotocol/sdk/types.js'));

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

/** A client that the user has supplied. It is connected already, and has roots of its own. */
export function peerOf(client: Client): Peer {
  return {
    get revision() {
      return Object(client.transport).protocolVersion;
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
    connect: async () => undefined,
    // A raw request: `callTool` and `listTools` of the SDK hide evidence, and mistake their own checks for refusals.
    async request(method, params, watch) {
      const { ResultSchema } = await sdkTypes();
      return client.request({ method, ...(params && { params }) }, ResultSchema, watch.options);
    },
    announceRoots: async () => undefined,
  };
}
