import { soundsLikeOverdraft } from '../../../../contract/draft/names.js';
import { type Amount, amountsOf, placeIn } from '../../../../contract/notation.js';
import { batchOf, type Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { fits } from '../../../../schema/fits.js';
import type { Model } from '../../model.js';
import { castFor, movesState } from '../../scripts/changes.js';
import { snapshot, snapshots } from '../../scripts/expectations.js';
import { type Gauge, gaugesOf } from '../../scripts/gauges.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Sketch } from '../../scripts/sketch.js';
import { type Law, promised } from '../law.js';
import { batchFrom } from '../records/batches.js';

const TOO_MUCH = 1_000_000;
const LITTLE = 3;
const THE_REST = { law: 'all-of-it', subject: '', name: 'takes all that is left', mode: 'edge_case' } as const;

/** What is drawn from a number can be all of it and no more, and a draw that is refused takes nothing. */
export const limits: Law = {
  phase: 'Workflows',
  wordings: {
    overdrawn: { fault: '{tool} takes more than there is', because: 'an amount does not go below zero' },
    'all-of-it': { fault: '{tool} refuses to take all that there is', because: 'a bound is itself allowed' },
  },
  ofCall(call, scenario, model) {
    const moved = amountsOf(call);
    const draw = moved.find(({ sign, by, reader }) => sign === '-' && by && by.length < 2 && !reader);
    const [label] = draw?.by ?? [];
    const taken = moved.find(
      ({ sign, by, of }) =>
        sign === '-' && !by && call.after?.length && model.resources.has(of) && !model.parameter(call, of),
    );
    if (taken) scenario('takes more than is in stock', (script) => beyondStock(script, call, taken));
    const signed = moved.find(
      ({ sign, by }) =>
        sign === '+' && by?.length === 1 && fits((model.parameter(call, by[0]) as Parameter).item, -LITTLE),
    );
    if (signed && !draw && call.key) {
      scenario('takes too much', (script) => tooMuch(script, call, signed, signed.by?.[0] ?? ''));
      scenario('takes all', (script) => toZero(script, call, signed));
    }
    // With an overdraft, the limit is not zero.
    const owner = draw && ownerOf(model, call, draw);
    if (!draw || (owner && [...model.fieldsOf(owner).keys()].some(soundsLikeOverdraft))) return;
    scenario('takes too much', (script) =>
      label ? tooMuch(script, call, draw, label) : oneTooMany(script, call, draw),
    );
    scenario('keeps its share', (script) => lowered(script, call, draw, label));
    // A move is made once, so it takes nothing in parts.
    if (label && !movesState(model.resourceOf(call), nameOf(call)))
      scenario('takes all', (script) => inParts(script, call, draw, label));
    if (label?.includes('[*]'))
      scenario('takes too much for a later item', (script) => laterItem(script, call, draw, label));
  },
};

const ownerOf = (model: Model, call: Call, { of }: Amount) =>
  of === call.key
    ? model.placeOf(call)?.resource
    : (model.parentsOf(call).find(([own]) => own === of)?.[1] ?? model.resources.get(of));

/** The record that is drawn on has little, if its create can say so. */
function setUp(script: Script, call: Call, draw: Amount, little = LITTLE) {
  const { model } = script;
  const owner = ownerOf(model, call, draw);
  const setters = [...(owner?.create[0] ? model.settersOf(owner.create[0]) : [])].filter(
    ([, { kind, item }]) => kind === 'number' && fits(item, little),
  );
  const isWhole = ([, { item }]: (typeof setters)[number]) => item.type === 'integer';
  const view = owner && model.closeUpOf(owner);
  // What is left of a capacity is no field, but follows from one.
  const rule = owner?.always?.find((each) => each.startsWith(`${draw.field} equals `)) ?? '';
  const [, setter] =
    setters.find(([name]) => view && placeIn(view, name)?.where === draw.field) ??
    setters.find(([name]) => rule.includes(name) || setters.length === 1) ??
    setters.find((each) => isWhole(each) && setters.filter(isWhole).length === 1) ??
    [];
  const cast = castFor(script, call, setter && { [draw.of]: { [setter.label]: little } });
  const gauge = gaugesOf(script, call, cast).find(({ of, field }) => of === draw.of && field === draw.field);
  // A number that the schema keeps from being set below zero is not meant to go there.
  const isFloored = setter !== undefined && (setter.item.minimum ?? -1) >= 0;
  const staysAbove = (write: Sketch, isFirm = false) => gauge && checkFloor(script, write, gauge, isFirm || isFloored);
  /** Asks for more than there is. If that is refused, no record has changed. */
  const overdraw = (values?: How['values']) => {
    const before = snapshots(script, cast.records);
    const test = copesWith('more than there is', { needs: before.map(({ taken }) => taken) });
    const write = script.send(call, { ...cast.how, values }, test);
    staysAbove(write);
    for (const each of before) each.keptBy(write);
  };
  return { cast, gauge, setter, staysAbove, overdraw };
}

function checkFloor(script: Script, write: Sketch, { view, fixture, path, field }: Gauge, isFirm: boolean): void {
  const call = write.call as Call;
  const guess = !isFirm && `Should ${nameOf(call)} keep ${field} from going below zero`;
  const owed = promised(call, 'has_limit', [`${path} + 0 is at least 0`], guess);
  script.check(write, view, fixture, { law: 'overdrawn', name: `shows ${field} at zero or above`, ...owed });
}

const most = (model: Model, call: Call, label: string) =>
  Math.min(TOO_MUCH, model.parameter(call, label)?.item.maximum ?? TOO_MUCH);

function tooMuch(script: Script, call: Call, draw: Amount, label: string): void {
  const least = Math.max(-TOO_MUCH, script.model.parameter(call, label)?.item.minimum ?? -TOO_MUCH);
  setUp(script, call, draw).overdraw({ [label]: draw.sign === '+' ? least : most(script.model, call, label) });
}

/** A server that refuses far too much has a limit. That is reached in parts too, and not before the last unit. */
function inParts(script: Script, call: Call, draw: Amount, label: string): void {
  const { cast, gauge, staysAbove } = setUp(script, call, draw);
  const parameter = script.model.parameter(call, label) as Parameter;
  if (!gauge?.view.at || !fits(parameter.item, 1) || call.promises?.shares_parent === false) return void script.drop();
  const take = (value: Json, test: Partial<Sketch>) =>
    script.send(call, { ...cast.how, values: { [label]: value } }, test);
  const left = (needs: Sketch[]) => {
    const variable = script.variable('LEFT');
    const test = {
      name: `shows ${draw.field}`,
      store: { [variable]: gauge.path },
      needs: [...gauge.fixture.done.values(), ...needs],
    };
    return { look: script.send(gauge.view, { on: gauge.fixture }, test), value: `\${${variable}}` };
  };
  const whole = left([]);
  const far = take(most(script.model, call, label), copesWith('more than there is', { needs: [whole.look] }));
  const part = take(1, { if_refused: far, name: 'takes a part' });
  script.premise = part;
  const rest = left([part]);
  const over = take(whole.value, copesWith('all that there was before', { needs: [whole.look, part] }));
  staysAbove(over, true);
  const isCapped = parameter.item.maximum !== undefined && parameter.item.maximum < 10_000;
  const isKnown = [...gauge.fixture.fields.values()].some(({ value }) => value === LITTLE);
  if (!isCapped || isKnown) take(rest.value, { ...THE_REST, if_refused: over, needs: [rest.look] });
}

/** A move such as a checkout takes what earlier calls have asked for, which is more than the one that there is. */
function beyondStock(script: Script, call: Call, draw: Amount): void {
  const { gauge, setter, overdraw } = setUp(script, call, draw, 1);
  if (!gauge || setter?.name !== draw.field) return void script.drop();
  overdraw();
}

function toZero(script: Script, call: Call, signed: Amount): void {
  const { cast, setter } = setUp(script, call, signed);
  if (setter?.name !== signed.field || !fits(setter.item, 0)) return void script.drop();
  const take = (amount: number, test: Partial<Sketch>) =>
    script.send(call, { ...cast.how, values: { [signed.by?.[0] ?? '']: -amount } }, test);
  const part = take(1, copesWith('a negative amount'));
  take(LITTLE - 1, { ...THE_REST, if_accepted: part });
}

function oneTooMany(script: Script, call: Call, draw: Amount): void {
  const { cast, gauge, setter, staysAbove } = setUp(script, call, draw, 1);
  if (!setter) return void script.drop();
  const first = script.send(call, cast.how);
  const how = { ...cast.how, under: gauge && [gauge.fixture], crowds: true };
  staysAbove(script.send(call, how, copesWith('one more than there is', { needs: [first] })));
}

/** A capacity cannot be set below what has been taken from it. */
function lowered(script: Script, call: Call, draw: Amount, label: string | undefined): void {
  const { model } = script;
  const { cast, gauge, setter } = setUp(script, call, draw);
  const update = gauge?.fixture.resource.update.find((each) => setter && model.parameter(each, setter.label));
  if (!gauge || !setter || !update || setter.name === draw.field || call.key || !fits(setter.item, 1))
    return void script.drop();
  const needs = [cast.how, { ...cast.how, under: [gauge.fixture], crowds: true }].map((how) =>
    script.send(call, { ...how, values: label ? { [label]: 1 } : {} }),
  );
  const test = copesWith(`a ${setter.name} below what is taken`, { needs });
  checkFloor(script, script.send(update, { on: gauge.fixture, values: { [setter.label]: 1 } }, test), gauge, false);
}

function laterItem(script: Script, call: Call, draw: Amount, label: string): void {
  const resource = script.model.resourceOf(call);
  const [first, second] = [setUp(script, call, draw), setUp(script, call, draw)];
  const before = first.gauge && snapshot(script, first.gauge.fixture);
  const list = batchOf(script.model.parameter(call, label) as Parameter);
  if (!before || !list || script.model.placeOf(call)?.role !== 'create') return void script.drop();
  const amounts = [1, most(script.model, call, label)];
  const items = [first, second].map(({ cast }, i) =>
    script.make(resource, { ...cast.how, values: { [label]: amounts[i] } }, {}, call),
  );
  before.keptBy(
    batchFrom(script, items, list, copesWith('a later item that takes too much', { needs: [before.taken] })),
  );
}
