import { deepEqual } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { count } from '../core/text.js';
import { EXECUTION_MODES } from '../plan/types.js';
import { bySeverity } from '../results/finding.js';
import type { IssueAction } from '../results/types.js';
import type { Filing } from './filings.js';
import { keyOf, type Marker, MOST_KEYS } from './marker.js';
import { asIssueOf, type Matches } from './matching.js';
import { summarise, summaryFingerprint } from './summary.js';
import { type Entry, isOursToChange, type Revision, type TrackedIssues } from './tracked.js';

/** Where a finding ended up. */
export interface Filed {
  entry: Entry;
  action: IssueAction;
}

const DEFAULT_CAP = 10;
/** A failure that looks different every time stops earning comments after this many. */
const MOST_LOOKS = 5;
/** How far the tracker's clock may be behind ours. */
const CLOCK_SKEW_MS = 120_000;

interface Circumstances {
  /** What the tracker held before. */
  known: Map<string, Entry>;
  matches: Matches;
  cap?: number;
  /** Hears of each finding as it gets its issue, and again if that turns out to have an older twin. */
  onFiled?(filing: Filing, filed: Filed): void;
}

/** Gives each finding an issue, and returns them by fingerprint. One that is missing is known, or could not be filed. */
export async function file(
  filings: readonly Filing[],
  tracked: TrackedIssues,
  how: Circumstances,
): Promise<Map<string, Filed>> {
  const { known, matches, cap = tracked.tracker.local ? Number.POSITIVE_INFINITY : DEFAULT_CAP } = how;
  const since = new Date(Date.now() - CLOCK_SKEW_MS);
  const filed = new Map<string, Filed>();
  const created: [Filing, Filed][] = [];
  const place = (filing: Filing, outcome: Filed) => {
    filed.set(filing.marker.fingerprint, outcome);
    if (!known.has(outcome.entry.marker.fingerprint)) created.push([filing, outcome]);
    how.onFiled?.(filing, outcome);
  };
  for (const [subject, all] of groupBy(filings, ({ marker }) => marker.subject)) {
    const summary = known.get(summaryFingerprint(subject));
    if (summary) summary.marker.holds = heldNow(summary.marker, all);
    const fresh = all.filter((filing) => !matches.has(filing) && !filing.isKnown);
    const chosen = choose(fresh, summary, [...known.values()], cap);
    for (const filing of all) {
      const [earlier] = matches.get(filing) ?? [];
      const entry = earlier ?? (chosen.has(filing) ? await tracked.create(filing) : undefined);
      const action = entry && (earlier ? await seeAgain(filing, entry, tracked) : 'created');
      if (entry && action) place(filing, { entry, action });
    }
    const held = fresh.filter((filing) => !chosen.has(filing));
    const accepted = all.flatMap(({ isKnown, marker }) => (isKnown ? marker.fingerprint : []));
    const entry = await summarise({ held, summary, placed: [...known.keys(), ...filed.keys(), ...accepted] }, tracked);
    for (const filing of held) if (entry) place(filing, { entry, action: 'summarised' });
  }
  if (!tracked.tracker.local && created.length > 0) await closeTwins([...created], tracked, since, place);
  return filed;
}

/** What a summary of version 1 holds, by the keys that those failures have now. */
function heldNow({ version, holds = [] }: Marker, filings: readonly Filing[]): string[] {
  if (version !== 1) return holds;
  const keys = new Map(
    filings.flatMap(({ former, marker }) =>
      former.fingerprints.map((each) => [keyOf(each), keyOf(marker.fingerprint)]),
    ),
  );
  return [...new Set(holds.map((key) => keys.get(key) ?? key))];
}

/**
 * The findings that get an issue of their own, the most severe first. One that the summary already holds waits until
 * people have worked the open issues down, or the same failures would file a new batch every night.
 */
function choose(fresh: Filing[], summary: Entry | undefined, known: Entry[], cap: number): Set<Filing> {
  const { holds, partial, subject } = summary?.marker ?? {};
  const waiting = new Set(holds);
  const isOpen = ({ issue, marker }: Entry) =>
    marker.subject === subject && !marker.holds && issue.state === 'open' && !issue.decision;
  const open = known.filter(isOpen).length;
  const chosen = new Set<Filing>();
  for (const filing of fresh.toSorted((a, b) => bySeverity(a.marker, b.marker))) {
    const waits = partial || waiting.has(keyOf(filing.marker.fingerprint));
    if (chosen.size + (waits ? open : 0) < cap) chosen.add(filing);
  }
  return chosen;
}

async function seeAgain(filing: Filing, entry: Entry, tracked: TrackedIssues): Promise<IssueAction | undefined> {
  const { issue, marker } = entry;
  if (issue.decision) return issue.decision === 'wontfix' ? 'declined' : 'duplicate';
  if (!isOursToChange(entry) || filing.isKnown) return 'unchanged';
  if (issue.state === 'closed') {
    // A sighting that was kept for later says nothing against a fix that came after it.
    if (Date.parse(issue.closedAt ?? '') > Date.parse(filing.seenAt ?? '')) return 'unchanged';
    const text = `Regression: this failure is back, so the issue is reopened.\n\n${filing.draft.body}`;
    const revision: Revision = {
      state: 'open',
      marker: asIssueOf(filing, marker),
      comment: { kind: 'reopened', text },
    };
    return (await tracked.revise(entry, revision)) && 'reopened';
  }
  // It told of fewer tests than the finding has, which is no news.
  if (marker.version === 1) return 'unchanged';
  const { severity, tests, claims = [], mode, looks, pending } = filing.marker;
  const news = whatChanged(marker, filing.marker);
  if (news.length === 0 && deepEqual(marker.pending, pending)) return 'unchanged';
  const union = (a: string[], b: string[]) => [...new Set([...a, ...b])];
  const lowest = EXECUTION_MODES.find((each) => each === mode || each === marker.mode);
  const merged = { ...marker, severity, pending, mode: lowest, tests: union(marker.tests, tests) };
  merged.claims = union(marker.claims ?? [], claims);
  merged.looks = union(marker.looks, looks).slice(0, MOST_LOOKS);
  const text = `Seen again, with a change: ${news.join('; ')}.\n\n${filing.draft.body}`;
  const comment = news.length > 0 ? { kind: 'changed', text } : undefined;
  return (await tracked.revise(entry, { marker: merged, comment })) && (comment ? 'updated' : 'unchanged');
}

/** Only what has never been seen is news, so runs that take turns, such as a quick and a full one, stay quiet. */
function whatChanged(before: Marker, now: Marker): string[] {
  const had = new Set(before.tests);
  // Another seed or mode shows the same claims with other tests.
  const isReplanned = now.claims?.every((key) => before.claims?.includes(key));
  const more =
    before.partial || had.size >= MOST_KEYS || isReplanned ? 0 : now.tests.filter((key) => !had.has(key)).length;
  const looksNew = before.looks.length < MOST_LOOKS && now.looks.some((look) => !before.looks.includes(look));
  const how =
    before.severity === now.severity
      ? 'it looks different'
      : `its severity went from ${before.severity} to ${now.severity}`;
  return [looksNew ? how : [], more > 0 ? `${count(more, 'more test fails', 'more tests fail')}` : []].flat();
}

/** Two machines can file the same failure at once. Each then sees both issues, and the younger one gives way. */
async function closeTwins(
  created: [Filing, Filed][],
  tracked: TrackedIssues,
  since: Date,
  place: (filing: Filing, filed: Filed) => void,
): Promise<void> {
  const recent = await tracked.entries(since);
  for (const [ours, users] of groupBy(created, ([, { entry }]) => entry)) {
    const oldest = recent?.get(ours.marker.fingerprint);
    if (!oldest || String(oldest.issue.id) === String(ours.issue.id)) continue;
    const text = `Another run filed this at the same time: ${oldest.issue.url ?? oldest.issue.id}`;
    await tracked.revise(ours, { state: 'closed', comment: { kind: 'twin', text } });
    for (const [filing, { action }] of users)
      place(filing, { entry: oldest, action: action === 'created' ? 'unchanged' : action });
  }
}
