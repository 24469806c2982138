import { deepEqual, type Json, typeOf } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { type Clause, type Evidence, onContent } from '../clause.js';
import { type Determination, decide, misfit, twoReadings, unusable } from '../form.js';
import { minus, type Quantity, readQuantity, SLACK, shown, times } from './quantities.js';
import { looksAtReply, pairwise, readTerm, type Term } from './terms.js';

/** Each relation, with the signs of the difference that meet it. */
const RELATIONS: [words: string, signs: string][] = [
  ['is (?:at least|on or after|not before|no (?:less|earlier) than|greater than or equal to)|>=|≥', '>='],
  [
    'is (?:at most|on or before|not after|no (?:more|greater|later) than|less than or equal to)|does not exceed|<=|≤',
    '<=',
  ],
  ['is (?:(?:greater|more|later) than|after|above)|exceeds|>', '>'],
  ['is (?:(?:less|earlier) than|before|below)|<', '<'],
  ['does not equal|is not equal to|differs from|!==?|≠', '<>'],
  ['equals|is equal to|is the same as|is|={1,3}', '='],
];

/** The forms that stand for others: each gives the comparisons that must all hold, and a tolerance. */
const SHORTHANDS: [RegExp, (...parts: string[]) => [string[], string?]][] = [
  [/^(.+?),? (?:give or take|plus or minus|±) ?(.+)$/i, (sentence, slack) => [[sentence], slack]],
  [/^(.+?) is within (.+?) of (.+)$/i, (left, slack, right) => [[`${left} equals ${right}`], slack]],
  [/^(.+?) is between (.+?) and (.+)$/i, (left, low, high) => [[`${left} >= ${low}`, `${left} <= ${high}`]]],
  [/^(.+?) is in the (past|future)$/i, (left, when) => [[`${left} ${/^p/i.test(when) ? '<=' : '>'} now`]]],
];

/** Two sums, and the signs of their difference that meet the comparison. */
export interface Comparison {
  left: Term;
  right: Term;
  signs: string;
  isEach: boolean;
}

/** Reads a comparison of two sums, such as `response.due equals response.total - response.paid`. */
export function readArithmetic(whole: string): (Clause & { comparisons: Comparison[] }) | undefined {
  const [, each, sentence = ''] = /^((?:each|every) )?(.*?)\.?$/is.exec(whole.trim()) ?? [];
  const [pattern, expand] = SHORTHANDS.find(([shorthand]) => shorthand.test(sentence)) ?? [];
  const [parts, written] = expand?.(...(pattern?.exec(sentence)?.slice(1) ?? [])) ?? [[sentence]];
  const tolerance = written === undefined ? undefined : readTerm(written);
  const comparisons = parts.flatMap((part) => readComparison(part, tolerance, each !== undefined) ?? []);
  if (comparisons.length < parts.length || (written && !tolerance)) return undefined;
  const clause = onContent((evidence) =>
    decide(() => {
      const determinations = comparisons.map((comparison) => check(comparison, tolerance, evidence));
      return determinations.find(({ met }) => !met) ?? (determinations[0] as Determination);
    }),
  );
  return { ...clause, comparisons };
}

const isEquality = (signs: string) => signs === '=' || signs === '<>';

function readComparison(sentence: string, tolerance: Term | undefined, isEach: boolean): Comparison | undefined {
  for (const [words, signs] of RELATIONS) {
    const [, before = '', said = '', after = ''] = new RegExp(`^(.+?) (${words}) (.+)$`, 'i').exec(sentence) ?? [];
    const [left, right] = [before, after].map(readTerm);
    if (!left || !right || ![left, right].some(looksAtReply)) continue;
    // In `status is open`, a bare word is more likely a value than a field.
    const isProse =
      right.isLoose &&
      !left.computes &&
      !right.computes &&
      !tolerance &&
      (isEquality(signs) || !/[<>≤≥]|before|after/.test(said));
    return isProse ? undefined : { left, right, signs, isEach };
  }
  return undefined;
}

function check(comparison: Comparison, tolerance: Term | undefined, evidence: Evidence): Determination {
  const { left, right, signs, isEach } = comparison;
  const [x, y] =
    isEquality(signs) && !tolerance && !isEach && left.value && right.value
      ? [left.value(evidence), right.value(evidence)]
      : [];
  const asValues =
    x !== undefined &&
    y !== undefined &&
    sameValues(x, y, `${left.text} is ${preview(x)}, and ${right.text} is ${preview(y)}`);
  if (!asValues) return compare(comparison, tolerance, evidence);
  return asValues.met === undefined || asValues.misfit
    ? asValues
    : { ...asValues, met: asValues.met === (signs === '=') };
}

/** Two fields may hold anything. Undefined when they are to be compared as numbers or as dates. */
function sameValues(x: Json, y: Json, actual: string): Determination | undefined {
  const [a, b] = [x, y].map(readQuantity);
  if (deepEqual(x, y)) return { met: true, actual };
  if (!a || !b || a.kind !== b.kind) return typeOf(x) === typeOf(y) ? { met: false, actual } : misfit(actual);
  const isRespelt = a.kind === 'number' && a.size === b.size && typeof x === 'string' && typeof y === 'string';
  return isRespelt ? twoReadings(actual, 'They differ as texts. To compare numbers, add "give or take 0".') : undefined;
}

function compare(
  { left: a, right: b, signs, isEach }: Comparison,
  tolerance: Term | undefined,
  evidence: Evidence,
): Determination {
  const [given] = [tolerance?.amount(evidence) ?? []].flat();
  const one = (x: Quantity, y: Quantity): Determination => {
    const gap = minus(x, y);
    if (gap.kind === 'date' || (x.kind === 'date' && y.kind !== 'date'))
      unusable(`${a.text} is a date, and ${b.text} is not`, true);
    const room = given && (tolerance?.text.endsWith('%') ? times(given, y) : given);
    // A tolerance of another kind than the gap is refused here.
    const slack = SLACK + (room ? abs(minus({ ...gap, size: 0n }, room).size) : 0n);
    const sign = abs(gap.size) <= slack ? '=' : gap.size > 0n ? '>' : '<';
    const sides = [
      [a.text, shown(x)],
      [b.text, shown(y)],
    ].filter(([text, value]) => text !== value);
    return { met: signs.includes(sign), actual: sides.map((side) => side.join(' is ')).join(', and ') };
  };
  const found = pairwise(a.amount(evidence), b.amount(evidence), one);
  if (!Array.isArray(found)) return isEach ? unusable(`${a.text} is no list`, true) : found;
  if (!isEach) return unusable('a list is no number: write "the sum of", or start with "Each"', true);
  const at = found.findIndex(({ met }) => !met);
  if (at !== -1) return { met: false, actual: `for item ${at + 1}, ${found[at]?.actual}` };
  return { met: found.length > 0, actual: found.length > 0 ? `true of all ${found.length}` : 'the list is empty' };
}

const abs = (size: bigint) => (size < 0n ? -size : size);
