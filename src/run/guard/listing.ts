import { entriesOf } from '../../core/fields.js';
import type { Json, JsonObject } from '../../core/json.js';
import { field, isObject, typeOf } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { groupBy } from '../../core/lists.js';
import { escapeRegExp, folded } from '../../core/text.js';
import type { Reply } from '../../mcp/reply.js';

/** One record, or one line, of a reply that lists records. */
export interface Entry {
  text: string;
  /** Absent in prose. */
  key?: Json;
  fields?: JsonObject;
}

/** What a list showed. */
export interface RecordList {
  entries: Entry[];
  /** The field that holds each entry's key, if one is named like the key. */
  keyField?: string;
  /** The first field that tells the entries apart, which is taken for the key when none is named so. */
  firstField?: string;
}

/** Reads a listing by its form alone. `names` are those that the key's field may have, the likeliest first. */
export function readRecords({ response, text }: Reply, names: readonly string[]): RecordList {
  if (typeof response === 'string') return { entries: blocksOf(text).map((block) => ({ text: block })) };
  const items = itemsOf(response);
  const records = items.flatMap(({ value }) => (isObject(value) ? [value] : []));
  const fields = [...new Set(records.flatMap(Object.keys))];
  const [keyField] = names.flatMap((name) => fields.find((own) => folded(own) === folded(name)) ?? []);
  const firstField = fields.find((name) => {
    const values = records.map((record) => field(record, name) ?? null);
    return values.every(isScalar) && new Set(values.map(asText)).size === values.length;
  });
  const entries = items.map(({ name, value }): Entry => {
    if (!isObject(value)) return { key: name ?? value, text: `${name ?? ''} ${asText(value)}` };
    const key = field(value, keyField ?? '') ?? name ?? field(value, firstField ?? '');
    return { key, fields: value, text: `${name ?? ''} ${asText(value)}` };
  });
  return { entries, keyField, firstField };
}

/**
 * The entries that may be the record with this key. There are several only when the listing leaves that open. A key that
 * `isShared` is also its parent's, so in prose no label says which of the two a number is.
 */
export function entriesFor({ entries, keyField }: RecordList, key: Json, isShared = false): Entry[] {
  const wanted = asText(key);
  const standsAfter = (before: RegExp) => (entry: Entry) => {
    const pieces = entry.key === undefined ? entry.text.toLowerCase().split(wanted.toLowerCase()) : [];
    const lead = (i: number) => pieces.slice(0, i + 1).join(wanted);
    return pieces.slice(1).some((rest, i) => !/^[\p{L}\p{N}_-]/u.test(rest) && before.test(lead(i).slice(-40)));
  };
  const tests: ((entry: Entry) => boolean)[] = [
    (entry) => entry.key !== undefined && asText(entry.key) === wanted,
    ({ fields }) => !keyField && Object.values(fields ?? {}).some((value) => asText(value) === wanted),
    ...[/(?:\bid\W{1,4}|#)$/, /^\W*$/, /(?<![\p{L}\p{N}_-])$/u].slice(isShared ? -1 : 0).map(standsAfter),
  ];
  for (const test of tests) if (entries.some(test)) return entries.filter(test);
  return [];
}

/** The values in an entry that could be its key, the likeliest first. */
export function keysIn({ keyField }: RecordList, { key, fields, text }: Entry): Json[] {
  if (key !== undefined) return keyField ? [key] : [key, ...Object.values(fields ?? {}).filter(isScalar)];
  const labelled = [...text.matchAll(/(?:\bid\W{1,4}|#)([\w-]+)/gi)].map(([, token = '']) => token);
  return [...labelled, ...(text.match(/[\w./-]*\d[\w./-]*(?<!\.)/g) ?? [])];
}

/** Whether prose calls this value an id. */
export function isLabelled({ key, text }: Entry, value: Json): boolean {
  return key === undefined && new RegExp(`(?:\\bid\\W{1,4}|#)${escapeRegExp(asText(value))}\\b`, 'i').test(text);
}

/** The names of a record's fields, at any depth, or the labels of one in prose. */
export function fieldsIn(value: Json): string[] {
  if (typeof value === 'string')
    return [...value.matchAll(/(\p{L}[\p{L}_-]*(?: \p{L}+)?)\W{0,2}[:=]/gu)].flatMap(([, label = '']) => [
      label,
      ...label.split(' '),
    ]);
  if (Array.isArray(value)) return value.flatMap((item) => (typeof item === 'string' ? [] : fieldsIn(item)));
  return entriesOf(value).flatMap(([name, item]) => [name, ...fieldsIn([item])]);
}

/** A text without its numbers, which clocks and counters change. */
export const withoutNumbers = (text: string) => text.replace(/\d+([.,]\d+)*/g, '0');

const isScalar = (value: Json) => typeof value === 'string' || typeOf(value) === 'number';

/** The items of the outermost lists. With no list, the members of a mapping from keys to records. */
function itemsOf(root: Json): { name?: string; value: Json }[] {
  const listsIn = (value: Json): Json[][] =>
    Array.isArray(value) ? [value] : Object.values(isObject(value) ? value : {}).flatMap(listsIn);
  const mapping = mappingIn(root);
  if (mapping) return Object.entries(mapping).map(([name, value]) => ({ name, value }));
  return listsIn(root).flatMap((list) => list.map((value) => ({ value })));
}

function mappingIn(value: Json): JsonObject | undefined {
  const members = Object.values(isObject(value) ? value : {});
  if (!isObject(value) || members.some(Array.isArray)) return undefined;
  const records = members.filter(isObject);
  const alike =
    records.length > 1 &&
    records.length === members.length &&
    records.every((record) => Object.keys(record)[0] === Object.keys(records[0] ?? {})[0]);
  if (alike) return value;
  const [only, other] = records;
  if (!only || other) return undefined;
  const inner = Object.values(only);
  return inner.every(isObject) && !mappingIn(only) ? only : mappingIn(only);
}

/** Prose in pieces of one record each: a new one starts at a blank line, or at a line that starts as an earlier one did. */
function blocksOf(text: string): string[] {
  const opening = (line: string) =>
    /^\s*[^\p{L}\p{N}]*[\p{L}\p{N}_-]*/u
      .exec(line)?.[0]
      .replace(/[\p{L}_-]*\d[\w-]*/u, '0')
      .replace(/(?<=^\s*[-*•] ).*/, '');
  return text.split(/\n\s*\n/).flatMap((paragraph) => {
    const lines = paragraph.split('\n').filter((line) => line.trim() !== '');
    const openings = groupBy(lines, opening);
    const start = [...openings].find(([, same]) => same.length > 1)?.[0];
    // A heading with a number, as in "### Comment 7", has the plain text under it.
    const isHeaded =
      /^#+ .*\d/.test(lines[0] ?? '') && !lines.slice(1).some((line) => /^\W|#\d|\bid\b/i.test(line.trim()));
    const continues = (line: string) =>
      start === undefined
        ? isHeaded || /^\s|^\W*\p{L}[\p{L} ]*\W{0,2}: /u.test(line)
        : opening(line) !== start && /^\s|: /.test(line);
    const blocks: string[] = [];
    for (const line of lines) blocks.push(blocks.length > 0 && continues(line) ? `${blocks.pop()}\n${line}` : line);
    return blocks;
  });
}
