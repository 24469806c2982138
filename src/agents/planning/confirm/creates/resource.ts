import { mayCreate } from '../../../../contract/draft/leads.js';
import { readName } from '../../../../contract/draft/verbs.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import type { Call, Resource } from '../../../../contract/types.js';
import { type JsonObject, pick } from '../../../../core/json.js';
import { words } from '../../../../core/text.js';
import type { Reply } from '../../../../mcp/reply.js';
import { hasMarker } from '../../../../run/guard/lookout.js';
import { chosenBy } from '../../model.js';
import { isLicensed } from '../../permissions.js';
import { type Fixture, labelOf } from '../../scripts/sketch.js';
import { noteFailure } from '../attempt.js';
import { figuresOf, noteDraws } from '../numbers/amounts.js';
import type { Study } from '../study.js';
import { glance } from '../views/glance.js';
import { findKey, findViews, keepOwedViews } from '../views/views.js';
import { confirmTakers, confirmWaiting, noteStuck } from '../writes/takers.js';
import { draftCreator } from './creators.js';
import { firstRecord } from './first-record.js';
import { type KeyGuess, keysIn } from './keys.js';

/** Tries an operation as a create, and then all that takes the key of what it makes. It says whether the operation has found its place. */
export async function confirmResource(
  study: Study,
  op: Operation,
  under?: JsonObject,
  after?: string[],
): Promise<boolean> {
  const { model, prober } = study;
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
    study.keys.noteNeeded(op, chosen);
    // It counts as untried, until what it refers to may have been made.
    if (mayCreate(op)) study.made.delete(op);
    return false;
  }
  for (const [label, parent] of trial.kind === 'works' ? model.parentsOf(call) : [])
    if (!known.includes(label) && study.keys.noteNeeded(op, model.parameter(call, label) as Parameter, parent))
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
    const action = asAction(study, call);
    const isNothing = action || madeNothing(study, op, resource, trial.reply, under);
    if (isNothing) prober.disown(fixture);
    // What is named for setting is tried again as a write to that parent, which shows whether it sets a field.
    const key = action && model.parameter(call, action.call.key);
    if (key && op.guess === 'put' && !under && study.keys.ownerOf(op, key) === action.parent) op.guess = 'act';
    else if (action) {
      model.keep(action.call, action.parent, 'actions');
      return !giveUp();
    }
    if (isNothing) return giveUp();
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

/** What takes no text and makes nothing that can be found has done something to its parent. */
function asAction(study: Study, create: Call): { call: Call; parent: Resource } | undefined {
  const { model } = study;
  const op = model.op(create);
  // The parents of the record that it is about only say where that is.
  const named = model.parentsOf(create);
  const [[key, parent] = [], other] = named.filter(
    ([, each]) => !named.some(([, own]) => model.childrenOf(each).includes(own)),
  );
  const isAsked = study.keys
    .strongTakersOf(op)
    .some((taker) => !study.isSettled(taker.op) && taker.op.noun === op.noun && taker.parameter.name !== key);
  const isOnOne = !other || (other[1] === parent && !create.id);
  if (!key || !parent || !isOnOne || create.marker || (create.id && isAsked) || study.statedOf(op)) return undefined;
  const { [key]: _, ...rest } = create.with ?? {};
  return { call: { ...pick(create, ['tool', 'action', 'takes', 'after']), key, with: rest }, parent };
}

/** Whether a call that nothing shows the outcome of was no create after all. */
function madeNothing(study: Study, op: Operation, resource: Resource, reply: Reply, under?: JsonObject): boolean {
  const { model, prober } = study;
  const isKey = ({ isLikely, value }: KeyGuess) => isLikely && !hasMarker(String(value), prober.guard.marker);
  const hasKey = !under && keysIn(reply, undefined).some(isKey);
  // What only a description says is made, and no other tool takes, is the tool's answer and no record.
  const isAnswer =
    !readName(words(op.name)).guess &&
    isLicensed(op, model.permissions) &&
    !under &&
    study.keys.strongTakersOf(op).length === 0 &&
    !model.hunches.get(resource)?.list;
  return (isAnswer || (!op.guess && !hasKey)) && study.statedOf(op)?.role !== 'create';
}

/** A parent may take only one child at a time, as a thing that is rented out does. */
async function noteSharing(study: Study, first: Fixture): Promise<void> {
  const { prober } = study;
  const { resource, create: call, made, parents } = first;
  // A child with no text may be added to one that has the same options.
  const options = [...(made.values ?? [])].filter(
    ([label]) => !call.marker && study.model.parameter(call, label)?.kind === 'choice',
  );
  const values = Object.fromEntries(options);
  const second = study.script.make(resource, { fill: true, under: [...parents.values()], values });
  const before = await figuresOf(study, parents);
  const isRefused = (await study.prober.run(second.made)).kind === 'refused';
  // What is named for setting, and has no key of its own, may rightly take the place of the one before.
  const isSet = study.model.op(call).guess === 'put' && study.model.parameter(call, chosenBy(call))?.sense !== 'key';
  const mark = prober.filled(labelOf(first)?.mark ?? '');
  const isMerged = options.length > 0 && call.id !== undefined && prober.keyOf(first) === prober.keyOf(second);
  if (isRefused || isMerged || (isSet && !(await glance(study, first))?.reply.text.includes(mark)))
    call.promises = { shares_parent: false, ...call.promises };
  if (before.size > 0) noteDraws(study, parents, before, await figuresOf(study, parents));
}
