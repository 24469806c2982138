import { EXIT } from '../core/exit-codes.js';
import { allOf, groupBy } from '../core/lists.js';
import { count, oneLine } from '../core/text.js';
import { UNREAD_RESOURCE } from '../plan/types.js';
import { partsOf } from './parts.js';
import type { RunResults, Status, TestResult } from './types.js';

/** Whether to ship. `PARTIAL`: something could not be run or decided. */
export type Verdict = 'PASS' | 'FAIL' | 'PARTIAL';

export interface Judgement {
  verdict: Verdict;
  exitCode: 0 | 1 | 3 | 130;
  /** Why it is not PASS, a clause each. */
  reasons: string[];
}

export const NO_TEST = 'no test ran';
const NO_TOOL = 'no tool was tested';
const MOST_NAMED = 3;

/** Why a tool is untested that the server has gained since the planner wrote the plan. */
export const NEW_TOOL = {
  reason: 'the server has gained it since the plan was written',
  fix: 'mcp-uat plan --update <plan> -- <server command>, or list it under "untested" in the plan',
};

export const isNewTool = ({ reason }: { reason: string }) => reason === NEW_TOOL.reason;

/** `1 new tool is not in the plan: export_notes`, if there are any. */
export function newToolsClause(tools: readonly string[]): string | undefined {
  const names = tools
    .slice(0, MOST_NAMED)
    .map((tool) => oneLine(tool, 60))
    .join(', ');
  const clause = `${count(tools.length, 'new tool is', 'new tools are')} not in the plan: ${names}`;
  return tools.length > 0 ? `${clause}${tools.length > MOST_NAMED ? ', …' : ''} (run plan --update)` : undefined;
}

export function testsOf<Test = TestResult>({ phases }: { phases: readonly { tests: readonly Test[] }[] }): Test[] {
  return allOf(phases, (phase) => phase.tests);
}

const WORST_FIRST: Status[] = ['fail', 'error', 'skip', 'pass'];

/** The status that several tests or calls have together. */
export function worstStatus(parts: readonly { status: Status }[]): Status | undefined {
  return WORST_FIRST.find((worst) => parts.some(({ status }) => status === worst));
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
  return results.runs ? judgeMerged(results, unmetGates) : judgeOne(results, unmetGates);
}

/** The worst of the runs. Each is judged alone, so that one with nothing to show is not lost among the others' tests. */
function judgeMerged(merged: RunResults, unmetGates: readonly string[]): Judgement {
  const flaws = partsOf(merged).flatMap(({ name, results }) => {
    const { interrupted, dry_run, error, incomplete } = results.metadata;
    const { reasons } = judgeOne(results, []);
    const flaw =
      (interrupted && 'interrupted') ||
      (error !== undefined && 'not carried out') ||
      (dry_run && 'a dry run') ||
      (incomplete !== undefined && 'incomplete') ||
      reasons.find((reason) => reason === NO_TEST || reason === NO_TOOL);
    return flaw ? { name, flaw } : [];
  });
  const clauses = [...groupBy(flaws, ({ flaw }) => flaw)].map(([flaw, runs]) => {
    const names = runs.length > MOST_NAMED ? count(runs.length, 'run') : runs.map(({ name }) => name).join(', ');
    return `${flaw}: ${names}`;
  });
  // The clauses say which runs had an error.
  const hasError = merged.runs?.some(({ metadata }) => metadata.error !== undefined);
  const metadata = { ...merged.metadata, error: hasError ? undefined : merged.metadata.error };
  return judgeOne({ ...merged, metadata }, [...clauses, ...unmetGates]);
}

function judgeOne(results: RunResults, unmetGates: readonly string[]): Judgement {
  const tests = testsOf(results);
  const having = (status: Status) => tests.filter((test) => test.status === status).length;
  const { interrupted, dry_run, error, incomplete } = results.metadata;
  const { tested, total, untested = [] } = results.summary.tool_coverage;
  const called = new Set(results.warnings?.length ? tests.map(({ tool }) => tool) : []);
  const unread = (results.warnings ?? []).flatMap(({ code, tool = '' }) =>
    code === UNREAD_RESOURCE && called.has(tool) ? tool : [],
  );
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
    newToolsClause(untested.filter(isNewTool).map(({ tool }) => tool)),
    failed > 0 && `${count(failed, 'test')} failed`,
    errors > 0 && `${count(errors, 'test')} could not be carried out or decided`,
    skipped > 0 && !dry_run && `${count(skipped, 'test was', 'tests were')} skipped`,
    blocked > 0 && `no working call was found for ${count(blocked, 'tool')}`,
    unread.length > 0 && `what ${unread.slice(0, 3).join(', ')} made was never read back`,
    tests.length === 0 && NO_TEST,
    ...unmetGates,
  ].filter((reason) => typeof reason === 'string');
  if (reasons.length === 0 && tested === 0 && total !== 0) reasons.push(NO_TOOL);
  if (interrupted) return { verdict: 'PARTIAL', exitCode: EXIT.interrupted, reasons };
  if (failed > 0) return { verdict: 'FAIL', exitCode: EXIT.failed, reasons };
  return reasons.length > 0
    ? { verdict: 'PARTIAL', exitCode: EXIT.undecided, reasons }
    : { verdict: 'PASS', exitCode: EXIT.passed, reasons };
}
