import { fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';

/** How many calls a test of concurrency sends together. */
export const AT_ONCE = 5;

/** The concerns that several kinds of test share, so that their failures become one issue. */
export const concerns = {
  atOnce: 'concurrent writes',
  showing: (op: Operation) => `${op.label} shows things`,
  keeping: (resource: Resource, slot: Slot) => `${resource.name} keeps its ${fieldName(slot.words, resource)}`,
  saving: (op: Operation) => `${op.label} saves`,
  deleting: (op: Operation) => `${op.label} deletes`,
  sparing: (resource: Resource) => `other ${resource.name} records are left alone`,
};
