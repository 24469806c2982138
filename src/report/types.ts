import type { Severity, TestMode, Warning } from '../plan/types.js';
import type { ClientProblem } from '../results/analysis/clients.js';
import type { Comparison } from '../results/analysis/comparison.js';
import type { CategoryCoverage } from '../results/analysis/coverage.js';
import type { History } from '../results/analysis/history.js';
import type { Commentary } from '../results/commentary.js';
import type { KnownFailure } from '../results/files/known-failures.js';
import type { Requirement } from '../results/files/requirements-file.js';
import type { Finding } from '../results/finding.js';
import type {
  Counts,
  CriterionResult,
  Guidance,
  IssueAction,
  IssueLink,
  LeftBehind,
  Restart,
  RunMetadata,
  Status,
  TestResult,
  Usage,
} from '../results/types.js';
import type { Verdict } from '../results/verdict.js';

/** The version of the JSON report. Adding a field does not change it. */
export const REPORT_FORMAT_VERSION = 1;

/** Everything that a report says, as a plain document. It is the JSON format, and the input of every renderer. */
export interface ReportData {
  format_version: number;
  title: string;
  verdict: Verdict;
  exit_code: number;
  /** Why the verdict is not PASS, a clause each. */
  reasons: string[];
  run: RunMetadata;
  /** `known_failures` are among those that `fail`. */
  summary: Counts & {
    total_tests: number;
    known_failures: number;
    pass_rate: number;
    duration_ms: number;
    usage?: Usage;
  };
  /** Only for merged results: each of the runs, the worst first. */
  runs?: ReportRun[];
  /** A few sentences for people who are not engineers. Code writes them. */
  executive_summary: string[];
  /** Only from a reporter with a model. Nothing else in the report depends on it. */
  commentary?: Commentary;
  comparison?: Comparison & { baseline: { server_name: string; started_at: string; verdict: Verdict } };
  /** Only with earlier runs. */
  history?: History;
  /** The entries of the known-failures list whose tests now pass. */
  now_passing: KnownFailure[];
  /** One for each fault. The most severe come first, and known ones last. */
  findings: ReportFinding[];
  /** The evidence of each finding, in the same order. */
  failures: Failure[];
  /** Each finding in brief, in the same order. */
  causes: Cause[];
  /** Guesses about the server that did not hold. They never change the verdict, and are not among `warnings`. */
  questions: Warning[];
  /** Only when requirements were given, or tests name some. */
  requirements?: ReportRequirement[];
  coverage: ReportCoverage;
  /** The tests that could not be carried out or decided, by reason. */
  errors: TestGroup[];
  skipped: TestGroup[];
  issues: ReportIssue[];
  /** What people with write access have said on the issues of these tests. */
  guidance: Guidance[];
  /** For each server that listed tools: what they cost, and what clients refuse or cut. */
  clients?: ReportClients[];
  warnings: Warning[];
  restarts: Restart[];
  left_behind: LeftBehind[];
  phases: ReportPhase[];
}

/** A requirement, and what its tests showed. */
export interface ReportRequirement extends Requirement {
  state: 'passed' | 'failed' | 'untested';
  /** Why it is untested. */
  reason?: string;
  tests: Pick<TestResult, 'id' | 'name' | 'status'>[];
  findings: Pick<Finding, 'id' | 'title'>[];
}

/** How a server fits the clients whose limits are known. */
export interface ReportClients {
  server: string;
  /** An estimate, at four characters a token. */
  tool_list_tokens: number;
  problems: ClientProblem[];
}

/** A finding, with what became of it. */
export interface ReportFinding extends Finding {
  issue?: IssueLink;
  /** Why it is accepted, when all its tests are known failures. */
  known_failure?: string;
}

/** A finding in a few words. */
export interface Cause {
  name: string;
  /** How many tests it made fail. */
  count: number;
  severity?: Severity;
  likely_cause: string;
  what_to_try: string;
  /** All its failures are known ones. */
  known?: boolean;
  /** The id of its entry in the report's `failures`. */
  failures: string[];
  tests: Pick<TestResult, 'id' | 'name' | 'tool'>[];
}

/** One run of merged results. The ids of its tests start with `name:`. */
export interface ReportRun extends Pick<ReportData, 'verdict' | 'reasons'> {
  name: string;
  server: string;
  summary: Counts & { total_tests: number; known_failures: number };
  coverage: Pick<ReportCoverage, 'tested' | 'total' | 'percentage'>;
}

export interface ReportCoverage {
  tested: number;
  total: number;
  percentage: number;
  /** How many tools no test sent a call to. */
  uncalled: number;
  /** The percentage that `minCoverage` asks for. */
  required?: number;
  by_category: CategoryCoverage[];
  /** The matrix: a row for each tool, in the order of the categories. */
  tools: MatrixRow[];
  /** The tools that were not tested, by reason. */
  untested: { reason: string; fix?: string; blocked?: boolean; tools: string[] }[];
  /** Only when the server lists some. A resource template counts as one resource. `untested` holds URIs. */
  resources?: { tested: number; total: number; untested: string[] };
  /** Only when the server lists some. `untested` holds names. */
  prompts?: { tested: number; total: number; untested: string[] };
}

/** `other` holds the tests whose results do not say what kind they are. */
export type MatrixColumn = TestMode | 'other';

export interface MatrixRow extends Record<MatrixColumn, Counts> {
  name: string;
  category: string;
  tested: boolean;
}

export interface ReportPhase {
  id: string;
  name: string;
  status: Status;
  summary: Counts;
  /** How long after the start of the run it began. */
  offset_ms: number;
  duration_ms: number;
  tests: ReportTest[];
}

export interface ReportTest
  extends Pick<TestResult, 'id' | 'name' | 'tool' | 'status' | 'mode' | 'duration_ms' | 'known_failure'> {
  /** Why it did not pass. */
  reason?: string;
  /** Why it passed without a call. */
  not_applicable?: string;
  trials?: TestResult['trials'];
  usage?: Usage;
  /** The criteria that Claude decided, met or not. */
  judged?: Pick<CriterionResult, 'criterion' | 'met' | 'actual' | 'quote'>[];
  follow_ups?: TestResult['follow_ups'];
}

/** Tests that have one reason in common. */
export interface TestGroup {
  reason: string;
  tests: Pick<TestResult, 'id' | 'name' | 'tool'>[];
}

type Evidence =
  | 'fingerprint'
  | 'known_failure'
  | 'failure_kind'
  | 'error_details'
  | 'parameters'
  | 'response'
  | 'output'
  | 'calls'
  | 'follow_ups'
  | 'turns'
  | 'attachments'
  | 'trials'
  | 'stderr';

/** A failed test with its evidence. */
export interface FailedTest extends Pick<TestResult, 'id' | 'name' | 'tool' | 'severity' | 'issue' | Evidence> {
  /** The criteria that were not met. */
  unmet: { expected: string; actual?: string; decided_by?: 'rule' | 'claude'; quote?: string }[];
  /** The earlier tests that lead to it, in order. */
  after: ({ id: string } & Partial<Pick<TestResult, 'tool' | 'parameters'>>)[];
}

/** The first test of a finding. Its `severity` and `issue` are the finding's. */
export interface Failure extends FailedTest {
  /** The other tests of that finding. */
  related: FailedTest[];
}

export interface ReportIssue {
  /** `drafted`: no tracker took it. `closed` and `fixed`: its tests passed, and it was closed or was left open. */
  action?: IssueAction | 'drafted' | 'closed' | 'fixed';
  issue?: IssueLink;
  title?: string;
  severity?: Severity;
  test_ids: string[];
}
