import { deepEqual, field, type Json } from '../../../core/json.js';
import { preview, stringifyJson } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { fits } from '../../../schema/sample.js';
import { findsIn } from '../explore/ids.js';
import { mainList } from '../explore/outline.js';
import { about, fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { SUCCEEDS } from '../script.js';
import { hides, lookingAt, recordOf, shows, type View } from '../views.js';
import type { Desk } from './desk.js';

export const MOST_VALUES = 6;
export const EVERYTHING = /^(all|any|both|\*)$/i;
export const INEXACT =
  /\b(at least|at most|or (higher|lower|above|below|more|later)|minimum|maximum|sort|order|also include|include \w+ too|fuzzy|semantic|similar|relevan|rank)/i;

/** No parameter sets the field, so all that is known is the state that a new thing says it is in. */
export async function startingState(
  desk: Desk,
  view: View,
  resource: Resource,
  slot: Slot,
  options: Json[],
): Promise<void> {
  const place = view.fields.get(
    fieldName(
      slot.words.filter((word) => word !== 'only'),
      resource,
    ),
  );
  if (place?.kind !== 'path' || !view.items || !desk.lab || INEXACT.test(about(slot))) return;
  const seed = desk.lab.script.thingFor(resource, 'seed', 0);
  const reply = await desk.reply(view.op, lookingAt(view, seed));
  const state = reply && findsIn(reply, `${recordOf(view, seed)}${place.path}`, desk.lab.variables);
  if (state === undefined || !fits(slot.item, state)) return;
  const thing = desk.script.thingFor(resource, 'seed', 0);
  for (const value of options.slice(0, MOST_VALUES)) {
    // `active` may stand for several states, but `done` never stands for a new thing's.
    if (!deepEqual(value, state) && /^(active|open|pending|current|unresolved|incomplete)$/i.test(String(value)))
      continue;
    const criteria = deepEqual(value, state) ? shows(view, thing) : (hides(view, thing, false) ?? []);
    const { values, on } = lookingAt(view, thing);
    const fields = {
      name: `finds only what matches ${slot.name} ${preview(value, 40)}`,
      needs: [thing.madeBy],
      concern: `${view.op.label} filters by ${slot.name}`,
    };
    desk.test(
      view.op,
      { on, values: [...values, [slot, slot.list ? [value] : value]] },
      { ...fields, pass_criteria: [SUCCEEDS, ...[criteria].flat()] },
    );
  }
}

/** With nothing of our own to find, whatever a filter does return must still match it. */
export async function existingData(desk: Desk, op: Operation): Promise<void> {
  const choices = op.slots.filter((slot) => slot.item.enum && !slot.list && !INEXACT.test(about(slot)));
  const list = choices.length > 0 ? mainList((await desk.reply(op))?.response ?? null) : undefined;
  for (const slot of choices) {
    const options = (slot.item.enum ?? []).filter((value) => !EVERYTHING.test(String(value)));
    const isOption = (item: Json) => options.some((value) => deepEqual(value, field(item, slot.name)));
    if (!list || list.value.length === 0 || !list.value.every(isOption)) continue;
    const items = formatPath('response', list.path);
    for (const value of options.slice(0, MOST_VALUES)) {
      const reply = await desk.reply(op, { values: [[slot, value]] });
      if (!reply || !Array.isArray(findsIn(reply, items))) continue;
      const others = options
        .filter((other) => other !== value)
        .map((other) => `${items} does not contain ${stringifyJson({ [slot.name]: other })}`);
      const fields = {
        name: `finds only what matches ${slot.name} ${preview(value, 40)}`,
        concern: `${op.label} filters by ${slot.name}`,
      };
      desk.test(op, { values: [[slot, value]] }, { ...fields, pass_criteria: [SUCCEEDS, ...others] });
    }
  }
}
