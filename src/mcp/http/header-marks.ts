import { field, isObject, type Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const MARK = 'x-mcp-header';
const HEADER_TYPES: unknown[] = ['string', 'integer', 'boolean'];
const SCHEMAS_BY_NAME = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;
const SCHEMAS =
  /^(items|prefixItems|contains|(additional|unevaluated)Properties|unevaluatedItems|propertyNames|(one|any|all)Of|not|if|then|else)$/;

/** Why a client must leave out a tool, whose input schema marks arguments to be copied into HTTP headers. */
export function headerMarkDefect(inputSchema: Json | undefined): string | undefined {
  const taken = new Set<string>();
  for (const { name, type, isParameter } of marksIn(inputSchema, 0, true)) {
    const mark = `${MARK} ${preview(name, 60)}`;
    if (!isParameter) return `${mark} is not on a parameter that "properties" alone leads to`;
    if (typeof name !== 'string' || !HEADER_NAME.test(name)) return `${mark} is not the name of a header`;
    if (!HEADER_TYPES.includes(type)) return `${mark} is on a parameter that is no string, integer or boolean`;
    if (taken.has(name.toLowerCase())) return `${mark} is used twice`;
    taken.add(name.toLowerCase());
  }
  return undefined;
}

function* marksIn(
  schema: Json | undefined,
  depth: number,
  direct: boolean,
): Generator<{ name: Json; type?: Json; isParameter: boolean }> {
  if (!isObject(schema)) return;
  const name = field(schema, MARK);
  if (name !== undefined) yield { name, type: schema.type, isParameter: direct && depth > 0 };
  for (const [key, value] of Object.entries(schema)) {
    const named = SCHEMAS_BY_NAME.test(key) && isObject(value) ? Object.values(value) : [];
    for (const part of SCHEMAS.test(key) ? [value].flat() : named)
      yield* marksIn(part, depth + 1, direct && key === 'properties');
  }
}
