import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { inProject, NOTES_SERVER, workspace } from './support/cli.js';
import { DUMMY_KEY, messagesApi, obeys, says } from './support/messages-api.js';

const PLAN = inProject('examples/notes-plan.yaml');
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

describe('start.js', () => {
  it('finds the deliberate bug, says so and exits 0, also the second time', async () => {
    const { node, list } = workspace();
    for (const _ of ['first', 'second']) {
      const { code, stdout } = await node([inProject('examples/start.js')]);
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
  it('plans, runs and reports, and compares the next run with that one', async () => {
    const { node, list, write, read } = copyThatSaves(THE_BUG);
    const first = await node(['examples/library.js']);
    expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^P00-001 pass$.*^FAIL /ms) });
    expect(list('uat')).toEqual(['issues', 'plan.yaml', 'results.json']);
    expect(first.stdout).not.toMatch(/fixed/i);

    write('examples/notes-server.js', read('examples/notes-server.js').replace(THE_BUG, 'updated'));
    const { stdout } = await node(['examples/library.js']);
    expect(stdout).toMatch(/^PASS /m);
    expect(stdout).toMatch(/fixed/i);
  });

  it('asks Claude with --claude, and not because there is a key', async () => {
    const { url, requests } = await messagesApi();
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url };
    const { node, read } = workspace();
    await node([inProject('examples/library.js')], env);
    expect(requests).toEqual([]);
    expect((await node([inProject('examples/library.js'), '--claude'], env)).code).toBe(0);
    expect(requests).not.toEqual([]);
    expect(JSON.parse(read('uat/results.json'))).toMatchObject({
      metadata: { driver: 'claude' },
      summary: { error: 0 },
    });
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
    expect(stderr).toContain('✗ P01-004');
    expect(stderr).not.toContain('warning');
    expect(requests.filter((request) => !isReporters(request))).toHaveLength(driver === 'claude' ? 6 : 0);
  });

  it('is quoted faithfully by the docs', () => {
    const [, quoted] = /```yaml\n(.*?)```/s.exec(readFileSync(inProject('docs/plans.md'), 'utf8'));
    expect(readFileSync(PLAN, 'utf8')).toContain(quoted);
  });
});
