import { setImmediate } from 'node:timers/promises';
import type { ToolServer } from '../mcp/types.js';
import { connect } from '../openapi/connect.js';
import type { Invocation } from './program.js';
import { secretsFrom, startTimeoutFrom, targetFrom } from './settings.js';

/** A server that is starting while the command still loads its code and its plan. */
export interface HeadStart {
  /** The connection, which the caller must then close. */
  take(signal: AbortSignal): Promise<ToolServer>;
  /** Ends the server, unless it was taken. */
  drop(): Promise<void>;
}

/** Starts a server that the command line names, since that is the slowest part of a short run. No tool is called. */
export async function headStart(invocation: Invocation): Promise<HeadStart | undefined> {
  const { server, flags, serverFromSettings } = invocation;
  // A resumed run learns its secrets from the journal, and a UI plan does not use the settings' server.
  if (server.length === 0 || flags.resume || serverFromSettings) return undefined;
  const stop = new AbortController();
  const options = {
    signal: stop.signal,
    timeoutMs: startTimeoutFrom(flags),
    secrets: Object.values(secretsFrom(invocation)),
  };
  const connecting = connect(await targetFrom(invocation), options);
  const settled = connecting.catch(() => undefined);
  let taken = false;
  // The process is spawned within a few ticks, before the caller blocks on loading.
  await setImmediate();
  return {
    take(signal) {
      taken = true;
      if (signal.aborted) stop.abort();
      signal.addEventListener('abort', () => stop.abort(), { once: true });
      return connecting;
    },
    async drop() {
      if (taken) return;
      stop.abort();
      await (await settled)?.close();
    },
  };
}
