import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { formatPath } from '../core/path.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine } from '../core/text.js';
import { VERSION } from '../core/version.js';
import { failureOf, ToolError } from './errors.js';
import type { CallContext, ToolkitTool } from './tool.js';

/** A tool of a server whose calls all get `Shared`. */
export type AnyTool<Shared> = ToolkitTool<z.ZodObject, z.ZodObject, Shared & CallContext>;

/** The SDK's own `McpServer` words refusals in its way, and the specification has a form for them. */
export function serverFor<Shared extends object>(
  { name, instructions }: { name: string; instructions?: string },
  tools: readonly AnyTool<Shared>[],
  shared: Shared,
): Server {
  const server = new Server({ name, version: VERSION }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(definitionOf) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) {
      const hint = didYouMean(
        params.name,
        tools.map(({ name }) => name),
      );
      throw new McpError(ErrorCode.InvalidParams, `There is no tool "${oneLine(params.name)}". ${hint}`.trim());
    }
    const progressToken = params._meta?.progressToken;
    const progress = (done: number, total?: number, message?: string) => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: done, total, message };
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => undefined);
    };
    return call(tool, params.arguments ?? {}, shared, { signal, progress });
  });
  return server;
}

function definitionOf({ name, title, description, effects, input, output }: Omit<ToolkitTool, 'run'>): Tool {
  // With no `$schema`, clients that know only one dialect accept it.
  const schemaOf = (schema: z.ZodObject) =>
    ({ ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined }) as Tool['inputSchema'];
  return {
    name,
    title,
    description,
    inputSchema: schemaOf(input),
    outputSchema: schemaOf(output),
    annotations: effects,
  };
}

async function call<Shared>(
  tool: AnyTool<Shared>,
  given: unknown,
  shared: Shared,
  context: Omit<CallContext, 'show'>,
): Promise<CallToolResult> {
  const images: CallToolResult['content'] = [];
  const show = (png: Buffer) =>
    void images.push({ type: 'image', mimeType: 'image/png', data: png.toString('base64') });
  try {
    const input = tool.input.safeParse(given);
    if (!input.success) throw refusalOf(input.error, tool);
    const text = JSON.stringify(await tool.run(input.data, { ...shared, ...context, show }));
    return { content: [{ type: 'text', text }, ...images], structuredContent: JSON.parse(text) };
  } catch (thrown) {
    // A client checks `structuredContent` against the output schema even in an error, so this is text alone.
    return { isError: true, content: [{ type: 'text', text: JSON.stringify(failureOf(thrown)) }, ...images] };
  }
}

function refusalOf({ issues }: z.ZodError, { name, input }: Omit<ToolkitTool, 'run'>): ToolError {
  const known = Object.keys(input.shape);
  const faults = issues.slice(0, 10).map(({ path, message }) => {
    const where = formatPath('', path as (string | number)[]);
    return /received undefined$/.test(message) ? `${where} is required` : [where, message].filter(Boolean).join(': ');
  });
  const stray = issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : []))[0];
  const hint = stray === undefined ? '' : didYouMean(stray, known);
  return new ToolError(
    'INVALID_INPUT',
    `${faults.join('; ')}.`,
    `${hint}${name} takes ${known.join(', ') || 'nothing'}.`,
  );
}
