import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { freePort, serve } from './app.js';

/** @type {import('./app.js').App} */
export async function tiddlyWiki(folder, { apps }) {
  const port = await freePort();
  const [url, program] = [`http://127.0.0.1:${port}`, join(apps, 'node_modules/tiddlywiki/tiddlywiki.js')];
  execFileSync(process.execPath, [program, folder, '--init', 'server']);
  const stop = await serve(url, [process.execPath, program, folder, '--listen', `port=${port}`, 'host=127.0.0.1'], {
    env: {},
  });

  const [headers, tiddlers] = [{ 'x-requested-with': 'TiddlyWiki' }, `${url}/recipes/default/tiddlers`];
  const read = async (title = '') => (await fetch(`${tiddlers}/${title}`)).text();
  async function reset() {
    for (const { title } of JSON.parse(await (await fetch(`${tiddlers}.json`)).text()))
      await fetch(`${url}/bags/default/tiddlers/${encodeURIComponent(title)}`, { method: 'DELETE', headers });
    await fetch(`${tiddlers}/Recipes`, {
      method: 'PUT',
      headers,
      body: JSON.stringify({ title: 'Recipes', text: 'Old soup' }),
    });
  }

  /** @type {import('./app.js').Flow[]} */
  const flows = [
    {
      name: 'wiki-write',
      url,
      reset,
      async perform({ click, type, assert }, page) {
        await click(page.getByRole('button', { name: 'new tiddler' }));
        await type(page.locator('input.tc-titlebar'), 'Shopping');
        await type(page.getByPlaceholder('tag name'), 'home');
        await page.keyboard.press('Enter');
        await type(page.frameLocator('iframe.tc-edit-texteditor').locator('textarea'), 'Buy tea');
        await click(page.locator('.tc-tiddler-edit-frame button:has(.tc-image-done-button)'));
        await assert(page.locator('.tc-tiddler-body p', { hasText: 'Buy tea' }));
        await page.waitForTimeout(1500);
      },
      happened: async () => /^(?=.*Buy tea)(?=.*home)/s.test(await read('Shopping')),
    },
    {
      name: 'wiki-import',
      url,
      reset,
      async perform({ click, upload, assert }, page) {
        await click(page.locator('.tc-sidebar-lists .tc-tab-buttons button', { hasText: 'Tools' }));
        await upload(page.locator('.tc-sidebar-lists input[type=file]'), 'prices.txt', 'Tea 3');
        await click(page.locator('.tc-story-river button', { hasText: /^\s*Import\s*$/ }).first());
        await assert(page.locator('.tc-story-river').getByRole('link', { name: 'prices.txt' }));
        await page.waitForTimeout(1500);
      },
      happened: async () => (await read('prices.txt')).includes('Tea 3'),
    },
    {
      name: 'wiki-delete',
      url,
      reset,
      async perform({ click, type }, page) {
        page.on('dialog', (dialog) => dialog.accept());
        await type(page.locator('.tc-sidebar-search input[type=search]'), 'soup');
        await click(page.locator('.tc-search-drop-down').getByRole('link', { name: 'Recipes' }));
        await click(page.locator('[data-tiddler-title=Recipes] button:has(.tc-image-edit-button)'));
        await click(page.getByRole('button', { name: 'Delete this tiddler' }));
        await page.waitForTimeout(1500);
      },
      happened: async () => !(await read('Recipes')).includes('Old soup'),
    },
  ];
  return { flows, stop };
}
