import { setTimeout } from 'node:timers/promises';

/** Waits `ms`, or until the signal fires. It never rejects. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** Whether `promise` settles within `ms`. No timer is left running. */
export async function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  const timer = new AbortController();
  const settled = () => true;
  try {
    return await Promise.race([promise.then(settled, settled), pause(ms, timer.signal).then(() => false)]);
  } finally {
    timer.abort();
  }
}
