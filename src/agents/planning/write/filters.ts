import { deepEqual, type Json } from '../../../core/json.js';
import { asText, preview } from '../../../core/json-text.js';
import { fits } from '../../../schema/sample.js';
import { referenceTo } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import { mentions } from '../explore/repair.js';
import { about, fieldName, isNumeric } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isControl, isState } from '../model/vocabulary.js';
import { a, type Script, SUCCEEDS } from '../script.js';
import { concrete, isMarked } from '../values.js';
import { hides, lookingAt, queryFor, querySlot, shows, type View } from '../views.js';
import type { Desk } from './desk.js';
import { EVERYTHING, existingData, INEXACT, MOST_VALUES, startingState } from './observed-filters.js';

/** A thing, with the value of a filter that must find it and none of the others. */
interface Specimen {
  thing: Thing;
  /** Absent for a thing that is only there to be left out. */
  value?: Json;
  needs: Draft[];
}

/** Each filter finds what matches and leaves out what does not. */
export async function filters(desk: Desk, op: Operation): Promise<void> {
  if (op.role !== 'list') return;
  const all = [...desk.knowledge.views].flatMap(([resource]) =>
    desk
      .views(resource)
      .filter((view) => view.op === op)
      .map((view) => ({ resource, view })),
  );
  const { resource, view } = all.find((entry) => entry.resource === op.resource) ?? all[0] ?? {};
  if (!resource || !view || !desk.knowledge.makerOf(resource)) return existingData(desk, op);
  for (const slot of op.slots) {
    if (
      (view.query && slot !== view.query.slot) ||
      (op.selector && !slot.ref && !isForListing(op, slot)) ||
      slot.ref?.place
    )
      continue;
    if (!(await desk.worksWith(op, slot))) continue;
    const specimens = await specimensFor(desk, view, resource, slot);
    let last: Draft | undefined;
    for (const { thing, value, needs } of specimens) {
      if (value === undefined) continue;
      const rivals = INEXACT.test(
        slot === querySlot(op)
          ? `${about(slot)} ${op.description.replace(/sort\w*|order\w*/gi, '')}`
          : isBound(slot)
            ? ''
            : about(slot),
      )
        ? []
        : specimens.filter((other) => !deepEqual(other.value, value));
      const asked =
        slot === querySlot(op) && value === thing.call.label?.text
          ? { ...view, query: { slot, form: 'label' as const } }
          : view;
      const pass_criteria = [
        SUCCEEDS,
        ...shows(asked, thing),
        ...rivals.flatMap((rival) => hides(view, rival.thing, false) ?? []),
      ];
      const options = lookingAt(view, thing);
      const name = `finds only what matches ${slot.name}${slot.item.enum || typeof value !== 'string' ? ` ${preview(value, 40)}` : ''}`;
      const values: [Slot, Json][] = [...options.values, [slot, slot.list ? [value] : value]];
      last = desk.test(
        op,
        { ...options, values },
        {
          name,
          pass_criteria,
          needs: [...needs, ...rivals.flatMap((rival) => rival.needs)],
          concern: `${op.label} filters by ${slot.name}`,
        },
      ).draft;
      if (!slot.item.enum && typeof value === 'string') break;
    }
    if (slot === querySlot(op) && specimens[0]) last = searchedFields(desk, view, slot, specimens[0].thing) ?? last;
    desk.tidy(
      specimens.map(({ thing }) => thing),
      last,
    );
  }
}

/** A search also finds a thing by each other text that its description says it looks in. */
function searchedFields(desk: Desk, view: View, query: Slot, thing: Thing): Draft | undefined {
  const { op } = view;
  const promise = `${op.description.split(/\.\s|\breturn/i)[0]} ${about(query)}`;
  if (view.query?.form !== 'token' || INEXACT.test(promise)) return undefined;
  const tests = [...thing.call.values].flatMap(([slot, value]) => {
    const mark = /\$\{RUN_ID\}v\d+[a-z]/.exec(asText(value))?.[0];
    if (!mark || slot.ref || !mentions(promise, slot) || op.noun.includes(slot.words.join(' '))) return [];
    const { on, values } = lookingAt(view, thing);
    const fields = {
      name: `finds ${a(thing.resource.name)} by its ${slot.name}`,
      needs: [thing.madeBy],
      concern: `${op.label} filters by ${query.name}`,
    };
    return [
      desk.test(
        op,
        { on, values: [...values, [query, mark]] },
        { ...fields, pass_criteria: [SUCCEEDS, ...shows(view, thing)] },
      ).draft,
    ];
  });
  return tests.at(-1);
}

/** In a tool with several actions, a parameter filters only if a description ties it to the listing. */
function isForListing({ description }: Operation, slot: Slot): boolean {
  const listing = /\b(list|filter|search)/i;
  return (
    listing.test(about(slot)) ||
    description
      .split(/[.;\n]\s*/)
      .some((sentence) => listing.test(sentence) && !/\b(create|update)\b/i.test(sentence) && mentions(sentence, slot))
  );
}

const isBound = (slot: Slot) => isNumeric(slot) && slot.words.some((word) => /^(min|max|minimum|maximum)$/.test(word));

async function specimensFor(desk: Desk, view: View, resource: Resource, slot: Slot): Promise<Specimen[]> {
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
    return pair
      .filter((thing) => thing.call.label && !(thing.resource.place && form === 'label' && !view.query))
      .map((thing) => specimen(thing, queryFor(thing, form ?? 'label')));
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
      (/\bonly\b/i.test(about(slot)) && !/false/i.test(about(slot))));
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
