import { mayCreate } from '../../../contract/draft/leads.js';
import { feedsFor, type Offer } from '../../../contract/draft/repairs.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import type { Call } from '../../../contract/types.js';
import { nodesOf } from '../../../core/json.js';
import { words } from '../../../core/text.js';
import { type Entry, readRecords } from '../../../run/guard/listing.js';
import { type Refusal, valueFlag } from '../permissions.js';
import type { Study } from './study.js';

const FIXED = /\b(ids?|price|cost|fee|preis|prix|precio)\b/;
const STATE = /\b(status|state|available|availability|free|taken|stock)$/;
/** One that is no key, position, time or price. */
const PLAIN_NUMBER = /(?<![\p{L}\d_#.,:$€£-]|\bid\W{1,3}|^\W*)\d+(?![\p{L}\d_:-]|[.,]\d)/imu;

/**
 * The lists that a call may take a value from, and those that it may not for fear of using something up. A write is
 * never pointed at somebody else's record where one of ours could be made. That may be its own kind.
 */
export function offersFor({ model, open, offers }: Study, call: Call): Record<'usable' | 'spared', Offer[]> {
  const op = model.op(call);
  const others = offers.filter((offer) => offer.op !== op);
  if (['read', 'list', undefined].includes(model.placeOf(call)?.role)) return { usable: others, spared: [] };
  const isMakeable = ({ noun }: Operation) =>
    open.some((other) => other.noun === noun && mayCreate(other) && other.guess) || (noun === op.noun && !call.key);
  const fixed = others.filter((offer) => !isMakeable(offer.op));
  const spared = model.permissions.disposable ? [] : fixed.filter(mayBeUsedUp);
  return { usable: fixed.filter((offer) => !spared.includes(offer)), spared };
}

/** Why a call was refused, if one of these parameters would have had to name such a record. */
export function whySpared(study: Study, call: Call, parameters: readonly Parameter[]): Refusal | undefined {
  const { spared } = offersFor(study, call);
  for (const parameter of parameters) {
    const offer = spared.find((each) => feedsFor(parameter, [each]).length > 0);
    if (!offer) continue;
    return {
      reason: `its ${parameter.name} has to name a record of ${offer.op.name} that this run did not create, and may use up its stock`,
      fix: `${valueFlag(study.model.op(call), parameter)}, or --disposable`,
    };
  }
  return undefined;
}

/**
 * Whether a write that only names one of these records could use it up, as an order does a product's stock and a loan
 * a book. Any number that is no key and no price may be such a stock, in whatever language.
 */
const mayBeUsedUp = ({ reply }: Offer): boolean => readRecords(reply, []).entries.some(hasStock);

function hasStock({ key, fields, text }: Entry): boolean {
  if (key === undefined)
    return PLAIN_NUMBER.test(text.replaceAll(': ', ' ')) || words(text).some((word) => STATE.test(word));
  return nodesOf(fields ?? null).some(({ path, value }) => {
    const name = words(path.filter((step) => typeof step === 'string').join(' ')).join(' ');
    const isNumber = typeof value === 'number' || (typeof value === 'string' && /^\d+$/.test(value));
    return isNumber ? value !== key && !FIXED.test(name) : STATE.test(name);
  });
}
