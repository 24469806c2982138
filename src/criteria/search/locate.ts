import { field, isObject, type Json, typeOf } from '../../core/json.js';
import { asText, preview, previewTyped } from '../../core/json-text.js';
import { formatPath, isPlural, type Path, type Segment, valueAt } from '../../core/path.js';
import { lookUp, substitute, type Variables } from '../../core/template.js';
import { count, shorten } from '../../core/text.js';
import { fieldLike, readsAlike } from './look-alikes.js';

/** What a path led to. Unlike `valueAt`, it tells a value that is not there from a reply of another shape. */
export interface Place {
  label: string;
  value?: Json;
  absence?: Absence;
  /** When the value is the list of a plural path's matches: each branch, those that lead nowhere included. */
  branches?: Place[];
  /** The reply's text, when the value is the whole response. */
  output?: string;
}

/** A place that holds a value. */
export type Present = Place & { value: Json };

export interface Absence {
  /**
   * `missing`: it could have been there and is not. `empty`: the list to look in has no items. `misfit`: the reply
   * has another shape than the path expects, so it shows nothing either way.
   */
  kind: 'missing' | 'empty' | 'misfit';
  why: string;
  /** Why the path may be at fault, and what to write instead. */
  nearMiss?: string;
  /** It is a step before the last that is missing. */
  midway?: boolean;
}

/** The value at `path`. For a plural path it is the list of matches, which is empty only if the reply's list is. */
export function locate(start: Place, path: Path, variables: Variables): Place {
  const places = locateEach(start, path, variables);
  const present = places.filter(({ absence }) => !absence);
  const worst = (kind: Absence['kind']) => places.find(({ absence }) => absence?.kind === kind);
  const doubted = places.find(({ absence }) => absence?.nearMiss);
  const first = present[0] ?? worst('misfit') ?? doubted ?? worst('missing') ?? places[0] ?? start;
  if (!isPlural(path) || (first.absence && first.absence.kind !== 'empty')) return first;
  return { ...first, value: present.map(({ value }) => value ?? null), branches: places };
}

/** One place for each branch of `path`, those that lead nowhere included. */
export function locateEach(start: Place, path: Path, variables: Variables): Place[] {
  let places = [start];
  for (const [index, step] of path.entries()) {
    if (step.kind === 'descend') continue;
    const move = path[index - 1]?.kind === 'descend' ? search : follow;
    const filled = fillStep(step, variables);
    const reached = places.some(({ value }) => value !== undefined);
    places = places.flatMap((place) =>
      place.value === undefined ? beyond(place, step, reached) : move(place.label, place.value, filled),
    );
  }
  return places;
}

type Move = Exclude<Segment, { kind: 'descend' | 'where' }> | { kind: 'where'; key: string; value: Json };

function fillStep(step: Exclude<Segment, { kind: 'descend' }>, variables: Variables): Move {
  if (step.kind === 'key') return { ...step, key: asText(substitute<Json>(step.key, variables)) };
  if (step.kind !== 'where' || step.variable === undefined) return step;
  return { kind: 'where', key: step.key, value: lookUp(step.variable, variables) ?? null };
}

/**
 * A list that is missing does not show that an item is gone, and nor does an object that is there under a like name.
 * Any other missing step leaves a doubt, unless another branch has `reached` past it.
 */
function beyond(place: Place, step: Segment, reached: boolean): Place[] {
  const { label, absence } = place;
  if (absence?.kind !== 'missing') return [place];
  if (step.kind !== 'key' || (absence.nearMiss && !absence.midway && !reached))
    return absent(label, 'misfit', absence.why);
  const advice = `The path breaks off before its end, so it may be misspelt. Mend it, or end it at ${label}, or allow for both: "${label} does not exist or …".`;
  return [{ label, absence: { ...absence, midway: true, nearMiss: reached ? undefined : advice } }];
}

function follow(label: string, value: Json, step: Move): Place[] {
  const found = step.kind === 'each' ? undefined : valueAt(value, [step]);
  if (found !== undefined) return [{ label: label + written(step), value: found }];
  const here = label + written(step);
  if (step.kind === 'key') {
    const why = `${here} is missing; ${label} ${describe(value)}`;
    return absent(here, isObject(value) || value === null ? 'missing' : 'misfit', why, misspelt(label, step, [value]));
  }
  if (!Array.isArray(value)) return absent(label, 'misfit', `${label} is ${previewTyped(value)}, not a list`);
  if (value.length === 0) return absent(label, 'empty', `the list is empty (${label})`);
  if (step.kind === 'each') return value.map((item, index) => ({ label: `${label}[${index}]`, value: item }));
  if (step.kind === 'index') return absent(here, 'missing', `${label} has ${count(value.length, 'item')}`);
  const others = value.map((item) => field(item, step.key)).filter((other) => other !== undefined);
  const seen =
    others.length > 0 ? `their ${step.key} values are ${preview(others)}` : `the first ${describe(value[0] ?? null)}`;
  const why = `no item of ${label} has ${step.key} ${previewTyped(step.value)}; ${seen}`;
  return absent(here, isComparable(step.value, others) ? 'missing' : 'misfit', why);
}

/** The step after `..`, tried at every depth. */
function search(label: string, value: Json, step: Move): Place[] {
  const here = `${label}..${written(step).replace(/^\./, '')}`;
  const everywhere = (last: Segment) => [valueAt(value, [{ kind: 'descend' }, last]) ?? []].flat();
  const found = everywhere(step);
  if (found.length > 0) return found.map((item) => ({ label: here, value: item }));
  const why = `nothing matches ${here}; ${label} ${describe(value)}`;
  const others = step.kind === 'where' ? everywhere({ kind: 'key', key: step.key }) : [];
  const holders = others.length > 0 ? [] : [valueAt(value, [{ kind: 'descend' }]) ?? []].flat();
  const nearMiss = misspelt(`${label}..`, step, holders);
  // An empty list elsewhere in the reply does not vouch for a path that something in it nearly fits.
  const nearly = nearMiss || (step.kind === 'where' && others.some((other) => readsAlike(step.value, other)));
  if (!nearly && holdsEmptyList(value)) return absent(here, 'empty', why);
  const searchable = step.kind === 'where' ? isComparable(step.value, others) : isObject(value) || Array.isArray(value);
  return absent(here, searchable ? 'missing' : 'misfit', why, nearMiss);
}

function misspelt(label: string, step: Move, holders: Json[]): string | undefined {
  if (!('key' in step) || (step.kind === 'key' && step.exact)) return undefined;
  const like = holders.map((holder) => fieldLike(step.key, holder)).find(Boolean);
  return like && `Write ${like} if that is meant, or else ${label}[${preview(step.key)}], which is taken as spelt.`;
}

function holdsEmptyList(value: Json): boolean {
  return Array.isArray(value) ? value.length === 0 : isObject(value) && Object.values(value).some(holdsEmptyList);
}

/** Whether it means anything that none of `others` is `wanted`. */
function isComparable(wanted: Json, others: Json[]): boolean {
  return others.some((other) => typeOf(other) === typeOf(wanted)) && !others.some((other) => readsAlike(wanted, other));
}

function absent(label: string, kind: Absence['kind'], why: string, nearMiss?: string): Place[] {
  return [{ label, absence: { kind, why, nearMiss } }];
}

function written(step: Move): string {
  if (step.kind === 'where') return `[${step.key}=${preview(step.value, 60)}]`;
  return step.kind === 'each' ? '[*]' : formatPath('_', [step.kind === 'key' ? step.key : step.index]).slice(1);
}

function describe(value: Json): string {
  if (!isObject(value)) return `is ${previewTyped(value)}`;
  const keys = Object.keys(value);
  return keys.length === 0 ? 'has no fields' : `has ${shorten(keys.slice(0, 100).join(', '), 200)}`;
}
