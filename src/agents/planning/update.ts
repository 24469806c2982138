import { digest } from '../../core/digest.js';
import { UatError } from '../../core/errors.js';
import { compact } from '../../core/json.js';
import { count } from '../../core/text.js';
import { bareToolName } from '../../mcp/tools.js';
import type { Tool } from '../../mcp/types.js';
import type { PlanGuard } from '../../plan/bindings.js';
import { coverageMatrix, RESERVED_TOOLS, variableWiring, withCounts } from '../../plan/derive.js';
import type { Phase, Plan, TestCase, Warning } from '../../plan/types.js';
import { isCleanup, loopReference, testsIn } from '../../plan/wiring.js';
import { validate } from '../../schema/validate.js';
import type { Section } from './write/write.js';

/** What has changed on a server since a plan was written, and how new tests join that plan. */
export class Revision {
  readonly #old: Plan;
  /** The tools that are new or changed, or that were left out before. */
  readonly tools: ReadonlySet<string>;
  /** Old tests whose call the server can no longer take. They are the user's to change, so they stay. */
  readonly #stale: TestCase[];

  constructor(old: Plan, live: readonly Tool[]) {
    this.#old = old;
    const entries = new Map(old.tool_inventory.map((entry) => [bareToolName(entry.name), entry]));
    const tested = new Set(testsIn(old).map((test) => bareToolName(test.tool)));
    const leftOut = new Set(old.untested?.map(({ tool }) => tool));
    const isFresh = (tool: Tool) => {
      const known = entries.get(tool.name)?.digest;
      return known ? known !== digest(tool) || leftOut.has(tool.name) : !tested.has(tool.name);
    };
    this.tools = new Set(live.filter(isFresh).map(({ name }) => name));
    const byName = new Map(live.map((tool) => [tool.name, tool]));
    // A warning lasts until its tests are mended, although the tool no longer counts as changed.
    const warned = new Set(old.warnings?.filter(({ code }) => code === 'stale_tests').map(({ tool }) => tool));
    this.#stale = testsIn(old).filter((test) => {
      const tool = byName.get(bareToolName(test.tool));
      if (!tool) return !RESERVED_TOOLS.includes(test.tool) && !test.unlisted_tool;
      return (this.tools.has(tool.name) || warned.has(test.tool)) && breaksSchema(test, tool);
    });
  }

  /** Numbers above those of the old plan, so that new names and variables cannot clash with its own. */
  get firstNumber(): number {
    const numbers = JSON.stringify(this.#old.phases).matchAll(/(?:RUN_ID\}[nv]|[A-Z]_)(\d{1,3})\b/g);
    return [...numbers].reduce((highest, [, digits]) => Math.max(highest, Number(digits)), 0) + 1;
  }

  /** Turns the tests that the old plan already has into set-up, which is kept only where a new test needs it. */
  dropKnown(sections: readonly Section[]): void {
    const stale = new Set(this.#stale);
    const known = new Set(testsIn(this.#old).flatMap((test) => (stale.has(test) ? [] : [test.name])));
    for (const draft of sections.flatMap(({ drafts }) => drafts))
      if (known.has(draft.name)) draft.execution_mode = undefined;
  }

  /** The old plan with the phases of `fresh` before its cleanup, and nothing of its own changed. */
  merge(fresh: Plan): Plan {
    const old = this.#old;
    const cleanupAt = old.phases.findLastIndex((phase) => !isCleanup(phase)) + 1;
    const [oldCleanup, ...later] = old.phases.slice(cleanupAt);
    const cleaned = new Set(testsIn({ phases: old.phases.filter(isCleanup) }).map(loopReference));
    const owed = testsIn({ phases: fresh.phases.filter(isCleanup) }).filter((test) => !cleaned.has(test.for_each));
    const added = fresh.phases
      .slice(1)
      .flatMap((phase) => (!isCleanup(phase) ? [phase] : owed.length > 0 ? [{ ...phase, tests: owed }] : []));
    const phases = [
      ...old.phases.slice(0, cleanupAt),
      ...this.#renumber(added),
      ...(oldCleanup ? [oldCleanup] : []),
      ...later,
    ];

    const entries = new Map(old.tool_inventory.map((entry) => [bareToolName(entry.name), entry]));
    const tested = new Set(testsIn({ phases }).map((test) => bareToolName(test.tool)));
    const revised = this.tools;
    const tool_inventory = fresh.tool_inventory.map((entry) => {
      const kept = entries.get(entry.name);
      return !kept
        ? entry
        : revised.has(entry.name)
          ? { ...kept, ...entry, name: kept.name, category: kept.category }
          : { ...kept, digest: entry.digest };
    });
    const untested = fresh.untested?.filter(({ tool }) => !tested.has(tool) && revised.has(tool));
    const coverage_matrix = coverageMatrix(
      phases,
      fresh.tool_inventory.map(({ name }) => name),
    );
    // What an earlier planning left on the server is still there.
    const left = old.warnings?.filter(({ code }) => code === 'left_by_planner') ?? [];
    const warnings = [...left, ...(fresh.warnings ?? []), ...this.#staleWarnings()];
    return withCounts({
      ...old,
      format_version: fresh.format_version,
      ...((old.guard ?? fresh.guard) && { guard: mergedGuard(old.guard ?? {}, fresh.guard ?? {}) }),
      tool_inventory,
      phases,
      coverage_matrix,
      variables: variableWiring(phases),
      untested,
      warnings,
    });
  }

  #renumber(phases: Phase[]): Phase[] {
    const oldIds = [...this.#old.phases, ...testsIn(this.#old)].map(({ id }) => Number(id.slice(1, 3)));
    const taken = new Set(oldIds);
    const highest = Math.max(...taken, -1);
    const free = Array.from({ length: 100 }, (_, i) => (highest + 1 + i) % 100).filter((number) => !taken.has(number));
    if (free.length < phases.length) {
      throw new UatError('LIMIT_EXCEEDED', 'The plan has no phase ids left for the new tests.', {
        suggestion: 'Join some of its phases, or write a new plan.',
      });
    }
    const ids = new Map(phases.map(({ id }, i) => [id, `P${String(free[i]).padStart(2, '0')}`]));
    const moved = (id: string) => `${ids.get(id.slice(0, 3))}${id.slice(3)}`;
    const preflight = this.#old.phases.find(({ name }) => /^preflight$/i.test(name))?.id;
    return phases.map((phase) =>
      compact({
        ...phase,
        id: moved(phase.id),
        prerequisites: phase.prerequisites?.flatMap((id) => ids.get(id) ?? preflight ?? []),
        tests: phase.tests.map((test) => compact({ ...test, id: moved(test.id), needs: test.needs?.map(moved) })),
      }),
    );
  }

  #staleWarnings(): Warning[] {
    return [...new Set(this.#stale.map(({ tool }) => tool))].map((tool) => {
      const ids = this.#stale.filter((test) => test.tool === tool).map(({ id }) => id);
      const message = `${tool} has changed or gone, so ${count(ids.length, 'older test')} may no longer fit: ${ids.slice(0, 20).join(', ')}. Mend or remove them.`;
      return { code: 'stale_tests', message, tool };
    });
  }
}

/** The old tests still need what they were allowed. */
function mergedGuard(old: PlanGuard, fresh: PlanGuard): PlanGuard {
  const both = (key: 'include' | 'reads' | 'switches') =>
    (old[key] ?? fresh[key]) && [...new Set([...(old[key] ?? []), ...(fresh[key] ?? [])])];
  const rebound = new Set(fresh.calls?.map(({ tool }) => tool));
  const resources = Object.entries(fresh.resources ?? {}).map(([name, own]) => [
    name,
    { ...old.resources?.[name], ...own },
  ]);
  return compact({
    allow_writes: old.allow_writes || fresh.allow_writes,
    include: both('include'),
    reads: both('reads'),
    switches: both('switches'),
    calls: [...(old.calls ?? []).filter(({ tool }) => !rebound.has(tool)), ...(fresh.calls ?? [])],
    resources: { ...old.resources, ...Object.fromEntries(resources) },
  });
}

/** Only what a variable's value cannot change is checked: which parameters there are. */
function breaksSchema({ mode, parameters }: TestCase, { inputSchema = {} }: Tool): boolean {
  const validation = mode === 'negative' ? undefined : validate(inputSchema, parameters);
  return (
    validation?.kind === 'invalid' &&
    validation.violations.some(({ keyword }) => /^(required|additionalProperties)$/.test(keyword))
  );
}
