// All that we use of Playwright beyond its public API. That is why package.json holds it to one minor version.
import { createRequire } from 'node:module';
import type { BrowserContext } from 'playwright-core';

/** What Playwright's own tools read and write locators with. */
interface LocatorCode {
  unsafeLocatorOrSelectorAsSelector(language: 'javascript' | 'python', code: string, testIdAttribute: string): string;
  asLocator(language: 'javascript', selector: string): string;
}

/** It loads Playwright, which takes a second. */
export function locatorCode(): LocatorCode {
  return createRequire(import.meta.url)('playwright-core/lib/coreBundle').iso;
}

/** Gives each page `window.playwright`, as PWDEBUG=console does: Playwright's matching and names, with no waiting. */
export function exposeEngine(context: BrowserContext): Promise<void> {
  return (context as BrowserContext & { _exposeConsoleApi(): Promise<void> })._exposeConsoleApi();
}
