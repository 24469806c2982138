export { type CleanUpOptions, Executor, type ExecutorOptions, type RunOptions } from './agents/executor.js';
export { Planner, type PlannerEvent, type PlannerOptions, type PlanOptions } from './agents/planner.js';
export {
  type Report,
  Reporter,
  type ReporterEvent,
  type ReporterOptions,
  type ReportOptions,
} from './agents/reporter.js';
export { type ClaudeOptions, claude } from './claude/claude.js';
export type { Model, ModelReply, ModelRequest } from './claude/model.js';
export type { Usage } from './claude/usage.js';
export { loadContract } from './contract/file.js';
export { saveContract } from './contract/save.js';
export type { Call, Contract, ContractResource } from './contract/types.js';
export type { Problem } from './core/documents/problems.js';
export { UatError, type UatErrorCode } from './core/errors.js';
export type { Json, JsonObject } from './core/json.js';
export { loadHistory, loadResults } from './findings/load.js';
export { mergeResults } from './findings/merge.js';
export { type FleetEvent, type FleetOptions, type FleetServer, runFleet } from './fleet/fleet.js';
export { type SyncOptions, type SyncResult, syncIssues } from './issues/outbox.js';
export type { IssueChange, IssueComment, IssueTracker, TrackedIssue, TrackerCallOptions } from './issues/tracker.js';
export { type GiteaOptions, GiteaTracker } from './issues/trackers/gitea.js';
export { type GitHubOptions, GitHubTracker } from './issues/trackers/github.js';
export { LocalTracker } from './issues/trackers/local.js';
export { readServerConfig } from './mcp/config/config.js';
export type { ConnectOptions } from './mcp/connect.js';
export type { HttpTarget } from './mcp/http/http.js';
export type { OAuthOptions } from './mcp/oauth/options.js';
export type { StdioTarget } from './mcp/stdio/process.js';
export type { ServerTarget } from './mcp/target.js';
export type { Outcome, Tool, ToolServer } from './mcp/types.js';
export { connect } from './openapi/connect.js';
export { addTests } from './plan/add.js';
export { lintPlan, loadPlan } from './plan/load.js';
export { savePlan } from './plan/save.js';
export type { ExecutionMode, Phase, Plan, Severity, ShortTest, TestCase, Warning } from './plan/types.js';
export type { ReportFormat } from './report/renderers.js';
export type { Renderer, RenderOptions, ReportTemplate } from './report/rendering.js';
export type { ReportData } from './report/types.js';
export type { ClientName } from './results/analysis/client-limits.js';
export type { RunEvent } from './results/events.js';
export { type KnownFailure, loadKnownFailures } from './results/files/known-failures.js';
export { loadRequirements, type Requirement } from './results/files/requirements-file.js';
export { saveResults } from './results/files/save.js';
export type { Finding, FindingStep } from './results/finding.js';
export type {
  CriterionResult,
  IssueDraft,
  LeftBehind,
  PhaseResult,
  RunResults,
  Status,
  TestResult,
} from './results/types.js';
export type { Verdict } from './results/verdict.js';
