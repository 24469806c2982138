import { RESULTS_FORMAT_VERSION, type RunMetadata, type RunResults } from '../results/types.js';
import { testsOf } from '../results/verdict.js';

/** The results of a server on which no test ran. Their verdict is PARTIAL. */
export function notRun(
  name: string,
  why: Partial<Pick<RunMetadata, 'started_at' | 'error' | 'interrupted'>>,
): RunResults {
  const now = new Date().toISOString();
  const tool_coverage = { tested: 0, total: 0, percentage: 0, untested: [] };
  return {
    version: '1.0',
    format_version: RESULTS_FORMAT_VERSION,
    metadata: {
      plan_file: '',
      server_name: name,
      fleet_name: name,
      mode: 'mcp',
      started_at: now,
      completed_at: now,
      execution_mode: 'standard',
      ...why,
    },
    summary: { total_tests: 0, pass: 0, fail: 0, skip: 0, error: 0, tool_coverage },
    phases: [],
    findings: [],
    left_behind: [],
    warnings: [],
    tools: [],
  };
}

/** The replies of hundreds of servers would not fit in memory, or in Redis. A server's own folder keeps them. */
export function withoutPassedReplies(results: RunResults): RunResults {
  delete results.variables;
  for (const test of testsOf(results).filter(({ status }) => status === 'pass')) {
    for (const key of ['response', 'output', 'variables_stored', 'stderr'] as const) delete test[key];
    for (const call of [...(test.calls ?? []), ...(test.follow_ups ?? [])]) delete call.response;
  }
  // A short string that was cut from a long one keeps the long one alive, and a copy does not.
  return structuredClone(results);
}
