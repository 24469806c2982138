import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import type { BrowserContext, Frame, Page, Request } from 'playwright-core';
import { messageOf } from '../../core/errors.js';
import { compact } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { pause, settlesWithin } from '../../core/time.js';
import { frameChain } from '../browser/frames.js';
import { exposeEngine } from '../browser/internals.js';
import { launch } from '../browser/launch.js';
import { readStorageState, saveStorageState } from '../browser/storage-state.js';
import { Traffic } from '../browser/traffic.js';
import type { Workbench } from '../tool.js';
import { RECORDING_FORMAT_VERSION, type Recording, SIGHTING } from './format.js';
import { BINDING, SCRIPT, SHOWS_SECRET } from './page/script.js';
import { saveRecording } from './store.js';
import { type Entry, transcribe } from './transcript.js';

/** How a recording starts. */
export interface Setting extends Pick<Recording, 'id' | 'browser' | 'viewport' | 'storage_state'> {
  file: string;
  headless: boolean;
  url?: string;
}

const MOST = { entries: 50_000, screenshots: 200, uploads: 100 };
/** How long after an action its screenshot is taken, and the file saved. */
const SETTLING_MS = 300;
/** A page can name any file as uploaded, and a test runner would run these wherever they lie. */
const RUNS_BY_ITSELF = /[._-](spec|test)\.([cm]?[jt]sx?|py)$|(^|[/\\])(conftest|test_.*|__init__)\.py$/is;
/** A person may stop to think. */
const PATIENCE = 6;

/** One browser that is being recorded. The file is saved as it goes, so a crash loses only the last moment. */
export class Recorder {
  /** The debugging port, for Chromium. */
  port: number | undefined;
  readonly #bench: Workbench;
  readonly #setting: Setting;
  readonly #started = new Date();
  readonly #entries: Entry[] = [];
  readonly #tabs: Page[] = [];
  readonly #screenshots: string[] = [];
  readonly #copies = new Map<string, string>();
  readonly #frames = new WeakMap<Frame, Promise<string[] | undefined>>();
  readonly #navigations = new WeakMap<Page, Request>();
  readonly #work = new PQueue({ concurrency: 1 });
  #context: BrowserContext | undefined;
  #traffic: Traffic | undefined;
  #profile: string | undefined;
  #timers: { settle?: NodeJS.Timeout; idle?: NodeJS.Timeout } = {};
  #ending: Promise<void> | undefined;
  #problem: string | undefined;

  constructor(bench: Workbench, setting: Setting) {
    this.#bench = bench;
    this.#setting = setting;
  }

  get isOpen(): boolean {
    return this.#ending === undefined;
  }

  /** The passwords that were typed. They are in no file. */
  get passwords(): Record<string, string> {
    return transcribe(this.#entries, this.#copies).passwords;
  }

  async start(): Promise<void> {
    const { browsers, root } = this.#bench;
    const { browser: engine, headless, viewport, url, storage_state } = this.#setting;
    try {
      const state = storage_state && (await readStorageState(storage_state, root));
      // Only a profile's own context can be seen through the debugging port.
      const profile = await mkdtemp(join(tmpdir(), 'mcp-uat-browser-'));
      this.#profile = profile;
      const args = engine === 'chromium' ? ['--remote-debugging-port=0'] : [];
      const context = await launch({ engine, headless, browserPath: browsers.settings.browserPath }, (type, options) =>
        type.launchPersistentContext(profile, { ...options, args, viewport }),
      );
      [this.#context, this.#traffic] = [context, new Traffic(context)];
      if (engine === 'chromium')
        this.port = Number.parseInt(await readFile(join(profile, 'DevToolsActivePort'), 'utf8'), 10);
      if (state) await context.setStorageState(state);
      await browsers.guard(context);
      await exposeEngine(context);
      await context.exposeBinding(BINDING, ({ page, frame }, sighting: unknown) => this.#note(page, frame, sighting));
      await context.addInitScript(SCRIPT);
      // With a listener, Playwright leaves a dialog to the person.
      context.on('dialog', () => undefined).on('page', (page) => this.#watch(page));
      context.on('close', () => void this.end().catch(() => undefined));
      const page = context.pages()[0] ?? (await context.newPage());
      this.#watch(page);
      if (url) await browsers.visit(page, url);
      this.#stayAwake();
    } catch (thrown) {
      this.#ending = this.#release();
      await this.#ending;
      throw thrown;
    }
  }

  /** The tab that was last used, while the browser is open. */
  get page(): Page | undefined {
    const last = this.#tabs[this.#entries.at(-1)?.tab ?? 0];
    return last?.isClosed() ? this.#context?.pages()[0] : last;
  }

  /** Saves the browser's cookies and storage. */
  async saveState(path: string) {
    // The last click may be the one that signs in.
    await this.#traffic?.settle();
    return this.#context && saveStorageState(this.#context, path, this.#bench.root, Object.values(this.passwords));
  }

  /** Saves the recording and closes the browser. Calling it again changes nothing. */
  end(): Promise<void> {
    this.#ending ??= (async () => {
      try {
        // The page may still be reporting the last action, or be on its way to the next page.
        await pause(SETTLING_MS);
        await this.#traffic?.settle();
        await this.#work.add(() => this.#photograph());
        await this.#save();
      } finally {
        await this.#release();
      }
    })();
    return this.#ending;
  }

  #watch(page: Page): void {
    if (this.#tabs.includes(page)) return;
    this.#tabs.push(page);
    // A frame may be gone by the time that its action is reported.
    page.on('framenavigated', (frame) => void this.#chainOf(frame));
    page.on('download', (download) => {
      const at = Math.max(Date.now(), this.#entries.at(-1)?.at ?? 0);
      this.#note(page, page.mainFrame(), { kind: 'download', name: download.suggestedFilename(), at });
    });
    page.on('request', (request) => {
      if (request.isNavigationRequest() && request.frame() === page.mainFrame()) this.#navigations.set(page, request);
    });
  }

  #note(page: Page, frame: Frame, reported: unknown): void {
    const { data: sighting } = SIGHTING.safeParse(reported);
    if (!sighting || this.#entries.length >= MOST.entries) return;
    this.#watch(page);
    const tab = this.#tabs.indexOf(page);
    const isFirst = !this.#entries.some(
      (entry) => entry.tab === tab && entry.kind === 'arrived' && entry.url !== 'about:blank',
    );
    const entry: Entry = { ...sighting, tab };
    if (entry.kind === 'arrived') entry.typedUrl = firstUrlOf(this.#navigations.get(page), entry.url);
    if (entry.kind === 'file') void this.#work.add(() => this.#copy(entry).catch(() => undefined));
    else this.#entries.push(entry);
    const chain = entry.kind === 'action' ? this.#chainOf(frame) : undefined;
    void this.#work.add(async () => {
      entry.frames = await chain;
      entry.opened = isFirst && (await page.opener().catch(() => null)) !== null;
    });
    // A page that refreshes itself is no sign of a person.
    if (entry.kind === 'action') this.#stayAwake();
    clearTimeout(this.#timers.settle);
    if (this.#ending) return;
    this.#timers.settle = setTimeout(() => {
      void this.#work.add(() =>
        this.#photograph()
          .then(() => this.#save())
          .catch((thrown) => (this.#problem ??= messageOf(thrown))),
      );
    }, SETTLING_MS);
  }

  /** A file that is not copied leaves its upload unrecorded. */
  async #copy({ id, name, base64 }: Entry & { kind: 'file' }): Promise<void> {
    const content = Buffer.from(base64, 'base64');
    const holdsPassword = Object.values(this.passwords).some((one) => one.length > 3 && content.includes(one));
    if (holdsPassword || RUNS_BY_ITSELF.test(name) || this.#copies.size >= MOST.uploads) return;
    const path = join(
      this.#beside('files', this.#copies.size),
      basename(name.replaceAll('\\', '/')).replace(/^\.*$/, 'file'),
    );
    this.#copies.set(id, await this.#bench.root.write(path, content));
  }

  /** The path of the next thing in one of the folders beside the recording. */
  #beside(folder: string, taken: number): string {
    const { file, id } = this.#setting;
    return `${file.replace(/\.json$/i, '')}-${folder}/${id.slice(0, 8)}-${String(taken + 1).padStart(3, '0')}`;
  }

  #chainOf(frame: Frame): Promise<string[] | undefined> {
    const known =
      this.#frames.get(frame) ??
      (frame.parentFrame() ? frameChain(frame).catch(() => ['iframe']) : Promise.resolve(undefined));
    this.#frames.set(frame, known);
    return known;
  }

  async #photograph(): Promise<void> {
    const [page, entry] = [this.page, this.#entries.findLast(({ kind }) => kind === 'action' || kind === 'arrived')];
    if (!page || entry?.screenshot || this.#screenshots.length >= MOST.screenshots) return;
    const shot = async () => {
      const exposed = await Promise.all(
        page.frames().map((frame) => frame.evaluate(`window.${SHOWS_SECRET}?.()`).catch(() => false)),
      );
      return exposed.includes(true) ? undefined : page.screenshot({ caret: 'initial', timeout: 3000 });
    };
    // An open dialog keeps the page from answering.
    const taking = shot().catch(() => undefined);
    const png = (await settlesWithin(taking, 4000)) && (await taking);
    if (!png) return;
    const name = await this.#bench.root.write(`${this.#beside('screenshots', this.#screenshots.length)}.png`, png);
    this.#screenshots.push(name);
    if (entry) entry.screenshot = name;
  }

  async #save(): Promise<void> {
    const { id, browser, viewport, storage_state, file } = this.#setting;
    const { actions, passwords } = transcribe(this.#entries, this.#copies);
    if (this.#entries.length >= MOST.entries)
      actions.push({
        type: 'unrecorded',
        selector: '',
        timestamp: '',
        value: 'All that followed, as the recording is full',
      });
    const warnings = actions.flatMap(({ type, value }, i) =>
      type === 'unrecorded' ? `Step ${i + 1} was not recorded: ${value}.` : [],
    );
    if (this.#problem) warnings.push(this.#problem);
    const recording: Recording = compact({
      format_version: RECORDING_FORMAT_VERSION,
      id,
      browser,
      viewport,
      started_at: this.#started.toISOString(),
      duration_ms: Date.now() - this.#started.getTime(),
      storage_state,
      variables: Object.keys(passwords),
      actions,
      screenshots: this.#screenshots,
      warnings,
    });
    await saveRecording(this.#bench.root, recording, file);
  }

  #stayAwake(): void {
    clearTimeout(this.#timers.idle);
    const afterMs = Math.min(this.#bench.browsers.settings.idleMs * PATIENCE, limits.timeoutMs);
    if (!this.#ending) this.#timers.idle = setTimeout(() => void this.end().catch(() => undefined), afterMs);
  }

  async #release(): Promise<void> {
    for (const timer of Object.values(this.#timers)) clearTimeout(timer);
    await this.#context?.close().catch(() => undefined);
    await this.#work.onIdle();
    if (this.#profile) await rm(this.#profile, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);
  }
}

/** The address that was asked for, when redirects led from it to `url`. The last one may work only once. */
function firstUrlOf(request: Request | undefined, url: string): string | undefined {
  if (!request?.redirectedFrom() || request.url() !== url.replace(/#.*/, '')) return undefined;
  let first = request;
  for (let earlier = first.redirectedFrom(); earlier; earlier = earlier.redirectedFrom()) first = earlier;
  return first.url();
}
