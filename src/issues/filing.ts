import { deepEqual } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { count } from '../core/text.js';
import { SEVERITIES } from '../plan/types.js';
import type { IssueAction } from '../results/types.js';
import { type Cabinet, type Entry, isOursToChange, type Revision } from './cabinet.js';
import { type Filing, lookOf } from './findings.js';
import { keyOf, type Marker, MOST_KEYS } from './marker.js';
import { summarise, summaryFingerprint } from './summary.js';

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

/**
 * Gives each finding an issue, and returns them by fingerprint. One that is missing could not be filed.
 * `known` is what the tracker held before.
 */
export async function file(
  findings: readonly Filing[],
  cabinet: Cabinet,
  known: Map<string, Entry>,
  cap = cabinet.tracker.local ? Number.POSITIVE_INFINITY : DEFAULT_CAP,
): Promise<Map<string, Filed>> {
  const since = new Date(Date.now() - CLOCK_SKEW_MS);
  const filed = new Map<string, Filed>();
  for (const [subject, all] of groupBy(findings, ({ marker }) => marker.subject)) {
    const summary = known.get(summaryFingerprint(subject));
    const earlier = new Map(all.map((finding) => [finding, issueOf(finding, known)]));
    const fresh = all.filter((finding) => !earlier.get(finding));
    const chosen = choose(fresh, summary, [...known.values()], cap);
    for (const finding of all) {
      const { fingerprint } = finding.marker;
      const entry = earlier.get(finding) ?? (chosen.has(finding) ? await cabinet.create(finding) : undefined);
      const action = entry && (earlier.get(finding) ? await seeAgain(finding, entry, cabinet) : 'created');
      if (entry && action) filed.set(fingerprint, { entry, action });
    }
    const held = fresh.filter((finding) => !chosen.has(finding));
    const entry = await summarise({ held, summary, placed: [...known.keys(), ...filed.keys()] }, cabinet);
    for (const { marker } of held) if (entry) filed.set(marker.fingerprint, { entry, action: 'summarised' });
  }
  if (!cabinet.tracker.local) await closeTwins([...filed.values()], known, cabinet, since);
  return filed;
}

/** The issue with this fingerprint, or else one in which the same test failed with nearly the same message. */
function issueOf({ marker: own, aliases = [] }: Filing, known: Map<string, Entry>): Entry | undefined {
  const names = [own, ...aliases];
  const likenesses = new Set(names.flatMap(({ likeness }) => likeness ?? []));
  const isAlike = ({ marker: { likeness = '', subject, tests } }: Entry) =>
    likenesses.has(likeness) && subject === own.subject && tests.some((key) => own.tests.includes(key));
  const same = names.map(({ fingerprint }) => known.get(fingerprint)).find(Boolean);
  return same ?? (likenesses.size > 0 ? [...known.values()].find(isAlike) : undefined);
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
  const rank = ({ marker }: Filing) => SEVERITIES.indexOf(marker.severity);
  const chosen = new Set<Filing>();
  for (const finding of fresh.toSorted((a, b) => rank(a) - rank(b))) {
    const waits = partial || waiting.has(keyOf(finding.marker.fingerprint));
    if (chosen.size + (waits ? open : 0) < cap) chosen.add(finding);
  }
  return chosen;
}

async function seeAgain(finding: Filing, entry: Entry, cabinet: Cabinet): Promise<IssueAction | undefined> {
  const { issue, marker } = entry;
  if (issue.decision) return issue.decision === 'wontfix' ? 'declined' : 'duplicate';
  if (!isOursToChange(entry)) return 'unchanged';
  if (issue.state === 'closed') {
    // A sighting that was kept for later says nothing against a fix that came after it.
    if (Date.parse(issue.closedAt ?? '') > Date.parse(finding.seenAt ?? '')) return 'unchanged';
    const text = `Regression: this failure is back, so the issue is reopened.\n\n${finding.draft.body}`;
    const revision: Revision = {
      state: 'open',
      marker: { ...finding.marker, fingerprint: marker.fingerprint },
      comment: { kind: 'reopened', text },
    };
    return (await cabinet.revise(entry, revision)) && 'reopened';
  }
  const { severity, tests, looks, pending } = finding.marker;
  // That a secret no longer shows is no news.
  const isAsBefore = finding.aliases?.some(({ appearance }) => marker.looks.includes(lookOf(severity, appearance)));
  const news = whatChanged(marker, isAsBefore ? { ...finding.marker, looks: [] } : finding.marker);
  if (news.length === 0 && deepEqual(marker.pending, pending)) return 'unchanged';
  const union = (a: string[], b: string[]) => [...new Set([...a, ...b])];
  const merged = { ...marker, severity, pending, tests: union(marker.tests, tests) };
  merged.looks = union(marker.looks, looks).slice(0, MOST_LOOKS);
  const text = `Seen again, with a change: ${news.join('; ')}.\n\n${finding.draft.body}`;
  const comment = news.length > 0 ? { kind: 'changed', text } : undefined;
  return (await cabinet.revise(entry, { marker: merged, comment })) && (comment ? 'updated' : 'unchanged');
}

/** Only what has never been seen is news, so runs that take turns, such as a quick and a full one, stay quiet. */
function whatChanged(before: Marker, now: Marker): string[] {
  const had = new Set(before.tests);
  const more = before.partial || had.size >= MOST_KEYS ? 0 : now.tests.filter((key) => !had.has(key)).length;
  const looksNew = before.looks.length < MOST_LOOKS && now.looks.some((look) => !before.looks.includes(look));
  const how =
    before.severity === now.severity
      ? 'it looks different'
      : `its severity went from ${before.severity} to ${now.severity}`;
  return [looksNew ? how : [], more > 0 ? `${count(more, 'more test fails', 'more tests fail')}` : []].flat();
}

/** Two machines can file the same failure at once. Each then sees both issues, and the younger one gives way. */
async function closeTwins(filed: Filed[], known: Map<string, Entry>, cabinet: Cabinet, since: Date): Promise<void> {
  const created = filed.filter(({ entry }) => !known.has(entry.marker.fingerprint));
  const recent = created.length > 0 ? await cabinet.entries(since) : undefined;
  for (const [ours, users] of groupBy(created, ({ entry }) => entry)) {
    const oldest = recent?.get(ours.marker.fingerprint);
    if (!oldest || String(oldest.issue.id) === String(ours.issue.id)) continue;
    const text = `Another run filed this at the same time: ${oldest.issue.url ?? oldest.issue.id}`;
    await cabinet.revise(ours, { state: 'closed', comment: { kind: 'twin', text } });
    for (const user of users)
      Object.assign(user, { entry: oldest }, user.action === 'created' && { action: 'unchanged' });
  }
}
