import type { Ambiguity } from './grammar.js';
import type { Token } from './tokens.js';

const either = (ofList: string) =>
  `A path with [*] or .. gives a list, so this may be about the list or about each value in it. For each value, start the sentence with "Each". For the list, write ${ofList}.`;

/** How to write each reading of what is said of a plural path. */
export const LIST_OR_EACH = {
  emptiness: either('"has at least 1 item" or "has no items"'),
  text: either('the item in brackets, as in: does not contain ["x"]'),
  value: either('"contains" or "does not contain"'),
  characters: either('"items" for "characters"'),
};

/** The ambiguity of one statement about a plural path, where its words show it. */
export function pluralAmbiguity(tokens: readonly Token[]): Ambiguity | undefined {
  const says = (words: RegExp) => tokens.some(({ word = '' }) => words.test(word));
  const operands = tokens.filter(({ value }) => value !== undefined);
  const sometimes = (advice: string) => ({ advice, always: false });
  if (says(/^(non-)?empty$/)) return sometimes(LIST_OR_EACH.emptiness);
  if (says(/^characters?$/)) return { advice: LIST_OR_EACH.characters, always: true };
  if (says(/^(length|items?|elements?|entry|entries)$/)) return undefined;
  // A variable may hold a list, or a value that is no text.
  const written = operands.filter(({ source }) => !/^"?\$\{[^{}]+\}"?$/.test(source));
  if (says(/^(contain|include)s?$/))
    return says(/^not$/) && written.some(({ quoted }) => quoted) ? sometimes(LIST_OR_EACH.text) : undefined;
  return written.some(({ value }) => !Array.isArray(value)) ? sometimes(LIST_OR_EACH.value) : undefined;
}
