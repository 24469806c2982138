/** `Map.groupBy`, which Node 20 lacks. Groups keep the order of their first members. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `groupBy` for items that each go by any number of keys. */
export function indexBy<T>(items: Iterable<T>, keysOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) index.get(key)?.push(item) ?? index.set(key, [item]);
  return index;
}

/** `flatMap` for long lists, which that copies ten times more slowly. */
export function allOf<T, U>(items: readonly T[], listOf: (item: T) => readonly U[]): U[] {
  let all: U[] = [];
  for (let at = 0; at < items.length; at += 10_000) all = all.concat(...items.slice(at, at + 10_000).map(listOf));
  return all;
}

/** The items whose key has not come before. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

/** The item with the highest score above zero; the first of them in a tie. */
export function best<T>(items: Iterable<T>, score: (item: T) => number): T | undefined {
  let winner: T | undefined;
  let highest = 0;
  for (const item of items) {
    const points = score(item);
    if (points > highest) [winner, highest] = [item, points];
  }
  return winner;
}
