import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, PASSWORD, serve } from './app.js';

/** @type {import('./app.js').App} */
export async function nodeRed(folder, { apps }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  mkdirSync(folder);
  const settings = `const ann = { username: 'ann', permissions: '*' };
module.exports = {
  uiHost: '127.0.0.1', uiPort: ${port}, flowFile: 'flows.json', credentialSecret: false, telemetry: { enabled: false },
  editorTheme: { tours: false, palette: { catalogues: [] } }, externalModules: { palette: { allowInstall: false } },
  adminAuth: { type: 'credentials', users: async () => ann, authenticate: async (_, given) => (given === process.env.PASSWORD ? ann : null) },
};`;
  writeFileSync(join(folder, 'settings.js'), settings);
  const command = [process.execPath, join(apps, 'node_modules/node-red/red.js'), '-u', folder];
  const stop = await serve(url, command, { cwd: folder, env: { HOME: folder, PASSWORD } });

  const grant = {
    client_id: 'node-red-admin',
    grant_type: 'password',
    scope: '*',
    username: 'ann',
    password: PASSWORD,
  };
  const token = await fetch(`${url}/auth/token`, { method: 'POST', body: new URLSearchParams(grant) });
  const headers = {
    authorization: `Bearer ${JSON.parse(await token.text()).access_token}`,
    'content-type': 'application/json',
  };
  const tab = { id: 'a1b2c3d4e5f60718', type: 'tab', label: 'Shop' };
  const tick = {
    id: '0f1e2d3c4b5a6978',
    type: 'inject',
    z: tab.id,
    name: 'Tick',
    props: [],
    repeat: '',
    x: 160,
    y: 100,
    wires: [[]],
  };
  const reset = () => fetch(`${url}/flows`, { method: 'POST', headers, body: JSON.stringify([tab, tick]) });
  /** @param {RegExp} pattern */
  const shows = (pattern) => async () => pattern.test(await (await fetch(`${url}/flows`, { headers })).text());
  /** @type {(...given: Parameters<import('./app.js').Flow['perform']>) => Promise<void>} */
  async function deploy({ click }, page) {
    await click(page.locator('#red-ui-header-button-deploy'));
    await page.getByText('Successfully deployed').waitFor();
  }

  /** @type {import('./app.js').Flow[]} */
  const flows = [
    {
      name: 'nodered-sign-in',
      url,
      signsIn: true,
      reset,
      async perform(person, page) {
        await person.type(page.locator('#node-dialog-login-username'), 'ann');
        await person.type(page.locator('#node-dialog-login-password'), PASSWORD);
        await page.keyboard.press('Enter');
        await page.locator('g.red-ui-flow-node-label', { hasText: 'Tick' }).waitFor();
        await person.click(page.locator('#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a'));
        await deploy(person, page);
      },
      happened: shows(/"label":"Flow \d"/),
    },
    {
      name: 'nodered-wire',
      url,
      reset,
      async perform(person, page) {
        await person.drag(page.locator('.red-ui-palette-node[data-palette-type=debug]'), { x: 640, y: 300 });
        const { x = 0, y = 0 } = (await page.locator('.red-ui-flow-port-input .red-ui-flow-port').boundingBox()) ?? {};
        await person.drag(page.locator('.red-ui-flow-port-output .red-ui-flow-port'), { x: x + 5, y: y + 5 });
        await deploy(person, page);
      },
      happened: shows(/"wires":\[\["\w+"\]\].*"type":"debug"/),
    },
    {
      name: 'nodered-rename',
      url,
      reset,
      async perform(person, page) {
        await person.click(page.locator('.red-ui-flow-node-group .red-ui-flow-node'), { clickCount: 2, delay: 30 });
        await person.type(page.locator('#node-input-name'), 'Every hour');
        await person.click(page.getByRole('button', { name: 'Done' }));
        await deploy(person, page);
      },
      happened: shows(/"name":"Every hour"/),
    },
    {
      name: 'nodered-menu',
      url,
      reset,
      async perform(person, page) {
        await page.locator('g.red-ui-flow-node-label', { hasText: 'Tick' }).waitFor();
        await person.click(page.locator('#red-ui-header-button-sidemenu'));
        await person.point(page.locator('#menu-item-workspace'));
        await page.locator('#menu-item-workspace-edit').click();
        await person.type(page.locator('#node-input-name'), 'Stock');
        await person.click(page.getByRole('button', { name: 'Done' }));
        await deploy(person, page);
        await person.click(page.locator('#red-ui-header-button-sidemenu'));
        await person.click(page.locator('#menu-item-export'));
        await person.download(page.getByRole('button', { name: 'Download' }));
      },
      happened: shows(/"label":"Stock"/),
    },
  ];
  return { flows, stop };
}
