import { ACCEPT_READS } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { best, groupBy } from '../../../core/lists.js';
import { shellWord, words } from '../../../core/text.js';
import type { Tool } from '../../../mcp/types.js';
import type { UntestedTool } from '../../../plan/types.js';
import type { Permissions } from '../../../run/guard/permissions.js';
import { accessOf, isAmong, isExcluded } from '../../../run/guard/permissions.js';
import { isFreeText } from '../values.js';
import { querySlot } from '../views.js';
import { defaultsToUrl, hazardOf } from './hazards.js';
import { operationsOf } from './operations.js';
import type { Operation, Resource, Slot } from './types.js';
import { isLooking, isPrimary } from './types.js';

export type Refusal = Omit<UntestedTool, 'tool'>;

const WIPES = /^(clear|reset|purge|wipe|truncate|flush|prune|clean|drop|delete|remove|destroy|erase)$/;
/** Flags that widen what a call does. They are never tried on a hunch. */
export const WIDENING = /\b(force|overwrite|recursive|cascade|purge|hard|dry ?run|abort|amend)\b/;

/** Whether an option of a switch sounds as if it took data away. */
export const soundsDrastic = (option: Json) =>
  words(asText(option)).some((word) => WIPES.test(word) || WIDENING.test(word) || word === 'replace');

/** Whether the guard lets any call of this operation through: it is declared to read, and its words do not deny that. */
export const isFreeReader = (op: Operation, permissions: Permissions) =>
  op.reads && accessOf(op.tool, permissions) === 'reads';

/**
 * The operations that the planner does not try, each with the reason and the flag that would allow it. Words only add
 * to these: the guard has the last say on each call of the others.
 */
export function forbiddenOperations(
  operations: readonly Operation[],
  permissions: Permissions,
): Map<Operation, Refusal> {
  const forbidden = new Map<Operation, Refusal>();
  const note = (op: Operation, refusal: Refusal | undefined) => refusal && forbidden.set(op, refusal);
  const isAllowed = (op: Operation) =>
    permissions.disposable || isAmong(op.tool.name, permissions.include) || isFreeReader(op, permissions);
  for (const op of operations) note(op, whyNever(op, permissions));
  const isMade = (resource: Resource | undefined) => resource?.creators.some((op) => !forbidden.has(op)) ?? false;
  for (const op of operations)
    if (!forbidden.has(op) && !isAllowed(op) && op.role === 'create') note(op, whyUnmarked(op, isMade));
  const open = operations.filter((op) => !forbidden.has(op) && !isAllowed(op));
  const makesAny = operations.some((op) => op.role === 'create' && !forbidden.has(op));
  const outside = new Map(open.map((op) => [op, whyNotOurs(op, operations, isMade, makesAny)]));
  for (const op of open) {
    const waiting = isLookAlike(op, permissions) ? unconfirmed(op) : { reason: 'it writes', fix: '--allow-writes' };
    const why = outside.get(op);
    note(
      op,
      isLookAlike(op, permissions)
        ? ((why || !permissions.allowWrites) && waiting) || undefined
        : (why ?? (permissions.allowWrites ? undefined : waiting)),
    );
  }
  return forbidden;
}

/** It looks like a reader, and neither the server nor the user has said that it is one. */
export const isLookAlike = (op: Operation, permissions: Permissions) =>
  op.reads && accessOf(op.tool, permissions) === 'unknown';

/** The tools that only the user's word keeps from being called as readers. */
export function lookAlikes(tools: readonly Tool[], permissions: Permissions): Tool[] {
  const isWaiting = (op: Operation) =>
    isLookAlike(op, permissions) && !isAmong(op.tool.name, permissions.include) && !whyNever(op, permissions);
  const byTool = groupBy(operationsOf(tools, permissions), ({ tool }) => tool);
  return [...byTool].flatMap(([tool, operations]) => (operations.every(isWaiting) ? tool : []));
}

export const unconfirmed = ({ tool }: Operation): Refusal => ({
  reason: 'it looks like a reader, but has no readOnlyHint',
  fix: `${ACCEPT_READS} ${shellWord(tool.name)}`,
});

/** The operation that lists a resource with nothing to look for. Only one is taken for that. */
export function plainListOf(resource: Resource | undefined, operations: readonly Operation[]): Operation | undefined {
  const lists = operations.filter(
    (op) =>
      resource &&
      op.role === 'list' &&
      (op.reads || op.selector) &&
      isPrimary(op, resource) &&
      !querySlot(op)?.required,
  );
  return best(lists, (op) => 1 + Number(op.verb === 'list') * 2 + Number(!querySlot(op)));
}

/** The flag that gives a slot a value. The thing that a write is about gets changed, which the user must know. */
export function valueFlag(op: Operation, slot: Slot): string {
  const flag = `--value ${shellWord(`${op.tool.name}.${slot.name}`)}=…`;
  if (slot !== op.target || isLooking(op)) return flag;
  return `${flag} (give a record that may be ${op.role === 'delete' ? 'deleted' : 'changed'})`;
}

function whyNever(op: Operation, permissions: Permissions): Refusal | undefined {
  const { name } = op.tool;
  if (isExcluded(name, permissions))
    return { reason: 'it was excluded', fix: 'remove it from --exclude or the contract' };
  const url = op.slots.find((slot) => !slot.required && slot.given === undefined && defaultsToUrl(slot));
  const value = url ? [`--value ${shellWord(`${name}.${url.name}`)}=…`] : [];
  // Naming a tool is consent to call it, whatever it does, but not to an address that the server chose.
  if (isAmong(name, permissions.include))
    return url && { reason: `its ${url.name} defaults to a URL that you did not give`, fix: value[0] };
  const hazard = hazardOf(op);
  if (hazard) return { reason: `it ${hazard}`, fix: [`--include ${shellWord(name)}`, ...value].join(' ') };
  if (permissions.disposable || op.reads) return undefined;
  const isDrastic = (slot: Slot) => slot.required && slot.given === undefined && slot.item.enum?.every(soundsDrastic);
  if (op.role !== 'delete' && op.slots.some(isDrastic)) return beyondOurs(op);
  const wipes = !op.target && (op.role === 'delete' || WIPES.test(op.verb));
  return wipes ? { ...beyondOurs(op), reason: 'it deletes without taking ids' } : undefined;
}

const beyondOurs = ({ tool }: Operation): Refusal => ({
  reason: 'it may change something that this run did not create',
  fix: `--include ${shellWord(tool.name)}, or --disposable`,
});

/** That a tool creates is a guess, unless it says that it only adds. So what it is sent must be ours. */
function whyUnmarked(op: Operation, isMade: (resource: Resource | undefined) => boolean): Refusal | undefined {
  const carries = (slot: Slot) =>
    (slot.ref ? slot.required && isMade(slot.ref) : slot.given === undefined && isFreeText(slot)) || slot.names?.place;
  if (op.tool.annotations?.destructiveHint === false || op.slots.some(carries)) return undefined;
  return { ...beyondOurs(op), reason: 'it takes no text that could mark a record as made by this run' };
}

/** With writes allowed, a call must be part of the life of a record that this run made or the user named. */
function whyNotOurs(
  op: Operation,
  operations: readonly Operation[],
  isMade: (resource: Resource | undefined) => boolean,
  makesAny: boolean,
): Refusal | undefined {
  const { role, target, resource } = op;
  if (role === 'create') return undefined;
  if (target) {
    if (isMade(target.ref) || target.given !== undefined) return undefined;
    const reason = `it changes an existing ${target.ref?.name}, and no tool that may be called creates one`;
    return { reason, fix: valueFlag(op, target) };
  }
  const isUnderOurs = op.slots.some((slot) => slot.required && isMade(slot.ref));
  const searchesOurs = querySlot(op) !== undefined && (resource ? isMade(resource) : makesAny);
  const listsOurs = isMade(resource) && plainListOf(resource, operations) === op;
  return role === 'list' && (op.reads || op.selector) && (isUnderOurs || searchesOurs || listsOurs)
    ? undefined
    : beyondOurs(op);
}
