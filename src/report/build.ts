import { addUsage } from '../claude/usage.js';
import { ACCEPT_READS, awaitsAcceptance } from '../contract/types.js';
import { compact } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { shellWord } from '../core/text.js';
import { compareMerged } from '../results/analysis/comparison-merged.js';
import {
  countStatuses,
  countUncalled,
  coverageDocument,
  coverageOf,
  percentage,
  testsByTool,
} from '../results/analysis/coverage.js';
import { historyOf } from '../results/analysis/history.js';
import { listingCoverage } from '../results/analysis/listing-coverage.js';
import type { KnownFailure } from '../results/files/known-failures.js';
import { requiredCoverage } from '../results/gates.js';
import { ownerOf } from '../results/parts.js';
import type { PhaseResult, RunResults, Status, TestResult, Usage } from '../results/types.js';
import { serversOf } from '../results/union.js';
import { isKnownFailure, isNewTool, judgeRun, testsOf, worstStatus } from '../results/verdict.js';
import { executiveSummary } from './executive-summary.js';
import { findingsIn } from './findings.js';
import { issuesOf, withIssuesLinked } from './issues.js';
import { clientGates, clientsOf } from './sections/clients.js';
import { requirementsOf } from './sections/requirements.js';
import { runsOf } from './sections/runs.js';
import {
  type MatrixColumn,
  REPORT_FORMAT_VERSION,
  type ReportCoverage,
  type ReportData,
  type ReportPhase,
  type TestGroup,
} from './types.js';
import { firstOf, reasonOf, whyNotApplicable } from './wording.js';

interface Background {
  title?: string;
  baseline?: RunResults;
  history?: readonly RunResults[];
  minCoverage?: number;
  nowPassing: KnownFailure[];
}

/** Turns results into a report. Every count comes from the tests, since a summary may be stale. */
export function buildReport(results: RunResults, background: Background): ReportData {
  const { baseline, history, minCoverage, title = results.metadata.server_name } = background;
  const covered = compact({ ...coverage(results), required: minCoverage });
  const byServer = results.runs && gatesByServer(results);
  const ofClients = clientGates(results);
  const linked = withIssuesLinked(results);
  const found = findingsIn(linked);
  const asked = requirementsOf(results, found.findings);
  const gates = [
    ...asked.unmet,
    ...(byServer ? gatesOfAll(byServer) : unmetGates(covered)),
    ...[...ofClients].flatMap(([server, own]) => own.map((gate) => (ofClients.size > 1 ? `${server}: ${gate}` : gate))),
  ];
  for (const [server, own] of ofClients) byServer?.get(server)?.push(...own);
  const { verdict, exitCode, reasons } = judgeRun(results, gates);
  const tests = testsOf(results);
  const counts = countStatuses(tests);
  const warnings = [...(results.warnings ?? []), ...asked.warnings];
  const facts = compact({
    format_version: REPORT_FORMAT_VERSION,
    title,
    verdict,
    exit_code: exitCode,
    reasons,
    run: results.metadata,
    summary: compact({
      total_tests: tests.length,
      ...counts,
      known_failures: tests.filter(isKnownFailure).length,
      pass_rate: percentage(counts.pass, tests.length),
      duration_ms: elapsed(results.metadata, tests),
      usage: tests.reduce<Usage | undefined>((sum, test) => addUsage(sum, test.usage), undefined),
    }),
    runs: byServer && runsOf(results, byServer),
    comparison: baseline && { baseline: identify(baseline), ...compareMerged(results, baseline) },
    history: history && historyOf(results, history),
    now_passing: background.nowPassing,
    ...found,
    questions: warnings.filter(({ code }) => code === 'question'),
    requirements: asked.requirements,
    coverage: covered,
    errors: byReason(tests, 'error'),
    skipped: byReason(tests, 'skip'),
    issues: issuesOf(linked, found.findings),
    guidance: results.guidance ?? [],
    clients: clientsOf(results),
    warnings: warnings.filter(({ code }) => code !== 'question'),
    restarts: results.restarts ?? [],
    left_behind: results.left_behind ?? [],
    phases: timeline(results),
  });
  return { ...facts, executive_summary: executiveSummary(facts) };
}

type Gated = Pick<ReportCoverage, 'tested' | 'total' | 'required' | 'resources' | 'prompts'>;

/** Each server must meet the gates with all its runs together, so that a large one cannot carry a small one. */
function gatesByServer(merged: RunResults): Map<string, string[]> {
  const gatesOf = (server: string, union: RunResults) =>
    unmetGates({ ...coverageOf(union), ...listingCoverage(union), required: requiredCoverage(merged, server) });
  return new Map([...serversOf(merged)].map(([server, union]) => [server, gatesOf(server, union)]));
}

function gatesOfAll(byServer: Map<string, string[]>): string[] {
  const short = [...byServer].filter(([, gates]) => gates.length > 0).map(([server]) => server);
  if (byServer.size === 1) return [...byServer.values()].flat();
  return short.length > 0 ? [`too little coverage: ${firstOf(short, 3)}`] : [];
}

/** A server with no tools is measured by its resources and prompts. */
function unmetGates({ required, resources, prompts, ...tools }: Gated): string[] {
  const sum = (key: 'tested' | 'total') =>
    tools.total > 0 ? tools[key] : (resources?.[key] ?? 0) + (prompts?.[key] ?? 0);
  const [tested, total] = [sum('tested'), sum('total')];
  if (tools.total === 0 && total > 0 && tested === 0) return ['no resource or prompt was tested'];
  // The rounded percentage could let 66.66 pass for 66.7.
  const isShort = required !== undefined && tested * 100 < required * Math.max(total, 1);
  return isShort ? [`coverage is ${percentage(tested, total)}%, below the ${required}% required`] : [];
}

function identify(baseline: RunResults) {
  const { server_name, started_at } = baseline.metadata;
  return { server_name, started_at, verdict: judgeRun(baseline).verdict };
}

function coverage(results: RunResults): ReportCoverage {
  const { untested, ...totals } = coverageOf(results);
  const document = coverageDocument(results);
  const tests = testsByTool(results);
  const inOrder = [...groupBy(document.tools, (tool) => tool.category).values()].flat();
  const tools = inOrder.map(({ name, category, tested }) => {
    const columns = groupBy(tests.get(name) ?? [], (test): MatrixColumn => test.mode ?? 'other');
    const cell = (column: MatrixColumn) => countStatuses(columns.get(column) ?? []);
    const cells = { happy_path: cell('happy_path'), edge_case: cell('edge_case'), negative: cell('negative') };
    return { name, category, tested, ...cells, other: cell('other') };
  });
  const alike = groupBy(untested, ({ reason, fix, blocked }) =>
    JSON.stringify([reason, awaitsAcceptance({ fix }) || fix, blocked === true]),
  );
  const groups = [...alike.values()].map((group) => {
    const { reason, fix, blocked } = group[0];
    const tools = group.map(({ tool }) => tool);
    const forAll = awaitsAcceptance({ fix }) ? `${ACCEPT_READS} ${shellWord(tools.join(','))}` : fix;
    return compact({ reason, fix: forAll, blocked, tools });
  });
  // New and blocked tools decide the verdict, so they must not be lost among those left out on purpose.
  const weight = (group: (typeof groups)[number]) => (isNewTool(group) ? 2 : Number(group.blocked ?? false));
  groups.sort((a, b) => weight(b) - weight(a));
  return {
    ...totals,
    uncalled: countUncalled(results),
    by_category: document.coverage.by_category,
    tools,
    untested: groups,
    ...listingCoverage(results),
  };
}

/** A phase that does not say when it began follows the one before it. */
function timeline({ phases, metadata, runs }: RunResults): ReportPhase[] {
  let end = 0;
  return phases.map((result) => {
    const measured = Date.parse(result.started_at ?? '') - Date.parse(metadata.started_at);
    const name = runs ? `${ownerOf(result.id)}: ${result.name}` : result.name;
    const placed = phase({ ...result, name }, measured >= 0 ? measured : end);
    end = placed.offset_ms + placed.duration_ms;
    return placed;
  });
}

function phase(result: PhaseResult, offset_ms: number): ReportPhase {
  const summary = countStatuses(result.tests);
  const tests = result.tests.map((test) => {
    const { id, name, tool, status, mode, duration_ms, trials, usage, follow_ups } = test;
    const judged = (test.criteria_results ?? [])
      .filter(({ decided_by, met }) => decided_by === 'claude' && met !== undefined)
      .map(({ criterion, met, actual, quote }) => compact({ criterion, met, actual, quote }));
    return compact({
      id,
      name,
      tool,
      status,
      mode,
      duration_ms,
      known_failure: test.known_failure,
      reason: status === 'pass' ? undefined : reasonOf(test),
      not_applicable: whyNotApplicable(test),
      trials,
      usage,
      judged: judged.length > 0 ? judged : undefined,
      follow_ups,
    });
  });
  const { id, name } = result;
  return {
    id,
    name,
    status: worstStatus(result.tests) ?? result.status,
    summary,
    offset_ms,
    duration_ms: elapsed(result, result.tests),
    tests,
  };
}

function byReason(tests: TestResult[], status: Status): TestGroup[] {
  const having = tests.filter((test) => test.status === status);
  return [...groupBy(having, reasonOf)].map(([reason, group]) => ({
    reason,
    tests: group.map(({ id, name, tool }) => ({ id, name, tool })),
  }));
}

function elapsed(span: Pick<PhaseResult, 'started_at' | 'completed_at' | 'duration_seconds'>, tests: TestResult[]) {
  const measured = Date.parse(span.completed_at ?? '') - Date.parse(span.started_at ?? '');
  if (measured > 0) return measured;
  return (span.duration_seconds ?? 0) * 1000 || tests.reduce((sum, test) => sum + (test.duration_ms ?? 0), 0);
}
