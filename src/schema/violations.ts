import { canonicalJson } from '../core/digest.js';
import type { Json } from '../core/json.js';
import { limits } from '../core/limits.js';
import { seededRandom } from '../core/random.js';
import { codePoints } from './constraints.js';
import { faults, hasType, surelyInvalid } from './fits.js';
import type { Shape, ShapeType } from './types.js';
import { holdsAddress, holdsRemoteAddress } from './values/addresses.js';
import { edgeOf, tidy } from './values/numbers.js';
import { textsFor } from './values/pattern.js';
import { resizedTexts } from './values/resize.js';
import { sample, sampleList } from './values/sample.js';
import { holdsTemplate } from './values/suggested.js';

/** A value that a schema refuses for one reason. */
export interface Violation {
  keyword: string;
  /** For a test's name: `above the maximum (5)`. */
  label: string;
  value: Json;
  /** Accepting it is a common, harmless leniency, such as `"2"` for 2. */
  lenient: boolean;
}

/** A rule, with values that may break it. The one that breaks the fewest others is used. */
type Attempt = [keyword: string, label: string, values: Json[], lenient?: boolean];

const NOT_A_NUMBER: Attempt[] = [
  ['type', 'text in place of a number', ['not-a-number']],
  ['type', 'true in place of a number', [true]],
];

/** Values that no sane coercion rescues. */
const WRONG_TYPES: Partial<Record<ShapeType, Attempt[]>> = {
  string: [['type', 'an object in place of text', [{ unexpected: true }]]],
  number: NOT_A_NUMBER,
  integer: NOT_A_NUMBER,
  boolean: [['type', 'text in place of true or false', ['maybe']]],
  array: [['type', 'a number in place of a list', [42]]],
  object: [['type', 'a number in place of an object', [42]]],
};

const IMPOSSIBLE_DATE = '2023-02-30';

/** Values that each break one of a value's own constraints, as near to `base` as they can be. */
export function violations(shape: Shape, base: Json, name = ''): Violation[] {
  const random = seededRandom('violations');
  const near = base !== null && hasType(shape, base) ? base : sample({ ...shape, alternatives: [] }, { random, name });
  const seen = new Set<string>();
  return attempts(shape, near, name).flatMap(([keyword, label, values, lenient = false]) => {
    const [best] = values
      .filter((value) => !seen.has(canonicalJson(value)) && isSafe(value, base))
      .map((value) => ({ value, broken: faults(shape, value) }))
      .filter(({ value, broken }) => broken.includes(keyword) && surelyInvalid(shape, value))
      .sort((a, b) => a.broken.length - b.broken.length);
    if (!best) return [];
    seen.add(canonicalJson(best.value));
    return [{ keyword, label, value: best.value, lenient }];
  });
}

function attempts(shape: Shape, base: Json, name: string): Attempt[] {
  const types = [...(WRONG_TYPES[shape.type] ?? []), ...coercible(shape, base)];
  if (shape.enum) return [...types, ['enum', 'not one of the options', unlisted(shape, shape.enum)]];
  if (shape.type === 'integer' || shape.type === 'number')
    return [...types, ...ofNumber(shape, typeof base === 'number' ? base : 1)];
  if (shape.type === 'string' && typeof base === 'string') return [...types, ...ofText(shape, base)];
  return shape.type === 'array' && Array.isArray(base) ? [...types, ...ofList(shape, base, name)] : types;
}

function coercible(shape: Shape, base: Json): Attempt[] {
  if (typeof base === 'number' || typeof base === 'boolean')
    return [['type', `a ${typeof base} written as text`, [String(base)], true]];
  // As a host, the number 5 is the address 0.0.0.5.
  return shape.type === 'string' && !holdsAddress(base) ? [['type', 'a number in place of text', [5], true]] : [];
}

function unlisted({ type }: Shape, listed: Json[]): Json[] {
  const numbers = listed.filter((value) => typeof value === 'number').sort((a, b) => b - a);
  if (type === 'integer' || type === 'number') return [(numbers[0] ?? 0) + 1, (numbers.at(-1) ?? 0) - 1];
  return type === 'boolean' ? [true, false] : ['not-an-option', 'not-an-option-either', [], {}];
}

function ofNumber(shape: Shape, base: number): Attempt[] {
  const { multipleOf, type } = shape;
  const beside = (gaps: number[]) => gaps.flatMap((gap) => [tidy(base + gap), tidy(base - gap)]);
  const inRange = (value: number) => faults({ ...shape, type: 'number' }, value).length === 0;
  const fractions = [...[1.5, ...beside([0.5])].filter(inRange), 1.5];
  const edges = (['lower', 'upper'] as const).flatMap((end): Attempt[] => {
    const edge = edgeOf(shape, end);
    if (!edge) return [];
    const [beyond, within] = end === 'lower' ? ['below the minimum', 'above'] : ['above the maximum', 'below'];
    const label = edge.keyword.startsWith('exclusive') ? `not ${within} ${edge.limit}` : `${beyond} (${edge.limit})`;
    return [[edge.keyword, label, [edge.outside]]];
  });
  return [
    ['type', 'a fraction in place of a whole number', type === 'integer' ? fractions : []],
    ...edges,
    [
      'multipleOf',
      `not a multiple of ${multipleOf}`,
      multipleOf ? beside(type === 'integer' ? [1] : [multipleOf / 2]) : [],
    ],
  ];
}

function ofText(shape: Shape, base: string): Attempt[] {
  const { minLength, maxLength = Number.POSITIVE_INFINITY, format, pattern } = shape;
  const toLength = (text: string) =>
    resizedTexts(text, Math.min(maxLength, Math.max(minLength ?? 0, codePoints(text)))).slice(0, 1);
  // With a space in it, no text can be taken for a host.
  const malformed = ['not valid (', '~ ('].flatMap(toLength);
  const altered = holdsAddress(base) ? [] : [`${base}!`, `!${base}`, base.replace(/.$/u, '!'), `${base} ${base}`];
  const impossible =
    /date/.test(format ?? '') && /^\d{4}-\d\d-\d\d/.test(base) ? [IMPOSSIBLE_DATE + base.slice(10)] : [];
  const mismatched = [...altered, ...['! !', '0 0', 'x x'].flatMap(toLength), ''];
  return [
    ['format', `not a valid ${format}`, [`not a valid ${format}`, ...malformed]],
    ['format', `an impossible date (${IMPOSSIBLE_DATE})`, impossible],
    ['pattern', 'not matching the pattern', pattern === undefined ? [] : mismatched],
    [
      'minLength',
      `shorter than the minimum (${minLength})`,
      minLength ? textsOfLength(shape, base, minLength - 1) : [],
    ],
    [
      'maxLength',
      `longer than the maximum (${maxLength})`,
      maxLength <= limits.generatedChars ? textsOfLength(shape, base, maxLength + 1) : [],
    ],
  ];
}

function ofList(shape: Shape, base: Json[], name: string): Attempt[] {
  const { minItems = 0, maxItems = Number.POSITIVE_INFINITY, uniqueItems } = shape;
  const sized = (length: number) =>
    length < 0 || length > limits.generatedItems + 1
      ? []
      : [sampleList(shape, base, length, { random: seededRandom(length), name })];
  const repeated = uniqueItems ? sized(Math.max(1, minItems - 1)).map((list) => [...list, ...list.slice(-1)]) : [];
  return [
    ['minItems', `fewer items than the minimum (${minItems})`, sized(minItems - 1)],
    ['maxItems', `more items than the maximum (${maxItems})`, sized(maxItems + 1)],
    ['uniqueItems', 'a repeated item', maxItems < 2 ? [] : repeated],
  ];
}

/** A variable may stay in a value only when the caller put it in the base. */
function isSafe(value: Json, base: Json): boolean {
  return !holdsRemoteAddress(value) && (!holdsTemplate(value) || holdsTemplate(base));
}

/** Texts of one length: `base` resized, then, as that may not match a pattern, new ones. */
function textsOfLength(shape: Shape, base: string, length: number): string[] {
  const usable = shape.pattern !== undefined && length <= limits.generatedChars && !holdsAddress(base);
  const made = usable ? [...textsFor(shape.pattern ?? '', length, seededRandom(length))] : [];
  return [...resizedTexts(base, length), ...made.filter((text) => codePoints(text) === length)];
}
