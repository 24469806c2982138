import { deepEqual, leavesOf, textsIn } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { indexBy } from '../../core/lists.js';
import type { TestResult } from '../../results/types.js';

/** A shorter text may be in a reply by chance. */
const TELLING = 12;

/**
 * A key that is given out twice spoils later records too. For each failure in turn, with the tests that bear on it,
 * this gives the id of the failure that showed that, if one of its records has such a key.
 */
export function reuser(tests: readonly TestResult[]): (test: TestResult, before: TestResult[]) => string | undefined {
  /** By the tool, and by each key that two of its records had at once. */
  const shown = new Map<string, string>();
  let holders: Map<string, TestResult[]> | undefined;
  const showsOther = (test: TestResult, before: TestResult[], key: string) => {
    holders ??= indexBy(tests, keysGiven);
    const [reply, own] = [asText(test.response ?? ''), before.flatMap(textsSent)];
    const theirs = holders.get(key)?.flatMap(textsSent) ?? [];
    return theirs.some((text) => text.length >= TELLING && !own.includes(text) && reply.includes(text));
  };
  return (test, before) => {
    for (const step of before.filter(({ tool }) => shown.has(tool)))
      if (keysGiven(step).some((key) => shown.has(key) || showsOther(test, before, key))) return shown.get(step.tool);
    for (const [place, made] of before.entries())
      for (const key of keysGivenAgain(made, before.slice(place + 1)))
        shown.set(key, test.id).set(made.tool, shown.get(made.tool) ?? test.id);
    return undefined;
  };
}

const textsSent = ({ parameters = {} }: TestResult) => textsIn(parameters);

/** What a call stored that the server chose, with the tool that gave it. */
function keysGiven({ tool, parameters = {}, variables_stored = {} }: TestResult): string[] {
  const sent = leavesOf(parameters).map(asText);
  const keys = Object.values(variables_stored).filter((value) => typeof value !== 'object');
  return [...new Set(keys.map(asText))].filter((key) => !sent.includes(key)).map((key) => `${tool} ${key}`);
}

/** The keys of a new record that a later call was given while that record still had them. */
function keysGivenAgain(made: TestResult, later: readonly TestResult[]): string[] {
  if (!made.created) return [];
  const end = later.findIndex(({ deleted }) => deleted && deepEqual(deleted, made.created));
  const others = later.slice(0, end < 0 ? undefined : end).flatMap(keysGiven);
  return keysGiven(made).filter((key) => others.includes(key));
}
