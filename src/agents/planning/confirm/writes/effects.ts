import { saysItDeletes } from '../../../../contract/draft/descriptions.js';
import { soundsOpposite } from '../../../../contract/draft/names.js';
import { markIn } from '../../../../contract/draft/values.js';
import { lastName, newKeyOf } from '../../../../contract/notation.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import { type Call, type Effect, nameOf, type Role } from '../../../../contract/types.js';
import { deepEqual, field, type Json, leavesOf, nodesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { escapeRegExp, folded } from '../../../../core/text.js';
import { isSame } from '../../../../criteria/sameness.js';
import type { Reply } from '../../../../mcp/reply.js';
import { chosenBy, listOf } from '../../model.js';
import { under } from '../../scripts/expectations.js';
import { type Fixture, markedFields } from '../../scripts/sketch.js';
import { isUnrepeatable, type KeyGuess, keysIn } from '../creates/keys.js';
import { factsOf, isStateChange } from '../facts.js';
import type { Study } from '../study.js';

/** The text that a replacement is most likely about: one besides the label. */
function bodyOf(fixture: Fixture): string | undefined {
  const texts = markedFields(fixture).filter((name) => typeof fixture.fields.get(name)?.value === 'string');
  return texts.find((name) => name !== lastName(fixture.create.marker ?? '')) ?? texts[0];
}

/** What an operation's parameters suggest that it does, and the values that it needs from the record itself. */
export function draftEffect(
  study: Study,
  call: Call,
  others: Parameter[],
  fixture: Fixture,
  record: Json | undefined,
): void {
  const op = study.model.op(call);
  const create = fixture.create;
  const texts = others.filter(({ kind, required, needed }) => kind === 'text' && (required || needed));
  const old = texts.find(({ sense }) => sense === 'old');
  const value = texts.find((each) => each !== old);
  if (old && value) call.effect = { does: 'replaces', old: old.label, value: value.label, field: bodyOf(fixture) };
  const chosen = chosenBy(create);
  const refs = peersIn(op, call, fixture);
  const renamed = texts.filter(({ name }) => folded(name) === folded(`new ${lastName(chosen ?? '')}`));
  const [target] = chosen && (op.guess === 'move' || op.guess === 'copy') ? [...refs, ...texts] : renamed;
  if (target) aimAtNewKey(call, create, target, refs, op.guess === 'copy' ? 'copies' : 'moves');
  const view = study.model.closeUpOf(fixture.resource);
  for (const { label, name } of others.filter(({ sense, required }) => sense === 'revision' && required)) {
    const [where] =
      [...factsOf(record)].find(([own]) => own !== '' && folded(name).endsWith(folded(lastName(own)))) ?? [];
    const as = study.model.parameter(call, label)?.kind === 'number' ? ' as number' : '';
    const at = where && (view?.at ? under(view.at, where) : `/${escapeRegExp(where)}\\W{1,4}(\\w+)/${as}`);
    if (view?.key && at) call.takes = { ...call.takes, [label]: { from: nameOf(view), at } };
  }
}

/** The parameters that take the key of another record of the same kind. */
export const peersIn = ({ parameters }: Operation, call: Call, { resource }: Fixture) =>
  parameters.filter(({ label }) => field(call.with, label) === `$${resource.name}`);

/** Has a call take a record to a key that nothing has. */
export function aimAtNewKey(
  call: Call,
  create: Call,
  target: Parameter,
  peers: Parameter[],
  does: Effect['does'],
): void {
  const chosen = chosenBy(create) ?? '';
  const fresh = field(create.with, chosen) ?? '$new';
  // A move that asks for both keys twice wants them confirmed.
  const repeats = peers.slice(1).map(({ label }, i) => [label, i === 0 ? '$key' : fresh]);
  call.effect = { does, value: target.label };
  call.with = { ...call.with, [target.label]: fresh, ...Object.fromEntries(repeats) };
  if (create.takes?.[chosen]) call.takes = { ...call.takes, [target.label]: create.takes[chosen] };
}

interface Observed {
  before?: Json;
  after?: Json;
  values: ReadonlyMap<string, Json>;
  isDelete: boolean;
  strong: boolean;
  reply: Reply;
  /** All that the record's reader then says. */
  shown?: string;
}

export async function roleByEffect(
  study: Study,
  call: Call,
  fixture: Fixture,
  { before, after, values, isDelete, strong, reply, shown }: Observed,
): Promise<Role | 'child' | undefined> {
  const { model, prober } = study;
  const op = model.op(call);
  const stated = study.statedOf(op)?.role;
  const written = op.parameters.filter(
    ({ label }) => label !== call.key && !call.with?.[label] && label !== call.effect?.old && markIn(values.get(label)),
  );
  const holds = (record: Json | undefined, value: Json | undefined) =>
    asText(record ?? '').includes(prober.filled(markIn(value) ?? '\0'));
  const isGone = before !== undefined && after === undefined;
  const hasChanged =
    before !== undefined && after !== undefined && !isSame(before, after, fixture.resource.volatile ?? []);
  const [first] = written;
  const chosen = chosenBy(fixture.create);
  if (isGone && first?.required && !call.effect && chosen) {
    call.effect = { does: 'moves', value: first.label };
    call.with = { ...call.with, [first.label]: field(fixture.create.with, chosen) ?? '$new' };
  }
  if (call.effect?.does === 'moves' && op.guess === undefined && after !== undefined) call.effect.does = 'copies';
  const newKey = newKeyOf(call);
  if (newKey !== undefined)
    await prober.guard.adopt(listOf(fixture.resource), { id: prober.filled(values.get(newKey) ?? null) });
  const [replaced] = [...fixture.fields].find(([, { value }]) => holds(before, value) && !holds(after, value)) ?? [];
  if (call.effect?.does === 'replaces') call.effect.field = replaced ?? call.effect.field;
  if (call.effect) return 'actions';
  if (isDelete && hasChanged && after !== undefined) call.promises = { hides: false };
  if (isDelete && isGone && model.closeUpOf(fixture.resource)?.key) model.hiding.add(call);
  const isMeant =
    op.guess === undefined &&
    op.tool.annotations?.destructiveHint === true &&
    op.parameters.every(({ required, label }) => !required || label === call.key || call.with?.[label]) &&
    op.parameters.length - Object.keys(call.with ?? {}).length <= 2;
  // A list may only hide what an action has put away, so there the words must agree.
  const isSurelyGone =
    isGone &&
    !first &&
    !(op.guess === undefined && study.open.some((other) => other.guess !== 'delete' && soundsOpposite(other, op))) &&
    (model.closeUpOf(fixture.resource)?.key !== undefined ||
      op.guess === undefined ||
      op.guess === 'delete' ||
      saysItDeletes(op));
  if (isGone && !isSurelyGone && !isDelete) call.promises = { hides: true, ...call.promises };
  if (stated) return stated;
  if (isDelete || isSurelyGone || (isMeant && strong && !hasChanged && fixture.resource.delete.length === 0))
    return 'delete';
  const isReplaced = replaced !== undefined;
  const isAddedTo = first && holds(shown, values.get(first.label)) && !isReplaced;
  const fields = model.fieldsOf(fixture.resource);
  const shares = op.parameters.some(({ name, label, required }) => label !== call.key && fields.has(name) && !required);
  if (
    op.guess === 'update' ||
    (op.guess === undefined && first && (isReplaced || (!first.required && holds(after, values.get(first.label))))) ||
    (op.guess === undefined && strong && shares && !isAddedTo)
  )
    return !(strong || hasChanged || isGone)
      ? undefined
      : op.parameters.some(({ label }) => label !== call.key && !call.with?.[label])
        ? 'update'
        : 'actions';
  const keys = [prober.keyOf(fixture), ...leavesOf(before ?? null)];
  // A reply that names our record, and has a key of its own besides, is that of another record.
  const isBeside = (name: string) =>
    nodesOf(reply.response).some(
      ({ value }) => field(value, name) !== undefined && field(value, lastName(call.key ?? '')) === keys[0],
    );
  const isNewKey = ({ isLikely, value, name, source }: KeyGuess) =>
    isLikely &&
    !(isUnrepeatable(value) && [...values.values()].some((sent) => prober.filled(sent) === value)) &&
    !op.parameters.some((each) => folded(each.name) === folded(name)) &&
    ((isBeside(name) && !source.includes('[')) ||
      (!keys.includes(value) && !asText(before ?? '').includes(String(value))));
  const isMade = first?.required || (op.parameters.length > 1 && keysIn(reply, undefined).some(isNewKey));
  if (
    (op.guess === undefined || (op.guess === 'act' && !first && model.parentsOf(call).length > 0)) &&
    isMade &&
    (hasChanged || strong) &&
    !isStateChange(before, after)
  )
    return 'child';
  if (hasChanged || isGone) return 'actions';
  const isEcho = [...fixture.fields.values()].some(
    ({ value }) => holds(reply.text, value) && !holds(prober.filled(values.get(call.key ?? '') ?? ''), value),
  );
  const mayRead = op.guess === undefined && op.sounds !== 'writes' && isEcho && op.parameters.length === 1;
  if (mayRead && deepEqual(reply.response, before ?? null)) return 'read';
  // Where nothing else shows one record, what answers twice alike and leaves it as it is listed does.
  const again = mayRead && fixture.resource.read.length === 0 && (await study.ask(call, { on: fixture }));
  if (again && isSame(again.response, reply.response, [])) return 'read';
  return strong || isEcho ? 'actions' : undefined;
}

/** The parameters whose value the record has come to show under their own name. */
export function settersIn(
  op: Operation,
  call: Call,
  values: ReadonlyMap<string, Json>,
  record: Json | undefined,
): Parameter[] {
  const facts = [...factsOf(record)].filter(([where]) => !where.includes('['));
  const isSent = (value: Json, sent: Json | undefined) =>
    value === sent ||
    (typeof record === 'string' && typeof sent === 'boolean' && /^(yes|no|true|false)$/i.test(asText(value)));
  return op.parameters.filter(
    ({ label, name }) =>
      label !== call.key &&
      field(call.with, label) === undefined &&
      facts.some(([where, value]) => folded(lastName(where)) === folded(name) && isSent(value, values.get(label))),
  );
}
