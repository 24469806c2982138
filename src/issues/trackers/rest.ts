import PQueue from 'p-queue';
import { messageOf, UatError } from '../../core/errors.js';
import { field, type Json } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { oneLine } from '../../core/text.js';
import { pause, withDeadline } from '../../core/time.js';
import { VERSION } from '../../core/version.js';
import { retryAfterMs } from '../../mcp/http/facts.js';

/** One forge's API, and how patient to be with it. */
export interface Endpoint {
  /** `GitHub`. */
  name: string;
  /** The address that paths are added to. */
  base: string;
  token?: string;
  /** The variable in which the command line looks for the token. */
  tokenName: string;
  headers: Record<string, string>;
  timeoutMs: number;
  writeGapMs: number;
  maxWaitMs: number;
}

export interface Reply {
  body: Json;
  headers: Headers;
}

interface Request {
  method: 'GET' | 'POST' | 'PATCH';
  path: string;
  body?: object;
  signal?: AbortSignal;
}

type Answer = { status: number; body: Json | undefined; headers: Headers };

/** The forge answered, and the answer is no. */
export class Refusal extends UatError {
  readonly status: number;

  constructor(status: number, message: string, suggestion: string) {
    super('TRACKER_UNAVAILABLE', message, { suggestion });
    this.status = status;
  }
}

const MOST = { redirects: 5, readRetries: 2, limitRetries: 3 };
const RETRY_MS = 250;
const UNTIMED_LIMIT_MS = 60_000;

/**
 * A forge's JSON API. Writes go one at a time, and one that may have arrived is never sent again. The token goes only
 * to the origin of `base`.
 */
export class Rest {
  readonly #endpoint: Endpoint;
  readonly #writes = new PQueue({ concurrency: 1 });
  #nextWriteAt = 0;
  #limitedUntil = 0;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async get(path: string, signal?: AbortSignal): Promise<Reply> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.#send({ method: 'GET', path, signal });
      } catch (thrown) {
        const hopeless = thrown instanceof Refusal || this.#limitedUntil > Date.now() || signal?.aborted;
        if (hopeless || retries === MOST.readRetries || (thrown as Error).cause === 'timeout') throw thrown;
        await pause(RETRY_MS * 2 ** retries, signal);
      }
    }
  }

  write(method: 'POST' | 'PATCH', path: string, body: object, signal?: AbortSignal): Promise<Reply> {
    return this.#writes.add(async () => {
      await waitUntil(this.#nextWriteAt, signal);
      return this.#send({ method, path, body, signal }).finally(() => {
        this.#nextWriteAt = Date.now() + this.#endpoint.writeGapMs;
      });
    });
  }

  /** A request that was refused for its rate did nothing, so it is sent again when the limit has passed. */
  async #send(request: Request): Promise<Reply> {
    const { name, maxWaitMs } = this.#endpoint;
    for (let retries = 0; ; retries++) {
      if (this.#limitedUntil - Date.now() > maxWaitMs || retries > MOST.limitRetries) {
        const until = new Date(this.#limitedUntil).toISOString().slice(11, 19);
        throw this.#unavailable(`${name} limits our requests until ${until} UTC.`);
      }
      await waitUntil(this.#limitedUntil, request.signal);
      const answer = await this.#follow(request);
      const waitMs = rateLimitIn(answer);
      if (waitMs === undefined) return this.#accept(answer, request);
      this.#limitedUntil = Date.now() + waitMs;
    }
  }

  async #follow(request: Request): Promise<Answer> {
    const { name, base } = this.#endpoint;
    let url = new URL(request.path.startsWith('/') ? base + request.path : request.path);
    for (let redirects = 0; redirects <= MOST.redirects; redirects++) {
      if (url.origin !== new URL(base).origin) {
        const message = `${name} pointed to ${oneLine(url.origin)}, and the token is sent only to ${new URL(base).origin}.`;
        throw new Refusal(0, message, "If the tracker has moved, give its new address as the tracker's URL.");
      }
      const answer = await this.#fetch(url, request);
      const location = answer.status >= 300 && answer.status < 400 ? answer.headers.get('location') : null;
      if (!location || !URL.canParse(location, url.href)) return answer;
      url = new URL(location, url);
    }
    throw new Refusal(0, `${name} redirects in a circle.`, "Check the tracker's URL.");
  }

  #fetch(url: URL, { method, body, signal }: Request): Promise<Answer> {
    const { name, token, tokenName, headers, timeoutMs } = this.#endpoint;
    if (!token) throw new Refusal(401, `There is no token for ${name}.`, `Set ${tokenName}, or pass token.`);
    const ours = { authorization: `Bearer ${token}`, 'user-agent': `mcp-uat/${VERSION}` };
    return withDeadline({ signal, afterMs: timeoutMs }, async (deadline) => {
      try {
        const response = await fetch(url, {
          method,
          headers: { ...headers, ...ours, ...(body && { 'content-type': 'application/json' }) },
          body: body && JSON.stringify(body),
          redirect: 'manual',
          signal: deadline,
        });
        return { status: response.status, headers: response.headers, body: tryParseJson(await response.text()) };
      } catch (thrown) {
        if (deadline.aborted) throw this.#unavailable(`${name} did not answer within ${timeoutMs} ms.`, 'timeout');
        throw this.#unavailable(`Cannot reach ${name} at ${url.origin}: ${this.#quoted(messageOf(thrown))}.`);
      }
    });
  }

  #accept({ status, body, headers }: Answer, { method, path }: Request): Reply {
    const { name, base, tokenName } = this.#endpoint;
    const asked = `${method} ${path.replace(/\?.*/, '')}`;
    if (status >= 200 && status < 300) {
      if (body !== undefined) return { body, headers };
      throw this.#unavailable(`${name} did not answer ${asked} with JSON. Is ${base} the address of its API?`);
    }
    const said = field(body, 'message');
    const why = typeof said === 'string' && said ? ` (${this.#quoted(said).replace(/\.$/, '')})` : '';
    const message = `${name} answered ${status} to ${asked}${why}.`;
    if (status >= 500 || status === 408) throw this.#unavailable(message);
    const fixes: Record<number, string> = {
      401: `The token is wrong or has expired: check ${tokenName}.`,
      403: 'Give the token the right to write issues in this repository.',
      404: "Check the repository's name, that it has issues switched on, and that the token may see it.",
      410: "Switch on issues in the repository's settings.",
    };
    throw new Refusal(status, message, fixes[status] ?? "Check the tracker's URL and the repository's settings.");
  }

  #quoted(text: string): string {
    return oneLine(new Redactor([this.#endpoint.token ?? '']).text(text), 300);
  }

  #unavailable(message: string, cause?: 'timeout'): UatError {
    return new UatError('TRACKER_UNAVAILABLE', message, { suggestion: 'Try again later.', recoverable: true, cause });
  }
}

/** How long to wait, if the answer says that we are limited. A 403 can also be a plain refusal. */
function rateLimitIn({ status, headers, body }: Answer): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get('retry-after')) return retryAfterMs(headers, UNTIMED_LIMIT_MS);
  const reset = Number(headers.get('x-ratelimit-reset')) * 1000;
  if (headers.get('x-ratelimit-remaining') === '0' && reset > 0) {
    // The forge's own clock says how far off the reset is.
    return Math.max(1000, reset - (Date.parse(headers.get('date') ?? '') || Date.now()));
  }
  return status === 429 || /rate limit|abuse/i.test(String(field(body, 'message'))) ? UNTIMED_LIMIT_MS : undefined;
}

/** A timer may fire a little early. */
async function waitUntil(time: number, signal?: AbortSignal): Promise<void> {
  while (Date.now() < time && !signal?.aborted) await pause(time - Date.now(), signal);
}
