import { join } from 'node:path';
import type { Job } from 'bullmq';
import { throwIfInterrupted } from '../core/errors.js';
import { field, isObject } from '../core/json.js';
import { checkWholeNumber } from '../core/options.js';
import type { RunResults } from '../results/types.js';
import { checkFleetOptions, checkServers, DEFAULT_CONCURRENCY } from './fleet.js';
import { runJob } from './job.js';
import { folderName } from './names.js';
import { connected, type FleetQueueOptions, loadBullmq } from './queue.js';
import type { FleetOptions, FleetServer } from './types.js';

/** How a worker tests its servers. Its `signal` stops it: the jobs under way clean up and go back to the queue. */
export interface FleetWorkerOptions extends FleetQueueOptions, Omit<FleetOptions, 'resume'> {
  /** How long a worker may be silent before its jobs go to another. The default is 30 s. */
  stalledMs?: number;
}

/** A worker that is taking jobs. */
export interface FleetWorker {
  /** Takes no more jobs, and waits for those under way. */
  close(): Promise<void>;
}

/** How often a job may lose its worker. One that kills every worker must end somewhere. */
const MOST_STALLS = 2;

/**
 * Tests the servers that `runRound` names. Commands, plans and secrets come only from `servers` and `options`.
 *
 * @throws UatError for a bad option, and when BullMQ is not installed or Redis cannot be reached.
 */
export async function startWorker(
  servers: Record<string, FleetServer>,
  options: FleetWorkerOptions,
): Promise<FleetWorker> {
  checkServers(servers);
  const { bullmq, connection, queue } = await loadBullmq(options);
  checkFleetOptions(options);
  const { concurrency = DEFAULT_CONCURRENCY, stalledMs = 30_000, directory, signal } = options;
  checkWholeNumber('stalledMs', stalledMs, 100);
  const known = new Map(Object.entries(servers));

  async function work({ id = '', data }: Job<unknown>, _token?: string, lost?: AbortSignal): Promise<RunResults> {
    const name = field(data, 'server');
    // Neither message shows the job, which could hold anything.
    if (!isObject(data) || Object.keys(data).length !== 1 || typeof name !== 'string')
      throw new bullmq.UnrecoverableError('A job may carry only the name of a server, as { server }.');
    const server = known.get(name);
    if (!server) throw new bullmq.UnrecoverableError('The worker has no server of this name.');
    const stop = AbortSignal.any([signal, lost].filter((each) => each !== undefined));
    // Every attempt at a job has the same folder, so the next finds the journal of one that was killed.
    const folder = directory && join(directory, folderName(name), folderName(id));
    const job = { name, server: () => server, directory: folder, isRetry: true };
    const results = await runJob(job, { ...options, signal: stop, resume: false });
    if (results.metadata.interrupted) throwIfInterrupted(stop, 'The worker');
    return results;
  }

  const timing = { lockDuration: stalledMs, stalledInterval: stalledMs, maxStalledCount: MOST_STALLS };
  const worker = await connected(
    () => new bullmq.Worker(queue, work, { connection, concurrency, autorun: false, ...timing }),
  );
  // The job now belongs to another worker, and two must not test one server.
  worker.on('lockRenewalFailed', (ids) => {
    for (const id of ids) worker.cancelJob(id);
  });
  const onAbort = () => void close().catch(() => undefined);
  const close = () => {
    signal?.removeEventListener('abort', onAbort);
    return worker.close();
  };
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) await close();
  else worker.run().catch(onAbort);
  return { close };
}
