// Writes docs/report.png: the HTML report of the example server. It needs a build, and `chromium` on PATH.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

/** @param {string} path */
const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const programs = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));

// In a folder of its own, the picture shows a new issue and no path of this machine.
const cwd = mkdtempSync(join(tmpdir(), 'mcp-uat-'));
const browser = await chromium.launch({ executablePath: programs.find(existsSync) });
try {
  symlinkSync(inProject('examples/notes-server.js'), join(cwd, 'server.js'));
  const command = ['test', '--allow-writes', '--out', 'uat', '--', 'node', 'server.js'];
  const { status, stderr } = spawnSync(process.execPath, [inProject('dist/cli/bin.js'), ...command], { cwd });
  if (status !== 1) throw new Error(`The run should fail on the example's bug, but exited with ${status}.\n${stderr}`);
  const page = await browser.newPage({ viewport: { width: 1180, height: 1280 }, colorScheme: 'light' });
  await page.goto(pathToFileURL(join(cwd, 'uat/report.html')).href);
  await page.screenshot({ path: inProject('docs/report.png') });
} finally {
  await browser.close();
  rmSync(cwd, { recursive: true });
}
