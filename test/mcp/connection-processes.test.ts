import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { SURVEY_MS } from '../../src/mcp/stdio/descendants.js';
import { inProject } from '../support/cli.js';
import { FAULTY, faultyTarget, open } from '../support/faulty.js';
import { tempFolder } from '../support/plans.js';

// A zombie has ended; it only waits for a parent to collect it.
const living = (pids) =>
  spawnSync('ps', ['-o', 'stat=', '-p', pids.join()], { encoding: 'utf8' }).stdout.match(/^\s*[^Z\s]/gm) ?? [];
const allEnd = (pids) => vi.waitFor(() => expect(living(pids)).toEqual([]), { timeout: 10_000 });
const pidsIn = (outcome) => JSON.parse(outcome.result.content[0].text).pids;

async function startFamily(server) {
  const pids = [...pidsIn(await server.callTool('spawn_child')), ...pidsIn(await server.callTool('spawn_daemon'))];
  expect(living(pids)).toHaveLength(3);
  return pids;
}

function throughNpx() {
  const cwd = tempFolder();
  const bin = join(cwd, 'node_modules/.bin/faulty');
  mkdirSync(join(bin, '..'), { recursive: true });
  writeFileSync(bin, `#!/bin/sh\n"${process.execPath}" "${FAULTY}"\n`);
  chmodSync(bin, 0o755);
  return {
    command: 'npx',
    args: ['--offline', '--no', 'faulty'],
    cwd,
    env: { HOME: cwd, npm_config_update_notifier: 'false' },
  };
}

it('lets a server take its time to save when its input closes', async () => {
  const cwd = tempFolder();
  // The faulty server calls `process.exit` at the end of its input, and has no handler for SIGTERM.
  const saveLate = `process.exit = () => setTimeout(() => require('fs').writeFileSync('saved', 'all'), 500)`;
  writeFileSync(join(cwd, 'late.cjs'), saveLate);
  const server = await open({ command: process.execPath, args: ['-r', './late.cjs', FAULTY], cwd });
  await server.close();
  expect([readFileSync(join(cwd, 'saved'), 'utf8'), server.notices()]).toEqual(['all', []]);
});

describe.skipIf(process.platform === 'win32')(
  'no process, not even one in its own session that ignores SIGTERM,',
  () => {
    it.each([
      ['directly', faultyTarget],
      ['through sh -c', () => ({ command: 'sh', args: ['-c', '"$0" "$1"; sleep 600', process.execPath, FAULTY] })],
      ['through npx', throughNpx],
    ])('outlives a server that was started %s', async (_, target) => {
      const server = await open(target());
      const pids = await startFamily(server);
      await server.close();
      await allEnd(pids);
    });

    it('outlives the restart after a crash', async () => {
      const server = await open(faultyTarget());
      const pids = await startFamily(server);
      await setTimeout(SURVEY_MS);
      await server.callTool('crash');
      await server.restart();
      await allEnd(pids);
    });

    it('outlives a runner that is killed', async () => {
      const script = `
      const { connect } = await import(${JSON.stringify(pathToFileURL(inProject('dist/mcp/connect.js')))});
      const server = await connect(${JSON.stringify(faultyTarget())});
      const outcomes = [await server.callTool('spawn_child'), await server.callTool('spawn_daemon')];
      setTimeout(() => console.log(JSON.stringify(outcomes)), ${SURVEY_MS});`;
      const runner = spawn(process.execPath, ['--input-type=module', '-e', script], {
        env: { PATH: process.env.PATH },
      });
      onTestFinished(() => void runner.kill('SIGKILL'));
      const pids = JSON.parse(String(await once(runner.stdout, 'data'))).flatMap(pidsIn);
      expect(living(pids)).toHaveLength(3);
      runner.kill('SIGKILL');
      await allEnd(pids);
    });
  },
);
