import { readAmount } from '../../../contract/notation.js';
import type { Call } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { chosenBy } from '../model.js';
import { castFor } from '../scripts/changes.js';
import { hiding, presence, quoted, textIn } from '../scripts/expectations.js';
import { gaugesOf, movedBy, watch } from '../scripts/gauges.js';
import type { Fixture } from '../scripts/sketch.js';
import { LENIENT, labelOf, SUCCEEDS } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { keyFor, siblings, together, viewOf } from './law.js';

const AT_ONCE = 4;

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
    const test = { law: 'race', subject: '' };
    scenario('creates sent together', 'standard', (script) => {
      const create = resource.create[0] as Call;
      const views = model.viewsOf(resource);
      const view =
        views.find(({ key, shows }) => !key && shows?.length) ??
        (chosenBy(create) ? viewOf(script, resource) : undefined);
      const isReplaced = model.op(create).guess === 'put' && model.parameter(create, create.marker)?.list;
      if (!view || isReplaced || create.id_from || !create.marker || create.after?.length) return;
      const records = siblings(script, resource, () => ({}), AT_ONCE);
      const write = Object.assign(
        together(
          script,
          records.map(({ made }) => made),
        ),
        LENIENT,
        { name: `${nameOf(create)} copes with ${AT_ONCE} calls at once` },
      );
      const [first] = records as [Fixture];
      if (!view.key && !textIn(view, first)) return;
      if (!view.key && !view.query && presence(script, view, first)?.includes(' or ') !== false) return;
      const shown = (record: Fixture) =>
        view.key
          ? (hiding(view, record)?.replace('does not contain', 'contains') ?? SUCCEEDS)
          : `Output contains ${quoted(textIn(view, record) ?? '')}`;
      const look = { ...test, checks: write, if_accepted: write, name: 'shows each of them' };
      if (!view.key && !view.query) script.send(view, { on: first }, { ...look, pass_criteria: records.map(shown) });
      for (const record of view.key || view.query ? records : []) {
        const values = view.key
          ? keyFor(model, view, record.made.values?.get(chosenBy(create) ?? ''))
          : { [view.query ?? '']: labelOf(record, view)?.mark };
        script.send(view, { on: first, values }, { ...look, pass_criteria: [shown(record)] });
      }
    });
    for (const call of resource.actions.filter(({ amounts }) =>
      amounts?.every((each) => readAmount(each).sign === '+'),
    )) {
      scenario(`${nameOf(call)} sent together`, 'standard', (script) => {
        const cast = castFor(script, call);
        const before = watch(script, gaugesOf(script, call, cast));
        const calls = Array.from({ length: AT_ONCE }, () =>
          script.send(call, cast.how, { ...LENIENT, name: `copes with ${AT_ONCE} calls at once`, needs: before.taken }),
        );
        before.look(
          together(script, calls),
          (gauge) => movedBy(gauge, ...calls),
          (pass_criteria) => ({ ...test, pass_criteria }),
        );
      });
    }
  },
};
