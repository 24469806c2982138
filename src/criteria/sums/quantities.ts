import { type Json, typeOf } from '../../core/json.js';
import { asText, previewTyped } from '../../core/json-text.js';
import { unusable } from '../form.js';

/** A number, a moment or a length of time, with 18 decimals so that money adds up exactly. Time is in seconds. */
export interface Quantity {
  kind: 'number' | 'date' | 'duration' | 'number of months';
  size: bigint;
  /** Of a date: how many seconds its zone is ahead of UTC, if it has a zone. */
  zone?: number;
  /** Of a date: it has no time of day. */
  isDay?: boolean;
}

export const ONE = 10n ** 18n;
/** What a sum of binary fractions may be off by. */
export const SLACK = ONE / 10n ** 9n;
const DAY = 86_400n * ONE;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

export const plain = (size: bigint): Quantity => ({ kind: 'number', size });

/** Money is often sent as text, such as "12.50". Dates are those of ISO 8601. */
export function readQuantity(value: Json): Quantity | undefined {
  if (typeOf(value) !== 'number' && typeof value !== 'string') return undefined;
  const isHuge = typeof value === 'number' && Number.isInteger(value);
  const text = isHuge
    ? String(BigInt(value))
    : typeof value === 'number' && /e/.test(String(value))
      ? value.toFixed(18)
      : asText(value);
  const [, sign, whole, decimals = ''] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole) return plain(BigInt(`${sign}${whole}${decimals.slice(0, 18).padEnd(18, '0')}`));
  const [, day, time, fraction = '', offset] = DATE.exec(text) ?? [];
  const ms = Date.parse(`${day}T${time ?? '00:00'}Z`);
  // `Date` reads 30 February as a day in March.
  if (Number.isNaN(ms) || !new Date(`${day}T00:00Z`).toJSON().startsWith(day ?? '')) return undefined;
  const [, ahead = '+', hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset ?? '') ?? [];
  const zone = Number(`${ahead}1`) * (Number(hours) * 3600 + Number(minutes) * 60);
  const size = BigInt(ms / 1000 - zone) * ONE + (readQuantity(`0${fraction}`)?.size ?? 0n);
  return { kind: 'date', size, zone: offset ? zone : undefined, isDay: !time };
}

export const quantityOf = (value: Json, isOpen = false): Quantity =>
  readQuantity(value) ?? unusable(`${previewTyped(value)} is neither a number nor a date`, isOpen);

export function shown({ kind, size, zone, isDay }: Quantity): string {
  const decimal = (of: bigint) => {
    const digits = String(rounded(of < 0n ? -of : of, 9) / SLACK).padStart(10, '0');
    return `${of < 0n ? '-' : ''}${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, '');
  };
  if (kind === 'number' || kind === 'number of months') return `${decimal(size)}${kind === 'number' ? '' : ' months'}`;
  if (kind === 'duration') return size % DAY === 0n ? `${size / DAY} days` : `${decimal(size)} seconds`;
  const text = new Date(Number((size * 1000n) / ONE)).toJSON() ?? 'no date';
  return isDay ? text.slice(0, 10) : text.replace('.000', '').replace('Z', zone === undefined ? '' : 'Z');
}

/** Halves go away from zero, unless it is rounded `up` or `down`. */
export function rounded(size: bigint, decimals: number, way?: string): bigint {
  const step = 10n ** BigInt(18 - Math.min(decimals, 18));
  const slack = step > SLACK ? SLACK : 0n;
  if (way === 'up') return -rounded(-size, decimals, 'down');
  if (way === 'down') return floor(size + slack, step);
  return size < 0n ? -rounded(-size, decimals) : floor(size + slack + step / 2n, step);
}

const floor = (size: bigint, step: bigint) => size - (((size % step) + step) % step);
const local = ({ size, zone = 0 }: Quantity) => size + BigInt(zone) * ONE;

/** Beside a date with no time of day, a moment counts as the day that it was written with. */
export function minus(a: Quantity, b: Quantity): Quantity {
  if (a.kind !== 'date' || b.kind !== 'date') return plus(a, { ...b, size: -b.size }, 'compared with or taken from');
  if (a.isDay || b.isDay) return { kind: 'duration', size: floor(local(a), DAY) - floor(local(b), DAY) };
  const size = a.size - b.size;
  if ((a.zone === undefined) !== (b.zone === undefined) && size * size < DAY * DAY)
    unusable(`only one of ${shown(a)} and ${shown(b)} has a time zone`, true);
  return { kind: 'duration', size };
}

export function plus(a: Quantity, b: Quantity, verb = 'added to'): Quantity {
  if (a.kind === b.kind && a.kind !== 'date') return { kind: a.kind, size: a.size + b.size };
  if (a.kind === 'date' && b.kind === 'duration') return { ...a, size: a.size + b.size };
  if (a.kind !== 'date' || b.kind !== 'number of months' || b.size % ONE !== 0n)
    return unusable(
      `a ${b.kind} cannot be ${verb} a ${a.kind}; a length of time needs its unit, as in "30 days"`,
      true,
    );
  const start = new Date(Number(floor(local(a), DAY) / ONE) * 1000);
  const dayIn = (months: number, day: number) =>
    Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + Number(b.size / ONE) + months, day);
  // A month after 31 January is the last day of February.
  const ms = Math.min(dayIn(0, start.getUTCDate()), dayIn(1, 0)) - start.getTime();
  return Number.isNaN(ms) ? unusable('that is no date', true) : { ...a, size: a.size + BigInt(ms / 1000) * ONE };
}

export function times(a: Quantity, b: Quantity): Quantity {
  const { kind } = a.kind === 'number' ? b : a;
  if (kind === 'date' || (a.kind !== 'number' && b.kind !== 'number'))
    unusable(`a ${a.kind} cannot be multiplied by a ${b.kind}`, true);
  return { kind, size: (a.size * b.size) / ONE };
}

export function divided(a: Quantity, b: Quantity): Quantity {
  if (a.kind === 'date' || (b.kind !== 'number' && b.kind !== a.kind))
    unusable(`a ${a.kind} cannot be divided by a ${b.kind}`, true);
  if (b.size === 0n) unusable('a division by zero');
  return { kind: b.kind === 'number' ? a.kind : 'number', size: (a.size * ONE) / b.size };
}

const SECONDS = { ms: '0.001', millisecond: '0.001', second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };

export const UNIT = `(?:${Object.keys(SECONDS).join('|')}|month|year)s?`;

/** One of a unit of time. */
export function unit(word: string): Quantity {
  const name = word.toLowerCase().replace(/(?<=..)s$/, '');
  if (name === 'month' || name === 'year') return { kind: 'number of months', size: name === 'year' ? 12n * ONE : ONE };
  return { kind: 'duration', size: quantityOf(SECONDS[name as keyof typeof SECONDS]).size };
}
