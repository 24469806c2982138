import { count } from '../../core/text.js';
import { connect } from '../../openapi/connect.js';
import { serve } from '../../serve/server.js';
import type { Invocation } from '../invocation.js';
import { namesIn } from '../options/permissions.js';
import { reportOptionsFrom } from '../output/reporting.js';
import { serveOnStdio } from '../serving.js';
import { planOptionsFrom, startTimeoutFrom, targetFrom } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const { flags, io } = invocation;
  const target = await targetFrom(invocation);
  const { contract: found, ...options } = await planOptionsFrom(invocation);
  // A contract that was not named may be the client's work.
  const named = flags.contract ? found : undefined;
  const reads = Object.fromEntries(namesIn(flags.acceptReads).map((tool) => [tool, 'reads' as const]));
  const forbidden = Object.entries(found?.tools ?? {}).flatMap(([tool, rule]) => (rule === 'never' ? tool : []));
  const contract = flags.acceptReads ? { ...named, tools: { ...reads, ...named?.tools } } : named;
  const how = { timeoutMs: startTimeoutFrom(flags), secrets: Object.values(options.secrets ?? {}) };
  const settings = {
    root: flags.root ?? '.',
    start: (signal: AbortSignal) => connect(target, { ...how, signal }),
    plan: { ...options, contract, exclude: [...(options.exclude ?? []), ...forbidden] },
    contractFile: flags.contract,
    gates: await reportOptionsFrom(invocation),
  };
  return serveOnStdio(io, async (transport) => {
    const server = await serve(settings, transport);
    return async () => {
      const left = await server.close();
      if (left.length > 0) io.stderr.write(`${count(left.length, 'record')} could not be deleted.\n`);
    };
  });
}
