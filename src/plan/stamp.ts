import { digest } from '../core/digest.js';
import type { TestCase } from './types.js';

/** The mark of a generated test. It stops fitting when a person edits the call, which is then theirs. */
export function stampOf({
  tool,
  parameters,
  together = [],
}: Pick<TestCase, 'tool' | 'parameters' | 'together'>): string {
  return `g${digest([tool, parameters, together]).slice(0, 6)}`;
}

/** The rest of the mark. It stops fitting when a person edits what the test expects, and the call is still guarded. */
export const sealOf = ({ pass_criteria, warn_criteria = [] }: TestCase) =>
  `-${digest([pass_criteria, warn_criteria]).slice(0, 3)}`;

export const isGenerated = (test: TestCase) =>
  test.generated !== undefined && test.generated.split('-')[0] === stampOf(test);

/** Whether a test is as the planner wrote it, so that a later plan may replace it. */
export const isUntouched = (test: TestCase) => test.generated === `${stampOf(test)}${sealOf(test)}`;
