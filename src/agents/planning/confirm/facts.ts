import { TEXT } from '../../../contract/notation.js';
import { type Json, type JsonNode, nodesOf } from '../../../core/json.js';
import { formatPath } from '../../../core/path.js';
import { labelledNumbers } from '../../../criteria/sums/labelled.js';

/** The `Label: value` pairs of prose, and the rows of a table with two columns. */
export function pairsIn(text: string): Map<string, string> {
  const pair =
    /(\p{L}[\p{L}_]*(?: \p{L}+)?)["*_]{0,2}(?:[:=]|(?<=^\| ?[*_]{0,2}[\p{L}_ ]+[*_]{0,2}) \|)[ "*_`]{0,4}([^\s"*`,;|)\]](?:[^\n"*`,;|()\]·]*[^\s"*`,;|()\]·.])?)/gmu;
  return new Map([...text.slice(0, 20_000).matchAll(pair)].map(([, label = '', value = '']) => [label, value]));
}

/** A record's plain values by where they are, for telling what a call has changed. */
export function factsOf(record: Json = null): Map<string, Json> {
  if (typeof record === 'string') return new Map([...pairsIn(record), [TEXT, record]]);
  return new Map(
    nodesOf(record).flatMap(({ path, value }) =>
      typeof value !== 'object' || value === null ? [[formatPath('', path), value] as const] : [],
    ),
  );
}

/** Whether one short word of a record has become another, as when an order is shipped with a tracking number. */
export function isStateChange(before: Json | undefined, after: Json | undefined): boolean {
  const now = factsOf(after);
  return [...factsOf(before)].some(([where, was]) => hasMoved(was, now.get(where)));
}

export const hasMoved = (was: Json | undefined, now: Json | undefined) =>
  isStateLike(was) && isStateLike(now) && now !== was;

export const isStateLike = (value: Json | undefined) =>
  typeof value === 'boolean' || (typeof value === 'string' && /^\p{L}[\p{L}_ -]{0,24}$/u.test(value));

const isPlain = (path: JsonNode['path']) => path.length <= 3 && path.every((step) => /^[A-Za-z_]\w*$/.test(`${step}`));

/** A record's amounts by where they are: no keys, and what is in its lists only if asked. Money may be sent as text. */
export function numbersOf(record: Json | undefined, inLists = false): Map<string, number> {
  const nodes =
    typeof record === 'string'
      ? [...labelledNumbers(record)].map(([label, number]) => ({ path: [label], value: Number(number) }))
      : nodesOf(record ?? null).filter(
          ({ path }) => path.length > 0 && isPlain(inLists ? path.filter((step) => typeof step === 'string') : path),
        );
  const amounts = nodes.filter(
    ({ path, value }) =>
      (typeof value === 'number' ? value < 1e9 : typeof value === 'string' && /^-?\d+\.\d\d+$/.test(value)) &&
      !/(^|_| )(id|nr|no|n[uú]m+(b?er|ero))$|(Id|No)$/.test(String(path.at(-1))),
  );
  return new Map(amounts.map(({ path, value }) => [formatPath('', path), Number(value)]));
}

/** A record's lists by where they are, each as the amounts of its items. */
export function listsOf(record: Json): Map<string, Map<string, number>[]> {
  return new Map(
    nodesOf(record).flatMap(({ path, value }) =>
      Array.isArray(value) && path.length > 0 && isPlain(path)
        ? [[formatPath('', path), value.map((item) => numbersOf(typeof item === 'string' ? null : item))] as const]
        : [],
    ),
  );
}

export const isClose = (a: number | undefined, b: number | undefined, slack = 1e-6) =>
  a !== undefined && b !== undefined && Math.abs(a - b) <= slack;
