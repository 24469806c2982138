import PQueue from 'p-queue';
import { messageOf, throwIfInterrupted, UatError } from '../core/errors.js';
import { compact, field, isObject, type Json, mapStrings } from '../core/json.js';
import { checkWholeNumber, invalidOption, usageError } from '../core/options.js';
import { Redactor } from '../core/secrets/redaction.js';
import { oneLine } from '../core/text.js';
import { withDeadline } from '../core/time.js';
import type { Model, ModelReply, ModelRequest } from './model.js';
import { costOf, type Prices, pricesOf } from './usage.js';

const DEFAULT_MODELS = { economy: 'claude-haiku-5-5', mid: 'claude-sonnet-5-6' };

/** What is needed of an SDK client. Those for Bedrock and Vertex have it too. */
export interface MessagesClient {
  messages: { create(body: never, options: { signal: AbortSignal; timeout: number }): PromiseLike<unknown> };
}

/** How to reach Claude. With no key or address, the SDK takes them from its own environment variables. */
export interface ClaudeOptions {
  /** A model id. By default each job uses the cheapest tier that suits it. */
  model?: string;
  apiKey?: string;
  baseURL?: string;
  /** How long one request may take, retries included. The default is two minutes. */
  timeoutMs?: number;
  /** How often the SDK retries a request that was rate-limited or lost. The default is 2. */
  maxRetries?: number;
  /** How many requests may be under way at once, over all the runs that share this model. The default is 4. */
  concurrency?: number;
  /** Your own SDK client, in place of `apiKey`, `baseURL` and `maxRetries`. */
  client?: MessagesClient;
  /** No request starts once this many US dollars are spent, over all the jobs that share this model. */
  budgetUsd?: number;
  /** What the model costs, if that is not its list price. */
  prices?: Prices;
}

/** Claude, through Anthropic's SDK, which is loaded on the first request. */
export function claude(options: ClaudeOptions = {}): Model {
  checkOptions(options);
  const { model, apiKey, baseURL, timeoutMs = 120_000, maxRetries, concurrency = 4, budgetUsd, prices } = options;
  const queue = new PQueue({ concurrency });
  let client = options.client;
  let spent = 0;

  async function ask(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    if (budgetUsd !== undefined && spent >= budgetUsd) {
      throw new UatError('BUDGET_SPENT', `Claude's budget of $${budgetUsd} is spent.`, {
        suggestion: 'Raise the budget.',
      });
    }
    if (!client) {
      const sdk = await import('@anthropic-ai/sdk');
      client ??= new sdk.default(compact({ apiKey, baseURL, maxRetries, logLevel: 'off' as const }));
    }
    const id = model ?? DEFAULT_MODELS[request.tier];
    const reply = checkReply(
      await client.messages.create(bodyOf(request, id) as never, { signal, timeout: timeoutMs }),
    );
    const rates = prices ?? pricesOf(id);
    if (!rates) return reply;
    const cost_usd = costOf(reply.usage, rates);
    spent += cost_usd;
    return { ...reply, usage: { ...reply.usage, cost_usd } };
  }

  // The SDK waits out any Retry-After, however long, unless a signal ends it.
  const askInTime = (request: ModelRequest, signal: AbortSignal | undefined) =>
    withDeadline({ signal, afterMs: timeoutMs }, (deadline) =>
      ask(request, deadline).catch((cause: unknown) => {
        throw deadline.aborted ? new Error(`no answer within ${timeoutMs} ms`) : cause;
      }),
    );

  return {
    async send(request, { signal } = {}) {
      try {
        return await queue.add(() => askInTime(request, signal), { signal });
      } catch (cause) {
        throwIfInterrupted(signal, 'The request to Claude');
        if (cause instanceof UatError) throw cause;
        const keys = ['apiKey', 'authToken'].map((name): unknown => Reflect.get(client ?? {}, name));
        const { text } = new Redactor(keys.filter((key) => typeof key === 'string'));
        throw new UatError(
          'MODEL_UNAVAILABLE',
          `Claude could not be reached: ${oneLine(text(messageOf(cause)), 400)}`,
          {
            suggestion: 'Check ANTHROPIC_API_KEY, the model id and the network.',
            recoverable: true,
            cause,
          },
        );
      }
    },
  };
}

function checkOptions({ model, timeoutMs, maxRetries, concurrency, client, budgetUsd, prices }: ClaudeOptions): void {
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  checkWholeNumber('maxRetries', maxRetries, 0);
  checkWholeNumber('concurrency', concurrency, 1);
  if (client !== undefined && typeof client?.messages?.create !== 'function')
    throw usageError('client has no messages.create.', 'Pass an SDK client.');
  const above = prices?.above ? [prices.above.tokens, prices.above.input, prices.above.output] : [];
  if (
    prices !== undefined &&
    ![prices?.input, prices?.output, ...above].every((n) => Number.isFinite(n) && Number(n) >= 0)
  )
    throw invalidOption('prices', prices, 'Give dollars for a million tokens, as { input: 2, output: 10 }.');
  if (budgetUsd === undefined) return;
  if (!(Number.isFinite(budgetUsd) && budgetUsd > 0))
    throw invalidOption('budgetUsd', budgetUsd, 'Use a number above 0.');
  if (model !== undefined && !prices && !pricesOf(model))
    throw usageError(
      `A budget cannot be kept, because the prices of ${model} are not known.`,
      'Leave the budget out, or give claude() the prices.',
    );
}

/** Sampling options and a forced tool choice are refused by current models; this request works on all of them. */
function bodyOf({ system, tools, messages, maxTokens, continues }: ModelRequest, model: string): Json {
  // The breakpoints stay where they are from turn to turn, since an earlier message must not change.
  const cached = (blocks: object[]) =>
    blocks.map((block, i) => (i === blocks.length - 1 ? { ...block, cache_control: { type: 'ephemeral' } } : block));
  const body: unknown = {
    model,
    max_tokens: maxTokens,
    system: cached([{ type: 'text', text: system }]),
    messages: messages.map((turn, i) => (i === 0 && continues ? { ...turn, content: cached(turn.content) } : turn)),
    ...(tools.length > 0 && { tools, tool_choice: { type: 'auto', disable_parallel_tool_use: true } }),
  };
  // Half of a surrogate pair, which a server may send and a cut may leave, is not JSON to the API.
  const whole = (text: string) => text.replace(/\p{Surrogate}/gu, '\ufffd');
  return mapStrings(body as Json, whole, whole);
}

/** The SDK does not check replies: a proxy's HTML page with status 200 resolves too. */
function checkReply(reply: unknown): ModelReply {
  const content = field(reply, 'content');
  if (!Array.isArray(content)) throw new Error('the reply is not a message');
  const tokens = (name: string) => Number(field(field(reply, 'usage'), name)) || 0;
  return {
    model: String(field(reply, 'model') ?? ''),
    content: content.filter(isObject),
    stop_reason: String(field(reply, 'stop_reason')),
    usage: compact({
      input_tokens: tokens('input_tokens'),
      output_tokens: tokens('output_tokens'),
      cache_read_tokens: tokens('cache_read_input_tokens') || undefined,
      cache_write_tokens: tokens('cache_creation_input_tokens') || undefined,
    }),
  };
}
