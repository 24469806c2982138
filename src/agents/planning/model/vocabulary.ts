import { words } from '../../../core/text.js';

const wordSet = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const IRREGULAR: Record<string, string> = {
  people: 'person',
  children: 'child',
  indices: 'index',
  shelves: 'shelf',
  dir: 'directory',
  dirs: 'directory',
};

export function singular(word: string): string {
  if (Object.hasOwn(IRREGULAR, word)) return IRREGULAR[word] ?? word;
  if (/(ss|[bcilnoprst]us|is|alias|news|series)$/.test(word) || word.length < 3) return word;
  if (/(movie|cookie|cache|base)s$/.test(word)) return word.slice(0, -1);
  if (/(ss|x|ch|sh|tus|alias)es$/.test(word)) return word.slice(0, -2);
  return word.replace(/ies$/, 'y').replace(/s$/, '');
}

export function plural(word: string): string {
  if (word === 'person') return 'people';
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

export const singularWords = (text: string) => words(text).map(singular);

export const PREPOSITIONS = wordSet('to from in into for of by with on as at');
export const FILLER = wordSet(
  'a an the all my one single multiple many batch bulk new existing detail info by id and or tool mcp api manage v1 v2',
);

/** The last word of a parameter that can only be an identifier. */
export const ID_WORDS = wordSet('id uuid guid uid identifier handle pk');
/** The last word of a parameter that identifies a thing when the rest of the name, or the tool, says which. */
export const KEY_WORDS = wordSet('key name slug ref reference number num no code sku isbn token username title email');
export const PATH_WORDS = wordSet('path file filename filepath directory folder dirname cwd');
export const DIRECTORY_WORDS = wordSet('directory folder tree dirname mkdir rmdir cwd');

/** Parameters that steer a call, and are not part of the thing that it is about. */
const CONTROL =
  /\b(dry ?run|force|overwrite|recursive|cascade|confirm(ed)?|verbose|notify|notification|send|silent|quiet|upsert|append|replace|encoding|ttl|expire|expiry|expiration|timeout|idempotency|etag|if match|expected|base (revision|version|rev)|permanent(ly)?|hard|purge|cursor|amend|bare|abort|validate|skip)\b|^(all|nx|xx|if .*|format|mode|version|revision|field|include .*|return .*|response .*|output .*|create .*|allow .*|no .*)$/;
/** Fields that decide whether a thing is listed, or may still be changed. */
const STATE =
  /\b(status|state|stage|archived?|deleted|done|completed?|closed|hidden|private|active|enabled|disabled|locked|read ?only|draft|published|visibility|visible)$/;

export const isControl = (nameWords: readonly string[]) => CONTROL.test(nameWords.join(' '));
export const isState = (nameWords: readonly string[]) => STATE.test(nameWords.join(' '));
export const isSecret = (nameWords: readonly string[]) =>
  /\b(password|passphrase|secret|token|api key|credential|pin|cvv|card number)\b/.test(nameWords.join(' '));
