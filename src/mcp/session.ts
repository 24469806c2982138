import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { JsonObject } from '../core/json.js';
import { limits } from '../core/limits.js';
import { pause } from '../core/time.js';
import { VERSION } from '../core/version.js';
import type { Host } from './host.js';
import type { Link } from './link.js';
import { outcomeOf } from './outcome.js';
import type { Fault, Outcome, RequestOptions } from './types.js';

export const DEFAULT_TIMEOUT_MS = 30_000;
/** Progress restarts the timeout, but a call that reports progress for ever still has to end. */
const PROGRESS_ALLOWANCE = 20;
const ROOTS_READ_MS = 500;
/** The protocol has no sign that a server has applied its new roots. */
const ROOTS_SETTLE_MS = 150;

let loadingTypes: Promise<typeof import('@modelcontextprotocol/sdk/types.js')> | undefined;
const sdkTypes = () => (loadingTypes ??= import('@modelcontextprotocol/sdk/types.js'));

/** One initialised conversation with a server. It lasts until the server dies or the link is lost. */
export class Session {
  readonly client: Client;
  readonly #link: Link | undefined;
  #broken = false;

  constructor(client: Client, link?: Link) {
    this.client = client;
    this.#link = link;
  }

  /** Shakes hands over `link`. Returns how that failed, or the session. */
  static async open(
    link: Link,
    host: Host,
    options: RequestOptions,
  ): Promise<Session | Exclude<Outcome, { kind: 'result' }>> {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const client = new Client({ name: 'mcp-uat', version: VERSION }, { capabilities: host.capabilities });
    client.fallbackRequestHandler = async ({ method }) => host.answer(method);
    client.fallbackNotificationHandler = async ({ method }) => host.hear(method);
    const session = new Session(client, link);
    const outcome = await session.#bounded(options, async (signal) => {
      await session.client.connect(link.transport, { signal, timeout: limits.timeoutMs });
      return {};
    });
    return outcome.kind === 'result' ? session : outcome;
  }

  get alive(): boolean {
    return !this.#broken && this.client.transport !== undefined && !this.#link?.loss();
  }

  /** A raw request: `callTool` and `listTools` of the SDK hide evidence, and mistake their own checks for refusals. */
  async request(method: string, params: JsonObject | undefined, options: RequestOptions = {}): Promise<Outcome> {
    if (!this.alive) return { kind: 'unsent', message: this.#link?.loss()?.message ?? 'The connection is closed.' };
    const outcome = await this.#bounded(options, async (signal, progressed) => {
      const onprogress = method === 'tools/call' ? progressed : undefined;
      const { ResultSchema } = await sdkTypes();
      const request = { method, ...(params && { params }) };
      return this.client.request(request, ResultSchema, { signal, onprogress, timeout: limits.timeoutMs });
    });
    if (this.#link && (outcome.kind === 'crash' || outcome.kind === 'unsent')) this.#broken = true;
    return outcome;
  }

  /** Tells the server that the roots have changed, and gives it a moment to read them and take them in. */
  async announceRoots(host: Host): Promise<void> {
    const read = host.rootsReadWithin(ROOTS_READ_MS);
    // A broken link shows in the call that follows.
    this.client.notification({ method: 'notifications/roots/list_changed' }).catch(() => undefined);
    if (await read) await pause(ROOTS_SETTLE_MS);
  }

  /** The timeout is ours, so that it cannot be mistaken for an error with the same code from the server. */
  async #bounded(
    { timeoutMs = DEFAULT_TIMEOUT_MS, signal }: RequestOptions,
    send: (signal: AbortSignal, progressed: () => void) => Promise<object>,
  ): Promise<Outcome> {
    const interrupted: Fault = { kind: 'interrupted', message: 'The run was interrupted.' };
    if (signal?.aborted) return interrupted;
    const request = new AbortController();
    const started = performance.now();
    let stop: (fault: Fault) => void = () => undefined;
    const stopped = new Promise<Fault>((resolve) => {
      stop = (fault) => {
        resolve(fault);
        request.abort(fault.message);
      };
    });
    const timer = setTimeout(() => {
      const waited = Math.round(performance.now() - started);
      const extended = waited > timeoutMs * 2 ? `, after ${waited} ms in all` : '';
      stop({ kind: 'timeout', message: `The call timed out: no answer within ${timeoutMs} ms${extended}.` });
    }, timeoutMs);
    const progressed = () => void (performance.now() - started < timeoutMs * PROGRESS_ALLOWANCE && timer.refresh());
    const onAbort = () => stop(interrupted);
    signal?.addEventListener('abort', onAbort);
    try {
      const answered = send(request.signal, progressed).then(
        (result): Outcome => ({ kind: 'result', result: result as JsonObject }),
        (thrown) => this.#explain(thrown),
      );
      return await Promise.race([stopped, answered]);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  #explain(thrown: unknown): Outcome {
    const outcome = outcomeOf(thrown);
    const closed = outcome.kind === 'rpc-error' && outcome.message === 'Connection closed' && !this.client.transport;
    if (!closed && outcome.kind !== 'blocked') return outcome;
    return this.#link?.loss() ?? (closed ? { kind: 'crash', message: 'The connection closed.' } : outcome);
  }
}
