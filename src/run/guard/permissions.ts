import type { Contract } from '../../contract/types.js';
import { toolsThat } from '../../contract/types.js';
import { escapeRegExp } from '../../core/text.js';
import { bareToolName } from '../../mcp/tools.js';
import type { Tool } from '../../mcp/types.js';

/** What the user lets us call. Nothing else permits a call, but for a tool's own `readOnlyHint`. */
export interface Permissions {
  allowWrites?: boolean;
  disposable?: boolean;
  include?: readonly string[];
  exclude?: readonly string[];
  reads?: readonly string[];
  switches?: readonly string[];
  /** The tool that empties the server. */
  reset?: string;
}

/** Permissions with those of a contract added. What is never to be called is excluded. */
export function withContract(given: Permissions, contract: Contract | undefined): Permissions {
  const { allowWrites, disposable, include, exclude = [], reads = [], switches = [] } = given;
  return {
    ...{ allowWrites, disposable, include },
    exclude: [...exclude, ...toolsThat('never', contract)],
    reads: [...new Set([...reads, ...toolsThat('reads', contract)])],
    switches: [...new Set([...switches, ...(contract?.switches ?? [])])],
  };
}

/** Whether a tool writes, by the word of its server or of the user. A name says nothing here. */
export function accessOf(tool: Tool, { reads }: Permissions): 'reads' | 'writes' | 'unknown' {
  const hint = tool.annotations?.readOnlyHint;
  if (hint === true || isAmong(tool.name, reads)) return 'reads';
  return hint === false ? 'writes' : 'unknown';
}

export function isAmong(tool: string, names: readonly string[] = []): boolean {
  return names.some((name) => name === tool || bareToolName(name) === tool);
}

export function isExcluded(tool: string, { exclude = [] }: Permissions): boolean {
  return exclude.some((pattern) => matchesPattern(pattern, tool));
}

export function matchesPattern(pattern: string, name: string): boolean {
  const source = bareToolName(pattern).split(/\*+/).map(escapeRegExp).join('.*');
  return pattern === name || new RegExp(`^${source}$`, 's').test(name);
}
