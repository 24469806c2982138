import { feedsFor } from '../../../contract/draft/repairs.js';
import { farNumber, GREATEST_AMOUNT } from '../../../contract/draft/values.js';
import { placeholdersIn, readSetter } from '../../../contract/notation.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { field } from '../../../core/json.js';
import { words } from '../../../core/text.js';
import { fits } from '../../../schema/fits.js';
import { chosenBy } from '../model.js';
import { isFree, isLicensed } from '../permissions.js';
import type { Trial } from '../prober.js';
import type { Fixture } from '../scripts/sketch.js';
import { attempt } from './attempt.js';
import type { Study } from './study.js';
import { keyShaped } from './study.js';

/** Whether an operation that words say nothing of may be tried as a create: something could read back what it makes. */
export function isWorthTrying(study: Study, op: Operation): boolean {
  if (op.guess !== undefined || study.model.permissions.disposable)
    return (
      op.guess !== 'put' ||
      isLicensed(op, study.model.permissions) ||
      op.parameters.filter(({ required }) => required).length > 1 ||
      // What is read and deleted by a key that it does not take is one of many, and no setting.
      ['read', 'delete'].every((guess) =>
        study.takersOf(op).some((taker) => taker.strong && taker.op.guess === guess && taker.parameter.sense === 'key'),
      )
    );
  const onlyKeyOf = ({ parameters }: Operation) =>
    parameters
      .filter(({ required }) => required)
      .map(({ name }) => name)
      .join();
  const isKey = ({ kind, name, required }: Parameter) =>
    required &&
    kind === 'number' &&
    study.open.some((other) => other !== op && onlyKeyOf(other) === name) &&
    !study.keyNames.has(name);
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
  const [amount] = op.parameters.filter(
    ({ required, kind, sense, list, given, item, label }) =>
      required &&
      kind === 'number' &&
      sense !== 'key' &&
      !list &&
      given === undefined &&
      !call.with?.[label] &&
      fits(item, GREATEST_AMOUNT),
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
    call.sets = call.sets?.filter(
      (setter) =>
        readSetter(setter).parameter === chosenBy(call) ||
        field({ ...call.with, ...call.takes }, readSetter(setter).parameter) === undefined ||
        placeholdersIn(field(call.with, readSetter(setter).parameter)).includes('new'),
    );
    if (!call.sets?.some((setter) => readSetter(setter).parameter === call.marker))
      call.marker = call.sets
        ?.map(readSetter)
        .find(({ parameter }) => model.parameter(call, parameter)?.kind === 'text')?.parameter;
    const far = Object.fromEntries(Object.entries(values).filter(([label]) => field(call.with, label) === undefined));
    fixture = script.make(resource, { fill: true, values: far }, {}, call);
    return fixture.made;
  };
  // An address that the server gives out, such as a calendar's, is tried before one of ours.
  const offers = study.offers.filter((offer) => offer.op.noun !== op.noun);
  const [feed] = op.parameters.flatMap((parameter) =>
    parameter.required &&
    parameter.format === 'uri' &&
    words(parameter.name).length > 1 &&
    parameter.given === undefined
      ? feedsFor(parameter, offers)
      : [],
  );
  const trial = await attempt(study, call, write, feed ? [feed, {}] : []);
  return { fixture: fixture as unknown as Fixture, trial };
}
