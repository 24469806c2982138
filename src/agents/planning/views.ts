import type { Json } from '../../core/json.js';
import { stringifyJson } from '../../core/json-text.js';
import { escapeRegExp } from '../../core/text.js';
import type { CallOptions } from './compose.js';
import type { Thing } from './drafts.js';
import { about, fieldName, isNumeric, isText } from './model/slots.js';
import type { Operation, Slot } from './model/types.js';
import { isMarked } from './values.js';

/** Where a field shows in a reply. */
export type FieldPlace =
  /** At a path below the thing's record. `prefix`: a date that comes back with a time. */
  | { kind: 'path'; path: string; prefix?: boolean }
  /** It is the whole text, or the whole of one field of the response. */
  | { kind: 'whole'; subject: string }
  /** After its name in prose, as in `Priority: 3`. */
  | { kind: 'labelled'; label: string }
  /** Somewhere in the text, which may be JSON with its quotes `escaped`. */
  | { kind: 'text'; escaped?: boolean }
  /** A word of its own in prose, such as one of an enum's options. */
  | { kind: 'token' }
  /** It shows, but rewritten in a way that is the server's right. */
  | { kind: 'rewritten' };

export const QUERY_FORMS = ['token', 'label', 'glob'] as const;

/** A way to see a thing: an operation, and where the thing and its fields are in the reply. */
export interface View {
  op: Operation;
  /** It shows the one thing that it is asked for. */
  single: boolean;
  query?: { slot: Slot; form: (typeof QUERY_FORMS)[number] };
  /** The path of the thing's record. `@` stands for its id. */
  record?: string;
  /** The record's field that holds the id, and the list that holds the record. */
  idKey?: string;
  items?: string;
  fields: Map<string, FieldPlace>;
  /** The fields that came back wrong while exploring. They get a failing test, and are not checked again elsewhere. */
  wrong: Set<string>;
  /** How often the thing's label is in the text. */
  mentions: number;
  /** It should show the thing and did not. */
  missing?: boolean;
  /** So many other things are listed that ours may drop off the page. */
  crowded?: boolean;
}

const named = (op: Operation, pattern: RegExp, is: (slot: Slot) => boolean) =>
  op.slots.find((slot) => !slot.ref && !slot.list && is(slot) && pattern.test(slot.words.join(' ')));

export const limitSlot = (op: Operation) =>
  named(
    op,
    /^(limit|max|top|top [kn]|take|first|count|size|n|k|per page|page size|(max|maximum|num|number of) (result|item|count|row|record|entry)|result limit)$/,
    isNumeric,
  );
export const offsetSlot = (op: Operation) => named(op, /^(offset|skip|start index)$/, isNumeric);
export const pageSlot = (op: Operation) => named(op, /^page( number| num| no| index)?$/, isNumeric);
export const cursorSlot = (op: Operation) =>
  named(op, /^((next|start|page) )?cursor$|^(next|page|continuation) token$/, isText);
export const querySlot = (op: Operation) =>
  named(
    op,
    /^(q|query|search|keyword|term|needle|contain|pattern|prefix|phrase|(search|query) (query|term|text|string))$|^\w+ (contain|prefix)$/,
    isText,
  ) ??
  (/^(search|find|grep)$/.test(op.verb)
    ? op.slots.find((slot) => slot.required && !slot.ref && isText(slot))
    : undefined);

/** The largest page that is sensible to ask for. */
export function widestLimit(slot: Slot): number {
  const stated = /\b(?:max(?:imum)?|up to|at most|\d ?(?:-|to))\D{0,4}(\d+)/i.exec(about(slot))?.[1];
  const { maximum = Number(stated ?? 100), exclusiveMaximum = Number.POSITIVE_INFINITY } = slot.shape;
  return Math.min(maximum, exclusiveMaximum - 1, 200);
}

export function queryFor(thing: Thing, form: (typeof QUERY_FORMS)[number]): string {
  const label = thing.call.label?.text ?? '';
  const token = /\$\{RUN_ID\}n\d+/.exec(label)?.[0] ?? label;
  return form === 'label' ? label : form === 'token' ? token : `*${token}*`;
}

/** The query that finds all that this run has made. */
export function everythingOfOurs({ query }: Pick<View, 'query'>): [Slot, Json][] {
  return query ? [[query.slot, query.form === 'glob' ? '*${RUN_ID}*' : '${RUN_ID}']] : [];
}

/** The call that shows `thing`. */
export function lookingAt(
  view: Pick<View, 'op' | 'query' | 'single'>,
  thing: Thing,
): CallOptions & { values: [Slot, Json][] } {
  const limit = view.single ? undefined : limitSlot(view.op);
  const values: [Slot, Json][] = limit ? [[limit, widestLimit(limit)]] : [];
  if (view.query) values.push([view.query.slot, queryFor(thing, view.query.form)]);
  return { on: thing, values };
}

const literal = (value: Json) => stringifyJson(value);
export const recordOf = (view: View, thing: Thing) => view.record?.replace('=@]', () => `=\${${thing.variable}}]`);
const isFiltered = (view: View) => view.record?.includes('=@]') ?? false;

/** Text that a reply holds only if it shows the thing. A key or query that we sent may just be echoed. */
function signOf(view: View, thing: Thing, askedFor: boolean): string | undefined {
  const { label, values } = thing.call;
  const echoed = askedFor && (view.single ? label?.slot.names !== undefined : view.query?.form === 'label');
  if (label && !echoed && (view.mentions > 0 || view.missing)) return label.text;
  const shown = ([slot, value]: [Slot, Json]) =>
    slot !== label?.slot && isMarked(value) && view.fields.has(fieldName(slot.words, thing.resource));
  const [, witness] = [...values].find(shown) ?? [];
  return typeof witness === 'string' ? witness.split('\n')[0] : undefined;
}

/** The criteria that hold when the view shows the thing. */
export function shows(view: View, thing: Thing): string[] {
  const record = recordOf(view, thing);
  if (record && isFiltered(view)) return [`${record} exists`];
  if (record && view.idKey) return [`${record}${view.idKey} equals "\${${thing.variable}}"`];
  const sign = signOf(view, thing, true);
  return sign ? [`Output mentions ${literal(sign)}`] : [];
}

/** The criterion that holds when the view does not show the thing, if there is one. */
export function hides(view: View, thing: Thing, askedFor = true): string | undefined {
  const sign = signOf(view, thing, askedFor) ?? (isFiltered(view) ? thing.call.label?.text : undefined);
  // A list with nothing in it often has another shape, such as the words "No notes".
  const absent =
    isFiltered(view) && (!sign || askedFor || view.mentions === 0) && `${recordOf(view, thing)} does not exist`;
  const unmentioned = sign && (view.mentions > 0 || !absent) && `Output does not mention ${literal(sign)}`;
  return [absent, unmentioned].filter(Boolean).join(' or ') || undefined;
}

/** The criterion that holds when the view shows `value` in the slot's field, if it can show that. */
export function holds(view: View, thing: Thing, slot: Slot, value: Json): string | undefined {
  const place = view.fields.get(fieldName(slot.words, thing.resource));
  const texts = [value].flat();
  switch (place?.kind) {
    case 'path': {
      const subject = `${recordOf(view, thing)}${place.path}`;
      if (place.prefix)
        return typeof value === 'string' ? `${subject} starts with ${literal(value.slice(0, 10))}` : undefined;
      // The order of a list is the server's to choose.
      if (Array.isArray(value) && value.length > 1 && slot.list)
        return [...new Set(value.map(literal))]
          .slice(-5)
          .map((item) => `${subject} contains ${item}`)
          .join(' and ');
      return `${subject} equals ${literal(value)}`;
    }
    case 'whole':
      return typeof value === 'string' ? `${place.subject} equals ${literal(value)}` : undefined;
    case 'token':
      return typeof value === 'string' && value !== '' ? `Output mentions ${literal(value)}` : undefined;
    case 'labelled':
    case 'text':
      if (texts.length > 0 && texts.every(isMarked)) {
        const spelt = (text: string) =>
          place.kind === 'text' && place.escaped
            ? `Output mentions ${literal(text)}`
            : `Output contains ${literal(text.trimEnd())}`;
        return texts.map(spelt).join(' and ');
      }
      return place.kind === 'labelled' && view.single ? labelled(place.label, value) : undefined;
    default:
      return undefined;
  }
}

function labelled(label: string, value: Json): string | undefined {
  if (value === '' || value === null || typeof value === 'object' || String(value).includes('${')) return undefined;
  const words =
    value === true ? '(true|yes|on|y|1)' : value === false ? '(false|no|off|n|0)' : escapeRegExp(String(value));
  const zeros = typeof value === 'number' ? (Number.isInteger(value) ? '(\\.0+)?' : '0*') : '';
  return `Output matches /\\b${escapeRegExp(label)}[^\\w\\n]{1,6}${words}${zeros}(?!\\w|\\.\\d)/i`;
}

/** The criteria for every field that the thing was made with and that is known to read back, but for `except`. */
export function holdsAll(view: View, thing: Thing, except?: string): string[] {
  return [...thing.call.values].flatMap(([slot, value]) => {
    const name = fieldName(slot.words, thing.resource);
    return name === except || view.wrong.has(name) || slot.names ? [] : (holds(view, thing, slot, value) ?? []);
  });
}
