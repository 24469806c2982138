import { randomInt } from 'node:crypto';

const LETTERS = 'bcdfghjkmnpqrstvwxz';

/** A short id that is safe in a name of any kind: lower-case, starting with a letter, and never a word or a number. */
export function newRunId(): string {
  const pick = (from: string) => from[randomInt(from.length)];
  return pick(LETTERS) + Array.from({ length: 7 }, () => pick(`${LETTERS}23456789`)).join('');
}
