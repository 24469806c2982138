import { Ajv2020, type AnySchemaObject, type ErrorObject } from 'ajv/dist/2020.js';
import { isBigInteger, type Json } from '../core/json.js';
import { limits } from '../core/limits.js';
import { execBounded } from '../core/regex.js';
import { CONSTRAINTS, type Constraint, compilePattern } from './constraints.js';
import type { Normalised } from './normalise.js';

/** The errors of a value. It throws when the schema takes too long. */
export type Check = (value: Json) => ErrorObject[];

/** One value being checked. Ajv sees a copy with its big integers rounded; `originals` leads back from the copy. */
interface Run {
  originals: Map<unknown, Json>;
  steps: number;
  deadline: number;
}

/** Forty references that each use the next one twice would never end, so work is bounded by the size of the value. */
const BUDGET = { steps: 200_000, stepsPerValue: 200, ms: 5 * limits.regexMs, msPerValue: 1 };

export function compile({ root, $defs }: Normalised): Check {
  const run: Run = { originals: new Map(), steps: 0, deadline: 0 };
  const metered = Object.entries($defs).map(([key, definition]) => [key, { allOf: [{ metered: true }, definition] }]);
  // The value goes in as the one item of a list, so that even a bare number has a container to find its original in.
  const check = ajvFor(run).compile({ items: root, $defs: Object.fromEntries(metered) });
  return (value) => {
    Object.assign(run, { steps: BUDGET.steps, deadline: performance.now() + BUDGET.ms });
    try {
      const errors = check(rounded([value], run)) ? [] : (check.errors ?? []);
      return errors.map((error) => ({ ...error, instancePath: error.instancePath.slice('/0'.length) }));
    } finally {
      run.originals.clear();
      check.errors = null;
    }
  };
}

/** An Ajv keeps all that it has compiled, so each schema has its own. With no meta-schema, one is cheap to make. */
function ajvFor(run: Run): Ajv2020 {
  const regExp = Object.assign((source: string) => boundedPattern(source, run), { code: 'boundedPattern' });
  const ajv = new Ajv2020({
    allErrors: true,
    strict: false,
    logger: false,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    inlineRefs: false,
    code: { regExp, optimize: false },
  });
  ajv.addKeyword({ keyword: 'metered', errors: false, validate: () => spend(run) });
  for (const [keyword, { holds, message }] of Object.entries<Constraint>(CONSTRAINTS)) {
    ajv.removeKeyword(keyword).addKeyword({
      keyword,
      errors: false,
      error: { message: ({ schema }) => message(schema) },
      validate(limit: Json, data: Json, _?: AnySchemaObject, place?: Place) {
        return holds(limit, original(data, place, run));
      },
    });
  }
  return ajv;
}

type Place = { parentData: unknown; parentDataProperty: string | number };

function original(data: Json, place: Place | undefined, { originals }: Run): Json {
  if (typeof data !== 'number' || !place) return originals.get(data) ?? data;
  const parent = originals.get(place.parentData);
  return typeof parent === 'object' && parent !== null ? Reflect.get(parent, place.parentDataProperty) : data;
}

function rounded(value: Json, run: Run): Json {
  run.steps += BUDGET.stepsPerValue;
  run.deadline += BUDGET.msPerValue;
  if (typeof value !== 'object' || value === null) return value;
  if (isBigInteger(value)) return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(value.$bigint)));
  const before = Object.values(value);
  const after = before.map((item) => rounded(item, run));
  if (after.every((item, i) => item === before[i])) return value;
  const copy = Array.isArray(value)
    ? after
    : Object.fromEntries(Object.keys(value).map((key, i) => [key, after[i] ?? null]));
  run.originals.set(copy, value);
  return copy;
}

function boundedPattern(source: string, run: Run) {
  const pattern = compilePattern(source);
  return {
    test: (text: string) => spend(run) && pattern !== undefined && execBounded(pattern, text) !== null,
    // Ajv tells patterns apart by this.
    toString: () => source,
  };
}

function spend(run: Run): true {
  if (--run.steps < 0 || performance.now() > run.deadline) throw new RangeError('checking a value takes too long');
  return true;
}
