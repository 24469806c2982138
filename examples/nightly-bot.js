// A bot for cron: it tests a server, and keeps one GitHub issue open for each bug. A bug that it saw last night is not
// filed again, one that is fixed is closed, and one that comes back is reopened. It needs no state of its own.
//
//   GITHUB_TOKEN=... GITHUB_REPOSITORY=owner/name node examples/nightly-bot.js
import { fileURLToPath } from 'node:url';
import { connect, Executor, GitHubTracker, loadPlan, Reporter } from 'mcp-uat';

const { GITHUB_TOKEN: token, GITHUB_REPOSITORY: repo, GITHUB_API_URL: url } = process.env;
if (!token || !repo) {
  console.error('Set GITHUB_REPOSITORY to owner/name, and GITHUB_TOKEN to a token that can write its issues.');
  process.exit(2);
}

const executor = new Executor({ tracker: new GitHubTracker({ repo, token, url }), closeFixed: true });
executor.on('issue:filed', ({ action, issue }) => console.log(action, issue.url));
executor.on('issue:fixed', ({ fix }) => console.log('fixed', fix.issue.url));

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const server = await connect({ command: process.execPath, args: [beside('notes-server.js')] });
try {
  const results = await executor.run(await loadPlan(beside('notes-plan.yaml')), server);
  const { verdict } = await new Reporter().report(results);
  console.log(verdict);

  // A bug with an issue is the bot at work. Wake someone only when it could not do its job.
  const warnings = results.warnings ?? [];
  for (const { message } of warnings) console.error(message);
  if (verdict === 'PARTIAL' || warnings.some(({ code }) => code.startsWith('tracker_'))) process.exitCode = 1;
} finally {
  await server.close();
}
