import { COMBINATORS, PROPERTY_KEY } from '../../claude/tool-rules.js';
import { entriesOf } from '../../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { withCommas } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import { KEYWORDS } from '../../schema/keywords.js';

/** The clients whose limits are known, by the names that a gate uses. */
export const CLIENTS = {
  'claude-api': "Claude's API",
  'claude-code': 'Claude Code',
  vscode: 'VS Code',
  cursor: 'Cursor',
  gemini: "Gemini's API",
  openai: "OpenAI's API",
} as const;

/** A client whose limits are known. */
export type ClientName = keyof typeof CLIENTS;

/** A tool, with its server's name and the size of its largest reply. */
export interface Specimen extends Tool {
  server: string;
  replyTokens: number;
}

interface Limit {
  what: string;
  /** Whether a tool is over it. Text says by how much. */
  isBroken(tool: Specimen): boolean | string;
  /** What each client does then, and where that is said, as a path on GitHub. */
  clients: Partial<Record<ClientName, [effect: string, source: string]>>;
}

export const MOST_REPLY_TOKENS = 25_000;

const REQUEST = 'refuses the whole request';
const VSCODE = 'microsoft/vscode-copilot-chat/blob/1700547f76f4/src/extension/tools/common/toolSchemaNormalizer.ts';

export const LIMITS: Limit[] = [
  {
    what: 'An array with no "items"',
    isBroken: (tool) => partsOf(tool.inputSchema).some(({ type, items }) => type === 'array' && items === undefined),
    clients: {
      vscode: ['refuses the tool', VSCODE],
      gemini: [REQUEST, 'TokenRhythm/opensquilla/issues/1263'],
      openai: [REQUEST, 'spacelift-io/spacectl/issues/402'],
    },
  },
  {
    what: 'A tuple written as a list in "items"',
    isBroken: (tool) => partsOf(tool.inputSchema).some(({ items }) => Array.isArray(items)),
    clients: {
      'claude-api': [REQUEST, 'hyperdxio/hyperdx/pull/2925'],
      gemini: [REQUEST, 'oomkapwn/enquire-mcp/issues/360'],
    },
  },
  {
    what: 'A property whose schema is true or false',
    isBroken: (tool) =>
      partsOf(tool.inputSchema).some((part) => propertiesOf(part).some(([, own]) => typeof own === 'boolean')),
    clients: {
      'claude-code': ['drops every tool of the server', 'anthropics/claude-code/issues/92900'],
      gemini: ['cannot be sent the schema', 'docker/docker-agent/pull/3634'],
    },
  },
  {
    what: 'oneOf, anyOf or allOf at the top of an inputSchema',
    isBroken: (tool) => COMBINATORS.some((keyword) => field(tool.inputSchema, keyword) !== undefined),
    clients: {
      'claude-api': [REQUEST, 'modelcontextprotocol/python-sdk/issues/494'],
      'claude-code': [REQUEST, 'anthropics/claude-code/issues/44788'],
      vscode: ['drops the keyword', VSCODE],
    },
  },
  {
    what: 'An enum with an empty text',
    isBroken: (tool) => partsOf(tool.inputSchema).some((part) => Array.isArray(part.enum) && part.enum.includes('')),
    clients: { gemini: [REQUEST, 'google-gemini/gemini-cli/issues/3401'] },
  },
  {
    what: 'A parameter name that is not 1 to 64 letters, digits, _, . or -',
    isBroken: (tool) => propertiesOf(tool.inputSchema).some(([key]) => !PROPERTY_KEY.test(key)),
    clients: {
      'claude-api': [REQUEST, 'beautyfree/appstore-connect-mcp/issues/2'],
      'claude-code': [REQUEST, 'erikmaday/unusual-whales-mcp/pull/57'],
    },
  },
  {
    what: 'A tool name that is not 1 to 128 letters, digits, _ or -',
    isBroken: ({ name }) => !/^[\w-]{1,128}$/.test(name),
    clients: { 'claude-api': [REQUEST, 'github/copilot-cli/issues/2581'] },
  },
  {
    what: 'A tool name that is not 1 to 64 letters, digits, _ or -',
    isBroken: ({ name }) => !/^[\w-]{1,64}$/.test(name),
    clients: { openai: [REQUEST, 'openai/openai-node/blob/05245b4f26fd/src/resources/shared.ts'] },
  },
  {
    what: "A tool name that has 60 characters or more with the server's name",
    isBroken: ({ name, server }) => name.length + server.length >= 60,
    clients: { cursor: ['leaves the tool out', 'ComposioHQ/composio/issues/2788'] },
  },
  {
    what: 'A description of more than 2,048 characters',
    isBroken: ({ description = '' }) => description.length > 2048,
    clients: { 'claude-code': ['cuts it there', 'anthropics/claude-code/issues/87650'] },
  },
  {
    what: 'A reply of more than 25,000 tokens',
    isBroken: ({ replyTokens }) => replyTokens > MOST_REPLY_TOKENS && `about ${withCommas(replyTokens)} tokens`,
    clients: { 'claude-code': ['by default shows the model only a preview', 'anthropics/claude-code/issues/45766'] },
  },
];

const propertiesOf = (schema: Json | undefined) => entriesOf(field(schema, 'properties'));

/** A schema and every schema in it, as they are written. A default or an example is data, and is not looked into. */
function partsOf(schema: Json | undefined): JsonObject[] {
  if (Array.isArray(schema)) return schema.flatMap(partsOf);
  if (!isObject(schema)) return [];
  const inner = Object.entries(schema).flatMap(([keyword, value]) => {
    const holds = keyword === '$defs' || keyword === 'definitions' ? 'map' : KEYWORDS.get(keyword)?.holds;
    return holds ? partsOf(holds === 'map' && isObject(value) ? Object.values(value) : value) : [];
  });
  return [schema, ...inner];
}
