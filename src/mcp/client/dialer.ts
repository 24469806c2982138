import { messageOf } from '../../core/errors.js';
import { reviewMessages } from '../protocol/referee.js';
import { MODERN_REVISION } from '../protocol/revisions.js';
import { StdioLink } from '../stdio/stdio.js';
import type { Route } from '../target.js';
import type { Outcome } from '../types.js';
import { ClassicPeer } from './classic.js';
import type { Host } from './host.js';
import type { Link, Notify } from './link.js';
import { Session } from './session.js';

type Failure = Exclude<Outcome, { kind: 'result' }>;
type Remote = Exclude<Route, { transport: 'client' }>;
type Dialect = 'classic' | 'modern' | 'sse';
type Bounds = { timeoutMs: number; signal?: AbortSignal };

const UNSUPPORTED_REVISION = -32022;
const NOT_STREAMABLE: unknown[] = [400, 404, 405];
/** A server may ignore `server/discover`, or open a stream and never name an endpoint on it. */
const TRIAL_MS = 5000;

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
    else if (route.target.revision === MODERN_REVISION) this.dialect = 'modern';
  }

  async dial(bounds: Bounds): Promise<Session | Failure> {
    if (this.dialect) return this.#attempt(this.dialect, bounds);
    const route = this.#route;
    const started = performance.now();
    const first = await this.#attempt('classic', bounds);
    if (first instanceof Session) return first;
    const refused = NOT_STREAMABLE.includes(this.link?.status);
    const others: Dialect[] = [];
    if (!route.target.revision && (refused || first.kind === 'rpc-error')) {
      if (first.kind === 'rpc-error' && first.code === UNSUPPORTED_REVISION) return this.#attempt('modern', bounds);
      others.push('modern');
    }
    if (refused && route.transport === 'http' && !route.target.transport) others.push('sse');
    const timeoutMs = Math.min(bounds.timeoutMs, Math.round(performance.now() - started) + TRIAL_MS);
    const { link } = this;
    for (const dialect of others) {
      const next = await this.#attempt(dialect, { ...bounds, timeoutMs });
      if (next instanceof Session || next.message.includes('credentials')) return next;
    }
    // The first failure is the one to report, with what the server printed then.
    this.link = link;
    return first;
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
    const peer =
      dialect === 'modern'
        ? new (await import('./modern.js')).ModernPeer(host)
        : new ClassicPeer(host, this.#route.target.revision);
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
    const send = route.signIn?.fetch ?? fetch;
    if (dialect === 'sse') return (await import('../http/sse.js')).sseLink(route.target, send);
    return (await import('../http/http.js')).httpLink(route.target, dialect === 'modern', send);
  }
}
