import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { seededRandom } from '../../src/core/random.js';
import { shapeOf } from '../../src/schema/shape.js';
import { validate } from '../../src/schema/validate.js';
import { holdsRemoteAddress } from '../../src/schema/values/addresses.js';
import { impliedFormat } from '../../src/schema/values/implied.js';
import { sample } from '../../src/schema/values/sample.js';
import { violations } from '../../src/schema/violations.js';

const text = (more = {}) => ({ type: 'string', ...more });
const sampled = (schema, name = '') => sample(shapeOf(schema), { random: seededRandom(1), name });
const broken = (schema, base) =>
  violations(shapeOf(schema), base)
    .filter(({ lenient }) => !lenient)
    .map(({ keyword, value }) => [keyword, value]);

describe('sample', () => {
  test.each([
    ['a default', 'limit', { type: 'integer', default: 50 }, /^50$/],
    ['a value, not a null default', 'n', { type: ['integer', 'null'], default: null }, /^\d$/],
    ['an example', 'a', text({ examples: ['blue'] }), /^blue$/],
    ['an example in the description', 'zone', text({ description: 'A zone, e.g. Asia/Shanghai' }), /^Asia\/Shanghai$/],
    [
      'a template in the description',
      'at',
      text({ description: 'Format: YYYY-MM-DD HH:mm:ss' }),
      /^2025-\d\d-\d\d \d\d:00:00$/,
    ],
    ['a day-first template', 'at', text({ description: 'As DD/MM/YYYY.' }), /^\d\d\/\d\d\/2025$/],
    ['the name', 'currency', text(), /^USD$/],
    ['a short wait', 'duration', { type: 'number', default: 10 }, /^1$/],
    ['a timeout that a call can meet', 'timeout', { type: 'integer', default: 30000 }, /^1000$/],
    ['the discard port', 'port', { type: 'integer', default: 5432 }, /^9$/],
    [
      'loopback for a default URL',
      'data',
      text({ format: 'uri', default: 'https://files.invalid/a' }),
      /^http:\/\/127\.0\.0\.1:9\//,
    ],
    [
      'loopback for a local service',
      'baseUrl',
      text({ default: 'http://localhost:8080' }),
      /^http:\/\/127\.0\.0\.1:9\//,
    ],
    ['loopback for a one-word host', 'host', text({ default: 'db' }), /^127\.0\.0\.1$/],
    ['loopback in the scheme of a pattern', 'url', text({ pattern: '^redis://.+' }), /^redis:\/\/127\.0\.0\.1:9\//],
    ['loopback even where a pattern wants a host', 'url', text({ pattern: '^https://a\\.invalid/' }), /127\.0\.0\.1:9/],
    ['example.com for mail', 'email', text({ description: 'e.g. boss@corp.invalid' }), /^\w+@example\.com$/],
    ['no default that reads as a variable', 'a', text({ default: '${HOME}' }), /^\w+$/],
  ])('uses %s', (_, name, schema, expected) => {
    expect(String(sampled(schema, name))).toMatch(expected);
  });

  test.each([
    ['startLine', 'endLine', { type: 'integer' }],
    ['start_date', 'end_date', text()],
  ])('puts %s before %s', (start, end, schema) => {
    expect(sampled(schema, start) < sampled(schema, end)).toBe(true);
  });

  test('drops an object default with an address inside it', () => {
    expect(sampled({ type: 'object', default: { hooks: ['https://a.invalid'] } })).toEqual({});
    expect(sampled({ type: 'object', default: { host: 'db' } })).toEqual({});
  });

  test('gives only required properties, and lists with an item', () => {
    const tags = { type: 'array', items: { const: 'a' }, default: [] };
    expect(sampled({ properties: { tags, note: text() }, required: ['tags'] })).toEqual({ tags: ['a'] });
  });

  test.each([
    [
      'a tree',
      { type: 'object', properties: { children: { type: 'array', items: { $ref: '#' } } }, required: ['children'] },
    ],
    [
      'a chain',
      { type: 'object', properties: { next: { anyOf: [{ $ref: '#' }, { type: 'null' }] } }, required: ['next'] },
    ],
    [
      'an expression',
      { anyOf: [{ type: 'object', properties: { not: { $ref: '#' } }, required: ['not'] }, { type: 'integer' }] },
    ],
    ['overlapping oneOf', { oneOf: [{ type: 'integer' }, { type: 'integer', maximum: 20 }] }],
    ['not', { enum: ['a', 'b'], not: { const: 'a' } }],
    ['dependent properties', { required: ['a'], dependentRequired: { a: ['b'] } }],
    ['a map that may not be empty', { additionalProperties: { type: 'integer' }, minProperties: 2 }],
    ['a narrow range', { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 0.001 }],
    ['lookaheads', text({ pattern: '^(?=.*[A-Z])(?=.*\\d).{8,}$' })],
    ['a pattern with a length', text({ pattern: '^[A-F]+\\d$', minLength: 30 })],
    ['another script', text({ pattern: '^[\\u4e00-\\u4e10]{2}$' })],
    [
      'zod formats',
      z.toJSONSchema(
        z.object({
          a: z.email(),
          b: z.uuid(),
          c: z.iso.datetime(),
          d: z.url(),
          e: z.base64(),
          f: z.ipv4(),
          g: z.iso.time(),
          h: z.ulid(),
          i: z.string().startsWith('x-'),
        }),
      ),
    ],
  ])('satisfies %s', (_, schema) => {
    expect(validate(schema, sampled(schema))).toEqual({ kind: 'valid' });
  });

  test('ends on lists that multiply and on a pattern that backtracks', () => {
    const nested = Array.from({ length: 8 }).reduce((items) => ({ type: 'array', minItems: 100, items }), text());
    expect(sampled(nested)).toBeInstanceOf(Array);
    expect(sampled(text({ pattern: '^(a+)+$', default: `${'a'.repeat(60)}!` }))).toBeTypeOf('string');
  });
});

test.each([
  ['due_date', text(), 'date'],
  ['contactEmail', text(), 'email'],
  ['url', text({ format: 'uuid' }), 'uuid'],
  ['since', text({ description: 'A moment (ISO 8601 format).' }), 'date-time'],
  ['time', text({ description: 'e.g. 2025-03-23 12:30:00' }), 'date-time'],
  ['from', text({ description: 'IANA timezone name' }), 'timezone'],
  ['update', text(), undefined],
  ['date_format', text(), undefined],
  ['timestamp', { type: 'integer' }, undefined],
])('the implied format of %s %j is %s', (name, schema, format) => {
  expect(impliedFormat(shapeOf(schema), name)).toBe(format);
});

test.each([
  ...[
    'https://a.invalid',
    'see //x http://127.0.0.1@a.invalid/',
    'http://127.0.0.1.a.invalid',
    'redis://db',
    'db:5432',
  ].map((value) => [value, true]),
  ...[
    '192.0.2.1',
    '2001:db8::1',
    'api.example.com',
    'a@corp.invalid',
    'git@example.com:a/b',
    { a: [{ 'http://a.invalid': 1 }] },
  ].map((value) => [value, true]),
  ...[
    'http://127.0.0.1:9/a',
    'http://[::1]/',
    'localhost',
    'a@example.com',
    'notes.md',
    '1.0.0',
    '12:30',
    'file:///tmp/a',
  ].map((value) => [value, false]),
])('holdsRemoteAddress(%j) is %s', (value, remote) => {
  expect(holdsRemoteAddress(value)).toBe(remote);
});

describe('violations', () => {
  test('pads and cuts text in code points, keeping its start', () => {
    expect(broken(text({ minLength: 3, maxLength: 5 }), 'a😀c').slice(1)).toEqual([
      ['minLength', 'a😀'],
      ['maxLength', 'a😀cxxx'],
    ]);
  });

  test('never resizes an address into another', () => {
    expect(broken(text({ minLength: 3, maxLength: 12 }), 'localhost').slice(1)).toEqual([]);
    expect(broken(text({ format: 'email', maxLength: 15 }), 'al@example.com')).toContainEqual([
      'maxLength',
      'alxx@example.com',
    ]);
  });

  test('skips bounds that mean no limit', () => {
    expect(broken(z.toJSONSchema(z.int()), 1).filter(([keyword]) => keyword !== 'type')).toEqual([]);
  });

  test('breaks each rule of a number alone', () => {
    expect(broken({ type: 'integer', minimum: 2, exclusiveMaximum: 10, multipleOf: 2 }, 4)).toEqual([
      ['type', 'not-a-number'],
      ['type', true],
      ['type', 1.5],
      ['minimum', 0],
      ['exclusiveMaximum', 10],
      ['multipleOf', 5],
    ]);
  });

  test('keeps to the pattern while breaking a length', () => {
    expect(broken(text({ pattern: '^\\d+$', minLength: 2, maxLength: 3 }), '12').slice(1)).toEqual([
      ['pattern', '12!'],
      ['minLength', '1'],
      ['maxLength', '1200'],
    ]);
  });

  test('breaks only formats that are known', () => {
    expect(broken(text({ format: 'date' }), '2025-01-01').slice(1)).toEqual([
      ['format', 'not a valid date'],
      ['format', '2023-02-30'],
    ]);
    expect(broken(text({ format: 'colour' }), 'red')).toEqual([['type', { unexpected: true }]]);
  });

  test('breaks each rule of a list alone', () => {
    const list = { type: 'array', items: { enum: [1, 2, 3] }, minItems: 1, maxItems: 2, uniqueItems: true };
    expect(broken(list, [1])).toEqual([
      ['type', 42],
      ['minItems', []],
      ['maxItems', [1, 2, 3]],
      ['uniqueItems', [1, 1]],
    ]);
  });

  test('offers nothing that another branch, or the lack of a type, allows', () => {
    expect(broken({ anyOf: [{ enum: ['a'] }, text(), { type: 'object' }] }, 'a')).toEqual([]);
    expect(broken({ minimum: 1, multipleOf: 1 }, 1).map(([keyword]) => keyword)).toEqual(['minimum', 'multipleOf']);
  });

  test('marks what a server may coerce as lenient', () => {
    expect(violations(shapeOf({ type: 'number' }), 2).filter(({ lenient }) => lenient)).toMatchObject([{ value: '2' }]);
  });
});
