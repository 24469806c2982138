import { basename, dirname, join } from 'node:path';
import { messageOf, UatError } from '../core/errors.js';
import { readText } from '../core/files.js';
import { limits } from '../core/limits.js';
import { checkWholeNumber, usageError } from '../core/options.js';
import { JOURNAL_FILE } from '../results/files/journal.js';
import { Ledger } from '../results/files/ledger.js';
import { parseResults } from '../results/files/load.js';
import { RESULTS_FILE as FILE, runFilesAt } from '../results/files/locate.js';
import type { RunResults } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import { withFindings } from './findings.js';

const MOST_RUNS = 50;

/**
 * Reads the results of a run from a JSON or YAML file, from the run's folder, or from a folder of runs such as
 * `.uat`, where it takes the newest. A run that was killed, or whose file is damaged, is read from its journal, and
 * `metadata.incomplete` says so.
 *
 * @throws UatError `INVALID_RESULTS` when they are not results that this version can read.
 */
export async function loadResults(path: string): Promise<RunResults> {
  const file = (await locate(path, 'loadResults')).at(-1) ?? path;
  const reading = readResults(file);
  const isWhole = await reading.then(
    ({ metadata }) => !metadata.incomplete,
    () => false,
  );
  // A run's folder has its journal too, which may hold more than a damaged file does.
  const hasJournal = !isWhole && file !== path && basename(file) === FILE;
  const journalled = hasJournal
    ? await readResults(join(dirname(file), JOURNAL_FILE)).catch(() => undefined)
    : undefined;
  if (!journalled) return reading;
  journalled.metadata.incomplete ??= `${FILE} is cut short or damaged, so these results come from the run's journal.`;
  return journalled;
}

/** How to read a folder of runs. */
export interface HistoryOptions {
  /** How many of the newest runs to read. The default is 50. */
  limit?: number;
  /** Hears of each run that is left out because it cannot be read. */
  onWarning?: (message: string) => void;
}

/** Reads the runs in a folder, oldest first and without their replies, for the `history` of a report. */
export async function loadHistory(
  path: string,
  { limit = MOST_RUNS, onWarning }: HistoryOptions = {},
): Promise<RunResults[]> {
  checkWholeNumber('limit', limit, 1);
  const runs: RunResults[] = [];
  for (const file of (await locate(path, 'loadHistory')).slice(-limit)) {
    const run = await readResults(file).catch((thrown: unknown) => {
      if (file === path) throw thrown;
      onWarning?.(`A run is left out of the history. ${messageOf(thrown)}`);
    });
    for (const test of run ? testsOf(run) : []) {
      for (const key of ['response', 'output', 'attachments', 'issue_draft', 'turns'] as const) delete test[key];
      for (const call of test.calls ?? []) delete call.response;
    }
    if (run) runs.push(run);
  }
  return runs;
}

async function locate(path: string, caller: string): Promise<string[]> {
  if (typeof path !== 'string' || path === '')
    throw usageError(`${caller}() needs a path.`, `Pass a ${FILE}, a run's folder, or a folder of runs such as .uat.`);
  const files = await runFilesAt(path);
  if (files.length > 0) return files;
  throw new UatError('INVALID_RESULTS', `There is no ${FILE} in ${path}, or in a folder directly under it.`, {
    suggestion: 'Run "mcp-uat test" first.',
  });
}

async function readResults(file: string): Promise<RunResults> {
  const text = await readText(file, 'results file', limits.resultsBytes, { mayBeCut: true });
  const results = withFindings(await parseResults(text, file));
  const hasDied = results.metadata.incomplete && basename(file) === JOURNAL_FILE;
  // Cleanup says what is wrong with a ledger. The tests can be reported without it.
  const ledger = hasDied ? await Ledger.read(dirname(file)).catch(() => undefined) : undefined;
  return ledger?.isOwed ? { ...results, left_behind: ledger.leftAtDeath(results.left_behind ?? []) } : results;
}
