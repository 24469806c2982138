import { isObject, type Json, type JsonObject } from '../../../core/json.js';
import type { Location } from '../../../core/problems.js';
import { escapeRegExp } from '../../../core/text.js';

const MOST_NODES = 20_000;

/** A value inside a reply. */
export interface Found {
  path: Location;
  value: Json;
  /** The object that holds it, directly or in a list of plain values. */
  owner?: JsonObject;
  /** The nearest key above it. */
  key: string;
}

/** Every value in a reply, the shallowest first. */
export function outline(root: Json): Found[] {
  const found: Found[] = [{ path: [], value: root, key: '' }];
  for (const { path, value, owner, key } of found) {
    if (found.length > MOST_NODES) break;
    if (Array.isArray(value))
      for (const [i, item] of value.entries()) found.push({ path: [...path, i], value: item, owner, key });
    else if (isObject(value))
      for (const [name, item] of Object.entries(value))
        found.push({ path: [...path, name], value: item, owner: value, key: name });
  }
  return found;
}

/** The reply's main list: the shallowest that holds records, else any. */
export function mainList(root: Json): (Found & { value: Json[] }) | undefined {
  const lists = outline(root).filter(
    (node): node is Found & { value: Json[] } =>
      Array.isArray(node.value) && node.path.every((key) => typeof key === 'string'),
  );
  return lists.find(({ value }) => value.some(isObject)) ?? lists[0];
}

/** A pattern for tokens of the same form as this id. */
export function tokenPattern(token: string): string {
  if (/^\d+$/.test(token)) return '\\d+';
  const [, prefix] = /^([A-Za-z]+[-_:])[\w-]+$/.exec(token) ?? [];
  return prefix && !/^[a-f]+-$/.test(prefix) ? `${escapeRegExp(prefix)}[\\w-]+` : '\\w[\\w-]*';
}

/** Literal text as a pattern, with its numbers left open. */
export const loosely = (text: string) =>
  escapeRegExp(text).replace(/\d+/g, '\\d+').replaceAll('\n', '\\n').replaceAll('${', '$${');
