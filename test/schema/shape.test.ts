import { expect, test } from 'vitest';
import { shapeOf } from '../../src/schema/shape.js';

test.each([
  ['a missing schema', undefined, { type: 'any', nullable: false }],
  ['a dangling reference', { $ref: '#/gone', description: 'Kept.' }, { type: 'any', description: 'Kept.' }],
  ['the false schema', false, { enum: [] }],
  ['no type', { minLength: 2 }, { type: 'string', typeless: true }],
  [
    'a list of types',
    { type: ['null', 'integer', 'string'] },
    { type: 'integer', nullable: true, alternatives: [{ type: 'string' }] },
  ],
  ['nullable', { enum: ['a'], nullable: true }, { type: 'string', enum: ['a'], nullable: true }],
  ['a union of constants', { oneOf: [{ const: 'a' }, { const: 'b' }] }, { enum: ['a', 'b'], alternatives: [] }],
  ['draft-04 bounds', { type: 'number', minimum: 1, exclusiveMinimum: true }, { exclusiveMinimum: 1 }],
  [
    'a draft-07 tuple',
    { items: [{ type: 'string' }], additionalItems: false },
    { prefixItems: [{ type: 'string' }], maxItems: 1 },
  ],
  [
    'allOf',
    {
      allOf: [
        { type: 'number', minimum: 1, maximum: 9 },
        { type: 'integer', minimum: 3 },
      ],
    },
    { type: 'integer', minimum: 3, maximum: 9 },
  ],
  [
    "pydantic's optional enum",
    {
      anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }],
      default: null,
      description: 'Outer.',
      $defs: { Size: { enum: ['s', 'm'], type: 'string', description: 'Inner.' } },
    },
    { type: 'string', enum: ['s', 'm'], nullable: true, default: null, description: 'Outer.' },
  ],
])('reads %s', (_, schema, expected) => {
  expect(shapeOf(schema)).toMatchObject(expected);
});

test('merges each branch of a union with what stands beside it', () => {
  const shape = shapeOf({
    properties: { a: { type: 'string' }, b: { type: 'integer' } },
    oneOf: [{ required: ['a'] }, { required: ['b'] }],
  });
  expect([shape.required, shape.alternatives[0].required]).toEqual([['a'], ['b']]);
  expect(shape.alternatives[0].properties.get('b').type).toBe('integer');
});

test('lists a required name that is not described, and leaves out a forbidden one', () => {
  expect([...shapeOf({ properties: { old: false }, required: ['id'] }).properties.keys()]).toEqual(['id']);
});

test('reads the last property of a widely recursive schema as well as the first', () => {
  const keys = Array.from({ length: 30 }, (_, i) => `p${i}`);
  const node = { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, { $ref: `#/$defs/${key}` }])) };
  const shape = shapeOf({ ...node, $defs: Object.fromEntries(keys.map((key) => [key, { ...node }])) });
  expect(shape.properties.get('p29').properties.size).toBe(30);
});

test('ends on unions that multiply', () => {
  const allOf = Array.from({ length: 60 }, (_, i) => ({ anyOf: [{ required: [`a${i}`] }, { required: [`b${i}`] }] }));
  expect(shapeOf({ type: 'object', allOf }).schema).toBeDefined();
});
