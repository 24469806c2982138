import type { Contract } from '../../../contract/types.js';
import { digest } from '../../../core/digest.js';
import { UatError } from '../../../core/errors.js';
import { compact } from '../../../core/json.js';
import { groupBy } from '../../../core/lists.js';
import { count } from '../../../core/text.js';
import { bareToolName } from '../../../mcp/tools.js';
import type { Tool } from '../../../mcp/types.js';
import type { PlanGuard } from '../../../plan/bindings.js';
import { coverageMatrix, RESERVED_TOOLS, variableWiring, withCounts } from '../../../plan/derive.js';
import { isUntouched } from '../../../plan/stamp.js';
import type { Phase, Plan, TestCase, Warning } from '../../../plan/types.js';
import { UNREAD_RESOURCE } from '../../../plan/types.js';
import { dependencies, isCleanup, loopReference, testsIn, withDependencies } from '../../../plan/wiring.js';
import { validate } from '../../../schema/validate.js';
import type { Section } from '../compile.js';
import type { Sketch } from '../scripts/sketch.js';
import { editedIn } from './terms.js';

/** What has changed on a server and in its contract since a plan was written, and how a fresh plan's tests join that plan. */
export class Revision {
  readonly #old: Plan;
  /** The tools that are new or changed, whose part of the contract was edited, or that were left out before. */
  readonly tools: ReadonlySet<string>;
  /** The generated tests of tools that have changed or gone, with the rest of their scenarios. */
  readonly #dropped: Set<TestCase>;
  /** A person's tests whose call the server can no longer take. They are theirs to change, so they stay. */
  readonly #stale: TestCase[];

  constructor(old: Plan, live: readonly Tool[], contract: Contract | undefined) {
    this.#old = old;
    const entries = new Map(old.tool_inventory.map((entry) => [bareToolName(entry.name), entry]));
    const tests = testsIn(old);
    const tested = new Set(tests.map((test) => bareToolName(test.tool)));
    const leftOut = new Set(old.untested?.map(({ tool }) => tool));
    const edited = editedIn(contract, old);
    const isFresh = (tool: Tool) => {
      const known = entries.get(tool.name)?.digest;
      return known ? known !== digest(tool) || leftOut.has(tool.name) || edited.has(tool.name) : !tested.has(tool.name);
    };
    this.tools = new Set(live.filter(isFresh).map(({ name }) => name));
    const byName = new Map(live.map((tool) => [tool.name, tool]));
    const isGone = (test: TestCase) =>
      !byName.has(bareToolName(test.tool)) && !RESERVED_TOOLS.includes(test.tool) && !test.unlisted_tool;
    this.#dropped = droppedFrom(tests, (test) => isGone(test) || this.tools.has(test.tool));
    // A warning lasts until its tests are mended, although the tool no longer counts as changed.
    const warned = new Set(old.warnings?.filter(({ code }) => code === 'stale_tests').map(({ tool }) => tool));
    this.#stale = tests.filter((test) => {
      const tool = byName.get(bareToolName(test.tool));
      const isSuspect = tool && (this.tools.has(tool.name) || warned.has(test.tool));
      return !this.#dropped.has(test) && (isGone(test) || (isSuspect && breaksSchema(test, tool)));
    });
  }

  /** Whether there is anything to plan. */
  get hasNews(): boolean {
    return this.tools.size > 0 || this.#dropped.size > 0;
  }

  /** Tells this update's shared records from those of earlier ones. */
  get edition(): string {
    return String(
      new Set(testsIn(this.#old).flatMap(({ store = {} }) => /^SEED\d*/.exec(Object.keys(store)[0] ?? '') ?? [])).size +
        1,
    );
  }

  /** Leaves in the sections only the scenarios that take the place of dropped ones, or that call a new or changed tool. */
  keepNews(sections: readonly Section[]): void {
    const scenariosOf = (dropped: boolean) =>
      new Set(
        testsIn(this.#old)
          .filter((test) => this.#dropped.has(test) === dropped)
          .map(({ scenario, name }) => scenario ?? name),
      );
    const [kept, replaced] = [scenariosOf(false), scenariosOf(true)];
    for (const section of sections) {
      const isNews = ([name, own]: [string, Sketch[]]) =>
        !kept.has(name) &&
        (replaced.has(name) || own.some(({ tool, call, requirement }) => this.tools.has(tool) || !call || requirement));
      section.sketches = [...groupBy(section.sketches, ({ scenario, name }) => scenario ?? name)]
        .filter(isNews)
        .flatMap(([, own]) => own);
    }
  }

  /** The old plan without its dropped tests, and with the phases of `fresh` before its cleanup. */
  merge(fresh: Plan): Plan {
    const remaining = this.#old.phases.map((phase) => ({
      ...phase,
      tests: phase.tests.filter((test) => !this.#dropped.has(test)),
    }));
    const left = new Set(remaining.filter(({ tests }) => tests.length > 0).map(({ id }) => id));
    const pruned = remaining
      .filter(({ id }) => left.has(id))
      .map((phase) =>
        compact({
          ...phase,
          prerequisites: phase.prerequisites?.filter((id) => left.has(id)),
          tools_tested: phase.tools_tested?.filter((tool) => phase.tests.some((test) => test.tool === tool)),
        }),
      );
    const old = { ...this.#old, phases: pruned };
    const cleanupAt = old.phases.findLastIndex((phase) => !isCleanup(phase)) + 1;
    const cleaned = new Set(testsIn({ phases: old.phases.filter(isCleanup) }).map(loopReference));
    const owed = testsIn({ phases: fresh.phases.filter(isCleanup) }).filter((test) => !cleaned.has(test.for_each));
    const added = this.#renumber(
      fresh.phases
        .slice(1)
        .flatMap((phase) => (!isCleanup(phase) ? [phase] : owed.length > 0 ? [{ ...phase, tests: owed }] : [])),
    );
    const made = new Set(
      testsIn({ phases: [...old.phases, ...added] }).flatMap(({ creates = {} }) => Object.keys(creates)),
    );
    const isIdle = (test: TestCase) => isUntouched(test) && test.for_each !== undefined && !made.has(test.for_each);
    const cleanup = old.phases
      .slice(cleanupAt)
      .map((phase) => ({ ...phase, tests: phase.tests.filter((test) => !isIdle(test)) }));
    const phases = [...old.phases.slice(0, cleanupAt), ...added, ...cleanup.filter(({ tests }) => tests.length > 0)];

    const entries = new Map(old.tool_inventory.map((entry) => [bareToolName(entry.name), entry]));
    const tested = new Set(testsIn({ phases }).map((test) => bareToolName(test.tool)));
    const tool_inventory = fresh.tool_inventory.map((entry) => {
      const kept = entries.get(entry.name);
      if (!kept) return entry;
      return this.tools.has(entry.name)
        ? compact({ ...kept, ...entry, name: kept.name, category: kept.category, contract: entry.contract })
        : { ...kept, digest: entry.digest };
    });
    const untested = fresh.untested?.filter(({ tool }) => !tested.has(tool) && this.tools.has(tool));
    // What an earlier planning left on the server is still there, and what it could not read back is still unread.
    const lasting =
      old.warnings?.filter(({ code }) => code === 'left_by_planner' || (code === UNREAD_RESOURCE && !this.hasNews)) ??
      [];
    return withCounts({
      ...old,
      format_version: fresh.format_version,
      ...((old.guard ?? fresh.guard) && { guard: mergedGuard(old.guard ?? {}, fresh.guard ?? {}) }),
      ...((old.laws ?? fresh.laws) && { laws: { ...fresh.laws, ...old.laws } }),
      tool_inventory,
      phases,
      coverage_matrix: coverageMatrix(
        phases,
        fresh.tool_inventory.map(({ name }) => name),
      ),
      variables: variableWiring(phases),
      untested,
      warnings: [...lasting, ...(fresh.warnings ?? []), ...this.#staleWarnings()],
    });
  }

  #renumber(phases: Phase[]): Phase[] {
    const kept = testsIn(this.#old).filter((test) => !this.#dropped.has(test));
    const taken = new Set(
      [...this.#old.phases.filter(({ tests }) => tests.some((test) => kept.includes(test))), ...kept].map(({ id }) =>
        Number(id.slice(1, 3)),
      ),
    );
    const highest = Math.max(...taken, -1);
    const free = Array.from({ length: 100 }, (_, i) => (highest + 1 + i) % 100).filter((number) => !taken.has(number));
    if (free.length < phases.length) {
      throw new UatError('LIMIT_EXCEEDED', 'The plan has no phase ids left for the new tests.', {
        suggestion: 'Join some of its phases, or write a new plan.',
      });
    }
    const ids = new Map(phases.map(({ id }, i) => [id, `P${String(free[i]).padStart(2, '0')}`]));
    const moved = (id: string) => `${ids.get(id.slice(0, 3))}${id.slice(3)}`;
    const links = (test: TestCase) =>
      Object.fromEntries(
        (['checks', 'if_accepted', 'if_refused'] as const).map((key) => [key, test[key] && moved(test[key])]),
      );
    const preflight = this.#old.phases.find(({ name }) => /^preflight$/i.test(name))?.id;
    return phases.map((phase) =>
      compact({
        ...phase,
        id: moved(phase.id),
        prerequisites: phase.prerequisites?.flatMap((id) => ids.get(id) ?? preflight ?? []),
        tests: phase.tests.map((test) =>
          compact({ ...test, id: moved(test.id), needs: test.needs?.map(moved), ...links(test) }),
        ),
      }),
    );
  }

  #staleWarnings(): Warning[] {
    return [...groupBy(this.#stale, ({ tool }) => tool)].map(([tool, own]) => {
      const ids = own.map(({ id }) => id);
      const message = `${tool} has changed or gone, so ${count(ids.length, 'test')} of yours may no longer fit: ${ids.slice(0, 20).join(', ')}. Mend or remove them.`;
      return { code: 'stale_tests', message, tool };
    });
  }
}

/** The outdated tests with all that stands or falls with them, but for what a person has written or edited, and what that needs. */
function droppedFrom(tests: readonly TestCase[], isOutdated: (test: TestCase) => boolean): Set<TestCase> {
  const graph = dependencies(tests);
  const groups = [...groupBy(tests, (test) => test.scenario ?? test).values()];
  const outdated = new Set<string>();
  for (const own of groups)
    if (own.some((test) => isOutdated(test) || graph.get(test.id)?.some((id) => outdated.has(id))))
      for (const { id } of own) outdated.add(id);
  const theirs = withDependencies(
    groups.filter((own) => !own.every(isUntouched)).flatMap((own) => own.map(({ id }) => id)),
    graph,
  );
  return new Set(tests.filter(({ id }) => outdated.has(id) && !theirs.has(id)));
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
