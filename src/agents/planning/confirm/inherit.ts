import { placeholdersIn } from '../../../contract/notation.js';
import { type Operation, type Parameter, requiredOf } from '../../../contract/operations.js';
import { type Call, nameOf } from '../../../contract/types.js';
import { field } from '../../../core/json.js';
import type { Fixture } from '../scripts/sketch.js';
import type { Study } from './study.js';

/** A first try at a call about a record. It takes what its create took under the same name, such as the vault that a note is in. */
export function callOn(study: Study, { create }: Fixture, op: Operation, key?: Parameter): Call {
  const { model } = study;
  const call = study.keys.callFor(op, key);
  for (const parameter of requiredOf(op).filter((each) => each !== key && field(call.with, each.label) === undefined)) {
    const source = model.op(create).parameters.find(({ name }) => name === parameter.name)?.label ?? '';
    const value = field(create.with, source);
    if (placeholdersIn(value).includes('new') || parameter.given !== undefined) continue;
    if (value !== undefined) call.with = { ...call.with, [parameter.label]: value };
    else if (create.takes?.[source]) call.takes = { ...call.takes, [parameter.label]: create.takes[source] };
  }
  if (create.after && !call.after)
    call.after = create.after.filter((name) => model.calls.some((each) => nameOf(each) === name));
  return call;
}
