import { isBigInteger, isObject, type Json, type JsonObject, nestsDeeperThan } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { oneLine } from '../core/text.js';
import { type Dialect, dialectOf, modernise } from './dialects.js';
import { KEYWORDS } from './keywords.js';
import { type Resolver, resolverFor } from './references.js';

/** A schema of any dialect as well-formed 2020-12, with only known keywords and no `$id`. */
export interface Normalised {
  root: Json;
  /** Everything that a `$ref` points at. Each `$ref` reads `#/$defs/<key>`. */
  $defs: JsonObject;
  /** The first thing that is wrong with it. Whatever is wrong is left out, so the rest can still be read. */
  defect?: string;
}

interface Walk {
  dialect: Dialect;
  resolve: Resolver;
  targets: Map<Json, { key: string; at: string }>;
  size: number;
  defect?: string;
}

const cache = new WeakMap<object, Normalised>();

export function normalise(schema: Json): Normalised {
  if (!isObject(schema)) return read(schema);
  const normalised = cache.get(schema) ?? read(schema);
  cache.set(schema, normalised);
  return normalised;
}

/** The key in `$defs` of a normalised `$ref`. */
export function keyOf(reference: string): string {
  return reference.slice('#/$defs/'.length);
}

/** The subschemas, types or names that a normalised keyword holds, as a list. */
export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

function read(schema: Json): Normalised {
  if (nestsDeeperThan(schema, limits.nesting)) {
    return { root: true, $defs: {}, defect: `it nests more than ${limits.nesting} levels deep` };
  }
  const dialect = dialectOf(schema);
  const resolve = resolverFor(schema, dialect === 4 ? 'id' : '$id');
  const walk: Walk = { dialect, resolve, targets: new Map(), size: 0 };
  const root = subschema(schema, '#', walk);
  const $defs: JsonObject = {};
  // The map grows while it is read, so a long chain of references needs no deep stack.
  for (const [target, { key, at }] of walk.targets) $defs[key] = subschema(target, at, walk);
  const endless = endlessKeys($defs);
  const loop = [...walk.targets.values()].find(({ key }) => endless.has(key));
  if (loop) report(walk, `$ref ${preview(loop.at)} leads only to a loop of references`);
  return { root, $defs, defect: walk.defect };
}

function subschema(schema: Json, at: string, walk: Walk): Json {
  if (typeof schema === 'boolean') return schema;
  if (!isObject(schema)) return report(walk, `${at} must be a schema, not ${preview(schema, 60)}`);
  if (++walk.size > limits.subschemas) return report(walk, `it has more than ${limits.subschemas} subschemas`);
  const node: JsonObject = {};
  for (const [name, written] of Object.entries(modernise(schema, walk.dialect))) {
    const keyword = KEYWORDS.get(name);
    if (!keyword || written === undefined) continue;
    // Some generators write the largest 64-bit integer for "no limit".
    const value = isBigInteger(written) && !keyword.allows(written) ? Number(written.$bigint) : written;
    if (keyword.allows(value)) node[name] = keyword.holds ? inside(keyword.holds, value, `${at}/${name}`, walk) : value;
    else if (!keyword.annotation)
      report(walk, `${at}/${name} must be ${keyword.expected}, not ${preview(written, 60)}`);
  }
  if (typeof node.$ref === 'string') link(node, node.$ref, walk.resolve(node.$ref, schema), walk);
  if (Array.isArray(node.prefixItems) && node.prefixItems.length === 0) delete node.prefixItems;
  return schema.nullable === true ? orNull(node) : node;
}

function inside(holds: 'one' | 'list' | 'map', value: Json, at: string, walk: Walk): Json {
  if (holds === 'one') return subschema(value, at, walk);
  const entries = Object.entries(value ?? {}).filter(([, inner]) => inner !== undefined);
  const read = entries.map(([key, inner]) => [key, subschema(inner, `${at}/${key}`, walk)] as const);
  return holds === 'map' ? Object.fromEntries(read) : read.map(([, inner]) => inner);
}

function link(node: JsonObject, reference: string, target: Json | undefined, walk: Walk): void {
  if (target === undefined) {
    const why = reference.startsWith('#') ? 'points at nothing' : 'points outside the schema, and is not fetched';
    report(walk, `$ref ${preview(reference)} ${why}`);
    delete node.$ref;
    return;
  }
  const known = walk.targets.get(target) ?? { key: `d${walk.targets.size}`, at: reference };
  walk.targets.set(target, known);
  node.$ref = `#/$defs/${known.key}`;
}

/** OpenAPI's `nullable`, which people also put beside `enum` and `$ref` and expect to work. */
function orNull(node: JsonObject): JsonObject {
  const simple = !['enum', 'const', '$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if'].some((name) => name in node);
  return simple && 'type' in node
    ? { ...node, type: [...listOf(node.type), 'null'] }
    : { anyOf: [node, { type: 'null' }] };
}

/** The definitions that come back to themselves without stepping into the value, and those that lead to one. */
function endlessKeys($defs: JsonObject): Set<string> {
  const waiting = new Map(Object.entries($defs).map(([key, node]) => [key, new Set(keysInPlace(node))]));
  const users = new Map([...waiting.keys()].map((key) => [key, new Set<string>()]));
  for (const [key, needs] of waiting) for (const need of needs) users.get(need)?.add(key);
  const ending = new Set([...waiting].filter(([, needs]) => needs.size === 0).map(([key]) => key));
  for (const key of ending) {
    for (const user of users.get(key) ?? []) {
      const needs = waiting.get(user);
      if (needs?.delete(key) && needs.size === 0) ending.add(user);
    }
  }
  return new Set([...waiting.keys()].filter((key) => !ending.has(key)));
}

function keysInPlace(node: Json): string[] {
  if (!isObject(node)) return [];
  const inner = ['allOf', 'anyOf', 'oneOf', 'not', 'if'].flatMap((name) => listOf(node[name])).flatMap(keysInPlace);
  return typeof node.$ref === 'string' ? [keyOf(node.$ref), ...inner] : inner;
}

/** Notes a defect, and gives the schema that stands in for the broken part. */
function report(walk: Walk, defect: string): true {
  walk.defect ??= oneLine(defect, 400);
  return true;
}
