import { deepEqual, type Json } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { formatPath } from '../core/path.js';
import { LOWER, UPPER } from './merge.js';
import { type Shape, shapeOf } from './shape.js';

/** One way in which two schemas differ. */
export interface Difference {
  description: string;
  breaking: boolean;
}

/** An input that allows less breaks its callers. An output that allows more breaks its readers. */
type Side = 'input' | 'output';
type Effect = 'narrower' | 'wider' | 'both' | 'neither';
type Path = (string | number)[];
type Note = (path: Path, what: string, effect: Effect) => void;

const RULES = ['pattern', 'format', 'multipleOf', 'uniqueItems'] as const;
const MOST = 50;

/** Compares what two schemas mean, so moving a part into `$defs` or reordering keys is no difference. */
export function differences(before: Json | undefined, after: Json | undefined, side: Side): Difference[] {
  if (deepEqual(before, after)) return [];
  const found: Difference[] = [];
  const note: Note = (path, what, effect) => {
    const breaking = effect === 'both' || effect === (side === 'input' ? 'narrower' : 'wider');
    found.push({ description: `${formatPath(side, path).replaceAll('[0]', '[]')} ${what}`, breaking });
  };
  compare(shapeOf(before), shapeOf(after), [], note, side);
  return found.sort((a, b) => Number(b.breaking) - Number(a.breaking)).slice(0, MOST);
}

function compare(before: Shape, after: Shape, path: Path, note: Note, side: Side): void {
  const [was, is] = [typesOf(before), typesOf(after)];
  const covers = (types: string[], type: string) =>
    types.includes('any') || types.includes(type) || (type === 'integer' && types.includes('number'));
  const effect = effectOf(
    was.some((type) => !covers(is, type)),
    is.some((type) => !covers(was, type)),
  );
  if (effect !== 'neither') note(path, `is now ${is.join(' or ')}, and was ${was.join(' or ')}`, effect);
  if (before.description !== after.description && path.length > 0) note(path, 'has a new description', 'neither');
  if (!deepEqual(before.default, after.default))
    note(path, `has the default ${shown(after.default)}, and had ${shown(before.default)}`, 'neither');

  const waiting = [after, ...after.alternatives];
  const kind = ({ type }: Shape) => (type === 'integer' ? 'number' : type);
  for (const branch of [before, ...before.alternatives]) {
    const alike = waiting.filter((each) => kind(each) === kind(branch));
    const partner = alike.find((each) => signature(each) === signature(branch)) ?? alike[0];
    if (partner) compareBranch(branch, waiting.splice(waiting.indexOf(partner), 1)[0] ?? partner, path, note, side);
    else if (effect === 'neither') note(path, 'has lost one of its forms', 'narrower');
  }
  if (waiting.length > 0 && effect === 'neither') note(path, 'has a new form', 'wider');
}

function compareBranch(earlier: Shape, later: Shape, path: Path, note: Note, side: Side): void {
  const [before, after] = [withPlainBounds(earlier), withPlainBounds(later)];
  for (const key of [...LOWER, ...UPPER]) {
    const isLower = key.toLowerCase().includes('min');
    const none = key.endsWith('imum') || !isLower ? Number.POSITIVE_INFINITY * (isLower ? -1 : 1) : 0;
    const [was = none, is = none] = [before[key], after[key]];
    if (was !== is) note(path, changed(key, before[key], after[key]), is > was === isLower ? 'narrower' : 'wider');
  }
  for (const key of RULES) {
    const [was, is] = [before[key] || undefined, after[key] || undefined];
    const divides = (a: unknown, b: unknown) => typeof a === 'number' && typeof b === 'number' && b % a === 0;
    const effect = effectOf(is !== undefined && !divides(is, was), was !== undefined && !divides(was, is));
    if (was !== is) note(path, changed(key, was, is), effect);
  }
  if (before.enum && after.enum) {
    const lacking = (from: Json[], values: Json[]) =>
      from.filter((value) => !values.some((each) => deepEqual(each, value)));
    const [lost, gained] = [lacking(before.enum, after.enum), lacking(after.enum, before.enum)];
    if (lost.length > 0) note(path, `can no longer be ${listed(lost)}`, 'narrower');
    if (gained.length > 0) note(path, `can now be ${listed(gained)}`, 'wider');
  } else if (after.enum) note(path, `can now only be ${listed(after.enum)}`, 'narrower');
  else if (before.enum) note(path, 'is no longer limited to a list of values', 'wider');
  if (before.closed !== after.closed) {
    // Readers ignore fields that they do not know.
    note(path, `${after.closed ? 'no longer' : 'now'} allows other fields`, after.closed ? 'narrower' : 'neither');
  }
  if (before.type === 'object') compareProperties(before, after, path, note, side);
  const inner = (was: Shape | undefined, is: Shape | undefined, step: string | number) => {
    if (was || is) compare(was ?? shapeOf(true), is ?? shapeOf(true), [...path, step], note, side);
  };
  inner(before.items, after.items, 0);
  for (let i = 0; i < Math.max(before.prefixItems?.length ?? 0, after.prefixItems?.length ?? 0); i++)
    inner(before.prefixItems?.[i], after.prefixItems?.[i], `item ${i + 1}`);
  if (before.additionalProperties && after.additionalProperties)
    inner(before.additionalProperties, after.additionalProperties, '*');
}

function compareProperties(before: Shape, after: Shape, path: Path, note: Note, side: Side): void {
  for (const name of new Set([...before.properties.keys(), ...after.properties.keys()])) {
    const [was, is] = [before.properties.get(name), after.properties.get(name)];
    const [wasRequired, isRequired] = [before.required.includes(name), after.required.includes(name)];
    const here = [...path, name];
    if (!is) note(here, 'was removed', 'both');
    else if (!was)
      note(
        here,
        isRequired && side === 'input' ? 'is new, and required' : 'is new',
        isRequired ? 'narrower' : 'neither',
      );
    else {
      if (wasRequired !== isRequired)
        note(here, isRequired ? 'is now required' : 'is no longer required', isRequired ? 'narrower' : 'wider');
      compare(was, is, here, note, side);
    }
  }
}

/** An integer's bounds can be written in two ways. Zod states the range of safe integers, which is no bound at all. */
function withPlainBounds(shape: Shape): Shape {
  if (shape.type !== 'integer') return shape;
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
    ...rest
  } = shape;
  const bound = (value: number) => (Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined);
  return {
    ...rest,
    minimum: bound(Math.max(Math.ceil(minimum), Math.floor(exclusiveMinimum) + 1)),
    maximum: bound(Math.min(Math.floor(maximum), Math.ceil(exclusiveMaximum) - 1)),
  };
}

function typesOf(shape: Shape): string[] {
  const types = [shape, ...shape.alternatives].map(({ type }) => type);
  return [...new Set([...types, ...(shape.nullable ? ['null'] : [])])];
}

/** What tells the branches of a union apart: their fields, and any that has one value. */
function signature({ properties }: Shape): string {
  return JSON.stringify(
    [...properties].map(([name, shape]) => [name, shape.enum?.length === 1 ? shape.enum : null]).sort(),
  );
}

function effectOf(narrower: boolean, wider: boolean): Effect {
  if (narrower) return wider ? 'both' : 'narrower';
  return wider ? 'wider' : 'neither';
}

function changed(key: string, was: Json | undefined, is: Json | undefined): string {
  if (was === undefined) return `now has ${key} ${shown(is)}`;
  return is === undefined ? `no longer has ${key} ${shown(was)}` : `has ${key} ${shown(is)}, and had ${shown(was)}`;
}

const shown = (value: Json | undefined) => (value === undefined ? 'none' : preview(value, 60));

const listed = (values: Json[]) => preview(values, 120).replace(/^\[|\]$/g, '');
