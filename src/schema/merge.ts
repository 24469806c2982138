import { canonicalJson } from '../core/digest.js';
import { compact, isBigInteger, isObject, type Json, type JsonObject, numeric, typeOf } from '../core/json.js';
import { listOf } from './normalise.js';
import type { Shape, ShapeType } from './types.js';

export const LOWER = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'] as const;
export const UPPER = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'] as const;

/** The keywords that are about one type, and so tell what a schema with no `type` expects. */
const ABOUT: [ShapeType, string[]][] = [
  ['object', ['properties', 'required', 'additionalProperties', 'patternProperties', 'minProperties', 'maxProperties']],
  ['array', ['items', 'prefixItems', 'minItems', 'maxItems', 'uniqueItems']],
  ['number', ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf']],
  ['string', ['minLength', 'maxLength', 'pattern', 'format']],
];

/** Keywords whose meaning no field of a shape carries in full. */
const UNEXPRESSED =
  'oneOf not if contains propertyNames patternProperties dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties'.split(
    ' ',
  );

/** A shape that says nothing yet but its type. */
export function blank(type: ShapeType): Shape {
  return { type, nullable: false, examples: [], properties: new Map(), required: [], closed: false, alternatives: [] };
}

/** A shape for each type that all of `nodes` allow, with the strictest of their bounds and nothing inside it yet. */
export function merge(nodes: JsonObject[]): Shape[] {
  const values = commonValues(nodes);
  const declared = commonTypes(nodes);
  const types = declared ?? (values ? [...new Set(values.map(typeOfValue))] : impliedTypes(nodes).slice(0, 1));
  const typeless = (!declared && !values) || undefined;
  return (typeless && types.length === 0 ? ['any' as const] : types).map((type) =>
    compact({ ...blank(type), ...annotations(nodes), ...bounds(nodes, type), enum: values, typeless }),
  );
}

/** Whether {@link merge} leaves out part of what `nodes` demand. */
export function losesMeaning(nodes: JsonObject[]): boolean {
  return (
    nodes.some((node) => UNEXPRESSED.some((keyword) => keyword in node)) ||
    ['pattern', 'format', 'multipleOf'].some((keyword) => new Set(all(nodes, keyword)).size > 1) ||
    [...LOWER, ...UPPER].some((keyword) => all(nodes, keyword).some(isBigInteger)) ||
    (!commonTypes(nodes) && impliedTypes(nodes).length > 1)
  );
}

/** The names that `nodes` require, with those that the required ones bring along. */
export function requiredBy(nodes: JsonObject[]): string[] {
  const required = new Set(all(nodes, 'required').flatMap(listOf).map(String));
  const dependencies = all(nodes, 'dependentRequired')
    .filter(isObject)
    .flatMap(Object.entries<Json>);
  for (const [name, needs] of dependencies) {
    if (required.has(name)) for (const need of listOf(needs)) required.add(String(need));
  }
  return [...required];
}

export function typeOfValue(value: Json): ShapeType {
  return Number.isInteger(value) || isBigInteger(value) ? 'integer' : typeOf(value);
}

function annotations(nodes: JsonObject[]): Partial<Shape> {
  return {
    description: firstText(nodes, 'description'),
    default: all(nodes, 'default')[0],
    examples: all(nodes, 'examples').flatMap(listOf),
  };
}

function bounds(nodes: JsonObject[], type: ShapeType): Partial<Shape> {
  const keywords = ABOUT.find(([about]) => about === (type === 'integer' ? 'number' : type))?.[1] ?? [];
  const found: Partial<Shape> = {};
  for (const keyword of [...LOWER, 'multipleOf', ...UPPER] as const) {
    const numbers = keywords.includes(keyword) ? all(nodes, keyword).map((n) => Number(numeric(n))) : [];
    if (numbers.length > 0) found[keyword] = /max/i.test(keyword) ? Math.min(...numbers) : Math.max(...numbers);
  }
  if (type === 'string') found.pattern = firstText(nodes, 'pattern');
  if (type === 'array' && all(nodes, 'uniqueItems').includes(true)) found.uniqueItems = true;
  return { ...found, format: firstText(nodes, 'format') };
}

function commonTypes(nodes: JsonObject[]): ShapeType[] | undefined {
  const lists = all(nodes, 'type').map((type) => listOf(type) as ShapeType[]);
  const allowed = (type: ShapeType) =>
    lists.every((list) => list.includes(type) || (type === 'integer' && list.includes('number')));
  return lists.length === 0 ? undefined : [...new Set(lists.flat())].filter(allowed);
}

function commonValues(nodes: JsonObject[]): Json[] | undefined {
  const [first, ...others] = [...all(nodes, 'const').map((only) => [only]), ...all(nodes, 'enum').map(listOf)];
  const sets = others.map((list) => new Set(list.map(canonicalJson)));
  return first?.filter((value) => sets.every((set) => set.has(canonicalJson(value))));
}

function impliedTypes(nodes: JsonObject[]): ShapeType[] {
  const used = (keyword: string) => nodes.some((node) => keyword in node);
  return ABOUT.filter(([, keywords]) => keywords.some(used)).map(([type]) => type);
}

function firstText(nodes: JsonObject[], keyword: string): string | undefined {
  return all(nodes, keyword).find((value) => typeof value === 'string');
}

function all(nodes: JsonObject[], keyword: string): Json[] {
  return nodes.map((node) => node[keyword]).filter((value) => value !== undefined);
}
