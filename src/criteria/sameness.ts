import { deepEqual, field, isObject, type Json } from '../core/json.js';
import { asText, preview } from '../core/json-text.js';
import { formatPath } from '../core/path.js';
import { escapeRegExp } from '../core/text.js';

const CLOCK =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?|\b\d\d?:\d\d:\d\d(\.\d+)?\b|\b1\d{9}(\d{3})?(\.\d+)?\b/g;
/** A moment this near is the clock's, and no value that somebody set. */
const NEAR_MS = 36 * 3_600_000;

/** Text without the moments that are about now. */
function timeless(text: string): string {
  return text.replace(CLOCK, (moment) => {
    const at = /^1\d{9}/.test(moment)
      ? Number(moment) * (moment.replace(/\..*/, '').length > 10 ? 1 : 1000)
      : Date.parse(moment.replace(' ', 'T'));
    return Number.isNaN(at) || Math.abs(at - Date.now()) < NEAR_MS ? '' : moment;
  });
}

/** Where two values first differ, leaving aside the clock and the fields or labels with these names. */
export function firstDifference(
  a: Json | undefined,
  b: Json | undefined,
  ignored: readonly string[],
  path: (string | number)[] = [],
): string | undefined {
  if (isObject(a) && isObject(b)) {
    const names = [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((name) => !ignored.includes(name));
    return names.map((name) => firstDifference(field(a, name), field(b, name), ignored, [...path, name])).find(Boolean);
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.map((item, i) => firstDifference(item, b[i], ignored, [...path, i])).find(Boolean);
  const plain = (value: Json | undefined) =>
    ignored.reduce(
      (text, label) => text.replace(new RegExp(`${escapeRegExp(label)}\\W{1,6}[^\\n,;|]*`, 'g'), ''),
      timeless(asText(value ?? null)),
    );
  if (deepEqual(a, b) || (typeof a === typeof b && typeof a !== 'object' && plain(a) === plain(b))) return undefined;
  const [was, now] = typeof a === 'string' && typeof b === 'string' ? differingLines(a, b) : [a ?? null, b ?? null];
  return `${formatPath('', path) || 'it'} was ${preview(was, 120)} and is ${preview(now, 120)}`;
}

/** The field that a {@link firstDifference} names, unless it is in a list. */
export const placeOfDifference = (difference: string) => /^([\w.]+) was /.exec(difference)?.[1];

function differingLines(a: string, b: string): [string, string] {
  const [before, after] = [a.split('\n'), b.split('\n')];
  const at = Math.max(
    0,
    [...before, ''].findIndex((line, i) => timeless(line) !== timeless(after[i] ?? '')),
  );
  return [before[at] ?? '', after[at] ?? ''];
}

export const isSame = (a: Json, b: Json, ignored: readonly string[]) => firstDifference(a, b, ignored) === undefined;
