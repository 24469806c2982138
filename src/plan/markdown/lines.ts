import type { Problem } from '../../core/documents/problems.js';
import { markdownTree, type Nodes } from '../../core/markdown/tree.js';

/** A line of a Markdown file as it was typed, from `column` on: without the marks of its heading, list or quotation. */
export interface Line {
  line: number;
  column: number;
  text: string;
  /** Inside a code fence: the line on which the fence opens. */
  fence?: number;
  /** The level of a heading. */
  level?: number;
  /** On the first line of a list item. `list` and `end` are the lines on which its list starts and the item ends. */
  item?: { indent: number; list: number; end: number; isNumbered: boolean; hasBox: boolean };
  isQuoted?: boolean;
}

export type Position = Pick<Line, 'line' | 'column'>;
export type Report = (at: Position, message: string, suggestion: string, severity?: Problem['severity']) => void;

/** The lines that carry content, with an empty one after each block: no comments, rules or fence markers. */
export function contentLines(text: string, file: string, report: Report): Line[] {
  const source = text.split('\n');
  const lines: Line[] = [];
  let item: Line['item'];

  function add(node: Nodes, more: Partial<Line>, from = node.position?.start, until = node.position?.end): void {
    for (let line = from?.line ?? 1; line <= (until?.line ?? 0); line++) {
      const whole = (source[line - 1] ?? '').slice(0, line === until?.line ? until.column - 1 : undefined);
      const start = line === from?.line ? from.column - 1 : more.isQuoted ? whole.search(/[^\s>]|$/) : 0;
      const typed = { line, column: start + 1, text: withoutComment(withPlainSpaces(whole.slice(start).trimEnd())) };
      const box = /^\[[ xX]?\](?:\s+|$)/.exec(typed.text)?.[0];
      const own = box ? { indent: start, list: line, end: line, isNumbered: false, ...item, hasBox: true } : item;
      lines.push({ ...(box ? after(typed, box.length) : typed), ...more, ...(own && { item: own }) });
      item = undefined;
    }
    lines.push({ line: until?.line ?? 1, column: 1, text: '' });
  }

  function visit(node: Nodes, parent: Nodes, isQuoted?: boolean): void {
    const { start, end } = node.position ?? { start: { line: 1, column: 1 }, end: { line: 1, column: 1 } };
    const inside = 'children' in node ? node.children : [];
    if (node.type === 'listItem') {
      const isNumbered = parent.type === 'list' && parent.ordered === true;
      const list = parent.position?.start.line ?? 0;
      item = { indent: start.column - 1, list, end: end.line, isNumbered, hasBox: typeof node.checked === 'boolean' };
    }
    if (node.type === 'heading' && inside.length > 0)
      add(node, { level: node.depth }, inside[0]?.position?.start, inside.at(-1)?.position?.end);
    else if (node.type === 'paragraph' || node.type === 'table') add(node, { isQuoted });
    else if (node.type === 'code') {
      const body = node.value.split('\n');
      const marker = /^[`~]+/.exec(source[start.line - 1]?.slice(start.column - 1).trim() ?? '')?.[0] ?? '```';
      const fix = `Close that fence with ${marker} on a line of its own.`;
      for (const [i, text] of body.entries()) {
        const at = { line: start.line + 1 + i, column: 1 + (source[start.line + i]?.length ?? 0) - text.length };
        if (text.trim().startsWith(marker))
          report(at, `This is inside the code fence of line ${start.line}, so all between them is read as text.`, fix);
        lines.push({ ...at, text, fence: start.line });
      }
      const isClosed = end.line > start.line && /^[\s>]*(`{3,}|~{3,})\s*$/.test(source[end.line - 1] ?? '');
      if (!isClosed) report(start, 'This code fence is never closed.', fix);
    } else if (node.type === 'html') {
      const isComment = node.value.trimStart().startsWith('<!--');
      const rest = isComment ? (source[end.line - 1] ?? '').indexOf('-->') : -1;
      if (isComment && !node.value.includes('-->')) report(start, 'This comment is never closed.', 'End it with -->.');
      else if (isComment) add(node, {}, { line: end.line, column: rest + 4 });
      else if (!/^(\s*<\/?details>|\s*<summary>.*<\/summary>|\s*<br ?\/?>)+\s*$/.test(node.value)) add(node, {});
    } else for (const child of inside) visit(child, node, isQuoted || node.type === 'blockquote' || undefined);
    item = undefined;
  }

  const root = markdownTree(text, file, { spans: false });
  visit(root, root);
  return lines;
}

/** The line without its first `length` characters and the spaces after them. */
export function after(line: Line, length: number): Line {
  const text = line.text.slice(length).trimStart();
  return { ...line, column: line.column + line.text.length - text.length, text };
}

export const hasText = (line: Line) => line.text.trim() !== '';

/** Text without the backticks around it, if it is one code span. */
export function withoutTicks(text: string): string {
  const ticks = /^`{1,3}/.exec(text)?.[0];
  const inside = ticks && text.endsWith(ticks) ? text.slice(ticks.length, -ticks.length) : '';
  return ticks && inside && !inside.includes(ticks) ? inside.trim() : text;
}

/** Pasted text brings no-break spaces. Only those inside a quotation can be meant. */
function withPlainSpaces(text: string): string {
  if (!text.includes('\u00a0')) return text;
  const quotedOrSpace = /"[^"\\]*(?:\\.[^"\\]*)*"?|“[^”]{0,2000}”|(?<!\w)'[^']{0,2000}'|\u00a0/g;
  return text.replace(quotedOrSpace, (match) => (match === '\u00a0' ? ' ' : match));
}

function withoutComment(text: string): string {
  const start = text.endsWith('-->') ? text.lastIndexOf(' <!-- ') : -1;
  return start === -1 || text.indexOf('-->', start) < text.length - 3 ? text : text.slice(0, start).trimEnd();
}
