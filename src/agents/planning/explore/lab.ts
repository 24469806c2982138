import { throwIfInterrupted } from '../../../core/errors.js';
import type { Json } from '../../../core/json.js';
import { substitute, type Variables } from '../../../core/template.js';
import { evaluate } from '../../../criteria/evaluate.js';
import { parseCriterion } from '../../../criteria/parse.js';
import { isAnswer } from '../../../mcp/outcome.js';
import { type Reply, readReply, soundsLikeRefusal } from '../../../mcp/reply.js';
import type { ToolServer } from '../../../mcp/types.js';
import type { TestCase } from '../../../plan/types.js';
import { RUN_ID } from '../../../plan/wiring.js';
import type { TestResult } from '../../../results/types.js';
import { directDriver } from '../../../run/driver.js';
import { newRunId } from '../../../run/run-id.js';
import { RunState, readStores } from '../../../run/state.js';
import { type Exchange, Supervisor } from '../../../run/supervisor.js';
import { runTest } from '../../../run/test-runner.js';
import type { Draft } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import { creationOrder } from '../order.js';
import { Script } from '../script.js';

/** How a call went while exploring. */
export type Trial =
  | { kind: 'works'; reply: Reply }
  | { kind: 'refused'; message: string; internal: boolean }
  /** The server crashed, hung or broke the protocol. */
  | { kind: 'broken'; message: string }
  /** The call was not made: its set-up failed, the budget is spent, or the server is out of reach. */
  | { kind: 'unknown'; message: string };

export interface LabOptions {
  maxCalls: number;
  variables: Record<string, Json>;
  timeoutMs?: number;
  signal?: AbortSignal;
  onCall(tool: string, calls: number): void;
}

/** A supervisor that keeps the last exchange, since exploring reads replies that a result only summarises. */
class Watcher extends Supervisor {
  last: Exchange | undefined;
  onSend: (exchanges: Exchange[]) => void = () => undefined;

  override async send(...request: Parameters<Supervisor['send']>): Promise<Exchange[]> {
    const exchanges = await super.send(...request);
    this.last = exchanges[0];
    this.onSend(exchanges);
    return exchanges;
  }
}

/** Runs draft tests against the real server, within a budget, and removes what they made. */
export class Lab {
  readonly script: Script;
  readonly knowledge: Knowledge;
  readonly runId = newRunId();
  calls = 0;
  /** A call was not made for lack of budget. */
  exhausted = false;
  readonly #options: LabOptions;
  readonly #watcher: Watcher;
  readonly #state: RunState;
  readonly #lists = new Set<string>();
  #listed: Promise<unknown> | undefined;
  readonly #trials = new WeakMap<Draft, { trial: Trial; exchange?: Exchange; created?: TestResult['created'] }>();

  constructor(server: ToolServer, knowledge: Knowledge, options: LabOptions) {
    this.knowledge = knowledge;
    this.script = new Script(knowledge);
    this.#options = options;
    this.#state = new RunState(Object.entries({ ...options.variables, [RUN_ID]: this.runId }));
    this.#watcher = new Watcher(server, { maxRestarts: 25 });
    this.#watcher.onSend = (exchanges) => {
      for (const { call } of exchanges) options.onCall(call.tool.name, ++this.calls);
    };
  }

  get variables(): Variables {
    return this.#state.variables;
  }

  /** A template's value in this exploration. */
  filled<T extends Json>(value: T): T {
    return substitute(value, this.variables);
  }

  /** Whether a criterion holds for a reply. */
  confirms(sentence: string | undefined, reply: Reply): boolean {
    const criterion = sentence === undefined ? undefined : parseCriterion(sentence);
    return (
      criterion !== undefined &&
      evaluate(criterion, { reply, durationMs: 0, variables: this.variables, errorAccepted: false }).met === true
    );
  }

  /** Runs a draft, after whatever it needs that has not run yet. */
  async run(draft: Draft): Promise<Trial> {
    const known = this.#trials.get(draft);
    if (known) return known.trial;
    for (const needed of draft.needs) {
      const setUp = await this.run(needed);
      if (setUp.kind !== 'works')
        return {
          kind: 'unknown',
          message: setUp.kind === 'unknown' ? setUp.message : `its set-up with ${needed.tool} failed: ${setUp.message}`,
        };
    }
    throwIfInterrupted(this.#options.signal, 'Planning');
    this.exhausted ||= this.calls >= this.#options.maxCalls;
    if (this.exhausted) return { kind: 'unknown', message: 'the budget of calls was spent' };
    // The tools' definitions are what a reply is checked against.
    this.#listed ??= this.#watcher.listTools();
    await this.#listed;
    this.#watcher.last = undefined;
    const result = await this.#execute(draft, false);
    const exchange = this.#watcher.last as Exchange | undefined;
    const trial = this.#read(result, exchange, draft);
    this.#trials.set(draft, { trial, exchange, created: result.created });
    if (trial.kind === 'broken' && result.failure_kind !== 'output_schema') this.script.forget();
    return trial;
  }

  /** The reply to a draft that has run and worked. */
  replyTo(draft: Draft): Reply | undefined {
    const trial = this.#trials.get(draft)?.trial;
    return trial?.kind === 'works' ? trial.reply : undefined;
  }

  /** Applies a `store` and `creates` that a draft gained after it ran, once we have learnt where its id is. */
  reread(draft: Draft): void {
    const { trial, exchange } = this.#trials.get(draft) ?? {};
    if (trial?.kind !== 'works' || !exchange) return;
    const test = asTest(draft);
    const sighting = { parameters: exchange.call.parameters, reply: trial.reply };
    for (const list of Object.keys(draft.creates ?? {})) this.#lists.add(list);
    const changes = { created: {}, deleted: {} };
    this.#state.noteChanges(test, sighting, this.variables, changes);
    const variables_stored = readStores(test, sighting, this.variables).stored;
    this.#state.absorb(test, {
      id: test.id,
      name: test.name,
      tool: test.tool,
      status: 'pass',
      variables_stored,
      ...changes,
    });
  }

  /** Takes what a draft was thought to have made off the cleanup lists. */
  unmake(draft: Draft): void {
    const test = asTest(draft);
    this.#state.absorb(test, {
      id: test.id,
      name: test.name,
      tool: test.tool,
      status: 'pass',
      deleted: this.#trials.get(draft)?.created,
    });
  }

  /** Deletes what exploring made, children first. It ignores the budget and the signal. */
  async cleanUp(): Promise<void> {
    this.#watcher.renewAllowance();
    for (const draft of creationOrder(this.knowledge)
      .toReversed()
      .flatMap((resource) => this.script.cleanup(resource))) {
      if (this.variables.has(draft.for_each ?? '')) await this.#execute(draft, true);
    }
  }

  /** What was made and is still there, by the list that remembers it. */
  leftBehind(): [list: string, handles: Json[]][] {
    const lists = [...this.#lists].map((list): [string, Json[]] => [list, [this.variables.get(list) ?? []].flat()]);
    return lists.filter(([, handles]) => handles.length > 0);
  }

  #execute(draft: Draft, cleanup: boolean): Promise<TestResult> {
    for (const list of Object.keys(draft.creates ?? {})) this.#lists.add(list);
    const { timeoutMs, signal } = this.#options;
    const context = { supervisor: this.#watcher, driver: directDriver, state: this.#state, timeoutMs, cleanup };
    return runTest(asTest(draft), { ...context, signal: cleanup ? undefined : signal });
  }

  #read(result: TestResult, exchange: Exchange | undefined, draft: Draft): Trial {
    const message = result.error_details ?? result.skip_reason ?? '';
    if (!exchange || !isAnswer(exchange.outcome))
      return { kind: result.status === 'fail' ? 'broken' : 'unknown', message };
    const reply = readReply(exchange.outcome, { bodyIsData: draft.body_is_data });
    if (reply.error?.flagged && result.failure_kind === 'output_schema') return { kind: 'broken', message };
    if (reply.error) return { kind: 'refused', message: reply.error.message, internal: reply.error.internal };
    const askedForIt = Object.values(exchange.call.parameters).some(
      (value) => typeof value === 'string' && /^(error|fail)/i.test(value),
    );
    if (askedForIt || !soundsLikeRefusal(reply)) return { kind: 'works', reply };
    this.knowledge.refusesInProse ||= /^\W*(Error|Failed)\b/.test(reply.text);
    return { kind: 'refused', message: reply.text, internal: false };
  }
}

function asTest({ needs: _needs, ...test }: Draft): TestCase {
  return { ...test, id: 'exploring' };
}
