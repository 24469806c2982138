import { isObject, type Json, type JsonObject } from '../../../core/json.js';
import { formatPath } from '../../../core/path.js';
import { impliedFormat } from '../../../schema/sample.js';
import type { Shape } from '../../../schema/shape.js';
import type { Resource, Slot } from './types.js';
import { ID_WORDS, PATH_WORDS, singularWords } from './vocabulary.js';

const DEEPEST = 5;
const MOST_SLOTS = 120;

/** The values of an input schema, and the empty containers that it requires. */
export function slotsOf(input: Shape): { slots: Slot[]; skeleton: JsonObject } {
  const slots: Slot[] = [];
  const skeleton: JsonObject = {};
  const visit = (owner: Shape, at: Slot['path'], ownerRequired: boolean) => {
    for (const [name, shape] of owner.properties) {
      const requiredInParent = owner.required.includes(name);
      const required = ownerRequired && requiredInParent;
      const path = [...at, name];
      const batch =
        shape.type === 'array' && (shape.minItems ?? 0) <= 1 && !shape.prefixItems ? shape.items : undefined;
      const inner = batch ?? shape;
      if (inner.type === 'object' && inner.properties.size > 0 && !inner.cut && path.length < DEEPEST) {
        const innerPath = batch ? [...path, 0] : path;
        if (required) setAt(skeleton, innerPath, {});
        visit(inner, innerPath, required);
      } else if (required || slots.length < MOST_SLOTS) {
        const list = batch !== undefined && batch.type !== 'object' && batch.type !== 'array';
        const item = list ? { ...batch, description: batch.description ?? shape.description } : shape;
        slots.push({ path, name, words: singularWords(name), shape, item, list, required, requiredInParent });
      }
    }
  };
  visit(input, [], true);
  return { slots, skeleton };
}

/** Sets a value, making the objects and lists on the way to it. */
export function setAt(root: JsonObject, path: Slot['path'], value: Json): void {
  let node: object = root;
  for (const [i, key] of path.entries()) {
    const existing: unknown = Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
    const container =
      isObject(existing) || Array.isArray(existing) ? existing : typeof path[i + 1] === 'number' ? [] : {};
    // Plain assignment would treat a parameter named `__proto__` as the prototype.
    Object.defineProperty(node, key, {
      value: i === path.length - 1 ? value : container,
      enumerable: true,
      writable: true,
      configurable: true,
    });
    node = container;
  }
}

/** `title`, or `items[0].title`. */
export const slotLabel = (slot: Slot) => formatPath('', slot.path);

export const about = (slot: Slot) => (slot.shape.description ?? '').slice(0, 1000);

const isPlain = ({ item }: Slot) => ['string', 'integer', 'number', 'any'].includes(item.type) && !item.enum;

/** It could hold an identifier. */
export const canIdentify = isPlain;

export function isIdLike(slot: Slot): boolean {
  return isPlain(slot) && ID_WORDS.has(slot.words.at(-1) ?? '');
}

export function isPathLike(slot: Slot): boolean {
  if (!isText(slot) || isUrlLike(slot)) return false;
  const name = slot.words.join(' ');
  if (/\b(json|x|url|key|field|dot)\s?path$/.test(name)) return false;
  return (
    PATH_WORDS.has(slot.words.at(-1) ?? '') ||
    /\b(file|directory|folder) name$/.test(name) ||
    /^(\w+ ){0,3}path (to|of)\b/i.test(about(slot))
  );
}

export function isUrlLike(slot: Slot): boolean {
  return /^(uri|url|iri|hostname|ipv[46])/.test(formatOf(slot) ?? '');
}

export function isText({ item }: Slot): boolean {
  return (item.type === 'string' || item.type === 'any') && !item.enum;
}

export const isNumeric = ({ item }: Slot) => item.type === 'integer' || item.type === 'number';

const formats = new WeakMap<Slot, string | undefined>();

/** The format that the slot declares or implies. It is asked for with every call that is composed. */
export function formatOf(slot: Slot): string | undefined {
  if (!formats.has(slot)) formats.set(slot, impliedFormat(slot.item, slot.name));
  return formats.get(slot);
}

/** What a field is called, whatever the convention: `newNoteTitle` and `title` are one field of a note. */
export function fieldName(nameWords: readonly string[], resource?: Resource): string {
  const own = nameWords.filter((word) => !['new', 'is', 'filter', ...(resource?.noun ?? [])].includes(word));
  return (own.length > 0 ? own : nameWords).join('');
}
