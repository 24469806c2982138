import { messageOf, UatError } from '../core/errors.js';
import { isObject, type Json, type JsonObject } from '../core/json.js';
import type { Redactor } from '../core/secrets/redaction.js';
import type { Model, ModelMessage, ModelReply, ModelRequest } from './model.js';
import { addUsage, type Usage } from './usage.js';

/** What stays the same through a conversation. */
export type Brief = Omit<ModelRequest, 'messages' | 'maxTokens'> & { maxTokens?: number };

/** What the model did with its turn. Two calls at once, a refusal or a reply that was cut off are `unusable`. */
export type Move =
  { kind: 'call'; name: string; input: Json } | { kind: 'text'; text: string } | { kind: 'unusable'; why: string };

const FAILURES_BEFORE_GIVING_UP = 3;
/** Thinking counts towards this too. */
const MAX_TOKENS = 8192;

/** A model for one job, such as a run. It is shown no secret, and is left alone once it keeps failing. */
export class Consultation {
  /** The id of the model that last answered. */
  model: string | undefined;
  readonly redactor: Redactor;
  readonly #model: Model;
  #failures: string[] = [];

  constructor(model: Model, redactor: Redactor) {
    this.#model = model;
    this.redactor = redactor;
  }

  open({ tools, maxTokens = MAX_TOKENS, ...brief }: Brief, signal?: AbortSignal): Conversation {
    const { text } = this.redactor;
    const shown = tools.map(({ name, description, input_schema }) => ({
      name,
      description: text(description),
      input_schema: this.redactor.data(input_schema),
    }));
    return new Conversation((messages) => this.#send({ ...brief, tools: shown, maxTokens, messages }, signal), text);
  }

  async #send(request: ModelRequest, signal: AbortSignal | undefined): Promise<ModelReply> {
    if (this.#failures.length >= FAILURES_BEFORE_GIVING_UP) {
      const message = `Claude was not asked, after ${this.#failures.length} failures in a row. ${this.#failures.at(-1)}`;
      throw new UatError('MODEL_UNAVAILABLE', message, { suggestion: 'Mend that, and start again.' });
    }
    try {
      const reply = await this.#model.send(request, { signal });
      this.#failures = [];
      this.model = reply.model;
      return reply;
    } catch (thrown) {
      const spent = thrown instanceof UatError && thrown.code === 'BUDGET_SPENT';
      // A request that is refused for what it holds, such as a broken image, says nothing about the next one.
      const isOwnFault = thrown instanceof UatError && [400, 413].includes(Object(thrown.cause).status);
      if (!signal?.aborted && !spent && !isOwnFault) this.#failures.push(messageOf(thrown));
      throw thrown;
    }
  }
}

/** Turns with a model, under the API's rules: the history only grows, and each tool use gets its result. */
export class Conversation {
  usage: Usage | undefined;
  /** What the model has done so far. */
  readonly moves: Move[] = [];
  readonly #send: (messages: ModelMessage[]) => Promise<ModelReply>;
  readonly #redact: (text: string) => string;
  #messages: ModelMessage[] = [];
  #unanswered: string[] = [];

  constructor(send: (messages: ModelMessage[]) => Promise<ModelReply>, redact: (text: string) => string) {
    this.#send = send;
    this.#redact = redact;
  }

  /**
   * Says something, as the result of the model's last call if it made one, and gives its next move.
   *
   * @throws what the model throws when it has no reply: `MODEL_UNAVAILABLE`, `BUDGET_SPENT` or `INTERRUPTED`.
   */
  async say(said: string | JsonObject[], { isError = false } = {}): Promise<Move> {
    const move = await this.#exchange(said, isError);
    this.moves.push(move);
    return move;
  }

  async #exchange(said: string | JsonObject[], isError: boolean): Promise<Move> {
    const blocks = (typeof said === 'string' ? [{ type: 'text', text: said }] : said).map((block) =>
      typeof block.text === 'string' ? { ...block, text: this.#redact(block.text) } : block,
    );
    // An error's result may hold only text, so its images follow it.
    const fits = (block: JsonObject) => this.#unanswered.length > 0 && (!isError || block.type === 'text');
    const results = this.#unanswered.map((tool_use_id) => ({
      type: 'tool_result',
      tool_use_id,
      is_error: isError,
      content: blocks.filter(fits),
    }));
    const rest = blocks.filter((block) => !fits(block));
    this.#messages = [...this.#messages, { role: 'user', content: [...results, ...rest] }];
    this.#unanswered = [];
    const { content, stop_reason, usage } = await this.#send(this.#messages);
    this.usage = addUsage(this.usage, { requests: 1, ...usage });
    // An unfinished reply is not sent back.
    if (stop_reason !== 'tool_use' && stop_reason !== 'end_turn')
      return { kind: 'unusable', why: `the reply stopped with "${stop_reason}"` };
    if (content.length > 0) this.#messages = [...this.#messages, { role: 'assistant', content }];
    const uses = content.filter((block) => block.type === 'tool_use');
    this.#unanswered = uses.map(({ id }) => String(id));
    const [use] = uses;
    if (uses.length > 1) return { kind: 'unusable', why: `${uses.length} tools were called in one turn` };
    if (use) return { kind: 'call', name: String(use.name), input: use.input ?? {} };
    const texts = content.flatMap((block) => (isObject(block) && block.type === 'text' ? String(block.text) : []));
    return { kind: 'text', text: texts.join('\n') };
  }
}

/** Outside data for a prompt, as JSON between tags that it cannot close. */
export const tagged = (tag: string, data: unknown) =>
  `<${tag}>\n${JSON.stringify(data).replaceAll('<', '\\u003c')}\n</${tag}>`;
