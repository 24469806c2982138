import type { Parameter, Sense } from '../operations.js';
import { isClock } from './values.js';
/** How a call says from when until when: by a start and an end, or by a start and a length. */
export interface Span {
  start: Parameter;
  end: Parameter;
  /** How much of a length one step is. A step is a day for dates, and else an hour. */
  perStep?: number;
}

/** A start and an end: two times of day, or else the moments that are named so. */
export function endsIn(parameters: readonly Parameter[]): Partial<Span> {
  const named = (own: Sense) => parameters.find((each) => isMoment(each) && each.sense === own);
  const [start = named('low'), end = named('high')] = parameters.filter(isClock);
  return { start, end };
}

const isMoment = ({ kind, list }: Parameter) => kind === 'moment' && !list;

export function spanIn(parameters: readonly Parameter[]): Span | undefined {
  const { start = parameters.find(isMoment), end } = endsIn(parameters);
  if (start && end && start !== end && (isClock(end) || start.format === end.format)) return { start, end };
  const units: [RegExp, number][] =
    start?.format === 'date'
      ? [[/night|day/i, 1]]
      : [
          [/min(ute)?s?$/i, 60],
          [/hour/i, 1],
        ];
  const lengths = units.flatMap(([unit, perStep]) =>
    parameters.flatMap((each) => (each.kind === 'number' && unit.test(each.name) ? { end: each, perStep } : [])),
  );
  return start && lengths[0] && { start, ...lengths[0] };
}
