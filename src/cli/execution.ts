import { randomUUID } from 'node:crypto';
import { mkdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Executor, type RunOptions } from '../agents/executor.js';
import { Reporter } from '../agents/reporter.js';
import { claude } from '../claude/claude.js';
import { unwritable, writeAtomically } from '../core/files.js';
import { LocalTracker } from '../issues/local.js';
import { connect } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import { saveResults } from '../results/save.js';
import type { RunResults } from '../results/types.js';
import type { Flags } from './flags.js';
import { interruptibly } from './interrupts.js';
import { screenOf, usageError } from './io.js';
import type { Invocation } from './program.js';
import { Progress } from './progress.js';
import { secretsFrom, startTimeoutFrom, targetFrom, variablesFrom } from './settings.js';

const OUTPUTS = { results: 'results.json', markdown: 'report.md', html: 'report.html' };

/** What `test` and `run` have at hand when they come to their plan. */
export interface Stage {
  server: ToolServer;
  directory: string;
  progress: Progress;
  signal: AbortSignal;
}

/** What `test` and `run` share: connect, get the plan, run it, write the files and print the report. */
export async function execute(
  invocation: Invocation,
  getPlan: (stage: Stage) => Promise<Plan>,
  subset: RunOptions = {},
): Promise<number> {
  const { flags, io } = invocation;
  const target = await targetFrom(invocation);
  const secrets = secretsFrom(invocation);
  const options = {
    ...subset,
    variables: variablesFrom(flags),
    secrets,
    timeoutMs: flags.timeout,
    dryRun: flags.dryRun,
  };
  const progress = new Progress(io);
  const executor = executorFrom(flags).on('event', progress.onRunEvent);
  const directory =
    flags.out ??
    join('.uat', `${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}-${randomUUID().slice(0, 4)}`);
  if (flags.out) await clearOutputs(directory);

  return interruptibly(io, async (signal) => {
    const timeoutMs = startTimeoutFrom(flags);
    const server = await connect(target, { signal, timeoutMs, secrets: Object.values(secrets) });
    let results: RunResults;
    try {
      await clearOutputs(directory);
      results = await executor.run(await getPlan({ server, directory, progress, signal }), server, {
        ...options,
        signal,
      });
    } catch (thrown) {
      // `rmdir` removes the run's folder only if nothing was written to it.
      if (!flags.out) await rmdir(directory).catch(() => undefined);
      throw thrown;
    } finally {
      progress.clear();
      await server.close();
    }
    // How the server ends is known only after the run.
    results.warnings?.push(...server.notices().filter(({ code }) => code === 'no_exit'));

    const report = await new Reporter().report(results);
    try {
      await saveResults(results, join(directory, OUTPUTS.results));
      for (const format of ['markdown', 'html'] as const) {
        await writeAtomically(join(directory, OUTPUTS[format]), await report.render(format, { directory }));
      }
    } finally {
      io.stdout.write(await report.render(flags.format ?? 'table', screenOf(io.stdout, io.env)));
    }
    progress.line(`Report: ${join(directory, OUTPUTS.html)}`);
    return report.exitCode;
  });
}

function executorFrom({ claude: wanted, model, driver, issues, tracker, out }: Flags): Executor {
  if (issues === false && tracker)
    throw usageError('--tracker and --no-issues contradict each other.', 'Use one of them.');
  return new Executor({
    model: wanted || model || driver === 'claude' ? claude({ model }) : undefined,
    driver,
    tracker: issues === false ? undefined : new LocalTracker({ directory: join(out ?? '.uat', 'issues') }),
  });
}

/** Makes the folder before any call. An earlier run's verdict must not stand in it if this run never reaches one. */
async function clearOutputs(directory: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true });
    for (const name of Object.values(OUTPUTS)) await rm(join(directory, name), { force: true });
  } catch (cause) {
    throw unwritable(directory, cause);
  }
}
