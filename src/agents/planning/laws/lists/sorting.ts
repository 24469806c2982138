import { isDescending, saysItAscends, sortedBy } from '../../../../contract/draft/lists.js';
import { valueFor } from '../../../../contract/draft/values.js';
import { literal, placeIn } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { asText } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { inPattern, presence } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { type Fixture, labelOf } from '../../scripts/sketch.js';
import { everything, type Law, lists, promisedOf, siblings } from '../law.js';

/** In this order, a list that does not sort and one that sorts numbers as text are both wrong. */
const NUMBERS = [
  [10, 2, 9],
  [30, 4, 100],
  [2, 1, 3],
];

/** A list that is asked for an order has it. */
export const sorting: Law = {
  wordings: {
    sorting: {
      fault: '{tool} does not sort [by {subject}|as it is asked]',
      because: 'a sort has its effect',
      wholesale: true,
    },
  },
  ofResource(resource, scenario, model) {
    const setters = model.settersOf(createOf(resource));
    for (const list of lists(model, resource)) {
      const [by, order] = [list.sort?.by, list.sort?.order].map((label) => model.parameter(list, label));
      for (const option of by?.item.enum ?? promisedOf(list, 'sorted by')) {
        const name = sortedBy(option, setters.keys());
        const setter = setters.get(name ?? '');
        if (!setter || setter.list || !['number', 'moment', 'text'].includes(setter.kind)) continue;
        const asked = (order?.item.enum ?? [undefined]).map((direction) => ({
          name: `sorts by ${asText(option)} ${asText(direction ?? '')}`.trim(),
          down: isDescending(direction ?? option) ?? (!order && saysItAscends(model.op(list)) ? false : undefined),
          values: {
            ...(by && { [by.label]: literal(option) }),
            ...(order && direction !== undefined && { [order.label]: direction }),
          },
        }));
        scenario(`${nameOf(list)} by ${asText(option)}`, (script) =>
          sorts(script, resource, list, [name ?? '', setter], asked),
        );
      }
    }
  },
};

/** One way to ask for an order. `down` is absent where either direction will do. */
interface Asked {
  name: string;
  down?: boolean;
  values: How['values'];
}

function sorts(
  script: Script,
  resource: Resource,
  list: Call,
  [subject, setter]: [string, Parameter],
  asked: Asked[],
): void {
  const values = unsorted(script, resource, setter);
  if (!values) return;
  const records = siblings(script, resource, 3, (nth) => ({ [setter.label]: values[nth] }));
  const [on] = records as [Fixture];
  const rank = (record: Fixture) => values[records.indexOf(record)] ?? 0;
  const isLabelled = placeIn(list, labelOf(on)?.field ?? '');
  const texts = records
    .toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))
    .flatMap(
      (record) =>
        (isLabelled
          ? labelOf(record)?.text
          : setter.format === 'date' && placeIn(list, subject) && asText(rank(record))) || [],
    );
  if (texts.length < 3 || presence(script, list, on)?.includes(' or ') !== false) return void script.drop();
  const [up, back] = [texts, texts.toReversed()].map(
    (each) => `Output matches /${each.map(inPattern).join('[\\s\\S]*')}/`,
  );
  for (const { name, down, values: own } of asked) {
    const pass_criteria = [(down === undefined ? `${up} or ${back}` : down ? back : up) ?? ''];
    const test = { law: 'sorting', subject, name, needs: records.map(({ keyed }) => keyed), pass_criteria };
    script.send(list, { on, values: { ...everything(list), ...own } }, test);
  }
}

/** Three values, of which the middle one comes neither first nor last. */
function unsorted(script: Script, resource: Resource, setter: Parameter): (string | number)[] | undefined {
  if (setter.kind === 'number') return NUMBERS.find((numbers) => numbers.every((number) => fits(setter.item, number)));
  const [a, b, c] = [0, 1, 2].map(() =>
    asText(script.fresh(createOf(resource), setter.label) ?? valueFor(setter, 0, script.draw())),
  );
  // One end of a span cannot move alone.
  return setter.kind === 'moment' && setter.sense ? undefined : ([c, a, b] as string[]);
}
