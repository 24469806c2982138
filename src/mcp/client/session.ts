import type { JsonObject } from '../../core/json.js';
import { blockOnDemand, INTERRUPTED, outcomeOf } from '../outcome.js';
import type { Fault, Outcome, RequestOptions } from '../types.js';
import type { Link } from './link.js';
import { type Peer, Watch } from './peer.js';

export const DEFAULT_TIMEOUT_MS = 30_000;
/** Progress restarts the timeout, but a call that reports progress for ever still has to end. */
const PROGRESS_ALLOWANCE = 20;

/** One initialised conversation with a server. It lasts until the server dies or the link is lost. */
export class Session {
  readonly peer: Peer;
  readonly #link: Link | undefined;
  #broken = false;
  #inDoubt = false;

  constructor(peer: Peer, link?: Link) {
    this.peer = peer;
    this.#link = link;
  }

  /** Shakes hands over `link`. Returns how that failed, or the session. */
  static async open(
    peer: Peer,
    link: Link,
    options: RequestOptions,
  ): Promise<Session | Exclude<Outcome, { kind: 'result' }>> {
    const session = new Session(peer, link);
    const outcome = await session.#bounded(options, (watch) => peer.connect(link.transport, watch).then(() => ({})));
    return outcome.kind === 'result' ? session : outcome;
  }

  get alive(): boolean {
    return !this.#broken && this.peer.connected && !this.#link?.loss();
  }

  /** A request that `onlyReads` can be sent again in a new session, even if the server has acted on it. */
  async request(
    method: string,
    params: JsonObject | undefined,
    options: RequestOptions,
    onlyReads: boolean,
  ): Promise<Outcome> {
    if (this.#inDoubt && !onlyReads) {
      const pong = await this.request('ping', undefined, options, true);
      if (pong.kind === 'unsent') return pong;
    }
    if (!this.alive) return { kind: 'unsent', message: this.#link?.loss()?.message ?? 'The connection is closed.' };
    let outcome = await this.#bounded(
      options,
      (watch) => this.peer.request(method, params, watch),
      method === 'tools/call',
    );
    this.#inDoubt = outcome.kind === 'blocked' && outcome.sessionInDoubt === true;
    if (outcome.kind === 'blocked' && this.#inDoubt && onlyReads)
      outcome = { kind: 'unsent', message: outcome.message };
    if (this.#link && (outcome.kind === 'crash' || outcome.kind === 'unsent')) this.#broken = true;
    return blockOnDemand(outcome);
  }

  /** The timeout is ours, so that it cannot be mistaken for an error with the same code from the server. */
  #bounded(
    { timeoutMs = DEFAULT_TIMEOUT_MS, signal }: RequestOptions,
    send: (watch: Watch) => Promise<object>,
    mayProgress = false,
  ): Promise<Outcome> {
    const interrupted: Fault = { kind: 'interrupted', message: INTERRUPTED };
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(interrupted);
      const watch = new Watch();
      const started = performance.now();
      if (mayProgress)
        watch.onprogress = () => void (performance.now() - started < timeoutMs * PROGRESS_ALLOWANCE && timer.refresh());
      const end = (outcome: Outcome) => {
        // Node keeps the list of a timer that holds nothing open, and need not make one for the next request.
        clearTimeout(timer.unref());
        waiting?.delete(onAbort);
        resolve(outcome);
      };
      const stop = (fault: Fault) => {
        end(fault);
        watch.stop(fault.message);
      };
      const onAbort = () => stop(interrupted);
      // The server works while the rest is set up.
      send(watch).then(
        (result) => end({ kind: 'result', result: result as JsonObject }),
        (thrown) => end(this.#explain(thrown)),
      );
      const timer = setTimeout(() => {
        const waited = Math.round(performance.now() - started);
        const extended = waited > timeoutMs * 2 ? `, after ${waited} ms in all` : '';
        stop({ kind: 'timeout', message: `The call timed out: no answer within ${timeoutMs} ms${extended}.` });
      }, timeoutMs);
      const waiting = signal && waitingOn(signal).add(onAbort);
    });
  }

  #explain(thrown: unknown): Outcome {
    const outcome = outcomeOf(thrown);
    const closed =
      outcome.kind !== 'result' && /(^|: )Connection closed\.?$/.test(outcome.message) && !this.peer.connected;
    // A client that gives up ends the link itself, and the server is then not to blame for being gone.
    if (!closed && (outcome.kind !== 'blocked' || this.#link?.wasEnded)) return outcome;
    return this.#link?.loss() ?? (closed ? { kind: 'crash', message: 'The connection closed.' } : outcome);
  }
}

const waiters = new WeakMap<AbortSignal, Set<() => void>>();

/** What is to be called when a signal fires. A listener of its own for each request would cost more than the request. */
function waitingOn(signal: AbortSignal): Set<() => void> {
  const known = waiters.get(signal);
  if (known) return known;
  const waiting = new Set<() => void>();
  waiters.set(signal, waiting);
  signal.addEventListener(
    'abort',
    () => {
      for (const stop of waiting) stop();
    },
    { once: true },
  );
  return waiting;
}
