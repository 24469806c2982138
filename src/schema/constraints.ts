import { canonicalJson } from '../core/digest.js';
import { deepEqual, isObject, type Json, numeric } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { tryRegExp } from '../core/regex.js';
import { hasFormat } from './values/formats.js';

/** A keyword that looks at one value alone. It holds for a value of a type that it is not about. */
export interface Constraint {
  holds(limit: Json, value: Json): boolean;
  message(limit: Json): string;
}

/** Used in place of Ajv's own, which round big integers and find that 19.99 is no multiple of 0.01. */
export const CONSTRAINTS = {
  minimum: bound('>=', (value, limit) => value >= limit),
  maximum: bound('<=', (value, limit) => value <= limit),
  exclusiveMinimum: bound('>', (value, limit) => value > limit),
  exclusiveMaximum: bound('<', (value, limit) => value < limit),
  multipleOf: bound('a multiple of', isMultiple),
  minLength: size('at least', 'characters', lengthOf),
  maxLength: size('at most', 'characters', lengthOf),
  minItems: size('at least', 'items', itemsOf),
  maxItems: size('at most', 'items', itemsOf),
  minProperties: size('at least', 'properties', propertiesOf),
  maxProperties: size('at most', 'properties', propertiesOf),
  const: { holds: deepEqual, message: (only) => `must be ${preview(only)}` },
  enum: {
    holds: (allowed, value) => Array.isArray(allowed) && allowed.some((one) => deepEqual(one, value)),
    message: (allowed) => `must be one of ${preview(allowed)}`,
  },
  uniqueItems: {
    holds: (unique, value) =>
      !unique || !Array.isArray(value) || new Set(value.map(canonicalJson)).size === value.length,
    message: () => 'must not have duplicate items',
  },
  format: {
    holds: (format, value) => typeof value !== 'string' || hasFormat(String(format), value) !== false,
    message: (format) => `must match format ${preview(format)}`,
  },
} satisfies Record<string, Constraint>;

/** A schema's pattern. Many in use, such as `\_` or `[\w-.]`, are legal only without the `u` flag. */
export function compilePattern(source: string): RegExp | undefined {
  return tryRegExp(source, 'u') ?? tryRegExp(source);
}

/** The length of text as JSON Schema counts it, in code points. */
export function codePoints(text: string): number {
  let length = 0;
  for (const _ of text) length++;
  return length;
}

function bound(relation: string, test: (value: number | bigint, limit: number | bigint) => boolean): Constraint {
  return {
    holds(limit, value) {
      const [amount, edge] = [numeric(value), numeric(limit)];
      return amount === undefined || edge === undefined || test(amount, edge);
    },
    message: (limit) => `must be ${relation} ${preview(limit)}`,
  };
}

function size(
  relation: 'at least' | 'at most',
  unit: string,
  measure: (value: Json) => number | undefined,
): Constraint {
  return {
    holds(limit, value) {
      const amount = measure(value);
      return amount === undefined || (relation === 'at least' ? amount >= Number(limit) : amount <= Number(limit));
    },
    message: (limit) => `must have ${relation} ${preview(limit)} ${unit}`,
  };
}

function isMultiple(value: number | bigint, step: number | bigint): boolean {
  const whole = (amount: number | bigint) => typeof amount === 'bigint' || Number.isInteger(amount);
  if (whole(value) && whole(step)) return BigInt(value) % BigInt(step) === 0n;
  const times = Number(value) / Number(step);
  return Math.abs(times - Math.round(times)) <= 4 * Number.EPSILON * Math.abs(times);
}

function lengthOf(value: Json): number | undefined {
  return typeof value === 'string' ? codePoints(value) : undefined;
}

function itemsOf(value: Json): number | undefined {
  return Array.isArray(value) ? value.length : undefined;
}

function propertiesOf(value: Json): number | undefined {
  return isObject(value) ? Object.keys(value).length : undefined;
}
