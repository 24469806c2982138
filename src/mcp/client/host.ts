import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { entriesOf } from '../../core/fields.js';
import { field, type JsonObject } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { settlesWithin } from '../../core/time.js';
import { METHOD_NOT_FOUND } from '../error-codes.js';
import type { Answers, Ask } from '../types.js';
import type { Notify } from './link.js';

const CAPABILITIES = { sampling: {}, elicitation: { form: {} }, roots: { listChanged: true } };
const USER_REJECTED = -1;

/** Our side of the conversation: what a server may ask, what we answer, and what it has told us. */
export class Host {
  readonly offers: Set<Ask>;
  toolsChanged = false;
  readonly #notify: Notify;
  readonly #scripts: Answers[] = [];
  #roots: string[] = [];
  #onRootsRead: (() => void) | undefined;

  constructor(offers: readonly Ask[], notify: Notify) {
    this.offers = new Set(offers);
    this.#notify = notify;
  }

  get capabilities(): JsonObject {
    return Object.fromEntries([...this.offers].map((ask) => [ask, CAPABILITIES[ask]]));
  }

  /** Answers from `answers` for as long as `call` takes. Roots stay, since a server keeps them too. */
  async during<T>(answers: Answers, call: () => Promise<T>): Promise<T> {
    this.#scripts.push(answers);
    this.#roots = answers.roots?.map(asText) ?? this.#roots;
    try {
      return await call();
    } finally {
      this.#scripts.splice(this.#scripts.indexOf(answers), 1);
    }
  }

  /** Whether the server asks for the roots within `ms`. */
  rootsReadWithin(ms: number): Promise<boolean> {
    const earlier = this.#onRootsRead;
    const read = new Promise<void>((done) => {
      this.#onRootsRead = () => done(earlier?.());
    });
    return settlesWithin(read, ms);
  }

  /** The result for a request from the server. What it throws goes back as a JSON-RPC error. */
  answer(method: string, params: unknown): JsonObject {
    if (method === 'roots/list') return this.#listRoots();
    if (method === 'elicitation/create') {
      const content = this.#scripted('elicitation') ?? 'decline';
      if (typeof content !== 'string') return { action: 'accept', content: { ...defaultsIn(params), ...content } };
      return { action: content === 'cancel' ? 'cancel' : 'decline' };
    }
    if (method !== 'sampling/createMessage') throw rpcError(METHOD_NOT_FOUND, 'Method not found');
    const text = this.#scripted('sampling');
    if (text === undefined) throw rpcError(USER_REJECTED, 'The sampling request was declined.');
    // A lone `${NAME}` keeps the type of its value, and the protocol needs text.
    return {
      role: 'assistant',
      content: { type: 'text', text: asText(text) },
      model: 'scripted',
      stopReason: 'endTurn',
    };
  }

  hear(method: string): void {
    if (method === 'notifications/tools/list_changed') this.toolsChanged = true;
  }

  #listRoots(): JsonObject {
    // A server that was offered roots asks for them at any time, which is no surprise.
    if (!this.offers.has('roots')) this.#scripted('roots');
    this.#onRootsRead?.();
    this.#onRootsRead = undefined;
    const uris = this.#roots.map((root) => (root.startsWith('file:') ? root : pathToFileURL(resolve(root)).href));
    return { roots: uris.map((uri) => ({ uri, name: basename(uri) })) };
  }

  #scripted<A extends Ask>(ask: A): Answers[A] {
    const answer = this.#scripts.filter((script) => script[ask] !== undefined).at(-1)?.[ask];
    if (answer === undefined) {
      const message = `The server asked for ${ask}, which was declined. To answer it, give the test "answers.${ask}".`;
      this.#notify({ code: `declined_${ask}`, message });
    }
    return answer;
  }
}

/** What a form shows before anyone types in it. */
function defaultsIn(params: unknown): JsonObject {
  const fields = field(field(params, 'requestedSchema'), 'properties');
  const defaults = entriesOf(fields).map(([name, schema]) => [name, field(schema, 'default')]);
  return Object.fromEntries(defaults.filter(([, value]) => (value ?? null) !== null));
}

const rpcError = (code: number, message: string) => Object.assign(new Error(message), { code });
