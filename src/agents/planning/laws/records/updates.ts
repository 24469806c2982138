import { mayMove } from '../../../../contract/draft/descriptions.js';
import { markIn } from '../../../../contract/draft/values.js';
import { fieldSetBy, lastName } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { chosenBy } from '../../model.js';
import { numberIn } from '../../scripts/expectations.js';
import { watch } from '../../scripts/gauges.js';
import { numbersFrom } from '../../scripts/quantities.js';
import type { Script } from '../../scripts/script.js';
import { type Fixture, LENIENT, type Sketch } from '../../scripts/sketch.js';
import { type Law, prime, promised, readBack, readBackOnce, viewOf } from '../law.js';
import { numbersAround } from '../workflows/totals.js';

/** An update changes the field that it names, and keeps the others. */
export const updates: Law = {
  essential: true,
  wordings: {
    'update-saved': {
      fault: '{tool} [ignores {subject}|saves nothing]',
      stale: '{tool} shows [the old {subject}|old values] after an update',
      because: 'what is written reads back, everywhere',
      rank: 'basic',
      wholesale: true,
    },
    'others-kept': {
      fault: '{tool} changes [{subject} although it was not given|fields that it was not given]',
      stale: '{tool} shows [another {subject}|other values] after an update',
      because: 'a write changes what it names and nothing else',
      rank: 'basic',
      wholesale: true,
    },
  },
  ofResource(resource, scenario, model) {
    for (const call of model.unbroken(resource.update)) {
      for (const child of call.promises?.keeps_others === false ? [] : model.childrenOf(resource))
        scenario(`${nameOf(call)} keeps its ${child.name}`, (script) => keepsChild(script, resource, call, child));
      for (const child of call.promises?.spares_earlier ? model.childrenOf(resource) : [])
        scenario(`${nameOf(call)} spares an earlier ${child.name}`, (script) =>
          sparesEarlier(script, resource, call, child),
        );
      for (const action of resource.actions.filter((each) => each.promises?.has_effect && !each.effect))
        scenario(`${nameOf(call)} keeps what ${nameOf(action)} did`, (script) =>
          afterAction(script, resource, call, action),
        );
      for (const [label, where] of model.references.get(resource) ?? [])
        if (model.parameter(call, label) && !call.with?.[label] && call.action === undefined)
          scenario(`${nameOf(call)} sets ${label}`, (script) => moved(script, resource, call, label, where));
      const key = fieldSetBy(createOf(resource), chosenBy(createOf(resource)));
      for (const [nth, [field, parameter]] of [...model.settersOf(call)].filter(([name]) => name !== key).entries())
        scenario(`${nameOf(call)} sets ${field}`, (script) => sets(script, call, field, parameter, nth));
    }
  },
};

function sets(script: Script, call: Call, field: string, { label, list, path }: Parameter, nth: number): void {
  const { model } = script;
  const resource = model.resourceOf(call);
  const view = viewOf(script, resource, field);
  if (!view) return;
  // Some option of each choice is not the one that the server falls back on.
  script.skip(nth);
  const on = script.record(resource, {}, nth % 2);
  // A field that is added to, and not set, looks right the first time.
  const first = on.fields.has(field) ? [] : [script.send(call, { on, fill: [label] })];
  if (nth === 0) prime(script, on);
  const old = markIn(on.fields.get(field)?.value);
  const write = script.send(call, { on, fill: [label] }, { name: `sets ${label}`, needs: first });
  const saved = { law: 'update-saved', subject: field };
  readBack(script, on, write, { ...saved, fields: [field] });
  const now = markIn(on.fields.get(field)?.value);
  // Prose may tell of the old text elsewhere, as in a history.
  const apart = `Output does not match /${old}[\\s,;.]{0,2}[\\w-]{0,4}${now}/`;
  if (!view.at && old && now && !list)
    script.check(write, view, on, { ...saved, name: 'does not show the two texts joined', pass_criteria: [apart] });
  if (call.promises?.keeps_others === false) on.fields = new Map([...on.fields].filter(([, { by }]) => by === write));
  // A field inside an object that is sent whole goes with that object.
  const isBeside = (name: string) =>
    path.length > 2 && model.settersOf(call).get(name)?.path.slice(0, -1).join() === path.slice(0, -1).join();
  const fields = [...on.fields].flatMap(([name, { by }]) => (by !== write && !isBeside(name) ? name : []));
  readBackOnce(script, on, write, {
    law: 'others-kept',
    subject: undefined,
    fields,
    name: 'shows the other fields unchanged',
  });
  if (nth === 0 && call.promises?.keeps_others !== false && model.isCheap(resource)) keepsParents(script, on, write);
}

function keepsParents(script: Script, on: Fixture, write: Sketch): void {
  const view = script.model.closeUpOf(on.resource);
  for (const [label, where] of script.model.references.get(on.resource) ?? []) {
    if (!view || write.values?.has(label)) continue;
    const pass_criteria = [`${numberIn(view, on, where)} equals \${${on.parents.get(label)?.variable}}`];
    script.check(write, view, on, {
      law: 'others-kept',
      subject: label,
      name: `shows the same ${label}`,
      pass_criteria,
    });
  }
}

function keepsChild(script: Script, resource: Resource, call: Call, child: Resource): void {
  const { model } = script;
  if (model.isPiece(child) || !viewOf(script, child) || model.stuck.has(resource)) return;
  const plain = [...model.settersOf(call).values()].filter(({ list }) => !list).map(({ label }) => label);
  const parent = script.make(resource, { fill: 'plain' });
  const own = script.make(child, { fill: true, under: [parent] });
  const write = script.send(call, { on: parent, fill: plain }, { ...LENIENT, needs: [own.keyed] });
  readBackOnce(script, own, write, { law: 'others-kept', subject: child.name, if_accepted: write });
}

/** An update that takes another parent puts the record there. */
function moved(script: Script, resource: Resource, call: Call, label: string, where: string): void {
  const fixture = script.record(resource, {}, 3);
  const { resource: owner, parents } = fixture.parents.get(label) as Fixture;
  const other = script.make(owner, { fill: 'plain', under: [...parents.values()] });
  const values = { [label]: script.keyOf(other, script.model.parameter(call, label)) };
  const write = script.send(call, { on: fixture, values }, { ...LENIENT, name: `sets ${label}`, needs: [other.keyed] });
  const view = script.model.closeUpOf(resource) as Call;
  const pass_criteria = [`${numberIn(view, fixture, where)} equals \${${other.variable}}`];
  const test = { law: 'update-saved', subject: label, name: `shows the new ${label}`, pass_criteria };
  script.send(view, { on: fixture, under: [other] }, { ...test, checks: write, if_accepted: write });
}

/** A new text leaves alone the numbers that an action has moved, such as votes. */
function afterAction(script: Script, resource: Resource, call: Call, action: Call): void {
  const { model } = script;
  const text = [...model.settersOf(call).values()].find(({ kind, list }) => kind === 'text' && !list);
  const isAlone = model.op(call).parameters.every((each) => !each.required || each === text || each.sense === 'key');
  const moved = (model.moved.get(action) ?? []).filter((name) => model.numbers.get(resource)?.includes(name));
  if (mayMove(model.op(call), moved.map(lastName))) return;
  if (!text || !isAlone || moved.length === 0 || call.promises?.keeps_others === false || !model.isCheap(resource))
    return;
  const fixture = script.make(resource, { fill: 'plain' });
  const gauges = numbersAround(script, fixture).filter(
    (each) => each.fixture === fixture && moved.includes(each.field),
  );
  const before = watch(script, gauges, script.prepare([nameOf(action)], fixture));
  const write = script.send(call, { on: fixture, fill: [text.label] }, { ...LENIENT, needs: before.taken });
  before.look(write, { law: 'others-kept', subject: lastName(moved[0] ?? '') });
}

/** A new price leaves alone the numbers of what was made at the old one. */
function sparesEarlier(script: Script, resource: Resource, call: Call, child: Resource): void {
  const { model } = script;
  const on = script.make(resource, { fill: 'plain' });
  const own = script.make(child, { fill: 'plain', under: [on] });
  const gauges = numbersAround(script, own).filter(({ fixture }) => fixture !== on);
  const before = watch(script, gauges, [own.made]);
  const setters = [...model.settersOf(call)];
  const values = Object.fromEntries(
    setters
      .filter(([, { kind }]) => kind === 'choice')
      .map(([name, { label }]) => [label, numbersFrom(model, on, [name])?.[label]]),
  );
  const fill = setters.flatMap(([, { kind, label }]) => (kind === 'number' ? label : []));
  const write = script.send(call, { on, fill, values }, { ...LENIENT, needs: before.taken });
  before.look(write, { law: 'bystander', owed: (criteria) => promised(call, 'spares_earlier', criteria) });
}
