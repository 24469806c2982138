import { deepEqual, isBigInteger, type Json, type JsonType, numeric, typeOf } from '../../core/json.js';
import { asText, preview, previewTyped } from '../../core/json-text.js';
import {
  type Determination,
  type Form,
  fixed,
  form,
  IS,
  IS_NOT,
  misfit,
  type Operand,
  type Predicate,
  twoReadings,
  wrongType,
  yesAndNo,
} from '../form.js';
import { after, longest, map, type Reader, shape } from '../grammar.js';
import { COMPARISON, constant, type Spellings, VALUE } from '../operands.js';
import { LIST_OR_EACH } from '../plural.js';
import { qualifierReach } from '../reach.js';
import { firstDifference } from '../sameness.js';
import type { Place, Present } from '../search/locate.js';
import { isBlank, readsAlike } from '../search/look-alikes.js';
import { readQuantity } from '../sums/quantities.js';
import { TEXT_FORMS } from './text.js';

/** A type, and what more the keywords ask of a value of that type. */
type Kind = [type: JsonType, narrowed?: (value: Json) => boolean];

const isInteger = (value: Json) => Number.isInteger(value) || isBigInteger(value);
const isPositive = (value: Json) => (numeric(value) ?? 0) > 0;
const isFilled = (value: Json) => !isBlank(value);

const KINDS: [keywords: string, ...kind: Kind][] = [
  ['null', 'null'],
  ['[a] string', 'string'],
  ['[a] number|numeric', 'number'],
  ['[a] boolean', 'boolean'],
  ['[a|an] [valid] [json] (array|list)', 'array'],
  ['[a|an] [valid] [json] object', 'object'],
  ['[an] integer', 'number', isInteger],
  ['[a] positive [number]', 'number', isPositive],
  ['[a] positive integer', 'number', (value) => isInteger(value) && isPositive(value)],
  ['[an] empty string', 'string', isBlank],
  ['[an] empty (array|list)', 'array', isBlank],
  ['[an] empty object', 'object', isBlank],
  ['[a] non-empty string', 'string', isFilled],
  ['[a] non-empty (array|list)', 'array', isFilled],
  ['[a] non-empty object', 'object', isFilled],
  ['[a|an] [valid] [iso] (date|timestamp)', 'string', (value) => readQuantity(value)?.kind === 'date'],
  ['[a] [valid] uuid', 'string', (value) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(String(value))],
];

export const KIND = longest(KINDS.map(([keywords, ...kind]) => constant<Kind>(keywords, kind)));

export const EQUALS: [string, string] = [
  `equals|matches|=|==|===|(should|must) (equal|match)|${IS} [equal to|exactly]`,
  `!=|!==|≠|(does|should|must) not (equal|match)|${IS_NOT} [equal to]`,
];

/** `["a", "b"]`, a variable that holds a list, or `"a", "b" or "c"`. */
const CHOICES: Reader<Operand<Spellings>> = (tokens, at) => {
  const operands: Operand<Spellings>[] = [];
  let end = at;
  for (let read = VALUE(tokens, at); read; read = NEXT_CHOICE(tokens, end)) {
    operands.push(read.value);
    end = read.end;
  }
  const choices: Operand<Spellings> = (variables) => {
    const values = operands.flatMap((operand) => operand(variables));
    return operands.length === 1 ? values.flat() : values;
  };
  return end === at ? undefined : { value: choices, end };
};
const NEXT_CHOICE = after(',|[,] (or|and)', VALUE);

const comparedWith =
  (wanted: boolean) =>
  ({ value }: Present, [earlier = null]: Spellings, ignored: Spellings = []): Determination => {
    const difference = firstDifference(earlier, value, ignored.flat().map(asText));
    return { met: (difference === undefined) === wanted, actual: difference ?? `no change: ${preview(value)}` };
  };

export const EQUALITY_FORMS: Form<Present>[] = [
  ...yesAndNo(EQUALS, VALUE, equals),
  form(shape`is the same as ${VALUE}`, comparedWith(true)),
  form(shape`is the same as ${VALUE} apart from ${VALUE}`, comparedWith(true)),
  form(shape`differs from ${VALUE}`, comparedWith(false)),
  form(shape`differs from ${VALUE} apart from ${VALUE}`, comparedWith(false)),
];

/** What can be said only of a single value, and not of the matches of a plural path. */
export const SINGLE_FORMS: Form<Present>[] = [
  ...yesAndNo([IS, IS_NOT], KIND, isOfKind, qualifierReach),
  fixed(`[${IS}] non-null`, ({ value }: Present) => ({ met: value !== null, actual: previewTyped(value) })),
  ...yesAndNo([`${IS} one of`, `${IS_NOT} one of`], CHOICES, equals),
  form(shape`[is|should be|must be] ${COMPARISON}`, ({ value }: Present, holds) => {
    const amount = numeric(value);
    return amount === undefined ? wrongType(value, 'a number') : { met: holds(amount), actual: previewTyped(value) };
  }),
];

export const STRING_FORM: Form<Present> = map(
  longest(TEXT_FORMS),
  (predicate): Predicate<Present> =>
    ({ value, output }, variables) => {
      const text = typeof value === 'string' ? value : output;
      return text === undefined ? wrongType(value, 'a string') : predicate(text, variables);
    },
);

/** The text of a reply such as `42` or `true`, which is a string as much as it is JSON. */
export function bareText({ value, output }: Place): string | undefined {
  return value !== undefined && ['number', 'boolean'].includes(typeOf(value)) ? output : undefined;
}

export function isOfKind(place: Present, [type, narrowed]: Kind): Determination {
  const { value } = place;
  const actual = previewTyped(value);
  if (type === 'string' && !narrowed && bareText(place) !== undefined)
    return twoReadings(
      actual,
      `The text also reads as JSON. Write "Output is not empty", or "response is a ${typeOf(value)}".`,
    );
  if (!narrowed) return { met: typeOf(value) === type, actual };
  return typeOf(value) === type ? { met: narrowed(value), actual } : misfit(actual);
}

export function equals({ value, output, branches }: Present, spellings: Spellings): Determination {
  const actual = previewTyped(value);
  if (branches && !spellings.some(Array.isArray)) return twoReadings(actual, LIST_OR_EACH.value);
  if (spellings.some((wanted) => deepEqual(value, wanted) || (wanted === output && wanted !== '')))
    return { met: true, actual };
  // Anything may be compared with null alone. Other types that differ show a fault, not a different value.
  const comparable =
    spellings.length > 0 &&
    (spellings.every((wanted) => wanted === null) || spellings.some((wanted) => typeOf(wanted) === typeOf(value)));
  return comparable && !spellings.some((wanted) => readsAlike(value, wanted)) ? { met: false, actual } : misfit(actual);
}
