import type { Json } from '../../../core/json.js';
import { holdsRemoteAddress } from '../../../schema/addresses.js';
import { maySet } from '../explore/repair.js';
import { type Knowledge, keyOf } from '../knowledge.js';
import { hazardOf } from '../model/hazards.js';
import { isIdLike, isPathLike, isUrlLike } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { isControl } from '../model/vocabulary.js';
import { concrete } from '../values.js';

/** Whether Claude may choose any argument. What code, a message or a write with no target touches cannot be checked. */
export function isInReach(op: Operation): boolean {
  return !hazardOf(op) && (isLooking(op) || op.role === 'create' || op.target !== undefined);
}

/** Whether a scenario may call it: it works, and changes only things that the scenario can make and cleanup removes. */
export function suitsScenarios(op: Operation, knowledge: Knowledge): boolean {
  if (!isInReach(op) || !knowledge.works(op) || knowledge.isStuck(op)) return false;
  if (isLooking(op)) return true;
  if (op.role !== 'create') return knowledge.makerOf(op.target?.ref) !== undefined;
  const parents = op.slots.flatMap(({ required, ref }) => (required && knowledge.makerOf(ref) ? [ref] : []));
  const known = knowledge.ids.has(op) || keyOf(op) !== undefined;
  return known && [op.resource, ...parents].some((resource) => knowledge.works(knowledge.deleterOf(resource)));
}

/** Whether Claude may write a slot's value itself. Paths, addresses and what a write aims at stay with the rules. */
export function isOpen(slot: Slot, op: Operation, knowledge: Knowledge): boolean {
  if (knowledge.isSwitch(slot, op)) return false;
  if (slot.given !== undefined || slot.names || slot.ref?.place || isPathLike(slot) || isUrlLike(slot)) return false;
  if (isLooking(op)) return slot.required || slot.ref !== undefined || maySet(slot, op, knowledge);
  if (slot.ref || (isIdLike(slot) && (op.role !== 'create' || op.upsert))) return false;
  return slot.required || (maySet(slot, op, knowledge) && !isControl(slot.words));
}

/** What is wrong with a value for an open slot. */
export function objectionTo(value: Json): string | undefined {
  return holdsRemoteAddress(concrete(value))
    ? 'holds an address that is not loopback, or an e-mail address outside example.com'
    : undefined;
}
