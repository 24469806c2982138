import { type Span, spanIn } from '../../../../contract/draft/spans.js';
import { daysFrom, valueFor } from '../../../../contract/draft/values.js';
import type { Parameter } from '../../../../contract/operations.js';
import { createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { asText } from '../../../../core/json-text.js';
import { chosenBy } from '../../model.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, LENIENT, REFUSED, type Sketch } from '../../scripts/sketch.js';
import type { Law } from '../law.js';

/** The steps of a span: days, or else hours. */
type Stretch = [from: number, to: number];

const TAKEN: Stretch = [2, 5];
const INSIDE: Stretch = [3, 4];
const APART: Stretch = [7, 8];
const CLASHES: Record<string, Stretch> = { 'starts before': [1, 3], 'ends after': [4, 6], encloses: [1, 6] };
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
    const create = createOf(resource);
    const span = spanIn([...model.settersOf(create).values()]);
    if (!span || model.stuck.has(resource)) return;
    const whenBooked = (name: string, go: (script: Script, booked: Booked) => void) =>
      scenario(name, (script) => go(script, booked(script, resource, span)));
    const clash = { law: 'overlap', subject: '', mode: 'negative', pass_criteria: [REFUSED] } satisfies Partial<Sketch>;
    const free = { law: 'free-span', subject: '', mode: 'edge_case' } as const;
    whenBooked('spans that overlap', (_, { book, inside }) => {
      const concern = `${resource.name} overlap`;
      for (const [how, stretch] of Object.entries(CLASHES))
        book(stretch, { ...clash, name: `refuses a span that ${how} another`, if_refused: inside, concern });
    });
    for (const end of model.endsOf(resource))
      whenBooked(`a span after ${nameOf(end)}`, (script, { first, book, inside }) => {
        const write = script.send(end, { on: first }, { ...LENIENT, if_refused: inside });
        book(INSIDE, { ...free, name: `accepts a span that ${nameOf(end)} has freed`, if_accepted: write });
      });
    for (const update of model.unbroken(resource.update)) {
      const own = spanIn(model.op(update).parameters);
      if (own && own.start.format === span.start.format)
        whenBooked(`${nameOf(update)} moves a span`, (script, { first, at, inside, day }) => {
          const others = Object.fromEntries(Object.entries(day).filter(([label]) => model.parameter(update, label)));
          const move = (stretch: Stretch, test: Partial<Sketch>) =>
            script.send(update, { on: first, values: { ...others, ...at(own, stretch) } }, test);
          const away = move([0, 2], copesWith('a free span', { if_refused: inside }));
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
  const create = createOf(resource);
  const moment = asText(valueFor(span.start, 0, script.draw()));
  const at = ({ start, end, perStep }: Span, [from, to]: Stretch): How['values'] => {
    const clock = (step: number) => `${String(FIRST_HOUR + step).padStart(2, '0')}:00`;
    const written = (step: number) =>
      start.format === 'date' ? daysFrom(moment, step) : moment.replace(/\d\d:\d\d/, clock(step));
    return { [start.label]: written(from), [end.label]: perStep ? perStep * (to - from) : written(to) };
  };
  const first = script.make(resource, { fill: 'plain', values: at(span, TAKEN) }, copesWith('a span'));
  const setters = [...model.settersOf(create).values()];
  const isShared = ({ label, required }: Parameter) =>
    required && label !== create.marker && label !== chosenBy(create);
  const alike = (some: Parameter[]) =>
    Object.fromEntries(some.map(({ label }) => [label, first.made.values?.get(label)]));
  const [under, shared] = [[...first.parents.values()], alike(setters.filter(isShared))];
  const book = (stretch: Stretch, test: Partial<Sketch>) =>
    script.make(resource, { under, crowds: true, values: { ...shared, ...at(span, stretch) } }, test).made;
  script.premise = book(APART, copesWith('a span beside another', { if_accepted: first.made }));
  const inside = book(INSIDE, copesWith('a span inside another'));
  return { first, at, book, inside, day: alike(setters.filter(({ kind }) => kind === 'moment')) };
}
