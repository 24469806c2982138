import { claimsOf } from '../../../../contract/draft/claims.js';
import { markIn } from '../../../../contract/draft/values.js';
import { stemOf } from '../../../../contract/draft/verbs.js';
import { lastName } from '../../../../contract/notation.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, operationOf, type Resource } from '../../../../contract/types.js';
import { compact, type JsonNode, nodesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { uniqueBy } from '../../../../core/lists.js';
import { rowsIn } from '../../../../core/markdown/table.js';
import { folded } from '../../../../core/text.js';
import { isSame } from '../../../../criteria/sameness.js';
import { type Reply, saysNotFound } from '../../../../mcp/reply.js';
import { readRecords } from '../../../../run/guard/listing.js';
import { hasMarker } from '../../../../run/guard/lookout.js';
import { chosenBy } from '../../model.js';
import { isFree, isLicensed, seemsToRead } from '../../permissions.js';
import { type Fixture, labelOf, type Sketch } from '../../scripts/sketch.js';
import { callOn, noteFailure, tryOn } from '../attempt.js';
import { readerOfParent } from '../creates/creators.js';
import { fallbackKey, type Guessed, keyGuesses, type Seen, withoutParentKeys } from '../creates/key-guesses.js';
import { canTake, isUnrepeatable } from '../creates/keys.js';
import { keyShaped, type Taker } from '../key-owners.js';
import type { Study } from '../study.js';
import { glance } from './glance.js';
import { listCandidates } from './lists.js';
import { recognises, sight } from './sightings.js';

/** How many readers are tried for one resource with no word in their favour. */
const MOST_BLIND = 8;

/** Finds a new record's key and the calls that show it. It says whether anything does, unless a call has used the record up. */
export async function findViews(study: Study, fixture: Fixture, created: Reply): Promise<boolean | undefined> {
  const { model, prober } = study;
  const { resource, create: call } = fixture;
  const firstId = call.id;
  const missed: Call[] = [];
  const lists = await listsShowing(study, fixture, missed);
  const own = await withoutParentKeys(study, fixture, await keyGuesses(study, fixture, created, lists));
  const guesses = own.map((key) => asInTables(key, study, lists));
  for (const { view } of lists) model.keep(view, resource, 'list');
  const {
    reader,
    isSpent,
    key = fallbackKey(study, fixture, guesses, lists),
  } = await firstReader(study, fixture, guesses);
  if (isSpent) return undefined;
  if (key) {
    await adopt(study, fixture, key);
    study.keys.called.set(resource, key.name);
  }
  if (firstId !== undefined && call.id !== firstId) prober.disown(fixture);
  const isGiven = key?.name && chosenBy(call) === undefined && !key.source.startsWith('/');
  if (isGiven && lists.length === 0 && !reader) resource.key = key.name;
  if (reader) {
    model.keep(reader.view, resource, 'read');
    study.keys.noteName(model.parameter(reader.view, reader.view.key) as Parameter, resource);
  }
  // A list that shows only keys can be recognised now.
  const late = key && lists.length === 0 ? await listsShowing(study, fixture) : [];
  for (const { view } of late) model.keep(view, resource, 'list');
  for (const { view, reply } of [...(reader ? [reader] : []), ...lists, ...late]) {
    sight(study, view, reply, fixture);
    if (!view.key) model.sizes.set(view, readRecords(reply, []).entries.length);
  }
  noteOwedLists(study, fixture);
  for (const view of model.viewsOf(resource).length > 0 ? missed : []) model.keep(view, resource, 'list');
  if (model.viewsOf(resource).length > 0)
    model.hunches.set(resource, compact({ delete: model.hunches.get(resource)?.delete }));
  if (key) await prober.claim(fixture);
  return model.viewsOf(resource).length > 0;
}

/** A report may show only some records, and a page of parents only some parents. Beside a plain view, neither owes a record. */
function noteOwedLists({ model }: Study, { resource, create }: Fixture): void {
  const { noun } = model.op(create);
  const isPlain = (view: Call) =>
    view.key || view.query || model.parentsOf(view).length > 0 || [noun, ''].includes(model.op(view).noun);
  const views = model.viewsOf(resource);
  const hasList = views.some((view) => isPlain(view) && !view.key && !view.query);
  for (const view of hasList ? views.filter((each) => !isPlain(each)) : [])
    view.promises = { lists_all: false, ...view.promises };
}

/** A table has as a number what a sentence gives as digits. */
function asInTables(key: Guessed, { offers }: Study, lists: readonly Seen[]): Guessed {
  const isTabled = [...lists, ...offers].some(({ reply }) => typeof reply.response === 'string' && rowsIn(reply.text));
  return isTabled && key.source.startsWith('/') && /^[1-9]\d{0,14}$/.test(`${key.value}`)
    ? { ...key, source: `${key.source} as number`, value: Number(key.value) }
    : key;
}

/** Finds the key that a further create of a resource has made. It says whether the resource's views show that record. */
export async function findKey(study: Study, fixture: Fixture, created: Reply): Promise<boolean> {
  const { id, id_from } = createOf(fixture.resource);
  const listed = id && id_from ? [{ source: id, from: id_from, value: '', name: '', isLikely: true }] : [];
  for (const key of [...listed, ...(await keyGuesses(study, fixture, created, [])).slice(0, 3)]) {
    await adopt(study, fixture, key, false);
    const seen = await glance(study, fixture);
    const label = labelOf(fixture);
    if (!seen || (label && !seen.reply.text.toLowerCase().includes(study.prober.filled(label.mark)))) continue;
    await study.prober.claim(fixture);
    return true;
  }
  return false;
}

async function adopt(
  { model, script, prober }: Study,
  fixture: Fixture,
  { source, value, from }: Guessed,
  isFirst = true,
): Promise<void> {
  Object.assign(fixture.create, { id: source, id_from: from });
  if (isFirst) model.keyTypes.set(fixture.resource, typeof value === 'number' ? 'number' : 'string');
  if (isFirst) model.examples.set(fixture.resource, value);
  fixture.keyed = fixture.made;
  script.rekey(fixture);
  await prober.run(fixture.keyed);
}

/** Tries each key on each reader until one shows the record. */
async function firstReader(
  study: Study,
  fixture: Fixture,
  guesses: readonly Guessed[],
): Promise<{ reader?: Seen; key?: Guessed; isSpent?: boolean }> {
  const { model } = study;
  const creator = model.op(fixture.create);
  const mayRead = (op: Operation) =>
    op.sounds !== 'writes' &&
    op.guess !== 'list' &&
    op.guess !== 'search' &&
    !study.isSettled(op) &&
    (!study.keys.waits(op, creator) || (isFree(op, model.permissions) && keyShaped(op).length === 1)) &&
    op !== creator;
  const parents = model.parentsOf(fixture.create).map(([, parent]) => parent);
  const takesOnlyKeys = ({ op, parameter }: Taker) =>
    op.parameters.every((other) => other === parameter || (other.required && study.keys.ownerOf(op, other)));
  const takers = study.keys
    .takersOf(creator)
    .filter((taker) => mayRead(taker.op) && (seemsToRead(taker.op, model.permissions) || takesOnlyKeys(taker)))
    .filter(({ op, parameter }) => !parents.includes(study.keys.ownerOf(op, parameter) as Resource));
  const rank = ({ op, strong }: Taker) =>
    Number(strong) * 8 +
    Number(seemsToRead(op, model.permissions)) * 4 +
    Number(op.noun === creator.noun) * 2 +
    Number(op.guess === 'read');
  for (const { op, parameter, strong } of takers.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_BLIND)) {
    const isNamed = ({ name }: Guessed) =>
      folded(name) === folded(parameter.name) ||
      stemOf(folded(parameter.name)) === stemOf(folded(name)) ||
      (name.length > 2 && folded(parameter.name).endsWith(folded(name)));
    const score = (guess: Guessed) =>
      Number(guess.name === parameter.keyField) * 4 + Number(isNamed(guess)) * 2 + Number(guess.isLikely);
    const fitting = guesses.filter(({ value }) => canTake(parameter, value)).toSorted((a, b) => score(b) - score(a));
    for (const key of fitting.filter((guess) => isSafe(study, op, guess, strong)).slice(0, strong ? 4 : 3)) {
      await adopt(study, fixture, key);
      const view = model.place(callOn(study, fixture, op, parameter), fixture.resource, 'read');
      const trial = await tryOn(study, view, { on: fixture }, strong && key === fitting[0]);
      if (trial.kind === 'works' && (await shows(study, trial.reply, fixture, trial.sketch))) {
        // A delete or an action may show the record too, but it does not answer so twice.
        const again = seemsToRead(op, model.permissions) ? trial.reply : await study.ask(view, { on: fixture });
        if (again && isSame(again.response, trial.reply.response, []))
          return { reader: { view, reply: trial.reply }, key };
        op.sounds = 'writes';
        return { isSpent: true };
      }
      if (trial.kind === 'broken' && strong && key === fitting[0]) {
        noteFailure(study, view, trial);
        model.keep(view, fixture.resource, 'read');
        return { key };
      }
    }
  }
  return {};
}

/** A record with nothing but its key shows if the reader answers a key that nothing has in another way. */
async function shows(study: Study, reply: Reply, fixture: Fixture, asked: Sketch): Promise<boolean> {
  const key = asked.call?.key ?? '';
  const value = study.prober.keyOf(fixture);
  const isBare = [...fixture.fields.values()].every(
    (field) => !markIn(field.value) || asText(value).includes(study.prober.filled(markIn(field.value) ?? '')),
  );
  if (!isBare || typeof value !== 'string' || chosenBy(fixture.create) === undefined)
    return recognises(study, reply, fixture, asked);
  const other = study.model.parameter(asked.call as Call, key)?.list
    ? [`${value}x`]
    : `${value.replace(/(\.\w+)?$/, 'x$1')}`;
  const answer = await study.ask(asked.call as Call, { on: fixture, values: { [key]: other } });
  return answer === undefined || answer.text.length < reply.text.length - 3;
}

/** A reader that is declared or named as one can be sent anything. Another may be a delete, so its key must be surely ours. */
function isSafe(study: Study, op: Operation, { value, isLikely }: Guessed, strong: boolean): boolean {
  const { permissions } = study.model;
  if (isLicensed(op, permissions) || (strong && op.sounds === 'reads' && isLikely)) return true;
  const isMarked = hasMarker(String(value), study.prober.guard.marker);
  const keys = new Set(
    study.open.flatMap((other) =>
      keyShaped(other).length === 1 && other.parameters.length === 1 ? other.parameters.map(({ name }) => name) : [],
    ),
  );
  const isAlone =
    study.model.resources.size === 1 &&
    keys.size === 1 &&
    op.guess === undefined &&
    study.open.filter(({ parameters }) => parameters.length === 1 && parameters[0]?.required).length <= 3;
  return isMarked || (isLikely && (isUnrepeatable(value) || isAlone));
}

/** The lists, searches and readers of its parents that show a record. */
async function listsShowing(study: Study, fixture: Fixture, missed: Call[] = []): Promise<Seen[]> {
  const seen: Seen[] = [];
  const owed: Call[] = [];
  for (const view of listCandidates(study, fixture)) {
    study.model.place(view, fixture.resource, 'list');
    const { noun } = study.model.op(view);
    const isLikely =
      noun === study.model.op(fixture.create).noun || (view.finds !== undefined && noun === stemOf(view.finds));
    const isRival = (other: Seen) => operationOf(other.view) === operationOf(view) && other.view.query === view.query;
    if (seen.some(isRival)) continue;
    const trial = await tryOn(study, view, { on: fixture }, isLikely);
    if (trial.kind === 'works' && recognises(study, trial.reply, fixture, trial.sketch))
      seen.push({ view, reply: trial.reply });
    else if (trial.kind === 'works' && isLikely && view.query && isOwedSearch(study, view, fixture)) owed.push(view);
    else if (trial.kind === 'broken' && isLikely && !view.query && !study.isSettled(study.model.op(view))) {
      noteFailure(study, view, trial);
      study.model.keep(view, fixture.resource, 'list');
    }
  }
  const isMissed = (view: Call) =>
    !seen.some((other) => operationOf(other.view) === operationOf(view) && other.view.query);
  for (const view of uniqueBy(owed, operationOf).filter(
    (each) => isMissed(each) && !fixture.resource.list.some((own) => own.query && own.tool === each.tool),
  ))
    missed.push(Object.assign(view, { shows: [] }));
  return seen;
}

/** A search that says that it finds any part of the field that was asked for owes this record. */
function isOwedSearch({ model }: Study, view: Call, { create }: Fixture): boolean {
  const marker = model.settersOf(create).get(view.finds ?? '') ?? model.parameter(create, create.marker);
  const claims = marker ? claimsOf(model.op(view), 'list', [marker]) : {};
  return Boolean(model.op(create).guess !== 'append' && claims.finds_parts && claims[`searches ${marker?.name}`]);
}

/** The reader that words name denies a record whose key its create gave. That is the server's fault, and no wrong guess. */
export async function keepOwedViews(study: Study, fixture: Fixture): Promise<void> {
  const { model, script } = study;
  const { read, list } = model.hunches.get(fixture.resource) ?? {};
  const creator = model.op(fixture.create);
  const isGiven = fixture.create.id !== undefined && chosenBy(fixture.create) === undefined;
  const isPlain = (view: Call) =>
    model.op(view).noun === creator.noun &&
    model.op(view).parameters.every(({ required, label }) => !required || label === view.key);
  if (
    read &&
    isPlain(read) &&
    (isGiven || model.parameter(read, read.key)?.name === lastName(chosenBy(fixture.create) ?? ''))
  ) {
    const trial = await study.prober.run(script.send(read, { on: fixture }));
    if (trial?.kind === 'refused' && saysNotFound(trial.message))
      model.keep(Object.assign(read, { shows: [] }), fixture.resource, 'read');
  }
  // A parent that has a list called after such records owes this one a place in it.
  for (const parent of fixture.resource.read.length > 0 ? [] : fixture.parents.values()) {
    // What joins two records of one kind need show only where both are asked for.
    if ([...fixture.parents.values()].some((other) => other !== parent && other.resource === parent.resource)) continue;
    const [view, seen] = [model.closeUpOf(parent.resource), await glance(study, parent)];
    const isTheirs = ({ path, value }: JsonNode) =>
      Array.isArray(value) && creator.noun.split(' ').includes(stemOf(folded(String(path.at(-1)))));
    if (!view?.key || !fixture.create.marker || !nodesOf(seen?.reply.response ?? null).some(isTheirs)) continue;
    return model.keep({ ...readerOfParent(view, parent.resource), shows: [] }, fixture.resource, 'list');
  }
  if (!list || !isPlain(list) || fixture.resource.read.length > 0 || !fixture.create.marker) return;
  const reply = await study.ask(list, { on: fixture });
  const { entries = [] } = reply ? readRecords(reply, []) : {};
  const showsSuch =
    entries.length === 0 || entries.some(({ fields }) => fields && lastName(fixture.create.marker ?? '') in fields);
  if (reply && entries.length < 5 && showsSuch && model.op(list).guess === 'list')
    model.keep(Object.assign(list, { shows: [] }), fixture.resource, 'list');
}
