import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { type ClaudeOptions, claude } from 'mcp-uat';
import { expect, onTestFinished } from 'vitest';
import { sendJson, serve } from './loopback.js';

export const DUMMY_KEY = 'dummy-key-for-tests';

type Block = { type: string; [field: string]: unknown };

export interface ApiRequest {
  model: string;
  max_tokens: number;
  system?: Block[];
  tools?: { name: string; description?: string; input_schema: Record<string, unknown> }[];
  tool_choice?: { type: string };
  messages: { role: string; content: Block[] }[];
}

/** The model's next turn. A player that returns nothing deals with `response` itself, or leaves it unanswered. */
export type Player = (
  request: ApiRequest,
  response: ServerResponse,
) => { content: Block[]; stop_reason: string } | undefined;

/** The call that the first message asks for. */
export function orderIn({ messages }: ApiRequest) {
  const [, name, input] =
    /^Tool: (.*)\nParameters:\n```json\n(.*)\n```/m.exec(String(messages[0].content[0].text)) ?? [];
  return { name, input: JSON.parse(input) };
}

/** Calls each of these tools in one turn. What a call leaves out is as it was ordered. */
export const uses =
  (...calls: { name?: string; input?: object }[]): Player =>
  (request) => ({
    content: calls.map((call) => ({ type: 'tool_use', ...orderIn(request), ...call })),
    stop_reason: 'tool_use',
  });
export const obeys = uses({});
/** Calls these tools in one turn, each given as its name and its input. */
export const calls =
  (...all: [name: string, input?: object][]): Player =>
  () => ({ content: all.map(([name, input = {}]) => ({ type: 'tool_use', name, input })), stop_reason: 'tool_use' });
/** Gives a verdict and a quotation for each criterion in turn. */
export const rules = (...all: [verdict: string, quote: string][]): Player =>
  calls([
    'give_verdicts',
    { verdicts: all.map(([verdict, quote], i) => ({ criterion: i + 1, verdict, quote, reason: 'Because.' })) },
  ]);
export const says =
  (text: string, stop_reason = 'end_turn'): Player =>
  () => ({ content: [{ type: 'text', text }], stop_reason });
export const failsWith =
  (status: number, message = 'Overloaded', headers = {}): Player =>
  (_, response) =>
    void sendJson(response, status, { type: 'error', error: { type: 'api_error', message } }, headers);
export const hangs: Player = () => undefined;

/**
 * A stand-in for the Messages API, for the real SDK. It plays `script` a request at a time, and then `otherwise`.
 * `noting` answers the driver's question about a reply; those requests are in `notes`.
 * A request that the API would refuse gets a 400, and fails the current test.
 */
export async function messagesApi(script: Player[] = [], otherwise = obeys, noting = says('Fine')) {
  const requests: ApiRequest[] = [];
  const notes: ApiRequest[] = [];
  const turns = new Map<string, Turn>();
  const refusals: string[] = [];
  onTestFinished(() => expect(refusals).toEqual([]));
  const { url, stop } = await serve(({ url: path, headers }, response, body) => {
    const request: ApiRequest = JSON.parse(body);
    if (headers.authorization !== `Bearer ${DUMMY_KEY}`) return failsWith(401, 'Invalid key')(request, response);
    const refusal = path === '/v1/messages' ? whyRefused(request, turns) : `Nothing is at ${path}`;
    if (refusal) {
      refusals.push(refusal);
      return failsWith(400, refusal)(request, response);
    }
    const asksForNote = JSON.stringify(request.messages.at(-1)).includes('starts with \\"Note:');
    const place = (asksForNote ? notes : requests).push(request);
    const number = requests.length + notes.length;
    const reply = (asksForNote ? noting : (script[place - 1] ?? otherwise))(request, response);
    if (!reply) return;
    const blocks = reply.content.map((block, i) =>
      block.type === 'tool_use' ? { ...block, id: `toolu_${number}_${i}` } : block,
    );
    const content = [{ type: 'thinking', thinking: '', signature: `signature-${number}` }, ...blocks];
    turns.set(`signature-${number}`, { request, content });
    const usage = { input_tokens: 100, output_tokens: 10 };
    sendJson(response, 200, {
      id: `msg_${number}`,
      type: 'message',
      role: 'assistant',
      model: request.model,
      ...reply,
      content,
      usage,
    });
  });
  const model = (options: ClaudeOptions = {}) => claude({ apiKey: DUMMY_KEY, baseURL: url, maxRetries: 0, ...options });
  return { url, stop, requests, notes, model };
}

/** A reply, with the request that it answered. */
interface Turn {
  request: ApiRequest;
  content: Block[];
}

function whyRefused(request: ApiRequest, turns: Map<string, Turn>): string | undefined {
  const { model, max_tokens, messages, tools = [], tool_choice } = request;
  return [
    !(model && max_tokens > 0) && 'model and max_tokens are required',
    ['temperature', 'top_p', 'top_k'].some((name) => name in request) && 'sampling options are not supported',
    ['any', 'tool'].includes(tool_choice?.type ?? '') && 'tool_choice cannot be forced',
    JSON.stringify(request).split('"cache_control":').length > 5 && 'there are more than 4 cache breakpoints',
    /(?<!\\)\\ud[89a-f]/.test(JSON.stringify(request)) && 'the body has half of a surrogate pair',
    messages.at(-1)?.role !== 'user' && 'the last message must be from the user',
    ...tools.flatMap(({ name, input_schema: schema }) => [
      !/^[\w-]{1,128}$/.test(name) && `bad tool name ${name}`,
      !isCurrent(schema) && 'input_schema must match JSON Schema draft 2020-12',
      schema.type !== 'object' && 'input_schema must have type object',
      ['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in schema) && 'input_schema has a top-level combinator',
      Object.keys(schema.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key)) && 'bad property key',
    ]),
    ...messages.flatMap(({ role, content }, i) => [
      content.length === 0 && 'a message is empty',
      content.some((block) => block.is_error && (block.content as Block[]).some(({ type }) => type !== 'text')) &&
        'an error result may hold only text',
      role === 'assistant' &&
        !isUnchanged(request, i, turns.get(String(content[0]?.signature))) &&
        'the history was changed',
      !isDeepStrictEqual(
        idsOf(messages[i - 1]?.content, 'tool_use', 'id'),
        idsOf(content, 'tool_result', 'tool_use_id'),
      ) && 'each tool_use needs its tool_result in the next message',
    ]),
  ].find((refusal) => typeof refusal === 'string');
}

let ajv: Ajv2020 | undefined;

function isCurrent(schema: object) {
  ajv ??= new Ajv2020({ code: { optimize: false } });
  return ajv.validateSchema(schema);
}

function isUnchanged({ system, tools, messages }: ApiRequest, at: number, turn: Turn | undefined): boolean {
  const before = [turn?.request.system, turn?.request.tools, turn?.request.messages, turn?.content];
  return isDeepStrictEqual([system, tools, messages.slice(0, at), messages[at].content], before);
}

function idsOf(content: Block[] | undefined, type: string, key: string): unknown[] {
  return (content ?? []).filter((block) => block.type === type).map((block) => block[key]);
}
