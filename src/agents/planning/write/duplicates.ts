import { stringifyJson } from '../../../core/json-text.js';
import type { Thing } from '../drafts.js';
import { mentions } from '../explore/repair.js';
import { keyOf } from '../knowledge.js';
import { about, fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { leadingVerb } from '../model/verbs.js';
import { EITHER } from '../script.js';
import { isMarked } from '../values.js';
import { holdsAll, type View } from '../views.js';
import type { Desk } from './desk.js';
import { REFUSED, validChange } from './negatives.js';

const UNIQUE =
  /\bunique\b|\b(fails?|errors?|refus\w+|reject\w*)\b[^.]{0,60}\b(exists|duplicate|taken|in use|the same)|must not (already )?exist|already in use/i;
const FORGIVES =
  /\b(ignor\w+|skip\w*|silent\w*|overwrit\w+|replac\w+|ensure|idempotent|merg\w+|does nothing|updates?)\b/i;

/** The criterion that a list has a thing no more than once. */
export const listedOnce = (list: View, { call }: Thing) =>
  call.label && `Output contains ${stringifyJson(call.label.text)} at most ${list.mentions} times`;

/** One key names one thing, and a field that is said to be unique stays so. */
export async function duplicates(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  const [view] = desk.views(resource);
  if (!resource || !view || op.upsert || !desk.knowledge.makerOf(resource)) return;
  if (op.role === 'create') secondCreate(desk, op, resource, view);
  if (op.role === 'update') await clashingUpdate(desk, op, resource, view);
}

function uniqueSlot(op: Operation): Slot | undefined {
  const sentence = op.description.split(/(?<=\.)\s/).find((each) => UNIQUE.test(each)) ?? '';
  const texts = op.slots.filter((slot) => !slot.ref && !slot.list && slot.item.type === 'string' && !slot.item.enum);
  return (
    texts.find((slot) => /\bunique\b/i.test(about(slot))) ??
    texts.find((slot) => slot.required && mentions(sentence, slot))
  );
}

function secondCreate(desk: Desk, op: Operation, resource: Resource, view: View): void {
  const key = keyOf(op);
  const unique = key ?? uniqueSlot(op);
  const said = `${op.description} ${unique ? about(unique) : ''}`;
  // A key that is only part of a thing's identity, as a tag's text is, may be used again.
  const addressed = desk.knowledge.about(resource).some((other) => other.role === 'read' && other.target);
  if (!unique || !(addressed || UNIQUE.test(said))) return;
  const thing = desk.script.make(op, { full: true, add: [unique] });
  const refused = UNIQUE.test(said) && !FORGIVES.test(said);
  const concern = `${op.label} keeps ${unique.name} unique`;
  const again = desk.test(
    op,
    { beside: thing, full: true, values: [[unique, thing.call.values.get(unique) ?? null]] },
    {
      name: `${refused ? 'refuses' : 'copes with'} a ${unique.name} that is taken`,
      mode: 'negative',
      pass_criteria: refused && !unique.path.includes(0) ? REFUSED : [EITHER],
      needs: [thing.madeBy],
      concern,
    },
  );
  if (!key) return;
  const fields = { mode: 'edge_case' as const, needs: [again.draft], concern };
  const list = desk.listOf(resource);
  if (list)
    desk.look(list, thing, [listedOnce(list, thing)], {
      name: `${op.label} makes no second ${resource.name} with one ${key.name}`,
      ...fields,
    });
  if (!FORGIVES.test(said) && leadingVerb(op.description)?.intent !== 'put')
    desk.look(view, thing, holdsAll(view, thing), {
      name: `${op.label} does not replace an existing ${resource.name}`,
      ...fields,
    });
}

/** This refusal comes late in a server's code, so it is the one most likely to follow half a write. */
async function clashingUpdate(desk: Desk, op: Operation, resource: Resource, view: View): Promise<void> {
  const maker = desk.knowledge.makerOf(resource);
  const original = maker && uniqueSlot(maker);
  const slot =
    original &&
    op.slots.find(
      (each) => !each.ref && !each.names && fieldName(each.words, resource) === fieldName(original.words, resource),
    );
  if (!original || !slot || FORGIVES.test(about(original))) return;
  const holder = desk.script.fresh(resource, { add: [original] });
  const taken = holder.call.values.get(original);
  if (!isMarked(taken)) return;
  const thing = desk.script.fresh(resource, { add: [original], beside: holder });
  const change = await validChange(desk, op, slot);
  const { draft } = desk.test(
    op,
    { on: thing, values: [[slot, taken]], add: change ? [change] : [] },
    {
      name: `refuses the ${slot.name} of another ${resource.name}`,
      mode: 'negative',
      pass_criteria: REFUSED,
      needs: [holder.madeBy],
    },
  );
  desk.look(view, thing, holdsAll(view, thing), {
    name: `${op.label} changes nothing when the ${slot.name} is taken`,
    mode: 'edge_case',
    needs: [draft],
  });
}
