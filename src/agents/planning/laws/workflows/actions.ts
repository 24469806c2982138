import { markIn } from '../../../../contract/draft/values.js';
import { lastName } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { escapeTemplate } from '../../../../core/template.js';
import { chosenBy, constantOf, type Link } from '../../model.js';
import { callsOn } from '../../scripts/changes.js';
import { absence, freedAt, numberIn, pathTo, quoted, snapshot, textIn } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, REFUSED } from '../../scripts/sketch.js';
import { type Law, outlives, promised, readBack, readBackOnce } from '../law.js';

/** What takes an action back shows that, a copy is a record of its own, and a flag that is said to bar a call does. */
export const actions: Law = {
  phase: 'Workflows',
  wordings: {
    'copy-apart': {
      fault: '{tool} makes a copy that changes with its original',
      because: 'a write changes what it names and nothing else',
    },
    restored: {
      fault: '{tool} does not bring [{subject}|the record] back',
      stale: '{tool} does not show a restored record',
      because: 'undoing a call undoes its effect',
      wholesale: true,
    },
    unlinked: { fault: '{tool} leaves {subject} as it was', because: 'no reference dangles' },
    barred: { fault: '{tool} is accepted whatever {subject} is', because: 'its description says that it is not' },
  },
  ofResource(resource, scenario, model) {
    const create = createOf(resource);
    for (const call of model.unbroken(resource.actions)) {
      if (call.undoes) scenario(`${nameOf(call)} takes back`, (script) => takesBack(script, resource, call));
      const first = model.named(call.after?.at(-1) ?? '', resource);
      for (const parameter of first ? model.op(first).parameters : [])
        if (first && call.promises?.[`clears ${parameter.name}`])
          scenario(`${nameOf(call)} clears ${parameter.name}`, (script) => clears(script, call, first, parameter));
      const isUndo = (each: Call) => each.undoes === nameOf(call) || model.cancels(each, call);
      for (const link of model.links.get(call) ?? [])
        for (const end of [
          ...resource.actions.filter(isUndo),
          ...link.of.delete.filter(({ promises }) => promises?.hides !== false),
        ])
          scenario(`${nameOf(call)}, ${nameOf(end)} and ${link.where}`, (script) => unlinks(script, call, link, end));
      const [label, owner] =
        model.parentsOf(call).findLast(([, each]) => model.childrenOf(each).includes(resource)) ?? [];
      if (model.op(call).guess === 'move' && label && owner && !call.name && !model.parameter(call, label)?.list)
        scenario(`${nameOf(call)} changes its parent`, (script) => changesParent(script, resource, call, label, owner));
      if (model.op(call).guess === 'copy' && !chosenBy(create) && !create.id_from && !create.id?.includes('$marker'))
        scenario(`${nameOf(call)} copies`, (script) => copies(script, resource, call));
    }
    for (const call of model.restoresOf(resource)) {
      scenario(`${nameOf(call)} restores`, (script) => restores(script, resource, call), 'quick');
      for (const child of model.childrenOf(resource))
        scenario(`${nameOf(call)} restores its ${child.name}`, (script) =>
          restoresChild(script, resource, call, child),
        );
    }
    for (const call of callsOn(model, resource)) {
      for (const [name, flag] of model.fieldsOf(resource))
        if (flag.kind === 'flag' && call.promises?.[`barred by ${name}`])
          scenario(`${nameOf(call)} by ${name}`, (script) => barred(script, resource, call, name));
    }
  },
};

function takesBack(script: Script, resource: Resource, call: Call): void {
  const fixture = script.make(resource, { fill: 'plain' });
  const needs = script.prepare([call.undoes ?? ''], fixture);
  const isHidden = script.model.named(call.undoes ?? '', resource)?.promises?.hides;
  const before = isHidden ? undefined : snapshot(script, fixture, { needs });
  const write = script.send(call, { on: fixture }, copesWith(`a ${resource.name} after ${call.undoes}`, { needs }));
  const test = { law: 'effect', name: 'shows a change', if_accepted: write };
  if (before) script.check(write, before.view, fixture, { ...test, pass_criteria: [before.differs] });
  else readBackOnce(script, fixture, write, test);
}

/** What one move has noted, such as why a record was closed, goes with the move that says that it clears it. */
function clears(script: Script, call: Call, first: Call, { name, label, kind, shape }: Parameter): void {
  const resource = script.model.resourceOf(call);
  const on = script.make(resource, { fill: 'plain' });
  const noted = script.send(first, { on, fill: kind === 'text' ? [label] : [] }, LENIENT);
  on.done.set(nameOf(first), noted);
  const write = script.send(call, { on }, { ...LENIENT, if_accepted: noted });
  const [view, value = shape.default] = [script.model.closeUpOf(resource), noted.values?.get(label)];
  if (!view?.key || typeof value !== 'string') return void script.drop();
  const gone = `Output does not mention ${quoted(markIn(value) ? value : escapeTemplate(value))}`;
  const owed = promised(call, `clears ${name}`, [gone]);
  script.check(write, view, on, { law: 'unlinked', subject: name, name: `shows no ${name}`, ...owed });
}

function restores(script: Script, resource: Resource, call: Call): void {
  const on = script.make(resource, { fill: true });
  const remove = script.model.named(call.undoes ?? '', resource) as Call;
  // A flag such as "pinned" may rightly go with the delete.
  const unset = (update: Call) =>
    [...script.model.settersOf(update)].flatMap(([name, { kind, label }]) =>
      on.fields.has(name) || kind === 'flag' ? [] : label,
    );
  const needs = resource.update
    .filter((update) => !update.after?.length && unset(update).length > 0)
    .map((update) => script.send(update, { on, fill: unset(update) }, { set_up: true }));
  const write = script.restore(call, on, script.send(remove, { on }, { needs }));
  readBack(script, on, write, { law: 'restored' });
}

function restoresChild(script: Script, resource: Resource, call: Call, child: Resource): void {
  const remove = script.model.named(call.undoes ?? '', resource) as Call;
  if (remove.promises?.[`leaves no ${child.name}`]) return;
  const parent = script.make(resource, { fill: 'plain' });
  const own = script.make(child, { fill: 'plain', under: [parent] });
  const deletion = script.send(remove, { on: parent }, { ...LENIENT, needs: [own.keyed] });
  const back = Object.assign(script.restore(call, parent, deletion), { if_accepted: deletion });
  readBackOnce(script, own, back, { law: 'restored', subject: `its ${child.name}`, if_accepted: back });
}

/** A record no longer names another that has been released or deleted. */
function unlinks(script: Script, call: Call, { holder, where, of }: Link, end: Call): void {
  const { model } = script;
  const on = script.make(model.resourceOf(call), { fill: 'plain' });
  const needs = script.prepare([nameOf(call)], on);
  const [holding, named, ended] = [holder, of, model.placeOf(end)?.resource].map(
    (each) => (each && on.linked.get(each)) ?? on,
  ) as [Fixture, Fixture, Fixture];
  const write = script.send(end, { on: ended }, { ...LENIENT, needs });
  outlives(script, holding, write);
  const view = model.closeUpOf(holder) as Call;
  const [record, path] = [pathTo(view, holding), numberIn(view, holding, where)];
  const freed = [...(view.key ? [REFUSED] : [`${record} does not exist`]), ...freedAt(path, named)].join(' or ');
  const guess = `Should ${nameOf(end)} be refused, or clear the ${where} of its ${holder.name}`;
  const isDelete = of.delete.includes(end);
  const owed = promised(end, isDelete ? `leaves no ${holder.name}` : 'restores', [freed], isDelete && guess);
  const test = { law: 'unlinked', subject: lastName(where), name: `no longer names the ${of.name}` };
  script.check(write, view, holding, { ...test, ...owed });
}

/** What is moved to another parent shows there, and no longer under the old one. */
function changesParent(script: Script, resource: Resource, call: Call, label: string, owner: Resource): void {
  const { model } = script;
  const views = model
    .viewsOf(resource)
    .filter((view) => !view.key && !view.query && model.parentsOf(view).some(([, each]) => each === owner));
  if (views.length === 0) return;
  const [from, to] = [0, 1].map(() => script.make(owner, { fill: 'plain' })) as [Fixture, Fixture];
  const on = script.make(resource, { fill: 'plain', under: [from] });
  const values = { [label]: script.keyOf(to, model.parameter(call, label)) };
  const write = script.send(call, { on, values }, { ...LENIENT, needs: [to.keyed] });
  const test = { law: 'moving', name: `shows where the ${resource.name} is`, checks: write, if_accepted: write };
  const look = (view: Call, parent: Fixture, subject: string, criterion: string | undefined) =>
    criterion && script.send(view, { on, under: [parent] }, { ...test, subject, pass_criteria: [criterion] });
  for (const view of views) {
    const text = textIn(view, on);
    look(view, to, '', text && `Output contains ${quoted(text)}`);
    if (view.promises?.hides_deleted !== false) look(view, from, 'leaves the source in place', absence(view, on));
  }
}

/** The copy is only read, by the key that its reply has where that of a create does. */
function copies(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const child = model.childrenOf(resource).find((each) => !model.isPiece(each) && !each.create[0]?.after);
  if (!child || !model.closeUpOf(resource)?.key) return;
  const on = script.make(resource, { fill: 'plain' });
  const own = script.make(child, { fill: 'plain', under: [on] });
  const variable = script.variable(constantOf(resource));
  const store = { [variable]: on.create.id ?? '' };
  const made = script.send(call, { on }, { ...LENIENT, store, needs: [own.keyed] });
  script.premise = made;
  const views = [model.viewsOf(child).find((view) => model.parentsOf(view).length > 0)];
  readBack(script, own, made, { law: 'moving', subject: `takes the ${child.name} from its source`, views });
  const before = snapshot(script, { ...on, variable, made, keyed: made });
  const [update] = child.update;
  const needs = before && [before.taken];
  const write = update
    ? script.send(update, { on: own, fill: true }, { ...LENIENT, needs })
    : script.make(child, { fill: 'plain', under: [on] }, { ...LENIENT, needs }).made;
  before?.sparedBy(write, { law: 'copy-apart', name: 'shows the copy unchanged', checks: made });
}

/** The words need not say which way: with one of the flag's two values, the call has to be refused. */
function barred(script: Script, resource: Resource, call: Call, name: string): void {
  const { model } = script;
  const setter = [...resource.create, ...resource.update].find((each) => model.settersOf(each).has(name)) as Call;
  const { label } = model.settersOf(setter).get(name) as Parameter;
  const flagged = (value: boolean): Fixture => {
    const values = { [label]: value };
    const on = script.make(resource, { fill: 'plain', values: setter.key ? {} : values });
    if (setter.key) on.done.set(name, script.send(setter, { on, values }));
    return on;
  };
  const first = flagged(false);
  script.premise = script.send(call, { on: first }, { ...LENIENT, needs: [...first.done.values()] });
  const second = flagged(true);
  const owed = promised(call, `barred by ${name}`, [REFUSED]);
  const test = { law: 'barred', subject: name, name: `refuses one value of ${name}` };
  script.send(call, { on: second }, { ...test, ...owed, needs: [...second.done.values()] });
}
