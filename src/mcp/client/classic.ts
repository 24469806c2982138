import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { InitializeResult, JSONRPCMessage, JSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../core/errors.js';
import { compact, field, type Json, type JsonObject } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { pause } from '../../core/time.js';
import { INTERNAL_ERROR } from '../error-codes.js';
import { LATEST_CLASSIC_REVISION } from '../protocol/revisions.js';
import type { Host } from './host.js';
import { CLIENT_INFO, ONCE, type Peer, type SdkTypes, sdkTypes, type Watch } from './peer.js';
import { LocalOutcome } from './wire.js';

const ROOTS_READ_MS = 500;
/** The protocol has no sign that a server has applied its new roots. */
const ROOTS_SETTLE_MS = 150;
const CONNECTION_CLOSED = -32000;

interface Pending {
  resolve(result: object): void;
  reject(thrown: unknown): void;
  watch: Watch;
}

/**
 * A client for the revisions that start with `initialize`. It says and accepts what the SDK's client does, by the SDK's
 * schemas, and takes a fraction of its time for each request.
 */
export class ClassicPeer implements Peer {
  identity: Peer['identity'];
  capabilities: Peer['capabilities'];
  revision: string | undefined;
  instructions: string | undefined;
  readonly #host: Host;
  readonly #wanted: string | undefined;
  readonly #pending = new Map<number, Pending>();
  #transport: Transport | undefined;
  #nextId = 0;

  /** It accepts no other revision than `wanted`, if that is given. */
  constructor(host: Host, wanted?: string) {
    this.#host = host;
    this.#wanted = wanted;
  }

  get connected(): boolean {
    return this.#transport !== undefined;
  }

  async connect(transport: Transport, watch: Watch): Promise<void> {
    const sdk = await sdkTypes();
    this.#transport = transport;
    transport.onmessage = (message) => this.#receive(message, sdk);
    transport.onclose = () => {
      this.#transport = undefined;
      const closed = new LocalOutcome({ kind: 'rpc-error', code: CONNECTION_CLOSED, message: 'Connection closed' });
      for (const id of [...this.#pending.keys()]) this.#take(id)?.reject(closed);
    };
    await transport.start();
    try {
      watch.signal.throwIfAborted();
      const protocolVersion = this.#wanted ?? LATEST_CLASSIC_REVISION;
      const params = { protocolVersion, capabilities: this.#host.capabilities, clientInfo: CLIENT_INFO };
      this.#agree(sdk.InitializeResultSchema.parse(await this.request('initialize', params, watch), ONCE), sdk);
      await transport.send({ method: 'notifications/initialized', jsonrpc: '2.0' });
    } catch (thrown) {
      void this.#transport?.close();
      throw thrown;
    }
  }

  request(method: string, given: JsonObject | undefined, watch: Watch): Promise<object> {
    return new Promise((resolve, reject) => {
      if (!this.#transport) throw new Error('Not connected');
      const id = this.#nextId++;
      const _meta = watch.onprogress && Object.assign({}, given?._meta, { progressToken: id });
      const params = _meta ? Object.assign({}, given, { _meta }) : given;
      this.#pending.set(id, { resolve, reject, watch });
      watch.onstop = (reason) => {
        if (!this.#pending.has(id)) return;
        this.#take(id)?.reject(new Error(reason));
        this.#tell({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id, reason } });
      };
      this.#transport.send({ method, params, jsonrpc: '2.0', id }).catch((thrown) => this.#take(id)?.reject(thrown));
    });
  }

  async announceRoots(): Promise<void> {
    const read = this.#host.rootsReadWithin(ROOTS_READ_MS);
    this.#tell({ method: 'notifications/roots/list_changed', jsonrpc: '2.0' });
    if (await read) await pause(ROOTS_SETTLE_MS);
  }

  #agree({ protocolVersion, capabilities, serverInfo, instructions }: InitializeResult, sdk: SdkTypes): void {
    if (this.#wanted && protocolVersion !== this.#wanted) {
      const message = `It offers revision ${oneLine(protocolVersion, 40)} in place of ${this.#wanted}.`;
      throw new LocalOutcome({ kind: 'blocked', message });
    }
    if (!sdk.SUPPORTED_PROTOCOL_VERSIONS.includes(protocolVersion))
      throw new Error(`Server's protocol version is not supported: ${protocolVersion}`);
    Object.assign(this, { revision: protocolVersion, capabilities, identity: serverInfo, instructions });
    this.#transport?.setProtocolVersion?.(protocolVersion);
  }

  /** Each link has checked the envelope of an answer, but not what is in a result's `_meta`. */
  #receive(message: JSONRPCMessage, sdk: SdkTypes): void {
    if ('method' in message) {
      if (sdk.isJSONRPCRequest(message)) this.#answer(message);
      else if (sdk.isJSONRPCNotification(message)) this.#hear(message, sdk);
    } else if ('error' in message) {
      const { code, message: said, data } = message.error;
      const outcome = compact({ kind: 'rpc-error' as const, code, message: said, data: data as Json | undefined });
      this.#take(Number(message.id))?.reject(data instanceof LocalOutcome ? data : new LocalOutcome(outcome));
    } else if (message.result._meta === undefined || sdk.isJSONRPCResultResponse(message))
      this.#take(Number(message.id))?.resolve(message.result);
  }

  #hear(message: { method: string }, sdk: SdkTypes): void {
    this.#host.hear(message.method);
    if (message.method !== 'notifications/progress') return;
    const token = sdk.ProgressNotificationSchema.safeParse(message).data?.params.progressToken;
    this.#pending.get(Number(token))?.watch.onprogress?.();
  }

  #answer({ id, method, params }: JSONRPCRequest): void {
    try {
      if (field(params, 'task')) throw new Error(`Client does not support task creation (required for ${method})`);
      this.#tell({ result: method === 'ping' ? {} : this.#host.answer(method, params), jsonrpc: '2.0', id });
    } catch (thrown) {
      const { code } = Object(thrown);
      const error = { code: Number.isSafeInteger(code) ? code : INTERNAL_ERROR, message: messageOf(thrown) };
      this.#tell({ jsonrpc: '2.0', id, error });
    }
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    return pending;
  }

  /** A broken link shows in the request that follows. */
  #tell(message: JSONRPCMessage): void {
    this.#transport?.send(message).catch(() => undefined);
  }
}
