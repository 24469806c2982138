import { throwIfInterrupted } from '../../../core/errors.js';
import type { Json } from '../../../core/json.js';
import { substitute, type Variables } from '../../../core/template.js';
import { evaluate } from '../../../criteria/evaluate.js';
import { parseCriterion } from '../../../criteria/parse.js';
import { isAnswer } from '../../../mcp/outcome.js';
import { type Reply, readReply, soundsLikeRefusal } from '../../../mcp/reply.js';
import { stampOf } from '../../../plan/bindings.js';
import type { TestCase } from '../../../plan/types.js';
import type { LeftBehind, TestResult } from '../../../results/types.js';
import { BY_PLANNING } from '../../../results/types.js';
import { directDriver } from '../../../run/driver.js';
import type { Guard } from '../../../run/guard/guard.js';
import { sweep } from '../../../run/guard/sweep.js';
import { isWithheld } from '../../../run/guard/writes.js';
import { type RunState, readStores } from '../../../run/state.js';
import type { Exchange } from '../../../run/supervisor.js';
import { runTest } from '../../../run/test-runner.js';
import { bindingsOf } from '../bindings.js';
import type { Call, Draft, Thing } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import { listName } from '../ledger.js';
import type { Operation } from '../model/types.js';
import { Script } from '../script.js';

/** How a call went while exploring. */
export type Trial =
  | { kind: 'works'; reply: Reply }
  | { kind: 'refused'; message: string; internal: boolean }
  /** The server crashed, hung or broke the protocol. */
  | { kind: 'broken'; message: string }
  /** The call was not made: its set-up failed, the budget is spent, or the server is out of reach. */
  | { kind: 'unknown'; message: string; withheld?: boolean };

export interface LabOptions {
  maxCalls: number;
  /** How many calls have been sent, the guard's own among them. */
  calls(): number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Runs draft tests against the real server, through the guard and within a budget. */
export class Lab {
  readonly script: Script;
  readonly knowledge: Knowledge;
  readonly guard: Guard;
  /** A call was not made for lack of budget. */
  exhausted = false;
  readonly #options: LabOptions;
  readonly #state: RunState;
  readonly #trials = new WeakMap<Draft, { trial: Trial; exchange?: Exchange }>();

  constructor(guard: Guard, state: RunState, knowledge: Knowledge, options: LabOptions) {
    this.knowledge = knowledge;
    this.script = new Script(knowledge);
    this.guard = guard;
    this.#options = options;
    this.#state = state;
    knowledge.isField = (resource, name) => resource !== undefined && guard.ownership.isField(listName(resource), name);
  }

  get runId(): string {
    return this.guard.marker;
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
    this.exhausted ||= this.#options.calls() >= this.#options.maxCalls;
    if (this.exhausted) return { kind: 'unknown', message: 'the budget of calls was spent' };
    const op = this.script.operations.get(draft);
    if (op) this.#bind(op);
    let exchange: Exchange | undefined;
    const { timeoutMs, signal } = this.#options;
    const result = await runTest(asTest(draft), {
      ...{
        guard: this.guard,
        supervisor: this.guard.supervisor,
        driver: directDriver,
        state: this.#state,
        timeoutMs,
        signal,
      },
      afterRound: ({ steps }) => {
        exchange = steps[0]?.exchange;
      },
    });
    const trial = this.#read(result, exchange, draft);
    this.#trials.set(draft, { trial, exchange });
    if (trial.kind === 'broken' && result.failure_kind !== 'output_schema') this.script.forget();
    return trial;
  }

  /** The reply to a draft that has run and worked. */
  replyTo(draft: Draft): Reply | undefined {
    const trial = this.#trials.get(draft)?.trial;
    return trial?.kind === 'works' ? trial.reply : undefined;
  }

  /** Applies a `store` that a draft gained after it ran, once we have learnt where its id is. */
  reread(draft: Draft): void {
    const { trial, exchange } = this.#trials.get(draft) ?? {};
    if (trial?.kind !== 'works' || !exchange) return;
    const test = asTest(draft);
    const sighting = { parameters: exchange.call.parameters, reply: trial.reply };
    this.#state.absorb(test, { variables_stored: readStores(test, sighting, this.variables).stored });
  }

  /** Whether the guard can prove that a thing has this key. */
  async made({ call, madeBy }: Thing, key: Json): Promise<boolean> {
    const exchange = this.#trials.get(madeBy)?.exchange;
    this.#bind(call.op);
    return exchange !== undefined && this.guard.writes.madeKey(exchange, key);
  }

  /** Tells the guard that what we chose as a thing's key is none. */
  disown({ resource, variable }: Thing): void {
    const made = this.guard.ownership.find(listName(resource), this.variables.get(variable) ?? null);
    if (made) this.guard.ledger.note({ type: 'gone', number: made.number });
  }

  /** After a call that was to delete a thing: if that does not work, the same thing serves from now on. */
  noteDeletion({ op, things }: Call): void {
    const thing = op.target && things.get(op.target);
    if (!thing || this.guard.permissions.disposable) return;
    if (this.guard.ownership.isStuck(listName(thing.resource))) {
      this.knowledge.stuck.add(thing.resource);
      this.script.useAsOnly(thing);
    } else if (this.knowledge.stuck.delete(thing.resource)) this.script.forget();
  }

  /** Deletes what exploring made, and gives what is left. It ignores the budget and the signal. */
  cleanUp(): Promise<LeftBehind[]> {
    this.guard.bind(bindingsOf(this.knowledge.operations, this.knowledge));
    return sweep(this.guard);
  }

  /** What is known changes from call to call, and the guard and its journal must have it before the next. */
  #bind(op: Operation): void {
    const related = [op, ...this.knowledge.about(op.resource)];
    const tools = new Set(related.map(({ tool }) => tool));
    const operations = this.knowledge.operations.filter(({ tool }) => tools.has(tool));
    this.guard.bind(bindingsOf(operations, this.knowledge));
  }

  #read(result: TestResult, exchange: Exchange | undefined, draft: Draft): Trial {
    const message = result.error_details ?? result.skip_reason ?? '';
    if (!exchange || !isAnswer(exchange.outcome))
      return result.status === 'fail'
        ? { kind: 'broken', message }
        : { kind: 'unknown', message, withheld: isWithheld(message) };
    if (exchange.doubt) return { kind: 'unknown', message: exchange.doubt };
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

function asTest({ needs: _needs, withheld: _withheld, ...test }: Draft): TestCase {
  return { ...test, id: BY_PLANNING, generated: stampOf(test) };
}
