// The ways in which some of these servers declare their tools.
import { object, refuse } from '../../../../bench/planted/kit.js';

export const READ = { readOnlyHint: true, openWorldHint: false };
export const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
export const EDIT = { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false };
export const DESTROY = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };
export const ID = { type: 'string', minLength: 1 };
export const NO = { type: 'integer', minimum: 1 };
export const str = (maxLength) => ({ type: 'string', minLength: 1, maxLength });
export const int = (minimum, maximum) => ({ type: 'integer', minimum, maximum });
export const choice = (...values) => ({ type: 'string', enum: values });
export const or = (schema, value) => ({ ...schema, default: value });
export const sum = (rows, of) => rows.reduce((total, row) => total + of(row), 0);
export const add = (rows, row) => rows[rows.push(row) - 1];
export const by = (key) => (a, b) => (typeof a[key] === 'string' ? a[key].localeCompare(b[key]) : a[key] - b[key]);
export const finder = (rows, key, missing) => (value) =>
  rows.find((row) => row[key] === value) ?? refuse(missing(value));
export function shape(fields) {
  const entries = Object.entries(fields);
  const required = entries.filter(([key, s]) => !key.endsWith('?') && !('default' in s)).map(([key]) => key);
  const properties = Object.fromEntries(entries.map(([key, s]) => [key.replace('?', ''), s]));
  return { ...object(properties, ...required), additionalProperties: false };
}
export function tool(name, description, annotations, fields, run, outputSchema) {
  const defaults = Object.entries(fields)
    .filter(([, s]) => 'default' in s)
    .map(([key, s]) => [key, s.default]);
  return {
    name,
    description,
    inputSchema: shape(fields),
    ...(annotations && { annotations }),
    ...(outputSchema && { outputSchema }),
    run: (args) => run({ ...structuredClone(Object.fromEntries(defaults)), ...args }),
  };
}
export const array = (items, minItems, maxItems) => ({ type: 'array', items, minItems, maxItems });
export const drop = (rows, row) => rows.splice(rows.indexOf(row), 1)[0];
export const BOOL = { type: 'boolean' };
export const has = (text, part) => text.toLowerCase().includes(part.toLowerCase());
export const now = () => new Date().toISOString();
