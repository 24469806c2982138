import { isOfData } from '../../findings/identity.js';
import type { TestCase } from '../../plan/types.js';
import { RUN_ID, variablesUsed } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';
import { undecided } from './doubts.js';

/** The writes that a run failed to make, and the failures that are therefore not the server's. */
export class Omissions {
  /** For each test whose effect is missing or in doubt, the test that was not carried out. */
  readonly #tests = new Map<string, string>();
  /** The same for each variable that such a write was to act on. */
  readonly #variables = new Map<string, string>();

  /** Takes each result in turn. It gives an `error` in place of a failure that an omitted write can explain. */
  excuse(test: TestCase, result: TestResult, writes: boolean): TestResult {
    if (result.status !== 'error' && this.#tests.size === 0) return result;
    const subjects = variablesUsed(test).filter((name) => name !== RUN_ID);
    if (result.status === 'error' && writes && (result.calls?.length === 0 || isRefusedGuess(test, result))) {
      this.#tests.set(test.id, test.id);
      // A write that lacked a variable follows from a failure, and must not hide others.
      if (!result.error_details?.startsWith('Missing variable'))
        for (const name of subjects) this.#variables.set(name, test.id);
      return result;
    }
    const inherited = test.needs?.map((id) => this.#tests.get(id)).find(Boolean);
    if (inherited) this.#tests.set(test.id, inherited);
    const omitted = inherited ?? subjects.map((name) => this.#variables.get(name)).find(Boolean);
    if (!omitted || result.status !== 'fail' || !isOfData(result)) return result;
    return undecided(result, `${omitted} was not carried out, and this test may build on it.`);
  }
}

function isRefusedGuess({ guessed }: TestCase, { criteria_results = [] }: TestResult): boolean {
  return Boolean(guessed) && criteria_results.some(({ met }) => met === false);
}
