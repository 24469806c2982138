import { randomInt, randomUUID } from 'node:crypto';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { systemCode, UatError } from './errors.js';
import { makeFolder, unwritable } from './files.js';
import { statusOf } from './process-status.js';
import { pause } from './time.js';

const CLAIM = /^(\.[a-z]+)-([1-9]\d*)-(\d*)-\w+$/;

/**
 * Takes a folder for one user, and returns how to give it back. Each contender makes a file of its own and then looks
 * for others, so two can never both win, even while they clear away a dead owner's file. Locks of different kinds
 * do not exclude each other.
 */
export async function lock(directory: string, { kind = '.lock', attempts = 4 } = {}): Promise<() => Promise<void>> {
  const mine = `${kind}-${process.pid}-${statusOf(process.pid)?.started ?? ''}-${randomUUID().slice(0, 8)}`;
  const release = () => rm(join(directory, mine), { force: true }).catch(() => undefined);
  let owner: number | undefined;
  for (let attempt = 0; attempt < attempts; attempt++) {
    // Two that start together both step back, for different times.
    if (attempt > 0) await pause(randomInt(10, 80));
    try {
      await makeFolder(directory);
      await writeFile(join(directory, mine), '');
      owner = await otherOwner(directory, mine);
    } catch (cause) {
      await release();
      throw unwritable(directory, cause);
    }
    if (owner === undefined) return release;
    await release();
  }
  throw new UatError('FOLDER_IN_USE', `Another run (process ${owner}) is using ${directory}.`, {
    suggestion: 'Wait for it to end, or choose another folder.',
    recoverable: true,
  });
}

/** Whether a living process holds the folder. */
export async function isLocked(directory: string): Promise<boolean> {
  return (await otherOwner(directory, '.lock-').catch(() => undefined)) !== undefined;
}

async function otherOwner(directory: string, mine: string): Promise<number | undefined> {
  for (const name of await readdir(directory)) {
    const [, kind, pid, born] = CLAIM.exec(name) ?? [];
    if (!pid || name === mine || !mine.startsWith(`${kind}-`)) continue;
    if (isAlive(Number(pid), born)) return Number(pid);
    await rm(join(directory, name), { force: true });
  }
  return undefined;
}

function isAlive(pid: number, born: string | undefined): boolean {
  const status = statusOf(pid);
  // Process ids are used again, above all in containers, so the time of birth must match too.
  if (status && born) return status.started === born && status.state !== 'Z';
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return systemCode(thrown) === 'EPERM';
  }
}
