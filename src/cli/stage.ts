import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { OWN_FOLDER } from '../core/files.js';
import { usageError } from '../core/options.js';
import { loadResults } from '../findings/load.js';
import type { ToolServer } from '../mcp/types.js';
import { connect } from '../openapi/connect.js';
import { requireJournal } from '../results/files/journal.js';
import { Ledger } from '../results/files/ledger.js';
import type { Gates } from '../results/types.js';
import type { RunFolder } from '../run/folder/folder.js';
import { claimFolder, debts, diedWhilePlanning, newFolderName } from '../run/folder/folder.js';
import { OUTPUTS, removeOutputs, VERDICTS } from '../run/folder/outputs.js';
import type { CleanUpOptions, RunOptions } from '../run/options.js';
import { interruptibly } from './interrupts.js';
import type { Invocation } from './invocation.js';
import type { Flags } from './options/options.js';
import { guardingFrom } from './options/permissions.js';
import { checkOut } from './output/out.js';
import { Progress } from './output/progress.js';
import { secretsFrom, startTimeoutFrom, targetFrom, variablesFrom } from './settings.js';

/** What a command has at hand once its server is up. */
export interface Stage {
  server: ToolServer;
  directory: string;
  /** The directory, while the command holds it. */
  folder?: RunFolder;
  progress: Progress;
  signal: AbortSignal;
  /** Those that a resumed run was saved with. */
  gates?: Gates;
}

export function folderFrom({ out, resume }: Flags): string {
  if (resume && !out) throw usageError('--resume needs the folder of the run.', 'Add --out <dir>.');
  return out ?? join(OWN_FOLDER, newFolderName());
}

/** Holds the server, and the run's folder if the command `needsFolder`, for as long as `work` takes. */
export async function onStage<T>(
  invocation: Invocation,
  work: (stage: Stage, options: CleanUpOptions & RunOptions) => Promise<T>,
  needsFolder = true,
): Promise<T> {
  const { flags, io } = invocation;
  const { out, resume, dryRun, scope, timeout: timeoutMs } = flags;
  const directory = folderFrom(flags);
  const target = await targetFrom(invocation);
  const variables = variablesFrom(flags);
  const guarding = await guardingFrom(invocation);
  const journalled = resume && out ? await secretsOf(out) : [];
  const secrets = secretsFrom({ ...invocation, flags: { secret: [...journalled, ...(flags.secret ?? [])] } });
  await checkOut(invocation);
  const earlier = resume && out ? await loadResults(join(out, OUTPUTS.results.file)).catch(() => undefined) : undefined;
  const progress = new Progress(io, flags.verbose);
  return interruptibly(io, async (signal) => {
    let folder: RunFolder | undefined;
    let server: ToolServer | undefined;
    try {
      // A folder of our own is made only once the server is up.
      if (out) folder = await take(directory, resume);
      const owed = out ? (folder?.warnings ?? []) : await debts(OWN_FOLDER);
      for (const { message } of owed) progress.line(message);
      const how = { signal, timeoutMs: startTimeoutFrom(flags), secrets: Object.values(secrets) };
      server = await (invocation.headStart?.take(signal) ?? connect(target, how));
      if (!out && needsFolder) folder = { ...(await take(directory, resume)), warnings: owed };
      const options = {
        ...guarding,
        replay: flags.replay,
        variables,
        secrets,
        timeoutMs,
        dryRun,
        resume,
        scope,
        signal,
        directory,
        folder,
      };
      return await work({ server, directory, folder, progress, signal, gates: earlier?.gates }, options);
    } finally {
      progress.clear();
      await server?.close();
      await folder?.release();
      // `rmdir` removes the run's folder only if nothing was written to it.
      if (!out) await rmdir(directory).catch(() => undefined);
    }
  });
}

/** The names of the secrets that the run in a folder was given. One that died while planning has only its ledger. */
async function secretsOf(directory: string): Promise<string[]> {
  const ledger = (await diedWhilePlanning(directory)) ? await Ledger.read(directory) : undefined;
  return ledger ? (ledger.session?.secrets ?? []) : (await requireJournal(directory)).header.secrets;
}

/** Locks the folder before any call. An earlier run's verdict must not stand in it if this run never reaches one. */
async function take(directory: string, resume: boolean | undefined): Promise<RunFolder> {
  const folder = await claimFolder(directory, resume);
  try {
    if (!resume) await removeOutputs(directory, VERDICTS);
  } catch (thrown) {
    await folder.release();
    throw thrown;
  }
  return folder;
}
