import { messageOf } from '../core/errors.js';
import type { Host } from './host.js';
import type { Link, Notify } from './link.js';
import { classicPeer } from './peer.js';
import { reviewMessages } from './referee.js';
import { Session } from './session.js';
import { StdioLink } from './stdio.js';
import type { Route } from './target.js';
import type { Outcome } from './types.js';

type Failure = Exclude<Outcome, { kind: 'result' }>;
type Remote = Exclude<Route, { transport: 'client' }>;
type Dialect = 'classic' | 'modern' | 'sse';
type Bounds = { timeoutMs: number; signal?: AbortSignal };

const UNSUPPORTED_REVISION = -32022;
const NOT_STREAMABLE: unknown[] = [400, 404, 405];
/** A Streamable HTTP server may open a stream too, and never name an endpoint on it. */
const SSE_TRIAL_MS = 5000;

/** Opens sessions with one server. The first finds out how it speaks, and later ones go straight to that. */
export class Dialer {
  /** The latest link, also when it failed. */
  link: Link | undefined;
  dialect: Dialect | undefined;
  readonly #route: Remote;
  readonly #host: Host;
  readonly #notify: Notify;

  constructor(route: Remote, host: Host, notify: Notify) {
    this.#route = route;
    this.#host = host;
    this.#notify = notify;
    if (route.transport === 'http' && route.target.transport === 'sse') this.dialect = 'sse';
  }

  async dial(bounds: Bounds): Promise<Session | Failure> {
    if (this.dialect) return this.#attempt(this.dialect, bounds);
    const first = await this.#attempt('classic', bounds);
    if (first instanceof Session) return first;
    if (first.kind === 'rpc-error' && first.code === UNSUPPORTED_REVISION) return this.#attempt('modern', bounds);
    const route = this.#route;
    if (route.transport === 'stdio' || route.target.transport || !NOT_STREAMABLE.includes(this.link?.status))
      return first;
    const second = await this.#attempt('sse', { ...bounds, timeoutMs: Math.min(bounds.timeoutMs, SSE_TRIAL_MS) });
    const telling = second instanceof Session || second.message.includes('credentials');
    return telling ? second : first;
  }

  async #attempt(dialect: Dialect, bounds: Bounds): Promise<Session | Failure> {
    let link: Link;
    try {
      link = await this.#linkFor(dialect);
    } catch (thrown) {
      // Node reports most failures to start as events, but throws a few, such as a `cwd` that is a file.
      return { kind: 'unsent', message: `${messageOf(thrown)}.` };
    }
    this.link = link;
    const host = this.#host;
    const peer = dialect === 'modern' ? new (await import('./modern.js')).ModernPeer(host) : await classicPeer(host);
    const opened = await Session.open(peer, link, bounds);
    if (opened instanceof Session) {
      this.dialect = dialect;
      if (dialect !== 'modern') reviewMessages(link.transport, this.#notify);
      return opened;
    }
    const explained = opened.kind === 'timeout' ? await link.explainSilence?.() : undefined;
    await link.end(false);
    return explained ?? opened;
  }

  async #linkFor(dialect: Dialect): Promise<Link> {
    const route = this.#route;
    if (route.transport === 'stdio') return new StdioLink(route.target, this.#notify);
    if (dialect === 'sse') return (await import('./sse.js')).sseLink(route.target);
    return (await import('./http.js')).httpLink(route.target, dialect === 'modern');
  }
}
