import { checkChoice, invalidOption } from '../core/options.js';
import { didYouMean } from '../core/suggest.js';
import { EXECUTION_MODES, type ExecutionMode, type Phase, type Plan, type TestCase } from './types.js';
import { dependencies, isCleanup, loopReference, testsIn, withDependencies } from './wiring.js';

/** Which part of a plan to run. A subset always brings along the tests that it builds on, and their cleanup. */
export interface Selection {
  /** Leave out the tests of higher modes. */
  executionMode?: ExecutionMode;
  /** The id of the first phase to run. */
  resumeFrom?: string;
}

export function includesMode(mode: ExecutionMode, test: Pick<TestCase, 'execution_mode'>): boolean {
  return EXECUTION_MODES.indexOf(test.execution_mode ?? 'quick') <= EXECUTION_MODES.indexOf(mode);
}

/** The phases to run, each with only its selected tests. */
export function selectPhases(plan: Pick<Plan, 'phases'>, { executionMode = 'full', resumeFrom }: Selection): Phase[] {
  checkChoice('The execution mode', executionMode, EXECUTION_MODES);
  const ids = plan.phases.map((phase) => phase.id);
  if (resumeFrom !== undefined && !ids.includes(resumeFrom)) {
    throw invalidOption(
      'The phase to resume from',
      resumeFrom,
      `${didYouMean(resumeFrom, ids)}The plan has ${ids.join(', ')}.`,
    );
  }
  const all = testsIn(plan);
  const asked = testsIn({ phases: plan.phases.slice(resumeFrom ? ids.indexOf(resumeFrom) : 0) }).filter((test) =>
    includesMode(executionMode, test),
  );
  let chosen = new Set(asked.map((test) => test.id));
  if (asked.length < all.length) {
    const cleanup = new Set(testsIn({ phases: plan.phases.filter(isCleanup) }));
    const graph = dependencies(all);
    chosen = withDependencies(
      asked.filter((test) => !cleanup.has(test)).map((test) => test.id),
      graph,
    );
    const lists = new Set(all.filter((test) => chosen.has(test.id)).flatMap((test) => Object.keys(test.creates ?? {})));
    const everyList = new Set(all.flatMap((test) => Object.keys(test.creates ?? {})));
    for (const test of cleanup) {
      // Cleanup for something that this subset never makes is left out, rather than making it just to delete it.
      const needed = graph.get(test.id) ?? [];
      const list = loopReference(test) ?? '';
      const owed = everyList.has(list) ? lists.has(list) : needed.length === 0 || needed.some((id) => chosen.has(id));
      if (owed) for (const id of withDependencies([test.id], graph)) chosen.add(id);
    }
  }
  return plan.phases
    .map((phase) => ({ ...phase, tests: phase.tests.filter((test) => chosen.has(test.id)) }))
    .filter((phase) => phase.tests.length > 0);
}
