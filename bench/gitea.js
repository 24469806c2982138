// Tests a real Gitea on loopback from its own document, with --allow-writes, as a user who already owns data.
// Usage: npm run bench:gitea -- [folder for the run] [more flags of "mcp-uat test"]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { brief, printList } from './detection/print.js';

/** @import { RunResults } from 'mcp-uat' */

const inProject = (/** @type {string} */ path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const [folder = inProject('.cache/gitea'), ...flags] = process.argv.slice(2);
/** What reaches other hosts. */
const EXCLUDED = '*Hook*,*Mirror*,*Migrate*,activitypub*';

await mkdir(folder, { recursive: true });
const outfile = resolve(folder, 'start-gitea.mjs');
const support = inProject('test/support/gitea.ts');
const define = { 'import.meta.url': JSON.stringify(pathToFileURL(support)) };
await build({
  entryPoints: [support],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  define,
  plugins: [withoutVitest()],
});
const gitea = await (await import(pathToFileURL(outfile).href)).startGitea();
try {
  await writeFile(resolve(folder, 'swagger.json'), await (await fetch(`${gitea.url}/swagger.v1.json`)).text());
  const watched = await seed();
  const look = () =>
    Promise.all(watched.map(async (path) => JSON.stringify(await gitea.api('owner', 'GET', path), steady)));
  const before = await look();
  const started = performance.now();
  const out = resolve(folder, 'run');
  const args = ['test', '--openapi', `${gitea.url}/swagger.v1.json`, '--url', `${gitea.url}/api/v1`, '--allow-writes'];
  args.push(
    '--header',
    `Authorization: token ${gitea.tokens.owner}`,
    '--exclude',
    EXCLUDED,
    '--no-issues',
    '--out',
    out,
  );
  const child = spawn(process.execPath, [inProject('dist/cli/bin.js'), ...args, ...flags], {
    env: {},
    cwd: folder,
    stdio: 'inherit',
  });
  await once(child, 'exit');
  const seconds = Math.round((performance.now() - started) / 1000);
  const after = await look();
  const changed = watched.flatMap((path, i) =>
    before[i] === after[i] ? [] : `${path}\n    was ${brief(before[i], 2000)}\n    is  ${brief(after[i], 2000)}`,
  );
  /** @type {RunResults} */
  const {
    summary,
    tools = [],
    phases,
    left_behind = [],
  } = JSON.parse(await readFile(resolve(out, 'results.json'), 'utf8'));
  const accepted = phases.flatMap(({ tests }) => tests).filter(({ http_status = 500 }) => http_status < 300);
  console.log(
    `\n${summary.total_tests} tests in ${seconds} s, planning included. ${left_behind.length} records are left.`,
  );
  console.log(`${new Set(accepted.map(({ tool }) => tool)).size} of ${tools.length} operations answered with a 2xx.`);
  console.log(`${watched.length - changed.length} of ${watched.length} views of the earlier data are as they were.`);
  printList('Changed', changed);
  process.exitCode = changed.length > 0 ? 1 : 0;
} finally {
  await gitea.stop();
}

/** A team's units come in another order each time. @param {string} key @param {unknown} value */
function steady(key, value) {
  return key === 'units' && Array.isArray(value) ? value.toSorted() : value;
}

/** Makes the data that is there before the run, and gives the paths that show it. */
async function seed() {
  const make = async (/** @type {string} */ path, /** @type {object} */ body) => {
    const reply = await gitea.api('owner', 'POST', path, body);
    if (reply.status >= 300) throw new Error(`Gitea refused ${path}: ${JSON.stringify(reply)}`);
  };
  await make('/orgs', { username: 'acme', description: 'There before' });
  await make('/orgs/acme/teams', { name: 'builders', units: ['repo.code'], permission: 'write' });
  await make('/orgs/acme/labels', { name: 'urgent', color: '#ff0000' });
  await make('/orgs/acme/repos', { name: 'site', auto_init: true });
  const repos = ['/repos/acme/site', `/repos/${await gitea.newRepo({ auto_init: true })}`];
  for (const repo of repos) {
    await make(`${repo}/labels`, { name: 'bug', color: '#00aabb' });
    await make(`${repo}/milestones`, { title: 'First' });
    for (const title of ['One', 'Two']) await make(`${repo}/issues`, { title, body: 'There before' });
    await make(`${repo}/issues/1/comments`, { body: 'Me too' });
    await make(`${repo}/releases`, { tag_name: 'v1', name: 'One' });
  }
  // Gitea updates a repository after a push, in the background.
  await new Promise((done) => setTimeout(done, 3000));
  const parts = [
    '',
    'labels',
    'milestones',
    'issues?state=all',
    'issues/comments',
    'releases',
    'tags',
    'branches',
    'collaborators',
    'topics',
    'subscribers',
  ];
  return [
    ...[
      '',
      '/settings',
      '/emails',
      '/following',
      '/starred',
      '/repos',
      '/orgs',
      '/teams',
      '/keys',
      '/applications/oauth2',
    ].map((part) => `/user${part}`),
    ...['', '/teams', '/labels', '/members', '/repos'].map((part) => `/orgs/acme${part}`),
    ...repos.flatMap((repo) => parts.map((part) => (part ? `${repo}/${part}` : repo))),
  ];
}

/** The tests' way to start Gitea comes with a way to skip them. @returns {import('esbuild').Plugin} */
function withoutVitest() {
  return {
    name: 'without-vitest',
    setup: ({ onResolve }) =>
      onResolve({ filter: /^vitest$/ }, ({ path }) => ({ path, external: true, sideEffects: false })),
  };
}
