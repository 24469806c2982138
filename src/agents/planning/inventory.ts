import { digest } from '../../core/digest.js';
import { compact } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { oneLine } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import type { InventoryEntry, Phase, UntestedTool } from '../../plan/types.js';
import { inputOf } from '../../run/guard/arguments.js';
import type { Knowledge } from './knowledge.js';
import type { Refusal } from './model/permissions.js';
import { isLookAlike, unconfirmed } from './model/permissions.js';
import type { Operation } from './model/types.js';

export function inventoryEntry(tool: Tool, category: string): InventoryEntry {
  const { properties, required } = inputOf(tool);
  return compact({
    name: tool.name,
    category,
    description: tool.description === undefined ? undefined : oneLine(tool.description, 160),
    parameters: { required, optional: [...properties.keys()].filter((name) => !required.includes(name)) },
    digest: digest(tool),
  });
}

/** The tools with no test. One that could have been called and did not work is `blocked`. */
export function untestedTools(
  operations: readonly Operation[],
  phases: readonly Phase[],
  forbidden: ReadonlyMap<Operation, Refusal>,
  knowledge: Knowledge,
): UntestedTool[] {
  const tested = new Set(phases.filter(({ kind }) => kind !== 'cleanup').flatMap((phase) => phase.tools_tested ?? []));
  const canWrite = knowledge.operations.some((op) => !op.reads);
  return [...groupBy(operations, (op) => op.tool.name)].flatMap(([tool, ops]): UntestedTool[] => {
    if (tested.has(tool)) return [];
    for (const op of ops) {
      const standing = knowledge.standings.get(op);
      if (standing?.kind !== 'untested') continue;
      if (standing.withheld && isLookAlike(op, knowledge.permissions)) return [{ tool, ...unconfirmed(op) }];
      const makeable =
        !canWrite &&
        op.slots.some((slot) => slot.ref?.creators.some((creator) => forbidden.get(creator)?.fix === '--allow-writes'));
      const fix = makeable ? ['--allow-writes', standing.fix].filter(Boolean).join(', or ') : standing.fix;
      return [compact({ tool, reason: standing.reason, fix, blocked: true })];
    }
    return [{ tool, ...(forbidden.get(ops[0]) ?? { reason: 'no test could be written for it' }) }];
  });
}
