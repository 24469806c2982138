import { type Call, callsOf, nameOf, operationOf, type Resource } from '../../contract/types.js';
import { throwIfInterrupted } from '../../core/errors.js';
import { type Json, pick, textsIn } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { substitute } from '../../core/template.js';
import { oneLine } from '../../core/text.js';
import { evaluate } from '../../criteria/evaluate.js';
import { parseCriterion } from '../../criteria/parse.js';
import { isAnswer } from '../../mcp/outcome.js';
import { looksLikeDefect, type Reply, readReply, soundsLikeRefusal } from '../../mcp/reply.js';
import { stampOf } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import { BY_PLANNING, type LeftBehind, type TestResult } from '../../results/types.js';
import { directDriver } from '../../run/driver.js';
import type { Guard } from '../../run/guard/guard.js';
import { sweep, tidy } from '../../run/guard/sweep.js';
import { isWithheld } from '../../run/guard/writes.js';
import { type RunState, readStores } from '../../run/state.js';
import type { Exchange } from '../../run/supervisor.js';
import { runTest } from '../../run/tests/runner.js';
import type { Tally } from '../../run/tests/tally.js';
import { bindingsOf } from './bindings.js';
import { listOf, type Model } from './model.js';
import type { Fixture, Sketch } from './scripts/sketch.js';

/** A call that the server has accepted. */
export interface Accepted {
  reply: Reply;
  sketch: Sketch;
}

/** How a call went while confirming. */
export type Trial =
  | ({ kind: 'works' } & Accepted)
  | { kind: 'refused'; message: string; internal: boolean; flagged?: boolean }
  /** The server crashed, hung or broke the protocol. */
  | { kind: 'broken'; message: string }
  /** The call was not made: its set-up failed, the budget is spent, or the guard withheld it. */
  | { kind: 'unknown'; message: string; withheld?: boolean };

export interface ProberOptions {
  maxCalls: number;
  /** How many calls have been sent, the guard's own among them. */
  calls(): number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Runs sketched tests against the real server, through the guard and within a budget. */
export class Prober {
  readonly guard: Guard;
  /** A call was not made for lack of budget. */
  exhausted = false;
  /** The latest reply of each operation that was no refusal. */
  readonly samples = new Map<string, string>();
  /** The first 5xx of each operation of an API, with the call that got it. */
  readonly breakdowns = new Map<string, string>();
  readonly #model: Model;
  readonly #options: ProberOptions;
  readonly #state: RunState;
  readonly #trials = new WeakMap<Sketch, { trial: Trial; exchange?: Exchange; life: number }>();

  constructor(guard: Guard, state: RunState, model: Model, options: ProberOptions) {
    this.guard = guard;
    this.#model = model;
    this.#options = options;
    this.#state = state;
  }

  /** A template's value now. */
  filled<T extends Json>(value: T): T {
    return substitute(value, this.#state.variables);
  }

  /** The key that a record has got. */
  keyOf({ variable }: Fixture): string | number {
    return this.filled(`\${${variable}}`);
  }

  /** Whether a criterion holds for a reply. */
  confirms(sentence: string | undefined, reply: Reply): boolean {
    const criterion = sentence === undefined ? undefined : parseCriterion(sentence);
    const evidence = { reply, durationMs: 0, variables: this.#state.variables, errorAccepted: false };
    return criterion !== undefined && evaluate(criterion, evidence).met === true;
  }

  /** Runs a test, after whatever it needs that has not run yet. */
  async run(sketch: Sketch): Promise<Trial> {
    const known = this.#trials.get(sketch);
    if (known) return this.#store(sketch, known);
    for (const needed of sketch.needs) {
      const setUp = await this.run(needed);
      if (setUp.kind === 'works') continue;
      return {
        kind: 'unknown',
        message: setUp.kind === 'unknown' ? setUp.message : `its set-up with ${needed.tool} failed: ${setUp.message}`,
      };
    }
    throwIfInterrupted(this.#options.signal, 'Planning');
    this.exhausted ||= this.#options.calls() >= this.#options.maxCalls;
    if (this.exhausted) return { kind: 'unknown', message: 'the budget of calls was spent' };
    if (sketch.call) this.bind(this.#model.placeOf(sketch.call)?.resource, sketch.call);
    let exchange: Exchange | undefined;
    const { timeoutMs, signal } = this.#options;
    const { guard } = this;
    const afterRound = ({ steps }: Tally) => {
      exchange = steps[0]?.exchange;
    };
    const context = {
      guard,
      supervisor: guard.supervisor,
      driver: directDriver,
      state: this.#state,
      timeoutMs,
      signal,
    };
    const trial = trialOf(await runTest(asTest(sketch), { ...context, afterRound, exploring: true }), exchange, sketch);
    this.#trials.set(sketch, { trial, exchange, life: guard.life });
    if (trial.kind === 'refused' && trial.internal && exchange?.call.tool.http && !this.breakdowns.has(sketch.tool))
      this.breakdowns.set(sketch.tool, `${asText(exchange.call.parameters)} with ${oneLine(trial.message, 2000)}`);
    if (sketch.call && trial.kind === 'works')
      this.samples.set(operationOf(sketch.call), trial.reply.text.slice(0, 2000));
    return trial;
  }

  /** The reply to a test, if the server accepts it. */
  async reply(sketch: Sketch): Promise<Reply | undefined> {
    const trial = await this.run(sketch);
    return trial.kind === 'works' ? trial.reply : undefined;
  }

  /** What is known changes from call to call, and the guard and its journal must have it before the next. */
  bind(resource: Resource | undefined, call?: Call): void {
    const hunches = Object.values((resource && this.#model.hunches.get(resource)) ?? {});
    const cleaning = [...(resource?.delete ?? []), ...hunches];
    const isNeeded = (each: Call) =>
      each.tool === call?.tool ||
      cleaning.some(({ tool, after }) => each.tool === tool || after?.includes(nameOf(each)));
    const own = resource ? [...callsOf(resource), ...hunches].filter(isNeeded) : [];
    const others = call ? own.filter((each) => operationOf(each) !== operationOf(call)) : own;
    this.guard.bind(bindingsOf(this.#model, resource ? [resource] : [], call ? [call, ...others] : others));
  }

  /** Tells the guard which key a create has made, and whether the guard can prove that. */
  async claim(fixture: Fixture): Promise<boolean> {
    const { made, resource } = fixture;
    const exchange = this.#trials.get(made)?.exchange;
    this.bind(resource, made.call);
    return exchange !== undefined && this.guard.writes.madeKey(exchange, this.keyOf(fixture));
  }

  /** Tells the guard that a call has made no record, or none with the key that it was taken to have. */
  disown({ made }: Fixture): void {
    const exchange = this.#trials.get(made)?.exchange;
    if (exchange) this.guard.writes.disown(exchange);
  }

  /** Whether a record is still there, as far as is known. One that is yet to be made will be. */
  readonly lives = (fixture: Fixture): boolean => {
    const { made, resource, parents } = fixture;
    const { trial, life } = this.#trials.get(made) ?? {};
    const isKnown = () =>
      this.#model.isPiece(resource) || this.guard.ownership.find(listOf(resource), this.keyOf(fixture));
    return (
      !trial ||
      (trial.kind === 'works' &&
        life === this.guard.life &&
        Boolean(isKnown()) &&
        [...parents.values()].every(this.lives))
    );
  };

  /** Removes what can be removed, so that lists stay short. */
  async tidy(): Promise<void> {
    await tidy(this.guard, [BY_PLANNING], this.#options.signal);
  }

  /** Deletes what confirming made, and gives what is left. It ignores the budget and the signal. */
  cleanUp(): Promise<LeftBehind[]> {
    for (const resource of this.#model.resources.values()) this.bind(resource);
    return sweep(this.guard);
  }

  /** A test's `store` may have changed since it ran, once we have learnt where its key is. */
  #store(sketch: Sketch, { trial, exchange }: { trial: Trial; exchange?: Exchange }): Trial {
    if (trial.kind !== 'works' || !exchange || !sketch.store) return trial;
    const test = asTest(sketch);
    const { stored } = readStores(
      test,
      { parameters: exchange.call.parameters, reply: trial.reply },
      this.#state.variables,
    );
    this.#state.absorb({ ...test, creates: undefined }, { variables_stored: stored });
    return trial;
  }
}

function trialOf(result: TestResult, exchange: Exchange | undefined, sketch: Sketch): Trial {
  const message = result.error_details ?? result.skip_reason ?? '';
  if (!exchange || !isAnswer(exchange.outcome))
    return result.status === 'fail'
      ? { kind: 'broken', message }
      : { kind: 'unknown', message, withheld: isWithheld(message) };
  if (exchange.doubt) return { kind: 'unknown', message: exchange.doubt };
  const reply = readReply(exchange.outcome, { bodyIsData: sketch.body_is_data });
  const { error, http } = reply;
  if (error?.flagged && ((result.failure_kind === 'output_schema' && !http) || looksLikeDefect(error.message)))
    return { kind: 'broken', message };
  if (error) return { kind: 'refused', ...pick(error, ['message', 'internal', 'flagged']) };
  const askedForIt = textsIn(exchange.call.parameters).some((text) => /^(error|fail)/i.test(text));
  return askedForIt || !soundsLikeRefusal(reply)
    ? { kind: 'works', reply, sketch }
    : { kind: 'refused', message: reply.text, internal: false };
}

/** A sketch as a test of planning, which waits for no other. */
export function asTest(sketch: Sketch): TestCase {
  const {
    needs: _needs,
    checks: _checks,
    if_accepted: _if,
    if_refused: _else,
    call: _call,
    values: _values,
    ...test
  } = sketch;
  return { ...test, id: BY_PLANNING, generated: stampOf(test) };
}
