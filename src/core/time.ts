import { setTimeout } from 'node:timers/promises';

let latest = { ms: 0, text: '' };

/** The time in ISO 8601. A run asks many times in one millisecond. */
export function timestamp(): string {
  const ms = Date.now();
  if (ms !== latest.ms) latest = { ms, text: new Date(ms).toISOString() };
  return latest.text;
}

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

/** Runs `work` with a signal that fires after `afterMs`, or `graceMs` after `signal` does, whichever is first. */
export async function withDeadline<T>(
  { signal, afterMs, graceMs = 0 }: { signal?: AbortSignal; afterMs?: number; graceMs?: number },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const inner = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  const abortIn = (ms: number) => void timers.push(globalThis.setTimeout(() => inner.abort(), ms));
  const onAbort = () => abortIn(graceMs);
  if (afterMs !== undefined) abortIn(afterMs);
  if (signal?.aborted) inner.abort();
  signal?.addEventListener('abort', onAbort);
  try {
    return await work(inner.signal);
  } finally {
    signal?.removeEventListener('abort', onAbort);
    for (const timer of timers) clearTimeout(timer);
  }
}
