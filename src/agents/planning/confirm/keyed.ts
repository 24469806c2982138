import { gateOf } from '../../../contract/draft/parameters.js';
import { markIn } from '../../../contract/draft/values.js';
import { lastName } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Role } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { compact, deepEqual, field, leavesOf } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { uniqueBy } from '../../../core/lists.js';
import { escapeRegExp, folded } from '../../../core/text.js';
import { isSame } from '../../../criteria/sameness.js';
import type { Reply } from '../../../mcp/reply.js';
import { under } from '../expectations.js';
import { chosenBy, listOf } from '../model.js';
import { isFree, isLicensed, maySwitch } from '../permissions.js';
import type { Prober } from '../prober.js';
import type { Fixture, Sketch } from '../sketch.js';
import { attempt, noteFailure } from './attempt.js';
import { isAbout, isSettable } from './creators.js';
import { canTake, isUnrepeatable } from './keys.js';
import { factsOf, locate, recognises, sight } from './sightings.js';
import type { Study } from './study.js';
import { keyShaped } from './study.js';
import { inherit } from './views.js';

export interface Glance {
  reply: Reply;
  record: Json;
}

/** A record as its closest view shows it: `undefined` if it shows none. */
export async function glance(
  study: Study,
  fixture: Fixture,
  view = study.model.closeUpOf(fixture.resource) ?? study.model.viewsOf(fixture.resource)[0],
): Promise<Glance | undefined> {
  const asked = view && study.script.send(view, { on: fixture });
  const reply = asked && (await study.prober?.reply(asked));
  if (!view || !asked || !reply) return undefined;
  const record = view.at ? locate(study, view, reply, fixture) : reply.text;
  // A text that a call has just changed is no longer the one that the record was known by.
  const isThere = view.key
    ? !isBlank(reply.response)
    : view.at !== undefined || recognises(study, reply, fixture, asked);
  return isThere && record !== undefined && record !== null ? { reply, record } : undefined;
}

const isBlank = (value: Json) => leavesOf(value).every((leaf) => !leaf || leaf === true || typeof leaf === 'object');

/** The operations that may be given a record's key, each with the parameter for it. */
export function takersFor(study: Study, fixture: Fixture) {
  const { model } = study;
  const { resource } = fixture;
  const creator = model.op(fixture.made.call as Call);
  const key = study.prober?.filled(`\${${fixture.variable}}`) as string | number;
  const isOwnName = ({ name }: Parameter) => study.keyNames.get(name)?.has(resource);
  const all = resource.create.flatMap((call) => study.takersOf(model.op(call)));
  const takers = all.filter(({ op, parameter, strong }) => {
    if (study.isSettled(op) || op === creator || study.waits(op) || !canTake(parameter, key)) return false;
    if (
      ['create', 'put', 'append', 'list', 'search'].includes(op.guess ?? '') &&
      study.statedOf(op)?.role !== 'actions'
    )
      return false;
    const known = study.resourceOf(op, parameter);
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
  const order = ({ op }: (typeof takers)[number]) =>
    isFree(op, model.permissions) || op.sounds === 'reads'
      ? 0
      : op.guess === 'delete'
        ? 1
        : op.guess === 'update'
          ? 2
          : 3;
  return uniqueBy(first, ({ op }) => op)
    .sort((a, b) => order(a) - order(b))
    .map((taker) => ({ ...taker, strong: taker.strong || study.resourceOf(taker.op, taker.parameter) === resource }));
}

export type Taker = ReturnType<typeof takersFor>[number];

/** A further reader of a record. One that shows nothing of ours is kept only if words say whose key it takes. */
export async function confirmReader(study: Study, { op, parameter, strong }: Taker, fixture: Fixture): Promise<void> {
  const { model, script } = study;
  const view = model.place(inherit(study, study.callFor(op, parameter), fixture), fixture.resource, 'read');
  let asked: Sketch | undefined;
  const write = () => {
    asked = script.send(view, { on: fixture });
    return asked;
  };
  const trial = strong ? await attempt(study, view, write) : await (study.prober as Prober).run(write());
  const isShown = trial.kind === 'works' && recognises(study, trial.reply, fixture, asked as Sketch);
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
  const { model, script } = study;
  const prober = study.prober as Prober;
  const { op, parameter, strong } = taker;
  const { resource } = fixture;
  const isDelete = op.guess === 'delete' && isAbout(study, op, model.op(fixture.made.call as Call));
  const call = model.place(
    inherit(study, study.callFor(op, parameter), fixture),
    resource,
    isDelete ? 'delete' : 'actions',
  );
  const before = await glance(study, fixture);
  const others = op.parameters.filter(
    (each) => each !== parameter && each.given === undefined && field(call.with, each.label) === undefined,
  );
  draftEffect(study, call, others, fixture, before?.record);
  const probe =
    others.some(({ required }) => required) || op.guess === 'delete'
      ? undefined
      : others.find((each) => each.kind === 'text' && isSettable(each));
  let sent: Sketch | undefined;
  const write = () => {
    sent = script.send(call, { on: fixture, fill: probe && [probe.label] });
    return sent;
  };
  let trial = strong ? await attempt(study, call, write) : await prober.run(write());
  const [old, value] = others.filter(({ required, kind }) => required && kind === 'text');
  if (trial.kind === 'refused' && !call.effect && old && value) {
    call.effect = { does: 'replaces', old: old.label, value: value.label, field: longestField(fixture) };
    const again = await prober.run(write());
    if (again.kind === 'works') trial = again;
    else call.effect = undefined;
  }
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
      noteFailure(study, call, {
        kind: 'refused',
        message: `nothing was deleted without ${gate.name}`,
        internal: false,
      });
      return undefined;
    }
    call.with = { ...call.with, [gate.label]: true };
    await prober.run(write());
    after = await glance(study, fixture);
  }
  const values = sent?.values ?? new Map<string, Json>();
  const role = await roleByEffect(study, call, fixture, {
    before: before?.record,
    after: after?.record,
    values,
    isDelete,
    strong,
    reply: trial.reply,
  });
  if (role === undefined || role === 'child') return role;
  model.keep(call, resource, role);
  study.noteKeyName(parameter, resource);
  if (role === 'read') sight(study, call, trial.reply, fixture);
  return role;
}

const longestField = ({ fields, made }: Fixture) => {
  const texts = [...fields].filter(([, { value }]) => typeof value === 'string' && markIn(value)).map(([name]) => name);
  return texts.find((name) => name !== lastName(made.call?.marker ?? '')) ?? texts[0];
};

/** What an operation's parameters suggest that it does, and the values that it needs from the record itself. */
function draftEffect(study: Study, call: Call, others: Parameter[], fixture: Fixture, record: Json | undefined): void {
  const op = study.model.op(call);
  const create = fixture.made.call as Call;
  const texts = others.filter(({ kind, required, needed }) => kind === 'text' && (required || needed));
  const old = texts.find(({ sense }) => sense === 'old');
  const value = texts.find((each) => each !== old);
  if (old && value)
    call.effect = { does: 'replaces', old: old.label, value: value.label, field: longestField(fixture) };
  const chosen = chosenBy(create);
  const refs = op.parameters.filter(({ label }) => field(call.with, label) === `$${fixture.resource.name}`);
  const [target] = chosen && (op.guess === 'move' || op.guess === 'copy') ? [...refs, ...texts] : [];
  if (target && chosen) {
    call.effect = { does: op.guess === 'move' ? 'moves' : 'copies', value: target.label };
    const fresh = field(create.with, chosen) ?? '$new';
    // A move that asks for both keys twice wants them confirmed.
    const repeats = refs.slice(1).map(({ label }, i) => [label, i === 0 ? '$key' : fresh]);
    call.with = { ...call.with, [target.label]: fresh, ...Object.fromEntries(repeats) };
    if (create.takes?.[chosen]) call.takes = { ...call.takes, [target.label]: create.takes[chosen] };
  }
  const view = study.model.closeUpOf(fixture.resource);
  for (const { label, name } of others.filter(({ sense, required }) => sense === 'revision' && required)) {
    const [where] =
      [...factsOf(record ?? null)].find(([own]) => own !== '' && folded(name).endsWith(folded(lastName(own)))) ?? [];
    const at =
      where &&
      (view?.at
        ? under(view.at, where)
        : `/${escapeRegExp(where)}\\W{1,4}(\\w+)/${study.model.parameter(call, label)?.kind === 'number' ? ' as number' : ''}`);
    if (view?.key && at) call.takes = { ...call.takes, [label]: { from: nameOf(view), at } };
  }
}

interface Outcome {
  before?: Json;
  after?: Json;
  values: ReadonlyMap<string, Json>;
  isDelete: boolean;
  strong: boolean;
  reply: Reply;
}

async function roleByEffect(
  study: Study,
  call: Call,
  fixture: Fixture,
  { before, after, values, isDelete, strong, reply }: Outcome,
): Promise<Role | 'child' | undefined> {
  const { model } = study;
  const prober = study.prober as Prober;
  const op = model.op(call);
  const stated = study.statedOf(op)?.role;
  const written = op.parameters.filter(
    ({ label }) => label !== call.key && !call.with?.[label] && label !== call.effect?.old && markIn(values.get(label)),
  );
  const holds = (record: Json | undefined, value: Json | undefined) =>
    asText(record ?? '').includes(prober.filled(markIn(value) ?? '\0'));
  const isGone = before !== undefined && after === undefined;
  const hasChanged =
    before !== undefined && after !== undefined && !isSame(before, after, fixture.resource.volatile ?? []);
  const [first] = written;
  if (isGone && first && !call.effect && chosenBy(fixture.made.call as Call) && first.required) {
    call.effect = { does: 'moves', value: first.label };
    call.with = {
      ...call.with,
      [first.label]: field(fixture.made.call?.with, chosenBy(fixture.made.call as Call) ?? '') ?? '$new',
    };
  }
  if (call.effect?.does === 'moves' || call.effect?.does === 'copies')
    await prober.guard.adopt(listOf(fixture.resource), prober.filled(values.get(call.effect.value) ?? null));
  if (call.effect?.does === 'replaces')
    call.effect.field =
      [...fixture.fields].find(([, { value }]) => holds(before, value) && !holds(after, value))?.[0] ??
      call.effect.field;
  if (call.effect) return 'actions';
  if (isDelete && hasChanged && after !== undefined) call.promises = { hides: false };
  const isMeant =
    op.guess === undefined &&
    op.tool.annotations?.destructiveHint === true &&
    op.parameters.every(({ required, label }) => !required || label === call.key || call.with?.[label]) &&
    op.parameters.length - Object.keys(call.with ?? {}).length <= 2;
  // A list may only hide what an action has put away, so there the words must agree.
  const isSurelyGone =
    isGone &&
    !first &&
    (model.closeUpOf(fixture.resource)?.key !== undefined || op.guess === undefined || op.guess === 'delete');
  if (isGone && !isSurelyGone && !isDelete) call.promises = { hides: true, ...call.promises };
  if (stated) return stated;
  if (isDelete || isSurelyGone || (isMeant && strong && !hasChanged && fixture.resource.delete.length === 0))
    return 'delete';
  const isReplaced = [...fixture.fields.values()].some(({ value }) => holds(before, value) && !holds(after, value));
  const fields = model.fieldsOf(fixture.resource);
  const shares = op.parameters.some(
    ({ name, label, required }) =>
      label !== call.key && fields.has(name) && (!required || op.guess !== undefined || op.parameters.length > 2),
  );
  if (
    op.guess === 'update' ||
    (op.guess === undefined && first && (isReplaced || (!first.required && holds(after, values.get(first.label))))) ||
    (op.guess === undefined && strong && shares)
  )
    return strong || hasChanged || isGone ? 'update' : undefined;
  if (op.guess === undefined && first?.required && (hasChanged || strong) && !isStateChange(before, after))
    return 'child';
  if (hasChanged) noteAmount(call, values, before, after);
  if (hasChanged || isGone) return 'actions';
  const isEcho = [...fixture.fields.values()].some(
    ({ value }) => holds(reply.text, value) && !holds(prober.filled(values.get(call.key ?? '') ?? ''), value),
  );
  if (
    op.guess === undefined &&
    op.sounds !== 'writes' &&
    isEcho &&
    op.parameters.length === 1 &&
    deepEqual(reply.response, before ?? null)
  )
    return 'read';
  return strong || isEcho ? 'actions' : undefined;
}

/** Whether one short word of a record has become another, as when an order is shipped with a tracking number. */
function isStateChange(before: Json | undefined, after: Json | undefined): boolean {
  const now = factsOf(after ?? null);
  return [...factsOf(before ?? null)].some(
    ([where, was]) => isStateLike(was) && isStateLike(now.get(where)) && now.get(where) !== was,
  );
}

export const isStateLike = (value: Json | undefined) =>
  typeof value === 'boolean' || (typeof value === 'string' && /^\p{L}[\p{L}_ -]{0,24}$/u.test(value));

/** A number of the record that has moved by just the amount that the call sent. */
export function noteAmount(
  call: Call,
  values: ReadonlyMap<string, Json>,
  before: Json | undefined,
  after: Json | undefined,
  of?: string,
): void {
  const now = factsOf(after ?? null);
  for (const [where, was] of typeof before === 'string' ? [] : factsOf(before ?? null)) {
    const change = Number(now.get(where)) - Number(was);
    const [label] =
      [...values].find(([own, value]) => own !== call.key && typeof was === 'number' && value === Math.abs(change)) ??
      [];
    const value = label ?? (typeof was === 'number' && change === -1 && of ? '1' : undefined);
    const effect =
      value && change !== 0 && !where.includes('[')
        ? compact({ does: change > 0 ? ('adds' as const) : ('subtracts' as const), value, field: where, of })
        : undefined;
    // What is paid goes up as what is due goes down, and only the second can run out.
    if (effect && (!call.effect || (call.effect.does === 'adds' && change < 0))) call.effect = effect;
  }
}
