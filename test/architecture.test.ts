import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { VERSION } from '../src/core/version.js';
import { inProject, workspace } from './support/cli.js';

/** A folder may import from its own level and from those below it. docs/architecture.md explains them. */
const LEVELS = [
  ['index.ts', 'cli'],
  ['serve'],
  ['toolkit', 'fleet', 'testing'],
  ['agents'],
  ['run', 'issues', 'report'],
  ['findings'],
  ['results'],
  ['plan', 'contract'],
  ['criteria', 'openapi'],
  ['mcp', 'claude', 'schema'],
  ['core'],
];

const manifest = JSON.parse(readFileSync(inProject('package.json'), 'utf8'));
const files = readdirSync(inProject('src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts'));
const imports = files.flatMap((from) => {
  const code = readFileSync(inProject(`src/${from}`), 'utf8');
  const pattern = /^(?:import |(?:import|export) [^;']*? from )'([^']+)'|\bimport\('([^']+)'\)/gm;
  return [...code.matchAll(pattern)].map(([, fixed, name = fixed]) => {
    const local = name.startsWith('.');
    const to = local ? posix.join(posix.dirname(from), name).replace(/\.js$/, '.ts') : name;
    return { from, to, local };
  });
});
const local = imports.filter((edge) => edge.local);
const packages = imports
  .filter(({ local, to }) => !local && !to.startsWith('node:'))
  .map(({ from, to }) => ({ from, name: /^(@[^/]+\/)?[^/]+/.exec(to)[0] }));
const folderOf = (file) => file.split('/')[0];
const levelOf = (file) => LEVELS.findIndex((level) => level.includes(folderOf(file)));
const importersOf = (prefix) =>
  new Set(imports.filter(({ to }) => to.startsWith(prefix)).map(({ from }) => folderOf(from)));

function reachable(start, edges) {
  const found = new Set(edges.filter(({ from }) => from === start).map(({ to }) => to));
  for (const node of found) for (const { from, to } of edges) if (from === node) found.add(to);
  return found;
}

it('gives every folder a level', () => {
  expect(files.filter((file) => levelOf(file) === -1)).toEqual([]);
});

it('imports only downwards', () => {
  expect(local.length).toBeGreaterThan(files.length);
  expect(local.filter(({ from, to }) => levelOf(to) < levelOf(from))).toEqual([]);
});

it('has no cycle between folders', () => {
  const edges = local
    .map(({ from, to }) => ({ from: folderOf(from), to: folderOf(to) }))
    .filter(({ from, to }) => from !== to);
  expect(LEVELS.flat().filter((folder) => reachable(folder, edges).has(folder))).toEqual([]);
});

it('has no cycle between modules, not even of types or of lazy imports', () => {
  expect(files.filter((file) => reachable(file, local).has(file))).toEqual([]);
});

it('keeps the three agents apart', () => {
  const agents = ['planner', 'executor', 'reporter'].map((name) => `agents/${name}.ts`);
  expect(files).toEqual(expect.arrayContaining(agents));
  for (const agent of agents) {
    expect(agents.filter((other) => other !== agent && reachable(agent, local).has(other))).toEqual([]);
  }
});

it('sends calls to tools only through the guard', () => {
  const having = (pattern) => files.filter((file) => pattern.test(readFileSync(inProject(`src/${file}`), 'utf8')));
  expect(having(/\.callTool\(/).filter((file) => folderOf(file) !== 'mcp')).toEqual(['run/supervisor.ts']);
  expect(having(/supervisor\.send\(/i)).toEqual(['run/guard/guard.ts']);
});

it("keeps a tool's description from the laws and from confirming", () => {
  const blind = files.filter((file) => /^agents\/planning\/(laws|confirm)\//.test(file));
  const readsOne = (file) => /\.description\b|[{,] description\b/.test(readFileSync(inProject(`src/${file}`), 'utf8'));
  expect(blind).not.toEqual([]);
  expect(blind.filter(readsOne)).toEqual([]);
});

it('keeps each SDK in its own folder', () => {
  expect(importersOf('@anthropic-ai/sdk')).toEqual(new Set(['claude']));
  expect(importersOf('@modelcontextprotocol/client')).toEqual(new Set(['mcp']));
  expect(importersOf('@modelcontextprotocol/sdk/client')).toEqual(new Set(['mcp']));
});

it('imports only the packages that it depends on or bundles, and each optional peer in one folder', () => {
  const owners = { '@faker-js/faker': 'toolkit', bullmq: 'fleet', ioredis: 'fleet', 'playwright-core': 'toolkit' };
  const known = { ...manifest.dependencies, ...manifest.devDependencies };
  const isDeclared = ({ from, name }) =>
    (name in known || `@types/${name}` in known) && (owners[name] ?? folderOf(from)) === folderOf(from);
  expect(Object.keys(owners)).toEqual(Object.keys(manifest.peerDependencies));
  expect(packages.filter((edge) => !isDeclared(edge))).toEqual([]);
});

it('depends on no package that it does not import', () => {
  const imported = new Set(packages.map(({ name }) => name));
  expect(Object.keys(manifest.dependencies).filter((name) => !imported.has(name))).toEqual([]);
});

it('loads no SDK, no yaml and no browser code when the package is imported', async () => {
  const { node, write } = workspace();
  write(
    'hooks.mjs',
    `export function resolve(name, context, next) {
      if (/^(@anthropic-ai|@modelcontextprotocol|yaml$|playwright|zod)|toolkit/.test(name)) throw new Error('Loaded ' + name);
      return next(name, context);
    }`,
  );
  write('plan.yaml', 'tests: &anchor []');
  write(
    'main.mjs',
    `import { register } from 'node:module';
    register('./hooks.mjs', import.meta.url);
    const { loadPlan } = await import(${JSON.stringify(pathToFileURL(inProject('dist/index.js')))});
    await loadPlan('plan.yaml').catch((error) => console.log(error.message));`,
  );
  // A plan with an anchor does load yaml, which shows that the hook works.
  expect(await node(['main.mjs'])).toMatchObject({ code: 0, stdout: 'Loaded yaml\n' });
});

it('states the version of package.json', () => {
  expect(VERSION).toBe(manifest.version);
});
