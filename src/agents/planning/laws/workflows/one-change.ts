import { mayMove, saysItToggles } from '../../../../contract/draft/descriptions.js';
import { isPlace } from '../../../../contract/draft/leads.js';
import { isNamedFor, soundsUndoing } from '../../../../contract/draft/names.js';
import { lastName, readMoves, stateFieldOf } from '../../../../contract/notation.js';
import type { Operation } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { words } from '../../../../core/text.js';
import type { Model } from '../../model.js';
import { apply, type Change, movesState, targetOf, waysOf } from '../../scripts/changes.js';
import { absence, inPattern, numberIn, snapshot, stateIn } from '../../scripts/expectations.js';
import { watch } from '../../scripts/gauges.js';
import type { How } from '../../scripts/how.js';
import { quantitiesOf } from '../../scripts/quantities.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, markedFields, REFUSED, refusedOr, type Sketch } from '../../scripts/sketch.js';
import { promised, readBack } from '../law.js';
import { always, mirrored, numbersAround } from './totals.js';

/** Why a change must be refused in a state, or must be accepted: the contract's states, or its own description. */
export function ruleOn(
  resource: Resource,
  { call, name }: Change,
  state: string,
): { refused: boolean; because: string } | undefined {
  const word = call.promises?.[`refused when ${state}`];
  if (typeof word === 'string') return { refused: true, because: `its description says: "${word}"` };
  if (word) return { refused: true, because: `the contract says that it is refused when ${state}` };
  if (word === false || resource.guessed?.includes('states') || !resource.states?.[name]) return undefined;
  const refused = !readMoves(resource.states).some(({ call: own, from }) => own === name && from === state);
  return { refused, because: `the contract's states say: ${name}: ${[resource.states[name]].flat().join('; ')}` };
}

/** Makes a change in a state, and looks at what came of it. `to` is where it was seen to lead, if it was accepted. */
export function tryChange(
  script: Script,
  fixture: Fixture,
  change: Change,
  state: string,
  to: string | undefined,
  values?: How['values'],
): void {
  script.premise = undefined;
  const { model } = script;
  const { resource } = fixture;
  const { call } = change;
  const owed = ruleOn(resource, change, state);
  const name = state ? `the ${resource.name} when it is ${state}` : `the ${resource.name}`;
  if (owed?.refused) {
    const test = { law: 'forbidden-move', subject: state, name: `refuses ${name}`, because: owed.because };
    return void apply(script, fixture, change, { ...test, mode: 'negative', pass_criteria: [REFUSED] });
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
  const sent = owed && !values ? { name: `accepts ${name}`, because: owed.because } : copesWith(name);
  const test = { ...sent, needs: [...needs, ...numbers.taken], store: said ? { [said]: echo.at } : undefined };
  const write = apply(script, fixture, change, test, values);
  numbers.look(write, { law: 'repeated' });
  const look = (test: Partial<Sketch>) => script.check(write, before.view, fixture, test);
  if (to === undefined && !owed) before.keptBy(write);
  if (resource.delete.includes(call) || (to === undefined && resource.states)) return;
  script.premise = write;
  const hidden = call.promises?.hides === true && !change.child && absence(before.view, fixture);
  if (hidden) return void look({ law: 'effect', name: 'no longer shows it', ...refusedOr(hidden) });
  if (said)
    look({
      law: 'effect',
      name: 'shows what the call answered',
      pass_criteria: echo.fields.map(
        (each) => `${numberIn(before.view, fixture, each)} is the same as \${${said}.${each}}`,
      ),
    });
  const outcome = { ...change, fixture, state, to, owed, write, view: before.view, look };
  hasEffect(script, outcome, before.differs);
  keepsTheRest(script, outcome);
  always(script, fixture, write);
  if (to !== state || change.child || !resource.states) mirrored(script, fixture, write, before.view);
}

/** A change that has been sent, with a way to look at its record. */
interface SentChange extends Change {
  fixture: Fixture;
  state: string;
  to: string | undefined;
  owed: ReturnType<typeof ruleOn>;
  write: Sketch;
  view: Call;
  look(test: Partial<Sketch>): Sketch;
}

function hasEffect(script: Script, outcome: SentChange, differs: string): void {
  const { model } = script;
  const { call, fixture, state, to, owed, view, look } = outcome;
  const { resource } = fixture;
  const [asked] = call.name && !call.takes && !outcome.child ? Object.values(call.with ?? {}).slice(-1) : [];
  const named = !outcome.state
    ? undefined
    : to === state
      ? namedState(model, resource, outcome)
      : keptState(model, resource, outcome, state, to);
  const target = asked === undefined ? (named ?? to) : asText(asked);
  const moved =
    target !== undefined &&
    (owed || asked !== undefined || named || (target !== state && !resource.update.includes(call))) &&
    stateIn(resource, view, fixture, target);
  const isAction = resource.actions.includes(call);
  // Where a move was only seen to lead may depend on the record, as a bill for nothing is paid at once.
  const isSeen = !owed && asked === undefined && !named;
  const left =
    isSeen &&
    moved &&
    stateIn(resource, view, fixture, state)
      ?.split(' or ')[0]
      ?.replace(' equals ', ' does not equal ')
      .replace(' matches ', ' does not match ');
  if (moved)
    look({
      law: owed ? 'move' : 'effect',
      subject: owed ? state : '',
      name: `shows it as ${target}`,
      because: owed?.because,
      pass_criteria: [left ? `${moved} or ${left}` : moved],
    });
  else if (asked !== undefined) readAsked(look, asked);
  else if (
    isAction &&
    model.op(call).guess !== 'copy' &&
    (call.promises?.has_effect ?? mayChange(model.op(call), call)) &&
    isFirstChance(resource, outcome, state)
  )
    look({
      law: 'effect',
      name: 'shows a change',
      ...promised(call, 'has_effect', [differs], `Should ${outcome.name} change what ${nameOf(view)} shows`),
    });
}

function keepsTheRest(script: Script, outcome: SentChange): void {
  const { model } = script;
  const { call, fixture, state, to, owed, write, view, look } = outcome;
  const { resource } = fixture;
  const isAction = resource.actions.includes(call);
  // An update leaves the state as it is, unless it says otherwise.
  const stays =
    !isAction &&
    !outcome.child &&
    (resource.actions.some((other) => other.name && other.tool === call.tool) ||
      !mayMove(model.op(call), [to ?? state])) &&
    !model.settersOf(call).has(lastName(stateFieldOf(resource))) &&
    !owed &&
    (to === state || to === resource.states?.start) &&
    call.promises?.keeps_others !== false &&
    stateIn(resource, view, fixture, state);
  if (stays)
    look({
      law: 'others-kept',
      subject: stateFieldOf(resource),
      name: `still shows it as ${state}`,
      needs: [...fixture.done.values()],
      pass_criteria: [stays],
    });
  if (isAction && !call.effect?.old) {
    const own = model.op(call).parameters.filter(({ label }) => write.values?.has(label) && label !== call.key);
    const fields = markedFields(fixture);
    // An action that takes text, or takes something away, may rightly change a text.
    if (!own.some(({ kind }) => kind === 'text') && !soundsUndoing(model.op(call)))
      readBack(script, fixture, write, {
        law: 'others-kept',
        fields,
        loosely: true,
        views: [view],
        name: 'shows its texts unchanged',
      });
  }
}

/** The state that an action is named for, as "reopen" is for "open", if it takes only a key and was never seen to move. */
function namedState(model: Model, resource: Resource, { call, name, child }: Change): string | undefined {
  const isPlain = !child && resource.actions.includes(call) && model.op(call).parameters.length === 1;
  const states =
    isPlain && !movesState(resource, name) && !call.promises?.hides ? [...waysOf(model, resource).keys()] : [];
  return states.find((state) => isNamedFor(model.op(call), state));
}

/** A call that has led to this state is not meant to lead back, if another is there for that. */
function keptState(
  model: Model,
  { states }: Resource,
  { call, name, child }: Change,
  state: string,
  to: string | undefined,
): string | undefined {
  const moves = readMoves(states);
  const leads = (isOwn: boolean, from?: string, end?: string) =>
    moves.some((move) => (move.call === name) === isOwn && move.from === from && move.to === end);
  const isFirst = to === states?.start && !child && !call.name && model.op(call).parameters.length === 1;
  return isFirst && leads(true, to, state) && leads(false, state, to) && !saysItToggles(model.op(call))
    ? state
    : undefined;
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

/** A tool that sounds like a reader, or that is given another place to write to, may rightly leave its record alone. */
const mayChange = ({ sounds, parameters }: Operation, { key }: Call) =>
  sounds !== 'reads' && !parameters.some((parameter) => parameter.label !== key && isPlace(parameter));
