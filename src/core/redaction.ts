import { isObject, type Json, typeOf } from './json.js';
import { asText } from './json-text.js';
import { formsOf, spellingsOf } from './spellings.js';
import { escapeRegExp } from './text.js';

export const REDACTED = '[redacted]';

/** How many characters of a secret are hidden beside the `…` of a text that was shortened. */
const SHORTEST_PART = 4;
const CUT = /(?:\\{0,31}(?:u[\da-f]{0,4})?|(?:%[\da-f]{0,4}){1,4})(?=…)/iy;

/** One form of a secret, with the spellings of each of its characters. */
interface Form {
  text: string;
  characters: RegExp[][];
}

/** Removes secrets from text and documents, in the spellings that servers echo them in. */
export class Redactor {
  readonly #secrets: () => readonly string[];
  #known = { amount: 0, forms: [] as Form[], openings: undefined as RegExp | undefined };

  /** A function may give more secrets as time goes on, as when an OAuth token is refreshed. */
  constructor(secrets: readonly string[] | (() => readonly string[])) {
    this.#secrets = typeof secrets === 'function' ? secrets : () => secrets;
  }

  get #current() {
    const secrets = this.#secrets();
    if (secrets.length === this.#known.amount) return this.#known;
    const forms = compile([...new Set(secrets.filter(Boolean).flatMap(formsOf))]);
    const starts = [escapeRegExp(REDACTED), '…', ...new Set(forms.map(openingOf))];
    // No spelling starts with so many backslashes, and one look passes over a flood of them.
    const openings = forms.length > 0 ? new RegExp(String.raw`(?!\\{32})(?:${starts.join('|')})`, 'g') : undefined;
    this.#known = { amount: secrets.length, forms, openings };
    return this.#known;
  }

  /** Whether there is anything to hide. */
  get active(): boolean {
    return this.#current.openings !== undefined;
  }

  readonly text = (text: string): string => {
    const { openings, forms } = this.#current;
    if (!openings) return text;
    let clean = '';
    let copied = 0;
    openings.lastIndex = 0;
    for (let found = openings.exec(text); found; found = openings.exec(text)) {
      // The marker itself is passed over, so that redacting twice changes nothing.
      if (found[0] === REDACTED) continue;
      let start = found.index;
      let end = Math.max(...forms.map(({ characters }) => endOf(characters, text, start)));
      if (end === -1 && text[start] === '…') {
        start++;
        end = Math.max(...forms.map((form) => endOfTail(form, text, start)));
      }
      openings.lastIndex = Math.max(end, found.index + 1);
      if (end === -1) continue;
      clean += text.slice(copied, start) + REDACTED;
      copied = end;
    }
    return clean + text.slice(copied);
  };

  /** Outside data, where keys and numbers can be secrets too. */
  data<T extends Json>(value: T): T {
    return this.active ? (this.#clean(value) as T) : value;
  }

  #clean(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#clean(item));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.#clean(item)]));
    return typeOf(value) === 'number' && this.#known.forms.some(({ text }) => text === asText(value))
      ? REDACTED
      : value;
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
  return forms.map((text) => ({ text, characters: [...text].map(patternsOf) }));
}

function openingOf({ characters }: Form): string {
  const anyOf = (spellings: RegExp[]) => `(?:${spellings.map(({ source }) => source).join('|')})`;
  return characters.slice(0, SHORTEST_PART).map(anyOf).join('');
}

/** Where the characters end if they stand at `start`, whole or cut short, or -1. It never goes back over one. */
function endOf(characters: RegExp[][], text: string, start: number): number {
  const past = (pattern: RegExp, at: number) => {
    pattern.lastIndex = at;
    return pattern.test(text) ? [pattern.lastIndex] : [];
  };
  let ends = [start];
  let cut = -1;
  for (const [i, spellings] of characters.entries()) {
    if (i >= SHORTEST_PART) cut = Math.max(cut, ...ends.flatMap((at) => past(CUT, at)));
    ends = [...new Set(ends.flatMap((at) => spellings.flatMap((spelling) => past(spelling, at))))];
    if (ends.length === 0) return cut;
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
