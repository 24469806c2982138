import { isObject, type Json, mapStrings } from './json.js';
import { asText } from './json-text.js';
import { parsePath, valueAt } from './path.js';

/** The values of a run's variables, by name. */
export type Variables = ReadonlyMap<string, Json>;

/** Literal text, or a reference such as `ID` or `ITEM.id`. */
export type TemplatePart = string | { reference: string };

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/** Splits text at each `${…}`. `$${` is a literal `${`. */
export function parseTemplate(text: string): TemplatePart[] {
  if (!text.includes('${')) return text === '' ? [] : [text];
  return text
    .split(/(\$\$\{|\$\{[^{}]*\})/)
    .map((piece, i) => (i % 2 === 0 ? piece : piece === '$${' ? '${' : { reference: piece.slice(2, -1).trim() }))
    .filter((part) => part !== '');
}

/** Text that stays as it is when it is read as a template. */
export function escapeTemplate(text: string): string {
  return text.replaceAll('${', () => '$${');
}

/** The variable that a reference starts from: `ITEM` for `ITEM.id`. */
export function variableName(reference: string): string {
  return /^[A-Za-z_]\w*(?=[.[])/.exec(reference)?.[0] ?? reference;
}

export function lookUp(reference: string, variables: Variables): Json | undefined {
  const name = variableName(reference);
  const value = variables.get(name);
  if (value === undefined || name === reference) return value;
  const path = parsePath(reference.slice(name.length));
  return path && valueAt(value, path);
}

/** Every reference in the strings and keys of `value`, once each. */
export function referencesIn(value: Json): string[] {
  const found = allReferences(value, []);
  return found.length > 1 ? [...new Set(found)] : found;
}

function allReferences(value: Json | undefined, found: string[]): string[] {
  if (typeof value === 'string') {
    if (value.includes('${'))
      for (const part of parseTemplate(value)) if (typeof part !== 'string') found.push(part.reference);
  } else if (Array.isArray(value)) for (let i = 0; i < value.length; i++) allReferences(value[i], found);
  else if (isObject(value)) for (const key in value) allReferences(value[key], allReferences(key, found));
  return found;
}

/**
 * Fills in a template. One that is exactly a reference keeps the value's type. Values are data: they are never
 * expanded again. A reference with no value stays as it was written, so check with {@link lookUp} first.
 */
export function fill(parts: readonly TemplatePart[], variables: Variables): Json {
  const values = parts.map((part) => {
    const value = typeof part === 'string' ? part : lookUp(part.reference, variables);
    return value === undefined && typeof part !== 'string' ? `\${${part.reference}}` : (value ?? null);
  });
  return values.length === 1 ? (values[0] ?? null) : values.map(asText).join('');
}

/** {@link fill} for every string and key of `value`. */
export function substitute<T extends Json>(value: T, variables: Variables): T {
  const filled = (text: string) => (text.includes('${') ? fill(parseTemplate(text), variables) : text);
  return mapStrings(value, filled, (key) => asText(filled(key))) as T;
}
