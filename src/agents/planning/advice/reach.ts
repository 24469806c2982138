import { isPlace } from '../../../contract/draft/leads.js';
import { isUrlLike } from '../../../contract/draft/parameters.js';
import { concrete } from '../../../contract/draft/values.js';
import { readFilter } from '../../../contract/notation.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import type { Call } from '../../../contract/types.js';
import { callsOf, operationOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { uniqueBy } from '../../../core/lists.js';
import { holdsRemoteAddress } from '../../../schema/addresses.js';
import { isChoice } from '../../../schema/shape.js';
import type { Model } from '../model.js';
import { chosenBy } from '../model.js';

/** Whether Claude may write a parameter's value itself. Paths, addresses, switches and what a write aims at stay with the rules. */
export function isOpen(model: Model, op: Operation, parameter: Parameter, call?: Call): boolean {
  const { label, given, required, shape, sense } = parameter;
  const isBound =
    label === call?.key || (call && (label === chosenBy(call) || model.parentsOf(call).some(([own]) => own === label)));
  if (
    given !== undefined ||
    isBound ||
    isPlace(parameter) ||
    isUrlLike(parameter) ||
    (sense === 'key' && op.sounds !== 'reads')
  )
    return false;
  const isField =
    call &&
    [
      ...model.settersOf(call).values(),
      ...(call.filters ?? []).map((each) => model.parameter(call, readFilter(each).parameter)),
    ].includes(parameter);
  return required || Boolean(isField) || (sense !== 'control' && !isChoice(shape));
}

/** What is wrong with a value for an open parameter. */
export function whatIsWrongWith(value: Json): string | undefined {
  return holdsRemoteAddress(concrete(value))
    ? 'holds an address that is not loopback, or an e-mail address outside example.com'
    : undefined;
}

/** The calls that a scenario may make: they work, and change only records that it can make and cleanup removes. */
export function scenarioCalls(model: Model): Call[] {
  const own = [...model.resources.values()].flatMap((resource) => (model.isCheap(resource) ? callsOf(resource) : []));
  const readers = [
    ...model.calls.filter((call) => model.op(call).sounds === 'reads'),
    ...[...model.resources.values()].flatMap(({ list }) => list),
  ];
  return uniqueBy(
    [...own.toSorted((a, b) => Number(b.key !== undefined) - Number(a.key !== undefined)), ...readers].filter(
      (call) => !call.name && !model.isBroken(call) && !model.op(call).hazard,
    ),
    operationOf,
  );
}
