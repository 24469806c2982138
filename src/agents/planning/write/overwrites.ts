import type { Json } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { fits } from '../../../schema/sample.js';
import { keyOf } from '../knowledge.js';
import { fieldName } from '../model/slots.js';
import type { Operation, Slot } from '../model/types.js';
import { concrete, isLongText, isMarked } from '../values.js';
import { holdsAll } from '../views.js';
import type { Desk } from './desk.js';

/** Writing to a key again replaces what was there, also with something shorter or with nothing. */
export async function overwrites(desk: Desk, op: Operation): Promise<void> {
  const { resource, description } = op;
  const key = keyOf(op);
  const [view] = desk.views(resource);
  const replaces = /^(set|put|upsert)$/.test(op.verb) || /overwrit|replac|update/i.test(description);
  const guarded =
    /\b(fails?|refus\w+|errors?)\b[^.]{0,40}\bexists|\bunless\b/i.test(description) ||
    op.slots.some((slot) => /overwrite|force/i.test(slot.name) && slot.shape.default !== true);
  if (op.role !== 'create' || !op.upsert || !resource || !view || !key || !replaces || guarded) return;
  const content = op.slots.find(
    (slot) => !slot.names && !slot.list && isLongText(slot) && view.fields.has(fieldName(slot.words, resource)),
  );
  const variants: [what: string, values: [Slot, Json][]][] = [['other values', []]];
  for (const [what, text] of [
    ['shorter text', 'Short ${RUN_ID}'],
    ['empty text', ''],
  ] as const) {
    const allowed =
      content &&
      fits(content.shape, concrete(text)) &&
      (await desk.probe(op, { values: [[content, text]] })).kind === 'works';
    if (allowed) variants.push([what, [[content, text]]]);
  }
  const concern = `${op.label} replaces`;
  for (const [what, values] of variants) {
    const thing = desk.script.make(op, { full: true });
    const options = {
      beside: thing,
      full: true,
      values: [[key, thing.call.values.get(key) ?? null] as const, ...values],
    };
    const { draft, call } = desk.test(op, options, {
      name: `replaces an existing ${resource.name} with ${what}`,
      needs: [thing.madeBy],
      concern,
    });
    const now = { ...thing, call: { ...call, label: call.label?.slot === key ? thing.call.label : call.label } };
    const old = content && thing.call.values.get(content);
    const dropped =
      isMarked(old) && view.single ? [`Output does not contain ${stringifyJson(old.split('\n')[0])}`] : [];
    const fields = { name: `${op.label} keeps only the ${what} that came last`, needs: [draft], concern };
    desk.tidy([thing], desk.look(view, now, [...holdsAll(view, now), ...dropped], fields));
  }
}
