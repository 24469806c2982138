import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');

rmSync('dist', { recursive: true, force: true });
try {
  // Types are checked by `npm run typecheck`.
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json', '--noCheck'], { stdio: 'inherit' });
} catch {
  process.exit(1); // The compiler has already said why.
}
await import('./compile-schemas.js');
await import('./bundle.js');
await import('./ignore-types.js');
