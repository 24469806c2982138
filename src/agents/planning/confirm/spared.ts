import type { Offer } from '../../../contract/draft/repairs.js';
import { nodesOf } from '../../../core/json.js';
import { words } from '../../../core/text.js';
import type { Entry } from '../../../run/guard/listing.js';
import { readRecords } from '../../../run/guard/listing.js';

const FIXED = /\b(ids?|price|cost|fee|preis|prix|precio)\b/;
const STATE = /\b(status|state|available|availability|free|taken|stock)$/;
/** One that is no key, position, time or price. */
const PLAIN_NUMBER = /(?<![\p{L}\d_#.,:$€£-]|\bid\W{1,3}|^\W*)\d+(?![\p{L}\d_:-]|[.,]\d)/imu;

/**
 * Whether a write that only names one of these records could use it up, as an order does a product's stock and a loan
 * a book. Any number that is no key and no price may be such a stock, in whatever language.
 */
export const mayBeUsedUp = ({ reply }: Offer): boolean => readRecords(reply, []).entries.some(hasStock);

function hasStock({ key, fields, text }: Entry): boolean {
  if (key === undefined)
    return PLAIN_NUMBER.test(text.replaceAll(': ', ' ')) || words(text).some((word) => STATE.test(word));
  return nodesOf(fields ?? null).some(({ path, value }) => {
    const name = words(path.filter((step) => typeof step === 'string').join(' ')).join(' ');
    const isNumber = typeof value === 'number' || (typeof value === 'string' && /^\d+$/.test(value));
    return isNumber ? value !== key && !FIXED.test(name) : STATE.test(name);
  });
}
