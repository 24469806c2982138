import type { IssueDraft } from '../results/types.js';

/** An issue that mcp-uat filed, as its tracker has it now. */
export interface TrackedIssue {
  id: string;
  /** A web address, or a file. */
  url?: string;
  fingerprint: string;
  state: 'open' | 'closed';
}

/** Where issues are kept. A tracker only stores them: deciding what to file happens above it. */
export interface IssueTracker {
  /** A short name for results, such as `local` or `jira`. */
  readonly provider: string;
  /** Every issue that mcp-uat has filed here. */
  list(): Promise<TrackedIssue[]>;
  create(draft: IssueDraft, about: { tool: string }): Promise<TrackedIssue>;
}
