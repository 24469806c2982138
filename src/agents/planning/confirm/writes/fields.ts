import { markIn } from '../../../../contract/draft/values.js';
import {
  lastName,
  literal,
  placeIn,
  placesIn,
  readPlace,
  readSetter,
  setsWithout,
  TEXT,
  writePlace,
  writeSetter,
} from '../../../../contract/notation.js';
import { isOpen, type Operation, type Parameter } from '../../../../contract/operations.js';
import { type Call, operationOf, type Resource } from '../../../../contract/types.js';
import { compact, field, type Json, leavesOf, nodesOf, pick } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { isSame } from '../../../../criteria/sameness.js';
import { isChoice } from '../../../../schema/shape.js';
import { listOf } from '../../model.js';
import { maySwitch } from '../../permissions.js';
import { hasWord } from '../../scripts/expectations.js';
import type { Fixture } from '../../scripts/sketch.js';
import { isSettable, settersFor } from '../creates/creators.js';
import { factsOf } from '../facts.js';
import type { Study } from '../study.js';
import { firstGlance, type Glance, glance } from '../views/glance.js';
import { sight } from '../views/sightings.js';

/** Whether an optional boolean or enum shows in a record: under its name, or as one of its options. */
function isField(
  study: Study,
  op: Operation,
  parameter: Parameter,
  resource: Resource,
  record: Json | undefined,
): boolean {
  if (!isChoice(parameter.shape) || parameter.needed || maySwitch(op, parameter, study.model.permissions)) return true;
  const shown = leavesOf(record ?? null);
  const declared = study.model
    .viewsOf(resource)
    .some((view) =>
      nodesOf(study.model.op(view).tool.outputSchema ?? null).some(
        ({ path }) => path.at(-1) === parameter.name && path.at(-2) === 'properties',
      ),
    );
  const isOption =
    parameter.kind === 'choice' &&
    parameter.item.enum?.some(
      (option) =>
        typeof option === 'string' && (typeof record === 'string' ? hasWord(record, option) : shown.includes(option)),
    );
  return (
    declared ||
    isOption ||
    (study.prober.guard.ownership.isField(listOf(resource), parameter.name) ?? false) ||
    study.model.fieldsOf(resource).has(parameter.name)
  );
}

/** Makes a record with every field that may be set, and learns where each view shows them. `plain` is one without the choices. */
export async function fullRecord(
  study: Study,
  call: Call,
  resource: Resource,
  plain: Json | undefined,
  reuse?: Fixture,
): Promise<Fixture | undefined> {
  const { model, script } = study;
  const op = model.op(call);
  const own = [...model.settersOf(call).values()];
  const choices = op.parameters.filter(
    (parameter) =>
      !own.includes(parameter) &&
      isOpen(call, parameter) &&
      isChoice(parameter.shape) &&
      isSettable(parameter) &&
      parameter.sense !== 'state' &&
      isField(study, op, parameter, resource, plain),
  );
  if (reuse && (choices.length === 0 || model.stuck.has(resource))) return reuse;
  const firstSets = call.sets;
  for (const sets of [
    settersFor(op.parameters.filter((parameter) => own.includes(parameter) || choices.includes(parameter))),
    firstSets,
  ]) {
    call.sets = sets;
    let fixture = script.make(resource, { fill: true }, {}, call);
    // The server may refuse just the option that was drawn, which a law can show only if the choice is kept.
    if (
      sets !== firstSets &&
      choices.some(({ kind }) => kind === 'choice') &&
      !(await study.prober.reply(fixture.made))
    )
      fixture = script.make(resource, { fill: true }, {}, call);
    const seen = await firstGlance(study, fixture);
    if (!seen && model.viewsOf(resource).length > 0 && sets !== firstSets) continue;
    await sightAll(study, fixture);
    const [flag, other] = choices.filter(({ kind, name }) => kind === 'flag' && !isShown(study, resource, name));
    if (flag && !other) linkFlag(study, resource, flag.name, plain, seen?.record);
    // A choice that no view shows may be a switch.
    call.sets = sets?.filter(
      (setter) =>
        !choices.some(({ label }) => label === readSetter(setter).parameter) ||
        isShown(study, resource, readSetter(setter).field),
    );
    return study.prober.lives(fixture) || model.viewsOf(resource).length === 0 ? fixture : reuse;
  }
  return reuse;
}

const isShown = ({ model }: Study, resource: Resource, name: string) =>
  model.viewsOf(resource).some((view) => placeIn(view, name));

async function sightAll(study: Study, fixture: Fixture, only?: string): Promise<void> {
  for (const view of study.model.viewsOf(fixture.resource)) {
    const reply = (only === undefined || !placeIn(view, only)) && (await study.ask(view, { on: fixture }));
    if (reply) sight(study, view, reply, fixture, only);
  }
}

/** The one boolean that differs between two records is the flag that differed. */
function linkFlag(
  { model }: Study,
  resource: Resource,
  name: string,
  before: Json | undefined,
  after: Json | undefined,
): void {
  const [was, view] = [factsOf(before), model.closeUpOf(resource)];
  const [[where] = [], other] = [...factsOf(after)].filter(
    ([own, value]) => typeof value === 'boolean' && value !== (was.get(own) ?? false),
  );
  if (view?.at && where && !other) view.shows = [...(view.shows ?? []), writePlace({ field: name, how: 'as', where })];
}

/** Sets each parameter of an update alone. It is the field of its name, or the one in whose place its value shows. */
export async function confirmUpdate(study: Study, call: Call, fixture: Fixture): Promise<void> {
  const { model, script, prober } = study;
  const { resource } = fixture;
  const op = model.op(call);
  let seen = await glance(study, fixture);
  const isOwn = (parameter: Parameter) =>
    isOpen(call, parameter) && field(resource.create[0]?.with, parameter.label) === undefined;
  const open = op.parameters.filter(
    (parameter) => isOwn(parameter) && isSettable(parameter) && isField(study, op, parameter, resource, seen?.record),
  );
  const created = new Map([...model.fieldsOf(resource)].map(([name, { name: own }]) => [own, name]));
  const fieldOf = ({ name, label }: Parameter) =>
    created.get(name) ??
    created.get(name.replace(/^new_?(.)/i, (_, first: string) => first.toLowerCase())) ??
    lastName(label);
  // Of two times of day, or the like, neither can be set alone to just any value.
  const isPaired = ({ item, kind }: Parameter) =>
    kind === 'formatted' && item.pattern && open.filter((each) => each.item.pattern === item.pattern).length > 1;
  const fields = open.filter((parameter) => parameter.sense !== 'state' && !isPaired(parameter));
  call.sets = fields.map((parameter) => writeSetter(parameter.label, fieldOf(parameter)));
  const drop = (parameter: Parameter) => Object.assign(call, { sets: setsWithout(call, [parameter]) });
  for (const parameter of fields) {
    const known = new Map(fixture.fields);
    const sketch = script.send(call, { on: fixture, fill: [parameter.label] });
    const trial = await prober.run(sketch);
    if (trial.kind !== 'works') {
      fixture.fields = known;
      if (!parameter.required && trial.kind !== 'broken') drop(parameter);
      if (trial.kind === 'broken' || !prober.lives(fixture)) break;
      continue;
    }
    const name = fieldOf(parameter);
    const now =
      isShown(study, resource, name) && model.closeUpOf(resource)?.at ? undefined : await glance(study, fixture);
    if (!now) continue;
    await sightAll(study, fixture, name);
    if (parameter.kind === 'flag' && !isShown(study, resource, name))
      linkFlag(study, resource, name, seen?.record, now.record);
    const isLost = (mark: string) => !now.reply.text.includes(mark) && seen?.reply.text.includes(mark);
    const [lost] =
      [...known].find(([other, { value }]) => other !== name && isLost(prober.filled(markIn(value) ?? ''))) ?? [];
    const view = model.closeUpOf(resource);
    const where = view && placeIn(view, name)?.where;
    const twin =
      where === TEXT ? lost : placesIn(view).find((place) => place.field !== name && place.where === where)?.field;
    if (twin && !known.has(name) && !fields.some((other) => other !== parameter && fieldOf(other) === twin))
      rename(study, call, fixture, name, twin);
    else if (twin && twin === lost && !created.has(twin) && !created.has(parameter.name)) {
      // Two parameters set one field, and only the first is kept.
      rename(study, call, fixture, name, twin);
      drop(parameter);
    } else if (!isShown(study, resource, name) && isChoice(parameter.shape) && !parameter.required) drop(parameter);
    seen = now;
  }
  const state = open.find(({ sense, item }) => sense === 'state' && item.enum);
  addMoves(study, call, resource, state);
}

/** A call that takes the new state as an option makes one move for each. */
export function addMoves({ model }: Study, call: Call, resource: Resource, state: Parameter | undefined): void {
  for (const option of state?.item.enum?.slice(0, 8) ?? []) {
    const move = compact({
      ...pick(call, ['tool', 'action', 'key', 'takes', 'after']),
      name: `${operationOf(call)} to ${asText(option)}`,
      with: { ...call.with, [state?.label ?? '']: literal(option) },
    });
    resource.actions.push(model.place(move, resource, 'actions'));
  }
}

function rename({ model }: Study, call: Call, fixture: Fixture, from: string, to: string): void {
  call.sets = call.sets
    ?.map(readSetter)
    .map(({ parameter, field }) => writeSetter(parameter, field === from ? to : field));
  for (const view of model.viewsOf(fixture.resource))
    view.shows = view.shows?.filter((place) => readPlace(place).field !== from);
  const moved = fixture.fields.get(from);
  if (moved) fixture.fields.set(to, moved);
  fixture.fields.delete(from);
}

/** What differs between two reads in a row changes by itself. */
export async function noteVolatile(study: Study, fixture: Fixture, seen: Glance | undefined): Promise<void> {
  const first = wholeOf(study, fixture, seen);
  const now = factsOf(wholeOf(study, fixture, await glance(study, fixture)));
  const view = study.model.closeUpOf(fixture.resource);
  // A reader that says that it only reads may not count its calls in the record.
  const isCount = (where: string, value: Json) =>
    view &&
    study.model.op(view).tool.annotations?.readOnlyHint === true &&
    typeof value === 'number' &&
    now.get(where) === value + 1 &&
    !/request|seq/i.test(where);
  const moving = [...factsOf(first)].filter(
    ([where, value]) => where !== TEXT && !isSame(value, now.get(where) ?? null, []) && !isCount(where, value),
  );
  if (now.size > 0 && moving.length > 0)
    fixture.resource.volatile = [...new Set(moving.map(([where]) => lastName(where)))];
}

/** All that a snapshot of a record holds. */
function wholeOf({ model }: Study, { resource }: Fixture, seen: Glance | undefined): Json {
  return (model.closeUpOf(resource)?.key ? seen?.reply.response : seen?.record) ?? null;
}
