import { UatError } from '../core/errors.js';
import { compact, type Json, mapStrings } from '../core/json.js';
import { uniqueBy } from '../core/lists.js';
import { claim } from '../core/text.js';
import type { PlanGuard } from './bindings.js';
import { LINKS, MOST_PHASES, phaseId, testId, withCounts } from './derive.js';
import { givensOf } from './given.js';
import { isGenerated, sealOf, stampOf } from './stamp.js';
import { EXECUTION_MODES, type Phase, type Plan, type TestCase } from './types.js';
import { loopReference, testsIn } from './wiring.js';
import { withheldFrom } from './withheld.js';

/** The variables that a test gives a value. */
export const variablesSet = (test: TestCase) => [
  ...givensOf(test).map(({ variable }) => variable),
  ...Object.keys({ ...test.store, ...test.creates }),
];

/**
 * Several plans as one, in their order. A phase whose id is taken gets the next free one. A variable that an earlier
 * plan stores too gets another name, so that one plan's cleanup is never handed another's key.
 */
export function joinPlans(plans: readonly [Plan, ...Plan[]]): Plan {
  const [first] = plans;
  if (plans.length === 1) return first;
  if (plans.some(({ metadata }) => metadata.mode !== first.metadata.mode))
    throw refusal('A UI plan cannot run together with a plan for an MCP server.');
  const [ids, stored, names] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  const spoken = new Set(plans.flatMap(testsIn).flatMap(variablesSet));
  const phases = plans.flatMap((plan) => {
    const looped = new Set(testsIn(plan).map(loopReference));
    const earlier = new Set(stored);
    const settle = (test: TestCase) => {
      for (const name of variablesSet(test)) {
        stored.add(name);
        // A list that only another plan cleans up is meant to be shared.
        if (!earlier.delete(name) || (test.creates?.[name] && !looped.has(name))) continue;
        names.set(name, claim(name, spoken));
      }
    };
    return withFreeIds(plan.phases, ids).map((phase) => ({
      ...phase,
      tests: phase.tests.map((test) => renamed(test, names, settle)),
    }));
  });
  const all = <T>(part: (plan: Plan) => T[] | undefined) => plans.flatMap((plan) => part(plan) ?? []);
  const called = new Set(testsIn({ phases }).map(({ tool }) => tool));
  const execution_mode = EXECUTION_MODES.findLast((mode) => plans.some((p) => p.metadata.execution_mode === mode));
  const joined = withCounts(
    compact({
      ...first,
      metadata: { ...first.metadata, execution_mode: execution_mode ?? 'standard' },
      tool_inventory: uniqueBy(
        all((plan) => plan.tool_inventory),
        ({ name }) => name,
      ),
      guard: plans.map(({ guard }) => guard).reduce(joinGuards),
      laws: plans.some(({ laws }) => laws) ? Object.assign({}, ...plans.map(({ laws }) => laws)) : undefined,
      phases,
      untested: all((plan) => plan.untested).filter(({ tool }) => !called.has(tool)),
      warnings: all((plan) => plan.warnings),
    }),
  );
  withheldFrom.set(joined, Object.assign({}, ...plans.map((plan) => withheldFrom.get(plan))));
  return joined;
}

const refusal = (message: string) => new UatError('INVALID_PLAN', message, { suggestion: 'Run them separately.' });

export function joinGuards(a: PlanGuard | undefined, b: PlanGuard | undefined): PlanGuard | undefined {
  if (!a || !b) return a ?? b;
  const both = (key: 'include' | 'reads' | 'switches') =>
    (a[key] ?? b[key]) && [...new Set([a[key] ?? [], b[key] ?? []].flat())];
  const others = (b.calls ?? []).filter(({ tool }) => !a.calls?.some((own) => own.tool === tool));
  return compact({
    allow_writes: a.allow_writes || b.allow_writes,
    ...{ include: both('include'), reads: both('reads'), switches: both('switches') },
    calls: [...(a.calls ?? []), ...others],
    resources: { ...b.resources, ...a.resources },
  });
}

function withFreeIds(phases: readonly Phase[], taken: Set<string>): Phase[] {
  const moved = new Map<string, string>();
  const isKept = phases.every(({ id, tests }) => [id, ...tests.map((test) => test.id)].every((one) => !taken.has(one)));
  for (const { id, tests } of phases) {
    const after = Math.max(0, ...[...taken].flatMap((one) => (one.length === 3 ? Number(one.slice(1)) : [])));
    const free = Array.from({ length: MOST_PHASES }, (_, n) => phaseId((after + 1 + n) % MOST_PHASES));
    const to = isKept ? id : free.find((one) => !taken.has(one));
    if (!to) throw refusal(`These plans have more than ${MOST_PHASES} phases in all, and ids allow no more.`);
    moved.set(id, to);
    taken.add(to);
    for (const [t, test] of tests.entries()) {
      moved.set(test.id, isKept ? test.id : testId(to, t + 1));
      taken.add(moved.get(test.id) ?? '');
    }
  }
  const move = (value: Json | undefined) => value && mapStrings(value, (id) => moved.get(id) ?? id);
  const withMoved = <T extends object>(item: T, keys: readonly (keyof T)[]): T =>
    compact({ ...item, ...Object.fromEntries(keys.map((key) => [key, move(item[key] as Json)])) });
  return phases.map((phase) => ({
    ...withMoved(phase, ['id', 'prerequisites']),
    tests: phase.tests.map((test) => withMoved(test, ['id', ...LINKS])),
  }));
}

/** What a test uses has the name from before it, and what it sets the name from `settle` on. */
function renamed(test: TestCase, names: ReadonlyMap<string, string>, settle: (test: TestCase) => void): TestCase {
  settle({ ...test, store: undefined, creates: undefined });
  const name = (old: string) => names.get(old) ?? old;
  const inText = (text: string) =>
    text.replace(/\$\$\{|(?<=\$\{ *)[A-Za-z_]\w*/g, (old, at: number) => (text[at - 3] === '$' ? old : name(old)));
  const used = names.size === 0 ? test : (mapStrings(test as unknown as Json, inText, inText) as unknown as TestCase);
  const for_each = used.for_each?.replace(/^[A-Za-z_]\w*/, name);
  settle({ ...test, given: undefined });
  if (names.size === 0) return test;
  const keyed = <T>(map: Record<string, T> | undefined) =>
    map && Object.fromEntries(Object.entries(map).map(([key, value]) => [name(key), value]));
  const given = used.given?.map((sentence) => {
    const variable = givensOf({ given: [sentence] })[0]?.variable ?? '';
    return names.has(variable) ? `${sentence.trim().replace(/( as \w+)?\.?$/, '')} as ${name(variable)}` : sentence;
  });
  const own = compact({
    ...used,
    for_each,
    given,
    store: keyed(used.store),
    creates: keyed(used.creates),
    deletes: keyed(used.deletes),
  });
  // Without a stamp that fits, the guard would take the call for a person's.
  return isGenerated(test) ? { ...own, generated: `${stampOf(own)}${sealOf(own)}` } : own;
}
