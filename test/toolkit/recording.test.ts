import { readdirSync, readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { PASSWORD } from '../../examples/web-app.js';
import { describeWith, programPath } from '../support/programs.js';
import { exampleApp, makeClaim, record, site } from '../support/recording.js';
import { openToolkit } from '../support/toolkit.js';

const gist = ({ actions }) =>
  actions.map(({ type, element, value, key, checked }) =>
    [type, element?.name ?? element?.text, key ?? value ?? checked]
      .filter((part) => part !== undefined)
      .join(' | ')
      .replace(/http:\/\/[\d.:]+/, ''),
  );
const outcomes = ({ steps }) => steps.map(({ outcome }) => outcome[0]).join('');

describeWith('whole-chromium', 'recording', () => {
  it('records a login and a form, plays them back, heals after a redesign, and fails on real bugs', async () => {
    const [app, toolkit] = [await exampleApp(), await openToolkit({ browserPath: programPath('whole-chromium') })];
    const shell = await openToolkit({ browser: true, root: toolkit.root });
    const person = async (page, recording_id) => {
      await makeClaim(page);
      // It is saved as it goes, so another toolkit can read it before it has stopped.
      await vi.waitFor(
        async () => expect((await shell.call('stop_recording', { recording_id })).actions).toHaveLength(12),
        20_000,
      );
    };
    const recording = await record(toolkit, app.url, person, { save_path: 'flows/claim.json' });
    expect(gist(recording)).toEqual([
      'navigate | /',
      'input | Email | ann@example.com',
      'input | Password | ${PASSWORD}',
      'click | Sign in',
      'wait | /expenses',
      'input | Description | Train to "Leeds"',
      'input | Amount | 42',
      'input | Category | travel',
      'click | I have a receipt | true',
      'click | Submit claim',
      'wait | /expenses',
      'assert | Total: 42 | Total: 42',
    ]);
    expect(toolkit.read('flows/claim.json') + JSON.stringify(recording)).not.toContain(PASSWORD);
    expect(readFileSync(recording.screenshots.at(-1)).subarray(1, 4).toString()).toBe('PNG');

    const { recording_id } = recording;
    expect(await toolkit.call('playback_recording', { recording_id })).toMatchObject({
      success: true,
      steps_passed: 12,
      steps_failed: 0,
      steps_healed: 0,
      failure_reasons: [],
    });
    expect([...app.sessions.values()].at(-1)).toEqual([{ what: 'Train to "Leeds"', amount: 42, category: 'travel' }]);

    // The whole browser has shown that it plays. The headless shell does the rest with a third of the work.
    await toolkit.close();
    expect(await shell.refusal('playback_recording', { recording_id })).toMatchObject({
      code: 'MISSING_VARIABLE',
      recoverable: true,
    });
    const play = (more = {}) =>
      shell.call('playback_recording', { recording_id, variables: { PASSWORD }, timeout_ms: 2000, ...more });
    app.release.redesigned = true;
    const healed = await play();
    expect([healed.success, outcomes(healed)]).toEqual([true, 'phhhppppphpp']);
    expect(healed.steps[3]).toMatchObject({
      healed_locator: expect.stringContaining('Log in'),
      confidence: expect.any(Number),
    });
    expect([...app.sessions.values()].at(-1)).toHaveLength(1);
    expect(outcomes(await play({ heal: false, timeout_ms: 300 }))).toBe('pfssssssssss');

    Object.assign(app.release, { redesigned: false, noSubmit: true });
    expect((await play()).failure_reasons).toEqual([
      expect.stringMatching(/^Step 10 .*matches no elements.*not healed/),
    ]);
    expect((await play({ variables: { PASSWORD: 'wrong one' }, timeout_ms: 1000 })).failure_reasons).toEqual([
      expect.stringMatching(/should be .*\/expenses, and is .*\/login/),
    ]);
  });

  it('keeps a password out of the file when the page shows it or repeats it', async () => {
    const toolkit = await openToolkit({ browser: true });
    const { url } = await site({
      '/': `<form action="/done"><input id="a" name="p" type="password" aria-label="Key"><button type="button" onclick="a.type = 'text'">Show</button><button>Send</button></form>`,
      '/done': `<button id="b"></button><script>b.textContent = 'Forget ' + new URLSearchParams(location.search).get('p')</script>`,
    });
    const { save_path } = await record(toolkit, url, async (page) => {
      await page.getByText('Show').click();
      await page.getByLabel('Key').pressSequentially('Quokka-99');
      await page.getByText('Send').click();
      await page.getByText('Forget').click({ modifiers: ['Alt'] });
    });
    expect(toolkit.read(save_path)).not.toMatch(/Quok/i);
    expect(toolkit.read(save_path)).toContain('Forget ${PASSWORD}');
  });

  it('repeats sliders, tags and suggestions, and notices what has broken since', async () => {
    const toolkit = await openToolkit({ browser: true });
    const home = (
      more = '',
    ) => `<input type="range" aria-label="Volume" oninput="log.value = 'volume ' + (this.value < 30)">
      <input aria-label="Tags" onkeydown="if (event.key === ',') { event.preventDefault(); log.value += ' #' + this.value; this.value = '' }">
      <input aria-label="City" onkeyup="pick.hidden = false"><button id="pick" hidden>Paris</button>
      <output id="log"></output><a href="/orders/7">Order</a>${more}`;
    const { url, pages } = await site({ '/': home(), '/orders/7': 'Thanks' });
    const { recording_id, actions, warnings } = await record(toolkit, url, async (page) => {
      await page.getByLabel('Volume').click({ position: { x: 12, y: 8 } });
      await page.getByLabel('Tags').pressSequentially('red,blue,');
      await page.getByLabel('City').pressSequentially('Par');
      await page.getByText('Paris').click();
      await page.getByText('volume true #red #blue').click({ modifiers: ['Alt'] });
      await page.getByText('Order').click();
      await page.getByText('Thanks').waitFor();
      await page.keyboard.type('Zq7abc');
    });
    expect([actions.flatMap(({ key }) => key ?? []), warnings]).toEqual([
      [',', ','],
      [expect.stringContaining('may be a password')],
    ]);
    const faults = async () =>
      (await toolkit.call('playback_recording', { recording_id, timeout_ms: 1500 })).failure_reasons.join();
    expect(await faults()).toMatch(/^Step \d+ \(unrecorded\).*may be a password\.$/);
    delete pages['/orders/7'];
    expect(await faults()).toContain('HTTP 404');
    pages['/'] = home(`<script>pick.onclick = () => alert('It broke')</script>`);
    expect(await faults()).toContain('not recorded: "It broke"');
    pages['/'] = home(`<script>pick.onclick = () => log.value += ' and more'</script>`);
    expect(await faults()).toMatch(/Step \d+ \(assert\).*and saw ".* and more"/);
  });

  it('waits for an element that is late, and does not take its neighbour for it', async () => {
    const toolkit = await openToolkit({ browser: true });
    const buttons = '<button>Save draft</button><span id="slot"><button>Publish</button></span>';
    const { url, pages } = await site({ '/': buttons });
    const { recording_id } = await record(toolkit, url, (page) => page.getByText('Publish').click());
    pages['/'] =
      `${buttons}<script>const late = slot.firstChild; late.remove(); setTimeout(() => slot.append(late), 2500)</script>`;
    expect(outcomes(await toolkit.call('playback_recording', { recording_id }))).toBe('pp');
  });

  it('refuses what it cannot find, would overwrite or cannot open, and leaves nothing behind', async () => {
    const toolkit = await openToolkit({ browser: true });
    toolkit.write('notes.json', '{"mine": true}');
    const start = (input) => toolkit.refusal('start_recording', { headless: true, ...input });
    expect((await start({ save_path: 'notes.json' })).code).toBe('FILE_EXISTS');
    expect((await start({ save_path: '../out.json' })).code).toBe('PATH_OUTSIDE_ROOT');
    const app = await exampleApp();
    app.stop();
    expect((await start({ base_url: app.url })).code).toBe('NAVIGATION_FAILED');
    expect((await toolkit.refusal('stop_recording', { recording_id: crypto.randomUUID() })).code).toBe(
      'RECORDING_NOT_FOUND',
    );
    expect((await toolkit.refusal('playback_recording', { recording_id: 'notes.json' })).code).toBe(
      'INVALID_RECORDING',
    );
    expect(readdirSync(toolkit.root)).toEqual(['notes.json']);
  });
});
