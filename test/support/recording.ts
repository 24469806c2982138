import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { PASSWORD, startApp } from '../../examples/web-app.js';
import { serve } from './loopback.js';

export async function exampleApp() {
  const app = await startApp();
  onTestFinished(app.stop);
  return app;
}

/** Serves pages by path. Change `pages` at any time. */
export async function site(pages: Record<string, string>) {
  const { url } = await serve((request, response) => {
    const html = pages[new URL(request.url, url).pathname];
    response
      .writeHead(html === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' })
      .end(html ?? 'Not found');
  });
  return { url, pages };
}

/** Records what `person` does, through the debugging port, and returns what stop_recording gave. */
export async function record(toolkit, base_url: string, person, more = {}, atEnd = {}) {
  const { recording_id, browser_port } = await toolkit.call('start_recording', { base_url, headless: true, ...more });
  const outside = await chromium.connectOverCDP(`http://127.0.0.1:${browser_port}`);
  const [page] = outside.contexts()[0].pages();
  page.setDefaultTimeout(20_000);
  await person(page, recording_id);
  return toolkit.call('stop_recording', { recording_id, ...atEnd }).finally(() => outside.close());
}

/** Signs in to the example app, makes a claim and checks the total. */
export async function makeClaim(page) {
  await page.getByLabel('Email').click();
  await page.keyboard.type('ann@example.com');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByLabel('Description').fill('Train to "Leeds"');
  await page.getByLabel('Amount').fill('42');
  await page.getByLabel('Category').selectOption('Travel');
  await page.getByText('I have a receipt').click();
  await page.getByRole('button', { name: 'Submit claim' }).click();
  await page.getByText('Total: 42').click({ modifiers: ['Alt'] });
}
