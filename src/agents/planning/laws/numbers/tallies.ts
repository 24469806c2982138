import { nameOf } from '../../../../contract/types.js';
import type { Change } from '../../scripts/changes.js';
import { apply, waysOf } from '../../scripts/changes.js';
import { under } from '../../scripts/expectations.js';
import type { Sketch } from '../../scripts/sketch.js';
import { LENIENT } from '../../scripts/sketch.js';
import { askTally, fellowOf } from '../../scripts/tallies.js';
import type { Law } from '../law.js';
import { promised } from '../law.js';
/** A count or a sum over many records notices when one is deleted, or comes into a state that it is said to leave out. */
export const tallies: Law = {
  phase: 'Workflows',
  wordings: {
    'tally-deleted': { fault: '{tool} still counts a deleted record', because: 'what is deleted is gone, everywhere' },
    'tally-state': { fault: '{tool} counts records that are {subject}', because: 'it says that it leaves those out' },
  },
  ofResource(resource, scenario, model) {
    for (const [view, numbers] of model.tallies.get(resource) ?? []) {
      const notices = (ending: string, way: readonly Change[], promise: string, test: Partial<Sketch>) =>
        scenario(`${nameOf(view)} ${ending}`, (script) => {
          const fellow = script.make(resource, { fill: 'plain' });
          const on = fellowOf(script, fellow, [view]);
          script.premise = on.made;
          const variable = script.variable('COUNTED');
          const counted = askTally(script, view, fellow, { store: { [variable]: 'response' }, needs: [on.keyed] });
          for (const change of way) script.premise = apply(script, on, change, { ...LENIENT, needs: [counted] });
          // Which number goes back, and how far, is for the server to know.
          const paths = numbers.slice(0, 4).map((name) => under('response', name));
          const moves = paths.map((path) => `${path} + 0 does not equal ${path} in \${${variable}}`);
          const owed = promised(view, promise, [moves.join(' or ')]);
          askTally(script, view, fellow, { name: `no longer counts the ${resource.name}`, ...test, ...owed });
        });
      const remove = resource.delete.find(
        (call) => !model.isBroken(call) && !call.after?.length && call.promises?.hides !== false,
      );
      const isMoved = resource.create[0]?.amounts && view.key;
      if (remove && !isMoved)
        notices('after a delete', [{ call: remove, name: nameOf(remove) }], 'hides_deleted', {
          law: 'tally-deleted',
          subject: '',
        });
      for (const [state, way] of waysOf(model, resource))
        if (view.promises?.[`leaves out ${state}`] && way.length > 0 && !way.some(({ child }) => child))
          notices(`when ${state}`, way, `leaves out ${state}`, { law: 'tally-state', subject: state });
    }
  },
};
