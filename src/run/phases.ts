import { substitute } from '../core/template.js';
import { withDeadline } from '../core/time.js';
import type { Phase, TestCase } from '../plan/types.js';
import { isCleanup, testsIn } from '../plan/wiring.js';
import type { TestResult } from '../results/types.js';
import { Causes } from './causes.js';
import { directDriver } from './driver.js';
import type { Recorder } from './recorder.js';
import { identify, runTest, type TestContext } from './test-runner.js';

export interface PhaseContext extends TestContext {
  recorder: Recorder;
  cleanupTimeoutMs: number;
  dryRun?: boolean;
}

type Attempt = (test: TestCase) => Promise<TestResult>;

/** Runs the phases in order. One is skipped only for a failed prerequisite or an interruption, and cleanup never is. */
export async function runPhases(phases: Phase[], context: PhaseContext): Promise<void> {
  const { recorder, supervisor } = context;
  const causes = new Causes(testsIn({ phases }));
  const failedCritically = new Map<string, string>();

  async function runPhase(phase: Phase, attempt: Attempt): Promise<void> {
    const { id, name } = phase;
    recorder.emit({ type: 'phase:start', phase: { id, name, ...(isCleanup(phase) && { kind: 'cleanup' }) } });
    const statuses: TestResult['status'][] = [];
    for (const test of phase.tests) {
      recorder.emit({ type: 'test:start', phase_id: id, test: { id: test.id, name: test.name, tool: test.tool } });
      const result = causes.explain(test, await attempt(test), supervisor.restarts);
      statuses.push(result.status);
      recorder.emit({ type: 'test:end', phase_id: id, result });
    }
    recorder.emit({ type: 'phase:end', phase_id: id });
    const why = whyCritical(phase, statuses);
    if (why) failedCritically.set(id, `Its prerequisite ${id} (${name}) ${why}.`);
  }

  for (const phase of phases) {
    const blocker = phase.prerequisites?.map((id) => failedCritically.get(id)).find(Boolean);
    if (context.dryRun) await runPhase(phase, (test) => rehearse(test, context));
    else if (isCleanup(phase)) await cleanUp(context, (attempt) => runPhase(phase, attempt));
    else {
      await runPhase(phase, async (test) => {
        const reason = context.signal?.aborted ? 'The run was interrupted.' : blocker;
        return reason ? skip(test, reason, context) : runTest(test, context);
      });
    }
  }
}

function whyCritical({ tests }: Phase, statuses: readonly TestResult['status'][]): string | undefined {
  if (statuses.every((status) => status === 'skip')) return 'was skipped';
  const critical = tests.find((test, i) => test.critical && statuses[i] !== 'pass');
  if (critical) return `failed: the critical test ${critical.id} did not pass`;
  return statuses.includes('pass') ? undefined : 'failed: none of its tests passed';
}

/** Cleanup ignores the run's signal, and has a deadline of its own. */
function cleanUp(context: PhaseContext, run: (attempt: Attempt) => Promise<void>): Promise<void> {
  context.supervisor.renewAllowance();
  return withDeadline({ afterMs: context.cleanupTimeoutMs }, (signal) =>
    run(async (test) => {
      const driver = context.signal?.aborted ? directDriver : context.driver;
      const result = await runTest(test, { ...context, driver, signal, cleanup: true });
      if (result.status !== 'skip') return result;
      const { skip_reason: _, ...rest } = result;
      return {
        ...rest,
        status: 'error',
        error_details: `Cleanup ran past its deadline of ${context.cleanupTimeoutMs} ms.`,
      };
    }),
  );
}

function skip(test: TestCase, skip_reason: string, { state }: TestContext): TestResult {
  const result: TestResult = { ...identify(test), status: 'skip', skip_reason };
  state.absorb(test, result);
  return result;
}

/** What a test would send, as far as that is known before anything has run. */
async function rehearse(test: TestCase, context: PhaseContext): Promise<TestResult> {
  const { supervisor, recorder, state, signal } = context;
  if (!test.unlisted_tool && !(await supervisor.find(test.tool, signal))) {
    recorder.warn({
      code: 'missing_tool',
      message: `The server has no tool "${test.tool}".`,
      tool: test.tool,
      test_id: test.id,
    });
  }
  return { ...skip(test, 'Dry run.', context), parameters: substitute(test.parameters, state.variables) };
}
