import { randomInt, randomUUID } from 'node:crypto';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { systemCode, UatError } from './errors.js';
import { makeFolder, unwritable } from './files.js';
import { pause } from './time.js';

const CLAIM = /^(\.[a-z]+)-([1-9]\d*)-(\d*)-\w+$/;

/**
 * Takes a folder for one user, and returns how to give it back. Each contender makes a file of its own and then looks
 * for others, so two can never both win, even while they clear away a dead owner's file. Locks of different kinds
 * do not exclude each other.
 */
export async function lock(directory: string, { kind = '.lock', attempts = 4 } = {}): Promise<() => Promise<void>> {
  const mine = `${kind}-${process.pid}-${(await statusOf(process.pid))?.born ?? ''}-${randomUUID().slice(0, 8)}`;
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
    if (await isAlive(Number(pid), born)) return Number(pid);
    await rm(join(directory, name), { force: true });
  }
  return undefined;
}

async function isAlive(pid: number, born: string | undefined): Promise<boolean> {
  const status = await statusOf(pid);
  // Process ids are used again, above all in containers, so the time of birth must match too.
  if (status && born) return status.born === born && !status.zombie;
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return systemCode(thrown) === 'EPERM';
  }
}

/** What Linux says of a process. Other systems have no such file. */
async function statusOf(pid: number): Promise<{ born?: string; zombie: boolean } | undefined> {
  const text = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined);
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ');
  return fields && { born: fields[19], zombie: fields[0] === 'Z' };
}
