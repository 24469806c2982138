import { REQUESTS } from '../mcp/requests.js';
import { bareToolName } from '../mcp/tools.js';
import type { CoverageEntry, Phase, Plan, VariableWiring } from './types.js';
import { isCleanup, testsIn, variablesUsed } from './wiring.js';

/** The `tool` of a goal test that has no call of its own. */
export const GOAL = '(goal)';
/** The `tool` of a test that checks a law of the protocol. */
export const PROTOCOL = '(protocol)';
/** The `tool` of a test of a Markdown plan that was not understood. It sends nothing, and its `notes` say why. */
export const UNCLEAR = '(unclear)';
/** Tool names such as `tools/list` stand for requests of the protocol itself. */
export const RESERVED_TOOLS: readonly string[] = [...REQUESTS, GOAL, PROTOCOL, UNCLEAR];

/** A Markdown or short plan has no date. A fixed one keeps the plan the same from one reading to the next. */
export const UNDATED = '1970-01-01T00:00:00Z';

/** The `generated_by` of a short plan. It names no server, so its runs go by the name that the server gives. */
export const BY_HAND = 'hand, as a short plan';

/** What ids of two and three digits allow. */
export const [MOST_PHASES, MOST_TESTS] = [100, 999];
export const phaseId = (number: number) => `P${String(number).padStart(2, '0')}`;
export const testId = (phase: string, number: number) => `${phase}-${String(number).padStart(3, '0')}`;

/** The fields in which a test names earlier ones. */
export const LINKS = ['needs', 'checks', 'if_accepted', 'if_refused'] as const;

export type PlanCounts = Pick<Plan['metadata'], 'tool_count' | 'phase_count' | 'test_count'>;

export function countsOf(plan: Pick<Plan, 'phases' | 'tool_inventory'>): PlanCounts {
  const tests = testsIn(plan);
  const called = tests.filter(({ tool }) => !RESERVED_TOOLS.includes(tool)).map(({ tool }) => bareToolName(tool));
  // The format's counts start at 1, also for a server that has only resources or prompts.
  const tool_count = plan.tool_inventory.length || new Set(called).size || Math.min(tests.length, 1);
  return { tool_count, phase_count: plan.phases.length, test_count: tests.length };
}

export function withCounts(plan: Plan): Plan {
  return { ...plan, metadata: { ...plan.metadata, ...countsOf(plan) } };
}

/** For each tool, the kinds of test that it has, and the phase that has most of them. */
export function coverageMatrix(phases: readonly Phase[], tools: readonly string[]): Record<string, CoverageEntry> {
  const none = () => ({ happy_path: false, edge_case: false, negative: false });
  const matrix = new Map<string, CoverageEntry>(tools.map((tool) => [tool, none()]));
  const most = new Map<string, number>();
  for (const phase of phases.filter((candidate) => !isCleanup(candidate))) {
    const here = new Map<string, number>();
    for (const { tool, mode = 'happy_path' } of phase.tests) {
      const entry = matrix.get(tool);
      if (!entry) continue;
      const amount = (here.get(tool) ?? 0) + 1;
      here.set(tool, amount);
      entry[mode] = true;
      if (amount <= (most.get(tool) ?? 0)) continue;
      most.set(tool, amount);
      entry.phase = phase.id;
    }
  }
  return Object.fromEntries(matrix);
}

/** For each variable, the first test that stores it and all that use it. */
export function variableWiring(phases: Phase[]): Record<string, VariableWiring> {
  const wiring = new Map<string, Required<VariableWiring>>();
  for (const test of testsIn({ phases })) {
    for (const name of variablesUsed(test)) wiring.get(name)?.used_by.push(test.id);
    const lists = Object.keys(test.creates ?? {}).map((name): [string, string] => [name, 'creates']);
    for (const [name, source] of [...Object.entries(test.store ?? {}), ...lists]) {
      if (!wiring.has(name)) wiring.set(name, { stored_by: test.id, source, used_by: [] });
    }
  }
  return Object.fromEntries(wiring);
}
