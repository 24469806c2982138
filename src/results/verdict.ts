import { count } from '../core/text.js';
import type { RunResults, Status, TestResult } from './types.js';

/** Whether to ship. `PARTIAL`: something could not be run or decided. */
export type Verdict = 'PASS' | 'FAIL' | 'PARTIAL';

export interface Judgement {
  verdict: Verdict;
  exitCode: 0 | 1 | 3 | 130;
  /** Why it is not PASS, a clause each. */
  reasons: string[];
}

export function testsOf(results: Pick<RunResults, 'phases'>): TestResult[] {
  return results.phases.flatMap((phase) => phase.tests);
}

export function isKnownFailure({ status, known_failure }: Pick<TestResult, 'status' | 'known_failure'>): boolean {
  return status === 'fail' && known_failure !== undefined;
}

/** Whether results lack tests that their plan has: they are a subset, or were cut short. */
export function isPartOfPlan({ plan_tests, incomplete }: RunResults['metadata']): boolean {
  return plan_tests !== undefined || incomplete !== undefined;
}

/** The verdict comes from the tests themselves, never from a summary that may be stale. */
export function judgeRun(results: RunResults, unmetGates: readonly string[] = []): Judgement {
  const tests = testsOf(results);
  const having = (status: Status) => tests.filter((test) => test.status === status).length;
  const { interrupted, dry_run, error, incomplete } = results.metadata;
  const { tested, total, untested = [] } = results.summary.tool_coverage;
  const blocked = untested.filter((tool) => tool.blocked).length;
  const [failed, errors, skipped] = [
    having('fail') - tests.filter(isKnownFailure).length,
    having('error'),
    having('skip'),
  ];
  const reasons = [
    interrupted && 'the run was interrupted',
    dry_run && 'a dry run calls no tool',
    error,
    incomplete && 'the results are incomplete',
    failed > 0 && `${count(failed, 'test')} failed`,
    errors > 0 && `${count(errors, 'test')} could not be carried out or decided`,
    skipped > 0 && !dry_run && `${count(skipped, 'test was', 'tests were')} skipped`,
    blocked > 0 && `no working call was found for ${count(blocked, 'tool')}`,
    tests.length === 0 && 'no test ran',
    ...unmetGates,
  ].filter((reason) => typeof reason === 'string');
  if (reasons.length === 0 && tested === 0 && total !== 0) reasons.push('no tool was tested');
  if (interrupted) return { verdict: 'PARTIAL', exitCode: 130, reasons };
  if (failed > 0) return { verdict: 'FAIL', exitCode: 1, reasons };
  return reasons.length > 0 ? { verdict: 'PARTIAL', exitCode: 3, reasons } : { verdict: 'PASS', exitCode: 0, reasons };
}
