import { literal, startOf } from '../../../../contract/notation.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import { field } from '../../../../core/json.js';
import { preview } from '../../../../core/json-text.js';
import { chosenBy } from '../../model.js';
import { castFor } from '../../scripts/changes.js';
import { hiding, snapshot, stateIn } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { ancestorsOf, copesWith, type Fixture, LENIENT, markedFields, refusedOr } from '../../scripts/sketch.js';
import { type Law, pair, promised, readBack, readBackOnce, viewOf } from '../law.js';

const WORDINGS: Law['wordings'] = {
  'read-back': {
    fault: '{tool} [loses {subject}|does not store the record]',
    stale: '{tool} does not show [the {subject} that was written|a new record]',
    because: 'what is written reads back, everywhere',
    rank: 'basic',
    wholesale: true,
  },
  default: { fault: '{tool} does not give {subject} its default', because: 'clients rely on the defaults of a schema' },
  'parent-kept': {
    fault: '{tool} loses what was there before',
    stale: '{tool} loses what was there before',
    because: 'adding to a record keeps what it held',
  },
  apart: {
    fault: '{tool} mixes up the records of different parents',
    because: 'a record belongs to the parent that it was made under',
  },
};

/** What is created reads back through every view, and under its own parent alone. */
export const readsBack: Law = {
  essential: true,
  wordings: WORDINGS,
  ofResource(resource, scenario, model) {
    for (const call of resource.create.filter((each) => !each.name)) {
      scenario(`${nameOf(call)} reads back`, (script) => {
        const fixture =
          call === resource.create[0] ? script.record(resource) : script.make(resource, { fill: true }, {}, call);
        // A shared record may have been updated since, and the create does not answer for that.
        const fields = new Map([...fixture.fields].filter(([, { by }]) => by === fixture.made));
        readBack(script, { ...fixture, fields }, fixture.made, { law: 'read-back' });
      });
    }
    const [create] = resource.create;
    if (!create || model.stuck.has(resource)) return;
    if ([...model.settersOf(create).values()].some(({ required, label }) => !required && label !== create.marker))
      scenario('the least reads back', (script) => theLeast(script, resource));
    if (model.parentsOf(create).length === 0) return;
    scenario('keeps its parent and its siblings', (script) => keepsParent(script, resource));
    if (chosenBy(create) && model.isCheap(resource))
      scenario('one key under two parents', (script) => twins(script, resource, create));
    scenario('stays under its parent', (script) => ofOtherParent(script, resource));
    const isScoped = (call: Call) => model.parentsOf(call).length === 1 && !model.isBroken(call);
    for (const call of model.isCheap(resource) ? [...resource.update, ...resource.delete].filter(isScoped) : [])
      scenario(`${nameOf(call)} under another parent`, (script) => astray(script, resource, call));
  },
};

function theLeast(script: Script, resource: Resource): void {
  const on = script.make(resource, {}, copesWith('only what is required'));
  script.premise = on.made;
  readBack(script, on, on.made, { law: 'read-back' });
  defaults(script, on);
  // A field that was never set is what the other tools are least ready for.
  const calls = script.model.unbroken([...resource.update, ...resource.actions]);
  for (const call of calls.filter(({ after, effect }) => !after && !effect).slice(0, 4))
    script.send(call, { on }, copesWith(`a ${resource.name} that has only what is required`));
}

function defaults(script: Script, fixture: Fixture): void {
  const { create, made, resource } = fixture;
  for (const [name, { label, shape }] of script.model.settersOf(create)) {
    if (made.values?.has(label) || !shape.default) continue;
    const value = literal(shape.default);
    const test = { law: 'default', subject: name, because: `the schema of ${label} says default: ${preview(value)}` };
    const expected = { ...fixture, fields: new Map([[name, { value, by: made }]]) };
    readBack(script, expected, made, { ...test, fields: [name], views: [viewOf(script, resource, name)] });
  }
}

function keepsParent(script: Script, resource: Resource): void {
  const [first, second] = pair(script, resource);
  for (const parent of first.parents.values())
    readBackOnce(script, parent, first.made, { law: 'parent-kept', fields: markedFields(parent), loosely: true });
  // What is named for setting, and has no key, may rightly take the place of the one before.
  if (script.model.op(first.create).guess === 'put' && script.model.isPiece(resource)) return;
  readBackOnce(script, first, second.made, { law: 'parent-kept' });
}

function ofOtherParent(script: Script, resource: Resource): void {
  const { model } = script;
  const isScoped = (view: Call) => model.parentsOf(view).length > 0 && !view.query;
  const views = model.viewsOf(resource).filter(isScoped);
  if (views.length === 0) return;
  const fixture = script.record(resource);
  for (const view of views) {
    const [, owner] = model.parentsOf(view)[0] as [string, Resource];
    const other = script.record(owner, {}, 1);
    const hidden = hiding(view, fixture);
    const name = `does not show the ${resource.name} of another ${owner.name}`;
    // A key that the server gives out may name its record under any parent.
    if (hidden && (!view.key || chosenBy(fixture.create)))
      script.send(
        view,
        { on: fixture, under: [other] },
        { law: 'apart', name, needs: [fixture.made], ...refusedOr(hidden) },
      );
  }
}

/** A write that names a parent and a child does not reach the child of another. */
function astray(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const [[, owner]] = model.parentsOf(call) as [[string, Resource]];
  const on = script.make(resource, { fill: true });
  const before = ancestorsOf(on).some((each) => each.resource === owner) && snapshot(script, on);
  if (!before) return void script.drop();
  const other = script.make(owner, { fill: 'plain' });
  const test = copesWith(`the ${resource.name} of another ${owner.name}`, { needs: [before.taken] });
  const write = script.send(call, { on, under: [other], fill: true }, test);
  const guess = `Should ${nameOf(call)} leave the ${resource.name} of another ${owner.name} alone`;
  // An API's path may have a step that is there only for its form.
  const owed = promised(call, 'refuses_unknown', [before.same], model.op(call).tool.http && guess);
  before.keptBy(write, { law: 'apart', name: 'shows it unchanged', if_refused: undefined, ...owed });
}

/** A key that the caller chooses is that of one parent's record. Another parent may have the same. */
function twins(script: Script, resource: Resource, create: Call): void {
  const { model } = script;
  const key = chosenBy(create) ?? '';
  const isScoped = (call: Call) => model.parentsOf(call).length > 0 && !call.query && !model.isBroken(call);
  const [view, remove] = [model.viewsOf(resource).find(isScoped), resource.delete.find(isScoped)];
  if (!view || field(create.with, key) !== undefined) return;
  const first = script.make(resource, { ...castFor(script, create).how, fill: true });
  const values = { [key]: first.made.values?.get(key) };
  const test = copesWith('a key that another parent has', { needs: [first.made] });
  const second = script.make(resource, { ...castFor(script, create).how, fill: true, values }, test);
  script.premise = second.made;
  const look = { law: 'apart', subject: '', views: [view] };
  for (const each of [first, second]) readBack(script, each, second.made, look);
  const others = [...resource.update, ...resource.actions].filter(
    (call) => isScoped(call) && !call.name && !call.after?.length && !call.effect && !call.promises?.hides,
  );
  const state = stateIn(resource, view, first, startOf(resource));
  for (const call of others) {
    const write = script.send(call, { on: second, fill: true }, LENIENT);
    readBack(script, first, write, { ...look, law: 'bystander', if_accepted: write });
    if (state) script.check(write, view, first, { law: 'bystander', pass_criteria: [state] });
  }
  if (remove)
    readBack(script, first, script.send(remove, { on: second }, { set_up: true }), { ...look, law: 'bystander' });
}
