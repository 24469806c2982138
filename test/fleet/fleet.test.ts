import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LocalTracker, loadResults, Reporter, runFleet } from 'mcp-uat';
import { describe, expect, it, vi } from 'vitest';
import { BIN, inProject, workspace } from '../support/cli.js';
import { callsIn, digestOf, faultyTarget } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const answering = (state, more = {}) =>
  faultyTarget({ only: [], canned: { get_state: { body: { state }, annotations: { readOnlyHint: true } } }, ...more });
const plan = planOf([call('get_state', {}, 'response.state equals "ok"')]);
const slowPlan = planOf([call('hang')], { name: 'Cleanup', tests: [call('echo')] });
const rowsOf = async (results) =>
  Object.fromEntries((await new Reporter().report(results)).runs.map((run) => [run.name, run]));

describe('runFleet', () => {
  it('stops a server at its deadline, cleans up, and goes on with the others', async () => {
    const log = join(tempFolder(), 'calls');
    const results = await runFleet({
      slow: { ...faultyTarget({ log }), plan: slowPlan, deadlineMs: 8000 },
      quick: { ...answering('ok'), plan },
    });
    expect(await rowsOf(results)).toMatchObject({ slow: { verdict: 'PARTIAL' }, quick: { verdict: 'PASS' } });
    expect(JSON.stringify(results)).toContain('not done by its deadline');
    expect(callsIn(log).map(({ tool }) => tool)).toEqual(['hang', 'echo']);
  });

  it('tests the rest when some servers cannot be tested, two at a time', async () => {
    const directory = tempFolder();
    let [busy, peak] = [0, 0];
    const results = await runFleet(
      {
        planned: answering('ok'),
        '../Wrong': { ...answering('bad'), plan },
        dead: { ...faultyTarget({ dieAtStart: 'Bad key hunter2-7f3a' }), secrets: { KEY: 'hunter2-7f3a' } },
        mute: { command: process.execPath, args: ['-e', 'process.stdin.resume()'], startTimeoutMs: 300 },
        bare: faultyTarget({ only: [] }),
        issues: { ...answering('ok'), plan: join(directory, 'missing.yaml') },
        nothing: null,
      },
      {
        directory,
        concurrency: 2,
        executionMode: 'quick',
        onEvent(_, { type }) {
          busy += { 'fleet:start': 1, 'fleet:end': -1 }[type] ?? 0;
          peak = Math.max(peak, busy);
          throw new Error('A listener stops nothing');
        },
      },
    );
    const { planned, '../Wrong': wrong, ...untested } = await rowsOf(results);
    expect([planned.verdict, wrong.verdict, peak]).toEqual(['PASS', 'FAIL', 2]);
    expect(Object.values(untested).map(({ verdict }) => verdict)).toEqual(Array(5).fill('PARTIAL'));
    expect(untested.dead.reasons[0]).toContain('Bad key');
    expect(untested.bare.reasons[0]).toContain('lists no tools');
    expect(JSON.stringify(results)).not.toContain('hunter2');
    expect(readdirSync(directory).sort().join(' ')).toMatch(
      /^bare dead issues_\.\w+ mute nothing planned results.json wrong\.\w+$/,
    );
    expect(readdirSync(join(directory, 'planned')).sort()).toEqual([
      'contract.yaml',
      'journal.jsonl',
      'plan.yaml',
      'results.json',
    ]);
    expect(await loadResults(directory)).toEqual(results);
  });

  it('keeps the issues of two servers with one name apart', async () => {
    const tracker = new LocalTracker({ directory: tempFolder() });
    const states = async () => (await tracker.list()).map(({ state }) => state).sort();
    await runFleet({ eu: answering('bad'), us: answering('bad') }, { plan, tracker });
    expect(await states()).toEqual(['open', 'open']);
    await runFleet({ eu: answering('ok'), us: answering('bad') }, { plan, tracker });
    expect(await states()).toEqual(['closed', 'open']);
  });

  it('ends every process, and keeps the replies of passed tests only on disk', async () => {
    const directory = tempFolder();
    const results = await runFleet({ one: faultyTarget() }, { plan: planOf([call('spawn_child')]), directory });
    expect(digestOf(results).tests[0].response).toBeUndefined();
    const [pid] = digestOf(await loadResults(join(directory, 'one'))).tests[0].response.pids;
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  it('resumes without testing a finished server again', async () => {
    const [directory, log] = [tempFolder(), join(tempFolder(), 'calls')];
    const servers = { first: answering('ok', { log }), second: answering('ok', { log }) };
    const stop = new AbortController();
    const onEvent = (_, { type }) => type === 'fleet:end' && stop.abort();
    const cut = await runFleet(servers, { plan, directory, concurrency: 1, signal: stop.signal, onEvent });
    expect(await new Reporter().report(cut)).toMatchObject({ exitCode: 130, summary: { pass: 1 } });
    const whole = await runFleet(servers, { plan, directory, resume: true });
    expect(await new Reporter().report(whole)).toMatchObject({ exitCode: 0, summary: { pass: 2 } });
    expect(callsIn(log)).toHaveLength(2);
  });

  it('starts a server over when its cleanup has run, and keeps its results until then', async () => {
    const directory = tempFolder();
    const tidy = planOf(
      [
        call('create_item', { name: 'a' }, 'Call succeeds', { store: { ID: 'response.id' } }),
        call('echo'),
        call('get_item', { id: '${ID}' }),
      ],
      { name: 'Cleanup', tests: [call('delete_item', { id: '${ID}' })] },
    );
    const stop = new AbortController();
    const onEvent = (_, { type }) => type === 'test:end' && stop.abort();
    const cut = await runFleet({ a: faultyTarget() }, { plan: tidy, directory, signal: stop.signal, onEvent });
    const again = { plan: tidy, directory, resume: true };
    await runFleet({ a: faultyTarget({ dieAtStart: 'Not today' }) }, again);
    expect((await loadResults(join(directory, 'a'))).summary.pass).toBe(cut.summary.pass);
    const whole = await runFleet({ a: faultyTarget() }, again);
    expect(whole.summary).toMatchObject({ pass: 4, total_tests: 4 });
    expect(whole.warnings).toContainEqual(expect.objectContaining({ code: 'earlier_attempt' }));
  });

  it('names what an interrupted planner could not delete', async () => {
    const folder = tempFolder();
    const args = [inProject('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), folder];
    const stop = new AbortController();
    const onEvent = () => readdirSync(folder).length > 0 && stop.abort();
    const { warnings } = await runFleet(
      { files: { command: process.execPath, args, allowWrites: true } },
      { signal: stop.signal, onEvent },
    );
    expect(JSON.stringify(warnings)).toContain(readdirSync(folder)[0]);
  });

  it('refuses a mistake in what all servers share', async () => {
    await expect(runFleet({})).rejects.toThrow('at least one server');
    await expect(runFleet(answering('ok'))).rejects.toThrow('each under a name');
    await expect(runFleet({ a: answering('ok') }, { concurrency: 0 })).rejects.toThrow('concurrency cannot be 0');
    await expect(runFleet({ a: answering('ok') }, { allow_writes: true })).rejects.toThrow('not an option');
  });
});

describe('--config with several servers', () => {
  it('gives one report, in which a bad entry is only its own problem', async () => {
    const { uat, write, list } = workspace();
    const unset = { command: '${NOT_SET}' };
    write('mcp.json', {
      mcpServers: { a: answering('ok'), b: answering('ok'), unset, off: { ...unset, disabled: true } },
    });
    const { code, stdout, stderr } = await uat(['test', '--config', 'mcp.json', '--out', 'out']);
    expect(code).toBe(3);
    expect(stdout).toMatch(/PARTIAL +unset\n.*NOT_SET/);
    expect(stderr.match(/^\[\d\/3\] /gm)).toHaveLength(3);
    expect(list('out')).toEqual(['a', 'b', 'report.html', 'report.md', 'results.json', 'unset']);

    write('plan.json', plan);
    const chosen = ['run', 'plan.json', '--config', 'mcp.json', '--server', 'a', '--server'];
    expect((await uat([...chosen, 'b'])).code).toBe(0);
    expect(await uat([...chosen, 'c'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no server "c"') });
  });

  it("does not take an earlier fleet's results for its own when it resumes after a kill", async () => {
    const { cwd, start, uat, write } = workspace();
    const args = ['run', 'plan.json', '--config', 'mcp.json', '--concurrency', '1', '--out', 'out'];
    write('plan.json', plan);
    write('mcp.json', { mcpServers: { a: answering('ok'), b: answering('ok') } });
    expect((await uat(args)).code).toBe(0);

    const stuck = {
      command: process.execPath,
      args: ['-e', 'fs.writeFileSync("started", ""); process.stdin.resume()'],
    };
    write('mcp.json', { mcpServers: { a: stuck, b: answering('bad') } });
    const { child, ended } = start([BIN, ...args]);
    await vi.waitUntil(() => readdirSync(cwd).includes('started'), { timeout: 30_000 });
    child.kill('SIGKILL');
    await ended;
    write('mcp.json', { mcpServers: { a: answering('ok'), b: answering('bad') } });
    expect((await uat([...args, '--resume'])).code).toBe(1);
  });

  it('cleans up on Ctrl-C, and starts no more servers', async () => {
    const { cwd, start, write } = workspace();
    const log = join(cwd, 'calls');
    write('mcp.json', { mcpServers: { a: faultyTarget({ log }), b: faultyTarget({ log }) } });
    write('plan.json', slowPlan);
    const { child, ended } = start([
      BIN,
      'run',
      'plan.json',
      '--config',
      'mcp.json',
      '--concurrency',
      '1',
      '--out',
      'out',
    ]);
    await vi.waitUntil(() => callsIn(log).length > 0, { timeout: 30_000 });
    expect((await new Reporter().report(await loadResults(join(cwd, 'out')))).verdict).toBe('PARTIAL');
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('interrupted: a, b') });
    expect(callsIn(log).map(({ tool }) => tool)).toEqual(['hang', 'echo']);
  });
});
