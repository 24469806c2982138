import { readMoves } from '../../contract/notation.js';
import type { Operation } from '../../contract/operations.js';
import { CALL_FIELDS } from '../../contract/schema.js';
import {
  type Call,
  CONTRACT_VERSION,
  type Contract,
  type ContractResource,
  nameOf,
  operationOf,
  ROLES,
  resourceFrom,
  unlessEmpty,
} from '../../contract/types.js';
import { digest } from '../../core/digest.js';
import type { Location } from '../../core/documents/problems.js';
import { compact, pick } from '../../core/json.js';
import { isExcluded } from '../../run/guard/permissions.js';
import type { Stated } from './confirm/key-owners.js';
import type { Model } from './model.js';
import { mayTry } from './permissions.js';

/** Every call of the user's contract, with where it stands there. */
export function statedIn({ resources = {}, calls = [] }: Contract = {}): (Stated & { path: Location })[] {
  const own = Object.entries(resources).flatMap(([name, written]) => {
    const resource = resourceFrom(name, written);
    return ROLES.flatMap((role) =>
      resource[role].map((call, i) => ({ call, resource: name, role, path: ['resources', name, role, i] })),
    );
  });
  return [...own, ...calls.map((call, i) => ({ call, path: ['calls', i] }))];
}

const isSameCall = (a: Call, b: Call) => nameOf(a) === nameOf(b) && (a.query === undefined) === (b.query === undefined);

/** The lists that were drafted for a tool's parameters, and so are drafted again when it has changed. */
const DRAFTED = ['sets', 'shows', 'filters'] as const;

const definitionOf = ({ tool }: Operation) => digest([tool.inputSchema ?? null, tool.outputSchema ?? null]).slice(0, 6);

export const hasChanged = ({ seen }: Call, op: Operation) => seen !== undefined && seen !== definitionOf(op);

/** Puts the user's word over what calls have shown. */
export function overlay(model: Model, contract: Contract | undefined): void {
  for (const { call, resource: name, role } of statedIn(contract)) {
    if (!model.operations.has(operationOf(call))) continue;
    const resource = model.resources.get(name ?? '');
    const op = model.op(call);
    const calls = name === undefined ? model.calls : resource && role ? resource[role] : undefined;
    const learnt = calls?.find((each) => isSameCall(each, call));
    const own = structuredClone(call);
    for (const list of hasChanged(call, op) ? DRAFTED : []) delete own[list];
    const promises = (learnt?.promises ?? call.promises) && { promises: { ...learnt?.promises, ...call.promises } };
    if (learnt) Object.assign(learnt, own, promises);
    else if (resource && role && role !== 'create' && mayTry(op, model.permissions)) model.keep(own, resource, role);
  }
  // Actions are found in another order once a contract says what comes first, and that must not show as a change.
  const order = new Map([...model.operations.keys()].map((name, i) => [name, i]));
  const rank = (call: Call) => order.get(operationOf(call)) ?? 0;
  for (const { actions } of model.resources.values()) actions.sort((a, b) => rank(a) - rank(b));
  for (const [name, written] of Object.entries(contract?.resources ?? {})) {
    const resource = model.resources.get(name);
    if (!resource) continue;
    const isOwn = (entry: string) => (entry === 'states' ? written.states : written.always);
    const guessed = [...(written.guessed ?? []), ...(resource.guessed ?? []).filter((entry) => !isOwn(entry))];
    const states = written.states && {
      start: resource.states?.start ?? readMoves(written.states)[0]?.from ?? '',
      field: resource.states?.field ?? 'status',
      ...written.states,
    };
    Object.assign(resource, compact({ ...pick(written, ['key', 'volatile', 'always', 'quotes']), states }), {
      guessed: unlessEmpty(guessed),
    });
  }
  const reset = contract?.reset && model.operations.get(operationOf(contract.reset));
  if (reset && !isExcluded(reset.tool.name, model.permissions)) model.reset = contract?.reset;
}

/** The contract of a model. What the user wrote of tools that could not be tried stays as it is. */
export function contractOf(model: Model, server: string, stated: Contract = {}): Contract {
  const isFilled = (value: unknown) =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);
  const written = (call: Call): Call => {
    const fields = CALL_FIELDS.flatMap((key) =>
      key !== 'seen' && (isFilled(call[key]) || (key === 'shows' && call.shows)) ? [[key, call[key]]] : [],
    );
    const isDrafted = DRAFTED.some((key) => call[key]?.length);
    return { ...Object.fromEntries(fields), ...(isDrafted && { seen: definitionOf(model.op(call)) }) };
  };
  const resources = [...model.resources.values()].map(
    ({ name, key, volatile, states, always, guessed, quotes, ...roles }) => {
      const calls = ROLES.flatMap((role) =>
        roles[role].length === 0
          ? []
          : [[role, roles[role].length === 1 ? written(roles[role][0] as Call) : roles[role].map(written)]],
      );
      return [name, compact({ key, ...Object.fromEntries(calls), volatile, states, always, guessed, quotes })];
    },
  );
  const isThere = ({ create = [] }: ContractResource) =>
    [create].flat().length === 0 || [create].flat().some((call) => model.operations.has(operationOf(call)));
  const all = {
    ...Object.fromEntries(Object.entries(stated.resources ?? {}).filter(([, resource]) => isThere(resource))),
    ...Object.fromEntries(resources),
  };
  const untried = (stated.calls ?? []).filter(
    (call) => model.operations.has(operationOf(call)) && !model.named(nameOf(call)),
  );
  const calls = [...model.looseCalls.map(written), ...untried];
  const contract = {
    contract: CONTRACT_VERSION,
    server,
    ...pick(stated, ['tools', 'switches', 'reset']),
    resources: unlessEmpty(all),
    calls: unlessEmpty(calls),
  };
  return JSON.parse(JSON.stringify(contract));
}
