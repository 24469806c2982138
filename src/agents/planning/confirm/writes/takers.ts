import { isPlace } from '../../../../contract/draft/leads.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import { leavesOf } from '../../../../core/json.js';
import type { Reply } from '../../../../mcp/reply.js';
import { chosenBy, listOf } from '../../model.js';
import { keyFor } from '../../scripts/expectations.js';
import type { Fixture } from '../../scripts/sketch.js';
import { unknownKey } from '../../scripts/unknown-key.js';
import { keyShaped, type Taker } from '../key-owners.js';
import type { Study } from '../study.js';
import { glance } from '../views/glance.js';
import { confirmUpdate, fullRecord, noteVolatile } from './fields.js';
import { confirmReader, confirmWriter, isReader, makesOrLists, takersFor } from './keyed.js';

/** Deleting comes first, so that no more records are made than need be if it does not work. */
export async function confirmTakers(study: Study, first: Fixture): Promise<void> {
  const { model, script, prober } = study;
  const { resource } = first;
  const call = first.create;
  const seen = await glance(study, first);
  const plain = seen?.record;
  await noteVolatile(study, first, seen);
  for (const taker of takersFor(study, first).filter((each) => isReader(study, each, resource)))
    await confirmReader(study, taker, first);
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
        (each) => !isReader(study, each, resource) && !tried.has(each.op) && wanted(each),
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
      // What an action has done to a record may keep the next from working.
      if ((role === 'actions' || role === 'delete' || role === 'child') && !model.stuck.has(resource))
        fixture = undefined;
    }
  };
  await tryEach(
    ({ op, parameter }) =>
      op.guess === 'delete' || (op.guess === undefined && op.parameters.every((each) => each === parameter)),
  );
  fixture = await fullRecord(study, call, resource, plain, fixture && prober.lives(fixture) ? fixture : undefined);
  // An unbounded number beside the key may be the key of a child that has yet to be found.
  const mayBeChild = (op: Operation, each: Parameter) =>
    each.kind === 'number' && each.item.maximum === undefined && !study.keys.ownerOf(op, each);
  await tryEach(
    ({ op, parameter }) =>
      op.guess !== undefined || !keyShaped(op).some((each) => each !== parameter && mayBeChild(op, each)),
  );
}

/** A record that stays although its delete said yes is the last of its kind but a few. */
async function noteDeletion(study: Study, fixture: Fixture, isAccepted: boolean): Promise<void> {
  const { model, prober } = study;
  const { resource } = fixture;
  if (isAccepted) model.hunches.delete(resource);
  prober.bind(resource);
  if (isAccepted) await prober.guard.review(listOf(resource), prober.keyOf(fixture));
  noteStuck(study, resource);
}

export function noteStuck({ model, prober }: Study, resource: Resource): void {
  if (!prober.guard.ownership.isStuck(listOf(resource))) return;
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
  if (!call || !(await prober.reply(script.send(call, { on: fixture })))) return;
  study.refused.delete(model.op(call));
  model.keep(Object.assign(call, { after: [nameOf(action)] }), resource, 'delete');
  if (!prober.guard.ownership.isStuck(listOf(resource)))
    for (const set of [model.stuck, model.lasting]) set.delete(resource);
}

/** An empty value, or for a key that the caller chose plain words, is one way to say that there is no such record. */
async function noteAbsence(study: Study, view: Call, fixture: Fixture): Promise<void> {
  const { model, script, prober } = study;
  const parameter = model.parameter(view, view.key) as Parameter;
  const key = unknownKey(script, fixture.resource, parameter, false);
  if (key === undefined) return;
  const values = keyFor(model, view, key);
  const trial = await prober.run(script.send(view, { on: fixture, values }));
  const isChosen = chosenBy(fixture.create) !== undefined;
  const sent = prober.filled(key);
  const isNothing = ({ response, text }: Reply) =>
    typeof response === 'string'
      ? isChosen && /^\W*(nil|null|none)\W*$/i.test(text)
      : leavesOf(response).every(
          (leaf) => leaf === null || typeof leaf === 'boolean' || typeof leaf === 'object' || leaf === sent,
        );
  const isSaid =
    trial.kind === 'refused' &&
    isChosen &&
    !isPlace(parameter) &&
    trial.flagged === undefined &&
    !/^\W*error/i.test(trial.message);
  if (isSaid || (trial.kind === 'works' && isNothing(trial.reply)))
    view.promises = { refuses_unknown: false, ...view.promises };
}

/** The operations that had to wait for another resource, which has turned out not to be theirs. */
export async function confirmWaiting(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const [create] = resource.create;
  const isLeft = ({ op }: Taker) => !model.standings.has(op.name) && !makesOrLists(op);
  const isWaiting = (taker: Taker) => isLeft(taker) && study.keys.ownerOf(taker.op, taker.parameter) === resource;
  if (!create?.id || !study.keys.takersOf(model.op(create)).some(isWaiting)) return;
  const fixture = script.record(resource);
  if (!(await prober.reply(fixture.keyed))) return;
  for (const taker of takersFor(study, fixture).filter((each) => isLeft(each) && each.strong)) {
    const subject = script.record(resource);
    await prober.run(subject.keyed);
    const role = await (isReader(study, taker, resource) ? confirmReader : confirmWriter)(study, taker, subject);
    if (role === 'update') await confirmUpdate(study, resource.update.at(-1) as Call, subject);
    // What an action has done to a record, or to those that it names, may keep the next from working.
    if (role === 'actions' || role === 'child') script.supply.forget();
  }
}
