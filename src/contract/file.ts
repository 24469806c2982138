import { existsSync } from 'node:fs';
import { checkerOf } from '../core/checkers.js';
import { asTyped, conform, schemaProblem } from '../core/conform.js';
import { UatError } from '../core/errors.js';
import { readText, writeAtomically } from '../core/files.js';
import type { Json, JsonObject } from '../core/json.js';
import { compact, field, isObject } from '../core/json.js';
import { asText, stringifyJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import type { Problem } from '../core/problems.js';
import { formatProblem } from '../core/problems.js';
import { unsealed } from '../core/seal.js';
import { CONTRACT_CHECK, CONTRACT_SCHEMA } from './schema.js';
import type { Contract, ToolRule } from './types.js';
import { CONTRACT_VERSION, ROLES, TOOL_RULES } from './types.js';

const HEADER =
  '# How this server is called, and what it promises. Correct what is wrong, and pass this file with --contract.';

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
  if (problems.length === 0) return contract;
  // A rule that was ignored would let us call what the user meant to protect, so every doubt is an error.
  const shown = asTyped(problems).map((problem) =>
    formatProblem({
      ...document.place(problem),
      severity: 'error',
      message: problem.message.replace(', and is ignored', ''),
    }),
  );
  throw new UatError('INVALID_CONFIG', shown.join('\n\n'), { suggestion: `Mend ${file}.` });
}

/** @throws UatError `INVALID_OPTION` */
export function checkContract(contract: Contract | undefined): void {
  const problems: Problem[] = [];
  if (contract !== undefined) checked(compact(contract) as Json, problems);
  if (problems.length === 0) return;
  throw invalidOption('contract', contract, `${problems[0]?.message ?? ''} Pass what loadContract() gives.`.trim());
}

/** Gives tools a rule in a contract's file, which is made if need be. Its other lines and its comments stay. */
export async function saveRules(file: string, server: string, tools: readonly string[], rule: ToolRule): Promise<void> {
  const rules = Object.fromEntries(tools.map((tool) => [tool, rule]));
  await rewrite(file, (before) => ({
    server,
    ...before,
    tools: { ...(isObject(before.tools) && before.tools), ...rules },
  }));
}

/** Writes a contract, as the event `plan:contract` gives it. If the file is there, its comments and its layout stay. */
export function saveContract(contract: Contract, file: string): Promise<void> {
  return rewrite(file, () => contract as JsonObject);
}

/** A contract as YAML, with the comments of the file that it was drafted from. */
export async function formatContract(contract: Contract, source?: string): Promise<string> {
  return edited(source?.endsWith('.json') ? '' : unsealed(await textOf(source)), () => contract as JsonObject, false);
}

const textOf = async (file = '') => (existsSync(file) ? readText(file, 'contract', limits.planBytes) : '');

async function rewrite(file: string, change: (before: JsonObject) => JsonObject): Promise<void> {
  await writeAtomically(file, await edited(unsealed(await textOf(file)), change, file.endsWith('.json')));
}

async function edited(old: string, change: (before: JsonObject) => JsonObject, isJson: boolean): Promise<string> {
  const [{ readDocument }, { editDocument }] = await Promise.all([
    import('../core/document.js'),
    import('../core/document-edit.js'),
  ]);
  const text = isObject(readDocument(old).value) ? old : `${old.trimEnd() || HEADER}\ncontract: ${CONTRACT_VERSION}\n`;
  const before = readDocument(text).value as JsonObject;
  const after = change(before);
  return isJson ? `${stringifyJson(after, 2)}\n` : editDocument(text, before, after, true);
}

function checked(document: Json, problems: Problem[]): Contract {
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
    const roles = ROLES.flatMap((role) =>
      field(resource, role) ? [[role, change(whole(field(resource, role) ?? null))]] : [],
    );
    return [name, isObject(resource) ? { ...resource, ...Object.fromEntries(roles) } : resource];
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
