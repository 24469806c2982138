import { groupBy } from '../core/lists.js';

// The numbers that prose gives after a label, as in "Total: $1,234.50" or "the balance is 12 EUR".

const LABELLED =
  /(?<![\p{L}\d_-])(\p{L}[\p{L}_]*(?: \p{L}+){0,2})(?: \([^()\n]*\))?[*_"]{0,2}(?::[*_]{0,2}| =| \|)? +[*_`]{0,2}([-−]?)(?:\p{Sc}|[A-Z]{3} )? ?(-?)(\d+(?:[.,\u00a0\u202f'’]\d+)*)(?![\p{L}\d]|[-:/]\d)/gu;

/** Each label is its last two words. One that stands before several numbers says nothing. */
export function labelledNumbers(text: string): Map<string, string> {
  const found = [...text.slice(0, 20_000).matchAll(LABELLED)].map(([, words = '', before, after, digits = '']) => ({
    label: words
      .replace(/ (is|are|of|ist|est|es)( now)?$/, '')
      .split(' ')
      .slice(-2)
      .join(' '),
    number: `${before || after ? '-' : ''}${plain(digits)}`,
  }));
  const alone = [...groupBy(found, ({ label }) => label)].filter(([, own]) => own.length === 1);
  return new Map(alone.map(([label, [{ number }]]) => [label, number]));
}

/** The last separator starts the decimals, unless it is a comma or one of many that three digits follow. */
function plain(digits: string): string {
  const parts = digits.split(/\D/);
  const [first, last = first] = [digits.match(/\D/)?.[0], digits.match(/\D(?=\d+$)/)?.[0]];
  const isWhole =
    parts.length === 1 || (parts.at(-1)?.length === 3 && first === last && (last !== '.' || parts.length > 2));
  return isWhole ? parts.join('') : `${parts.slice(0, -1).join('')}.${parts.at(-1)}`;
}
