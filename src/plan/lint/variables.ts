import type { Location } from '../../core/documents/problems.js';
import { isObject, type Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { namingOf } from '../../core/secrets/names.js';
import { closest } from '../../core/suggest.js';
import { referencesIn, VARIABLE_NAME, variableName } from '../../core/template.js';
import { UNCLEAR } from '../derive.js';
import { givensOf, parseGiven } from '../given.js';
import type { Plan, TestCase } from '../types.js';
import { ITEM, loopReference, RUN_ID, templatesOf, testsIn, withoutSent } from '../wiring.js';
import { type Flags, placedTests } from './rules.js';

/** Every `${…}` must be supplied, or stored by an earlier test. */
export function lintVariables(
  plan: Plan,
  supplied: readonly string[],
  flags: Flags,
  loose?: ReadonlySet<string>,
): void {
  const storedBy = (test: TestCase) => [...Object.keys(test.store ?? {}), ...Object.keys(test.creates ?? {})];
  const anywhere = new Map(
    testsIn(plan)
      .filter((test) => test.store || test.creates)
      .flatMap((test) => storedBy(test).map((name) => [name, test.id] as const))
      .reverse(),
  );
  const known = new Map<string, string | undefined>([RUN_ID, ...supplied].map((name) => [name, undefined]));
  let reported = 0;
  for (const { test, at } of placedTests(plan)) {
    // Most tests of a long plan neither use a variable nor set one.
    const refers = referencesIn(test as unknown as Json).length > 0;
    if (!refers && !test.given && !test.for_each && !test.store && !test.creates) continue;
    for (const { variable } of givensOf(test)) known.set(variable, test.id);
    const loop = loopReference(test);
    const { creates = {}, deletes = {}, given = [] } = test;
    const templates = { ...templatesOf(test), creates: withoutSent(creates), deletes: withoutSent(deletes), given };
    const uses = [...references(templates, at)].filter(([name]) => loop === undefined || name !== ITEM);
    if (loop !== undefined) uses.push([variableName(loop), [...at, 'for_each']]);
    for (const [name, path] of uses) {
      if (known.has(name)) continue;
      const pass =
        namingOf(name) === 'secret'
          ? `set ${name} in the environment and add --secret ${name}`
          : `pass it with --var ${name}=…`;
      // Looking for a likeness in every name is quadratic, so only the first problems get it.
      const like = reported++ < 100 ? closest(name, known.keys()) : undefined;
      let fix = `Store it in an earlier test, or ${pass}`;
      if (!VARIABLE_NAME.test(name)) fix = 'A name has only letters, digits and _. Write $${ for a literal ${.';
      else if (name === ITEM) fix = `\${${ITEM}} has a value only in a test with "for_each".`;
      else if (anywhere.get(name) === test.id) fix = 'A test cannot use what it stores. Use it in a later test.';
      else if (anywhere.has(name))
        fix = `${anywhere.get(name)} stores it, too late. Move that test above this one, or ${pass}`;
      else if (like)
        fix = `Did you mean \${${like}}${known.get(like) ? `, stored by ${known.get(like)}` : ''}? Or ${pass}`;
      const flag = loose?.has(name) || test.tool === UNCLEAR ? flags.warn : flags.error;
      flag('unknown_variable', path, `${test.id} uses \${${name}}, which no earlier test stores.`, fix);
    }
    for (const name of storedBy(test)) known.set(name, test.id);
  }
}

/** Each `given` must say which record it asks for, and have a variable of its own. */
export function lintGivens(plan: Plan, { error }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    const { id, given = [] } = test;
    if (given.length === 0) continue;
    const taken = new Set([RUN_ID]);
    for (const [i, sentence] of given.entries()) {
      const variable = parseGiven(sentence)?.variable;
      const complain = (what: string, fix: string) =>
        error('bad_given', [...at, 'given', i], `${preview(sentence, 100)} in ${id} ${what}.`, fix);
      if (variable === undefined)
        complain(
          'does not ask for a record',
          'Write it like this: an invoice in state sent with currency "EUR" as FIRST',
        );
      else if (taken.has(variable) || !VARIABLE_NAME.test(variable))
        complain(`cannot have \${${variable}} for its key`, 'End it with a name of its own, such as: as SECOND');
      else taken.add(variable);
    }
  }
}

function* references(value: Json, path: Location): Generator<[name: string, path: Location]> {
  if (typeof value === 'string') for (const reference of referencesIn(value)) yield [variableName(reference), path];
  else if (Array.isArray(value)) for (const [i, item] of value.entries()) yield* references(item, [...path, i]);
  else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      yield* references(key, [...path, key]);
      yield* references(item, [...path, key]);
    }
  }
}
