import type { Room } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource, Role } from '../../../contract/types.js';
import { fits } from '../../../schema/fits.js';
import type { Model } from '../model.js';
import type { How } from './how.js';
import { quantitiesOf } from './quantities.js';
import type { Script } from './script.js';
import type { Fixture, Sketch } from './sketch.js';
/** The room that a record is given so that it is soon full. */
export const SMALL_ROOM = 2;

/** A new record with this much room, and a way to put one more of a call's records into it. */
export function roomFor(script: Script, call: Call, { field: name, of }: Room, size: number) {
  const { model } = script;
  const { resource, role } = model.placeOf(call) as { resource: Resource; role: Role };
  const [, owner] = model.parentsOf(call).find(([label]) => label === of) ?? [];
  const setter = owner?.create[0] && model.settersOf(owner.create[0]).get(name);
  if (!owner || !setter) return undefined;
  const holder = script.make(owner, { fill: 'plain', values: { [setter.label]: size } });
  const least = Object.fromEntries(unitsOf(model, call).map((label) => [label, 1]));
  const enter = (test: Partial<Sketch> = {}, how: How = {}): { on: Fixture; write: Sketch } => {
    const own = { fill: 'plain' as const, under: [holder], crowds: true, ...how, values: { ...least, ...how.values } };
    const on =
      how.on ?? (role === 'create' ? script.make(resource, own, test, call) : script.make(resource, { fill: 'plain' }));
    return { on, write: role === 'create' ? on.made : script.send(call, { ...own, on }, test) };
  };
  return { holder, enter };
}

/** The numbers of a call that may say how much room it takes. */
export const unitsOf = (model: Model, call: Call) =>
  quantitiesOf(model, call).filter((label) => fits((model.parameter(call, label) as Parameter).item, 1));
