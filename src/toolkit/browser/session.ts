import type { BrowserContext, Download, Locator, Page } from 'playwright-core';
import { ToolError } from '../errors.js';
import type { Browsers, PageOptions } from './browsers.js';
import { eventually, fill } from './gestures.js';
import { saveTrace } from './trace.js';
import { Traffic } from './traffic.js';

/** What an action is expected to set off. */
export interface Expected {
  /** The answer to its dialog. A question that nobody expected is not agreed to. */
  dialog?: { accept: boolean; text?: string };
  download?: boolean;
}

/** What an action did set off: the message of a dialog, and the name of a file. */
export interface Aftermath {
  dialog?: string;
  download?: string;
}

/** A traced browser context in which a flow is played, by playback or by the UI tools. */
export class BrowserSession {
  readonly context: BrowserContext;
  readonly traffic: Traffic;
  /** What was typed into fields that take secrets. */
  readonly secrets = new Set<string>();
  readonly #browsers: Browsers;
  readonly #tabs: Page[] = [];
  #current: Page | undefined;
  #expected: Expected = {};
  #seen: { dialog?: string; download?: Download } = {};

  static async open(browsers: Browsers, options: PageOptions): Promise<BrowserSession> {
    const session = new BrowserSession(await browsers.newContext(options), browsers);
    // A film of the screen could show a password, and could not be cleaned.
    await session.context.tracing.start({ snapshots: true, screenshots: false });
    return session;
  }

  private constructor(context: BrowserContext, browsers: Browsers) {
    this.context = context;
    this.traffic = new Traffic(context);
    this.#browsers = browsers;
    context.on('page', (page) => this.#tabs.push(page.on('download', (download) => (this.#seen.download = download))));
    context.on('dialog', (dialog) => {
      const answer = this.#expected.dialog;
      if (dialog.type() !== 'beforeunload') this.#seen.dialog = dialog.message();
      const accept = !/confirm|prompt/.test(dialog.type()) || answer?.accept;
      (accept ? dialog.accept(answer?.text) : dialog.dismiss()).catch(() => undefined);
    });
  }

  /** The tab that was last used. */
  get current(): Page | undefined {
    return this.#current?.isClosed() ? this.context.pages().at(-1) : this.#current;
  }

  /** A tab by the order of opening. One that a click is about to open is waited for. */
  async tab(index = 0, timeoutMs = 0): Promise<Page> {
    const page = await eventually(timeoutMs, async () => this.#tabs[index]);
    if (!page || page.isClosed())
      throw new ToolError(
        'ACTION_FAILED',
        `Tab ${index} is not open.`,
        'Tabs are counted from 0, in the order of opening.',
      );
    this.#current = page;
    return page;
  }

  /** Opens an address in a tab, which is made if it is not there. */
  async load(url: string, index = 0, { viewport, dialog }: Expected & PageOptions = {}): Promise<Page> {
    this.#expected = { dialog };
    if (this.#tabs[index]?.isClosed() !== false) {
      const page = await this.context.newPage();
      this.#tabs.splice(this.#tabs.indexOf(page), 1);
      this.#tabs[index] = page;
    }
    const page = await this.tab(index);
    if (viewport) await page.setViewportSize(viewport);
    await this.#browsers.visit(page, url);
    await this.traffic.settle();
    return page;
  }

  /** Makes a gesture and waits for what it has started, as a person would. */
  async act(expected: Expected, timeoutMs: number, gesture: () => Promise<unknown>): Promise<Aftermath> {
    [this.#expected, this.#seen] = [expected, {}];
    await gesture();
    await this.traffic.settle();
    const seen = this.#seen;
    await eventually(
      timeoutMs,
      async () => (!expected.dialog || 'dialog' in seen) && (!expected.download || seen.download),
    );
    const isWhole = expected.download && seen.download && (await seen.download.failure()) === null;
    return { dialog: seen.dialog, download: isWhole ? seen.download?.suggestedFilename() : undefined };
  }

  fill(field: Locator, value: string, timeoutMs: number): Promise<void> {
    return fill(field, value, timeoutMs, () => this.secrets.add(value));
  }

  /** Saves the trace since the last one, without `secrets` or its own, and gives its path. */
  saveTrace(secrets: readonly string[]): Promise<string> {
    return saveTrace(this.context, this.#browsers.settings.root, [...this.secrets, ...secrets]);
  }

  async close(): Promise<void> {
    // Only this removes the temporary folder of the trace.
    await this.context.tracing.stop().catch(() => undefined);
    await this.context.close().catch(() => undefined);
  }
}
