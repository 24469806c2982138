import { checkWholeNumber, usageError } from '../core/options.js';
import type { IssueTracker } from './tracker.js';

/** Where and how issues are filed. */
export interface IssueOptions {
  /** Where failures are filed. With none, each failure carries its issue as a draft. */
  tracker?: IssueTracker;
  /** Close an issue when its tests pass. By default only a local one is closed: a green branch says nothing of main. */
  closeFixed?: boolean;
  /** The most issues that one run creates. The rest share a summary issue. The default is 10, or no cap if local. */
  maxNewIssues?: number;
  /**
   * Where issues wait for `syncIssues` when the tracker fails. The default is `issues` in the run's folder, else
   * `.uat/issues`. With `false` they stay in the results as drafts.
   */
  fallback?: IssueTracker | false;
  /** How long one call to the tracker may take, with all its pages and waits. The default is five minutes. */
  trackerTimeoutMs?: number;
}

const METHODS = ['list', 'create', 'update', 'comment', 'comments'] as const;

export function checkIssueOptions({ tracker, fallback, maxNewIssues, trackerTimeoutMs }: IssueOptions): void {
  for (const [name, given] of Object.entries({ tracker, fallback: fallback || undefined })) {
    const missing = given === undefined ? undefined : METHODS.find((method) => typeof given?.[method] !== 'function');
    if (!missing) continue;
    throw usageError(`The ${name} has no ${missing}() method.`, 'Pass an IssueTracker, such as new LocalTracker().');
  }
  checkWholeNumber('maxNewIssues', maxNewIssues, 0);
  checkWholeNumber('trackerTimeoutMs', trackerTimeoutMs, 1);
}
