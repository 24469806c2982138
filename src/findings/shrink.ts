import { leavesOf, textsIn } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { Relations } from '../plan/relations.js';
import { isGenerated, stampOf } from '../plan/stamp.js';
import type { TestCase } from '../plan/types.js';
import type { TestResult } from '../results/types.js';
import { isOfData, unmetOf } from './identity.js';
import type { Attempt, Replayer } from './replayer.js';

/**
 * Removes calls and then optional arguments while the last test still fails. Whatever its expectation rests on stays,
 * or the steps would go on failing once the fault is mended.
 */
export async function shrink(
  chain: readonly TestCase[],
  failed: TestResult[],
  attempt: Attempt,
  replayer: Replayer,
): Promise<TestResult[]> {
  let [tests, results] = [chain, failed];
  const tryWith = async (fewer: readonly TestCase[]) => {
    const outcome = await attempt(fewer);
    if (Array.isArray(outcome)) [tests, results] = [fewer, outcome];
    return Array.isArray(outcome);
  };
  const last = failed.at(-1) as TestResult;
  const dropCalls = async () => {
    const relations = new Relations(tests);
    const without = (spare: readonly TestCase[]) => {
      const kept = tests.filter((test) => !spare.includes(test)).map(({ id }) => id);
      const needed = new Set([...kept, ...kept.flatMap((id) => relations.needed(id))]);
      return tests.filter(({ id }) => needed.has(id));
    };
    const spare = tests.slice(0, -1).filter((test) => isSpare(test, tests, last, replayer));
    if (without(spare).length < tests.length && !(await tryWith(without(spare))) && spare.length > 1)
      for (const test of spare.toReversed()) if (without([test]).length < tests.length) await tryWith(without([test]));
  };
  await dropCalls();
  const whole = tests;

  const options = tests.flatMap((test) =>
    spareArguments(test, tests, last, replayer).map((name) => ({ id: test.id, name })),
  );
  const lacking = (some: typeof options) =>
    tests.map((test) =>
      withoutArguments(
        test,
        some.filter(({ id }) => id === test.id).map(({ name }) => name),
      ),
    );
  if (options.length > 0 && !(await tryWith(lacking(options))) && options.length > 1)
    for (const option of options) await tryWith(lacking([option]));
  // An argument that has gone may have been all that needed an earlier call.
  if (tests !== whole) await dropCalls();
  return results;
}

/** A generated test says what it rests on. Of a person's, a write may go only if it is not what the criteria ask after. */
function isSpare(test: TestCase, chain: readonly TestCase[], last: TestResult, replayer: Replayer): boolean {
  const final = chain.at(-1) as TestCase;
  if (final.generated || !isOfData(last) || replayer.onlyReads(test)) return true;
  const wanted = unmetOf(last)
    .map(({ criterion }) => criterion)
    .join('\n');
  const carries = ({ parameters }: TestCase) =>
    textsIn(parameters).some((text) => !/^\$\{\w+\}$/.test(text) && wanted.includes(`"${text}"`));
  const carrier = chain.slice(0, -1).findLast(carries);
  return carrier !== undefined && carrier !== test && !/\bnot\b/.test(wanted);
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

function withoutArguments(test: TestCase, names: readonly string[]): TestCase {
  if (names.length === 0) return test;
  const parameters = Object.fromEntries(Object.entries(test.parameters).filter(([name]) => !names.includes(name)));
  // Without the stamp it would count as a person's test, and pass the guard.
  return { ...test, parameters, ...(isGenerated(test) && { generated: stampOf({ ...test, parameters }) }) };
}
