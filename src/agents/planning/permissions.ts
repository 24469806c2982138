import { defaultsToUrl } from '../../contract/draft/hazards.js';
import { soundsDrastic } from '../../contract/draft/values.js';
import type { Operation, Parameter } from '../../contract/operations.js';
import { ACCEPT_READS } from '../../contract/types.js';
import { groupBy } from '../../core/lists.js';
import { shellWord } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import type { UntestedTool } from '../../plan/types.js';
import { accessOf, isAmong, isExcluded, type Permissions } from '../../run/guard/permissions.js';
import { isChoice } from '../../schema/shape.js';

export type Refusal = Omit<UntestedTool, 'tool'>;

/** Whether the guard lets any call of this operation through: it is declared to read, and its words do not deny that. */
export const isFree = (op: Operation, permissions: Permissions) =>
  op.sounds !== 'writes' && accessOf(op.tool, permissions) === 'reads';

/** Whether it is declared to read, or sounds so. That alone permits no call. */
export const seemsToRead = (op: Operation, permissions: Permissions) =>
  op.sounds === 'reads' || isFree(op, permissions);

/** Whether an operation may be called with no record of ours in the call. */
export const isLicensed = (op: Operation, permissions: Permissions) =>
  !whyNever(op, permissions) &&
  (permissions.disposable || isAmong(op.tool.name, permissions.include) || isFree(op, permissions));

/** Whether it may be tried as part of the life of a record of ours. The guard has the last say on each call. */
export const mayTry = (op: Operation, permissions: Permissions) =>
  isLicensed(op, permissions) || (permissions.allowWrites === true && !whyNever(op, permissions));

/** Whether an optional boolean or enum may be set although it is no field. */
export const maySwitch = (op: Operation, { name }: Pick<Parameter, 'name'>, permissions: Permissions) =>
  Boolean(
    permissions.disposable || isFree(op, permissions) || permissions.switches?.includes(`${op.tool.name}.${name}`),
  );

/** Whether it is an optional boolean or enum that may not be set, unless it is a field. */
export const isSwitch = (op: Operation, parameter: Parameter | undefined, permissions: Permissions) =>
  parameter !== undefined && !parameter.required && isChoice(parameter.shape) && !maySwitch(op, parameter, permissions);

/** The tools that only the user's word keeps from being called as readers. */
export function lookAlikes(operations: readonly Operation[], permissions: Permissions): Tool[] {
  const isWaiting = (op: Operation) =>
    op.sounds === 'reads' &&
    accessOf(op.tool, permissions) === 'unknown' &&
    !isLicensed(op, permissions) &&
    !whyNever(op, permissions);
  return [...groupBy(operations, ({ tool }) => tool)].flatMap(([tool, own]) => (own.every(isWaiting) ? tool : []));
}

export const unaccepted = ({ name }: Tool): Refusal => ({
  reason: 'it looks like a reader, but has no readOnlyHint',
  fix: `${ACCEPT_READS} ${shellWord(name)}`,
});

export const beyondOurs = ({ tool }: Operation): Refusal => ({
  reason: 'it may change something that this run did not create',
  fix: `--include ${shellWord(tool.name)}, or --disposable`,
});

export const valueFlag = (op: Operation, { name }: Parameter) => `--value ${shellWord(`${op.tool.name}.${name}`)}=…`;

/** Why an operation is not even tried. Words only ever add to these. */
export function whyNever(op: Operation, permissions: Permissions): Refusal | undefined {
  const { name } = op.tool;
  if (isExcluded(name, permissions))
    return { reason: 'it was excluded', fix: 'remove it from --exclude or the contract' };
  const url = op.parameters.find(
    (parameter) => !parameter.required && parameter.given === undefined && defaultsToUrl(parameter),
  );
  if (op.isSwitched && !Object.keys(op.when).every((name) => maySwitch(op, { name }, permissions)))
    return beyondOurs(op);
  // Naming a tool is consent to call it, whatever it does, but not to an address that the server chose.
  if (isAmong(name, permissions.include))
    return url && { reason: `its ${url.name} defaults to a URL that you did not give`, fix: valueFlag(op, url) };
  if (op.hazard)
    return {
      reason: `it ${op.hazard}`,
      fix: [`--include ${shellWord(name)}`, ...(url ? [valueFlag(op, url)] : [])].join(' '),
    };
  if (permissions.disposable || isFree(op, permissions)) return undefined;
  if (op.guess === 'wipe') return { ...beyondOurs(op), reason: 'it deletes without taking ids' };
  const isDrastic = ({ required, given, item }: Parameter) =>
    required && given === undefined && item.enum?.every(soundsDrastic);
  return op.guess !== 'delete' && op.parameters.some(isDrastic) ? beyondOurs(op) : undefined;
}
