import type { JsonObject } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { ROWS, rowsIn } from '../../core/markdown/table.js';

// The numbers that prose gives after a label, as in "Total: $1,234.50" or "the balance is 12 EUR".

const LABELLED =
  /(?<![\p{L}\d_-])(\p{L}[\p{L}_]*(?: \p{L}+){0,2})(?: \([^()\n]*\))?[*_"]{0,2}(?::[*_]{0,2}| =| \|)? +[*_`]{0,2}([-−]?)(?:\p{Sc}|[A-Z]{3} )? ?(-?)(\d+(?:[.,\u00a0\u202f'’]\d+)*)(?![\p{L}\d]|[-:/]\d)/gu;

/** A number that only its unit follows, as in "(item-4): 53 ml". */
const BARE = /(?<=^|[^\p{L}\d\s#.,/:-] *|: +|\n)(-?\d+(?:[.,]\d+)*)(?= \p{L})/gu;

/** What a sum can name in prose. */
export function valuesIn(text: string): JsonObject {
  const rows = rowsIn(text);
  return { ...Object.fromEntries(labelledNumbers(text)), ...(rows && { [ROWS]: rows }) };
}

/** Each label is its last two words. One that stands before several numbers says nothing. The only number with none is `quantity`. */
export function labelledNumbers(text: string): Map<string, string> {
  const found = [...text.slice(0, 20_000).matchAll(LABELLED)].map(([, words = '', before, after, digits = '']) => ({
    label: words
      .replace(/ (is|are|of|ist|est|es)( now)?$/, '')
      .split(' ')
      .slice(-2)
      .join(' '),
    number: `${before || after ? '-' : ''}${plain(digits)}`,
  }));
  const bare = [...text.slice(0, 20_000).replace(LABELLED, '.').matchAll(BARE)].map(([, digits = '']) => ({
    label: 'quantity',
    number: `${digits.startsWith('-') ? '-' : ''}${plain(digits.replace('-', ''))}`,
  }));
  // A table with one row has each number under its label.
  for (const [row, other] of groupBy(rowsIn(text) ?? [], (each) => Object.keys(each).join()).values())
    for (const [label, value] of Object.entries(other ? {} : row))
      if (typeof value === 'number') found.push({ label, number: `${value}` });
  const isTaken = found.some(({ label }) => label === 'quantity');
  const alone = [...groupBy([...found, ...(isTaken ? [] : bare)], ({ label }) => label)].filter(
    ([, own]) => own.length === 1,
  );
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
