import { messageOf, UatError } from '../../core/errors.js';
import { preview } from '../../core/json-text.js';
import { lookUp, substitute, type Variables } from '../../core/template.js';
import { oneLine } from '../../core/text.js';
import { timestamp } from '../../core/time.js';
import { INTERRUPTED } from '../../mcp/outcome.js';
import { soundsLikeRefusal } from '../../mcp/reply.js';
import { UNCLEAR } from '../../plan/derive.js';
import { isGenerated } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import { ITEM, loopReference, templatesOf } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';
import { runGoal } from '../claude/goal.js';
import { type Case, decide } from '../claude/inquiry.js';
import type { PlannedCall, Turn } from '../driver.js';
import { type RunState, untrackedCreations } from '../state.js';
import type { Exchange } from '../supervisor.js';
import type { TestContext } from './context.js';
import { errandOf } from './errand.js';
import { FOREIGN_CHANGE, harmed, recalled } from './harm.js';
import { judge } from './judge.js';
import { poll, repeatedWrites } from './poll.js';
import { excuseSetUp } from './preparing.js';
import { heldToClients, whyLawIsMoot } from './protocol.js';
import { excuseUnlisted, requestParameters } from './requests.js';
import { type CallRuling, identify, missingTool, noteTurns, resultOf, stopped, store, type Tally } from './tally.js';

/** Carries out one test. It never throws. */
export async function runTest(test: TestCase, context: TestContext): Promise<TestResult> {
  const moot = context.state.whyMoot(test) ?? whyLawIsMoot(test, context.supervisor.server);
  if (moot) return { ...identify(test), status: 'pass', calls: [], skip_reason: `It does not apply: ${moot}.` };
  const started_at = timestamp();
  const tally: Tally = { tool: test.tool, steps: [], created: {}, deleted: {} };
  try {
    for (const variables of rounds(test, context, tally)) {
      if (test.law === FOREIGN_CHANGE) tally.steps.push(...recalled(test, context.supervisor.server));
      else if (test.goal) tally.steps.push(await runGoal(test, context, tally));
      else await runRound(test, variables, context, tally);
      context.afterRound?.(tally);
      if (tally.steps.at(-1)?.status === 'skip') break;
    }
  } catch (thrown) {
    const fix = thrown instanceof UatError ? ` ${thrown.suggestion}` : '';
    tally.steps.push(stopped('error', messageOf(thrown) + fix));
  }
  for (const { warnings } of tally.steps) for (const warning of warnings) context.warn?.(warning);
  const { server } = context.supervisor;
  const judged = Object.assign(resultOf(test, tally, server, context.state.variables), { started_at });
  const { timeoutMs, signal } = context;
  const listed = test.if_listed ? await excuseUnlisted(judged, server, { timeoutMs, signal }) : judged;
  const result = excuseSetUp(test, listed, context.warn);
  context.state.absorb(test, result);
  context.guard.absorb(test, result);
  // The call has done its work all the same, so later tests go on from it.
  return context.exploring ? result : heldToClients(test, result, tally.steps);
}

/** The variables for each round of calls: one round, or one for each item of `for_each`. */
function rounds(test: TestCase, { state, cleanup = false }: TestContext, tally: Tally): Variables[] {
  const stop = (why: string) => {
    tally.steps.push(stopped('error', why));
    return [];
  };
  if (test.tool === UNCLEAR) return stop(test.notes ?? 'The test was not understood.');
  // Cleanup makes its call even so: leaving something behind would be worse than an undecided test.
  if (test.pass_criteria.length === 0 && !cleanup)
    return stop('The test has no pass criteria, so nothing can decide it.');
  const loop = loopReference(test);
  if (loop === undefined) return [state.variables];
  const missing = state.whyMissing(`\${${loop}}`, state.variables, cleanup);
  if (missing) return stop(missing);
  const items = lookUp(loop, state.variables) ?? null;
  if (!Array.isArray(items)) return stop(`for_each needs a list, but ${loop} is ${preview(items)}.`);
  if (items.length === 0 && !cleanup) return stop(`${loop} is empty, so no call was made and nothing was shown.`);
  // Cleanup undoes things newest first, so that what is inside another thing goes before it.
  return (cleanup ? items.toReversed() : items).map((item) => new Map(state.variables).set(ITEM, item));
}

async function runRound(test: TestCase, variables: Variables, context: TestContext, tally: Tally): Promise<void> {
  const turns: Turn[] = [];
  const before = tally.steps.length;
  try {
    await sendRound(test, variables, context, tally, turns);
  } finally {
    for (const [i, { talk, observe }] of turns.entries()) {
      const reply = tally.steps[before + i]?.reply;
      const note = reply && !context.signal?.aborted && (await observe?.(reply));
      if (note)
        context.warn?.({
          code: 'observation',
          message: `Claude noted: ${oneLine(note, 400)}`,
          tool: tally.tool,
          test_id: test.id,
        });
      if (talk) noteTurns(tally, 'driver', talk);
    }
  }
}

async function sendRound(
  test: TestCase,
  variables: Variables,
  context: TestContext,
  tally: Tally,
  turns: Turn[],
): Promise<void> {
  const { guard, state, signal, ahead } = context;
  const early = ahead?.take(test, context);
  if (early) tally.tool = early.call.tool.name;
  const prepared = early ? [early.call] : await prepare(test, variables, context, tally, turns);
  const calls = signal?.aborted ? stopped('skip', INTERRUPTED) : prepared;
  if (!Array.isArray(calls)) {
    tally.steps.push(calls);
    return;
  }
  const attempt = async (): Promise<CallRuling[]> => {
    const sent = await (early?.answer ?? guard.send(calls, errandOf(test, variables, context)));
    if (Array.isArray(sent)) {
      ahead?.follow(test, sent, context);
      const rulings = sent.map((exchange) => rule({ test, exchange, variables, tally }, context));
      return rulings.some((ruling) => ruling instanceof Promise) ? Promise.all(rulings) : (rulings as CallRuling[]);
    }
    // What is not cleaned up is listed as left behind, if it is there.
    return sent.moot && context.cleanup
      ? []
      : [signal?.aborted ? stopped('skip', INTERRUPTED) : stopped('error', sent.why)];
  };
  const { steps, retries } = test.poll ? await poll(attempt, test.poll, signal) : { steps: await attempt() };
  if (retries !== undefined) tally.retries = (tally.retries ?? 0) + retries;
  if (retries) for (const warning of repeatedWrites(test, calls, guard.permissions)) context.warn?.(warning);
  for (const step of steps) {
    tally.steps.push(step);
    const { exchange } = step;
    if (exchange?.doubt && step.status !== 'fail') Object.assign(step, { status: 'error', details: exchange.doubt });
    if (exchange?.harm) Object.assign(step, harmed(test, exchange.harm));
    if (!exchange || exchange.doubt) continue;
    const made = Object.assign(step, { exchange });
    noteChanges(test, made, variables, state, tally);
    if (!test.store || tally.stored || !step.reply || (step.reply.error && !step.refused)) continue;
    // A scenario goes on only if its call was accepted, so a refusal that it allows has nothing to store.
    if (
      test.scenario &&
      step.status === 'pass' &&
      test.mode === 'edge_case' &&
      (step.refused || soundsLikeRefusal(step.reply))
    )
      continue;
    store(test, made, variables, tally);
  }
}

/** Rules alone decide at once, unless they find a schema broken. */
function rule(matter: Case, context: TestContext): CallRuling | Promise<CallRuling> {
  const { test, exchange, variables } = matter;
  const ruling = context.assistance ? undefined : judge(test, exchange, variables);
  return ruling && ruling.failure !== 'output_schema'
    ? Object.assign(ruling, { exchange })
    : deliberate(matter, context);
}

/** A reply is held to the schema that its tool has now, which may not be the one that we last read. */
async function deliberate(matter: Case, context: TestContext): Promise<CallRuling> {
  const { supervisor, signal } = context;
  const sent = matter.exchange;
  const first = Object.assign(await decide(matter, context), { exchange: sent });
  if (first.failure !== 'output_schema') return first;
  await supervisor.listTools(signal).catch(() => undefined);
  const exchange = { ...sent, call: { ...sent.call, tool: supervisor.known(sent.call.tool.name) ?? sent.call.tool } };
  return { ...(await decide({ ...matter, exchange }, context)), exchange };
}

/** Remembers for cleanup what a call made and removed, and warns of what cannot be remembered. */
function noteChanges(
  test: TestCase,
  step: CallRuling & { exchange: Exchange },
  variables: Variables,
  state: RunState,
  tally: Tally,
): void {
  const { call, outcome } = step.exchange;
  if (!test.creates && !test.deletes) return;
  if (outcome.kind === 'blocked' || outcome.kind === 'unsent') return;
  // A server that rejects its own reply has already done the work.
  const reply = step.reply && step.failure === 'output_schema' ? { ...step.reply, error: undefined } : step.reply;
  const sighting = { parameters: call.parameters, reply };
  state.noteChanges(test, sighting, variables, tally);
  if (!reply?.error && !isGenerated(test))
    step.warnings.push(...untrackedCreations(test, call.tool.name, sighting, variables));
}

/** The calls of one round, ready to send, or why they cannot be sent. */
async function prepare(
  test: TestCase,
  variables: Variables,
  context: TestContext,
  tally: Tally,
  turns: Turn[],
): Promise<PlannedCall[] | CallRuling> {
  const { supervisor, driver, state, signal, cleanup = false } = context;
  const down = await supervisor.ready(signal);
  if (down) return stopped('error', down);
  const calls: PlannedCall[] = [];
  for (const { tool: name = test.tool, parameters } of [test, ...(test.together ?? [])]) {
    const tool = (await supervisor.find(name, signal)) ?? (test.unlisted_tool ? { name } : undefined);
    if (!tool) return missingTool(test, name, supervisor);
    const filled = substitute(parameters, variables);
    calls.push({ tool, parameters: supervisor.isRequest(name) ? requestParameters(test, name, filled) : filled });
  }
  tally.tool = calls[0]?.tool.name ?? test.tool;
  const missing = state.whyMissing(Object.values(templatesOf(test)), variables, cleanup) ?? state.whyUnprepared(test);
  if (missing) return stopped('error', missing);
  for (const call of calls.filter(({ tool }) => !supervisor.isRequest(tool.name))) {
    const turn = await driver.makeCall(call, test, signal);
    turns.push(turn);
    if (turn.objection) return stopped('error', turn.objection);
  }
  return calls;
}
