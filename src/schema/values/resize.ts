import { canonicalJson } from '../../core/digest.js';
import type { Json } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { codePoints } from '../constraints.js';
import type { Shape } from '../types.js';
import { holdsAddress } from './addresses.js';

const FILLERS = ['x', '0', 'A', 'a'];

/** Texts of exactly `length` code points that keep the start of `base`, and never turn its host into another. */
export function resizedTexts(base: string, length: number): string[] {
  if (length < 0 || length > limits.generatedChars + 1) return [];
  // What a variable will expand to has no known length.
  const [known = ''] = base.split('${');
  const [, origin, path = ''] = /^(\w+:\/\/[^/?#]*)\/?(.*)$/s.exec(known) ?? [];
  const [, mailbox, domain] = /^([^@\s]+)(@[^@\s]+)$/.exec(known) ?? [];
  if (origin !== undefined) return around(`${origin}/`, path, '', length);
  if (mailbox !== undefined && domain !== undefined) return around('', mailbox, domain, length);
  return length > 0 && holdsAddress(known) ? [] : around('', known, '', length);
}

/** `base` cut or filled to `length` items. New items differ from the others where the schema lets them. */
export function resizedList(
  shape: Shape,
  base: Json[],
  length: number,
  itemsAt: (index: number) => Iterable<Json>,
): Json[] {
  const list = base.slice(0, length);
  const seen = new Set(list.map(canonicalJson));
  while (list.length < Math.min(length, limits.generatedItems * 10)) {
    const item = firstNew(itemsAt(list.length), seen, shape.uniqueItems ? limits.generatedItems * 10 : 8);
    if (item === undefined) break;
    list.push(item);
    seen.add(canonicalJson(item));
  }
  return list;
}

function firstNew(items: Iterable<Json>, seen: Set<string>, patience: number): Json | undefined {
  let first: Json | undefined;
  let tried = 0;
  for (const item of items) {
    if (!seen.has(canonicalJson(item))) return item;
    first ??= item;
    if (++tried >= patience) break;
  }
  return first;
}

function around(before: string, middle: string, after: string, length: number): string[] {
  const room = length - codePoints(before + after);
  if (room < 0) return [];
  const kept = [...middle].slice(0, room);
  const fillers = kept.length === room ? [''] : [...FILLERS, ...kept.slice(-1)];
  return fillers.map((filler) => before + kept.join('') + filler.repeat(room - kept.length) + after);
}
