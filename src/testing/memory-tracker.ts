import { invalidOption } from '../core/options.js';
import type { IssueChange, IssueComment, IssueTracker, TrackedIssue } from '../issues/tracker.js';
import type { IssueDraft } from '../results/types.js';

/** An issue with all that was filed, and all that was said. */
export type MemoryIssue = TrackedIssue & IssueDraft & { comments: IssueComment[] };

/** Keeps issues in a list, for a test to read or to change. It is treated as a remote tracker is. */
export class MemoryTracker implements IssueTracker {
  readonly provider = 'memory';
  readonly issues: MemoryIssue[] = [];

  async list(): Promise<TrackedIssue[]> {
    return this.issues.map(({ comments, ...issue }) => ({ ...issue, commentCount: comments.length }));
  }

  async create(draft: IssueDraft): Promise<TrackedIssue> {
    const issue = { ...draft, id: String(this.issues.length + 1), state: 'open' as const };
    this.issues.push({ ...issue, comments: [] });
    return issue;
  }

  async update(id: string, change: IssueChange): Promise<void> {
    Object.assign(this.#find(id), change);
  }

  async comment(id: string, body: string): Promise<void> {
    this.#find(id).comments.push({ author: 'mcp-uat', body, trusted: true });
  }

  async comments(id: string): Promise<IssueComment[]> {
    return [...this.#find(id).comments];
  }

  #find(id: string): MemoryIssue {
    const issue = this.issues.find((each) => each.id === id);
    if (!issue) throw invalidOption("An issue's id", id, 'Use an id that list() returned.');
    return issue;
  }
}
