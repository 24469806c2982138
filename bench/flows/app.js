import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';

export const PASSWORD = 'Only-on-loopback-7';

/**
 * @typedef {import('playwright-core').Locator} Locator
 * @typedef {import('playwright-core').Page} Page
 * @typedef {object} Flow
 * @property {string} name
 * @property {string} url
 * @property {boolean} [signsIn] The flows after it start with its storage state.
 * @property {() => Promise<unknown>} reset
 * @property {(person: ReturnType<typeof personAt>, page: Page) => Promise<unknown>} perform
 * @property {() => Promise<boolean>} happened By the app's own API.
 * @typedef {(folder: string, places: { project: string, apps: string }) => Promise<{ flows: Flow[], stop(): void }>} App
 */

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (probe.address());
  await once(probe.close(), 'close');
  return port;
}

/** @type {(url: string, command: string[], options: import('node:child_process').SpawnOptions) => Promise<() => void>} */
export async function serve(url, [program = '', ...args], options) {
  const server = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
  const stop = () => void server.kill('SIGKILL');
  process.once('exit', stop);
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`${program} ended.`);
    await pause(200);
  }
  return stop;
}

/** Moves the pointer across the page, types key by key and waits between actions, as a person does. @param {Page} page */
export function personAt(page) {
  page.setDefaultTimeout(20_000);
  /** @param {Locator} element */
  async function point(element) {
    await pause(400);
    await element.waitFor();
    await element.scrollIntoViewIfNeeded();
    const { x = 0, y = 0, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 6 });
  }
  /** @type {(element: Locator, how?: Parameters<Locator['click']>[0]) => Promise<void>} */
  const click = (element, how) => point(element).then(() => element.click(how));
  return {
    point,
    click,
    /** @param {Locator} element */
    assert: (element) => click(element, { modifiers: ['Alt'] }),
    /** @type {(field: Locator, text: string) => Promise<void>} */
    async type(field, text) {
      await click(field);
      await page.keyboard.press('Control+a');
      await page.keyboard.type(text, { delay: 15 });
    },
    /** @type {(element: Locator, to: { x: number, y: number }) => Promise<void>} */
    async drag(element, { x, y }) {
      await point(element);
      await page.mouse.down();
      await page.mouse.move(x, y, { steps: 15 });
      await pause(200);
      await page.mouse.up();
    },
    /** @type {(element: Locator, name: string, text: string) => Promise<void>} */
    async upload(element, name, text) {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), click(element)]);
      await chooser.setFiles({
        name,
        mimeType: name.endsWith('json') ? 'application/json' : 'text/plain',
        buffer: Buffer.from(text),
      });
    },
    /** @param {Locator} element */
    download: (element) => Promise.all([page.waitForEvent('download'), click(element)]),
  };
}
