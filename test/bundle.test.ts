// Bundling renames functions and classes, which the tests that import `src` cannot notice.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { useBrowser } from './support/browser.js';
import { inProject, workspace } from './support/cli.js';
import { faultyTarget } from './support/faulty.js';
import { call, planOf } from './support/plans.js';
import { describeWith } from './support/programs.js';

it('comes with the licences of the packages in it', () => {
  const text = readFileSync(inProject('dist/bundle/LICENSES.txt'), 'utf8');
  for (const name of ['@modelcontextprotocol/sdk', 'ajv', 'commander', 'fast-uri', 'yaml', 'zod'])
    expect(text).toContain(readFileSync(inProject(`node_modules/${name}/LICENSE`), 'utf8').trim());
});

describeWith('chromium', "the command's HTML report", () => {
  const openPage = useBrowser();

  it('has a script that runs', async () => {
    const { uat, write, cwd } = workspace();
    const { command, args } = faultyTarget();
    write('plan.json', planOf([call('echo'), call('refuse')]));
    await uat(['run', 'plan.json', '--out', 'out', '--', command, ...args]);
    const { page, errors } = await openPage();
    await page.goto(pathToFileURL(join(cwd, 'out/report.html')).href);
    await page.getByRole('searchbox').fill('P01-001');
    const rows = () => page.locator('.row:visible > summary .id').allTextContents();
    await expect.poll(rows, { timeout: 20_000 }).toEqual(['P01-001']);
    expect(errors).toEqual([]);
  });
});
