/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | JsonObject;

/** A JSON object. */
export interface JsonObject {
  [key: string]: Json;
}

/** An integer beyond 2^53, which a JavaScript number would round. It is a plain integer on the wire. */
export type BigInteger = { $bigint: string };

export type JsonType = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';

export function isBigInteger(value: unknown): value is BigInteger {
  if (typeof value !== 'object' || value === null || !('$bigint' in value)) return false;
  const digits = value.$bigint;
  return typeof digits === 'string' && /^-?[1-9]\d{15,}$/.test(digits) && Object.keys(value).length === 1;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isBigInteger(value);
}

/** The exact amount of a JSON number. */
export function numeric(value: Json): number | bigint | undefined {
  if (isBigInteger(value)) return BigInt(value.$bigint);
  return typeof value === 'number' ? value : undefined;
}

export function typeOf(value: Json): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  if (isBigInteger(value)) return 'number';
  return typeof value as JsonType;
}

/** A field of the object itself: outside data may name `constructor` or `__proto__`. */
export function field(value: unknown, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function deepEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isBigInteger(a) && isBigInteger(b)) return a.$bigint === b.$bigint;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => deepEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => deepEqual(a[key], field(b, key)));
}

/** Sets a field of the object itself, also when it is named `__proto__`. */
export function setField(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy of `value` with every string replaced. Keys go through `mapKey`, and numbers and the like through `mapOther`. */
export function mapStrings(
  value: Json,
  map: (text: string) => Json,
  mapKey?: (key: string) => string,
  mapOther?: (other: Json) => Json,
): Json {
  if (typeof value === 'string') return map(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map, mapKey, mapOther));
  if (!isObject(value)) return mapOther ? mapOther(value) : value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value))
    setField(copy, mapKey ? mapKey(key) : key, mapStrings(value[key] as Json, map, mapKey, mapOther));
  return copy;
}

/** Whether `value` nests deeper than `limit`. It goes no deeper than that, so it is safe on any input. */
export function nestsDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (limit <= 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, limit - 1));
  for (const key in value) if (nestsDeeperThan((value as JsonObject)[key], limit - 1)) return true;
  return false;
}

/** About the length of a value as JSON, without making that text. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 4;
  if (Array.isArray(value)) return value.reduce((size: number, item) => size + 1 + sizeOf(item), 2);
  let size = 2;
  for (const key in value) size += key.length + sizeOf((value as Record<string, unknown>)[key]);
  return size;
}

/** `object` without its `undefined` fields, so that it is the same before and after a trip through JSON. */
export function compact<T extends object>(object: T): T {
  const kept: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  return kept as T;
}

export function pick<T extends object, K extends keyof T>(object: T, keys: readonly K[]): Pick<T, K> {
  return Object.fromEntries(keys.map((key) => [key, object[key]])) as Pick<T, K>;
}

/** The values in `value` that hold no others. An empty list or object is one. */
export function leavesOf(value: Json): Json[] {
  const parts = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
  return parts.length > 0 ? parts.flatMap(leavesOf) : [value];
}

/** The strings of a value, without its keys. */
export const textsIn = (value: Json): string[] => leavesOf(value).filter((leaf) => typeof leaf === 'string');

/** A value inside another, with the way to it. */
export interface JsonNode {
  path: (string | number)[];
  value: Json;
}

/** A value and all that is inside it, outermost first. */
export function nodesOf(value: Json, path: JsonNode['path'] = []): JsonNode[] {
  const inside: [string | number, Json][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isObject(value) ? value : {});
  return [{ path, value }, ...inside.flatMap(([step, item]) => nodesOf(item, [...path, step]))];
}
