import { factorsAmong } from '../../../contract/draft/names.js';
import { readMoves, startOf } from '../../../contract/notation.js';
import { type Call, callsOf, createOf, nameOf, type Resource, type Role } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { folded } from '../../../core/text.js';
import type { Model } from '../model.js';
import type { How } from './how.js';
import { quantitiesOf } from './quantities.js';
import type { Script } from './script.js';
import { ancestorsOf, type Fixture, type Sketch } from './sketch.js';

/** Something that can be done to a record: a call on it, or one that makes, changes or deletes a child of it. */
export interface Change {
  call: Call;
  name: string;
  child?: Resource;
}

/** Updates come late, since one may leave a record unfit for the others. */
export function changesOf(model: Model, resource: Resource): Change[] {
  const own = (calls: Call[]) => calls.map((call) => ({ call }));
  const ofChildren = model.childrenOf(resource).flatMap((child) => {
    // A child that only a record in some later state takes cannot be made ready beforehand.
    const isLate = child.create[0]?.after?.some((name) => movesState(resource, name));
    const calls = isLate ? child.create : [...child.create, ...child.update, ...child.actions, ...child.delete];
    return calls.map((call) => ({ call, child }));
  });
  return [...own(resource.actions), ...ofChildren, ...own(resource.update), ...own(resource.delete)]
    .filter(({ call }) => !model.isBroken(call) && call.effect?.does !== 'moves')
    .map((change) => ({ ...change, name: nameOf(change.call) }));
}

/** The actions, and the creates of children, that a new record takes. */
export const callsOn = (model: Model, resource: Resource) =>
  [...resource.actions, ...model.childrenOf(resource).flatMap(({ create }) => create)].filter(
    (call) => !call.name && !call.after?.length && !model.isBroken(call),
  );

export const movesState = (resource: Resource, name: string) => targetOf(resource, name) !== undefined;

/** The state that a call takes a record to, if it does. */
export const targetOf = ({ states }: Resource, name: string) =>
  readMoves(states).find(({ call, from, to }) => call === name && from !== to)?.to;

export const needsChild = (model: Model, { call, child }: Change) =>
  child !== undefined && model.placeOf(call)?.role !== 'create';

/** The child that a record gets before it is moved. A total of nothing is right whatever is done to it, and a bill for nothing may skip a state. */
export function partOf(model: Model, resource: Resource): Resource | undefined {
  const isLine = (call: Call) => resource.actions.length > 0 && factorsAmong(quantitiesOf(model, call)) !== undefined;
  return model
    .childrenOf(resource)
    .find(
      ({ create: [call] }) =>
        call &&
        !call.after &&
        !movesState(resource, nameOf(call)) &&
        ((call.amounts && resource.always) || isLine(call)),
    );
}

/** A new record that is ready for these changes: children and first calls come now, while it is surely open to them. */
function ready(script: Script, resource: Resource, changes: readonly Change[], how: How = {}): Fixture {
  const { model } = script;
  const fixture = script.make(resource, { fill: 'plain', ...how });
  const makeChild = (child: Resource) => script.make(child, { fill: 'plain', under: [fixture], crowds: true });
  const part = partOf(model, resource);
  const bringsPart = ({ call, child }: Change) =>
    call.after?.includes(nameOf(part?.create[0] as Call)) || (child === part && model.placeOf(call)?.role === 'update');
  if (part && !changes.some(bringsPart)) fixture.done.set(nameOf(createOf(part)), makeChild(part).made);
  for (const change of changes) {
    const { call, child, name } = change;
    const { after = [] } = call;
    for (const [, other] of model.parentsOf(call))
      if (other !== child && model.childrenOf(resource).includes(other) && !fixture.linked.has(other))
        fixture.linked.set(other, makeChild(other));
    const firstMove = after.findIndex((each) => movesState(resource, each));
    if (!needsChild(model, change)) script.prepare(firstMove < 0 ? after : after.slice(0, firstMove), fixture);
    else if (child && !fixture.children.has(name)) fixture.children.set(name, makeChild(child));
  }
  return fixture;
}

/** Makes a change in the state that the record is in now, whichever moves it usually comes after. */
export function apply(
  script: Script,
  fixture: Fixture,
  { call, child, name }: Change,
  test: Partial<Sketch> = {},
  values: How['values'] = {},
): Sketch {
  const on = fixture.children.get(name) ?? fixture;
  const needs = [...fixture.done.values(), ...(test.needs ?? [])];
  const skipped = (call.after ?? []).filter(
    (earlier) => !fixture.done.has(earlier) && movesState(fixture.resource, earlier),
  );
  for (const earlier of skipped) fixture.done.set(earlier, fixture.made);
  const how = child && script.model.placeOf(call)?.role === 'create' ? { under: [fixture], crowds: true } : { on };
  const sketch = script.send(call, { ...how, fill: true, values }, { ...test, needs });
  for (const earlier of skipped) fixture.done.delete(earlier);
  return sketch;
}

/** The shortest way from a new record to each state. */
export function waysOf(model: Model, resource: Resource): Map<string, Change[]> {
  const changes = changesOf(model, resource);
  const ways = new Map<string, Change[]>(resource.states ? [[startOf(resource), []]] : []);
  for (const [state, way] of ways) {
    for (const { call, from, to } of readMoves(resource.states)) {
      const change = changes.find(({ name }) => name === call);
      if (change && from === state && !ways.has(to)) ways.set(to, [...way, change]);
    }
  }
  return ways;
}

/** A new record at the end of a way, ready for `next`. */
export function reach(
  script: Script,
  resource: Resource,
  way: readonly Change[],
  next: readonly Change[] = [],
  how: How = {},
): Fixture {
  const fixture = ready(script, resource, [...way, ...next], how);
  for (const change of way)
    fixture.done.set(change.name, apply(script, fixture, change, { name: `moves the ${resource.name} on` }));
  return fixture;
}

/** The records that one call names, by parameter, and those above them, by resource. */
export interface Cast {
  how: How;
  records: Map<string, Fixture>;
}

/** New records for a call, so that nothing else has moved their numbers. `values` are for their creates, by parameter. */
export function castFor(script: Script, call: Call, values: Record<string, How['values']> = {}): Cast {
  const { model } = script;
  const { resource, role } = model.placeOf(call) as { resource: Resource; role: Role };
  const records = new Map<string, Fixture>();
  const on = role === 'create' ? undefined : script.make(resource, { fill: 'plain', values: values[call.key ?? ''] });
  const under: Fixture[] = [];
  const above = () => [on ?? [], under].flat().flatMap(ancestorsOf);
  const order = [...model.resources.values()];
  for (const [label, owner] of model.parentsOf(call).toSorted(([, a], [, b]) => order.indexOf(a) - order.indexOf(b))) {
    const known = above().find((each) => each.resource === owner && !under.includes(each));
    const others = under.filter((each) => each.resource !== owner);
    under.push(known ?? script.make(owner, { fill: 'plain', under: others, values: values[label] }));
    records.set(label, under.at(-1) as Fixture);
  }
  if (on) records.set(call.key ?? '', on);
  for (const each of above()) if (![...records.values()].includes(each)) records.set(each.resource.name, each);
  const prepared = on ?? under.find((each) => each.resource === model.preparedParentOf(call));
  for (const [name, own] of Object.entries(values)) {
    const other = records.has(name) ? undefined : model.resources.get(name);
    if (on && other) on.linked.set(other, script.make(other, { fill: 'plain', values: own }));
  }
  script.prepare(call.after, prepared);
  // What came first has named others, as a line of a cart names its product.
  for (const [{ name }, each] of on?.linked ?? []) if (![...records.values()].includes(each)) records.set(name, each);
  return { how: { on, under, fill: 'plain' }, records };
}

/** The options of the enums that a resource's state is among. They name the states that no call was seen to reach too. */
export function stateNames(model: Model, resource: Resource): string[] {
  const fields = model.fieldsOf(resource);
  const start = folded(startOf(resource));
  const enums = callsOf(resource)
    .flatMap((call) => model.op(call).parameters)
    .filter(
      ({ name, sense, item }) =>
        !fields.has(name) &&
        (start
          ? item.enum?.some((own) => folded(asText(own)) === start)
          : sense !== 'sort' && sense !== 'order' && sense !== 'control'),
    );
  return [...new Set(enums.flatMap(({ item }) => item.enum?.map(asText) ?? []))].filter(
    (name) => !/^(all|any)$/i.test(name),
  );
}
