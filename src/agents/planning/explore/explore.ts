import type { Reply } from '../../../mcp/reply.js';
import type { Call, Thing } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import { isSweeping } from '../knowledge.js';
import { isNumeric } from '../model/slots.js';
import { isLooking, type Operation, type Resource, type Slot } from '../model/types.js';
import { isControl, isState } from '../model/vocabulary.js';
import { creationOrder } from '../order.js';
import { discover, tryCall } from './discover.js';
import { rootFeeds } from './feeds.js';
import { learnIdentity, learnIdOfCopy } from './identity.js';
import type { Lab } from './lab.js';
import { priorsFor } from './priors.js';
import { maySet, withLeastAmounts } from './repair.js';
import { learnRoles } from './roles.js';
import { findViews } from './views.js';

const ROUNDS = 4;
/** As many as any one test makes under one parent. */
const SIBLINGS = 5;
/** As many values as a number takes in turn. */
const AMOUNTS = 3;

/** Explores an operation again, and then whatever could build on it. */
export type Retry = (op: Operation) => Promise<void>;

/**
 * Finds a working call for each operation, the id of each new thing, and the ways to read things back. `rescue` gets
 * its turn once the rules have found all the calls that they can.
 */
export async function explore(lab: Lab, rescue?: (retry: Retry) => Promise<void>): Promise<void> {
  const { knowledge } = lab;
  const replies = new Map<Operation, Reply>();
  const tried = new Map<Operation, string>();
  await exploreRounds(lab, replies, tried);
  await rescue?.((op) => {
    tried.delete(op);
    return exploreRounds(lab, replies, tried);
  });
  for (const resource of creationOrder(knowledge)) {
    const maker = knowledge.makerOf(resource) ?? resource.creators.find((op) => knowledge.works(op));
    if (!maker) continue;
    for (const op of resource.creators.filter((each) => knowledge.works(each) && !knowledge.isStuck(each)))
      knowledge.extras.set(op, await workingFields(op, lab));
    knowledge.views.set(resource, await findViews(resource, maker, lab));
    await learnRoles(resource, lab);
  }
}

async function exploreRounds(lab: Lab, replies: Map<Operation, Reply>, tried: Map<Operation, string>): Promise<void> {
  const { knowledge } = lab;
  for (let round = 0; round < ROUNDS; round++) {
    for (const op of explorationOrder(knowledge)) {
      const settled = knowledge.standings.has(op) && knowledge.standings.get(op)?.kind !== 'untested';
      if (settled && !borrowsNeedlessly(op, knowledge)) continue;
      // A second attempt is worth its calls only if something that it could build on has begun to work.
      const priors = round === 0 ? [] : priorsFor(op, knowledge);
      const footing =
        [...priors, ...op.slots.map((slot) => knowledge.makerOf(slot.ref))].map((other) => other?.label).join() +
        (op.slots.some((slot) => slot.required) && round < 2 ? replies.size : '');
      if (tried.get(op) === footing) continue;
      tried.set(op, footing);
      await exploreOperation(op, lab, replies, priors);
    }
  }
}

/** A reader that was tried on someone else's thing can show ours, now that we can make one. */
function borrowsNeedlessly(op: Operation, knowledge: Knowledge): boolean {
  const fed = [...knowledge.recipeFor(op).feeds.keys()];
  return isLooking(op) && fed.some(({ ref }) => !ref?.place && knowledge.makerOf(ref));
}

/** What needs nothing goes first, since its replies can feed the rest. Then parents before their children. */
function explorationOrder(knowledge: Knowledge): Operation[] {
  const { operations } = knowledge;
  const standsAlone = (op: Operation) => isLooking(op) && [...knowledge.recipeFor(op).set].every((slot) => !slot.ref);
  const creators = creationOrder(knowledge).flatMap((resource) =>
    resource.creators.filter((op) => operations.includes(op)),
  );
  const lists = operations.filter((op) => op.role === 'list');
  return [
    ...new Set([
      ...operations.filter((op) => op.role === 'setup'),
      ...operations.filter(standsAlone),
      ...creators,
      ...lists,
      ...operations.filter(isLooking),
      ...operations,
    ]),
  ];
}

async function exploreOperation(
  op: Operation,
  lab: Lab,
  replies: Map<Operation, Reply>,
  priors: Operation[],
): Promise<void> {
  const { knowledge } = lab;
  knowledge.recipes.delete(op);
  knowledge.standings.delete(op);
  if (isOneShot(op, knowledge)) {
    knowledge.standings.set(op, { kind: 'works' });
    return;
  }
  const { standing, attempt } = await discover(op, lab, replies, priors);
  knowledge.standings.set(op, standing);
  if (attempt?.trial.kind !== 'works') return;
  if (isSweeping(op, knowledge)) lab.script.forget();
  const { call, thing, trial } = attempt;
  if (isLooking(op)) remember(call, trial.reply, replies, lab);
  if (thing?.resource.place === 'directory' && !call.container) lab.script.useAsFolder(thing);
  if (thing) await learnIdentity(thing, trial.reply, lab);
  else if (/^(copy|duplicate|clone|fork)$/.test(op.verb)) learnIdOfCopy(attempt, trial.reply, lab);
  // Whether such things can be deleted is settled before any more are made.
  const deleter = thing && knowledge.makerOf(thing.resource) && knowledge.deleterOf(thing.resource);
  if (deleter && !knowledge.works(deleter)) await exploreOperation(deleter, lab, replies, []);
  if (knowledge.isStuck(op)) return;
  if (thing && (await usesParentsUp(thing, lab))) knowledge.demanding.add(thing.resource);
  if (thing && knowledge.demanding.has(thing.resource)) await settleAmounts(op, lab);
}

/** Keeps a reply, which may hold values for other tools or name the folder that the server works in. */
function remember({ op, things }: Call, reply: Reply, replies: Map<Operation, Reply>, { knowledge, runId }: Lab): void {
  // What our own things put into a reply will not be there when the plan runs, unless its recipe makes them.
  if (things.size > 0 || !reply.text.includes(runId)) replies.set(op, reply);
  const [feed] = rootFeeds(new Map([[op, reply]]));
  if (feed && !knowledge.hasMadeFiles && !('feed' in knowledge.root)) knowledge.root = { feed };
}

/** Deleting what the user named can be done only once, so it is kept for the run itself. */
export function isOneShot(op: Operation, knowledge: Knowledge): boolean {
  return (
    !isLooking(op) &&
    op.role !== 'create' &&
    op.role !== 'setup' &&
    (op.target
      ? op.role !== 'update' && op.target.given !== undefined && !knowledge.makerOf(op.target.ref)
      : op.role === 'delete' || /^(clear|reset|purge|wipe|truncate|flush|close|stop|shutdown)$/.test(op.verb))
  );
}

/** Whether a parent can have only so many such things: it has a number that sounds like a supply, or one more is refused. */
async function usesParentsUp(thing: Thing, lab: Lab): Promise<boolean> {
  const { op, things } = thing.call;
  const parents = [...things.values()].filter(({ resource }) => !resource.place);
  const isSupply = (slot: Slot) =>
    isNumeric(slot) &&
    /\b(copy|stock|quantity|capacity|seat|slot|available|balance|quota|limit|max)\b/.test(slot.words.join(' '));
  if (parents.some(({ call }) => call.op.slots.some(isSupply))) return true;
  for (let i = 0; parents.length > 0 && i < SIBLINGS; i++) {
    if ((await tryCall(op, lab, { beside: thing })).trial.kind === 'refused') return true;
  }
  return false;
}

/** Amounts and supplies vary from call to call, so the first call may have worked by luck. */
async function settleAmounts(op: Operation, lab: Lab): Promise<void> {
  const { knowledge } = lab;
  const takesAmount = op.slots.some((slot) => slot.required && !slot.ref && isNumeric(slot));
  for (let i = 0; takesAmount && i < AMOUNTS; i++) {
    const { trial, call } = await tryCall(op, lab);
    const modest = trial.kind === 'refused' && withLeastAmounts(knowledge.recipeFor(op), call, trial.message);
    if (modest) knowledge.recipes.set(op, modest);
  }
}

/** The optional fields that a new thing can have all at once. Those that would hide or freeze it are left alone. */
async function workingFields(op: Operation, lab: Lab): Promise<Slot[]> {
  const { set, pins } = lab.knowledge.recipeFor(op);
  const isCycle = (slot: Slot) =>
    slot.ref !== undefined &&
    creationOrder(lab.knowledge).indexOf(slot.ref) >= creationOrder(lab.knowledge).indexOf(op.resource as Resource);
  const fields = op.slots.filter(
    (slot) =>
      !set.has(slot) &&
      !pins.has(slot) &&
      maySet(slot, op, lab.knowledge) &&
      !isControl(slot.words) &&
      !isState(slot.words) &&
      !isCycle(slot) &&
      !(op.selector && slot.item.type === 'boolean'),
  );
  const works = async (add: Slot[]) => (await tryCall(op, lab, { add })).trial.kind === 'works';
  if (fields.length === 0 || (await works(fields))) return fields;
  const working: Slot[] = [];
  for (const slot of fields.slice(0, 20))
    if (fields.length > 1 && (await works([...working, slot]))) working.push(slot);
  return working;
}
