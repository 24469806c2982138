import { deepEqual, field, isObject, type Json, typeOf } from '../../core/json.js';
import { asText, preview, previewTyped } from '../../core/json-text.js';
import { count } from '../../core/text.js';
import { type Finding, type Form, fixed, form, IS, IS_NOT, misfit, not, verb, yesAndNo } from '../form.js';
import { shape } from '../grammar.js';
import { AMOUNT, type Range, type Spellings, VALUE } from '../operands.js';
import { containsText } from './text.js';
import { type Present, wrongType } from './value.js';

export const CONTAINS = verb('(contain|include)', 'contains|includes');

/** What can be said of a list, and of a string or an object where that makes sense. */
export const COLLECTION_FORMS: Form<Present>[] = [
  ...yesAndNo(CONTAINS, VALUE, contains),
  fixed(`${IS} empty`, isEmpty),
  fixed(`${IS_NOT} empty|${IS} non-empty`, (place: Present) => not(isEmpty(place))),
  fixed(`${IS} (null or empty|empty or null)`, isNullOrEmpty),
  fixed(`${IS_NOT} (null or empty|empty or null)`, (place: Present) => not(isNullOrEmpty(place))),
  form(shape`((has|have) [a] length [of]|length [is|equals]) ${AMOUNT}`, ({ value }: Present, allowed) =>
    typeof value === 'string' ? hasCharacters(value, allowed) : hasItems(value, allowed),
  ),
  form(shape`(has|have|contains) ${AMOUNT} (item[s]|element[s]|entry|entries)`, ({ value }: Present, allowed) =>
    hasItems(value, allowed),
  ),
  fixed('(has|have|contains) no (items|elements|entries)', ({ value }: Present) =>
    hasItems(value, (items) => items === 0),
  ),
  form(shape`(has|have) ${AMOUNT} character[s]`, ({ value }: Present, allowed) => hasCharacters(value, allowed)),
];

export function hasItems(value: Json, allowed: Range): Finding {
  if (!Array.isArray(value)) return wrongType(value, 'a list');
  return { met: allowed(value.length), actual: `${count(value.length, 'item')}: ${preview(value)}` };
}

function hasCharacters(value: Json, allowed: Range): Finding {
  if (typeof value !== 'string') return wrongType(value, 'a string');
  const { length } = [...value];
  return { met: allowed(length), actual: `${count(length, 'character')}: ${preview(value)}` };
}

function isEmpty({ value }: Present): Finding {
  const actual = previewTyped(value);
  if (typeof value === 'string' || Array.isArray(value)) return { met: value.length === 0, actual };
  return isObject(value) ? { met: deepEqual(value, {}), actual } : wrongType(value, 'a list, a string or an object');
}

function isNullOrEmpty(place: Present): Finding {
  return place.value === null ? { met: true, actual: 'null' } : isEmpty(place);
}

function contains({ value, output }: Present, spellings: Spellings): Finding {
  const text = spellings.find((wanted) => typeof wanted === 'string');
  if (typeof value === 'string' && text !== undefined) return containsText(value, text);
  const items = Array.isArray(value) ? value : isObject(value) && spellings.some(isObject) ? [value] : undefined;
  const some = (same: Same) => items?.some((item) => spellings.some((wanted) => fits(item, wanted, same)));
  const actual = previewTyped(value);
  if (some(deepEqual)) return { met: true, actual };
  if (items?.length === 0 || some(sameType)) return { met: false, actual };
  // Of a whole reply that is no list of such values, people mean its text: `Response contains "saved"`.
  const holdsRecords = isObject(value) || items?.every(isObject);
  if (output !== undefined && text !== undefined && holdsRecords)
    return containsText(`${output}\n${asText(value)}`, text);
  return misfit(`${actual}, which holds nothing like ${previewTyped(spellings[0] ?? null)}`);
}

type Same = (item: Json, wanted: Json) => boolean;

const sameType: Same = (item, wanted) => wanted === null || typeOf(item) === typeOf(wanted);

/** An object stands for any item that has at least its fields. */
function fits(item: Json, wanted: Json, same: Same): boolean {
  if (!isObject(wanted)) return same(item, wanted);
  return (
    isObject(item) &&
    Object.entries(wanted).every(([key, value]) => {
      const own = field(item, key);
      return own !== undefined && same(own, value);
    })
  );
}
