import { between, type Random } from '../../core/random.js';
import type { Shape } from '../types.js';
import { LOOPBACK } from './addresses.js';
import { byName } from './implied.js';

/** One end of a range of numbers. */
export interface Edge {
  keyword: 'minimum' | 'maximum' | 'exclusiveMinimum' | 'exclusiveMaximum';
  limit: number;
  /** The nearest value that is allowed, and the nearest that is not. Both are multiples of the step. */
  inside: number;
  outside: number;
}

/** Names whose default is never used: it would make a test wait, or reach a real service on this machine. */
const OVERRIDDEN: [RegExp, number][] = [
  [/\bport$/, LOOPBACK.port],
  // A timeout of one millisecond would fail any call.
  [/\btime ?out (in )?(ms|millis|milliseconds)$/, 1000],
  [/\b(duration|time ?out|wait|delay|sleep|interval|seconds|secs|ms)\b|^time$/, 1],
];

const PLAUSIBLE: [RegExp, number][] = [
  [/\b(lat|latitude)$/, 51.5],
  [/\b(lon|lng|longitude)$/, -0.12],
  [/\byear$/, 2025],
  [/\bage$/, 30],
  [/\b(offset|skip|index)$/, 0],
  [/^page( number| num)?$/, 1],
  [/\bwidth$/, 800],
  [/\bheight$/, 600],
  [/\b(limit|page size|per page|max results)$/, 10],
  // The two ends of a range are sampled apart, and must still be in order.
  [/^(start|from|min)\b/, 1],
  [/^(end|to|max)\b/, 5],
];

/** The number that a name calls for whatever the schema suggests, if it calls for one. */
export function overriddenNumber(shape: Shape, name: string): number | undefined {
  const large = typeof shape.default === 'number' && shape.default >= 1000;
  const inMilliseconds = large || /\b(ms|milliseconds)\b/i.test(shape.description ?? '');
  return byName(OVERRIDDEN, /time_?out$/i.test(name) && inMilliseconds ? `${name} ms` : name);
}

/** Small numbers within the bounds, the most plausible first. */
export function* numbersFor(shape: Shape, name: string, random: Random): Generator<number> {
  const wanted = overriddenNumber(shape, name) ?? byName(PLAUSIBLE, name) ?? between(random, 2, 5);
  const [low, high] = [edgeOf(shape, 'lower'), edgeOf(shape, 'upper')];
  const [least, most] = [low?.inside ?? Number.NEGATIVE_INFINITY, high?.inside ?? Number.POSITIVE_INFINITY];
  const step = stepOf(shape);
  const preferred = step ? tidy(Math.ceil(wanted / step) * step) : wanted;
  const middle = low && high ? tidy((low.limit + high.limit) / 2) : undefined;
  // In a range such as 0 to 1, the middle is more ordinary than either end.
  if (!step && middle !== undefined && preferred > most && most - least <= 2) yield middle;
  const start = Math.min(most, Math.max(least, preferred));
  const stride = step ?? Math.min(1, Math.abs(most - least) / 200);
  yield start;
  for (let i = 1; i <= 500; i++) {
    yield* [tidy(start + i * stride), tidy(start - i * stride)].filter((next) => next >= least && next <= most);
  }
  if (middle !== undefined) yield middle;
}

/** The stricter bound at one end. One at 2^53 or beyond, as zod writes for every integer, is no real bound. */
export function edgeOf(shape: Shape, end: 'lower' | 'upper'): Edge | undefined {
  const sign = end === 'lower' ? 1 : -1;
  const keywords =
    end === 'lower' ? (['exclusiveMinimum', 'minimum'] as const) : (['exclusiveMaximum', 'maximum'] as const);
  const [bound] = keywords
    .flatMap((keyword) => (shape[keyword] === undefined ? [] : [{ keyword, limit: shape[keyword] }]))
    .sort((a, b) => sign * (b.limit - a.limit));
  if (!bound || Math.abs(bound.limit) >= Number.MAX_SAFE_INTEGER) return undefined;
  const { limit } = bound;
  const exclusive = bound.keyword === keywords[0];
  const step = stepOf(shape);
  if (step === undefined) {
    const range =
      (shape.exclusiveMaximum ?? shape.maximum ?? Number.NaN) - (shape.exclusiveMinimum ?? shape.minimum ?? Number.NaN);
    const nudge = sign * Math.max(range > 0 ? Math.min(0.01, range / 4) : 0.01, Math.abs(limit) * 1e-12);
    return exclusive
      ? { ...bound, inside: tidy(limit + nudge), outside: limit }
      : { ...bound, inside: limit, outside: tidy(limit - nudge) };
  }
  const times = tidy((sign * limit) / step);
  const first = exclusive ? Math.floor(times) + 1 : Math.ceil(times);
  return { ...bound, inside: tidy(sign * first * step), outside: tidy(sign * (first - 1) * step) };
}

/** Drops the noise of binary fractions, as in 0.1 × 3, and the sign of zero. */
export function tidy(amount: number): number {
  return (Number.isInteger(amount) ? amount : Number(amount.toPrecision(15))) + 0;
}

function stepOf({ type, multipleOf }: Shape): number | undefined {
  if (type !== 'integer') return multipleOf;
  for (let times = 1; multipleOf !== undefined && times <= 1000; times++) {
    if (Number.isInteger(tidy(times * multipleOf))) return tidy(times * multipleOf);
  }
  return 1;
}
