import { claimsOf } from '../../contract/draft/claims.js';
import { asksForOne, barredBy, outlivedBy, saysItClears, sparesNone } from '../../contract/draft/descriptions.js';
import { finalStates, readStates, type Spellings, uncountedStates, unlistedMoves } from '../../contract/draft/moves.js';
import { claimsOfMethod } from '../../contract/draft/routes.js';
import { quoteOf } from '../../contract/draft/sentences.js';
import { readMoves, startOf, stateFieldOf } from '../../contract/notation.js';
import type { Operation } from '../../contract/operations.js';
import { type Call, callsOf, createOf, nameOf, type Resource, ROLES, unlessEmpty } from '../../contract/types.js';
import { compact } from '../../core/json.js';
import { uniqueBy } from '../../core/lists.js';
import { folded, words } from '../../core/text.js';
import type { Model } from './model.js';
import { type Change, callsOn, changesOf, movesState, stateNames, targetOf } from './scripts/changes.js';

/** The promises that a call makes about another kind of record, each with the way to find its words. */
type Readers = Record<string, (op: Operation, noun: string) => string | undefined>;
const OF_DELETES: Readers = { 'leaves no': sparesNone, keeps: outlivedBy };
const OF_ACTIONS: Readers = { 'refused without': asksForOne };

/** Adds to each call what its description promises. How the server behaved adds nothing, but can show a misreading. */
export function addClaims(model: Model): void {
  for (const resource of model.resources.values()) {
    const fields = [...model.fieldsOf(resource).values()];
    for (const role of ROLES)
      for (const call of resource[role]) {
        const { hides, ...claims } = claimsOf(model.op(call), role, fields);
        const hidden = model.hiding.has(call) ? undefined : hides;
        promise(call, { ...claims, hides: hidden, ...claimsOfMethod(model.op(call), role) });
      }
    const { actions, delete: deletes } = resource;
    for (const child of model.childrenOf(resource)) {
      const own = callsOf(child).map((call) => model.op(call));
      const nouns = own.filter(({ noun }) => noun !== model.op(createOf(resource)).noun).map(({ title }) => title);
      addOnOthers(model, deletes, OF_DELETES, child.name, nouns);
      addOnOthers(model, actions, OF_ACTIONS, child.name, nouns);
    }
    for (const call of actions) {
      const first = model.named(call.after?.at(-1) ?? '', resource);
      for (const { name, label } of first && movesState(resource, nameOf(first)) ? model.op(first).parameters : [])
        if (label !== first?.key) promise(call, { [`clears ${name}`]: saysItClears(model.op(call), name) });
    }
    for (const part of actions.filter((each) => model.op(each).guess === 'create')) {
      const others = actions.filter((each) => each !== part);
      addOnOthers(model, others, OF_ACTIONS, model.op(part).title);
    }
    for (const { holder, of } of [...model.links.values()].flat())
      if (of === resource) addOnOthers(model, deletes, OF_DELETES, holder.name);
    for (const [name, { kind, label }] of model.fieldsOf(resource))
      for (const call of kind === 'flag' ? callsOn(model, resource) : [])
        if (!model.parameter(call, label)) promise(call, { [`barred by ${name}`]: barredBy(model.op(call), name) });
    if (!resource.states) continue;
    addRefusals(model, resource);
    const lists = resource.list
      .filter((list) => !model.op(list).parameters.some(({ kind }) => kind === 'flag'))
      .map((list): [Call, string[]] => [list, []]);
    for (const [view, numbers] of [...(model.tallies.get(resource) ?? []), ...lists]) {
      const states = uncountedStates(model.op(view), spellingsOf(model, resource), startOf(resource), numbers);
      promise(view, Object.fromEntries([...states].map(([state, words]) => [`leaves out ${state}`, words])));
    }
  }
}

/** `nouns` are other words for the records called `name`. */
function addOnOthers(model: Model, calls: readonly Call[], readers: Readers, name: string, nouns: string[] = []): void {
  for (const call of calls)
    for (const [kind, read] of Object.entries(readers))
      promise(call, { [`${kind} ${name}`]: [name, ...nouns].map((noun) => read(model.op(call), noun)).find(Boolean) });
}

function addRefusals(model: Model, resource: Resource): void {
  const moves = readMoves(resource.states);
  const spellings = spellingsOf(model, resource);
  const changes = changesOf(model, resource);
  const aimOf = ({ call, name }: Change) =>
    targetOf(resource, name) ??
    [...spellings.keys()].find((state) => folded(name).endsWith(folded(`to ${state}`)) && call.name);
  const finals = new Map(
    changes.flatMap((change) =>
      finalStates(model.op(change.call), spellings, aimOf(change), change.call.name !== undefined),
    ),
  );
  const isAccepted = (name: string, state: string) => moves.some(({ call, from }) => call === name && from === state);
  const optionsOf = (call: Call) => changes.filter((each) => each.call.tool === call.tool && isOption(each.call));
  const unlisted = (change: Change) => unlistedMoves(model.op(change.call), spellings, aimOf(change) ?? '');
  for (const change of changes.filter(({ call }) => !call.name || isOption(call))) {
    const { call, name, child } = change;
    const [op, target] = [model.op(call), aimOf(change)];
    // The states that a child's description names may be its own.
    const isOwn = (state: string) => readMoves(child?.states).some(({ from, to }) => from === state || to === state);
    const { refused, allowed } = readStates(
      op,
      new Map([...spellings].filter(([state]) => !isOwn(state))),
      target,
      isOption(call),
      resource.name,
    );
    // Words by which a call could never work have been misread.
    if (!isOption(call) && [...spellings.keys()].every((state) => refused.has(state) || !isAccepted(name, state)))
      refused.clear();
    if (isOption(call) && target) {
      const { states, isWhole } = unlisted(change);
      // Arrows may only show the usual order. They are the rule on a server that keeps to nearly all of them.
      const strays = optionsOf(call).flatMap((each) =>
        unlisted(each).states.filter((state) => isAccepted(each.name, state)),
      );
      for (const state of isWhole || strays.length <= 1 ? states : [])
        refused.set(state, quoteOf(op.tool.description ?? ''));
    }
    for (const [state, words] of target ? finals : [])
      if (state !== target && !allowed.has(state)) refused.set(state, refused.get(state) ?? words);
    const reached = [...refused].filter(
      ([state]) => state === resource.states?.start || moves.some(({ to }) => to === state),
    );
    promise(call, Object.fromEntries(reached.map(([state, words]) => [`refused when ${state}`, words])));
  }
}

const isOption = ({ name, takes }: Call) => name !== undefined && takes === undefined;

/** A state that is true or false goes by the name of its field, as in "an open poll". */
function spellingsOf(model: Model, resource: Resource): Spellings {
  const reached = [startOf(resource), ...readMoves(resource.states).map(({ to }) => to)];
  const flag = words(stateFieldOf(resource)).at(-1) ?? '';
  const all = uniqueBy([...reached, ...stateNames(model, resource)], folded);
  return new Map(all.map((state) => [state, state === 'true' ? flag : state === 'false' ? `un${flag}` : state]));
}

function promise(call: Call, claims: Record<string, string | boolean | undefined>): void {
  const made = unlessEmpty(compact(claims)) as Call['promises'];
  if (made) call.promises = { ...made, ...call.promises };
}
