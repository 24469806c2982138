import { isPlace, makesFolders, mayCreate, placeOf } from '../../../contract/draft/leads.js';
import { pagingOf } from '../../../contract/draft/lists.js';
import { stemOf } from '../../../contract/draft/verbs.js';
import { lastName } from '../../../contract/notation.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { JsonNode, JsonObject } from '../../../core/json.js';
import { field, leavesOf, nodesOf, pick } from '../../../core/json.js';
import { folded } from '../../../core/text.js';
import type { Reply } from '../../../mcp/reply.js';
import { saysNotFound } from '../../../mcp/reply.js';
import { readRecords } from '../../../run/guard/listing.js';
import { hasMarker } from '../../../run/guard/lookout.js';
import { unknownKey } from '../laws/unknown-keys.js';
import { chosenBy, listOf } from '../model.js';
import { isFree, isLicensed } from '../permissions.js';
import type { Prober } from '../prober.js';
import type { Fixture } from '../sketch.js';
import { noteFailure } from './attempt.js';
import { draftCreator, firstRecord, isWorthTrying } from './creators.js';
import { confirmUpdate, fullRecord, noteVolatile } from './fields.js';
import type { Taker } from './keyed.js';
import { confirmReader, confirmWriter, glance, takersFor } from './keyed.js';
import { keysIn } from './keys.js';
import { confirmList } from './lists.js';
import { confirmCall, confirmLoose, gatherOffers } from './loose.js';
import { exploreChanges } from './states.js';
import type { Study } from './study.js';
import { keyShaped } from './study.js';
import { findKey, findViews, inherit } from './views.js';

/** Turns guesses into bindings by calls: first what can be made, then all that takes its key, and then the rest. */
export async function confirm(study: Study): Promise<void> {
  const { model } = study;
  study.retry = (op, after) => confirmResource(study, op, study.blockedCreators.get(op)?.with, after);
  await gatherOffers(study);
  const creators = study.open
    .filter((op) => mayCreate(op) || study.statedOf(op)?.role === 'create')
    .filter((op) => (study.statedOf(op)?.role ?? 'create') === 'create');
  for (const op of study.open) if (!creators.includes(op)) study.made.set(op, undefined);
  // Words go first, and folders before the files that go into them.
  const rank = (op: Operation) =>
    (op.guess ? 0 : 4) + (op.guess === 'append' ? 2 : 0) + (placeOf(op) && makesFolders(op) ? 0 : 1);
  const pending = creators.toSorted((a, b) => rank(a) - rank(b));
  while (pending.length > 0 && !study.prober?.guard.writes.halt) {
    const op = study.takeNext(pending);
    if (!study.isSettled(op) && !study.made.has(op) && isWorthTrying(study, op)) await confirmResource(study, op);
    if (!study.made.has(op)) study.made.set(op, undefined);
  }
  for (const resource of model.resources.values()) await confirmWaiting(study, resource);
  for (const resource of model.resources.values()) {
    await exploreChanges(study, resource);
    await confirmLists(study, resource);
  }
  await confirmLoose(study);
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
    return false;
  };
  const { fixture, trial } = await firstRecord(study, call, resource);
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
    return confirmResource(study, op, under);
  }
  const isShown = await findViews(study, fixture, trial.reply);
  if (isShown === undefined) return giveUp() || confirmResource(study, op, under, after);
  if (!isShown) {
    const hasKey =
      !under &&
      keysIn(trial.reply, undefined).some(
        ({ isLikely, value }) => isLikely && !hasMarker(String(value), prober.guard.marker),
      );
    if (!op.guess && !hasKey && study.statedOf(op)?.role !== 'create') {
      prober.disown(fixture);
      return giveUp();
    }
    const [[key, parent] = [], other] = model.parentsOf(call);
    if (key && parent && !other && !call.marker && !call.id && !study.statedOf(op)) {
      // What takes no text and makes nothing that can be found has done something to its parent.
      prober.disown(fixture);
      const { [key]: _, ...rest } = call.with ?? {};
      model.keep({ ...pick(call, ['tool', 'action', 'takes', 'after']), key, with: rest }, parent, 'actions');
      return !giveUp();
    }
    await keepOwedViews(study, fixture);
  }
  model.standings.set(op.name, { kind: 'works' });
  if (call.id !== undefined) await confirmTakers(study, fixture);
  model.hunches.delete(resource);
  await prober.tidy();
  return true;
}

/** The reader that words name denies a record whose key its create gave. That is the server's fault, and no wrong guess. */
async function keepOwedViews(study: Study, fixture: Fixture): Promise<void> {
  const { model, script } = study;
  const { read, list } = model.hunches.get(fixture.resource) ?? {};
  const creator = model.op(fixture.made.call as Call);
  const key = study.prober?.filled(`\${${fixture.variable}}`);
  const isGiven = fixture.made.call?.id !== undefined && chosenBy(fixture.made.call) === undefined;
  const isPlain = (view: Call) =>
    model.op(view).noun === creator.noun &&
    model.op(view).parameters.every(({ required, label }) => !required || label === view.key);
  if (
    read &&
    isPlain(read) &&
    (isGiven || model.parameter(read, read.key)?.name === lastName(chosenBy(fixture.made.call as Call) ?? '')) &&
    key !== undefined
  ) {
    const trial = await study.prober?.run(script.send(read, { on: fixture }));
    if (trial?.kind === 'refused' && saysNotFound(trial.message))
      model.keep(Object.assign(read, { shows: [] }), fixture.resource, 'read');
  }
  // A parent that has a list called after such records owes this one a place in it.
  for (const parent of fixture.resource.read.length > 0 ? [] : fixture.parents.values()) {
    const [view, seen] = [model.closeUpOf(parent.resource), await glance(study, parent)];
    const isTheirs = ({ path, value }: JsonNode) =>
      Array.isArray(value) && creator.noun.split(' ').includes(stemOf(folded(String(path.at(-1)))));
    if (!view?.key || !fixture.made.call?.marker || !nodesOf(seen?.reply.response ?? null).some(isTheirs)) continue;
    const owed = {
      ...pick(view, ['tool', 'action', 'takes']),
      with: { ...view.with, [view.key]: `$${parent.resource.name}` },
      shows: [],
    };
    return model.keep(owed, fixture.resource, 'list');
  }
  if (!list || !isPlain(list) || fixture.resource.read.length > 0 || !fixture.made.call?.marker) return;
  const reply = await study.prober?.reply(script.send(list, { on: fixture }));
  const { entries = [] } = reply ? readRecords(reply, []) : {};
  const showsSuch =
    entries.length === 0 || entries.some(({ fields }) => fields && lastName(fixture.made.call?.marker ?? '') in fields);
  if (reply && entries.length < 5 && showsSuch && model.op(list).guess === 'list')
    model.keep(Object.assign(list, { shows: [] }), fixture.resource, 'list');
}

/** Deleting comes first, so that no more records are made than need be if it does not work. */
async function confirmTakers(study: Study, first: Fixture): Promise<void> {
  const { model, script } = study;
  const prober = study.prober as Prober;
  const { resource } = first;
  const call = first.made.call as Call;
  const isReader = ({ op }: Taker) => op.sounds === 'reads' || isFree(op, model.permissions);
  const seen = await glance(study, first);
  const plain = seen?.record;
  await noteVolatile(study, first, seen);
  for (const taker of takersFor(study, first).filter(isReader)) await confirmReader(study, taker, first);
  for (const view of resource.read.filter(({ shows }) => shows?.length)) await noteAbsence(study, view, first);
  let fixture: Fixture | undefined = first;
  const usable = async () => {
    const isThere = fixture && (prober.lives(fixture) || model.viewsOf(resource).length === 0);
    if (!isThere) fixture = script.make(resource, { fill: true });
    return fixture && (await prober.reply(fixture.keyed)) ? fixture : undefined;
  };
  const tried = new Set<Operation>();
  const tryEach = async (wanted: (taker: Taker) => boolean) => {
    for (;;) {
      const taker = takersFor(study, fixture ?? first).find(
        (each) => !isReader(each) && !tried.has(each.op) && wanted(each),
      );
      const subject = taker && (await usable());
      if (!taker || !subject) return;
      tried.add(taker.op);
      const role = await confirmWriter(study, taker, subject);
      const own = role && role !== 'child' ? resource[role].at(-1) : undefined;
      if (role === 'delete' || taker.op.guess === 'delete') await noteDeletion(study, subject, role === 'delete');
      if (role === 'actions' && own && model.stuck.has(resource)) await deleteAfter(study, own, subject);
      if (role === 'update' && own) {
        if (!(await glance(study, subject)) || taker.op.guess === undefined)
          fixture = model.stuck.has(resource) ? fixture : undefined;
        const fresh = await usable();
        if (fresh) await confirmUpdate(study, own, fresh);
      }
      if (
        role === 'child' &&
        !(await confirmResource(study, taker.op, { [taker.parameter.label]: `$${resource.name}` })) &&
        taker.strong
      )
        model.keep(inherit(study, study.callFor(taker.op, taker.parameter), subject), resource, 'actions');
      // What an action has done to a record may keep the next from working.
      if ((role === 'actions' || role === 'delete') && !model.stuck.has(resource)) fixture = undefined;
    }
  };
  await tryEach(
    ({ op, parameter }) =>
      op.guess === 'delete' || (op.guess === undefined && op.parameters.every((each) => each === parameter)),
  );
  fixture = await fullRecord(study, call, resource, plain, fixture && prober.lives(fixture) ? fixture : undefined);
  // An unbounded number beside the key may be the key of a child that has yet to be found.
  await tryEach(
    ({ op, parameter }) =>
      op.guess !== undefined ||
      !keyShaped(op).some(
        (each) =>
          each !== parameter &&
          each.kind === 'number' &&
          each.item.maximum === undefined &&
          !study.resourceOf(op, each),
      ),
  );
}

/** A record that stays although its delete said yes is the last of its kind but a few. */
async function noteDeletion(study: Study, fixture: Fixture, isAccepted: boolean): Promise<void> {
  const { model, prober } = study;
  const { resource } = fixture;
  if (isAccepted) model.hunches.delete(resource);
  prober?.bind(resource);
  if (isAccepted) await prober?.guard.review(listOf(resource), prober.filled(`\${${fixture.variable}}`));
  if (!prober?.guard.ownership.isStuck(listOf(resource))) return;
  model.lasting.add(resource);
  if (!model.permissions.disposable) model.stuck.add(resource);
}

/** A delete that is refused may want the record put away first. */
async function deleteAfter(study: Study, action: Call, fixture: Fixture): Promise<void> {
  const { model, script, prober } = study;
  const { resource } = fixture;
  const call = [...study.refused.values()].find(
    (each) => model.placeOf(each)?.role === 'delete' && model.placeOf(each)?.resource === resource,
  );
  if (!call || (await prober?.run(script.send(call, { on: fixture })))?.kind !== 'works') return;
  study.refused.delete(model.op(call));
  model.keep(Object.assign(call, { after: [nameOf(action)] }), resource, 'delete');
  if (!prober?.guard.ownership.isStuck(listOf(resource))) model.stuck.delete(resource);
}

/** An empty value, or for a key that the caller chose plain words, is one way to say that there is no such record. */
async function noteAbsence(study: Study, view: Call, fixture: Fixture): Promise<void> {
  const { model, script, prober } = study;
  const parameter = model.parameter(view, view.key) as Parameter;
  const key = unknownKey(script, fixture.resource, parameter, false);
  const trial =
    key === undefined
      ? undefined
      : await prober?.run(
          script.send(view, { on: fixture, values: { [parameter.label]: parameter.list ? [key] : key } }),
        );
  const isChosen = chosenBy(fixture.made.call as Call) !== undefined;
  const sent = prober?.filled(key ?? null);
  const isNothing = ({ response, text }: Reply) =>
    typeof response === 'string'
      ? isChosen && /^\W*(nil|null|none)\W*$/i.test(text)
      : leavesOf(response).every(
          (leaf) => leaf === null || typeof leaf === 'boolean' || typeof leaf === 'object' || leaf === sent,
        );
  const isSaid =
    trial?.kind === 'refused' && isChosen && !isPlace(parameter) && !trial.flagged && !/^\W*error/i.test(trial.message);
  if (isSaid || (trial?.kind === 'works' && isNothing(trial.reply)))
    view.promises = { refuses_unknown: false, ...view.promises };
}

/** The operations that had to wait for another resource, which has turned out not to be theirs. */
async function confirmWaiting(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const creator = resource.create[0] && model.op(resource.create[0]);
  const isLeft = ({ op }: { op: Operation }) =>
    !model.standings.has(op.name) && !['create', 'put', 'append', 'list', 'search'].includes(op.guess ?? '');
  if (
    !creator ||
    !resource.create[0]?.id ||
    !study.takersOf(creator).some((taker) => isLeft(taker) && study.resourceOf(taker.op, taker.parameter) === resource)
  )
    return;
  const fixture = script.record(resource);
  if (!(await prober?.reply(fixture.keyed))) return;
  for (const taker of takersFor(study, fixture).filter((each) => isLeft(each) && each.strong)) {
    const subject = script.record(resource);
    await prober?.run(subject.keyed);
    if (taker.op.sounds === 'reads' || isFree(taker.op, model.permissions)) await confirmReader(study, taker, subject);
    else if ((await confirmWriter(study, taker, subject)) === 'update')
      await confirmUpdate(study, resource.update.at(-1) as Call, subject);
  }
}

async function confirmLists(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const lists = resource.list.filter(
    (list) =>
      !model.isBroken(list) &&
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

/** Tries one operation again, once it has been given other values. */
export async function confirmAgain(study: Study, op: Operation): Promise<void> {
  study.model.standings.delete(op.name);
  study.refused.delete(op);
  study.made.delete(op);
  if (mayCreate(op) && op.guess) await confirmResource(study, op);
  for (const resource of study.model.resources.values()) await confirmWaiting(study, resource);
  if (!study.model.standings.has(op.name) && isLicensed(op, study.model.permissions))
    await confirmCall(study, op, op.sounds !== 'writes');
}
