import { revealing } from '../../../../contract/draft/lists.js';
import { placeIn } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { chosenBy } from '../../model.js';
import { type Change, reach, waysOf } from '../../scripts/changes.js';
import { freedAt, hiding, numberIn, snapshot } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import {
  ancestorsOf,
  copesWith,
  type Fixture,
  labelOf,
  markedFields,
  REFUSED,
  refusedOr,
} from '../../scripts/sketch.js';
import { type Law, outlives, pair, prime, promised, readBackOnce, viewOf } from '../law.js';

/** What is deleted is gone, everywhere, and takes nothing with it that could come back. */
export const deletes: Law = {
  essential: 'first',
  wordings: {
    gone: {
      fault: '{tool} reports success and deletes nothing',
      stale: '{tool} still shows a deleted record',
      because: 'what is deleted is gone, everywhere',
      rank: 'basic',
    },
    'all-gone': {
      fault: '{tool} deletes only some of the records that it is given',
      because: 'a batch is whole, or says what failed',
    },
    'key-reused': { fault: '{tool} gives out a key that is in use', because: 'a key names one record' },
    outlives: { fault: '{tool} deletes the {subject} records that should stay', because: 'it says that they stay' },
    dangling: {
      fault: '{tool} leaves the {subject} records under it',
      stale: '{tool} shows the {subject} of a deleted parent',
      because: 'no reference dangles',
    },
  },
  ofResource(resource, scenario, model) {
    for (const call of model.unbroken(resource.delete)) {
      scenario(`${nameOf(call)} deletes`, (script) => isGone(script, resource, call));
      if (model.stuck.has(resource)) continue;
      if (chosenBy(createOf(resource)) === undefined)
        scenario(`a new one after ${nameOf(call)}`, (script) => afterDelete(script, resource, call));
      if (model.parameter(call, call.key)?.list)
        scenario(`${nameOf(call)} deletes several`, (script) => several(script, resource, call));
      if (call.promises?.hides === false) continue;
      for (const child of model.childrenOf(resource)) {
        // A child may stand in the way only until it is finished.
        const later = [...waysOf(model, child)].slice(1).slice(-2);
        for (const [state, way] of [['', []], ...later] as [string, Change[]][])
          scenario(`${nameOf(call)} and its ${state && `${state} `}${child.name}`, (script) =>
            withChild(script, resource, call, child, way),
          );
      }
    }
  },
};

function isGone(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  // A delete that always takes the first of a parent's records, or the last, is right while there is only one.
  const isChild = model.parentsOf(createOf(resource)).length > 0;
  const elder =
    isChild && (!model.stuck.has(resource) || model.goesWithParent(resource)) && script.make(resource, { fill: true });
  const beside = (other: Fixture | false): How => ({
    fill: true,
    under: other ? [...other.parents.values()].slice(0, 1) : [],
  });
  const on = script.make(resource, beside(elder), { needs: elder ? [elder.made] : [] });
  const younger = isChild && script.make(resource, beside(on));
  const before = call.promises?.hides === false ? snapshot(script, on) : undefined;
  prime(script, on);
  const write = script.send(
    call,
    { on },
    { name: `deletes the ${resource.name}`, needs: younger ? [younger.made] : [] },
  );
  const test = { law: 'gone', name: `no longer shows the ${resource.name}` };
  if (before?.view.key) script.check(write, before.view, on, { ...test, ...refusedOr(before.differs) });
  for (const view of model.viewsOf(resource).filter(({ key }) => !before || !key)) {
    const hidden = hiding(view, on) ?? (view.key && view.promises?.refuses_unknown !== false ? REFUSED : undefined);
    const criteria = [hidden === REFUSED ? REFUSED : `${REFUSED} or ${hidden}`];
    // A record that is only marked as deleted may be listed with that mark.
    const isOwed = !before || view.key !== undefined || revealing(model.op(view)) !== undefined;
    const guess = !isOwed && `Should ${nameOf(view)} leave out a deleted ${resource.name}`;
    if (hidden) script.check(write, view, on, { ...test, ...promised(view, 'hides_deleted', criteria, guess) });
  }
}

/** A key that is counted from how many records there are is given out twice. */
function afterDelete(script: Script, resource: Resource, call: Call): void {
  const [gone, kept] = pair(script, resource);
  const write = script.send(call, { on: gone }, { needs: [kept.keyed] });
  const next = script.make(resource, { fill: true, under: [...kept.parents.values()].slice(0, 1) }, { needs: [write] });
  for (const each of [kept, next]) {
    // A field that is lost is another fault, so one text of its own is enough.
    const [text] = markedFields(each);
    const view = viewOf(script, resource);
    const fields = text && view?.key && placeIn(view, text) ? [text] : undefined;
    readBackOnce(script, each, next.made, { law: 'key-reused', fields, name: 'tells the two apart' });
  }
}

function several(script: Script, resource: Resource, call: Call): void {
  const parameter = script.model.parameter(call, call.key) as Parameter;
  const view = viewOf(script, resource);
  if (!view || (parameter.shape.maxItems ?? 2) < 2) return;
  const [first, second] = pair(script, resource);
  const values = { [parameter.label]: [first, second].map((each) => script.keyOf(each, parameter)) };
  const write = script.send(call, { on: first, values }, { name: 'deletes two at once', needs: [second.keyed] });
  const hidden = hiding(view, second);
  if (hidden)
    script.check(write, view, second, { law: 'all-gone', name: 'no longer shows the second', ...refusedOr(hidden) });
}

/** A server may refuse to delete a parent, delete its children too, or keep them on purpose. They may never come back. */
function withChild(script: Script, resource: Resource, call: Call, child: Resource, way: Change[]): void {
  const { model } = script;
  const parent = script.make(resource, { fill: 'plain' });
  const own =
    way.length > 0
      ? reach(script, child, way, [], { under: [parent] })
      : script.make(child, { fill: true, under: [parent] });
  const write = script.send(
    call,
    { on: parent },
    copesWith(`a ${resource.name} that has a ${child.name}`, { needs: [...own.done.values()] }),
  );
  const test = { law: 'dangling', subject: child.name, checks: write, needs: [own.made], if_accepted: write };
  outlives(script, own, write);
  // What the child only joins to this record is not under it.
  for (const other of [...own.parents.values()].filter(
    (each) =>
      each !== parent && !ancestorsOf(each).includes(parent) && !call.promises?.[`leaves no ${each.resource.name}`],
  ))
    readBackOnce(script, other, write, { law: 'bystander', fields: [labelOf(other)?.field ?? ''], if_accepted: write });
  const closest = viewOf(script, resource);
  const without = closest && hiding(closest, parent);
  const gone = { law: 'gone', name: `no longer shows the ${resource.name}`, needs: [own.made] };
  if (closest && without) script.check(write, closest, parent, { ...gone, ...refusedOr(without) });
  const view = model.viewsOf(child).find((each) => model.parentsOf(each).length === 0 && !each.query);
  const hidden = view && (hiding(view, own) ?? (view.promises?.refuses_unknown === false ? undefined : REFUSED));
  const [label = ''] = [...own.parents].find(([, each]) => each === parent) ?? [];
  const where = view === model.closeUpOf(child) ? model.references.get(child)?.get(label) : undefined;
  const path = view && where && numberIn(view, own, where);
  const freed = path ? freedAt(path, parent) : [];
  const guess = `Should deleting a ${resource.name} be refused, or delete its ${child.name} too`;
  const owed = promised(
    call,
    `leaves no ${child.name}`,
    [[...new Set([REFUSED, hidden, ...freed])].join(' or ')],
    guess,
  );
  if (view && hidden)
    script.check(write, view, own, {
      ...test,
      ...owed,
      name: `does not show the ${child.name} of a deleted ${resource.name}`,
    });
  const key = chosenBy(parent.create);
  const inner = model
    .viewsOf(child)
    .find((each) => model.parentsOf(each).length > 0 && !each.query && each.promises?.hides_deleted !== false);
  const unseen = inner && hiding(inner, own);
  if (!key || !inner || !unseen) return;
  const values = { [key]: parent.made.values?.get(key) };
  const again = script.make(
    resource,
    { fill: true, under: [...parent.parents.values()], values },
    copesWith('the key of a deleted record', { if_accepted: write }),
  );
  const name = `does not show the ${child.name} of the deleted ${resource.name}`;
  script.send(inner, { on: own, under: [again] }, { ...test, name, if_accepted: again.made, ...refusedOr(unseen) });
}
