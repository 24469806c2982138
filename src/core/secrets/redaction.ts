import { type Json, mapStrings, typeOf } from '../json.js';
import { asText } from '../json-text.js';
import { SecretFinder } from './finder.js';
import { replaceTokens } from './token-shapes.js';
import { isWordy } from './values.js';

export const REDACTED = '[redacted]';

/** An excerpt may start in the middle of a token, which then has no shape. The reply that it is from came just before. */
const AFTER_A_CUT = /(?<=…)[\w.+/=~-]{5,4000}\w/g;
const REMEMBERED_TOKENS = 100;

const redacted = () => REDACTED;

/** Removes the secrets that it is told of, and tokens of well-known shapes, from text and documents. */
export class Redactor {
  readonly #secrets: () => readonly string[];
  readonly #declared: readonly string[];
  #tokens: string[] = [];
  #known: { secrets: readonly string[]; inText?: SecretFinder; inLabels?: SecretFinder } = { secrets: [] };

  /**
   * A function may give other secrets as time goes on, as when an OAuth token is refreshed. `declared` are those of
   * them that the user has called secret.
   */
  constructor(secrets: readonly string[] | (() => readonly string[]), declared: readonly string[] = []) {
    this.#secrets = typeof secrets === 'function' ? secrets : () => secrets;
    this.#declared = declared;
  }

  get #current() {
    const secrets = this.#secrets();
    const known = this.#known.secrets;
    if (secrets.length === known.length && secrets.every((secret, i) => secret === known[i])) return this.#known;
    const finderOf = (wanted: string[]) => (wanted.length > 0 ? new SecretFinder(wanted, REDACTED) : undefined);
    const all = secrets.filter(Boolean);
    const telling = all.filter((secret) => this.#declared.includes(secret) || !isWordy(secret));
    const inText = finderOf(all);
    this.#known = { secrets: [...secrets], inText, inLabels: telling.length < all.length ? finderOf(telling) : inText };
    return this.#known;
  }

  /** Text that a server may have had a hand in. */
  readonly text = (text: string): string => this.#replace(text, this.#current.inText, redacted);

  /**
   * A name, or other text that a plan spells out. A password that is a plain word is there by chance: hiding it would
   * give it away, and would rename tests and tools.
   */
  readonly label = (text: string): string => this.replaceInLabel(text, redacted);

  /** As {@link label}, with a replacement of the caller's. */
  replaceInLabel(text: string, replacement: (secret: string) => string): string {
    return this.#replace(text, this.#current.inLabels, replacement);
  }

  /** Outside data, where numbers can be secrets too, and keys that are more than plain words. */
  data<T extends Json>(value: T): T {
    const { inText, secrets } = this.#current;
    const number = (item: Json) => (typeOf(item) === 'number' && secrets.includes(asText(item)) ? REDACTED : item);
    return mapStrings(value, this.text, this.label, inText && number) as T;
  }

  /** Known secrets come first: a shape may fit only the start of one, whose rest could then not be found. */
  #replace(text: string, finder: SecretFinder | undefined, replacement: (secret: string) => string): string {
    const clean = replaceTokens(finder ? finder.replace(text, replacement) : text, (token) => {
      this.#tokens = [token, ...this.#tokens.filter((other) => other !== token)].slice(0, REMEMBERED_TOKENS);
      return replacement(token);
    });
    if (this.#tokens.length === 0) return clean;
    const isTail = (word: string) => this.#tokens.some((token) => token.includes(word));
    return clean.replace(AFTER_A_CUT, (word) => (isTail(word) ? replacement(word) : word));
  }
}
