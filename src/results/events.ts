import type { Listing } from '../mcp/client/listing.js';
import type { UntestedTool, Warning } from '../plan/types.js';
import type { Commentary } from './commentary.js';
import type { Finding } from './finding.js';
import type {
  FixedIssue,
  Guidance,
  IssueAction,
  IssueDraft,
  IssueLink,
  LeftBehind,
  LiveTool,
  Restart,
  RunMetadata,
  TestResult,
} from './types.js';

/** What each event of a run carries, besides `type`, `run_id` and `at`. */
interface RunEventFields {
  'run:start': { metadata: Omit<RunMetadata, 'completed_at'>; total_tests: number; untested: UntestedTool[] };
  /** A run goes on from its journal. It comes in place of `run:start`. */
  'run:resume': { server_name: string; total_tests: number; finished_tests: number };
  /** The server listed its tools. It comes again when the list has changed. */
  'tools:listed': { tools: LiveTool[] };
  /** The server listed its resources and prompts. It does not come for a server that has none. */
  'listing:read': { listing: Listing };
  'phase:start': { phase: { id: string; name: string; kind?: 'cleanup' } };
  'test:start': { phase_id: string; test: { id: string; name: string; tool: string } };
  /** A round of `for_each` made or removed things. A killed run's cleanup needs them before the test has ended. */
  'test:round': { test_id: string } & Pick<TestResult, 'created' | 'deleted'>;
  'test:end': { phase_id: string; result: TestResult };
  'phase:end': { phase_id: string };
  'server:restart': { restart: Restart };
  warning: { warning: Warning };
  /** A failure is about to be tried again and shrunk. */
  'replay:start': { test_id: string; number: number; total: number };
  'finding:made': { finding: Finding };
  'commentary:made': { commentary: Commentary };
  'issue:filed': { test_ids: string[]; issue: IssueLink; action: IssueAction; fingerprint: string; known?: string[] };
  'issue:drafted': { test_ids: string[]; draft: IssueDraft };
  'issue:fixed': { fix: FixedIssue };
  'issue:guidance': { guidance: Guidance };
  /** Cleanup is over, and this is still there. */
  'cleanup:end': { left_behind: LeftBehind[] };
  'run:end': { interrupted: boolean; error?: string; model?: string };
}

export type RunEventType = keyof RunEventFields;

/** An event before the run stamps it. */
export type RunEventBody = { [T in RunEventType]: { type: T } & RunEventFields[T] }[RunEventType];

/** One thing that happened in a run, as plain JSON. The results are a fold over these. */
export type RunEvent<T extends RunEventType = RunEventType> = Extract<RunEventBody, { type: T }> & {
  run_id: string;
  at: string;
};
