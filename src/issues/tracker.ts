import type { IssueDraft } from '../results/types.js';

/** An issue as its tracker has it now. */
export interface TrackedIssue {
  id: string;
  /** A web address, or a file. */
  url?: string;
  title: string;
  /** The text that was stored, with the hidden line by which mcp-uat knows its issues. */
  body: string;
  state: 'open' | 'closed';
  /** What a person has decided. Such an issue is never changed. */
  decision?: 'wontfix' | 'duplicate';
  /** When it was closed, in ISO 8601. */
  closedAt?: string;
  /** With this, comments are asked for only when there are new ones. */
  commentCount?: number;
}

/** A comment on an issue. */
export interface IssueComment {
  author: string;
  body: string;
  /** Whether its author has write access, if the tracker can tell. Nobody else's words reach a report or a model. */
  trusted: boolean | undefined;
}

/** What to change in an issue. What is left out stays as it is. */
export interface IssueChange {
  state?: TrackedIssue['state'];
  body?: string;
}

/** What every call to a tracker may be given. */
export interface TrackerCallOptions {
  signal?: AbortSignal;
}

/**
 * Where issues are kept. A tracker only stores text: what to file, close and reopen is decided above it.
 * `checkTracker` in `mcp-uat/testing` tells whether one keeps this contract.
 */
export interface IssueTracker {
  /** A short name for results, such as `github` or `jira`. */
  readonly provider: string;
  /** Which repository, project or folder it is, for messages. */
  readonly location?: string;
  /** Nobody else shares it, so fixed issues are closed without `closeFixed`, and new ones have no cap. */
  readonly local?: boolean;
  /** The most characters that it takes. The defaults are 255 and 65,536. */
  readonly limits?: { title?: number; body?: number };
  /** @internal Runs `work`, during which the tracker may keep what it has read from one call to the next. */
  batch?<T>(work: () => Promise<T>): Promise<T>;
  /** Throws if issues could not be filed, as with a wrong token. It changes nothing. */
  check?(options?: TrackerCallOptions): Promise<void>;
  /**
   * Open and closed issues, oldest first, without any that a stranger wrote. With `since`, it may leave out those that
   * were created earlier.
   */
  list(options?: TrackerCallOptions & { since?: Date }): Promise<TrackedIssue[]>;
  create(draft: IssueDraft, options?: TrackerCallOptions): Promise<TrackedIssue>;
  update(id: string, change: IssueChange, options?: TrackerCallOptions): Promise<void>;
  comment(id: string, body: string, options?: TrackerCallOptions): Promise<void>;
  /** An issue's comments, oldest first. */
  comments(id: string, options?: TrackerCallOptions): Promise<IssueComment[]>;
}

/** `github acme/shop`. */
export function nameOf({ provider, location }: IssueTracker): string {
  return location ? `${provider} ${location}` : provider;
}

export function limitsOf({ limits }: IssueTracker): { title: number; body: number } {
  return { title: limits?.title ?? 255, body: limits?.body ?? 65_536 };
}

/** What the command knows when it makes a tracker. */
export interface TrackerSettings {
  repo?: string;
  url?: string;
  env: Record<string, string | undefined>;
  /** The value, or else an error that asks for `flag`. */
  needed(value: string | undefined, flag: string): string;
}
