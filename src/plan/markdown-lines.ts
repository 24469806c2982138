import type { Problem } from '../core/problems.js';

/** A line of a Markdown file, or the rest of one from `column`. */
export interface Line {
  line: number;
  column: number;
  text: string;
  /** Inside a code fence: the line on which the fence opens. */
  fence?: number;
}

export type Position = Pick<Line, 'line' | 'column'>;
export type Report = (at: Position, message: string, suggestion: string, severity?: Problem['severity']) => void;

/** A list item's marker and check box. */
export const BULLET = /^\s*(?:[-*+•]|\d{1,4}[.)])(?:\s+|$)(?:\[[ xX]?\](?:\s+|$))?/;

const OPENING = /^(\s*(?:[-*+] )?(?:[\w* ]{1,40}:[*_]{0,2} *)?)(`{3,}(?=[^`]*$)|~{3,})/;
const RULE = /^\s*[-*_][-*_ ]{2,200}$/;

/** The lines that carry content: no comments, rules or fence markers. */
export function contentLines(source: readonly string[], report: Report): Line[] {
  const lines: Line[] = [];
  let open: (Position & { marker: string }) | undefined;
  let comment: Position | undefined;
  for (const [i, whole] of source.entries()) {
    const at = { line: i + 1, column: 1 };
    if (open) {
      const bare = whole.trim();
      const closes = bare.startsWith(open.marker) && /^(`+|~+)$/.test(bare);
      if (!closes && bare.startsWith(open.marker)) {
        const message = `This is inside the code fence of line ${open.line}, so all between them is read as text.`;
        report(at, message, `Close that fence with ${open.marker} on a line of its own.`);
      }
      if (closes) open = undefined;
      else lines.push({ ...at, text: whole, fence: open.line });
      continue;
    }
    if (whole.trimStart().startsWith('<!--')) comment ??= at;
    if (comment && !whole.includes('-->')) continue;
    const from = comment ? whole.indexOf('-->') + 3 : 0;
    comment = undefined;
    const text = withoutEndComment(withPlainSpaces(whole.slice(from).trimEnd()));
    const [, before = '', marker] = OPENING.exec(text) ?? [];
    if (marker) open = { ...at, marker };
    lines.push({ ...at, column: from + 1, text: marker ? before : RULE.test(text) ? '' : text });
  }
  if (open) report(open, 'This code fence is never closed.', `End it with ${open.marker} on a line of its own.`);
  if (comment) report(comment, 'This comment is never closed.', 'End it with -->.');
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

function withoutEndComment(text: string): string {
  const start = text.endsWith('-->') ? text.lastIndexOf(' <!-- ') : -1;
  return start === -1 || text.indexOf('-->', start) < text.length - 3 ? text : text.slice(0, start).trimEnd();
}
