import { code, inline } from '../../core/markdown/write.js';
import { andMore, count, oneLine } from '../../core/text.js';
import { findingChanges } from '../../report/sections/changes.js';
import { trends } from '../../report/trends.js';
import type { ReportData } from '../../report/types.js';
import * as say from '../../report/wording.js';

const MOST = 5;

const ADVICE = {
  PASS: 'Go ahead with the release.',
  FAIL: 'Hold the release until the problems above are fixed or accepted.',
  PARTIAL: 'Run what is missing before you decide.',
};

/** A report on one page of Markdown, for people who will not read the tests. */
export function briefingOf(report: ReportData): string {
  const { title, verdict, summary, causes, comparison, history, run } = report;
  const list = (items: string[]) =>
    [...items.slice(0, MOST), ...andMore(items, MOST)].map((item) => `- ${item}`).join('\n');
  const changes = (comparison ? findingChanges(comparison) : []).flatMap(({ label, findings }) =>
    findings.map(({ title }) => `${inline(oneLine(title))} (${label})`),
  );
  const figures = [
    summary.total_tests,
    summary.pass,
    summary.fail,
    summary.skip + summary.error,
    `${summary.pass_rate}%`,
    say.duration(summary.duration_ms),
  ];
  const sections: [string, string | undefined][] = [
    [
      'Figures',
      `| Tests | Passed | Failed | Not decided | Pass rate | Time |\n| --- | --- | --- | --- | --- | --- |\n| ${figures.join(' | ')} |`,
    ],
    [
      'Main problems',
      list(
        causes.map(
          (cause) =>
            `**${inline(cause.name)}** (${count(cause.count, 'test')}${cause.known ? ', known' : ''}). ${inline(cause.likely_cause)}`,
        ),
      ),
    ],
    ['Since the baseline', comparison && (list(changes) || 'No finding is new, and none was fixed.')],
    [
      `Trends over ${count(history?.runs.length ?? 0, 'run')}`,
      history && list(trends(history).map(({ label, bars, span }) => `${label}: ${span} ${code(bars)}`)),
    ],
    [
      'Unreliable tests',
      list((history?.flaky ?? []).map((test) => `${inline(oneLine(test.name))} ${say.flakiness(test)}`)),
    ],
    ['Recommendation', ADVICE[verdict]],
  ];
  return `${[
    `# Test summary: ${inline(oneLine(title))}`,
    `**${verdict}**, ${inline(say.timestamp(run.started_at))}`,
    inline(report.executive_summary.join(' ')),
    ...say.commentaryParagraphs(report).map(inline),
    ...sections.flatMap(([heading, body]) => (body ? [`## ${heading}`, body] : [])),
  ].join('\n\n')}\n`;
}
