import { CLAIMED } from '../../contract/draft/claims.js';
import { aboutRecord, amountsOf, readFilter, readMoves, readSetter, roomOf } from '../../contract/notation.js';
import { type Operation, parameterOf } from '../../contract/operations.js';
import { type Mistake, refuseAny, whereIn } from '../../contract/source.js';
import { type Call, type Contract, type ContractResource, nameOf, operationOf } from '../../contract/types.js';
import type { Location } from '../../core/documents/problems.js';
import { nodesOf } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { uniqueBy } from '../../core/lists.js';
import { didYouMean } from '../../core/suggest.js';
import { parseCriterion } from '../../criteria/parse.js';
import type { Warning } from '../../plan/types.js';
import { isAmong, matchesPattern } from '../../run/guard/permissions.js';
import type { AnyStudy } from './confirm/study.js';
import type { Model } from './model.js';
import { hasChanged, statedIn } from './stated.js';

// A misspelt name in a contract would cost its tests without a word, so it is refused at its line.

/** Those that no description makes are learnt by calls, or written by the user. */
const PROMISES = [...CLAIMED, 'counts_all', 'has_effect', 'honest', 'lists_all', 'readable', 'shares_parent'];
const MOST_OFFERED = 20;

/** A name, and where it stands. */
type Use = [name: string | undefined, ...path: Location];

/** The uses whose name is not among the `known`, or does not pass `isKnown`. */
function strays(
  uses: readonly Use[],
  under: Location,
  what: string,
  known: readonly string[],
  isKnown = (name: string): unknown => known.includes(name),
): Mistake[] {
  return uses.flatMap(([name, ...path]) => {
    if (name === undefined || isKnown(name)) return [];
    const choices = known.length > 0 && known.length <= MOST_OFFERED ? `Use one of: ${known.join(', ')}.` : '';
    const suggestion = didYouMean(name, known).trim() || choices || 'Mend it, or take it out.';
    return { message: `"${name}" is no ${what}.`, suggestion, path: [...under, ...path], atKey: path.at(-1) === name };
  });
}

const keysOf = (map: object | undefined, key: string) => Object.keys(map ?? {}).map((name): Use => [name, key, name]);
const itemsOf = (list: string[] | undefined, key: string) => (list ?? []).map((name, i): Use => [name, key, i]);

/** The names that the tool list can check, before any call. */
export function checkSpelling({ operations }: Model, contract: Contract = {}): void {
  const calls = callsIn(contract);
  const names = [...new Set([...operations.keys(), ...calls.map(({ call }) => nameOf(call))])];
  const isCall = (name: string) => names.includes(name) || names.includes(name.replace(/ (to .*|in full)$/, ''));
  const noCalls = (uses: Use[], under: Location) => strays(uses, under, 'call of this server', names, isCall);
  refuseAny(contract, [
    ...calls.flatMap(({ call, path }) => {
      const op = operations.get(operationOf(call));
      const froms = Object.entries(call.takes ?? {}).map(([label, { from }]): Use => [from, 'takes', label, 'from']);
      const others: Use[] = [
        ...itemsOf(call.after, 'after'),
        [call.id_from, 'id_from'],
        [call.undoes, 'undoes'],
        ...froms,
      ];
      return op ? [...inCall(call, op, path), ...noCalls(others, path)] : [];
    }),
    ...Object.entries(contract.resources ?? {}).flatMap(([name, resource]) => {
      const movers = new Set(readMoves(resource.states).map(({ call }) => call));
      const uses = keysOf(resource.states, 'states').filter(([call = '']) => movers.has(call));
      return [...noCalls(uses, ['resources', name]), ...inRules(resource, ['resources', name])];
    }),
  ]);
}

const callsIn = (contract: Contract): { call: Call; path: Location }[] => [
  ...statedIn(contract),
  ...(contract.reset ? [{ call: contract.reset, path: ['reset'] }] : []),
];

function inCall(call: Call, op: Operation, path: Location): Mistake[] {
  const { sets, filters } = hasChanged(call, op) ? ({} as Partial<Call>) : call;
  const labels: Use[] = [
    ...(['key', 'marker', 'query'] as const).map((key): Use => [call[key], key]),
    ...(['size', 'offset', 'page', 'cursor'] as const).map((key): Use => [call.paging?.[key], 'paging', key]),
    ...(['by', 'order'] as const).map((key): Use => [call.sort?.[key], 'sort', key]),
    ...[roomOf(call)?.of, roomOf(call)?.by].map((label): Use => [label, 'fills']),
    ...keysOf(call.with, 'with'),
    ...keysOf(call.takes, 'takes'),
    ...amountsOf(call).flatMap(({ by }, i) => by?.map((label): Use => [label, 'amounts', i]) ?? []),
    ...(sets ?? []).map((setter, i): Use => [readSetter(setter).parameter, 'sets', i]),
    ...(filters ?? []).map((filter, i): Use => [readFilter(filter).parameter, 'filters', i]),
  ];
  const parameters = op.parameters.map(({ label }) => label);
  const isPromise = (name: string) =>
    PROMISES.includes(name) ||
    /^(unique|searches|sorted by|keeps|barred by|refused when|refused without|leaves no|leaves out|clears) ./.test(
      name,
    );
  return [
    ...strays(labels, path, `parameter of ${op.name}`, parameters, (label) => parameterOf(op, label)),
    ...strays(keysOf(call.promises, 'promises'), path, 'promise', PROMISES, isPromise),
  ];
}

function inRules({ always = [], guessed }: ContractResource, path: Location): Mistake[] {
  const isRule = (rule: string) => parseCriterion(aboutRecord(rule, 'response'));
  // An entry that is left over from a rule does no harm, but a misspelt one would turn a question into a failure.
  const guessable = ['states', ...always];
  const isMeant = (entry: string) => guessable.includes(entry) || !didYouMean(entry, guessable);
  return [
    ...strays(itemsOf(always, 'always'), path, 'rule such as "total equals subtotal + tax"', [], isRule),
    ...strays(itemsOf(guessed, 'guessed'), path, 'rule of this resource', guessable, isMeant),
  ];
}

/** A misspelt `never` would let us call the very tool that the user meant to protect. */
export function checkForbidden(tools: readonly string[], contract: Contract = {}): void {
  const never = keysOf(contract.tools, 'tools').filter(([name = '']) => contract.tools?.[name] === 'never');
  const isMeant = (pattern: string) =>
    tools.some((tool) => matchesPattern(pattern, tool)) || !didYouMean(pattern, tools);
  refuseAny(contract, strays(never, [], 'tool of this server', tools, isMeant));
}

/** A warning for each tool or switch of the contract that the server lacks. It may have gone, so that is no error. */
export function staleNames({ operations }: Model, contract: Contract = {}): Warning[] {
  const ops = [...operations.values()];
  const tools = ops.map(({ tool }) => tool.name);
  const switches = ops.flatMap(({ tool, parameters }) => parameters.map(({ name }) => `${tool.name}.${name}`));
  const stale = (known: string[], [name = '', ...path]: Use, tool?: string): Warning[] => {
    if (known.includes(name)) return [];
    const fix = didYouMean(name, known).trim() || 'Take it out, if it has gone.';
    const message = `${whereIn(contract, path)}: The contract names ${name}, which the server does not have. ${fix}`;
    return [{ code: 'stale_contract', ...(tool && { tool }), message }];
  };
  return [
    ...uniqueBy(callsIn(contract), ({ call }) => operationOf(call)).flatMap(({ call, path }) =>
      stale([...operations.keys()], [operationOf(call), ...path, 'tool'], call.tool),
    ),
    ...keysOf(contract.tools, 'tools')
      .filter(([name = '']) => contract.tools?.[name] !== 'never' && !tools.some((tool) => isAmong(tool, [name])))
      .flatMap((use) => stale(tools, use, use[0])),
    ...itemsOf(contract.switches, 'switches').flatMap((use) => stale(switches, use)),
  ];
}

/** The names that only calls can check: those of resources, and of the fields in their rules. */
export function checkConfirmed({ model, prober }: AnyStudy, contract: Contract = {}): void {
  const mistakes = Object.entries(contract.resources ?? {}).flatMap(([name, written]) => {
    const resource = model.resources.get(name);
    if (!resource && !written.create && model.resources.size > 0)
      return strays([[name, name]], ['resources'], 'resource of this server, and has no create', [
        ...model.resources.keys(),
      ]);
    const view = resource && model.closeUpOf(resource);
    const sample = view?.at && tryParseJson(prober?.samples.get(operationOf(view)) ?? '');
    const fields = nodesOf(sample || null).map(({ path }) => String(path.at(-1)));
    const used = (written.always ?? []).flatMap((rule, i) =>
      [...aboutRecord(rule, '@').matchAll(/@\.(\w+)/g)].map(([, own]): Use => [own, 'always', i]),
    );
    const [state] = [written.states?.field].flat();
    if (state !== resource?.states?.field) used.push([state, 'states', 'field']);
    if (written.key !== resource?.key) used.push([written.key, 'key']);
    const isMeant = (own: string) => fields.includes(own) || !didYouMean(own, fields);
    return strays(used, ['resources', name], `field of ${name}`, fields, isMeant);
  });
  refuseAny(contract, mistakes);
}
