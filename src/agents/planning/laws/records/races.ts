import { amountsOf } from '../../../../contract/notation.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { chosenBy } from '../../model.js';
import { castFor } from '../../scripts/changes.js';
import { havingText, keyFor, presence, quoted, textIn } from '../../scripts/expectations.js';
import { gaugesOf, movedBy, watch } from '../../scripts/gauges.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, labelOf, type Sketch } from '../../scripts/sketch.js';
import { type Law, siblings, viewOf } from '../law.js';

const AT_ONCE = 4;
const MANY = `${AT_ONCE} calls at once`;

/** Writes that are sent together, and all accepted, all last. */
export const races: Law = {
  phase: 'At Once',
  wordings: {
    race: {
      fault: '{tool} loses writes that are sent together',
      because: 'a call that reports success has an effect',
      shared: true,
    },
  },
  ofResource(resource, scenario, model) {
    // A store that is not made for this can lose more than our own records.
    if (!model.permissions.disposable) return;
    scenario('creates sent together', (script) => creates(script, resource));
    for (const call of resource.actions)
      if (call.amounts && amountsOf(call).every(({ sign }) => sign === '+'))
        scenario(`${nameOf(call)} sent together`, (script) => additions(script, call));
  },
};

function creates(script: Script, resource: Resource): void {
  const { model } = script;
  const create = createOf(resource);
  const list = model.viewsOf(resource).find(({ key, shows }) => !key && shows?.length);
  const view = list ?? (chosenBy(create) ? viewOf(script, resource) : undefined);
  const isReplaced = model.op(create).guess === 'put' && model.parameter(create, create.marker)?.list;
  if (!view || isReplaced || create.id_from || !create.marker || create.after?.length) return;
  const records = siblings(script, resource, AT_ONCE);
  const calls = records.map(({ made }) => made);
  const write = Object.assign(together(script, calls), LENIENT, { name: `${nameOf(create)} copes with ${MANY}` });
  const [first] = records as [Fixture];
  if (!view.key && !textIn(view, first)) return;
  if (!view.key && !view.query && presence(script, view, first)?.includes(' or ') !== false) return;
  const shown = (record: Fixture) =>
    view.key ? havingText(view, record) : `Output contains ${quoted(textIn(view, record) ?? '')}`;
  const look = { law: 'race', subject: '', checks: write, if_accepted: write, name: 'shows each of them' };
  if (!view.key && !view.query) script.send(view, { on: first }, { ...look, pass_criteria: records.map(shown) });
  for (const record of view.key || view.query ? records : []) {
    const values = view.key
      ? keyFor(model, view, record.made.values?.get(chosenBy(create) ?? ''))
      : { [view.query ?? '']: labelOf(record, view)?.mark };
    script.send(view, { on: first, values }, { ...look, pass_criteria: [shown(record)] });
  }
}

function additions(script: Script, call: Call): void {
  const cast = castFor(script, call);
  const before = watch(script, gaugesOf(script, call, cast));
  const test = copesWith(MANY, { needs: before.taken });
  const calls = Array.from({ length: AT_ONCE }, () => script.send(call, cast.how, test));
  before.look(together(script, calls), { law: 'race', by: (gauge) => movedBy(gauge, ...calls) });
}

/** Sends the calls of these tests at the same moment, as the first of them. */
function together(script: Script, [first, ...others]: Sketch[]): Sketch {
  return Object.assign(script.join(first as Sketch, others), {
    together: others.map(({ parameters }) => ({ parameters })),
  });
}
