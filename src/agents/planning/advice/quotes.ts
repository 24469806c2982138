import { REQUIRED } from '../../../contract/notation.js';

/** Anything shorter is found in almost any text. */
const SHORTEST = 10;

const flat = (text: string) => text.replace(/\s+/g, ' ').trim();
// Whoever copies a sentence from a README straightens its quotes and leaves its Markdown behind.
const plain = (text: string) => flat(text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[*`]/g, ''));

/** The words as a contract quotes them, if the requirements or these descriptions have them. */
export function quotation(words: unknown, requirements: string, descriptions: readonly string[]): string | undefined {
  if (typeof words !== 'string' || plain(words).length < SHORTEST) return undefined;
  const has = (text: string) => plain(text).includes(plain(words));
  return has(requirements) ? REQUIRED + flat(words) : descriptions.some(has) ? flat(words) : undefined;
}
