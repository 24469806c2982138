import type { BrowserContext, Request } from 'playwright-core';
import { pause } from '../../core/time.js';

/** Tells when a context's pages have stopped fetching things. */
export class Traffic {
  readonly #open = new Set<Request>();
  #lastChange = Date.now();

  constructor(context: BrowserContext) {
    const ended = (request: Request) => {
      if (this.#open.delete(request)) this.#lastChange = Date.now();
    };
    context.on('requestfinished', ended).on('requestfailed', ended);
    context.on('request', (request) => {
      // A stream never ends.
      if (!['eventsource', 'websocket', 'media'].includes(request.resourceType())) this.#open.add(request);
    });
  }

  isQuietFor(ms: number): boolean {
    return this.#open.size === 0 && Date.now() - this.#lastChange >= ms;
  }

  /** Waits for a quiet moment, but not for long: some pages poll. */
  async settle(mostMs = 3000): Promise<void> {
    const deadline = Date.now() + mostMs;
    do await pause(50);
    while (!this.isQuietFor(150) && Date.now() < deadline);
    // A request that outlasts the wait is a poll, and holds up no later step.
    this.#open.clear();
  }
}
