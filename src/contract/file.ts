import { existsSync } from 'node:fs';
import { checkerOf } from '../core/checkers.js';
import { asTyped, conform, schemaProblem } from '../core/conform.js';
import { UatError } from '../core/errors.js';
import { readText, writeAtomically } from '../core/files.js';
import type { Json, JsonObject } from '../core/json.js';
import { compact, deepEqual, field, isObject } from '../core/json.js';
import { asText, stringifyJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import type { Problem } from '../core/problems.js';
import { formatProblem } from '../core/problems.js';
import { CONTRACT_CHECK, CONTRACT_SCHEMA } from './schema.js';
import type { Contract, ToolRule } from './types.js';
import { CONTRACT_VERSION, TOOL_RULES } from './types.js';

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
  if (
    contract === undefined ||
    (deepEqual(checked(contract as Json, problems) as Json, compact(contract) as Json) && problems.length === 0)
  )
    return;
  throw invalidOption('contract', contract, `${problems[0]?.message ?? ''} Pass what loadContract() gives.`.trim());
}

/** Gives tools a rule in a contract's file, which is made if need be. Its other lines and its comments stay. */
export async function saveRules(file: string, tools: readonly string[], rule: ToolRule): Promise<void> {
  const [{ readDocument }, { editDocument }] = await Promise.all([
    import('../core/document.js'),
    import('../core/document-edit.js'),
  ]);
  const old = existsSync(file) ? await readText(file, 'contract', limits.planBytes) : '';
  const text = isObject(readDocument(old).value)
    ? old
    : `${old.trimEnd()}${old.trim() && '\n'}contract: ${CONTRACT_VERSION}\n`;
  const before = readDocument(text).value as JsonObject;
  const rules = Object.fromEntries(tools.map((tool) => [tool, rule]));
  const after = { ...before, tools: { ...(isObject(before.tools) && before.tools), ...rules } };
  await writeAtomically(
    file,
    file.endsWith('.json') ? `${stringifyJson(after, 2)}\n` : editDocument(text, before, after),
  );
}

function checked(document: Json, problems: Problem[]): Contract {
  const contract = conform(byTool(document), CONTRACT_SCHEMA, problems);
  const check = checkerOf(CONTRACT_CHECK);
  if (!check(contract))
    problems.push(
      ...(check.errors ?? []).map((error) => schemaProblem(error, (path) => (path.length > 0 ? '' : 'The contract'))),
    );
  return contract as Contract;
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
