import { isLog } from '../../../../contract/draft/names.js';
import { daysFrom, isDay, markIn } from '../../../../contract/draft/values.js';
import { LINE, lastName, type Place, placeIn, placesIn, TEXT, writePlace } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import type { Call } from '../../../../contract/types.js';
import { deepEqual, isObject, type Json, type JsonNode, leavesOf, nodesOf, typeOf } from '../../../../core/json.js';
import { asText, stringifyJson } from '../../../../core/json-text.js';
import { best } from '../../../../core/lists.js';
import { ROWS, rowsIn } from '../../../../core/markdown/table.js';
import { formatPath } from '../../../../core/path.js';
import { step } from '../../../../core/pointer.js';
import { escapeRegExp, folded, words } from '../../../../core/text.js';
import type { Reply } from '../../../../mcp/reply.js';
import { parseSource, readSource, type Source } from '../../../../plan/source.js';
import { alone, shortened } from '../../scripts/expectations.js';
import { type Fixture, labelOf, type Sketch } from '../../scripts/sketch.js';
import { holderOf, isUnrepeatable } from '../creates/keys.js';
import { pairsIn } from '../facts.js';
import type { Study } from '../study.js';

type Path = JsonNode['path'];

/** The marks of a record's texts, as they are now. With `besides`, not those that this call itself sent. */
export function marksOf({ prober }: Study, fixture: Fixture, besides: Json = null): string[] {
  const sent = stringifyJson(prober.filled(besides));
  const marks = [...fixture.fields.values()].flatMap(({ value }) => markIn(value) ?? []);
  return marks.map((mark) => prober.filled(mark)).filter((mark) => !sent.includes(mark));
}

export const parentKeys = ({ prober }: Study, { parents }: Fixture) =>
  [...parents.values()].map((parent) => `${prober.keyOf(parent)}`);

/** Whether a reply shows this record, and does not merely repeat the question. */
export function recognises(study: Study, reply: Reply, fixture: Fixture, asked: Sketch): boolean {
  const text = `${reply.text} ${stringifyJson(reply.response)}`.toLowerCase();
  const filled = (value: Json) => study.prober.filled(value);
  const label = labelOf(fixture);
  // A log of calls has the record's texts beside the name of the tool that sent them, and keeps them for ever.
  if (
    words(fixture.made.tool).length > 1 &&
    leavesOf(reply.response).includes(fixture.made.tool) &&
    asked.call &&
    isLog(study.model.op(asked.call))
  )
    return false;
  if (marksOf(study, fixture, asked.parameters).some((mark) => text.includes(mark))) return true;
  if (asked.call?.query)
    return label !== undefined && label.text !== label.mark && text.includes(asText(filled(label.text)));
  const key = study.prober.keyOf(fixture);
  // With no text of ours, a record is known by its key and by one more of its values.
  const hasOwnText = marksOf(study, fixture, `\${${fixture.variable}}`).length > 0 && asked.call?.key !== undefined;
  const others = [
    ...[...fixture.fields.values()].map(({ value }) => filled(value)),
    ...[...fixture.parents.values()].map((parent) => study.prober.keyOf(parent)),
  ];
  // A reply that has only the key that it was asked for may be repeating the question.
  const isTelling = isUnrepeatable(key) && (!asked.call?.key || others.length === 0);
  const isIt = ({ value }: JsonNode) =>
    isObject(value) &&
    Object.values(value).includes(key) &&
    (isTelling || leavesOf(value).some((leaf) => leaf !== key && others.includes(leaf)));
  if (typeof reply.response === 'string' && !asked.call?.key && nodesOf(rowsIn(reply.text) ?? null).some(isIt))
    return true;
  if (typeof reply.response !== 'string')
    return (
      (asked.call?.key ? !hasOwnText : true) &&
      (nodesOf(reply.response).some(isIt) ||
        (isUnrepeatable(key) && !asked.call?.key && leavesOf(reply.response).includes(key)))
    );
  return (
    !hasOwnText && (asked.call?.key !== undefined || isUnrepeatable(key)) && text.includes(asText(key).toLowerCase())
  );
}

/** Learns from a reply where a view has the record, and which of its fields it shows. */
export function sight(study: Study, view: Call, reply: Reply, fixture: Fixture, only?: string): void {
  const { prober } = study;
  const record = locate(study, view, reply, fixture);
  const places = new Map(placesIn(view).map((place) => [place.field, place]));
  const setters = study.model.fieldsOf(fixture.resource);
  for (const [name, { value: template }] of fixture.fields) {
    if (places.has(name) || (only !== undefined && name !== only)) continue;
    const value = prober.filled(template);
    // Two fields may have one value by chance, so a place that is named for another is not this one's.
    const taken = [
      ...[...places.values()].map(({ where }) => where),
      ...[...setters.keys()].filter((own) => own !== name),
    ];
    // Once a view has a field under its own name, an equal value under another is some other number.
    const hasOwnPlace = study.model
      .viewsOf(fixture.resource)
      .some((each) => each !== view && folded(placeIn(each, name)?.where) === folded(name));
    const key = prober.keyOf(fixture);
    // A table may escape or shorten a text, as any prose does.
    const place =
      record === undefined && !view.key && !markIn(template)
        ? inLine(study, reply, fixture, value)
        : record === undefined || (typeof reply.response === 'string' && markIn(template))
          ? inText(reply, value, name, setters.get(name)?.item.enum ?? [], markIn(template) !== undefined)
          : inRecord(record, value, setters.get(name), name, { taken, key, isMarked: markIn(template) !== undefined });
    const isOthers =
      place &&
      place.how !== 'in' &&
      !markIn(template) &&
      folded(lastName(place.where)) !== folded(name) &&
      (hasOwnPlace || (place.how === 'after' && taken.includes(place.where)));
    if (place && !isOthers) places.set(name, { ...place, field: name });
  }
  view.shows = [...places.values()].map(writePlace);
}

/** The record in a reply, with `at` set to where it is. Where it has no place of its own, the reply is read as text. */
export function locate(study: Study, view: Call, { response }: Reply, fixture: Fixture): Json | undefined {
  const { prober } = study;
  const key = prober.keyOf(fixture);
  const valueAtPath = (at: string) =>
    readSource(
      parseSource(at.replace('$key', '${KEY}')) as Source,
      { parameters: {}, reply: { response, text: '' } },
      new Map([['KEY', key]]),
    );
  if (view.at !== undefined) return valueAtPath(view.at);
  const table = typeof response === 'string' && rowsIn(response);
  // The table in a record's own reader is more often that of its parts.
  const rows = table && (!view.key || (table.length === 1 && leavesOf(table).includes(key))) && table;
  const data = rows ? { [ROWS]: rows } : response;
  if (typeof data !== 'object' || view.shows !== undefined || (!rows && study.model.isPiece(fixture.resource)))
    return undefined;
  const marks = marksOf(study, fixture);
  const nodes = nodesOf(data);
  const marked = nodes
    .filter(({ value }) => typeof value === 'string' && marks.some((mark) => value.toLowerCase().includes(mark)))
    .map(({ path }) => path);
  const keyed = nodes
    .filter(({ path, value }) => value === key && typeof path.at(-1) === 'string')
    .map(({ path }) => path);
  const startsWith = (path: Path, start: Path) => start.every((step, i) => path[i] === step);
  const holds = (path: Path) => marked.length === 0 || marked.some((each) => startsWith(each, path.slice(0, -1)));
  const own = best(
    keyed.filter(holds),
    (path) => (view.key ? 100 - path.length : path.length) + (path.at(-1) === fixture.resource.key ? 0.5 : 0),
  );
  if (view.key) {
    const all = [...marked, ...(own ? [own] : [])].map(holderOf);
    const common = (all[0] ?? []).filter((_, i, first) => all.every((path) => startsWith(path, first.slice(0, i + 1))));
    // What stands beside the record in a reply, such as its lines and totals, is part of it.
    const outer = nodes.filter(({ path }) => path.length === common.length && startsWith(path, common.slice(0, -1)));
    const beside = outer.filter(
      ({ path, value }) =>
        path.at(-1) !== common.at(-1) &&
        (Array.isArray(value) || typeof value === 'number') &&
        !/^(code|status|errors|warnings|time|took|request)/i.test(String(path.at(-1))),
    );
    const isWrapped = beside.length > 1 && typeof common.at(-1) === 'string';
    view.at = formatPath('response', isWrapped ? common.slice(0, -1) : common);
  } else if (own && typeof own.at(-2) === 'number' && /^\w+$/.test(String(own.at(-1)))) {
    const list = own.slice(0, -2);
    const at = `${list.some((step) => typeof step === 'number') ? 'response..' : formatPath('response', list)}[${own.at(-1)}=$key]`;
    // A short key under one parent may be that of another record under the next.
    const isAlone = !at.startsWith('response..') || isUnrepeatable(key) || study.model.parentsOf(view).length > 0;
    if (isAlone && deepEqual(valueAtPath(at), own.slice(0, -1).reduce(step, data as Json | undefined))) view.at = at;
  }
  if (view.at && own) fixture.resource.key ??= String(own.at(-1));
  return view.at === undefined ? undefined : valueAtPath(view.at);
}

type Where = Omit<Place, 'field'>;

/** A field is found by its value. One that has only the right name is owed all the same: the value may have been lost. */
function inRecord(
  record: Json,
  value: Json,
  parameter: Parameter | undefined,
  name: string,
  { taken, key, isMarked }: { taken: string[]; key: Json; isMarked: boolean },
): Where | undefined {
  const nodes = nodesOf(record).map((node) => ({ ...node, where: formatPath('', node.path) || '.' }));
  const isNamed = ({ path }: JsonNode) =>
    [name, parameter?.name].some((own) => folded(String(path.at(-1))) === folded(own));
  const free = nodes.filter(
    (node) => isMarked || (!taken.includes(node.where) && (node.value !== key || isNamed(node))),
  );
  const equal = free.filter((node) => deepEqual(node.value, value));
  const isTelling =
    isMarked || (typeof value === 'string' && value.length > 5) || (typeof value === 'number' && value > 20);
  const named = nodes.filter(isNamed).find(({ path }) => path.length <= (parameter?.path.length ?? 1) + 1);
  const exact =
    equal.find(isNamed) ??
    (typeof value === 'boolean' || (named && !isMarked) || (equal.length > 1 && !isTelling) ? undefined : equal[0]);
  // A text that was sent alone and shows as an entry of a list, as in a history, need not stay at that place.
  const isEntry =
    isMarked &&
    exact?.path.some((step) => typeof step === 'number') &&
    !parameter?.list &&
    !parameter?.path.includes(0);
  if (exact) return isEntry ? { how: 'in', where: TEXT } : { how: 'as', where: exact.where };
  const [piece = null] = [value].flat();
  const holder = free.find(
    (node) =>
      typeof node.value === 'string' &&
      typeof piece === 'string' &&
      isTelling &&
      node.value.includes(asText(shortened(piece))) &&
      (isMarked || isNamed(node)),
  );
  if (holder)
    return holder.path.some((step) => typeof step === 'number') && !isNamed(holder)
      ? { how: 'in', where: TEXT }
      : { how: 'in', where: holder.where };
  if (!named || parameter?.sense === 'secret' || parameter?.sense === 'control') return undefined;
  const shown = named.value;
  const isBlank = shown === null || shown === '' || (Array.isArray(shown) && shown.length === 0);
  // A value that has been rewritten, as in another time zone or letter case, has not been lost.
  const isRewritten =
    typeof shown === 'string' &&
    typeof value === 'string' &&
    (folded(shown).includes(folded(value).slice(-12)) ||
      (parameter?.kind === 'moment' && (value.length > 10 || shown.length > 10)) ||
      (parameter?.kind === 'formatted' && !isMarked) ||
      (isMarked && !/uat/i.test(shown)));
  const isLost =
    isBlank ||
    (typeOf(shown) === typeOf(value) &&
      !isRewritten &&
      (!Array.isArray(shown) ||
        leavesOf(shown).every((leaf) => !folded(asText(leaf)).includes(folded(asText(piece))))));
  return isLost ? { how: 'as', where: named.where } : undefined;
}

function inText({ text }: Reply, value: Json, name: string, options: Json[], isMarked: boolean): Where | undefined {
  const [piece = null] = [value].flat();
  if (isMarked)
    return text.includes(asText(piece)) || text.includes(stringifyJson(piece).slice(1, -1))
      ? { how: 'in', where: TEXT }
      : undefined;

  const wanted = asText(shortened(piece)).toLowerCase();
  const pairs = [...pairsIn(text)];
  const isIt = (shown: string) =>
    typeof piece === 'boolean'
      ? /^(true|yes|false|no)$/i.test(shown)
      : new RegExp(`^${escapeRegExp(wanted)}(?!\\d)`, 'i').test(shown);
  const isNamed = (label: string) => folded(name).startsWith(folded(label)) || folded(label).startsWith(folded(name));
  const [label] =
    pairs.find(
      ([own, shown]) =>
        isNamed(own) && (isIt(shown) || options.includes(shown.toLowerCase()) || (isDay(wanted) && isDay(shown))),
    ) ?? (typeof piece === 'boolean' ? [] : (pairs.find(([, shown]) => isIt(shown)) ?? []));
  if (label !== undefined) return { how: 'after', where: label };
  const isTelling = typeof piece === 'string' ? piece.length > 2 : typeof piece === 'number' && piece > 20;
  if (isTelling && new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(wanted)}(?![\\p{L}\\d])`, 'iu').test(text))
    return { how: 'in', where: TEXT };
  const isNear = isDay(wanted) && [-1, 1].some((days) => text.includes(daysFrom(wanted, days)));
  return isNear ? { how: 'in', where: TEXT } : undefined;
}

/** In a list of prose, a record's numbers and dates stand beside its marker. An option may be left out for being the usual one. */
function inLine(study: Study, { text, response }: Reply, fixture: Fixture, value: Json): Where | undefined {
  const mark = study.prober.filled(labelOf(fixture)?.mark ?? '');
  const keys = [`${study.prober.keyOf(fixture)}`, ...parentKeys(study, fixture)].map((key) => key.replace(/\D/g, ''));
  const isTelling = typeof value === 'number' ? value > 10 && !keys.includes(`${value}`) : isDay(asText(value));
  const line = mark && typeof response === 'string' && text.split('\n').find((each) => each.includes(mark));
  return isTelling && line && new RegExp(alone(value), 'u').test(line) ? { how: 'in', where: LINE } : undefined;
}
