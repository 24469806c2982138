import type { Relations } from '../../plan/relations.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';

/** Runs tests again on records of their own. */
export interface Replayer {
  relations: Relations;
  /** The earlier tests that bear on a failure, in order. */
  before(failure: TestResult): string[];
  /** Whether these tests can be run again with no harm, and cleaned up after. */
  mayRepeat(tests: readonly TestCase[]): boolean;
  /** Whether a test is known to change nothing. */
  onlyReads(test: TestCase): boolean;
  /** The arguments of a test that its tool's schema does not require. */
  optionalIn(test: TestCase): string[];
  /** Whether a replay has left a record behind. */
  hasLeft(): boolean;
  /** Their results, or nothing once the budget is spent or too many replays have left records behind. */
  run(tests: readonly TestCase[]): Promise<TestResult[] | undefined>;
}

/** The results of these tests, if the failure came again. */
export type Attempt = (tests: readonly TestCase[]) => Promise<TestResult[] | undefined>;
