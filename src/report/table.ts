import { preview } from '../core/json-text.js';
import { count, oneLine } from '../core/text.js';
import { lastWords } from '../findings/identity.js';
import type { Counts, TestResult } from '../results/types.js';
import type { RenderOptions } from './renderers.js';
import { runNote, runTools } from './runs.js';
import { causes, changes, history, nowPassing } from './table-changes.js';
import { aligned, fact, hanging, MOST, type Paint, painter, type Screen, some, widthOf } from './terminal.js';
import type { Failure, ReportData, TestGroup } from './types.js';
import * as say from './wording.js';

export { type Paint, painter };

/** The eye rests at the bottom of a terminal, so what matters most comes last. */
const SECTIONS: [title: string, lines: (report: ReportData, screen: Screen) => string[]][] = [
  ['Runs', runs],
  // The phases of many runs would bury their table.
  ['Phases', (report, screen) => (report.runs ? [] : phases(report, screen))],
  ['Coverage', coverage],
  ['Resources and prompts', offerings],
  ['Untested tools', untested],
  ['Warnings', warnings],
  ['Restarts', restarts],
  ['Left behind', leftBehind],
  ['Repeated tests', repeated],
  ['History', history],
  ['Skipped', (report, screen) => reasons(report.skipped, 'skip', screen)],
  ['Could not be carried out or decided', (report, screen) => reasons(report.errors, 'error', screen)],
  ['Fixed issues', fixedIssues],
  ['Failures', failures],
  ['Likely causes', causes],
  ['Known failures that now pass', nowPassing],
  ['Changes since the baseline', changes],
  ['Commentary', (report, { width }) => say.commentaryParagraphs(report).flatMap((text) => hanging('  ', text, width))],
  ['Model', modelUse],
  ['Incomplete results', ({ run }, { width }) => (run.incomplete ? hanging('  ', run.incomplete, width) : [])],
];

/** The report for a terminal. Its last line is the verdict. */
export function renderTable(report: ReportData, options: RenderOptions): string {
  const paint = painter(options.color);
  const screen = { paint, width: Math.max(40, Math.min(options.width || 100, 120)) };
  const { run, verdict } = report;
  const about = `${run.execution_mode} mode, ${oneLine(say.timestamp(run.started_at))}`;
  const heading = `${paint('bold', oneLine(report.title))}  ${paint('dim', about)}`;
  const sections = SECTIONS.flatMap(([title, build]) => {
    const lines = build(report, screen);
    return lines.length > 0 ? [paint('bold', title), ...lines].join('\n') : [];
  });
  const verdictLine = `${paint('bold', paint(say.VERDICT_STATUS[verdict], verdict))}  ${say.verdictDetail(report)}`;
  const news = [say.newTools(report) ?? []]
    .flat()
    .map((text) => hanging(`${paint('error', '!')} `, text, screen.width).join('\n'));
  return `${[heading, ...news, ...sections, `${totals(report, screen)}\n${verdictLine}`].join('\n\n')}\n`;
}

/** A test on one line, with its severity if it failed and else its time: `✓ P01-002  create_note works   12 ms`. */
export function testLine(
  test: Pick<TestResult, 'id' | 'name' | 'status' | 'severity' | 'duration_ms'>,
  { color, width = 100 }: Pick<RenderOptions, 'color' | 'width'> = {},
): string {
  return headline(test, { paint: painter(color), width });
}

function headline({ id, name, status, severity, duration_ms }: Parameters<typeof testLine>[0], screen: Screen): string {
  const { paint, width } = screen;
  const time = duration_ms === undefined || status === 'skip' ? '' : paint('dim', say.duration(duration_ms));
  const note = status === 'fail' && severity ? paint('fail', severity) : time;
  const lead = `${paint(status, say.MARKS[status])} ${oneLine(id, 100)}  `;
  const start = lead + oneLine(name, Math.max(20, width - widthOf(lead + note) - 2));
  return note ? start + ' '.repeat(Math.max(2, Math.min(width, 80) - widthOf(start + note))) + note : start;
}

function runs({ runs = [] }: ReportData, screen: Screen): string[] {
  const rows = runs.map((run) => {
    const status = say.VERDICT_STATUS[run.verdict];
    const tools = runTools(run) && `${runTools(run)} tools`;
    const verdict = screen.paint(status, `${say.MARKS[status]} ${run.verdict}`);
    return [verdict, oneLine(run.name, 70), outcomes(run.summary, screen), tools];
  });
  const lines = aligned(rows);
  return runs.flatMap((run, i) => [
    lines[i] ?? '',
    ...(runNote(run) ? hanging('      ', runNote(run), screen.width) : []),
  ]);
}

function phases(report: ReportData, screen: Screen): string[] {
  const { paint } = screen;
  const rows = report.phases.map(({ id, name, status, summary, duration_ms }) => [
    `${paint(status, say.MARKS[status])} ${oneLine(id, 40)}`,
    oneLine(name, 40),
    outcomes(summary, screen),
    status === 'skip' && duration_ms === 0 ? '' : paint('dim', say.duration(duration_ms)),
  ]);
  return some(aligned(rows), MOST.rows, screen, (line) => [line]);
}

function coverage({ coverage }: ReportData, screen: Screen): string[] {
  const { paint } = screen;
  const columns = say.matrixColumns(coverage.tools);
  const tools = coverage.tools.filter((tool) => tool.tested);
  if (tools.length > MOST.rows) {
    const rows = coverage.by_category.map(({ category, tested, total }) => [
      oneLine(category, 40),
      `${tested} of ${total} tested`,
    ]);
    return some(aligned(rows), MOST.rows, screen, (line) => [line]);
  }
  const marks = (counts: Counts) =>
    say.tally(counts).map(({ status, amount }) => paint(status, `${say.MARKS[status]} ${amount}`));
  const rows = tools.map((tool, i) => [
    tools[i - 1]?.category === tool.category ? '' : paint('dim', oneLine(tool.category, 24)),
    oneLine(tool.name, 48),
    ...columns.map(({ key }) => marks(tool[key]).join(' ') || paint('dim', '·')),
  ]);
  return rows.length > 0
    ? aligned([['', '', ...columns.map(({ label }) => paint('dim', label.toLowerCase()))], ...rows])
    : [];
}

function offerings(report: ReportData, { width }: Screen): string[] {
  return say.offerings(report).flatMap(({ kind, tested, total, untested }) => {
    const rest = untested.length > 0 ? `; not ${say.firstOf(untested, MOST.names)}` : '';
    return hanging('  ', `${tested} of ${total} ${kind} tested${rest}`, width);
  });
}

function untested({ coverage }: ReportData, screen: Screen): string[] {
  return some(coverage.untested, MOST.rows, screen, ({ tools, reason, fix, blocked }) => [
    ...hanging('  ', say.firstOf(tools, MOST.entries), screen.width),
    ...fact(blocked ? 'blocked' : 'why', reason, screen),
    ...(fix ? fact('fix', fix, screen) : []),
  ]);
}

function warnings(report: ReportData, screen: Screen): string[] {
  return some(say.distinctWarnings(report.warnings), MOST.entries, screen, ({ message, subjects }) => {
    const about = subjects.length > 0 ? ` (${say.firstOf(subjects, MOST.names)})` : '';
    return hanging(`  ${screen.paint('error', '!')} `, message + about, screen.width);
  });
}

function restarts(report: ReportData, screen: Screen): string[] {
  return some(report.restarts, MOST.entries, screen, ({ after_test, reason }) =>
    hanging('  ', after_test ? `after ${after_test}: ${reason}` : reason, screen.width),
  );
}

function leftBehind(report: ReportData, screen: Screen): string[] {
  return some(report.left_behind, MOST.entries, screen, ({ list, handle, created_by }) =>
    hanging('  ', `${list} ${preview(handle)}, created by ${created_by}`, screen.width),
  );
}

function fixedIssues({ issues }: ReportData, screen: Screen): string[] {
  const lines = issues.flatMap(({ issue, action }) =>
    issue && (action === 'closed' || action === 'fixed') ? `${say.issueName(issue)} ${say.ISSUE_STATES[action]}` : [],
  );
  return some(lines, MOST.entries, screen, (line) => hanging('  ', line, screen.width));
}

function repeated({ phases }: ReportData, screen: Screen): string[] {
  const tests = phases.flatMap((phase) => phase.tests);
  const blocks = tests.flatMap((test) =>
    test.trials ? [[headline(test, screen), ...fact('trials', say.passRate(test.trials), screen)]] : [],
  );
  return some(blocks, MOST.entries, screen, (lines) => lines);
}

function modelUse({ summary, commentary, phases }: ReportData): string[] {
  const judged = phases.flatMap((phase) => phase.tests).flatMap((test) => test.judged ?? []).length;
  return [
    judged > 0 ? `  Claude decided ${count(judged, 'criterion', 'criteria')}` : [],
    summary.usage ? `  tests: ${say.spending(summary.usage)}` : [],
    commentary?.usage ? `  commentary: ${say.spending(commentary.usage)}` : [],
  ].flat();
}

function reasons(groups: TestGroup[], status: 'skip' | 'error', screen: Screen): string[] {
  return some(groups, MOST.entries, screen, ({ reason, tests }) => [
    ...some(tests, MOST.names, screen, (test) => [headline({ ...test, status }, screen)]),
    ...fact('why', reason, screen),
  ]);
}

function failures(report: ReportData, screen: Screen): string[] {
  const title = (entry: Failure) => headline({ ...entry, status: 'fail' }, screen);
  const blocks = report.failures
    .slice(0, MOST.failures)
    .map((entry) => [title(entry), ...failure(entry, report, screen)]);
  const rest = some(report.failures.slice(MOST.failures), MOST.rows, screen, (entry) => [title(entry)]);
  return [...blocks, rest]
    .filter((lines) => lines.length > 0)
    .flatMap((lines, i) => (i === 0 ? lines : ['', ...lines]));
}

function failure(entry: Failure, report: ReportData, screen: Screen): string[] {
  const facts = say.failureFacts(entry);
  const words = entry.failure_kind === 'crash' && lastWords(entry.stderr);
  if (words) facts.push(['stderr', words]);
  facts.push(...say.diagnosisFacts(entry, report), ...say.guidanceFacts(entry, report));
  if (entry.issue) facts.push(['issue', say.issueName(entry.issue)]);
  const others = entry.related.map(({ id }) => id);
  if (others.length > 0) facts.push(['also', `${say.firstOf(others, MOST.entries)} failed for the same cause`]);
  return facts.flatMap(([label, text]) => fact(label, text, screen));
}

function totals({ summary, issues }: ReportData, screen: Screen): string {
  const filed = issues.filter(({ issue }) => issue);
  const news = Object.entries({ created: 'new', reopened: 'reopened', kept: 'kept locally', closed: 'closed' })
    .map(([action, word]) => `${filed.filter((each) => each.action === action).length} ${word}`)
    .filter((phrase) => !phrase.startsWith('0'))
    .join(', ');
  const tests = `${count(summary.total_tests, 'test')} in ${say.duration(summary.duration_ms)}`;
  const aboutIssues = filed.length > 0 ? `; ${count(filed.length, 'issue')}${news && ` (${news})`}` : '';
  return [tests, outcomes(summary, screen)].filter(Boolean).join(': ') + aboutIssues;
}

function outcomes(counts: Counts, { paint }: Screen): string {
  return say
    .tally(counts)
    .map(({ status, amount }) => paint(status, `${amount.toLocaleString('en-US')} ${say.STATUS_WORDS[status]}`))
    .join(', ');
}
