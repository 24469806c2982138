import { folded } from './text.js';

/** The candidate that `typed` is probably a misspelling of. */
export function closest(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = folded(typed);
  let best: string | undefined;
  let least = (wanted.length <= 5 ? 1 : 2) + 1;
  for (const candidate of candidates) {
    const other = folded(candidate);
    if (candidate === typed || Math.abs(other.length - wanted.length) >= least) continue;
    const edits = distance(wanted, other);
    if (edits < least && edits < other.length) [best, least] = [candidate, edits];
  }
  return best;
}

/** `Did you mean "x"? `, or nothing when no candidate is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const match = closest(typed, candidates);
  return match === undefined ? '' : `Did you mean "${match}"? `;
}

/** Edit distance, where swapping two neighbours is one edit. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    const at = (cells: number[], j: number) => cells[j] ?? Number.POSITIVE_INFINITY;
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(older, j - 2) + 1 : Number.POSITIVE_INFINITY;
      const change = at(previous, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(at(previous, j) + 1, at(row, j - 1) + 1, change, swap));
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}
