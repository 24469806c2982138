import { setImmediate } from 'node:timers/promises';
import { inputOf } from '../contract/operations.js';
import { compact } from '../core/json.js';
import { referencesIn, variableName } from '../core/template.js';
import { withDeadline } from '../core/time.js';
import type { Rerun } from '../findings/again.js';
import { withFaultyReaders, withoutEchoes } from '../findings/faults/causes.js';
import type { Fault } from '../findings/faults/fault.js';
import { united } from '../findings/faults/fault.js';
import { faultsOf } from '../findings/faults/grouping.js';
import { sceneOf } from '../findings/faults/scene.js';
import { describeAll } from '../findings/findings.js';
import { replay } from '../findings/replay/replay.js';
import type { Replayer } from '../findings/replay/replayer.js';
import { isWrite } from '../plan/bindings.js';
import { selectPhases } from '../plan/select.js';
import { isGenerated } from '../plan/stamp.js';
import type { TestCase } from '../plan/types.js';
import { isCleanup, RUN_ID, testsIn, variablesUsed } from '../plan/wiring.js';
import type { TestResult } from '../results/types.js';
import { directDriver } from './driver.js';
import { onlyReads } from './folder/in-flight.js';
import { newRunId } from './folder/run-id.js';
import { tidy } from './guard/sweep.js';
import type { PhaseContext } from './phases.js';
import type { Run } from './setup.js';
import { RunState } from './state.js';
import { runTest } from './tests/runner.js';

const DEFAULT_REPLAY_MS = 60_000;
/** How many replays of one fault may leave records that no tool deletes. */
const MOST_LEAVING = 3;

/** Makes the run's failures into findings: each is tried again on fresh records and shrunk, while the budget lasts. */
export async function makeFindings(run: Run, context: PhaseContext, rerun: Rerun): Promise<void> {
  const { recorder, guard } = context;
  const results = recorder.results();
  if (results.summary.fail === 0) return;
  const scene = sceneOf(results);
  const found = faultsOf(results, scene);
  const { replay: wanted = true, replayMs = DEFAULT_REPLAY_MS } = run.options;
  const faults: Fault[] = [];
  await withDeadline({ signal: run.signal, afterMs: replayMs }, async (signal) => {
    for (const fault of found) {
      // Faults that send no call must not keep the budget's timer and the signals waiting.
      if (wanted && !signal.aborted) await setImmediate();
      // Harm that planning saw has stopped no writing in this run, and is not tried again either.
      const isHarm = guard.writes.halt || fault.tests[0].failure_kind === 'foreign_change';
      const isOn = wanted && !context.ui && !signal.aborted && !isHarm;
      const announce = () =>
        recorder.emit({
          type: 'replay:start',
          test_id: fault.tests[0].id,
          number: faults.length + 1,
          total: found.length,
        });
      faults.push(isOn ? await replay(fault, replayerFor(run, context, signal, announce), scene) : fault);
    }
  });
  for (const finding of describeAll(withoutEchoes(withFaultyReaders(united(faults)), scene), results, scene, rerun)) {
    const steps = finding.steps.map((step) =>
      compact({ ...step, curl: run.server.curl?.(step.tool, step.parameters) }),
    );
    recorder.emit({ type: 'finding:made', finding: { ...finding, steps } });
  }
}

/** `budget` stops the next replay. One that is under way is finished and cleaned up. */
function replayerFor(run: Run, context: PhaseContext, budget: AbortSignal, announce: () => void): Replayer {
  const { supervisor, guard, recorder, bearings, timeoutMs, cleanupTimeoutMs } = context;
  const { relations } = bearings;
  const isBoundToRead = ({ tool, parameters, together }: TestCase) => {
    const binding = guard.bindingOf({ tool: supervisor.known(tool) ?? { name: tool }, parameters });
    return !together && binding !== undefined && !isWrite(binding);
  };
  const reads = (test: TestCase) => onlyReads(test, guard) || (isGenerated(test) && isBoundToRead(test));
  const cleanupFor = (tests: readonly TestCase[]) => {
    if (tests.every((test) => isGenerated(test) || reads(test))) return [];
    const phases = selectPhases(run, { only: tests.map(({ id }) => id) }).filter(isCleanup);
    return testsIn({ phases }).filter((test) => !tests.some(({ id }) => id === test.id));
  };
  let [isFirst, leaving] = [true, 0];
  return {
    relations,
    before: (failure) => bearings.before(failure),
    onlyReads: reads,
    hasLeft: () => leaving > 0,
    optionalIn({ tool, parameters }) {
      const { required } = inputOf(supervisor.known(tool) ?? { name: tool });
      return supervisor.isRequest(tool) ? [] : Object.keys(parameters).filter((name) => !required.includes(name));
    },
    mayRepeat(tests) {
      const writes = tests.filter((test) => !isGenerated(test) && !reads(test));
      // Choosing the cleanup takes a pass over the plan, which a first write that remembers nothing makes needless.
      const isHopeless = writes[0] !== undefined && !writes[0].store && !writes[0].creates;
      return tests.every((test) => !test.goal && !test.for_each) && !isHopeless && isUndone(writes, cleanupFor(tests));
    },
    async run(tests) {
      if (budget.aborted || leaving >= MOST_LEAVING || guard.writes.halt) return undefined;
      if (isFirst) announce();
      isFirst = false;
      const marker = newRunId();
      const state = new RunState(Object.entries({ ...run.given.variables, ...run.values, [RUN_ID]: marker }));
      const own = {
        supervisor,
        guard: guard.fork(marker, () => state.variables),
        driver: directDriver,
        state,
        timeoutMs,
      };
      const results: TestResult[] = [];
      supervisor.renewAllowance();
      for (const test of tests) results.push(recorder.clean(await runTest(test, { ...own, signal: run.signal })));
      await withDeadline({ afterMs: cleanupTimeoutMs }, async (signal) => {
        for (const test of cleanupFor(tests)) await runTest(test, { ...own, signal, cleanup: true });
        const isTidy = await tidy(
          own.guard,
          tests.map(({ id }) => id),
          signal,
        );
        guard.written.inherit(own.guard.written);
        if (!isTidy && !guard.permissions.disposable) leaving++;
        // A person's cleanup that does not work is not relied on again.
        if (own.guard.written.left.length > 0) leaving = MOST_LEAVING;
      });
      guard.writes.harm ??= own.guard.writes.harm;
      return results;
    },
  };
}

/** Whether each write that a person wrote makes a record that `cleanup` removes, or works on such a record. */
function isUndone(writes: readonly TestCase[], cleanup: readonly TestCase[]): boolean {
  const removed = new Set(cleanup.flatMap(variablesUsed));
  const own = new Set<string>();
  return writes.every((test) => {
    const stored = Object.keys(test.store ?? {});
    const makes = [...stored, ...Object.keys(test.creates ?? {})].some((name) => removed.has(name));
    if (makes) for (const name of stored) own.add(name);
    return makes || referencesIn(test.parameters).some((reference) => own.has(variableName(reference)));
  });
}
