// All that we use of Playwright beyond its public API. The user installs Playwright, so a later version may lack it.
import { createRequire } from 'node:module';
import type { BrowserContext } from 'playwright-core';
import { INSTALL_PEERS, ToolError } from '../errors.js';

const lacking = (what: string) =>
  new ToolError('PLAYWRIGHT_NOT_INSTALLED', `No playwright-core is installed that can ${what}.`, INSTALL_PEERS);

export const loadPlaywright = () =>
  import('playwright-core').catch(() => {
    throw lacking('drive a browser');
  });

/** Playwright's parser, which gives the selector that a chain of calls stands for. Loading it takes a second. */
export function locatorParser(): (language: 'javascript' | 'python', code: string, testIdAttribute: string) => string {
  try {
    const { iso } = createRequire(import.meta.url)('playwright-core/lib/coreBundle');
    return iso.unsafeLocatorOrSelectorAsSelector.bind(iso);
  } catch {
    throw lacking('read a locator that is written as code');
  }
}

/** Gives each page `window.playwright`, as PWDEBUG=console does: Playwright's matching and names, with no waiting. */
export async function exposeEngine(context: BrowserContext & { _exposeConsoleApi?(): Promise<void> }): Promise<void> {
  if (!context._exposeConsoleApi) throw lacking('check locators inside a page');
  await context._exposeConsoleApi();
}
