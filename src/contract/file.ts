import { checkerOf } from '../core/checkers.js';
import { asTyped, conform, schemaProblem } from '../core/conform.js';
import { readText } from '../core/files.js';
import type { Json } from '../core/json.js';
import { compact, field, isObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import type { Problem } from '../core/problems.js';
import { closest } from '../core/suggest.js';
import { CONTRACT_CHECK, CONTRACT_SCHEMA } from './schema.js';
import { noteSource, refuseAny } from './source.js';
import type { Contract } from './types.js';
import { ROLES, TOOL_RULES } from './types.js';

/**
 * Reads a contract from YAML or JSON.
 *
 * @throws UatError `INVALID_CONFIG`, with the line of each problem.
 */
export async function loadContract(file: string): Promise<Contract> {
  const { readDocument } = await import('../core/document.js');
  const document = readDocument(await readText(file, 'contract', limits.planBytes), file);
  const problems = [...document.problems];
  const contract = checked(document.value ?? {}, problems);
  noteSource(contract, document);
  // A rule that was ignored would let us call what the user meant to protect, so every doubt is an error.
  refuseAny(
    contract,
    asTyped(problems).map((problem) => ({ ...problem, message: problem.message.replace(', and is ignored', '') })),
  );
  return contract;
}

/** @throws UatError `INVALID_OPTION` */
export function checkContract(contract: Contract | undefined): void {
  const problems: Problem[] = [];
  if (contract !== undefined) checked(compact(contract) as Json, problems);
  if (problems.length === 0) return;
  throw invalidOption('contract', contract, `${problems[0]?.message ?? ''} Pass what loadContract() gives.`.trim());
}

/** A document in the form of a contract. What is wrong with it goes into `problems`. */
export function checked(document: Json, problems: Problem[]): Contract {
  const contract = conform(
    withRoles(byTool(document), (calls) => [calls].flat()),
    CONTRACT_SCHEMA,
    problems,
  );
  const check = checkerOf(CONTRACT_CHECK);
  if (!check(contract))
    problems.push(
      ...(check.errors ?? []).map((error) => schemaProblem(error, (path) => (path.length > 0 ? '' : 'The contract'))),
    );
  return withRoles(
    contract,
    (calls) => (Array.isArray(calls) && calls.length === 1 ? calls[0] : calls) ?? calls,
  ) as Contract;
}

/** A role has one call or a list of them, and a call that needs nothing more may be just its tool's name. */
function withRoles(document: Json, change: (calls: Json) => Json): Json {
  const resources = field(document, 'resources');
  if (!isObject(document) || !isObject(resources)) return document;
  const whole = (call: Json): Json =>
    Array.isArray(call) ? call.map(whole) : typeof call === 'string' ? { tool: call } : call;
  const changed = Object.entries(resources).map(([name, resource]) => {
    if (!isObject(resource)) return [name, resource];
    // A misspelt role is one error, and its calls cause no more.
    const isRole = (key: string) => ROLES.some((role) => role === key) || closest(key, ROLES);
    const own = Object.entries(resource).map(([key, calls]) => [
      key,
      calls && isRole(key) ? change(whole(calls)) : calls,
    ]);
    return [name, Object.fromEntries(own)];
  });
  return { ...document, resources: Object.fromEntries(changed) };
}

/** People also write `reads: [a, b]`. Where a tool has both rules, `never` wins. */
function byTool(document: Json): Json {
  const tools = field(document, 'tools');
  if (!isObject(document) || !isObject(tools)) return document;
  const rules = Object.entries(tools).flatMap(([key, value]): [string, Json][] =>
    Array.isArray(value) && TOOL_RULES.some((rule) => rule === key)
      ? value.map((tool) => [asText(tool), key])
      : [[key, value]],
  );
  return {
    ...document,
    tools: Object.fromEntries(rules.toSorted(([, a], [, b]) => Number(a === 'never') - Number(b === 'never'))),
  };
}
