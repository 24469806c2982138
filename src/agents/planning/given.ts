import type { Operation } from '../../contract/operations.js';
import { UatError } from '../../core/errors.js';
import type { Json } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { didYouMean } from '../../core/suggest.js';
import type { Tool } from '../../mcp/types.js';
import type { Warning } from '../../plan/types.js';
import type { Permissions } from '../../run/guard/permissions.js';
import { matchesPattern } from '../../run/guard/permissions.js';

/** Puts the user's values into the parameters that they name: `PARAMETER`, or `TOOL.PARAMETER`, which wins. `others` are the keys of prompts and templates. */
export function applyValues(
  operations: readonly Operation[],
  values: Record<string, Json>,
  others: readonly string[] = [],
): void {
  const known = new Set(others);
  const unused = new Set(Object.keys(values).filter((key) => !known.has(key)));
  for (const op of operations) {
    for (const parameter of op.parameters) {
      const names = [parameter.label, parameter.label.replaceAll('[*]', '[0]'), parameter.name];
      const keys = [...names.map((name) => `${op.tool.name}.${name}`), ...names];
      for (const key of keys) {
        known.add(key);
        unused.delete(key);
      }
      const value = keys
        .map((key) => (Object.hasOwn(values, key) ? values[key] : undefined))
        .find((each) => each !== undefined);
      // `--value zip=12345` means text where the schema asks for text.
      parameter.given = value !== undefined && parameter.shape.type === 'string' ? asText(value) : value;
    }
  }
  const [stray] = unused;
  if (stray === undefined) return;
  throw new UatError('INVALID_OPTION', `A value is given for "${stray}", but no tool has such a parameter.`, {
    suggestion: `${didYouMean(stray, known)}Name a parameter, or TOOL.PARAMETER.`,
  });
}

/** A misspelt exclusion would let the planner call the very tool that the user meant to protect. */
export function checkToolNames(
  tools: readonly Tool[],
  { include = [], exclude = [] }: Permissions,
  others: readonly string[] = [],
): Warning[] {
  const names = [...tools.map((tool) => tool.name), ...others];
  const unmatched = (patterns: readonly string[]) =>
    patterns.filter((pattern) => !names.some((name) => matchesPattern(pattern, name)));
  const fatal = [
    ...include.filter((name) => name.includes('*')),
    ...unmatched(include),
    ...unmatched(exclude).filter((name) => didYouMean(name, names)),
  ];
  if (fatal[0] === undefined)
    return unmatched(exclude).map((name) => ({
      code: 'unknown_tool',
      message: `"${name}" is excluded, but the server has no such tool.`,
    }));
  throw new UatError('INVALID_OPTION', `The server has no tool "${fatal[0]}".`, {
    suggestion: `${didYouMean(fatal[0], names)}Give the tool's whole name.`,
  });
}
