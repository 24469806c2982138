import { placeIn } from '../../../../contract/notation.js';
import type { Call, Resource } from '../../../../contract/types.js';
import { between, seededRandom } from '../../../../core/random.js';
import { absence } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { type Fixture, labelOf, type Sketch } from '../../scripts/sketch.js';
import { type Law, readBack } from '../law.js';
import { always } from '../workflows/totals.js';

const SEQUENCES = 3;
const STEPS = 14;

/** Random creates, updates and deletes leave a store as they leave a plain model of it. */
export const sequences: Law = {
  phase: 'E2E Chains',
  wordings: {
    sequence: {
      fault: '{tool} goes wrong after some other calls',
      because: 'each record holds what was last written to it',
      rank: 'broad',
    },
  },
  ofResource(resource, scenario, model) {
    const isPlain = ({ after, promises }: Call) =>
      !after?.length && promises?.keeps_others !== false && promises?.hides !== false;
    const updates = model.unbroken(resource.update).filter(isPlain);
    const deletes = model.unbroken(resource.delete).filter(isPlain);
    if (!model.isCheap(resource) || model.viewsOf(resource).length === 0 || updates.length + deletes.length === 0)
      return;
    for (let n = 1; n <= SEQUENCES; n++)
      scenario(`sequence ${n}`, (script) => sequence(script, resource, n, updates, deletes), 'full');
  },
};

function sequence(script: Script, resource: Resource, n: number, updates: Call[], deletes: Call[]): void {
  const { model } = script;
  const random = seededRandom(`${script.draw().seed} ${resource.name} ${n}`);
  const any = <T>(items: readonly T[]) => items[between(random, 0, items.length - 1)];
  if (model.reset) script.send(model.reset, {}, { name: 'empties the server' });
  const live: Fixture[] = [];
  const gone: [Fixture, Sketch][] = [];
  const under = () => [...((live[0] ?? gone[0]?.[0])?.parents.values() ?? [])].slice(0, 1);
  for (let step = 0; step < STEPS; step++) {
    const [dice, on, update, remove] = [random(), any(live), any(updates), any(deletes)];
    const setter = update && any([...model.settersOf(update).values()]);
    if (!on || live.length < 2 || (dice < 0.3 && live.length < 5))
      live.push(script.make(resource, { fill: true, under: under() }));
    else if (update && setter && (dice < 0.75 || !remove))
      script.send(update, { on, fill: [setter.label] }, { name: `sets ${setter.label}` });
    else if (remove) gone.push([live.splice(live.indexOf(on), 1)[0] as Fixture, script.send(remove, { on })]);
  }
  const test = { law: 'sequence', checks: undefined };
  for (const on of live) {
    readBack(script, on, on.made, { ...test, name: `shows the ${resource.name} as it was last written` });
    const writes = [...on.fields.values()].map(({ by }) => by);
    always(script, on, script.sketches.findLast((each) => writes.includes(each)) ?? on.made);
  }
  const list = model.plainListOf(resource);
  for (const [on, write] of gone) {
    const label = labelOf(on);
    const hidden = list && label && placeIn(list, label.field) && absence(list, on);
    const name = `does not show a deleted ${resource.name}`;
    if (hidden) script.send(list, { on }, { ...test, name, needs: [write], pass_criteria: [hidden] });
  }
}
