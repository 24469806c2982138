// `npm start`: tests notes-server.js with the command line, and checks that its deliberate bug, alone, was found.
import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadResults, Reporter } from 'mcp-uat';

/** @param {string} path */
const beside = (path) => relative('.', fileURLToPath(new URL(path, import.meta.url)));
const server = beside('notes-server.js');

console.log(`$ mcp-uat test --allow-writes -- node ${server}`);
const command = [beside('../dist/cli/bin.js'), 'test', '--allow-writes', '--', 'node', server];
const { status } = spawnSync(process.execPath, command, { stdio: 'inherit' });

if (status === 1 && (await foundOnlyTheLostTitle())) {
  console.log(`
That failure is deliberate: update_note reports success, but does not save a new title.
Now test a server of your own: npm link, then mcp-uat test -- <the command that starts it>`);
} else {
  console.error(`\nExpected one finding, the deliberate bug in update_note of ${server}. This run differs.`);
  process.exitCode = 1;
}

/** Whether the newest run has one finding, about the lost title, and all else went well. */
async function foundOnlyTheLostTitle() {
  const { summary, findings, left_behind } = await new Reporter().report(await loadResults('.uat'));
  const isClean = summary.error === 0 && summary.skip === 0 && left_behind.length === 0;
  const [finding, ...others] = findings;
  return isClean && others.length === 0 && finding?.tool === 'update_note' && finding.subject === 'title';
}
