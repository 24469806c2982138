import { stripVTControlCharacters } from 'node:util';
import { printable, shorten } from '../../core/text.js';
import type { Line, Span } from '../sections/outline.js';

const STYLES = { pass: 32, fail: 31, error: 33, skip: 2, dim: 2, bold: 1 };

const MOST_CHARACTERS = 1000;

/** Gives text the colour of a status, or an emphasis. */
export type Paint = (style: keyof typeof STYLES, text: string) => string;

export interface Screen {
  paint: Paint;
  width: number;
}

/** A painter. Without `color` it returns text as it is. */
export function painter(color = false): Paint {
  return (style, text) => (color && text !== '' ? `\u001b[${STYLES[style]}m${text}\u001b[0m` : text);
}

/** The columns that text takes. Colours and combining marks take none; East Asian letters and emoji take two. */
export function widthOf(text: string): number {
  const wide = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;
  return [...stripVTControlCharacters(text).replace(/\p{M}/gu, '').replace(wide, '  ')].length;
}

/** Rows of cells as aligned lines. */
export function aligned(rows: string[][], indent = '  '): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, widthOf(cell));
  const pad = (cell: string, i: number) => cell + ' '.repeat((widths[i] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(pad).join('  ')).trimEnd());
}

/** `start` with `aside` at the right. */
export function spread(start: string, aside: string, { width }: Screen): string {
  return aside ? start + ' '.repeat(Math.max(2, Math.min(width, 80) - widthOf(start + aside))) + aside : start;
}

/** Outside text made safe, on one line. Each span is cut at `most` characters. */
export function painted(line: Line, { paint }: Screen, most = MOST_CHARACTERS): string {
  return line.flatMap((span) => wordsOf(span, paint, most)).join(' ');
}

/**
 * Outside text after `lead`, made safe and folded under its own start. It breaks only at spaces, so that a path
 * stays clickable, and keeps runs of them, since two values may differ in nothing else.
 */
export function folded(lead: string, text: Line, { paint, width }: Screen): string[] {
  const indent = widthOf(lead);
  const [first = '', ...words] = text.flatMap((span) => wordsOf(span, paint, MOST_CHARACTERS));
  const lines: string[] = [];
  let [line, used] = [first, widthOf(first)];
  for (const word of words) {
    const size = widthOf(word);
    if (word !== '' && indent + used + 1 + size > width) {
      lines.push(line);
      [line, used] = [word, size];
    } else [line, used] = [`${line} ${word}`, used + 1 + size];
  }
  return [...lines, line].map((part, i) => ((i === 0 ? lead : ' '.repeat(indent)) + part).trimEnd());
}

/** The pieces between which a line may break. */
function wordsOf(span: Span, paint: Paint, most: number): string[] {
  const whole = typeof span === 'string' ? span : span.text;
  const kind = typeof span === 'string' ? 'text' : span.kind;
  const text = kind === 'command' ? printable(whole) : shorten(printable(whole.slice(0, most * 8)), most);
  const words = text.trim() === '' ? [] : text.trim().split(/[ \n\t]/);
  if (words.length === 0 || (kind !== 'command' && kind !== 'status')) return words;
  return [typeof span !== 'string' && span.kind === 'status' ? paint(span.status, words.join(' ')) : words.join(' ')];
}
