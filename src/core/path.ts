import { deepEqual, field, isObject, type Json } from './json.js';
import { tryParseJson } from './json-text.js';
import { ROWS, rowsIn } from './markdown/table.js';

/** One step into a JSON value. */
export type Segment =
  /** `exact`: it was written as `["key"]`, which vouches for its spelling. */
  | { kind: 'key'; key: string; exact?: boolean }
  /** Negative indexes count from the end. */
  | { kind: 'index'; index: number }
  /** `[*]`: every item. */
  | { kind: 'each' }
  /** `..`: this value and everything inside it. */
  | { kind: 'descend' }
  /** `[id=42]` or `[id=${ID}]`: the first item whose field has that value. */
  | { kind: 'where'; key: string; value: Json; variable?: undefined }
  | { kind: 'where'; key: string; variable: string };

export type Path = readonly Segment[];

const KEY = String.raw`[\p{L}\p{N}_$@][\p{L}\p{N}_$@-]*`;
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const FIRST_KEY = new RegExp(KEY, 'uy');
const STEP = new RegExp(
  [
    String.raw`(?<dots>\.\.?)(?<key>${KEY})`,
    String.raw`(?<descend>\.\.)(?=\[)`,
    String.raw`\[(?<index>-?\d{1,9})\]`,
    String.raw`\[(?<each>\*?)\]`,
    String.raw`\[(?<quoted>${STRING}|'[^']*')\]`,
    String.raw`\[(?<by>${KEY}) *==? *(?:\$\{(?<variable>[^{}]+)\}|(?<literal>${STRING}|[\w.+-]+))\]`,
  ].join('|'),
  'uy',
);

/** Reads as much of a path as `text` holds from `start`: `items[0].id`, `["odd key"]`, `notes[id=${ID}]`, `..id`. */
export function readPath(text: string, start = 0): { path: Segment[]; end: number } {
  const path: Segment[] = [];
  FIRST_KEY.lastIndex = start;
  const first = text.startsWith('${', start) ? undefined : FIRST_KEY.exec(text)?.[0];
  if (first) path.push({ kind: 'key', key: first });
  let end = start + (first?.length ?? 0);
  for (;;) {
    STEP.lastIndex = end;
    const match = STEP.exec(text);
    const steps = match?.groups && toSteps(match.groups);
    if (!steps) return { path, end };
    path.push(...steps);
    end += match[0].length;
  }
}

/** The path that is the whole of `text`, if it is one. */
export function parsePath(text: string): Segment[] | undefined {
  const { path, end } = readPath(text);
  return end === text.length && path.length > 0 ? path : undefined;
}

/** `root` followed by plain keys and indexes, written so that {@link parsePath} reads it back. */
export function formatPath(root: string, keys: readonly (string | number)[]): string {
  const plain = (key: string) => /^[A-Za-z_]\w*$/.test(key);
  const step = (key: string | number) =>
    typeof key === 'string' && plain(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  const text = root + keys.map(step).join('');
  return root === '' ? text.replace(/^\./, '') : text;
}

/** Whether the path gives a list of all its matches, as `[*]` and `..` do. */
export function isPlural(path: Path): boolean {
  const last = path.findLastIndex((step) => step.kind === 'each' || step.kind === 'descend');
  return last !== -1 && !(path[last]?.kind === 'descend' && path[last + 1]?.kind === 'where');
}

/**
 * The value at `path`, or undefined. A plural path gives the list of its matches; `[*]` on something that is not a
 * list gives undefined. `length` of a list or a string is its length, and `rows` of a string its table.
 */
export function valueAt(root: Json, path: Path, lookUp?: (reference: string) => Json | undefined): Json | undefined {
  let values = [root];
  let previous: Segment | undefined;
  for (const step of path) {
    const searching = previous?.kind === 'descend';
    if (step.kind === 'each' && !values.some(Array.isArray)) return undefined;
    if (step.kind === 'where') {
      const wanted = step.variable === undefined ? step.value : lookUp?.(step.variable);
      const matches = (item: Json) => wanted !== undefined && deepEqual(field(item, step.key), wanted);
      const first = (items: Json) => (Array.isArray(items) ? items.filter(matches).slice(0, 1) : []);
      values = searching ? first(values) : values.flatMap(first);
    } else values = values.flatMap((value) => follow(value, step, searching));
    previous = step;
  }
  return isPlural(path) ? values : values[0];
}

function follow(value: Json, step: Exclude<Segment, { kind: 'where' }>, searching: boolean): Json[] {
  const found = (item: Json | undefined) => (item === undefined ? [] : [item]);
  switch (step.kind) {
    case 'key':
      if (step.key === 'length' && !searching && typeof value === 'string') return [[...value].length];
      if (step.key === ROWS && !searching && typeof value === 'string') return found(rowsIn(value));
      if (!Array.isArray(value)) return found(field(value, step.key));
      if (step.key === 'length' && !searching) return [value.length];
      return /^\d+$/.test(step.key) ? found(value[Number(step.key)]) : [];
    case 'index':
      return Array.isArray(value) ? found(value.at(step.index)) : [];
    case 'each':
      return Array.isArray(value) ? value : [];
    case 'descend': {
      const inside = Array.isArray(value) || isObject(value) ? Object.values(value) : [];
      return [value, ...inside.flatMap((item) => follow(item, step, false))];
    }
  }
}

function toSteps(groups: Record<string, string | undefined>): Segment[] | undefined {
  const { dots, key, descend, index, quoted, by, variable, literal } = groups;
  if (key !== undefined) return [...(dots === '..' ? [{ kind: 'descend' } as const] : []), { kind: 'key', key }];
  if (descend) return [{ kind: 'descend' }];
  if (index !== undefined) return [{ kind: 'index', index: Number(index) }];
  if (quoted !== undefined) {
    const name = quoted.startsWith("'") ? quoted.slice(1, -1) : tryParseJson(quoted);
    return typeof name === 'string' ? [{ kind: 'key', key: name, exact: true }] : undefined;
  }
  if (by === undefined) return [{ kind: 'each' }];
  if (variable !== undefined) return [{ kind: 'where', key: by, variable }];
  const value = tryParseJson(literal ?? '');
  // A variable inside quotes would be compared as its own name, and "does not exist" would then always pass.
  if (value === undefined || (typeof value === 'string' && value.includes('${'))) return undefined;
  return [{ kind: 'where', key: by, value }];
}
