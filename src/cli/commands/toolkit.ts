import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createToolkit } from '../../toolkit/server.js';
import { interruptibly } from '../interrupts.js';
import type { Invocation } from '../invocation.js';
import { modelFrom } from '../options/model.js';

/** A recording is a file that anyone may have written, so it can ask only for variables that are meant for it. */
const VARIABLE_PREFIX = 'UAT_VAR_';

/** Serves until the client closes stdin, or a signal comes. */
export async function run({ flags, io }: Invocation): Promise<number> {
  const variables = Object.entries(io.env).flatMap(([name, value]) =>
    name.startsWith(VARIABLE_PREFIX) && value ? [[name.slice(VARIABLE_PREFIX.length), value]] : [],
  );
  const toolkit = createToolkit({
    root: flags.root,
    model: modelFrom(flags),
    browserPath: flags.browserPath ?? (io.env.UAT_BROWSER_PATH || undefined),
    idleMs: flags.idleTimeout,
    variables: Object.fromEntries(variables),
  });
  return interruptibly(io, async (signal) => {
    const ended = once(io.stdin, 'end', { signal }).catch(() => undefined);
    await toolkit.connect(new StdioServerTransport(io.stdin, io.stdout.stream));
    await ended;
    await toolkit.close();
    return signal.aborted ? 130 : 0;
  });
}
