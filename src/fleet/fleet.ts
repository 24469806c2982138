import { join } from 'node:path';
import { Executor } from '../agents/executor.js';
import { UatError } from '../core/errors.js';
import { compact, isObject } from '../core/json.js';
import { lock } from '../core/lock.js';
import { checkChoice, checkWholeNumber, invalidOption, usageError } from '../core/options.js';
import { gatedParts } from '../findings/known.js';
import { loadResults } from '../findings/load.js';
import { mergeResults } from '../findings/merge.js';
import { EXECUTION_MODES } from '../plan/types.js';
import { checkKnownFailures } from '../results/files/known-failures.js';
import { RESULTS_FILE } from '../results/files/locate.js';
import { withGates } from '../results/gates.js';
import type { Gates, RunResults } from '../results/types.js';
import { checkFiles, OUTPUTS, type RunOutput, removeOutputs, writeResults } from '../run/folder/outputs.js';
import { checkRunOptions } from '../run/options.js';
import { checkJobFolder, checkSpelling, type Job, runJob } from './job.js';
import { folderName } from './names.js';
import { notRun } from './outcome.js';
import type { FleetEvent, FleetOptions, FleetServer } from './types.js';

export type { FleetEvent, FleetOptions, FleetServer };

export const DEFAULT_CONCURRENCY = 4;

/**
 * Tests many servers, a few at a time, and gives their merged results. A server that cannot be tested stops no other,
 * and keeps the verdict from being PASS.
 *
 * @throws UatError for a bad shared option or a file that it may not replace, before any server starts; and when `directory` cannot be written.
 */
export async function runFleet(servers: Record<string, FleetServer>, options: FleetOptions = {}): Promise<RunResults> {
  checkServers(servers);
  return runJobs(
    Object.entries(servers).map(([name, server]) => ({ name, server: () => server })),
    options,
  );
}

/** What the command line adds to a fleet. */
interface Judging {
  gates?: Gates;
  /** The files that it will write beside the results. */
  reports?: RunOutput[];
}

/** {@link runFleet}, for servers whose entries have yet to be read. */
export async function runJobs(
  given: readonly Job[],
  options: FleetOptions,
  judging: Judging = {},
): Promise<RunResults> {
  checkFleetOptions(options);
  const { directory, concurrency = DEFAULT_CONCURRENCY } = options;
  const { default: PQueue } = await import('p-queue');
  const earlier = options.resume ? await earlierFleet(directory) : undefined;
  const since = earlier?.metadata.started_at ?? new Date().toISOString();
  const known_failures = options.knownFailures && checkKnownFailures(options.knownFailures);
  const gates = { ...earlier?.gates, ...compact({ known_failures }), ...judging.gates };
  const shared = { ...options, knownFailures: gates.known_failures };
  const jobs = given.map((job) => ({ ...job, since, directory: directory && join(directory, folderName(job.name)) }));
  const save = (results: RunResults) => directory && writeResults(directory, results);
  const { reports = [] } = judging;
  if (directory) await checkFiles(directory, [OUTPUTS.results, ...reports]);
  for (const job of jobs) await checkJobFolder(job, options);
  const release = directory === undefined ? undefined : await lock(directory);
  try {
    // If this process is killed, neither an earlier verdict nor that of one server may stand for the fleet.
    const unfinished = jobs.map(({ name }) =>
      notRun(name, { started_at: since, error: 'The fleet has not finished.' }),
    );
    await save(withGates(mergeResults(unfinished), gates));
    if (directory) await removeOutputs(directory, reports);
    const runs = await new PQueue({ concurrency }).addAll(jobs.map((job) => () => runJob(job, shared)));
    const merged = withGates(mergeFleet(runs, options.signal), gates);
    merged.metadata.started_at = since;
    await save(merged);
    if (directory && merged.gates) await saveGatesOfEach(merged, directory);
    return merged;
  } finally {
    await release?.();
  }
}

/** Which server an entry of the known failures is about can be told only when all have ended. */
async function saveGatesOfEach(merged: RunResults, directory: string): Promise<void> {
  for (const { results } of gatedParts(merged)) {
    const folder = join(directory, folderName(results.metadata.fleet_name ?? ''));
    const own = await loadResults(join(folder, RESULTS_FILE)).catch(() => undefined);
    if (own) await writeResults(folder, withGates(own, results.gates));
  }
}

async function earlierFleet(directory = ''): Promise<RunResults> {
  const earlier = await loadResults(join(directory, RESULTS_FILE)).catch(() => undefined);
  if (earlier?.runs) return earlier;
  throw new UatError('CANNOT_RESUME', `${directory} holds no fleet.`, {
    suggestion: "Give the fleet's own folder, or start a new run.",
  });
}

/** A fleet that its own signal cut short is interrupted as a whole, as a single run would be. */
export function mergeFleet(runs: RunResults[], signal: AbortSignal | undefined): RunResults {
  const merged = mergeResults(runs);
  if (signal?.aborted && runs.some(({ metadata }) => metadata.interrupted)) merged.metadata.interrupted = true;
  return merged;
}

/** The value is not shown, since it may hold a secret. */
export function checkServers(servers: Record<string, FleetServer>): void {
  const isOne = typeof servers?.command === 'string' || typeof servers?.url === 'string';
  if (isObject(servers) && Object.keys(servers).length > 0 && !isOne) return;
  throw usageError(
    'A fleet needs at least one server, each under a name.',
    "Pass { notes: { command: 'node', args: ['notes.js'] }, search: { url } }.",
  );
}

/** A mistake in what all servers share would fail each of them, so it is thrown instead. */
export function checkFleetOptions(options: FleetOptions): void {
  const { concurrency, startTimeoutMs, executionMode, onEvent } = options;
  checkWholeNumber('concurrency', concurrency, 1);
  checkWholeNumber('deadlineMs', options.deadlineMs, 1);
  checkWholeNumber('startTimeoutMs', startTimeoutMs, 1);
  checkChoice('executionMode', executionMode, EXECUTION_MODES);
  if (onEvent !== undefined && typeof onEvent !== 'function')
    throw invalidOption('onEvent', onEvent, 'Pass a function.');
  checkSpelling(options);
  checkRunOptions(options);
  new Executor(options);
}
