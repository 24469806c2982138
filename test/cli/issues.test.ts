import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { BIN, inProject, NOTES_SERVER, workspace } from '../support/cli.js';
import { callsIn, FAULTY } from '../support/faulty.js';
import { sendJson } from '../support/loopback.js';
import { call, planOf } from '../support/plans.js';
import { gitHubSite } from '../support/sites.js';

const PLAN = inProject('examples/notes-plan.yaml');

describe('mcp-uat run', () => {
  it('writes a command into the issue that runs just that finding, with its set-up and cleanup', async () => {
    const { uat, write, read, cwd } = workspace();
    const made = call('create_item', { name: '${NAME}' }, 'Call succeeds', { store: { ID: 'response.id' } });
    const readBack = call('get_item', { id: '${ID}', key: '${KEY}' }, 'response.name equals "b"');
    write(
      "it's.json",
      planOf([made, call('echo'), readBack], { name: 'Cleanup', tests: [call('delete_item', { id: '${ID}' })] }),
    );
    const env = { KEY: 'hunter2-hunter2', MODE: 'x' };
    const server = ['--env', 'MODE', '--', process.execPath, FAULTY, '{"log":"calls"}'];
    await uat(['run', "it's.json", '--var', 'NAME="1"', '--secret', 'KEY', '--scope', 'my laptop', ...server], env);
    const issue = read('.uat/issues/0001-get-item.md');
    expect(issue).not.toContain(env.KEY);

    write('calls', '');
    const command = /^mcp-uat (.*)/m.exec(issue)[1];
    const output = execFileSync(
      'sh',
      ['-c', `"$0" "$1" ${command.replace('run', 'run --no-replay')} 2>&1; echo "exit $?"`, process.execPath, BIN],
      {
        cwd,
        env,
      },
    );
    expect(String(output)).toMatch(/; 1 issue\n.*exit 1/s);
    expect(callsIn(`${cwd}/calls`)).toMatchObject([
      { arguments: { name: '1' } },
      { tool: 'get_item' },
      { tool: 'delete_item' },
    ]);
  });

  it('warns first, keeps the issue when GitHub is down, and files it with issues sync', async () => {
    const { uat, list } = workspace();
    const { github } = await gitHubSite();
    const tracker = ['--tracker', 'github', '--repo', github.repo, '--tracker-url', github.url];
    const env = { GITHUB_TOKEN: github.tokens.bot };
    github.intercept((_request, response) => sendJson(response, 503, {}));
    const run = await uat(['run', PLAN, '--out', 'out', ...tracker, ...NOTES_SERVER], env);
    expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('(1 kept locally)') });
    expect(run.stderr).toMatch(/Issues may not reach github acme\/shop.*P01 Notes.*"mcp-uat issues sync out\/issues"/s);
    expect(list('out')).toContain('results.json');

    const sync = (...more) => uat(['issues', 'sync', ...more, ...tracker], env);
    expect(await sync('out/issues')).toMatchObject({ code: 3, stdout: expect.stringContaining('still waiting') });
    github.intercept();
    github.requests.length = 0;
    expect(await sync('out', '--dry-run')).toMatchObject({ code: 0, stdout: expect.stringContaining('0001-') });
    expect(github.requests).toEqual([]);
    expect(await sync('--out', 'out')).toMatchObject({ code: 0, stdout: expect.stringMatching(/issues\/1 \(new\)/) });
    expect(await sync('out')).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing') });
    expect(github.issues).toMatchObject([{ labels: ['bug', 'uat'] }]);
  });

  it('takes the repository and the address from the variables of GitHub Actions', async () => {
    const { github } = await gitHubSite({ app: true });
    const env = { GITHUB_TOKEN: github.tokens.bot, GITHUB_REPOSITORY: github.repo, GITHUB_API_URL: github.url };
    const { stdout } = await workspace().uat(['run', PLAN, '--tracker', 'github', ...NOTES_SERVER], env);
    expect(stdout).toContain(`${github.url}/acme/shop/issues/1`);
  });

  it.each([
    [['--tracker', 'github'], '--tracker github needs --repo'],
    [['--tracker', 'gitea', '--repo', 'a/b'], '--tracker gitea needs --tracker-url'],
    [['--repo', 'a/b'], '--repo is for a remote tracker'],
    [['--only', 'P01-04'], 'Did you mean'],
  ])('refuses %j', async (flags, message) => {
    const outcome = await workspace().uat(['run', PLAN, ...flags, ...NOTES_SERVER]);
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});
