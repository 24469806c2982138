// Records flows in real web apps, and runs each as playback, a plan, a feature and a spec.
// See docs/reference/recording.md.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { unzipSync } from 'fflate';
import { chromium } from 'playwright-core';
import { createToolkit } from '../dist/toolkit/index.js';
import { PASSWORD, personAt } from './flows/app.js';
import { gitea } from './flows/gitea.js';
import { nodeRed } from './flows/node-red.js';
import { tiddlyWiki } from './flows/tiddlywiki.js';

const { values } = parseArgs({
  options: { apps: { type: 'string' }, only: { type: 'string', default: '' }, ways: { type: 'string', default: '' } },
});
if (!values.apps) throw new Error('Give --apps DIR, after: npm install --prefix DIR node-red@4 tiddlywiki');
const project = resolve(import.meta.dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'uat-flows-'));
const root = join(folder, 'root');
mkdirSync(root);
symlinkSync(join(project, 'node_modules'), join(folder, 'node_modules'));
const browserPath = process.env.UAT_BROWSER_PATH ?? '/usr/bin/chromium-headless-shell';
const toolkit = createToolkit({ root, browserPath });
const [near, far] = InMemoryTransport.createLinkedPair();
const client = new Client({ name: 'bench', version: '1' });
await toolkit.connect(far);
await client.connect(near);

/** @type {(name: string, input: Record<string, unknown>) => Promise<Record<string, string>>} */
async function call(name, input) {
  const reply = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
  if (reply.isError) throw new Error(JSON.stringify(reply.content));
  return /** @type {Record<string, string>} */ (reply.structuredContent);
}

/** @type {(program: string, ...args: string[]) => Promise<string>} What it said, if it failed. */
const run = (program, ...args) =>
  new Promise((done) => {
    const env = { PATH: process.env.PATH, HOME: folder, UAT_BROWSER_PATH: browserPath, PASSWORD };
    execFile(program, args, { cwd: root, env }, (error, out, err) => done(error ? `${out}${err}`.slice(-1800) : ''));
  });

/** @type {Record<string, (name: string, recording_id: string) => Promise<string>>} */
const WAYS = {
  playback: async (_, recording_id) =>
    String((await call('playback_recording', { recording_id, heal: false })).failure_reasons),
  async plan(name, recording_id) {
    await call('recording_to_plan', { recording_id, output_path: `${name}.yaml` });
    return run(process.execPath, join(project, 'dist/cli/bin.js'), 'run', `${name}.yaml`, '--secret', 'PASSWORD');
  },
  async behave(name, source_data) {
    const feature_file = `features/${name}.feature`;
    await call('generate_feature_file', { source: 'recording', source_data, output_path: feature_file });
    await call('generate_step_definitions', { feature_file });
    return run(join(project, '.cache/programs/python/bin/python'), '-m', 'behave', '-f', 'progress', feature_file);
  },
  async spec(name, recording_id) {
    await call('recording_to_spec', { recording_id, output_path: `specs/${name}.spec.ts` });
    return run(process.execPath, join(project, 'node_modules/@playwright/test/cli.js'), 'test', `${name}.spec`);
  },
};

/** @type {(flow: import('./flows/app.js').Flow, state: string | undefined) => Promise<string>} */
async function record({ name, url, signsIn, perform }, state) {
  const start = {
    base_url: url,
    headless: true,
    save_path: `${name}.json`,
    storage_state: signsIn ? undefined : state,
  };
  const { recording_id = '', browser_port } = await call('start_recording', start);
  const outside = await chromium.connectOverCDP(`http://127.0.0.1:${browser_port}`);
  const page = outside.contexts()[0]?.pages()[0];
  if (!page) throw new Error('The recorder opened no page.');
  try {
    await perform(personAt(page), page);
  } catch (thrown) {
    await page.screenshot({ path: join(folder, `${name}.png`) });
    throw thrown;
  } finally {
    await call('stop_recording', { recording_id, save_storage_state: signsIn ? state : undefined });
    await outside.close();
  }
  return recording_id;
}

/** @type {boolean[]} */
const runs = [];
for (const [app, start] of Object.entries({ gitea, nodered: nodeRed, wiki: tiddlyWiki })) {
  const only = values.only.split(',');
  if (!only.some((name) => name.startsWith(app) || app.startsWith(name))) continue;
  const { flows, stop } = await start(join(folder, app), { project, apps: resolve(values.apps) });
  const state = flows.some(({ signsIn }) => signsIn) ? `.uat/${app}.json` : undefined;
  for (const flow of flows) {
    const isWanted = only.some((name) => flow.name.startsWith(name));
    if (!isWanted && !flow.signsIn) continue;
    await flow.reset();
    const id = await record(flow, state).catch((thrown) => console.log(`${flow.name}: the person failed. ${thrown}`));
    if (id && !(await flow.happened())) console.log(`${flow.name}: the person changed nothing.`);
    for (const [way, play] of isWanted
      ? Object.entries(WAYS).filter(([way]) => new RegExp(values.ways).test(way))
      : []) {
      await flow.reset();
      if (await flow.happened()) throw new Error(`${flow.name} was not reset.`);
      const started = Date.now();
      const said = id ? await play(flow.name, id).catch(String) : 'It was not recorded.';
      const fault = said || ((await flow.happened()) ? '' : 'It passed, and the app does not show it.');
      runs.push(fault === '');
      console.log(
        `${flow.name} ${way}: ${fault ? `FAILED ${fault}` : 'passed'} (${Math.round((Date.now() - started) / 1000)} s)`,
      );
    }
  }
  stop();
}
await toolkit.close();

const leaks = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => {
  if (!statSync(join(root, name)).isFile()) return false;
  const bytes = readFileSync(join(root, name));
  return Buffer.concat(name.endsWith('.zip') ? Object.values(unzipSync(bytes)) : [bytes]).includes(PASSWORD);
});
console.log(
  `${runs.filter(Boolean).length} of ${runs.length} runs passed. Files with the password: ${leaks.join(', ') || 'none'}.`,
);
console.log(`The recordings and all that was made of them are in ${root}`);
