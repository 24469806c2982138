import { UatError } from '../../core/errors.js';
import { INTERRUPTED } from '../../mcp/outcome.js';
import type { Phase } from '../../plan/types.js';
import { isCleanup, testsIn } from '../../plan/wiring.js';
import type { RunEvent } from '../../results/events.js';
import type { TestResult } from '../../results/types.js';
import { joined } from '../state.js';

/** What a test is known to have done before it was stopped. */
export type Progress = Pick<TestResult, 'variables_stored' | 'created' | 'deleted'>;

/** How far a run had come, by its journal. That of a new run is empty. */
export interface History {
  /** The results that stand. */
  finished: Map<string, TestResult>;
  /** Tests whose call may have been sent and was never judged, with what is known of it. */
  inFlight: Map<string, Progress | undefined>;
  lastTest?: string;
  /** Nothing is left to do. */
  complete: boolean;
}

/**
 * Reads a run's events. To `resume`, tests that an interruption skipped are still to do; for cleanup they stay skipped.
 *
 * @throws UatError `CANNOT_RESUME` when cleanup has run ahead of tests that are still to do.
 */
export function historyOf(events: readonly RunEvent[], phases: Phase[], resume: boolean): History {
  const history: History = { finished: new Map(), inFlight: new Map(), complete: false };
  const { finished, inFlight } = history;
  for (const event of events) {
    if (event.type === 'test:start') {
      const { id } = event.test;
      history.lastTest = id;
      inFlight.set(id, finished.get(id) ?? inFlight.get(id));
      finished.delete(id);
    } else if (event.type === 'test:round') {
      const known = inFlight.get(event.test_id);
      const [created, deleted] = [joined(known?.created, event.created), joined(known?.deleted, event.deleted)];
      inFlight.set(event.test_id, { ...known, created, deleted });
    } else if (event.type === 'test:end') {
      inFlight.delete(event.result.id);
      finished.set(event.result.id, event.result);
    }
  }
  if (resume) reopen(history, phases);
  history.complete = events.at(-1)?.type === 'run:end' && testsIn({ phases }).every(({ id }) => finished.has(id));
  return history;
}

/** Whether a test got as far as a call. */
export function madeCall({ started_at, calls }: TestResult): boolean {
  return started_at !== undefined && calls?.length !== 0;
}

function reopen({ finished, inFlight }: History, phases: Phase[]): void {
  let firstOpen: Phase | undefined;
  for (const phase of phases) {
    for (const { id } of phase.tests) {
      const result = finished.get(id);
      if (isCleanup(phase)) {
        if (!firstOpen) continue;
        if (inFlight.has(id) || (result && madeCall(result))) throw cleanedUp(firstOpen);
        finished.delete(id);
      } else if (!result || wasInterrupted(result)) {
        firstOpen ??= phase;
        finished.delete(id);
        if (result && madeCall(result)) inFlight.set(id, result);
      }
    }
  }
}

function wasInterrupted({ status, skip_reason, started_at }: TestResult): boolean {
  return status === 'skip' && (skip_reason === INTERRUPTED || started_at !== undefined);
}

function cleanedUp({ id }: Phase): UatError {
  return new UatError('CANNOT_RESUME', 'Cleanup has run since this run stopped, so what its tests need may be gone.', {
    suggestion: `Start a new run. With --resume-from ${id} it runs only the remaining phases and what they build on.`,
  });
}
