import { indexBy } from '../../core/lists.js';
import type { RunResults, TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';

/** What is known of a run when one of its failures is pinned on a tool. */
export interface Scene {
  runId: string;
  result(id: string | undefined): TestResult | undefined;
  /** The earlier tests that bear on a failure, in order. */
  before(test: TestResult): TestResult[];
  /** Some of the tests that ran just before it, and just after it, each in order. */
  around(test: TestResult): [TestResult[], TestResult[]];
  /** The tests that look at the effect of this one. */
  witnesses(id: string): readonly TestResult[];
  /** Some of the failed tests that this one bears on. */
  doubters(id: string): readonly TestResult[];
  /** Whether the server says that a tool only reads, or that it does not. */
  reads(tool: string): boolean | undefined;
}

/** Thousands of failures may rest on one write, and each would look at all the others. */
const MOST_OTHERS = 20;

export function sceneOf(results: Pick<RunResults, 'phases' | 'metadata' | 'tools'>): Scene {
  const tests = testsOf(results);
  const places = new Map(tests.map(({ id }, place) => [id, place]));
  const witnesses = indexBy(tests, ({ checks }) => (checks ? [checks] : []));
  const doubters = indexBy(tests, ({ after = [], context = [] }) => [...after, ...context]);
  const hints = new Map(results.tools?.map(({ name, annotations }) => [name, annotations?.readOnlyHint]));
  return {
    runId: results.metadata.run_id ?? '',
    result: (id = '') => tests[places.get(id) ?? -1],
    before: ({ after = [], context = [] }) =>
      [...after, ...context]
        .flatMap((id) => places.get(id) ?? [])
        .sort((a, b) => a - b)
        .flatMap((place) => tests[place] ?? []),
    around({ id }) {
      const place = places.get(id) ?? 0;
      return [tests.slice(Math.max(0, place - MOST_OTHERS), place), tests.slice(place + 1, place + 1 + MOST_OTHERS)];
    },
    witnesses: (id) => witnesses.get(id) ?? [],
    doubters: (id) => doubters.get(id)?.slice(0, MOST_OTHERS) ?? [],
    reads: (tool) => (typeof hints.get(tool) === 'boolean' ? hints.get(tool) === true : undefined),
  };
}
