import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { schemaDefect, validate } from '../../src/schema/validate.js';

const draft = (number) => `http://json-schema.org/draft-0${number}/schema#`;
const D2019 = 'https://json-schema.org/draft/2019-09/schema';
const D2020 = 'https://json-schema.org/draft/2020-12/schema';
const big = (digits) => ({ $bigint: digits });
const text = { type: 'string' };

describe('validate', () => {
  test.each([
    ['draft-04 exclusive flags', { $schema: draft(4), minimum: 1, exclusiveMinimum: true }, 2, 1],
    [
      'draft-04 ids',
      { $schema: draft(4), items: { $ref: '#a' }, definitions: { a: { id: '#a', ...text } } },
      ['a'],
      [1],
    ],
    ['draft-06 exclusive bounds', { $schema: draft(6), exclusiveMaximum: 3 }, 2, 3],
    ['draft-07 tuples', { $schema: draft(7), items: [text], additionalItems: false }, ['a'], ['a', 'b']],
    ['draft-07 dependencies', { $schema: draft(7), dependencies: { a: ['b'] } }, { a: 1, b: 1 }, { a: 1 }],
    ['draft-07, which ignores what is beside $ref', { $schema: draft(7), $ref: '#/d', maxLength: 1, d: text }, 'ab', 1],
    ['2019-09 recursion', { $schema: D2019, type: 'array', items: { $recursiveRef: '#' } }, [[]], [[1]]],
    ['2020-12, which applies what is beside $ref', { $schema: D2020, $ref: '#/d', maxLength: 1, d: text }, 'a', 'ab'],
    ['2020-12 tuples', { $schema: D2020, prefixItems: [text], items: false }, ['a'], [1]],
    [
      'unevaluated properties',
      { allOf: [{ properties: { a: true } }], unevaluatedProperties: false },
      { a: 1 },
      { b: 1 },
    ],
    ['draft-07 tuples with no $schema', { items: [text] }, ['a', 1], [1]],
    ['an unknown $schema', { $schema: 'urn:house-style', ...text }, 'a', 1],
    ['nullable', { ...text, nullable: true }, null, 1],
    ['nullable beside an enum', { enum: ['a'], nullable: true }, null, 'b'],
    ['anchors', { items: { $ref: '#a' }, $defs: { x: { $anchor: 'a', ...text } } }, ['a'], [1]],
    ['nested ids', { $id: 'http://127.0.0.1/a', $ref: 'b', $defs: { b: { $id: 'b', $ref: '#/c', c: text } } }, 'a', 1],
    ['escaped pointers', { $ref: '#/$defs/a~1b%20c', $defs: { 'a/b c': text } }, 'a', 1],
    ['a reference to the meta-schema', { $ref: draft(7) }, {}, 1],
    ['unknown keywords and formats', { ...text, format: 'colour', 'x-ui': 1, $async: true, id: 5 }, 'a', 1],
    ['known formats', { format: 'date' }, '2024-02-29', '2023-02-29'],
    ['loopback URLs', { format: 'url' }, 'http://127.0.0.1:9/', 'no url'],
    ['Unicode patterns', { pattern: '^\\p{L}$' }, 'é', '1'],
    ['patterns that need the u flag off', { pattern: '^[\\w-.]\\_$' }, 'a_', 'a'],
    ['two patterns', { prefixItems: [{ pattern: 'a' }, { pattern: 'b' }] }, ['a', 'b'], ['a', 'a']],
    ['lengths in code points', { maxLength: 1 }, '😀', 'ab'],
    ['decimal steps', { multipleOf: 0.01 }, 19.99, 19.995],
    ['inherited names', { required: ['constructor'] }, { constructor: 1 }, {}],
    ['objects with their own valueOf', { const: { valueOf: 1 } }, { valueOf: 1 }, { valueOf: 2 }],
    ['big integers as integers', { items: { type: 'integer' } }, [big('9007199254740993')], [{}]],
    ['big bounds', { maximum: big('9223372036854775807') }, big('9223372036854775807'), big('9223372036854775808')],
    ['big constants', { const: [big('9007199254740993')] }, [big('9007199254740993')], [big('9007199254740992')]],
    ['close big integers', { uniqueItems: true }, [big('9007199254740993'), big('9007199254740992')], [1, 1]],
    ['zod output', z.toJSONSchema(z.object({ at: z.iso.date() })), { at: '2025-01-01' }, { at: 'now' }],
  ])('understands %s', (_, schema, good, bad) => {
    expect(schemaDefect(schema)).toBeUndefined();
    expect(validate(schema, good)).toEqual({ kind: 'valid' });
    expect(validate(schema, bad).kind).toBe('invalid');
  });

  test('takes boolean schemas', () => {
    expect([validate(true, 1).kind, validate(false, 1).kind]).toEqual(['valid', 'invalid']);
  });

  test('keeps two schemas with one $id apart', () => {
    expect(validate({ $id: 'urn:tool', type: 'string' }, 1).kind).toBe('invalid');
    expect(validate({ $id: 'urn:tool', type: 'number' }, 1).kind).toBe('valid');
  });

  test('gives each violation its path, with indexes as numbers', () => {
    const row = { properties: { 0: { maximum: 5 } }, additionalProperties: false };
    expect(validate({ properties: { 'a/b': { items: row } } }, { 'a/b': [{ 0: 6, x: 1 }] }).violations).toEqual([
      { path: ['a/b', 0], keyword: 'additionalProperties', message: 'must not have the property "x"' },
      { path: ['a/b', 0, '0'], keyword: 'maximum', message: 'must be <= 5' },
    ]);
  });

  test('neither changes the value nor prints', () => {
    const warn = vi.spyOn(console, 'warn');
    const value = { id: big('9007199254740993') };
    validate({ properties: { a: { default: 1, format: 'odd' } } }, value);
    expect(value).toEqual({ id: big('9007199254740993') });
    expect(warn).not.toHaveBeenCalled();
  });

  test('gives up on a pattern that backtracks without end', () => {
    expect(validate({ pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`).reason).toMatch(/regular expression/);
  });

  test('gives up on references that double at each step', () => {
    const twice = (i) => ({ allOf: [{ $ref: `#/$defs/${i + 1}` }, { $ref: `#/$defs/${i + 1}` }] });
    const $defs = { ...Array.from({ length: 60 }, (_, i) => twice(i)), 60: text };
    expect(validate({ $ref: '#/$defs/0', $defs }, 1).reason).toMatch(/too long/);
  });
});

describe('schemaDefect', () => {
  test.each([
    [{ properties: { a: { type: 'str' } } }, '#/properties/a/type must be one or more of'],
    [{ properties: { a: { required: true } } }, '#/properties/a/required must be a list of names, not true'],
    [{ properties: { a: 'string' } }, '#/properties/a must be a schema'],
    [{ $schema: D2020, items: [text] }, '#/items must be a schema'],
    [{ $schema: draft(7), exclusiveMinimum: true }, 'must be a number'],
    [{ pattern: '(' }, 'regular expression'],
    [{ $ref: '#/$defs/Gone' }, '"#/$defs/Gone" points at nothing'],
    [{ $ref: 'http://127.0.0.1:9/a.json' }, 'is not fetched'],
    [{ allOf: [{ $ref: '#' }] }, 'loop'],
    [null, 'must be a schema'],
    [JSON.parse(`${'{"not":'.repeat(300)}{}${'}'.repeat(300)}`), 'levels deep'],
  ])('names defect %#, and validate will not use the schema', (schema, reason) => {
    expect(schemaDefect(schema)).toContain(reason);
    expect(validate(schema, {})).toEqual({ kind: 'unusable', reason: schemaDefect(schema) });
  });

  test('does not mistake property names or data for keywords', () => {
    expect(schemaDefect({ properties: { $ref: text, type: text }, default: { $ref: '#/no' } })).toBeUndefined();
  });
});
