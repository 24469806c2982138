// `npm run test:package`: installs the working tree into empty projects, from `npm pack` and from a git URL, and uses
// it there. It works on a copy, so it leaves dist alone. It needs git and the npm registry.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const MAX_MEGABYTES = 130;
const ROOT = fileURLToPath(new URL('..', import.meta.url));
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

// The MCP SDK's own declarations name a type that only the DOM lib has. It is the one error allowed, and only alone.
const SDK_NEEDS_DOM = /^node_modules\/@modelcontextprotocol\/sdk\/\S+ error TS2304: Cannot find name 'HeadersInit'\.$/;

// Credentials stay out. So does what `npm run` and git hooks set, which would point npm and git back at this project.
const WITHHELD = /^(ANTHROPIC_|GITHUB_|GH_|GITEA_|GIT_|npm_package_|npm_config_local_prefix$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name)));

const scratch = mkdtempSync(join(tmpdir(), 'mcp-uat-package-'));
try {
  const copy = step('copies the working tree', commitWorkingTree);
  const tarball = step('packs', () => pack(copy));
  step('passes publint', () => run(scratch, join(ROOT, 'node_modules/.bin/publint'), ['--strict', tarball]));

  const packed = step('installs from npm pack', () => install('packed', tarball));
  checkInstalled(packed);
  step('has types that need no BullMQ', () => checkTypes(packed, 'consumer.ts'));
  step('says how to get BullMQ', () => {
    const code = `
      const { runRound } = await import('mcp-uat/bullmq');
      const connection = { host: '127.0.0.1', port: 1 };
      await runRound(['notes'], { connection }).catch((error) => console.log(error.suggestion));`;
    assert.match(evaluate(packed, code), /npm install bullmq/);
  });
  step('installs beside BullMQ', () => run(packed, 'npm', [...INSTALL, 'bullmq', 'ioredis']));
  step('has types for mcp-uat/bullmq', () => checkTypes(packed, 'queue-consumer.ts'));

  const cloned = step('installs from a git URL', () => install('cloned', `git+${pathToFileURL(copy)}`));
  checkInstalled(cloned);
  step('has the same files either way', () => assert.deepEqual(shipped(cloned), shipped(packed)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function commitWorkingTree() {
  const copy = join(scratch, 'source');
  const files = run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(copy, file));
  }
  const settings = ['user.name=check', 'user.email=check@example.invalid', 'commit.gpgsign=false'];
  run(copy, 'git', ['init', '-q']);
  run(copy, 'git', ['add', '-A']);
  run(copy, 'git', [...settings.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'Working tree']);
  return copy;
}

/** @param {string} copy */
function pack(copy) {
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  run(copy, 'npm', ['pack', '--pack-destination', scratch]);
  return join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? assert.fail('No tarball.'));
}

/**
 * @param {string} name
 * @param {string} source
 */
function install(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ name, private: true, type: 'module' }));
  run(project, 'npm', [...INSTALL, source]);
  for (const file of ['library.js', 'notes-server.js']) cpSync(join(ROOT, 'examples', file), join(project, file));
  return project;
}

/** @param {string} project */
function checkInstalled(project) {
  const megabytes = Math.ceil(bytesOnDisk(join(project, 'node_modules')) / 1e6);
  step(`takes ${megabytes} MB of the ${MAX_MEGABYTES} allowed`, () => assert.ok(megabytes < MAX_MEGABYTES));
  step('leaves BullMQ out', () => assert.ok(!existsSync(join(project, 'node_modules/bullmq'))));
  step('finds the example bug as a library', () => {
    assert.match(run(project, process.execPath, ['library.js']), /^P00-001 pass$.*^FAIL /ms);
    assert.equal(readdirSync(join(project, 'uat/issues')).length, 1);
  });
  step('finds the example bug as a command', () => {
    const args = ['test', '--allow-writes', '--out', 'out', '--', process.execPath, 'notes-server.js'];
    assert.match(run(project, join(project, 'node_modules/.bin/mcp-uat'), args, 1), /^FAIL /m);
    assert.match(readFileSync(join(project, 'out/report.html'), 'utf8'), /update_note/);
    assert.equal(readdirSync(join(project, 'out/issues')).length, 1);
  });
  step('serves the toolkit', () => {
    const code = `
      const { connectInMemory } = await import('mcp-uat/testing');
      const { createToolkit } = await import('mcp-uat/toolkit');
      const server = await connectInMemory(createToolkit());
      console.log(JSON.stringify(await server.listTools()));
      await server.close();`;
    assert.match(evaluate(project, code), /"start_recording"/);
  });
  step('exports the JSON Schemas', () => {
    const code = `
      const require = (await import('node:module')).createRequire(import.meta.url);
      for (const name of ['plan', 'config']) console.log(require('mcp-uat/schemas/' + name + '.schema.json').type);`;
    assert.equal(evaluate(project, code), 'object\nobject\n');
  });
}

/**
 * Compiles a strict user's code, and with it every declaration file that it reaches.
 *
 * @param {string} project
 * @param {string} file
 */
function checkTypes(project, file) {
  cpSync(join(ROOT, 'scripts/package', file), join(project, file));
  const strict = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    noEmit: true,
    target: 'es2023',
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  for (const module of ['nodenext', 'preserve']) {
    for (const lib of [['es2023'], ['es2023', 'dom']]) {
      const moduleResolution = module === 'preserve' ? 'bundler' : module;
      const config = `tsconfig.${moduleResolution}.${lib.at(-1)}.json`;
      const compilerOptions = { ...strict, module, moduleResolution, lib };
      writeFileSync(join(project, config), JSON.stringify({ compilerOptions, files: [file] }));
      const { status, stdout, stderr } = attempt(project, join(ROOT, 'node_modules/.bin/tsc'), ['-p', config]);
      const excused = !lib.includes('dom') && SDK_NEEDS_DOM.test(stdout.trim());
      assert.ok(status === 0 || excused, `tsc -p ${config}:\n${stdout}${stderr}`);
    }
  }
}

/** @param {string} project */
function shipped(project) {
  return readdirSync(join(project, 'node_modules/mcp-uat'), { recursive: true }).sort();
}

/**
 * Whole blocks, as `du` counts them, which is more than the files' lengths.
 *
 * @param {string} folder
 */
function bytesOnDisk(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const stats = names.map((name) => lstatSync(join(folder, name)));
  return stats.reduce((sum, { blocks, size }) => sum + Math.max(blocks * 512, size), 0);
}

/**
 * @param {string} project
 * @param {string} code
 */
function evaluate(project, code) {
  return run(project, process.execPath, ['--input-type=module', '--eval', code]);
}

/**
 * @param {string} cwd
 * @param {string} command
 * @param {string[]} args
 */
function run(cwd, command, args, expected = 0) {
  const { status, stdout, stderr } = attempt(cwd, command, args);
  if (status !== expected) throw new Error(`${command} ${args.join(' ')} exited ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/**
 * @param {string} cwd
 * @param {string} command
 * @param {string[]} args
 */
function attempt(cwd, command, args) {
  const outcome = spawnSync(command, args, { cwd, env, encoding: 'utf8', timeout: 300_000 });
  if (outcome.error) throw outcome.error;
  return outcome;
}

/**
 * @template T
 * @param {string} title
 * @param {() => T} action
 */
function step(title, action) {
  const started = performance.now();
  process.stdout.write(`${title} ... `);
  const result = action();
  console.log(`ok (${((performance.now() - started) / 1000).toFixed(1)} s)`);
  return result;
}
