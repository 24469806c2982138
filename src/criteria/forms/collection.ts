import { isObject, type Json } from '../../core/json.js';
import { preview, previewTyped } from '../../core/json-text.js';
import { count } from '../../core/text.js';
import {
  type Determination,
  type Form,
  fixed,
  form,
  IS,
  IS_NOT,
  not,
  twoReadings,
  wrongType,
  yesAndNo,
} from '../form.js';
import { shape } from '../grammar.js';
import { AMOUNT, type Range, VALUE } from '../operands.js';
import { LIST_OR_EACH } from '../plural.js';
import type { Present } from '../search/locate.js';
import { isBlank } from '../search/look-alikes.js';
import { CONTAINS, contains } from './contains.js';
import { ORDER_FORMS } from './order.js';

/** What can be said of a list, and of a string or an object where that makes sense. */
export const COLLECTION_FORMS: Form<Present>[] = [
  ...yesAndNo(CONTAINS, VALUE, contains),
  ...ORDER_FORMS,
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

export function hasItems(value: Json, allowed: Range): Determination {
  if (!Array.isArray(value)) return wrongType(value, 'a list');
  return { met: allowed(value.length), actual: `${count(value.length, 'item')}: ${preview(value)}` };
}

function hasCharacters(value: Json, allowed: Range): Determination {
  if (typeof value !== 'string') return wrongType(value, 'a string');
  const { length } = [...value];
  return { met: allowed(length), actual: `${count(length, 'character')}: ${preview(value)}` };
}

function isEmpty({ value, branches = [] }: Present): Determination {
  const actual = previewTyped(value);
  if (typeof value !== 'string' && !Array.isArray(value) && !isObject(value))
    return wrongType(value, 'a list, a string or an object');
  if (isBlank(value)) return { met: true, actual };
  const hasGap = branches.some((branch) => branch.absence?.kind !== 'empty' && isBlank(branch.value ?? null));
  return hasGap ? twoReadings(actual, LIST_OR_EACH.emptiness) : { met: false, actual };
}

function isNullOrEmpty(place: Present): Determination {
  return place.value === null ? { met: true, actual: 'null' } : isEmpty(place);
}
