import { compact } from '../../core/json.js';
import { uniqueBy } from '../../core/lists.js';
import type { Finding } from '../finding.js';
import type { RunResults, Status, TestResult } from '../types.js';
import { judgeRun, testsOf, type Verdict } from '../verdict.js';
import { pairFindings, pairTests } from './comparison.js';
import { countStatuses, coverageOf, percentage } from './coverage.js';
import { latencies, quantile } from './latency.js';

/** How a server has fared over its runs. */
export interface History {
  /** Oldest first. The last is the run of the report. */
  runs: HistoryPoint[];
  /** The tests of this run that come and go, the most often failing first. */
  flaky: FlakyTest[];
  /** The findings of this run, with how long each has been there. */
  findings: FindingHistory[];
}

export interface FindingHistory extends Pick<Finding, 'id' | 'tool' | 'title'> {
  /** When the first run that had it started. */
  first_seen: string;
  /** How many of the history's `runs` had it. */
  runs: number;
}

export interface HistoryPoint {
  run_id?: string;
  started_at: string;
  verdict: Verdict;
  total_tests: number;
  fail: number;
  findings: number;
  /** A percentage. */
  pass_rate: number;
  tools_tested: number;
  tools: number;
  /** A percentage of the tools. */
  coverage: number;
  /** Of the calls in tests that passed. */
  median_ms?: number;
  p95_ms?: number;
}

export interface FlakyTest extends Pick<TestResult, 'id' | 'name' | 'tool'> {
  /** The runs in which it passed or failed. */
  runs: number;
  failures: number;
  /** From 0 to 1. */
  failure_rate: number;
  /** One for each of the history's `runs`, or null where the test was not in the run. */
  statuses: (Status | null)[];
}

/** The history that leads up to `results`. Runs of other servers or scopes, dry runs, subsets and later runs are left out. */
export function historyOf(results: RunResults, others: readonly RunResults[]): History {
  const { server_name, scope } = results.metadata;
  const time = ({ metadata }: RunResults) => Date.parse(metadata.started_at) || 0;
  const earlier = others.filter(
    (run) =>
      run.metadata.server_name === server_name &&
      sharesServer(run, results) &&
      run.metadata.scope === scope &&
      !run.metadata.dry_run &&
      run.metadata.plan_tests === undefined,
  );
  const [, ...distinct] = uniqueBy(
    [results, ...earlier],
    ({ metadata }) => `${metadata.run_id} ${metadata.started_at}`,
  );
  const runs = [...distinct.filter((run) => time(run) <= time(results)).sort((a, b) => time(a) - time(b)), results];
  const tests = testsOf(results);
  const partners = runs.map((run) => pairTests(tests, testsOf(run)));
  const pairs = runs.map((run, i) => pairFindings(results, run, partners[i] ?? new Map()));
  const findings = (results.findings ?? []).map((finding) => {
    const having = runs.filter((_, i) => pairs[i]?.has(finding));
    const { id, tool, title } = finding;
    return { id, tool, title, first_seen: (having[0] ?? results).metadata.started_at, runs: having.length };
  });
  return { runs: runs.map(pointOf), flaky: flakyIn(runs, tests, partners), findings };
}

/** All fleets have the same name. A fleet may gain and lose servers, but one with none in common is another fleet. */
function sharesServer({ runs: these }: RunResults, { runs: those }: RunResults): boolean {
  return !these || !those || these.some(({ server }) => those.some((other) => other.server === server));
}

function pointOf(run: RunResults): HistoryPoint {
  const tests = testsOf(run);
  const { pass, fail } = countStatuses(tests);
  const { tested, total, percentage: coverage } = coverageOf(run);
  const times = tests.flatMap(latencies).map(({ ms }) => ms);
  return compact({
    run_id: run.metadata.run_id,
    started_at: run.metadata.started_at,
    verdict: judgeRun(run).verdict,
    total_tests: tests.length,
    fail,
    findings: run.findings?.length ?? 0,
    pass_rate: percentage(pass, tests.length),
    tools_tested: tested,
    tools: total,
    coverage,
    median_ms: quantile(times, 0.5),
    p95_ms: quantile(times, 0.95),
  });
}

/**
 * One change of status is a regression or a fix. Two make a test flaky, unless a new version of the server explains both.
 */
function flakyIn(
  runs: readonly RunResults[],
  tests: TestResult[],
  partners: Map<TestResult, TestResult>[],
): FlakyTest[] {
  const flaky = tests.flatMap((test): FlakyTest | [] => {
    const statuses = partners.map((earlier) => earlier.get(test)?.status ?? null);
    const decided = statuses.flatMap((status, i) =>
      status === 'pass' || status === 'fail' ? { status, version: runs[i]?.metadata.server?.version } : [],
    );
    const flips = decided.flatMap(({ status, version }, i) => {
      const before = decided[i - 1];
      return before && before.status !== status ? { explained: before.version !== version } : [];
    });
    if (flips.length < 2 || (flips.length === 2 && flips.every(({ explained }) => explained))) return [];
    const failures = decided.filter(({ status }) => status === 'fail').length;
    const failure_rate = Math.round((failures / decided.length) * 1000) / 1000;
    return { id: test.id, name: test.name, tool: test.tool, runs: decided.length, failures, failure_rate, statuses };
  });
  return flaky.sort((a, b) => b.failure_rate - a.failure_rate);
}
