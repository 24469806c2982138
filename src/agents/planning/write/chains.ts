import type { Draft } from '../drafts.js';
import { fieldName } from '../model/slots.js';
import type { Resource } from '../model/types.js';
import { isControl } from '../model/vocabulary.js';
import { a } from '../script.js';
import { isFreeText } from '../values.js';
import { holds, holdsAll, shows } from '../views.js';
import { concerns } from './concerns.js';
import { checkGone, gone } from './deletes.js';
import type { Desk } from './desk.js';
import { variableSlots } from './edges.js';
import { validChange } from './negatives.js';

const FULL = { execution_mode: 'full' } as const;

/** One thing through its whole life, under parents of its own: made, read, changed twice, and deleted. */
export async function lifeCycle(desk: Desk, resource: Resource): Promise<void> {
  const { knowledge } = desk;
  const maker = knowledge.makerOf(resource);
  const view = desk.views(resource).find(({ single }) => single);
  const updater = knowledge.about(resource).find((op) => op.role === 'update' && knowledge.works(op));
  const deleter = knowledge.works(knowledge.deleterOf(resource)) ? knowledge.deleterOf(resource) : undefined;
  if (!maker || !view || !(updater ?? deleter)) return;
  const thing = desk.make(
    maker,
    { full: true, apart: true },
    { name: `starts the life of ${a(resource.name)}`, ...FULL },
  );
  desk.look(view, thing, [...shows(view, thing), ...holdsAll(view, thing)], {
    name: `${view.op.label} shows it`,
    ...FULL,
    concern: concerns.showing(view.op),
  });
  // A second change would need the revision that the first one made.
  const times = updater?.slots.some((each) => each.required && isControl(each.words)) ? ['once'] : ['once', 'again'];
  let last: Draft = thing.madeBy;
  const slot =
    updater &&
    variableSlots(desk, updater).find(
      (each) =>
        !each.ref &&
        !each.names &&
        !each.list &&
        isFreeText(each) &&
        view.fields.has(fieldName(each.words, resource)) &&
        !view.wrong.has(fieldName(each.words, resource)),
    );
  for (const time of updater && slot && (await desk.worksWith(updater, slot)) ? times : []) {
    if (!updater || !slot) break;
    const concern = concerns.saving(updater);
    const { draft, call } = desk.test(
      updater,
      { on: thing, add: [slot] },
      { name: `changes its ${slot.name} ${time}`, needs: [last], ...FULL, concern },
    );
    last = draft;
    desk.look(view, thing, [holds(view, thing, slot, call.values.get(slot) ?? null)], {
      name: `${view.op.label} shows the latest ${slot.name}`,
      needs: [draft],
      ...FULL,
      concern,
    });
  }
  if (!deleter) return;
  const { draft } = desk.test(
    deleter,
    { on: thing },
    { name: 'ends its life', needs: [last], ...FULL, concern: concerns.deleting(deleter) },
  );
  await checkGone(desk, deleter, thing, draft, FULL);
}

/** A delete that says it takes a thing's children with it does so. */
export function cascade(desk: Desk, resource: Resource): void {
  const { knowledge } = desk;
  const view = desk.views(resource).find((each) => each.single || each.op.slots.every((slot) => !slot.required));
  const slot = knowledge
    .makerOf(resource)
    ?.slots.find((each) => each.required && each.ref && knowledge.makerOf(each.ref));
  const deleter = knowledge.deleterOf(slot?.ref);
  const noun = resource.noun.at(-1)?.replace(/y$/, '').replace(/\W/g, '');
  const promised = new RegExp(`\\bcascad|\\b(and|with|including|along with|also deletes)\\b( \\w+){0,4} ${noun}`, 'i');
  if (
    !view ||
    !slot ||
    !knowledge.works(deleter) ||
    !promised.test(deleter.description) ||
    /\b(fails?|refus\w+|cannot|must|unless|only|soft|kept|keeps?)\b/i.test(deleter.description)
  )
    return;
  const child = desk.script.fresh(resource, { apart: true });
  const parent = child.call.things.get(slot);
  if (!parent) return;
  const concern = `${deleter.label} cascades`;
  const { draft } = desk.test(
    deleter,
    { on: parent },
    { name: `deletes ${a(parent.resource.name)} that has ${a(resource.name)}`, needs: [child.madeBy], concern },
  );
  desk.look(view, child, [gone(view, child)], {
    name: `${deleter.label} takes its ${resource.name} with it, as it says`,
    mode: 'edge_case',
    needs: [draft],
    concern,
  });
}

/** Changing a thing's fields does not lose what belongs to it. */
export async function keepsChildren(desk: Desk, resource: Resource): Promise<void> {
  const { knowledge } = desk;
  const [view] = desk.views(resource);
  const slot = knowledge
    .makerOf(resource)
    ?.slots.find((each) => each.required && each.ref && knowledge.makerOf(each.ref));
  const updater = knowledge.about(slot?.ref).find((op) => op.role === 'update' && knowledge.works(op));
  // An update that takes the children themselves may replace them.
  const takesThem = updater?.slots.some(({ words }) => words.some((word) => resource.noun.includes(word)));
  const change = view && updater && !takesThem ? await validChange(desk, updater) : undefined;
  if (!view || !slot || !updater || !change) return;
  const child = desk.script.fresh(resource, { apart: true });
  const parent = child.call.things.get(slot);
  const { draft } = desk.script.test(updater, { on: parent, add: [change] }, { needs: [child.madeBy] });
  desk.look(view, child, shows(view, child), {
    name: `${updater.label} keeps the ${resource.name} that belongs to it`,
    needs: [draft],
  });
}
