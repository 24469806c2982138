import type { UntestedTool } from '../../src/plan/types.js';
import { countStatuses, toolCoverage } from '../../src/results/analysis/coverage.js';
import type { RunResults, TestResult } from '../../src/results/types.js';

type Test = Partial<TestResult>;
type Extras = Omit<Partial<RunResults>, 'metadata'> & {
  metadata?: Partial<RunResults['metadata']>;
  untested?: UntestedTool[];
};

/** Results of the given tests, in one phase or in named ones. By default the server lists just the tools they call. */
export function resultsOf(tests: Test[] | Record<string, Test[]>, extras: Extras = {}): RunResults {
  const { metadata, untested = [], ...rest } = extras;
  const phases = Object.entries(Array.isArray(tests) ? { Notes: tests } : tests).map(([name, members], p) => {
    const number = String(p + 1).padStart(2, '0');
    const filled = members.map((test, t): TestResult => {
      const id = `P${number}-${String(t + 1).padStart(3, '0')}`;
      return { id, name: `test ${id}`, tool: 'get_note', status: 'pass', mode: 'happy_path', ...test };
    });
    return { id: `phase-${number}`, name, status: 'pass' as const, tests: filled };
  });
  const all = phases.flatMap((phase) => phase.tests);
  const tools = rest.tools ?? listed('Notes', ...new Set(all.map((test) => test.tool)));
  return {
    version: '1.0',
    format_version: 1,
    metadata: {
      plan_file: 'plan.yaml',
      server_name: 'notes',
      mode: 'mcp',
      execution_mode: 'standard',
      started_at: '2026-03-01T09:30:00.000Z',
      completed_at: '2026-03-01T09:30:04.200Z',
      run_id: 'uat-7f3a',
      ...metadata,
    },
    summary: {
      total_tests: all.length,
      ...countStatuses(all),
      tool_coverage: toolCoverage({ phases, tools }, untested),
    },
    phases,
    tools,
    ...rest,
  };
}

export const listed = (category: string, ...names: string[]) => names.map((name) => ({ name, category }));

/** A run in which a little of everything happened. */
export function eventfulRun(): RunResults {
  const issue = { provider: 'local', id: '3', url: '.uat/issues/0003-update-note.md' };
  const crash = { provider: 'github', id: '41', url: 'https://github.example/acme/notes/issues/41' };
  const skipped: Test = { tool: 'list_tags', status: 'skip', skip_reason: 'phase-02 (Search) failed critically' };
  return resultsOf(
    {
      Notes: [
        { name: 'create_note makes a note', tool: 'create_note', duration_ms: 12 },
        { name: 'create_note refuses a missing title', tool: 'create_note', mode: 'negative', duration_ms: 3 },
        { name: 'get_note returns it', duration_ms: 4 },
        { name: 'update_note renames it', tool: 'update_note', duration_ms: 9 },
        {
          name: 'update_note keeps the new title',
          status: 'fail',
          severity: 'high',
          failure_kind: 'criteria',
          parameters: { id: { $bigint: '9007199254740993' } },
          response: { title: 'uat-7f3a' },
          criteria_results: [
            { criterion: 'Call succeeds', met: true },
            { criterion: 'response.title equals "uat-7f3a renamed"', met: false, actual: '"uat-7f3a" (string)' },
          ],
          after: ['P01-001', 'P01-004'],
          issue,
        },
        { name: 'list_notes shows the new title', tool: 'list_notes', status: 'fail', caused_by: 'P01-005', issue },
        {
          name: 'list_notes is in a sensible order',
          tool: 'list_notes',
          mode: 'edge_case',
          status: 'error',
          criteria_results: [{ criterion: 'The order is sensible' }],
        },
      ],
      Search: [
        {
          name: 'search_notes takes an empty query',
          tool: 'search_notes',
          mode: 'edge_case',
          status: 'fail',
          severity: 'critical',
          failure_kind: 'crash',
          duration_ms: 1310,
          parameters: { query: '' },
          error_details: 'The server exited with code 1.',
          stderr: 'TypeError: terms[0] is undefined\n    at search (server.js:88:14)\n',
          issue: crash,
        },
      ],
      Tags: ['none', 'one', 'many', 'unused', 'nested'].map((kind) => ({ ...skipped, name: `list_tags with ${kind}` })),
    },
    {
      metadata: { server: { name: 'notes', version: '1.4.0', transport: 'stdio', address: 'node server.js' } },
      tools: [
        ...listed('Notes', 'create_note', 'get_note', 'update_note', 'list_notes'),
        ...listed('Search', 'search_notes', 'list_tags'),
        ...listed('Sharing', 'email_note', 'post_note'),
      ],
      untested: ['email_note', 'post_note'].map((tool) => ({
        tool,
        reason: 'it sends messages',
        fix: '--include TOOL',
      })),
      issues_filed: [
        { test_id: 'P01-005', issue, action: 'created' },
        { test_id: 'P02-001', issue: crash, action: 'unchanged' },
      ],
      warnings: [{ code: 'stdout_noise', message: 'The server wrote text that is not JSON-RPC to stdout.' }],
      restarts: [{ at: '2026-03-01T09:30:03.000Z', after_test: 'P02-001', reason: 'the server exited with code 1' }],
      left_behind: [{ list: 'NOTES', handle: { id: 17 }, created_by: 'P01-001' }],
    },
  );
}
