// `npm start`: tests notes-server.js with the command line, and checks that its deliberate bug, alone, was found.
import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadResults, Reporter } from 'mcp-uat';

/** @param {string} path */
const beside = (path) => relative('.', fileURLToPath(new URL(path, import.meta.url)));
const server = beside('notes-server.js');

console.log(`$ mcp-uat test --allow-writes -- node ${server}\n`);
const command = [beside('../dist/cli/bin.js'), 'test', '--allow-writes', '--', process.execPath, server];
const { status } = spawnSync(process.execPath, command, { stdio: 'inherit' });

const issue = status === 1 ? await issueOfTheLostTitle() : undefined;
if (issue) {
  console.log(`
That failure is deliberate: update_note in ${server} reports success, but does not save a new title.
mcp-uat found that bug and nothing else. Its issue is ${issue}

Now test a server of your own:
  npm link
  mcp-uat test -- <the command that starts it>`);
} else {
  console.error(`\nExpected one finding, the deliberate bug in update_note of ${server}. This run differs.`);
  process.exitCode = 1;
}

/** The file of the newest run's only issue, if it is about the lost title and all else went well. */
async function issueOfTheLostTitle() {
  const results = await loadResults('.uat');
  const { summary, issues, left_behind } = await new Reporter().report(results);
  if (issues.length !== 1 || summary.error > 0 || summary.skip > 0 || left_behind.length > 0) return undefined;

  const tests = results.phases.flatMap((phase) => phase.tests);
  const failed = tests.filter((test) => test.status === 'fail');
  const lostTitle = failed.some(({ after = [], criteria_results = [], response }) => {
    const update = tests.findLast(({ id, tool }) => tool === 'update_note' && after.includes(id));
    const title = update?.parameters?.title;
    const checksTitle = criteria_results.some(({ criterion, met }) => met === false && /title/i.test(criterion));
    return (
      checksTitle && typeof title === 'string' && !JSON.stringify(response ?? null).includes(JSON.stringify(title))
    );
  });
  return lostTitle && failed.every((test) => test.issue) ? failed[0]?.issue?.url : undefined;
}
