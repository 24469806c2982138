// Makes a fresh clone ready: installs the packages if they are missing or out of date, then builds.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} file */
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} command */
function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const stale = changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');
if (stale || !changedAt('node_modules/typescript')) run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
run('node scripts/build.js');
