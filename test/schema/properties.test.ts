import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/core/random.js';
import { fits } from '../../src/schema/fits.js';
import { shapeOf } from '../../src/schema/shape.js';
import { schemaDefect, validate } from '../../src/schema/validate.js';
import { holdsRemoteAddress } from '../../src/schema/values/addresses.js';
import { sample } from '../../src/schema/values/sample.js';
import { violations } from '../../src/schema/violations.js';

const ajv = addFormats(new Ajv2020({ strict: false, logger: false, multipleOfPrecision: 9, validateSchema: false }));

const some = (always, maybe) => fc.record(maybe, { requiredKeys: [] }).map((chosen) => ({ ...always, ...chosen }));
const int = (min, max) => fc.integer({ min, max });
const names = fc.constantFrom('id', 'title', 'due_date', 'timeout', 'limit', 'a b');
const addresses = fc.dictionary(
  fc.constantFrom('url', 'email', 'host'),
  some({ type: 'string' }, { default: fc.domain(), maxLength: int(30, 90) }),
);

// Each of these allows at least one value.
const leaf = fc.oneof(
  some({ type: 'string' }, { minLength: int(0, 12), maxLength: int(12, 90), default: fc.webUrl() }),
  fc
    .constantFrom('date', 'date-time', 'time', 'email', 'uri', 'uuid', 'ipv4', 'ipv6', 'hostname', 'duration')
    .map((format) => ({ type: 'string', format })),
  fc
    .constantFrom('^[A-Z]{3}-\\d+$', '^(ab|c)+$', '\\d{2}', '^[a-z]+(-[a-z]+)*$')
    .chain((pattern) => some({ type: 'string', pattern }, { minLength: int(0, 9), maxLength: int(12, 40) })),
  fc.constantFrom('integer', 'number').chain((type) =>
    some(
      { type },
      {
        minimum: int(-50, 10),
        exclusiveMinimum: int(-50, 10),
        maximum: int(30, 99),
        exclusiveMaximum: int(30, 99),
        multipleOf: fc.constantFrom(0.1, 0.25, 1.5, 2, 7),
      },
    ),
  ),
  fc
    .uniqueArray(fc.oneof(int(-5, 5), fc.constantFrom('a', 'b', true, null)), { minLength: 1 })
    .map((values) => ({ enum: values })),
  addresses.map((properties) => ({ type: 'object', properties, required: Object.keys(properties) })),
  fc.constantFrom({ type: 'boolean' }, { type: ['string', 'number', 'null'] }, { minimum: 3 }, {}),
  some(
    { type: 'array', uniqueItems: true },
    { items: fc.constantFrom({ type: 'string' }, { type: 'integer' }), minItems: int(0, 4), maxItems: int(4, 30) },
  ),
);
const { schemas } = fc.letrec((tie) => ({
  schemas: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: leaf, weight: 4 },
    some(
      { type: 'array' },
      { items: tie('schemas'), prefixItems: fc.tuple(tie('schemas')), minItems: int(0, 2), maxItems: int(2, 5) },
    ),
    fc
      .dictionary(names, tie('schemas'), { maxKeys: 3, noNullPrototype: true })
      .chain((properties) =>
        some(
          { type: 'object', properties },
          { required: fc.subarray(Object.keys(properties)), additionalProperties: fc.boolean() },
        ),
      ),
    fc.array(tie('schemas'), { minLength: 1, maxLength: 3 }).map((anyOf) => ({ anyOf })),
    tie('schemas').map((inner) => ({ allOf: [inner, { description: 'Wrapped.' }] })),
  ),
}));

const KEYS =
  'type enum const default examples $ref $id $defs allOf anyOf oneOf not if then items prefixItems properties required pattern patternProperties additionalProperties format minimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties uniqueItems nullable description __proto__ a';
const { junk } = fc.letrec((tie) => ({
  junk: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(
      'string',
      'array',
      'object',
      'integer',
      '#',
      '#/$defs/a',
      '(',
      'a',
      true,
      false,
      0,
      2,
      1e9,
      1e308,
      1e-320,
    ),
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie('junk'), { maxLength: 3 }),
    { arbitrary: fc.dictionary(fc.constantFrom(...KEYS.split(' ')), tie('junk'), { maxKeys: 6 }), weight: 5 },
  ),
}));

function generated(schema, seed) {
  const shape = shapeOf(schema);
  const base = sample(shape, { random: seededRandom(seed) });
  return { shape, good: base, bad: violations(shape, base).map(({ value }) => value) };
}

test('Ajv accepts samples and refuses violations, and so do validate and fits', () => {
  fc.assert(
    fc.property(schemas, fc.nat(), (schema, seed) => {
      const { shape, good, bad } = generated(schema, seed);
      const verdicts = (value) => [
        value,
        ajv.validate(schema, value),
        validate(schema, value).kind,
        fits(shape, value),
      ];
      expect(verdicts(good)).toEqual([good, true, 'valid', true]);
      for (const value of bad) expect(verdicts(value)).toEqual([value, false, 'invalid', false]);
    }),
  );
});

test('the same seed gives the same values, with no remote address and no variable', () => {
  fc.assert(
    fc.property(schemas, fc.nat(), (schema, seed) => {
      const { good, bad } = generated(schema, seed);
      expect(generated(schema, seed)).toMatchObject({ good, bad });
      expect(holdsRemoteAddress([good, bad])).toBe(false);
      expect(JSON.stringify([good, bad])).not.toContain('${');
    }),
  );
});

test('any JSON is taken as a schema, and one with no defect can be used', () => {
  fc.assert(
    fc.property(junk, (schema) => {
      const { good, bad } = generated(schema, 1);
      if (schemaDefect(schema) !== undefined) return;
      expect(validate(schema, good).reason).toBeUndefined();
      for (const value of bad) expect(validate(schema, value).kind).toBe('invalid');
    }),
  );
});

test('a seed gives numbers from 0 up to 1, and another seed gives others', () => {
  fc.assert(
    fc.property(fc.string(), (seed) => {
      const numbers = Array.from({ length: 20 }, seededRandom(seed));
      expect(numbers.every((number) => number >= 0 && number < 1)).toBe(true);
      expect(Array.from({ length: 20 }, seededRandom(`${seed}x`))).not.toEqual(numbers);
    }),
  );
});
