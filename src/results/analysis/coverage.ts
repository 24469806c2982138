import { addUsage } from '../../claude/usage.js';
import { compact } from '../../core/json.js';
import { allOf, groupBy } from '../../core/lists.js';
import { bareToolName } from '../../mcp/tools.js';
import type { Tool } from '../../mcp/types.js';
import type { Plan, TestMode, UntestedTool } from '../../plan/types.js';
import { testsIn, toolsOf } from '../../plan/wiring.js';
import type { Counts, LiveTool, RunResults, RunSummary, TestResult } from '../types.js';
import { isNewTool, NEW_TOOL, testsOf } from '../verdict.js';

/** Which tools a run tested, and how: a plain document. */
export interface CoverageDocument {
  version: '1.0';
  server: { name: string; total_tools: number };
  coverage: { tested: number; untested: number; percentage: number; by_category: CategoryCoverage[] };
  tools: ToolCoverage[];
}

export interface CategoryCoverage {
  category: string;
  total: number;
  tested: number;
  percentage: number;
}

export interface ToolCoverage {
  name: string;
  category: string;
  tested: boolean;
  test_count: number;
  test_types: Record<TestMode, number>;
  phases: string[];
  results: Counts;
  untested_reason?: string;
}

const UNPLANNED = 'Not in the plan';
/** The category of a tool that is missing from a plan which was to cover them all. */
const NEW = 'New since the plan';

/** The tools that the server lists, each with its category in the plan. `isWhole`: all of the plan is being run. */
export function withCategories(tools: readonly Tool[], plan: Plan, isWhole: boolean): LiveTool[] {
  const { metadata, tool_inventory, untested = [] } = plan;
  const categories = new Map(tool_inventory.map(({ name, category }) => [bareToolName(name), category]));
  const used = new Set([...new Set(allOf(testsIn(plan), toolsOf))].map(bareToolName));
  const known = new Set([...used, ...untested.map(({ tool }) => bareToolName(tool))]);
  // Only the planner lists every tool. A person's plan may cover a few on purpose.
  const isGenerated =
    metadata.generated_by?.startsWith('mcp-uat') &&
    (tool_inventory.length === 0 || tool_inventory.some(({ digest }) => digest));
  const categoryOf = (name: string) =>
    categories.get(name) ?? (isGenerated && isWhole && !known.has(name) ? NEW : UNPLANNED);
  // A UI plan tests an app. The toolkit's other tools are no gap in that.
  const relevant = metadata.mode === 'ui' ? tools.filter(({ name }) => used.has(bareToolName(name))) : tools;
  return relevant.map((tool) => ({ ...tool, category: categoryOf(bareToolName(tool.name)) }));
}

/**
 * How many of the tools that the server listed were tested. A tool is tested when a test called it and ended in
 * `pass` or `fail`. `reasons` are the plan's own words for the tools that it leaves out.
 */
export function toolCoverage(
  results: Pick<RunResults, 'phases' | 'tools'>,
  reasons: UntestedTool[],
): Required<RunSummary['tool_coverage']> {
  const tests = testsByTool(results);
  const given = new Map(reasons.map((entry) => [entry.tool, entry]));
  const listed = new Map(results.tools?.map(({ name, category }) => [name, category]));
  const untested = [...listed]
    .filter(([tool]) => !tests.get(tool)?.some(isEvidence))
    .map(([tool, category]) => given.get(tool) ?? { tool, ...whyUntested(tests.get(tool) ?? [], category) })
    .sort((a, b) => Number(isNewTool(b)) - Number(isNewTool(a)));
  const tested = listed.size - untested.length;
  return { tested, total: listed.size, percentage: percentage(tested, listed.size), untested };
}

/** A run's coverage, tool by tool. Results that do not list the server's tools are counted from their summary. */
export function coverageDocument(results: RunResults): CoverageDocument {
  const tests = testsByTool(results);
  const phaseOf = new Map<TestResult, string>();
  for (const { id, tests: own } of results.phases) for (const test of own) phaseOf.set(test, id);
  const { tested, total, untested } = coverageOf(results);
  const reasons = new Map(untested.map((entry) => [entry.tool, entry.reason]));
  const newFirst = [...categoriesOf(results)].sort(([, a], [, b]) => Number(b === NEW) - Number(a === NEW));
  const tools = newFirst.map(([name, category]): ToolCoverage => {
    const own = tests.get(name) ?? [];
    const having = (mode: TestMode) => own.filter((test) => test.mode === mode).length;
    return compact({
      name,
      category,
      tested: !reasons.has(name),
      test_count: own.length,
      test_types: { happy_path: having('happy_path'), edge_case: having('edge_case'), negative: having('negative') },
      phases: [...new Set(own.map((test) => phaseOf.get(test) ?? ''))],
      results: countStatuses(own),
      untested_reason: reasons.get(name),
    });
  });
  const by_category = [...groupBy(tools, (tool) => tool.category)].map(([category, members]) => {
    const done = members.filter((tool) => tool.tested).length;
    return { category, total: members.length, tested: done, percentage: percentage(done, members.length) };
  });
  return {
    version: '1.0',
    server: { name: results.metadata.server_name, total_tools: total },
    coverage: { tested, untested: Math.max(0, total - tested), percentage: percentage(tested, total), by_category },
    tools,
  };
}

/** {@link toolCoverage} of finished results, also of ones that do not list the server's tools. */
export function coverageOf(results: RunResults): Required<RunSummary['tool_coverage']> {
  const stated = results.summary.tool_coverage;
  if (results.tools) return toolCoverage(results, stated.untested ?? []);
  const tools = [...categoriesOf(results)].map(([name, category]) => ({ name, category }));
  const seen = toolCoverage({ phases: results.phases, tools }, stated.untested ?? []);
  // Only the summary knows how many tools there were, but it cannot vouch for more than the tests show.
  const tested = Math.min(seen.tested, stated.tested ?? seen.tested);
  const total = Math.max(tested, stated.total ?? seen.total);
  return { tested, total, percentage: percentage(tested, total), untested: seen.untested };
}

/** The tests of each tool: those written for it, and those that called it along the way. */
export function testsByTool(results: Pick<RunResults, 'phases'>): Map<string, TestResult[]> {
  const byTool = new Map<string, TestResult[]>();
  const note = (tool: string, test: TestResult) => {
    const tests = byTool.get(tool);
    if (!tests) byTool.set(tool, [test]);
    else if (tests[tests.length - 1] !== test) tests.push(test);
  };
  for (const test of testsOf(results)) {
    note(test.tool, test);
    if (test.calls) for (const { tool } of test.calls) note(tool, test);
  }
  return byTool;
}

export function countStatuses(tests: readonly Pick<TestResult, 'status'>[]): Counts {
  const counts = { pass: 0, fail: 0, skip: 0, error: 0 };
  for (const test of tests) counts[test.status]++;
  return counts;
}

export function summaryOf(tests: readonly TestResult[], tool_coverage: RunSummary['tool_coverage']): RunSummary {
  const counts = countStatuses(tests);
  const usage = tests.map((test) => test.usage).reduce(addUsage, undefined);
  const pass_rate = percentage(counts.pass, tests.length);
  return compact({ total_tests: tests.length, ...counts, pass_rate, usage, tool_coverage });
}

/** To one decimal place. It is 100 only when nothing is missing. */
export function percentage(part: number, whole: number): number {
  if (whole === 0) return 0;
  return part >= whole ? 100 : Math.min(99.9, Math.round((part / whole) * 1000) / 10);
}

/** How many tools no test sent a call to. A tool whose tests are all undecided was called, but is not tested. */
export function countUncalled(results: RunResults): number {
  const { tested, total, untested } = coverageOf(results);
  const tests = testsByTool(results);
  const wasSent = ({ status, calls }: TestResult) => status === 'error' && calls?.length !== 0;
  return Math.max(0, total - tested - untested.filter(({ tool }) => tests.get(tool)?.some(wasSent)).length);
}

/** A test is evidence about a tool only if the tool was called and the answer was judged. */
export function isEvidence(test: TestResult): boolean {
  const judged = test.status === 'pass' || test.status === 'fail';
  return judged && test.calls?.length !== 0 && test.failure_kind !== 'missing_tool';
}

function whyUntested(tests: TestResult[], category: string): Omit<UntestedTool, 'tool'> {
  if (category === NEW) return NEW_TOOL;
  if (tests.length === 0)
    return { reason: category === UNPLANNED ? 'it is not in the plan' : 'the run had no test for it' };
  if (tests.every((test) => test.status === 'skip')) return { reason: 'its tests were skipped' };
  if (tests.some((test) => test.status === 'error')) return { reason: 'its tests could not be carried out or decided' };
  return { reason: 'its tests made no call to it' };
}

function categoriesOf(results: RunResults): Map<string, string> {
  if (results.tools) return new Map(results.tools.map((tool) => [tool.name, tool.category]));
  const named = [
    ...testsOf(results).filter((test) => test.failure_kind !== 'missing_tool'),
    ...(results.summary.tool_coverage.untested ?? []),
  ];
  return new Map(named.map(({ tool }) => [tool, 'Tools']));
}
