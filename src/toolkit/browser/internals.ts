// All that we use of Playwright beyond its public API. That is why package.json holds it to one minor version.
import { createRequire } from 'node:module';
import type { BrowserContext } from 'playwright-core';

/** The selector that a chain of calls stands for. It loads Playwright, which takes a second. */
export function parseLocatorCode(language: 'javascript' | 'python', code: string): string {
  const { iso } = createRequire(import.meta.url)('playwright-core/lib/coreBundle');
  return iso.unsafeLocatorOrSelectorAsSelector(language, code, 'data-testid');
}

/** Gives each page `window.playwright`, as PWDEBUG=console does: Playwright's matching and names, with no waiting. */
export function exposeEngine(context: BrowserContext): Promise<void> {
  return (context as BrowserContext & { _exposeConsoleApi(): Promise<void> })._exposeConsoleApi();
}
