import { isAlias, isMap, isNode, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import { isObject, type Json } from './json.js';
import { limits } from './limits.js';

export type Complain = (offset: number, message: string, suggestion: string) => void;

/** The keys whose lists hold sentences. */
export type TextLists = readonly string[];

interface Reading {
  source: string;
  textLists: TextLists;
  restore: (text: string) => string;
  complain: Complain;
}

/**
 * The JSON value of a YAML tree. Unlike `toJS`, it keeps big integers, refuses numbers that would not be sent as they
 * were typed, and bounds aliases by what they expand to rather than by how often they are used.
 */
export function toJson(root: unknown, reading: Reading): Json | undefined {
  const { source, textLists, restore, complain } = reading;
  const anchors = new Map<string, { value: Json; size: number }>();
  let size = 0;
  let overLimit = false;

  function read(node: unknown, depth: number, isText = false): Json {
    if (!isNode(node) || overLimit) return null;
    const [offset = 0] = node.range ?? [];
    const before = size++;
    if (depth > limits.nesting || size > limits.documentValues) {
      overLimit = true;
      const excess =
        depth > limits.nesting ? `nests more than ${limits.nesting} levels deep` : 'expands to too many values';
      complain(offset, `The document ${excess}.`, 'Make it smaller, or use fewer aliases of aliases.');
      return null;
    }
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor)
        complain(offset, `No anchor &${node.source} ends before this alias.`, 'Define it first, or quote the text.');
      size += anchor?.size ?? 0;
      return anchor?.value ?? null;
    }
    let value: Json = null;
    if (isSeq(node)) value = node.items.map((item) => (isText && sentence(item)) || read(item, depth + 1));
    else if (isMap(node)) value = readMap(node, depth);
    else if (isScalar(node)) value = (isText && sentence(node)) || readScalar(node, offset);
    if (node.anchor) anchors.set(node.anchor, { value, size: size - before });
    return value;
  }

  function readMap(map: YAMLMap, depth: number): Json {
    const merged: [string, Json][] = [];
    const own: [string, Json][] = [];
    for (const pair of map.items) {
      if (!isScalar(pair.key)) {
        complain(map.range?.[0] ?? 0, 'A key must be plain text.', "If this is text, put it in quotes: 'like this'.");
        continue;
      }
      const key = restore(typeof pair.key.value === 'string' ? pair.key.value : String(pair.key.source));
      const value = read(pair.value, depth + 1, textLists.includes(key));
      if (key !== '<<' || pair.key.type !== 'PLAIN') own.push([key, value]);
      else merged.push(...[value].flat().filter(isObject).reverse().flatMap(Object.entries));
    }
    return Object.fromEntries([...merged, ...own]);
  }

  function readScalar({ value, source: typed = '' }: Scalar, offset: number): Json {
    if (typeof value === 'string') return restore(value);
    if (typeof value !== 'number') return typeof value === 'boolean' || value === null ? value : typed;
    if (/^[-+]?0\d/.test(typed) || !Number.isFinite(value)) {
      const read = Number.isFinite(value) ? `would be read as the number ${value}` : 'is not a JSON number';
      complain(offset, `${typed} ${read}.`, `Write "${typed}" for text, or a plain number.`);
    }
    return /^[-+]?[1-9]\d+$/.test(typed) && !Number.isSafeInteger(value) ? { $bigint: typed.replace('+', '') } : value;
  }

  /** An unquoted sentence that YAML cut at the `: ` or ` #` inside its quotation. */
  function sentence(node: unknown): string | undefined {
    const first = isMap(node) && !node.flow && node.items.length === 1 ? node.items[0]?.key : node;
    if (!isScalar(first) || first.type !== 'PLAIN' || typeof first.value !== 'string' || !first.range) return undefined;
    if (first.value.split('"').length % 2 === 1) return undefined;
    const end = source.indexOf('\n', first.range[0]);
    const line = source.slice(first.range[0], end === -1 ? undefined : end);
    if (line.length <= first.value.length || (first === node && !/^\s+#/.test(line.slice(first.value.length))))
      return undefined;
    return restore(line.replace(/\s+#[^"]*$/, '').trim());
  }

  const value = read(root, 0);
  return overLimit ? undefined : value;
}
