import { deepEqual, isObject, type Json, type JsonObject } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { best } from '../../../core/lists.js';
import { formatPath } from '../../../core/path.js';
import { escapeRegExp, words } from '../../../core/text.js';
import type { Reply } from '../../../mcp/reply.js';
import type { Thing } from '../drafts.js';
import { about, fieldName, formatOf } from '../model/slots.js';
import type { Slot } from '../model/types.js';
import { ID_WORDS, isSecret, KEY_WORDS, singularWords } from '../model/vocabulary.js';
import { isFreeText, isMarked } from '../values.js';
import { type FieldPlace, holds, type View } from '../views.js';
import type { Lab } from './lab.js';
import { type Found, outline } from './outline.js';
import { mentions } from './repair.js';

/**
 * Learns from one reply where a view shows a thing and its fields. Only the places are learnt: what must be in them
 * is what was written. `trusted` says that the reply is the thing's own, whatever it holds.
 */
export function readSighting(view: View, thing: Thing, reply: Reply, lab: Lab, trusted: boolean): boolean {
  const label = lab.filled(thing.call.label?.text ?? '');
  view.mentions = label ? reply.text.split(label).length - 1 || Number(asText(reply.response).includes(label)) : 0;
  const record = findRecord(view, thing, reply.response, lab, trusted);
  if (record) locate(view, record, thing, lab);
  const seen = view.record !== undefined || view.mentions > 0;
  if (seen || view.single) learnFields(view, thing, thing.call.values, reply, lab);
  // With nothing in it that is ours, the reply of a side tool is about something else, such as a file's size.
  if (
    !seen &&
    !trusted &&
    [...view.fields.keys()].every((name) => view.wrong.has(name) || view.fields.get(name)?.kind === 'labelled')
  )
    return false;
  return seen || view.fields.size > 0;
}

/** Adds the places of these values to the view, and notes those that came back wrong. */
export function learnFields(view: View, thing: Thing, values: Iterable<[Slot, Json]>, reply: Reply, lab: Lab): void {
  const record = view.record === undefined ? undefined : findRecord(view, thing, reply.response, lab, view.single);
  const nodes = record
    ? outline(record.value).filter(
        ({ path }) =>
          path.length > 0 &&
          path.length <= 4 &&
          path.every((key, i) => typeof key === 'string' || (key === 0 && i < path.length - 1)),
      )
    : [];
  for (const { path, key } of nodes.filter((node) => node.path.length === 1)) {
    const name = fieldName(singularWords(key), thing.resource);
    if (!view.fields.has(name)) view.fields.set(name, { kind: 'path', path: below(path) });
  }
  const ownNames = [...thing.call.values.keys()].map((slot) => fieldName(slot.words, thing.resource));
  for (const [slot, template] of values) {
    const name = fieldName(slot.words, thing.resource);
    const written = lab.filled(template);
    const distinctive = [template].flat().some(isMarked);
    const batched = slot.path.includes(0);
    const reachable = nodes.filter(({ path }) => batched || !path.includes(0));
    const sameName = reachable.filter(({ key }) => fieldName(singularWords(key), thing.resource) === name);
    const equal = ({ value }: Found) => deepEqual(value, written);
    const renamed = reachable.filter(({ key }) => !ownNames.includes(fieldName(singularWords(key), thing.resource)));
    const node =
      sameName.find(equal) ??
      (distinctive ? renamed.find(equal) : undefined) ??
      sameName.find(({ path }) => path.length === 1 || (path.at(-2) === slot.path.at(-2) && slot.path.length > 1));
    const place = isSecret(slot.words)
      ? { kind: 'rewritten' as const }
      : node
        ? placeOf(node, written, slot)
        : inText(slot, written, distinctive, reply, view);
    if (!place) continue;
    view.fields.set(name, place);
    const criterion = holds(view, thing, slot, template);
    if (!criterion || lab.confirms(criterion, reply)) continue;
    if (isRecased(slot, asText(written), thing, reply, lab)) view.fields.set(name, { kind: 'rewritten' });
    else view.wrong.add(name);
  }
}

/** A text may be kept in one letter case if the tool says so, or if it is a code and the tool's reply shows it so. */
function isRecased(slot: Slot, sent: string, { call, madeBy }: Thing, reply: Reply, lab: Lab): boolean {
  const stated = call.op.description
    .split(/\.\s|\n/)
    .some((sentence) => /(upper|lower)[- ]?case|capital/i.test(sentence) && mentions(sentence, slot));
  const has = (said: Reply | undefined, text: string) => said && (said.text + asText(said.response)).includes(text);
  return [sent.toUpperCase(), sent.toLowerCase()].some(
    (kept) => kept !== sent && has(reply, kept) && (stated || (!/\s/.test(sent) && has(lab.replyTo(madeBy), kept))),
  );
}

const below = (path: Found['path']) => formatPath('x', path).slice(1);

function findRecord(
  view: View,
  thing: Thing,
  response: Json,
  lab: Lab,
  trusted: boolean,
): (Found & { value: JsonObject }) | undefined {
  const label = lab.filled(thing.call.label?.text ?? null);
  const id = lab.variables.get(thing.variable);
  const names = new Set([...thing.call.values.keys()].map((slot) => fieldName(slot.words, thing.resource)));
  const records = outline(response).filter((node): node is Found & { value: JsonObject } => isObject(node.value));
  return best(records, ({ value, path }) => {
    const hasLabel = label !== null && Object.values(value).includes(label);
    const hasId =
      idKeyIn(value, id, thing) !== undefined &&
      (view.op.resource === thing.resource || (typeof id === 'string' && id.length > 7));
    const known = Object.keys(value).filter((key) => names.has(fieldName(singularWords(key), thing.resource))).length;
    // A search may echo its query beside the results.
    const echo = view.query !== undefined && path.every((key) => typeof key === 'string');
    if (echo || !(hasLabel || hasId || (trusted && known > 0))) return 0;
    return Number(hasLabel) * 3 + Number(hasId) * 10 + known;
  });
}

function idKeyIn(record: JsonObject, id: Json | undefined, { resource, call }: Thing): string | undefined {
  const key = call.op.slots.find((slot) => slot.names);
  const isIdKey = (name: string) => {
    const said = singularWords(name);
    const last = said.at(-1) ?? '';
    return (
      name === key?.name ||
      ((ID_WORDS.has(last) || KEY_WORDS.has(last) || last === 'path' || resource.noun.includes(last)) &&
        said.slice(0, -1).every((word) => resource.noun.includes(word)))
    );
  };
  return Object.keys(record).find((name) => isIdKey(name) && deepEqual(record[name], id));
}

function locate(view: View, { path, value }: Found & { value: JsonObject }, thing: Thing, lab: Lab): void {
  const idKey = idKeyIn(value, lab.variables.get(thing.variable), thing);
  const inList = path.findLastIndex((key) => typeof key === 'number');
  if (inList === -1) {
    // Only a getter has its record in a fixed place. Elsewhere that place is a key made from the id, or "the latest".
    if (view.single && !path.includes(asText(lab.variables.get(thing.variable) ?? null))) {
      Object.assign(view, { record: formatPath('response', path), idKey: idKey && below([idKey]) });
    }
  } else if (idKey && /^[\w$@-]+$/.test(idKey) && inList === path.length - 1) {
    const above = path.slice(0, inList);
    const items = above.some((key) => typeof key === 'number') ? undefined : formatPath('response', above);
    Object.assign(view, { record: `${items ?? 'response..'}[${idKey}=@]`, idKey: below([idKey]), items });
  }
}

/** A field that comes back in another form with the same meaning is not wrong. */
function placeOf({ path, value }: Found, written: Json, slot: Slot): FieldPlace {
  const place = { kind: 'path' as const, path: below(path) };
  if (deepEqual(value, written) || value === null) return place;
  const [sent, read] = [asText(written), asText(value)];
  if (/^date/.test(formatOf(slot) ?? '') && typeof value === 'string') {
    if (read.startsWith(sent.slice(0, 10))) return { ...place, prefix: true };
    return /^\d{4}-\d\d-\d\d/.test(read) ? place : { kind: 'rewritten' };
  }
  const plain = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const otherType =
    typeof value !== typeof written ||
    Array.isArray(value) !== Array.isArray(written) ||
    (Array.isArray(value) && value.some(isObject));
  const mayNormalise =
    slot.ref ||
    slot.names ||
    slot.item.enum ||
    !isFreeText(slot) ||
    formatOf(slot) ||
    /normali[sz]|lower|upper|slug|trim|canonical/i.test(about(slot));
  const wrapped =
    typeof written === 'string' &&
    written.length > 8 &&
    read.includes(sent) &&
    (slot.names || slot.ref || /html|markdown/i.test(about(slot)));
  return otherType || wrapped || (mayNormalise && typeof written !== 'number' && plain(sent) === plain(read))
    ? { kind: 'rewritten' }
    : place;
}

function inText(
  slot: Slot,
  written: Json,
  distinctive: boolean,
  { text, response }: Reply,
  view: View,
): FieldPlace | undefined {
  // A file that comes back with something added or lost at an end is still read as a whole, and is wrong.
  const isWhole =
    typeof written === 'string' && (text === written || (written.includes('\n') && text.trim() === written.trim()));
  if (distinctive && view.single && isWhole) return { kind: 'whole', subject: 'Output' };
  const prose = view.record === undefined && view.single && !slot.ref;
  const label = prose ? labelIn(text, slot, written, distinctive) : undefined;
  if (label) return { kind: 'labelled', label };
  if (distinctive)
    return text.includes(asText([written].flat()[0] ?? '').trimEnd())
      ? { kind: 'text', escaped: typeof response !== 'string' }
      : undefined;
  const shown = (value: Json) => new RegExp(`(?<![\\w-])${escapeRegExp(asText(value))}(?![\\w-])`).test(text);
  // An option or a date needs no label when nothing like it is in the text.
  const telling = slot.item.enum ? slot.item.enum.filter(shown).length === 1 : /^date/.test(formatOf(slot) ?? '');
  return prose && typeof written === 'string' && telling && shown(written) ? { kind: 'token' } : undefined;
}

/** The words that lead up to a field's value in prose, as in `Priority: 3`, `its urgency is low` and `due on 2031-05-01`. */
function labelIn(text: string, slot: Slot, written: Json, distinctive: boolean): string | undefined {
  const name = words(slot.name)
    .filter(
      (word, i, all) =>
        i === 0 || i < all.length - 1 || !/^(date|at|on|minutes|days|hours|seconds|cents|count|ms)$/.test(word),
    )
    .map(escapeRegExp)
    .join('[-_ ]?');
  const { enum: options, type } = slot.item;
  let value = options?.map((option) => escapeRegExp(asText(option))).join('|');
  if (type === 'boolean') value = 'true|false|yes|no|on|off';
  else if (typeof written === 'number') value ??= '-?\\d';
  else if (/^\d{4}-\d\d-\d\d$/.test(asText(written))) value ??= '\\d{4}-\\d\\d-\\d\\d';
  else if (!distinctive) value ??= text.includes(asText(written)) ? escapeRegExp(asText(written)) : undefined;
  const lead = distinctive
    ? '(?=[*_]{0,2} ?[:=])'
    : value &&
      `(?: (?:date|is|was|on|at|of|to)){0,2}(?=[^\\w\\n]{1,6}(?:${value})${typeof written === 'number' ? '' : '\\b'})`;
  return lead ? new RegExp(`\\b${name}s?${lead}`, 'i').exec(text)?.[0] : undefined;
}
