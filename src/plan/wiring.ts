import type { Json } from '../core/json.js';
import { mapStrings } from '../core/json.js';
import { allOf } from '../core/lists.js';
import { referencesIn, variableName } from '../core/template.js';
import { ASKS, type Ask } from '../mcp/types.js';
import type { Phase, Plan, TestCase } from './types.js';

export const RUN_ID = 'RUN_ID';
/** The current item of `for_each`. */
export const ITEM = 'ITEM';

export function isCleanup(phase: Pick<Phase, 'name' | 'kind'>): boolean {
  return phase.kind === 'cleanup' || /^\s*(clean[- ]?up|tear[- ]?down)\s*$/i.test(phase.name);
}

export function testsIn(plan: Pick<Plan, 'phases'>): TestCase[] {
  return allOf(plan.phases, (phase) => phase.tests);
}

/** What a server has to be told that it may ask for, since a test has an answer to it. */
export function scriptedAsks(phases: Phase[]): Ask[] {
  return ASKS.filter((ask) => testsIn({ phases }).some(({ answers }) => answers?.[ask] !== undefined));
}

/** Every tool that a test may call. */
export function toolsOf(test: TestCase): string[] {
  if (!test.together && !test.tools) return [test.tool];
  return [...[test, ...(test.together ?? [])].map(({ tool = test.tool }) => tool), ...(test.tools ?? [])];
}

/** The reference that `for_each` names, written bare or as `${NAME}`. */
export function loopReference(test: TestCase): string | undefined {
  return test.for_each?.trim().replace(/^\$\{(.*)\}$/, '$1');
}

/** A source may look for an item by what the call sent, which is no variable. */
export const withoutSent = (sources: Json) =>
  mapStrings(sources, (source) => source.replaceAll('=${parameters.', '={'));

/** The fields of a test that may hold `${…}`. */
export function templatesOf(test: TestCase): Record<string, Json> {
  const { parameters, pass_criteria, warn_criteria = [], together = [], store = {}, answers = {}, goal = '' } = test;
  const stored = test.store ? withoutSent(store) : store;
  return { parameters, pass_criteria, warn_criteria, together, store: stored, answers: answers as Json, goal };
}

/** The variables that a test needs from outside itself. */
export function variablesUsed(test: TestCase): string[] {
  const loop = loopReference(test);
  const names = referencesIn(Object.values(templatesOf(test))).map(variableName);
  return [...new Set(loop === undefined ? names : [variableName(loop), ...names.filter((name) => name !== ITEM)])];
}

/** For each test, the ids of the earlier tests that it builds on: its `needs`, and those that store its variables. */
export function dependencies(tests: readonly TestCase[]): Map<string, string[]> {
  const storedBy = new Map<string, string>();
  const found = new Map<string, string[]>();
  for (const test of tests) {
    const storers = variablesUsed(test).flatMap((name) => storedBy.get(name) ?? []);
    const named = [test.needs, test.checks, test.if_accepted, test.if_refused].flatMap((ids) => ids ?? []);
    found.set(test.id, [...new Set([...storers, ...named])]);
    for (const name of Object.keys(test.store ?? {})) storedBy.set(name, test.id);
  }
  return found;
}

/** `ids` and everything that they build on, however indirectly. */
export function withDependencies(ids: Iterable<string>, graph: ReadonlyMap<string, string[]>): Set<string> {
  const all = new Set(ids);
  for (const id of all) for (const needed of graph.get(id) ?? []) all.add(needed);
  return all;
}
