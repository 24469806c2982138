import { groupBy } from '../../core/lists.js';
import type { TestResult } from '../types.js';

/** A tool whose calls take clearly longer than in the baseline. The times are medians. */
export interface SlowerTool {
  tool: string;
  before_ms: number;
  after_ms: number;
  /** How many tests the medians rest on. */
  samples: number;
}

/** With few samples a single pause can be the median, so more is asked of them. */
const THRESHOLDS = [
  { samples: 5, ratio: 1.5, ms: 20 },
  { samples: 3, ratio: 2, ms: 50 },
  { samples: 1, ratio: 3, ms: 200 },
];
/** The share of a tool's tests that must each have become slower. */
const AGREEMENT = 0.8;

/** The time of each call in a test that passed. A failure's time says more about the failure than about the tool. */
export function latencies({ status, tool, duration_ms, calls, attempts }: TestResult): { tool: string; ms: number }[] {
  if (status !== 'pass' || (attempts ?? 1) > 1) return [];
  if (calls) return calls.map((call) => ({ tool: call.tool, ms: call.duration_ms }));
  return duration_ms === undefined ? [] : [{ tool, ms: duration_ms }];
}

export function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.max(0, Math.ceil(sorted.length * share) - 1)];
}

/** Compares each test with itself in the baseline, so that a different mix of tests is not taken for a slower tool. */
export function slowerTools(partners: ReadonlyMap<TestResult, TestResult>): SlowerTool[] {
  const typical = (test: TestResult) => {
    const own = latencies(test).filter(({ tool }) => tool === test.tool);
    return quantile(
      own.map(({ ms }) => ms),
      0.5,
    );
  };
  // A refusal is quick however slow the work has become, so it would hide the change.
  const pairs = [...partners]
    .filter(([{ mode }]) => mode !== 'negative')
    .flatMap(([now, then]) => {
      const [after, before] = [typical(now), typical(then)];
      return after === undefined || before === undefined ? [] : { tool: now.tool, before, after };
    });
  const slower = [...groupBy(pairs, ({ tool }) => tool)].flatMap(([tool, group]): SlowerTool | [] => {
    const median = (key: 'before' | 'after') =>
      quantile(
        group.map((pair) => pair[key]),
        0.5,
      ) ?? 0;
    const [before_ms, after_ms, samples] = [median('before'), median('after'), group.length];
    const { ratio = 0, ms = 0 } = THRESHOLDS.find((threshold) => samples >= threshold.samples) ?? {};
    const agreeing = group.filter(({ before, after }) => after - before >= ms / 2).length;
    const isClear = after_ms >= before_ms * ratio && after_ms - before_ms >= ms && agreeing >= samples * AGREEMENT;
    return isClear ? { tool, before_ms, after_ms, samples } : [];
  });
  return slower.sort((a, b) => b.after_ms - b.before_ms - (a.after_ms - a.before_ms));
}
