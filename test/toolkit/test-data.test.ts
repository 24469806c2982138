import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openToolkit } from '../support/toolkit.js';

const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const ajv = formats(new Ajv2020({ strict: false }));

describe('generate_test_data', () => {
  it('meets the conditions of each item, also those inside another and behind a reference', async () => {
    const when = (name, value, then) => ({ if: { properties: { [name]: { const: value } }, required: [name] }, then });
    const needs = (name, schema) => ({ required: [name], properties: { [name]: schema } });
    const card = {
      ...needs('brand', { enum: ['visa', 'amex'] }),
      ...when('brand', 'amex', needs('code', { ...text, pattern: '^\\d{4}$' })),
    };
    const allOf = [
      when('by', 'card', { $ref: '#/$defs/card' }),
      when('by', 'bank', needs('code', { type: 'integer', minimum: 900 })),
    ];
    const items = object({ by: { enum: ['card', 'bank'] } }, { required: ['by'], allOf });
    const schema = { type: 'array', minItems: 20, items, $defs: { card } };
    const { data } = await (await openToolkit()).call('generate_test_data', { schema });
    expect(data.filter((record) => !ajv.validate(schema, record))).toEqual([]);
    expect(new Set(data.flat().map(({ by, brand }) => brand ?? by))).toEqual(new Set(['visa', 'amex', 'bank']));
  });

  const person = object({
    email: { ...text, format: 'email' },
    first_name: text,
    name: text,
    age: { type: 'integer', minimum: 18 },
    birthDate: text,
    website: text,
    start_date: text,
    end_date: text,
  });

  it('makes people whose fields agree, at reserved domains, the same for the same seed', async () => {
    const { call } = await openToolkit();
    const make = async (more = {}) => (await call('generate_test_data', { schema: person, count: 200, ...more })).data;
    const data = await make();
    for (const { email, website, first_name, name, age, birthDate, start_date, end_date } of data) {
      expect(`${email} ${website}`).toMatch(/@example\.(com|org|net) https:\/\/www\.example\./);
      expect(name).toContain(first_name);
      expect([age >= 18 && age <= 80, 2025 - Number(birthDate.slice(0, 4)), start_date < end_date]).toEqual([
        true,
        age,
        true,
      ]);
    }
    expect(new Set(data.map(({ email }) => email)).size).toBe(200);
    expect(await make()).toEqual(data);
    expect(await make({ seed: 2 })).not.toEqual(data);
  });

  it.each([
    ['ja-JP', /\p{sc=Han}/u, '日本'],
    ['ru', /\p{sc=Cyrillic}/u, 'Россия'],
    ['de_DE', /./, 'Deutschland'],
  ])('writes for %s', async (locale, script, country) => {
    const schema = object({ name: text, country: text, email: { ...text, format: 'email' } });
    const { data } = await (await openToolkit()).call('generate_test_data', { schema, locale });
    expect(data[0]).toMatchObject({ name: expect.stringMatching(script), country });
  });

  it('is valid against any schema that can be met', async () => {
    const { call } = await openToolkit();
    const range = (low, high) => fc.tuple(fc.nat(30), fc.nat(30)).map(([a, b]) => ({ [low]: a, [high]: a + b }));
    const { schema } = fc.letrec((tie) => ({
      leaf: fc.oneof(
        fc
          .tuple(fc.constantFrom('integer', 'number'), range('minimum', 'maximum'))
          .map(([type, bounds]) => ({ type, ...bounds })),
        range('minLength', 'maxLength').map((bounds) => ({ ...text, ...bounds })),
        fc
          .constantFrom('email', 'date', 'date-time', 'uri', 'uuid', 'ipv4', 'duration')
          .map((format) => ({ ...text, format })),
        fc.constantFrom(
          { ...text, pattern: '^[A-Z]{2}-\\d{3}$' },
          { enum: [1, 'a'] },
          { type: ['boolean', 'null'] },
          { type: 'number', multipleOf: 0.25, exclusiveMaximum: -1 },
          { oneOf: [text, { type: 'integer' }] },
        ),
      ),
      schema: fc
        .dictionary(
          fc.constantFrom('name', 'email', 'id', 'age', 'price', 'x'),
          fc.oneof(
            { depthSize: 'small', maxDepth: 2 },
            tie('leaf'),
            tie('schema'),
            tie('leaf').map((items) => ({ type: 'array', items, minItems: 2 })),
          ),
          { noNullPrototype: true },
        )
        .map((properties) => object(properties, { required: Object.keys(properties), additionalProperties: false })),
    }));
    await fc.assert(
      fc.asyncProperty(schema, async (each) => {
        const { data } = await call('generate_test_data', { schema: each, count: 3 });
        expect(data.filter((record) => !ajv.validate(each, record))).toEqual([]);
      }),
      { numRuns: 80 },
    );
  });

  it('follows references to itself and rules that span fields', async () => {
    const tree = {
      $defs: { node: object({ title: text, children: { type: 'array', items: { $ref: '#/$defs/node' } } }) },
      $ref: '#/$defs/node',
    };
    const either = object({ email: text, phone: text }, { not: { required: ['email', 'phone'] }, minProperties: 1 });
    for (const schema of [tree, either]) {
      const { data } = await (await openToolkit()).call('generate_test_data', { schema });
      expect(data.map((record) => ajv.validate(schema, record))).toEqual(Array(5).fill(true));
    }
  });

  it.each([
    [{ schema: object({ age: { type: 'integer', minimum: 9, maximum: 1 } }) }, /age must be/],
    [{ schema: { type: 'array', items: { type: 'boolean' }, minItems: 3, uniqueItems: true } }, /No value was found/],
    [{ schema: person, locale: 'xx' }, /locale "xx"/],
  ])('refuses %j', async (input, message) => {
    const required = input.schema.properties && { required: Object.keys(input.schema.properties) };
    expect(
      (
        await (
          await openToolkit()
        ).refusal('generate_test_data', { ...input, schema: { ...input.schema, ...required } })
      ).message,
    ).toMatch(message);
  });
});

describe('generate_boundary_values', () => {
  const ask = async (constraints, more = {}) =>
    (await openToolkit()).call('generate_boundary_values', { field: 'f', constraints, ...more });

  it('names the scenarios of a range', async () => {
    expect(await ask({ min: 18, max: 65 })).toMatchObject({ values: [17, 18, 19, 41, 64, 65, 66] });
    expect((await ask({ min: 18, max: 65 })).scenarios).toEqual({
      below_minimum: 17,
      at_minimum: 18,
      nominal: 41,
      at_maximum: 65,
      above_maximum: 66,
    });
    expect((await ask({ min: 18, max: 65 }, { include_edges: false })).values).toEqual([18, 41, 65]);
  });

  it.each([
    [{ min: 0.01, max: 99.99 }, [0, 0.01, 0.02, 50, 99.98, 99.99, 100]],
    [{ exclusiveMinimum: 0, max: 1, type: 'decimal' }, [0, 0.01, 0.02, 0.5, 0.99, 1, 1.01]],
    [{ min: 0, max: 10, exclusive_max: true }, [-1, 0, 1, 4, 8, 9, 10]],
    [{ min: 3, max: 21, step: 5 }, [0, 5, 10, 15, 20, 25]],
    [{ min: 5, max: 5 }, [4, 5, 6]],
    [{ max: 0 }, [-10, -1, 0, 1]],
    [{ min_length: 0, maxLength: 2 }, ['', 'a', 'aa', 'aaa']],
    [{ min: '2024-02-28', max: '2024-03-01' }, ['2024-02-27', '2024-02-28', '2024-02-29', '2024-03-01', '2024-03-02']],
    [
      { exclusive_min: '2024-01-01T00:00:00Z', max: '2024-01-01T00:00:01' },
      ['2024-01-01T00:00:00Z', '2024-01-01T00:00:01Z', '2024-01-01T00:00:02Z'],
    ],
  ])('of %j are %j', async (constraints, values) => {
    expect((await ask(constraints)).values).toEqual(values);
  });

  it('calls a value valid exactly when it is within the bounds', async () => {
    const { call } = await openToolkit();
    await fc.assert(
      fc.asyncProperty(
        fc.integer({ min: -1e6, max: 1e6 }),
        fc.nat(1e4),
        fc.constantFrom(1, 10, 1000),
        async (a, span, scale) => {
          const [min, max] = [a / scale, (a + span) / scale];
          const { cases } = await call('generate_boundary_values', { field: 'f', constraints: { min, max } });
          expect(cases.filter(({ value, valid }) => valid !== (value >= min && value <= max))).toEqual([]);
          expect(cases.map(({ value }) => value)).toEqual(expect.arrayContaining([min + 0, max + 0]));
        },
      ),
    );
  });

  it.each([
    [{ min: 9, max: 1 }],
    [{ exclusive_min: 1, exclusive_max: 2 }],
    [{ min: '2023-02-29' }],
    [{ min: 1, max: '2024-01-01' }],
    [{}],
    [{ max: 1e300 }],
  ])('refuses %j', async (constraints) => {
    expect((await (await openToolkit()).refusal('generate_boundary_values', { field: 'f', constraints })).code).toBe(
      'INVALID_INPUT',
    );
  });
});
