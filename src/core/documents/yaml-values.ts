import { isAlias, isMap, isNode, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import { isObject, type Json } from '../json.js';
import { limits } from '../limits.js';
import { count, oneLine } from '../text.js';
import type { Location, Problem } from './problems.js';

export type Complain = (offset: number, message: string, suggestion: string, severity?: Problem['severity']) => void;

/** The keys whose lists hold sentences. */
export type TextLists = readonly string[];

/** Whether the scalar at a place keeps its spelling, if YAML would read it as something that is written otherwise. */
export type KeepsSpelling = (path: Location) => boolean;

interface Reading {
  source: string;
  /** The text is meant as JSON, where a bare word is a slip and not a string. */
  json: boolean;
  textLists: TextLists;
  keepsSpelling?: KeepsSpelling;
  restore: (text: string) => string;
  complain: Complain;
}

/** Long text counts as many values, or a few aliases of it would fill the memory. */
const weight = (text: string) => Math.floor(text.length / 16);

const QUOTATION = /"(?:[^"\\]|\\.)*"|`[^`]*`|\s'[^']*'/g;

/**
 * The JSON value of a YAML tree. Unlike `toJS`, it keeps big integers, refuses numbers that would not be sent as they
 * were typed, and bounds aliases by what they expand to rather than by how often they are used.
 */
export function toJson(root: unknown, reading: Reading): Json | undefined {
  const { source, json, textLists, keepsSpelling, restore, complain } = reading;
  const path: Location = [];
  const anchors = new Map<string, { value: Json; size: number }>();
  let size = 0;
  let overLimit = false;

  function readAt(key: string | number, node: unknown, isText = false): Json {
    path.push(key);
    const value = read(node, isText);
    path.pop();
    return value;
  }

  function read(node: unknown, isText = false): Json {
    if (!isNode(node) || overLimit) return null;
    const [offset = 0] = node.range ?? [];
    const anchor = isAlias(node) ? anchors.get(node.source) : undefined;
    const [depth, before] = [path.length, size];
    size += 1 + (anchor?.size ?? 0);
    if (depth > limits.nesting || size > limits.documentValues) {
      overLimit = true;
      const excess =
        depth > limits.nesting
          ? `nests more than ${limits.nesting} levels deep`
          : `expands to more than ${count(limits.documentValues, 'value')}`;
      complain(offset, `The document ${excess}.`, 'Make it smaller, or use fewer aliases of aliases.');
      return null;
    }
    if (isAlias(node)) {
      if (!anchor)
        complain(offset, `No anchor &${node.source} ends before this alias.`, 'Define it first, or quote the text.');
      return anchor?.value ?? null;
    }
    let value: Json = null;
    if (isSeq(node)) value = node.items.map((item, i) => (isText && sentence(item)) || readAt(i, item));
    else if (isMap(node)) value = readMap(node);
    else if (isScalar(node)) value = (isText && sentence(node)) || readScalar(node, offset);
    if (node.anchor) anchors.set(node.anchor, { value, size: size - before });
    return value;
  }

  function readMap(map: YAMLMap): Json {
    const merged: [string, Json][][] = [];
    const own = new Map<string, Json>();
    for (const pair of map.items) {
      if (!isScalar(pair.key)) {
        complain(map.range?.[0] ?? 0, 'A key must be plain text.', "If this is text, put it in quotes: 'like this'.");
        continue;
      }
      const key = restore(typeof pair.key.value === 'string' ? pair.key.value : String(pair.key.source));
      const value = readAt(key, pair.value, textLists.includes(key));
      const [offset = 0] = pair.key.range ?? [];
      if (map.flow && pair.value === null) {
        const fix = 'Write "key: value" with a space after the colon, and put text that holds a comma in quotes.';
        complain(offset, `"${oneLine(key, 60)}" is read as a key with no value.`, fix);
      }
      const parts = key === '<<' && pair.key.type === 'PLAIN' ? [value].flat() : undefined;
      size += weight(key);
      if (own.has(key))
        complain(
          offset,
          `The key "${oneLine(key, 60)}" is given twice.`,
          'Remove one of the two, or start a new list item with "- ".',
        );
      if (json && pair.key.type === 'PLAIN' && /^[“”„‘’]/.test(key))
        complain(offset, `${oneLine(key, 60)} is in curly quotes.`, 'Use straight ones: "like this".');
      if (!parts) own.set(key, value);
      else if (parts.every(isObject)) for (const part of parts.reverse()) merged.push(Object.entries(part));
      else complain(offset, 'Only mappings can be merged with "<<".', 'Write <<: *name, for a mapping marked &name.');
    }
    return Object.fromEntries([...merged.flat(), ...own]);
  }

  function readScalar(scalar: Scalar, offset: number): Json {
    const { value, source: typed = '' } = scalar;
    if (scalar.type === 'PLAIN') checkUnquoted(scalar, offset);
    else if (json) checkQuoted(scalar, offset);
    size += weight(typed);
    if (typeof value === 'string') return restore(value);
    const isBig = /^-?[1-9]\d+$/.test(typed) && !Number.isSafeInteger(value);
    // Under a key, null means that there is no value. In a list, `~` is an argument like any other.
    const isRespelt = value === null ? typed !== '' && typeof path.at(-1) === 'number' : String(value) !== typed;
    if (isRespelt && !isBig && keepsSpelling?.(path)) return typed;
    if (typeof value !== 'number') return typeof value === 'boolean' || value === null ? value : typed;
    if (/^[-+]?0\d/.test(typed) || !Number.isFinite(value)) {
      const read = Number.isFinite(value) ? `would be read as the number ${value}` : 'is not a JSON number';
      complain(offset, `${typed} ${read}.`, 'Put it in quotes if it is text, or write a plain number.');
    }
    return /^[-+]?[1-9]\d+$/.test(typed) && !Number.isSafeInteger(value) ? { $bigint: typed.replace('+', '') } : value;
  }

  /** YAML would fold a line break into a space, and keep a backslash between single quotes. */
  function checkQuoted({ type, range }: Scalar, offset: number): void {
    if (!(type === 'QUOTE_SINGLE' ? /[\n\\]/ : /\n/).test(source.slice(offset, range?.[1]))) return;
    complain(
      offset,
      'This is not a JSON string.',
      'Write it on one line, in double quotes, with \\n for a line break.',
    );
  }

  function checkUnquoted({ value, range }: Scalar, offset: number): void {
    if (json && typeof value === 'string' && !/^\$\{[^{}]+\}$/.test(restore(value))) {
      const fix = 'Put text in double quotes, and a comma between values. JSON has true, false and null.';
      complain(offset, `${oneLine(restore(value), 60)} is not a JSON value.`, fix);
    }
    // People put a space after the # of a comment, so `Fix #12` and `#fff` are probably meant as text.
    const end = range?.[1] ?? 0;
    const [cut, word] = /^[ \t]*(#[\p{L}\p{N}]\S*)/u.exec(source.slice(end, end + 60)) ?? [];
    if (!cut || !word) return;
    const message = `"${restore(word)}" starts a comment, so it is not part of the value.`;
    const fix = 'Put the value in quotes, or a space after the # of a comment.';
    complain(end + cut.length - word.length, message, fix, 'warning');
  }

  /** An unquoted sentence that YAML cut at the `: ` or ` #` inside its quotation. */
  function sentence(node: unknown): string | undefined {
    const first = isMap(node) && !node.flow && node.items.length === 1 ? node.items[0]?.key : node;
    if (!isScalar(first) || first.type !== 'PLAIN' || typeof first.value !== 'string' || !first.range) return undefined;
    if (!/["`]|\s'/.test(first.value.replace(QUOTATION, ''))) return undefined;
    const end = source.indexOf('\n', first.range[0]);
    const line = source.slice(first.range[0], end === -1 ? undefined : end);
    if (line.length <= first.value.length || (first === node && !/^\s+#/.test(line.slice(first.value.length))))
      return undefined;
    const comment = line.replace(QUOTATION, (quoted) => '_'.repeat(quoted.length)).search(/\s#/);
    return restore(line.slice(0, comment === -1 ? undefined : comment).trim());
  }

  const value = read(root);
  return overLimit ? undefined : value;
}
