import { messageOf } from '../../core/errors.js';
import type { Fault } from '../types.js';
import { type Fail, isEventStream, watchEvents } from './events.js';

/** How often both SDKs try to resume a stream. */
const ATTEMPTS = 2;

/** Follows each request's stream across its breaks. The SDK resumes one, but tells no one when it cannot. */
export class AnswerStreams {
  readonly #fail: Fail;
  /** The requests whose stream has broken, by the id of its last event. */
  readonly #broken = new Map<string, { id: number; fault: Fault; attempts: number }>();

  constructor(fail: Fail) {
    this.#fail = fail;
  }

  /** The stream that should answer request `id`. `from` is the event that it goes on from. */
  watch(body: ReadableStream<Uint8Array>, response: Response, id: number, from?: string): Response {
    const waiting = new Set([id]);
    const onEnd = (fault: Fault, lastEvent?: string) => {
      if (!waiting.has(id)) return;
      if (lastEvent) this.#broken.set(lastEvent, { id, fault, attempts: 0 });
      else this.#fail(id, fault);
    };
    return new Response(watchEvents(body, waiting, this.#fail, onEnd, from), response);
  }

  /** Makes a request that carries no message, and may be the SDK's attempt to resume a stream. */
  async resume(headers: RequestInit['headers'], send: () => Promise<Response>): Promise<Response> {
    const from = new Headers(headers).get('last-event-id') ?? '';
    const broken = this.#broken.get(from);
    if (!broken) return send();
    const missed = (why: string, isFinal: boolean) => {
      if (!isFinal && ++broken.attempts < ATTEMPTS) return;
      this.#broken.delete(from);
      this.#fail(broken.id, { ...broken.fault, message: `${broken.fault.message} It could not be resumed: ${why}.` });
    };
    const response = await send().catch((thrown: unknown) => {
      missed(messageOf(thrown), false);
      throw thrown;
    });
    if (response.ok && response.body && isEventStream(response)) {
      this.#broken.delete(from);
      return this.watch(response.body, response, broken.id, from);
    }
    // The SDK follows a redirect, and mends refused credentials, by asking again.
    if (![307, 308, 401].includes(response.status)) missed(`HTTP ${response.status}`, response.status < 500);
    return response;
  }
}
