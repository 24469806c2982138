import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unwritable } from '../../core/files.js';
import { isLocked, lock } from '../../core/lock.js';
import { shellWord } from '../../core/text.js';
import type { Warning } from '../../plan/types.js';
import { hasEnded, JOURNAL_FILE, type Journal, readJournal, requireJournal } from '../../results/files/journal.js';
import { LEDGER_FILE, Ledger } from '../../results/files/ledger.js';
import { removeBodies } from './bodies.js';
import { checkJournal, OUTPUTS } from './outputs.js';

const UNFINISHED = 'unfinished';

/** A folder that this run holds. */
export interface RunFolder {
  path: string;
  /** The journal to go on with. */
  journal?: Journal;
  /** One for each dead run that still owes cleanup. */
  warnings: Warning[];
  release(): Promise<void>;
}

/** Locks a folder. Then it reads the journal to resume, or makes way for a new one. */
export async function claimFolder(path: string, resume = false): Promise<RunFolder> {
  // Locking makes the folder, which a mistyped path should not do.
  if (resume && !existsSync(join(path, LEDGER_FILE))) await requireJournal(path);
  const release = await lock(path);
  try {
    if (resume) return { path, release, journal: await readJournal(path), warnings: [] };
    await checkJournal(path);
    await makeWay(path);
    return { path, release, warnings: await debts(path) };
  } catch (thrown) {
    await release();
    throw thrown;
  }
}

/** Holds the folder of these options, if they name one that is not held yet, for as long as `work` takes. */
export async function inFolder<T>(
  { directory, folder, resume }: { directory?: string; folder?: RunFolder; resume?: boolean },
  work: (folder: RunFolder | undefined) => Promise<T>,
): Promise<T> {
  const own = folder || directory === undefined ? undefined : await claimFolder(directory, resume);
  try {
    return await work(folder ?? own);
  } finally {
    await own?.release();
  }
}

/** A journal that owes cleanup is set aside with its plan, which the new run may replace. */
async function makeWay(path: string): Promise<void> {
  const { journal, isOwed } = await debtOf(path);
  const files = [];
  for (const name of [JOURNAL_FILE, LEDGER_FILE])
    if ((await lstat(join(path, name)).catch(() => undefined))?.isFile()) files.push(name);
  try {
    await removeBodies(path);
    if (isOwed) {
      const aside = join(path, UNFINISHED, (journal?.start.at ?? new Date().toISOString()).replace(/\W/g, '-'));
      const plan = journal?.header.plan_file;
      await mkdir(aside, { recursive: true });
      if (plan) await copyFile(plan, join(aside, basename(plan))).catch(() => undefined);
      for (const name of files) await rename(join(path, name), join(aside, name));
    } else for (const name of files) await rm(join(path, name));
  } catch (cause) {
    throw unwritable(path, cause);
  }
}

/** The folders at `path` whose run died before its cleanup: itself, the runs and fleets in it, and those that were set aside. */
export async function foldersInDebt(path: string, isTop = true): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const has = (...names: string[]) => entries.some(({ name }) => names.includes(name));
  const isRun = has(JOURNAL_FILE, LEDGER_FILE);
  const owes = isRun && !(await isLocked(path)) && (await debtOf(path).catch(() => undefined))?.isOwed;
  const holdsRuns = isTop || basename(path) === UNFINISHED || (!isRun && has(OUTPUTS.results.file));
  const found = owes ? [path] : [];
  for (const { name } of entries.filter((entry) => entry.isDirectory() && (holdsRuns || entry.name === UNFINISHED)))
    found.push(...(await foldersInDebt(join(path, name), false)));
  return found;
}

/** Such a folder has a ledger of writes, and no journal of tests. */
export async function diedWhilePlanning(path: string): Promise<boolean> {
  return existsSync(join(path, LEDGER_FILE)) && !(await readJournal(path));
}

/** Removes the ledger of a planning that no run will follow, unless a cleanup still needs it. */
export async function forgetIfSwept(path: string): Promise<void> {
  if ((await Ledger.read(path))?.isOwed === false) await rm(join(path, LEDGER_FILE));
}

/** A warning for each such folder. */
export async function debts(path: string): Promise<Warning[]> {
  return (await foldersInDebt(path)).map((folder) => ({
    code: 'cleanup_owed',
    message: `An earlier run died before its cleanup. Run: mcp-uat cleanup ${shellWord(folder)} -- <server command>`,
  }));
}

async function debtOf(path: string): Promise<{ journal?: Journal; isOwed: boolean }> {
  if (await hasEnded(path)) return { isOwed: false };
  const journal = await readJournal(path);
  return {
    journal,
    isOwed: (journal !== undefined && owesCleanup(journal)) || (await Ledger.read(path))?.isOwed === true,
  };
}

function owesCleanup({ header, events }: Journal): boolean {
  const ended = new Set(events.flatMap((event) => (event.type === 'test:end' ? event.result.id : [])));
  return events.some(({ type }) => type === 'test:start') && header.cleanup_tests.some((id) => !ended.has(id));
}

export const newFolderName = () =>
  `${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}-${randomUUID().slice(0, 4)}`;
