import type { Json } from '../core/json.js';
import { deepEqual, nodesOf } from '../core/json.js';
import { formatPath, parsePath, valueAt } from '../core/path.js';
import type { TestCase } from '../plan/types.js';
import { variablesUsed } from '../plan/wiring.js';
import type { TestResult } from '../results/types.js';
import { fieldIn } from './identity.js';

/**
 * A law reads a record before a write, to compare with afterwards. Where the call that last worked on the record
 * answered with that very value, the value is taken from there, which leaves the read spare.
 */
export function withEarlierBaselines(
  chain: readonly TestCase[],
  resultOf: (id: string) => TestResult | undefined,
  onlyReads: (test: TestCase) => boolean,
): readonly TestCase[] {
  const final = chain.at(-1);
  if (!final?.generated || !final.checks || final.pass_criteria.length !== 1) return chain;
  const known = new Map(chain.flatMap(({ id }) => Object.entries(resultOf(id)?.variables_stored ?? {})));
  return variablesUsed(final).reduce((tests, name) => {
    const place = tests.findLastIndex(({ store = {} }) => Object.hasOwn(store, name));
    const [read, last] = [tests[place], tests.at(-1) as TestCase];
    const isOwn = tests.every((test) => test === last || !variablesUsed(test).includes(name));
    if (!read || !onlyReads(read) || !isOwn) return tests;
    const wanted = baselineOf(name, read, last.pass_criteria[0] ?? '', known);
    const keys = [...variablesUsed(read), ...variablesUsed(last)].filter((key) => key !== name);
    const isOnRecord = (test: TestCase) =>
      [...variablesUsed(test), ...Object.keys(test.store ?? {})].some((key) => known.has(key) && keys.includes(key));
    const write = tests.slice(0, place).findLast((test) => !onlyReads(test) && isOnRecord(test));
    const result = write && resultOf(write.id);
    if (!wanted || !write || !result || result.refused || write.together) return tests;
    const [found, other] = nodesOf(result.response ?? null).filter(
      ({ path, value }) =>
        deepEqual(value, wanted.value) && (typeof value === 'object' ? value !== null : path.at(-1) === wanted.field),
    );
    if (!found || other) return tests;
    const { [name]: _, ...rest } = read.store ?? {};
    return tests
      .with(tests.indexOf(write), { ...write, store: { ...write.store, [name]: formatPath('response', found.path) } })
      .with(place, { ...read, store: rest })
      .with(-1, { ...last, pass_criteria: [wanted.criterion], needs: [...(last.needs ?? []), read.id] });
  }, chain);
}

/** The part of a stored reply that a criterion uses, and the criterion for a variable that holds just that. */
function baselineOf(name: string, read: TestCase, criterion: string, known: ReadonlyMap<string, Json>) {
  const [stored, reference] = [known.get(name), `\${${name}}`];
  const parts = criterion.split(`\${${name}`);
  if (stored === undefined || parts.slice(1).some((part) => !part.startsWith('}'))) return undefined;
  if (!criterion.includes(` in ${reference}`))
    return { value: stored, field: fieldIn(read.store?.[name] ?? ''), criterion };
  const path = parts.length === 2 ? /(response\S+) in $/.exec(parts[0] ?? '')?.[1] : undefined;
  const steps = path === undefined ? undefined : parsePath(path);
  const value = steps && valueAt(stored, steps.slice(1), (key) => known.get(key));
  if (path === undefined || value === undefined) return undefined;
  return { value, field: fieldIn(path), criterion: criterion.replace(`${path} in ${reference}`, () => reference) };
}
