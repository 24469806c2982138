import type { Json } from '../core/json.js';
import { asText, tryParseJson, tryParseShallow } from '../core/json-text.js';
import { writtenRegExp } from '../core/regex.js';
import { fill, parseTemplate, type Variables } from '../core/template.js';
import { escapeRegExp } from '../core/text.js';

/** A value as it is written in a sentence. Its strings are templates, which are filled at evaluation. */
export interface Literal {
  source: string;
  value?: Json;
  /** As text to look for. */
  text?: string;
  quoted?: boolean;
  pattern?: Pattern;
}

export interface Pattern {
  source: string;
  flags: string;
}

const CLASS = String.raw`\[(?:[^\]\\]|\\.)*\]`;
const DOUBLE_QUOTED = /"(?:[^"\\]|\\.)*"/sy;
const VARIABLE = /\$\{[^{}]+\}/y;

const LITERALS: [RegExp, (source: string) => Omit<Literal, 'source'> | undefined][] = [
  [DOUBLE_QUOTED, (source) => quoted(unquote(source))],
  [/'[^']*'|“[^”]*”|‘[^’]*’/y, (source) => quoted(source.slice(1, -1))],
  [VARIABLE, (source) => ({ value: source, text: source })],
  [/-?\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?/iy, number],
  [new RegExp(String.raw`/(?:[^/\\[]|\\.|${CLASS})+/[gimsu]*`, 'y'), pattern],
];

/** The quoted text, number, variable, pattern or JSON that starts at `at`. */
export function readLiteral(text: string, at: number): Literal | undefined {
  if (text[at] === '[' || text[at] === '{') return readJson(text, at);
  for (const [start, read] of LITERALS) {
    const source = matchAt(start, text, at);
    const literal = source === undefined ? undefined : read(source);
    if (source && literal) return { source, ...literal };
  }
  return undefined;
}

/** The regular expression, with each variable's value as literal text. */
export function fillPattern({ source, flags }: Pattern, variables: Variables): RegExp | undefined {
  const parts = parseTemplate(source).map((part) => {
    if (typeof part === 'string') return part === '${' ? escapeRegExp(part) : part;
    return `(?:${escapeRegExp(asText(fill([part], variables)))})`;
  });
  return writtenRegExp(parts.join(''), flags);
}

export function matchAt(sticky: RegExp, text: string, at: number): string | undefined {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0];
}

const quoted = (text: string) => ({ value: text, text, quoted: true });

/** A Windows path, and text that is not valid JSON such as `"\new\dir"`, were not written with escapes in mind. */
function unquote(source: string): string {
  const strict = tryParseJson(source.replace(/[\n\r\t]/g, (control) => JSON.stringify(control).slice(1, -1)));
  return typeof strict === 'string' && !/^"[C-H]:\\[a-z]{2}/.test(source)
    ? strict
    : source.slice(1, -1).replace(/\\(["\\])/g, '$1');
}

function number(source: string) {
  const value = tryParseJson(source);
  return value === undefined ? undefined : { value, text: source };
}

function pattern(written: string) {
  const slash = written.lastIndexOf('/');
  const found = { source: written.slice(1, slash), flags: written.slice(slash + 1) };
  // After a backslash or inside a character class, a variable's value could not be literal text.
  const openings = (source: string) => source.match(/\$?\$\{/g)?.join();
  const outside = found.source.replace(new RegExp(String.raw`\\.|${CLASS}`, 'g'), ' ');
  return openings(outside) === openings(found.source) && fillPattern(found, new Map()) ? { pattern: found } : undefined;
}

function readJson(text: string, start: number): Literal | undefined {
  let json = '';
  let depth = 0;
  for (let at = start; at < text.length; ) {
    const variable = matchAt(VARIABLE, text, at);
    const piece = variable ?? (text[at] === '"' ? matchAt(DOUBLE_QUOTED, text, at) : text[at]);
    if (piece === undefined) return undefined;
    json += variable ? JSON.stringify(variable) : piece;
    at += piece.length;
    if (piece === '[' || piece === '{') depth++;
    if ((piece === ']' || piece === '}') && --depth === 0) {
      const value = tryParseShallow(json);
      return value === undefined ? undefined : { source: text.slice(start, at), value };
    }
  }
  return undefined;
}
