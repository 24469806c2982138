import { EXIT } from '../core/exit-codes.js';
import type { Io } from './io.js';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** `npx` passes on the Ctrl-C that the terminal has already sent to us, which is no second request. */
const ECHO_MS = 50;

/** Runs `work` with a signal that fires on Ctrl-C, so that it can clean up. A second Ctrl-C leaves at once. */
export async function interruptibly<T>({ stderr }: Io, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let firstAt = 0;
  const onSignal = () => {
    if (controller.signal.aborted) {
      if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
      return;
    }
    firstAt = performance.now();
    stderr.write('\nInterrupted. Cleaning up; press Ctrl-C again to leave at once.\n');
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
