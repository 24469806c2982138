import { daysFrom, valueFor } from '../../../contract/draft/values.js';
import { readMoves } from '../../../contract/notation.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { fits } from '../../../schema/fits.js';
import { apply, changesOf, reach, waysOf } from '../changes.js';
import { pathTo, snapshot, under } from '../expectations.js';
import { LENIENT, REFUSED } from '../sketch.js';
import type { Law } from './law.js';
import { promised } from './law.js';

const TOO_MUCH = 1_000_000;

/** What is drawn from a record's amount cannot be more than it has, and comes back when it is undone. */
export const amounts: Law = {
  wordings: {
    overdrawn: { fault: '{tool} takes more than there is', because: 'an amount does not go below zero' },
    undo: { fault: '{tool} does not give {subject} back', because: 'undoing a call undoes its effect' },
    order: { fault: '{tool} accepts an end before the start', because: 'bounds agree' },
    'stale-write': {
      fault: '{tool} accepts a {subject} that is not the current one',
      because: 'a revision keeps a write from overwriting a newer one',
    },
  },
  ofResource(resource, scenario, model) {
    const view = model.closeUpOf(resource);
    const draws = changesOf(model, resource).filter(
      ({ call }) =>
        (call.effect?.does === 'subtracts' || call.effect?.value === '1') &&
        !call.name &&
        (call.effect.of ?? resource.name) === resource.name,
    );
    for (const change of view?.at ? draws : []) {
      const { call, child, name } = change;
      const { value = '', field: where = '' } = call.effect ?? {};
      const from = readMoves(resource.states).find((move) => move.call === name)?.from;
      const way = waysOf(model, resource).get(from ?? '') ?? [];
      const parameter = model.parameter(call, value);
      const isCount = call.effect?.does === 'adds';
      scenario(`${name} takes too much`, 'standard', (script) => {
        if (isCount) return;
        const setter = [...model.settersOf(resource.create[0] as Call).values()].find(
          ({ kind, item }) => kind === 'number' && item.minimum === 1 && !parameter,
        );
        const fixture =
          parameter || setter
            ? reach(
                script,
                resource,
                way,
                [change],
                setter && {
                  values: Object.fromEntries(
                    [...model.settersOf(resource.create[0] as Call).values()]
                      .filter(({ kind, item }) => kind === 'number' && fits(item, 1))
                      .map(({ label }) => [label, 1]),
                  ),
                },
              )
            : undefined;
        if (!fixture) return;
        const first = parameter ? [] : [apply(script, fixture, change)];
        const write = apply(
          script,
          fixture,
          change,
          { ...LENIENT, name: 'copes with more than there is', needs: first },
          parameter && { [value]: Math.min(TOO_MUCH, parameter.item.maximum ?? TOO_MUCH) },
        );
        const criteria = [`${under(pathTo(view as Call, fixture) ?? '', where)} is at least 0`];
        const test = {
          law: 'overdrawn',
          subject: '',
          name: `shows ${where} at zero or above`,
          checks: write,
          if_accepted: write,
        };
        script.send(
          view as Call,
          { on: fixture },
          {
            ...test,
            ...promised(call, 'has_limit', false, criteria, `Should ${name} keep ${where} from going below zero`),
          },
        );
      });
      for (const undo of [...(child?.actions ?? []), ...(child?.delete ?? [])].filter(
        (each) => each.promises?.restores ?? (isCount && child?.delete.includes(each)),
      )) {
        scenario(`${nameOf(undo)} gives back`, 'standard', (script) => {
          const fixture = reach(script, resource, way, [change]);
          const [variable, path] = [script.variable('BEFORE'), under(pathTo(view as Call, fixture) ?? '', where)];
          const before = script.send(
            view as Call,
            { on: fixture },
            { store: { [variable]: path }, needs: [...fixture.done.values()] },
          );
          const own = script.make(child as Resource, { fill: true, under: [fixture] }, { needs: [before] });
          const write = script.send(undo, { on: own }, LENIENT);
          const test = {
            law: 'undo',
            subject: where,
            name: `shows ${where} as it was`,
            checks: write,
            if_accepted: write,
          };
          script.send(
            view as Call,
            { on: fixture },
            { ...test, ...promised(undo, 'restores', true, [`${path} equals \${${variable}}`], '') },
          );
        });
      }
    }
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    if (!resource || model.isBroken(call)) return;
    const moments = [...model.settersOf(call).values()].filter(({ kind }) => kind === 'moment');
    const [start, end] = (['low', 'high'] as const).map((sense) =>
      moments.find((parameter) => parameter.sense === sense),
    );
    if (start && end) {
      scenario('an end before its start', 'standard', (script) => {
        const on = role === 'update' ? script.make(resource, { fill: true }) : undefined;
        const before = on && snapshot(script, on);
        const day = asText(valueFor(start, 0, script.draw()));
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
          { on, fill: true, values: { [start.label]: day, [end.label]: daysFrom(day, -2) } },
          { ...test, ...owed },
        );
        if (on && before)
          script.send(
            before.view,
            { on },
            {
              law: 'refusal-writes',
              subject: '',
              name: 'shows no change after the refusal',
              checks: write,
              if_refused: write,
              pass_criteria: [before.same],
            },
          );
      });
    }
    const revision = model.op(call).parameters.find(({ sense, label }) => sense === 'revision' && call.takes?.[label]);
    if (role !== 'update' || !revision) return;
    scenario('an old revision', 'standard', (script) => {
      const on = script.make(resource, { fill: true });
      const first = script.send(call, { on, fill: true });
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
