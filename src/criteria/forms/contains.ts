import { deepEqual, field, isObject, type Json, textsIn, typeOf } from '../../core/json.js';
import { asText, preview, previewTyped, tryParseJson } from '../../core/json-text.js';
import { combine, type Determination, misfit, twoReadings, verb } from '../form.js';
import type { Ambiguity } from '../grammar.js';
import type { Spellings } from '../operands.js';
import { LIST_OR_EACH } from '../plural.js';
import { decodings } from '../search/escapes.js';
import type { Present } from '../search/locate.js';
import { isBlank, readsAlike } from '../search/look-alikes.js';
import { hasToken, startsWord } from '../search/mentions.js';
import type { Token } from '../tokens.js';
import { containsText } from './text.js';

export const CONTAINS = verb('(contain|include)', 'contains|includes');

const ITEM_OR_TEXT =
  'No item is that text, but one holds it. For a whole item, put it in brackets: ["x"]. For a part, start the sentence with "Each item in" or with "Output".';

/** Whether a string holds a text, a list has an item, or an object has fields. */
export function contains(place: Present, spellings: Spellings): Determination {
  const { value, output, branches } = place;
  const [first = null] = spellings;
  const text = spellings.find((wanted) => typeof wanted === 'string');
  if (typeof value === 'string' && text !== undefined) return containsText(value, text);
  const items = Array.isArray(value) ? value : isObject(value) && spellings.some(isObject) ? [value] : undefined;
  const determination = items && hasItem(items, spellings, previewTyped(value));
  if (determination?.met) return determination;
  if (determination?.misfit && branches && items?.some(Array.isArray)) return inEveryList(items, spellings);
  if (determination?.misfit && items && Array.isArray(first) && first.length > 0) return hasAll(items, first);
  if (determination && !determination.misfit)
    return text === undefined ? determination : (insideItems(place, text) ?? determination);
  // Of a whole reply that is no list of such values, people mean its text: `Response contains "saved"`.
  const holdsRecords = isObject(value) || items?.some((item) => isObject(item) || Array.isArray(item));
  if (output !== undefined && text !== undefined && holdsRecords) return inReply(value, output, text);
  const searched = typeof value === 'string' ? value : isObject(value) ? output : undefined;
  if (searched !== undefined && typeOf(first) === 'number' && hasToken(searched, asText(first), 'value'))
    return twoReadings(previewTyped(value), 'The number is there only as text. To look for text, put it in quotes.');
  return determination ?? nothingLike(previewTyped(value), first);
}

/** Of a whole response, `contains "success"` may ask for a field, an item or a word. */
export function nameOrText(words: readonly Token[]): Ambiguity | undefined {
  const last = words.at(-1);
  const isContains = /^(contain|include)s?$/.test(words.at(-2)?.word ?? '');
  if (!isContains || !last?.quoted || !/^[a-z]\w*$/.test(last.text ?? '')) return undefined;
  const advice = `For text, start the sentence with "Output". For a field, write: has a ${last.source} field. For an item of a list, write [${last.source}].`;
  return { advice, always: false };
}

function hasItem(items: Json[], spellings: Spellings, actual: string): Determination {
  const some = (same: Same) => items.some((item) => spellings.some((wanted) => fits(item, wanted, same)));
  if (some(deepEqual)) return { met: true, actual };
  if (items.length > 0 && !some(sameType)) return nothingLike(actual, spellings[0] ?? null);
  if (!some(nearly)) return { met: false, actual };
  const advice = 'An item differs only in a type, or in having more in a list. Write it as it is, or use a path to it.';
  return { met: false, actual, nearMiss: advice };
}

/** A list stands for its items, unless the items that it is looked for in are lists too. */
function hasAll(items: Json[], wanted: Json[]): Determination {
  const actual = previewTyped(items);
  const determinations = wanted.map((item) => hasItem(items, [item], actual));
  if (determinations.every(({ met }) => met) || !determinations.some(({ met }) => met))
    return determinations.find(({ misfit, nearMiss }) => misfit || nearMiss) ?? combine(determinations);
  const advice = 'It has some of them. Write "does not contain A or B" for none, or deny each in turn for not all.';
  return { met: false, actual, nearMiss: advice };
}

/** The matches of a plural path are lists, and the operand is like their items. */
function inEveryList(lists: Json[], spellings: Spellings): Determination {
  const label = '';
  const inAny = contains({ label, value: lists.flat() }, spellings);
  if (!inAny.met || lists.every((value) => contains({ label, value }, spellings).met)) return inAny;
  const advice = 'Only some of the lists have it. Start the sentence with "Each", or end the path with [*] for any.';
  return twoReadings(previewTyped(lists), advice);
}

/** What it means that no item is `text`, if one holds it. Part of a number is no sign: `n1` is not in `n12`. */
function insideItems({ value, output, branches }: Present, text: string): Determination | undefined {
  const texts = textsIn(value).flatMap((item) => [item, ...decodings(item)]);
  const actual = previewTyped(value);
  const advice = branches ? LIST_OR_EACH.text : ITEM_OR_TEXT;
  // A list that a field holds is mostly one of names. The matches of a path, and a whole reply, are as often prose.
  const mayBeProse = branches !== undefined || output !== undefined;
  const holds = (kind: 'value' | 'part') => text !== '' && texts.some((item) => hasToken(item, text, kind));
  if (mayBeProse && holds('value')) return twoReadings(actual, advice);
  return holds(mayBeProse ? 'part' : 'value') ? { met: false, actual, nearMiss: advice } : undefined;
}

function inReply(value: Json, output: string, text: string): Determination {
  const determination = containsText(`${output}\n${asText(value)}`, text);
  const prose = tryParseJson(output) === undefined ? output : '';
  const rest = withoutDenials(value, text);
  if (!determination.met || deepEqual(rest, value) || containsText(`${prose}\n${asText(rest)}`, text).met)
    return determination;
  const advice = `${preview(text)} is only in the name of a field, which does not affirm it. Test that field's value, or write "has a ${preview(text)} field", or start with "Output".`;
  return twoReadings(previewTyped(value), advice);
}

/** `{"success": false}` and `{"error_count": 0}` hold a word in order to deny it, and `token` holds `ok` by chance. */
function withoutDenials(value: Json, text: string): Json {
  if (Array.isArray(value)) return value.map((item) => withoutDenials(item, text));
  if (!isObject(value)) return value;
  const denies = (key: string, item: Json) =>
    key.includes(text) &&
    (item === false || item === null || !startsWord(key, text) || (key !== text && (item === 0 || isBlank(item))));
  const kept = Object.entries(value).filter(([key, item]) => !denies(key, item));
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutDenials(item, text)]));
}

const nothingLike = (actual: string, wanted: Json) =>
  misfit(`${actual}, which holds nothing like ${previewTyped(wanted)}`);

type Same = (item: Json, wanted: Json) => boolean;

const sameType: Same = (item, wanted) => wanted === null || typeOf(item) === typeOf(wanted);

const nearly: Same = (item, wanted) =>
  Array.isArray(item) && Array.isArray(wanted)
    ? wanted.length > 0 && wanted.every((part) => item.some((own) => fits(own, part, nearly)))
    : item === wanted || readsAlike(item, wanted);

/** An object stands for any that has at least its fields, at every depth. */
function fits(item: Json, wanted: Json, same: Same): boolean {
  if (!isObject(wanted)) return same(item, wanted);
  return (
    isObject(item) &&
    Object.entries(wanted).every(([key, value]) => {
      const own = field(item, key);
      return own !== undefined && (isObject(value) && !isBlank(value) ? fits(own, value, same) : same(own, value));
    })
  );
}
