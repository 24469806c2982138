import { checkerOf } from '../core/checkers.js';
import { asTyped, conform, schemaProblem } from '../core/documents/conform.js';
import type { Problem } from '../core/documents/problems.js';
import { readText } from '../core/files.js';
import type { Json, JsonObject } from '../core/json.js';
import { compact, field, isObject, nodesOf } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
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
  const { readDocument } = await import('../core/documents/document.js');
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
  readAnswers(contract, problems);
  return withRoles(
    contract,
    (calls) => (Array.isArray(calls) && calls.length === 1 ? calls[0] : calls) ?? calls,
  ) as Contract;
}

/** Any words make a promise firm, so `no` must be read as false first. */
function readAnswers(contract: Json, problems: Problem[]): void {
  for (const { path, value: promises } of nodesOf(contract)) {
    if (path.at(-1) !== 'promises' || path.includes('with') || path.length < 3 || !isObject(promises)) continue;
    for (const [name, typed] of Object.entries(promises)) {
      promises[name] = conform(typed, { type: 'boolean' }, problems);
      if (typeof typed === 'boolean' || typeof typed === 'string') continue;
      const [message, suggestion] = [`"${name}" has no answer.`, 'Write true, false, or the words that promise it.'];
      problems.push({ severity: 'error', code: 'schema', message, suggestion, path: [...path, name] });
    }
  }
}

const mapValues = (map: JsonObject, change: (value: Json) => Json) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));

/** A role has one call or a list of them, as `states` has moves. A call that needs nothing more may be just its tool's name. */
function withRoles(document: Json, change: (calls: Json) => Json): Json {
  const resources = field(document, 'resources');
  if (!isObject(document) || !isObject(resources)) return document;
  const whole = (call: Json): Json =>
    Array.isArray(call) ? call.map(whole) : typeof call === 'string' ? { tool: call } : call;
  const changed = Object.entries(resources).map(([name, resource]) => {
    if (!isObject(resource)) return [name, resource];
    // A misspelt role is one error, and its calls cause no more.
    const isRole = (key: string) => ROLES.some((role) => role === key) || closest(key, ROLES);
    const own = Object.entries(resource).map(([key, value]) => {
      if (key === 'states' && isObject(value)) return [key, mapValues(value, change)];
      return [key, value && isRole(key) ? change(whole(value)) : value];
    });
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
