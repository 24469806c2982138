import { inputOf } from '../../contract/operations.js';
import { entriesOf } from '../../core/fields.js';
import type { Json, JsonObject } from '../../core/json.js';
import { isObject, typeOf } from '../../core/json.js';
import { asText, parseJson } from '../../core/json-text.js';
import { formatPath, parsePath, valueAt } from '../../core/path.js';
import type { Tool } from '../../mcp/types.js';
import { isChoice } from '../../schema/shape.js';
import type { Shape } from '../../schema/types.js';
import type { PlannedCall } from '../driver.js';

/** An argument that holds a boolean or one of an enum's options. */
export interface Choice {
  path: string;
  name: string;
  value: Json;
  required: boolean;
}

/** The values at a path of the arguments. A list gives its items. */
export function valuesAt(parameters: JsonObject, path: string | undefined): Json[] {
  const steps = path === undefined ? undefined : parsePath(path);
  const found = steps && valueAt(parameters, steps);
  return found === undefined ? [] : [found].flat().flat();
}

/** The booleans and enums that a call sets, however deep, and whatever it sets them to. */
export function choicesIn({ tool, parameters }: PlannedCall): Choice[] {
  const visit = (owner: Shape, value: Json, at: string): Choice[] => {
    if (Array.isArray(value)) return value.flatMap((item) => visit(owner.items ?? owner, item, `${at}[*]`));
    return entriesOf(value).flatMap(([name, item]) => {
      const branches = [owner, ...owner.alternatives].filter(({ properties }) => properties.has(name));
      const shape = branches[0]?.properties.get(name);
      if (!shape || (typeof item !== 'object' && !isChoice(shape))) return [];
      const path = formatPath(at, [name]);
      const required = branches.some((branch) => branch.required.includes(name));
      return isChoice(shape) ? [{ path, name, value: item, required }] : visit(shape, item, path);
    });
  };
  return visit(inputOf(tool), parameters, '');
}

/** A key in the type that this tool takes: one tool may give `7` where another wants `"7"`. */
export function typedFor(tool: Tool, parameters: JsonObject): JsonObject {
  const typed = (shape: Shape | undefined, value: Json): Json => {
    if (Array.isArray(value)) return value.map((item) => typed(shape?.items, item));
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, typed(shape?.properties.get(key), item)]),
      );
    if (!shape || shape.typeless || shape.alternatives.length > 0) return value;
    if (shape.type === 'string' && typeOf(value) === 'number') return asText(value);
    const isNumeric = shape.type === 'integer' || shape.type === 'number';
    return isNumeric && typeof value === 'string' && /^(0|[1-9]\d*)$/.test(value) ? parseJson(value) : value;
  };
  return typed(inputOf(tool), parameters) as JsonObject;
}
