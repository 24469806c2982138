import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { field, isObject, type JsonObject } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { wrongId } from '../client/wire.js';
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from '../error-codes.js';
import type { Fault } from '../types.js';

/** A server that only adds a stray line has this long to give the real answer too. */
const GRACE_MS = 500;
/** A reply to a notification is short, and a long line is not worth parsing twice. */
const SHORT = 4096;
/** The handshake and one more: a constant id may happen to fit one request. */
const ANSWERS_THAT_PROVE = 2;
/** A reply to a notification may come just after the answers to the requests around it. */
const ANSWERS_AFTER_NOTIFYING = 3;
const UNKNOWN_REQUEST: unknown[] = [INVALID_REQUEST, METHOD_NOT_FOUND];

export const FRAMED: Fault = {
  kind: 'malformed',
  message: 'The server frames messages with a Content-Length header. MCP on stdio is one JSON message a line.',
};

/** An id that comes back as text is still the same. */
const keyOf = (id: unknown) => (typeof id === 'string' && String(Number(id)) === id ? Number(id) : id);

/** Explains what a stdio server writes that answers no waiting request, so that no request waits in vain. */
export class Strays {
  /** The first reply that the server gave to a notification. */
  toNotification: string | undefined;
  /** The server has written a `Content-Length` header. */
  framed = false;
  readonly #waiting: ReadonlySet<number>;
  readonly #fail: (id: number, fault: Fault) => void;
  /** Unlike `waiting`, it keeps the requests that were cancelled, which may still be answered. */
  readonly #unanswered = new Set<unknown>();
  #answers = 0;
  #notifiedAt = Number.NEGATIVE_INFINITY;
  #lastAnswer = '';

  constructor(waiting: ReadonlySet<number>, fail: (id: number, fault: Fault) => void) {
    this.#waiting = waiting;
    this.#fail = fail;
  }

  get hasAnswered(): boolean {
    return this.#answers > 0;
  }

  sent(message: JSONRPCMessage): void {
    if (!('method' in message)) return;
    if ('id' in message) this.#unanswered.add(keyOf(message.id));
    else this.#notifiedAt = this.#answers;
  }

  answered(id: unknown): void {
    if (this.#unanswered.delete(keyOf(id))) this.#answers++;
  }

  /** Whether the line is a reply to a notification, and so of no more use. */
  takes(line: string): boolean {
    const isUnproved = this.#answers < ANSWERS_THAT_PROVE;
    const isNotified = this.#answers - this.#notifiedAt < ANSWERS_AFTER_NOTIFYING;
    if (isUnproved && /^content-length: *\d+$/i.test(line)) {
      this.framed = true;
      this.#failSoon(() => FRAMED);
    }
    const reply = isUnproved || (isNotified && line.length < SHORT) ? tryParseJson(line) : undefined;
    if (!isObject(reply) || reply.jsonrpc !== '2.0' || !('result' in reply || 'error' in reply)) return false;
    if (this.#unanswered.has(keyOf(reply.id))) this.#lastAnswer = line;
    // An answer that is only sent twice harms no client.
    if (line === this.#lastAnswer) return false;
    if (isNotified && this.#fitsNotification(reply)) {
      this.toNotification ??= line;
      return true;
    }
    const { id = null } = reply;
    if (isUnproved && id !== null) this.#failSoon((asked) => wrongId(asked, id));
    return false;
  }

  #fitsNotification({ id = null, result, error }: JsonObject): boolean {
    const code = field(error, 'code');
    const isBlank = typeof result === 'object' && Object.keys(result ?? {}).length === 0;
    return (
      isBlank || UNKNOWN_REQUEST.includes(code) || (id === null && this.#waiting.size === 0 && code !== PARSE_ERROR)
    );
  }

  #failSoon(faultOf: (id: number) => Fault): void {
    for (const id of this.#waiting)
      setTimeout(() => this.#waiting.has(id) && this.#fail(id, faultOf(id)), GRACE_MS).unref();
  }
}
