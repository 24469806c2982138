import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Queue } from 'bullmq';
import { messageOf, UatError } from '../core/errors.js';
import { checkWholeNumber, usageError } from '../core/options.js';
import { oneLine } from '../core/text.js';
import { pause, settlesWithin, withDeadline } from '../core/time.js';
import { checkResults } from '../results/files/load.js';
import type { RunResults } from '../results/types.js';
import { mergeFleet } from './fleet.js';
import { notRun } from './outcome.js';
import { connected, type FleetQueueOptions, type JobData, loadBullmq } from './queue.js';

/** How long to wait for a round. Either way, the results that have come are returned, and jobs that wait are withdrawn. */
export interface RoundOptions extends FleetQueueOptions {
  /** By default a round waits until workers have done it. */
  waitMs?: number;
  signal?: AbortSignal;
}

const POLL_MS = 250;
const LEAVE_MS = 2000;
/** A round removes what it collects. The age is for one that died first. */
const KEPT = { age: 7 * 24 * 3600 };
/** A job fails, and is tried again, only when its worker is stopped. */
const JOB_OPTIONS = { attempts: 5, removeOnComplete: KEPT, removeOnFail: KEPT };

/**
 * Queues a job for each name, and gives the merged results, with exactly one run for each. The names are those of the
 * workers' own `servers`.
 *
 * @throws UatError for a bad option, and when BullMQ is not installed or Redis cannot be reached.
 */
export async function runRound(names: readonly string[], options: RoundOptions): Promise<RunResults> {
  if (!Array.isArray(names) || names.length === 0 || names.some((name) => typeof name !== 'string'))
    throw usageError(
      'A round needs a list of names, and nothing else.',
      "Pass ['notes', 'search']. Commands and secrets belong to the workers.",
    );
  const { bullmq, connection, queue: queueName } = await loadBullmq(options);
  const { waitMs, signal } = options;
  checkWholeNumber('waitMs', waitMs, 1);
  const queue = await connected(() => new bullmq.Queue<JobData, unknown>(queueName, { connection }));
  const started_at = new Date().toISOString();
  const jobs = [...new Set<string>(names)].map((server) => ({ server, id: randomUUID() }));
  const done = new Map<string, RunResults>();
  const pending = () => jobs.filter(({ id }) => !done.has(id));

  async function collect(stop: AbortSignal): Promise<void> {
    if (stop.aborted) return;
    await queue.addBulk(
      jobs.map(({ server, id }) => ({ name: 'test', data: { server }, opts: { ...JOB_OPTIONS, jobId: id } })),
    );
    while (!stop.aborted && pending().length > 0) {
      await pause(POLL_MS);
      // Asking, unlike listening, misses nothing while Redis is away.
      const asked = pending().map(async ({ server, id }) => {
        const outcome = await outcomeOf(queue, id, server);
        if (outcome)
          done.set(id, typeof outcome === 'string' ? notRun(server, { started_at, error: outcome }) : outcome);
      });
      await Promise.allSettled(asked);
    }
  }

  try {
    await withDeadline({ signal, afterMs: waitMs }, (stop) => Promise.race([collect(stop), once(stop, 'abort')])).catch(
      (cause: unknown) => {
        throw new UatError('SERVER_UNAVAILABLE', `Redis did not take the jobs: ${messageOf(cause)}`, {
          suggestion: 'Check Redis, and start the round again.',
          recoverable: true,
        });
      },
    );
    const why = signal?.aborted ? { interrupted: true } : { error: `No worker finished it within ${waitMs} ms.` };
    return mergeFleet(
      jobs.map(({ server, id }) => done.get(id) ?? notRun(server, { started_at, ...why })),
      signal,
    );
  } finally {
    await settlesWithin(Promise.allSettled(jobs.map(({ id }) => queue.remove(id))), LEAVE_MS);
    await settlesWithin(
      queue.close().catch(() => undefined),
      LEAVE_MS,
    );
  }
}

/** A job's results, or why it has none, or nothing while it may still get some. */
async function outcomeOf(queue: Queue<JobData, unknown>, id: string, server: string) {
  const state = await queue.getJobState(id);
  if (state !== 'completed' && state !== 'failed' && state !== 'unknown') return undefined;
  const job = await queue.getJob(id);
  if (!job) return 'Its job is gone from the queue.';
  if (state === 'unknown') return undefined;
  if (state === 'failed') return `Its job failed: ${oneLine(job.failedReason ?? '', 500)}`;
  return checkResults(job.returnvalue, "The worker's answer").then(
    (results) => (results.metadata.fleet_name === server ? results : 'The worker answered for another server.'),
    messageOf,
  );
}
