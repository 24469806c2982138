import { compact } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { oneLine } from '../core/text.js';
import { SEVERITIES, type Severity } from '../plan/types.js';
import { explain } from './cause-rules.js';
import type { RunResults, TestResult } from './types.js';
import { isKnownFailure, testsOf } from './verdict.js';

/** Failures that probably have one explanation, found by rule. */
export interface Cause {
  name: string;
  /** How many tests failed for it. */
  count: number;
  severity?: Severity;
  likely_cause: string;
  what_to_try: string;
  /** All its failures are known ones. */
  known?: boolean;
  /** The ids of its entries in the report's `failures`. */
  failures: string[];
  tests: Pick<TestResult, 'id' | 'name' | 'tool'>[];
}

/**
 * Clusters distinct failures, each given as its tests with the first to fail in front. The clusters keep the order of
 * their first members.
 */
export function causesOf(failures: readonly [TestResult, ...TestResult[]][], results: RunResults): Cause[] {
  const toolOf = new Map(testsOf(results).map(({ id, tool }) => [id, tool]));
  const why = (test: TestResult) => explain(test, results.metadata.run_id ?? '', toolOf.get(test.after?.at(-1) ?? ''));
  const explained = failures.map((tests) => ({ tests, known: tests.every(isKnownFailure), ...why(tests[0]) }));
  return [...groupBy(explained, ({ key, known }) => `${known} ${key}`).values()].map((members) => {
    const { name, likely_cause, what_to_try, known } = members[0];
    const tests = members.flatMap((member) => member.tests);
    return compact({
      name: oneLine(name, 160),
      count: tests.length,
      severity: SEVERITIES.find((level) => tests.some(({ severity }) => severity === level)),
      likely_cause: oneLine(likely_cause, 600),
      what_to_try: oneLine(what_to_try, 600),
      known: known || undefined,
      failures: members.map((member) => member.tests[0].id),
      tests: tests.map(({ id, name, tool }) => ({ id, name, tool })),
    });
  });
}
