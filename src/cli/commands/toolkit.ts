import { createToolkit } from '../../toolkit/server.js';
import type { Invocation } from '../invocation.js';
import { modelFrom } from '../options/model.js';
import { serveOnStdio } from '../serving.js';

/** A recording is a file that anyone may have written, so it can ask only for variables that are meant for it. */
const VARIABLE_PREFIX = 'UAT_VAR_';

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
  return serveOnStdio(io, async (transport) => {
    await toolkit.connect(transport);
    return () => toolkit.close();
  });
}
