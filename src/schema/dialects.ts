import { field, isObject, type Json, type JsonObject } from '../core/json.js';

/** The draft that a schema declares. With none, the idioms of every draft are understood. */
export type Dialect = 4 | 6 | 7 | 2019 | 2020 | undefined;

const DIALECTS: [RegExp, Dialect][] = [
  [/draft-04/, 4],
  [/draft-06/, 6],
  [/draft-07/, 7],
  [/2019-09/, 2019],
  [/2020-12/, 2020],
];

const ANNOTATIONS = new Set(['description', 'default', 'examples', 'example', 'nullable']);
const SINCE_2019 = /^(unevaluated(Items|Properties)|dependent(Required|Schemas)|(min|max)Contains)$/;

export function dialectOf(schema: Json): Dialect {
  const declared = field(schema, '$schema');
  return typeof declared === 'string' ? DIALECTS.find(([name]) => name.test(declared))?.[1] : undefined;
}

/** One schema object in the words of 2020-12. An idiom that its dialect forbids stays, to be reported as a defect. */
export function modernise(schema: JsonObject, dialect: Dialect): JsonObject {
  const old = dialect !== undefined && dialect <= 7;
  const applies = (keyword: string) =>
    !old || ('$ref' in schema ? keyword === '$ref' || ANNOTATIONS.has(keyword) : !SINCE_2019.test(keyword));
  const node = Object.fromEntries(Object.entries(schema).filter(([keyword]) => applies(keyword)));
  for (const rewrite of [tuples, exclusiveFlags, dependencies, dynamicReferences, examples]) rewrite(node, dialect);
  return node;
}

function tuples(node: JsonObject, dialect: Dialect): void {
  if (!Array.isArray(node.items) || dialect === 2020) return;
  node.prefixItems = node.items;
  node.items = node.additionalItems ?? true;
}

function exclusiveFlags(node: JsonObject, dialect: Dialect): void {
  if (dialect !== undefined && dialect !== 4) return;
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof node[flag] !== 'boolean') continue;
    const limit = node[bound];
    if (node[flag] && limit !== undefined) {
      node[flag] = limit;
      delete node[bound];
    } else delete node[flag];
  }
}

function dependencies(node: JsonObject): void {
  if (!isObject(node.dependencies)) return;
  const entries = Object.entries(node.dependencies);
  node.dependentRequired ??= Object.fromEntries(entries.filter(([, needs]) => Array.isArray(needs)));
  node.dependentSchemas ??= Object.fromEntries(entries.filter(([, needs]) => !Array.isArray(needs)));
}

/** A tool's schema is one document that nothing extends, so a dynamic reference goes where a plain one would. */
function dynamicReferences(node: JsonObject): void {
  const reference = node.$dynamicRef ?? node.$recursiveRef;
  if (reference !== undefined) node.$ref ??= reference;
}

function examples(node: JsonObject): void {
  if (node.example !== undefined) node.examples ??= [node.example];
}
