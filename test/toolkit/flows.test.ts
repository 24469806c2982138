import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { Executor, loadPlan } from 'mcp-uat';
import { connectInMemory } from 'mcp-uat/testing';
import { createToolkit } from 'mcp-uat/toolkit';
import { expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import { describeWith, programPath } from '../support/programs.js';
import { record, site } from '../support/recording.js';
import { openToolkit } from '../support/toolkit.js';

const ASSERT = { modifiers: ['Alt'] };
const [PASSWORD, TOKEN] = ['Quokka & 99', 'c2Vzc2lvbi10b2tlbg42'];

const HOME = `<style>nav button { display: none } nav:hover button { display: block } #nick::after { content: "*"; display: inline-block }</style>
  <nav style="width: 200px; height: 50px"><span>Tools</span><button onclick="note('exported')">Export</button></nav>
  <form onsubmit="event.preventDefault(); history.pushState({}, '', '/found/' + Date.now()); note(this.labels.value)">
    <label id="nick" for="n">Say "a/b" #1</label> <input id="n" name="labels"><input name="children" hidden><button>Go</button></form>
  <ul><li>Ann <button>Drop</button><li>Bob <button onclick="note(prompt('Why?'))">Drop</button></ul>
  <div><div><span></span><span style="padding: 9px" ondblclick="note('edited')"></span></div></div>
  <p id="card" draggable="true">Card</p><p id="done" ondragover="event.preventDefault()" ondrop="note('dropped')">Done</p>
  <button onclick="const field = Object.assign(document.createElement('input'), { type: 'file' });
    field.onchange = async () => note(await field.files[0].text()); field.click()">Attach</button>
  <a id="save" href="data:text/csv,a">Save</a><iframe title="Editor" height="40"></iframe>
  <a href="/orders/123" target="_blank">Order</a><p id="log"></p>
  <script>const note = (what) => log.append(what + ';'); save.download = 'report-' + Date.now() + '.csv'; note(localStorage.who);
    frames[0].document.write('<button onclick="parent.log.append(this.value)" value="framed;">Bold</button>'); frames[0].document.close()</script>`;
const PAGES = {
  '/in': `<input type="password" aria-label="Key" id="key"><button onclick="document.cookie = 'sid=' + ['c2Vzc2lvbi10', 'b2tlbg42'].join('');
    Object.assign(localStorage, { who: 'ann', last: key.value }); fetch('/in', { method: 'POST', body: new URLSearchParams({ key: key.value }) })">Enter</button>
    <h1>Welcome</h1>`,
  '/': HOME,
  '/orders/123': `<h1>Your order</h1><script>history.replaceState(null, '', location.href)</script>`,
  '/about': '<button onclick="history.back()">Return</button>',
};

/** Runs a recording in each of the four ways, and says how each ended. */
async function runEverywhere(toolkit, recording_id: string) {
  const { call, root } = toolkit;
  const env = { ...process.env, UAT_BROWSER_PATH: programPath('chromium') };
  const run = (program: string, ...args: string[]) =>
    new Promise((resolve) =>
      execFile(program, args, { cwd: root, env }, (error, out, err) => resolve(error ? out + err : 'pass')),
    );
  const { feature } = await call('generate_feature_file', {
    source: 'recording',
    source_data: recording_id,
    output_path: 'features/f.feature',
  });
  await call('generate_step_definitions', { feature_file: 'features/f.feature' });
  await call('recording_to_spec', { recording_id, output_path: 'specs/f.spec.ts' });
  symlinkSync(inProject('node_modules'), join(root, 'node_modules'));
  const plan = await loadPlan(
    (await call('recording_to_plan', { recording_id, output_path: 'plan.yaml' })).output_path,
  );
  const server = await connectInMemory(createToolkit({ root, browserPath: env.UAT_BROWSER_PATH }));
  const [playback, results, behave, spec] = await Promise.all([
    call('playback_recording', { recording_id, heal: false }),
    new Executor().run(plan, server).finally(() => server.close()),
    run(programPath('python'), '-m', 'behave'),
    run(process.execPath, inProject('node_modules/@playwright/test/cli.js'), 'test'),
  ]);
  const tests = results.phases.flatMap(({ tests }) => tests).filter(({ status }) => status !== 'pass');
  const notPassed = tests.map(({ status, error_details, skip_reason }) => `${status}: ${error_details ?? skip_reason}`);
  return { feature, playback: playback.failure_reasons, plan: notPassed, behave, spec };
}

describeWith(['chromium', 'python'], 'a recorded flow', () => {
  it('starts signed in, and runs with every kind of action as playback, a plan, a feature and a spec', async () => {
    const [toolkit, { url, pages }] = [await openToolkit({ browser: true }), await site({ ...PAGES })];
    const signIn = await record(
      toolkit,
      `${url}/in`,
      async (page) => {
        await page.getByLabel('Key').fill(PASSWORD);
        await page.getByText('Enter').click();
        await page.getByText('Welcome').click(ASSERT);
      },
      {},
      { save_storage_state: 'state.json' },
    );
    expect(signIn.warnings).toEqual([expect.stringContaining('last holds a password')]);
    expect(statSync(signIn.storage_state).mode & 0o777).toBe(0o600);

    const person = async (page) => {
      page.on('dialog', (dialog) => dialog.accept('late'));
      await page.getByText('Tools').hover();
      await page.getByText('Export').click();
      await page.locator('#n').pressSequentially('a\\n ${b} #é');
      await page.keyboard.press('Enter');
      await page.getByText('Drop').nth(1).click();
      await page.locator('[ondblclick]').dblclick();
      await page.locator('#card').dragTo(page.locator('#done'));
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Attach').click()]);
      await chooser.setFiles({ name: 'a b.txt', mimeType: 'text/plain', buffer: Buffer.from('attached') });
      await Promise.all([page.waitForEvent('download'), page.getByText('Save').click()]);
      await page.frameLocator('iframe').getByText('Bold').click();
      await page.locator('#log').click(ASSERT);
      const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByText('Order').click()]);
      await tab.getByText('Your order').click(ASSERT);
      await tab.goto(`${url}/about`);
      await tab.getByText('Return').click();
      await tab.getByText('Your order').waitFor();
    };
    const { recording_id, actions, warnings } = await record(toolkit, url, person, { storage_state: 'state.json' });
    expect([warnings, actions.map(({ type }) => type).join(' ')]).toEqual([
      [],
      'navigate hover click input input wait click click drag upload click click assert click wait assert navigate click wait',
    ]);
    expect(actions[3].selector).toBe('role=textbox[name="Say \\"a/b\\" #1 *"]');
    expect(actions[12].value).toBe('ann;exported;a\\n $${b} #é;late;edited;dropped;attached;framed;');
    const { feature, ...ends } = await runEverywhere(toolkit, recording_id);
    expect(ends).toEqual({ playback: [], plan: [], behave: 'pass', spec: 'pass' });
    expect(feature).toContain('I click the "Drop (Bob)" button');
    expect(feature).toContain('the file "report-*.csv" should have been downloaded');
    expect(feature).not.toMatch(/>|nth/);

    pages['/in'] = pages['/in'].replace('Welcome', 'Sorry');
    const { trace } = await toolkit.call('playback_recording', {
      recording_id: signIn.recording_id,
      heal: false,
      timeout_ms: 500,
    });
    const traced = Buffer.concat(Object.values(unzipSync(readFileSync(trace)))).toString();
    expect(traced).toContain('key=[redacted]');
    expect(traced).not.toMatch(new RegExp(`Quokka|${TOKEN}`));
    const files = readdirSync(toolkit.root)
      .filter((name) => name !== 'node_modules')
      .map((name) => join(toolkit.root, name));
    const all = files.flatMap((path) =>
      statSync(path).isFile() ? path : readdirSync(path, { recursive: true }).map((name) => join(path, name)),
    );
    expect(all.filter((path) => statSync(path).isFile() && readFileSync(path).includes('Quokka'))).toEqual([]);
  });

  it('passes nowhere when a part of it was not recorded, also if it is of version 1', async () => {
    const [toolkit, { url }] = [await openToolkit({ browser: true }), await site(PAGES)];
    const recording = {
      ...{ format_version: 1, id: 'old', started_at: '2026-01-01T00:00:00Z', duration_ms: 1 },
      actions: [{ type: 'navigate', value: `${url}/about` }],
      warnings: ['Choosing a file is not recorded.'],
    };
    const why = expect.stringContaining('Choosing a file');
    expect(await runEverywhere(toolkit, toolkit.write('old.json', JSON.stringify(recording)))).toEqual({
      feature: why,
      playback: [why],
      plan: [expect.stringMatching(/^error: .*Choosing a file/)],
      behave: expect.stringContaining('Pending step'),
      spec: why,
    });
  });
});
