import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ReportOptions } from '../agents/reporter.js';
import { compact } from '../core/json.js';
import { oneLine } from '../core/text.js';
import { loadHistory, loadResults } from '../findings/load.js';
import { checkClients } from '../results/clients.js';
import { checkKnownFailures, loadKnownFailures } from '../results/known-failures.js';
import { runFilesAt } from '../results/locate.js';
import type { Gates } from '../results/types.js';
import type { Invocation } from './program.js';

/** Reads what a report is judged against. A run does so first: it may replace these files, and a mistake should cost no run. */
export async function reportOptionsFrom({ flags, io }: Invocation, current = ''): Promise<ReportOptions> {
  const { compare, history, minCoverage, knownFailures } = flags;
  const onWarning = (message: string) => io.stderr.write(`${oneLine(message, 500)}\n`);
  // The first run of a nightly job has no history yet.
  const hasRuns = history !== undefined && existsSync(history) && (await runFilesAt(history)).length > 0;
  if (history !== undefined && !hasRuns) onWarning(`There are no earlier runs in ${history}.`);
  // In a folder of runs, the baseline is the newest but for the run of the report.
  const others = (compare === undefined ? [] : await runFilesAt(compare)).filter(
    (file) => resolve(file) !== resolve(current),
  );
  return {
    minCoverage,
    clients: checkClients(flags.clients?.flatMap((names) => names.split(',').map((name) => name.trim()))),
    baseline: compare === undefined ? undefined : await loadResults(others.at(-1) ?? compare),
    history: hasRuns ? await loadHistory(history, { onWarning }) : undefined,
    knownFailures: knownFailures === undefined ? undefined : await loadKnownFailures(knownFailures),
  };
}

export function gatesOf({ minCoverage, clients, knownFailures }: ReportOptions = {}): Gates {
  return compact({
    min_coverage: minCoverage,
    clients: clients && [...clients],
    known_failures: knownFailures && checkKnownFailures(knownFailures),
  });
}
