import { escapeRegExp, shellWord } from '../../../core/text.js';
import { bareToolName } from '../../../mcp/tools.js';
import type { UntestedTool } from '../../../plan/types.js';
import { defaultsToUrl, hazardOf } from './hazards.js';
import { isLooking, type Operation, type Resource, type Slot } from './types.js';

/** What the user lets the planner do. */
export interface Permissions {
  allowWrites?: boolean;
  include?: readonly string[];
  exclude?: readonly string[];
}

export type Refusal = Omit<UntestedTool, 'tool'>;

const WIPES = /^(clear|reset|purge|wipe|truncate|flush|prune|clean|drop|delete|remove|destroy|erase)$/;

/** The operations that the planner may not call, each with the reason and the flag that would allow it. */
export function forbiddenOperations(
  operations: readonly Operation[],
  permissions: Permissions,
): Map<Operation, Refusal> {
  const forbidden = new Map<Operation, Refusal>();
  const note = (op: Operation, refusal: Refusal | undefined) => refusal && forbidden.set(op, refusal);
  for (const op of operations) note(op, whyNever(op, permissions));
  const canOwn = (resource: Resource | undefined) =>
    resource?.creators.some((creator) => !forbidden.has(creator)) ?? false;
  for (const op of operations) {
    if (!forbidden.has(op) && !op.reads && !isIncluded(op, permissions)) note(op, whyNotOurs(op, canOwn));
  }
  return forbidden;
}

function isIncluded({ tool }: Operation, { include = [] }: Permissions): boolean {
  return include.some((name) => name === tool.name || bareToolName(name) === tool.name);
}

export function matchesPattern(pattern: string, name: string): boolean {
  const source = bareToolName(pattern).split(/\*+/).map(escapeRegExp).join('.*');
  return pattern === name || new RegExp(`^${source}$`, 's').test(name);
}

/** The flag that gives a slot a value. The thing that a write is about gets changed, which the user must know. */
export function valueFlag(op: Operation, slot: Slot): string {
  const flag = `--value ${shellWord(`${op.tool.name}.${slot.name}`)}=…`;
  if (slot !== op.target || isLooking(op)) return flag;
  return `${flag} (give a record that may be ${op.role === 'delete' ? 'deleted' : 'changed'})`;
}

function whyNever(op: Operation, permissions: Permissions): Refusal | undefined {
  const { name } = op.tool;
  if (permissions.exclude?.some((pattern) => matchesPattern(pattern, name))) {
    return { reason: 'it was excluded', fix: 'remove it from --exclude' };
  }
  const url = op.slots.find((slot) => !slot.required && slot.given === undefined && defaultsToUrl(slot));
  const value = url ? [`--value ${shellWord(`${name}.${url.name}`)}=…`] : [];
  // Naming a tool is consent to call it, whatever it does, but not to an address that the server chose.
  if (isIncluded(op, permissions))
    return url && { reason: `its ${url.name} defaults to a URL that you did not give`, fix: value[0] };
  const wipes = !op.reads && !op.target && (op.role === 'delete' || WIPES.test(op.verb));
  const hazard = hazardOf(op) ?? (wipes ? 'deletes without taking ids' : undefined);
  if (hazard) return { reason: `it ${hazard}`, fix: [`--include ${shellWord(name)}`, ...value].join(' ') };
  if (op.reads || permissions.allowWrites) return undefined;
  const reason = op.role === 'action' && !op.target ? 'nothing says that it only reads' : 'it writes';
  return { reason, fix: whyNotOurs(op, () => true) ? `--include ${shellWord(name)}` : '--allow-writes' };
}

/** A write may only create, or touch what this run created or the user named. */
function whyNotOurs(op: Operation, canOwn: (resource: Resource | undefined) => boolean): Refusal | undefined {
  const { role, target, tool } = op;
  const hints = tool.annotations ?? {};
  const namesNothing = !op.slots.some((slot) => slot.required || slot.names);
  if (role === 'create' ? !(namesNothing && hints.destructiveHint === true) : role === 'setup' || isLooking(op))
    return undefined;
  if (target) {
    if (canOwn(target.ref) || target.given !== undefined) return undefined;
    const reason = `it changes an existing ${target.ref?.name}, and no tool that may be called creates one`;
    return { reason, fix: valueFlag(op, target) };
  }
  const additive = hints.destructiveHint === false && hints.openWorldHint === false && role === 'action';
  if (additive && !/^(toggle|enable|disable|switch|set|stop|close|apply)$/.test(op.verb)) return undefined;
  return { reason: 'it may change something that this run did not create', fix: `--include ${shellWord(tool.name)}` };
}
