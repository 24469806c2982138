import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { messageOf } from './errors.js';
import type { Json } from './json.js';
import type { Location, Problem } from './problems.js';
import { type Complain, type TextLists, toJson } from './yaml-values.js';

/** A YAML or JSON text that has been read. */
export interface SourceDocument {
  /** Undefined when the syntax is broken. */
  value: Json | undefined;
  problems: Problem[];
  /** Adds the file, line and excerpt to a problem that has only a path. */
  place(problem: Problem): Problem;
}

// `{id: ${ID}}` is a syntax error in YAML, but people write it. The braces are hidden from the parser behind
// private-use characters, which keeps every position as it was.
const [OPEN, CLOSE] = ['\u{f8fd}', '\u{f8fe}'];
const hideBraces = (text: string) => text.replace(/\$\{([\w.]+)\}/g, `$$${OPEN}$1${CLOSE}`);
const showBraces = (text: string) => (text.includes(OPEN) ? text.replaceAll(OPEN, '{').replaceAll(CLOSE, '}') : text);

const QUOTE_IT = "If this is text, put it in quotes: 'like this'.";
const FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two, or start a new list item with "- ".',
  MULTIPLE_DOCS: 'Keep one document in a file: remove the second "---".',
  BAD_INDENT: 'Line it up with its neighbours.',
  BAD_DQ_ESCAPE: "Inside double quotes a backslash is written \\\\. Or use 'single quotes'.",
  MISSING_CHAR: `Check the quotes, brackets and indentation. ${QUOTE_IT}`,
};

/** Reads YAML, and so JSON too. It never throws. Items of the `textLists` are sentences, whatever they look like. */
export function readDocument(text: string, file?: string, textLists: TextLists = []): SourceDocument {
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
  const complain: Complain = (offset, message, suggestion) => {
    problems.push(at(offset, { severity: 'error', code: 'syntax', message, suggestion, path: [] }));
  };
  const hidden = !text.includes(OPEN) && !text.includes(CLOSE);
  const source = hidden ? hideBraces(text) : text;
  let document: Document | undefined;
  let value: Json | undefined;
  try {
    document = parseDocument(source, { lineCounter: lines, schema: 'core', prettyErrors: false, logLevel: 'error' });
    const seen = new Set<number>();
    for (const { pos, message, code } of document.errors) {
      // One slip often gives several errors on its line.
      const { line } = lines.linePos(pos[0]);
      if (seen.size < 20 && !seen.has(line))
        complain(pos[0], `Not valid YAML: ${showBraces(message)}.`, FIXES[code] ?? QUOTE_IT);
      seen.add(line);
    }
    const restore = hidden ? showBraces : (same: string) => same;
    if (problems.length === 0) value = toJson(document.contents, { source, textLists, restore, complain });
  } catch (thrown) {
    const message = thrown instanceof RangeError ? 'It nests too deeply to be read.' : messageOf(thrown);
    complain(0, message, 'Make the document simpler.');
  }
  const place = (problem: Problem) =>
    problem.line === undefined ? at(offsetOf(document?.contents, problem.path, problem.atKey), problem) : problem;
  return { value, problems, place };
}

/** Where the value at `path` starts, or the nearest thing above it that is in the text. */
function offsetOf(root: unknown, path: Location, atKey = false): number {
  let node = root;
  let found: Node | undefined = isNode(root) ? root : undefined;
  for (const [depth, key] of path.entries()) {
    if (isAlias(node)) break;
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = pair ? pair.value : isSeq(node) && typeof key === 'number' ? node.items[key] : undefined;
    const useKey = pair && ((atKey && depth === path.length - 1) || !isScalar(node) || node.source === '');
    const mark = useKey ? pair.key : node;
    if (!isNode(mark)) break;
    found = mark;
  }
  return found?.range?.[0] ?? 0;
}
