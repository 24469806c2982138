import type { JSONRPCErrorResponse, JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { isObject, type Json, type JsonObject, nestsDeeperThan } from '../../core/json.js';
import { preview, tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import type { Fault, Outcome } from '../types.js';

/** Carries an outcome through the SDK's client, thrown or as an error's `data`. No server can forge an instance. */
export class LocalOutcome {
  readonly outcome: Outcome;
  constructor(outcome: Outcome) {
    this.outcome = outcome;
  }
}

/** A response that ends request `id` with an outcome that we saw on the wire. */
export function outcomeResponse(id: number | string, outcome: Outcome): JSONRPCErrorResponse {
  return { jsonrpc: '2.0', id, error: { code: 0, message: outcome.kind, data: new LocalOutcome(outcome) } };
}

export type Decoded =
  | { kind: 'message'; message: JSONRPCMessage; noise?: string }
  | { kind: 'malformed'; id: number; fault: Fault }
  | { kind: 'noise'; noise: string };

/**
 * Reads one line from a server. The SDK drops what it cannot parse, and the call then times out; here a broken
 * answer to a waiting request is named as such, and a log line is only noise.
 */
export function decode(line: string, waiting: ReadonlySet<number>): Decoded {
  const value = tryParseJson(line);
  if (value === undefined) return salvage(line, waiting);
  if (!isObject(value)) return { kind: 'noise', noise: line };
  if (typeof value.method === 'string') {
    return value.jsonrpc === '2.0' ? asMessage(value) : { kind: 'noise', noise: line };
  }
  const isAnswer = 'jsonrpc' in value || 'result' in value || isObject(value.error);
  const orphan = value.jsonrpc === '2.0' && (value.id ?? null) === null && waiting.size === 1;
  const id = orphan ? [...waiting][0] : idOf(value.id);
  // The newer SDK gives names as ids to the requests that it makes by itself.
  if (id === undefined && typeof value.id === 'string' && !envelopeDefect(value)) return asMessage(value);
  if (!isAnswer || id === undefined) return { kind: 'noise', noise: line };
  const defect = orphan ? 'it has no id' : envelopeDefect(value);
  if (defect) return waiting.has(id) ? malformed(id, defect, line) : { kind: 'noise', noise: line };
  // Each level takes two characters.
  if (line.length > 2 * limits.nesting && nestsDeeperThan(value, limits.nesting)) {
    const message = `The reply nests more than ${limits.nesting} levels deep, which is over mcp-uat's limit.`;
    return { kind: 'malformed', id, fault: { kind: 'blocked', message } };
  }
  // The SDK refuses an envelope with an extra key, which is no reason to lose the answer.
  const { result, error } = value;
  const extra = Object.keys(value).find((key) => !ENVELOPE.includes(key));
  const mark = extra !== undefined && { [EXTRA_KEY]: extra };
  if (isObject(result)) return asMessage({ jsonrpc: '2.0', id, result: mark ? { ...result, ...mark } : result });
  const said = error as JsonObject;
  return asMessage({
    jsonrpc: '2.0',
    id,
    error: mark ? { ...said, data: { ...mark, said } } : said,
  });
}

const ENVELOPE = ['jsonrpc', 'id', 'result', 'error'];
/** Takes the name of an envelope's extra key through the SDK's client to the referee. */
export const EXTRA_KEY = 'mcp-uat/extra-key';

export function wrongId(asked: number, given: unknown): Fault {
  const ids = `request ${asked} was answered with the id ${preview(given as Json, 40)}`;
  return {
    kind: 'malformed',
    message: `The server's replies carry the wrong id, so no client can match them: ${ids}.`,
  };
}

const asMessage = (value: JsonObject): Decoded => ({ kind: 'message', message: value as JSONRPCMessage });

function idOf(id: Json | undefined): number | undefined {
  return typeof id === 'number' ? id : typeof id === 'string' && /^\d+$/.test(id) ? Number(id) : undefined;
}

function envelopeDefect({ jsonrpc, result, error }: JsonObject): string | undefined {
  if (jsonrpc !== '2.0') return 'its "jsonrpc" is not "2.0"';
  if (result !== undefined && error !== undefined) return 'it has both "result" and "error"';
  if (result === undefined && error === undefined) return 'it has neither "result" nor "error"';
  if (result !== undefined) {
    if (!isObject(result)) return `its "result" is ${preview(result, 40)}, not an object`;
    return result._meta === undefined || isObject(result._meta) ? undefined : 'its "_meta" is not an object';
  }
  const sound = isObject(error) && Number.isSafeInteger(error.code) && typeof error.message === 'string';
  return sound ? undefined : 'its "error" lacks an integer "code" or a text "message"';
}

function malformed(id: number, defect: string, line: string): Decoded {
  const message = `The server's reply is malformed: ${defect}. It sent: ${oneLine(line)}`;
  return { kind: 'malformed', id, fault: { kind: 'malformed', message } };
}

/** A line that is not JSON: an answer behind a log text that had no line end, a broken answer, or just a log. */
function salvage(line: string, waiting: ReadonlySet<number>): Decoded {
  const start = line.search(/\{\s*"(jsonrpc|result|error|id)"\s*:/);
  const rest = start > 0 && tryParseJson(line.slice(start));
  if (isObject(rest) && !('method' in rest)) {
    const decoded = decode(line.slice(start), waiting);
    if (decoded.kind === 'message') return { ...decoded, noise: line.slice(0, start) };
  }
  if (start === 0 && /"(jsonrpc|result)"/.test(line)) {
    const named = [...line.matchAll(/"id"\s*:\s*(\d+)/g)].map((match) => Number(match[1]));
    const id = named.find((candidate) => waiting.has(candidate)) ?? (waiting.size === 1 ? [...waiting][0] : undefined);
    if (id !== undefined && !line.includes('"method"')) return malformed(id, 'it is not valid JSON', line);
  }
  return { kind: 'noise', noise: line };
}
