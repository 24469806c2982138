import type { Comparison, TestChange } from '../results/analysis/comparison.js';
import { STATUS_WORDS } from './wording.js';

// What every format tells of a comparison: the findings first, and then the tests that those do not account for.

export const findingChanges = ({ new_findings, fixed_findings }: Comparison) =>
  [
    { label: 'new', status: 'fail', findings: new_findings },
    { label: 'fixed', status: 'pass', findings: fixed_findings },
  ] as const;

export function testChanges({ new_findings, fixed_findings, regressions, fixed, changed, added, removed }: Comparison) {
  // A fault that both runs have may still reach more tests, or fewer.
  const turned = [...(new_findings.length > 0 ? [] : regressions), ...(fixed_findings.length > 0 ? [] : fixed)];
  return [
    { label: 'changed', status: 'error', tests: [...turned, ...changed] },
    { label: 'added', status: 'skip', tests: added },
    { label: 'removed', status: 'skip', tests: removed },
  ] as const;
}

/** `passed → failed`. */
export function transition({ before, after }: TestChange): string {
  return [before, after].flatMap((status) => (status ? STATUS_WORDS[status] : [])).join(' → ');
}
