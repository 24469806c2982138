import { feedsFor } from '../../../../contract/draft/repairs.js';
import { farNumber, GREATEST_AMOUNT } from '../../../../contract/draft/values.js';
import { fieldSetBy, placeholdersIn, setsWithout } from '../../../../contract/notation.js';
import { isAmount, isBound, type Operation, type Parameter, requiredOf } from '../../../../contract/operations.js';
import type { Call, Resource } from '../../../../contract/types.js';
import { field } from '../../../../core/json.js';
import { words } from '../../../../core/text.js';
import { fits } from '../../../../schema/fits.js';
import { chosenBy } from '../../model.js';
import { isFree, isLicensed } from '../../permissions.js';
import type { Trial } from '../../prober.js';
import type { Fixture } from '../../scripts/sketch.js';
import { attempt } from '../attempt.js';
import { keyShaped } from '../key-owners.js';
import type { AnyStudy, Study } from '../study.js';

/** Whether an operation that words say nothing of may be tried as a create: something could read back what it makes. */
export function isWorthTrying(study: AnyStudy, op: Operation): boolean {
  if (op.guess !== undefined || study.model.permissions.disposable)
    return (
      op.guess !== 'put' ||
      isLicensed(op, study.model.permissions) ||
      requiredOf(op).length > 1 ||
      // What is read and deleted by a key that it does not take is one of many, and no setting.
      ['read', 'delete'].every((guess) =>
        study.keys.strongTakersOf(op).some((taker) => taker.op.guess === guess && taker.parameter.sense === 'key'),
      )
    );
  const onlyKeyOf = (other: Operation) => String(requiredOf(other).map(({ name }) => name));
  const isKey = ({ kind, name, required }: Parameter) =>
    required &&
    kind === 'number' &&
    study.open.some((other) => other !== op && onlyKeyOf(other) === name) &&
    !study.keys.names.has(name);
  return (
    !op.parameters.some(isKey) &&
    study.open.some(
      (other) => other !== op && (keyShaped(other).length === 1 || isFree(other, study.model.permissions)),
    )
  );
}

/** Makes the first record. An operation that words say nothing of gets numbers that are nobody's key. */
export async function firstRecord(
  study: Study,
  call: Call,
  resource: Resource,
): Promise<{ fixture: Fixture; trial: Trial }> {
  const { script, model } = study;
  const op = model.op(call);
  const doubtful =
    op.guess || model.permissions.disposable
      ? []
      : op.parameters.filter(({ required, item, label }) => required && item.type === 'integer' && !call.with?.[label]);
  // A parent may have little to draw on. The greatest amount goes first, so that no test is the first to be refused one.
  const amount = requiredOf(op).find(
    (each) =>
      isAmount(each) &&
      !each.list &&
      each.given === undefined &&
      !call.with?.[each.label] &&
      fits(each.item, GREATEST_AMOUNT),
  );
  const values = Object.fromEntries([
    ...(amount && model.parentsOf(call).length > 0 ? [[amount.label, GREATEST_AMOUNT] as const] : []),
    ...doubtful.map(({ label, item, list }) => [label, list ? [farNumber(item, 0)] : farNumber(item, 0)] as const),
  ]);
  let fixture: Fixture | undefined;
  const write = () => {
    // What was taken for a key of its own has turned out to be that of another record.
    const own = field(call.with, chosenBy(call) ?? '');
    if (own !== undefined && !placeholdersIn(own).includes('new') && model.parentsOf(call).length > 0)
      call.id = undefined;
    const isFresh = ({ label }: Parameter) =>
      label === chosenBy(call) || placeholdersIn(field(call.with, label)).includes('new');
    const bound = op.parameters.filter((each) => isBound(call, each) && !isFresh(each));
    call.sets = setsWithout(call, bound);
    if (fieldSetBy(call, call.marker) === undefined)
      call.marker = [...model.settersOf(call).values()].find(({ kind }) => kind === 'text')?.label;
    const far = Object.fromEntries(Object.entries(values).filter(([label]) => field(call.with, label) === undefined));
    fixture = script.make(resource, { fill: true, values: far }, {}, call);
    return fixture.made;
  };
  // An address that the server gives out, such as a calendar's, is tried before one of ours.
  const offers = study.offers.filter((offer) => offer.op.noun !== op.noun);
  const isAddress = ({ format, name, given }: Parameter) =>
    format === 'uri' && words(name).length > 1 && given === undefined;
  const [feed] = requiredOf(op).flatMap((parameter) => (isAddress(parameter) ? feedsFor(parameter, offers) : []));
  const trial = await attempt(study, call, write, feed ? [feed, {}] : []);
  return { fixture: fixture as unknown as Fixture, trial };
}
