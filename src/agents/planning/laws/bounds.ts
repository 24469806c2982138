import { daysFrom, isClock, valueFor } from '../../../contract/draft/values.js';
import { nameOf } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { fits } from '../../../schema/fits.js';
import { numberIn, snapshot } from '../scripts/expectations.js';
import { LENIENT, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { promised } from './law.js';

const HUGE = 1_000_000;

/** An end comes after its start, and a write names the revision that it has seen. */
export const bounds: Law = {
  wordings: {
    order: { fault: '{tool} accepts an end before the start', because: 'bounds agree' },
    'stale-write': {
      fault: '{tool} accepts a {subject} that is not the current one',
      because: 'a revision keeps a write from overwriting a newer one',
    },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    if (!resource || model.isBroken(call)) return;
    const moments = [...model.settersOf(call).values()].filter(({ kind }) => kind === 'moment');
    const clocks = role === 'create' || role === 'update' ? model.op(call).parameters.filter(isClock) : [];
    const [start, end] =
      clocks.length === 2
        ? clocks
        : (['low', 'high'] as const).map((sense) => moments.find((parameter) => parameter.sense === sense));
    if (start && end) {
      scenario('an end before its start', 'standard', (script) => {
        const on = role === 'update' ? script.make(resource, { fill: true }) : undefined;
        const before = on && snapshot(script, on);
        const day = isClock(start) ? '15:00' : asText(valueFor(start, 0, script.draw()));
        const test = {
          law: 'order',
          subject: '',
          name: `refuses ${end.label}: before ${start.name}`,
          concern: `${resource.name} order`,
        };
        const owed = promised(
          call,
          'ordered',
          false,
          [REFUSED],
          `Should ${nameOf(call)} refuse a ${end.name} before its ${start.name}`,
        );
        const write = script.send(
          call,
          { on, fill: true, values: { [start.label]: day, [end.label]: isClock(end) ? '11:00' : daysFrom(day, -2) } },
          { ...test, ...owed },
        );
        before?.keptBy(write);
      });
    }
    const open = [...model.settersOf(call).values()].filter(({ kind, item }) => kind === 'number' && fits(item, HUGE));
    if (role === 'update' && open.length > 0)
      scenario('far too much', 'standard', (script) => {
        const on = script.make(resource, { fill: 'plain' });
        const before = snapshot(script, on);
        const values = Object.fromEntries(open.map(({ label }) => [label, HUGE]));
        before?.keptBy(script.send(call, { on, fill: true, values }, { ...LENIENT, name: 'copes with a huge number' }));
      });
    const revision = model.op(call).parameters.find(({ sense }) => sense === 'revision');
    const view = model.closeUpOf(resource);
    const where = revision && model.revisions.get(resource);
    if (role !== 'update' || !revision || !(call.takes?.[revision.label] || (view && where))) return;
    scenario('an old revision', 'standard', (script) => {
      const on = script.make(resource, { fill: true });
      const variable = script.variable('REVISION');
      const read =
        view &&
        where &&
        !call.takes?.[revision.label] &&
        script.send(view, { on }, { store: { [variable]: numberIn(view, on, where) } });
      const first = script.send(call, { on, fill: true, values: read ? { [revision.label]: `\${${variable}}` } : {} });
      const test = {
        law: 'stale-write',
        subject: revision.name,
        name: `refuses a ${revision.name} that is not the current one`,
        needs: [first],
      };
      script.send(
        call,
        { on, fill: true, values: { [revision.label]: first.values?.get(revision.label) } },
        { ...test, mode: 'negative', pass_criteria: [REFUSED] },
      );
    });
  },
};
