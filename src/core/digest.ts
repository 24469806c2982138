import { createHash } from 'node:crypto';
import { isObject } from './json.js';

/** A short hash of a JSON value that does not depend on the order of its keys. */
export function digest(value: unknown): string {
  const sorted = (_key: string, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('hex').slice(0, 16);
}
