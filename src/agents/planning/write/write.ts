import { groupBy } from '../../../core/lists.js';
import type { ExecutionMode } from '../../../plan/types.js';
import type { Draft } from '../drafts.js';
import { isOneShot } from '../explore/explore.js';
import { isSweeping } from '../knowledge.js';
import { isLooking, type Operation, type Role } from '../model/types.js';
import { creationOrder } from '../order.js';
import { actions } from './actions.js';
import { batches } from './batches.js';
import { cascade, keepsChildren, lifeCycle } from './chains.js';
import { concurrency } from './concurrency.js';
import { deletes } from './deletes.js';
import type { Desk } from './desk.js';
import { duplicates } from './duplicates.js';
import { edges } from './edges.js';
import { filters } from './filters.js';
import { happyPath, noArguments } from './happy-paths.js';
import { lineWindows } from './line-windows.js';
import { moves } from './moves.js';
import { negatives } from './negatives.js';
import { overwrites } from './overwrites.js';
import { pages } from './pages.js';
import { bystanders, readBacks } from './read-backs.js';
import { firstRemoval } from './removals.js';
import { missingFolder, otherParent, unknownIds } from './unknown-ids.js';
import { laterFields, updates } from './updates.js';

type Writer = (desk: Desk, op: Operation) => void | Promise<void>;

/**
 * The kinds of test, each with the lowest mode that has it. A phase takes them in this order, so that those which
 * read lists come while the lists are short, and those which may crash the server come late.
 */
const KINDS: [ExecutionMode, Writer][] = [
  ['quick', happyPath],
  ['standard', pages],
  ['standard', readBacks],
  ['standard', filters],
  ['full', concurrency],
  ['standard', batches],
  ['standard', duplicates],
  ['standard', lineWindows],
  ['standard', updates],
  ['standard', laterFields],
  ['standard', overwrites],
  ['standard', actions],
  ['standard', moves],
  ['standard', deletes],
  ['standard', noArguments],
  ['standard', edges],
  ['standard', unknownIds],
  ['standard', missingFolder],
  ['standard', otherParent],
  ['standard', negatives],
];

const ROLE_ORDER: Role[] = ['setup', 'create', 'read', 'list', 'compute', 'update', 'action', 'delete'];

/** A phase before it has an id. */
export interface Section {
  name: string;
  purpose: string;
  drafts: Draft[];
}

/** Writes the tests of each category, then the chains, then the calls that nothing may come after. */
export async function writeSections(
  desk: Desk,
  subjects: readonly Operation[],
  categoryOf: (op: Operation) => string,
): Promise<Section[]> {
  const { knowledge, script } = desk;
  const sections: Section[] = [];
  const open = (name: string, purpose: string) => {
    script.section = [];
    sections.push({ name, purpose, drafts: script.section });
  };
  const resources = creationOrder(knowledge);
  const rank = (op: Operation) => (op.resource ? resources.indexOf(op.resource) : -1);
  const isLast = (op: Operation) =>
    knowledge.standings.get(op)?.kind === 'broken' ||
    (knowledge.works(op) && (isOneShot(op, knowledge) || isSweeping(op, knowledge)));
  const usable = subjects.filter((op) => knowledge.works(op) && !isLast(op));

  const removers = resources.flatMap((resource) =>
    usable.filter((op) => op === knowledge.deleterOf(resource) && knowledge.makerOf(resource)),
  );
  for (const op of removers) await firstRemoval(desk, op);
  const writes = (write: Writer, op: Operation) =>
    write === happyPath ? !removers.includes(op) : !knowledge.isStuck(op);

  for (const [category, operations] of groupBy(
    usable.toSorted((a, b) => rank(a) - rank(b)),
    categoryOf,
  )) {
    open(
      category,
      `${category} ${operations.every(isLooking) ? 'tools answer valid calls' : 'tools do what they say, keep what they are given'} and refuse bad input.`,
    );
    operations.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
    for (const [mode, write] of KINDS)
      if (desk.wants(mode)) for (const op of operations) if (writes(write, op)) await write(desk, op);
    const own = desk.wants('standard')
      ? resources.filter((resource) =>
          operations.some((op) => op.resource === resource && op.role === 'create' && !knowledge.isStuck(op)),
        )
      : [];
    for (const resource of own) {
      await keepsChildren(desk, resource);
      cascade(desk, resource);
      bystanders(desk, resource);
    }
  }
  open('E2E Chains', 'Each kind of thing goes through its whole life.');
  const chained = resources.filter(
    (resource) =>
      desk.wants('full') &&
      subjects.some((op) => op.resource === resource) &&
      !resource.creators.some((op) => knowledge.isStuck(op)),
  );
  for (const resource of chained) await lifeCycle(desk, resource);
  open(
    'Last Calls',
    'These calls failed while planning, or cannot be undone, so no other test depends on what they leave.',
  );
  for (const op of subjects.filter(isLast))
    desk.test(op, {}, { name: 'accepts a valid call', execution_mode: 'quick' });
  return sections;
}
