import { compact } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { printable, shorten } from '../../core/text.js';
import { percentage, summaryOf } from '../../results/analysis/coverage.js';
import type { RunResults, TestResult } from '../../results/types.js';
import { worstStatus } from '../../results/verdict.js';
import { findingsByCause } from './causes.js';

/** A test as another tool reported it. `tool` is its file or class. */
export type ForeignTest = Omit<TestResult, 'id'> & { suite: string };

/** A run as another tool reported it. */
export interface ForeignRun {
  format: string;
  tests: ForeignTest[];
  started_at?: string;
  duration_ms?: number;
  /** What went wrong outside any test. */
  error?: string;
}

const MOST_CHARACTERS = 20_000;

/** Another tool's run in the form of our own, so that findings, history and reports need not know the difference. */
export function asResults(run: ForeignRun, file: string, savedAt: Date): RunResults {
  const clean = (text: string | undefined) =>
    text?.trim() ? shorten(printable(text).trim(), MOST_CHARACTERS) : undefined;
  const numbered = run.tests.map((test, i) => ({ ...test, id: `T${String(i + 1).padStart(3, '0')}` }));
  const phases = [...groupBy(numbered, ({ suite }) => suite)].map(([name, members], i) => {
    const tests = members.map(({ suite: _, error_details, output, stderr, ...test }) =>
      compact({ ...test, error_details: clean(error_details), output: clean(output), stderr: clean(stderr) }),
    );
    const status = worstStatus(tests) ?? 'skip';
    return { id: `S${String(i + 1).padStart(2, '0')}`, name, status, tests } as const;
  });
  const started = Date.parse(run.started_at ?? '') || savedAt.getTime();
  const lasted = run.duration_ms ?? numbered.reduce((sum, test) => sum + (test.duration_ms ?? 0), 0);
  return {
    version: '1.0',
    metadata: compact({
      plan_file: file,
      server_name: 'The app',
      mode: 'ui',
      execution_mode: 'full',
      started_at: new Date(started).toISOString(),
      completed_at: new Date(started + Math.min(Math.max(lasted, 0), 1e10)).toISOString(),
      imported_from: run.format,
      error: clean(run.error),
    }),
    summary: summaryOf(numbered, { tested: 0, total: 0 }),
    phases,
    findings: findingsByCause(phases.flatMap(({ tests }) => tests)),
    tools: [],
  };
}

/** A test that was tried several times, and did not always end the same way. */
export function trialsOf(total: number, passed: number): TestResult['trials'] {
  return passed > 0 && passed < total ? { total, passed, pass_rate: percentage(passed, total) } : undefined;
}
