import { messageOf } from '../core/errors.js';
import { compact, deepEqual, type Json, type JsonObject } from '../core/json.js';
import { count } from '../core/text.js';
import { DEFAULT_TIMEOUT_MS } from '../mcp/client/session.js';
import { asToolResult, LISTS } from '../mcp/requests.js';
import { bareToolName, findByToolName } from '../mcp/tools.js';
import { type Outcome, PROTOCOL_LAWS, type RequestOptions, type Tool, type ToolServer } from '../mcp/types.js';
import { PROTOCOL, RESERVED_TOOLS } from '../plan/derive.js';
import type { Restart } from '../results/types.js';
import type { PlannedCall } from './driver.js';

/** A call and how it ended. */
export interface Exchange {
  call: PlannedCall;
  outcome: Outcome;
  durationMs: number;
  /** Why the guard does not take this for a call that did its work. */
  doubt?: string;
  /** What the guard saw it do to somebody else's record. */
  harm?: string;
}

export interface SupervisorOptions {
  maxRestarts: number;
  /** How long to wait for each page of the tool list. */
  timeoutMs?: number;
  onSend?: (calls: PlannedCall[]) => void;
  onTools?: (tools: Tool[]) => void;
  onRestart?: (restart: Restart) => void;
  /** The server died while no call was under way, so no test fails for it. */
  onStop?: (afterTest: string) => void;
}

const PING_MS = 2000;

/** Keeps a server usable through a run: knows its tools, sends calls, and restarts it when it dies or hangs. */
export class Supervisor {
  readonly server: ToolServer;
  /** The restarts so far. Whatever the server held in memory is lost at each. */
  readonly restarts: Restart[] = [];
  #tools: Map<string, Tool> | undefined;
  readonly #options: SupervisorOptions;
  #restartsLeft: number;
  #trouble: string | undefined;
  /** Set when a call went unanswered: how long to wait for a ping before the next one. */
  #pingMs: number | undefined;
  #lastTest: string | undefined;

  constructor(server: ToolServer, options: SupervisorOptions) {
    this.server = server;
    this.#options = options;
    this.#restartsLeft = options.maxRestarts;
  }

  /** Cleanup may restart the server even when the tests have used up their allowance. */
  renewAllowance(): void {
    this.#restartsLeft = this.#options.maxRestarts;
  }

  /** @throws UatError `SERVER_UNAVAILABLE` */
  async listTools(signal?: AbortSignal): Promise<Tool[]> {
    const tools = await this.server.listTools({ signal, timeoutMs: this.#options.timeoutMs });
    const changed = !this.#tools || !deepEqual(tools as unknown as Json, [...this.#tools.values()] as unknown as Json);
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    if (changed) this.#options.onTools?.(tools);
    return tools;
  }

  get tools(): Tool[] {
    return [...(this.#tools?.values() ?? [])];
  }

  get toolNames(): string[] {
    return [...(this.#tools?.keys() ?? [])];
  }

  /** The tool that a plan means, or undefined when the server is known not to have it. */
  async find(name: string, signal?: AbortSignal): Promise<Tool | undefined> {
    const known = this.known(name);
    if (known && !this.server.toolsChanged) return known;
    // A list can change without a word, so a tool is missing only if it is missing from a fresh one.
    await this.listTools(signal).catch(() => undefined);
    return this.known(name);
  }

  /** As {@link find}, but without asking the server again. */
  known(name: string): Tool | undefined {
    if (this.isRequest(name) || !this.#tools) return { name: bareToolName(name) };
    return findByToolName(name, this.#tools);
  }

  /** Whether a name stands for a request of the protocol. A tool that the server lists keeps its name. */
  isRequest(name: string): boolean {
    return RESERVED_TOOLS.includes(name) && (name === LISTS.tools.method || !this.#tools?.has(name));
  }

  /** Notices a death that no call has seen. */
  checkAlive(): void {
    if (this.#trouble || this.server.alive) return;
    this.#trouble = 'The server stopped between two calls.';
    if (this.#lastTest) this.#options.onStop?.(this.#lastTest);
  }

  /** Makes sure that the server is up. Returns why it is not. */
  async ready(signal?: AbortSignal): Promise<string | undefined> {
    await this.#checkResponsive(signal);
    this.checkAlive();
    const reason = this.#trouble;
    if (!reason) return undefined;
    if (this.#restartsLeft <= 0) {
      return `The server is down, and the limit of ${count(this.#options.maxRestarts, 'restart')} has been reached. ${reason}`;
    }
    this.#restartsLeft--;
    try {
      await this.server.restart({ signal });
    } catch (thrown) {
      // A hung server that cannot be restarted may still come back by itself.
      this.#trouble = this.server.alive
        ? undefined
        : `${reason.split('\n')[0]?.replace(/ It could not be restarted.*/, '')} It could not be restarted: ${messageOf(thrown)}`;
      return this.#trouble;
    }
    this.#trouble = undefined;
    const restart = compact({ at: new Date().toISOString(), after_test: this.#lastTest, reason });
    this.restarts.push(restart);
    this.#options.onRestart?.(restart);
    return undefined;
  }

  /** Sends the calls at the same moment. Only the guard may. */
  async send(
    calls: PlannedCall[],
    testId: string,
    options: RequestOptions & { omitArguments?: boolean },
  ): Promise<Exchange[]> {
    const sent = calls.map((call) => this.#exchange(call, options));
    const exchanges = sent.length === 1 && sent[0] ? [await sent[0]] : await Promise.all(sent);
    this.#options.onSend?.(calls);
    if (exchanges.some(({ outcome }) => outcome.kind !== 'unsent')) this.#lastTest = testId;
    for (const { outcome } of exchanges) {
      if (outcome.kind === 'crash' || outcome.kind === 'unsent') this.#trouble = outcome.message;
      if (outcome.kind === 'timeout') this.#pingMs = PING_MS;
      // An interrupted call has not had its time yet, and the server may just be busy with it.
      if (outcome.kind === 'interrupted') this.#pingMs ??= Math.max(PING_MS, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    }
    return exchanges;
  }

  async #checkResponsive(signal: AbortSignal | undefined): Promise<void> {
    if (this.#pingMs !== undefined && !this.#trouble) {
      const pong = await this.server.request('ping', undefined, { timeoutMs: this.#pingMs, signal });
      if (pong.kind === 'interrupted') return;
      if (pong.kind === 'timeout') this.#trouble = 'The server hung: it did not answer a ping either.';
    }
    this.#pingMs = undefined;
  }

  async #exchange(call: PlannedCall, options: RequestOptions & { omitArguments?: boolean }): Promise<Exchange> {
    const { tool, parameters } = call;
    const request = () =>
      tool.name === PROTOCOL
        ? checkLaw(this.server, parameters, options)
        : this.server.request(tool.name, parameters, options);
    const started = performance.now();
    const outcome = this.isRequest(tool.name)
      ? asToolResult(tool.name, await request())
      : await this.server.callTool(tool.name, options.omitArguments ? undefined : parameters, options);
    return { call, outcome, durationMs: Math.round(performance.now() - started) };
  }
}

/** Carries out a test whose tool is `(protocol)`. */
async function checkLaw(server: ToolServer, { law }: JsonObject, options: RequestOptions): Promise<Outcome> {
  const { protocol } = server;
  const known = protocol?.laws.find((each) => each === law);
  if (protocol && known) return protocol.check(known, options);
  return { kind: 'blocked', message: `The parameter "law" must be one of: ${PROTOCOL_LAWS.join(', ')}.` };
}
