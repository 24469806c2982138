import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { BIN, inProject, NOTES_SERVER, workspace } from './support/cli.js';
import { startGitHub } from './support/github.js';
import { DUMMY_KEY, messagesApi, obeys, says } from './support/messages-api.js';
import { describeWith, programPath } from './support/programs.js';

const PLAN = inProject('examples/notes-plan.yaml');
const WORKFLOW = inProject('examples/github-workflow.yml');
const THE_BUG = '{ ...updated, title: old.title }';

/** A copy of the examples, whose server saves `saved` where the deliberate bug is. */
function copyThatSaves(saved) {
  const space = workspace();
  for (const name of ['examples', 'package.json']) cpSync(inProject(name), join(space.cwd, name), { recursive: true });
  for (const name of ['dist', 'node_modules']) symlinkSync(inProject(name), join(space.cwd, name), 'junction');
  const server = space.read('examples/notes-server.js');
  expect(server).toContain(THE_BUG);
  space.write('examples/notes-server.js', server.replace(THE_BUG, saved));
  return space;
}

/** What GitHub Actions gives a step, pointed at the stand-in. */
function actionsEnvironment({ url, repo, tokens }) {
  return { GITHUB_API_URL: url, GITHUB_REPOSITORY: repo, GITHUB_TOKEN: tokens.bot };
}

describe('start.js', () => {
  it('finds the deliberate bug, says so and exits 0, also the second time', async () => {
    const { node, list } = workspace();
    for (const _ of ['first', 'second']) {
      const { code, stdout, stderr } = await node([inProject('examples/start.js')]);
      expect((stdout + stderr).trimEnd().split('\n').length).toBeLessThanOrEqual(42);
      expect(stdout).toMatch(/^FAIL .*That failure is deliberate/ms);
      expect(code).toBe(0);
    }
    expect(list('.uat/issues')).toHaveLength(1);
  });

  it.each([
    ['no bug', 'updated', /^PASS /m],
    ['another bug', '{ ...updated, body: old.body }', /^FAIL /m],
  ])('exits 1 when the server has %s', async (_, saved, verdict) => {
    const { code, stdout, stderr } = await copyThatSaves(saved).node(['examples/start.js']);
    expect(stdout).toMatch(verdict);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('This run differs') });
  });
});

describe('library.js', () => {
  it('plans, runs and reports, asks no API for having a key, and compares the next run with that one', async () => {
    const { url, requests } = await messagesApi();
    const { node, list, write, read } = copyThatSaves(THE_BUG);
    const first = await node(['examples/library.js'], { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url });
    expect(requests).toEqual([]);
    expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^P00-001 pass$.*^FAIL /ms) });
    expect(list('uat')).toEqual(['issues', 'plan.yaml', 'results.json']);
    expect(first.stdout).not.toMatch(/fixed/i);

    write('examples/notes-server.js', read('examples/notes-server.js').replace(THE_BUG, 'updated'));
    const { stdout } = await node(['examples/library.js']);
    expect(stdout).toMatch(/^PASS /m);
    expect(stdout).toMatch(/fixed/i);
  });

  it('asks Claude with --claude', async () => {
    const { url, requests } = await messagesApi([], says('No idea.'));
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url };
    const { node, read } = workspace();
    expect((await node([inProject('examples/library.js'), '--claude'], env)).code).toBe(0);
    expect(JSON.stringify(requests[0])).toContain('update_note');
    expect(JSON.parse(read('uat/results.json'))).toMatchObject({ summary: { error: 0 } });
  });
});

describe('claude.js', () => {
  it('shows each role, and asks no API although it has a key', async () => {
    const { url, requests } = await messagesApi();
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url };
    const { code, stdout, stderr } = await workspace().node([inProject('examples/claude.js')], env);
    expect({ code, stderr, requests }).toEqual({ code: 0, stderr: '', requests: [] });
    expect(stdout).toMatch(/Rename: .*\n +requirement: A note can be renamed/);
    expect(stdout).toMatch(/pass +P01-002.*called list_notes.*met, by claude: No note was created/s);
    expect(stdout).toMatch(/pass +P01-003.*called list_notes.*called update_note/s);
    expect(stdout).toMatch(/^FAIL /m);
    expect(stdout).toContain('keeps the old title');
    expect(stdout).not.toMatch(/commentary is|run out/);
  });
});

describe('custom-tracker.js', () => {
  it('keeps the contract, and files the bug once under a string id', async () => {
    const { node, list } = workspace();
    for (const action of ['created', 'unchanged']) {
      const outcome = await node([inProject('examples/custom-tracker.js')]);
      expect(outcome).toEqual({
        code: 0,
        stderr: '',
        stdout: `The tracker keeps all 9 rules.\nUAT-1 ${action} for P01-004\n`,
      });
    }
    expect(list()).toEqual(['tickets.json']);
  });
});

describe('notes.test.js', () => {
  it.each([
    [THE_BUG, 1, /P01-004.*Unmet: response.title equals.*1 failed \| 5 passed/s],
    ['updated', 0, /Tests +6 passed/],
  ])('gives Vitest a test for each of the plan, when the server saves %s', async (saved, exit, summary) => {
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--root', 'examples'];
    const { code, stdout, stderr } = await copyThatSaves(saved).node(vitest, { NO_COLOR: '1' });
    expect(stderr + stdout).toMatch(summary);
    expect(code).toBe(exit);
  });
});

describe('nightly-bot.js', () => {
  it('files the bug, files nothing on the second night, and closes the issue once it is fixed', async () => {
    const github = await startGitHub();
    const { node, read, write } = copyThatSaves(THE_BUG);
    const night = () => node(['examples/nightly-bot.js'], actionsEnvironment(github));
    const issue = `${github.url}/${github.repo}/issues/1`;

    expect(await night()).toEqual({ code: 0, stderr: '', stdout: `created ${issue}\nFAIL\n` });
    github.requests.length = 0;
    expect(await night()).toEqual({ code: 0, stderr: '', stdout: `unchanged ${issue}\nFAIL\n` });
    expect(github.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

    write('examples/notes-server.js', read('examples/notes-server.js').replace(THE_BUG, 'updated'));
    expect(await night()).toEqual({ code: 0, stderr: '', stdout: `fixed ${issue}\nPASS\n` });
    expect(github.issues).toMatchObject([{ state: 'closed', labels: expect.arrayContaining(['bug', 'uat']) }]);
  });

  it('exits 1 when its token is refused, and 2 when it has none', async () => {
    const env = actionsEnvironment(await startGitHub());
    const night = (GITHUB_TOKEN) => workspace().node([inProject('examples/nightly-bot.js')], { ...env, GITHUB_TOKEN });
    expect(await night('dummy-expired-token')).toMatchObject({ code: 1, stderr: expect.stringContaining('token') });
    expect(await night('')).toMatchObject({ code: 2, stderr: expect.stringContaining('GITHUB_TOKEN') });
  });
});

describeWith('chromium', 'ui.js', () => {
  it('signs in to the example app', async () => {
    const env = { UAT_BROWSER_PATH: programPath('chromium') };
    const outcome = await workspace().node([inProject('examples/ui.js')], env);
    expect(outcome).toEqual({ code: 0, stderr: '', stdout: expect.stringContaining('4 tests passed') });
  });
});

describeWith('actionlint', 'github-workflow.yml, linted', () => {
  it('has no problem', () => {
    const outcome = spawnSync(programPath('actionlint'), [WORKFLOW], { encoding: 'utf8' });
    expect(outcome).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});

describe('github-workflow.yml', () => {
  it.each([
    ['gate', 0],
    ['issues', 1],
  ])('fails the %s job on the bug, with JUnit, a summary and %i issues', async (job, issues) => {
    const github = await startGitHub();
    const { cwd, read, write } = workspace();
    write('package.json', { type: 'module' });
    write('server.js', `import ${JSON.stringify(new URL('../examples/notes-server.js', import.meta.url))};`);
    cpSync(PLAN, join(cwd, 'uat/plan.yaml'));
    mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
    symlinkSync(BIN, join(cwd, 'node_modules/.bin/mcp-uat'));

    const { PATH } = process.env;
    const env = { ...actionsEnvironment(github), PATH, GITHUB_STEP_SUMMARY: 'summary.md', npm_config_offline: 'true' };
    const { steps } = parse(readFileSync(WORKFLOW, 'utf8')).jobs[job];
    const codes = [];
    for (const { run } of steps.filter(({ run }) => run && run !== 'npm ci')) {
      codes.push(await new Promise((resolve) => execFile('bash', ['-ec', run], { cwd, env }).on('close', resolve)));
    }
    expect(codes).toEqual(job === 'gate' ? [1, 0] : [1, 0, 0]);
    if (job === 'issues') expect(read('uat.sarif')).toContain('"uri": "uat/plan.yaml"');
    expect(read('junit.xml')).toMatch(/^<\?xml .*P01-004.*<failure/s);
    expect(read('summary.md')).toMatch(/FAIL.*P01-004/s);
    expect(github.issues).toHaveLength(issues);
  });
});

it('lists every example in docs/reference/library.md', () => {
  const page = readFileSync(inProject('docs/reference/library.md'), 'utf8');
  expect(readdirSync(inProject('examples')).filter((file) => !page.includes(`(../../examples/${file})`))).toEqual([]);
});

describe('notes-plan.yaml', () => {
  it.each([
    ['direct', []],
    ['claude', ['--claude']],
    ['direct', ['--claude', '--driver', 'direct']],
  ])('fails only its read-back, on the %s driver, given %j', async (driver, flags) => {
    const isReporters = ({ tools }) => tools[0].name === 'submit_commentary';
    const { url, requests } = await messagesApi([], (request, response) =>
      (isReporters(request) ? says('No comment.') : obeys)(request, response),
    );
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url };
    const { stdout, stderr } = await workspace().uat(['run', PLAN, '--format', 'json', ...flags, ...NOTES_SERVER], env);
    expect(JSON.parse(stdout)).toMatchObject({ run: { driver }, summary: { pass: 5, fail: 1 } });
    expect(stderr).toMatch(/^✗ update_note .* 1 test$/m);
    expect(stderr).not.toContain('warning');
    expect(requests.filter((request) => !isReporters(request))).toHaveLength(driver === 'claude' ? 6 : 0);
  });
});
