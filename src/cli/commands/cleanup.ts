import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Executor } from '../../agents/executor.js';
import { Planner } from '../../agents/planner.js';
import { digest } from '../../core/digest.js';
import { EXIT } from '../../core/exit-codes.js';
import { stringifyJson } from '../../core/json-text.js';
import { usageError } from '../../core/options.js';
import { oneLine } from '../../core/text.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import { isCleanup } from '../../plan/wiring.js';
import { JOURNAL_FILE, readJournal, requireJournal } from '../../results/files/journal.js';
import { LEDGER_FILE, Ledger } from '../../results/files/ledger.js';
import type { LeftBehind, RunResults } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import { diedWhilePlanning, foldersInDebt } from '../../run/folder/folder.js';
import { madeCall } from '../../run/folder/history.js';
import { conclude } from '../execution.js';
import type { Invocation } from '../invocation.js';
import { onToolkit } from '../settings.js';
import { onStage } from '../stage.js';

/** Exits 0 when nothing is known to be left, whatever the verdict of the run. */
export async function run(invocation: Invocation): Promise<number> {
  const { file, io } = invocation;
  const isRun = [JOURNAL_FILE, LEDGER_FILE].some((name) => existsSync(join(file, name)));
  const isGiven = isRun || !existsSync(file);
  // A run's own folder may hold the dead runs that it has replaced.
  const folders = new Set([...(isGiven ? [file] : []), ...(await foldersInDebt(file))]);
  if (folders.size === 0) io.stdout.write(`No run in ${file} owes a cleanup.\n`);
  let exitCode = 0;
  for (const folder of folders) {
    if (folder !== file || folders.size > 1) io.stderr.write(`${folder}\n`);
    const owner = folder === file ? undefined : await serverOf(folder);
    exitCode = Math.max(exitCode, await cleanUp(invocation, folder, owner));
  }
  return exitCode;
}

/** The runs in one folder may be of several servers. Another than `owner` would show none of this run's records. */
async function cleanUp(invocation: Invocation, directory: string, owner?: string): Promise<number> {
  const plan = (await diedWhilePlanning(directory)) ? undefined : await planOf(directory);
  const staged = plan ? onToolkit({ ...invocation, flags: { ...invocation.flags } }, plan) : invocation;
  const print = (left: string[]) => {
    invocation.io.stdout.write(`${left.map((line) => oneLine(line, 500)).join('\n') || 'Nothing is left behind.'}\n`);
    return left.length > 0 ? EXIT.undecided : 0;
  };
  return onStage({ ...staged, flags: { ...staged.flags, out: directory, resume: true } }, async (stage, options) => {
    if (owner !== undefined && owner !== stage.server.info.name)
      return print([`That run was of another server, ${owner}. Run cleanup with that one.`]);
    if (!plan) return print((await new Planner().cleanUp(stage.server, options)).map(leftLine));
    let tried = false;
    const executor = new Executor().on('event', stage.progress.onRunEvent).on('test:end', ({ result }) => {
      tried ||= madeCall(result);
    });
    const results = await executor.cleanUp(plan, stage.server, options);
    const why = plan.phases.some(isCleanup) ? 'none was owed, or none could be sent' : 'the plan has no cleanup phase';
    if (!tried && !existsSync(join(directory, LEDGER_FILE))) stage.progress.line(`No cleanup call was made: ${why}.`);
    let exitCode = 0;
    await conclude(results, stage, () => {
      exitCode = print(leftovers(results));
    });
    return exitCode;
  });
}

async function serverOf(directory: string): Promise<string | undefined> {
  return (await readJournal(directory))?.start.metadata.server_name ?? (await Ledger.read(directory))?.server;
}

const leftLine = ({ list, handle, created_by }: LeftBehind) =>
  `Left behind: ${list} ${stringifyJson(handle)}, by ${created_by}`;

/** A copy in the folder comes first: the folder may have been moved, or the original replaced. */
async function planOf(directory: string): Promise<Plan> {
  const { header, start } = await requireJournal(directory);
  const { plan_file } = header;
  if (!plan_file) throw usageError("This run's plan was never in a file.", 'Call executor.cleanUp() with the plan.');
  const copy = await loadPlan(join(directory, basename(plan_file))).catch(() => undefined);
  return copy && digest(copy.phases) === start.metadata.plan_digest ? copy : loadPlan(plan_file);
}

function leftovers({ phases, left_behind = [], warnings = [] }: RunResults): string[] {
  const cleanup = testsOf({ phases: phases.filter(({ kind }) => kind === 'cleanup') });
  return [
    ...left_behind.map(leftLine),
    ...warnings.filter(({ code }) => code === 'untracked_creation').map(({ message }) => message),
    // A test that removed things from a list is accounted for by what is still on that list.
    ...cleanup
      .filter(({ status, deleted }) => status !== 'pass' && !deleted)
      .map(({ id, error_details }) => `${id} did not pass: ${error_details}`),
  ];
}
