// Times whole processes that make checked echo calls to server-everything: a raw loop, mcp-aegis and mcp-uat.
//
//   npm run build && npm run bench -- [--runs 7] [--sizes 1,1000,10000] [--keep DIR]
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { aegisPlan, ourPlan } from './speed/plans.js';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '7' },
    sizes: { type: 'string', default: '1,1000,10000' },
    keep: { type: 'string' },
  },
});
/** @param {string} path */
const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const SERVER = inProject('node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const BIN = inProject('dist/cli/bin.js');
const cwd = values.keep ?? mkdtempSync(join(tmpdir(), 'mcp-uat-bench-'));
mkdirSync(cwd, { recursive: true });

/**
 * Runs a process that must succeed, and gives its seconds and its peak megabytes.
 *
 * @param {string[]} args
 */
function measure(args) {
  const started = performance.now();
  const preload = ['--require', inProject('bench/speed/peak.cjs')];
  const { status, output } = spawnSync(process.execPath, [...preload, ...args], {
    cwd,
    env: { PATH: process.env.PATH }, // NODE_OPTIONS and extra certificates slow the start of every process.
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 28,
  });
  if (status !== 0)
    throw new Error(
      `${args.join(' ')} exited with ${status}:\n${String(output[1]).slice(-1000)}${String(output[2]).slice(-1000)}`,
    );
  return { seconds: (performance.now() - started) / 1000, megabytes: Number(output[3]) / 1024 };
}

/**
 * The medians of several commands. They take turns, so that a busy moment costs them alike.
 *
 * @param {string[][]} commands
 */
function race(commands, runs = Number(values.runs)) {
  const rounds = Array.from({ length: runs }, () => commands.map(measure));
  /** @param {number[]} numbers */
  const median = (numbers) => numbers.sort((a, b) => a - b)[Math.floor(numbers.length / 2)] ?? 0;
  return commands.map((_, i) => ({
    seconds: median(rounds.map((round) => round[i]?.seconds ?? 0)),
    megabytes: Math.round(median(rounds.map((round) => round[i]?.megabytes ?? 0))),
  }));
}

/** @param {string[]} more */
const ours = (...more) => [BIN, 'run', ...more, '--out', 'out', '--', process.execPath, SERVER, 'stdio'];

try {
  writeFileSync(
    join(cwd, 'aegis.config.json'),
    JSON.stringify({ name: 'everything', command: process.execPath, args: [SERVER, 'stdio'] }),
  );
  console.log('| Calls | Floor | mcp-aegis | mcp-uat | Its peak |\n| --- | --- | --- | --- | --- |');
  for (const size of values.sizes.split(',')) {
    writeFileSync(join(cwd, `plan-${size}.yaml`), ourPlan(Number(size)));
    writeFileSync(join(cwd, `aegis-${size}.test.mcp.yml`), aegisPlan(Number(size)));
    const rival = [
      inProject('node_modules/mcp-aegis/bin/aegis.js'),
      `aegis-${size}.test.mcp.yml`,
      '--config',
      'aegis.config.json',
    ];
    const results = race([[inProject('bench/speed/floor.js'), size, SERVER], rival, ours(`plan-${size}.yaml`)]);
    const cells = results.map(
      ({ seconds }) => `${seconds.toFixed(2)} s (${(seconds / (results[0]?.seconds ?? 1)).toFixed(2)}×)`,
    );
    console.log(`| ${size} | ${cells.join(' | ')} | ${results[2]?.megabytes} MB |`);
  }
  console.log(`\n--help: ${Math.round((race([[BIN, '--help']])[0]?.seconds ?? 0) * 1000)} ms`);
  if (values.sizes.includes('10000')) {
    writeFileSync(join(cwd, 'plan-large.yaml'), ourPlan(10_000, ' ${PAD}'));
    const [large] = race([ours('plan-large.yaml', '--var', `PAD=${'x'.repeat(100_000)}`)], 1);
    console.log(`10,000 replies of 100 KB: ${large?.seconds.toFixed(1)} s, ${large?.megabytes} MB`);
  }
} finally {
  if (!values.keep) rmSync(cwd, { recursive: true, force: true });
}
