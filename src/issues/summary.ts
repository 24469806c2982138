import { digest } from '../core/digest.js';
import { inline } from '../core/markdown/write.js';
import { count, oneLine } from '../core/text.js';
import { bySeverity } from '../results/finding.js';
import { inert } from './draft.js';
import type { Filing } from './filings.js';
import { keyOf } from './marker.js';
import { type Entry, isOursToChange, type TrackedIssues } from './tracked.js';

export const summaryFingerprint = (subject: string) => digest(['summary', subject]);

interface Overflow {
  /** The failures of this run that get no issue of their own. */
  held: Filing[];
  /** The summary issue so far. */
  summary?: Entry;
  /** The fingerprints that have an issue of their own. */
  placed: string[];
}

/** Keeps the one issue that stands for the failures beyond the cap, and returns it when it holds them. */
export async function summarise(
  { held, summary, placed }: Overflow,
  tracked: TrackedIssues,
): Promise<Entry | undefined> {
  const filing = summaryOf(held);
  if (!summary) return filing && tracked.create(filing);
  if (!isOursToChange(summary)) return summary;
  const { holds = [], tests, partial } = summary.marker;
  const isOpen = summary.issue.state === 'open';
  const now = new Set(filing?.marker.holds);
  const own = new Set(placed.map(keyOf));
  // What this run did not come across may still be failing.
  const others = isOpen ? holds.filter((key) => !now.has(key) && !own.has(key)) : [];
  if (!filing) {
    if (!isOpen || partial || others.length > 0) return undefined;
    const text = 'Every failure in this list now has an issue of its own.';
    return tracked.revise(summary, { state: 'closed', comment: { kind: 'emptied', text } });
  }
  const added = partial ? 0 : [...now].filter((key) => !holds.includes(key)).length;
  if (isOpen && added === 0 && !holds.some((key) => own.has(key))) return summary;
  const marker = { ...filing.marker, holds: [...now, ...others] };
  if (others.length > 0) marker.tests = [...new Set([...marker.tests, ...tests])];
  const text = isOpen
    ? `The list has ${count(added, 'new failure')}.`
    : 'There are again more failures than one run may file, so the issue is reopened.';
  const comment = added > 0 || !isOpen ? { kind: 'listed', text } : undefined;
  return tracked.revise(summary, { state: 'open', marker, text: filing.draft.body, comment });
}

function summaryOf(held: Filing[]): Filing | undefined {
  const worstFirst = held.toSorted((a, b) => bySeverity(a.draft, b.draft));
  const [worst] = worstFirst;
  if (!worst) return undefined;
  const fingerprint = summaryFingerprint(worst.marker.subject);
  const body = [
    'A run files only so many issues, and these failures were beyond that cap. Each gets an issue of its own as the ' +
      'open ones are closed, or at once with a higher `--max-new-issues`. The results of the run have their evidence.',
    `### Summary of ${count(held.length, 'more failure')}`,
    worstFirst.map(({ draft }) => `- **${draft.severity}** ${inline(draft.title)}`).join('\n'),
  ].join('\n\n');
  return {
    draft: {
      ...worst.draft,
      title: inert(oneLine(`UAT Failures: summary of the rest${worst.about ? ` (${worst.about})` : ''}`)),
      body,
      fingerprint,
      tool: undefined,
    },
    former: { fingerprints: [], likenesses: [] },
    marker: {
      ...worst.marker,
      fingerprint,
      likeness: undefined,
      was: undefined,
      claims: undefined,
      mode: undefined,
      looks: [],
      tests: [...new Set(held.flatMap(({ marker }) => marker.tests))],
      holds: worstFirst.map(({ marker }) => keyOf(marker.fingerprint)),
    },
  };
}
