import type { Json, JsonObject } from '../../core/json.js';
import { deepEqual, field, textsIn, typeOf } from '../../core/json.js';
import { formatPath } from '../../core/path.js';
import { shellWord } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import type { CallBinding } from '../../plan/bindings.js';
import { isWrite } from '../../plan/bindings.js';
import type { PlannedCall } from '../driver.js';
import type { Choice } from './arguments.js';
import { choicesIn, valuesAt } from './arguments.js';
import type { Permissions } from './permissions.js';
import { accessOf, isAmong, isExcluded } from './permissions.js';

/** What the rules need to know of a run. */
export interface Circumstances {
  permissions: Permissions;
  /** Whether a text carries this run's marker. */
  isMarked(text: string): boolean;
  /** Whether a value is, as far as is known, the key of a record of ours. */
  isOurs(resource: string | undefined, value: Json): boolean;
  /** Whether this name shows in a record of the resource as it reads back. */
  isField(resource: string | undefined, name: string): boolean;
}

/** A value of a call that names a record. */
export interface Naming {
  path: string;
  resource: string | undefined;
  value: Json;
  role: 'key' | 'refers' | 'chooses';
}

/** Whether a call goes out unchecked: the user or the server says that it reads, and no guess says otherwise. */
export function surelyReads(tool: Tool, binding: CallBinding | undefined, permissions: Permissions): boolean {
  return accessOf(tool, permissions) === 'reads' && !isWrite(binding);
}

/** Why a call that we chose may not be sent, whatever the server holds. Its keys have yet to be proved. */
export function objectionTo(
  call: PlannedCall,
  binding: CallBinding | undefined,
  known: Circumstances,
): string | undefined {
  const { tool, parameters } = call;
  const { permissions } = known;
  if (isExcluded(tool.name, permissions)) return 'the tool is excluded';
  if (permissions.disposable || surelyReads(tool, binding, permissions)) return undefined;
  const included = isAmong(tool.name, permissions.include);
  if (!included && !(permissions.allowWrites && binding)) {
    const flag = binding ? '--allow-writes' : `--disposable or --include ${shellWord(tool.name)}`;
    return `nothing says that the tool only reads, so it needs ${flag}`;
  }
  const flipped = switchIn(call, binding, known);
  if (flipped) return `"${flipped.path}" is a switch and no field of the record. The contract's switches can allow it`;

  const named = binding ? namingsIn(parameters, binding) : [];
  const odd = named.find(({ value }) => !isKey(value));
  if (odd && isWrite(binding)) return `"${odd.path}" is no plain key, so nobody can tell which records it names`;
  if (included || !binding || binding.does === 'list') return undefined;
  const isGiven = (path: string | undefined) => path !== undefined && binding.foreign?.includes(path) === true;
  const stray =
    isWrite(binding) && strayStepIn(call, known, (name) => isGiven(name) || named.some(({ path }) => path === name));
  if (stray) return `"${stray}" in its path may name somebody else's record`;
  if (binding.does === 'change' || binding.does === 'delete' || binding.does === 'read') {
    const namesOne = isGiven(binding.key) || named.some(({ role, value }) => role === 'key' && isKey(value));
    return namesOne ? undefined : 'the call names no record';
  }
  const isOwn =
    textsIn(parameters).some(known.isMarked) || named.some(({ resource, value }) => known.isOurs(resource, value));
  const onlyAdds = binding.does === 'create' && tool.annotations?.destructiveHint === false;
  return isOwn || onlyAdds ? undefined : "the call carries neither this run's marker nor the key of one of its records";
}

/** The values of a call that name records, but for those that may be somebody else's. */
export function namingsIn(parameters: JsonObject, binding: CallBinding): Naming[] {
  const { resource, key, chooses, refers = {}, foreign = [] } = binding;
  const at = (path: string | undefined, role: Naming['role'], of: string | undefined): Naming[] =>
    path === undefined || (foreign.includes(path) && role !== 'chooses')
      ? []
      : valuesAt(parameters, path).flatMap((value) =>
          // An optional reference is cleared with null.
          value === null && role === 'refers' ? [] : { path, role, resource: of, value },
        );
  return [
    ...at(key, 'key', resource),
    ...Object.entries(refers).flatMap(([path, other]) => at(path, 'refers', other)),
    ...at(chooses, 'chooses', resource),
  ];
}

/** Whatever an API's path takes names a record, unless it is one of a few options. */
function strayStepIn(call: PlannedCall, known: Circumstances, isProved: (path: string) => boolean): string | undefined {
  const options = choicesIn(call).map(({ name }) => name);
  const isFree = (name: string) =>
    options.includes(name) || textsIn(field(call.parameters, name) ?? null).some(known.isMarked);
  return Object.entries(call.tool.http?.places ?? {}).find(
    ([name, place]) => place === 'path' && !isProved(formatPath('', [name])) && !isFree(name),
  )?.[0];
}

/** A query object, an empty text or a path that climbs out of its folder could name anything. */
function isKey(value: Json): boolean {
  return (
    typeOf(value) === 'number' || (typeof value === 'string' && value !== '' && !/(^|[\\/])\.\.([\\/]|$)/.test(value))
  );
}

function switchIn(call: PlannedCall, binding: CallBinding | undefined, known: Circumstances): Choice | undefined {
  const { when = {}, fixed = {}, foreign = [], resource, chooses } = binding ?? {};
  return choicesIn(call).find(({ path, name, value, required }) => {
    if (Object.hasOwn(when, path) || foreign.includes(path) || path === chooses) return false;
    if (known.isField(resource, name) || known.permissions.switches?.includes(`${call.tool.name}.${name}`))
      return false;
    return Object.hasOwn(fixed, path) ? !deepEqual(fixed[path], value) : !required;
  });
}
