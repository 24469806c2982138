import { fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { verbOf } from '../model/verbs.js';
import { hides, lookingAt, shows, type View } from '../views.js';
import type { Lab } from './lab.js';

/** A verb that we do not know shows its meaning in use: it takes the thing's own fields, or the thing is gone after it. */
export async function learnRoles(resource: Resource, lab: Lab): Promise<void> {
  const { knowledge } = lab;
  const view = knowledge.views.get(resource)?.find(({ missing, crowded }) => !missing && !crowded);
  const fields = new Set(knowledge.makerOf(resource)?.slots.map((slot) => fieldName(slot.words, resource)));
  if (!view || fields.size === 0) return;
  for (const op of knowledge.about(resource)) {
    if (op.role !== 'action' || !op.target || !knowledge.works(op) || op.slots.some((slot) => slot.names)) continue;
    const inputs = op.slots.filter((slot) => !slot.ref);
    const known = inputs.filter((slot) => fields.has(fieldName(slot.words, resource)));
    if (!verbOf([op.verb], '') && known.length >= 2 && inputs.every((slot) => !slot.required || known.includes(slot)))
      op.role = 'update';
    else if (!knowledge.deleterOf(resource) && view.single && (await removes(op, view, resource, lab)))
      op.role = 'delete';
  }
}

async function removes(op: Operation, view: View, resource: Resource, lab: Lab): Promise<boolean> {
  const thing = lab.script.fresh(resource, { apart: true });
  const parents = [...thing.call.values.keys()].flatMap((slot): Slot['ref'][] => (slot.ref ? [slot.ref] : []));
  const { draft } = lab.script.test(op, { on: thing });
  if (shows(view, thing).length === 0 || (await lab.run(draft)).kind !== 'works') return false;
  const after = await lab.run(lab.script.test(view.op, lookingAt(view, thing)).draft);
  // A getter of several things leaves out what is gone.
  const leftOut =
    after.kind === 'works' && view.op.target?.list === true && lab.confirms(hides(view, thing), after.reply);
  return (
    leftOut ||
    (after.kind === 'refused' &&
      op.slots.every((slot) => !slot.required || slot === op.target || parents.includes(slot.ref)))
  );
}
