import { spares, touches } from '../../../../contract/draft/descriptions.js';
import { isFractional, soundsLikeCancelling } from '../../../../contract/draft/names.js';
import { amountsOf, lastName } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { preview } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { castFor } from '../../scripts/changes.js';
import { numberIn, pathTo } from '../../scripts/expectations.js';
import { addTwice, type Gauge, gaugesOf, movedBy, watch } from '../../scripts/gauges.js';
import { inputsOf, numbersFrom, quantitiesOf } from '../../scripts/quantities.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, type Sketch } from '../../scripts/sketch.js';
import { type Law, promised, readBack } from '../law.js';

const MOST_CHOICES = 5;

/** A running number moves by just what each call sends, and moves back when that call is undone. */
export const amounts: Law = {
  phase: 'Workflows',
  wordings: {
    'adds-up': {
      fault: '{tool} moves a number by the wrong amount',
      because: 'a total matches its parts after each change',
      rank: 'basic',
    },
    undo: { fault: '{tool} does not take its amount back', because: 'undoing a call undoes its effect' },
    derived: {
      fault: '{tool} does not work {subject} out again',
      because: 'a record that is updated to some numbers reads as one that is made with them',
    },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    if (!resource || !call.amounts) return;
    const moved = amountsOf(call);
    scenario('adds up', (script) => addsUp(script, call));
    // Beside a number that adds up exactly, a price may have a minimum or tiers.
    const isExact = moved.some(({ by, of }) => by?.length && of === call.key);
    if (role === 'actions' ? call.promises?.keeps_existing !== false && !isExact : call.promises?.merges)
      scenario('adds as much again', (script) => twice(script, call));
    const [from, to] = [moved.find(({ of }) => of === call.key), moved.find(({ of }) => of !== call.key)];
    const isPeer = model.parentsOf(call).some(([label, owner]) => label === to?.of && owner === resource);
    if (from && to && from.sign !== to.sign && isPeer) scenario('to itself', (script) => toItself(script, call, to.of));
    // What moves a number by an amount of its own takes nothing back.
    const hasOwn = (each: Call) => amountsOf(each).some(({ by }) => by?.length);
    const isUndo = (each: Call) => each !== call && !each.name && !model.isBroken(each);
    const own = [...(role === 'create' ? resource.delete : []), ...resource.actions].filter(isUndo);
    const ofParents = model
      .parentsOf(call)
      .flatMap(([, { actions }]) => actions.filter((each) => model.cancels(each, call) && !hasOwn(each)));
    for (const undo of new Set([...own, ...ofParents]))
      scenario(`and ${nameOf(undo)}`, (script) => undone(script, call, undo));
    if (role !== 'create') return;
    for (const label of call.sets ?? []) {
      const { kind, list, shape } = model.parameter(call, label) ?? {};
      for (const value of kind === 'choice' && !list ? (shape?.enum ?? []).slice(0, MOST_CHOICES) : [])
        scenario(`with ${label} ${preview(value)}`, (script) => countsToo(script, call, label, value));
    }
    for (const update of model.unbroken(resource.update))
      scenario(`and ${nameOf(update)}`, (script) => corrected(script, call, update));
  },
  ofResource(resource, scenario, model) {
    const [view, names = []] = [model.closeUpOf(resource), model.derived.get(resource)];
    for (const input of view && names.length > 0 ? inputsOf(model, resource) : [])
      scenario(`what follows from ${input}`, (script) => derived(script, resource, view as Call, input));
  },
};

/** The second call shows one that replaces, and its cents one that cuts them off. */
function addsUp(script: Script, call: Call): void {
  const { model } = script;
  const cast = castFor(script, call);
  const how = { ...cast.how, fill: quantitiesOf(model, call) };
  const gauges = gaugesOf(script, call, cast);
  // To join two records again is to do nothing.
  const isLink = !call.marker && how.fill.length === 0 && model.parentsOf(call).length > 1;
  const first = call.promises?.shares_parent === false || isLink ? [] : [script.send(call, how)];
  const before = watch(script, gauges, first);
  const fractions = how.fill.flatMap((label) => {
    const parameter = model.parameter(call, label) as Parameter;
    const value = isFractional(parameter) ? 4.35 : 2.5;
    return fits(parameter.item, value) ? [[label, value]] : [];
  });
  const write = script.send(call, { ...how, values: Object.fromEntries(fractions) }, { needs: before.taken });
  if (!gauges.some(({ by }) => by)) return void script.drop();
  const by = (gauge: Gauge) => movedBy(gauge, write)?.replace(/(?<=\*.*)$/, ', give or take 0.01');
  before.look(write, { law: 'adds-up', by });
}

/** A kind of part may count against the total, or rightly be left out of it. So one that moves nothing is a question. */
function countsToo(script: Script, call: Call, label: string, value: Json): void {
  const cast = castFor(script, call);
  const gauges = gaugesOf(script, call, cast).filter(({ by, view }) => by && view.at);
  if (gauges.length === 0) return void script.drop();
  const before = watch(script, gauges);
  const how = { ...cast.how, fill: quantitiesOf(script.model, call), values: { [label]: value } };
  const write = script.send(call, how, { ...LENIENT, needs: before.taken });
  const guess = `Should ${gauges[0]?.field} count what ${nameOf(call)} makes with ${label} ${preview(value)}`;
  const negated = (criterion: string) => criterion.replace(' equals ', ' does not equal ');
  before.look(write, { law: 'adds-up', owed: (same) => promised(call, 'counts_all', same.map(negated), guess) });
}

/** What is added at a price that the call does not give still counts twice when it is added twice. */
function twice(script: Script, call: Call): void {
  addTwice(script, call, {}, {}, (path, _, doubled) => ({
    law: 'adds-up',
    name: 'shows both',
    pass_criteria: [`${path} equals ${doubled}, give or take 1`],
  }));
}

function toItself(script: Script, call: Call, label: string): void {
  const cast = castFor(script, call);
  const { on } = cast.how;
  const own = gaugesOf(script, call, cast).filter(({ of }) => of === call.key);
  const before = watch(script, own.slice(0, 1));
  const values = { [label]: script.keyOf(on as Fixture, script.model.parameter(call, label)) };
  const write = script.send(
    call,
    { ...cast.how, values },
    copesWith('one record on both sides', { needs: before.taken }),
  );
  before.look(write, { law: 'adds-up' });
}

/** A sum goes back when its part is deleted. Whether anything else gives back what was taken is for its words to say. */
function undone(script: Script, call: Call, undo: Call): void {
  const { model } = script;
  const resource = model.resourceOf(call);
  const [op, place] = [model.op(undo), model.placeOf(undo)];
  const removes = place?.role === 'delete' ? undo.promises?.hides !== false : place?.resource !== resource;
  const cast = castFor(script, call);
  const wordFor = ({ sign, field }: Gauge) =>
    undo.promises?.restores ??
    ((removes && (sign === '+' || place?.resource !== resource)) ||
      (sign === '-' && touches(op, lastName(field))) ||
      undefined);
  const all = gaugesOf(script, call, cast).filter(
    (gauge) =>
      (removes || (gauge.sign === '-' && gauge.of !== call.key)) &&
      !spares(op, lastName(gauge.field)) &&
      (removes || soundsLikeCancelling(op) || undo.promises?.restores) &&
      wordFor(gauge) !== false,
  );
  const gauges = all.some(wordFor) ? all.filter(wordFor) : all;
  if (gauges.length === 0) return void script.drop();
  const how = { ...cast.how, fill: quantitiesOf(model, call) };
  // Prose may say nothing of a total while it has no parts. The two are alike, since either may be the one to go.
  const [first] =
    gauges.some(({ view }) => !view.at) && !how.on && call.promises?.shares_parent !== false
      ? [script.send(call, how)]
      : [];
  const before = watch(script, gauges, first && [first]);
  const values = first && Object.fromEntries(how.fill.map((label) => [label, first.values?.get(label)]));
  const made = how.on ? undefined : script.make(resource, { ...how, values }, { needs: before.taken }, call);
  const done = made?.made ?? script.send(call, how, { needs: before.taken });
  const on = (
    place?.resource === resource ? (made ?? how.on) : how.under?.find((each) => each.resource === place?.resource)
  ) as Fixture;
  on.done.set(nameOf(call), done);
  const guess =
    !gauges.every(wordFor) && `Should ${nameOf(undo)} take back what ${nameOf(call)} did to ${gauges[0]?.field}`;
  const back = { law: 'undo', owed: (criteria: string[]) => promised(undo, 'restores', criteria, guess) };
  const send = (test: Partial<Sketch>) =>
    script.send(undo, { on, under: how.under?.filter((each) => each !== on) }, { ...LENIENT, needs: [done], ...test });
  const write = send({});
  before.look(write, back);
  if (!removes && !guess) before.look(send({ name: 'copes with the same call again', if_accepted: write }), back);
}

/** A part that is corrected counts with its new amount. */
function corrected(script: Script, create: Call, update: Call): void {
  const { model } = script;
  const resource = model.resourceOf(create);
  const cast = castFor(script, create);
  const gauges = gaugesOf(script, create, cast).filter(({ sign, by }) => sign === '+' && by?.length);
  const [name, setter] =
    [...model.settersOf(create)].find(
      ([own, { label }]) => gauges[0]?.by?.includes(label) && model.settersOf(update).has(own),
    ) ?? [];
  const label = model.settersOf(update).get(name ?? '')?.label;
  if (!setter || !label || gauges.some(({ view }) => !view.at && !view.key)) return void script.drop();
  const own = script.make(resource, { ...cast.how, fill: quantitiesOf(model, create) }, {}, create);
  const before = watch(script, gauges, [own.made]);
  const write = script.send(update, { on: own, fill: [label] }, { needs: before.taken });
  const now = { ...own.made, values: new Map(own.made.values).set(setter.label, write.values?.get(label) ?? null) };
  const moved = (gauge: Gauge) => [movedBy(gauge, now), movedBy({ ...gauge, sign: '-' }, own.made)];
  const by = (gauge: Gauge) => (moved(gauge).includes(undefined) ? undefined : moved(gauge).join(''));
  before.look(write, { law: 'adds-up', by });
}

function derived(script: Script, resource: Resource, view: Call, input: string): void {
  const { model } = script;
  const update = resource.update.find((call) => model.settersOf(call).has(input)) as Call;
  const fixture = script.make(resource, { fill: 'plain' });
  const sample = script.make(resource, {
    fill: 'plain',
    under: [...fixture.parents.values()],
    values: numbersFrom(model, fixture, [input]),
  });
  const variable = script.variable('MADE');
  const seen = script.send(view, { on: sample }, { store: { [variable]: pathTo(view, sample) ?? 'response' } });
  const values = { [model.settersOf(update).get(input)?.label ?? '']: sample.fields.get(input)?.value };
  const write = script.send(update, { on: fixture, values });
  readBack(script, fixture, write, { law: 'update-saved', subject: input, fields: [input], views: [view] });
  const [name = '', ...others] = model.derived.get(resource) ?? [];
  const pass_criteria = [name, ...others].map(
    (each) => `${numberIn(view, fixture, each)} equals \${${variable}.${each}}`,
  );
  const test = {
    law: 'derived',
    subject: lastName(name),
    name: `shows the ${name} of a new one`,
    concern: `${nameOf(update)} ${input} derived`,
  };
  script.send(view, { on: fixture }, { ...test, checks: write, needs: [seen], pass_criteria });
}
