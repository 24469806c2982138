import type { Json, JsonObject } from '../core/json.js';
import type { Answers } from '../mcp/types.js';
import type { PlanGuard } from './bindings.js';

/** The version of mcp-uat's additions to the plan format. */
export const PLAN_FORMAT_VERSION = 2;

export const EXECUTION_MODES = ['quick', 'standard', 'full'] as const;
export const TEST_MODES = ['happy_path', 'edge_case', 'negative'] as const;
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export const PLAN_MODES = ['mcp', 'api', 'ui'] as const;

/** How much to test. Each mode includes the ones before it. */
export type ExecutionMode = (typeof EXECUTION_MODES)[number];
/** What kind of test it is. */
export type TestMode = (typeof TEST_MODES)[number];
/** How bad a failure is. */
export type Severity = (typeof SEVERITIES)[number];

/** An acceptance plan: a plain document that a person can read and edit. */
export interface Plan {
  version: '1.0';
  format_version?: number;
  metadata: PlanMetadata;
  tool_inventory: InventoryEntry[];
  /** What the generated tests may do. */
  guard?: PlanGuard;
  /** The laws that its tests name. */
  laws?: Record<string, LawWording>;
  phases: Phase[];
  coverage_matrix?: Record<string, CoverageEntry>;
  variables?: Record<string, VariableWiring>;
  /** The tools that have no tests, and why. */
  untested?: UntestedTool[];
  /** What the planner found suspicious. A run repeats these. */
  warnings?: Warning[];
}

/** How a finding speaks of a broken law. `{tool}` and `{subject}` are filled in, and `[a|b]` is `a` if there is a subject. */
export interface LawWording {
  /** Why a server owes it. */
  because: string;
  fault: string;
  /** The fault of a reader that disagrees with another one about a write. */
  stale?: string;
  /**
   * `basic`: when a tool breaks it, that explains what goes wrong later with the same tool and subject.
   * `broad`: any finding about one of its steps explains it.
   */
  rank?: 'basic' | 'broad';
  /** When a tool breaks it for most subjects, that is one fault. */
  wholesale?: boolean;
  /** When three tools break it, that is one fault, in what they share. */
  shared?: boolean;
}

export interface PlanMetadata {
  server_name: string;
  mode: (typeof PLAN_MODES)[number];
  generated_at: string;
  generated_by?: string;
  tool_count: number;
  phase_count: number;
  test_count: number;
  execution_mode: ExecutionMode;
  estimated_duration?: string;
  seed?: number;
}

export interface InventoryEntry {
  name: string;
  category: string;
  description?: string;
  parameters?: { required?: string[]; optional?: string[] };
  /** A digest of the tool's definition, which tells whether it has changed. */
  digest?: string;
  /** Digests of what the contract said of it, which tell whether that has been edited. */
  contract?: string;
}

export interface CoverageEntry {
  phase?: string;
  happy_path?: boolean;
  edge_case?: boolean;
  negative?: boolean;
}

export interface VariableWiring {
  stored_by?: string;
  used_by?: string[];
  source?: string;
}

/** A tool with no test, and what would bring it in. */
export interface UntestedTool {
  tool: string;
  reason: string;
  /** The flag that brings it in, such as `--allow-writes`. */
  fix?: string;
  /** The planner was allowed to call it and found no call that works. The verdict cannot be PASS. */
  blocked?: boolean;
}

/** The code of the warning that a kind of record was made and could not be read back. */
export const UNREAD_RESOURCE = 'unread_resource';

/** Something suspicious that breaks no criterion. */
export interface Warning {
  code: string;
  message: string;
  tool?: string;
  /** Every tool that is over a client's limit. */
  tools?: string[];
  test_id?: string;
  /** What planning made and could not delete. */
  left_behind?: { list: string; handle: JsonObject }[];
}

/** Tests that run one after another, for one purpose. */
export interface Phase {
  id: string;
  name: string;
  purpose: string;
  /** A cleanup phase always runs. One named Cleanup, Clean-up or Teardown needs no `kind`. */
  kind?: 'cleanup';
  prerequisites?: string[];
  tools_tested?: string[];
  tests: TestCase[];
}

/** One call, and what its reply must be like. */
export interface TestCase {
  id: string;
  name: string;
  tool: string;
  mode?: TestMode;
  isolation?: boolean;
  parameters: JsonObject;
  pass_criteria: string[];
  /** Criteria that give a warning, not a failure, when they are unmet. */
  warn_criteria?: string[];
  /** Variable names, each with a path into the response or a `/pattern with (one group)/`. */
  store?: Record<string, string>;
  notes?: string;
  /** The words of the user's requirements that this test is evidence of. */
  requirement?: string;
  /** The requirements that it covers, each by its id, its number or some of its words. */
  covers?: string[];
  /** Records to make for it from the contract, such as `an invoice in state sent`. `Planner.prepare` writes those calls. */
  given?: string[];
  /** What Claude is to get done with `tools`. The test's own call, if it has one, then reads the final state. */
  goal?: string;
  /** The tools that Claude may use for the goal. */
  tools?: string[];
  /** How many calls Claude may make for the goal. The default is 10. */
  max_turns?: number;
  /** How many times to try the goal. */
  repeat?: number;
  /** The percentage of those tries that must pass. The default is 100. */
  min_pass_rate?: number;
  /** The lowest mode that includes this test. Without it, every mode does. */
  execution_mode?: ExecutionMode;
  /** If this test does not pass, its phase fails critically. */
  critical?: boolean;
  severity?: Severity;
  timeout_ms?: number;
  /** Earlier tests that this one builds on. They come along in a subset, and explain its failure if they fail. */
  needs?: string[];
  /** What the test is evidence of. Failures with the same concern have one cause, and share an issue. */
  concern?: string;
  /** Tests that follow each other with the same scenario work on the same records, which are then removed. */
  scenario?: string;
  /** It only prepares others. A rule of the business may decline it, and then the rest of its scenario does not apply. */
  set_up?: boolean;
  /** The test applies only if the call of this earlier test was accepted. Otherwise it passes, and sends nothing. */
  if_accepted?: string;
  /** The same, if that call was refused. */
  if_refused?: string;
  /** The entry of the plan's `laws` that its criteria stand for. */
  law?: string;
  /** The field or parameter that the law is checked for. Without it, the unmet criterion says. */
  subject?: string;
  /** The earlier test whose effect this one looks at. Its tool is at fault, unless another reader shows that effect. */
  checks?: string;
  /** What to ask the reader when `warn_criteria` are unmet: the planner guessed that they are owed. */
  question?: string;
  /** Why this is owed: a line of a schema or of the contract, or the words of a description. */
  because?: string;
  /** More calls, sent at the same moment as the test's own. Every reply must meet the criteria. */
  together?: { tool?: string; parameters: JsonObject }[];
  /** A list variable. The call is made once for each item, which is `${ITEM}`. */
  for_each?: string;
  /** Repeat the call until the criteria hold. Only a tool that reads should be polled. */
  poll?: { timeout_ms?: number; interval_ms?: number };
  /** What to answer if the server asks for sampling, elicitation or roots during the call. */
  answers?: Answers;
  /** What a successful call makes, by the list that remembers it for cleanup. */
  creates?: Record<string, Handle>;
  /** What a successful call removes from those lists. */
  deletes?: Record<string, Handle>;
  /** A body such as `{"error": "x"}` is what the tool is meant to return. */
  body_is_data?: boolean;
  /** Send the request with no `arguments` key. */
  omit_arguments?: boolean;
  /** The call has never been seen to work, so a refusal or a failed `store` is an `error` and not the server's fault. */
  guessed?: boolean;
  /** Call the tool although the server does not list it. */
  unlisted_tool?: boolean;
  /** A refused `resources/read` is an `error`, and not the server's fault, if the resource is no longer listed. */
  if_listed?: boolean;
  /** The planner's stamp. While it fits the call, the guard decides whether that is sent. */
  generated?: string;
}

/** A test of a short plan, which fills in the rest. With `examples`, it is repeated for each row. */
export type ShortTest = Partial<TestCase> & { examples?: JsonObject[] | Json[][] };

/** The fields that identify a thing, each found at `response.…`, `parameters.…` or by a `/pattern/`. */
export type Handle = Record<string, string>;
