import type { Severity, TestCase } from '../../plan/types.js';
import type { Ruling } from './judge.js';

/** How bad a failure is. */
export function severityOf(test: TestCase, { failure, refused }: Pick<Ruling, 'failure' | 'refused'>): Severity {
  if (test.severity) return test.severity;
  if (failure === 'crash' || test.critical) return 'critical';
  if (failure === 'timeout') return 'medium';
  // An internal error counts as a clumsy refusal only where the input was bad.
  const broke = failure === 'output_schema' || (failure === 'internal_error' && test.mode === 'edge_case');
  if (failure === 'unflagged_error') return 'low';
  if (refused && !broke) return 'low';
  return test.mode === 'edge_case' && failure !== 'accepted_bad_input' ? 'medium' : 'high';
}
