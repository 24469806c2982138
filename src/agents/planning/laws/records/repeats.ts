import { retryKeyOf } from '../../../../contract/draft/parameters.js';
import type { Call } from '../../../../contract/types.js';
import { castFor } from '../../scripts/changes.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { type Fixture, LENIENT, REFUSED, type Sketch } from '../../scripts/sketch.js';
import { type Law, promised } from '../law.js';

/** What is said to be done once is not done twice. */
export const repeats: Law = {
  wordings: {
    retry: { fault: '{tool} makes a second record for one {subject}', because: 'a client may send it again' },
    once: { fault: '{tool} accepts the same pair twice', because: 'its description says that it does not' },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    const named = model.parentsOf(call).length + Number(call.key !== undefined);
    const givesKey = role === 'create' && /^response[^$]*$/.test(call.id ?? '');
    const key = givesKey && retryKeyOf(model.op(call));
    if (resource && key && (/idempot/i.test(key.name) || call.promises?.retries))
      scenario(`with one ${key.label} twice`, (script) => {
        const first = script.make(resource, { fill: [key.label] }, LENIENT, call);
        const test = { law: 'retry', subject: key.name, name: 'makes no second record', if_accepted: first.made };
        makeAgain(script, first, { under: [...first.parents.values()], crowds: true }, 'retries', test);
      });
    if (call.promises?.once && named > 1) scenario('twice', (script) => twice(script, call));
    else if (resource && givesKey && call.promises?.one_each && named > 0)
      scenario('twice', (script) => {
        const { how } = castFor(script, call);
        const first = script.make(resource, how, {}, call);
        makeAgain(script, first, how, 'one_each', { ...TEST, needs: [first.made] });
      });
  },
};

const TEST = { law: 'once', subject: '', name: 'refuses the same call again' };

function twice(script: Script, call: Call): void {
  const { how } = castFor(script, call);
  const first = script.send(call, how);
  const owed = promised(call, 'once', [REFUSED]);
  script.send(call, { ...how, values: Object.fromEntries(first.values ?? []) }, { ...TEST, ...owed, needs: [first] });
}

/** The second is refused, or takes the place of the first under its key. */
function makeAgain(script: Script, first: Fixture, how: How, promise: string, test: Partial<Sketch>): void {
  const { resource, create, made, variable } = first;
  const owed = promised(create, promise, [`${REFUSED} or ${create.id} equals \${${variable}}`]);
  script.make(resource, { ...how, values: Object.fromEntries(made.values ?? []) }, { ...test, ...owed }, create);
}
