import {
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parseDocument,
  type ScalarTag,
  stringify,
  type Tags,
  type ToStringOptions,
  visit,
} from 'yaml';
import { deepEqual, field, isBigInteger, isObject, type Json } from '../json.js';
import { hasLogCommand } from '../log-commands.js';
import { hide, show } from './document.js';
import { PARSING } from './yaml-tree.js';

/** How values are written. `compat` quotes what an older YAML reader would take for a date or a boolean. */
export const WRITING = {
  lineWidth: 0,
  aliasDuplicateObjects: false,
  compat: 'yaml-1.1',
  blockQuote: false,
  doubleQuotedAsJSON: true,
  customTags: (tags: Tags): Tags => tags.map((tag) => (isText(tag) ? quotingLogCommands(tag) : tag)),
} as const;

const isText = (tag: Tags[number]): tag is ScalarTag => typeof tag === 'object' && tag.tag === 'tag:yaml.org,2002:str';

/** Printing escapes what a CI runner would obey, and only double quotes allow an escape. */
function quotingLogCommands(tag: ScalarTag): ScalarTag {
  return {
    ...tag,
    stringify(item, ...rest) {
      if (hasLogCommand(String(item.value))) item.type = 'QUOTE_DOUBLE';
      return tag.stringify?.(item, ...rest) ?? '';
    },
  };
}

export const exactIntegers = (_key: unknown, value: unknown) => (isBigInteger(value) ? BigInt(value.$bigint) : value);

export const toYaml = (value: unknown) => stringify(value, exactIntegers, WRITING);

interface Style extends ToStringOptions {
  /** New lists and maps of short values take one line. */
  isTerse?: boolean;
}

/** YAML text with the difference between `before` and `after` applied, and its comments and layout kept. */
export function editDocument(text: string, before: Json, after: Json, { isTerse, ...layout }: Style = {}): string {
  const document = parseDocument(hide(text), { ...PARSING, intAsBigInt: true, compat: WRITING.compat });
  patch(document, document.contents, before, after);
  if (isTerse)
    visit(document, {
      Collection(_key, node, path) {
        const isFlat = node.items.every((item) => isScalar(isPair(item) ? item.value : item));
        if (!node.range && isFlat && String(node).length < 110 && path.length > 3) node.flow = true;
      },
    });
  return show(document.toString({ ...WRITING, ...layout }));
}

/** Items of a list are the same item when they have the same id or name. */
const identity = (item: Json | undefined) => field(item, 'id') ?? field(item, 'name') ?? callIn(item);
const callIn = (item: Json | undefined) =>
  field(item, 'tool') && ['tool', 'action', 'query'].map((key) => field(item, key)).join();

/** Returns false when the node cannot be changed in place and has to be replaced. */
function patch(document: Document, node: unknown, before: Json | undefined, after: Json): boolean {
  const create = (value: Json) => document.createNode(value, exactIntegers, WRITING);
  if (deepEqual(before, after)) return true;
  if (isMap(node) && isObject(before) && isObject(after)) {
    for (const key of Object.keys(before)) if (!Object.hasOwn(after, key)) node.delete(key);
    for (const [key, value] of Object.entries(after)) {
      const old: unknown = node.get(key, true);
      if (patch(document, old, field(before, key), value)) continue;
      const made = create(value);
      const { comment, commentBefore } = isNode(old) ? old : made;
      // After a block, a comment would stand under its last line.
      const comments = isScalar(made) ? { comment, commentBefore } : { commentBefore: commentBefore ?? comment };
      node.set(key, Object.assign(made, comments));
    }
    return true;
  }
  if (!isSeq(node) || !Array.isArray(before) || !Array.isArray(after) || before.length === 0 || !after.every(identity))
    return false;
  const places = new Map(before.map((item, i) => [identity(item), i]));
  node.items = after.map((item) => {
    const at = places.get(identity(item)) ?? -1;
    if (at !== -1 && patch(document, node.items[at], before[at], item)) return node.items[at];
    return Object.assign(create(item), { spaceBefore: field(item, 'id') !== undefined && !node.flow });
  });
  return true;
}

/** YAML text with more items in the list under a key of its root. A block list is added to, and nothing else is rewritten. */
export function appendItems(text: string, key: string, items: Json[]): string {
  const document = parseDocument(hide(text), { ...PARSING, intAsBigInt: true });
  const list = document.get(key, true);
  const written = (indent: string) =>
    toYaml(items)
      .replace(/^(?=.)/gm, indent)
      .replaceAll(`\n${indent}- `, `\n\n${indent}- `);
  const ended = (start: string) => (start === '' || start.endsWith('\n') ? start : `${start}\n`);
  if (list === undefined) return `${ended(text)}${key}:\n${written('  ')}`;
  if (isSeq(list) && !list.flow && list.range) {
    const [start, end] = list.range;
    const cut = text[end - 1] === '\n' ? end : text.indexOf('\n', end) + 1 || text.length;
    const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
    return `${ended(text.slice(0, cut))}\n${written(indent)}${text.slice(cut)}`;
  }
  const block = isSeq(list) ? Object.assign(list, { flow: false }) : document.createNode([]);
  if (!isSeq(list)) document.set(key, Object.assign(block, { commentBefore: isNode(list) ? list.comment : undefined }));
  for (const item of items) block.add(document.createNode(item, exactIntegers, WRITING) as never);
  return show(document.toString(WRITING));
}
