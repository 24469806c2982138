import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connect } from 'mcp-uat';
import { expect, it, vi } from 'vitest';
import { BIN } from '../support/cli.js';
import { tempFolder } from '../support/plans.js';
import { describeWith, programPath } from '../support/programs.js';
import { openToolkit } from '../support/toolkit.js';

it('gives every tool a description, both schemas and all four hints', async () => {
  const { tools } = await openToolkit();
  for (const { name, description, inputSchema, outputSchema, annotations } of tools) {
    expect([name, description.length > 30, inputSchema.type, outputSchema.type]).toEqual([
      name,
      true,
      'object',
      'object',
    ]);
    expect(Object.keys(annotations).sort()).toEqual([
      'destructiveHint',
      'idempotentHint',
      'openWorldHint',
      'readOnlyHint',
    ]);
  }
});

it("refuses bad input, and a missing browser, in the specification's form", async () => {
  const { raw, refusal } = await openToolkit();
  expect(JSON.parse((await raw('stop_recording', { recordingId: 'x' })).content[0].text)).toEqual({
    success: false,
    error: {
      code: 'INVALID_INPUT',
      message: expect.stringContaining('recording_id is required'),
      suggestion: expect.stringContaining('Did you mean'),
      recoverable: false,
    },
  });
  expect(await refusal('start_recording')).toMatchObject({
    code: 'PLAYWRIGHT_NOT_INSTALLED',
    suggestion: expect.stringContaining('playwright install chromium'),
    recoverable: true,
  });
});

it('follows no path or link out of its root', async () => {
  const [{ root, refusal }, outside] = [await openToolkit(), tempFolder()];
  writeFileSync(join(outside, 'page.html'), 'Private');
  symlinkSync(outside, join(root, 'folder'));
  symlinkSync(join(outside, 'new.json'), join(root, 'dangling'));
  symlinkSync('loop', join(root, 'loop'));
  for (const save_path of [
    '../x.json',
    join(outside, 'x.json'),
    'folder/deep/x.json',
    'dangling',
    'loop',
    `${root}-twin/x.json`,
  ])
    expect([save_path, (await refusal('start_recording', { save_path })).code]).toEqual([
      save_path,
      'PATH_OUTSIDE_ROOT',
    ]);
  for (const path of [join(outside, 'page.html'), join(root, 'folder/page.html')])
    expect((await refusal('capture_page_state', { url: pathToFileURL(path).href })).code).toBe('PATH_OUTSIDE_ROOT');
  const disguised = `view-source:${pathToFileURL(join(outside, 'page.html'))}`;
  expect((await refusal('ui_open', { url: disguised })).code).toBe('INVALID_INPUT');
  expect(readdirSync(outside)).toEqual(['page.html']);
});

describeWith('whole-chromium', "the toolkit's browsers", () => {
  it('load files under the root, and none outside it that a page asks for', async () => {
    const [{ root, call, write }, outside] = [await openToolkit({ browser: true }), tempFolder()];
    writeFileSync(join(outside, 'private.js'), 'document.title += " Private"');
    writeFileSync(join(outside, 'private.html'), 'Private');
    const far = pathToFileURL(outside).href;
    write('own.js', 'document.title += " Own"');
    write(
      'page.html',
      `<title>Ran:</title><script src="own.js"></script><script src="${far}/private.js"></script><iframe src="${far}/private.html"></iframe><a href="${far}/private.html">Go</a>`,
    );
    expect(await call('ui_open', { url: pathToFileURL(join(root, 'page.html')).href })).toMatchObject({
      title: 'Ran: Own',
    });
    expect((await call('ui_read', { frames: ['iframe'], timeout_ms: 0 })).text).not.toContain('Private');
    await call('ui_click', { locator: 'a' });
    expect((await call('ui_read', { timeout_ms: 0 })).text).not.toContain('Private');
  });

  /** The toolkit as a process. Its browsers are known by their profiles, which are in its own temporary folder. */
  async function served(...flags) {
    const [root, temporary] = [tempFolder(), join(tempFolder(), 't')];
    mkdirSync(temporary);
    const env = { UAT_BROWSER_PATH: programPath('whole-chromium'), TMPDIR: temporary };
    const server = await connect({ command: process.execPath, args: [BIN, 'toolkit', '--root', root, ...flags], env });
    const processes = () => execFileSync('ps', ['-eo', 'pid,ppid,args'], { encoding: 'utf8' }).split('\n');
    const browsers = () => processes().filter((line) => line.includes(`--user-data-dir=${temporary}`));
    const pid = Number.parseInt(
      processes().find((line) => line.includes(`--root ${root}`)),
      10,
    );
    await server.callTool('ui_open', { url: 'about:blank' });
    await server.callTool('start_recording', { headless: true });
    return { server, root, temporary, browsers, pid };
  }

  it('close when they are left idle', async () => {
    const { server, browsers, temporary } = await served('--idle-timeout', '500');
    expect(browsers()).not.toEqual([]);
    await vi.waitFor(() => expect([...browsers(), ...readdirSync(temporary)]).toEqual([]), {
      timeout: 30_000,
      interval: 300,
    });
    expect(await server.callTool('ui_open', { url: 'about:blank' })).toMatchObject({
      result: { structuredContent: { status: 200 } },
    });
    await server.close();
  });

  it.each(['the end of input', 'SIGTERM', 'SIGKILL'])('close on %s', async (how) => {
    const { server, browsers, pid, root, temporary } = await served();
    expect(browsers()).not.toEqual([]);
    if (how.startsWith('SIG')) process.kill(pid, how);
    else await server.close();
    await vi.waitFor(() => expect(browsers()).toEqual([]), { timeout: 30_000, interval: 300 });
    if (how !== 'SIGKILL')
      await vi.waitFor(
        () =>
          expect([readdirSync(temporary), readdirSync(join(root, '.uat/recordings')).length > 0]).toEqual([[], true]),
        20_000,
      );
    await server.close();
  });
});
