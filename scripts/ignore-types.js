// A step of the build: keeps out of the package the declaration files that no public type reaches. The benchmarks use them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? join(types) : [])));
for (const file of reached) {
  for (const [, module] of readFileSync(file, 'utf8').matchAll(/(?:from |import ?\(?)['"](\.[^'"]*)\.js['"]/g))
    reached.add(join(dirname(file), `${module}.d.ts`));
}
const unreached = readdirSync('dist', { recursive: true, encoding: 'utf8' }).filter(
  (name) => name.endsWith('.d.ts') && !reached.has(join('dist', name)),
);
writeFileSync('dist/.npmignore', unreached.map((name) => `/${name.replaceAll('\\', '/')}\n`).join(''));
