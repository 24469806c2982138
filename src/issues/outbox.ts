import { UatError } from '../core/errors.js';
import { compact } from '../core/json.js';
import { usageError } from '../core/options.js';
import type { IssueAction, IssueLink } from '../results/types.js';
import { LABELS } from './draft.js';
import type { Filing } from './filings.js';
import { withoutMarker } from './marker.js';
import { matchIssues } from './matching.js';
import { checkIssueOptions, type IssueOptions } from './options.js';
import { type Filed, file } from './placing.js';
import { type Entry, inTurn, isOursToChange, TrackedIssues } from './tracked.js';
import { type IssueTracker, nameOf } from './tracker.js';

/** What {@link syncIssues} moves, and where to. */
export interface SyncOptions extends Pick<IssueOptions, 'maxNewIssues' | 'trackerTimeoutMs'> {
  /** Where the issues were kept. */
  from: IssueTracker;
  to: IssueTracker;
  /** Move every open issue, and not only those that are waiting for `to`. */
  all?: boolean;
  /** List what is waiting, and send nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
}

/** What {@link syncIssues} did. */
export interface SyncResult {
  /** One that could not be filed has no `issue` and no `action`, and goes on waiting. */
  issues: { title: string; copy: IssueLink; issue?: IssueLink; action?: IssueAction }[];
  /** How many more open issues `all` would move. */
  others: number;
  /** What went wrong, if anything did. */
  problem?: string;
}

/**
 * Files the issues that were kept while their tracker was unavailable, and closes the copies. It is safe to repeat.
 *
 * @throws UatError for a bad option, or when `from` cannot be read.
 */
export async function syncIssues(options: SyncOptions): Promise<SyncResult> {
  const { from, to, all, dryRun, signal, maxNewIssues, trackerTimeoutMs: timeoutMs } = options;
  if (!from || !to || from === to)
    throw usageError(
      'syncIssues() needs two different trackers.',
      'Pass { from: new LocalTracker(), to: new GitHubTracker(…) }.',
    );
  checkIssueOptions({ ...options, tracker: to, fallback: from });
  return inTurn(to, async () => {
    const [outbox, tracked] = [new TrackedIssues(from, { timeoutMs }), new TrackedIssues(to, { signal, timeoutMs })];
    const entries = await outbox.entries();
    if (!entries) {
      throw new UatError('TRACKER_UNAVAILABLE', `Cannot read ${nameOf(from)}.`, { suggestion: outbox.problem ?? '' });
    }
    const open = [...entries.values()].filter((entry) => isOpen(entry) && !entry.marker.holds);
    const copies = open.filter((entry) => all || isPendingFor(nameOf(to), entry));
    const known = copies.length > 0 && !dryRun ? await tracked.entries() : undefined;
    const filings = copies.map(filingIn);
    const filed =
      known && (await file(filings, tracked, { known, matches: matchIssues(filings, known), cap: maxNewIssues }));
    const issues: SyncResult['issues'] = [];
    for (const copy of copies) {
      const moved = filed?.get(copy.marker.fingerprint);
      if (moved) await markAsMoved(copy, moved, outbox);
      const issue = moved && tracked.link(moved.entry);
      issues.push(compact({ title: copy.issue.title, copy: outbox.link(copy), issue, action: moved?.action }));
    }
    return compact({ issues, others: open.length - copies.length, problem: tracked.problem ?? outbox.problem });
  });
}

export function isPendingFor(to: string, entry: Entry): boolean {
  return isOpen(entry) && entry.marker.pending?.to.toLowerCase() === to.toLowerCase();
}

/** Closes a copy whose failure has reached the tracker. One that is only in the summary has the evidence, and waits on. */
export async function markAsMoved(copy: Entry, { entry, action }: Filed, outbox: TrackedIssues): Promise<void> {
  if (action === 'summarised') return;
  const comment = { kind: 'moved', text: `Moved to ${entry.issue.url ?? entry.issue.id}` };
  await outbox.revise(copy, { state: 'closed', marker: { ...copy.marker, pending: undefined }, comment });
}

const isOpen = (entry: Entry) => entry.issue.state === 'open' && isOursToChange(entry);

function filingIn({ issue: { title, body }, marker }: Entry): Filing {
  const { severity, fingerprint, pending } = marker;
  const former = { fingerprints: marker.was ?? [], likenesses: [] };
  const draft = { title, body: withoutMarker(body), labels: [...LABELS], severity, fingerprint };
  return { draft, marker: { ...marker, said: 0, pending: undefined, was: undefined }, former, seenAt: pending?.at };
}
