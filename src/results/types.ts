import type { Usage } from '../claude/usage.js';
import type { Json, JsonObject } from '../core/json.js';
import type { Listing } from '../mcp/client/listing.js';
import type { ServerInfo, Tool } from '../mcp/types.js';
import type {
  ExecutionMode,
  LawWording,
  PlanMetadata,
  Severity,
  TestMode,
  UntestedTool,
  Warning,
} from '../plan/types.js';
import type { Commentary } from './commentary.js';
import type { Requirement } from './files/requirements-file.js';
import type { Finding } from './finding.js';
import type { FiledIssue, FixedIssue, Guidance, IssueAction, IssueDraft, IssueLink } from './issue.js';

export type { FiledIssue, FixedIssue, Guidance, IssueAction, IssueDraft, IssueLink, Usage };

/** The version of mcp-uat's additions to the results format. */
export const RESULTS_FORMAT_VERSION = 2;

export const STATUSES = ['pass', 'fail', 'skip', 'error'] as const;

/** `fail` is the server's fault. `error` means that the test could not be carried out or decided. */
export type Status = (typeof STATUSES)[number];

/** Everything that happened in one run, with the resources and prompts that were listed at its start: a plain document. */
export interface RunResults extends Listing {
  version: '1.0';
  format_version?: number;
  metadata: RunMetadata;
  /** What the run was judged under. A report applies them, unless it is given others. */
  gates?: Gates;
  summary: RunSummary;
  /** Only in merged results: the runs that they were made from. */
  runs?: MergedRun[];
  phases: PhaseResult[];
  /** One for each fault, the most severe first. A run and `loadResults` always give them. */
  findings?: Finding[];
  issues_filed?: FiledIssue[];
  /** The open issues whose tests all passed. */
  issues_fixed?: FixedIssue[];
  guidance?: Guidance[];
  /** What Claude made of the findings, when it was asked for their issues. */
  commentary?: Commentary;
  variables?: Record<string, { value: Json; stored_by?: string; stored_at?: string }>;
  /** The tools that the server listed during the run. Coverage is counted against these. */
  tools?: LiveTool[];
  warnings?: Warning[];
  restarts?: Restart[];
  /** What the run created and could not delete. */
  left_behind?: LeftBehind[];
}

/** What a verdict depends on, beyond the tests. */
export interface Gates {
  /** The percentage of the server's tools that must be tested. */
  min_coverage?: number;
  /** The clients whose limits the server must keep. */
  clients?: string[];
  known_failures?: KnownFailure[];
  requirements?: Requirement[];
  /** No requirement may be untested. */
  require_covered?: boolean;
}

/** A failure that a team has accepted for now. It needs a `finding`, a `test` or a `fingerprint`. */
export interface KnownFailure {
  /** A finding's id. All its tests are accepted, and `test` and `tool` only tell when it is fixed. */
  finding?: string;
  /** For people. */
  title?: string;
  /** The test's name, or its id. A name survives renumbering. */
  test?: string;
  tool?: string;
  /** With this, only that very failure is accepted, of that server and scope. */
  fingerprint?: string;
  reason?: string;
}

/** One run of merged results, as it was written. Its phases are those whose ids start with `name:`. */
export interface MergedRun extends Omit<RunResults, 'phases' | 'runs'> {
  name: string;
  /** Runs of one server share their tool coverage. */
  server: string;
}

export interface RunMetadata {
  plan_file: string;
  server_name: string;
  mode: PlanMetadata['mode'];
  started_at: string;
  completed_at: string;
  duration_seconds?: number;
  execution_mode: ExecutionMode;
  executed_by?: string;
  resumed_from?: string;
  /** How many tests the whole plan has, when `only` or `resumeFrom` left some out. */
  plan_tests?: number;
  /** When the run last went on from its journal. */
  resumed_at?: string;
  run_id?: string;
  /** Where the server runs, such as `staging`. Each scope has issues of its own. */
  scope?: string;
  /** What the server is called in the fleet that it ran in. */
  fleet_name?: string;
  /** A digest of the plan's phases. */
  plan_digest?: string;
  server?: ServerInfo;
  driver?: 'direct' | 'claude';
  model?: string;
  /** No tool was called, so every test is a `skip`. */
  dry_run?: boolean;
  interrupted?: boolean;
  /** Why the run could not be carried out at all, such as a server that would not list its tools. */
  error?: string;
  /** What is missing, when the results were read from a journal. */
  incomplete?: string;
  /** The format of another tool that these results were read from, such as `JUnit XML`. They have no tool coverage. */
  imported_from?: string;
}

export type Counts = Record<Status, number>;

export interface RunSummary extends Counts {
  total_tests: number;
  pass_rate?: number;
  /** What Claude used for the tests. */
  usage?: Usage;
  tool_coverage: { tested?: number; total?: number; percentage?: number; untested?: UntestedTool[] };
}

export interface LiveTool extends Tool {
  category: string;
}

/** The outcome of one phase, with that of each of its tests. */
export interface PhaseResult {
  id: string;
  name: string;
  status: Status;
  kind?: 'cleanup';
  started_at?: string;
  completed_at?: string;
  duration_seconds?: number;
  summary?: Counts & { total: number };
  tests: TestResult[];
}

/** Why a test failed. */
export type FailureKind =
  | 'criteria'
  | 'unexpected_error'
  | 'foreign_change'
  | 'unflagged_error'
  | 'internal_error'
  | 'accepted_bad_input'
  | 'output_schema'
  | 'store'
  | 'missing_tool'
  | 'malformed'
  | 'client_refuses'
  | 'timeout'
  | 'crash';

/** What happened in one test. */
export interface TestResult {
  id: string;
  name: string;
  tool: string;
  status: Status;
  mode?: TestMode;
  isolation?: boolean;
  started_at?: string;
  duration_ms?: number;
  /** The arguments that were sent. With several calls, those of the call that decided the status. */
  parameters?: JsonObject;
  response?: Json;
  /** The server refused the call, as the test allows. */
  refused?: boolean;
  /** The reply's text, when it says more than `response`. */
  output?: string;
  /** A file in the run's folder with the whole `parameters`, `response`, `output` and `calls`, which are then cut here. */
  body_file?: string;
  /** About how many tokens the largest reply had, if that is over a client's limit. */
  reply_tokens?: number;
  criteria_results?: CriterionResult[];
  error_details?: string;
  skip_reason?: string;
  variables_stored?: JsonObject;
  /** Every call, when the test made some other number than one. */
  calls?: CallRecord[];
  /** What a goal test asked of Claude, as the plan words it. Its `tool` is `(goal)`. */
  goal?: string;
  /** The calls that Claude made to judge the criteria. */
  follow_ups?: CallRecord[];
  /** What Claude said and did for a test that did not pass. */
  turns?: ClaudeTurn[];
  /** The images in the reply. A test that passed keeps none. */
  attachments?: Attachment[];
  /** How a test with `repeat` fared. The result shows its worst trial. */
  trials?: { total: number; passed: number; pass_rate: number };
  /** How often a polled call was made. The result shows the last time. */
  attempts?: number;
  failure_kind?: FailureKind;
  severity?: Severity;
  /** The earlier tests whose calls lead to this failure, in order. */
  after?: string[];
  /** The other earlier tests that worked on the same records. */
  context?: string[];
  /** The requirements that it covers, as its plan names them. */
  covers?: string[];
  /** What the plan says of the test. The last three are kept only for a failure. */
  law?: string;
  subject?: string;
  checks?: string;
  concern?: string;
  because?: string;
  wording?: LawWording;
  /** In results of version 1, the earlier failure that explains this one. */
  caused_by?: string;
  /** The run stopped during this test, so its call may or may not have taken effect. */
  in_flight?: boolean;
  exit_code?: number;
  /** The status of an API's reply. */
  http_status?: number;
  stderr?: string;
  /** What this test made and removed, by the list that remembers it for cleanup. */
  created?: Record<string, JsonObject[]>;
  deleted?: Record<string, JsonObject[]>;
  usage?: Usage;
  /** That of its finding. In results of version 1, that of its issue. */
  fingerprint?: string;
  /** Why this failure is accepted. It then leaves the verdict as it is. */
  known_failure?: string;
  /** The issue's id, when it is an integer. */
  issue_filed?: number;
  issue?: IssueLink;
  /** The issue that would have been filed, when no tracker took it or it is only listed in a summary issue. */
  issue_draft?: IssueDraft;
}

/** One criterion and what was seen. */
export interface CriterionResult {
  criterion: string;
  /** An unmet criterion with the values of its variables filled in. */
  expected?: string;
  /** Absent when nothing could decide it. */
  met?: boolean;
  actual?: string;
  decided_by?: 'rule' | 'claude';
  /** The words of the evidence that Claude's verdict rests on. Code has found them there. */
  quote?: string;
}

export interface CallRecord {
  tool: string;
  parameters: JsonObject;
  duration_ms: number;
  response?: Json;
  /** The error that it was refused with, or why there was no answer. */
  error?: string;
}

/** One move of Claude's: a call with its input, or words. */
export interface ClaudeTurn {
  role: 'driver' | 'judge' | 'goal';
  tool?: string;
  /** The input as JSON, or the words. It is cut to a readable length. */
  text: string;
}

/** An image or a video: in the results themselves, or in a file. */
export interface Attachment {
  name: string;
  mime_type: string;
  base64?: string;
  path?: string;
}

export interface Restart {
  at: string;
  /** The last test that began before it. */
  after_test?: string;
  reason: string;
}

/** A record that a run or its planning made, and that is still there. */
export interface LeftBehind {
  /** The list that remembered it, such as `NOTES`. */
  list: string;
  handle: JsonObject;
  /** The id of a test, or `planning`. */
  created_by: string;
}

export const BY_PLANNING = 'planning';
