import { deepEqual, type Json, mapStrings } from '../../core/json.js';
import { seededRandom } from '../../core/random.js';
import { LOOPBACK } from '../../schema/addresses.js';
import { describedMoment } from '../../schema/implied.js';
import { fits, sample } from '../../schema/sample.js';
import type { Shape } from '../../schema/shape.js';
import { about, formatOf, isNumeric, isText } from './model/slots.js';
import type { Slot } from './model/types.js';

const RUN_ID = '${RUN_ID}';
/** Stands in for `${RUN_ID}` wherever a length or a pattern is checked. It has the form of a real run id. */
const STAND_IN = 'zqxj7kvb';

export const concrete = <T extends Json>(value: T): T =>
  mapStrings(value, (text) => text.replaceAll(RUN_ID, STAND_IN)) as T;
export const templated = (value: Json): Json => mapStrings(value, (text) => text.replaceAll(STAND_IN, RUN_ID));

/** Whether a value is this run's own, so that it cannot be the name of anyone else's thing. */
export const isMarked = (value: Json | undefined): value is string =>
  typeof value === 'string' && value.includes(RUN_ID);

/** One word that only thing number `serial` of this run has. */
export const tokenOf = (serial: number) => `${RUN_ID}n${String(serial).padStart(3, '0')}`;

/** The word that only this text of this thing has. */
export const markIn = (value: Json | undefined) =>
  isMarked(value) ? /\$\{RUN_ID\}v\d+[a-z]/.exec(value)?.[0] : undefined;

/** Text whose meaning a server is likely to check, whatever the schema says. */
const MEANINGFUL =
  /\b(phone|mobile|colou?r|currency|country|language|lang|locale|zip|postal|postcode|isbn|version|semver|mime|content type|regex|pattern|glob|cron|expression|json|base64|unit|password|time|iban|symbol|ticker|format|encoding)\b/;
const LONG_TEXT = /\b(body|content|text|description|note|comment|message|summary|bio|detail|value|data)$/;
const LATER = /\b(end|to|until|due|expire|expiry|out|return|max|maximum|last|total|capacity|upper)\b/;

export const isFreeText = (slot: Slot) => isText(slot) && !formatOf(slot) && !MEANINGFUL.test(slot.words.join(' '));
export const isLongText = (slot: Slot) => isFreeText(slot) && LONG_TEXT.test(slot.words.join(' '));

export interface ValueOptions {
  seed: number;
  /** Which thing or call this is. Different numbers give different values, where the schema leaves room. */
  serial: number;
  /** `label`: the text that the thing is known by. `content`: a file's lines. `field`: anything else that is written. */
  use: 'label' | 'content' | 'field' | 'argument';
}

/** A valid value for a slot. What is written is told apart from defaults, and from the values of other things. */
export function valueFor(slot: Slot, options: ValueOptions): Json {
  const { seed, serial, use } = options;
  const drawn = (shape: Shape) =>
    sample(shape, { random: seededRandom(`${seed} ${slot.name} ${serial}`), name: slot.name });
  const plain = plainValue(slot, seed);
  const item =
    candidates(slot, plain, options).find((value) => fits(slot.item, concrete(value))) ??
    (use === 'argument' ? plain : drawn(slot.item));
  if (!slot.list) return item;
  return fits(slot.shape, concrete([item])) ? [item] : drawn(slot.shape);
}

const plainValues = new WeakMap<Slot, Json>();

/** The slot's one ordinary value. Drawing it is slow, and a slot belongs to one planning and so to one seed. */
function plainValue(slot: Slot, seed: number): Json {
  const value =
    plainValues.get(slot) ?? sample(slot.item, { random: seededRandom(`${seed} ${slot.name}`), name: slot.name });
  plainValues.set(slot, value);
  return value;
}

/** A valid value other than `current`, if there is one. */
export function otherValue(slot: Slot, current: Json | undefined, options: ValueOptions): Json | undefined {
  if (slot.item.type === 'boolean' && typeof current === 'boolean') return !current;
  // A start moves back and an end moves on, so that the two stay in order.
  const day =
    typeof current === 'string' && /^date/.test(formatOf(slot) ?? '')
      ? /^\d{4}-\d\d-\d\d/.exec(current)?.[0]
      : undefined;
  if (day && typeof current === 'string') return daysFrom(current, LATER.test(slot.words.join(' ')) ? 1 : -1);
  const tries = Array.from({ length: 6 }, (_, i) => valueFor(slot, { ...options, serial: options.serial + i * 1001 }));
  return tries.find((value) => !deepEqual(value, current ?? slot.shape.default));
}

/** A date, or a date and time, so many days later. */
export function daysFrom(moment: string, days: number): string {
  return new Date(Date.parse(moment.slice(0, 10)) + days * 86_400_000).toISOString().slice(0, 10) + moment.slice(10);
}

export const isEnd = (slot: Slot) => LATER.test(slot.words.join(' '));

function candidates(slot: Slot, plain: Json, { serial, use }: ValueOptions): Json[] {
  const { item } = slot;
  const rotated = (values: Json[]) => values.map((_, i) => values[(i + serial) % values.length] ?? null);
  if (item.enum) {
    const ordinary = item.enum.filter((value) => !/error|fail|delet|archiv|cancel|clos|\$\{/i.test(String(value)));
    return use === 'argument'
      ? [slot.shape.default ?? null, ...ordinary].filter((value) => value !== null)
      : rotated(ordinary.filter((value) => value !== slot.shape.default));
  }
  const moment = momentFor(slot, use === 'argument' ? 0 : serial);
  if (moment) return [moment];
  if (use === 'argument')
    return isNumeric(slot) &&
      LATER.test(slot.words.join(' ')) &&
      slot.shape.default === undefined &&
      typeof plain === 'number'
      ? [plain + 10]
      : [];
  if (item.type === 'boolean') return [slot.shape.default !== true];
  // People fill their keys from the low end.
  const highest = Math.min(item.maximum ?? Number.POSITIVE_INFINITY, (item.exclusiveMaximum ?? 900_001) - 1);
  if (isNumeric(slot) && slot.names)
    return [Math.floor(highest) - (serial % Math.max(1, Math.floor(highest - (item.minimum ?? 1))))];
  if (isNumeric(slot) && typeof plain === 'number') {
    const from = LATER.test(slot.words.join(' ')) ? plain + 10 : plain;
    return [...rotated([1, 2, 3]), -1, 0]
      .map((step) => from + Number(step))
      .filter((value) => value !== 0 && value !== slot.shape.default);
  }
  const token = tokenOf(serial);
  if (formatOf(slot) === 'email') return [`uat-${token}@example.com`];
  if (formatOf(slot) === 'uri') return [`${LOOPBACK.origin}/uat/${RUN_ID}v${serial}`];
  if (!isFreeText(slot)) return [];
  if (use === 'label') return [`uat-${token}`, `uat_${token}`, `uat${token}`, token];
  // No other field holds the label's token, so that finding the label proves the label.
  const [name, mark] = [
    slot.words.at(-1)?.replace(/[^a-z]/g, '') || 'text',
    `${RUN_ID}v${String(serial).padStart(3, '0')}${letterOf(slot)}`,
  ];
  const lines = ['First', 'Middle', 'Last'].map((line) => `${line} line ${mark}\n`).join('');
  return [
    ...(use === 'content' ? [lines] : []),
    ...(isLongText(slot) && !slot.list ? [`Test ${name} ${mark}`] : []),
    `${name}-${mark}`,
    `${name}${mark}`,
    mark,
  ];
}

/** Tells the texts of one thing apart, so that a search can ask for just one of them. */
const letterOf = ({ name }: Slot) => String.fromCharCode(97 + Math.floor(seededRandom(name)() * 26));

/** Each thing gets days of its own, far ahead, and an end comes after its start. */
function momentFor(slot: Slot, serial: number): string | undefined {
  const format = formatOf(slot);
  if (format !== 'date' && format !== 'date-time') return undefined;
  const name = slot.words.join(' ');
  const past =
    /birth|dob|born|ed (at|on|date)$|since|after/.test(name) || /\b(past|not (be )?in the future)\b/i.test(about(slot));
  const later = LATER.test(name) || /before/.test(name);
  const day = (serial % 1000) * 3 + (later && (format === 'date' || serial === 0) ? 1 : 0);
  const iso = new Date(Date.UTC(past ? 2001 : 2041, 2, 14 + day, later ? 11 : 10, 30)).toISOString();
  return describedMoment(slot.item, iso) ?? (format === 'date' ? iso.slice(0, 10) : iso.replace('.000', ''));
}
