import { formatPath } from '../../core/path.js';
import type { Handle, TestCase } from '../../plan/types.js';
import { type Call, constantName } from './drafts.js';
import { type IdSource, type Knowledge, keyOf } from './knowledge.js';
import { MOVING } from './model/references.js';
import { isNumeric } from './model/slots.js';
import type { Operation, Resource, Slot } from './model/types.js';
import { plural } from './model/vocabulary.js';

/** The list that remembers a resource's things for cleanup, such as `NOTES`. */
export const listName = (resource: Resource) => constantName(plural(resource.name));

export const parameterSource = (slot: Slot) => formatPath('parameters', slot.list ? [...slot.path, 0] : slot.path);

/** Where a chosen key is, spelt as the server keeps it. */
export function keySource(key: Slot, { keyCases }: Knowledge): string {
  const keyCase = key.names && keyCases.get(key.names);
  return keyCase ? `${parameterSource(key)} as ${keyCase} case` : parameterSource(key);
}

/** Whether a slot takes ids as another type than the server gives them in. */
export function needsConversion(slot: Slot, { example }: IdSource): boolean {
  return typeof example === 'string' ? isNumeric(slot) : slot.item.type === 'string' && !slot.item.alternatives.length;
}

export const converted = ({ source, example }: IdSource) =>
  `${source} as ${typeof example === 'string' ? 'number' : 'text'}`;

/** The other things that a deleter has to be told, such as the project that a task is in. */
export function deleterContext(deleter: Operation | undefined, knowledge: Knowledge): Slot[] {
  if (!deleter) return [];
  const { set } = knowledge.recipeFor(deleter);
  // A delete that asks for the key twice gets the same key again.
  return deleter.slots.filter((slot) => slot.ref && slot.ref !== deleter.target?.ref && set.has(slot));
}

/** The key of a handle under which a context slot's value is kept. */
export const handleKey = (slot: Slot) => constantName(slot.name).toLowerCase().replace(/^id$/, 'parent');

/** What a call adds to and takes from the lists that cleanup works through. */
export function ledgerEntries(call: Call, knowledge: Knowledge): Pick<TestCase, 'creates' | 'deletes'> {
  const { op } = call;
  const newKey = op.slots.find((slot) => slot.names && call.values.has(slot));
  const resource = newKey?.names ?? op.resource;
  if (!resource) return {};
  const list = listName(resource);
  const deleter = knowledge.deleterOf(resource);
  const context: Handle = {};
  for (const wanted of deleterContext(deleter, knowledge)) {
    const same = [...call.values.keys()].filter((slot) => slot.ref === wanted.ref);
    const slot = same.find(({ name }) => name === wanted.name) ?? same[0];
    if (slot) context[handleKey(wanted)] = parameterSource(slot);
  }
  const entries: Pick<TestCase, 'creates' | 'deletes'> = {};
  const moves =
    newKey &&
    op.role !== 'create' &&
    !/^(copy|cp|duplicate)$/.test(op.verb) &&
    (MOVING.test(op.verb) || op.role === 'update');
  if (op.target && call.things.has(op.target) && (op.role === 'delete' || moves)) {
    entries.deletes = { [list]: { id: parameterSource(op.target), ...context } };
  }
  const learnt = knowledge.ids.get(op);
  const key = op.role === 'create' ? keyOf(op) : newKey;
  if (learnt) {
    const id = deleter?.target && needsConversion(deleter.target, learnt) ? converted(learnt) : learnt.source;
    entries.creates = { [list]: { id, ...context } };
  } else if (key) entries.creates = { [list]: { id: keySource(key, knowledge), ...context } };
  return entries;
}
