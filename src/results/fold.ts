import { compact, deepEqual } from '../core/json.js';
import type { Listing } from '../mcp/client/listing.js';
import type { UntestedTool, Warning } from '../plan/types.js';
import { countStatuses, summaryOf, toolCoverage } from './analysis/coverage.js';
import type { Commentary } from './commentary.js';
import type { RunEvent } from './events.js';
import type { Finding } from './finding.js';
import {
  type FiledIssue,
  type FixedIssue,
  type Guidance,
  type LeftBehind,
  type LiveTool,
  type PhaseResult,
  RESULTS_FORMAT_VERSION,
  type Restart,
  type RunMetadata,
  type RunResults,
  type TestResult,
} from './types.js';
import { testsOf, worstStatus } from './verdict.js';

const NAMED_PROVIDERS = ['gitea', 'github', 'local'] as const;
const LINKS = ['issue', 'issue_filed', 'issue_draft', 'known_failure'] as const;

/** Builds a run's results from its events. It never changes an event, and has results to give after any of them. */
export class ResultsFold {
  #metadata: RunMetadata;
  #untested: UntestedTool[] = [];
  #tools: LiveTool[] = [];
  #listing: Listing = {};
  readonly #findings = new Map<string, Finding>();
  #left: LeftBehind[] | undefined;
  #commentary: Commentary | undefined;
  readonly #phases = new Map<string, Omit<PhaseResult, 'status'>>();
  readonly #tests = new Map<string, TestResult>();
  readonly #warnings: Warning[] = [];
  readonly #restarts: Restart[] = [];
  readonly #issues = new Map<string, FiledIssue>();
  readonly #fixed = new Map<string, FixedIssue>();
  readonly #guidance = new Map<string, Guidance>();

  constructor(start: RunEvent<'run:start'>) {
    this.#metadata = { ...start.metadata, completed_at: start.at };
    this.#untested = start.untested;
  }

  apply(event: RunEvent): void {
    this.#metadata.completed_at = event.at;
    switch (event.type) {
      case 'run:start':
      case 'test:start':
      case 'test:round':
      case 'replay:start':
        return;
      case 'run:resume':
        this.#metadata = compact({ ...this.#metadata, resumed_at: event.at, interrupted: undefined, error: undefined });
        // Every failure is linked to its issue again when the run ends.
        this.#issues.clear();
        this.#findings.clear();
        this.#left = undefined;
        this.#commentary = undefined;
        for (const test of this.#tests.values()) for (const key of LINKS) delete test[key];
        return;
      case 'tools:listed':
        this.#tools = event.tools;
        return;
      case 'listing:read':
        this.#listing = event.listing;
        return;
      case 'phase:start':
        if (this.#phases.has(event.phase.id)) return;
        this.#phases.set(event.phase.id, { ...event.phase, started_at: event.at, tests: [] });
        return;
      case 'test:end': {
        const result = { ...event.result };
        const tests = this.#phases.get(event.phase_id)?.tests ?? [];
        // A resumed run replaces the result of a test that an interruption skipped.
        const earlier = this.#tests.get(result.id);
        tests[earlier ? tests.indexOf(earlier) : tests.length] = result;
        this.#tests.set(result.id, result);
        return;
      }
      case 'phase:end':
        Object.assign(this.#phases.get(event.phase_id) ?? {}, { completed_at: event.at });
        return;
      case 'server:restart':
        this.#restarts.push(event.restart);
        return;
      case 'warning':
        this.#warnings.push(event.warning);
        return;
      case 'finding:made':
        this.#addFinding(event.finding);
        return;
      case 'commentary:made':
        this.#commentary = event.commentary;
        return;
      case 'issue:filed':
        this.#linkIssue(event);
        return;
      case 'issue:drafted':
        for (const id of event.test_ids)
          Object.assign(this.#tests.get(id) ?? {}, { issue_draft: event.draft, fingerprint: event.draft.fingerprint });
        return;
      case 'issue:fixed':
        this.#fixed.set(event.fix.issue.id, event.fix);
        return;
      case 'issue:guidance':
        this.#guidance.set(event.guidance.issue.id, event.guidance);
        return;
      case 'cleanup:end':
        this.#left = event.left_behind;
        return;
      case 'run:end':
        Object.assign(
          this.#metadata,
          compact({ interrupted: event.interrupted || undefined, error: event.error, model: event.model }),
        );
        return;
      default:
        event satisfies never;
    }
  }

  results(): RunResults {
    const phases = [...this.#phases.values()].map(finishPhase);
    const tests = testsOf({ phases });
    return {
      version: '1.0',
      format_version: RESULTS_FORMAT_VERSION,
      metadata: { ...this.#metadata, duration_seconds: secondsBetween(this.#metadata) },
      summary: summaryOf(tests, toolCoverage({ phases, tools: this.#tools }, this.#untested)),
      phases,
      findings: [...this.#findings.values()],
      issues_filed: [...this.#issues.values()],
      ...(this.#fixed.size > 0 && { issues_fixed: [...this.#fixed.values()] }),
      ...(this.#guidance.size > 0 && { guidance: [...this.#guidance.values()] }),
      ...(this.#commentary && { commentary: this.#commentary }),
      variables: storedVariables(tests),
      warnings: [...this.#warnings],
      restarts: [...this.#restarts],
      left_behind: this.#left ?? leftBehind(tests),
      tools: this.#tools,
      ...this.#listing,
    };
  }

  #addFinding(finding: Finding): void {
    this.#findings.set(finding.fingerprint, finding);
    for (const id of finding.tests) Object.assign(this.#tests.get(id) ?? {}, { fingerprint: finding.fingerprint });
  }

  #linkIssue({ test_ids, issue, action, fingerprint, known }: RunEvent<'issue:filed'>): void {
    const number = /^[1-9]\d{0,14}$/.test(issue.id) ? Number(issue.id) : undefined;
    const tests = test_ids.flatMap((id) => this.#tests.get(id) ?? []);
    for (const test of tests.filter(({ id }) => known?.includes(id)))
      test.known_failure = 'Its issue is marked as not to be fixed.';
    for (const test of tests) Object.assign(test, compact({ issue, issue_filed: number, fingerprint }));
    const test_id = tests[0]?.id;
    const { tool, severity } = this.#findings.get(fingerprint) ?? tests[0] ?? {};
    const provider = NAMED_PROVIDERS.find((name) => name === issue.provider);
    this.#issues.set(
      fingerprint,
      compact({ issue_number: number, issue_url: issue.url, test_id, tool, severity, provider, issue, action }),
    );
  }
}

function finishPhase({ id, name, tests, ...times }: Omit<PhaseResult, 'status'>): PhaseResult {
  const status = worstStatus(tests) ?? 'pass';
  const summary = { total: tests.length, ...countStatuses(tests) };
  return { id, name, status, ...times, duration_seconds: secondsBetween(times), summary, tests: [...tests] };
}

function secondsBetween({
  started_at = '',
  completed_at = '',
}: {
  started_at?: string;
  completed_at?: string;
}): number {
  return Math.round((Date.parse(completed_at) - Date.parse(started_at)) / 1000) || 0;
}

function storedVariables(tests: readonly TestResult[]): RunResults['variables'] {
  const stored = tests
    .filter((test) => test.variables_stored)
    .flatMap(({ id, started_at, variables_stored = {} }) =>
      Object.entries(variables_stored).map(([name, value]) => [
        name,
        compact({ value, stored_by: id, stored_at: started_at }),
      ]),
    );
  return Object.fromEntries(stored);
}

/** For a run that did not get as far as its cleanup's end: what its tests say. */
function leftBehind(tests: readonly TestResult[]): LeftBehind[] {
  const left: LeftBehind[] = [];
  for (const { id, created = {}, deleted = {} } of tests.filter((test) => test.created || test.deleted)) {
    for (const [list, handles] of Object.entries(deleted)) {
      for (const handle of handles) {
        const at = left.findLastIndex((thing) => thing.list === list && deepEqual(thing.handle, handle));
        if (at !== -1) left.splice(at, 1);
      }
    }
    for (const [list, handles] of Object.entries(created))
      left.push(...handles.map((handle) => ({ list, handle, created_by: id })));
  }
  return left;
}
