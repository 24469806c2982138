import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { connect, Executor } from 'mcp-uat';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BIN, inProject, workspace } from '../support/cli.js';
import { call, planOf } from '../support/plans.js';

const create = (name, more = {}) =>
  call('create', { name }, 'Call succeeds', { creates: { ITEMS: { name: 'parameters.name' } }, ...more });
const CLEANUP = {
  name: 'Cleanup',
  tests: [
    call('remove', { name: '${ITEM.name}' }, 'Call succeeds', {
      for_each: 'ITEMS',
      deletes: { ITEMS: { name: 'parameters.name' } },
    }),
  ],
};
const PLAN = planOf(
  [create('a', { store: { A: 'response.name' } }), call('echo', { n: 1 }), create('b'), call('get', { name: '${A}' })],
  CLEANUP,
);

function project(plan = PLAN, store = 'items.json') {
  const space = workspace();
  space.write('plan.json', plan);
  const server = ['--', process.execPath, inProject('test/support/servers/ledger.js'), 'calls.log', store];
  const line = (flags = []) => ['run', 'plan.json', '--out', 'out', ...flags, ...server];
  const calls = () =>
    existsSync(join(space.cwd, 'calls.log')) ? space.read('calls.log').split('\n').slice(0, -1) : [];
  const results = () => JSON.parse(space.read('out/results.json'));
  const tests = () => results().phases.flatMap((phase) => phase.tests);

  /** Starts a run, and waits for the server to log its nth call. With `stall`, that call is never answered. */
  async function reach(nth, { args = line(), env = {}, stall = true } = {}) {
    const running = space.start([BIN, ...args, ...(stall ? [String(nth)] : [])], env);
    await vi.waitUntil(() => calls().length >= nth, { timeout: 30_000, interval: 5 });
    return running;
  }
  async function stopAt(nth, { signal = 'SIGKILL', ...options } = {}) {
    const { child, ended } = await reach(nth, options);
    // The events of tests that only read reach the journal a moment later.
    if (options.stall !== false) await setTimeout(200);
    child.kill(signal);
    return ended;
  }
  const resume = (flags = [], env = {}) => space.uat(line(['--resume', ...flags]), env);
  const statuses = () => tests().map((test) => test.status);
  return { ...space, server, line, calls, results, tests, statuses, reach, stopAt, resume };
}

describe.skipIf(process.platform === 'win32')('a run that is stopped', () => {
  it('resumes past a torn line, repeats only the read in flight, and then has nothing left to do', async () => {
    const { stopAt, resume, calls, cwd, results } = project();
    await stopAt(2);
    appendFileSync(join(cwd, 'out/journal.jsonl'), '{"type":"test:e');
    expect((await resume()).code).toBe(0);
    expect((await resume()).code).toBe(0);
    expect(calls()).toEqual(['create a', 'echo 1', 'echo 1', 'create b', 'get a', 'remove b', 'remove a']);
    // The start of a test that only reads may not have reached the journal.
    const restarts = [{ after_test: expect.stringMatching(/^P01-00[12]$/) }];
    expect(results()).toMatchObject({ restarts, left_behind: [] });
  });

  it('makes the write in flight an error, and cleans up what it made', async () => {
    const { stopAt, resume, calls, tests } = project();
    await stopAt(3);
    expect((await resume()).code).toBe(3);
    expect(tests()[2]).toMatchObject({ status: 'error', error_details: expect.stringContaining('not repeated') });
    expect(calls().slice(2)).toEqual(['create b', 'get a', 'remove b', 'remove a']);
  });

  it('does not blame the server for what it held in memory, but does for anything else', async () => {
    const rest = [call('get', { name: 'a' }), call('echo', { n: 2 }, 'response.n equals 3')];
    const { stopAt, resume, statuses } = project(planOf([create('a'), call('echo'), ...rest], CLEANUP), 'memory');
    await stopAt(2);
    await resume();
    expect(statuses()).toEqual(['pass', 'pass', 'error', 'fail', 'error']);
  });

  it('keeps RUN_ID, variables, the selection and failed prerequisites', async () => {
    const { stopAt, resume, line, calls, results, statuses } = project(
      planOf(
        [call('get', { name: 'none' })],
        [call('echo', { v: '${RUN_ID} ${X} ${Y}' }), { tool: 'echo', execution_mode: 'full' }],
        { prerequisites: ['P01'], tests: [call('echo')] },
      ),
    );
    await stopAt(2, { args: line(['--var', 'X=1', '--var', 'Y=2', '--execution-mode', 'quick']) });
    await resume(['--var', 'Y=3', '--no-replay']);
    const id = results().metadata.run_id;
    expect(calls().slice(1)).toEqual([`echo ${id} 1 2`, `echo ${id} 1 3`]);
    expect(statuses()).toEqual(['fail', 'pass', 'skip']);
  });

  it('reads secrets afresh, and never sends a redacted value', async () => {
    const keep = call('echo', { v: 'is ${KEY}' }, 'Call succeeds', { store: { V: 'response.v' } });
    const { stopAt, resume, line, calls, read, statuses } = project(
      planOf([keep, call('echo', { v: '${KEY}' }), call('echo', { v: '${V}' })]),
    );
    await stopAt(2, { args: line(['--secret', 'KEY']), env: { KEY: 'hunter2-old' } });
    expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining('KEY') });
    await resume([], { KEY: 'hunter2-new' });
    expect(calls().slice(2)).toEqual(['echo hunter2-new']);
    expect(statuses()).toEqual(['pass', 'pass', 'error']);
    expect(read('out/journal.jsonl')).not.toContain('hunter2');
  });

  it('shares its folder with no other run, and refuses a changed plan', async () => {
    const { reach, uat, line, resume, write, calls } = project();
    const { child, ended } = await reach(2);
    expect(await uat(line())).toMatchObject({ code: 2, stderr: expect.stringContaining(`process ${child.pid}`) });
    child.kill('SIGKILL');
    await ended;
    write('plan.json', planOf([call('echo')]));
    expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining('plan has changed') });
    expect(calls()).toHaveLength(2);
  });

  it('cleans up on SIGTERM, and then refuses to resume without its things', async () => {
    const { stopAt, resume, calls, statuses } = project();
    expect((await stopAt(2, { signal: 'SIGTERM' })).code).toBe(130);
    expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining('--resume-from P01') });
    expect(calls()).toEqual(['create a', 'echo 1', 'remove a']);
    expect(statuses()).toEqual(['pass', 'skip', 'skip', 'skip', 'pass']);
  });

  it('resumes after Ctrl-C when cleanup had nothing to remove', async () => {
    const { stopAt, resume, statuses } = project(planOf([call('echo'), create('a')], CLEANUP));
    await stopAt(1, { signal: 'SIGINT' });
    expect((await resume()).code).toBe(0);
    expect(statuses()).toEqual(['pass', 'pass', 'pass']);
  });

  it('keeps the cleanup that it owes through a new run, for the cleanup command', async () => {
    const { stopAt, uat, line, server, calls, list } = project();
    await stopAt(3);
    expect((await uat(line(['--dry-run']))).stderr).toContain('mcp-uat cleanup out/unfinished/');
    const cleaned = await uat(['cleanup', `out/unfinished/${list('out/unfinished')[0]}`, ...server]);
    expect(cleaned).toMatchObject({ code: 0, stdout: 'Nothing is left behind.\n' });
    expect(calls().slice(3)).toEqual(['remove b', 'remove a']);
  });

  it('cleans up what the finished rounds of for_each made', async () => {
    const names = call('echo', { v: ['a', 'b', 'c'] }, 'Call succeeds', { store: { NAMES: 'response.v' } });
    const each = create('${ITEM}', { for_each: 'NAMES', creates: { ITEMS: { name: 'response.name' } } });
    const { stopAt, uat, server, calls } = project(planOf([names, each], CLEANUP));
    await stopAt(4);
    const { stdout, stderr } = await uat(['cleanup', 'out', ...server]);
    expect(calls().slice(4)).toEqual(['remove b', 'remove a']);
    expect(stdout).toContain('P01-002 may have made something');
    expect(stderr).not.toContain('No cleanup call');
  });

  it('repeats only the delete in flight of a killed cleanup, and passes', async () => {
    const { stopAt, resume, calls, results } = project(planOf([create('a'), create('b'), create('c')], CLEANUP));
    await stopAt(5);
    expect((await resume()).code).toBe(0);
    expect(calls().slice(3)).toEqual(['remove c', 'remove b', 'remove b', 'remove a']);
    expect(results().left_behind).toEqual([]);
  });

  it('is explained by report, and by a cleanup that has nothing to try', async () => {
    const { stopAt, uat, server } = project(planOf([call('echo')]));
    await stopAt(1);
    expect((await uat(['report', 'out'])).stdout).toMatch(/--resume.*"mcp-uat\s+cleanup/s);
    expect((await uat(['cleanup', 'out', ...server])).stderr).toContain('No cleanup call was made: the plan has no');
  });

  it('lists what cleanup cannot remove', async () => {
    const { stopAt, uat, server, read } = project(planOf([create('a')]));
    await stopAt(1);
    const { code, stdout } = await uat(['cleanup', 'out', ...server]);
    expect({ code, stdout }).toEqual({ code: 3, stdout: 'Left behind: ITEMS {"name":"a"}, by P01-001\n' });
    expect(read('out/report.md')).toMatch(/left behind/i);
  });

  it('is cleaned up by the library, once', async () => {
    const { stopAt, server: words, cwd, calls } = project();
    await stopAt(2);
    const server = await connect({ command: words[1], args: words.slice(2), cwd });
    onTestFinished(() => server.close());
    const cleanUp = () => new Executor().cleanUp(PLAN, server, { directory: join(cwd, 'out') });
    const results = await cleanUp();
    expect(results.summary).toMatchObject({ pass: 2, skip: 3 });
    expect(await cleanUp()).toEqual(results);
    expect(calls().slice(2)).toEqual(['remove a']);
  });

  it('resumes `test` without planning again', async () => {
    const { stopAt, uat, server, results } = project();
    await stopAt(1, { args: ['test', '--no-explore', '--out', 'out', ...server] });
    expect((await uat(['test', '--resume', '--out', 'out', ...server])).stderr).toMatch(/^Resuming after/);
    expect(results().summary.skip).toBe(0);
  });

  it('loses no finished result and repeats no write, wherever it is killed', { timeout: 60_000 }, async () => {
    const names = [...'abcdefgh'].map((letter) => `${letter}-\${RUN_ID}`);
    const plan = planOf(...names.map((name) => [create(name), call('get', { name })]), CLEANUP);
    const kills = fc.array(fc.record({ after: fc.integer({ min: 1, max: 7 }), stall: fc.boolean() }), {
      minLength: 3,
      maxLength: 3,
    });
    for (const points of fc.sample(kills, 2)) {
      const { stopAt, resume, line, calls, read, tests } = project(plan);
      const finished = [];
      for (const [i, { after, stall }] of points.entries()) {
        // Without a stall the run gets ahead of the kill, and may have only its cleanup left.
        if (calls().some((entry) => entry.startsWith('remove'))) break;
        await stopAt(calls().length + after, { args: line(i > 0 ? ['--resume'] : []), stall });
        const events = read('out/journal.jsonl').split('\n').slice(0, -1);
        finished.push(...events.flatMap((event) => JSON.parse(event).result ?? []));
      }
      expect([0, 3]).toContain((await resume()).code);
      expect(tests()).toHaveLength(17);
      expect(tests()).toEqual(expect.arrayContaining(finished));
      const writes = calls().filter((entry) => entry.startsWith('create'));
      expect(writes).toEqual([...new Set(writes)]);
      expect(writes.length).toBeGreaterThanOrEqual(names.length - points.length);
      expect(read('items.json')).toBe('[]');
    }
  });
});

describe.runIf(process.platform === 'linux')('a full disk', () => {
  it('is one error, before any call', async () => {
    const { uat, line, cwd, calls } = project();
    mkdirSync(join(cwd, 'out'));
    symlinkSync('/dev/full', join(cwd, 'out/journal.jsonl'));
    expect(await uat(line())).toMatchObject({ code: 3, stderr: expect.stringMatching(/^Cannot write .*disk is full/) });
    expect(calls()).toEqual([]);
  });

  it('stops the tests, and cleanup still runs', () => {
    const large = call('create', { name: 'b', pad: 'x'.repeat(6000) }, 'Call succeeds', {
      creates: create('').creates,
    });
    const { line, cwd, calls, list } = project(planOf([create('a'), large, create('c')], CLEANUP));
    const limited = ['-c', 'ulimit -f 8; exec "$@"', 'bash', process.execPath, BIN, ...line()];
    const { status, stderr } = spawnSync('bash', limited, { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8' });
    expect(status).toBe(3);
    expect(stderr.match(/Cannot write/g)).toHaveLength(1);
    expect(calls().slice(2)).toEqual(['remove b', 'remove a']);
    expect(list('out')).toEqual(['journal.jsonl.incomplete']);
  });
});
