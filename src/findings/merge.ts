import { digest } from '../core/digest.js';
import { UatError } from '../core/errors.js';
import { compact, isObject } from '../core/json.js';
import { groupBy, uniqueBy } from '../core/lists.js';
import { claim, count } from '../core/text.js';
import { EXECUTION_MODES } from '../plan/types.js';
import { coverageOf, percentage, summaryOf } from '../results/analysis/coverage.js';
import { bySeverity } from '../results/finding.js';
import {
  type Naming,
  namesServers,
  namingOf,
  type Part,
  qualified,
  renamed,
  renamedFinding,
} from '../results/parts.js';
import {
  BY_PLANNING,
  type LeftBehind,
  RESULTS_FORMAT_VERSION,
  type RunMetadata,
  type RunResults,
} from '../results/types.js';
import { unionOf } from '../results/union.js';
import { judgeRun, testsOf } from '../results/verdict.js';
import { withFindings } from './findings.js';
import { gatedParts, markKnownFailures } from './known.js';

/**
 * Joins runs into one results document: those of different servers, or the jobs of a CI matrix. The keys of a record
 * name the runs; in a list, each is named for its server. Ids become `run:P01-002`, and with several servers tools
 * become `server:tool`. The same run counts once, and results that were already merged are opened up.
 *
 * @throws UatError `INVALID_RESULTS` when there is no run, or something else is among them.
 */
export function mergeResults(runs: readonly RunResults[] | Record<string, RunResults>): RunResults {
  const parts = partsFrom(runs);
  const entries = parts.map(({ name, server, results: { phases, ...rest } }) => {
    const summary = { ...rest.summary, total_tests: testsOf({ phases }).length };
    return { name, server, ...rest, summary };
  });
  const withServer = namesServers(entries);
  const each = <T>(take: (run: RunResults, naming: Naming) => T[] | undefined) =>
    parts.flatMap((part) => take(part.results, namingOf(part, withServer)) ?? []);
  const phases = each((run, naming) => run.phases.map((phase) => renamed(phase, naming)));
  const { tools, tool_coverage } = toolsOf(parts, withServer);
  return compact({
    version: '1.0',
    format_version: RESULTS_FORMAT_VERSION,
    metadata: metadataOf(parts, withServer),
    summary: summaryOf(testsOf({ phases }), tool_coverage),
    runs: entries,
    phases,
    findings: each((run, naming) => run.findings?.map((finding) => renamedFinding(finding, naming))).sort(bySeverity),
    issues_filed: each((run, naming) => run.issues_filed?.map((filed) => about(filed, naming))),
    issues_fixed: each((run, { id }) => run.issues_fixed?.map((fix) => ({ ...fix, test_ids: fix.test_ids.map(id) }))),
    guidance: each((run, { id }) => run.guidance?.map((said) => ({ ...said, test_ids: said.test_ids.map(id) }))),
    warnings: each((run, naming) =>
      run.warnings?.map((warning) => ({ ...about(warning, naming), message: naming.id(` ${warning.message}`) })),
    ),
    restarts: each((run, { id }) =>
      run.restarts?.map(({ at, after_test, reason }) =>
        after_test ? { at, after_test: id(after_test), reason } : { at, reason: id(` ${reason}`) },
      ),
    ),
    left_behind: leftBehind(parts),
    tools,
  });
}

function partsFrom(runs: readonly RunResults[] | Record<string, RunResults>): Part[] {
  const given = Object.entries(runs ?? {});
  const wrong = given.find(([, run]) => !isRun(run));
  if (wrong || given.length === 0) {
    const message = wrong ? `"${wrong[0]}" does not hold the results of a run.` : 'There are no runs to merge.';
    throw new UatError('INVALID_RESULTS', message, {
      suggestion: 'Pass a list or a record of what Executor.run() or loadResults() gave.',
    });
  }
  const found = given.flatMap(([key, run]) => {
    const label = Array.isArray(runs) ? undefined : key;
    if (!run.runs?.length) return { label, results: run };
    const nested = (name: string) => (label === undefined || given.length === 1 ? name : `${label}/${name}`);
    return gatedParts(run).map(({ name, results }) => ({ label: nested(name), results }));
  });
  const distinct = uniqueBy(found, ({ results }) => identityOf(results));
  const serverOf = ({ metadata }: RunResults) => metadata.fleet_name ?? metadata.server_name;
  const byServer = groupBy(distinct, ({ results }) => serverOf(results));
  const [nameServer, nameRun] = [namer(), namer()];
  const servers = new Map([...byServer.keys()].map((server) => [server, nameServer(server)]));
  return distinct.map(({ label, results }) => {
    const server = serverOf(results);
    const { scope, fleet_name } = results.metadata;
    const needsScope = scope !== undefined && fleet_name === undefined && byServer.get(server)?.[1] !== undefined;
    const name = nameRun(label ?? (needsScope ? `${server}/${scope}` : server));
    return { name, server: servers.get(server) ?? server, results: withFindings(results) };
  });
}

function isRun(run: RunResults): boolean {
  const hasTests = Array.isArray(run?.phases) && run.phases.every((phase) => Array.isArray(phase?.tests));
  return hasTests && typeof run.metadata?.server_name === 'string' && isObject(run.summary?.tool_coverage);
}

/** A run's id can be given by hand, or be missing, so what happened is part of its identity. */
function identityOf(run: RunResults): string {
  return digest([run.metadata, testsOf(run).map(({ id, status }) => `${id} ${status}`)]);
}

/** Gives names that can stand in an id, each once. */
function namer(): (wanted: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    const base = [...wanted.replace(/[^\p{L}\p{N}._@/+-]+/gu, '-')].slice(0, 60).join('') || 'run';
    return claim(base, taken, '-');
  };
}

function about<T extends { tool?: string; test_id?: string }>(item: T, { id, tool }: Naming): T {
  return { ...item, ...compact({ tool: item.tool && tool(item.tool), test_id: item.test_id && id(item.test_id) }) };
}

/** Runs of one plan all name what its planning left, which counts once. */
function leftBehind(parts: Part[]): LeftBehind[] {
  const all = parts.flatMap(({ name, server, results: { left_behind = [], metadata } }) =>
    left_behind.map((record) => ({
      record: { ...record, created_by: qualified(name, record.created_by) },
      key: record.created_by === BY_PLANNING ? digest([server, metadata.plan_digest, record]) : Symbol(),
    })),
  );
  return uniqueBy(all, ({ key }) => key).map(({ record }) => record);
}

/** The definitions stay with the runs, since two platforms may list a tool differently. */
function toolsOf(parts: Part[], withServer: boolean) {
  const servers = [...groupBy(parts, ({ server }) => server)].map(([server, own]) => {
    const union = unionOf(own);
    const named = namingOf(own[0], withServer).tool;
    const { tested, total, untested } = coverageOf(union);
    const tools = union.tools?.map(({ name, category }) => ({
      name: named(name),
      category: withServer ? server : category,
    }));
    return { tested, total, tools, untested: untested.map((entry) => ({ ...entry, tool: named(entry.tool) })) };
  });
  const sum = (key: 'tested' | 'total') => servers.reduce((amount, server) => amount + server[key], 0);
  const [tested, total, untested] = [sum('tested'), sum('total'), servers.flatMap((server) => server.untested)];
  return {
    tools: servers.every(({ tools }) => tools) ? servers.flatMap(({ tools = [] }) => tools) : undefined,
    tool_coverage: { tested, total, percentage: percentage(tested, total), untested },
  };
}

function metadataOf(parts: Part[], withServer: boolean): RunMetadata {
  const all = parts.map(({ results }) => results.metadata);
  const shared = <K extends keyof RunMetadata>(key: K) =>
    all.every((each) => each[key] === all[0]?.[key]) ? all[0]?.[key] : undefined;
  const inOrder = (key: 'started_at' | 'completed_at') =>
    all.map((each) => each[key]).sort((a, b) => Date.parse(a) - Date.parse(b));
  const [started_at = '', completed_at = ''] = [inOrder('started_at')[0], inOrder('completed_at').at(-1)];
  const some = (key: 'error' | 'incomplete', what: string) => {
    const amount = all.filter((each) => each[key] !== undefined).length;
    return amount > 0 ? `${amount} of ${count(all.length, 'run')} ${what}.` : undefined;
  };
  const ran = all.filter(({ error }) => error === undefined);
  const hasFailed = parts.some(({ results }) => judgeRun(markKnownFailures(results).results).verdict === 'FAIL');
  return compact({
    plan_file: shared('plan_file') ?? '(several)',
    server_name: (withServer ? undefined : shared('server_name')) ?? 'The fleet',
    mode: shared('mode') ?? 'mcp',
    started_at,
    completed_at,
    duration_seconds: Math.round((Date.parse(completed_at) - Date.parse(started_at)) / 1000) || 0,
    execution_mode: EXECUTION_MODES.find((mode) => ran.some((each) => each.execution_mode === mode)) ?? 'standard',
    executed_by: shared('executed_by'),
    plan_tests: plannedTests(parts),
    run_id: `merged-${digest(all).slice(0, 8)}`,
    scope: withServer ? undefined : shared('scope'),
    model: shared('model'),
    dry_run: shared('dry_run'),
    // One job that was cancelled must not turn another's FAIL into PARTIAL.
    interrupted: (!hasFailed && all.some((each) => each.interrupted)) || undefined,
    error: some('error', 'could not be carried out'),
    incomplete: some('incomplete', 'could be recovered only in part'),
    imported_from: shared('imported_from'),
  });
}

/** How many tests there would be with those that no shard of their plan selected, if there are any such. */
function plannedTests(parts: Part[]): number | undefined {
  const plans = groupBy(parts, ({ server, results }) => `${server} ${results.metadata.plan_digest}`);
  const missing = [...plans.values()].reduce((sum, shards) => {
    const ran = new Set(shards.flatMap(({ results }) => testsOf(results).map(({ id }) => id)));
    return sum + Math.max(0, Math.min(...shards.map(({ results }) => results.metadata.plan_tests ?? 0)) - ran.size);
  }, 0);
  return missing > 0 ? parts.reduce((sum, { results }) => sum + testsOf(results).length, missing) : undefined;
}
