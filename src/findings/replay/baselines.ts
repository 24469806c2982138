import { deepEqual, isObject, type Json, nodesOf } from '../../core/json.js';
import { formatPath, parsePath, valueAt } from '../../core/path.js';
import { variableName } from '../../core/template.js';
import { fieldIn, pathsRecalled, pathUnchanged } from '../../criteria/meaning.js';
import { parseCriterion } from '../../criteria/parse.js';
import { placeOfDifference } from '../../criteria/sameness.js';
import type { TestCase } from '../../plan/types.js';
import { variablesUsed } from '../../plan/wiring.js';
import type { CriterionResult, TestResult } from '../../results/types.js';
import { unmetOf } from '../identity.js';

/**
 * A law reads a record before a write, to compare with afterwards. Where the call that last worked on the record
 * answered with that very value or made the record with it, the value is taken from there, which leaves the read spare.
 */
export function withEarlierBaselines(
  chain: readonly TestCase[],
  resultOf: (id: string) => TestResult | undefined,
  onlyReads: (test: TestCase) => boolean,
): readonly TestCase[] {
  const final = chain.at(-1);
  const failed = final && resultOf(final.id);
  const [unmet] = failed ? unmetOf(failed) : [];
  if (!final?.generated || !unmet || !final.checks || final.pass_criteria.length !== 1) return chain;
  const known = new Map(chain.flatMap(({ id }) => Object.entries(resultOf(id)?.variables_stored ?? {})));
  return variablesUsed(final).reduce((tests, name) => {
    const place = tests.findLastIndex(({ store = {} }) => Object.hasOwn(store, name));
    const [read, last] = [tests[place], tests.at(-1) as TestCase];
    const isOwn = tests.every((test) => test === last || !variablesUsed(test).includes(name));
    if (!read || !onlyReads(read) || !isOwn) return tests;
    const wanted = baselineOf(name, read, { ...unmet, criterion: last.pass_criteria[0] ?? '' }, known);
    const keys = [...variablesUsed(read), ...variablesUsed(last)].filter((key) => key !== name);
    const isOnRecord = (test: TestCase) =>
      [...variablesUsed(test), ...Object.keys(test.store ?? {})].some((key) => known.has(key) && keys.includes(key));
    const write = tests.slice(0, place).findLast((test) => !onlyReads(test) && isOnRecord(test));
    const result = write && resultOf(write.id);
    if (!wanted || !write || !result || result.refused || write.together) return tests;
    const source = sourceOf(wanted, result);
    if (!source) return tests;
    const { [name]: _, ...rest } = read.store ?? {};
    return tests
      .with(tests.indexOf(write), { ...write, store: { ...write.store, [name]: source } })
      .with(place, { ...read, store: rest })
      .with(-1, { ...last, pass_criteria: [wanted.criterion], needs: [...(last.needs ?? []), read.id] });
  }, chain);
}

/** The part of a stored reply that a criterion failed on, and the criterion for a variable that holds just that. */
interface Baseline {
  value: Json;
  field?: string;
  criterion: string;
}

function baselineOf(
  name: string,
  read: TestCase,
  { criterion, actual = '' }: CriterionResult,
  known: ReadonlyMap<string, Json>,
): Baseline | undefined {
  const [stored, reference] = [known.get(name), `\${${name}}`];
  const uses = parseCriterion(criterion)?.references.filter((each) => variableName(each) === name) ?? [];
  if (stored === undefined || uses.some((use) => use !== name)) return undefined;
  const part = (path: string, narrow: string) => {
    const value = valueAt(stored, parsePath(path)?.slice(1) ?? [], (key) => known.get(key));
    return value === undefined || !parsePath(path) ? undefined : { value, field: fieldIn(path), criterion: narrow };
  };
  const [whole, changed] = [pathUnchanged(criterion, name), placeOfDifference(actual)];
  if (whole && changed) return part(`response.${changed}`, `${whole}.${changed} equals ${reference}`);
  const [path, other] = pathsRecalled(criterion, name);
  if (!path) return { value: stored, field: fieldIn(read.store?.[name] ?? ''), criterion };
  const narrow = criterion.replace(`${path} in ${reference}`, () => reference);
  return other === undefined && narrow.split(reference).length === 2 ? part(path, narrow) : undefined;
}

/** The one place where a write's reply has the value, or else where a record was made with it. */
function sourceOf({ value: wanted, field }: Baseline, { response = null, parameters = {}, created }: TestResult) {
  const isWhole = isObject(wanted);
  const places = (root: string, within: Json) =>
    nodesOf(within)
      .filter(({ path, value }) => deepEqual(value, wanted) && (isWhole || path.at(-1) === field))
      .map(({ path }) => formatPath(root, path));
  const answered = places('response', response);
  const [only, other] = answered.length === 0 && created ? places('parameters', parameters) : answered;
  return other === undefined ? only : undefined;
}
