import { textAt } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { tryParseShallow } from '../core/json-text.js';
import { blockDefect, malformed } from './outcome.js';
import type { Outcome } from './types.js';

export const READ_RESOURCE = 'resources/read';
export const GET_PROMPT = 'prompts/get';

/** The lists of the protocol: where a page has its entries, and what identifies one. */
export const LISTS = {
  tools: { method: 'tools/list', key: 'tools', idKey: 'name' },
  resources: { method: 'resources/list', key: 'resources', idKey: 'uri' },
  templates: { method: 'resources/templates/list', key: 'resourceTemplates', idKey: 'uriTemplate' },
  prompts: { method: 'prompts/list', key: 'prompts', idKey: 'name' },
} as const;

/** The requests that a test can make in place of a tool call. They all only read. */
export const REQUESTS: readonly string[] = [
  ...Object.values(LISTS).map(({ method }) => method),
  READ_RESOURCE,
  GET_PROMPT,
];

/** A request's outcome in the form of a tool's: the result is its `response`, and what it carries is its content. */
export function asToolResult(method: string, outcome: Outcome): Outcome {
  if (outcome.kind !== 'result') return outcome;
  const { result } = outcome;
  const form = CARRIERS.get(method);
  if (!form) return { ...outcome, result: { structuredContent: result } };
  const items = result[form.key];
  if (!Array.isArray(items)) return malformed(`it has no "${form.key}" list`, outcome);
  for (const [index, item] of items.entries()) {
    const defect = form.defect(item);
    if (defect) return malformed(`${form.key}[${index}] ${defect}`, outcome);
  }
  const blocks = items.filter(isObject).map(form.block);
  const hasText = blocks.some((block) => block.type === 'text' || field(block.resource, 'text') !== undefined);
  const json = method === READ_RESOURCE && blocks.length === 1 ? tryParseShallow(textAt(blocks[0], 'text')) : undefined;
  const structuredContent = json === undefined ? result : { ...result, json };
  return { ...outcome, result: { structuredContent, content: hasText ? blocks : [...blocks, NO_TEXT] } };
}

/** `text/plain` for `Text/Plain; charset=utf-8`. */
export const mediaType = (mimeType: string) => mimeType.replace(/;.*/s, '').trim().toLowerCase();
export const isJsonType = (mimeType: string) => /[/+]json$/.test(mediaType(mimeType));

/** Without it, `Output` would fall back on the whole result, and match its URI or its keys. */
const NO_TEXT = { type: 'resource', resource: { text: '' } };

interface Carrier {
  key: string;
  defect(item: Json): string | undefined;
  block(item: JsonObject): JsonObject;
}

const CARRIERS = new Map<string, Carrier>([
  [READ_RESOURCE, { key: 'contents', defect: contentsDefect, block: contentsBlock }],
  [GET_PROMPT, { key: 'messages', defect: messageDefect, block: ({ content }) => content as JsonObject }],
]);

function contentsDefect(item: Json | undefined): string | undefined {
  const blob = field(item, 'blob');
  if (typeof field(item, 'uri') !== 'string') return 'has no "uri" string';
  if (typeof field(item, 'text') === 'string') return undefined;
  if (typeof blob !== 'string') return 'has neither a "text" nor a "blob" string';
  return isBase64(blob) ? undefined : 'has a "blob" that is not base64';
}

/** By `atob`, as the SDKs' clients decide it. */
function isBase64(text: string): boolean {
  try {
    atob(text);
    return true;
  } catch {
    return false;
  }
}

function messageDefect(message: Json): string | undefined {
  const [role, content] = [field(message, 'role'), field(message, 'content')];
  if (role !== 'user' && role !== 'assistant') return 'has no "role" of "user" or "assistant"';
  const embedded = field(content, 'type') === 'resource';
  const defect = embedded ? contentsDefect(field(content, 'resource')) : blockDefect(content);
  return defect && `has content that ${defect}`;
}

function contentsBlock(item: JsonObject): JsonObject {
  if (typeof item.text === 'string') return { type: 'text', text: item.text };
  const [data, mimeType] = [String(item.blob), String(item.mimeType ?? '')];
  const [family] = mediaType(mimeType).split('/');
  if (family === 'text' || isJsonType(mimeType)) return { type: 'text', text: Buffer.from(data, 'base64').toString() };
  return family === 'image' || family === 'audio'
    ? { type: family, data, mimeType }
    : { type: 'resource', resource: item };
}
