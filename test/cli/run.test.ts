import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BIN, workspace } from '../support/cli.js';
import { callsIn, faultyTarget } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';
import { faultyServer } from '../support/servers/faulty-protocol.js';

const PASSING = planOf([call('echo', { a: 1 })]);
const FAILING = planOf([call('echo'), call('refuse')]);

/** A folder with a plan in it, and the means to run that plan against the faulty server. */
function project(plan, options = {}) {
  const space = workspace();
  const log = join(space.cwd, 'calls.jsonl');
  const { command, args } = faultyTarget({
    log,
    only: ['echo', 'refuse', 'hang', 'create_item', 'delete_item'],
    ...options,
  });
  const line = (flags = []) => ['run', 'plan.json', ...flags, '--', command, ...args];
  space.write('plan.json', plan);
  return { ...space, line, run: (flags?, env?) => space.uat(line(flags), env), calls: () => callsIn(log) };
}

describe('exit codes', () => {
  it.each([
    [0, 'PASS', PASSING],
    [1, 'FAIL', FAILING],
    [3, 'PARTIAL', planOf([call('echo', {}, 'It reads well')])],
    [3, 'PARTIAL', planOf()],
  ])('are %i for %s, from run and again from report', async (code, verdict, plan) => {
    const { run, uat } = project(plan);
    const ran = await run();
    expect(ran.code).toBe(code);
    expect(ran.stdout).toMatch(new RegExp(`^${verdict} .*\\d of 5 tools tested`, 'm'));
    expect(await uat(['report', '.uat'])).toEqual({ code, stdout: ran.stdout, stderr: '' });
  });

  it('are 2 for a bad plan, before any call or file', async () => {
    const { run, list } = project(planOf([call('echo'), call('echo', { id: '${ID}' })]), { log: 'calls.jsonl' });
    expect(await run()).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/plan\.json:\d+:\d+ .*\$\{ID\}/),
    });
    expect(list()).toEqual(['plan.json']);
  });

  it('are 3 for a server that will not start, with the end of its stderr and no stack', async () => {
    const { uat, write, list } = project(PASSING);
    write('server.js', 'throw new Error("DATABASE_URL is missing")');
    const { code, stdout, stderr } = await uat(['run', 'plan.json', '--', process.execPath, 'server.js']);
    expect({ code, stdout }).toEqual({ code: 3, stdout: '' });
    expect(stderr).toMatch(/^Cannot start .*exited with code 1.*Error: DATABASE_URL is missing/s);
    expect(stderr).not.toMatch(/^[\s|]+at /m);
    expect(list()).toEqual(['plan.json', 'server.js']);
  });
});

describe('output', () => {
  it('puts plain progress on stderr and only the report on stdout', async () => {
    const { stdout, stderr } = await project(FAILING).run(['--out', 'out', '--format', 'json']);
    expect(JSON.parse(stdout).verdict).toBe('FAIL');
    expect(stderr.replace(/ +[\d,.]+ m?s$/gm, '')).toMatchSnapshot();
  });

  it('adds each test and the coverage matrix with --verbose', async () => {
    const { stdout, stderr } = await project(FAILING).run(['--verbose']);
    expect(stderr).toMatch(/✓ P01-001.*✗ P01-002.*✗ P01 Phase 1/s);
    expect(stdout).toMatch(/^Coverage$/m);
  });

  it('colours when forced to, and never with NO_COLOR', async () => {
    const { run } = project(FAILING);
    const coloured = async (env) => {
      const { stdout, stderr } = await run([], env);
      return [stdout, stderr].map((output) => output.includes('\u001b'));
    };
    expect(await coloured({ FORCE_COLOR: '1' })).toEqual([true, true]);
    expect(await coloured({ FORCE_COLOR: '1', NO_COLOR: '1' })).toEqual([false, false]);
  });

  it('updates one line on a terminal and keeps only the phases that failed, but not in CI', async () => {
    const { node, write, line } = project(FAILING);
    write('terminal.cjs', 'process.stderr.isTTY = true;');
    const onTerminal = async (env) =>
      (await node(['-r', './terminal.cjs', BIN, ...line()], { NO_COLOR: '1', ...env })).stderr;
    const live = await onTerminal({});
    expect(live).toContain('\r\u001b[K[1/2] P01-001');
    expect(live.match(/[✓✗] \S+/g)).toEqual(['✗ P01']);
    expect(await onTerminal({ CI: 'true' })).not.toContain('\r');
  });

  it('gives each run a folder under .uat, and files an issue once', async () => {
    const { run, list } = project(FAILING);
    await run();
    await run();
    const [, first, second, ...rest] = list('.uat');
    expect(rest).toEqual(['issues']);
    for (const folder of [first, second])
      expect(list(`.uat/${folder}`)).toEqual(['journal.jsonl', 'report.html', 'report.md', 'results.json']);
    expect(list('.uat/issues')).toEqual(['0001-refuse.md']);
  });

  it('writes everything under --out, and leaves no old verdict there when the next run cannot start', async () => {
    const { run, list } = project(FAILING, { startOnce: 'started' });
    await run(['--out', 'a/b']);
    expect(list('a/b')).toEqual(['issues', 'journal.jsonl', 'report.html', 'report.md', 'results.json']);
    expect(list()).not.toContain('.uat');
    expect((await run(['--out', 'a/b'])).code).toBe(3);
    expect(list('a/b')).toEqual(['issues']);
  });

  it('calls no tool when --out cannot be written', async () => {
    const { run, calls } = project(PASSING);
    expect(await run(['--out', 'plan.json'])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('Cannot write'),
    });
    expect(calls()).toEqual([]);
  });

  it('keeps drafts and files nothing with --no-issues', async () => {
    const { run, list, read } = project(FAILING);
    await run(['--out', 'out', '--no-issues']);
    expect(list('out')).not.toContain('issues');
    expect(JSON.parse(read('out/results.json')).phases[0].tests[1].issue_draft.title).toContain(
      'refuse refuses a valid call',
    );
  });

  it('reports in the format of the file ending, and compares with an earlier run', async () => {
    const { run, uat, read, write } = project(planOf([call('echo', { a: 1 }, 'response.a equals 1')]));
    await run(['--out', 'old']);
    write('plan.json', planOf([call('echo', { a: 2 }, 'response.a equals 1')]));
    await run(['--out', 'new']);
    expect(await uat(['report', 'new', '-o', 'ci/junit.xml'])).toEqual({ code: 1, stdout: '', stderr: '' });
    expect(read('ci/junit.xml')).toContain('<failure');
    const { stdout } = await uat(['report', 'new/results.json', '--compare', 'old', '--format', 'json']);
    expect(JSON.parse(stdout).comparison.regressions).toMatchObject([{ id: 'P01-001' }]);
  });
});

describe('options', () => {
  it('keeps the JSON type of --var, and text that only looks like a number', async () => {
    const { run, calls } = project(planOf([call('echo', { all: ['${A}', '${B}', '${C}', '${D}', '${E}'] })]));
    await run(['A=5', 'B="5"', 'C=1.10', 'D=a=b', 'E={"x":true}'].flatMap((pair) => ['--var', pair]));
    expect(calls()[0].arguments).toEqual({ all: [5, '5', '1.10', 'a=b', { x: true }] });
  });

  it('sends a --secret to the server and shows it nowhere', async () => {
    const { run, calls, list, read } = project(planOf([call('refuse', { message: 'Bad key ${KEY}' })]));
    const { stdout, stderr } = await run(['--out', 'out', '--secret', 'KEY'], { KEY: 'hunter2-hunter2' });
    expect(calls()[0].arguments).toEqual({ message: 'Bad key hunter2-hunter2' });
    const files = ['results.json', 'report.md', 'report.html', `issues/${list('out/issues')[0]}`];
    expect([stdout, stderr, ...files.map((file) => read(`out/${file}`))].join()).not.toContain('hunter2');
  });

  it('gives the server the variables of --config and --env, and no others', async () => {
    const { uat, write, read, line } = project(PASSING);
    write('spy.cjs', 'require("fs").writeFileSync("env.json", JSON.stringify(process.env));');
    const notes = {
      command: process.execPath,
      args: ['-r', './spy.cjs', ...line().slice(-2)],
      env: { A: '${MINE}', B: 'old' },
    };
    write('.mcp.json', { mcpServers: { other: { command: 'none' }, notes } });
    const flags = ['--config', '.mcp.json', '--server', 'notes', '--env', 'B=x=y', '--env', 'C'];
    expect((await uat(['run', 'plan.json', ...flags], { MINE: 'a', C: 'c' })).code).toBe(0);
    expect(JSON.parse(read('env.json'))).toMatchObject({ A: 'a', B: 'x=y', C: 'c' });
    expect(read('env.json')).not.toContain('MINE');
  });

  it('reaches --url with --header, and exits although the connection stays open', async () => {
    const handle = faultyServer({ only: ['echo'] });
    const teams = new Set();
    const http = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
      teams.add(request.headers['x-team']);
      if (request.method === 'GET')
        return response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      await handle(await text(request), {
        write: (reply) => response.setHeader('content-type', 'application/json').end(reply),
      });
      if (!response.writableEnded) response.writeHead(202).end();
    });
    await once(http.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void http.close().closeAllConnections());
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    expect((await project(PASSING).uat(['run', 'plan.json', '--url', url, '--header', 'X-Team: a:b'])).code).toBe(0);
    expect(teams).toEqual(new Set(['a:b']));
  });

  it('shows each call of a --dry-run and makes none', async () => {
    const { run, calls } = project(PASSING);
    expect(await run(['--dry-run'])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('P01-001  echo {"a":1}'),
    });
    expect(calls()).toEqual([]);
  });

  it('runs part of a plan', async () => {
    const { run, calls } = project(
      planOf([call('refuse')], [call('echo'), { tool: 'refuse', execution_mode: 'full' }]),
    );
    expect((await run(['--resume-from', 'P02', '--execution-mode', 'quick'])).code).toBe(0);
    expect(calls()).toMatchObject([{ tool: 'echo' }]);
  });

  it('fails a call that outlasts --timeout', async () => {
    const { code, stdout } = await project(planOf([call('hang')])).run(['--timeout', '500']);
    expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringContaining('500 ms') });
  });
});

describe.skipIf(process.platform === 'win32')('Ctrl-C', () => {
  const make = call('create_item', { name: 'a' }, 'Call succeeds', { store: { ID: 'response.id' } });

  async function interrupted(cleanup) {
    const space = project(planOf([make, call('hang'), call('echo')], { name: 'Cleanup', tests: [cleanup] }));
    const running = space.start([BIN, ...space.line(['--out', 'out'])]);
    const untilCalls = (amount) => vi.waitFor(() => expect(space.calls()).toHaveLength(amount), 60_000);
    await untilCalls(2);
    running.child.kill('SIGINT');
    await untilCalls(3);
    return { ...space, ...running };
  }

  it('runs cleanup, writes the results and exits 130', async () => {
    const { ended, calls, read } = await interrupted(call('delete_item', { id: '${ID}' }));
    expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('PARTIAL') });
    expect(calls().at(-1)).toEqual({ tool: 'delete_item', arguments: { id: 1 } });
    expect(JSON.parse(read('out/results.json')).metadata.interrupted).toBe(true);
  });

  it('leaves at once the second time', async () => {
    const { child, ended } = await interrupted(call('hang'));
    await setTimeout(200); // Two signals at the same moment count as one.
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 130, stdout: '' });
  });
});
