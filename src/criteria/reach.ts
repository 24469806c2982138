import type { Reach } from './grammar.js';
import { COMPARISON } from './operands.js';
import type { Token } from './tokens.js';

const has = (tokens: readonly Token[], words: RegExp) => tokens.some(({ word = '' }) => words.test(word));
const starts = (tokens: readonly Token[], words: RegExp) => has(tokens.slice(0, 1), words);

/** `does not have "a" or have "b"`, `is not 0 or above 5`: the second has no verb of its own that would end the "not". */
export const denialReach: Reach = (first, second, joiner) => {
  const verbless = joiner === 'or' && (starts(second, /^length$/) || COMPARISON(second, 0) !== undefined);
  if (!has(first, /^not?$/) || !(verbless || starts(second, /^(have|contain|include|exist)$/))) return undefined;
  return `The "not" may or may not reach past "${joiner}". To deny both, write two criteria. To deny only the first, give the second a verb such as "has" or "is".`;
};

/** `a non-empty string or array`, `no results or error`: the second has no article that would end the qualifier. */
export const qualifierReach: Reach = (first, second, joiner) => {
  const qualifier = first.find(({ word = '' }) => /^(no|without|empty|non-empty|positive)$/.test(word))?.word ?? '';
  const fits = /^(no|without)$/.test(qualifier)
    ? joiner === 'or' && !starts(second, /^(an?|the|no|without|successfully)$/)
    : qualifier === 'positive'
      ? starts(second, /^(number|integer)$/)
      : qualifier !== '' && starts(second, /^(string|array|list|object)$/);
  if (!fits) return undefined;
  return `"${qualifier}" may or may not reach past "${joiner}". Repeat it if it does. If not, put "a" or "an" after "${joiner}", or change the order.`;
};
