import { field, isObject, type Json, typeOf } from '../core/json.js';
import { asText, preview, previewTyped } from '../core/json-text.js';
import { formatPath, isPlural, type Path, type Step, valueAt } from '../core/path.js';
import { lookUp, substitute, type Variables } from '../core/template.js';
import { count, shorten } from '../core/text.js';

/** What a path led to. Unlike `valueAt`, it tells a value that is not there from a reply of another shape. */
export interface Place {
  label: string;
  value?: Json;
  absence?: Absence;
  /** The value is the list of a plural path's matches. */
  plural?: boolean;
  /** The reply's text, when the value is the whole response. */
  output?: string;
}

export interface Absence {
  /**
   * `missing`: it could have been there and is not. `empty`: the list to look in has no items. `misfit`: the reply
   * has another shape than the path expects, so it shows nothing either way.
   */
  kind: 'missing' | 'empty' | 'misfit';
  why: string;
}

/** The value at `path`. For a plural path it is the list of matches, which is empty only if the reply's list is. */
export function locate(start: Place, path: Path, variables: Variables): Place {
  const places = locateEach(start, path, variables);
  const present = places.filter(({ absence }) => !absence);
  const worst = (kind: Absence['kind']) => places.find(({ absence }) => absence?.kind === kind);
  const first = present[0] ?? worst('misfit') ?? worst('missing') ?? places[0] ?? start;
  if (!isPlural(path) || (first.absence && first.absence.kind !== 'empty')) return first;
  return { ...first, value: present.map(({ value }) => value ?? null), plural: true };
}

/** One place for each branch of `path`, those that lead nowhere included. */
export function locateEach(start: Place, path: Path, variables: Variables): Place[] {
  let places = [start];
  for (const [index, step] of path.entries()) {
    if (step.kind === 'descend') continue;
    const move = path[index - 1]?.kind === 'descend' ? search : follow;
    const filled = fillStep(step, variables);
    places = places.flatMap((place) =>
      place.value === undefined ? beyond(place, step) : move(place.label, place.value, filled),
    );
  }
  return places;
}

type Move = Exclude<Step, { kind: 'descend' | 'where' }> | { kind: 'where'; key: string; value: Json };

function fillStep(step: Exclude<Step, { kind: 'descend' }>, variables: Variables): Move {
  if (step.kind === 'key') return { kind: 'key', key: asText(substitute<Json>(step.key, variables)) };
  if (step.kind !== 'where' || step.variable === undefined) return step;
  return { kind: 'where', key: step.key, value: lookUp(step.variable, variables) ?? null };
}

/** A list that is missing does not show that an item is gone. */
function beyond(place: Place, step: Step): Place[] {
  const { label, absence } = place;
  return absence?.kind === 'missing' && step.kind !== 'key' ? absent(label, 'misfit', absence.why) : [place];
}

function follow(label: string, value: Json, step: Move): Place[] {
  const found = step.kind === 'each' ? undefined : valueAt(value, [step]);
  if (found !== undefined) return [{ label: label + written(step), value: found }];
  if (step.kind === 'key') {
    const why = `${label}${written(step)} is missing; ${label} ${describe(value)}`;
    return absent(label, isObject(value) || value === null ? 'missing' : 'misfit', why);
  }
  if (!Array.isArray(value)) return absent(label, 'misfit', `${label} is ${previewTyped(value)}, not a list`);
  if (value.length === 0) return absent(label, 'empty', `the list is empty (${label})`);
  if (step.kind === 'each') return value.map((item, index) => ({ label: `${label}[${index}]`, value: item }));
  if (step.kind === 'index') return absent(label, 'missing', `${label} has ${count(value.length, 'item')}`);
  const others = value.map((item) => field(item, step.key)).filter((other) => other !== undefined);
  const seen =
    others.length > 0 ? `their ${step.key} values are ${preview(others)}` : `the first ${describe(value[0] ?? null)}`;
  const why = `no item of ${label} has ${step.key} ${previewTyped(step.value)}; ${seen}`;
  return absent(label, hasTypeOf(step.value, others) ? 'missing' : 'misfit', why);
}

/** The step after `..`, tried at every depth. */
function search(label: string, value: Json, step: Move): Place[] {
  const here = `${label}..${written(step).replace(/^\./, '')}`;
  const everywhere = (last: Step) => [valueAt(value, [{ kind: 'descend' }, last]) ?? []].flat();
  const found = everywhere(step);
  if (found.length > 0) return found.map((item) => ({ label: here, value: item }));
  const why = `nothing matches ${here}; ${label} ${describe(value)}`;
  if (holdsEmptyList(value)) return absent(here, 'empty', why);
  const searchable =
    step.kind === 'where'
      ? hasTypeOf(step.value, everywhere({ kind: 'key', key: step.key }))
      : isObject(value) || Array.isArray(value);
  return absent(here, searchable ? 'missing' : 'misfit', why);
}

function holdsEmptyList(value: Json): boolean {
  return Array.isArray(value) ? value.length === 0 : isObject(value) && Object.values(value).some(holdsEmptyList);
}

const hasTypeOf = (wanted: Json, others: Json[]) => others.some((other) => typeOf(other) === typeOf(wanted));

const absent = (label: string, kind: Absence['kind'], why: string): Place[] => [{ label, absence: { kind, why } }];

function written(step: Move): string {
  if (step.kind === 'where') return `[${step.key}=${preview(step.value, 60)}]`;
  return step.kind === 'each' ? '[*]' : formatPath('_', [step.kind === 'key' ? step.key : step.index]).slice(1);
}

function describe(value: Json): string {
  if (!isObject(value)) return `is ${previewTyped(value)}`;
  const keys = Object.keys(value);
  return keys.length === 0 ? 'has no fields' : `has ${shorten(keys.slice(0, 100).join(', '), 200)}`;
}
