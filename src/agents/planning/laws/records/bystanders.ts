import { concrete } from '../../../../contract/draft/values.js';
import { lastName, listIn, placesIn, startOf, stateFieldOf } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { asText } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { isChoice } from '../../../../schema/shape.js';
import { chosenBy, type Model } from '../../model.js';
import { callsOn } from '../../scripts/changes.js';
import { quoted, showing, snapshot, stateIn, under } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, SUCCEEDS } from '../../scripts/sketch.js';
import { type Law, readBack, readBackOnce, siblings, viewOf } from '../law.js';

/** A record's place among the others may rightly change. */
const PLACES = ['position', 'order', 'index', 'rank'];

/** A write to one record leaves those that were made before and after it alone. */
export const bystanders: Law = {
  wordings: {
    bystander: {
      fault: '{tool} changes another record',
      stale: '{tool} loses another record',
      because: 'a write changes what it names and nothing else',
    },
  },
  ofResource(resource, scenario, model) {
    const writes = [
      ...resource.update,
      ...(model.isCheap(resource) ? [...resource.actions.filter(({ name }) => !name), ...resource.delete] : []),
    ];
    const create = createOf(resource);
    const parents = model.parentsOf(create).map(([label]) => label);
    const { marker, id = '', id_from, promises } = create;
    const isOfServer =
      !/^parameters|\$marker/.test(id) && !id_from && promises?.keeps_existing !== false && resource.update.length > 0;
    const labels = marker && isOfServer && model.isCheap(resource) ? [marker] : [];
    for (const label of model.closeUpOf(resource) ? [...(parents.length > 0 ? parents : ['']), ...labels] : [])
      scenario(`spares one with the same ${label || 'texts'}`, (script) => sparesTwin(script, resource, label));
    const hasList = model.op(create).parameters.some(({ list, required }) => list && !required);
    const takesText = (call: Call) =>
      model.op(call).parameters.some(({ kind, label }) => kind === 'text' && label !== call.key && !call.with?.[label]);
    for (const call of hasList && !model.stuck.has(resource) ? callsOn(model, resource).filter(takesText) : [])
      scenario(`${nameOf(call)} spares a bare one`, (script) => sparesBare(script, resource, call));
    for (const call of model.unbroken(writes)) {
      if (marker && chosenBy(create) === marker && model.isCheap(resource) && !call.effect)
        scenario(`${nameOf(call)} spares longer keys`, (script) => sparesLonger(script, resource, call));
      scenario(`${nameOf(call)} spares others`, (script) => sparesNeighbours(script, resource, call));
      if (resource.delete.includes(call) && chosenBy(create) === undefined && !call.after?.length)
        scenario(`${nameOf(call)} deletes one of two alike`, (script) => oneOfTwo(script, resource, call));
      if (model.permissions.disposable && !model.isPiece(resource))
        scenario(`${nameOf(call)} spares the first`, (script) => sparesFirst(script, resource, call));
    }
  },
};

function sparesNeighbours(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const view = viewOf(script, resource);
  if (!view) return;
  const valuesOf = (_: number, first?: Fixture) => (model.isCheap(resource) ? sameChoices(model, first) : undefined);
  const [first, target, last] = siblings(script, resource, 3, valuesOf) as [Fixture, Fixture, Fixture];
  const write = script.send(call, { on: target, fill: true });
  for (const [i, other] of [first, last].entries()) {
    const test = { law: 'bystander', name: `shows the ${resource.name} ${i === 0 ? 'before' : 'after'} it unchanged` };
    readBackOnce(script, other, write, test);
    const state = resource.actions.includes(call) && stateIn(resource, view, other, startOf(resource));
    if (state) script.check(write, view, other, { ...test, pass_criteria: [state] });
  }
}

/** A write that finds its record by something other than the key changes all that have the same. */
function sparesTwin(script: Script, resource: Resource, same: string): void {
  const { model } = script;
  const twin = script.make(resource, { fill: 'plain' });
  const { create } = twin;
  const parent = twin.parents.get(same);
  const isShared = ({ label, format }: Parameter) =>
    label !== chosenBy(create) &&
    (label !== create.marker || format === 'email' || label === same) &&
    !create.promises?.[`unique ${lastName(label)}`];
  const setters = [...model.settersOf(create).values()].filter(
    (each) =>
      isShared(each) &&
      (same === create.marker ? each.label === same : each.kind === 'text' || each.label === create.marker),
  );
  const values = Object.fromEntries(setters.map(({ label }) => [label, twin.made.values?.get(label)]));
  const calls = [...resource.update, ...resource.actions, ...(same === create.marker ? resource.delete : [])].filter(
    (call) => !model.isBroken(call) && !call.name && !call.after && !call.effect && !call.promises?.hides,
  );
  if ((setters.length === 0 && !parent) || calls.length === 0) return void script.drop();
  for (const call of calls) {
    script.premise = undefined;
    const on = script.make(
      resource,
      { fill: 'plain', values, under: parent && [parent] },
      copesWith('the texts of another', { needs: [twin.made] }),
    );
    script.premise = on.made;
    const before = snapshot(script, twin);
    const write = script.send(call, { on, fill: true }, LENIENT);
    if (!before) continue;
    // A parent's numbers may show in each of its children, and a place in a queue moves up.
    const fields = placesIn(before.view).flatMap(({ field }) => (twin.fields.has(field) ? field : []));
    const isSet = model.fieldsOf(resource).has(lastName(stateFieldOf(resource)));
    const state = !isSet && stateIn(resource, before.view, twin, startOf(resource));
    const ours = { pass_criteria: [...showing(before.view, twin, fields), state || SUCCEEDS] };
    before.sparedBy(write, twin.parents.size > 0 || resource.delete.includes(call) ? ours : {});
  }
}

/** Records that were given no list may all have been given the same empty one. */
function sparesBare(script: Script, resource: Resource, call: Call): void {
  const bare = () => script.make(resource, {}, copesWith('only what is required'));
  const other = bare();
  script.premise = other.made;
  const on = bare();
  script.premise = on.made;
  const before = snapshot(script, other);
  const write = script.send(call, { on }, { ...LENIENT, needs: before && [before.taken] });
  before?.sparedBy(write);
}

/** A key is matched whole, and not by its start or its end. */
function sparesLonger(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const create = createOf(resource);
  const [view, parameter] = [viewOf(script, resource), model.parameter(create, create.marker)];
  if (!view || !parameter || parameter.list || (create.with?.[parameter.label] ?? '$new') !== '$new') return;
  const on = script.make(resource, { fill: 'plain' });
  const key = asText(on.made.values?.get(parameter.label) ?? '');
  const others = [`${key}x`, `x${key}`]
    .filter((longer) => fits(parameter.item, concrete(longer)))
    .map((longer) =>
      script.make(
        resource,
        { fill: 'plain', under: [...on.parents.values()], values: { [parameter.label]: longer } },
        { set_up: true },
      ),
    );
  const write = script.send(call, { on, fill: true }, { ...LENIENT, needs: others.map(({ keyed }) => keyed) });
  for (const other of others)
    readBack(script, other, write, { law: 'bystander', subject: '', views: [view], if_accepted: write });
}

/** A write that goes astray often lands on the first record. Where that is somebody else's, the guard watches it. */
function sparesFirst(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const list = model
    .viewsOf(resource)
    .find((view) => listIn(view) && !view.query && model.parentsOf(view).length === 0);
  const entries = list && listIn(list);
  if (!list || !entries) return;
  const [key, first] = [script.variable('KEY'), script.variable('FIRST')];
  const elder = script.make(resource, { fill: true });
  const listed = script.send(list, { on: elder }, { store: { [key]: under(`${entries.list}[0]`, entries.key) } });
  const target = script.make(resource, { fill: 'plain' }, { needs: [listed] });
  const path = `${entries.list}[${entries.key}=\${${key}}]`;
  // Where the new record has pushed it off the page, the scenario ends here.
  const shown = { store: { [first]: path }, set_up: true, needs: script.prepare(call.after, target) };
  const write = script.send(call, { on: target, fill: true }, { needs: [script.send(list, { on: target }, shown)] });
  const pass_criteria = [
    `${path} is the same as \${${first}} apart from ${quoted([...(resource.volatile ?? []), ...PLACES])}`,
  ];
  script.check(write, list, target, { law: 'bystander', name: 'shows the first unchanged', pass_criteria });
}

/** With the same options in all, any that the write sets differs from theirs. */
function sameChoices(model: Model, first: Fixture | undefined): How['values'] {
  const values = [...(first?.made.values ?? [])].filter(([label]) =>
    isChoice((model.parameter((first as Fixture).create, label) as Parameter).shape),
  );
  return Object.fromEntries(values);
}

/** Two records with all the same values may be refused, or joined into one. Either way, a delete takes one entry from the list. */
function oneOfTwo(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const create = createOf(resource);
  const isWhole = (view: Call) =>
    listIn(view) &&
    !view.query &&
    (model.parentsOf(view).length > 0 || model.isRemovable(resource)) &&
    view.promises?.lists_all !== false;
  const view = model.viewsOf(resource).find(isWhole);
  if (!view || create.id_from || create.promises?.shares_parent === false) return;
  const on = script.make(resource, { fill: 'plain' });
  const how = { under: [...on.parents.values()], values: Object.fromEntries(on.made.values ?? []) };
  const twin = script.make(resource, how, copesWith('all the values of another', { needs: [on.keyed] })).made;
  script.premise = twin;
  const [list, variable] = [listIn(view)?.list, script.variable('LENGTH')];
  const before = script.send(view, { on }, { store: { [variable]: `${list}.length` } });
  const write = script.send(call, { on }, { ...LENIENT, needs: [before] });
  const pass_criteria = [`the count of ${list} is at least \${${variable}} - 1`];
  script.check(write, view, on, { law: 'bystander', name: 'shows one less', pass_criteria });
}
