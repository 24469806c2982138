import type { History, HistoryPoint } from '../results/analysis/history.js';
import { duration } from './wording.js';

/** Something that is followed from run to run. */
export interface Measure {
  label: string;
  of: (run: HistoryPoint) => number | undefined;
  format: (value: number) => string;
  detail: (run: HistoryPoint) => string;
  /** The top of the scale, when it does not follow the values. */
  top?: number;
}

const percent = (value: number) => `${value}%`;

export const MEASURES: Measure[] = [
  { label: 'pass rate', of: (run) => run.pass_rate, format: percent, detail: (run) => `${run.fail} failed`, top: 100 },
  {
    label: 'coverage',
    of: (run) => (run.tools > 0 ? run.coverage : undefined),
    format: percent,
    detail: (run) => `${run.tools_tested} of ${run.tools}`,
    top: 100,
  },
  {
    label: 'median latency',
    of: (run) => run.median_ms,
    format: (ms) => (ms < 10 ? `${Number(ms.toFixed(1))} ms` : duration(ms)),
    detail: (run) => `p95 ${duration(run.p95_ms ?? 0)}`,
  },
];

/** The last thirty values of each measure as a row of bars, with the first and the last of them in figures. */
export function trends({ runs }: History): { label: string; bars: string; span: string }[] {
  return MEASURES.flatMap(({ label, of, format }) => {
    const values = runs.slice(-30).flatMap((run) => of(run) ?? []);
    if (values.length < 2) return [];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const bars = values.map((value) => '▁▂▃▄▅▆▇█'[high === low ? 3 : Math.round(((value - low) / (high - low)) * 7)]);
    return { label, bars: bars.join(''), span: `${format(values[0] ?? 0)} → ${format(values.at(-1) ?? 0)}` };
  });
}
