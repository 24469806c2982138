import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JsonSchemaType } from '@modelcontextprotocol/sdk/validation/types.js';
import { messageOf } from '../../core/errors.js';
import { compact, field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import type { Notify } from '../client/link.js';
import {
  askAboutMessage,
  askFirstClient,
  askSecondClient,
  type CheckedMethod,
  FIRST_CLIENT,
  isChecked,
  type Objection,
  SECOND_CLIENT,
} from '../client/official.js';
import { EXTRA_KEY } from '../client/wire.js';
import { toolsIn } from '../tools.js';
import type { Answer, Outcome, Rejection } from '../types.js';

/** The code of the notice that an official client refuses the list of tools. */
export const REFUSED_LIST = 'refused_list';

/** Asks the official TypeScript clients about each reply. One that they refuse is marked, and still read. */
export class Referee {
  readonly #outputSchemas = new Map<Json | undefined, Json | undefined>();

  /** `modern` is revision 2026-07-28, which only the second generation speaks. */
  review(method: string, params: JsonObject | undefined, sent: Outcome, modern: boolean): Outcome | Promise<Outcome> {
    if (sent.kind !== 'result' && sent.kind !== 'rpc-error') return sent;
    if (!modern && method === 'tools/call' && sent.kind === 'result' && isPlainText(sent.result)) return sent;
    return this.#ask(method, params, sent, modern);
  }

  async #ask(method: string, params: JsonObject | undefined, sent: Answer, modern: boolean): Promise<Outcome> {
    const [answer, extra] = unwrapped(sent);
    // A task's result is that of the call which started it.
    const kind = method === 'tasks/result' ? 'tools/call' : method;
    let rejection: Rejection | undefined;
    if (extra !== undefined) {
      const clients = modern ? [SECOND_CLIENT] : [FIRST_CLIENT, SECOND_CLIENT];
      rejection = rejectionBy(clients, { at: '', why: `its envelope has the extra key "${extra}"` });
    } else if (answer.kind === 'result' && isChecked(kind) && !params?.task) {
      rejection = await this.#reviewResult(kind, params, answer.result, modern);
    }
    if (modern && answer.kind === 'result') delete answer.result.resultType;
    return rejection ? { ...answer, rejection } : answer;
  }

  async #reviewResult(method: CheckedMethod, params: JsonObject | undefined, result: JsonObject, modern: boolean) {
    const first = modern ? undefined : await askFirstClient(method, result);
    // Before 2026 the second client is the more lenient, so a sound server never waits for it to load.
    const second = modern || first ? await askSecondClient(method, result, modern) : undefined;
    const objection = first ?? second ?? (modern ? undefined : await this.#ofOutputSchemas(method, params, result));
    const clients = [(first || !second) && FIRST_CLIENT, second && SECOND_CLIENT].flatMap((name) => name || []);
    return objection && rejectionBy(clients, objection);
  }

  /** The first client compiles every outputSchema as it lists the tools, and holds even an error to it. */
  async #ofOutputSchemas(
    method: CheckedMethod,
    params: JsonObject | undefined,
    result: JsonObject,
  ): Promise<Objection | undefined> {
    if (method === 'tools/call' ? !result.isError : method !== 'tools/list') return undefined;
    // A server starts sooner if this loads after it.
    const { schemaDefect, validate } = await import('../../schema/validate.js');
    if (method === 'tools/call') {
      const [schema, content] = [this.#outputSchemas.get(params?.name), result.structuredContent];
      const unfit = schema && content && validate(schema, content).kind === 'invalid';
      return unfit ? { at: 'structuredContent', why: 'with isError too, it must fit the outputSchema' } : undefined;
    }
    for (const [place, { name, outputSchema }] of toolsIn(result).entries()) {
      this.#outputSchemas.set(name, outputSchema);
      if (outputSchema === undefined || !schemaDefect(outputSchema)) continue;
      const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/sdk/validation/ajv');
      try {
        new AjvJsonSchemaValidator().getValidator(outputSchema as JsonSchemaType);
      } catch (thrown) {
        return { at: `tools.${place}.outputSchema`, why: messageOf(thrown) };
      }
    }
    return undefined;
  }
}

/** Whether a tool has answered with text and nothing else. Before 2026, no client has anything to say of that. */
const isPlainText = (result: JsonObject) =>
  Object.keys(result).length === 1 && Array.isArray(result.content) && result.content.every(isTextBlock);

const isTextBlock = (block: Json) =>
  isObject(block) && block.type === 'text' && typeof block.text === 'string' && Object.keys(block).length === 2;

/** Notices the server's own requests and notifications that a client would drop. They belong to no one test. */
export function reviewMessages(transport: Transport, notify: Notify): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    deliver?.(message, extra);
    if (!('method' in message)) return;
    void askAboutMessage(message).then((objection) => {
      const rejection = objection && rejectionBy([FIRST_CLIENT], objection, `the server's ${message.method}`);
      if (rejection) notify({ code: 'invalid_message', message: rejection.message });
    });
  };
}

function rejectionBy(clients: string[], { at, why }: Objection, what = 'the reply'): Rejection {
  const who = clients.length > 1 ? `clients ${clients.join(' and ')} refuse` : `client ${clients[0]} refuses`;
  const fault = oneLine(`${at.replace(/\.(\d+)\b/g, '[$1]')}${at && ': '}${why.replace(/^Invalid input: /, '')}`, 300);
  return { clients, message: `The official ${who} ${what}: ${fault}.` };
}

/** The answer as the server gave it, and the key that `decode` took from its envelope. */
function unwrapped(answer: Answer): [Answer, extra?: Json] {
  if (answer.kind === 'result') {
    const { [EXTRA_KEY]: extra, ...result } = answer.result;
    return [{ kind: 'result', result }, extra];
  }
  const { data } = answer;
  const extra = field(data, EXTRA_KEY);
  return isObject(data) && extra !== undefined
    ? [compact({ ...answer, data: field(data.said, 'data') }), extra]
    : [answer];
}
