import type Anthropic from '@anthropic-ai/sdk';
import PQueue from 'p-queue';
import { messageOf, throwIfInterrupted, UatError } from '../core/errors.js';
import { compact, field, isObject } from '../core/json.js';
import { checkWholeNumber } from '../core/options.js';
import { Redactor } from '../core/redaction.js';
import { oneLine } from '../core/text.js';
import { withDeadline } from '../core/time.js';
import type { Model, ModelReply, ModelRequest } from './model.js';

const DEFAULT_MODELS = { economy: 'claude-haiku-5-5', mid: 'claude-sonnet-5-6' };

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
}

/** Claude, through Anthropic's SDK, which is loaded on the first request. */
export function claude(options: ClaudeOptions = {}): Model {
  const { model, apiKey, baseURL, timeoutMs = 120_000, maxRetries, concurrency = 4 } = options;
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  checkWholeNumber('maxRetries', maxRetries, 0);
  checkWholeNumber('concurrency', concurrency, 1);
  const queue = new PQueue({ concurrency });
  let client: Anthropic | undefined;

  async function ask(
    { tier, system, tools, messages, maxTokens }: ModelRequest,
    signal: AbortSignal,
  ): Promise<unknown> {
    const sdk = await import('@anthropic-ai/sdk');
    client ??= new sdk.default(compact({ apiKey, baseURL, maxRetries, logLevel: 'off' as const }));
    // Sampling options and a forced tool choice are refused by current models; this request works on all of them.
    const choice = tools.length > 0 && { tools, tool_choice: { type: 'auto', disable_parallel_tool_use: true } };
    const body = { model: model ?? DEFAULT_MODELS[tier], max_tokens: maxTokens, system, messages, ...choice };
    return client.messages.create(body as unknown as Anthropic.MessageCreateParamsNonStreaming, {
      signal,
      timeout: timeoutMs,
    });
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
        return checkReply(await queue.add(() => askInTime(request, signal), { signal }));
      } catch (cause) {
        throwIfInterrupted(signal, 'The request to Claude');
        const { text } = new Redactor([client?.apiKey ?? '', client?.authToken ?? '']);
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

/** The SDK does not check replies: a proxy's HTML page with status 200 resolves too. */
function checkReply(reply: unknown): ModelReply {
  const content = field(reply, 'content');
  if (!Array.isArray(content)) throw new Error('the reply is not a message');
  const tokens = (name: string) => Number(field(field(reply, 'usage'), name)) || 0;
  return {
    model: String(field(reply, 'model') ?? ''),
    content: content.filter(isObject),
    stop_reason: String(field(reply, 'stop_reason')),
    usage: { input_tokens: tokens('input_tokens'), output_tokens: tokens('output_tokens') },
  };
}
