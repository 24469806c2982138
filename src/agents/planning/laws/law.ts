import { cited, placeIn } from '../../../contract/notation.js';
import { type Call, nameOf, operationOf, type Resource } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { uniqueBy } from '../../../core/lists.js';
import type { ExecutionMode, LawWording } from '../../../plan/types.js';
import type { Model } from '../model.js';
import { presence, showing } from '../scripts/expectations.js';
import type { How } from '../scripts/how.js';
import type { Script } from '../scripts/script.js';
import { ancestorsOf, type Fixture, LENIENT, labelOf, REFUSED, type Sketch } from '../scripts/sketch.js';

/** Adds a scenario to the plan. It is left out if its mode, by default `standard`, is higher than the plan's, or if it writes no test. */
export type AddScenario = (name: string, write: (script: Script) => void, mode?: ExecutionMode) => void;

/** A rule that holds for any server, with the tests that it makes of a contract. It knows no domain. */
export interface Law {
  /** How findings speak of it, by the names that its tests use. */
  wordings: Record<string, LawWording>;
  /** The phase for its tests, if not that of their resource. Bad input may spoil what later tests would read. */
  phase?: 'Workflows' | 'E2E Chains' | 'Bad Input' | 'At Once';
  /** A write of it that is wrongly accepted may break the server's readers, so those come last of all. */
  spoils?: boolean;
  /** Its tests are written even for records that cannot be removed, of which only a few are made. `first` gets those before any other law. */
  essential?: true | 'first';
  /** `ofCall` also gets the calls that broke the server while confirming. */
  triesBroken?: true;
  ofResource?(resource: Resource, scenario: AddScenario, model: Model): void;
  /** Each operation that has a working call comes once. */
  ofCall?(call: Call, scenario: AddScenario, model: Model): void;
}

/**
 * The criteria of a promise, which decide the test. With a `guess` and no word of the contract they only raise a
 * question, which says what was guessed and how the contract settles it.
 */
export function promised(call: Call, promise: string, criteria: string[], guess?: string | false): Partial<Sketch> {
  const word = call.promises?.[promise] ?? (!guess || undefined);
  if (word === false) return LENIENT;
  const mode = criteria.includes(REFUSED) ? 'negative' : 'edge_case';
  if (word) return { mode, pass_criteria: criteria, ...reasonFor(call, promise) };
  const line = `promises: { ${promise}: true }`;
  const question = `${guess}? If so, add "${line}" to ${nameOf(call)} in the contract. If not, add it with false.`;
  return { ...LENIENT, warn_criteria: criteria, question };
}

/** What a call makes one kind of promise of, such as the `title` of `sorted by title`. */
export const promisedOf = ({ promises = {} }: Call, kind: string) =>
  Object.keys(promises).flatMap((name) =>
    promises[name] && name.startsWith(`${kind} `) ? name.slice(kind.length + 1) : [],
  );

/** Who says that a promise is owed, if anybody does. */
function reasonFor({ promises }: Call, promise: string): Partial<Sketch> {
  const word = promises?.[promise];
  return typeof word === 'string' ? cited(word) : word ? { because: `the contract promises ${promise}` } : {};
}

interface Look extends Partial<Sketch> {
  law: string;
  /** The fields to look at. By default, all. */
  fields?: string[];
  views?: (Call | undefined)[];
  loosely?: boolean;
}

/** Reads a record back after a write: each view has to show it as it should now be. */
export function readBack(
  script: Script,
  fixture: Fixture,
  write: Sketch,
  { fields, views, loosely, ...test }: Look,
): void {
  const names = (fields ?? [...fixture.fields.keys()]).filter((name) => fixture.fields.has(name));
  for (const view of views ?? script.model.viewsOf(fixture.resource)) {
    const shown = view && (view.query && !labelOf(fixture, view) ? undefined : presence(script, view, fixture));
    if (!view || !shown) continue;
    // A list that has more than its page may not have the record, and one in prose may shorten or join its texts.
    const isPlain = (name: string) => /^[\w${}@.-]{0,40}$/.test(asText(fixture.fields.get(name)?.value ?? ' '));
    const isSure =
      !shown.includes(' or ') &&
      (view.key !== undefined ||
        view.at !== undefined ||
        script.model.parentsOf(view).length > 0 ||
        !fields ||
        names.every(isPlain));
    const values = isSure ? showing(view, fixture, names, loosely) : [];
    const pass_criteria = fields
      ? values
      : [...new Set([...(view.key && values.length > 0 ? [] : [shown]), ...values])];
    const needs = [write, ...names.flatMap((name) => fixture.fields.get(name)?.by ?? []), ...(test.needs ?? [])];
    const name = `shows the ${fixture.resource.name} after ${write.tool}`;
    if (pass_criteria.length > 0)
      script.send(view, { on: fixture }, { name, checks: write, pass_criteria, ...test, needs });
  }
}

/** The same in the one view that is best for it. */
export function readBackOnce(script: Script, fixture: Fixture, write: Sketch, look: Look): void {
  readBack(script, fixture, write, { subject: '', views: [viewOf(script, fixture.resource)], ...look });
}

/** A record is still there after a delete of another that promises so. */
export function outlives(script: Script, fixture: Fixture, deletion: Sketch): void {
  const { name } = fixture.resource;
  const reason = reasonFor(deletion.call as Call, `keeps ${name}`);
  const views = [script.model.viewsOf(fixture.resource).find((each) => script.model.parentsOf(each).length === 0)];
  if (reason.because)
    readBack(script, fixture, deletion, { law: 'outlives', subject: name, ...reason, views, if_accepted: deletion });
}

/** A reader that keeps what it has once answered is stale only if it was asked before the write. */
export function prime(script: Script, on: Fixture): void {
  for (const view of script.model.viewsOf(on.resource).filter(({ query }) => !query))
    script.send(view, { on }, { name: 'is asked first' });
}

/** The one view that is best for looking at a field, or at the whole record. */
export function viewOf({ model }: Script, resource: Resource, field?: string): Call | undefined {
  const isPartial = ({ promises }: Call) => Number(promises?.lists_all === false);
  const views = [
    model.closeUpOf(resource) ?? [],
    model.viewsOf(resource).toSorted((a, b) => isPartial(a) - isPartial(b)),
  ].flat();
  return views.find((view) => field === undefined || placeIn(view, field));
}

/** Several records beside each other, under the same parents. One with no values may be a shared one. */
export function siblings(
  script: Script,
  resource: Resource,
  amount: number,
  valuesOf: (nth: number, first?: Fixture) => How['values'] = () => ({}),
  create?: Call,
): Fixture[] {
  const made: Fixture[] = [];
  // A record that joins two others of one kind is the same record if it joins the same two.
  const under = () => {
    const parents = [...(made[0]?.parents.values() ?? [])];
    const nearest = parents.filter((parent) => !parents.flatMap(ancestorsOf).includes(parent));
    return nearest.length < 2 ? parents : parents.slice(0, 1);
  };
  for (let nth = 0; nth < amount; nth++) {
    const values = valuesOf(nth, made[0]);
    made.push(
      values
        ? script.make(resource, { fill: true, under: under(), values }, {}, create)
        : script.record(resource, { under: under() }, nth),
    );
  }
  return made;
}

export const pair = (script: Script, resource: Resource, valuesOf?: Parameters<typeof siblings>[3]) =>
  siblings(script, resource, 2, valuesOf) as [Fixture, Fixture];

/** The record that a call is about, or beside, if it needs one. */
export function subjectFor(script: Script, call: Call): Fixture | undefined {
  const { resource, role } = script.model.placeOf(call) ?? {};
  if (!resource || role === 'create') return undefined;
  return role === 'actions' || role === 'delete' || call.after?.length
    ? script.make(resource, { fill: 'plain' })
    : script.record(resource);
}

/** Each list once: as a plain list if it is one, and else as a search. */
export const lists = (model: Model, { list }: Resource) => uniqueBy(model.unbroken(list), operationOf);

/** The arguments with which a list shows all the records of this run. */
export const everything = ({ query }: Call): How['values'] => (query ? { [query]: '${RUN_ID}' } : {});
