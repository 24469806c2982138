import { between, seededRandom } from '../../../core/random.js';
import { absence, placeIn } from '../scripts/expectations.js';
import type { Fixture, Sketch } from '../scripts/sketch.js';
import { labelOf } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { readBack } from './law.js';
import { always } from './totals.js';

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
    const [updates, deletes] = [resource.update, resource.delete].map((calls) =>
      calls.filter(
        (call) =>
          !model.isBroken(call) &&
          !call.after?.length &&
          call.promises?.keeps_others !== false &&
          call.promises?.hides !== false,
      ),
    );
    if (
      !model.isCheap(resource) ||
      model.viewsOf(resource).length === 0 ||
      !updates ||
      !deletes ||
      updates.length + deletes.length === 0
    )
      return;
    for (let n = 1; n <= SEQUENCES; n++) {
      scenario(`sequence ${n}`, 'full', (script) => {
        const random = seededRandom(`${script.draw().seed} ${resource.name} ${n}`);
        const any = <T>(items: readonly T[]) => items[between(random, 0, items.length - 1)];
        if (model.reset) script.send(model.reset, {}, { name: 'empties the server' });
        const live: Fixture[] = [];
        const gone: [Fixture, Sketch][] = [];
        const under = () => [...((live[0] ?? gone[0]?.[0])?.parents.values() ?? [])].slice(0, 1);
        for (let step = 0; step < STEPS; step++) {
          const [dice, fixture, update, remove] = [random(), any(live), any(updates), any(deletes)];
          const setter = update && any([...model.settersOf(update).values()]);
          if (!fixture || live.length < 2 || (dice < 0.3 && live.length < 5))
            live.push(script.make(resource, { fill: true, under: under() }));
          else if (update && setter && (dice < 0.75 || !remove))
            script.send(update, { on: fixture, fill: [setter.label] }, { name: `sets ${setter.label}` });
          else if (remove)
            gone.push([live.splice(live.indexOf(fixture), 1)[0] as Fixture, script.send(remove, { on: fixture })]);
        }
        const test = { law: 'sequence', checks: undefined };
        for (const fixture of live) {
          readBack(script, fixture, fixture.made, {
            ...test,
            name: `shows the ${resource.name} as it was last written`,
          });
          const writes = [...fixture.fields.values()].map(({ by }) => by);
          always(script, fixture, script.sketches.findLast((each) => writes.includes(each)) ?? fixture.made);
        }
        const list = model.viewsOf(resource).find(({ key, query }) => !key && !query);
        for (const [fixture, write] of gone) {
          const hidden =
            list && labelOf(fixture) && placeIn(list, labelOf(fixture)?.field ?? '')
              ? absence(list, fixture)
              : undefined;
          if (list && hidden)
            script.send(
              list,
              { on: fixture },
              { ...test, name: `does not show a deleted ${resource.name}`, needs: [write], pass_criteria: [hidden] },
            );
        }
      });
    }
  },
};
