import { throwIfInterrupted, UatError } from '../../core/errors.js';
import { compact, type JsonObject } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { usageError } from '../../core/options.js';
import { SHORTEST_IN_A_WORD } from '../../core/secrets/finder.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { hasWords, printable } from '../../core/text.js';
import { pause } from '../../core/time.js';
import { checkToolResult, describeFailure } from '../outcome.js';
import { protocolOf } from '../protocol/laws.js';
import { REFUSED_LIST, Referee } from '../protocol/referee.js';
import { revisionNotices, whyUnusable } from '../protocol/revision-rules.js';
import { LISTS } from '../requests.js';
import { namesIn, type Route } from '../target.js';
import { ToolFilter } from '../tool-filter.js';
import { toolsIn, vocabularyOf } from '../tools.js';
import type { Ask, Notice, Outcome, Protocol, RequestOptions, ServerInfo, Tool, ToolServer } from '../types.js';
import { Dialer } from './dialer.js';
import { hideEchoes } from './echoes.js';
import { Host } from './host.js';
import type { Link, Notify } from './link.js';
import { readAllPages } from './pages.js';
import { overhear, peerOf } from './peer.js';
import { DEFAULT_TIMEOUT_MS, Session } from './session.js';
import { callAsTask } from './tasks.js';

const RATE_LIMIT_RETRIES = 4;

/** A server across its restarts. */
export class Connection implements ToolServer {
  readonly #route: Route;
  readonly #startTimeoutMs: number;
  readonly #notices = new Map<string, Notice>();
  readonly #host: Host;
  readonly #filter: ToolFilter;
  readonly #redactor = new Redactor(() => this.#route.secrets);
  readonly #referee = new Referee();
  #dialer: Dialer | undefined;
  #stopOverhearing: (() => void) | undefined;
  #session: Session | undefined;
  #tools = new Map<unknown, Tool>();
  #closed = false;
  /** Whether the calls so far were all to tools that say that they only read. */
  #reads: 'only' | 'more' | undefined;
  info: ServerInfo;

  constructor(route: Route, startTimeoutMs: number, offers: readonly Ask[]) {
    this.#host = new Host(offers, this.#notify);
    this.#route = route;
    this.#filter = new ToolFilter(route.target);
    this.#startTimeoutMs = startTimeoutMs;
    this.info = compact({ name: 'server', transport: route.transport, address: route.address, ...namesIn(route) });
  }

  get alive(): boolean {
    return !this.#closed && (this.#session?.alive ?? false);
  }

  get instructions(): string | undefined {
    return this.#session?.peer.instructions;
  }

  get capabilities(): JsonObject {
    return (this.#session?.peer.capabilities ?? {}) as JsonObject;
  }

  get stderr(): string {
    const all = this.#printed(this.#link?.stderr ?? '');
    if (all.length <= limits.stderrChars) return all;
    // The mark lets a run find the end of a secret that only it knows.
    return `…${all.slice(1 - limits.stderrChars).replace(/^.*\n/, '')}`;
  }

  get secrets(): readonly string[] {
    return this.#route.secrets;
  }

  get toolsChanged(): boolean {
    return this.#host.toolsChanged;
  }

  get protocol(): Protocol | undefined {
    const [route, session] = [this.#route, this.#session];
    // A second client speaks as the first does, and tries no other way.
    const dialect = this.#dialer?.dialect;
    const another =
      route.transport === 'http'
        ? () => Object.assign(new Dialer(route, new Host([], this.#notify), this.#notify), { dialect })
        : undefined;
    // Whoever checks the laws of the protocol also learns whether the server leaves by itself.
    const checked = () => {
      this.#reads = 'more';
    };
    return session && protocolOf({ session, link: this.#link, modern: this.#isModern, another, checked });
  }

  notices(): Notice[] {
    return [...this.#notices.values()];
  }

  async open({ timeoutMs = this.#startTimeoutMs, signal }: RequestOptions): Promise<void> {
    const route = this.#route;
    if (route.transport === 'client') {
      this.#session = new Session(peerOf(route.target));
      if (!this.#session.alive) throw this.#unavailable('The client is not connected.', 'Call client.connect() first.');
      this.#stopOverhearing = overhear(route.target, this.#host);
    } else {
      this.#dialer ??= new Dialer(route, this.#host, this.#notify);
      const opened = await this.#dialer.dial({ timeoutMs, signal });
      if (!(opened instanceof Session)) {
        throwIfInterrupted(signal, 'Connecting');
        throw this.#wouldNotStart(opened, timeoutMs);
      }
      this.#session = opened;
    }
    const { identity, revision } = this.#session.peer;
    const { name, version } = identity ?? {};
    this.#clearGuesses(name ?? '');
    // Issues know the server by its name, so `test-server` stays as it is when a password is `test`.
    const inName = new Redactor(this.secrets.filter(({ length }) => length >= SHORTEST_IN_A_WORD));
    const transport = this.#dialer?.dialect === 'sse' ? 'sse' : route.transport;
    this.info = compact({ ...this.info, name: inName.text(name || this.info.name), version, revision, transport });
    if (route.transport !== 'client' && route.target.revision) this.info.revision_chosen = true;
  }

  async restart(options: RequestOptions = {}): Promise<void> {
    if (this.#closed) throw this.#unavailable('The connection has been closed.', 'Call connect() again.');
    if (!this.#link) {
      throw this.#unavailable(
        'A client that you supplied cannot be restarted.',
        'Pass { command } or { url } to connect(), so that a run can recover from a crash.',
      );
    }
    await this.#link.end(false);
    await this.open(options);
    this.#host.toolsChanged = true;
  }

  async anotherSession(options: RequestOptions = {}): Promise<ToolServer | undefined> {
    if (this.#closed || !this.#link) return undefined;
    const other = new Connection(this.#route, this.#startTimeoutMs, [...this.#host.offers]);
    try {
      await other.open(options);
      return other;
    } catch {
      // A server that holds a port or a lock runs only once.
      await other.close();
      return undefined;
    }
  }

  async offer(asks: readonly Ask[], options: RequestOptions = {}): Promise<void> {
    const missing = asks.filter((ask) => !this.#host.offers.has(ask));
    if (asks.length > 0 && !this.#link)
      throw usageError(
        `A client that you supplied cannot give scripted answers (${asks.join(', ')}).`,
        'Pass { command } or { url } to connect(), or drop "answers" and set handlers on your client.',
      );
    if (missing.length === 0) return;
    for (const ask of missing) this.#host.offers.add(ask);
    await this.#link?.end(this.alive);
    await this.restart(options);
  }

  async listTools(options?: RequestOptions): Promise<Tool[]> {
    const outcome = await this.request('tools/list', undefined, options);
    if (outcome.kind === 'result') return toolsIn(outcome.result);
    const { tools, resources, prompts } = this.capabilities;
    if (outcome.kind === 'rpc-error' && !tools && (resources || prompts)) return [];
    throwIfInterrupted(options?.signal, 'Listing the tools');
    const message = `The server did not list its tools. ${describeFailure(outcome)}`;
    throw this.#unavailable(message, 'Check that it answers tools/list.');
  }

  excludes(name: string): boolean {
    return this.#filter.excludes(name);
  }

  async callTool(name: string, args?: JsonObject, options?: RequestOptions): Promise<Outcome> {
    const tool = this.#tools.get(name);
    const unusable = tool && whyUnusable(tool, this.info);
    if (unusable) return { kind: 'blocked', message: `The call was not made. ${unusable}` };
    const params = { name, ...(args && { arguments: args }) };
    const answers = options?.answers;
    const send = () =>
      tool?.execution?.taskSupport === 'required'
        ? callAsTask(this, params, options)
        : this.#send('tools/call', params, options);
    if (!answers) return checkToolResult(await send());
    const outcome = await this.#host.during(answers, async () => {
      if (answers.roots && this.#host.offers.has('roots')) await this.#session?.peer.announceRoots();
      return send();
    });
    return checkToolResult(outcome);
  }

  async request(method: string, params?: JsonObject, options?: RequestOptions): Promise<Outcome> {
    const list = Object.values(LISTS).find((each) => each.method === method);
    if (!list || params?.cursor !== undefined) {
      const send = () => this.#send(method, params, options);
      return options?.answers ? this.#host.during(options.answers, send) : send();
    }
    if (list === LISTS.tools) this.#host.toolsChanged = false;
    const outcome = await readAllPages((page) => this.#send(method, page, options), list, this.#notify);
    if (list === LISTS.tools && outcome.kind === 'result') {
      const tools = toolsIn(outcome.result);
      if (outcome.rejection) this.#notify({ code: REFUSED_LIST, message: `${method}: ${outcome.rejection.message}` });
      if (this.#route.guesses.size > 0) this.#clearGuesses(vocabularyOf(tools).join(' '));
      this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
      for (const notice of revisionNotices(tools, this.info)) this.#notify(notice);
      return this.#filter.apply(outcome, this.#notify);
    }
    return outcome;
  }

  async close(): Promise<void> {
    const gently = this.alive;
    this.#closed = true;
    this.#stopOverhearing?.();
    await this.#link?.end(gently, this.#reads === 'only');
  }

  async #send(method: string, params: JsonObject | undefined, options: RequestOptions = {}): Promise<Outcome> {
    if (this.#closed || !this.#session) return { kind: 'blocked', message: 'The connection has been closed.' };
    const refusal = this.#filter.refusal(method, params);
    if (refusal) return refusal;
    if (!this.#link && JSON.stringify(params ?? {}).includes('{"$bigint":')) {
      return { kind: 'blocked', message: 'An integer over 2^53 cannot go exactly through a client that you supplied.' };
    }
    const onlyReads = method !== 'tools/call' || this.#tools.get(params?.name)?.annotations?.readOnlyHint === true;
    if (method === 'tools/call') this.#reads = onlyReads && this.#reads !== 'more' ? 'only' : 'more';
    // A request that was refused for its rate did nothing, so sending it again is safe.
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.#session.request(method, params, options, onlyReads);
      const wait = outcome.kind === 'blocked' ? outcome.retryAfterMs : undefined;
      const patience = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
      if (wait === undefined || wait > patience || attempt === RATE_LIMIT_RETRIES)
        return this.#referee.review(method, params, outcome, this.#isModern);
      await pause(wait, options.signal);
    }
  }

  get #isModern(): boolean {
    return this.#dialer?.dialect === 'modern';
  }

  get #link(): Link | undefined {
    return this.#dialer?.link;
  }

  /** A word that the server uses as a name is no secret, and hiding it would leave the output unreadable. */
  #clearGuesses(names: string): void {
    const { secrets, guesses } = this.#route;
    const isName = (secret: string) => guesses.has(secret) && hasWords(names, secret);
    secrets.splice(0, secrets.length, ...secrets.filter((secret) => !isName(secret)));
  }

  /** What the server printed. A colour code may stand inside a secret, so it is looked for without them too. */
  #printed(text: string): string {
    const { text: hide } = this.#redactor;
    return hideEchoes(hide(printable(hide(text))), this.#route.unshown ?? []);
  }

  readonly #notify: Notify = ({ code, message }) => {
    if (!this.#notices.has(code)) this.#notices.set(code, { code, message: this.#printed(message) });
  };

  #wouldNotStart(outcome: Exclude<Outcome, { kind: 'result' }>, timeoutMs: number): UatError {
    const route = this.#route;
    const { transport, address } = route;
    const silent = outcome.kind === 'timeout';
    const greeting = this.#dialer?.dialect === 'modern' ? 'server/discover' : 'initialize';
    const why = silent ? `It did not answer "${greeting}" within ${timeoutMs} ms.` : describeFailure(outcome);
    if (route.transport !== 'client' && route.target.revision && why.includes(route.target.revision))
      return this.#unavailable(
        `Cannot use ${address}. ${why}`,
        'Choose a revision that it speaks, or leave that option out.',
      );
    if (transport !== 'stdio') {
      const refused = why.includes('credentials');
      const fix = refused
        ? 'Check the token in your headers, or sign in: mcp-uat login --url <url>'
        : 'Check the URL, and that the server is running.';
      return this.#unavailable(`Cannot connect to ${address}. ${why}`, fix);
    }
    const noise = this.#notices.get('stdout_noise')?.message;
    return this.#unavailable(
      [`Cannot start ${address}. ${why}`, noise].filter(Boolean).join('\n'),
      'Run the command by itself, and check that it serves MCP on stdio. It inherits no settings: pass them with --env.',
    );
  }

  #unavailable(message: string, suggestion: string): UatError {
    const lines = this.stderr
      .split('\n')
      .filter((line) => line.trim() !== '' && !/^\s+at .*(:\d+|\))( \{)?$/.test(line));
    const tail = lines.length > 0 ? `\nIts stderr ends:\n${lines.slice(-12).join('\n').replace(/^/gm, '  | ')}` : '';
    return new UatError('SERVER_UNAVAILABLE', this.#redactor.text(message) + tail, { suggestion, recoverable: true });
  }
}
