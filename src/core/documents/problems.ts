import { printable, shorten } from '../text.js';

/** The keys and indexes that lead to a value in a document. */
export type Location = (string | number)[];

/** Something wrong in a file that a person wrote, and how to mend it. */
export interface Problem {
  severity: 'error' | 'warning';
  code: string;
  message: string;
  suggestion: string;
  path: Location;
  /** It is about the last key of `path`, not its value. */
  atKey?: boolean;
  /** For a misspelt key, the key that it was read as. */
  meant?: string;
  file?: string;
  line?: number;
  column?: number;
  /** The text of that line. */
  excerpt?: string;
}

export const isError = (problem: Problem) => problem.severity === 'error';

/** A problem as a compiler shows it: the place, the line with a caret, and the fix. */
export function formatProblem({ severity, message, suggestion, file, line, column = 1, excerpt }: Problem): string {
  const place = [file, ...(line === undefined ? [] : [line, column])].filter((part) => part !== undefined).join(':');
  const lines = [`${place ? `${place}  ` : ''}${severity === 'warning' ? 'warning: ' : ''}${message}`];
  if (excerpt !== undefined && line !== undefined) {
    const from = Math.max(0, column - 80);
    const gutter = ' '.repeat(String(line).length);
    const shown = shorten(excerpt.slice(from), 140).replaceAll('\t', ' ');
    lines.push(`  ${line} | ${shown}`, `  ${gutter} | ${' '.repeat(column - 1 - from)}^`);
  }
  return printable([...lines, `  ${suggestion}`].join('\n'));
}
