import type * as Bullmq from 'bullmq';
import { messageOf, UatError } from '../core/errors.js';
import { invalidOption, usageError } from '../core/options.js';
import { settlesWithin } from '../core/time.js';

/** Where the jobs wait. A round and its workers must agree on both. */
export interface FleetQueueOptions {
  /** BullMQ's connection to Redis, such as `{ host, port }` or `{ url }`. */
  connection: Bullmq.ConnectionOptions;
  /** The queue's name. The default is `mcp-uat`. */
  queue?: string;
}

/** All that a job carries. */
export interface JobData {
  server: string;
}

const READY_MS = 10_000;

/** Checks the options, and loads BullMQ, which is installed only by those who use it. */
export async function loadBullmq({
  connection,
  queue = 'mcp-uat',
}: Partial<FleetQueueOptions> = {}): Promise<Required<FleetQueueOptions> & { bullmq: typeof Bullmq }> {
  // Without one, BullMQ would quietly use whatever Redis is on this machine.
  if (typeof connection !== 'object' || connection === null)
    throw usageError(
      'The queue needs a connection to Redis.',
      "Pass connection: { host, port } or { url: 'redis://…' }.",
    );
  if (typeof queue !== 'string' || !/^[^:]+$/.test(queue))
    throw invalidOption('queue', queue, 'Use a name with no colon.');
  const bullmq = await import('bullmq').catch((cause: unknown) => {
    throw new UatError('INVALID_CONFIG', 'mcp-uat/bullmq needs the package bullmq, which could not be loaded.', {
      suggestion: 'Run: npm install bullmq ioredis',
      cause,
    });
  });
  return { bullmq, connection, queue };
}

interface Client {
  on(event: 'error', listener: (error: Error) => void): unknown;
  waitUntilReady(): Promise<unknown>;
  close(force?: boolean): Promise<void>;
}

/** BullMQ tries again for ever. That suits a Redis that restarts, but not a mistyped address. */
export async function connected<T extends Client>(open: () => T): Promise<T> {
  let cause: unknown = 'it did not answer';
  const note = (thrown: unknown) => {
    cause = thrown;
  };
  let client: T | undefined;
  try {
    client = open();
    client.on('error', note);
    const ready = client.waitUntilReady();
    if (await settlesWithin(ready.catch(note), READY_MS)) {
      await ready;
      return client;
    }
  } catch (thrown) {
    note(thrown);
  }
  const message = `Cannot use Redis: ${messageOf(cause)}`;
  if (client) await settlesWithin(client.close(true).catch(note), 1000);
  throw new UatError('SERVER_UNAVAILABLE', message, {
    suggestion: 'Check the connection, and that ioredis is installed beside bullmq.',
    recoverable: true,
  });
}
