import type { Browser, BrowserContext, BrowserContextOptions, Page, Response } from 'playwright-core';
import { oneLine } from '../../core/text.js';
import { browserSaid, ToolError } from '../errors.js';
import type { Root } from '../root.js';
import { type Engine, launch } from './launch.js';

/** The browser and the context that a page is wanted in. */
export interface PageOptions extends Pick<BrowserContextOptions, 'viewport' | 'storageState'> {
  engine?: Engine;
  headless?: boolean;
  /** Closes the page when it fires. */
  signal?: AbortSignal;
}

interface Running {
  browser: Promise<Browser>;
  users: number;
  idle?: NodeJS.Timeout;
}

const NAVIGATION_MS = 25_000;
/** Nothing but the markup's own styles and inline images takes effect. */
const INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'";
const INERT_CONTEXT = {
  javaScriptEnabled: false,
  offline: true,
  serviceWorkers: 'block',
  acceptDownloads: false,
} as const;
const INERT_URL = 'http://supplied.invalid/';

/** The toolkit's browsers. Each starts when it is first needed, and closes when it has not been used for a while. */
export class Browsers {
  readonly settings: { root: Root; browserPath?: string; idleMs: number };
  readonly #running = new Map<string, Running>();
  #closed = false;

  constructor(settings: Browsers['settings']) {
    this.settings = settings;
  }

  /** Gives `work` a blank page that shares nothing with any other, and closes it afterwards. */
  async withPage<T>(options: PageOptions, work: (page: Page) => Promise<T>): Promise<T> {
    const context = await this.newContext(options);
    return within(context, options.signal, work);
  }

  /** As {@link withPage}, for HTML from outside: none of its scripts runs, and it loads nothing. */
  async withMarkup<T>(html: string, options: PageOptions, work: (page: Page) => Promise<T>): Promise<T> {
    const context = await this.#open(options, true);
    return within(context, options.signal, async (page) => {
      const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': INERT };
      let served = false;
      await context.route('**', (route) => {
        const isFirst = !served;
        served = true;
        // An empty answer leaves the page where it is when a refresh tries to move it.
        return route.fulfill(isFirst ? { headers, body: html } : { status: 204 });
      });
      await page.goto(INERT_URL, { waitUntil: 'domcontentloaded' });
      return work(page);
    });
  }

  /** A context that lives until its user closes it. */
  async newContext(options: PageOptions): Promise<BrowserContext> {
    const context = await this.#open(options, false);
    await this.guard(context);
    return context;
  }

  /** Keeps a context's pages from loading files outside the root, also through a link, a frame or an image. */
  async guard(context: BrowserContext): Promise<void> {
    await context.route(/^file:/i, async (route) => {
      const allowed = await this.settings.root.resolve(route.request().url()).catch(() => undefined);
      await (allowed ? route.continue() : route.abort('accessdenied')).catch(() => undefined);
    });
  }

  /** Refuses what is not a web address, or a file under the root. */
  async checkUrl(url: string): Promise<string> {
    const { protocol = '', href = url } = URL.canParse(url) ? new URL(url) : {};
    if (protocol === 'file:') await this.settings.root.existing(href, 'page');
    if (/^(https?|file):$/.test(protocol) || href === 'about:blank') return href;
    const fix = 'Write it like http://127.0.0.1:3000/, or as a file: URL under the root.';
    throw new ToolError('INVALID_INPUT', `"${oneLine(url)}" is not an http, https or file URL.`, fix);
  }

  /** Loads a page, and gives it a moment to fetch what it shows. */
  async visit(page: Page, url: string): Promise<Response | null> {
    const href = await this.checkUrl(url);
    const response = await page
      .goto(href, { waitUntil: 'domcontentloaded', timeout: NAVIGATION_MS })
      .catch((thrown) => {
        const message = `The page did not load: ${browserSaid(thrown).replace(/\/\/[^/@\s]+@/, '//')}`;
        throw new ToolError('NAVIGATION_FAILED', message, 'Check the URL, and that the app is running.');
      });
    await page.waitForLoadState('load', { timeout: 5000 }).catch(() => undefined);
    return response;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#running].map(([key, running]) => this.#end(key, running)));
  }

  async #open(options: PageOptions, inert: boolean): Promise<BrowserContext> {
    if (this.#closed) throw new ToolError('BROWSER_FAILED', 'The toolkit is closed.', 'Start it again.');
    const { engine = 'chromium', headless = true, viewport, storageState } = options;
    const key = [engine, headless, inert].join();
    const running = this.#running.get(key) ?? this.#start(key, { engine, headless }, inert);
    clearTimeout(running.idle);
    running.users++;
    const release = () => {
      if (--running.users === 0) running.idle = setTimeout(() => this.#end(key, running), this.settings.idleMs).unref();
    };
    try {
      const context = await (await running.browser).newContext({ viewport, storageState, ...(inert && INERT_CONTEXT) });
      return context.once('close', release);
    } catch (thrown) {
      release();
      throw thrown instanceof ToolError ? thrown : new ToolError('BROWSER_FAILED', browserSaid(thrown), 'Try again.');
    }
  }

  #start(key: string, how: { engine: Engine; headless: boolean }, inert: boolean): Running {
    // A hint such as `preconnect` opens a socket without making a request, so inert pages get a browser that can reach nothing.
    const args = inert ? ['--host-resolver-rules=MAP * ~NOTFOUND'] : [];
    const browser = launch({ ...how, browserPath: this.settings.browserPath }, (type, options) =>
      type.launch({ ...options, args }),
    );
    const running: Running = { browser, users: 0 };
    const forget = () => this.#running.get(key) === running && this.#running.delete(key);
    browser.then((started) => started.once('disconnected', forget), forget);
    this.#running.set(key, running);
    return running;
  }

  async #end(key: string, running: Running): Promise<void> {
    clearTimeout(running.idle);
    if (this.#running.get(key) === running) this.#running.delete(key);
    await running.browser.then((browser) => browser.close()).catch(() => undefined);
  }
}

async function within<T>(context: BrowserContext, signal: AbortSignal | undefined, work: (page: Page) => Promise<T>) {
  const close = () => context.close().catch(() => undefined);
  signal?.addEventListener('abort', close);
  try {
    return await work(await context.newPage());
  } catch (thrown) {
    if (!(thrown instanceof Error) || !/^\w+\.\w+: /.test(thrown.message)) throw thrown;
    throw new ToolError('BROWSER_FAILED', browserSaid(thrown), 'Try again once the page has settled.');
  } finally {
    signal?.removeEventListener('abort', close);
    await close();
  }
}
