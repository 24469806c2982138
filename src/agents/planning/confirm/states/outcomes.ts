import { soundsLikeMove, soundsOpposite, soundsUndoing } from '../../../../contract/draft/names.js';
import { placeIn, setsWithout } from '../../../../contract/notation.js';
import { requiredOf } from '../../../../contract/operations.js';
import { type Call, callsOf, nameOf, type Resource } from '../../../../contract/types.js';
import { compact, field, isObject, type Json, type JsonNode, leavesOf, nodesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { formatPath } from '../../../../core/path.js';
import { isSame } from '../../../../criteria/sameness.js';
import type { Reply } from '../../../../mcp/reply.js';
import type { Model } from '../../model.js';
import { type Change, stateNames } from '../../scripts/changes.js';
import { under } from '../../scripts/expectations.js';
import { factsOf, isStateLike, numbersOf } from '../facts.js';
import { openAmountIn } from '../numbers/totals.js';
import type { Study } from '../study.js';
/** An effect is owed when it has been seen, when the call's own reply shows it, or when the call is named for a move. */
export function noteEffect({ model }: Study, call: Call, reply: Reply, before: Json, after: Json): void {
  const resource = model.resourceOf(call);
  const was = factsOf(before);
  const own = nodesOf(reply.response).find(
    ({ value }) => field(value, resource.key ?? '') === field(before, resource.key ?? ''),
  );
  const shown = nodesOf(own?.value ?? null).filter(
    ({ path, value }) => isStateLike(value) && typeof before !== 'string' && isStateLike(was.get(String(path.at(-1)))),
  );
  const isClaimed =
    shown.some(
      ({ path, value }) => was.get(String(path.at(-1))) !== value && !/^(ok|success\w*)$/.test(asText(value)),
    ) && leavesOf(reply.response).includes(field(before, resource.key ?? '') ?? '');
  const hasState =
    callsOf(resource).some((each) => model.op(each).parameters.some(({ sense }) => sense === 'state')) ||
    [...was].some(([where, value]) => isStateLike(value) && !placeIn(model.closeUpOf(resource) as Call, where));
  const hasChanged = !isSame(before, after, resource.volatile ?? []);
  if (
    hasChanged ||
    isClaimed ||
    (hasState && soundsLikeMove(model.op(call), stateNames(model, resource)) && !soundsUndoing(model.op(call)))
  )
    call.promises = { has_effect: true, ...call.promises };
  // What takes something back has nothing to do on a new record.
  else if (soundsUndoing(model.op(call)) && !call.promises) call.promises = { has_effect: false };
  if (hasChanged && call.promises?.has_effect === false) call.promises.has_effect = true;
  const earlier = numbersOf(before);
  if (!model.moved.has(call))
    model.moved.set(
      call,
      [...numbersOf(after)].flatMap(([name, number]) => (earlier.get(name) === number ? [] : name)),
    );
  if (!model.echoes.has(call)) noteEcho(model, call, reply, before, after);
}

/** A reply that has the record's own form says what the record now holds. */
function noteEcho(model: Model, call: Call, { response }: Reply, before: Json, after: Json): void {
  const resource = model.resourceOf(call);
  const names = Object.keys(isObject(before) ? before : {});
  const isRecord = ({ value }: JsonNode) =>
    isObject(value) &&
    field(value, resource.key ?? '') === field(before, resource.key ?? '') &&
    names.filter((name) => name in value).length >= names.length * 0.8;
  const echo = resource.key && names.length > 2 ? nodesOf(response).find(isRecord) : undefined;
  const fields = Object.entries(isObject(echo?.value) ? echo.value : {}).filter(
    ([name, value]) =>
      /^\w+$/.test(name) &&
      (typeof value !== 'object' || value === null) &&
      (!value || !isSame(value, field(before, name) ?? null, [])) &&
      !resource.volatile?.includes(name) &&
      field(after, name) !== undefined,
  );
  if (echo && fields.length > 0)
    model.echoes.set(call, { at: formatPath('response', echo.path), fields: fields.map(([name]) => name) });
}

/** What takes something back has to change a record on which that has been done. */
export function noteUndoing({ model }: Study, { actions }: Resource): void {
  for (const call of actions.filter((each) => !each.name && each.promises?.has_effect === false)) {
    const other = actions.find(
      (each) =>
        (each.promises?.has_effect || each.promises?.hides) &&
        !each.name &&
        soundsOpposite(model.op(call), model.op(each)),
    );
    if (other) call.undoes = nameOf(other);
  }
}

const IN_FULL = ' in full';

export const isSettlement = ({ name }: Call) => name?.endsWith(IN_FULL) === true;

/** A call with one amount, once more with all that the record has open. That is how an invoice gets paid. */
export function settlements(
  { model }: Study,
  resource: Resource,
  { call, child }: Change,
  record: Json,
  known: readonly Change[],
): Change[] {
  const view = model.closeUpOf(resource);
  const place = model.placeOf(call);
  const [amount, other] = requiredOf(model.op(call)).filter(
    ({ kind, label }) => kind === 'number' && label !== call.key && !call.with?.[label],
  );
  const name = `${nameOf(call)}${IN_FULL}`;
  const isNew = !call.name && !model.named(name, resource) && !known.some((change) => change.name === name);
  const where = openAmountIn(record);
  if (!amount || other || !isNew || !where || !view?.key || !view.at) return [];
  if (place?.role !== 'actions' && place?.role !== 'create') return [];
  if (!model.works(call)) return [];
  const takes = { ...call.takes, [amount.label]: { from: nameOf(view), at: under(view.at, where) } };
  const variant = compact({ ...call, name, sets: setsWithout(call, [amount]), takes });
  model.keep(variant, place.resource, place.role);
  return [{ call: variant, name, child }];
}
