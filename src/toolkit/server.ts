import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Model } from '../claude/model.js';
import { checkWholeNumber } from '../core/options.js';
import { formatPath } from '../core/path.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine } from '../core/text.js';
import { VERSION } from '../core/version.js';
import { Browsers } from './browser/browsers.js';
import { failureOf, ToolError } from './errors.js';
import { Root } from './root.js';
import type { ToolContext, ToolkitTool, Workbench } from './tool.js';
import { TOOLS } from './tools.js';

/** How a toolkit works. */
export interface ToolkitOptions {
  /** Files are read and written only under this folder. The default is the current one. */
  root?: string;
  /** With a model, Claude improves some answers. Every tool works without one. */
  model?: Model;
  /** The Chromium, Chrome or Edge to use. By default it is looked for on PATH, then among Playwright's own. */
  browserPath?: string;
  /** How long an unused browser stays open. The default is five minutes, and six times that for a recording. */
  idleMs?: number;
  /** Values for the variables of recordings, such as `PASSWORD`. */
  variables?: Record<string, string>;
}

/** An MCP server that is not connected yet. */
export interface Toolkit {
  /** Serves one client. When its transport closes, so does the toolkit. */
  connect(transport: Transport): Promise<void>;
  /** Saves open recordings, and closes every browser. */
  close(): Promise<void>;
}

/** Makes the toolkit: MCP tools for testing web apps. It starts no browser until a tool needs one. */
export function createToolkit(options: ToolkitOptions = {}): Toolkit {
  const { model, browserPath, idleMs = 300_000, variables = {} } = options;
  checkWholeNumber('idleMs', idleMs, 1);
  const root = new Root(options.root ?? '.');
  const kept = new Map<unknown, { close(): Promise<void> }>();
  const bench: Workbench = {
    root,
    model,
    variables,
    browsers: new Browsers({ root, browserPath, idleMs }),
    keep(kind) {
      if (!kept.has(kind)) kept.set(kind, new kind(bench));
      return kept.get(kind) as InstanceType<typeof kind>;
    },
  };
  let closing: Promise<void> | undefined;
  const release = () => {
    closing ??= Promise.allSettled([...kept.values()].map((state) => state.close())).then(() => bench.browsers.close());
    return closing;
  };
  const server = serverFor(bench);
  server.onclose = () => void release();
  return { connect: (transport) => server.connect(transport), close: () => release().then(() => server.close()) };
}

/** The SDK's own `McpServer` words refusals in its way, and the specification has a form for them. */
function serverFor(bench: Workbench): Server {
  const server = new Server({ name: 'mcp-uat-toolkit', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map(definitionOf) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) {
      const hint = didYouMean(
        params.name,
        TOOLS.map(({ name }) => name),
      );
      throw new McpError(ErrorCode.InvalidParams, `There is no tool "${oneLine(params.name)}". ${hint}`.trim());
    }
    const progressToken = params._meta?.progressToken;
    const progress = (done: number, total: number) => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: done, total };
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => undefined);
    };
    return call(tool, params.arguments ?? {}, { ...bench, signal, progress });
  });
  return server;
}

function definitionOf({ name, title, description, effects, input, output }: ToolkitTool): Tool {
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

async function call(tool: ToolkitTool, given: unknown, context: Omit<ToolContext, 'show'>): Promise<CallToolResult> {
  const images: CallToolResult['content'] = [];
  const show = (png: Buffer) =>
    void images.push({ type: 'image', mimeType: 'image/png', data: png.toString('base64') });
  try {
    const input = tool.input.safeParse(given);
    if (!input.success) throw refusalOf(input.error, tool);
    const text = JSON.stringify(await tool.run(input.data, { ...context, show }));
    return { content: [{ type: 'text', text }, ...images], structuredContent: JSON.parse(text) };
  } catch (thrown) {
    // A client checks `structuredContent` against the output schema even in an error, so this is text alone.
    return { isError: true, content: [{ type: 'text', text: JSON.stringify(failureOf(thrown)) }, ...images] };
  }
}

function refusalOf({ issues }: z.ZodError, { name, input }: ToolkitTool): ToolError {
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
