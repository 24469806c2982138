import { count, oneLine } from '../../core/text.js';
import type { Comparison, TestChange } from '../../results/analysis/comparison.js';
import { trends } from '../trends.js';
import type { ReportData } from '../types.js';
import * as say from '../wording.js';
import { type Block, codeSpan, type Line, listOf, marked, named, statusSpan, tableOf, type View } from './outline.js';

// The sections on how this run differs from earlier ones.

/** The findings first, and then the tests that those do not account for. */
export function changes({ comparison }: ReportData, { brief }: View): Block[] {
  if (!comparison) return [];
  const { server_name, started_at, verdict } = comparison.baseline;
  const findings = findingChanges(comparison).flatMap(({ label, status, findings }) =>
    findings.map(({ title, severity }): Line[] => [[statusSpan(status, label)], [oneLine(title), `(${severity})`]]),
  );
  const tests = testChanges(comparison).flatMap(({ label, status, tests }): Line[][] => {
    const kind = [statusSpan(status, label)];
    // A new plan adds and removes hundreds, which would bury what broke.
    if (brief && status === 'skip' && tests.length > 3) return [[kind, [count(tests.length, 'test')]]];
    // A test that was removed has no place to link to.
    const nameOf = (test: TestChange) => (test.after ? named(test) : [codeSpan(test.id), oneLine(test.name)]);
    return tests.map((test) => [kind, [...nameOf(test), `(${transition(test)})`]]);
  });
  const tools: Line[][] = [
    ...comparison.tools
      .flatMap(say.toolChangeLines)
      .sort((a, b) => Number(b.breaking) - Number(a.breaking))
      .map(({ text, breaking }) => [[breaking ? statusSpan('fail', 'breaking') : 'compatible'], [text]]),
    ...comparison.slower.map((tool) => [[statusSpan('error', 'slower')], [say.slowdown(tool)]]),
  ];
  const line = [`The baseline is ${server_name} at ${say.timestamp(started_at)}, whose verdict was ${verdict}.`];
  const tables = Object.entries({ Finding: findings, Test: tests, Tool: tools }).flatMap(([subject, rows]) =>
    tableOf(['Change', subject], rows),
  );
  if (tables.length === 0) line.push('Nothing has changed.');
  return [{ kind: 'paragraph', line }, ...tables];
}

export const findingChanges = ({ new_findings, fixed_findings }: Comparison) =>
  [
    { label: 'new', status: 'fail', findings: new_findings },
    { label: 'fixed', status: 'pass', findings: fixed_findings },
  ] as const;

function testChanges({ new_findings, fixed_findings, regressions, fixed, changed, added, removed }: Comparison) {
  // A fault that both runs have may still reach more tests, or fewer.
  const turned = [...(new_findings.length > 0 ? [] : regressions), ...(fixed_findings.length > 0 ? [] : fixed)];
  return [
    { label: 'changed', status: 'error', tests: [...turned, ...changed] },
    { label: 'added', status: 'skip', tests: added },
    { label: 'removed', status: 'skip', tests: removed },
  ] as const;
}

/** `passed → failed`. */
function transition({ before, after }: TestChange): string {
  return [before, after].flatMap((status) => (status ? say.STATUS_WORDS[status] : [])).join(' → ');
}

export function nowPassing({ now_passing }: ReportData): Block[] {
  return listOf(
    now_passing.map(({ test, fingerprint }) => [marked('pass', ''), `${test ?? fingerprint}; remove it from the list`]),
  );
}

/** A page draws the trends as charts, and has room for each run of a flaky test. */
export function history({ history }: ReportData, { page }: View): Block[] {
  if (!history) return [];
  const bars = page ? [] : trends(history).map(({ label, bars, span }) => [[label], [codeSpan(bars)], [span]]);
  const flaky = history.flaky.map((test) => [
    [statusSpan('error', 'flaky'), ...named(test)],
    [say.flakiness(test)],
    page ? test.statuses.slice(-20).map((status) => marked(status ?? 'skip', '')) : [],
  ]);
  return [
    ...tableOf(['Trend', `Last ${count(Math.min(30, history.runs.length), 'run')}`, 'First → last'], bars),
    ...tableOf(['Test', 'Rate', 'Oldest to newest'], flaky),
  ];
}
