import { createHash } from 'node:crypto';
import { isObject, type Json, type JsonObject, setField } from './json.js';

/** A short hash of a JSON value that does not depend on the order of its keys. */
export function digest(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex').slice(0, 16);
}

/** Text that is the same for two values exactly when they are equal. */
export const canonicalJson = (value: unknown): string => JSON.stringify(sorted(value));

function sorted(value: unknown): Json {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isObject(value)) return value as Json;
  const copy: JsonObject = {};
  for (const key of Object.keys(value).sort()) setField(copy, key, sorted(value[key]));
  return copy;
}
