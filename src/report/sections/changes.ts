import { count, oneLine } from '../../core/text.js';
import { findingChanges, testChanges, transition } from '../changes.js';
import type { ReportData } from '../types.js';
import * as say from '../wording.js';
import { type Block, codeSpan, type Line, listOf, marked, named, statusSpan, tableOf, type View } from './outline.js';

// The sections on how this run differs from earlier ones.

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
    return tests.map((test) => [kind, [...named(test), `(${transition(test)})`]]);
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

export function nowPassing({ now_passing }: ReportData): Block[] {
  return listOf(
    now_passing.map(({ test, fingerprint }) => [marked('pass', ''), `${test ?? fingerprint}; remove it from the list`]),
  );
}

export function history({ history }: ReportData): Block[] {
  if (!history) return [];
  const trends = say.trends(history).map(({ label, bars, span }) => [[label], [codeSpan(bars)], [span]]);
  const flaky = history.flaky.map((test) => [[statusSpan('error', 'flaky'), ...named(test)], [say.flakiness(test)]]);
  return [
    ...tableOf(['Trend', `Last ${count(Math.min(30, history.runs.length), 'run')}`, 'First → last'], trends),
    ...tableOf(['Test', 'Rate'], flaky),
  ];
}
