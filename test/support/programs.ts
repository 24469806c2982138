import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, it } from 'vitest';

const CACHE = fileURLToPath(new URL('../../.cache/programs', import.meta.url));

/** `install` is the program's name for scripts/programs.sh, and its folder in the cache. */
const PROGRAMS = {
  gitea: { install: 'gitea', files: ['gitea'] },
  // The headless shell takes a third of the time. A few tests ask for the whole browser, which most users have.
  chromium: { install: 'chromium', files: ['chromium-headless-shell', 'chromium', 'chromium-browser'] },
  'whole-chromium': { install: 'chromium', files: ['chromium', 'chromium-browser'] },
  python: { install: 'python', files: ['python3', 'python'] },
  'redis-server': { install: 'redis', files: ['redis-server'] },
  actionlint: { install: 'actionlint', files: ['actionlint'] },
};

export type Program = keyof typeof PROGRAMS;

/** Where a program is: its UAT_TEST_* variable, else the project's cache, else PATH. Throws when it is missing. */
export function programPath(name: Program): string {
  const path = find(name);
  if (!path) throw new Error(howToInstall([name]));
  return path;
}

/** A suite that needs real programs. Without them it is skipped, visibly, or fails when UAT_NO_SKIPS=1. */
export function describeWith(programs: Program | Program[], title: string, body: () => void): void {
  const missing = [programs].flat().filter((name) => !find(name));
  if (missing.length === 0) {
    describe(title, body);
    return;
  }
  const advice = howToInstall(missing);
  const required = process.env.UAT_NO_SKIPS === '1';
  // Vitest can hide the console output of a file in which nothing ran.
  if (!required) process.stderr.write(`SKIPPED "${title}": ${advice}\n`);
  // The body is not collected, since it may ask for the program's path straight away.
  describe(title, () => {
    it.skipIf(!required)(`needs ${missing.join(' and ')}`, () => {
      throw new Error(advice);
    });
  });
}

function find(name: Program): string | undefined {
  const variable = `UAT_TEST_${name.replace('whole-', '').toUpperCase().replace('-', '_')}`;
  const override = process.env[variable];
  if (override) {
    if (!isExecutable(override)) throw new Error(`${variable} is "${override}", which is not the path of a program.`);
    return resolve(override);
  }
  const { install, files } = PROGRAMS[name];
  return [join(CACHE, install, 'bin'), ...(process.env.PATH ?? '').split(delimiter)]
    .flatMap((folder) => files.map((file) => resolve(folder, file)))
    .find((path) => isExecutable(path) && (name !== 'python' || hasBddPackages(path)));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function hasBddPackages(python: string): boolean {
  const check =
    'from importlib.util import find_spec; assert all(map(find_spec, ["behave", "pytest_bdd", "playwright"]))';
  return spawnSync(python, ['-c', check]).status === 0;
}

function howToInstall(missing: Program[]): string {
  const names = missing.map((name) => PROGRAMS[name].install).join(' ');
  return `${missing.join(' and ')} not found. Install with: bash scripts/programs.sh ${names}`;
}
