import { isDescending, saysItAscends, sortedBy } from '../../../contract/draft/lists.js';
import { valueFor } from '../../../contract/draft/values.js';
import { literal } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { asText } from '../../../core/json-text.js';
import { fits } from '../../../schema/fits.js';
import { inPattern, placeIn, presence } from '../scripts/expectations.js';
import type { Script } from '../scripts/script.js';
import type { Fixture } from '../scripts/sketch.js';
import { labelOf } from '../scripts/sketch.js';
import { everything, lists } from './filters.js';
import type { Law } from './law.js';
import { siblings } from './law.js';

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
    const setters = model.settersOf(resource.create[0] as Call);
    for (const list of lists(model, resource).filter(({ sort }) => sort)) {
      const [by, order] = [list.sort?.by, list.sort?.order].map((label) => model.parameter(list, label));
      for (const option of by?.item.enum ?? []) {
        const name = sortedBy(option, setters.keys());
        const setter = setters.get(name ?? '');
        if (!by || !setter || setter.list || !['number', 'moment', 'text'].includes(setter.kind)) continue;
        scenario(`${nameOf(list)} by ${asText(option)}`, 'standard', (script) => {
          const values = unsorted(script, resource, setter);
          if (!values) return;
          const records = siblings(script, resource, (nth) => ({ [setter.label]: values[nth] }), 3);
          const rank = (record: Fixture) => values[records.indexOf(record)] ?? 0;
          const labels = records
            .toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))
            .flatMap((record) => labelOf(record)?.text ?? []);
          const inOrder = (texts: string[]) => `Output matches /${texts.map(inPattern).join('[\\s\\S]*')}/`;
          if (
            labels.length < 3 ||
            !placeIn(list, labelOf(records[0] as Fixture)?.field ?? '') ||
            presence(script, list, records[0] as Fixture)?.includes(' or ') !== false
          )
            return;
          for (const direction of order?.item.enum ?? [undefined]) {
            const down =
              isDescending(direction ?? option) ?? (!order && saysItAscends(model.op(list)) ? false : undefined);
            const criterion =
              down === undefined
                ? `${inOrder(labels)} or ${inOrder(labels.toReversed())}`
                : inOrder(down ? labels.toReversed() : labels);
            const asked = {
              ...everything(list),
              [by.label]: literal(option),
              ...(order && direction !== undefined && { [order.label]: direction }),
            };
            const test = {
              law: 'sorting',
              subject: name,
              name: `sorts by ${asText(option)} ${asText(direction ?? '')}`.trim(),
              needs: records.map(({ keyed }) => keyed),
              pass_criteria: [criterion],
            };
            script.send(list, { on: records[0], values: asked }, test);
          }
        });
      }
    }
  },
};

/** Three values, of which the middle one comes neither first nor last. */
function unsorted(script: Script, resource: Resource, setter: Parameter): (string | number)[] | undefined {
  if (setter.kind === 'number') return NUMBERS.find((numbers) => numbers.every((number) => fits(setter.item, number)));
  const [a, b, c] = [0, 1, 2].map(() =>
    asText(script.fresh(resource.create[0] as Call, setter.label) ?? valueFor(setter, 0, script.draw())),
  );
  // One end of a span cannot move alone.
  return setter.kind === 'moment' && setter.sense ? undefined : ([c, a, b] as string[]);
}
