import { saysItAdds, saysItDraws } from '../../../../contract/draft/descriptions.js';
import { factorsAmong, isLog, soundsCounted, soundsSummed } from '../../../../contract/draft/names.js';
import { GREATEST_AMOUNT } from '../../../../contract/draft/values.js';
import { type Amount, lastName, placesIn, writeAmount } from '../../../../contract/notation.js';
import { isAmount } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource, type Role } from '../../../../contract/types.js';
import { castFor, movesState } from '../../scripts/changes.js';
import { inputsOf, numbersFrom, quantitiesOf } from '../../scripts/quantities.js';
import type { Fixture, Sketch } from '../../scripts/sketch.js';
import { isClose, numbersOf } from '../facts.js';
import type { Study } from '../study.js';
import { firstGlance } from '../views/glance.js';
import { locate } from '../views/sightings.js';

type NumberPlace = Pick<Amount, 'of' | 'reader' | 'field'>;
type Figures = Map<string, NumberPlace & { number: number }>;

/** The numbers of these records now, through each reader that takes their key. */
export async function figuresOf(study: Study, records: ReadonlyMap<string, Fixture>): Promise<Figures> {
  const { model } = study;
  const all: Figures = new Map();
  for (const [of, fixture] of records) {
    const closest = model.closeUpOf(fixture.resource);
    const others = fixture.resource.read.filter(
      (view) => view !== closest && !view.at && !model.isBroken(view) && !isLog(model.op(view)),
    );
    for (const view of [closest ?? [], others].flat()) {
      const reply = await study.ask(view, { on: fixture });
      const record = reply && (view.at ? locate(study, view, reply, fixture) : reply.response);
      const reader = view === closest ? undefined : nameOf(view);
      for (const [field, number] of numbersOf(record))
        all.set(`${of} ${reader} ${field}`, { of, reader, field, number });
    }
  }
  return all;
}

/** A number that has gone down is drawn on, so the records that are made for such calls get plenty of it. */
export function noteDraws(
  { model }: Study,
  records: ReadonlyMap<string, Fixture>,
  before: Figures,
  after: Figures,
): void {
  for (const [name, { of, field, number }] of after) {
    const { resource, fields } = records.get(of) as Fixture;
    const was = before.get(name)?.number ?? number;
    const place = placesIn(model.closeUpOf(resource)).find(({ where }) => where === field);
    // What is left of a capacity is no field, but started as one.
    const [capacity] =
      [...fields].find(
        ([, { value }]) => Number.isInteger(value) && Number(value) > was && Number(value) - was <= GREATEST_AMOUNT,
      ) ?? [];
    const source = place?.field ?? capacity;
    if (source && number < was) model.noteDrawn(resource, source, place ? 'stock' : 'room');
  }
}

/** Makes each create under a parent, and each action with a number, twice, and sees which numbers move by what it sends. */
export async function measureAmounts(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const hasNumbers = (owner: Resource): boolean =>
    (model.numbers.get(owner)?.length ?? 0) > 0 ||
    owner.read.some(({ shows }) => !shows) ||
    (model.closeUpOf(owner)?.key !== undefined && !model.closeUpOf(owner)?.at) ||
    model.parentsOf(createOf(owner)).some(([, parent]) => hasNumbers(parent));
  const isChild = model.parentsOf(createOf(resource)).some(([, parent]) => model.numbers.get(parent)?.length);
  const linkedBy = ({ after = [] }: Call) =>
    after
      .flatMap((name) => model.named(name, resource) ?? [])
      .flatMap((first) => model.parentsOf(first))
      .flatMap(([, each]) => (each === resource ? [] : each));
  const mayMoveOne = (call: Call) =>
    model.op(call).parameters.some(isAmount) ||
    ((isChild || linkedBy(call).some(hasNumbers)) && movesState(resource, nameOf(call)));
  for (const call of model.unbroken([...resource.create, ...resource.actions.filter(mayMoveOne)])) {
    const parents = model.parentsOf(call).map(([, parent]) => parent);
    const owners = [...parents, ...(call.key ? [resource] : []), ...linkedBy(call)];
    if (call.name || !owners.some(hasNumbers) || [resource, ...owners].some((each) => model.stuck.has(each))) continue;
    const { how, records } = castFor(script, call);
    for (const { keyed, done } of records.values())
      for (const setUp of [keyed, ...done.values()]) await prober.run(setUp);
    const seen = [await figuresOf(study, records)];
    const sent: Sketch[] = [];
    while (sent.length < 2) {
      const write = script.send(call, { ...how, fill: quantitiesOf(model, call) });
      if (!(await prober.reply(write))) break;
      sent.push(write);
      seen.push(await figuresOf(study, records));
    }
    const amounts = [...(seen[1] ?? [])].flatMap(([name, gauge]) => {
      const numbers = seen.map((each) => each.get(name)?.number);
      return amountOf(study, call, gauge, numbers, sent) ?? [];
    });
    if (amounts.length > 0) call.amounts = amounts.map(writeAmount);
    if (seen[0] && seen[1] && linkedBy(call).length > 0) noteDraws(study, records, seen[0], seen[1]);
    await prober.tidy();
  }
}

/** A number is a running one if it moves by what is sent both times. If only once, its name has to say that it is. */
function amountOf(
  { model }: Study,
  call: Call,
  gauge: NumberPlace,
  [start = 0, ...then]: (number | undefined)[],
  sent: readonly Sketch[],
): Amount | undefined {
  const { resource, role } = model.placeOf(call) as { resource: Resource; role: Role };
  const labels = quantitiesOf(model, call).filter((label) => typeof sent[0]?.values?.get(label) === 'number');
  const changes = then.map((number = Number.NaN, i) => number - (i === 0 ? start : (then[i - 1] ?? Number.NaN)));
  const [first = 0] = changes;
  if (then.includes(undefined)) return undefined;
  const isSet = (label: string) => then.every((number, i) => number === sent[i]?.values?.get(label));
  const added = role === 'actions' && saysItAdds(model.op(call)) && labels.find(isSet);
  if (added) return { ...gauge, sign: '+', by: [added] };
  const sign = first < 0 ? '-' : '+';
  const isCounted = role === 'create' && (first < 0 || soundsCounted(gauge.field, resource.name));
  const products = [
    ...labels.map((label) => [label]),
    ...labels.flatMap((a, i) => labels.slice(i + 1).map((b) => [a, b])),
    ...(isCounted ? [[]] : []),
  ];
  const fits = (by: string[]) => (change: number, i: number) =>
    isClose(
      change * Math.sign(first),
      by.reduce((product, label) => product * Number(sent[i]?.values?.get(label)), 1),
    );
  const isRunning = soundsSummed(gauge.field) || first < 0;
  const by = products.find(
    (each) =>
      first !== 0 &&
      fits(each)(first, 0) &&
      ((changes.length > 1 && changes.every(fits(each))) || isRunning || each.length === 0),
  );
  const factors = factorsAmong(labels);
  // A total that grows by the price alone has left the quantity out.
  if (by)
    return {
      ...gauge,
      sign,
      by: factors && by.join() === factors[1] && /total|sum|gesamt/i.test(gauge.field) ? factors : by,
    };
  const [quantity] = labels;
  if (first === 0 && quantity && !gauge.reader && saysItDraws(model.op(call), lastName(gauge.field)))
    return { ...gauge, sign: '-', by: [quantity] };
  if (role === 'actions' && labels.length === 0)
    return first < 0 && gauge.of !== call.key ? { ...gauge, sign } : undefined;
  return first !== 0 && (role === 'create' || model.op(call).guess === 'create') && isRunning
    ? { ...gauge, sign }
    : undefined;
}

/** Finds the numbers that follow from a record's own: they are alike in two records just when those are. */
export async function findDerived(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const view = model.closeUpOf(resource);
  const inputs = inputsOf(model, resource);
  const ours = placesIn(view).map(({ where }) => where);
  const others = (model.numbers.get(resource) ?? []).filter((name) => !ours.includes(name));
  if (!view?.at || inputs.length === 0 || others.length === 0 || model.stuck.has(resource)) return;
  const first = script.make(resource, { fill: 'plain' });
  const under = [...first.parents.values()];
  const alike = (besides: string[]) =>
    script.make(resource, { fill: 'plain', under, values: numbersFrom(model, first, besides) });
  const rows: Map<string, number>[] = [];
  for (const fixture of [first, alike([]), alike(inputs)])
    rows.push(numbersOf((await firstGlance(study, fixture))?.record));
  const [a, same, other] = rows;
  // A plain copy may be meant to keep the first value.
  const isCopy = (name: string) => ours.some((where) => rows.every((row) => row.get(where) === row.get(name)));
  const follows = (name: string) =>
    other?.has(name) && a?.get(name) === same?.get(name) && a?.get(name) !== other.get(name);
  const isKept = (name: string) => isCopy(name) || /orig|init|first|start/i.test(name);
  const derived = others.filter((name) => follows(name) && !isKept(name));
  model.derived.set(resource, derived);
  await prober.tidy();
}
