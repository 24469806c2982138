import { checkChoice, invalidOption } from '../core/options.js';
import { didYouMean } from '../core/suggest.js';
import { Relations } from './relations.js';
import { EXECUTION_MODES, type ExecutionMode, type Phase, type Plan, type TestCase } from './types.js';
import { dependencies, isCleanup, loopReference, testsIn, variablesUsed, withDependencies } from './wiring.js';

/** Which part of a plan to run. A subset always brings along the tests that it builds on, and their cleanup. */
export interface Selection {
  /** Leave out the tests of higher modes. */
  executionMode?: ExecutionMode;
  /** The id of the first phase to run. */
  resumeFrom?: string;
  /** The ids of the only tests, phases or findings to run, whatever their mode. */
  only?: string[];
}

export function includesMode(mode: ExecutionMode, test: Pick<TestCase, 'execution_mode'>): boolean {
  return EXECUTION_MODES.indexOf(test.execution_mode ?? 'quick') <= EXECUTION_MODES.indexOf(mode);
}

/** The phases to run, each with only its selected tests. */
export function selectPhases(plan: Pick<Plan, 'phases'>, selection: Selection): Phase[] {
  const { executionMode = 'full', resumeFrom, only } = selection;
  checkChoice('The execution mode', executionMode, EXECUTION_MODES);
  const ids = plan.phases.map((phase) => phase.id);
  if (resumeFrom !== undefined && !ids.includes(resumeFrom)) {
    throw invalidOption(
      'The phase to resume from',
      resumeFrom,
      `${didYouMean(resumeFrom, ids)}The plan has ${ids.join(', ')}.`,
    );
  }
  const remaining = testsIn({ phases: plan.phases.slice(resumeFrom ? ids.indexOf(resumeFrom) : 0) });
  const asked = only ? named(only, plan) : remaining.filter((test) => includesMode(executionMode, test));
  const chosen =
    asked.length < testsIn(plan).length ? completed(asked, plan, only) : new Set(asked.map((test) => test.id));
  return plan.phases
    .map((phase) => ({ ...phase, tests: phase.tests.filter((test) => chosen.has(test.id)) }))
    .filter((phase) => phase.tests.length > 0);
}

/** The tests that `only` names, with those that worked on their records before them. */
function named(only: string[], plan: Pick<Plan, 'phases'>): TestCase[] {
  if (!Array.isArray(only) || only.length === 0)
    throw invalidOption('only', only, "Pass the ids of tests, phases or findings, such as ['P01-002'].");
  const tests = testsIn(plan);
  const relations = new Relations(tests);
  const asked = only.flatMap((id) => {
    const own = plan.phases.find((phase) => phase.id === id)?.tests ?? relations.test(id);
    if (own) return own;
    const advice = didYouMean(
      String(id),
      tests.map((test) => test.id),
    );
    throw invalidOption('The test to run', id, `${advice}The plan has no test, phase or finding with that id.`);
  });
  const chosen = new Set(asked.flatMap(({ id }) => [id, ...relations.before(id)]));
  return tests.filter(({ id }) => chosen.has(id));
}

/** The ids of `asked`, of what they build on, and of the cleanup for all of that. A cleanup test can be `insisted` on. */
function completed(asked: TestCase[], plan: Pick<Plan, 'phases'>, insisted: string[] = []): Set<string> {
  const all = testsIn(plan);
  const cleanup = new Set(testsIn({ phases: plan.phases.filter(isCleanup) }));
  const graph = dependencies(all);
  const storers = new Map<string, string[]>();
  const creators = new Map<string, string[]>();
  const note = (makers: Map<string, string[]>, id: string, names: object = {}) => {
    for (const name of Object.keys(names)) makers.set(name, [...(makers.get(name) ?? []), id]);
  };
  for (const test of all) {
    // A list of things made exists once any test has added to it, so the first is enough.
    graph.get(test.id)?.push(...variablesUsed(test).flatMap((name) => creators.get(name)?.[0] ?? []));
    if (!cleanup.has(test)) note(storers, test.id, test.store);
    note(creators, test.id, test.creates);
  }
  const chosen = withDependencies(
    asked.filter((test) => !cleanup.has(test) || insisted.includes(test.id)).map((test) => test.id),
    graph,
  );
  const anyChosen = (ids: string[] = []) => ids.some((id) => chosen.has(id));
  // Cleanup can bring in a test that makes something, which then needs cleanup of its own.
  for (let before = -1; before < chosen.size; ) {
    before = chosen.size;
    for (const test of cleanup) {
      if (chosen.has(test.id)) continue;
      const makers = variablesUsed(test).map((name) => [...(storers.get(name) ?? []), ...(creators.get(name) ?? [])]);
      const made = new Set(makers.filter(anyChosen).flat());
      const needed = graph.get(test.id) ?? [];
      const list = creators.get(loopReference(test) ?? '');
      // Cleanup for something that this subset never makes is left out, rather than making it just to delete it.
      if (list ? !anyChosen(list) : needed.length > 0 && made.size === 0 && !anyChosen(needed)) continue;
      const missing = needed.filter((id) => !made.has(id));
      for (const id of [test.id, ...withDependencies(missing, graph)]) chosen.add(id);
    }
  }
  return chosen;
}
