import type { Json, JsonNode } from '../../../core/json.js';
import { nodesOf } from '../../../core/json.js';
import { formatPath } from '../../../core/path.js';
import { labelledNumbers } from '../../../criteria/sums/labelled.js';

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
