import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { programPath } from './programs.js';

/**
 * One Chromium for a suite: call it inside `describeWith('chromium', …)`. The function that it returns opens a page
 * for one test, and records the page's errors and requests.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: programPath('chromium') });
  });
  afterAll(() => browser?.close());

  return async (options: BrowserContextOptions = {}) => {
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    page.setDefaultTimeout(20_000);
    const errors: string[] = [];
    const requests: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('request', (request) => requests.push(request.url()));
    return { page, errors, requests };
  };
}
