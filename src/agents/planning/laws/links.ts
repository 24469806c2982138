import type { Call } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Fixture } from '../scripts/sketch.js';
import { LENIENT, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { promised, readBack, viewOf } from './law.js';
/** A record that names another of its kind names one that is there, and a call that takes two does not lose the one that it gets twice. */
export const links: Law = {
  phase: 'Workflows',
  wordings: {
    'peer-link': { fault: '{tool} leaves links to a key that nothing has', because: 'no reference dangles' },
    itself: { fault: '{tool} loses a record that it is given twice', because: 'nothing has taken its place' },
  },
  ofResource(resource, scenario, model) {
    const ends = [
      ...resource.delete.filter(
        (call) => call.promises?.hides !== false && !model.calls.some(({ undoes }) => undoes === nameOf(call)),
      ),
      ...resource.actions.filter(({ effect }) => effect?.does === 'moves'),
    ].filter((call) => !model.isBroken(call) && !call.after?.length && model.parentsOf(call).length === 0);
    for (const call of resource.actions.filter((each) => model.peerLinks.has(each)))
      for (const end of ends)
        scenario(`${nameOf(call)} and ${nameOf(end)}`, 'standard', (script) => {
          const on = script.make(resource, { fill: 'plain' });
          const needs = script.prepare({ tool: '', after: [nameOf(call)] }, on);
          const peer = on.linked.get(resource) as Fixture;
          const write = script.send(end, { on: peer }, { ...LENIENT, needs });
          const owed = promised(
            end,
            `leaves no ${resource.name}`,
            true,
            [`${REFUSED} or Output does not mention \${${peer.variable}}`],
            '',
          );
          const test = {
            law: 'peer-link',
            subject: '',
            name: 'no longer names the other',
            checks: write,
            if_accepted: write,
          };
          script.send(model.closeUpOf(resource) as Call, { on }, { ...test, ...owed });
        });
    for (const call of resource.delete.filter((each) => !model.isBroken(each)))
      for (const [label] of model.parentsOf(call).filter(([, each]) => each === resource))
        scenario(`${nameOf(call)} with one key twice`, 'standard', (script) => {
          const on = script.make(resource, { fill: 'plain' });
          const parameter = model.parameter(call, label);
          const values = { [label]: parameter?.list ? [script.keyOf(on, parameter)] : script.keyOf(on, parameter) };
          const write = script.send(call, { on, values }, { ...LENIENT, name: 'copes with one key on both sides' });
          readBack(script, on, write, { law: 'itself', subject: '', views: [viewOf(script, resource)] });
        });
  },
};
