import { operationsOf } from '../../contract/draft/operations.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { isAnswer } from '../../mcp/outcome.js';
import { readReply } from '../../mcp/reply.js';
import type { RequestOptions, Tool } from '../../mcp/types.js';
import { BY_PLANNING } from '../../results/types.js';
import type { Guard } from '../../run/guard/guard.js';
import { isLicensed } from './permissions.js';

const TYPES = /^(string|number|integer|boolean|array|object)$/;
const WORDINGS = [
  /['"`](\w+)['"`] is (?:a )?required/gi,
  /(?:missing|required)(?: required)? (?:parameter|argument|field|property):? ['"`]?(\w+)/gi,
];

/**
 * A broken schema generator can publish a tool with no schema at all. Such a tool still names what it needs when it is
 * called with nothing, so the tools that may be called get the schema that their refusal implies.
 */
export async function withUndeclaredParameters(tools: Tool[], guard: Guard, options: RequestOptions): Promise<Tool[]> {
  const isBlank = ({ inputSchema }: Tool) =>
    Object.keys(isObject(inputSchema) ? inputSchema : {}).every((key) => key === '$schema');
  if (!tools.some(isBlank)) return tools;
  const operations = operationsOf(tools);
  const completed = new Map<Tool, Tool>();
  for (const op of operations) {
    if (
      !isBlank(op.tool) ||
      !isLicensed(op, guard.permissions) ||
      !(op.sounds === 'reads' || op.guess === 'create' || op.guess === 'put')
    )
      continue;
    const sent = await guard.send([{ tool: op.tool, parameters: {} }], { ...options, by: BY_PLANNING });
    const outcome = Array.isArray(sent) ? sent[0]?.outcome : undefined;
    const properties = requiredIn((outcome && isAnswer(outcome) && readReply(outcome).error?.message) || '');
    const required = Object.keys(properties);
    if (required.length > 0)
      completed.set(op.tool, { ...op.tool, inputSchema: { type: 'object', properties, required, 'x-inferred': true } });
  }
  return tools.map((tool) => completed.get(tool) ?? tool);
}

/** Whether a tool's schema is ours and no promise of the server's. */
export const isInferred = ({ inputSchema }: Tool) => field(inputSchema, 'x-inferred') === true;

function requiredIn(message: string): JsonObject {
  const issues = tryParseJson(message.slice(Math.max(0, message.indexOf('['))));
  const listed = (Array.isArray(issues) ? issues : []).flatMap((issue): [string, Json][] => {
    const [path, type] = [field(issue, 'path'), String(field(issue, 'expected'))];
    if (!Array.isArray(path) || path.length !== 1 || !TYPES.test(type)) return [];
    return [[String(path[0]), type === 'array' ? { type, items: { type: 'string' } } : { type }]];
  });
  const worded = WORDINGS.flatMap((wording) => [...message.slice(0, 2000).matchAll(wording)]).map(([, name]) => [
    name,
    { type: 'string' },
  ]);
  return Object.fromEntries(listed.length > 0 ? listed : worded);
}
