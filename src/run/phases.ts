import { substitute } from '../core/template.js';
import { withDeadline } from '../core/time.js';
import { INTERRUPTED } from '../mcp/outcome.js';
import { whyExcluded } from '../mcp/tool-filter.js';
import type { Phase, TestCase } from '../plan/types.js';
import { isCleanup, toolsOf } from '../plan/wiring.js';
import type { TestResult } from '../results/types.js';
import type { Driver } from './driver.js';
import { type History, madeCall } from './folder/history.js';
import { abandon, isRepeatable, onlyReads, repeat, roundKeeper } from './folder/in-flight.js';
import type { Recorder } from './folder/recorder.js';
import { tidy } from './guard/sweep.js';
import type { Bearings } from './tests/bearings.js';
import type { TestContext } from './tests/context.js';
import { Doubts } from './tests/doubts.js';
import { Omissions } from './tests/omissions.js';
import { runTest } from './tests/runner.js';
import { identify } from './tests/tally.js';
import { asUiResult, Flow } from './tests/ui.js';

export interface PhaseContext extends TestContext {
  recorder: Recorder;
  bearings: Bearings;
  cleanupTimeoutMs: number;
  dryRun?: boolean;
  history: History;
  /** The plan drives a page through the toolkit, and may have typed these secrets. */
  ui?: { secrets: string[] };
}

type Attempt = (test: TestCase) => TestResult | Promise<TestResult>;

/** Runs the phases in order. One is skipped only for a failed prerequisite or an interruption, and cleanup never is. */
export async function runPhases(phases: Phase[], context: PhaseContext): Promise<void> {
  const { recorder, supervisor, guard, state, history, bearings, ahead } = context;
  const doubts = new Doubts();
  const omissions = new Omissions();
  const flow = context.ui && new Flow();
  const failedCritically = new Map<string, string>();

  /** Takes in a result from the journal as if the test had just ended. */
  function recall(test: TestCase, result: TestResult): TestResult {
    state.distrust([result.variables_stored ?? {}, result.created ?? {}]);
    state.absorb(test, result);
    guard.absorb(test, result, { past: true });
    omissions.excuse(test, result, !onlyReads(test, guard));
    const forgotten = supervisor.server.info.transport === 'stdio' && madeCall(result);
    if (forgotten || result.in_flight) doubts.add(test, result, !onlyReads(test, guard));
    return result;
  }

  async function carryOut(test: TestCase, phase: Phase, attempt: Attempt): Promise<TestResult> {
    const { id, name, tool } = test;
    const writes = !onlyReads(test, guard);
    const mayWait = !writes && !(test.store || test.creates || test.deletes || test.goal);
    recorder.emit({ type: 'test:start', phase_id: phase.id, test: { id, name, tool } }, mayWait);
    const known = history.inFlight.get(id);
    const mayHaveWritten = history.inFlight.has(id) && writes;
    const abandoned =
      mayHaveWritten && !isRepeatable(test, guard, isCleanup(phase)) ? abandon(test, known, context) : undefined;
    if (mayHaveWritten) doubts.add(test, abandoned, true);
    const outcome = abandoned ?? (await (known?.deleted ? repeat(test, known, context, attempt) : attempt(test)));
    const fair = omissions.excuse(
      test,
      context.ui ? await asUiResult(outcome, guard, context.ui.secrets) : outcome,
      !onlyReads(test, guard),
    );
    const result = doubts.excuse(test, bearings.add(test, fair));
    recorder.emit({ type: 'test:end', phase_id: phase.id, result }, mayWait && !result.usage);
    return result;
  }

  async function runPhase(phase: Phase, attempt: Attempt): Promise<void> {
    const { id, name } = phase;
    const open = phase.tests.some((test) => !history.finished.has(test.id));
    if (open) recorder.emit({ type: 'phase:start', phase: { id, name, ...(isCleanup(phase) && { kind: 'cleanup' }) } });
    const statuses: TestResult['status'][] = [];
    let scenario: string[] = [];
    for (const [place, test] of phase.tests.entries()) {
      const past = history.finished.get(test.id);
      const next = phase.tests.at(place + 1);
      if (ahead)
        ahead.next = next && !history.finished.has(next.id) && !history.inFlight.has(next.id) ? next : undefined;
      const result = past ? recall(test, past) : await carryOut(test, phase, attempt);
      // mcp-uat can read what another client refuses, so the phases that follow still have something to show.
      statuses.push(result.failure_kind === 'client_refuses' ? 'pass' : result.status);
      flow?.note(test, result);
      context.assistance?.earlier.push(result);
      if (test.scenario === undefined) continue;
      scenario.push(test.id);
      if (next?.scenario === test.scenario) continue;
      if (!context.dryRun && !past) await tidy(guard, scenario, context.signal);
      scenario = [];
    }
    if (open) recorder.emit({ type: 'phase:end', phase_id: id });
    const why = whyCritical(phase, statuses);
    if (why) failedCritically.set(id, `Its prerequisite ${id} (${name}) ${why}.`);
  }

  for (const phase of phases) {
    const blocker = phase.prerequisites?.map((id) => failedCritically.get(id)).find(Boolean);
    if (context.dryRun) await runPhase(phase, (test) => rehearse(test, context));
    else if (isCleanup(phase)) await cleanUp(context, (attempt) => runPhase(phase, attempt));
    else {
      await runPhase(phase, (test) => {
        const reason = context.signal?.aborted ? INTERRUPTED : (blocker ?? flow?.whySkipped(test));
        return reason ? skip(test, reason, context) : runTest(test, watching(test, context));
      });
    }
  }
}

function watching(test: TestCase, context: PhaseContext): PhaseContext {
  if (!test.for_each && !test.goal) return context;
  return { ...context, afterRound: roundKeeper(test, context.recorder, context.history.inFlight.has(test.id)) };
}

function whyCritical({ tests }: Phase, statuses: readonly TestResult['status'][]): string | undefined {
  if (statuses.every((status) => status === 'skip')) return 'was skipped';
  const critical = tests.find((test, i) => test.critical && statuses[i] !== 'pass');
  if (critical) return `failed: the critical test ${critical.id} did not pass`;
  return statuses.includes('pass') ? undefined : 'failed: none of its tests passed';
}

/** Cleanup ignores the run's signal, and has a deadline of its own. Claude may take a third of that time. */
function cleanUp(context: PhaseContext, run: (attempt: Attempt) => Promise<void>): Promise<void> {
  const { cleanupTimeoutMs } = context;
  context.supervisor.renewAllowance();
  return withDeadline({ afterMs: cleanupTimeoutMs }, (signal) =>
    withDeadline({ signal: context.signal, afterMs: cleanupTimeoutMs / 3 }, (patience) =>
      run(async (test) => {
        const driver = dispensable(context, patience);
        const result = await runTest(test, {
          ...watching(test, context),
          driver,
          signal,
          patience,
          cleanup: true,
          ahead: undefined,
        });
        if (result.status !== 'skip') return result;
        const { skip_reason: _, ...rest } = result;
        return { ...rest, status: 'error', error_details: `Cleanup ran past its deadline of ${cleanupTimeoutMs} ms.` };
      }),
    ),
  );
}

/** The run's driver, but code makes the planned call when the driver does not, or `patience` has run out. */
function dispensable({ driver, recorder }: PhaseContext, patience: AbortSignal): Driver {
  return {
    name: driver.name,
    async makeCall(call, test) {
      if (patience.aborted) return {};
      const { objection, talk } = await driver.makeCall(call, test, patience);
      const message = 'Claude did not make a call of the cleanup, so it was sent as planned without Claude.';
      if (objection) recorder.warn({ code: 'cleanup_without_claude', message });
      return { talk: { usage: talk?.usage } };
    },
  };
}

function skip(test: TestCase, skip_reason: string, { state, supervisor }: TestContext): TestResult {
  const tool = supervisor.known(test.tool)?.name ?? test.tool;
  const result: TestResult = { ...identify(test), tool, status: 'skip', skip_reason };
  state.absorb(test, result);
  return result;
}

/** What a test would send, as far as that is known before anything has run. */
function rehearse(test: TestCase, context: PhaseContext): TestResult {
  const { supervisor, recorder, state } = context;
  for (const tool of toolsOf(test)) {
    if (test.unlisted_tool || supervisor.known(tool)) continue;
    const message = supervisor.server.excludes?.(tool) ? whyExcluded(tool) : `The server has no tool "${tool}".`;
    recorder.warn({ code: 'missing_tool', message, tool, test_id: test.id });
  }
  return { ...skip(test, 'Dry run.', context), parameters: substitute(test.parameters, state.variables) };
}
