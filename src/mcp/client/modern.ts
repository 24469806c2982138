import { Client, type StandardSchemaV1, type Tool, type Transport } from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.js';
import { entriesOf } from '../../core/fields.js';
import { compact, field, type JsonObject } from '../../core/json.js';
import { pause } from '../../core/time.js';
import { outcomeOf } from '../outcome.js';
import { MODERN_REVISION } from '../protocol/revisions.js';
import { toolsIn } from '../tools.js';
import type { Host } from './host.js';
import { CLIENT_INFO, type Peer, type Watch } from './peer.js';
import { LocalOutcome, outcomeResponse } from './wire.js';

const INPUT_ROUNDS = 20;
/** A round that asks for nothing means "not yet". The official client waits as long. */
const IDLE_ROUND_MS = 250;
const LISTEN_MS = 2000;
const ANY_RESULT: StandardSchemaV1 = {
  '~standard': { version: 1, vendor: 'mcp-uat', validate: (value) => ({ value }) },
};

/** A client for revision 2026-07-28, which has no handshake, ping or requests to the client. */
export class ModernPeer implements Peer {
  readonly revision = MODERN_REVISION;
  readonly #client: Client;
  readonly #host: Host;
  readonly #inputSchemas = new Map<unknown, unknown>();

  constructor(host: Host) {
    this.#host = host;
    const versionNegotiation = { mode: { pin: MODERN_REVISION } };
    this.#client = new Client(CLIENT_INFO, { capabilities: host.capabilities, versionNegotiation });
    this.#client.fallbackNotificationHandler = async ({ method }) => host.hear(method);
  }

  get connected(): boolean {
    return this.#client.transport !== undefined;
  }

  get identity(): Peer['identity'] {
    return this.#client.getServerVersion();
  }

  get capabilities(): Peer['capabilities'] {
    return this.#client.getServerCapabilities();
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  async connect(link: object, watch: Watch): Promise<void> {
    const transport = link as Transport;
    await this.#client.connect(transport, watch.options).catch((thrown) => {
      if (!messageOf(thrown).includes('did not offer')) throw thrown;
      throw new LocalOutcome({ kind: 'blocked', message: `It did not offer revision ${MODERN_REVISION}.` });
    });
    keepResultsWhole(transport);
    if (!this.#client.getServerCapabilities()?.tools?.listChanged) return;
    // A server that takes no subscriptions can still be tested.
    await this.#client.listen({ toolsListChanged: true }, { timeout: LISTEN_MS }).catch(() => undefined);
  }

  async request(method: string, params: JsonObject | undefined, watch: Watch): Promise<object> {
    let input: JsonObject = {};
    for (let round = 0; round < INPUT_ROUNDS; round++) {
      const { resultType, ...result } = await this.#once(method, { ...params, ...input }, watch);
      if (resultType === 'input_required') {
        input = this.#inputFor(result);
        if (!input.inputResponses) await pause(IDLE_ROUND_MS, watch.signal);
        watch.signal.throwIfAborted();
        continue;
      }
      if (method === 'tools/list')
        for (const tool of toolsIn(result)) this.#inputSchemas.set(tool.name, tool.inputSchema);
      return compact({ ...result, resultType });
    }
    throw new LocalOutcome({
      kind: 'malformed',
      message: `The server still asks for input after ${INPUT_ROUNDS} answers.`,
    });
  }

  /** A server of this revision asks for the roots in each call that needs them. */
  async announceRoots(): Promise<void> {}

  async #once(method: string, params: JsonObject, watch: Watch): Promise<JsonObject> {
    const { options } = watch;
    const name = String(params.name);
    // `callTool` copies into headers the arguments that the schema marks with `x-mcp-header`.
    const toolDefinition = { name, inputSchema: this.#inputSchemas.get(name) ?? { type: 'object' } } as Tool;
    try {
      const sent =
        method === 'tools/call'
          ? this.#client.callTool({ ...params, name }, { ...options, toolDefinition })
          : this.#client.request(
              { method: method === 'ping' ? 'server/discover' : method, params },
              ANY_RESULT,
              options,
            );
      return (await sent) as JsonObject;
    } catch (thrown) {
      const outcome = outcomeOf(thrown);
      if (outcome.kind === 'result') return outcome.result;
      throw thrown;
    }
  }

  #inputFor({ inputRequests, requestState }: JsonObject): JsonObject {
    const asked = entriesOf(inputRequests);
    try {
      const answers = asked.map(([key, request]) => [
        key,
        this.#host.answer(String(field(request, 'method')), field(request, 'params')),
      ]);
      return compact({
        inputResponses: answers.length > 0 ? Object.fromEntries(answers) : undefined,
        requestState,
      }) as JsonObject;
    } catch (thrown) {
      // This revision has no way to tell the server of an error, so the call ends here.
      throw new LocalOutcome({ kind: 'blocked', message: `The call needs an answer from us. ${messageOf(thrown)}` });
    }
  }
}

/** The SDK checks each result against the revision, and one bad schema would lose the whole list of tools. */
function keepResultsWhole(transport: Transport): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (!('result' in message) || typeof message.id !== 'number') return deliver?.(message, extra);
    deliver?.(outcomeResponse(message.id, { kind: 'result', result: message.result as JsonObject }), extra);
  };
}
