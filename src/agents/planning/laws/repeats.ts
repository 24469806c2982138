import { retryKeyOf } from '../../../contract/draft/parameters.js';
import type { Call, Resource } from '../../../contract/types.js';
import { castFor } from '../scripts/changes.js';
import type { Script } from '../scripts/script.js';
import { LENIENT, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { promised } from './law.js';

/** What is said to be done once is not done twice. */
export const repeats: Law = {
  wordings: {
    retry: { fault: '{tool} makes a second record for one {subject}', because: 'a client may send it again' },
    once: { fault: '{tool} accepts the same pair twice', because: 'its description says that it does not' },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    const named = model.parentsOf(call).length + Number(call.key !== undefined);
    if (model.isBroken(call)) return;
    const key = role === 'create' && /^response[^$]*$/.test(call.id ?? '') && retryKeyOf(model.op(call));
    if (resource && key && (/idempot/i.test(key.name) || call.promises?.retries))
      scenario(`with one ${key.label} twice`, 'standard', (script) => {
        const first = script.make(resource, { fill: [key.label] }, LENIENT, call);
        const how = {
          under: [...first.parents.values()],
          crowds: true,
          values: Object.fromEntries(first.made.values ?? []),
        };
        const owed = promised(call, 'retries', true, [`${REFUSED} or ${call.id} equals \${${first.variable}}`], '');
        script.make(
          resource,
          how,
          { law: 'retry', subject: key.name, name: 'makes no second record', if_accepted: first.made, ...owed },
          call,
        );
      });
    if (call.promises?.once && named > 1) scenario('twice', 'standard', (script) => twice(script, call));
    else if (
      resource &&
      role === 'create' &&
      call.promises?.one_each &&
      named > 0 &&
      /^response[^$]*$/.test(call.id ?? '')
    )
      scenario('twice', 'standard', (script) => second(script, resource, call));
  },
};

const TEST = { law: 'once', subject: '', name: 'refuses the same call again' };

function twice(script: Script, call: Call): void {
  const { how } = castFor(script, call);
  const first = script.send(call, how);
  const owed = promised(call, 'once', true, [REFUSED], '');
  script.send(call, { ...how, values: Object.fromEntries(first.values ?? []) }, { ...TEST, ...owed, needs: [first] });
}

/** The second may rightly take the place of the first, under its key. */
function second(script: Script, resource: Resource, call: Call): void {
  const { how } = castFor(script, call);
  const first = script.make(resource, how, {}, call);
  const isSame = `${call.id} equals \${${first.variable}}`;
  const owed = promised(call, 'one_each', true, [`${REFUSED} or ${isSame}`], '');
  const values = Object.fromEntries(first.made.values ?? []);
  script.make(resource, { ...how, values }, { ...TEST, ...owed, needs: [first.made] }, call);
}
