import { soundsLikeMove, soundsUndoing } from '../../../contract/draft/claims.js';
import type { Move } from '../../../contract/notation.js';
import { readPlace, readSetter, writeMoves } from '../../../contract/notation.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf, operationOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { compact, field, leavesOf, nodesOf } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { best } from '../../../core/lists.js';
import { isSame } from '../../../criteria/sameness.js';
import type { Reply } from '../../../mcp/reply.js';
import type { Change } from '../changes.js';
import { apply, changesOf, reach } from '../changes.js';
import { placeIn, under } from '../expectations.js';
import type { Prober } from '../prober.js';
import type { Fixture } from '../sketch.js';
import { isStateLike, noteAmount } from './effects.js';
import { glance } from './glance.js';
import { factsOf } from './sightings.js';
import type { Study } from './study.js';
import type { Transition } from './totals.js';
import { mineTotals, openAmountIn } from './totals.js';

const MOST = { states: 8, changes: 24 };

/**
 * Makes each change in each state that a record can reach, with a look before and after. That finds the field that
 * holds the state, the way to each state, a working call for the tools that need one, and the totals that hold.
 */
export async function exploreChanges(study: Study, resource: Resource): Promise<void> {
  const { model } = study;
  const view = model.closeUpOf(resource);
  const refused = [...study.refused.values()].filter((call) => model.placeOf(call)?.resource === resource);
  const blocked = [...study.blockedCreators].filter(([, call]) =>
    model.parentsOf(call).some(([, parent]) => parent === resource),
  );
  const hasChanges =
    resource.actions.length +
      refused.length +
      blocked.length +
      model.childrenOf(resource).filter((child) => !model.isPiece(child)).length >
    0;
  if (!view || model.stuck.has(resource) || !resource.create[0]?.id) return;
  const log: Transition[] = [];
  if (hasChanges) await walk(study, resource, refused, log);
  else {
    const fixture = study.script.record(resource);
    const record = (await study.prober?.reply(fixture.keyed)) && (await glance(study, fixture))?.record;
    if (record) log.push({ name: '', after: record });
  }
  mineTotals(study, resource, log);
  await study.prober?.tidy();
}

async function walk(study: Study, resource: Resource, refused: Call[], log: Transition[]): Promise<void> {
  const { model, script } = study;
  const prober = study.prober as Prober;
  const ways = new Map<string, Change[]>([['', []]]);
  const moves: Move[] = [];
  let [stateAt, start] = [undefined as string | undefined, ''];
  const stateOf = (record: Json) => asText(factsOf(record).get(stateAt ?? '') ?? false);
  const untried = () =>
    refused.filter((call) => study.refused.has(model.op(call))).map((call) => ({ call, name: nameOf(call) }));
  const unready: Change[] = [];
  for (const call of resource.actions.filter(({ name }) => name))
    if ((await prober.run(script.send(call, { on: script.make(resource, { fill: true }) }))).kind === 'refused')
      unready.push({ call, name: nameOf(call) });
  await prepareRefused(study, resource, [...untried(), ...unready]);
  for (const [state, way] of ways) {
    await unblockChildren(study, resource, way);
    const changes = [...changesOf(model, resource), ...untried()].slice(0, MOST.changes);
    let fixture: Fixture | undefined;
    let before: Json | undefined;
    for (let i = 0; i < changes.length; i++) {
      const change = changes[i] as Change;
      const isDelete = !change.child && model.placeOf(change.call)?.role === 'delete';
      if (
        !fixture ||
        (change.child && model.placeOf(change.call)?.role !== 'create' && !fixture.children.has(change.name))
      ) {
        fixture = reach(script, resource, way, changes.slice(i));
        for (const setUp of [
          fixture.keyed,
          ...[...fixture.children.values()].map(({ keyed }) => keyed),
          ...fixture.done.values(),
        ])
          await prober.run(setUp);
        before = (await glance(study, fixture))?.record;
        if (before !== undefined) log.push({ name: '', after: before });
      }
      if (before === undefined || prober.guard.writes.halt) break;
      const write = apply(script, fixture, change);
      const trial = await prober.run(write);
      if (trial.kind === 'refused') {
        changes.splice(i + 1, 0, ...settlements(study, resource, change, before, changes));
        continue;
      }
      const after = trial.kind === 'works' && !isDelete ? (await glance(study, fixture))?.record : undefined;
      if (trial.kind === 'works' && after === undefined && resource.actions.includes(change.call))
        change.call.promises = { hides: true, ...change.call.promises };
      if (trial.kind === 'works' && study.refused.delete(model.op(change.call))) {
        if (way.length > 0)
          change.call.after = [
            ...new Set([
              ...way.flatMap(({ call, name }) => [...(call.after ?? []), name]),
              ...(change.call.after ?? []),
            ]),
          ];
        model.keep(change.call, resource, model.placeOf(change.call)?.role ?? 'actions');
      }
      if (after !== undefined) {
        log.push({ name: change.name, before, after, isUpdate: resource.update.includes(change.call) });
        if (model.placeOf(change.call)?.role === (change.child ? 'create' : 'actions'))
          noteAmount(change.call, write.values ?? new Map(), before, after, change.child && resource.name);
        if (trial.kind === 'works' && !change.child && !resource.update.includes(change.call))
          noteEffect(study, change.call, trial.reply, before, after);
        if (stateAt === undefined && !resource.update.includes(change.call)) {
          stateAt = stateField(study, resource, before, after);
          start = stateOf(log[0]?.after ?? before);
        }
      }
      const to = after === undefined || stateAt === undefined ? state : stateOf(after);
      const from = stateAt === undefined ? state : stateOf(before);
      if (trial.kind === 'works') moves.push({ call: change.name, from: state, to: to === from ? state : to });
      if (
        to !== from &&
        to !== start &&
        !ways.has(to) &&
        ways.size < MOST.states &&
        !resource.update.includes(change.call)
      )
        ways.set(to, [...way, change]);
      if (after !== undefined) changes.splice(i + 1, 0, ...settlements(study, resource, change, after, changes));
      before = after;
      if (after === undefined || to !== from) fixture = undefined;
    }
    await prober.tidy();
  }
  // A variant that leads nowhere new is no part of the contract.
  const isIdle = (call: Call) =>
    call.name?.endsWith(IN_FULL) && !moves.some((move) => move.call === call.name && move.to !== move.from);
  for (const owner of [resource, ...model.childrenOf(resource)])
    for (const role of ['actions', 'create'] as const) owner[role] = owner[role].filter((call) => !isIdle(call));
  if (stateAt === undefined) return;
  const named = (state: string) => (state === '' ? start : state);
  const kept = moves
    .filter(({ call }) => model.named(call, resource))
    .map(({ call, from, to }) => ({ call, from: named(from), to: named(to) }));
  resource.states = { field: stateAt, start, ...writeMoves(kept) };
  resource.guessed = [...(resource.guessed ?? []), 'states'];
}

/** An effect is owed when it has been seen, when the call's own reply shows it, or when the call is named for a move. */
function noteEffect({ model }: Study, call: Call, reply: Reply, before: Json, after: Json): void {
  const { resource } = model.placeOf(call) as { resource: Resource };
  const was = factsOf(before);
  const shown = nodesOf(reply.response).filter(
    ({ path, value }) => isStateLike(value) && typeof before !== 'string' && isStateLike(was.get(String(path.at(-1)))),
  );
  const isClaimed =
    shown.some(
      ({ path, value }) => was.get(String(path.at(-1))) !== value && !/^(ok|success\w*)$/.test(asText(value)),
    ) && leavesOf(reply.response).includes(field(before, resource.key ?? '') ?? '');
  const hasState = [...was].some(
    ([where, value]) => isStateLike(value) && !placeIn(model.closeUpOf(resource) as Call, where),
  );
  const hasChanged = !isSame(before, after, resource.volatile ?? []);
  if (hasChanged || isClaimed || (hasState && soundsLikeMove(model.op(call))))
    call.promises = { has_effect: true, ...call.promises };
  // What takes something back has nothing to do on a new record.
  else if (soundsUndoing(model.op(call)) && !call.promises) call.promises = { has_effect: false };
  if (hasChanged && call.promises?.has_effect === false) call.promises.has_effect = true;
}

/** The short word that a call has changed, and that is no field which we set. A word is preferred to a boolean. */
function stateField({ model }: Study, resource: Resource, before: Json, after: Json): string | undefined {
  const view = model.closeUpOf(resource);
  const ours = (view?.shows ?? [])
    .map(readPlace)
    .filter(({ field }) => model.fieldsOf(resource).get(field)?.kind !== 'flag')
    .map(({ where }) => where);
  const was = factsOf(before);
  // A flag may be left out until it is set.
  const changed = [...factsOf(after)].filter(([where, now]) => {
    const old = was.get(where) ?? (now === true ? false : undefined);
    return !ours.includes(where) && !where.includes('[') && isStateLike(old) && isStateLike(now) && now !== old;
  });
  return best(changed, ([, now]) => (typeof now === 'string' ? 2 : 1))?.[0];
}

const IN_FULL = ' in full';

/** A call with one amount, once more with all that the record has open. That is how an invoice gets paid. */
function settlements(
  { model }: Study,
  resource: Resource,
  { call, child }: Change,
  record: Json,
  known: readonly Change[],
): Change[] {
  const view = model.closeUpOf(resource);
  const place = model.placeOf(call);
  const [amount, other] = model
    .op(call)
    .parameters.filter(
      ({ kind, required, label }) => kind === 'number' && required && label !== call.key && !call.with?.[label],
    );
  const name = `${nameOf(call)}${IN_FULL}`;
  const isNew = !call.name && !model.named(name, resource) && !known.some((change) => change.name === name);
  const where = openAmountIn(record);
  if (
    !amount ||
    other ||
    !isNew ||
    !where ||
    !view?.key ||
    !view.at ||
    !place ||
    (place.role !== 'actions' && place.role !== 'create') ||
    model.standings.get(operationOf(call))?.kind !== 'works'
  )
    return [];
  const sets = call.sets?.filter((setter) => readSetter(setter).parameter !== amount.label);
  const variant = compact({
    ...call,
    name,
    sets,
    effect: undefined,
    takes: { ...call.takes, [amount.label]: { from: nameOf(view), at: under(view.at, where) } },
  });
  model.keep(variant, place.resource, place.role);
  return [{ call: variant, name, child }];
}

/** A call that a new record refuses may need a child first, as an invoice needs a line before it is sent. */
async function prepareRefused(study: Study, resource: Resource, refused: readonly Change[]): Promise<void> {
  const { model, script } = study;
  const makers = model
    .childrenOf(resource)
    .flatMap(({ create }) => create)
    .slice(0, 3);
  for (const { call } of refused) {
    for (const maker of makers) {
      const earlier = call.after;
      call.after = [...(earlier ?? []), nameOf(maker)];
      if (
        (await study.prober?.run(script.send(call, { on: script.make(resource, { fill: true }) })))?.kind === 'works'
      ) {
        if (study.refused.delete(model.op(call))) model.keep(call, resource, model.placeOf(call)?.role ?? 'actions');
        break;
      }
      call.after = earlier;
    }
  }
}

/** A create that a new parent refuses may work under one in this state, as a payment does once an invoice is sent. */
async function unblockChildren(study: Study, resource: Resource, way: readonly Change[]): Promise<void> {
  const after = [...new Set(way.flatMap(({ call, name }) => [...(call.after ?? []), name]))];
  for (const [op, call] of way.length > 0 ? [...study.blockedCreators] : []) {
    if (
      study.model.parentsOf(call).some(([, parent]) => parent === resource) &&
      (await study.confirmCreator(op, call.with, after))
    )
      study.blockedCreators.delete(op);
  }
}
