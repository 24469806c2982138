import { digest } from '../core/digest.js';
import { entriesOf } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { shorten } from '../core/text.js';
import { keyOf, normalise } from '../schema/normalise.js';
import type { ModelTool } from './model.js';

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
export const PROPERTY_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;
export const COMBINATORS = ['oneOf', 'anyOf', 'allOf'];

interface Definition {
  name: string;
  description?: string;
  inputSchema?: Json;
}

/**
 * A definition that the API accepts. The schema is only advice to the model, so what the API would refuse is left
 * out of it, and the arguments can keep their own keys.
 */
export function modelTool(tool: Definition): ModelTool {
  return definitionOf(tool, currentSchema(tool.inputSchema));
}

function definitionOf({ name, description = '' }: Definition, inputSchema: JsonObject): ModelTool {
  const schema = Object.entries(inputSchema);
  const properties = entriesOf(inputSchema.properties).filter(([key]) => PROPERTY_KEY.test(key));
  const dropped = [...COMBINATORS, 'additionalProperties'];
  return {
    name: TOOL_NAME.test(name) ? name : safeName(name),
    description: shorten(description, 4000),
    input_schema: {
      ...Object.fromEntries(schema.filter(([keyword]) => !dropped.includes(keyword))),
      type: 'object',
      properties: Object.fromEntries(properties),
    },
  };
}

/**
 * For calls that the model composes: it sees every parameter, also those of a union's branches, under keys that the API
 * accepts. `restore` gives its arguments their own keys back.
 */
export function adaptedTool(tool: Definition): { definition: ModelTool; restore(input: JsonObject): JsonObject } {
  const schema = currentSchema(tool.inputSchema);
  const branches = COMBINATORS.flatMap((keyword) => schema[keyword] ?? []).map((part) => inlined(part, schema.$defs));
  const entries = [...branches, schema].flatMap((part) => entriesOf(part.properties));
  const safe = (key: string) => (PROPERTY_KEY.test(key) ? key : safeName(key));
  const own = new Map(entries.map(([key]) => [safe(key), key]));
  const properties = Object.fromEntries(entries.map(([key, value]) => [safe(key), value]));
  const required = Array.isArray(schema.required) && { required: schema.required.map((key) => safe(String(key))) };
  return {
    definition: definitionOf(tool, { ...schema, properties, ...required }),
    restore: (input) => Object.fromEntries(Object.entries(input).map(([key, value]) => [own.get(key) ?? key, value])),
  };
}

/** The API checks a schema against draft 2020-12, whichever draft it names. */
function currentSchema(written: Json = {}): JsonObject {
  const { root, $defs } = normalise(written);
  const schema = { ...inlined(root, $defs), ...(Object.keys($defs).length > 0 && { $defs }) };
  // Through text, a big integer becomes a number. The draft allows no name twice in these lists.
  return JSON.parse(stringifyJson(schema), (keyword, value) =>
    ['type', 'required'].includes(keyword) && Array.isArray(value) ? [...new Set(value)] : value,
  );
}

/** A schema with what its own `$ref` points at. */
function inlined(schema: Json, $defs: Json | undefined): JsonObject {
  const { $ref, ...own } = isObject(schema) ? schema : {};
  const target = typeof $ref === 'string' && field($defs, keyOf($ref));
  return { ...(isObject(target) && target), ...own };
}

function safeName(name: string): string {
  return `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${digest(name).slice(0, 8)}`;
}
