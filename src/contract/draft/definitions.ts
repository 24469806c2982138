import { field } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import type { Warning } from '../../plan/types.js';
import { schemaDefect } from '../../schema/validate.js';
import type { Operation } from '../operations.js';

/** What is wrong with the tools' definitions, before any is called. */
export function definitionWarnings(tools: readonly Tool[], operations: readonly Operation[]): Warning[] {
  const deleting = new Set(
    operations
      .filter(
        (op) => op.guess === 'delete' && !op.action && !/soft|trash|archiv|restor/i.test(op.tool.description ?? ''),
      )
      .map((op) => op.tool.name),
  );
  const writing = new Set(operations.filter((op) => op.sounds === 'writes' && !op.action).map(({ tool }) => tool));
  return tools.flatMap((tool) => {
    const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
    const faults: [code: string, message: string | false | undefined][] = [
      ...(['inputSchema', 'outputSchema'] as const).map((key): [string, string | undefined] => [
        'invalid_schema',
        schemaFault(tool, key),
      ]),
      [
        'wrong_annotation',
        readOnlyHint === true &&
          writing.has(tool) &&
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
    return faults.flatMap(([code, message]) => (message ? [{ code, message, tool: tool.name }] : []));
  });
}

function schemaFault(tool: Tool, key: 'inputSchema' | 'outputSchema'): string | undefined {
  const schema = tool[key];
  if (schema === undefined && key === 'outputSchema') return undefined;
  // Whether an outputSchema must be an object depends on the revision, which the connection knows.
  if (schema === undefined || (key === 'inputSchema' && field(schema, 'type') !== 'object')) {
    return `The ${key} does not have type "object", as MCP requires. The SDK's client then refuses the whole tool list, and Claude's API the tool.`;
  }
  const defect = schemaDefect(schema);
  return defect && `The ${key} is not a valid JSON Schema: ${defect}`;
}

export const summaryOf = ({ description }: Tool) => (description === undefined ? undefined : oneLine(description, 160));
