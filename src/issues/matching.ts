import { groupBy } from '../core/lists.js';
import type { Filing } from './filings.js';
import type { Marker } from './marker.js';
import type { Survey } from './survey.js';
import { type Entry, isOursToChange, type TrackedIssues } from './tracked.js';

/** The issues that each finding already has, the one to link to first. Version 1 may have filed several for one fault. */
export type Matches = Map<Filing, Entry[]>;

export function matchIssues(filings: readonly Filing[], known: Map<string, Entry>, survey?: Survey): Matches {
  const entries = [...known.values()].filter(({ marker }) => !marker.holds);
  const byFingerprint = groupBy(entries, ({ marker }) => marker.finding ?? marker.fingerprint);
  const byLikeness = groupBy(entries, ({ marker }) => marker.likeness);
  const issuesOf = ({ marker: own, former }: Filing) => {
    const same = [own.fingerprint, ...former.fingerprints].flatMap((each) => byFingerprint.get(each) ?? []);
    if (same.length > 0) return same;
    // The same test failed with nearly the same message.
    const tests = new Set(own.tests);
    const likenesses = new Set([own.likeness ?? [], former.likenesses].flat());
    const alike = [...likenesses].flatMap((each) => byLikeness.get(each) ?? []);
    return alike.filter(({ marker }) => marker.subject === own.subject && marker.tests.some((key) => tests.has(key)));
  };
  const matches: Matches = new Map(filings.map((filing) => [filing, issuesOf(filing)]));
  const taken = new Set([...matches.values()].flat());
  const byFinding = new Map(filings.map((filing) => [filing.finding, matches.get(filing)]));
  for (const entry of entries.filter((each) => !taken.has(each))) {
    const finding = survey?.describedBy(entry);
    if (finding) byFinding.get(finding)?.push(entry);
  }
  const inOrder = (own: Entry[]) => [...new Set(own)].sort((a, b) => standing(a) - standing(b));
  return new Map([...matches].flatMap(([filing, own]) => (own.length > 0 ? [[filing, inOrder(own)]] : [])));
}

/** Work that is under way comes first. A duplicate only points at one of the others. */
function standing({ issue: { state, decision } }: Entry): number {
  if (decision) return decision === 'wontfix' ? 1 : 3;
  return state === 'open' ? 0 : 2;
}

/** The finding's marker for an issue that it did not make. That keeps its own fingerprint, by which older runs know it. */
export function asIssueOf({ marker: own }: Filing, { fingerprint }: Marker): Marker {
  return { ...own, fingerprint, finding: fingerprint === own.fingerprint ? undefined : own.fingerprint };
}

/** Gives open issues whose tests are gone those of their finding, so that they close with it. Nothing visible changes. */
export async function adopt(matches: Matches, tracked: TrackedIssues, survey: Survey): Promise<void> {
  const isAdrift = (entry: Entry) => entry.issue.state === 'open' && isOursToChange(entry) && survey.isStranded(entry);
  for (const [filing, entries] of matches)
    for (const entry of entries.filter(isAdrift))
      await tracked.revise(entry, { marker: asIssueOf(filing, entry.marker) });
}
