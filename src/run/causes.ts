import { compact, deepEqual, type Json, leavesOf } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { referencesIn, variableName } from '../core/template.js';
import { saysNotFound } from '../mcp/reply.js';
import type { TestCase } from '../plan/types.js';
import { dependencies, RUN_ID, variablesUsed, withDependencies } from '../plan/wiring.js';
import type { Restart, TestResult } from '../results/types.js';
import { isSurvey } from './doubts.js';

const LONGEST_CHAIN = 20;

/** Links a failure to the calls that led to it, and to an earlier failure that explains it. */
export class Causes {
  readonly #tests: readonly TestCase[];
  readonly #seen = new Map<string, { order: number; failed: boolean; restarts: number }>();
  /** For each list of created things, how many restarts there had been when it got its first. */
  readonly #filled = new Map<string, number>();
  /** The first failure of each concern. */
  readonly #concerns = new Map<string, string>();
  #graph: Map<string, string[]> | undefined;

  constructor(tests: readonly TestCase[]) {
    this.#tests = tests;
  }

  /** Takes each result in turn. `restarts` are all those so far. */
  explain(test: TestCase, result: TestResult, restarts: readonly Restart[]): TestResult {
    const failed = result.status === 'fail';
    this.#seen.set(test.id, { order: this.#seen.size, failed, restarts: restarts.length });
    for (const list of Object.keys(result.created ?? {}))
      if (!this.#filled.has(list)) this.#filled.set(list, restarts.length);
    if (!failed) return result;
    this.#graph ??= dependencies(this.#tests);
    const chain = [...withDependencies([test.id], this.#graph)]
      .filter((id) => id !== test.id && this.#seen.has(id))
      .sort((a, b) => (this.#seen.get(a)?.order ?? 0) - (this.#seen.get(b)?.order ?? 0));
    const after = chain.length > 0 ? chain.slice(-LONGEST_CHAIN) : undefined;
    const caused_by = this.#cause(test, result, chain, restarts);
    if (test.concern && !caused_by && isAboutItsConcern(result)) this.#concerns.set(test.concern, test.id);
    return compact({ ...result, after, caused_by });
  }

  #cause(test: TestCase, result: TestResult, chain: string[], restarts: readonly Restart[]): string | undefined {
    const { failure_kind: kind, error_details = '' } = result;
    if (isSelfStanding(kind)) return undefined;
    const hasFailed = (id: string | undefined) => id !== undefined && this.#seen.get(id)?.failed;
    const need =
      test.needs?.find(hasFailed) ?? (isAboutItsConcern(result) ? this.#concerns.get(test.concern ?? '') : undefined);
    if (need) return need;
    const looksLost =
      saysNotFound(error_details) || ((kind === 'criteria' || kind === 'store') && mayLackData(test, result));
    if (!looksLost) return undefined;
    const ages = [
      this.#seen.get(chain[0] ?? '')?.restarts,
      ...variablesUsed(test).map((name) => this.#filled.get(name)),
    ];
    const since = restarts.slice(Math.min(...ages.map((age) => age ?? restarts.length)));
    return since.map((restart) => restart.after_test).find(hasFailed);
  }
}

/** A call that names a stored thing and gets data back shows that the thing outlived the restart. */
function mayLackData(test: TestCase, { tool, parameters = {}, response = null }: TestResult): boolean {
  const namesThing = [...referencesIn(test.parameters)].some((reference) => variableName(reference) !== RUN_ID);
  if (!namesThing || isSurvey(tool)) return true;
  if (typeof response === 'string') return response.trim() === '' || saysNotFound(response);
  const isBlank = (leaf: Json) => !leaf || ['[]', '{}'].includes(asText(leaf));
  const [sent, got] = [leavesOf(parameters), leavesOf(response)];
  // An empty answer may still repeat the question.
  return got.some(isBlank) && got.every((leaf) => isBlank(leaf) || sent.some((value) => deepEqual(value, leaf)));
}

/** A crash or a broken reply is the server's own fault, whatever came before. */
function isSelfStanding(kind: TestResult['failure_kind']): boolean {
  return kind === 'crash' || kind === 'malformed' || kind === 'missing_tool' || kind === 'output_schema';
}

/** Refusing in the wrong way is a habit of the tool, and not a fault in what the test was looking at. */
function isAboutItsConcern({ failure_kind: kind }: TestResult): boolean {
  return !isSelfStanding(kind) && kind !== 'unflagged_error' && kind !== 'internal_error';
}
