import { historyOf } from '../../results/analysis/history.js';
import type { RunResults } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';

export interface Flaky {
  /** Its id in the last run. */
  test: string;
  name: string;
  /** From 0 to 1. */
  failure_rate: number;
  runs: number;
  failures: number;
  /** What it said when it failed, the latest first. */
  messages: string[];
}

/** The tests of the last run that come and go: between runs, or between the retries of one. */
export function flakyTests(runs: readonly RunResults[]): Flaky[] {
  const last = runs.at(-1);
  if (!last) return [];
  const across = new Map(historyOf(last, runs).flaky.map((test) => [test.id, test]));
  const all = runs
    .toReversed()
    .flatMap(testsOf)
    .filter(({ error_details }) => error_details);
  const flaky = testsOf(last).flatMap(({ id, name, tool, trials }): Flaky | [] => {
    const retried =
      trials && trials.passed > 0 && trials.passed < trials.total
        ? { runs: trials.total, failures: trials.total - trials.passed }
        : undefined;
    const counts = across.get(id) ?? retried;
    if (!counts) return [];
    const messages = all.flatMap((test) =>
      test.name === name && test.tool === tool ? (test.error_details ?? []) : [],
    );
    const failure_rate = Math.round((counts.failures / counts.runs) * 1000) / 1000;
    return { test: id, name, failure_rate, runs: counts.runs, failures: counts.failures, messages };
  });
  return flaky.sort((a, b) => b.failure_rate - a.failure_rate);
}
