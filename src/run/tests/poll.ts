import { pause } from '../../core/time.js';
import { INTERRUPTED } from '../../mcp/outcome.js';
import type { TestCase, Warning } from '../../plan/types.js';
import type { PlannedCall } from '../driver.js';
import type { Permissions } from '../guard/permissions.js';
import { accessOf } from '../guard/permissions.js';
import type { Ruling } from './judge.js';

/** Failures that time can mend. A crash or a broken reply is not waited out. */
const NOT_YET: readonly Ruling['failure'][] = ['criteria', 'unexpected_error', 'accepted_bad_input'];

/** Repeats an attempt until its criteria hold or the time is up, and gives the last one. */
export async function poll<T extends Ruling>(
  attempt: () => Promise<T[]>,
  { timeout_ms = 30_000, interval_ms = 500 }: NonNullable<TestCase['poll']>,
  signal?: AbortSignal,
): Promise<{ steps: T[]; retries?: number }> {
  const deadline = performance.now() + timeout_ms;
  for (let retries = 0; ; retries++) {
    const steps = await attempt();
    const waiting = steps.filter(({ status, failure }) => status === 'fail' && NOT_YET.includes(failure));
    const left = deadline - performance.now();
    if (waiting.length === 0) return { steps, retries };
    if (left <= 0) {
      for (const step of waiting)
        step.details = `${step.details}\nIt was still so after ${retries + 1} calls in ${timeout_ms} ms.`;
      return { steps, retries };
    }
    await pause(Math.min(interval_ms, left), signal);
    // The server had not had its time, so an interrupted wait is no failure.
    if (signal?.aborted) {
      return {
        steps: steps.map((step) => ({
          ...step,
          status: 'skip',
          failure: undefined,
          details: INTERRUPTED,
        })),
        retries,
      };
    }
  }
}

/** A warning for each polled tool that says that it writes. */
export function repeatedWrites({ id }: TestCase, calls: readonly PlannedCall[], permissions: Permissions): Warning[] {
  return calls
    .filter(({ tool }) => accessOf(tool, permissions) === 'writes')
    .map(({ tool: { name } }) => ({
      code: 'repeated_write',
      message: `${id} polls ${name}, which says that it writes, so the write was repeated. Poll a tool that only reads.`,
      tool: name,
      test_id: id,
    }));
}
