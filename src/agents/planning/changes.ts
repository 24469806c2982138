import { readMoves } from '../../contract/notation.js';
import type { Call, Resource } from '../../contract/types.js';
import { nameOf } from '../../contract/types.js';
import { asText } from '../../core/json-text.js';
import type { Model } from './model.js';
import type { How, Script } from './script.js';
import type { Fixture, Sketch } from './sketch.js';

/** Something that can be done to a record: a call on it, or one that makes, changes or deletes a child of it. */
export interface Change {
  call: Call;
  name: string;
  child?: Resource;
}

export function changesOf(model: Model, resource: Resource): Change[] {
  const own = [...resource.actions, ...resource.update, ...resource.delete].map((call) => ({ call }));
  const ofChildren = model
    .childrenOf(resource)
    .flatMap((child) =>
      [...child.create, ...child.update, ...child.actions, ...child.delete].map((call) => ({ call, child })),
    );
  const keepsKey = ({ effect }: Call) => effect?.does !== 'moves';
  return [...own, ...ofChildren]
    .filter(({ call }) => !model.isBroken(call) && keepsKey(call))
    .map((change) => ({ ...change, name: nameOf(change.call) }));
}

/** A new record that is ready for these changes: children and first calls come now, while it is surely open to them. */
export function ready(script: Script, resource: Resource, changes: readonly Change[], how: How = {}): Fixture {
  const fixture = script.make(resource, { fill: true, ...how });
  for (const { call, child } of changes) {
    if (child && script.model.placeOf(call)?.role !== 'create' && !fixture.children.has(nameOf(call)))
      fixture.children.set(nameOf(call), script.make(child, { fill: true, under: [fixture] }));
    if (!child) script.prepare({ ...call, after: call.after?.filter((name) => !isMove(resource, name)) }, fixture);
  }
  return fixture;
}

const isMove = ({ states, actions }: Resource, name: string) =>
  actions.some((call) => nameOf(call) === name) ||
  readMoves(states).some(({ call, from, to }) => call === name && from !== to);

/** Makes a change as the record now is. Whatever it needs first has been done by `ready` and `reach`. */
export function apply(
  script: Script,
  fixture: Fixture,
  { call, child, name }: Change,
  test: Partial<Sketch> = {},
  values: How['values'] = {},
): Sketch {
  const on = fixture.children.get(name) ?? fixture;
  const needs = [...fixture.done.values(), ...(test.needs ?? [])];
  const kept = new Map(fixture.done);
  for (const earlier of call.after ?? [])
    if (!fixture.done.has(earlier) && script.model.named(earlier, fixture.resource)?.key)
      fixture.done.set(earlier, fixture.made);
  const isCreate = child && script.model.placeOf(call)?.role === 'create';
  const sketch = script.send(call, isCreate ? { under: [fixture], fill: true, values } : { on, fill: true, values }, {
    ...test,
    needs,
  });
  fixture.done = kept;
  return sketch;
}

/** The shortest way from a new record to each state. */
export function waysOf(model: Model, resource: Resource): Map<string, Change[]> {
  const changes = changesOf(model, resource);
  const ways = new Map<string, Change[]>(resource.states ? [[asText(resource.states.start ?? ''), []]] : []);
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
  for (const change of way) {
    const step = apply(script, fixture, change, { name: `moves the ${resource.name} on` });
    fixture.done.set(change.name, step);
  }
  return fixture;
}
