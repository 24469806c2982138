import { groupBy } from '../core/lists.js';
import { count, oneLine } from '../core/text.js';
import type { Warning } from '../plan/types.js';
import { percentage } from '../results/analysis/coverage.js';
import type { FlakyTest } from '../results/analysis/history.js';
import type { SlowerTool } from '../results/analysis/latency.js';
import type { ToolChange } from '../results/analysis/tool-changes.js';
import type { Counts, IssueLink, Status, TestResult, Usage } from '../results/types.js';
import { isNewTool, newToolsClause, type Verdict } from '../results/verdict.js';
import type { MatrixColumn, MatrixRow, ReportData, ReportIssue } from './types.js';

/** Every status has a mark of its own, so that nothing depends on colour. */
export const MARKS: Record<Status, string> = { pass: '✓', fail: '✗', error: '?', skip: '○' };

/** The status whose colour a verdict takes. */
export const VERDICT_STATUS: Record<Verdict, Status> = { PASS: 'pass', FAIL: 'fail', PARTIAL: 'error' };

export const STATUS_WORDS: Record<Status, string> = {
  pass: 'passed',
  fail: 'failed',
  error: 'undecided',
  skip: 'skipped',
};

export const KINDS: Record<MatrixColumn, string> = {
  happy_path: 'Happy',
  edge_case: 'Edge',
  negative: 'Negative',
  other: 'Other',
};

export const ISSUE_STATES: Record<NonNullable<ReportIssue['action']>, string> = {
  created: 'new',
  unchanged: 'already filed',
  updated: 'changed',
  reopened: 'reopened as a regression',
  declined: 'will not be fixed',
  duplicate: 'closed as a duplicate',
  summarised: 'in the summary issue',
  kept: 'kept locally',
  drafted: 'not filed',
  closed: 'closed as fixed',
  fixed: 'looks fixed; --close-fixed closes it',
};

/** What follows the verdict on its line: `4 of 6 tools tested; 1 finding; 2 tests failed; 2 of 6 tools not called`. */
export function verdictDetail(report: ReportData): string {
  const { coverage, reasons, summary, run, now_passing, findings } = report;
  const open = findings.filter(({ known_failure }) => known_failure === undefined).length;
  const why =
    reasons.length > 0 ? reasons.map((reason) => oneLine(reason, 500)) : [`${count(summary.pass, 'test')} passed`];
  const known = summary.known_failures > 0 ? [count(summary.known_failures, 'known failure')] : [];
  if (now_passing.length > 0)
    known.push(count(now_passing.length, 'known failure now passes', 'known failures now pass'));
  const tools = run.imported_from ? [] : [`${coverage.tested} of ${coverage.total} tools tested`];
  if (coverage.total === 0)
    tools.push(...offerings({ coverage }).map(({ kind, tested, total }) => `${tested} of ${total} ${kind}`));
  if (run.plan_tests) known.push(`only ${summary.total_tests} of the plan's ${count(run.plan_tests, 'test')} selected`);
  if (coverage.uncalled > 0 && !run.imported_from)
    known.push(`${coverage.uncalled} of ${coverage.total} tools not called`);
  if (report.requirements) tools.push(requirementsPassed(report) ?? '');
  return [...tools, ...(open > 0 ? [count(open, 'finding')] : []), ...why, ...known].join('; ');
}

/** What leads a report on a server that has gained tools since its plan was written. */
export function newTools({ coverage }: ReportData): string | undefined {
  return newToolsClause(coverage.untested.find(isNewTool)?.tools ?? []);
}

/** The statuses that occur, each with its amount. */
export function tally(counts: Counts): { status: Status; amount: number }[] {
  return (['pass', 'fail', 'error', 'skip'] as const)
    .map((status) => ({ status, amount: counts[status] }))
    .filter(({ amount }) => amount > 0);
}

/** The columns of the coverage matrix. Results that never say what kind a test is get a single one. */
export function matrixColumns(rows: MatrixRow[]): { key: MatrixColumn; label: string }[] {
  const column = (key: MatrixColumn) => ({ key, label: KINDS[key] });
  const kinds = (['happy_path', 'edge_case', 'negative'] as const).map(column);
  const used = (key: MatrixColumn) => rows.some((row) => tally(row[key]).length > 0);
  if (!used('other')) return kinds;
  return kinds.some(({ key }) => used(key)) ? [...kinds, column('other')] : [{ key: 'other', label: 'Tests' }];
}

/** Why a test did not pass. */
export function reasonOf(test: TestResult): string {
  const criteria = test.criteria_results ?? [];
  const stated = (test.status === 'skip' && test.skip_reason) || test.error_details;
  if (stated) return stated;
  const unmet = criteria.find(({ met }) => met === false);
  if (unmet) return unmet.actual === undefined ? unmet.criterion : `${unmet.criterion}; actual: ${unmet.actual}`;
  const open = criteria.filter(({ met }) => met === undefined).map(({ criterion }) => `"${criterion}"`);
  return open.length > 0 ? `nothing could decide ${open.join(', ')}` : 'no reason was recorded';
}

/** Why a test passed without a call, if it did. */
export function whyNotApplicable({ status, skip_reason }: TestResult): string | undefined {
  if (status !== 'pass' || !skip_reason) return undefined;
  return /^(it )?does not apply/i.test(skip_reason) ? skip_reason : `does not apply: ${skip_reason}`;
}

/** The model's summary with its marking, and the note on what is missing. */
export function commentaryParagraphs({ commentary }: ReportData): string[] {
  const { summary, note } = commentary ?? {};
  return [summary ? `Written by Claude, a model, which can be wrong: ${summary}` : [], note ?? []].flat();
}

export function passRate({ passed, total }: NonNullable<TestResult['trials']>): string {
  return `${passed} of ${count(total, 'trial')} passed (${percentage(passed, total)}%)`;
}

/** `2 requests, 220 tokens, about $0.0006`. */
export function spending(usage: Usage): string {
  const { requests, input_tokens, output_tokens, cache_read_tokens = 0, cache_write_tokens = 0, cost_usd } = usage;
  const tokens = input_tokens + output_tokens + cache_read_tokens + cache_write_tokens;
  const used = `${count(requests, 'request')}, ${count(tokens, 'token')}`;
  if (cost_usd === undefined) return used;
  return `${used}, ${cost_usd < 0.0001 ? 'under $0.0001' : `about $${cost_usd.toFixed(cost_usd < 1 ? 4 : 2)}`}`;
}

/** The resources and prompts that the server lists, each kind with how much of it was tested. */
export function offerings({ coverage: { resources, prompts } }: Pick<ReportData, 'coverage'>) {
  return Object.entries({ resources, prompts }).flatMap(([kind, counts]) => (counts?.total ? { kind, ...counts } : []));
}

/** `create_note: input.tags is new, and required`, a line for each way in which a tool has changed. */
export function toolChangeLines({
  tool,
  change,
  breaking,
  details,
}: ToolChange): { text: string; breaking: boolean }[] {
  if (details.length === 0) return [{ text: `${tool} was ${change}`, breaking }];
  return details.map((detail) => ({ text: `${tool}: ${detail.description}`, breaking: detail.breaking }));
}

export function slowdown({ tool, before_ms, after_ms, samples }: SlowerTool): string {
  return `${tool}: ${duration(before_ms)} → ${duration(after_ms)}, the median of ${count(samples, 'test')}`;
}

/** `failed 3 of 10 runs (30%)`. */
export function flakiness({ failures, runs }: FlakyTest): string {
  return `failed ${failures} of ${count(runs, 'run')} (${percentage(failures, runs)}%)`;
}

/** Each message once, with the tools and tests that it is about. */
export function distinctWarnings(warnings: Warning[]): { message: string; subjects: string[] }[] {
  return [...groupBy(warnings, (warning) => warning.message)].map(([message, group]) => {
    const subjects = group.flatMap(({ tool, test_id }) => [test_id ?? [], tool ?? []].flat());
    return { message, subjects: [...new Set(subjects)].filter((subject) => !message.includes(subject)) };
  });
}

export function issueName({ provider, id, url }: IssueLink): string {
  return url ?? `${provider === 'unknown' ? 'issue' : provider} ${id}`;
}

/** The first few of `names`, then how many more there are. */
export function firstOf(names: string[], most: number): string {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(', ')} and ${count(rest, 'other')}` : names.join(', ');
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** `2026-03-01 09:30 UTC`: the same for every reader of a report. */
export function timestamp(text: string): string {
  const time = new Date(text);
  return Number.isNaN(time.getTime()) ? text : `${time.toISOString().slice(0, -8).replace('T', ' ')} UTC`;
}

/** `8 of 10 requirements passed`. */
export function requirementsPassed({ requirements }: Pick<ReportData, 'requirements'>): string | undefined {
  const passed = requirements?.filter(({ state }) => state === 'passed').length;
  return requirements && `${passed} of ${count(requirements.length, 'requirement')} passed`;
}
