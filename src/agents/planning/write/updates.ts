import { deepEqual, type Json } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { currentValue } from '../compose.js';
import type { Call, Draft, Thing } from '../drafts.js';
import { learnFields } from '../explore/sightings.js';
import { about, fieldName, isText } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isControl, isState } from '../model/vocabulary.js';
import { a, type Script, SUCCEEDS } from '../script.js';
import { isMarked, markIn } from '../values.js';
import { holds, holdsAll, lookingAt, querySlot, shows, type View } from '../views.js';
import { concerns } from './concerns.js';
import type { Desk } from './desk.js';
import { listedOnce } from './duplicates.js';
import { variableSlots } from './edges.js';
import { looksIn } from './filters.js';
import { validChange } from './negatives.js';

const REPLACES =
  /\b(replac\w+ (the )?(whole|entire|all)|full (replace|update)|overwrit\w+ (the )?(whole|entire|all)|omitted fields are (reset|cleared))/i;
const ACCUMULATES = /\b(add|append|prepend|remove|merge|delta|increment|amount to|by)\b/i;

/** An update persists and leaves the other fields alone. Each field gets a thing of its own, so failures stay apart. */
export async function updates(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  if (!resource || !desk.knowledge.makerOf(resource) || op.role !== 'update') return;
  for (const slot of variableSlots(desk, op)) {
    if (
      slot === op.target ||
      slot.names ||
      (slot.ref &&
        slot.required &&
        desk.knowledge.makerOf(resource)?.slots.some((own) => own.required && own.ref === slot.ref))
    )
      continue;
    if (isOldText(slot) || (isControl(slot.words) && slot.required)) continue;
    if (desk.lab && (await desk.probe(op, (lab) => ({ on: lab.fresh(resource), add: [slot] }))).kind !== 'works')
      continue;
    await learnUpdatedField(desk, op, slot);
    const neighbour =
      desk.views(resource).length > 0 && desk.knowledge.deleterOf(resource) ? desk.script.fresh(resource) : undefined;
    const thing = desk.script.fresh(resource, desk.script.sharesParents(resource) ? { beside: neighbour } : {});
    const { draft, call } = desk.test(
      op,
      { on: thing, add: [slot] },
      { name: `accepts a new ${slot.name}`, concern: concerns.saving(op) },
    );
    const view = desk.viewOf(resource, slot) ?? desk.views(resource)[0];
    const relabelled = fieldName(slot.words, resource) === fieldName(thing.call.label?.slot.words ?? [], resource);
    if (view && neighbour) {
      const fields = {
        name: `${op.label} of one ${slot.name} leaves the next ${resource.name} alone`,
        needs: [draft],
        concern: concerns.sparing(resource),
      };
      desk.tidy([neighbour], desk.look(view, neighbour, holdsAll(view, neighbour), fields));
    }
    if (!view || (!view.single && (isState(slot.words) || slot.ref || (relabelled && view.query)))) continue;
    const kept = desk.look(view, thing, saved(view, thing, call, slot), {
      name: `${op.label} keeps the new ${slot.name}`,
      needs: [draft],
      concern: concerns.saving(op),
    });
    findable(desk, op, { thing, call, slot, draft });
    const others =
      REPLACES.test(op.description) || op.slots.some(isOldText) ? [] : holdsAll(view, untouched(thing, call, slot));
    const fields = {
      name: `${op.label} leaves all but ${slot.name} alone`,
      needs: [draft],
      concern: `${op.label} leaves other fields alone`,
    };
    desk.tidy([thing], desk.look(view, thing, others, fields) ?? kept);
  }
}

/** What only an update can set, such as a status, survives the next update. */
export async function laterFields(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  const maker = desk.knowledge.makerOf(resource);
  if (op.role !== 'update' || !resource || !maker || !desk.lab || REPLACES.test(op.description)) return;
  const made = [...desk.knowledge.recipeFor(maker).set, ...(desk.knowledge.extras.get(maker) ?? [])].map((slot) =>
    fieldName(slot.words, resource),
  );
  for (const slot of variableSlots(desk, op)) {
    const view = desk.viewOf(resource, slot);
    const isLater = !slot.required && !slot.ref && !slot.names && !made.includes(fieldName(slot.words, resource));
    const change = view?.single && isLater ? await validChange(desk, op, slot) : undefined;
    if (!view || !change) continue;
    const twice = (script: Script) => {
      const thing = script.fresh(resource);
      const first = script.test(op, { on: thing, add: [slot] });
      return { thing, first, second: script.test(op, { on: thing, add: [change] }, { needs: [first.draft] }).draft };
    };
    if ((await desk.lab.run(twice(desk.lab.script).second)).kind !== 'works') continue;
    const { thing, first, second } = twice(desk.script);
    const fields = {
      name: `${op.label} leaves ${slot.name} as an earlier call set it`,
      needs: [second],
      concern: concerns.saving(op),
    };
    desk.tidy([thing], desk.look(view, thing, [holds(view, thing, slot, first.call.values.get(slot) ?? null)], fields));
  }
}

/** Lists and searches follow an update: the thing is there once, and is found by its new text. */
function findable(
  desk: Desk,
  op: Operation,
  { thing, call, slot, draft }: { thing: Thing; call: Call; slot: Slot; draft: Draft },
): void {
  const { resource } = thing;
  const list = desk.listOf(resource);
  const relabelled = fieldName(slot.words, resource) === fieldName(thing.call.label?.slot.words ?? [], resource);
  const fields = { needs: [draft], concern: concerns.saving(op) };
  if (list && !relabelled && !isState(slot.words) && desk.isFirst(op, `${op.label} once`)) {
    desk.look(list, thing, [listedOnce(list, thing)], {
      name: `${op.label} leaves one ${resource.name}, not two`,
      ...fields,
    });
  }
  const mark = markIn(call.values.get(slot));
  for (const view of mark ? desk.views(resource) : []) {
    const query = view.single ? undefined : querySlot(view.op);
    const found = relabelled ? `Output mentions ${stringifyJson(call.values.get(slot))}` : shows(view, thing)[0];
    if (!query || !mark || !found || !looksIn(view, query, slot)) continue;
    const { on, values } = lookingAt(view, thing);
    const name = `finds ${a(resource.name)} by the ${slot.name} that ${op.label} gave it`;
    desk.test(
      view.op,
      { on, values: [...values, [query, mark]] },
      { name, pass_criteria: [SUCCEEDS, found], ...fields },
    );
  }
}

const isOldText = (slot: Slot) => isText(slot) && /^(old|find|search)\b/.test(slot.words.join(' '));

/** The thing with only those fields that the call did not change. */
function untouched(thing: Thing, call: Call, changed: Slot): Thing {
  const nameOf = (slot: Slot) => fieldName(slot.words, thing.resource);
  const sent = [...call.values].filter(
    ([slot, value]) => slot === changed || (!slot.ref && !deepEqual(value, currentValue(thing, slot, call.op))),
  );
  // `add_tags` changes `tags`, and `done` may change `status`.
  const affects = (own: Slot) =>
    sent.some(
      ([slot]) =>
        nameOf(slot).includes(nameOf(own)) ||
        (slot.ref && slot.ref === own.ref) ||
        (isState(slot.words) && isState(own.words)),
    );
  return {
    ...thing,
    call: { ...thing.call, values: new Map([...thing.call.values].filter(([own]) => !affects(own))) },
  };
}

function saved(view: View, thing: Thing, call: Call, slot: Slot): (string | undefined)[] {
  const value = call.values.get(slot) ?? null;
  const old = [...call.values].find(([other]) => isOldText(other))?.[1];
  const quoted = (text: Json) => stringifyJson([text].flat()[0]);
  if (isMarked(old) && isMarked(value) && view.single)
    return [`Output contains ${quoted(value)}`, `Output does not contain ${quoted(old)}`];
  if (
    !ACCUMULATES.test(
      `${slot.words.join(' ')} ${slot.list || slot.item.type !== 'string' ? `${about(slot)} ${slot.list ? call.op.description : ''}` : ''}`,
    )
  ) {
    const criterion = holds(view, thing, slot, value);
    if (criterion) return [criterion];
  }
  // A prose reader that shows the thing's other texts shows this one too.
  const showsText =
    view.single &&
    [...view.fields.values()].some(({ kind }) => kind === 'text' || kind === 'labelled' || kind === 'whole');
  const known =
    view.fields.has(fieldName(slot.words, thing.resource)) ||
    (showsText && /^(body|content|text)$/.test(fieldName(slot.words, thing.resource)));
  return known && isMarked([value].flat()[0]) && !/\bremove/.test(slot.words.join(' '))
    ? [`Output mentions ${quoted(value)}`]
    : [];
}

/** A field that only an update can set has not been seen in any view yet. */
async function learnUpdatedField({ lab, knowledge }: Desk, op: Operation, slot: Slot): Promise<void> {
  const resource = op.resource as Resource;
  const name = fieldName(slot.words, resource);
  const [view] = knowledge.views.get(resource) ?? [];
  if (
    !lab ||
    !view ||
    view.missing ||
    knowledge.makerOf(resource)?.slots.some((own) => fieldName(own.words, resource) === name && view.fields.has(name))
  )
    return;
  if (op.slots.some(isOldText)) return;
  const thing = lab.script.fresh(resource);
  const { draft, call } = lab.script.test(op, { on: thing, add: [slot] });
  const trial = await lab.run(lab.script.test(view.op, lookingAt(view, thing), { needs: [draft] }).draft);
  if (trial.kind !== 'works') return;
  learnFields(view, thing, [[slot, call.values.get(slot) ?? null]], trial.reply, lab);
  // If it came back wrong, the test that follows is the one to fail.
  view.wrong.delete(name);
}
