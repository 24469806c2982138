import { groupBy } from '../lists.js';
import { escapeRegExp } from '../text.js';
import { escapeOpening, formsOf, spellingsOf } from './spellings.js';
import { looksRandom } from './values.js';

/** How many characters of a secret are hidden beside the `…` of a text that was shortened. */
const SHORTEST_PART = 4;
/** How many are hidden with no such mark, when they are a token's and no word's. */
const SHORTEST_START = 10;
/** A shorter secret counts only where it stands alone, or it would take letters out of other words. */
export const SHORTEST_IN_A_WORD = 6;

const CUT = /(?:\\{0,31}(?:[ux][\da-f]{0,4})?|(?:%[\da-f]{0,4}){1,4}|&#?\w{0,6})(?=…|\.{3}|\*{3})/iy;
const IN_A_WORD = /(?<=[\p{L}\p{N}_])(?<!\\[bfnrt]|\\u\w{4}|\\x\w\w|%(?:25)?\w\w|\[[\d;]{0,20}m)/uy;
const WORD_GOES_ON = /[\p{L}\p{N}_]/uy;

/** One form of a secret, with the spellings of each of its characters. */
interface Form {
  text: string;
  characters: RegExp[][];
  /** From how many characters on its start is enough. */
  enough: number;
}

/** Forms that start alike. */
interface Family {
  opening: RegExp;
  forms: Form[];
}

/** Finds known secrets in text, in the spellings that servers echo them in. */
export class SecretFinder {
  readonly #families: Family[];
  readonly #forms: Form[];
  readonly #openings: RegExp;
  readonly #marker: string;

  /** `marker` is passed over, so that hiding twice changes nothing. */
  constructor(secrets: readonly string[], marker: string) {
    this.#marker = marker;
    this.#forms = compile([...new Set(secrets.flatMap(formsOf))]);
    this.#families = [...groupBy(this.#forms, ({ text }) => [...text][0]).values()].map((forms) => ({
      opening: new RegExp(anyOf(forms[0].characters[0] ?? []), 'y'),
      forms,
    }));
    const openings = [escapeRegExp(marker), '…(?=[^…]{4})', ...openingsOf(this.#forms)];
    // No spelling starts with so many backslashes, and one look passes over a flood of them.
    this.#openings = new RegExp(String.raw`(?!\\{32})(?:${openings.join('|')})`, 'g');
  }

  replace(text: string, replacement: (secret: string) => string): string {
    const openings = this.#openings;
    let replaced = '';
    let copied = 0;
    openings.lastIndex = 0;
    for (let found = openings.exec(text); found; found = openings.exec(text)) {
      if (found[0] === this.#marker) continue;
      let start = found.index;
      let end = this.#endAt(text, start);
      if (end === -1 && text[start] === '…') {
        start++;
        end = Math.max(...this.#forms.map((form) => endOfTail(form, text, start)));
      }
      if (end !== -1) {
        replaced += text.slice(copied, start) + replacement(text.slice(start, end));
        copied = end;
      }
      openings.lastIndex = Math.max(end, found.index + 1);
    }
    return replaced + text.slice(copied);
  }

  #endAt(text: string, start: number): number {
    let furthest = -1;
    for (const { opening, forms } of this.#families) {
      if (past(opening, text, start) === -1) continue;
      for (const form of forms) {
        const end = endOf(form.characters, text, start, form.enough);
        if (end > furthest && (form.text.length >= SHORTEST_IN_A_WORD || standsAlone(text, start, end))) furthest = end;
      }
    }
    return furthest;
  }
}

function compile(forms: string[]): Form[] {
  const compiled = new Map<string, RegExp[]>();
  const patternsOf = (character: string, i: number, all: string[]) => {
    const afterBackslash = all[i - 1] === '\\';
    const key = `${afterBackslash}${character}`;
    const patterns = compiled.get(key) ?? spellingsOf(character, afterBackslash).map((each) => new RegExp(each, 'y'));
    compiled.set(key, patterns);
    return patterns;
  };
  return forms.map((text) => ({ text, characters: [...text].map(patternsOf), enough: tellingStart(text) }));
}

/** A quick look for where a secret may start: as it is, or with an escape among its first characters. */
function openingsOf(forms: Form[]): string[] {
  const starts = forms.map(({ text }) => [...text].slice(0, SHORTEST_PART));
  const escapes = starts.flatMap((start) =>
    start.map((character, i) => ({
      before: escapeRegExp(start.slice(0, i).join('')),
      escape: escapeOpening(character),
    })),
  );
  const escaped = [...groupBy(escapes, (each) => each.escape)].map(
    ([opening, alike]) => `(?:${[...new Set(alike.map(({ before }) => before))].join('|')})${opening}`,
  );
  return [...new Set(starts.map((start) => escapeRegExp(start.join('')))), ...escaped];
}

/** Servers log the start of a token. Base64 is left out, since all JSON starts alike in it. */
function tellingStart(form: string): number {
  const token = /^(?!ey[JI])[\w-]{1,40}/.exec(form)?.[0] ?? '';
  for (let length = SHORTEST_START; length <= token.length; length++)
    if (looksRandom(token.slice(0, length))) return length;
  return Number.POSITIVE_INFINITY;
}

const anyOf = (spellings: RegExp[]) => `(?:${spellings.map(({ source }) => source).join('|')})`;

function past(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function standsAlone(text: string, start: number, end: number): boolean {
  return past(IN_A_WORD, text, start) === -1 && past(WORD_GOES_ON, text, end) === -1;
}

/** Where the characters end if they stand at `start`, whole or cut short, or -1. It never goes back over one. */
function endOf(characters: RegExp[][], text: string, start: number, enough = Number.POSITIVE_INFINITY): number {
  let ends = [start];
  let cut = -1;
  for (const [i, spellings] of characters.entries()) {
    const next: number[] = [];
    for (const at of ends) {
      if (i >= SHORTEST_PART) cut = Math.max(cut, past(CUT, text, at), i >= enough ? at : -1);
      for (const spelling of spellings) {
        const end = past(spelling, text, at);
        if (end !== -1 && !next.includes(end)) next.push(end);
      }
    }
    if (next.length === 0) return cut;
    ends = next;
  }
  return Math.max(...ends);
}

/** A text that lost its start in the middle of a secret still holds the end of it. */
function endOfTail({ text: form, characters }: Form, text: string, start: number): number {
  const opening = text.slice(start, start + SHORTEST_PART);
  if (opening.length < SHORTEST_PART) return -1;
  for (let at = form.indexOf(opening); at !== -1; at = form.indexOf(opening, at + 1)) {
    const end = endOf(characters.slice([...form.slice(0, at)].length), text, start);
    if (end !== -1) return end;
  }
  return -1;
}
