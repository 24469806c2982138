import PQueue from 'p-queue';
import type { BrowserContext, Locator, Page } from 'playwright-core';
import { compact, deepEqual, type Json } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import type { PageOptions } from '../browser/browsers.js';
import { Dialogs } from '../browser/dialogs.js';
import { frameAt } from '../browser/frames.js';
import { eventually, unlessNavigating } from '../browser/gestures.js';
import { Traffic } from '../browser/traffic.js';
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
  #session:
    | { context: BrowserContext; traffic: Traffic; dialogs: Dialogs; tabs: Page[]; options: PageOptions }
    | undefined;
  #current: Page | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  /** The tab that was last used. */
  get current(): Page | undefined {
    return this.#current?.isClosed() ? this.#session?.context.pages().at(-1) : this.#current;
  }

  get dialogs(): Dialogs | undefined {
    return this.#session?.dialogs;
  }

  /** Runs one call at a time. What Playwright throws is a failure of the action. */
  use<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.add(async () => {
      clearTimeout(this.#idle);
      try {
        return await work();
      } catch (thrown) {
        if (thrown instanceof ToolError) throw thrown;
        if (this.#session?.context.browser()?.isConnected() === false)
          throw new ToolError('BROWSER_FAILED', 'The browser has gone.', 'Call ui_open again.', { recoverable: true });
        if (/Unknown key|Unknown modifier/.test(browserSaid(thrown)))
          throw new ToolError(
            'INVALID_INPUT',
            browserSaid(thrown),
            'Name the key as Playwright does, such as Enter or Control+a.',
          );
        throw new ToolError('ACTION_FAILED', browserSaid(thrown), 'Look at the page with ui_screenshot.', {
          recoverable: true,
        });
      } finally {
        this.#idle = setTimeout(() => void this.close(), this.#bench.browsers.settings.idleMs).unref();
      }
    });
  }

  /** A tab to load a page in. Another browser, or `fresh`, starts a new session. */
  async open(options: PageOptions, { tab = 0, fresh = false }): Promise<Page> {
    const { viewport, ...browser } = options;
    const differs = Object.entries(browser).some(
      ([key, value]) =>
        value !== undefined && !deepEqual(value as Json, this.#session?.options[key as keyof PageOptions] as Json),
    );
    if (fresh || differs || !this.#session?.context.browser()?.isConnected()) await this.close();
    this.#session ??= await this.#start(options);
    const { context, tabs, traffic } = this.#session;
    if (tab > tabs.length)
      throw new ToolError('INVALID_INPUT', `There is no tab ${tab}.`, `The next new tab is ${tabs.length}.`);
    // The last click may still be saving something.
    if (tabs.length > 0) await traffic.settle(1000);
    const page = tabs[tab]?.isClosed() === false ? tabs[tab] : await context.newPage();
    if (tabs.indexOf(page) !== tab) tabs.splice(tab, 1, ...tabs.splice(tabs.indexOf(page), 1));
    if (viewport) await page.setViewportSize(viewport);
    this.#current = page;
    return page;
  }

  /** A tab by the order of opening. One that a click is about to open is waited for. */
  async page({ tab = 0, timeout_ms = 0 }): Promise<Page> {
    const tabs = this.#session?.tabs;
    if (!tabs)
      throw new ToolError('NO_PAGE', 'No page is open.', 'Call ui_open first. A page that is left unused is closed.', {
        recoverable: true,
      });
    const page = await eventually(timeout_ms, async () => tabs[tab]);
    if (!page || page.isClosed())
      throw new ToolError(
        'ACTION_FAILED',
        `Tab ${tab} is not open.`,
        'Tabs are counted from 0, in the order of opening.',
      );
    this.#current = page;
    return page;
  }

  /** The elements that a locator matches just now. */
  async matches(page: Page, { locator, frames }: Omit<Place, 'timeout_ms'>): Promise<{ all?: Locator; count: number }> {
    const look = async () => {
      const frame = await frameAt(page, frames);
      return frame && { all: locate(frame, locator), count: await countMatches(frame, locator) };
    };
    return (await look().catch(unlessNavigating)) ?? { count: 0 };
  }

  /** Waits until a locator matches one element. It never heals, since a plan must fail when its page changes. */
  async element(page: Page, place: Place): Promise<Locator> {
    let count = 0;
    const found = await eventually(place.timeout_ms, async () => {
      const now = await this.matches(page, place);
      count = now.count;
      return count === 1 && now.all;
    });
    if (found) return found;
    const shown = oneLine(place.locator);
    if (count > 1)
      throw new ToolError(
        'ELEMENT_AMBIGUOUS',
        `${shown} matches ${count} elements.`,
        'Narrow the locator, or let generate_resilient_locator write one.',
      );
    const frame = await frameAt(page, place.frames).catch(() => undefined);
    const healing = frame && (await heal(frame, { locator: place.locator }).catch(() => undefined));
    const fix =
      healing?.outcome === 'healed'
        ? `If only the markup has changed, use ${healing.locator}`
        : 'Look at the page with ui_screenshot.';
    throw new ToolError(
      'ELEMENT_NOT_FOUND',
      `No element matches ${shown}${frame ? '' : ': its frame is not there'}.`,
      fix,
      { recoverable: true },
    );
  }

  /** Gives what an action has started a moment to end. */
  async settle(): Promise<void> {
    await this.#session?.traffic.settle(2000);
  }

  async close(): Promise<void> {
    const context = this.#session?.context;
    clearTimeout(this.#idle);
    this.#session = this.#current = undefined;
    await context?.close().catch(() => undefined);
  }

  async #start(options: PageOptions) {
    const context = await this.#bench.browsers.newContext(options);
    const tabs: Page[] = [];
    context.on('page', (page) => tabs.push(page));

    return {
      context,
      tabs,
      traffic: new Traffic(context),
      dialogs: new Dialogs(context),
      options: { engine: 'chromium', headless: true, ...compact(options) } as PageOptions,
    };
  }
}
