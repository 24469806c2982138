import { type Json, numeric, typeOf } from '../core/json.js';
import { asText, previewTyped } from '../core/json-text.js';
import { substitute } from '../core/template.js';
import { type Operand, unusable } from './form.js';
import { after, longest, map, phrase, type Reader, shape, token } from './grammar.js';
import { fillPattern } from './literals.js';

export type Numeric = number | bigint;

/** The values that count as equal to an operand: `"${ID}"` stands for the variable's value and for its text. */
export type Spellings = readonly Json[];

export type Range = (amount: Numeric) => boolean;

export const VALUE = token(({ value, quoted }): Operand<Spellings> | undefined => {
  if (value === undefined) return undefined;
  return (variables) => {
    const filled = substitute<Json>(value, variables);
    return quoted && typeof filled !== 'string' ? [filled, asText(filled)] : [filled];
  };
});

export const TEXT = token(({ text }): Operand<string> | undefined =>
  text === undefined ? undefined : (variables) => asText(substitute<Json>(text, variables)),
);

export const PATTERN = token(
  ({ pattern, source }): Operand<RegExp> | undefined =>
    pattern &&
    ((variables) => fillPattern(pattern, variables) ?? unusable(`${source} is no pattern once it is filled`, true)),
);

const NUMBER_WORDS = ['zero', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];

export const NUMBER = token(({ word = '', value, quoted, source }): Operand<Numeric> | undefined => {
  if (NUMBER_WORDS.includes(word)) return () => NUMBER_WORDS.indexOf(word);
  if (value === undefined) return undefined;
  const isVariable = typeof value === 'string' && (!quoted || /^\$\{[^{}]+\}$/.test(value));
  if (!isVariable && typeOf(value) !== 'number') return undefined;
  return (variables) => {
    const filled = substitute<Json>(value, variables);
    return numeric(filled) ?? unusable(`${source} is ${previewTyped(filled)}, not a number`, true);
  };
});

const ORDERS: [string, (amount: Numeric, bound: Numeric) => boolean][] = [
  ['>|(greater|more|larger|higher) than|above|over', (amount, bound) => amount > bound],
  ['<|(less|fewer|smaller|lower) than|below|under', (amount, bound) => amount < bound],
  ['>=|≥|at least|no (less|fewer) than|greater than or equal to', (amount, bound) => amount >= bound],
  ['<=|≤|at most|no (more|greater) than|less than or equal to', (amount, bound) => amount <= bound],
];

/** `>= 1`, `at most 5`, `between 1 and 5` (both ends included). */
export const COMPARISON: Reader<Operand<Range>> = longest([
  ...ORDERS.map(([keywords, holds]) => bounded(keywords, holds)),
  map(
    shape`between ${NUMBER} and ${NUMBER}`,
    ([low, high]): Operand<Range> =>
      (variables) => {
        const [from, to] = [low(variables), high(variables)];
        return (amount) => amount >= from && amount <= to;
      },
  ),
]);

/** A comparison, or an exact number. */
export const AMOUNT: Reader<Operand<Range>> = longest([
  COMPARISON,
  bounded('[exactly|=|==]', (amount, bound) => amount >= bound && amount <= bound),
]);

/** Keywords that stand for a fixed operand. */
export function constant<T>(keywords: string, value: T): Reader<Operand<T>> {
  return phrase(keywords, () => value);
}

function bounded(keywords: string, holds: (amount: Numeric, bound: Numeric) => boolean): Reader<Operand<Range>> {
  return map(
    after(keywords, NUMBER),
    (operand): Operand<Range> =>
      (variables) => {
        const bound = operand(variables);
        return (amount) => holds(amount, bound);
      },
  );
}
