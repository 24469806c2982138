import { count, oneLine } from '../../core/text.js';
import { countStatuses, coverageOf } from '../../results/analysis/coverage.js';
import { partsOf } from '../../results/parts.js';
import type { RunResults } from '../../results/types.js';
import { isKnownFailure, judgeRun, NO_TEST, testsOf } from '../../results/verdict.js';
import type { ReportData, ReportRun } from '../types.js';
import { VERDICT_STATUS } from '../wording.js';
import { type Block, codeSpan, type Line, marked, marks, tableOf } from './outline.js';

const WORST_FIRST = ['FAIL', 'PARTIAL', 'PASS'];

/** The table that leads a report on merged results, the worst first. `gates` are those that each server has not met. */
export function runsOf(merged: RunResults, gates: ReadonlyMap<string, string[]>): ReportRun[] {
  const rows = partsOf(merged).map(({ name, server, results }): ReportRun => {
    const tests = testsOf(results);
    const { verdict, reasons } = judgeRun(results, gates.get(server));
    const { tested, total, percentage } = coverageOf(results);
    const known_failures = tests.filter(isKnownFailure).length;
    const summary = { total_tests: tests.length, ...countStatuses(tests), known_failures };
    return { name, server, verdict, reasons, summary, coverage: { tested, total, percentage } };
  });
  return rows.sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
}

export function runs({ runs = [] }: ReportData): Block[] {
  const rows = runs.map((run): Line[] => [
    [marked(VERDICT_STATUS[run.verdict], run.verdict)],
    [codeSpan(run.name)],
    marks(run.summary),
    [run.coverage.total > 0 ? `${run.coverage.tested} of ${run.coverage.total} tools` : ''],
    [runNote(run)],
  ]);
  return tableOf(['Verdict', 'Run', 'Tests', 'Tested', 'Note'], rows, { prose: ['Note'] });
}

/** What a run's counts do not show. */
function runNote({ reasons, summary: { known_failures } }: ReportRun): string {
  const known = known_failures > 0 ? [count(known_failures, 'known failure')] : [];
  const isCount = (reason: string, i: number) => /^[\d,]+ tests? /.test(reason) || (i > 0 && reason === NO_TEST);
  return oneLine([...reasons.filter((reason, i) => !isCount(reason, i)), ...known].join('; '), 1000);
}
