import type { Severity } from '../plan/types.js';

/** Where an issue is. */
export interface IssueLink {
  provider: string;
  id: string;
  /** A web address, or a local issue's file. */
  url?: string;
}

/** An issue before it is filed. */
export interface IssueDraft {
  title: string;
  /** Markdown. */
  body: string;
  labels: string[];
  severity: Severity;
  /** The same for the same failure in any run. */
  fingerprint: string;
  /** The tool at fault. A summary issue has none. */
  tool?: string;
}

/** What a run did about a failure's issue. docs/reference/issues.md explains each. */
export type IssueAction =
  'created' | 'unchanged' | 'updated' | 'reopened' | 'declined' | 'duplicate' | 'summarised' | 'kept';

/** An issue whose tests ran and passed. */
export interface FixedIssue {
  issue: IssueLink;
  test_ids: string[];
  closed: boolean;
}

/** What people with write access have said on the issue of some tests. */
export interface Guidance {
  issue: IssueLink;
  test_ids: string[];
  comments: { author: string; body: string }[];
}

export interface FiledIssue {
  test_id?: string;
  tool?: string;
  severity?: Severity;
  issue_number?: number;
  issue_url?: string;
  provider?: 'gitea' | 'github' | 'local';
  issue?: IssueLink;
  action?: IssueAction;
}
