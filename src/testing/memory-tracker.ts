import type { IssueTracker, TrackedIssue } from '../issues/tracker.js';
import type { IssueDraft } from '../results/types.js';

/** An issue with all that was filed. */
export type MemoryIssue = TrackedIssue & IssueDraft & { tool: string };

/** Keeps issues in a list, for a test to read or to change. */
export class MemoryTracker implements IssueTracker {
  readonly provider = 'memory';
  readonly issues: MemoryIssue[] = [];

  async list(): Promise<TrackedIssue[]> {
    return this.issues.map(({ id, fingerprint, state }) => ({ id, fingerprint, state }));
  }

  async create(draft: IssueDraft, { tool }: { tool: string }): Promise<TrackedIssue> {
    const issue = { id: String(this.issues.length + 1), fingerprint: draft.fingerprint, state: 'open' as const };
    this.issues.push({ ...draft, ...issue, tool });
    return issue;
  }
}
