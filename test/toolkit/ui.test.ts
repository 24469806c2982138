import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { PASSWORD } from '../../examples/web-app.js';
import { inProject, workspace } from '../support/cli.js';
import { call, planOf } from '../support/plans.js';
import { describeWith, programPath } from '../support/programs.js';
import { exampleApp, makeClaim, record, site } from '../support/recording.js';
import { openToolkit } from '../support/toolkit.js';

const uiPlan = (...tests) => {
  const plan = planOf(tests);
  return { ...plan, metadata: { ...plan.metadata, mode: 'ui' } };
};
const testsIn = (text) => JSON.parse(text).phases.flatMap((phase) => phase.tests);

describeWith('chromium', 'a UI plan', () => {
  const env = { UAT_BROWSER_PATH: programPath('chromium'), PASSWORD };

  it('is made from a recording, and on a bug gives one issue, a screenshot and a trace', async () => {
    const { uat, cwd, read, list } = workspace();
    const [app, toolkit] = [await exampleApp(), await openToolkit({ browser: true, root: cwd })];
    const { recording_id } = await record(toolkit, app.url, makeClaim, { save_path: 'claim.json' });
    await uat(['plan', '--from-recording', 'claim.json', '-o', 'plan.yaml']);
    expect(await toolkit.call('recording_to_plan', { recording_id })).toEqual({
      plan: read('plan.yaml').replace(/^#.*\n/gm, ''),
      secrets: ['PASSWORD'],
    });
    const run = (...flags) => uat(['run', 'plan.yaml', '--secret', 'PASSWORD', '--out', 'out', ...flags], env);
    app.release.wrongTotal = true;
    expect((await run('--only', 'P01-012')).code).toBe(1);
    const failed = testsIn(read('out/results.json')).filter(({ status }) => status !== 'pass');
    expect(failed).toMatchObject([
      {
        id: 'P01-012',
        response: { text: 'Total: 420' },
        attachments: [{ mime_type: 'image/png' }, { name: 'Playwright trace', path: expect.stringMatching(/\.zip$/) }],
      },
    ]);
    expect(read('out/report.html')).toContain('src="data:image/png;base64,');
    expect(read(`out/issues/${list('out/issues')}`)).toMatch(
      /^mcp-uat run plan.yaml --only [\da-f]{8} --secret PASSWORD$/m,
    );
    const traced = Buffer.concat(Object.values(unzipSync(readFileSync(failed[0].attachments[1].path))));
    expect(traced.toString()).toContain('ann@example.com');
    expect(read('out/results.json') + read('out/journal.jsonl') + traced).not.toContain(PASSWORD);
  });

  it('can be written by hand, as the example is', async () => {
    const { url } = await exampleApp();
    const outcome = await workspace().uat(
      ['run', inProject('examples/ui-plan.yaml'), '--var', `APP=${url}`, '--secret', 'PASSWORD'],
      env,
    );
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('4 tests passed') });
  });

  it('blames the app for a missing element, once, and never for a bad locator or a missing browser', async () => {
    const { uat, write, read, list } = workspace();
    const { url } = await site({ '/': '<h1>Shop</h1>' });
    const quickly = { timeout_ms: 100 };
    write(
      'plan.json',
      uiPlan(
        call('ui_open', { url }),
        call('ui_read', { locator: 'h1[' }, 'Returns error response'),
        call('ui_click', { locator: '#buy', ...quickly }),
        call('ui_read', { locator: '#basket', ...quickly }, 'response.text does not contain "empty"'),
      ),
    );
    const statuses = async (more) => {
      const { code } = await uat(['run', 'plan.json', '--out', 'out'], { ...env, ...more });
      return [code, ...testsIn(read('out/results.json')).map(({ status }) => status)];
    };
    expect(await statuses({})).toEqual([1, 'pass', 'error', 'fail', 'skip']);
    expect(list('out/issues')).toHaveLength(1);
    expect(await statuses({ UAT_BROWSER_PATH: '/no/browser' })).toEqual([3, 'error', 'skip', 'skip', 'skip']);
    expect(read('out/report.md')).toContain('npx playwright install chromium');
  });
});

describeWith('chromium', 'the UI tools', () => {
  it('drive frames, tabs, keys and dialogs, and say why an action cannot be done', async () => {
    const { call, refusal, raw } = await openToolkit({ browser: true });
    const { url } = await site({
      '/': `<button onclick="this.textContent = prompt('Name?')">Rename</button><a href="/two" target="_blank">More</a>
        <iframe src="/two"></iframe><li>a</li><li>b</li><button disabled>Pay</button><p id="spinner">…</p>
        <script>setTimeout(() => spinner.remove(), 300); onkeydown = (event) => document.title = event.key</script>`,
      '/two': '<input aria-label="Note">',
    });
    expect((await refusal('ui_click', { locator: 'a' })).code).toBe('NO_PAGE');
    expect(await call('ui_open', { url: `${url}/none` })).toMatchObject({ status: 404 });
    await call('ui_open', { url });
    await call('ui_click', { locator: 'text=Rename', dialog: { accept: true, text: 'Ann' } });
    expect(await call('ui_press', { key: 'Escape' })).toMatchObject({ title: 'Escape' });
    expect(await call('ui_read', { locator: '#spinner', wait_for_hidden: true })).toMatchObject({
      count: 0,
      visible: false,
    });
    expect(await call('ui_read', { locator: 'li' })).toMatchObject({ count: 2, text: 'a\nb' });
    expect((await call('ui_read')).text).toContain('Ann');
    await call('ui_fill', { locator: 'input', frames: ['iframe'], value: 'Inside' });
    expect(await call('ui_read', { locator: 'input', frames: ['iframe'] })).toMatchObject({ text: 'Inside' });
    await call('ui_click', { locator: 'a' });
    expect(await call('ui_read', { locator: 'input', tab: 1 })).toMatchObject({ url: `${url}/two`, text: '' });
    expect((await raw('ui_screenshot')).content[1]).toMatchObject({ type: 'image', mimeType: 'image/png' });
    expect((await refusal('ui_click', { locator: 'li', timeout_ms: 0 })).code).toBe('ELEMENT_AMBIGUOUS');
    expect(await refusal('ui_click', { locator: 'text=Pay', timeout_ms: 0 })).toMatchObject({
      code: 'ACTION_FAILED',
      message: expect.stringContaining('not enabled'),
    });
  });

  it('capture everything, with stored values masked unless asked for', async () => {
    const { call } = await openToolkit({ browser: true });
    const { url } = await site({
      '/': `<title>Shop</title><h1>Hello</h1><input type="password" id="p"><script>
        const token = ['tok', '1234567890'].join('-'); document.cookie = 'sid=' + token; localStorage.theme = 'dark'; sessionStorage.step = '2';
        document.body.append(token); p.value = ['hunter', 'two'].join(''); fetch('/missing?token=' + token)</script>`,
    });
    const state = await call('capture_page_state', { url, include_network: true });
    expect(state).toMatchObject({
      title: 'Shop',
      dom_snapshot: expect.stringContaining('<h1>Hello</h1>'),
      accessible_tree: expect.stringContaining('heading "Hello"'),
      screenshot: expect.stringMatching(/^iVBOR/),
      cookies: [{ name: 'sid', value: '[masked]' }],
      local_storage: { theme: '[masked]' },
      session_storage: { step: '[masked]' },
      network: expect.arrayContaining([expect.objectContaining({ url: `${url}/missing?token=[masked]`, status: 404 })]),
    });
    expect(JSON.stringify(state)).not.toMatch(/tok-1234567890|huntertwo/);
    const open = await call('capture_page_state', {
      url,
      reveal_values: true,
      include_dom: false,
      include_screenshot: false,
    });
    expect(open).toMatchObject({ cookies: [{ value: 'tok-1234567890' }], local_storage: { theme: 'dark' } });
    expect(Object.keys(open)).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/dom_snapshot|screenshot|network/)]),
    );
  });
});
