import { messageOf, UatError } from '../core/errors.js';
import { compact, deepEqual, type JsonObject } from '../core/json.js';
import { preview, tryParseJson } from '../core/json-text.js';
import { didYouMean } from '../core/suggest.js';
import { lookUp, substitute, type Variables } from '../core/template.js';
import { withDeadline } from '../core/time.js';
import { bareToolName } from '../mcp/tools.js';
import { RESERVED_TOOLS } from '../plan/derive.js';
import type { TestCase, Warning } from '../plan/types.js';
import { ITEM, loopReference, templatesOf } from '../plan/wiring.js';
import type { CallRecord, TestResult, Usage } from '../results/types.js';
import { addUsage, type Driver, type PlannedCall } from './driver.js';
import { allUnmet, judge, type Ruling } from './judge.js';
import { severityOf } from './severity.js';
import { type Handles, type RunState, readStores, unreadableHandles } from './state.js';
import type { Exchange, Supervisor } from './supervisor.js';

export interface TestContext {
  supervisor: Supervisor;
  driver: Driver;
  state: RunState;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** The test is part of cleanup, which makes its calls whenever it can. */
  cleanup?: boolean;
  warn?: (warning: Warning) => void;
}

/** A ruling with the call that it is about, if one was made. */
type Step = Ruling & { exchange?: Exchange };

/** What a test gathers over its calls. */
interface Tally {
  tool: string;
  steps: Step[];
  stored?: JsonObject;
  created: Handles;
  deleted: Handles;
  usage?: Usage;
}

const WORST_FIRST = ['fail', 'error', 'skip', 'pass'] as const;
/** How long an interrupted call that makes something may still answer, so that cleanup learns its id. */
const WRITE_GRACE_MS = 2000;

/** Carries out one test. It never throws. */
export async function runTest(test: TestCase, context: TestContext): Promise<TestResult> {
  const started_at = new Date().toISOString();
  const tally: Tally = { tool: test.tool, steps: [], created: {}, deleted: {} };
  try {
    for (const variables of rounds(test, context, tally)) {
      await runRound(test, variables, context, tally);
      if (tally.steps.at(-1)?.status === 'skip') break;
    }
  } catch (thrown) {
    const fix = thrown instanceof UatError ? ` ${thrown.suggestion}` : '';
    tally.steps.push(stopped('error', messageOf(thrown) + fix));
  }
  for (const warning of tally.steps.flatMap((step) => step.warnings)) context.warn?.(warning);
  const result = { ...describe(test, tally, context), started_at };
  context.state.absorb(test, result);
  return result;
}

/** The fields that a result takes from its test. */
export function identify({
  id,
  name,
  tool,
  mode = 'happy_path',
  isolation = false,
}: TestCase): Omit<TestResult, 'status'> {
  return { id, name, tool, mode, isolation };
}

const stopped = (status: Ruling['status'], details: string): Step => ({ status, details, criteria: [], warnings: [] });

/** The variables for each round of calls: one round, or one for each item of `for_each`. */
function rounds(test: TestCase, { state, cleanup = false }: TestContext, tally: Tally): Variables[] {
  const stop = (why: string) => {
    tally.steps.push(stopped('error', why));
    return [];
  };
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
  const { supervisor, state, signal } = context;
  const prepared = await prepare(test, variables, context, tally);
  const calls = signal?.aborted ? stopped('skip', 'The run was interrupted.') : prepared;
  if (!Array.isArray(calls)) {
    tally.steps.push(calls);
    return;
  }
  const options = { timeoutMs: test.timeout_ms ?? context.timeoutMs, omitArguments: test.omit_arguments };
  const send = (until?: AbortSignal) => supervisor.send(calls, test.id, { ...options, signal: until });
  const exchanges = await (signal && (test.store || test.creates)
    ? withDeadline({ signal, graceMs: WRITE_GRACE_MS }, send)
    : send(signal));
  for (const exchange of exchanges) {
    const step: Step = { ...judge(test, exchange, variables), exchange };
    tally.steps.push(step);
    const sighting = { parameters: exchange.call.parameters, reply: step.reply };
    noteChanges(test, { ...step, exchange }, variables, state, tally);
    if (!test.store || tally.stored || !step.reply || (step.reply.error && !step.refused)) continue;
    // A failed test still stores what it can, since cleanup needs the id of what it made.
    const { stored, missing } = readStores(test, sighting, variables);
    tally.stored = stored;
    if (missing && step.status !== 'fail') Object.assign(step, { status: 'fail', failure: 'store', details: missing });
  }
}

/** Remembers for cleanup what a call made and removed, and warns of what cannot be remembered. */
function noteChanges(
  test: TestCase,
  step: Step & { exchange: Exchange },
  variables: Variables,
  state: RunState,
  tally: Tally,
): void {
  const { call, outcome } = step.exchange;
  if (outcome.kind === 'blocked' || outcome.kind === 'unsent') return;
  // A server that rejects its own reply has already done the work.
  const reply = step.reply && step.failure === 'output_schema' ? { ...step.reply, error: undefined } : step.reply;
  const sighting = { parameters: call.parameters, reply };
  state.noteChanges(test, sighting, variables, tally);
  for (const list of reply?.error ? [] : unreadableHandles(test, sighting, variables)) {
    const message = `${test.id} may have made something that cleanup cannot remove: no reply identified it for ${list}.`;
    step.warnings.push({ code: 'untracked_creation', message, tool: call.tool.name, test_id: test.id });
  }
}

/** The calls of one round, ready to send, or why they cannot be sent. */
async function prepare(
  test: TestCase,
  variables: Variables,
  context: TestContext,
  tally: Tally,
): Promise<PlannedCall[] | Step> {
  const { supervisor, driver, state, signal, cleanup = false } = context;
  const down = await supervisor.ready(signal);
  if (down) return stopped('error', down);
  const calls: PlannedCall[] = [];
  for (const { tool: name = test.tool, parameters } of [test, ...(test.together ?? [])]) {
    const tool = (await supervisor.find(name, signal)) ?? (test.unlisted_tool ? { name } : undefined);
    if (!tool) {
      const details =
        `The server has no tool "${name}". ${didYouMean(bareToolName(name), supervisor.toolNames)}`.trim();
      return { ...stopped('fail', details), failure: 'missing_tool', criteria: allUnmet(test, details) };
    }
    calls.push({ tool, parameters: substitute(parameters, variables) });
  }
  tally.tool = calls[0]?.tool.name ?? test.tool;
  const missing = state.whyMissing(Object.values(templatesOf(test)), variables, cleanup);
  if (missing) return stopped('error', missing);
  for (const call of calls.filter(({ tool }) => !RESERVED_TOOLS.includes(tool.name))) {
    const { objection, usage } = await driver.makeCall(call, test, signal);
    tally.usage = addUsage(tally.usage, usage);
    if (objection) return stopped('error', objection);
  }
  return calls;
}

function describe(test: TestCase, tally: Tally, { supervisor, state }: TestContext): TestResult {
  const { steps, stored, created, deleted } = tally;
  const worst = WORST_FIRST.map((status) => steps.find((step) => step.status === status)).find(Boolean);
  const undecidable = test.pass_criteria.length === 0 && (worst?.status ?? 'pass') === 'pass';
  const step: Step = undecidable
    ? { ...worst, ...stopped('error', 'The test has no pass criteria, so nothing can decide it.') }
    : (worst ?? stopped('pass', ''));
  const { status, reply, exchange, failure } = step;
  const exchanges = steps.flatMap((each) => each.exchange ?? []);
  const durations = exchanges.map(({ durationMs }) => durationMs);
  const filled = <T extends object>(object: T | undefined) =>
    object && Object.keys(object).length > 0 ? object : undefined;
  const saysMore = reply?.text && reply.text !== reply.response && !deepEqual(tryParseJson(reply.text), reply.response);
  const broke = failure === 'crash' || failure === 'timeout' || failure === 'internal_error' || failure === 'malformed';
  return compact({
    ...identify(test),
    tool: tally.tool,
    status,
    duration_ms: durations.reduce((total, ms) => (test.together ? Math.max(total, ms) : total + ms), 0),
    parameters: exchange?.call.parameters ?? (failure ? substitute(test.parameters, state.variables) : test.parameters),
    response: reply?.response,
    output: saysMore ? reply.text : undefined,
    criteria_results: step.criteria,
    error_details: status === 'fail' || status === 'error' ? step.details : undefined,
    skip_reason: status === 'skip' ? step.details : undefined,
    variables_stored: filled(stored),
    calls: exchanges.length === 1 ? undefined : steps.flatMap(record),
    failure_kind: failure,
    severity: status === 'fail' ? severityOf(test, step) : undefined,
    exit_code: exchange?.outcome.kind === 'crash' ? exchange.outcome.exitCode : undefined,
    stderr: (broke && supervisor.server.stderr) || undefined,
    created: filled(created),
    deleted: filled(deleted),
    usage: tally.usage,
  });
}

function record({ exchange, reply, details }: Step): CallRecord[] {
  if (!exchange) return [];
  const { call, durationMs } = exchange;
  const error = reply ? reply.error?.message : details;
  return [
    compact({
      tool: call.tool.name,
      parameters: call.parameters,
      duration_ms: durationMs,
      response: reply?.response,
      error,
    }),
  ];
}
