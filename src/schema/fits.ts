import { isObject, type Json, nestsDeeperThan } from '../core/json.js';
import { limits } from '../core/limits.js';
import { execBounded } from '../core/regex.js';
import { CONSTRAINTS, compilePattern } from './constraints.js';
import { typeOfValue } from './merge.js';
import type { Shape } from './types.js';
import { validate } from './validate.js';

type Keyword = Exclude<keyof typeof CONSTRAINTS, 'const'>;

const OWN_KEYWORDS = Object.keys(CONSTRAINTS).filter((keyword): keyword is Keyword => keyword !== 'const');
const UNDECIDED = 'undecided';

/** Shapes whose pattern ran out of time. It is not tried again, as each try would cost as much. */
const tooSlow = new WeakSet<Shape>();

/** The keywords that each shape has. */
const keywords = new WeakMap<Shape, Keyword[]>();

/** Whether a value satisfies the fields of a shape or of one of its alternatives. It compiles nothing. */
export function fits(shape: Shape, value: Json): boolean {
  return !nestsDeeperThan(value, limits.nesting) && verdict(shape, value) === true;
}

/** {@link fits}, and also whatever the schema says beyond the shape's fields. */
export function surelyValid(shape: Shape, value: Json): boolean {
  return fits(shape, value) && (shape.schema === undefined || validate(shape.schema, value).kind === 'valid');
}

export function surelyInvalid(shape: Shape, value: Json): boolean {
  return (
    verdict(shape, value) === false && (shape.schema === undefined || validate(shape.schema, value).kind === 'invalid')
  );
}

/** The keywords that a value breaks in this one branch, leaving its alternatives aside. */
export function faults(shape: Shape, value: Json): string[] {
  if (!hasType(shape, value)) return shape.typeless ? [] : ['type'];
  const own = keywords.get(shape) ?? OWN_KEYWORDS.filter((keyword) => shape[keyword] !== undefined);
  keywords.set(shape, own);
  const broken = own.filter((keyword) => {
    const limit = shape[keyword];
    return limit !== undefined && !CONSTRAINTS[keyword].holds(limit, value);
  });
  return [...broken, ...innerFaults(shape, value)];
}

export function hasType({ type }: Shape, value: Json): boolean {
  const actual = typeOfValue(value);
  return type === 'any' || type === actual || (type === 'number' && actual === 'integer');
}

/** Whether text matches a schema's pattern, or undefined when that cannot be found out in time. */
export function matches(source: string, text: string): boolean | undefined {
  const pattern = compilePattern(source);
  try {
    return pattern && execBounded(pattern, text) !== null;
  } catch {
    return undefined;
  }
}

function verdict(shape: Shape, value: Json): boolean | undefined {
  if (value === null && shape.nullable) return true;
  let undecided = false;
  for (const branch of [shape, ...shape.alternatives]) {
    const found = faults(branch, value);
    if (found.length === 0) return true;
    undecided ||= found.every((keyword) => keyword === UNDECIDED);
  }
  return undecided ? undefined : false;
}

function innerFaults(shape: Shape, value: Json): string[] {
  const named = (keyword: string, holds: boolean | undefined) => (holds ? [] : [holds === false ? keyword : UNDECIDED]);
  const inside = (keyword: string, inner: Shape | undefined, item: Json) =>
    named(keyword, !inner || verdict(inner, item));
  if (typeof value === 'string' && shape.pattern !== undefined) {
    const matched = tooSlow.has(shape) ? undefined : matches(shape.pattern, value);
    if (matched === undefined) tooSlow.add(shape);
    return named('pattern', matched);
  }
  if (Array.isArray(value))
    return value.flatMap((item, i) => inside('items', shape.prefixItems?.[i] ?? shape.items, item));
  if (!isObject(value)) return [];
  const fields = Object.entries(value).flatMap(([name, item]) => {
    const inner = shape.properties.get(name);
    return !inner && shape.closed
      ? ['additionalProperties']
      : inside('properties', inner ?? shape.additionalProperties, item);
  });
  return [
    ...named(
      'required',
      shape.required.every((name) => Object.hasOwn(value, name)),
    ),
    ...fields,
  ];
}
