import { setImmediate } from 'node:timers/promises';
import { connect } from '../openapi/connect.js';
import type { HeadStart, Invocation } from './invocation.js';
import { secretsFrom, startTimeoutFrom, targetFrom } from './settings.js';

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
