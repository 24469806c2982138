import type { Operation, Resource } from '../model/types.js';
import { concerns } from './concerns.js';
import { checkGone } from './deletes.js';
import type { Desk } from './desk.js';

/** One thing is deleted before any more are made, so that a run learns at once when that does not work. */
export async function firstRemoval(desk: Desk, op: Operation): Promise<void> {
  const resource = op.resource as Resource;
  const quick = { execution_mode: 'quick' } as const;
  const thing = desk.script.make(desk.knowledge.makerOf(resource) as Operation, { apart: true });
  const { draft } = desk.test(
    op,
    { on: thing },
    { name: 'accepts a valid call', concern: concerns.deleting(op), ...quick },
  );
  await checkGone(desk, op, thing, draft, quick);
}
