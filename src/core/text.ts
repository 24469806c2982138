import { stripVTControlCharacters } from 'node:util';

/** At most `length` characters, ending in `…` when some were cut. It never splits a surrogate pair. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A control character, or one that turns the direction of text. */
const UNPRINTABLE = /[^\t\n -~\xa0-\u2029\u202f-\u2065\u206a-\uffff]/;

/** Outside text made safe to show: no escape sequences, and no control characters but line feed and tab. */
export function printable(text: string): string {
  if (!UNPRINTABLE.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

/** Printable text on one line of at most `length` characters. */
export function oneLine(text: string, length = 200): string {
  if (text.length <= length && !/[^ -~]|^ | $| {2}/.test(text)) return text;
  const start = printable(text.slice(0, length * 8));
  return shorten(start.replace(/\s+/g, ' ').trim(), length);
}

/** `12,345`. A locale would give the same, after loading its data for longer than a short run takes. */
export const withCommas = (amount: number) =>
  amount < 1000 ? String(amount) : String(amount).replace(/\B(?<!\.\d*)(?=(\d{3})+(?!\d))/g, ',');

/** `1 test`, `2 tests`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? noun : plural}`;
}

/** The last entry of a list that shows only `most` of its items, if it has more: `and 3 more`. */
export const andMore = ({ length }: readonly unknown[], most: number): string[] =>
  length > most ? [`and ${withCommas(length - most)} more`] : [];

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A name without its case and separators, so that `Get-Text`, `get_text` and `getText` are the same. */
export function folded(name = ''): string {
  return name.toLowerCase().replace(/[-_\s]/g, '');
}

/** The lower-case words of a name in any convention: `getHTTPStatus_v2` is `get`, `http`, `status`, `v2`. */
export function words(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z]{2})/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** Whether the words of `part` stand in `text`, in that order and in any convention. */
export const hasWords = (text: string, part: string) =>
  ` ${words(text).join(' ')} `.includes(` ${words(part).join(' ')} `);

/** `name`, with a number if it is taken. It is taken afterwards. */
export function claim(name: string, taken: Set<string>, joint = '_'): string {
  let free = name;
  for (let n = 2; taken.has(free); n++) free = `${name}${joint}${n}`;
  taken.add(free);
  return free;
}

/** `\u003c` for `<`. */
export const unicodeEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** A word as a POSIX shell needs it, for commands that a person will paste. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
