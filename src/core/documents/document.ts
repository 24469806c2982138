import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  type YAMLMap,
  YAMLParseError,
} from 'yaml';
import { messageOf } from '../errors.js';
import type { Json } from '../json.js';
import { limits } from '../limits.js';
import { pastedAtStart } from './pasted.js';
import type { Location, Problem } from './problems.js';
import { parseBounded } from './yaml-tree.js';
import { type Complain, type KeepsSpelling, type TextLists, toJson } from './yaml-values.js';

/** A YAML or JSON text that has been read. */
export interface SourceDocument {
  /** Undefined when the syntax is broken. */
  value: Json | undefined;
  problems: Problem[];
  /** Adds the file, line and excerpt to a problem that has only a path. */
  place(problem: Problem): Problem;
}

// `{id: ${ID}}` and `{ID: items[0].id}` are syntax errors in YAML, but people write them. Their brackets are hidden
// from the parser behind private-use characters, which keeps every position as it was.
const BRACKETS = '{}[]';
const STAND_INS = '\uf8fb\uf8fc\uf8fd\uf8fe';
const STAND_IN = /[\uf8fb-\uf8fe]/g;
const BRACKETED = /\$\{[\w.[\]-]+\}|(?<=[\w\]])\[(?:-?\d+|\*|\w+=(?:\$\{[\w.]+\}|[\w-]+))\]/g;
export const hide = (text: string) =>
  text.replace(BRACKETED, (match) => match.replace(/[{}[\]]/g, (mark) => STAND_INS.charAt(BRACKETS.indexOf(mark))));
export const show = (text: string) => text.replace(STAND_IN, (mark) => BRACKETS.charAt(STAND_INS.indexOf(mark)));

const QUOTE_IT = "If this is text, put it in quotes: 'like this'.";
const FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Keep one document in a file: remove the second "---".',
  BAD_INDENT: 'Line it up with its neighbours.',
  BAD_DQ_ESCAPE: "Inside double quotes a backslash is written \\\\. Or use 'single quotes'.",
  MISSING_CHAR: `Check the quotes, brackets and indentation. ${QUOTE_IT}`,
};

const JSON_FIX = 'Check the commas, quotes and brackets here and on the line above.';
/** Where something pasted breaks the syntax. Elsewhere it may be text. */
const MISPLACED = /^```|(?<=^[ -]*|^[ -]*\w+:)\u00a0/m;

/** Reads YAML or JSON. It never throws. Items of the `textLists` are sentences, whatever they look like. */
export function readDocument(
  text: string,
  file?: string,
  textLists: TextLists = [],
  keepsSpelling?: KeepsSpelling,
): SourceDocument {
  const lines = new LineCounter();
  const problems: Problem[] = [];
  const at = (offset: number, problem: Problem): Problem => {
    const { line, col } = lines.linePos(offset);
    const start = offset - col + 1;
    const end = text.indexOf('\n', start);
    const excerpt = text.slice(start, end === -1 ? undefined : end);
    return {
      ...problem,
      ...(file !== undefined && { file }),
      line: Math.max(line, 1),
      column: Math.max(col, 1),
      excerpt,
    };
  };
  const said = { error: 0, warning: 0 };
  const complain: Complain = (offset, message, suggestion, severity = 'error') => {
    if (++said[severity] > limits.problems) return;
    problems.push(at(offset, { severity, code: 'syntax', message, suggestion, path: [] }));
  };
  const json = isJson(text, file);
  const hidden = text.search(STAND_IN) === -1;
  const restore = hidden ? show : (same: string) => same;
  const bare = json ? withoutComments(text) : text;
  const source = hidden ? hide(bare) : bare;
  let document: Document | undefined;
  let value: Json | undefined;
  try {
    document = parseBounded(source, lines);
    // An unknown tag is only a warning to the parser, which then drops it: `!important` would become "".
    const tags = document?.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED') ?? [];
    const errors = [...(document?.errors ?? []), ...tags];
    const misplaced = errors.length > 0 ? MISPLACED.exec(text) : null;
    const pasted = misplaced && pastedAtStart(misplaced[0]);
    if (pasted) complain(misplaced.index, `This is ${pasted.what}.`, pasted.fix);
    const seen = new Set<number>();
    for (const { pos, message, code } of pasted ? [] : errors) {
      // One slip often gives several errors, on its line and the next.
      const { line } = lines.linePos(pos[0]);
      if (problems.length < 20 && !seen.has(line) && !seen.has(line - 1)) {
        const fix = json ? JSON_FIX : (FIXES[code] ?? QUOTE_IT);
        complain(pos[0], `Not valid ${json ? 'JSON' : 'YAML'}: ${restore(message)}.`, fix);
      }
      seen.add(line);
    }
    if (problems.length === 0)
      value = toJson(document?.contents, { source, json, textLists, keepsSpelling, restore, complain });
  } catch (thrown) {
    complain(thrown instanceof YAMLParseError ? thrown.pos[0] : 0, messageOf(thrown), 'Make it smaller or flatter.');
  }
  const place = (problem: Problem) =>
    problem.line === undefined ? at(offsetOf(document?.contents, problem.path, problem.atKey), problem) : problem;
  return { value, problems, place };
}

function isJson(text: string, file = ''): boolean {
  if (/\.ya?ml$/i.test(file)) return false;
  return /\.jsonc?$/i.test(file) ? /^\s*[{[/]/.test(text) : /^\s*(\/[/*]|\{\s*["/])/.test(text);
}

/** Editors allow comments in their JSON. They become spaces, so that lines and columns stay right. */
function withoutComments(text: string): string {
  const blank = (match: string) => (match.startsWith('/') ? match.replace(/[^\n]/g, ' ') : match);
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, blank);
}

const indexes = new WeakMap<YAMLMap, Map<unknown, Pair>>();

/** Each of a mapping's keys may have a problem, and searching for each would take quadratic time. */
function pairsOf(map: YAMLMap): Map<unknown, Pair> {
  const index =
    indexes.get(map) ??
    new Map(map.items.toReversed().map((pair) => [isScalar(pair.key) && show(String(pair.key.value)), pair]));
  indexes.set(map, index);
  return index;
}

/** Where the value at `path` starts, or the nearest thing above it that is in the text. One item may stand for a list. */
function offsetOf(root: unknown, path: Location, atKey = false): number {
  let node = root;
  let found: Node | undefined = isNode(root) ? root : undefined;
  for (const [depth, key] of path.entries()) {
    if (isAlias(node)) break;
    if (key === 0 && !isSeq(node)) continue;
    const pair = isMap(node) ? pairsOf(node).get(key) : undefined;
    node = pair ? pair.value : isSeq(node) && typeof key === 'number' ? node.items[key] : undefined;
    const useKey = pair && ((atKey && depth === path.length - 1) || !isScalar(node) || node.source === '');
    const mark = useKey ? pair.key : node;
    if (!isNode(mark)) break;
    found = mark;
  }
  return found?.range?.[0] ?? 0;
}
