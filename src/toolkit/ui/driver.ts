import PQueue from 'p-queue';
import type { Locator, Page } from 'playwright-core';
import { UatError } from '../../core/errors.js';
import { oneLine } from '../../core/text.js';
import type { PageOptions } from '../browser/browsers.js';
import { frameAt } from '../browser/frames.js';
import { eventually, unlessNavigating } from '../browser/gestures.js';
import { BrowserSession } from '../browser/session.js';
import { browserSaid, ToolError } from '../errors.js';
import { heal } from '../locators/heal.js';
import { countMatches, locate } from '../locators/syntax.js';
import type { Workbench } from '../tool.js';

/** Where an element is. */
export interface Place {
  locator: string;
  frames?: string[];
  timeout_ms: number;
}

/** The browser session that the UI tools share. Its cookies last until it is closed, or left unused. */
export class Driver {
  readonly #bench: Workbench;
  readonly #turns = new PQueue({ concurrency: 1 });
  #open: { session: BrowserSession; options: PageOptions } | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  get current(): Page | undefined {
    return this.#open?.session.current;
  }

  get session(): BrowserSession {
    if (this.#open) return this.#open.session;
    throw new ToolError('NO_PAGE', 'No page is open.', 'Call ui_open first. A page that is left unused is closed.', {
      recoverable: true,
    });
  }

  get #isGone(): boolean {
    return this.#open?.session.context.browser()?.isConnected() === false;
  }

  /** Runs one call at a time. What Playwright throws is a failure of the action. */
  use<T>(work: (driver: Driver) => Promise<T>): Promise<T> {
    return this.#turns.add(async () => {
      clearTimeout(this.#idle);
      try {
        return await work(this);
      } catch (thrown) {
        if (thrown instanceof ToolError || thrown instanceof UatError) throw thrown;
        const said = browserSaid(thrown);
        if (this.#isGone) throw new ToolError('BROWSER_FAILED', 'The browser has gone.', 'Call ui_open again.');
        if (/Unknown key|Unknown modifier/.test(said))
          throw new ToolError('INVALID_INPUT', said, 'Name the key as Playwright does, such as Enter or Control+a.');
        throw new ToolError('ACTION_FAILED', said, 'Look at the page with ui_screenshot.', { recoverable: true });
      } finally {
        this.#idle = setTimeout(() => void this.close(), this.#bench.browsers.settings.idleMs).unref();
      }
    });
  }

  /** The session to load a page in. Another browser, a storage state or `fresh` starts a new one. */
  async start(options: PageOptions, fresh: boolean): Promise<BrowserSession> {
    const { engine = 'chromium', headless = true } = this.#open?.options ?? {};
    const differs = (options.engine ?? engine) !== engine || (options.headless ?? headless) !== headless;
    if (fresh || differs || options.storageState || this.#isGone) await this.close();
    this.#open ??= { session: await BrowserSession.open(this.#bench.browsers, options), options };
    return this.#open.session;
  }

  async close(): Promise<void> {
    const session = this.#open?.session;
    clearTimeout(this.#idle);
    this.#open = undefined;
    await session?.close();
  }
}

/** The elements that a locator matches just now. */
export async function matchesAt(page: Page, { locator, frames }: Place): Promise<{ all?: Locator; count: number }> {
  const look = async () => {
    const frame = await frameAt(page, frames);
    return frame && { all: locate(frame, locator), count: await countMatches(frame, locator) };
  };
  return (await look().catch(unlessNavigating)) ?? { count: 0 };
}

/** Waits until a locator matches one element. It never heals, since a plan must fail when its page changes. */
export async function elementAt(page: Page, place: Place): Promise<Locator> {
  let count = 0;
  const found = await eventually(place.timeout_ms, async () => {
    const now = await matchesAt(page, place);
    count = now.count;
    return count === 1 && now.all;
  });
  if (found) return found;
  const shown = oneLine(place.locator);
  const narrow = 'Narrow the locator, or let generate_resilient_locator write one.';
  if (count > 1) throw new ToolError('ELEMENT_AMBIGUOUS', `${shown} matches ${count} elements.`, narrow);
  const frame = await frameAt(page, place.frames).catch(() => undefined);
  const healing = frame && (await heal(frame, { locator: place.locator }).catch(() => undefined));
  const fix =
    healing?.outcome === 'healed'
      ? `If only the markup has changed, use ${healing.locator}`
      : 'Look at the page with ui_screenshot.';
  const message = `No element matches ${shown}${frame ? '' : ': its frame is not there'}.`;
  throw new ToolError('ELEMENT_NOT_FOUND', message, fix, { recoverable: true });
}
