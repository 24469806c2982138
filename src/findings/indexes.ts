/** `groupBy` for items that each go by any number of keys. */
export function indexBy<T>(items: Iterable<T>, keysOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) index.get(key)?.push(item) ?? index.set(key, [item]);
  return index;
}
