/** Chinese, Japanese and Thai put no spaces between words, so their letters end a token. */
const WORD = String.raw`(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{M}\p{N}_]`;

/** Each matches, at a position in a text, when the token goes on across it. */
const WITHIN_WORD = `(?<=${WORD})-?${WORD}|(?<=${WORD}-)${WORD}`;
const WITHIN_VALUE = String.raw`(?<=${WORD})\.${WORD}|(?<=${WORD}\.)${WORD}|(?<=-)\d|(?<=\d):\d|(?<=\d:)\d`;
const INSIDE = {
  name: new RegExp(WITHIN_WORD, 'uy'),
  value: new RegExp(`${WITHIN_WORD}|${WITHIN_VALUE}`, 'uy'),
  part: /(?<=\d)\d/y,
};

/**
 * Whether `wanted` stands in `text` as a whole token. The value `1` is not in `10`, `1.5`, `-1` or `task-1`. The name
 * `name` is not in `username` or `user_name`, but is in `user.name`. A part may be anywhere but inside a number.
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

/** Where a word goes on. A capital or an underscore starts a new one, so `id` starts a word in `noteId`. */
const GOES_ON = new RegExp(String.raw`(?<=\d)\d|(?<=(?=\p{L})${WORD})\p{Ll}|(?<=\p{Lu})\p{Lu}`, 'uy');
const SHORTEST_STEM = 4;

/** Whether `wanted`, in any letter case, is a word of `text` or the stem of one: `valid` is not in `invalid`. */
export function startsWord(text: string, wanted: string): boolean {
  const goesOn = (at: number) => {
    GOES_ON.lastIndex = at;
    return GOES_ON.test(text);
  };
  const isStem = wanted.length >= SHORTEST_STEM && !/\d$/.test(wanted);
  const [lower, sought] = [text.replace(/\p{Lu}/gu, sameLengthLower), wanted.replace(/\p{Lu}/gu, sameLengthLower)];
  for (let at = lower.indexOf(sought); at !== -1; at = lower.indexOf(sought, at + 1)) {
    const end = at + sought.length;
    if (!goesOn(at) && (isStem || !goesOn(lower[end] === 's' ? end + 1 : end))) return true;
  }
  return false;
}

const sameLengthLower = (letter: string) => letter.toLowerCase().slice(0, letter.length);
