import { canonicalJson } from '../core/digest.js';
import { entriesOf } from '../core/fields.js';
import { compact, field, isObject, type Json, type JsonObject } from '../core/json.js';
import { type Branch, branchesOf, type Part, type Reading } from './branches.js';
import { faults, hasType, matches } from './fits.js';
import { blank, losesMeaning, merge, requiredBy } from './merge.js';
import { listOf, normalise } from './normalise.js';
import type { Shape } from './types.js';

export type { Shape };

const BUDGET = 20_000;
/** A schema too big for the budget is read again less deeply, so that its last property fares as well as its first. */
const DEPTHS = [16, 6, 4, 3, 2, 1];

/** The plain view of any schema. A part that is broken, such as a dangling `$ref`, allows anything. */
export function shapeOf(schema: Json | undefined): Shape {
  const { root, $defs } = normalise(schema ?? true);
  for (const depth of DEPTHS) {
    const reading = { $defs, budget: BUDGET, losses: 0 };
    const shape = read([{ node: root, entered: [] }], depth, reading);
    if (reading.budget >= 0) return shape;
  }
  return { ...blank('any'), typeless: true, cut: true, schema };
}

function read(parts: Part[], depth: number, reading: Reading): Shape {
  const before = reading.losses;
  const branches = branchesOf(parts, reading).flatMap((branch) => shapesOf(branch, depth, reading));
  const shape = unite(branches);
  if (reading.losses === before) return shape;
  return { ...shape, schema: { allOf: [true, ...parts.map(({ node }) => node)], $defs: reading.$defs } };
}

function shapesOf({ parts, cut }: Branch, depth: number, reading: Reading): Shape[] {
  const nodes = parts.map(({ node }) => node);
  if (losesMeaning(nodes)) reading.losses++;
  return merge(nodes).flatMap((shape) => {
    reading.budget -= 1 + (shape.enum?.length ?? 0) / 100;
    const fill = shape.type === 'object' ? fillObject : shape.type === 'array' ? fillArray : undefined;
    const stopped = fill !== undefined && (depth === 0 || reading.budget < 0);
    if (stopped) reading.losses++;
    else fill?.(shape, parts, (inner) => read(inner, depth - 1, reading), reading);
    if (cut || stopped) shape.cut = true;
    if (!shape.enum) return [shape];
    const rest = { ...shape, enum: undefined };
    shape.enum = shape.enum.filter(
      (value) => hasType(shape, value) && faults(rest, value).every((k) => k === 'undecided'),
    );
    return shape.enum.length > 0 ? [shape] : [];
  });
}

type Reader = (parts: Part[]) => Shape;

function fillObject(shape: Shape, parts: Part<JsonObject>[], readInner: Reader, reading: Reading): void {
  const nodes = parts.map(({ node }) => node);
  const described = nodes.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : []));
  const patterned = nodes.some((node) => 'patternProperties' in node);
  shape.required = requiredBy(nodes);
  shape.closed =
    !patterned && nodes.some((node) => (node.additionalProperties ?? node.unevaluatedProperties) === false);
  for (const name of new Set([...described, ...shape.required])) {
    if (reading.budget < 0) return;
    const inner = readInner(within(parts, (node) => schemasOfProperty(node, name)));
    // A property that can have no value is no parameter. Unless the object is closed, only the schema now forbids it.
    if (isImpossible(inner) && !shape.required.includes(name)) reading.losses++;
    else shape.properties.set(name, inner);
  }
  const others = within(parts, (node) => listOf(node.additionalProperties).filter(isObject));
  if (others.length > 0 && !patterned && !shape.closed) shape.additionalProperties = readInner(others);
}

function schemasOfProperty(node: JsonObject, name: string): Json[] {
  const matching = entriesOf(node.patternProperties)
    .filter(([pattern]) => matches(pattern, name))
    .map(([, schema]) => schema);
  const schemas = [...listOf(field(node.properties, name)), ...matching];
  return schemas.length > 0 ? schemas : listOf(node.additionalProperties);
}

function fillArray(shape: Shape, parts: Part<JsonObject>[], readInner: Reader): void {
  const length = Math.max(0, ...parts.map(({ node }) => listOf(node.prefixItems).length));
  const at = (i: number) => within(parts, (node) => listOf(listOf(node.prefixItems)[i] ?? node.items));
  if (length > 0) shape.prefixItems = Array.from({ length }, (_, i) => readInner(at(i)));
  if (at(length).length === 0) return;
  const items = readInner(at(length));
  if (isImpossible(items)) shape.maxItems = Math.min(length, shape.maxItems ?? length);
  else shape.items = items;
}

function within(parts: Part<JsonObject>[], select: (node: JsonObject) => Json[]): Part[] {
  return parts.flatMap(({ node, entered }) => select(node).map((inner) => ({ node: inner, entered })));
}

function unite(branches: Shape[]): Shape {
  const nothing = branches.find(({ type }) => type === 'null');
  const values = branches.filter(({ type }) => type !== 'null');
  const listed = values.filter((branch) => branch.enum);
  const [first, ...alternatives] = values.flatMap((branch) =>
    branch === listed[0] ? [joinEnums(branch, listed)] : branch.enum ? [] : [branch],
  );
  if (first) return { ...first, nullable: nothing !== undefined, alternatives };
  return nothing ? compact({ ...nothing, enum: undefined, nullable: true }) : { ...blank('any'), enum: [] };
}

function joinEnums(first: Shape, listed: Shape[]): Shape {
  if (listed.length === 1) return first;
  const values = new Map(listed.flatMap((branch) => branch.enum ?? []).map((value) => [canonicalJson(value), value]));
  const types = new Set(listed.map(({ type }) => type));
  const numeric = [...types].every((type) => type === 'integer' || type === 'number');
  const type = types.size === 1 ? first.type : numeric ? 'number' : 'any';
  const { description, examples } = first;
  return compact({ ...blank(type), description, default: first.default, examples, enum: [...values.values()] });
}

function isImpossible(shape: Shape): boolean {
  return shape.enum?.length === 0;
}

/** Whether it is a boolean or an enum with several options, or a list of such. */
export function isChoice(shape: Shape): boolean {
  const item = shape.type === 'array' ? (shape.items ?? shape) : shape;
  return item.type === 'boolean' || (item.enum?.length ?? 0) > 1;
}
