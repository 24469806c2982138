import { copyFile, lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unwritable } from '../core/files.js';
import { lock } from '../core/lock.js';
import { shellWord } from '../core/text.js';
import type { Warning } from '../plan/types.js';
import { hasEnded, JOURNAL_FILE, type Journal, readJournal, requireJournal } from '../results/journal.js';
import { removeBodies } from './bodies.js';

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
  if (resume) await requireJournal(path);
  const release = await lock(path);
  try {
    if (resume) return { path, release, journal: await requireJournal(path), warnings: [] };
    await makeWay(path);
    return { path, release, warnings: await debts(path) };
  } catch (thrown) {
    await release();
    throw thrown;
  }
}

/** A journal that owes cleanup is set aside with its plan, which the new run may replace. */
async function makeWay(path: string): Promise<void> {
  const file = join(path, JOURNAL_FILE);
  const journal = (await hasEnded(path)) ? undefined : await readJournal(path);
  try {
    await removeBodies(path);
    if (journal && owesCleanup(journal)) {
      const aside = join(path, UNFINISHED, journal.start.at.replace(/\W/g, '-'));
      const { plan_file } = journal.header;
      await mkdir(aside, { recursive: true });
      if (plan_file) await copyFile(plan_file, join(aside, basename(plan_file))).catch(() => undefined);
      await rename(file, join(aside, JOURNAL_FILE));
    } else if ((await lstat(file).catch(() => undefined))?.isFile()) await rm(file);
  } catch (cause) {
    throw unwritable(path, cause);
  }
}

async function debts(path: string): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const name of await readdir(join(path, UNFINISHED)).catch(() => [])) {
    const aside = join(path, UNFINISHED, name);
    const journal = await readJournal(aside).catch(() => undefined);
    if (!journal || !owesCleanup(journal)) continue;
    const message = `An earlier run died before its cleanup. Run: mcp-uat cleanup ${shellWord(aside)} -- <server command>`;
    warnings.push({ code: 'cleanup_owed', message });
  }
  return warnings;
}

function owesCleanup({ header, events }: Journal): boolean {
  const ended = new Set(events.flatMap((event) => (event.type === 'test:end' ? event.result.id : [])));
  return events.some(({ type }) => type === 'test:start') && header.cleanup_tests.some((id) => !ended.has(id));
}
