import { placeholdersIn } from '../../../contract/notation.js';
import type { Call } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { field } from '../../../core/json.js';
import type { Fixture } from '../scripts/sketch.js';
import type { Study } from './study.js';

/** A call about a record takes what its create took under the same name, such as the vault that a note is in. */
export function inherit({ model }: Study, call: Call, { made }: Fixture): Call {
  const create = made.call as Call;
  for (const parameter of model
    .op(call)
    .parameters.filter(
      ({ label, required }) => label !== call.key && required && field(call.with, label) === undefined,
    )) {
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
