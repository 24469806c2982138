// A step of the build: the command and the library as a few files each. Finding and loading every module takes longer
// than a short run, and the packages that are inlined would be most of an install.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, transform } from 'esbuild';
import { asScript } from './as-script.js';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** They are optional, and loaded from `node_modules` when they are needed. */
const EXTERNAL = Object.keys(peerDependencies);

/** CommonJS packages need it to reach Node's own modules. */
const REQUIRE =
  "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);";

/**
 * `import()` of a bundled CommonJS package gives only `default`, so yaml goes through a module that names its exports.
 *
 * @type {import('esbuild').Plugin}
 */
const yamlExports = {
  name: 'yaml-exports',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^yaml$/ }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path, namespace: 'named' } : undefined,
    );
    onLoad({ filter: /^yaml$/, namespace: 'named' }, async () => {
      const names = Object.keys((await import('yaml')).default);
      return { contents: `export { ${names.join(', ')} } from 'yaml';`, resolveDir: '.' };
    });
  },
};

/**
 * Bundling renames classes, and the MCP SDKs' errors are known by their names. Our own code cannot be built with
 * `keepNames`: some of its functions are sent to a browser as text, where the helper that it calls does not exist.
 *
 * @type {import('esbuild').Plugin}
 */
const errorNames = {
  name: 'error-names',
  setup({ onLoad }) {
    onLoad({ filter: /@modelcontextprotocol.*\.m?js$/ }, async ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!/\bclass \w*Error\b|Error = class\b/.test(source)) return undefined;
      return { contents: (await transform(source, { keepNames: true })).code };
    });
  },
};

/** Everything is one folder deep, like the modules that find files from `import.meta.url`. @type {import('esbuild').BuildOptions} */
const SHARED = {
  outdir: 'dist',
  allowOverwrite: true,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.3',
  // Its main file hides what it requires from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // The files name their sources, and should be the same where `node_modules` is a link.
  preserveSymlinks: true,
  plugins: [yamlExports, errorNames],
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
  metafile: true,
  logLevel: 'warning',
};

// The library shares the SDK and the other dependencies with the program that imports it.
const library = await build({
  ...SHARED,
  entryPoints: {
    'library/index': 'dist/index.js',
    'library/testing': 'dist/testing/index.js',
    'library/toolkit': 'dist/toolkit/index.js',
    'library/bullmq': 'dist/fleet/bullmq.js',
  },
  chunkNames: 'library/[name]-[hash]',
  banner: { js: REQUIRE },
  external: [...EXTERNAL, ...Object.keys(dependencies)],
});
const command = await build({
  ...SHARED,
  entryPoints: { 'bundle/main': 'dist/cli/main.js' },
  chunkNames: 'bundle/[name]-[hash]',
  external: EXTERNAL,
});
for (const file of Object.keys(command.metafile?.outputs ?? {}))
  writeFileSync(file, asScript(readFileSync(file, 'utf8'), file));
await build({ ...SHARED, entryPoints: { 'cli/bin': 'dist/cli/bin.js' } });
chmodSync('dist/cli/bin.js', 0o755);
const metafile = {
  inputs: { ...library.metafile?.inputs, ...command.metafile?.inputs },
  outputs: { ...library.metafile?.outputs, ...command.metafile?.outputs },
};

for (const { entryPoint = '' } of Object.values(metafile.outputs)) {
  if (metafile.inputs[entryPoint]?.format === 'cjs')
    throw new Error(`import() of ${entryPoint} would lose its named exports. Treat it like yaml.`);
}

const inlined = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const packages = new Set(inlined.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
writeFileSync(
  'dist/bundle/LICENSES.txt',
  [...packages]
    .map(noticeOf)
    .sort()
    .join(`\n${'-'.repeat(80)}\n\n`),
);

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0 && !license)
    throw new Error(`${name} has no licence, so it cannot be bundled. Make it a peer.`);
  if (files.length === 0) return `${name} ${version}\n\nBy ${author?.name ?? author}, under the ${license} licence.\n`;
  return `${name} ${version}\n\n${files.map((file) => `${readFileSync(join(folder, file), 'utf8').trim()}\n`).join('\n')}`;
}
