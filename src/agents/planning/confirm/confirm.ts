import { chosenPathOf, makesFolders, mayCreate } from '../../../contract/draft/leads.js';
import { pagingOf } from '../../../contract/draft/lists.js';
import { readName, stemOf } from '../../../contract/draft/verbs.js';
import { lastName } from '../../../contract/notation.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import { type Call, createOf, type Resource } from '../../../contract/types.js';
import { field, type JsonNode, type JsonObject, nodesOf, pick } from '../../../core/json.js';
import { folded, words } from '../../../core/text.js';
import { saysNotFound } from '../../../mcp/reply.js';
import { readRecords } from '../../../run/guard/listing.js';
import { hasMarker } from '../../../run/guard/lookout.js';
import { chosenBy } from '../model.js';
import { isLicensed } from '../permissions.js';
import type { Prober } from '../prober.js';
import { type Fixture, labelOf } from '../scripts/sketch.js';
import { findDerived, gauges, measureAmounts, noteDraws } from './amounts.js';
import { noteFailure } from './attempt.js';
import { findCapacities } from './capacities.js';
import { draftCreator, readerOfParent } from './creators.js';
import { firstRecord, isWorthTrying } from './first-record.js';
import { glance } from './glance.js';
import { keysIn } from './keys.js';
import { confirmList } from './lists.js';
import { confirmLoose, gatherOffers } from './loose.js';
import { rehearse } from './rehearsal.js';
import { confirmRestores } from './restores.js';
import { rebindKeys } from './second-look.js';
import { exploreChanges } from './states.js';
import type { Study } from './study.js';
import { confirmTakers, confirmWaiting, noteStuck } from './takers.js';
import { findTallies } from './tallies.js';
import { confirmNumbersInProse } from './units.js';
import { findKey, findViews } from './views.js';

/** Turns guesses into bindings by calls: first what can be made, then all that takes its key, and then the rest. */
export async function confirm(study: Study): Promise<void> {
  const { model } = study;
  study.confirmCreator = (op, under, after) => confirmResource(study, op, under, after);
  await gatherOffers(study);
  const creators = study.open
    .filter((op) => mayCreate(op) || study.statedOf(op)?.role === 'create')
    .filter((op) => (study.statedOf(op)?.role ?? 'create') === 'create');
  for (const op of study.open) if (!creators.includes(op)) study.made.set(op, undefined);
  // Words go first, and folders before the files that go into them.
  const rank = (op: Operation) =>
    (op.guess ? 0 : 4) + (op.guess === 'append' ? 2 : 0) + (chosenPathOf(op) && makesFolders(op) ? 0 : 1);
  const pending = creators.toSorted((a, b) => rank(a) - rank(b));
  while (pending.length > 0 && !study.prober?.guard.writes.halt) {
    const op = study.takeNext(pending);
    // What a new record has refused, or what needs nothing but its key, does something to that record.
    const required = op.parameters.filter((parameter) => parameter.required);
    const isAction =
      !op.guess &&
      (study.refused.has(op) || (required.length === 1 && required.every((each) => study.resourceOf(op, each))));
    if (!study.isSettled(op) && !study.made.has(op) && !isAction && isWorthTrying(study, op))
      await confirmResource(study, op);
    if (!study.made.has(op)) study.made.set(op, undefined);
    for (const later of study.again.splice(0)) {
      study.made.delete(later);
      pending.push(later);
    }
    if (study.made.get(op) || pending.length === 0) rebindKeys(study);
  }
  for (const resource of model.resources.values()) await confirmWaiting(study, resource);
  for (const resource of model.resources.values()) {
    await confirmNumbersInProse(study, resource);
    await confirmRestores(study, resource);
    await findCapacities(study, resource);
    await exploreChanges(study, resource);
    await confirmLists(study, resource);
  }
  for (const resource of model.resources.values()) {
    await measureAmounts(study, resource);
    await findDerived(study, resource);
  }
  for (const resource of model.resources.values()) noteStuck(study, resource);
  await rehearse(study);
  await confirmLoose(study);
  for (const resource of model.resources.values()) await findTallies(study, resource);
}

async function confirmResource(study: Study, op: Operation, under?: JsonObject, after?: string[]): Promise<boolean> {
  const { model } = study;
  const prober = study.prober as Prober;
  const { call, resource } = draftCreator(study, op, under);
  if (after) call.after = after;
  const isFirst = resource.create.length === 0;
  resource.create.push(call);
  const giveUp = () => {
    resource.create.pop();
    if (isFirst) model.resources.delete(resource.name);

    study.made.set(op, undefined);
    // The guard would go on taking it for a create, in the run too.
    if (op.action === undefined && isLicensed(op, model.permissions))
      prober.guard.bind({ calls: [{ tool: call.tool, does: 'change' }] });
    return false;
  };
  // What earlier creates have put under a parent may be why this one works.
  if (model.parentsOf(call).length > 0) study.script.supply.forgetParents();
  const chosen = model.parameter(call, chosenBy(call));
  const known = model.parentsOf(call).map(([label]) => label);
  const { fixture, trial } = await firstRecord(study, call, resource);
  // A create that is refused by the very key that we made up does not choose that key.
  const isMissed = trial.kind === 'refused' && hasMarker(trial.message, prober.guard.marker) && !under;
  if (isMissed && chosen?.sense === 'key' && op.guess && !op.tool.http && !study.statedOf(op)) {
    giveUp();
    if (!op.parameters.some((each) => each !== chosen && each.kind === 'text')) op.guess = 'act';
    study.noteNeeded(op, chosen);
    if (mayCreate(op)) study.again.push(op);
    return false;
  }
  for (const [label, parent] of trial.kind === 'works' ? model.parentsOf(call) : [])
    if (!known.includes(label) && study.noteNeeded(op, model.parameter(call, label) as Parameter, parent))
      await confirmWaiting(study, parent);
  if (
    trial.kind !== 'works' &&
    model.parentsOf(call).some(([label]) => !model.parameter(call, label)?.needed) &&
    !study.orphans.has(op)
  ) {
    study.orphans.add(op);
    return giveUp() || confirmResource(study, op, under, after);
  }
  if (trial.kind !== 'works') {
    if (op.guess || trial.kind === 'broken' || isLicensed(op, model.permissions)) noteFailure(study, call, trial);
    if (trial.kind === 'refused' && model.parentsOf(call).length > 0 && !after) study.blockedCreators.set(op, call);
    if (trial.kind === 'broken') model.calls.push({ ...call });
    return giveUp();
  }
  study.made.set(op, resource);
  if (!isFirst) {
    // It is taken for another way to make the same records only if their reader shows what it made.
    if (await findKey(study, fixture, trial.reply)) {
      model.standings.set(op.name, { kind: 'works' });
      return true;
    }
    study.unrelated.add(op);
    giveUp();
    return confirmResource(study, op, under, after);
  }
  const isShown = await findViews(study, fixture, trial.reply);
  if (isShown === undefined) return giveUp() || confirmResource(study, op, under, after);
  if (!isShown) {
    const hasKey =
      !under &&
      keysIn(trial.reply, undefined).some(
        ({ isLikely, value }) => isLikely && !hasMarker(String(value), prober.guard.marker),
      );
    // What only a description says is made, and no other tool takes, is the tool's answer and no record.
    const isAnswer =
      !readName(words(op.name)).guess &&
      isLicensed(op, model.permissions) &&
      !under &&
      !study.takersOf(op).some(({ strong }) => strong) &&
      !model.hunches.get(resource)?.list;
    // The parents of the record that it is about only say where that is.
    const named = model.parentsOf(call);
    const [[key, parent] = [], other] = named.filter(
      ([, each]) => !named.some(([, own]) => model.childrenOf(each).includes(own)),
    );
    const isAsked = study
      .takersOf(op)
      .some(
        (taker) =>
          taker.strong && !study.isSettled(taker.op) && taker.op.noun === op.noun && taker.parameter.name !== key,
      );
    if (
      key &&
      parent &&
      (!other || (other[1] === parent && !call.id)) &&
      !call.marker &&
      !(call.id && isAsked) &&
      !study.statedOf(op)
    ) {
      // What takes no text and makes nothing that can be found has done something to its parent.
      prober.disown(fixture);
      // What is named for setting is tried again as a write to that parent, which shows whether it sets a field.
      if (op.guess === 'put' && !under && study.resourceOf(op, model.parameter(call, key) as Parameter) === parent) {
        op.guess = 'act';
        return giveUp();
      }
      const { [key]: _, ...rest } = call.with ?? {};
      model.keep({ ...pick(call, ['tool', 'action', 'takes', 'after']), key, with: rest }, parent, 'actions');
      return !giveUp();
    }
    if ((isAnswer || (!op.guess && !hasKey)) && study.statedOf(op)?.role !== 'create') {
      prober.disown(fixture);
      return giveUp();
    }
    await keepOwedViews(study, fixture);
  }
  model.standings.set(op.name, { kind: 'works' });
  if (fixture.parents.size > 0 && !model.isPiece(resource)) await noteSharing(study, fixture);
  if (call.id !== undefined) await confirmTakers(study, fixture);
  model.hunches.delete(resource);
  await prober.tidy();
  noteStuck(study, resource);
  // Records that have no delete go with their parent, unless they keep it from going.
  const isHeld = (parent: Fixture) => parent.resource.delete.length > 0 && prober.lives(parent);
  if (resource.delete.length === 0 && [...fixture.parents.values()].some(isHeld)) model.lasting.add(resource);
  return true;
}

/** A parent may take only one child at a time, as a thing that is rented out does. */
async function noteSharing(study: Study, first: Fixture): Promise<void> {
  const { resource, made, parents } = first;
  const call = made.call as Call;
  // A child with no text may be added to one that has the same options.
  const options = [...(made.values ?? [])].filter(
    ([label]) => !call.marker && study.model.parameter(call, label)?.kind === 'choice',
  );
  const second = study.script.make(resource, {
    fill: true,
    under: [...parents.values()],
    values: Object.fromEntries(options),
  });
  const before = await gauges(study, parents);
  const isRefused = (await study.prober?.run(second.made))?.kind === 'refused';
  // What is named for setting, and has no key of its own, may rightly take the place of the one before.
  const isSet = study.model.op(call).guess === 'put' && study.model.parameter(call, chosenBy(call))?.sense !== 'key';
  const mark = study.prober?.filled(labelOf(first)?.mark ?? '') ?? '';
  const keyOf = ({ variable }: Fixture) => study.prober?.filled(`\${${variable}}`);
  const isMerged = options.length > 0 && call.id !== undefined && keyOf(first) === keyOf(second);
  if (isRefused || isMerged || (isSet && !(await glance(study, first))?.reply.text.includes(mark)))
    call.promises = { shares_parent: false, ...call.promises };
  if (before.size > 0) noteDraws(study, parents, before, await gauges(study, parents));
}

/** The reader that words name denies a record whose key its create gave. That is the server's fault, and no wrong guess. */
async function keepOwedViews(study: Study, fixture: Fixture): Promise<void> {
  const { model, script } = study;
  const { read, list } = model.hunches.get(fixture.resource) ?? {};
  const creator = model.op(fixture.create);
  const key = study.prober?.filled(`\${${fixture.variable}}`);
  const isGiven = fixture.create.id !== undefined && chosenBy(fixture.create) === undefined;
  const isPlain = (view: Call) =>
    model.op(view).noun === creator.noun &&
    model.op(view).parameters.every(({ required, label }) => !required || label === view.key);
  if (
    read &&
    isPlain(read) &&
    (isGiven || model.parameter(read, read.key)?.name === lastName(chosenBy(fixture.create) ?? '')) &&
    key !== undefined
  ) {
    const trial = await study.prober?.run(script.send(read, { on: fixture }));
    if (trial?.kind === 'refused' && saysNotFound(trial.message))
      model.keep(Object.assign(read, { shows: [] }), fixture.resource, 'read');
  }
  // A parent that has a list called after such records owes this one a place in it.
  for (const parent of fixture.resource.read.length > 0 ? [] : fixture.parents.values()) {
    // What joins two records of one kind need show only where both are asked for.
    if ([...fixture.parents.values()].some((other) => other !== parent && other.resource === parent.resource)) continue;
    const [view, seen] = [model.closeUpOf(parent.resource), await glance(study, parent)];
    const isTheirs = ({ path, value }: JsonNode) =>
      Array.isArray(value) && creator.noun.split(' ').includes(stemOf(folded(String(path.at(-1)))));
    if (!view?.key || !fixture.create.marker || !nodesOf(seen?.reply.response ?? null).some(isTheirs)) continue;
    return model.keep({ ...readerOfParent(view, parent.resource), shows: [] }, fixture.resource, 'list');
  }
  if (!list || !isPlain(list) || fixture.resource.read.length > 0 || !fixture.create.marker) return;
  const reply = await study.prober?.reply(script.send(list, { on: fixture }));
  const { entries = [] } = reply ? readRecords(reply, []) : {};
  const showsSuch =
    entries.length === 0 || entries.some(({ fields }) => fields && lastName(fixture.create.marker ?? '') in fields);
  if (reply && entries.length < 5 && showsSuch && model.op(list).guess === 'list')
    model.keep(Object.assign(list, { shows: [] }), fixture.resource, 'list');
}

async function confirmLists(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  // The list of a parent may show its children too, but it filters and pages by the parents.
  const isOfParent = ({ tool }: Call) =>
    model.parentsOf(createOf(resource)).some(([, { list }]) => list.some((each) => each.tool === tool && !each.action));
  for (const list of resource.list.filter(isOfParent)) delete list.paging;
  const lists = resource.list.filter(
    (list) =>
      !model.isBroken(list) &&
      !isOfParent(list) &&
      model.op(list).parameters.some(({ label }) => label !== list.query && field(list.with, label) === undefined),
  );
  if (lists.length === 0) return;
  const isPaged = lists.some((list) => pagingOf(model.op(list)).size);
  const on = script.record(resource);
  const second = isPaged && !model.stuck.has(resource) ? [script.record(resource, {}, 1)] : [];
  for (const { keyed } of [on, ...second]) await prober?.run(keyed);
  for (const list of lists) await confirmList(study, list, model.fieldsOf(resource), on);
  await prober?.tidy();
}
