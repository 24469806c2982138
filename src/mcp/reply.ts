import { objectsIn } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { asText, tryParseShallow } from '../core/json-text.js';
import { errorBody, FAILED, readsLikeRefusal } from './error-body.js';
import { INTERNAL_ERROR } from './error-codes.js';
import { statusLine } from './http/facts.js';
import type { Answer, HttpFacts } from './types.js';

/** An answer as criteria see it. */
export interface Reply {
  /** `structuredContent`; else the text parsed as JSON; else the text. */
  response: Json;
  /** The text of the reply, which criteria call `Output`. */
  text: string;
  /** The content blocks. */
  content: JsonObject[];
  error?: ReplyError;
  /** The body says that something failed, and may be an error or data about one. It then has no `error`. */
  doubtful?: boolean;
  http?: HttpFacts;
}

export interface ReplyError {
  /** False for a body such as `{"error": "forbidden"}` that came without `isError`. */
  flagged: boolean;
  /** The server broke (-32603, or HTTP 5xx), which is no refusal. */
  internal: boolean;
  /** The JSON-RPC code, also when an SDK server wrote it into the text as `MCP error -32602: …`. */
  code?: number;
  /** Everything that the error says. */
  message: string;
}

/** Reads a tool's answer. `bodyIsData` settles a body with no flag: `true` for any, `false` for a doubtful one. */
export function readReply(answer: Answer, { bodyIsData }: { bodyIsData?: boolean } = {}): Reply {
  const reply = readBody(answer, bodyIsData);
  const http = answer.kind === 'result' && answer.http;
  if (!http || !reply.error?.flagged) return http ? { ...reply, http } : reply;
  const message = [statusLine(http.status), reply.text.trim()].filter(Boolean).join(': ');
  return { ...reply, http, error: { flagged: true, internal: http.status >= 500, message } };
}

function readBody(answer: Answer, bodyIsData: boolean | undefined): Reply {
  if (answer.kind === 'rpc-error') {
    const { code, message, data } = answer;
    const text = data === undefined ? message : `${message}\n${asText(data)}`;
    const response = { error: { code, message, ...(data !== undefined && { data }) } };
    return { response, text, content: [], error: flaggedError(text, code) };
  }
  const { content: blocks, structuredContent, isError } = answer.result;
  const content = objectsIn(blocks);
  const texts = content.map(textOf).filter((text) => text !== undefined);
  const structured = structuredContent ?? undefined;
  const text = texts.length === 0 && structured !== undefined ? asText(structured) : texts.join('\n');
  const response = structured ?? jsonOrText(text);
  if (isError === true) {
    const code = /^MCP error (-\d+)/.exec(text)?.[1];
    const message = structured === undefined || texts.length === 0 ? text : `${text}\n${asText(structured)}`;
    return { response, text, content, error: flaggedError(message, code === undefined ? undefined : Number(code)) };
  }
  const body = bodyIsData ? undefined : errorBody(response);
  if (!body) return { response, text, content };
  if (!body.certain && bodyIsData === undefined) return { response, text, content, doubtful: true };
  return { response, text, content, error: { flagged: false, internal: false, message: asText(response) } };
}

const NOT_FOUND = [
  /not[ _-]?found|no such|(does not|doesn't|do not|not) exist|ENOENT|^HTTP 410|(?<!(line|port) |\w\.|\.\w+:)\b404\b(?! ?ms\b)|already (been )?(deleted|removed)/i,
  /(cannot|could not|couldn't|can't|unable to) find/i,
  /unknown (?!(\w+ )?(error|exception|failure)|reason|argument|parameter|option|propert|field)\w/i,
  /\bno (?!(\w+ )?(permission|access|right|privilege|credential|support|space|value|response)s?\b)\w+( \w+)? (with|named|called|for|at)\b/i,
];

/** Whether an error says that the thing asked for does not exist. */
export function saysNotFound(message: string): boolean {
  return NOT_FOUND.some((wording) => wording.test(message.slice(0, 2000)));
}

/** Whether a reply with no error flag reads like a refusal. That is a guess: it may name a failure, never make one. */
export function soundsLikeRefusal({ response, text }: Reply): boolean {
  const status = field(response, 'status');
  if (isObject(response)) {
    const failed = typeof status === 'string' && FAILED.test(status) && !('id' in response);
    return failed || response.success === false || response.ok === false;
  }
  return typeof response === 'string' && readsLikeRefusal(text);
}

function flaggedError(message: string, code: number | undefined): ReplyError {
  return { flagged: true, internal: code === INTERNAL_ERROR, message, ...(code !== undefined && { code }) };
}

function textOf(block: JsonObject): string | undefined {
  const text = block.type === 'resource' ? field(block.resource, 'text') : block.type === 'text' ? block.text : null;
  return typeof text === 'string' ? text : undefined;
}

function jsonOrText(text: string): Json {
  const parsed = tryParseShallow(text);
  return parsed === undefined ? text : parsed;
}

const DEFECT =
  /\b(TypeError|ReferenceError|RangeError|AttributeError|KeyError|IndexError|NameError|NullPointerException|NullReferenceException|Traceback|panicked)\b|Cannot (read|set|destructure) propert|is not (a function|iterable|defined)|'NoneType' object|nil pointer|Invalid regular expression|syntax error at or near "\$\d|Maximum call stack/;

/** Whether an error is the words of a runtime about a bug, and no refusal that somebody wrote. */
export const looksLikeDefect = (message: string) => DEFECT.test(message.slice(0, 2000));
