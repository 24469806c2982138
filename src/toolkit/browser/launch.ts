import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { BrowserType, LaunchOptions } from 'playwright-core';
import { browserSaid, ToolError } from '../errors.js';
import { loadPlaywright } from './internals.js';

export const ENGINES = ['chromium', 'firefox', 'webkit'] as const;
export type Engine = (typeof ENGINES)[number];

const ON_PATH = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'microsoft-edge'];
/** It has no window, and opens a page with a third of the work. */
const HEADLESS_SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const ELSEWHERE = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

/** Finds a browser, and has `start` launch it. Playwright is loaded only now, since that takes a second. */
export async function launch<T>(
  { engine, browserPath, headless }: { engine: Engine; browserPath?: string; headless: boolean },
  start: (type: BrowserType, options: LaunchOptions) => Promise<T>,
): Promise<T> {
  const type = (await loadPlaywright())[engine];
  // Playwright drives only its own builds of Firefox and WebKit.
  const given = engine === 'chromium' ? browserPath : undefined;
  const candidates = given
    ? [given]
    : [...(engine === 'chromium' ? installedChromiums(headless) : []), type.executablePath()];
  const executablePath = candidates.find(isProgram);
  if (!executablePath) {
    const orElse = engine === 'chromium' ? ' (or: apt-get install chromium; or set UAT_BROWSER_PATH)' : '';
    const message = `Playwright browser not found: ${given ? `${given} is not a program` : `there is no ${engine} here`}.`;
    throw new ToolError('PLAYWRIGHT_NOT_INSTALLED', message, `Run: npx playwright install ${engine}${orElse}`);
  }
  try {
    // Signals belong to the program that uses the toolkit.
    return await start(type, {
      executablePath,
      headless,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (thrown) {
    const fix = headless
      ? `Check that ${executablePath} starts by itself.`
      : 'It needs a display. Without one, pass headless: true.';
    throw new ToolError('BROWSER_FAILED', `The browser did not start: ${browserSaid(thrown)}`, fix);
  }
}

/** Whether a browser can show a window. */
export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

function installedChromiums(headless: boolean): string[] {
  const names = headless ? [...HEADLESS_SHELLS, ...ON_PATH] : ON_PATH;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return [...names.flatMap((name) => folders.map((folder) => join(folder, name))), ...ELSEWHERE];
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
