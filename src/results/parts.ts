import { compact } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import type { Finding } from './finding.js';
import type { MergedRun, PhaseResult, RunResults, TestResult } from './types.js';

/** One of the runs in merged results, as it was before the merge. */
export interface Part extends Pick<MergedRun, 'name' | 'server'> {
  results: RunResults;
}

/** How one run's ids and tools are written. */
export interface Naming {
  id(id: string): string;
  tool(tool: string): string;
}

/** `notes:P01-002`. The name of a run or a server never holds a colon, so the first one divides the two. */
export const qualified = (owner: string, name: string) => `${owner}:${name}`;

export const bare = (name: string) => name.slice(name.indexOf(':') + 1);

/** The run in an id of merged results. */
export const ownerOf = (name: string) => name.slice(0, Math.max(0, name.indexOf(':')));

/** Whether tools carry their server's name. Those of a fleet always do, so that its size does not rename them. */
export function namesServers(runs: readonly Pick<MergedRun, 'server' | 'metadata'>[]): boolean {
  return runs.some(({ server, metadata }) => server !== runs[0]?.server || metadata.fleet_name !== undefined);
}

export function namingOf({ name, server }: Pick<MergedRun, 'name' | 'server'>, withServer: boolean): Naming {
  return { id: (id) => qualified(name, id), tool: (tool) => (withServer ? qualified(server, tool) : tool) };
}

/** The runs that results were merged from. Results that were not merged have none. */
export function partsOf({ runs = [], phases }: RunResults): Part[] {
  const byRun = groupBy(phases, ({ id }) => ownerOf(id));
  const naming: Naming = { id: bare, tool: namesServers(runs) ? bare : (tool) => tool };
  return runs.map(({ name, server, ...run }) => {
    const own = (byRun.get(name) ?? []).map((phase) => renamed(phase, naming));
    const isCut = own.reduce((sum, { tests }) => sum + tests.length, 0) < run.summary.total_tests;
    const metadata = isCut ? { incomplete: 'Some of its tests are missing.', ...run.metadata } : run.metadata;
    return { name, server, results: { ...run, metadata, phases: own } };
  });
}

export function renamed(phase: PhaseResult, naming: Naming): PhaseResult {
  const ofCalls = (calls: TestResult['calls']) => calls?.map((call) => ({ ...call, tool: naming.tool(call.tool) }));
  const tests = phase.tests.map((test) =>
    compact({
      ...test,
      id: naming.id(test.id),
      tool: naming.tool(test.tool),
      calls: ofCalls(test.calls),
      follow_ups: ofCalls(test.follow_ups),
      after: test.after?.map(naming.id),
      context: test.context?.map(naming.id),
      checks: test.checks && naming.id(test.checks),
      caused_by: test.caused_by && naming.id(test.caused_by),
    }),
  );
  return { ...phase, id: naming.id(phase.id), tests };
}

export function renamedFinding(finding: Finding, { id, tool }: Naming): Finding {
  return compact({
    ...finding,
    id: id(finding.id),
    tool: tool(finding.tool),
    tools: finding.tools?.map(tool),
    steps: finding.steps.map((step) => ({ ...step, tool: tool(step.tool) })),
    tests: finding.tests.map(id),
  });
}
