import { isObject, type Json } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { blank } from '../merge.js';
import type { Shape } from '../types.js';
import { holdsAddress, holdsRemoteAddress } from './addresses.js';
import { describedExamples } from './implied.js';
import { overriddenNumber } from './numbers.js';
import { isAddress } from './texts.js';

/** The default and the examples of a shape, without those that are empty or not safe to send. */
export function suggestedValues(shape: Shape, name: string): Json[] {
  const numeric = shape.type === 'integer' || shape.type === 'number';
  const described = numeric ? describedExamples(shape).map(tryParseJson) : [];
  return [shape.default, ...shape.examples.slice(0, 20), ...described]
    .filter((value) => value !== undefined)
    .filter((value) => !isEmpty(value) && !holdsAddress(value) && !holdsTemplate(value))
    .filter((value) => !needsOwnValue(shape, name, value));
}

/** The values of an enum, those that are safe to send first. */
export function listedValues(shape: Shape, name: string): Json[] {
  const values = shape.enum ?? [];
  const wanted = overriddenNumber(shape, name);
  const distance = (value: Json) => (wanted !== undefined && typeof value === 'number' ? Math.abs(value - wanted) : 0);
  const rank = (value: Json) => Number(holdsRemoteAddress(value)) * 2 + Number(holdsTemplate(value));
  const ranked = values.map((value) => ({ value, rank: rank(value) }));
  return ranked.sort((a, b) => a.rank - b.rank || distance(a.value) - distance(b.value)).map(({ value }) => value);
}

/** Whether a plan would read part of it as a variable. */
export function holdsTemplate(value: Json): boolean {
  return JSON.stringify(value).includes('${');
}

function isEmpty(value: Json): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A host such as `db` looks like any other word, and a long wait like any other number: only the name tells. */
function needsOwnValue(shape: Shape, name: string, value: Json): boolean {
  const inner = (known: Shape | undefined) => known ?? blank('any');
  if (Array.isArray(value))
    return value.some((item, i) => needsOwnValue(inner(shape.prefixItems?.[i] ?? shape.items), name, item));
  if (isObject(value))
    return Object.entries(value).some(([key, item]) => needsOwnValue(inner(shape.properties.get(key)), key, item));
  if (typeof value === 'string' && !/^\d+$/.test(value))
    return [shape, ...shape.alternatives].some((one) => isAddress(one, name));
  const wanted = overriddenNumber(shape, name);
  return wanted !== undefined && (typeof value === 'number' || typeof value === 'string') && Number(value) > wanted;
}
