import { cited } from '../../../contract/notation.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import type { ExecutionMode, LawWording } from '../../../plan/types.js';
import type { Model } from '../model.js';
import { placeIn, presence, showing } from '../scripts/expectations.js';
import type { How } from '../scripts/how.js';
import type { Script } from '../scripts/script.js';
import type { Fixture, Sketch } from '../scripts/sketch.js';
import { ancestorsOf, LENIENT, labelOf, REFUSED } from '../scripts/sketch.js';

/** Adds a scenario to the plan. It is left out if the mode is higher than the plan's, or if it writes no test. */
export type Scenario = (name: string, mode: ExecutionMode, write: (script: Script) => void) => void;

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
  ofResource?(resource: Resource, scenario: Scenario, model: Model): void;
  /** Each operation that has a working call comes once. */
  ofCall?(call: Call, scenario: Scenario, model: Model): void;
}

/**
 * The criteria of a promise. They decide the test if the contract or `isFirm` says that it is owed. Otherwise they
 * only raise a question, which says what was guessed and how the contract settles it.
 */
export function promised(
  call: Call,
  promise: string,
  isFirm: boolean,
  criteria: string[],
  guess: string,
): Partial<Sketch> {
  const word = call.promises?.[promise] ?? (isFirm || undefined);
  if (word === false) return LENIENT;
  const mode = criteria.includes(REFUSED) ? 'negative' : 'edge_case';
  if (word) return { mode, pass_criteria: criteria, ...reasonFor(call, promise) };
  const line = `promises: { ${promise}: true }`;
  const question = `${guess}? If so, add "${line}" to ${nameOf(call)} in the contract. If not, add it with false.`;
  return { ...LENIENT, warn_criteria: criteria, question };
}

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
    const values = names.flatMap((name) =>
      isSure ? showing(view, fixture, name, fixture.fields.get(name)?.value ?? null, loosely) : [],
    );
    const pass_criteria = fields
      ? values
      : [...new Set([...(view.key && values.length > 0 ? [] : [shown]), ...values])];
    const needs = [write, ...names.flatMap((name) => fixture.fields.get(name)?.by ?? []), ...(test.needs ?? [])];
    const name = `shows the ${fixture.resource.name} after ${write.tool}`;
    if (pass_criteria.length > 0)
      script.send(view, { on: fixture }, { name, checks: write, pass_criteria, ...test, needs });
  }
}

/** A record is still there after a delete of another that promises so. */
export function outlives(script: Script, fixture: Fixture, deletion: Sketch): void {
  const { name } = fixture.resource;
  const reason = reasonFor(deletion.call as Call, `keeps ${name}`);
  const view = script.model.viewsOf(fixture.resource).find((each) => script.model.parentsOf(each).length === 0);
  if (reason.because)
    readBack(script, fixture, deletion, {
      law: 'outlives',
      subject: name,
      ...reason,
      views: [view],
      if_accepted: deletion,
    });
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

/** Several records beside each other, under the same parents. */
export function siblings(
  script: Script,
  resource: Resource,
  valuesOf: (nth: number, first?: Fixture) => How['values'],
  amount: number,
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

/** The record that a call is about, or beside, if it needs one. */
export function subjectFor(script: Script, call: Call): Fixture | undefined {
  const { resource, role } = script.model.placeOf(call) ?? {};
  if (!resource || role === 'create') return undefined;
  return role === 'actions' || role === 'delete' || call.after?.length
    ? script.make(resource, { fill: 'plain' })
    : script.record(resource);
}

/** Sends the calls of these tests at the same moment, as the first of them. */
export function together(script: Script, [first, ...others]: Sketch[]): Sketch {
  return Object.assign(script.join(first as Sketch, others), {
    together: others.map(({ parameters }) => ({ parameters })),
  });
}

/** The argument that gives a view this key. */
export function keyFor(model: Model, view: Call, key: Json = null): How['values'] {
  return { [view.key ?? '']: model.parameter(view, view.key)?.list ? [key].flat() : key };
}
