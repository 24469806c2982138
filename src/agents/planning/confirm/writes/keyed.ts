import { saysItAdds, soundsLikeSetting } from '../../../../contract/draft/descriptions.js';
import { gateOf } from '../../../../contract/draft/parameters.js';
import { readName } from '../../../../contract/draft/verbs.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import type { Call, Resource, Role } from '../../../../contract/types.js';
import { field, type Json, pick } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { uniqueBy } from '../../../../core/lists.js';
import { folded, words } from '../../../../core/text.js';
import { isSame } from '../../../../criteria/sameness.js';
import { contextOf } from '../../bindings.js';
import { chosenBy, listOf } from '../../model.js';
import { isFree, isLicensed, maySwitch, seemsToRead } from '../../permissions.js';
import type { Accepted, Trial } from '../../prober.js';
import { hasWord } from '../../scripts/expectations.js';
import { ancestorsOf, type Fixture, markedFields, type Sketch } from '../../scripts/sketch.js';
import { callOn, noteFailure, tryOn } from '../attempt.js';
import { isAbout, isSettable } from '../creates/creators.js';
import { readAt } from '../creates/key-guesses.js';
import { canTake, isUnrepeatable } from '../creates/keys.js';
import { factsOf, isStateChange } from '../facts.js';
import { keyShaped, type Taker } from '../key-owners.js';
import type { Study } from '../study.js';
import { glance } from '../views/glance.js';
import { recognises, sight } from '../views/sightings.js';
import { aimAtNewKey, draftEffect, peersIn, roleByEffect, settersIn } from './effects.js';
import { addMoves } from './fields.js';

/** The operations that may be given a record's key, each with the parameter for it. */
export function takersFor(study: Study, fixture: Fixture): Taker[] {
  const { model } = study;
  const { resource } = fixture;
  const creator = model.op(fixture.create);
  const key = study.prober.keyOf(fixture);
  const isOwnName = ({ name }: Parameter) => study.keys.names.get(name)?.has(resource);
  const all = resource.create.flatMap((call) => study.keys.takersOf(model.op(call)));
  const takers = all.filter(({ op, parameter, strong }) => {
    if (study.isSettled(op) || op === creator || study.keys.waits(op) || !canTake(parameter, key)) return false;
    if (makesOrLists(op) && study.statedOf(op)?.role !== 'actions') return false;
    // Of the two records that a call names, it is about the one that it is named after.
    const isOfOther = keyShaped(op).some((each) => {
      const owner = study.keys.ownerOf(op, each);
      const [other] = (owner && !model.childrenOf(owner).includes(resource) && owner.create) || [];
      return (
        other &&
        op.noun !== creator.noun &&
        op.noun.split(' ').includes(model.op(other).noun) &&
        !op.noun.split(' ').includes(creator.noun) &&
        op.guess !== 'delete'
      );
    });
    if (isOfOther) return false;
    const known = study.keys.ownerOf(op, parameter);
    if (strong || (known && known !== resource)) return known === resource;
    if (isLicensed(op, model.permissions) || isUnrepeatable(key)) return true;
    // A small number is also the key of other things, so nothing may suggest that the tool is about one of those.
    const isShared = study.open.some(
      (other) =>
        other !== op &&
        isFree(other, model.permissions) &&
        !study.isSettled(other) &&
        keyShaped(other).some(({ name }) => name === parameter.name),
    );
    return known === resource && !isShared;
  });
  const first = takers.toSorted(
    (a, b) =>
      Number(b.strong) - Number(a.strong) || Number(isOwnName(b.parameter) ?? 0) - Number(isOwnName(a.parameter) ?? 0),
  );
  const order = ({ op }: Taker) =>
    seemsToRead(op, model.permissions) ? 0 : op.guess === 'delete' ? 1 : op.guess === 'update' ? 2 : 3;
  return uniqueBy(first, ({ op }) => op)
    .sort((a, b) => order(a) - order(b))
    .map((taker) => ({ ...taker, strong: taker.strong || study.keys.ownerOf(taker.op, taker.parameter) === resource }));
}

export const makesOrLists = ({ guess = 'act' }: Operation) =>
  ['create', 'put', 'append', 'list', 'search'].includes(guess);

/** Whether it is tried as a reader. Beside another, "Returns the target and counts a click" may only sound like one. */
export const isReader = ({ model }: Study, { op }: Taker, { read }: Resource) =>
  isFree(op, model.permissions) ||
  (op.sounds === 'reads' && (readName(words(op.name)).guess !== undefined || read.length === 0));

/** A further reader of a record. One that shows nothing of ours is kept only if words say whose key it takes. */
export async function confirmReader(study: Study, taker: Taker, fixture: Fixture): Promise<undefined> {
  const { model } = study;
  const { op, parameter, strong } = taker;
  const view = model.place(callOn(study, fixture, op, parameter), fixture.resource, 'read');
  const trial = await tryOn(study, view, { on: fixture }, strong);
  const isShown = trial.kind === 'works' && recognises(study, trial.reply, fixture, trial.sketch);
  if (strong) noteFailure(study, view, trial);
  if (isShown || (strong && (trial.kind === 'works' || trial.kind === 'broken')))
    model.keep(view, fixture.resource, 'read');
  if (isShown) sight(study, view, trial.reply, fixture);
}

/**
 * Calls an operation on a record, and tells from what has changed what it does. Where nothing has, words decide: the
 * laws will then ask why. It gives `child` for one that has added something of its own.
 */
export async function confirmWriter(study: Study, taker: Taker, fixture: Fixture): Promise<Role | 'child' | undefined> {
  const { model, script, prober } = study;
  const { op, parameter, strong } = taker;
  const { resource } = fixture;
  // "remove_from_playlist" names a track too, which is no parent of the playlist.
  const isOwn = (other: Resource | undefined) =>
    !other || [fixture, ...ancestorsOf(fixture)].some((each) => each.resource === other);
  const isDelete =
    op.guess === 'delete' &&
    isAbout(study, op, model.op(fixture.create)) &&
    keyShaped(op).every((each) => isOwn(study.keys.ownerOf(op, each))) &&
    peersIn(op, study.keys.callFor(op, parameter), fixture).length === 0;
  const call = model.place(callOn(study, fixture, op, parameter), resource, isDelete ? 'delete' : 'actions');
  const before = await glance(study, fixture);
  const others = op.parameters.filter(
    (each) => each !== parameter && each.given === undefined && field(call.with, each.label) === undefined,
  );
  const state = strong && !isDelete && stateAmong(study, resource, others, before?.record);
  if (state) {
    addMoves(study, call, resource, state);
    model.standings.set(op.name, { kind: 'works' });
    return undefined;
  }
  draftEffect(study, call, others, fixture, before?.record);
  const probe = op.guess === 'delete' ? undefined : probeAmong(study, resource, others, before?.record);
  const how = { on: fixture, fill: probe && [probe.label] };
  const write = () => prober.run(script.send(call, how));
  let trial = await tryOn(study, call, how, strong);
  if (trial.kind === 'refused') trial = (await tryOtherEffects(study, call, fixture, others, write)) ?? trial;
  if (trial.kind !== 'works') {
    if (strong) noteFailure(study, call, trial);
    if (strong && trial.kind === 'broken') model.keep(call, resource, isDelete ? 'delete' : 'actions');
    if (strong && trial.kind === 'refused') study.refused.set(op, call);
    return undefined;
  }
  let after = await glance(study, fixture);
  const gate = isDelete && after && isSame(before?.record ?? null, after.record, resource.volatile ?? []) && gateOf(op);
  if (gate && !call.with?.[gate.label]) {
    if (!maySwitch(op, gate, model.permissions)) {
      const message = `nothing was deleted without ${gate.name}`;
      noteFailure(study, call, { kind: 'refused', message, internal: false });
      return undefined;
    }
    call.with = { ...call.with, [gate.label]: true };
    await write();
    after = await glance(study, fixture);
  }
  const values = trial.sketch.values ?? new Map<string, Json>();
  const shownRole = await roleByEffect(study, call, fixture, {
    before: before?.record,
    after: after?.record,
    values,
    isDelete,
    strong,
    reply: trial.reply,
    shown: after?.reply.text,
  });
  const mayUpdate =
    shownRole === 'actions' && !study.statedOf(op) && !call.effect && op.guess !== 'create' && !saysItAdds(op);
  const settersOf = ({ values: sent = values }: Sketch, record: Json | undefined) =>
    settersIn(op, call, new Map([...sent].map(([label, each]) => [label, prober.filled(each)])), record);
  const sets = async () => {
    const [setter] = settersOf(trial.sketch, after?.record);
    if (!setter || (setter.kind !== 'flag' && isStateChange(before?.record, after?.record))) return false;
    if (setter.kind === 'number' ? soundsLikeSetting(op) : setter.kind !== 'text') return true;
    // A number that was added to zero looks the same as one that was set, and a holder may have to leave before the next.
    const again = await write();
    return again.kind === 'works' && settersOf(again.sketch, (await glance(study, fixture))?.record).includes(setter);
  };
  const role = mayUpdate && (await sets()) ? 'update' : shownRole;
  if (role === 'child') await confirmChild(study, taker, fixture, trial);
  if (role === undefined || role === 'child') return role;
  model.keep(call, resource, role);
  study.keys.noteName(parameter, resource);
  if (role === 'read') sight(study, call, trial.reply, fixture);
  return role;
}

/** The parameter that takes a record's next state, if that is all that a call needs and it sets no field. */
function stateAmong({ model }: Study, resource: Resource, others: Parameter[], record: Json | undefined) {
  const [state, another] = others.filter(({ required }) => required);
  const options = state?.item.enum;
  if (!options || another || others.some(({ name }) => model.fieldsOf(resource).has(name))) return undefined;
  const shown = [...factsOf(record).values()];
  const isShown = (option: Json) =>
    shown.includes(option) || (typeof record === 'string' && hasWord(record, asText(option)));
  // The options of an "answer" may be some of those by which a list filters.
  const isAmongStates = resource.list
    .flatMap((list) => model.op(list).parameters)
    .some(({ item }) => item.enum?.some(isShown) && options.every((each) => item.enum?.includes(each)));
  return state.sense === 'state' || options.some(isShown) || isAmongStates ? state : undefined;
}

/** A call that needs only a key is given one optional value, to see where that shows. */
function probeAmong({ model }: Study, resource: Resource, others: Parameter[], record: Json | undefined) {
  if (others.some(({ required }) => required)) return undefined;
  const [texts = [], flags = []] = ['text', 'flag'].map((kind) =>
    others.filter((each) => each.kind === kind && isSettable(each)),
  );
  const isShown = ({ name }: Parameter) => [...factsOf(record).keys()].some((where) => folded(where) === folded(name));
  return texts.find(({ name }) => model.fieldsOf(resource).has(name)) ?? texts[0] ?? flags.find(isShown);
}

/** Tries a refused call as a replacement or a move. It keeps the guess that works, and gives that trial. */
async function tryOtherEffects(
  { model }: Study,
  call: Call,
  fixture: Fixture,
  others: Parameter[],
  write: () => Promise<Trial>,
): Promise<Trial | undefined> {
  const op = model.op(call);
  const { create, parents } = fixture;
  // Of two texts, the first may have to be in the record. A second key may have to be one that is free.
  const [old, value] = others.filter(({ required, kind }) => required && kind === 'text');
  const [peer] = chosenBy(create) ? peersIn(op, call, fixture) : [];
  const texted = old && value ? markedFields(fixture).filter((name) => name !== chosenBy(create)) : [];
  const replace = (field: string) => () =>
    Object.assign(call, { effect: { does: 'replaces', old: old?.label, value: value?.label, field } });
  const guesses = [...texted.map(replace), ...(peer ? [() => aimAtNewKey(call, create, peer, [peer], 'moves')] : [])];
  const was = pick(call, ['effect', 'with', 'takes']);
  for (const guess of was.effect ? [] : guesses.slice(-3).toReversed()) {
    guess();
    const trial = await write();
    if (trial.kind === 'works') return trial;
    Object.assign(call, was);
  }
  // The parent that it names may be the one that the record is to go to.
  const namesParent = model
    .parentsOf(call)
    .some(([, each]) => [...parents.values()].some((own) => own.resource === each));
  if (op.guess || !namesParent) return undefined;
  op.guess = 'move';
  const trial = await write();
  if (trial.kind === 'works') return trial;
  op.guess = undefined;
  return undefined;
}

/** What seemed to add a record of its own is tried as a create. If it makes none that can be found, it is an action. */
async function confirmChild(study: Study, taker: Taker, parent: Fixture, first: Accepted): Promise<void> {
  const { model, prober } = study;
  const { op, parameter, strong } = taker;
  const isPlaced = await study.confirmCreator(op, { [parameter.label]: `$${parent.resource.name}` });
  if (!isPlaced && strong && !study.isSettled(op))
    model.keep(callOn(study, parent, op, parameter), parent.resource, 'actions');
  // The guard took the first call for a write to the parent, which the child that it made may keep from going.
  const child = study.made.get(op);
  const create = child?.create.find((call) => model.op(call) === op);
  if (!child?.delete.length || !create?.id || create.id_from || !prober.lives(parent)) return;
  const sources = Object.entries({ id: create.id, ...contextOf(model, create) });
  const handle = sources.map(([name, source]) => [name, readAt(study, source, first, create.marker) ?? null]);
  const under = { resource: listOf(parent.resource), id: prober.keyOf(parent) };
  await prober.guard.adopt(listOf(child), Object.fromEntries(handle), under);
}
