import type { Parameter } from '../operations.js';
import { isClock } from './values.js';
/** How a call says from when until when: by a start and an end, or by a start and a length. */
export interface Span {
  start: Parameter;
  end: Parameter;
  /** How much of a length one step is. A step is a day for dates, and else an hour. */
  perStep?: number;
}

export function spanIn(parameters: readonly Parameter[]): Span | undefined {
  const [opens, closes] = parameters.filter(isClock);
  if (opens && closes) return { start: opens, end: closes };
  const moments = parameters.filter(({ kind, list }) => kind === 'moment' && !list);
  const start = opens ?? moments.find(({ sense }) => sense === 'low') ?? moments[0];
  const end = moments.find(({ sense }) => sense === 'high');
  if (start && end && start !== end && start.format === end.format) return { start, end };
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
