import type { Json } from '../../core/json.js';
import type { Random } from '../../core/random.js';
import { surelyValid } from '../fits.js';
import { blank } from '../merge.js';
import type { Shape } from '../types.js';
import { holdsRemoteAddress } from './addresses.js';
import { numbersFor } from './numbers.js';
import { resizedList } from './resize.js';
import { holdsTemplate, listedValues, suggestedValues } from './suggested.js';
import { textsOf } from './texts.js';

export interface SampleOptions {
  random: Random;
  /** The property's name, which hints at what is plausible. */
  name?: string;
}

/** One value being made. Nested lists multiply and some shapes allow nothing, so the work is bounded. */
interface Search {
  random: Random;
  effort: number;
}

const EFFORT = 20_000;
const ATTEMPTS = 12;

/**
 * A valid, plausible and modest value. Addresses are loopback or example.com, unless an enum lists only others.
 * When no safe value is valid, or none is found, it is the nearest miss: check with `fits` where that matters.
 */
export function sample(shape: Shape, { random, name = '' }: SampleOptions): Json {
  return first(valuesOf(shape, name, { random, effort: EFFORT }));
}

/** `base` cut or filled with samples to `length` items. */
export function sampleList(shape: Shape, base: Json[], length: number, { random, name = '' }: SampleOptions): Json[] {
  return listOf(shape, base, length, name, { random, effort: EFFORT });
}

/** Valid values, the best first; or else one near miss. */
function* valuesOf(shape: Shape, name: string, search: Search): Generator<Json> {
  const branches = [shape, ...shape.alternatives].sort((a, b) => Number(isEndless(a)) - Number(isEndless(b)));
  if (shape.nullable && branches.every(isEndless)) return yield null;
  let miss: Json | undefined;
  let found = false;
  for (const branch of search.effort > 0 ? branches : []) {
    for (const value of candidates(branch, name, search)) {
      search.effort -= typeof value === 'string' ? 1 + value.length / 1000 : 1;
      if (typeof value === 'string' && !branch.enum && (holdsRemoteAddress(value) || holdsTemplate(value))) continue;
      miss ??= value;
      if (surelyValid(shape, value)) {
        found = true;
        yield value;
      }
      if (search.effort <= 0) break;
    }
  }
  if (!found) yield shape.nullable ? null : (miss ?? null);
}

function* candidates(shape: Shape, name: string, search: Search): Generator<Json> {
  yield* suggestedValues(shape, name);
  if (shape.enum) return yield* listedValues(shape, name);
  switch (shape.type) {
    case 'null':
      return yield null;
    case 'boolean':
      // A flag usually switches something on, such as `force`, so off is the modest choice.
      return yield* [false, true];
    case 'integer':
    case 'number':
      return yield* numbersFor(shape, name, search.random);
    case 'string':
      return yield* textsOf(shape, name, search.random);
    case 'any':
      yield* textsOf(shape, name, search.random);
      return yield* [1, false, {}, []];
    case 'array':
      return yield* lists(shape, name, search);
    case 'object':
      return yield* objects(shape, search);
  }
}

function* lists(shape: Shape, name: string, search: Search): Generator<Json> {
  const { minItems = 0, maxItems = Number.POSITIVE_INFINITY, prefixItems = [], items } = shape;
  const wanted = Math.max(prefixItems.length, shape.cut || (items && isEndless(items)) ? 0 : 1);
  const length = Math.max(minItems, Math.min(wanted, maxItems));
  for (let i = 0; i < ATTEMPTS; i++) yield listOf(shape, [], length, name, search);
  if (length > minItems) yield listOf(shape, [], minItems, name, search);
}

function* objects(shape: Shape, search: Search): Generator<Json> {
  const optional = [...shape.properties.keys()].filter((name) => !shape.required.includes(name));
  const missing = Math.min(100, Math.max(0, (shape.minProperties ?? 0) - shape.required.length));
  const spare = [...optional, ...Array.from({ length: missing }, (_, i) => `key${i + 1}`)];
  for (let i = 0; i < ATTEMPTS; i++) {
    // A rule such as if/then may want an optional property, so later attempts add them.
    const extra = shape.schema !== undefined && i >= ATTEMPTS / 2 ? Math.max(missing, optional.length) : missing;
    const fields = [...shape.required, ...spare.slice(0, extra)].map((name) => {
      const inner = shape.properties.get(name) ?? shape.additionalProperties ?? blank('any');
      return [name, first(valuesOf(inner, name, search), i === 0 ? 0 : Math.floor(search.random() * ATTEMPTS))];
    });
    yield Object.fromEntries(fields);
  }
}

function listOf(shape: Shape, base: Json[], length: number, name: string, search: Search): Json[] {
  return resizedList(shape, base, length, (index) =>
    search.effort > 0 ? valuesOf(shape.prefixItems?.[index] ?? shape.items ?? blank('any'), name, search) : [],
  );
}

/** The first value, or a later one when there are enough to skip. */
function first(values: Iterable<Json>, skip = 0): Json {
  let last: Json = null;
  let skipped = 0;
  for (last of values) if (skipped++ === skip) break;
  return last;
}

/** Whether every value of this branch must reach a place where the reading was cut off. */
function isEndless(shape: Shape): boolean {
  const needed = [
    ...shape.required.map((name) => shape.properties.get(name)),
    shape.minItems ? shape.items : undefined,
    ...(shape.prefixItems ?? []),
  ];
  return (
    shape.cut === true ||
    needed.some((inner) => inner && !inner.nullable && [inner, ...inner.alternatives].every(isEndless))
  );
}
