/** Chinese, Japanese and Thai put no spaces between words, so their letters end a token. */
const WORD = String.raw`(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{M}\p{N}_]`;

/** Each matches, at a position in a text, when the token goes on across it. */
const WITHIN_WORD = `(?<=${WORD})-?${WORD}|(?<=${WORD}-)${WORD}`;
const WITHIN_VALUE = String.raw`(?<=${WORD})\.${WORD}|(?<=${WORD}\.)${WORD}|(?<=-)\d|(?<=\d):\d|(?<=\d:)\d`;
const INSIDE = { name: new RegExp(WITHIN_WORD, 'uy'), value: new RegExp(`${WITHIN_WORD}|${WITHIN_VALUE}`, 'uy') };

/**
 * Whether `wanted` stands in `text` as a whole token. The value `1` is not in `10`, `1.5`, `-1` or `task-1`. The name
 * `name` is not in `username` or `user_name`, but is in `user.name`.
 */
export function hasToken(text: string, wanted: string, kind: keyof typeof INSIDE): boolean {
  const cuts = (at: number) => {
    INSIDE[kind].lastIndex = at;
    return INSIDE[kind].test(text);
  };
  for (let at = text.indexOf(wanted); at !== -1 && at < text.length; at = text.indexOf(wanted, at + 1)) {
    if (!cuts(at) && !cuts(at + wanted.length)) return true;
  }
  return false;
}

/** The text as it is, and as it looks inside a JSON string. */
export function withEscaped(text: string): string[] {
  return [...new Set([text, JSON.stringify(text).slice(1, -1)])];
}
