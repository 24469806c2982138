import { canonicalJson } from '../../core/digest.js';
import type { Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { seededRandom } from '../../core/random.js';
import { codePoints } from '../constraints.js';
import { hasType, surelyValid } from '../fits.js';
import type { Shape } from '../types.js';
import { holdsAddress, holdsRemoteAddress } from './addresses.js';
import { impliedFormat } from './implied.js';
import { edgeOf } from './numbers.js';
import { textsFor } from './pattern.js';
import { resizedTexts } from './resize.js';
import { sample, sampleList } from './sample.js';
import { holdsTemplate } from './suggested.js';

/** A valid value at an edge of what a schema allows. */
export interface Boundary {
  kind:
    | 'minimum'
    | 'maximum'
    | 'minLength'
    | 'maxLength'
    | 'minItems'
    | 'maxItems'
    | 'empty'
    | 'zero'
    | 'false'
    | 'unicode'
    | 'enum'
    | 'null'
    | 'alternative';
  /** For a test's name: `the longest allowed text (80)`. */
  label: string;
  value: Json;
}

/** An edge, with values that may reach it. The first that is valid and safe is used. */
type Attempt = [kind: Boundary['kind'], label: string, values: Json[]];

const UNICODE = [' café 日本語 😀', 'é日😀'];

/**
 * The edges of one value's own constraints, each value once, as near to `base` as they can be. Pass the property's
 * `name`, so that what it implies (a date, a URL) is not taken for free text.
 */
export function boundaries(shape: Shape, base: Json, name = ''): Boundary[] {
  const random = seededRandom('boundaries');
  const near = base !== null && hasType(shape, base) ? base : sample({ ...shape, alternatives: [] }, { random, name });
  const attempts: Attempt[] = [
    ...ownEdges(shape, near, name),
    ['null', 'null', shape.nullable ? [null] : []],
    ...shape.alternatives.slice(0, limits.generatedItems).map((other, i): Attempt => {
      const value = sample(other, { random, name });
      return [
        'alternative',
        `another allowed form (${other.type}${shape.alternatives.length > 1 ? `, ${i + 2}` : ''})`,
        [value],
      ];
    }),
  ];
  const seen = new Set<string>();
  return attempts.flatMap(([kind, label, values]) => {
    const value = values.find(
      (one) => (kind === 'enum' ? !holdsTemplate(one) : isSafe(one, base)) && surelyValid(shape, one),
    );
    if (value === undefined || seen.has(canonicalJson(value))) return [];
    seen.add(canonicalJson(value));
    return [{ kind, label, value }];
  });
}

/** A variable may stay in a value only when the caller put it in the base. */
export function isSafe(value: Json, base: Json): boolean {
  return !holdsRemoteAddress(value) && (!holdsTemplate(value) || holdsTemplate(base));
}

/** Texts of one length: `base` resized, then, as that may not match a pattern, new ones. */
export function textsOfLength(shape: Shape, base: string, length: number): string[] {
  const usable = shape.pattern !== undefined && length <= limits.generatedChars && !holdsAddress(base);
  const made = usable ? [...textsFor(shape.pattern ?? '', length, seededRandom(length))] : [];
  return [...resizedTexts(base, length), ...made.filter((text) => codePoints(text) === length)];
}

function ownEdges(shape: Shape, base: Json, name: string): Attempt[] {
  if (shape.enum)
    return shape.enum
      .slice(0, limits.generatedItems)
      .map((value) => ['enum', `the option ${preview(value, 40)}`, [value]]);
  if (shape.type === 'integer' || shape.type === 'number') return numberEdges(shape);
  if (shape.type === 'boolean') return [['false', 'false', [false]]];
  if (shape.type === 'string' && typeof base === 'string') return textEdges(shape, base, name);
  return shape.type === 'array' && Array.isArray(base) ? listEdges(shape, base, name) : [];
}

function numberEdges(shape: Shape): Attempt[] {
  const [low, high] = [edgeOf(shape, 'lower'), edgeOf(shape, 'upper')];
  return [
    ['minimum', `the smallest allowed number (${low?.inside})`, low ? [low.inside] : []],
    ['maximum', `the largest allowed number (${high?.inside})`, high ? [high.inside] : []],
    ['zero', 'zero', [0]],
  ];
}

function textEdges(shape: Shape, base: string, name: string): Attempt[] {
  const { minLength, maxLength } = shape;
  const implied = impliedFormat(shape, name) !== undefined;
  const free = shape.pattern === undefined && !implied && !holdsAddress(base);
  // Nothing checks a format that is only implied, and a date padded to 80 characters is no longer a date.
  const resizable = !implied || shape.format !== undefined || holdsAddress(base);
  const sized = (length: number | undefined) =>
    length && length <= limits.generatedChars && resizable ? textsOfLength(shape, base, length) : [];
  const shortened = UNICODE.flatMap((end) =>
    resizedTexts(base, (maxLength ?? 0) - codePoints(end)).map((start) => start + end),
  );
  return [
    ['minLength', `the shortest allowed text (${minLength})`, sized(minLength)],
    ['maxLength', `the longest allowed text (${maxLength})`, sized(maxLength)],
    ['empty', 'empty text', free ? [''] : []],
    ['unicode', 'text with accents, CJK and an emoji', free ? [...UNICODE.map((end) => base + end), ...shortened] : []],
  ];
}

function listEdges(shape: Shape, base: Json[], name: string): Attempt[] {
  // A tuple with no minItems allows fewer items, but its author hardly meant that.
  const { minItems = shape.prefixItems ? undefined : 0, maxItems } = shape;
  const sized = (length: number | undefined) =>
    length === undefined || length > limits.generatedItems
      ? []
      : [sampleList(shape, base, length, { random: seededRandom(length), name })].filter(
          (list) => list.length === length,
        );
  return [
    ['minItems', minItems ? `the fewest allowed items (${minItems})` : 'an empty list', sized(minItems)],
    ['maxItems', `the most allowed items (${maxItems})`, sized(maxItems)],
  ];
}
