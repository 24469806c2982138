import { soundsDrastic } from '../../../contract/draft/values.js';
import { isAmount, isBound, type Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { chosenBy, type Model } from '../model.js';
import type { How } from './how.js';
import type { Fixture } from './sketch.js';
/** The numbers that a call sends besides keys, with the other fields of a create. */
export const quantitiesOf = (model: Model, call: Call) =>
  model.op(call).parameters.flatMap((parameter) => {
    const isSent = parameter.required || !call.sets || [...model.settersOf(call).values()].includes(parameter);
    return isAmount(parameter) && !parameter.list && !isBound(call, parameter) && isSent ? parameter.label : [];
  });

/** The numbers and choices that both a record's create and one of its updates set. */
export function inputsOf(model: Model, { create: [create], update }: Resource): string[] {
  const setters = [...(create ? model.settersOf(create) : [])];
  return setters.flatMap(([name, { kind, list }]) =>
    (kind === 'number' || kind === 'choice') && !list && update.some((call) => model.settersOf(call).has(name))
      ? name
      : [],
  );
}

/** The numbers, choices and moments that a record was made with, for another create. Those of `besides` are to differ. */
export function numbersFrom(model: Model, { create, fields }: Fixture, besides: readonly string[]): How['values'] {
  const setters = [...model.settersOf(create)].filter(
    ([name, { kind, label }]) =>
      (kind === 'choice' || (/number|moment/.test(kind) && !besides.includes(name))) && label !== chosenBy(create),
  );
  const another = ({ item, shape }: Parameter, own: Json | undefined) =>
    item.enum?.findLast((option) => option !== (own ?? shape.default ?? item.enum?.[0]) && !soundsDrastic(option));
  return Object.fromEntries(
    setters.map(([name, each]) => [
      each.label,
      besides.includes(name) ? another(each, fields.get(name)?.value) : fields.get(name)?.value,
    ]),
  );
}
