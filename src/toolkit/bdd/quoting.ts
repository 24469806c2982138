import { escapeTemplate } from '../../core/template.js';
import { unicodeEscape } from '../../core/text.js';

/** A step's argument: in double quotes, on one line, with `\"`, `\\` and `\uXXXX` for line breaks and control characters. */
export function quoted(text: string): string {
  const escaped = text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  return `"${escaped.replace(/[\p{Cc}\p{Cs}\u2028\u2029]/gu, unicodeEscape)}"`;
}

/** An argument in which nothing is read as a variable. */
export const fixed = (text: string) => quoted(escapeTemplate(text));

/** Matches each argument of a step. Its group is what stands between the quotes. */
export const ARGUMENT = /"((?:[^"\\]|\\.)*)"/gs;
