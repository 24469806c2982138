/** Gives a number from 0 up to, but not including, 1. */
export type Random = () => number;

/** The same sequence for the same seed, on every machine: Mulberry32, started from the FNV-1a hash of the seed. */
export function seededRandom(seed: number | string): Random {
  let state = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(String(seed))) state = Math.imul(state ^ byte, 0x01000193);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** A whole number from `low` to `high`, both included. */
export function between(random: Random, low: number, high: number): number {
  return low + Math.floor(random() * (high - low + 1));
}

/** `items`, starting at a random one and wrapping round. */
export function rotated<T>(random: Random, items: readonly T[]): T[] {
  const start = between(random, 0, items.length - 1);
  return [...items.slice(start), ...items.slice(0, start)];
}
