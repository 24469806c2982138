import type { ErrorObject } from 'ajv';
import { messageOf } from '../core/errors.js';
import { type Json, nestsDeeperThan } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { formatPath } from '../core/path.js';
import { pointerKeys, step } from '../core/pointer.js';
import { type Check, compile } from './compile.js';
import { type Normalised, normalise } from './normalise.js';

/** One way in which a value breaks a schema. For a missing or unknown property, `path` is that of its object. */
export interface SchemaViolation {
  path: (string | number)[];
  keyword: string;
  message: string;
}

/** `unusable` says nothing about the value: the schema is broken, or it could not be decided within the limits. */
export type Validation =
  { kind: 'valid' } | { kind: 'invalid'; violations: SchemaViolation[] } | { kind: 'unusable'; reason: string };

const checks = new WeakMap<Normalised, Check>();

/** Checks a value against a schema of any dialect. It never throws, fetches, prints or changes the value. */
export function validate(schema: Json, value: Json): Validation {
  const normalised = normalise(schema);
  if (normalised.defect !== undefined) return { kind: 'unusable', reason: normalised.defect };
  if (nestsDeeperThan(value, limits.nesting)) {
    return { kind: 'unusable', reason: `the value nests more than ${limits.nesting} levels deep` };
  }
  try {
    const check = checks.get(normalised) ?? compile(normalised);
    checks.set(normalised, check);
    const violations = check(value)
      .slice(0, limits.schemaViolations)
      .map((error) => toViolation(error, value));
    return violations.length === 0 ? { kind: 'valid' } : { kind: 'invalid', violations };
  } catch (thrown) {
    return { kind: 'unusable', reason: messageOf(thrown) };
  }
}

/** The first few ways in which a reply breaks its schema, in a line. */
export const breachesIn = (violations: readonly SchemaViolation[]) =>
  violations
    .slice(0, 5)
    .map(({ path, message }) => `${formatPath('response', path)} ${message}`)
    .join('; ');

/** Why this is not a usable schema, if it is not. It compiles nothing, so it is cheap enough for every tool. */
export function schemaDefect(schema: Json): string | undefined {
  return normalise(schema).defect;
}

function toViolation(
  { instancePath, keyword, params, message = 'is not valid' }: ErrorObject,
  root: Json,
): SchemaViolation {
  const path: (string | number)[] = [];
  let value: Json | undefined = root;
  for (const key of pointerKeys(instancePath)) {
    path.push(Array.isArray(value) ? Number(key) : key);
    value = step(value, key);
  }
  const unknown: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof unknown === 'string') return { path, keyword, message: `must not have the property ${preview(unknown)}` };
  if (keyword === 'type') return { path, keyword, message: `must be ${[params.type].flat().join(' or ')}` };
  return { path, keyword, message: keyword === 'false schema' ? 'is not allowed' : message };
}
