import type { ErrorObject } from 'ajv';
import { field, isBigInteger, isObject, type Json, type JsonObject, setField, typeOf } from '../json.js';
import { asText, preview } from '../json-text.js';
import { formatPath } from '../path.js';
import { pointerPath } from '../pointer.js';
import { closest, didYouMean } from '../suggest.js';
import { folded } from '../text.js';
import type { Location, Problem } from './problems.js';

/** The part of JSON Schema that our own file formats are written in. */
export interface FormatSchema {
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  /** What it is. For a required field or a pattern, it is shown as the fix. */
  description?: string;
  properties?: Record<string, FormatSchema>;
  required?: readonly string[];
  additionalProperties?: FormatSchema;
  items?: FormatSchema;
  enum?: readonly string[];
  pattern?: string;
  minLength?: number;
  minimum?: number;
  maximum?: number;
}

const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  required: true,
  false: false,
  no: false,
  off: false,
};

/**
 * A document as people type it, brought to the form of its schema where the meaning is plain: another letter case,
 * one item for a list, `yes` for true. A misspelt key is reported and then read as the key that was meant, so that it
 * causes no second problem.
 */
export function conform(value: Json, schema: FormatSchema, problems: Problem[], path: Location = []): Json {
  const { type, items, properties, additionalProperties } = schema;
  if (type !== 'object' && type !== 'array') return conformScalar(value, schema);
  if (type === 'array') {
    const list = Array.isArray(value) ? value : value === null ? [] : typeof value === 'string' ? [value] : undefined;
    return list && items ? list.map((item, i) => conformAt(i, item, items, problems, path)) : (list ?? value);
  }
  if (!isObject(value) || !(properties || additionalProperties)) return value ?? {};
  const conformed: JsonObject = {};
  for (const typed of Object.keys(value)) {
    const item = value[typed] as Json;
    const key =
      properties && !Object.hasOwn(properties, typed) ? unknownKey(typed, value, properties, path, problems) : typed;
    const inner = properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    const omitted = item === null && properties && inner && !schema.required?.includes(key);
    if (!omitted) setField(conformed, key, inner ? conformAt(typed, item, inner, problems, path) : item);
  }
  return conformed;
}

function conformAt(key: string | number, value: Json, schema: FormatSchema, problems: Problem[], path: Location): Json {
  path.push(key);
  const conformed = conform(value, schema, problems, path);
  path.pop();
  return conformed;
}

/** Whether a schema wants text at `path`. One item may stand for a list, and what `<<` merges is in its mapping. */
export function wantsText(schema: FormatSchema | undefined, [key, ...rest]: Location): boolean {
  if (!schema || key === undefined) return (schema?.items ?? schema)?.type === 'string';
  if (key === '<<') return wantsText(schema, rest);
  const inner = typeof key === 'number' ? schema.items : (schema.properties?.[key] ?? schema.additionalProperties);
  return wantsText(inner, rest);
}

/** The problems with their paths spelt as in the document, so that one under a misspelt key still finds its line. */
export function asTyped(problems: readonly Problem[]): Problem[] {
  const typed = new Map(
    problems.flatMap(({ path, meant }) => (meant ? [[[...path.slice(0, -1), meant].join(), path] as const] : [])),
  );
  const step = (path: Location, key: string | number) => typed.get([...path, key].join()) ?? [...path, key];
  return problems.map((problem) => ({ ...problem, path: problem.path.reduce(step, []) }));
}

/** The choice that `typed` spells in another case, or else `typed`. */
export function asChoice(typed: string, choices: readonly string[]): string {
  return choices.find((choice) => folded(choice) === folded(typed)) ?? typed;
}

function conformScalar(value: Json, { type, enum: choices }: FormatSchema): Json {
  if (type === 'string' && (typeof value === 'number' || typeof value === 'boolean' || isBigInteger(value)))
    return asText(value);
  if (typeof value !== 'string') return value;
  if (choices) return asChoice(value, choices);
  if (type === 'boolean') return field(BOOLEANS, folded(value)) ?? value;
  const isNumeral = /\d/.test(value) && Number.isFinite(Number(value));
  return (type === 'integer' || type === 'number') && isNumeral ? Number(value) : value;
}

function unknownKey(key: string, owner: object, known: object, path: Location, problems: Problem[]): string {
  if (/^(x[-_]|[$._])/.test(key)) return key;
  const keys = Object.keys(known);
  const absent = keys.filter((name) => !Object.hasOwn(owner, name));
  const meant = closest(key, absent) ?? absent.find((name) => SYNONYMS[name]?.includes(key));
  problems.push({
    severity: meant ? 'error' : 'warning',
    code: 'unknown_key',
    message: `"${key}" is not a known key${meant ? '' : ', and is ignored'}.`,
    suggestion: meant ? `Did you mean "${meant}"?` : `${didYouMean(key, keys)}Start a key of your own with "x-".`,
    path: [...path, key],
    atKey: true,
    ...(meant && { meant }),
  });
  return meant ?? key;
}

const SYNONYMS: Record<string, string[]> = {
  parameters: ['params', 'args', 'arguments'],
  pass_criteria: ['criteria', 'expect', 'assertions'],
  prerequisites: ['prereqs', 'depends_on'],
  timeout_ms: ['timeout'],
};

const TYPE_NAMES = {
  object: 'a mapping',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** An error from ajv (with `verbose` on) in words. `subject` names the place, such as `P01-002`. */
export function schemaProblem(error: ErrorObject, subject: (path: Location) => string): Problem {
  const path = pointerPath(error.instancePath);
  const schema = error.parentSchema as FormatSchema;
  const value = error.data as Json;
  const problem = (message: string, suggestion: string): Problem => ({
    severity: 'error',
    code: 'schema',
    message: `${subject(path) || formatPath('', path)} ${message}.`,
    suggestion: suggestion.trim(),
    path,
  });
  const { type = 'object', description = '' } = schema;
  switch (error.keyword) {
    case 'required': {
      const key = String(error.params.missingProperty);
      return problem(`has no "${key}"`, `Add "${key}". ${schema.properties?.[key]?.description ?? ''}`);
    }
    case 'type': {
      let fix = value === null ? 'Give it a value.' : `Make it ${TYPE_NAMES[type]}.`;
      if (type === 'string' && isObject(value)) fix = 'Put it in quotes if it holds ": ".';
      const seen = value === null ? 'is empty' : `is ${preview(value, 60)} (${typeOf(value)})`;
      return problem(`${seen}, but must be ${TYPE_NAMES[type]}`, `${fix} ${description}`);
    }
    case 'enum': {
      const choices = schema.enum ?? [];
      return problem(
        `cannot be ${preview(value, 60)}`,
        `${didYouMean(asText(value), choices)}Use one of: ${choices.join(', ')}.`,
      );
    }
    case 'pattern':
    case 'minLength':
      return problem(`cannot be ${preview(value, 60)}`, description);
    default:
      return problem(`is ${preview(value, 60)}, but ${error.message}`, description || 'Change the value.');
  }
}
