import type { Json, JsonObject } from '../json.js';
import { nodesOf } from '../json.js';
import { isBulky } from './bulk.js';

// `readDocument` keeps every position and explains every slip, which takes most of a long run's start. Most files
// need neither. These readers take only what can mean one thing, and leave all else to it.

/** Tabs, controls, other line ends, and the characters that `readDocument` gives a meaning. */
const ODD = /[^\n\r\x20-\x7e\xa1-\u2027\u202a-\uf8fa\uf900-\ufefe\uff00-\ufffd]|\r(?!\n)/;
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** The next line that is neither blank nor a comment: its indentation, and the rest. */
const LINE = /^( *)([^ #\r\n].*)/gm;
const ENTRY = new RegExp(String.raw`^([A-Za-z_][\w.-]{0,200}|${STRING}):(?: +(.*))?$`);
const PLAIN = /^[\p{L}\d_$(/](?!.*(?:: | #|:$))/u;
const NOT_TEXT = /^(?:null|true|false|\d+(?:\.\d*)?(?:e[-+]?\d+)?|0o[0-7]+|0x[\da-f]+)$/i;
const JSON_TOKEN = new RegExp(String.raw`${STRING}(\s*:)?|(-?\d[\d.eE+-]*)`, 'g');
const DEEPEST = 50;

/** The value of a YAML or JSON text that is plainly written. Otherwise, nothing. */
export function readPlainDocument(text: string, file: string): Json | undefined {
  if (isBulky(text) || ODD.test(text)) return undefined;
  try {
    return /\.jsonc?$/i.test(file) ? plainJson(text) : plainYaml(text);
  } catch {
    return undefined;
  }
}

const isCanonical = (typed: string) => String(Number(typed)) === typed && typed.length < 16;

function plainJson(text: string): Json | undefined {
  const value: Json = JSON.parse(text);
  let keys = 0;
  for (const [, colon, number] of text.matchAll(JSON_TOKEN)) {
    if (number && !isCanonical(number)) return undefined;
    if (colon) keys++;
  }
  const nodes = nodesOf(value);
  // A key that is given twice is counted once here, and `null` in a list may be meant as text.
  const isSound = nodes.every(
    ({ path, value }) => path.length < DEEPEST && (value !== null || typeof path.at(-1) === 'string'),
  );
  const isWhole = nodes.filter(({ path }) => typeof path.at(-1) === 'string').length === keys;
  return isSound && isWhole ? value : undefined;
}

function unsure(): never {
  throw new SyntaxError('Not plain');
}

function plainYaml(text: string): Json {
  let [next, indent, rest] = [0, -1, ''];

  function advance(): void {
    LINE.lastIndex = next;
    const line = LINE.exec(text);
    next = line ? LINE.lastIndex : text.length;
    indent = line?.[1]?.length ?? -1;
    rest = line?.[2] ?? '';
    if (rest.endsWith(' ')) rest = rest.replace(/(?<! ) +$/, '');
  }

  function block(depth: number): Json {
    const own = indent;
    if (depth > DEEPEST) unsure();
    if (rest.startsWith('- ')) {
      const list: Json[] = [];
      while (indent === own && rest.startsWith('- ')) {
        const item = rest.slice(2).replace(/^ +/, '');
        indent = own + rest.length - item.length;
        rest = item;
        list.push(ENTRY.test(item) ? block(depth + 1) : (scalar(item) ?? unsure()));
      }
      return list;
    }
    const map: JsonObject = {};
    while (indent === own && !rest.startsWith('- ')) {
      const entry = ENTRY.exec(rest);
      const written = entry?.[1] ?? unsure();
      const typed = entry?.[2];
      const key: string = written.startsWith('"') ? JSON.parse(written) : written;
      if (key === '__proto__' || Object.hasOwn(map, key)) unsure();
      if (typed === undefined) advance();
      const isNested = typed === undefined && (indent > own || (indent === own && rest.startsWith('- ')));
      map[key] = typed !== undefined ? scalar(typed) : isNested ? block(depth + 1) : null;
    }
    return map;
  }

  function scalar(typed: string): Json {
    advance();
    if (typed.startsWith('"') || /^(\{\}|\[\]|true|false|null)$/.test(typed)) return JSON.parse(typed);
    if (/^'[^']*(?:''[^']*)*'$/.test(typed)) return typed.slice(1, -1).replaceAll("''", "'");
    if (/^-?\d/.test(typed) && isCanonical(typed)) return Number(typed);
    return PLAIN.test(typed) && !NOT_TEXT.test(typed) ? typed : unsure();
  }

  advance();
  const value = indent < 0 ? unsure() : block(0);
  return indent < 0 ? value : unsure();
}
