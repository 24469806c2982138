import { leavesOf } from '../../core/json.js';
import { stringifyJson } from '../../core/json-text.js';
import { isGenerated, stampOf } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import { isOfData, unmetOf } from '../identity.js';
import { withEarlierBaselines } from './baselines.js';
import type { Attempt, Replayer } from './replayer.js';
import { type Failure, without, withoutSpare } from './spare.js';

/** The fewest of these calls that could show the failure, going by their results. */
export function boldest(
  chain: readonly TestCase[],
  failure: Failure,
  resultOf: (id: string) => TestResult | undefined,
): readonly TestCase[] {
  const fewer = withoutSpare(chain, failure);
  // What a call answered holds for a shorter chain only if the writes before it are the same.
  const isSame = chain.every((test) => fewer.some(({ id }) => id === test.id) || failure.onlyReads(test));
  return isSame ? withoutSpare(withEarlierBaselines(fewer, resultOf, failure.onlyReads), failure) : fewer;
}

/**
 * Removes calls and then optional arguments while the last test still fails. Whatever its expectation rests on stays,
 * or the steps would go on failing once the fault is mended.
 */
export async function shrink(
  chain: readonly TestCase[],
  failed: TestResult[],
  attempt: Attempt,
  replayer: Replayer,
  failure: Failure,
): Promise<TestResult[]> {
  let [tests, results] = [chain, failed];
  const tryWith = async (fewer: readonly TestCase[]) => {
    const outcome = await attempt(fewer);
    if (outcome) [tests, results] = [fewer, outcome];
    return outcome !== undefined;
  };
  const tryFewer = async (fewer: readonly TestCase[]) => fewer.length < tests.length && tryWith(fewer);
  const last = failed.at(-1) as TestResult;
  const dropCalls = async () => {
    const fewest = withoutSpare(tests, failure);
    if (!(await tryFewer(fewest)) && fewest.length < tests.length - 1)
      for (const { id } of tests.toReversed()) await tryFewer(without(id, tests, failure));
  };
  await dropCalls();
  const rebased = withEarlierBaselines(tests, (id) => results.find((each) => each.id === id), failure.onlyReads);
  if (rebased !== tests) await tryFewer(withoutSpare(rebased, failure));
  // An argument less is not worth a record more.
  if (replayer.hasLeft()) return results;
  const whole = tests;

  const options = tests.flatMap((test) =>
    spareArguments(test, tests, last, replayer).map((name) => ({ id: test.id, name })),
  );
  const lacking = (some: Argument[]) => tests.map((test) => withoutArguments(test, some));
  if (options.length > 0 && !(await tryWith(lacking(options))) && options.length > 1)
    for (const option of options) await tryWith(lacking([option]));
  // An argument that has gone may have been all that needed an earlier call.
  if (tests !== whole) await dropCalls();
  return results;
}

/** An argument of a person's write may be all that keeps it harmless, so it stays. */
function spareArguments(test: TestCase, tests: readonly TestCase[], last: TestResult, replayer: Replayer): string[] {
  const final = tests.at(-1) as TestCase;
  if (!isGenerated(test) && !replayer.onlyReads(test)) return [];
  const isRefusalOwed = last.mode === 'negative' && last.failure_kind !== 'crash';
  if (test === final) return isOfData(last) || isRefusalOwed ? [] : replayer.optionalIn(test);
  // What a list or a total should be may rest on any field.
  if (isOfData(last) && !(final.checks && final.subject !== undefined) && !(final.checks === test.id)) return [];
  const later = stringifyJson([
    final.subject ?? '',
    unmetOf(last).map(({ criterion }) => criterion),
    tests.slice(tests.indexOf(test) + 1).map(({ parameters }) => parameters),
  ]);
  const matters = (name: string) =>
    later.includes(name) ||
    leavesOf(test.parameters[name] ?? null).some((leaf) => later.includes(stringifyJson(leaf).replace(/^"|"$/g, '')));
  return replayer.optionalIn(test).filter((name) => !matters(name));
}

type Argument = { id: string; name: string };

function withoutArguments(test: TestCase, spare: readonly Argument[]): TestCase {
  const names = spare.filter(({ id }) => id === test.id).map(({ name }) => name);
  if (names.length === 0) return test;
  const parameters = Object.fromEntries(Object.entries(test.parameters).filter(([name]) => !names.includes(name)));
  // Without the stamp it would count as a person's test, and pass the guard.
  return { ...test, parameters, ...(isGenerated(test) && { generated: stampOf({ ...test, parameters }) }) };
}
