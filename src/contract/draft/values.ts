import type { Json } from '../../core/json.js';
import { mapStrings, textsIn } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { seededRandom } from '../../core/random.js';
import { escapeTemplate } from '../../core/template.js';
import { words } from '../../core/text.js';
import { fits } from '../../schema/fits.js';
import type { Shape } from '../../schema/types.js';
import { LOOPBACK } from '../../schema/values/addresses.js';
import { describedMoment } from '../../schema/values/implied.js';
import { sample } from '../../schema/values/sample.js';
import { holdsTemplate, listedValues, suggestedValues } from '../../schema/values/suggested.js';
import type { Parameter } from '../operations.js';

const RUN_ID = '${RUN_ID}';
/** Stands in for `${RUN_ID}` wherever a length or a pattern is checked. It has the form of a real run id. */
const STAND_IN = 'zqxj7kvb';

export const concrete = <T extends Json>(value: T): T =>
  mapStrings(value, (text) => text.replaceAll(RUN_ID, STAND_IN)) as T;
export const templated = (value: Json): Json => mapStrings(value, (text) => text.replaceAll(STAND_IN, RUN_ID));

/** The word that only this text of this run has, if it has one. */
export const markIn = (value: Json | undefined) =>
  /\$\{RUN_ID\}[a-z\d]+/.exec(typeof value === 'string' ? value : textsIn(value ?? null).join(' '))?.[0];

/** What tells one call's values from another's. */
export interface Draw {
  seed: number;
  /** Letters and digits that no other call of the plan has. */
  tag: string;
  /** Counts the calls of a scenario, so that neighbours differ. */
  serial: number;
  /** `amount`: a small number, for what draws on another record. `argument`: the most ordinary value. */
  use: 'field' | 'amount' | 'argument';
}

/** No two are a multiple, a sum or a product of others by chance. Prose can be searched for the larger ones. */
const NUMBERS = { field: [23, 37, 41, 53, 67, 79, 83], amount: [2, 7, 3, 11, 5] };
export const isUsualNumber = (value: Json | undefined) => NUMBERS.field.includes(value as number);
export const GREATEST_AMOUNT = Math.max(...NUMBERS.amount);

const formsOf = (mark: string) => [`uat-${mark}`, `uat_${mark}`, `uat${mark}`, mark];

export function takesMarker(item: Shape): boolean {
  return (
    (!item.pattern && item.maxLength === undefined) ||
    textsFor(item, `${RUN_ID}n000`).some((text) => fits(item, concrete(text)))
  );
}

function textsFor({ minLength = 0 }: Shape, mark: string): string[] {
  const padded = (text: string) =>
    concrete(text).length >= minLength
      ? text
      : `${text} ${'and so on '.repeat(minLength / 10 + 1)}`.slice(0, minLength + 12).replace(/ $/, 'x');
  return [
    ...formsOf(mark).map(padded),
    `uat-${mark}`.padEnd(minLength + 1, 'x'),
    `uat/${mark}`,
    `/uat-${mark}`,
    `uat-${mark}.md`,
  ];
}

const samples = new WeakMap<Shape, Map<string, Json>>();

/** A valid value. What is written differs from the default, and from the values of the calls around it. */
export function valueFor(parameter: Parameter, place: number, draw: Draw): Json {
  const { item, shape, list, name } = parameter;
  const drawn = (own: Shape) => {
    // Sampling is slow, and a few dozen values are enough for an optional field.
    const turn = draw.use === 'argument' ? '' : parameter.required ? draw.tag : draw.serial % 24;
    const known = samples.get(own) ?? samples.set(own, new Map()).get(own);
    const seed = `${draw.seed} ${name} ${turn}`;
    if (!known?.has(seed)) known?.set(seed, sample(own, { random: seededRandom(seed), name }));
    return known?.get(seed) ?? null;
  };
  const takesAny =
    parameter.kind === 'text' && !item.pattern && (item.maxLength ?? 99) > 30 && (item.minLength ?? 0) < 9;
  const value =
    candidates(parameter, place, draw).find((each) => takesAny || fits(item, concrete(each))) ?? literally(drawn(item));
  return !list ? value : fits(shape, concrete([value])) ? [value] : literally(drawn(shape));
}

const unlike = (item: Shape, tag: string) =>
  sample(
    { ...item, examples: [], default: undefined, description: undefined },
    { random: seededRandom(tag), name: '' },
  );

const literally = (value: Json) => mapStrings(value, escapeTemplate, escapeTemplate);

function candidates(parameter: Parameter, place: number, { tag, serial, use }: Draw): Json[] {
  const { item, shape, kind, sense, format } = parameter;
  const rotated = (values: Json[], by: number) => values.map((_, i) => values[(i + by) % values.length] ?? null);
  const mark = `${RUN_ID}${(place + 10).toString(36)}${tag}`;
  if (kind === 'choice') {
    const options = listedValues(item, parameter.name).filter((option) => !holdsTemplate(option));
    const mild = options.filter((option) => !soundsDrastic(option));
    if (use === 'argument' || sense === 'control' || sense === 'state') return [shape.default ?? [], mild].flat();
    const others = mild.filter((option) => option !== shape.default);
    return [...rotated(others, serial), ...options];
  }
  if (kind === 'flag')
    return [use === 'argument' || sense === 'control' ? shape.default === true : shape.default !== true];
  if (kind === 'moment') {
    const turn = use === 'argument' ? 0 : serial * 11 + (Number.parseInt(tag.slice(0, 3), 36) % 1889) * 10;
    return [momentFor(parameter, turn, place)];
  }
  if (kind === 'number' && sense === 'key') return [farNumber(item, serial)];
  if (kind === 'number' && use === 'argument') return shape.default === undefined && sense === 'high' ? [10, 2] : [];
  if (kind === 'number') {
    const small = rotated([2, 3, 4, 1, 0.5, 0.25], serial).map((step) => Number(step) + Math.max(0, item.minimum ?? 0));
    // A share of a few cents is lost in the rounding.
    const scale = use === 'field' && /cents?$/i.test(parameter.name) ? 11 : 1;
    const plain = rotated(NUMBERS[use as keyof typeof NUMBERS], place + serial).map(
      (number) => Number(number) * scale + (sense === 'high' ? 100 : 0),
    );
    const raised = plain.flatMap((number) => [number + (item.minimum ?? 0), number * (item.multipleOf ?? 1)]);
    // One value that fits is too few, since each record would have it.
    const [roomy = []] = [plain, raised, rotated([7, 11, 13, 17, 19], place + serial)].filter(
      (some) => some.filter((number) => fits(item, number)).length > 2,
    );
    return [...roomy, ...rotated([2, 3, 4], serial), ...small, ...raised].filter((number) => number !== shape.default);
  }
  if (format === 'email') return [`uat-${mark}@example.com`];
  if (format === 'uri') return [`${LOOPBACK.origin}/uat/${mark}`];
  // Of two times of day, the first is more likely the start.
  if (isClock(parameter)) return [`${String(9 + (place % 10)).padStart(2, '0')}:${serial % 2 ? '00' : '30'}`];
  // A code that is too short for the marker must still differ from call to call, as its example would not.
  if (kind === 'formatted' && !format && use !== 'argument' && (item.pattern || sense === 'key'))
    return [
      `U${tag.toUpperCase()}`,
      `u${tag}`,
      ...(parameter.required ? [literally(unlike(item, `${tag} ${place}`))] : []),
    ];
  if (kind !== 'text' || (use === 'argument' && suggestedValues(shape, parameter.name).length > 0)) return [];
  return textsFor(item, mark);
}

export const isClock = ({ kind, item }: Parameter) =>
  kind === 'formatted' && item.pattern !== undefined && fits(item, '09:00');

/** People fill their keys from the low end. */
export function farNumber({ minimum = 1, maximum, exclusiveMaximum }: Shape, serial: number): number {
  const highest = Math.floor(Math.min(maximum ?? 900_001, (exclusiveMaximum ?? 900_002) - 1, 900_001));
  return highest - (serial % Math.max(1, Math.floor(highest - minimum)));
}

/** Each call gets a month of its own, and an end comes after its start, or with no such names after the parameters before it. */
function momentFor(parameter: Parameter, serial: number, place: number): string {
  const { format, sense, item, name } = parameter;
  const isLater = sense === 'high';
  const [year, turns] = isPast(item, name) ? [2001, 2003] : [2041, 20_000];
  const day =
    (serial % turns) * 3 +
    (isLater && (format === 'date' || serial === 0) ? 1 : !sense && format === 'date' ? place % 10 : 0);
  const minute = sense || format === 'date' ? 30 : 5 * (place % 12);
  const iso = new Date(Date.UTC(year, 2, 14 + day, isLater ? 11 : 10, minute)).toISOString();
  return describedMoment(item, iso) ?? (format === 'date' ? iso.slice(0, 10) : iso.replace('.000', ''));
}

export const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text);

/** A date, or a date and time, so many days later. One in another notation stays as it is. */
export function daysFrom(moment: string, days: number): string {
  const day = Date.parse(/^\d{4}-\d\d-\d\d/.exec(moment)?.[0] ?? '');
  return Number.isNaN(day) ? moment : new Date(day + days * 86_400_000).toISOString().slice(0, 10) + moment.slice(10);
}

const isPast = ({ description = '' }: Shape, name: string) =>
  /birth|dob|born|ed (at|on|date)$|^spent/.test(words(name).join(' ')) ||
  (/\b(past|not (be )?in the future)\b/i.test(description) && !/not (be )?in the past/i.test(description));

/** Whether an option sounds as if it took data away, or ended a record's life. */
export const soundsDrastic = (option: Json) =>
  /error|fail|delet|archiv|cancel|clos|clear|reset|purge|wipe|truncate|flush|prune|drop|remove|destroy|erase|force|overwrite|replace/i.test(
    asText(option),
  );
