import { digest } from '../core/digest.js';
import type { TestResult } from '../results/types.js';
import { withoutSecrets, withoutValues } from './identity.js';

/** What a failure looked like, without what changes from run to run. Unlike its identity, it has the actual values. */
export function appearanceOf(test: TestResult, runId = ''): string {
  const seen = (test.criteria_results ?? []).map(({ met, actual = '' }) => (met === false ? actual : ''));
  // A longer text is a reply that was cut, or a list that grows.
  const steady = seen.filter((text) => text.length < 200).map((text) => blurred(withoutSecrets(text), test, runId));
  return [...new Set(steady)].join('\n');
}

/**
 * A looser identity for a failure that is known by its message. A generated id need not have a digit, so every long
 * word is left out.
 */
export function likenessOf(test: TestResult, runId = ''): string | undefined {
  const { tool, failure_kind, error_details = '' } = test;
  if (failure_kind !== 'unexpected_error' && failure_kind !== 'internal_error') return undefined;
  const message = blurred(error_details.replace(/^[^:]*: /, ''), test, runId);
  // With too few words left, any two messages would be alike.
  const isTelling = (message.match(/\p{L}+/gu)?.length ?? 0) >= 3;
  return isTelling ? digest([tool, failure_kind, message]) : undefined;
}

function blurred(text: string, test: TestResult, runId: string): string {
  return withoutValues(text, test, runId).replace(/[\w-]{8,}/g, '#');
}
