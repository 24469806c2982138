import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { EXIT } from '../core/exit-codes.js';
import { interruptibly } from './interrupts.js';
import type { Io } from './io.js';

/** Serves over stdio until the client closes stdin, or a signal comes. `start` gives the way to stop. */
export function serveOnStdio(
  io: Io,
  start: (transport: StdioServerTransport) => Promise<() => Promise<void>>,
): Promise<number> {
  return interruptibly(io, async (signal) => {
    const ended = once(io.stdin, 'end', { signal }).catch(() => undefined);
    const stop = await start(new StdioServerTransport(io.stdin, io.stdout.stream));
    await ended;
    await stop();
    return signal.aborted ? EXIT.interrupted : 0;
  });
}
