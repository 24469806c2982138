import { type Call, nameOf } from '../../../../contract/types.js';
import { copesWith, type Fixture, LENIENT, REFUSED } from '../../scripts/sketch.js';
import { type Law, promised, readBackOnce } from '../law.js';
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
        (call) =>
          call.promises?.hides !== false && !model.restoresOf(resource).some(({ undoes }) => undoes === nameOf(call)),
      ),
      ...resource.actions.filter(({ effect }) => effect?.does === 'moves'),
    ].filter((call) => !model.isBroken(call) && !call.after?.length && model.parentsOf(call).length === 0);
    for (const call of resource.actions.filter((each) => model.peerLinks.has(each)))
      for (const end of ends)
        scenario(`${nameOf(call)} and ${nameOf(end)}`, (script) => {
          const on = script.make(resource, { fill: 'plain' });
          const needs = script.prepare([nameOf(call)], on);
          const peer = on.linked.get(resource) as Fixture;
          const write = script.send(end, { on: peer }, { ...LENIENT, needs });
          const gone = `${REFUSED} or Output does not mention \${${peer.variable}}`;
          const test = { law: 'peer-link', name: 'no longer names the other' };
          const owed = promised(end, `leaves no ${resource.name}`, [gone]);
          script.check(write, model.closeUpOf(resource) as Call, on, { ...test, ...owed });
        });
    for (const call of model.unbroken(resource.delete))
      for (const [label] of model.parentsOf(call).filter(([, each]) => each === resource))
        scenario(`${nameOf(call)} with one key twice`, (script) => {
          const on = script.make(resource, { fill: 'plain' });
          const parameter = model.parameter(call, label);
          const values = { [label]: parameter?.list ? [script.keyOf(on, parameter)] : script.keyOf(on, parameter) };
          const write = script.send(call, { on, values }, copesWith('one key on both sides'));
          readBackOnce(script, on, write, { law: 'itself' });
        });
  },
};
