// Vitest's global set-up. Tests start these servers hundreds of times, and as one file each starts in half the time.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SERVERS = [
  'examples/notes-server.js',
  'bench/planted/*.js',
  ...['billing', 'depot', 'modern', 'notes'].map((name) => `test/support/servers/${name}.js`),
];

export async function setup() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL('../..', import.meta.url)),
    entryPoints: SERVERS,
    outbase: '.',
    outdir: '.cache/servers',
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  });
  for (const { path, contents } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    // Another run in this checkout may be starting the server.
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
}
