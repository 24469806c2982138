import { soundsLikeCancelling } from '../../../contract/draft/names.js';
import type { Span } from '../../../contract/draft/spans.js';
import { spanIn } from '../../../contract/draft/spans.js';
import { daysFrom, valueFor } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { chosenBy } from '../model.js';
import type { How } from '../scripts/how.js';
import type { Script } from '../scripts/script.js';
import type { Sketch } from '../scripts/sketch.js';
import { LENIENT, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';

type Steps = [from: number, to: number];

const TAKEN: Steps = [2, 5];
const INSIDE: Steps = [3, 4];
const APART: Steps = [7, 8];
const CLASHES: Record<string, Steps> = { 'starts before': [1, 3], 'ends after': [4, 6], encloses: [1, 6] };
const FIRST_HOUR = 8;

/** A server that refuses a span inside another, and takes one beside it, keeps them from overlapping. Then it does in every way. */
export const overlaps: Law = {
  phase: 'Workflows',
  wordings: {
    overlap: {
      fault: '{tool} accepts a span that overlaps another',
      because: 'it refuses one that lies inside that other',
    },
    'free-span': {
      fault: '{tool} refuses a span that nothing else takes',
      because: 'only another record can be in the way',
    },
  },
  ofResource(resource, scenario, model) {
    const create = resource.create[0] as Call;
    const span = spanIn([...model.settersOf(create).values()]);
    if (!span || model.stuck.has(resource)) return;
    const whenBooked = (name: string, go: (script: Script, booked: Booked) => void) =>
      scenario(name, 'standard', (script) => go(script, booked(script, resource, span)));
    const clash = { law: 'overlap', subject: '', mode: 'negative', pass_criteria: [REFUSED] } satisfies Partial<Sketch>;
    const free = { law: 'free-span', subject: '', mode: 'edge_case' } as const;
    whenBooked('spans that overlap', (_, { book, inside }) => {
      for (const [how, steps] of Object.entries(CLASHES))
        book(steps, {
          ...clash,
          name: `refuses a span that ${how} another`,
          if_refused: inside,
          concern: `${resource.name} overlap`,
        });
    });
    for (const end of [...resource.delete, ...resource.actions].filter(
      (call) =>
        !model.isBroken(call) &&
        !call.name &&
        !call.after?.length &&
        (resource.delete.includes(call) || soundsLikeCancelling(model.op(call))),
    ))
      whenBooked(`a span after ${nameOf(end)}`, (script, { first, book, inside }) => {
        const write = script.send(end, { on: first }, { ...LENIENT, if_refused: inside });
        book(INSIDE, { ...free, name: `accepts a span that ${nameOf(end)} has freed`, if_accepted: write });
      });
    for (const update of resource.update.filter((call) => !model.isBroken(call))) {
      const own = spanIn(model.op(update).parameters);
      if (own && own.start.format === span.start.format)
        whenBooked(`${nameOf(update)} moves a span`, (script, { first, at, inside, day }) => {
          const move = (steps: Steps, test: Partial<Sketch>) => {
            const others = Object.entries(day).filter(([label]) => model.parameter(update, label));
            return script.send(
              update,
              { on: first, values: { ...Object.fromEntries(others), ...at(own, steps) } },
              test,
            );
          };
          const away = move([0, 2], { ...LENIENT, name: 'copes with a free span', if_refused: inside });
          const shift = move([1, 4], { ...free, name: 'accepts a span that overlaps only its own', if_accepted: away });
          move([6, 9], { ...clash, name: 'refuses the span of another', if_accepted: shift });
        });
    }
  },
};

type Booked = ReturnType<typeof booked>;

/** Two records with spans apart and all else alike but their texts, and a try at a third inside the first. */
function booked(script: Script, resource: Resource, span: Span) {
  const { model } = script;
  const create = resource.create[0] as Call;
  const moment = asText(valueFor(span.start, 0, script.draw()));
  const at = ({ start, end, perStep }: Span, [from, to]: Steps): How['values'] => {
    const clock = (step: number) => `${String(FIRST_HOUR + step).padStart(2, '0')}:00`;
    const written = (step: number) =>
      start.format === 'date' ? daysFrom(moment, step) : moment.replace(/\d\d:\d\d/, clock(step));
    return { [start.label]: written(from), [end.label]: perStep ? perStep * (to - from) : written(to) };
  };
  const first = script.make(
    resource,
    { fill: 'plain', values: at(span, TAKEN) },
    { ...LENIENT, name: 'copes with a span' },
  );
  const setters = [...model.settersOf(create).values()];
  const isShared = ({ label, required }: Parameter) =>
    required && label !== create.marker && label !== chosenBy(create);
  const alike = (some: Parameter[]) =>
    Object.fromEntries(some.map(({ label }) => [label, first.made.values?.get(label)]));
  const book = (steps: Steps, test: Partial<Sketch>) =>
    script.make(
      resource,
      {
        under: [...first.parents.values()],
        crowds: true,
        values: { ...alike(setters.filter(isShared)), ...at(span, steps) },
      },
      test,
    ).made;
  script.premise = book(APART, { ...LENIENT, name: 'copes with a span beside another', if_accepted: first.made });
  const inside = book(INSIDE, { ...LENIENT, name: 'copes with a span inside another' });
  return { first, at, book, inside, day: alike(setters.filter(({ kind }) => kind === 'moment')) };
}
