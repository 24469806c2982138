import { apiObjections } from '../../../claude/tool-rules.js';
import { field } from '../../../core/json.js';
import type { Tool } from '../../../mcp/types.js';
import type { Warning } from '../../../plan/types.js';
import { schemaDefect } from '../../../schema/validate.js';
import { plainlyWrites } from './operations.js';
import type { Operation } from './types.js';

/** What is wrong with the tools' definitions, before any is called. */
export function definitionWarnings(tools: readonly Tool[], operations: readonly Operation[]): Warning[] {
  const deleting = new Set(
    operations
      .filter((op) => op.role === 'delete' && !op.selector && !/soft|trash|archiv|restor/i.test(op.description))
      .map((op) => op.tool.name),
  );
  return tools.flatMap((tool) => {
    const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
    const findings: [code: string, message: string | false | undefined][] = [
      ...(['inputSchema', 'outputSchema'] as const).map((key): [string, string | undefined] => [
        'invalid_schema',
        schemaFault(tool, key),
      ]),
      ...apiObjections(tool)
        .filter((objection) => !objection.includes('type "object"'))
        .map((objection): [string, string] => [
          'refused_by_claude',
          `Claude's API would refuse this tool: ${objection}.`,
        ]),
      [
        'wrong_annotation',
        readOnlyHint === true &&
          plainlyWrites(tool) &&
          'The tool is marked readOnlyHint, but its name says that it writes.',
      ],
      [
        'wrong_annotation',
        readOnlyHint !== true &&
          destructiveHint === false &&
          deleting.has(tool.name) &&
          'The tool deletes, but is marked destructiveHint: false.',
      ],
    ];
    return findings.flatMap(([code, message]) => (message ? [{ code, message, tool: tool.name }] : []));
  });
}

function schemaFault(tool: Tool, key: 'inputSchema' | 'outputSchema'): string | undefined {
  const schema = tool[key];
  if (schema === undefined && key === 'outputSchema') return undefined;
  if (schema === undefined || field(schema, 'type') !== 'object') {
    return `The ${key} does not have type "object", as MCP requires. The SDK's client then refuses the whole tool list, and Claude's API the tool.`;
  }
  const defect = schemaDefect(schema);
  return defect && `The ${key} is not a valid JSON Schema: ${defect}`;
}
