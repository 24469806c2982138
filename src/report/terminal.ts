import { stripVTControlCharacters } from 'node:util';
import { printable, shorten } from '../core/text.js';

const STYLES = { pass: 32, fail: 31, error: 33, skip: 2, dim: 2, bold: 1 };

/** Gives text the colour of a status, or an emphasis. */
export type Paint = (style: keyof typeof STYLES, text: string) => string;

export interface Screen {
  paint: Paint;
  width: number;
}

/** A terminal has no room for everything. The other formats have. */
export const MOST = { failures: 25, rows: 40, entries: 10, causes: 5, names: 3 };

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

/**
 * Outside text after `lead`, made safe and folded under its own start. It breaks only at spaces, so that a path
 * stays clickable, and keeps runs of them, since two values may differ in nothing else.
 */
export function hanging(lead: string, text: string, width: number): string[] {
  const indent = widthOf(lead);
  const [first = '', ...words] = shorten(printable(text.slice(0, 4000)), 600)
    .trim()
    .split(/[ \n\t]/);
  const lines: string[] = [];
  let line = first;
  for (const word of words) {
    if (word !== '' && indent + widthOf(line) + 1 + widthOf(word) > width) {
      lines.push(line);
      line = word;
    } else line += ` ${word}`;
  }
  return [...lines, line].map((part, i) => (i === 0 ? lead : ' '.repeat(indent)) + part);
}

export function fact(label: string, text: string, { paint, width }: Screen): string[] {
  return hanging(`    ${paint('dim', label.padEnd(10))}`, text, width);
}

/** The lines of the first entries, then how many more there are. */
export function some<T>(entries: T[], most: number, { paint }: Screen, lines: (entry: T) => string[]): string[] {
  const rest = entries.length - most;
  if (rest <= 1) return entries.flatMap(lines);
  return [...entries.slice(0, most).flatMap(lines), paint('dim', `  … and ${rest.toLocaleString('en-US')} more`)];
}
