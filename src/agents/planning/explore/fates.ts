import type { Resource } from '../model/types.js';
import { lookingAt, shows } from '../views.js';
import type { Lab } from './lab.js';

/** Learns whether things that no tool deletes outlast their parents, and so must be reported as left behind. */
export async function learnFate(resource: Resource, lab: Lab): Promise<void> {
  const { knowledge, script } = lab;
  const maker = knowledge.makerOf(resource);
  const hasParent = maker?.slots.some(({ required, ref }) => required && !ref?.place && knowledge.makerOf(ref));
  if (!hasParent || resource.place || knowledge.deleterOf(resource) || !(await outlastsParents(resource, lab))) return;
  knowledge.lasting.add(resource);
  for (const thing of script.things.filter((each) => each.resource === resource && !each.madeBy.creates)) {
    script.wire(thing);
    lab.reread(thing.madeBy);
  }
}

async function outlastsParents(resource: Resource, lab: Lab): Promise<boolean> {
  const { knowledge, script } = lab;
  const thing = script.fresh(resource, { apart: true });
  const deletions = [...thing.call.things.values()].flatMap((parent) => {
    const deleter = knowledge.deleterOf(parent.resource);
    return knowledge.works(deleter) ? [script.test(deleter, { on: parent }, { needs: [thing.madeBy] }).draft] : [];
  });
  const outcomes: string[] = [];
  for (const draft of deletions) outcomes.push((await lab.run(draft)).kind);
  if (outcomes.every((kind) => kind === 'refused')) return true;
  for (const view of knowledge.views.get(resource) ?? []) {
    const trial = await lab.run(script.test(view.op, lookingAt(view, thing)).draft);
    if (trial.kind === 'works' && lab.confirms(shows(view, thing)[0], trial.reply)) return true;
  }
  return false;
}
