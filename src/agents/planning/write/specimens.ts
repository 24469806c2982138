import type { Json } from '../../../core/json.js';
import { fits } from '../../../schema/sample.js';
import { referenceTo } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import { about, fieldName, formatOf, isNumeric } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isControl, isState } from '../model/vocabulary.js';
import type { Script } from '../script.js';
import { concrete, daysFrom, isEnd, isMarked, valueFor } from '../values.js';
import { queryFor, querySlot, type View } from '../views.js';
import type { Desk } from './desk.js';
import { EVERYTHING, MOST_VALUES, startingState } from './observed-filters.js';

/** A thing, with the value of a filter that must find it and none of the others. */
export interface Specimen {
  thing: Thing;
  /** Absent for a thing that is only there to be left out. */
  value?: Json;
  needs: Draft[];
}

export const isBound = (slot: Slot) =>
  isNumeric(slot) && slot.words.some((word) => /^(min|max|minimum|maximum)$/.test(word));

/** Things that differ in what a filter asks about. */
export async function specimensFor(desk: Desk, view: View, resource: Resource, slot: Slot): Promise<Specimen[]> {
  const { script, knowledge } = desk;
  const maker = knowledge.makerOf(resource) as Operation;
  const name = fieldName(
    slot.words.filter((word) => !/^(only|by|min|max|minimum|maximum)$/.test(word) || slot.words.length === 1),
    resource,
  );
  const twinIn = (op: Operation) =>
    op.slots.find(
      (own) =>
        own !== op.target && (slot.ref ? own.ref === slot.ref : !own.ref && fieldName(own.words, resource) === name),
    );
  // The actions of one tool share their parameters, so a namesake there is a field only if it reads back.
  if (
    !slot.ref &&
    (isControl(slot.words) || (view.op.selector && slot !== querySlot(view.op) && !desk.viewOf(resource, slot)))
  )
    return [];
  const twin = twinIn(maker);
  let first: Thing | undefined;
  const make = (on: Script, values: [Slot, Json][] = []) => {
    const thing = on.fresh(resource, {
      values,
      beside: on.sharesParents(resource) && on === script ? first : undefined,
    });
    if (on === script) first ??= thing;
    return thing;
  };
  const specimen = (thing: Thing, value: Json): Specimen => ({ thing, value, needs: [thing.madeBy] });

  if (slot === querySlot(view.op)) {
    const form =
      view.query?.form ?? (/prefix/i.test(slot.name) ? 'label' : /pattern|glob/i.test(slot.name) ? undefined : 'token');
    const pair = form && view.mentions > 0 ? [make(script), make(script)] : [];
    // The prefix of a file is that of its whole path.
    const byPath = resource.place !== undefined && form === 'label' && !view.query;
    return pair
      .filter(({ call }) => call.label)
      .map((thing) => specimen(thing, byPath ? `\${${thing.variable}}` : queryFor(thing, form ?? 'label')));
  }
  if (slot.ref) {
    if (
      !twin ||
      !knowledge.makerOf(slot.ref) ||
      twin.given !== undefined ||
      !(twin.required || knowledge.extras.get(maker)?.includes(twin))
    )
      return [];
    const pair = [script.fresh(resource, { apart: true }), script.fresh(resource, { apart: true })];
    return pair.map((thing) => specimen(thing, referenceTo(thing.call.things.get(twin) as Thing, slot, knowledge)));
  }
  const options =
    slot.item.enum?.filter((value) => !EVERYTHING.test(String(value)) && !/delet|trash/i.test(String(value))) ??
    (slot.item.type === 'boolean' ? [true, false] : undefined);
  // `only_done: false` asks for everything.
  const oneSided =
    slot.item.type === 'boolean' &&
    (slot.words.includes('only') ||
      slot.shape.default === false ||
      (/\bonly\b|\b(if|when) true/i.test(about(slot)) &&
        !/false|\b(this|given|match\w*|whether|or|not)\b/i.test(about(slot))));
  const dated = /^date/.test(formatOf(slot) ?? '') && !/creat|updat|modif|added/i.test(`${slot.name} ${about(slot)}`);
  const end = /\b(until|to|before|end|max|latest)\b/.test(slot.words.join(' '));
  if (dated && (end || /\b(from|since|after|start|min|earliest)\b/.test(slot.words.join(' ')))) {
    const dates = maker.slots.filter(
      (own) => /^date/.test(formatOf(own) ?? '') && (own.required || knowledge.extras.get(maker)?.includes(own)),
    );
    // With two unrelated dates, there is no telling which one the filter means.
    if (dates.length === 0 || dates.filter((own) => !isEnd(own)).length > 1) return [];
    const [early, late] = [make(script), make(script)] as [Thing, Thing];
    const day = String(early.call.values.get(dates[0] as Slot));
    const usual = String(valueFor(slot, { seed: knowledge.seed, serial: 1, use: 'argument' }));
    if (
      ![day, usual].every((moment) => /^\d{4}-\d\d-\d\d/.test(moment)) ||
      day >= String(late.call.values.get(dates[0] as Slot))
    )
      return [];
    const inclusive =
      /\binclusive|\bon or (after|before)|\band including/i.test(`${about(slot)} ${view.op.description}`) &&
      day.length === 10 &&
      dates.length === 1;
    const own = String((end ? early : late).call.values.get(dates[0] as Slot));
    const between = inclusive && usual.length === 10 ? own : daysFrom(day.slice(0, 10), 2) + usual.slice(10);
    return [specimen(end ? early : late, between), { ...specimen(end ? late : early, between), value: undefined }];
  }
  if (!options) {
    if (!twin || !(twin.required || knowledge.extras.get(maker)?.includes(twin)) || twin.given !== undefined) return [];
    const pair = [make(script), make(script)].map((thing) =>
      specimen(thing, [thing.call.values.get(twin) ?? null].flat()[0] ?? null),
    );
    if (!isBound(slot))
      return pair.every(
        ({ value }) => (isMarked(value) || typeof value === 'number') && fits(slot.item, concrete(value ?? null)),
      )
        ? pair
        : [];
    const [low, high] = pair.sort((a, b) => Number(a.value) - Number(b.value)) as [Specimen, Specimen];
    const [inside, outside] = slot.words.some((word) => word.startsWith('min')) ? [high, low] : [low, high];
    const strict = /exclusive|strictly|(greater|more|less) than(?! or)|above|below|under|over/i.test(
      about(slot).replace(/at or \w+|or (above|below)/gi, ''),
    );
    return strict || low.value === high.value ? [] : [inside, { ...outside, value: undefined }];
  }
  const setter = twin
    ? undefined
    : knowledge.about(resource).find((op) => op.role === 'update' && knowledge.works(op) && twinIn(op));
  const own = twin ?? (setter && twinIn(setter));
  if (!own) {
    await startingState(desk, view, resource, slot, oneSided ? [true] : options);
    return [];
  }
  const found: Specimen[] = [];
  for (const value of options.filter((option) => fits(own.item, option)).slice(0, MOST_VALUES)) {
    const values: [Slot, Json][] = [[own, own.list ? [value] : value]];
    const works = await desk.probe(setter ?? maker, (lab) => (setter ? { on: make(lab), values } : { values }));
    if (
      works.kind !== 'works' ||
      (isState(slot.words) &&
        /archiv|hidden/i.test(String(value)) &&
        view.op.slots.some((other) => other !== slot && /archiv|hidden/i.test(other.name)))
    )
      continue;
    const thing = make(script, setter ? [] : values);
    found.push({ thing, value, needs: setter ? [script.test(setter, { on: thing, values }).draft] : [thing.madeBy] });
  }
  return found.map((each) => (oneSided && each.value === false ? { ...each, value: undefined } : each));
}
