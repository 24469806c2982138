import type { Client, JSONRPCMessage, RequestMethod, Transport } from '@modelcontextprotocol/client';
import type { $ZodIssue } from 'zod/v4/core';
import { messageOf } from '../../core/errors.js';
import { field, type Json, type JsonObject } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { CLIENT_INFO, ONCE, sdkTypes } from './peer.js';

/** What a client holds against a message. `at` is a path into it, if the client gives one. */
export interface Objection {
  at: string;
  why: string;
}

export const FIRST_CLIENT = '@modelcontextprotocol/sdk 1';
export const SECOND_CLIENT = '@modelcontextprotocol/client 2';

const RESULT_SCHEMAS = {
  'tools/list': 'ListToolsResultSchema',
  'tools/call': 'CallToolResultSchema',
  'resources/list': 'ListResourcesResultSchema',
  'resources/templates/list': 'ListResourceTemplatesResultSchema',
  'resources/read': 'ReadResourceResultSchema',
  'prompts/list': 'ListPromptsResultSchema',
  'prompts/get': 'GetPromptResultSchema',
} as const;

export type CheckedMethod = keyof typeof RESULT_SCHEMAS & RequestMethod;
export const isChecked = (method: string): method is CheckedMethod => Object.hasOwn(RESULT_SCHEMAS, method);

/** What the first generation's client holds against a result. It speaks the revisions before 2026. */
export async function askFirstClient(method: CheckedMethod, result: JsonObject): Promise<Objection | undefined> {
  const schema = (await sdkTypes())[RESULT_SCHEMAS[method]];
  const [issue] = schema.safeParse(result, method === 'tools/call' ? undefined : ONCE).error?.issues ?? [];
  return issue && objectionIn(issue);
}

/** The same for a request or a notification of the server's. A method that MCP does not define may hold anything. */
export async function askAboutMessage(message: { method: string }): Promise<Objection | undefined> {
  const { ServerNotificationSchema, ServerRequestSchema } = await sdkTypes();
  const kinds = [...ServerNotificationSchema.options, ...ServerRequestSchema.options];
  const [issue] =
    kinds.find(({ shape }) => shape.method.value === message.method)?.safeParse(message, ONCE).error?.issues ?? [];
  return issue && objectionIn(issue);
}

/** Of a union's branches, the one that is meant has the right `type` and the fewest faults. */
function objectionIn(issue: $ZodIssue, above: PropertyKey[] = []): Objection {
  const path = [...above, ...issue.path];
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return { at: path.join('.'), why: issue.message };
  const meant = issue.errors.filter((branch) => branch.every((each) => each.path.join() !== 'type'));
  const [first] = meant.sort((a, b) => a.length - b.length)[0] ?? [];
  return first ? objectionIn(first, path) : { at: [...path, 'type'].join('.'), why: 'MCP has no such type' };
}

const seconds = new Map<boolean, Promise<Client>>();
const results = new Map<string, Json>();
let asked = 0;

/** The second generation does not export its schemas by revision, so the result is played to a real client. */
export async function askSecondClient(
  method: CheckedMethod,
  result: JsonObject,
  modern: boolean,
): Promise<Objection | undefined> {
  const connecting = seconds.get(modern) ?? secondClient(modern);
  seconds.set(modern, connecting);
  const name = String(asked++);
  results.set(name, result);
  try {
    await (await connecting).request({ method, params: { name } });
    return undefined;
  } catch (thrown) {
    const said = messageOf(thrown).replace(/^Invalid result for \S+ /, '');
    // It words some faults itself, and gives others as zod's issues.
    const issues = tryParseJson(said);
    if (Array.isArray(issues) && issues[0]) return objectionIn(issues[0] as unknown as $ZodIssue);
    const [, at = '', why = said] = /^([^\s:]+): (.*?)(?:(?:, |; |\n)[^\s:]+: |$)/s.exec(said) ?? [];
    return { at, why };
  } finally {
    results.delete(name);
  }
}

async function secondClient(modern: boolean): Promise<Client> {
  const { Client } = await import('@modelcontextprotocol/client');
  const revision = modern ? '2026-07-28' : '2025-11-25';
  const capabilities = { tools: {}, resources: {}, prompts: {} };
  const greeting = modern
    ? { resultType: 'complete', supportedVersions: [revision], capabilities, ttlMs: 0, cacheScope: 'private' }
    : { protocolVersion: revision, capabilities, serverInfo: CLIENT_INFO };
  const transport: Transport = {
    start: async () => undefined,
    close: async () => undefined,
    async send(message) {
      if (!('id' in message && 'method' in message)) return;
      const result = results.get(String(field(message.params, 'name'))) ?? greeting;
      queueMicrotask(() => transport.onmessage?.({ jsonrpc: '2.0', id: message.id, result } as JSONRPCMessage));
    },
  };
  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: modern ? { pin: revision } : 'legacy' } });
  await client.connect(transport);
  return client;
}
