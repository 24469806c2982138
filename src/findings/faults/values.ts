import { type Json, leavesOf, nodesOf, textsIn } from '../../core/json.js';
import { asText, stringifyJson } from '../../core/json-text.js';
import { best } from '../../core/lists.js';
import { claimIn, fieldIn, isAboutNumber, valueIn } from '../../criteria/meaning.js';
import type { CriterionResult, TestResult } from '../../results/types.js';

// What a criterion looks for, and where the calls of a run had that value.

/** The text or number that came back in place of the expected one, written as a criterion would have it. */
export const valueSeen = ({ actual = '' }: CriterionResult) => /^(.*) \((?:number|string)\)$/s.exec(actual)?.[1];

export const isNumeric = ({ criterion, expected = criterion }: CriterionResult) => isAboutNumber(expected);

/** The values that a reply holds under a name. */
export const shownAs = (name: string | undefined, { response = null }: TestResult): Json[] =>
  nodesOf(response).flatMap(({ path, value }) => (path.length > 0 && path.at(-1) === name ? [value] : []));

/** Whether the wrong value was already there before a write, which then failed to move it. */
export function wasSoBefore(unmet: CriterionResult, test: TestResult, earlier: readonly TestResult[]): boolean {
  const name = fieldIn(unmet.criterion);
  const old = earlier.map((step) => shownAs(name, step)).findLast((values) => values.length > 0) ?? [];
  return shownAs(name, test).some((value) => old.includes(value));
}

/** The parameter with which a call sent the value that a criterion looks for. */
export function carriedBy(
  { parameters = {} }: TestResult,
  { criterion, expected = criterion }: CriterionResult,
): string | undefined {
  const wanted = claimIn(expected);
  const named = fieldIn(criterion);
  const holds = ([name, value]: [string, Json]) =>
    leavesOf(value).some((leaf) =>
      typeof leaf === 'string' && leaf.length > 1
        ? wanted.includes(leaf) || wanted.includes(stringifyJson(leaf).slice(1, -1))
        : name === named && valueIn(expected)?.includes(stringifyJson(leaf)),
    );
  const carriers = Object.entries(parameters).filter(holds);
  return (carriers.find(([name]) => name === named) ?? best(carriers, ([, value]) => asText(value).length))?.[0];
}

/** The names of all that a call sent, at any depth. */
export const namesSent = ({ parameters = {} }: TestResult) => nodesOf(parameters).map(({ path }) => path.at(-1));

export const sharesText = (a: TestResult, b: TestResult) =>
  textsIn(a.parameters ?? {}).some((text) => textsIn(b.parameters ?? {}).includes(text));
