// `npm run test:package`: installs the working tree into empty projects, from `npm pack` and from a git URL, and uses
// it there. It works on a copy, so it leaves dist alone. It needs git and the npm registry.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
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
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';

const MAX_MEGABYTES = 45;
const ROOT = fileURLToPath(new URL('..', import.meta.url));
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

// The MCP SDK's own declarations name a type that only the DOM lib has. It is the one error allowed, and only alone.
const SDK_NEEDS_DOM = /^node_modules\/@modelcontextprotocol\/sdk\/\S+ error TS2304: Cannot find name 'HeadersInit'\.$/;

// Credentials stay out. So does what `npm run` and git hooks set, which would point npm and git back at this project.
const WITHHELD = /^(ANTHROPIC_|GITHUB_|GH_|GITEA_|GIT_|npm_package_|npm_config_local_prefix$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name)));

const scratch = mkdtempSync(join(tmpdir(), 'mcp-uat-package-'));
try {
  const copy = await step('copies the working tree', commitWorkingTree);
  const [packing, cloning] = [checkPacked(copy), checkCloned(copy)];
  // Neither may be at work when the folder is removed.
  await Promise.allSettled([packing, cloning]);
  const [packed, cloned] = await Promise.all([packing, cloning]);
  await step('has the same files either way', () => assert.deepEqual(shipped(cloned), shipped(packed)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** @param {string} copy */
async function checkPacked(copy) {
  const tarball = await step('packs', () => pack(copy));
  await step('passes publint', () => run(scratch, join(ROOT, 'node_modules/.bin/publint'), ['--strict', tarball]));
  const packed = await step('installs from npm pack', () => install('packed', tarball));
  await checkInstalled(packed);
  await checkLibrary(packed);
  await step('has types that need no BullMQ', () => checkTypes(packed, 'consumer.ts'));
  await step('says how to get BullMQ', async () => {
    const code = `
      const { runRound } = await import('mcp-uat/bullmq');
      const connection = { host: '127.0.0.1', port: 1 };
      await runRound(['notes'], { connection }).catch((error) => console.log(error.suggestion));`;
    assert.match(await evaluate(packed, code), /npm install bullmq/);
  });
  await step('installs beside BullMQ', () => run(packed, 'npm', [...INSTALL, 'bullmq', 'ioredis']));
  await step('has types for mcp-uat/bullmq', () => checkTypes(packed, 'queue-consumer.ts'));
  return packed;
}

/**
 * The library is not tried again, since its files must equal the tarball's to the byte.
 *
 * @param {string} copy
 */
async function checkCloned(copy) {
  const cloned = await step('installs from a git URL', () => install('cloned', `git+${pathToFileURL(copy)}`));
  await checkInstalled(cloned);
  return cloned;
}

async function commitWorkingTree() {
  const copy = join(scratch, 'source');
  const files = (await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(copy, file));
  }
  const settings = ['user.name=check', 'user.email=check@example.invalid', 'commit.gpgsign=false'];
  await run(copy, 'git', ['init', '-q']);
  await run(copy, 'git', ['add', '-A']);
  await run(copy, 'git', [...settings.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'Working tree']);
  return copy;
}

/** @param {string} copy */
async function pack(copy) {
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  await run(copy, 'npm', ['pack', '--pack-destination', scratch]);
  return join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? assert.fail('No tarball.'));
}

/**
 * @param {string} name
 * @param {string} source
 */
async function install(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ name, private: true, type: 'module' }));
  await run(project, 'npm', [...INSTALL, source]);
  for (const file of ['library.js', 'notes-server.js']) cpSync(join(ROOT, 'examples', file), join(project, file));
  return project;
}

/** @param {string} project */
async function checkInstalled(project) {
  const name = basename(project);
  const megabytes = Math.ceil(bytesOnDisk(join(project, 'node_modules')) / 1e6);
  await step(`${name} takes ${megabytes} MB of the ${MAX_MEGABYTES} allowed`, () =>
    assert.ok(megabytes < MAX_MEGABYTES),
  );
  await step(`${name} leaves BullMQ out`, () => assert.ok(!existsSync(join(project, 'node_modules/bullmq'))));
  await step(`${name} finds the example bug as a command`, async () => {
    const args = ['test', '--allow-writes', '--out', 'out', '--', process.execPath, 'notes-server.js'];
    assert.match(await run(project, join(project, 'node_modules/.bin/mcp-uat'), args, 1), /^FAIL /m);
    assert.match(readFileSync(join(project, 'out/report.html'), 'utf8'), /update_note/);
    assert.equal(readdirSync(join(project, 'out/issues')).length, 1);
  });
}

/** @param {string} project */
async function checkLibrary(project) {
  await step('finds the example bug as a library', async () => {
    assert.match(await run(project, process.execPath, ['library.js']), /^P00-001 pass$.*^FAIL /ms);
    assert.equal(readdirSync(join(project, 'uat/issues')).length, 1);
  });
  await step('serves the toolkit', async () => {
    const code = `
      const { connectInMemory } = await import('mcp-uat/testing');
      const { createToolkit } = await import('mcp-uat/toolkit');
      const server = await connectInMemory(createToolkit());
      console.log(JSON.stringify(await server.listTools()));
      await server.close();`;
    assert.match(await evaluate(project, code), /"start_recording"/);
  });
  await step('says how to get what the toolkit needs', async () => {
    const code = `
      const { connectInMemory } = await import('mcp-uat/testing');
      const server = await connectInMemory((await import('mcp-uat/toolkit')).createToolkit());
      console.log(JSON.stringify(await server.callTool('start_recording', { headless: true })));
      await server.close();`;
    assert.match(await evaluate(project, code), /npm install playwright-core/);
  });
  await step('exports the JSON Schemas', async () => {
    const code = `
      const require = (await import('node:module')).createRequire(import.meta.url);
      for (const name of ['plan', 'config']) console.log(require('mcp-uat/schemas/' + name + '.schema.json').$schema);`;
    assert.match(await evaluate(project, code), /^(http:\/\/json-schema.org\/\S+\n){2}$/);
  });
}

/**
 * Compiles a strict user's code, and with it every declaration file that it reaches.
 *
 * @param {string} project
 * @param {string} file
 */
async function checkTypes(project, file) {
  cpSync(join(ROOT, 'scripts/package', file), join(project, file));
  const strict = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    skipDefaultLibCheck: true,
    noEmit: true,
    target: 'es2023',
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  // How modules are found and which libs there are do not affect each other, so two runs cover both.
  for (const { module, moduleResolution, lib } of [
    { module: 'nodenext', moduleResolution: 'nodenext', lib: ['es2023'] },
    { module: 'preserve', moduleResolution: 'bundler', lib: ['es2023', 'dom'] },
  ]) {
    const config = `tsconfig.${moduleResolution}.json`;
    const compilerOptions = { ...strict, module, moduleResolution, lib };
    writeFileSync(join(project, config), JSON.stringify({ compilerOptions, files: [file] }));
    const { status, stdout, stderr } = await attempt(project, join(ROOT, 'node_modules/.bin/tsc'), ['-p', config]);
    const excused = !lib.includes('dom') && SDK_NEEDS_DOM.test(stdout.trim());
    assert.ok(status === 0 || excused, `tsc -p ${config}:\n${stdout}${stderr}`);
  }
}

/** @param {string} project */
function shipped(project) {
  const folder = join(project, 'node_modules/mcp-uat');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  // The command writes its bytecode at first use.
  const files = names.filter((name) => name !== join('dist', 'bytecode') && lstatSync(join(folder, name)).isFile());
  return files.map(
    (name) =>
      `${name} ${createHash('sha256')
        .update(readFileSync(join(folder, name)))
        .digest('hex')}`,
  );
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
async function run(cwd, command, args, expected = 0) {
  const { status, stdout, stderr } = await attempt(cwd, command, args);
  if (status !== expected) throw new Error(`${command} ${args.join(' ')} exited ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/**
 * @param {string} cwd
 * @param {string} command
 * @param {string[]} args
 */
async function attempt(cwd, command, args) {
  const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: 300_000 });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: child.exitCode ?? child.signalCode, stdout, stderr };
}

/**
 * @template T
 * @param {string} title
 * @param {() => T} action
 */
async function step(title, action) {
  const started = performance.now();
  try {
    const result = await action();
    console.log(`${title} ... ok (${((performance.now() - started) / 1000).toFixed(1)} s)`);
    return result;
  } catch (error) {
    console.log(`${title} ... failed`);
    throw error;
  }
}
