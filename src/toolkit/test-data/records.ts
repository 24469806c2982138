import type { Faker } from '@faker-js/faker';
import { canonicalJson } from '../../core/digest.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { formatPath } from '../../core/path.js';
import { between, type Random, seededRandom } from '../../core/random.js';
import { oneLine, words } from '../../core/text.js';
import { conditioned } from '../../schema/conditions.js';
import { surelyValid } from '../../schema/fits.js';
import { blank } from '../../schema/merge.js';
import { type Shape, shapeOf } from '../../schema/shape.js';
import { schemaDefect, validate } from '../../schema/validate.js';
import { edgeOf, tidy } from '../../schema/values/numbers.js';
import { textsFor } from '../../schema/values/pattern.js';
import { sample } from '../../schema/values/sample.js';
import { ToolError } from '../errors.js';
import { FORMATS, NUMBERS, type Persona, TEXTS } from './fields.js';

/** Dates are counted from here, so that a seed gives the same data on any day. */
const TODAY = new Date('2026-01-01T00:00:00Z');
const YEAR_MS = 365.25 * 86_400_000;
const ATTEMPTS = 30;
/** Optional fields and lists end this deep, which also ends a schema that refers to itself. */
const DEPTH = 4;
const MOST_VALUES = 300_000;
const UNIQUE = /\b(id|uuid|e ?mail|user ?name|sku)$/;

/** Makes records that are valid against a schema, and look like real ones. */
export class Records {
  /** The fields whose names said nothing of what they hold. */
  readonly guessed = new Set<string>();
  readonly #schema: Json;
  readonly #shape: Shape;
  readonly #faker: Faker;
  readonly #locale: string;
  readonly #random: Random;
  readonly #taken = new Set<string>();
  #made = 0;

  constructor(schema: Json, { faker, locale, seed }: { faker: Faker; locale: string; seed: number }) {
    const defect = schemaDefect(schema);
    if (defect) throw unusable(defect);
    this.#schema = schema;
    this.#shape = shapeOf(schema);
    this.#faker = faker;
    this.#locale = locale;
    this.#random = seededRandom(seed);
    faker.seed(seed);
    faker.setDefaultRefDate(TODAY);
  }

  /** Each record is checked against the whole schema. Rules that span fields may take several tries. */
  make(row: number): Json {
    let fault = '';
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const value =
        attempt < ATTEMPTS - 1
          ? this.#value(this.#shape, [], this.#persona(row), attempt)
          : sample(this.#shape, { random: this.#random });
      const outcome = validate(this.#schema, value);
      if (outcome.kind === 'valid') return value;
      if (outcome.kind === 'unusable') throw unusable(outcome.reason);
      fault ||= outcome.violations
        .slice(0, 3)
        .map(({ path, message }) => `${formatPath('', path) || 'the value'} ${message}`)
        .join('; ');
    }
    throw new ToolError(
      'NO_DATA_FOUND',
      `No value was found in ${ATTEMPTS} tries. In the first, ${oneLine(fault, 500)}.`,
      'The schema may be right: not every rule can be solved by trying. Give examples for that field, or try another seed.',
    );
  }

  #persona(row: number): Persona {
    const faker = this.#faker;
    const sex = faker.person.sexType();
    const limits = this.#shape.properties.get('age');
    const [least, most] = [
      (limits && edgeOf(limits, 'lower')?.inside) ?? 0,
      (limits && edgeOf(limits, 'upper')?.inside) ?? 120,
    ];
    const from = most < 18 ? least : Math.max(least, 18);
    const age = Math.round(
      Math.max(0, Math.min(120, between(this.#random, from, Math.min(most, Math.max(from + 10, 75))))),
    );
    const born = new Date(TODAY.getTime() - (age + 0.05 + this.#random() * 0.9) * YEAR_MS);
    const began = faker.date.past({ years: 2 });
    const ended = new Date(began.getTime() + between(this.#random, 1, 60) * 86_400_000);
    return {
      faker,
      locale: this.#locale,
      row,
      first: faker.person.firstName(sex),
      last: faker.person.lastName(sex),
      born,
      age,
      began,
      ended,
    };
  }

  #value(whole: Shape, path: string[], persona: Persona, attempt: number): Json {
    if (++this.#made > MOST_VALUES)
      throw new ToolError(
        'LIMIT_EXCEEDED',
        'That would be too much data.',
        'Lower the count, or the minItems in the schema.',
      );
    const { faker } = persona;
    const shape = faker.helpers.arrayElement([whole, ...whole.alternatives]);
    const name = path.slice(-2).flatMap(words).join(' ');
    if (shape.cut || path.length > 2 * DEPTH) return sample(whole, { random: this.#random, name });
    if (shape.enum) return shape.enum.length > 0 ? faker.helpers.arrayElement(shape.enum) : null;
    if (shape.type === 'object')
      return this.#settled(whole, this.#object(shape, path, persona, attempt), path, persona, attempt);
    if (shape.type === 'array') return this.#list(shape, path, persona, attempt);
    let repeated: Json | undefined;
    for (const value of this.#candidates(shape, name, persona, path)) {
      if (!surelyValid(whole, value)) continue;
      const key = `${path.join('.')} ${canonicalJson(value)}`;
      if (UNIQUE.test(name) && this.#taken.has(key)) repeated ??= value;
      else {
        if (UNIQUE.test(name)) this.#taken.add(key);
        return value;
      }
    }
    return repeated ?? sample(whole, { random: this.#random, name });
  }

  /** An object, mended for the conditions that its own fields meet. A new field may meet another one. */
  #settled(whole: Shape, first: JsonObject, path: string[], persona: Persona, attempt: number): JsonObject {
    let [object, shape] = [first, whole];
    for (let round = 0; round < DEPTH; round++) {
      const next = conditioned(whole, object);
      if (next === shape || next.type !== 'object') break;
      [object, shape] = [this.#object(next, path, persona, attempt, object), next];
    }
    return object;
  }

  #object(shape: Shape, path: string[], persona: Persona, attempt: number, kept: JsonObject = {}): JsonObject {
    // A first try has every field. A later one leaves some out, in case they exclude each other.
    const isWanted = (key: string) =>
      shape.required.includes(key) ||
      Object.hasOwn(kept, key) ||
      (path.length < DEPTH && (attempt < 2 || this.#random() < 0.5));
    const own =
      path.length > 0 && ['name', 'email'].some((key) => shape.properties.has(key))
        ? this.#persona(persona.row)
        : persona;
    const fields = [...shape.properties]
      .filter(([key]) => isWanted(key))
      .map(([key, inner]) => {
        const old = field(kept, key);
        return [
          key,
          old !== undefined && surelyValid(inner, old) ? old : this.#value(inner, [...path, key], own, attempt),
        ];
      });
    const filler = (shape.minProperties ?? 0) > fields.length ? sample(shape, { random: this.#random }) : {};
    return { ...(isObject(filler) && filler), ...Object.fromEntries(fields) };
  }

  #list(shape: Shape, path: string[], persona: Persona, attempt: number): Json[] {
    const {
      minItems = 0,
      maxItems = Number.POSITIVE_INFINITY,
      prefixItems = [],
      items = blank('string'),
      uniqueItems,
    } = shape;
    const usual = prefixItems.length || (path.length < DEPTH ? between(this.#random, 1, 3) : 0);
    const length = Math.min(maxItems, Math.max(minItems, usual));
    const list = new Map<string, Json>();
    for (let tries = 0; list.size < length && tries < length * 10; tries++) {
      const inner = prefixItems[list.size] ?? items;
      const item = this.#value(inner, path, this.#persona(persona.row), attempt + tries - list.size);
      // One bad item would spoil the whole record, and a long list would nearly always have one.
      if (inner.schema !== undefined && tries < length * 8 && !surelyValid(inner, item)) continue;
      list.set(uniqueItems ? canonicalJson(item) : String(tries), item);
    }
    return [...list.values()];
  }

  *#candidates(shape: Shape, name: string, persona: Persona, path: string[]): Generator<Json> {
    const { faker } = persona;
    if (shape.type === 'boolean') return yield faker.datatype.boolean();
    const isNumber = shape.type === 'integer' || shape.type === 'number';
    const known =
      FORMATS.find(([sign]) => sign.test(shape.format ?? '')) ??
      (isNumber ? NUMBERS : TEXTS).find(([sign]) => sign.test(name));
    if (shape.type === 'null') return yield null;
    for (let i = 0; known && i < 8; i++) {
      // Some locales lack some kinds of data, and faker then throws.
      const value = attempted(() => known[1](i < 4 ? persona : this.#persona(persona.row * 1000 + i), name));
      if (value !== undefined) yield shape.type === 'integer' && typeof value === 'number' ? Math.round(value) : value;
    }
    if (isNumber) {
      for (let i = 0; i < 20; i++) yield this.#number(shape);
      return;
    }
    if (!known && !shape.pattern && !shape.format && shape.examples.length === 0)
      this.guessed.add(path.join('.') || 'the value');
    yield* faker.helpers.shuffle(shape.examples);
    const { minLength = 0, maxLength = Math.max(40, minLength + 20), pattern } = shape;
    if (minLength > 100_000) return;
    if (pattern) yield* textsFor(pattern, Math.min(maxLength, Math.max(minLength, 8)), this.#random);
    else
      yield faker.word
        .words(Math.max(2, Math.ceil(minLength / 2)))
        .slice(0, Math.min(maxLength, Math.max(minLength + 10, 30)))
        .replace(/ $/, 's');
  }

  #number(shape: Shape): number {
    const [low, high] = [edgeOf(shape, 'lower')?.inside, edgeOf(shape, 'upper')?.inside];
    const least = low ?? (high !== undefined && high <= 1 ? high - 100 : 1);
    const step = shape.multipleOf ?? (shape.type === 'integer' ? 1 : 0.01);
    const most = high ?? least + Math.max(100, step * 100);
    return tidy(Math.round((least + this.#random() * (most - least)) / step) * step);
  }
}

const unusable = (why: string) =>
  new ToolError('INVALID_INPUT', `The schema cannot be used: ${why}.`, 'Give a valid JSON Schema.');

function attempted<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}
