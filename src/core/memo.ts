const MOST_KEPT = 10_000;

/** A pure function of a short text that keeps its answers, which must therefore not be changed. */
export function memoized<T>(work: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    const kept = known.get(text);
    if (kept !== undefined) return kept;
    if (known.size === MOST_KEPT) known.clear();
    const answer = work(text);
    known.set(text, answer);
    return answer;
  };
}
