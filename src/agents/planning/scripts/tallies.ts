import type { Call } from '../../../contract/types.js';
import type { Model } from '../model.js';
import type { Script } from './script.js';
import type { Fixture, Sketch } from './sketch.js';
import { LENIENT } from './sketch.js';
/** Asks a reader about all records, about this one's parent, or about those that share the fields which it asks for. */
export function askTally(script: Script, view: Call, on: Fixture, test: Partial<Sketch> = {}): Sketch {
  const { model } = script;
  const parent = [...on.parents.values()].find(({ resource }) => resource === model.placeOf(view)?.resource);
  const values = Object.fromEntries(askedBy(model, view).map(({ label, name }) => [label, on.fields.get(name)?.value]));
  const call = Object.keys(values).length > 0 ? { ...view, takes: undefined } : view;
  return script.send(call, { on: parent ?? on, values }, test);
}

/** What a reader has to be told, besides the key of a record. */
export const askedBy = (model: Model, view: Call) =>
  model
    .op(view)
    .parameters.filter(
      ({ required, label }) => required && label !== view.key && !model.parentsOf(view).some(([own]) => own === label),
    );

/** A record that any reader counts with this one. */
export function fellowOf(script: Script, first: Fixture, views: readonly Call[]): Fixture {
  const { model } = script;
  const setters = model.settersOf(first.create);
  const names = views.flatMap((view) => askedBy(model, view)).map(({ name }) => name);
  const values = Object.fromEntries(names.map((name) => [setters.get(name)?.label, first.fields.get(name)?.value]));
  return script.make(
    first.resource,
    { fill: 'plain', under: [...first.parents.values()], values },
    { ...LENIENT, needs: [first.keyed] },
  );
}
