import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Queue } from 'bullmq';
import { LocalTracker, Reporter } from 'mcp-uat';
import { runRound, startWorker } from 'mcp-uat/bullmq';
import { expect, it, vi } from 'vitest';
import { inProject, workspace } from '../support/cli.js';
import { callsIn, faultyTarget } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';
import { describeWith } from '../support/programs.js';
import { startRedis } from '../support/redis.js';

const built = (path) => JSON.stringify(pathToFileURL(inProject(`dist/${path}`)).href);
const CLEANUP = { name: 'Cleanup', tests: [call('echo')] };
const patiently = (condition) => vi.waitUntil(condition, { timeout: 60_000 });

/** With an argument, it freezes at that event, for the test to kill it there. */
const WORKER = `
  import { readFileSync, writeSync } from 'node:fs';
  import { startWorker } from ${built('fleet/bullmq.js')};
  import { LocalTracker } from ${built('index.js')};
  const { servers, options } = JSON.parse(readFileSync('worker.json', 'utf8'));
  const onEvent = (server, event) => {
    if (![event.type, event.result?.id].includes(process.argv[2] ?? 'never')) return;
    writeSync(1, server);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  };
  await startWorker(servers, { ...options, onEvent, tracker: new LocalTracker({ directory: 'issues' }) });
`;

describeWith('redis-server', 'a fleet on BullMQ', () => {
  it.each([
    ['before its cleanup', 'P01-001'],
    ['after filing its issue', 'issue:filed'],
  ])('gives each server one result and one issue when a worker is killed %s', async (_, moment) => {
    const connection = await startRedis();
    const { cwd, start, write } = workspace();
    const names = ['a', 'b', 'c'];
    const servers = Object.fromEntries(names.map((name) => [name, faultyTarget({ log: join(cwd, name) })]));
    const plan = planOf([call('say', { text: 'no' }, 'Output contains "yes"'), call('slow', { ms: 200 })], CLEANUP);
    write('worker.mjs', WORKER);
    write('worker.json', {
      servers,
      options: { connection, plan, directory: 'runs', concurrency: 1, stalledMs: 2000 },
    });

    const doomed = start(['worker.mjs', moment]);
    const round = runRound([...names, 'a'], { connection, waitMs: 60_000 });
    const victim = await patiently(() => doomed.output.stdout);
    start(['worker.mjs']);
    doomed.child.kill('SIGKILL');

    const { runs, issues } = await new Reporter().report(await round);
    expect(runs.map(({ name, verdict, summary }) => [name, verdict, summary.total_tests])).toEqual(
      names.map((name) => [name, 'FAIL', 3]),
    );
    expect(issues).toHaveLength(3);
    expect(await new LocalTracker({ directory: join(cwd, 'issues') }).list()).toHaveLength(3);
    expect(callsIn(join(cwd, victim)).flatMap(({ tool }) => (tool === 'slow' ? [] : tool))).toEqual([
      'say',
      'echo',
      'say',
      'echo',
    ]);
  });

  it('refuses a job that carries more than a known name, and puts no secret in a result', async () => {
    const connection = await startRedis();
    const log = join(tempFolder(), 'calls');
    const plan = planOf([call('say', { text: '${KEY}' }, 'Output contains "yes"')]);
    const worker = await startWorker({ a: faultyTarget() }, { connection, plan, secrets: { KEY: 'hunter2-7f3a' } });
    const queue = new Queue('mcp-uat', { connection });
    const { id } = await queue.add('test', { server: 'a', ...faultyTarget({ log }) });
    const results = await runRound(['a', 'constructor'], { connection });

    expect((await queue.getJob(id)).failedReason).toContain('only the name');
    expect(callsIn(log)).toEqual([]);
    expect(results.summary.fail).toBe(1);
    expect(JSON.stringify(results)).not.toContain('hunter2');
    expect(results.runs[1].metadata.error).toContain('no server of this name');
    await Promise.all([worker.close(), queue.close()]);
  });

  it('cleans up when a worker is stopped, and hands its job to the next', async () => {
    const connection = await startRedis();
    const [log, stop] = [join(tempFolder(), 'calls'), new AbortController()];
    const servers = { a: faultyTarget({ log }) };
    const first = await startWorker(servers, {
      connection,
      plan: planOf([call('hang')], CLEANUP),
      signal: stop.signal,
    });
    const round = runRound(['a'], { connection });
    await patiently(() => callsIn(log).length > 0);
    stop.abort();
    await first.close();
    const second = await startWorker(servers, { connection, plan: planOf([call('list_items')]) });
    expect((await new Reporter().report(await round)).verdict).toBe('PASS');
    expect(callsIn(log).map(({ tool }) => tool)).toEqual(['hang', 'echo', 'list_items']);
    await second.close();
  });

  it('withdraws the jobs that no worker took in time', async () => {
    const connection = await startRedis();
    const report = await new Reporter().report(await runRound(['a'], { connection, waitMs: 100 }));
    expect([report.exitCode, report.runs[0].reasons[0]]).toEqual([3, 'No worker finished it within 100 ms.']);
    const queue = new Queue('mcp-uat', { connection });
    expect(await queue.count()).toBe(0);
    await queue.close();
  });
});

it('says what to install when BullMQ is missing', async () => {
  const { node, write } = workspace();
  write(
    'hooks.mjs',
    `export const resolve = (name, context, next) => next(name === 'bullmq' ? 'not-installed' : name, context);`,
  );
  write(
    'main.mjs',
    `import { register } from 'node:module';
    register('./hooks.mjs', import.meta.url);
    await import(${built('index.js')});
    const { runRound } = await import(${built('fleet/bullmq.js')});
    await runRound(['a'], { connection: { path: 'no.sock' } }).catch((error) => console.log(error.suggestion));`,
  );
  expect((await node(['main.mjs'])).stdout).toBe('Run: npm install bullmq ioredis\n');
});
