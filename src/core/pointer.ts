import { field, type Json } from './json.js';

/** The keys of a JSON Pointer. */
export function pointerKeys(pointer: string): string[] {
  const escaped = pointer.split('/').slice(1);
  return escaped.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The same where the document is of our own formats, in which only lists have digits for keys. */
export const pointerPath = (pointer: string) =>
  pointerKeys(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key));

/** The item or field that one key names. */
export function step(value: Json | undefined, key: string | number): Json | undefined {
  return Array.isArray(value) ? value[Number(key)] : field(value, String(key));
}
