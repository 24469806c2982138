import * as z from 'zod';
import { limits } from '../../core/limits.js';
import { blank } from '../../schema/merge.js';
import type { Shape } from '../../schema/types.js';
import { hasFormat } from '../../schema/values/formats.js';
import { edgeOf, tidy } from '../../schema/values/numbers.js';
import { ToolError } from '../errors.js';

const BOUND = z.union([z.number(), z.string()]);
const EXCLUSIVE = z.union([BOUND, z.boolean()]);
const LENGTH = z.int().min(0).max(limits.generatedChars);

/** The specification's words and JSON Schema's are both taken. */
export const CONSTRAINTS = z.strictObject({
  min: BOUND.optional().describe('The least value: a number, a date or a date and time.'),
  max: BOUND.optional().describe('The greatest value.'),
  exclusive_min: EXCLUSIVE.optional().describe('A bound that is itself not allowed, or true to say so of min.'),
  exclusive_max: EXCLUSIVE.optional(),
  min_length: LENGTH.optional().describe('For text.'),
  max_length: LENGTH.optional(),
  type: z
    .enum(['integer', 'number', 'decimal', 'float', 'string', 'date', 'date-time'])
    .optional()
    .describe('By default the bounds show it.'),
  step: z
    .number()
    .positive()
    .optional()
    .describe('The distance between two numbers. By default it is their last decimal place.'),
  decimals: z.int().min(0).max(10).optional().describe('The decimal places of a number, in place of step.'),
  minimum: BOUND.optional(),
  maximum: BOUND.optional(),
  exclusiveMinimum: EXCLUSIVE.optional(),
  exclusiveMaximum: EXCLUSIVE.optional(),
  minLength: LENGTH.optional(),
  maxLength: LENGTH.optional(),
  multipleOf: z.number().positive().optional(),
  format: z.enum(['date', 'date-time']).optional(),
});

type Constraints = z.output<typeof CONSTRAINTS>;

export interface BoundaryCase {
  name: string;
  value: number | string;
  valid: boolean;
}

/** How values of one kind lie on a line of numbers. */
interface Scale {
  step: number;
  read(bound: number | string): number;
  write(place: number): number | string;
}

const DAY_MS = 86_400_000;
const impossible = (why: string, fix = 'Mend the constraints.') =>
  new ToolError('INVALID_INPUT', `The constraints are impossible: ${why}.`, fix);

/** The values at, just inside and just outside each bound, and one well inside, in ascending order. */
export function boundaryCases(given: Constraints): BoundaryCase[] {
  const [minLength, maxLength] = [given.min_length ?? given.minLength, given.max_length ?? given.maxLength];
  const lower = end(given.min ?? given.minimum, given.exclusive_min ?? given.exclusiveMinimum);
  const upper = end(given.max ?? given.maximum, given.exclusive_max ?? given.exclusiveMaximum);
  const bounds = [...Object.values(lower), ...Object.values(upper)].filter((bound) => bound !== undefined);
  const hasLengths = (minLength ?? maxLength) !== undefined;
  if (hasLengths && bounds.length > 0) throw impossible('they bound both a value and a length', 'Ask for each apart.');
  if (!hasLengths && bounds.length === 0)
    throw new ToolError(
      'INVALID_INPUT',
      'The constraints have no bound.',
      'Give min or max, or min_length or max_length.',
    );
  const isText =
    hasLengths || (given.type === 'string' && !given.format && bounds.every((bound) => typeof bound === 'number'));
  const scale = isText ? lengths() : scaleOf(given, bounds);
  const at = (bound: number | string | undefined) => (bound === undefined ? undefined : scale.read(bound));
  const shape: Shape = {
    ...blank('number'),
    multipleOf: scale.step,
    minimum: at(minLength ?? lower.inclusive),
    maximum: at(maxLength ?? upper.inclusive),
    exclusiveMinimum: at(lower.exclusive),
    exclusiveMaximum: at(upper.exclusive),
  };
  const [low, high] = [edgeOf(shape, 'lower'), edgeOf(shape, 'upper')];
  const [least, most] = [low?.inside ?? (isText ? 0 : -Infinity), high?.inside ?? Infinity];
  if (least > most)
    throw impossible(
      `no ${isText ? 'length' : 'value'} lies between the minimum ${bounds[0] ?? minLength} and the maximum ${bounds.at(-1) ?? maxLength}`,
    );
  const { step } = scale;
  const middle = Number.isFinite(least + most)
    ? (least + most) / 2
    : Number.isFinite(least)
      ? least + 10 * step
      : most - 10 * step;
  const places = {
    below_minimum: low?.outside,
    at_minimum: low?.inside,
    above_minimum: low && low.inside + step < most ? tidy(low.inside + step) : undefined,
    nominal: tidy(Math.floor(tidy(middle / step)) * step),
    below_maximum: high && high.inside - step > least ? tidy(high.inside - step) : undefined,
    at_maximum: high?.inside,
    above_maximum: high?.outside,
  };
  return Object.entries(places).flatMap(([name, place]) =>
    place === undefined || (isText && place < 0)
      ? []
      : { name, value: scale.write(place), valid: place >= least && place <= most },
  );
}

function end(bound: number | string | undefined, exclusive: number | string | boolean | undefined) {
  if (typeof exclusive !== 'boolean') return { inclusive: bound, exclusive };
  return exclusive ? { exclusive: bound } : { inclusive: bound };
}

function lengths(): Scale {
  const read = (bound: number | string) => {
    if (LENGTH.safeParse(bound).success) return Number(bound);
    throw impossible(`${bound} is not a length from 0 to ${limits.generatedChars}`);
  };
  return { step: 1, read, write: (length) => 'a'.repeat(length) };
}

function scaleOf({ type, format, step, multipleOf, decimals }: Constraints, bounds: (number | string)[]): Scale {
  const isNumber = (bound: number | string) => typeof bound === 'number' || /^-?\d+(\.\d+)?$/.test(bound);
  const kind = format ?? type;
  if (!kind?.startsWith('date') && bounds.every(isNumber)) {
    const placesOf = (bound: number | string) => {
      const [digits = '', exponent = 0] = String(bound).split('e');
      return Math.max(0, (digits.split('.')[1]?.length ?? 0) - Number(exponent));
    };
    const seen = Math.max(...bounds.map(placesOf));
    const isDecimal = type === 'number' || type === 'decimal' || type === 'float';
    const unit =
      step ?? multipleOf ?? Number(`1e-${type === 'integer' ? 0 : (decimals ?? Math.max(seen, isDecimal ? 2 : 0))}`);
    if (type === 'integer' && !Number.isInteger(unit)) throw impossible(`integers cannot have a step of ${unit}`);
    const read = (bound: number | string) => {
      if (Math.abs(Number(bound)) / Math.min(unit, 1) < (Number.isInteger(unit) ? Number.MAX_SAFE_INTEGER : 1e14))
        return Number(bound);
      throw new ToolError(
        'INVALID_INPUT',
        `The neighbours of ${bound} cannot be written exactly as JSON numbers.`,
        'Use a smaller bound, or a larger step.',
      );
    };
    return { step: unit, read, write: (place) => place };
  }
  const hasTime = kind === 'date-time' || (kind !== 'date' && bounds.some((bound) => /T/.test(String(bound))));
  const unitMs = hasTime ? 1000 : DAY_MS;
  const read = (bound: number | string) => {
    const text = String(bound);
    if (!hasFormat('date', text) && !hasFormat('iso-date-time', text))
      throw impossible(
        `${text.slice(0, 60)} is not a number, or a date such as 2026-03-01`,
        'Give both bounds in one form.',
      );
    // A time with no zone would be read in this machine's.
    return Date.parse(text.replace(/[T ][\d:.]+$/, '$&Z')) / unitMs;
  };
  return {
    step: 1,
    read,
    write: (place) => new Date(place * unitMs).toISOString().replace(hasTime ? /\.\d+/ : /T.*/, ''),
  };
}
