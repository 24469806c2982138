// The ways in which some of these servers declare their tools.
import { refuse } from '../../../../bench/planted/kit.js';

export const S = (maxLength = 100, description) => ({ type: 'string', minLength: 1, maxLength, description });
export const KEY = (description) => ({ type: 'string', description });
export const PAT = (pattern, maxLength = 60, description) => ({ type: 'string', pattern, maxLength, description });
export const INT = (minimum, maximum, description) => ({ type: 'integer', minimum, maximum, description });
export const BOOL = { type: 'boolean' };
export const dflt = (schema, value) => ({ ...schema, default: value });
export const READ = { readOnlyHint: true, openWorldHint: false };
export const ADD = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
export const PUT = { readOnlyHint: false, idempotentHint: true, openWorldHint: false };
export const DEL = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };
export const finder = (rows, key, missing) => (id) => rows.find((row) => row[key] === id) ?? refuse(missing(id));
export const add = (rows, row) => rows[rows.push(row) - 1];
export const drop = (rows, test) => {
  const gone = rows.filter(test);
  for (const row of gone) rows.splice(rows.indexOf(row), 1);
  return gone.length;
};
export function tool(name, description, annotations, fields, handler, outputSchema) {
  const inputSchema = shape(fields);
  const declared = (args) =>
    Object.entries(inputSchema.properties).map(([key, schema]) => [
      key,
      args[key] === undefined ? structuredClone(schema.default) : args[key],
    ]);
  const run = (args) => handler(Object.fromEntries(declared(args).filter(([, value]) => value !== undefined)));
  return { name, description, inputSchema, outputSchema, annotations, run };
}
export const ONE = (...values) => ({ type: 'string', enum: values });
export const ACT = { readOnlyHint: false, openWorldHint: false };
export const has = (text, part) => text.toLowerCase().includes(part.toLowerCase());
export const fits = (row, filter) => Object.entries(filter).every(([key, value]) => row[key] === value);
export const SET = (items, maxItems) => ({ type: 'array', items, maxItems, uniqueItems: true });
export const TXT = (maxLength = 2000, description) => ({ type: 'string', maxLength, description });

const shape = (fields) => ({
  type: 'object',
  properties: Object.fromEntries(Object.entries(fields).map(([key, schema]) => [key.replace('?', ''), schema])),
  required: Object.keys(fields).filter((key) => !key.endsWith('?')),
});
