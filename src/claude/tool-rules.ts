import { digest } from '../core/digest.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { shorten } from '../core/text.js';
import type { ModelTool } from './model.js';

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const PROPERTY_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;
const COMBINATORS = ['oneOf', 'anyOf', 'allOf'];

interface Definition {
  name: string;
  description?: string;
  inputSchema?: Json;
}

/** Why Claude's API would refuse this tool as it is defined. */
export function apiObjections({ name, inputSchema }: Definition): string[] {
  const keys = Object.keys(propertiesOf(inputSchema)).filter((key) => !PROPERTY_KEY.test(key));
  const combinator = COMBINATORS.find((keyword) => field(inputSchema, keyword) !== undefined);
  return [
    !/^[a-zA-Z0-9_-]{1,128}$/.test(name) && 'its name is not 1 to 128 letters, digits, _ or -',
    field(inputSchema, 'type') !== 'object' && 'its inputSchema does not have type "object"',
    combinator && `its inputSchema has "${combinator}" at the top level`,
    keys.length > 0 && `its parameter "${keys[0]}" is not 1 to 64 letters, digits, _, . or -`,
  ].filter((objection) => typeof objection === 'string');
}

/**
 * A definition that the API accepts. The schema is only advice to the model, so what the API would refuse is left
 * out of it, and the arguments can keep their own keys.
 */
export function modelTool({ name, description = '', inputSchema }: Definition): ModelTool {
  const schema = Object.entries(isObject(inputSchema) ? inputSchema : {});
  const properties = Object.entries(propertiesOf(inputSchema)).filter(([key]) => PROPERTY_KEY.test(key));
  const dropped = [...COMBINATORS, '$schema', '$id', 'additionalProperties'];
  return {
    name: TOOL_NAME.test(name) ? name : `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${digest(name).slice(0, 8)}`,
    description: shorten(description, 4000),
    input_schema: {
      ...Object.fromEntries(schema.filter(([keyword]) => !dropped.includes(keyword))),
      type: 'object',
      properties: Object.fromEntries(properties),
    },
  };
}

function propertiesOf(schema: Json | undefined): JsonObject {
  const properties = field(schema, 'properties');
  return isObject(properties) ? properties : {};
}
