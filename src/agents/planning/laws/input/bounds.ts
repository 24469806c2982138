import { endsIn, type Span } from '../../../../contract/draft/spans.js';
import { daysFrom, isClock, valueFor } from '../../../../contract/draft/values.js';
import { type Call, nameOf } from '../../../../contract/types.js';
import { asText } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { numberIn, snapshot } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, REFUSED } from '../../scripts/sketch.js';
import { type Law, promised } from '../law.js';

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
    if (!resource) return;
    const moments = [...model.settersOf(call).values()].filter(({ kind }) => kind === 'moment');
    const clocks = role === 'create' || role === 'update' ? model.op(call).parameters.filter(isClock) : [];
    const { start, end } = endsIn(clocks.length === 2 ? clocks : moments);
    if (start && end) scenario('an end before its start', (script) => backwards(script, call, { start, end }));
    const open = [...model.settersOf(call).values()].filter(({ kind, item }) => kind === 'number' && fits(item, HUGE));
    if (role === 'update' && open.length > 0)
      scenario('far too much', (script) => {
        const on = script.make(resource, { fill: 'plain' });
        const before = snapshot(script, on);
        const values = Object.fromEntries(open.map(({ label }) => [label, HUGE]));
        before?.keptBy(script.send(call, { on, fill: true, values }, copesWith('a huge number')));
      });
    const revision = model.op(call).parameters.find(({ sense }) => sense === 'revision');
    const view = model.closeUpOf(resource);
    const where = revision && model.revisions.get(resource);
    if (role !== 'update' || !revision || !(call.takes?.[revision.label] || (view && where))) return;
    scenario('an old revision', (script) => {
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
      const values = { [revision.label]: first.values?.get(revision.label) };
      script.send(call, { on, fill: true, values }, { ...test, mode: 'negative', pass_criteria: [REFUSED] });
    });
  },
};

function backwards(script: Script, call: Call, { start, end }: Span): void {
  const resource = script.model.resourceOf(call);
  const on = resource.update.includes(call) ? script.make(resource, { fill: true }) : undefined;
  const before = on && snapshot(script, on);
  const day = isClock(start) ? '15:00' : asText(valueFor(start, 0, script.draw()));
  const values = { [start.label]: day, [end.label]: isClock(end) ? '11:00' : daysFrom(day, -2) };
  const name = `refuses ${end.label}: before ${start.name}`;
  const guess = `Should ${nameOf(call)} refuse a ${end.name} before its ${start.name}`;
  const test = { law: 'order', subject: '', name, concern: `${resource.name} order` };
  const write = script.send(
    call,
    { on, fill: true, values },
    { ...test, ...promised(call, 'ordered', [REFUSED], guess) },
  );
  before?.keptBy(write);
}
