import { isAimed, isPlace, mayBeKey, mayCreate } from '../../../contract/draft/leads.js';
import { feedsFor, type Repair, rootsIn } from '../../../contract/draft/repairs.js';
import { isOpen, type Operation, requiredOf } from '../../../contract/operations.js';
import { type Call, nameOf, operationOf } from '../../../contract/types.js';
import { field, isObject, nodesOf } from '../../../core/json.js';
import { formatPath } from '../../../core/path.js';
import type { Reply } from '../../../mcp/reply.js';
import { readRecords } from '../../../run/guard/listing.js';
import { fits } from '../../../schema/fits.js';
import { isLicensed, seemsToRead } from '../permissions.js';
import { attempt, noteFailure } from './attempt.js';
import type { Study } from './study.js';
import { confirmList } from './views/lists.js';

/** Calls the readers that need nothing, since what they give may be what other tools take. */
export async function gatherOffers(study: Study): Promise<void> {
  const { model, script } = study;
  const isPlain = (op: Operation) =>
    isLicensed(op, model.permissions) &&
    seemsToRead(op, model.permissions) &&
    !op.parameters.some(({ required, given }) => required && given === undefined);
  for (const op of study.open.filter((each) => isPlain(each) && (each.action === undefined || each.guess === 'list'))) {
    const call = study.keys.callFor(op);
    const trial = await study.prober.run(script.send(call));
    if (trial.kind === 'works') study.offers.push({ op, reply: trial.reply });
    if (trial.kind === 'broken') noteFailure(study, call, trial);
    if (trial.kind === 'works' || trial.kind === 'broken') model.calls.push(call);
  }
}

/** The operations that belong to no resource. Those that may write come last, since they may change anything. */
export async function confirmLoose(study: Study): Promise<void> {
  const { model } = study;
  const calls = model.resourceCalls;
  const placed = new Set(calls.map(operationOf));
  const needed = new Set(calls.flatMap(({ takes = {} }) => Object.values(takes).map(({ from }) => from)));
  model.calls = model.calls.filter((call) => !placed.has(operationOf(call)) || needed.has(nameOf(call)));
  const reads = (op: Operation) => seemsToRead(op, model.permissions);
  const rest = study.open.filter(
    (op) => !placed.has(op.name) && !study.refused.has(op) && (isLicensed(op, model.permissions) || isAimed(op)),
  );
  for (const op of rest.toSorted((a, b) => Number(reads(b)) - Number(reads(a)))) {
    const known = model.calls.find((call) => operationOf(call) === op.name);
    const offer = study.offers.find((each) => each.op === op);
    if (offer && known) await noteReader(study, known, offer.reply);
    else if (known || (model.standings.get(op.name)?.kind === 'blocked' && mayCreate(op) && op.guess)) continue;
    // What the user has pointed a delete at can be deleted only once.
    else if ((op.guess === 'delete' && isAimed(op)) || isPlainWipe(op)) model.assume(study.keys.callFor(op));
    else await confirmCall(study, op, reads(op));
  }
}

const isPlainWipe = ({ guess, parameters }: Operation) =>
  guess === 'wipe' &&
  !parameters.some((parameter) => parameter.required && parameter.given === undefined && mayBeKey(parameter));

async function confirmCall(study: Study, op: Operation, reads: boolean): Promise<void> {
  const { model, script } = study;
  const call = study.keys.callFor(op);
  const offers = study.offers.filter((offer) => offer.op !== op);
  const here: Repair[] = [];
  // Only a reader is pointed at what was there before.
  const feeds = requiredOf(op)
    .filter((parameter) => isOpen(call, parameter) && mayBeKey(parameter) && reads)
    .flatMap((parameter) => {
      const [root] = isPlace(parameter) ? rootsIn(offers) : [];
      if (!root && isPlace(parameter)) here.push({ with: { [parameter.label]: '.' } });
      return root ? [{ takes: { [parameter.label]: root } }] : feedsFor(parameter, offers, op.noun).slice(0, 1);
    });
  const takes = Object.assign({}, ...feeds.map((feed) => feed.takes));
  const first = feeds.length > 0 ? [{ takes }, {}] : here.length > 0 ? [{}, ...here] : [];
  const trial = await attempt(study, call, () => script.send(call), first);
  noteFailure(study, call, trial);
  if (trial.kind === 'works' || trial.kind === 'broken') model.calls.push(call);
  if (trial.kind !== 'works') return;
  model.standings.set(op.name, { kind: 'works' });
  if (!reads) return;
  study.offers.push({ op, reply: trial.reply });
  await noteReader(study, call, trial.reply);
}

/** A list of records that we did not make can still be paged, and filtered by what its entries show. */
async function noteReader(study: Study, call: Call, reply: Reply): Promise<void> {
  const { model } = study;
  const op = model.op(call);
  model.standings.set(op.name, { kind: 'works' });
  const { path, value } =
    nodesOf(reply.response).find(
      (node) => Array.isArray(node.value) && node.value.length > 0 && node.value.every(isObject),
    ) ?? {};
  const { entries, keyField, firstField: key = keyField } = readRecords({ ...reply, response: value ?? null }, []);
  if (!path || !Array.isArray(value) || !key || !/^\w+$/.test(key) || !op.parameters.some(({ required }) => !required))
    return;
  call.at = `${formatPath('response', path)}[${key}=$key]`;
  model.sizes.set(call, entries.length);
  const shown = op.parameters.filter(
    ({ name, kind, item }) =>
      (kind === 'choice' || kind === 'flag') && value.every((entry) => fits(item, field(entry, name) ?? null)),
  );
  await confirmList(study, call, new Map(shown.map((parameter) => [parameter.name, parameter])));
  if (!call.filters && !call.paging) call.at = undefined;
}
