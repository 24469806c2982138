import { isObject, type Json, typeOf } from './json.js';
import { asText } from './json-text.js';
import { escapeRegExp } from './text.js';

export const REDACTED = '[redacted]';

/** Removes secrets from text and documents, in the spellings that servers echo them in. */
export class Redactor {
  readonly #secrets: () => readonly string[];
  #known = { amount: 0, forms: [] as string[], pattern: undefined as RegExp | undefined };

  /** A function may give more secrets as time goes on, as when an OAuth token is refreshed. */
  constructor(secrets: readonly string[] | (() => readonly string[])) {
    this.#secrets = typeof secrets === 'function' ? secrets : () => secrets;
  }

  get #current() {
    const secrets = this.#secrets();
    if (secrets.length === this.#known.amount) return this.#known;
    const forms = [...new Set(secrets.filter(Boolean).flatMap(spellings))].sort((a, b) => b.length - a.length);
    // The marker itself matches first, so that redacting twice changes nothing.
    const pattern = forms.length > 0 ? new RegExp([REDACTED, ...forms].map(escapeRegExp).join('|'), 'g') : undefined;
    this.#known = { amount: secrets.length, forms, pattern };
    return this.#known;
  }

  /** Whether there is anything to hide. */
  get active(): boolean {
    return this.#current.pattern !== undefined;
  }

  readonly text = (text: string): string => {
    const { pattern } = this.#current;
    if (!pattern) return text;
    const pieces = text.replace(pattern, REDACTED).split('…');
    return pieces.map((piece, i) => (i < pieces.length - 1 ? this.#withoutCutSecret(piece) : piece)).join('…');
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
    return typeOf(value) === 'number' && this.#known.forms.includes(asText(value)) ? REDACTED : value;
  }

  /** A message that was shortened in the middle of a secret still holds the start of it. */
  #withoutCutSecret(piece: string): string {
    for (const form of this.#known.forms) {
      const opening = form.slice(0, 4);
      for (
        let at = piece.indexOf(opening, piece.length - form.length);
        at !== -1;
        at = piece.indexOf(opening, at + 1)
      ) {
        if (form.startsWith(piece.slice(at))) return piece.slice(0, at) + REDACTED;
      }
    }
    return piece;
  }
}

function spellings(secret: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = inJson(secret);
  // Python escapes what is not ASCII, Go escapes HTML's characters, and PHP escapes slashes.
  const jsonForms = [
    json,
    json.replace(/[^ -~]/g, unicodeEscape),
    json.replace(/[<>&]/g, unicodeEscape),
    json.replaceAll('/', '\\/'),
  ];
  const wellFormed = Buffer.from(secret).toString();
  const urlForms = [
    encodeURIComponent(wellFormed),
    encodeURI(wellFormed),
    new URLSearchParams({ s: secret }).toString().slice(2),
  ];
  const lowerCaseEscapes = urlForms.map((form) => form.replace(/%[\dA-F]{2}/g, (byte) => byte.toLowerCase()));
  const base64 = secret.length >= 8 ? [Buffer.from(secret).toString('base64').replace(/=+$/, '')] : [];
  const onOneLine = secret.replace(/\s+/g, ' ').trim() || secret;
  return [secret, onOneLine, ...jsonForms, ...jsonForms.map(inJson), ...urlForms, ...lowerCaseEscapes, ...base64];
}
