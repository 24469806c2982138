/** A step's argument: in double quotes, on one line, with `\"`, `\\` and `\uXXXX` for line breaks and control characters. */
export function quoted(text: string): string {
  const escaped = text.replace(/["\\]/g, '\\$&').replace(/[\p{Cc}\p{Cs}\u2028\u2029]/gu, (character) => {
    return character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  return `"${escaped}"`;
}

/** Matches each argument of a step. Its group is what stands between the quotes. */
export const ARGUMENT = /"((?:[^"\\]|\\.)*)"/gs;
