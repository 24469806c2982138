import { soundsLikeMoney } from '../../../contract/draft/names.js';
import type { Offer } from '../../../contract/draft/repairs.js';
import { words } from '../../../core/text.js';
import type { Entry } from '../../../run/guard/listing.js';
import { readRecords } from '../../../run/guard/listing.js';

/**
 * Whether a write that only names one of these records could use it up, as an order does a product's stock and a loan
 * a book. Any number that is no key and no price may be such a stock, in whatever language.
 */
export const mayBeUsedUp = ({ reply }: Offer): boolean => readRecords(reply, []).entries.some(hasStock);

function hasStock({ key, fields, text }: Entry): boolean {
  if (key === undefined)
    return (text.match(/(?<![\p{L}\d_#.,:$€£-])\d+(?![\p{L}\d_:-]|[.,)]\S|[.)] )/gu) ?? []).length > 0;
  return Object.entries(fields ?? {}).some(([name, value]) =>
    typeof value === 'number'
      ? value !== key && words(name).at(-1) !== 'id' && !soundsLikeMoney(name)
      : /^(status|state|(is )?(available|free|taken)|in stock)$/.test(words(name).join(' ')),
  );
}
