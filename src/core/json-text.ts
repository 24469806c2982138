import { type Json, nestsDeeperThan, typeOf } from './json.js';
import { limits } from './limits.js';
import { shorten } from './text.js';

/** `JSON.parse`, but an integer beyond 2^53 becomes `{ $bigint: "…" }` and stays exact. */
export function parseJson(text: string): Json {
  return JSON.parse(wrapBigIntegers(text));
}

export function tryParseJson(text: string): Json | undefined {
  // Throwing is slow, and most prose shows at its first character that it is not JSON.
  if (!/^\s*[-\d"[{tfn]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The same for text from outside, which is no JSON either if it nests too deeply to be walked. */
export function tryParseShallow(text: string): Json | undefined {
  const parsed = tryParseJson(text);
  return nestsDeeperThan(parsed, limits.nesting) ? undefined : parsed;
}

/** `JSON.stringify`, but `{ $bigint: "…" }` is written as the integer that it stands for. */
export function stringifyJson(value: unknown, indent?: number): string {
  return unwrapBigIntegers(JSON.stringify(value, undefined, indent));
}

/** A value inside a longer text: a string as it is, anything else as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** A value for `--var` or `--value`. They read JSON where they can, so text that looks like JSON needs its quotes. */
export function asArgument(value: Json): string {
  return typeof value === 'string' && tryParseJson(value) === undefined ? value : stringifyJson(value);
}

/** A value for a message: as JSON, cut to a readable length. */
export function preview(value: Json, length = 200): string {
  return shorten(stringifyJson(typeof value === 'string' ? value.slice(0, length + 1) : value), length);
}

/** `"42" (string)`: a value with its type, since `42` and `"42"` look alike. */
export function previewTyped(value: Json): string {
  return value === null ? 'null' : `${preview(value)} (${typeOf(value)})`;
}

/** Rewrites JSON text so that an ordinary parser keeps its big integers. */
function wrapBigIntegers(text: string): string {
  if (!/\d{16}/.test(text)) return text;
  const token = /"|-?\d[\d.eE+-]*/g;
  const parts: string[] = [];
  let copied = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '"') token.lastIndex = endOfString(text, token.lastIndex);
    else if (/^-?[1-9]\d{15,}$/.test(found) && !Number.isSafeInteger(Number(found))) {
      parts.push(text.slice(copied, match.index), `{"$bigint":"${found}"}`);
      copied = token.lastIndex;
    }
  }
  return parts.join('') + text.slice(copied);
}

/** The reverse of {@link wrapBigIntegers}. Inside a JSON string the quotes are escaped, so nothing there matches. */
export function unwrapBigIntegers(text: string): string {
  return text.includes('"$bigint"') ? text.replace(/\{\s*"\$bigint":\s*"(-?[1-9]\d{15,})"\s*\}/g, '$1') : text;
}

/** Where the JSON string ends whose opening quote is just before `from`. */
export function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text[quote - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
