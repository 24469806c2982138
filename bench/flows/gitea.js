import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freePort, PASSWORD, serve } from './app.js';

/** @type {import('./app.js').App} */
export async function gitea(folder, { project }) {
  const port = await freePort();
  const [url, program, config] = [`http://127.0.0.1:${port}`, join(folder, 'gitea'), join(folder, 'app.ini')];
  mkdirSync(folder);
  copyFileSync(join(project, '.cache/programs/gitea/bin/gitea'), program);
  const settings = `[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nROOT_URL=${url}/\nDISABLE_SSH=true\nOFFLINE_MODE=true
[database]\nDB_TYPE=sqlite3\nSQLITE_JOURNAL_MODE=WAL\nSQLITE_TIMEOUT=20000\n[security]\nINSTALL_LOCK=true\nDISABLE_GIT_HOOKS=true
[oauth2]\nENABLED=false\n[cron.update_checker]\nENABLED=false\n`;
  writeFileSync(config, settings);
  // Gitea refuses to run as root.
  const account = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  chmodSync(dirname(folder), 0o755);
  if (account.uid) execFileSync('chown', ['-R', '65534:65534', folder]);
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder }, ...account };
  const user = ['--username=ann', `--password=${PASSWORD}`, '--email=ann@example.com', '--must-change-password=false'];
  for (const args of [['migrate'], ['admin', 'user', 'create', ...user]])
    execFileSync(program, ['-c', config, ...args], options);
  const stop = await serve(`${url}/api/healthz`, [program, '-c', config, 'web'], options);

  /** @type {(method: string, path: string, body?: object) => Promise<string>} */
  async function api(method, path, body) {
    const headers = { authorization: `Basic ${btoa(`ann:${PASSWORD}`)}`, 'content-type': 'application/json' };
    const reply = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    return reply.ok ? reply.text() : '';
  }
  /** @type {(path: string, ...parts: string[]) => Promise<boolean>} */
  const has = (path, ...parts) => api('GET', path).then((text) => parts.every((part) => text.includes(part)));
  const shop = '/repos/ann/shop';
  async function newShop() {
    await api('DELETE', shop);
    await api('POST', '/user/repos', { name: 'shop', auto_init: true });
    for (const name of ['bug', 'idea']) await api('POST', `${shop}/labels`, { name, color: '#aa0000' });
    await api('POST', `${shop}/issues`, { title: 'Slow basket' });
  }

  /** @type {import('./app.js').Flow[]} */
  const flows = [
    {
      name: 'gitea-sign-in',
      url,
      signsIn: true,
      reset: () => api('PATCH', '/user/settings', { full_name: '' }),
      async perform({ click, type, assert }, page) {
        await click(page.getByRole('link', { name: 'Sign In' }));
        await type(page.locator('#user_name'), 'ann');
        await type(page.locator('#password'), PASSWORD);
        await click(page.getByRole('button', { name: 'Sign In' }));
        await click(page.locator('#navbar .dropdown:has(.avatar)'));
        await click(page.locator('#navbar a[href="/user/settings"]'));
        await type(page.locator('#full_name'), 'Ann Lee');
        await click(page.getByRole('button', { name: 'Update Profile' }));
        await assert(page.locator('.flash-success p'));
      },
      happened: () => has('/user', 'Ann Lee'),
    },
    {
      name: 'gitea-repository',
      url,
      reset: () => api('DELETE', '/repos/ann/notes'),
      async perform({ click, type, assert }, page) {
        await click(page.locator('#navbar .dropdown:has(.octicon-plus)'));
        await click(page.locator('#navbar a[href="/repo/create"]'));
        await type(page.locator('#repo_name'), 'notes');
        await click(page.getByText('Make repository private'));
        await type(page.locator('#description'), 'Things to keep');
        await click(page.locator('.dropdown:has([name=license])'));
        await page.keyboard.type('MIT', { delay: 50 });
        await click(page.locator('.item[data-value="MIT"]'));
        await click(page.getByRole('button', { name: 'Create Repository' }));
        await assert(page.locator('#repo-files-table').getByRole('link', { name: 'LICENSE' }));
      },
      happened: () => has('/repos/ann/notes', '"private":true', 'Things to keep'),
    },
    {
      name: 'gitea-issue',
      url: `${url}/ann/shop`,
      reset: newShop,
      async perform({ click, type, assert }, page) {
        await click(page.locator('a.item[href="/ann/shop/issues"]'));
        await click(page.getByRole('link', { name: 'New Issue' }));
        await type(page.locator('#issue_title'), 'Total is wrong');
        await type(page.locator('textarea[name=content]'), 'It shows 420.');
        await click(page.locator('.issue-sidebar-combo:has([name=label_ids]) .dropdown'));
        await click(page.locator('.issue-sidebar-combo .menu .item', { hasText: 'bug' }));
        await click(page.locator('#issue_title'));
        await click(page.getByRole('button', { name: 'Create Issue' }));
        await assert(page.getByText('It shows 420.').first());
      },
      happened: () => has(`${shop}/issues/2`, 'Total is wrong', '"name":"bug"'),
    },
    {
      name: 'gitea-close',
      url: `${url}/ann/shop/issues`,
      reset: newShop,
      async perform({ click, type, assert }, page) {
        await click(page.getByRole('link', { name: 'Slow basket' }));
        await type(page.locator('#comment-form textarea'), 'Mended now');
        await click(page.locator('#status-button'));
        await assert(page.locator('.issue-state-label', { hasText: 'Closed' }));
      },
      happened: async () =>
        (await has(`${shop}/issues/1`, '"state":"closed"')) && has(`${shop}/issues/1/comments`, 'Mended now'),
    },
    {
      name: 'gitea-upload',
      url: `${url}/ann/shop`,
      reset: newShop,
      async perform({ click, upload, download }, page) {
        await click(page.getByText('Add File'));
        await click(page.locator('a[href*="/_upload/"]'));
        await upload(page.locator('.dropzone'), 'prices.txt', 'Tea 3');
        await page.locator('.dz-success').waitFor();
        await click(page.locator('#commit-button'));
        await click(page.locator('#repo-files-table').getByRole('link', { name: 'prices.txt' }).first());
        await download(page.locator('a[download]:has(.octicon-download)').first());
      },
      happened: () => has(`${shop}/raw/prices.txt`, 'Tea 3'),
    },
  ];
  return { flows, stop };
}
