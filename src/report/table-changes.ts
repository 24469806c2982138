import { count, oneLine } from '../core/text.js';
import { aligned, fact, hanging, MOST, type Screen, some } from './terminal.js';
import type { ReportData } from './types.js';
import * as say from './wording.js';

// The terminal's sections on what the failures have in common, and on how this run differs from earlier ones.

export function causes(report: ReportData, screen: Screen): string[] {
  const open = report.causes.filter(({ known }) => !known);
  return some(open, MOST.causes, screen, ({ name, count: amount, likely_cause, what_to_try }) => [
    ...hanging('  ', `${name} (${count(amount, 'test')})`, screen.width),
    ...fact('likely', likely_cause, screen),
    ...fact('try', what_to_try, screen),
  ]);
}

export function nowPassing({ now_passing }: ReportData, screen: Screen): string[] {
  return some(now_passing, MOST.entries, screen, ({ test }) =>
    hanging(`  ${screen.paint('pass', say.MARKS.pass)} `, `${test}; remove it from the list`, screen.width),
  );
}

export function changes({ comparison }: ReportData, screen: Screen): string[] {
  if (!comparison) return [];
  const line = (style: Parameters<Screen['paint']>[0], label: string, text: string) =>
    hanging(`  ${screen.paint(style, label.padEnd(11))}`, text, screen.width);
  const tools = comparison.tools.flatMap(say.toolChangeLines).sort((a, b) => Number(b.breaking) - Number(a.breaking));
  const lines = [
    ...say.CHANGES.flatMap(({ key, label, status }) =>
      some(comparison[key], status === 'skip' ? MOST.names : MOST.rows, screen, (test) => {
        const detail = status === 'pass' || status === 'fail' ? '' : ` (${say.transition(test)})`;
        return line(status, label, `${test.id}  ${test.name}${detail}`);
      }),
    ),
    ...some(tools, MOST.failures, screen, ({ text, breaking }) =>
      breaking ? line('fail', 'breaking', text) : line('dim', 'tool', text),
    ),
    ...some(comparison.slower, MOST.entries, screen, (tool) => line('error', 'slower', say.slowdown(tool))),
  ];
  return lines.length > 0 ? lines : ['  Nothing has changed.'];
}

export function history({ history }: ReportData, screen: Screen): string[] {
  if (!history) return [];
  return [
    ...aligned(say.trends(history).map(({ label, bars, span }) => [screen.paint('dim', label), bars, span])),
    ...some(history.flaky, MOST.entries, screen, (test) =>
      hanging(
        `  ${screen.paint('error', 'flaky'.padEnd(11))}`,
        `${test.id}  ${oneLine(test.name)}: ${say.flakiness(test)}`,
        screen.width,
      ),
    ),
  ];
}
