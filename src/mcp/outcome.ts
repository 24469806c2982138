import { messageOf, systemCode } from '../core/errors.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { preview, tryParseJson } from '../core/json-text.js';
import { oneLine } from '../core/text.js';
import { LocalOutcome } from './client/wire.js';
import { INVALID_PARAMS, METHOD_NOT_FOUND } from './error-codes.js';
import type { Answer, Fault, Outcome } from './types.js';

/** The errors that ask something of the client, and say nothing about the request. */
const DEMANDS = new Map([
  [-32042, 'The server needs a person to visit a page first'],
  [
    -32021,
    'The server needs a capability that we did not offer; a test\'s "answers" offer sampling, elicitation and roots',
  ],
]);

/** A resumed run knows by these words which tests are still to do. */
export const INTERRUPTED = 'The run was interrupted.';

export function isAnswer(outcome: Outcome): outcome is Answer {
  return outcome.kind === 'result' || outcome.kind === 'rpc-error';
}

/** What an outcome that is not a result says, as a sentence. */
export function describeFailure(outcome: Exclude<Outcome, { kind: 'result' }>): string {
  if (outcome.kind !== 'rpc-error') return outcome.message;
  return `The server answered with error ${outcome.code}: ${oneLine(outcome.message, 500)}`;
}

/** A demand on the client is no refusal, also when an SDK server has written it into a tool's error. */
export function blockOnDemand(outcome: Outcome): Outcome {
  if (!isAnswer(outcome)) return outcome;
  const error = outcome.kind === 'rpc-error' ? outcome : flaggedIn(outcome.result);
  const demand = error && DEMANDS.get(error.code);
  if (!demand) return outcome;
  return { kind: 'blocked', message: `${demand} (error ${error.code}): ${oneLine(error.message, 500)}` };
}

function flaggedIn({ isError, content }: JsonObject): { code: number; message: string } | undefined {
  const text = isError === true && Array.isArray(content) ? field(content[0], 'text') : undefined;
  const [, code, message = ''] = (typeof text === 'string' && /^MCP error (-\d+): (.*)/.exec(text)) || [];
  return code ? { code: Number(code), message } : undefined;
}

/**
 * The outcome behind something that the SDK's client threw. It goes by fields, not classes, because a client that
 * the user supplied may come from another copy of the SDK.
 */
export function outcomeOf(thrown: unknown): Outcome {
  if (thrown instanceof LocalOutcome) return thrown.outcome;
  const { name, code, data } = (thrown instanceof Error ? thrown : {}) as Record<string, unknown>;
  if (data instanceof LocalOutcome) return data.outcome;
  const message = messageOf(thrown);
  if ((name === 'McpError' || name === 'ProtocolError') && typeof code === 'number') {
    const said = message.replace(`MCP error ${code}: `, '');
    return { kind: 'rpc-error', code, message: said, ...(data !== undefined && { data: data as Json }) };
  }
  // Each of the SDKs' transports keeps the HTTP status in a place of its own.
  const status = [
    code,
    Object(thrown).status,
    Number(/^Error POSTing to endpoint \(HTTP (\d+)/.exec(message)?.[1]),
  ].find((value) => typeof value === 'number' && value >= 100);
  if (status) return httpOutcome(status, message.replace(/^.*?to endpoint( \(HTTP \d+\))?: /, ''));
  if (
    thrown?.constructor?.name === 'UnauthorizedError' ||
    /^OAuth|^Unauthorized|Invalid(Client|Grant)/.test(String(name))
  ) {
    return { kind: 'blocked', message: `Our credentials were refused: ${oneLine(message)}` };
  }
  if (/ZodError/.test(String(name))) {
    return { kind: 'malformed', message: `The server's reply is malformed: ${oneLine(message, 400)}` };
  }
  return networkFault(systemCode(thrown), message);
}

function httpOutcome(status: number, body: string): Outcome {
  const said = `(HTTP ${status})${body.trim() ? `: ${oneLine(body)}` : '.'}`;
  if ([401, 403, 407].includes(status)) return { kind: 'blocked', message: `Our credentials were refused ${said}` };
  if (status === 429) return { kind: 'blocked', message: `The server limits our rate of requests ${said}` };
  const error = field(tryParseJson(body), 'error');
  // Revision 2026-07-28 answers an unknown method with a 404.
  if (status === 404 && field(error, 'code') !== METHOD_NOT_FOUND) {
    return { kind: 'unsent', message: `The server knows no such session or address ${said}` };
  }
  // Only a 404 is the protocol's word for a lost session. A 400 may come from the tool itself, after its work.
  if (status === 400 && field(error, 'code') !== INVALID_PARAMS && /session|not initialized/i.test(body)) {
    return { kind: 'blocked', message: `The server objected to the session ${said}`, sessionInDoubt: true };
  }
  if (status < 500 && isObject(error) && typeof error.code === 'number' && typeof error.message === 'string') {
    return { kind: 'rpc-error', code: error.code, message: error.message };
  }
  return { kind: 'malformed', message: `The server gave no MCP answer ${said}` };
}

export function networkFault(code: string | undefined, message: string): Fault {
  if (code && /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) {
    return { kind: 'crash', message: `The connection broke before the answer came: ${message}.` };
  }
  const neverConnected = code && /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_CONNECT_TIMEOUT)$/.test(code);
  return { kind: neverConnected ? 'unsent' : 'blocked', message: `The server could not be reached: ${message}.` };
}

const BLOCK_FIELDS: Record<string, string[]> = {
  text: ['text'],
  image: ['data', 'mimeType'],
  audio: ['data', 'mimeType'],
  resource_link: ['uri'],
};

/** Turns a `tools/call` result that no client could use into a fault. */
export function checkToolResult(outcome: Outcome): Outcome {
  const defect = outcome.kind === 'result' && toolResultDefect(outcome.result);
  return defect ? malformed(defect, outcome) : outcome;
}

export function malformed(defect: string, { result, rejection }: Answer & { kind: 'result' }): Fault {
  const who = rejection ? ` It is refused by ${rejection.clients.join(' and ')}.` : '';
  return {
    kind: 'malformed',
    message: `The server's reply is malformed: ${defect}.${who} It sent: ${preview(result)}`,
  };
}

/** What a content block lacks. */
export function blockDefect(block: Json | undefined): string | undefined {
  const type = field(block, 'type');
  if (typeof type !== 'string') return 'has no "type"';
  const needed = Object.hasOwn(BLOCK_FIELDS, type) ? BLOCK_FIELDS[type] : [];
  const missing = needed?.find((key) => typeof field(block, key) !== 'string');
  return missing && `has no "${missing}" string`;
}

function toolResultDefect({ content, structuredContent, isError }: JsonObject): string | undefined {
  if ((isError ?? false) !== false && isError !== true) return '"isError" is not a boolean';
  if (content === undefined) return (structuredContent ?? null) === null ? 'it has no "content"' : undefined;
  if (!Array.isArray(content)) return '"content" is not a list';
  for (const [index, block] of content.entries()) {
    const defect = blockDefect(block);
    if (defect) return `content[${index}] ${defect}`;
  }
  return undefined;
}
