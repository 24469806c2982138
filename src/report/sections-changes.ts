import { count } from '../core/text.js';
import { type Block, codeSpan, type Line, listOf, named, someOf, statusSpan, tableOf } from './outline.js';
import type { ReportData } from './types.js';
import * as say from './wording.js';

// The sections on what the failures have in common, and on how this run differs from earlier ones.

export function changes({ comparison }: ReportData): Block[] {
  if (!comparison) return [];
  const { server_name, started_at, verdict } = comparison.baseline;
  const tests = say.CHANGES.flatMap(({ key, label, status }) =>
    comparison[key].map((test) => [[statusSpan(status, label)], named(test), [say.transition(test)]]),
  );
  const tools: Line[][] = [
    ...comparison.tools
      .flatMap(say.toolChangeLines)
      .map(({ text, breaking }) => [[breaking ? 'breaking' : 'compatible'], [text]]),
    ...comparison.slower.map((tool) => [['slower'], [say.slowdown(tool)]]),
  ];
  const line = [`The baseline is ${server_name} at ${say.timestamp(started_at)}, whose verdict was ${verdict}.`];
  if (tests.length + tools.length === 0) line.push('Nothing has changed.');
  return [
    { kind: 'paragraph', line },
    ...tableOf(['Change', 'Test', 'Status'], tests),
    ...tableOf(['Change', 'Tool'], tools),
  ];
}

export function nowPassing({ now_passing }: ReportData): Block[] {
  return listOf(now_passing.map(({ test = '' }) => [`${test}; remove it from the list`]));
}

export function causes(report: ReportData): Block[] {
  return report.causes.map(({ name, count: amount, severity, known, likely_cause, what_to_try, tests }) => ({
    kind: 'card',
    title: [name, `(${[count(amount, 'test'), severity, known && 'known'].filter(Boolean).join(', ')})`],
    blocks: [{ kind: 'paragraph', line: [likely_cause, what_to_try] }, ...listOf(someOf(tests))],
  }));
}

export function history({ history }: ReportData): Block[] {
  if (!history) return [];
  const trends = say.trends(history).map(({ label, bars, span }) => [[label], [codeSpan(bars)], [span]]);
  const flaky = history.flaky.map((test) => [named(test), [say.flakiness(test)]]);
  return [
    ...tableOf(['Trend', `Last ${count(Math.min(30, history.runs.length), 'run')}`, 'First → last'], trends),
    ...tableOf(['Flaky test', 'Rate'], flaky),
  ];
}
