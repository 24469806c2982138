import { isPlace } from '../../../contract/draft/leads.js';
import { isUrlLike } from '../../../contract/draft/parameters.js';
import { concrete, soundsDrastic } from '../../../contract/draft/values.js';
import { placeholdersIn, readFilter, readSetter } from '../../../contract/notation.js';
import { type Operation, type Parameter, parameterOf } from '../../../contract/operations.js';
import { type Call, type Contract, operationOf, ROLES, type Role, resourceFrom } from '../../../contract/types.js';
import { compact, type Json, leavesOf } from '../../../core/json.js';
import { referencesIn } from '../../../core/template.js';
import { type Bindings, type CallBinding, isWrite } from '../../../plan/bindings.js';
import { isChoice } from '../../../schema/shape.js';
import { holdsRemoteAddress } from '../../../schema/values/addresses.js';
import { bindingsOf } from '../bindings.js';
import type { AnyStudy } from '../confirm/study.js';
import { listOf, type Model } from '../model.js';
import { isFree, isSwitch } from '../permissions.js';

// The guard takes a contract as the user's word, and the laws leave most parameters alone. A guest gets neither credit.

export const isRemote = (value: Json) => holdsRemoteAddress(concrete(value));

/** The bindings for a guest's calls: each parameter that may name a record is proved, also in a tool that has not worked yet. */
export function guestBindings(study: AnyStudy): Required<Bindings> {
  const { model } = study;
  const all = model.allCalls;
  const { calls = [], resources = {} } = bindingsOf(model, [...model.resources.values()], all);
  const strict = study.open.flatMap((op): CallBinding[] => {
    if (isFree(op, model.permissions)) return [];
    const when = op.action === undefined ? undefined : op.when;
    const isBlocked = model.standings.get(op.name)?.kind === 'blocked';
    const does = isBlocked && op.guess === 'create' ? 'create' : 'change';
    const refused = study.refused.get(op);
    const resource = refused && model.placeOf(refused)?.resource;
    const binding =
      calls.find((each) => each.tool === op.tool.name && JSON.stringify(each.when) === JSON.stringify(when)) ??
      compact<CallBinding>({
        tool: op.tool.name,
        when,
        does,
        key: refused?.key,
        resource: resource && listOf(resource),
      });
    if (!isWrite(binding)) return [binding];
    const fields = all
      .filter((call) => operationOf(call) === op.name)
      .flatMap((call) => [...model.settersOf(call).values()]);
    const loose = op.parameters.flatMap((parameter) => {
      const { label, sense } = parameter;
      if ([binding.key, binding.chooses].includes(label) || fields.includes(parameter)) return [];
      const owner = study.keys.ownerOf(op, parameter);
      return owner || sense === 'key' || isPlace(parameter) ? [[label, owner ? listOf(owner) : '']] : [];
    });
    return [loose.length > 0 ? { ...binding, refers: { ...Object.fromEntries(loose), ...binding.refers } } : binding];
  });
  return { calls: strict.toSorted((a, b) => Number(!a.when) - Number(!b.when)), resources };
}

/** The bindings and promises of a guest's contract, less all that would let more be called or set. `dropped` is told why. */
export function tamed(contract: Contract, model: Model, dropped: (why: string) => void): Contract {
  const tame = (call: Call, role?: Role): Call[] => {
    const op = model.operations.get(operationOf(call));
    if (!op) return [call];
    const reads = isFree(op, model.permissions);
    if ((role === 'read' || role === 'list') && !reads && op.sounds !== 'reads') {
      dropped(`${op.name} is no ${role}: nothing says that it only reads`);
      return [];
    }
    const values = Object.entries(call.with ?? {}).filter(([label, value]) => {
      const parameter = parameterOf(op, label);
      const isAllowed =
        parameter && !isSwitch(op, parameter, model.permissions) && mayHold(op, parameter, value, reads);
      if (!isAllowed) dropped(`the value of ${label} for ${op.name} is left out: only the user may set it so`);
      return isAllowed;
    });
    const hasSwitch = (list: string[] | undefined, read: (entry: string) => { parameter: string }) =>
      list?.some((entry) => isSwitch(op, parameterOf(op, read(entry).parameter), model.permissions));
    const own = {
      ...call,
      with: values.length > 0 ? Object.fromEntries(values) : undefined,
      takes: reads ? call.takes : undefined,
      sets: hasSwitch(call.sets, readSetter) ? undefined : call.sets,
      filters: hasSwitch(call.filters, readFilter) ? undefined : call.filters,
    };
    return [compact(own)];
  };
  const resources = Object.entries(contract.resources ?? {}).map(([name, written]) => {
    const resource = resourceFrom(name, written);
    const roles = ROLES.map((role) => [role, resource[role].flatMap((call) => tame(call, role))] as const);
    return [name, { ...written, ...Object.fromEntries(roles) }];
  });
  return { resources: Object.fromEntries(resources), calls: contract.calls?.flatMap((call) => tame(call)) };
}

/** Variables, addresses, paths and what a write aims at stay with the user and the rules. */
function mayHold(op: Operation, parameter: Parameter, value: Json, reads: boolean): boolean {
  const names = placeholdersIn(value);
  if (referencesIn(value).length > 0 || isRemote(value) || (names.includes('found') && !reads)) return false;
  if (reads || names.length > 0) return true;
  const isDrastic = isChoice(parameter.shape) && op.guess !== 'delete' && leavesOf(value).some(soundsDrastic);
  return !isDrastic && !isPlace(parameter) && !isUrlLike(parameter) && parameter.sense !== 'key';
}
