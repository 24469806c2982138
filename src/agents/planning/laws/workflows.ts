import { mayMove, soundsUndoing } from '../../../contract/draft/claims.js';
import { isPlace } from '../../../contract/draft/leads.js';
import { markIn } from '../../../contract/draft/values.js';
import { aboutRecord, lastName, readMoves } from '../../../contract/notation.js';
import type { Operation } from '../../../contract/operations.js';
import { batchOf } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { groupBy } from '../../../core/lists.js';
import { words } from '../../../core/text.js';
import type { Change } from '../changes.js';
import { apply, changesOf, isMove, reach, targetOf, waysOf } from '../changes.js';
import { absence, inPattern, numberIn, pathTo, snapshot, stateIn } from '../expectations.js';
import { watch } from '../gauges.js';
import type { Model } from '../model.js';
import { quantitiesOf } from '../quantities.js';
import type { Script } from '../script.js';
import type { Fixture, Sketch } from '../sketch.js';
import { LENIENT, REFUSED } from '../sketch.js';
import type { Law } from './law.js';
import { promised, readBack } from './law.js';

/** In each state, a call that is accepted has a lasting effect, one that is refused has none, and totals match their parts. */
export const workflows: Law = {
  phase: 'Workflows',
  wordings: {
    effect: {
      fault: '{tool} reports success and has no lasting effect',
      because: 'a call that reports success has an effect',
      rank: 'basic',
    },
    'forbidden-move': {
      fault: '{tool} is accepted[ on a record that is {subject}| in states that forbid it]',
      because: "the contract's states do not allow it",
      wholesale: true,
    },
    move: {
      fault: '{tool} does not make its move[ from {subject}|]',
      because: "the contract's states allow it",
      wholesale: true,
    },
    'needs-child': {
      fault: '{tool} is accepted on a record with no {subject}',
      because: 'its description asks for one',
    },
    mirror: {
      fault: '{tool} disagrees with the reader of one record',
      because: 'what is written reads back, everywhere',
      rank: 'broad',
    },
    repeated: {
      fault: '{tool} counts twice when it is repeated',
      because: 'a move that has been made has nothing left to do',
    },
    total: {
      fault: '{tool} leaves {subject} wrong',
      because: 'a total matches its parts after each change',
      rank: 'basic',
    },
  },
  ofResource(resource, scenario, model) {
    const view = model.closeUpOf(resource);
    const changes = changesOf(model, resource).filter(
      ({ child }) => !child || !model.isPiece(child) || resource.states || resource.always,
    );
    if (!view || !(resource.states || resource.always || resource.actions.length > 0)) return;
    if (resource.always) {
      scenario('adds up when it is new', 'standard', (script) => {
        const fixture = script.record(resource);
        always(script, fixture, fixture.made);
      });
    }
    const moves = readMoves(resource.states);
    const ways = resource.states ? waysOf(model, resource) : new Map([['', []]]);
    for (const [state, way] of ways) {
      const moveOf = ({ name }: Change) => moves.find(({ call, from }) => call === name && from === state);
      const isQuiet = (change: Change) => resource.states && !moveOf(change) && !rule(resource, change, state);
      const where = state && ` when ${state}`;
      // Where the records stay, they are used sparingly: all that is to be refused can be tried on one.
      const taken = way.flatMap(({ call }) => call.after ?? []);
      const needsMore = ({ call }: Change) =>
        call.after?.some((name) => !isMove(resource, name) && !taken.includes(name));
      const isShared = (change: Change) =>
        !needsMore(change) &&
        (isQuiet(change) || (!model.permissions.disposable && rule(resource, change, state)?.refused));
      for (const change of changes.filter(
        (each) => !isShared(each) && !isQuiet(each) && isWorthIt(model, resource, each, state, way),
      ))
        scenario(`${change.name}${where}`, 'standard', (script) =>
          make(script, reach(script, resource, way, [change]), change, state, moveOf(change)?.to),
        );
      // One that is wrongly accepted spoils the record for those after it.
      for (const some of groupBy(changes.filter(isShared), (change) => moveOf(change)?.call).values())
        scenario(`refusals${where}`, 'standard', (script) => {
          const fixture = reach(script, resource, way, some);
          for (const change of some) make(script, fixture, change, state, undefined);
          for (const sketch of script.sketches.filter(({ law }) => law))
            sketch.concern = `${resource.name} refusals${where} ${some[0].name}`;
        });
    }
    for (const call of resource.actions) {
      if (call.undoes)
        scenario(`${nameOf(call)} takes back`, 'standard', (script) => takesBack(script, resource, call));
      for (const { name } of model
        .childrenOf(resource)
        .filter((child) => call.promises?.[`refused without ${child.name}`]))
        scenario(`${nameOf(call)} with no ${name}`, 'standard', (script) => {
          const owed = promised(call, `refused without ${name}`, true, [REFUSED], '');
          const bare = model.place({ ...call, after: undefined }, resource, 'actions');
          const items = model.op(resource.create[0] as Call).parameters.filter(batchOf);
          if (items.some(({ required }) => required)) return;
          const on = script.make(resource, { fill: 'plain' });
          // A create may take the first children itself.
          for (const item of items) delete on.made.parameters[String(item.path[0])];
          script.send(
            bare,
            { on },
            { law: 'needs-child', subject: name, name: `refuses a ${resource.name} with no ${name}`, ...owed },
          );
        });
    }
  },
};

function takesBack(script: Script, resource: Resource, call: Call): void {
  const fixture = script.make(resource, { fill: 'plain' });
  const before = snapshot(script, fixture, { needs: script.prepare({ ...call, after: [call.undoes ?? ''] }, fixture) });
  const write = script.send(
    call,
    { on: fixture },
    { ...LENIENT, name: `copes with a ${resource.name} after ${call.undoes}` },
  );
  const test = { law: 'effect', subject: '', name: 'shows a change', checks: write, if_accepted: write };
  if (before) script.send(before.view, { on: fixture }, { ...test, pass_criteria: [before.differs] });
}

/** What the other laws show of a new record's updates, deletes and children need not be shown again. */
function isWorthIt(model: Model, resource: Resource, change: Change, state: string, way: readonly Change[]): boolean {
  const isAction = resource.actions.includes(change.call);
  const isDelete = resource.delete.includes(change.call);
  if (rule(resource, change, state)) return true;
  if (isAction) return !change.call.name || way.length === 0 || model.isCheap(resource);
  return !isDelete && (resource.always !== undefined || (way.length > 0 && !change.child));
}

/** Why a change must be refused in a state, or must be accepted: the contract's states, or its own description. */
function rule(
  resource: Resource,
  { call, name }: Change,
  state: string,
): { refused: boolean; because: string } | undefined {
  const word = call.promises?.[`refused when ${state}`];
  if (word)
    return {
      refused: true,
      because:
        typeof word === 'string'
          ? `its description says: "${word}"`
          : `the contract says that it is refused when ${state}`,
    };
  if (word === false || resource.guessed?.includes('states') || !resource.states?.[name]) return undefined;
  const refused = !readMoves(resource.states).some(({ call: own, from }) => own === name && from === state);
  return { refused, because: `the contract's states say: ${name}: ${[resource.states[name]].flat().join('; ')}` };
}

function make(script: Script, fixture: Fixture, change: Change, state: string, to: string | undefined): void {
  script.premise = undefined;
  const { model } = script;
  const { resource } = fixture;
  const { call } = change;
  const owed = rule(resource, change, state);
  const name = state ? `the ${resource.name} when it is ${state}` : `the ${resource.name}`;
  if (owed?.refused) {
    apply(script, fixture, change, {
      law: 'forbidden-move',
      subject: state,
      name: `refuses ${name}`,
      mode: 'negative',
      pass_criteria: [REFUSED],
      because: owed.because,
    });
    return;
  }
  const before = snapshot(script, fixture, { needs: [...fixture.done.values()] });
  if (!before) return;
  const needs = [...fixture.children.values()].map(({ keyed }) => keyed);
  const isRepeat =
    to === state &&
    targetOf(resource, change.name) === state &&
    quantitiesOf(model, call).length === 0 &&
    !change.child &&
    !resource.update.includes(call);
  const numbers = watch(script, isRepeat ? numbersAround(script, fixture) : []);
  const echo = change.child || (to === undefined && resource.states) ? undefined : model.echoes.get(call);
  const said = echo && before.view.at && script.variable('SAID');
  const write = apply(script, fixture, change, {
    ...(owed ? { name: `accepts ${name}`, because: owed.because } : { ...LENIENT, name: `copes with ${name}` }),
    needs: [...needs, ...numbers.taken],
    store: said ? { [said]: echo.at } : undefined,
  });
  numbers.look(
    write,
    () => '',
    (pass_criteria) => ({ law: 'repeated', pass_criteria }),
  );
  const look = (test: Partial<Sketch>) =>
    script.send(before.view, { on: fixture }, { subject: '', checks: write, ...test });
  if (to === undefined && !owed) before.keptBy(write);
  if (resource.delete.includes(call) || (to === undefined && resource.states)) return;
  script.premise = write;
  const hidden = call.promises?.hides === true && !change.child && absence(before.view, fixture);
  if (hidden)
    look({ law: 'effect', name: 'no longer shows it', mode: 'edge_case', pass_criteria: [`${REFUSED} or ${hidden}`] });
  if (hidden) return;
  if (said)
    look({
      law: 'effect',
      name: 'shows what the call answered',
      pass_criteria: echo.fields.map(
        (each) => `${numberIn(before.view, fixture, each)} is the same as \${${said}.${each}}`,
      ),
    });
  const [asked] = call.name && !call.takes ? Object.values(call.with ?? {}).slice(-1) : [];
  const target = asked === undefined ? to : asText(asked);
  const moved =
    target !== undefined &&
    (owed || asked !== undefined || (target !== state && !resource.update.includes(call))) &&
    stateIn(resource, before.view, fixture, target);
  const isAction = resource.actions.includes(call);
  if (moved)
    look({
      law: owed ? 'move' : 'effect',
      subject: owed ? state : '',
      name: `shows it as ${target}`,
      because: owed?.because,
      pass_criteria: [moved],
    });
  else if (asked !== undefined) readAsked(look, asked);
  else if (
    isAction &&
    model.op(call).guess !== 'copy' &&
    (call.promises?.has_effect ?? mayChange(model.op(call), call)) &&
    isFirstChance(resource, change, state)
  )
    look({
      law: 'effect',
      name: 'shows a change',
      ...promised(
        call,
        'has_effect',
        false,
        [before.differs],
        `Should ${change.name} change what ${nameOf(before.view)} shows`,
      ),
    });
  // An update that can set the state, and is not asked to, leaves it.
  const stays =
    !isAction &&
    !change.child &&
    (resource.actions.some((other) => other.name && other.tool === call.tool) ||
      !mayMove(model.op(call), [to ?? state])) &&
    !model.settersOf(call).has(lastName(asText(resource.states?.field ?? ''))) &&
    !owed &&
    (to === state || to === resource.states?.start) &&
    call.promises?.keeps_others !== false &&
    stateIn(resource, before.view, fixture, state);
  if (stays)
    look({
      law: 'others-kept',
      subject: asText(resource.states?.field ?? ''),
      name: `still shows it as ${state}`,
      needs: [...fixture.done.values()],
      pass_criteria: [stays],
    });
  if (isAction && !call.effect?.old) {
    const own = model.op(call).parameters.filter(({ label }) => write.values?.has(label) && label !== call.key);
    const fields = [...fixture.fields].filter(([, { value }]) => markIn(value)).map(([each]) => each);
    // An action that takes text, or takes something away, may rightly change a text.
    if (!own.some(({ kind }) => kind === 'text') && !soundsUndoing(model.op(call)))
      readBack(script, fixture, write, {
        law: 'others-kept',
        fields,
        loosely: true,
        views: [before.view],
        name: 'shows its texts unchanged',
      });
  }
  always(script, fixture, write);
  if (to !== state || change.child || !resource.states) mirrored(script, fixture, write, before.view);
}

/** A list that has the record says of its state and its totals what its own reader does. */
function mirrored(script: Script, fixture: Fixture, write: Sketch, view: Call): void {
  const { model } = script;
  const { resource } = fixture;
  const isMoving = (where: string) => where === resource.states?.field || model.numbers.get(resource)?.includes(where);
  const [list] = model.viewsOf(resource).filter((each) => model.mirrors.get(each)?.some(isMoving));
  if (!list || !view.key) return;
  const variable = script.variable('READ');
  const read = script.send(
    view,
    { on: fixture },
    { store: { [variable]: pathTo(view, fixture) ?? 'response' }, needs: [write] },
  );
  const same = (where: string) =>
    `${pathTo(list, fixture)} does not exist or ${numberIn(list, fixture, where)} is the same as \${${variable}.${where}}`;
  const test = { law: 'mirror', subject: '', name: `agrees with ${nameOf(view)}`, needs: [read] };
  script.send(
    list,
    { on: fixture },
    { ...test, pass_criteria: (model.mirrors.get(list) ?? []).filter(isMoving).map(same) },
  );
}

/** The numbers of a record, and of those that it names. */
function numbersAround({ model }: Script, fixture: Fixture) {
  return [fixture, ...fixture.parents.values(), ...fixture.linked.values()].flatMap((each) => {
    const view = model.closeUpOf(each.resource);
    return view?.at
      ? (model.numbers.get(each.resource) ?? []).map((field) => ({
          fixture: each,
          view,
          field,
          path: numberIn(view, each, field),
        }))
      : [];
  });
}

/** With no known place for the state, the option that was asked for has to show somewhere. */
function readAsked(look: (test: Partial<Sketch>) => Sketch, asked: Json): void {
  look({
    law: 'effect',
    name: `shows it as ${asText(asked)}`,
    pass_criteria: [`Output matches /${words(asText(asked)).map(inPattern).join('[ _-]?')}/i`],
  });
}

/** An action that was never seen to move a record is asked for its effect once, where it is first accepted. */
function isFirstChance({ states }: Resource, { name }: Change, state: string): boolean {
  const own = readMoves(states).filter(({ call }) => call === name);
  return !own.some(({ from, to }) => from !== to) && (own[0]?.from ?? state) === state;
}

/** Each rule of `always`, with its names taken as those of the record's fields. */
export function always(script: Script, fixture: Fixture, write: Sketch): void {
  const { resource } = fixture;
  const view = script.model.closeUpOf(resource);
  const at = view && (pathTo(view, fixture) ?? (view.key && 'response'));
  for (const text of view && at ? (resource.always ?? []) : []) {
    const criterion = aboutRecord(text, at ?? '');
    const question = `Does "${text}" hold for each ${resource.name}? If so, take it out of "guessed" in the contract. If not, take it out of "always" too.`;
    const owed = resource.guessed?.includes(text)
      ? { ...LENIENT, warn_criteria: [criterion], question }
      : { pass_criteria: [criterion], because: `the contract says: ${text}` };
    script.send(
      view as Call,
      { on: fixture },
      {
        law: 'total',
        subject: lastName(text.split(' equals ')[0] ?? '').split(/ (?:is|has) /)[0],
        name: `shows that ${text}`,
        checks: write,
        needs: [...fixture.done.values()],
        ...owed,
      },
    );
  }
}

/** A tool that sounds like a reader, or that is given another place to write to, may rightly leave its record alone. */
const mayChange = ({ sounds, parameters }: Operation, { key }: Call) =>
  sounds !== 'reads' && !parameters.some((parameter) => parameter.label !== key && isPlace(parameter));
