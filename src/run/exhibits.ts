import type { ModelTool } from '../claude/model.js';
import { modelTool } from '../claude/tool-rules.js';
import type { Tool } from '../mcp/types.js';
import { schemaDefect } from '../schema/validate.js';

/** A server's tool as Claude is offered it. A schema that is no JSON Schema would make the API refuse the request. */
export function offer({ name, description, inputSchema }: Tool): ModelTool {
  const usable = inputSchema !== undefined && !schemaDefect(inputSchema);
  return modelTool({ name, description, inputSchema: usable ? inputSchema : {} });
}
