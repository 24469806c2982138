import { randomUUID } from 'node:crypto';
import { rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type CleanUpOptions, Executor, type RunOptions } from '../agents/executor.js';
import { type Report, Reporter, type ReportOptions } from '../agents/reporter.js';
import type { Model } from '../claude/model.js';
import { vouchedFor } from '../core/checkers.js';
import { unwritable, writeAtomically } from '../core/files.js';
import { connect } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import { rendererOf } from '../report/renderers.js';
import { requireJournal } from '../results/journal.js';
import { saveResults } from '../results/save.js';
import type { RunResults } from '../results/types.js';
import { claimFolder, type RunFolder } from '../run/folder.js';
import type { Flags } from './flags.js';
import { interruptibly } from './interrupts.js';
import { screenOf, usageError } from './io.js';
import { modelFrom } from './model.js';
import type { Invocation } from './program.js';
import { Progress } from './progress.js';
import { reportOptionsFrom } from './reporting.js';
import { secretsFrom, startTimeoutFrom, targetFrom, variablesFrom } from './settings.js';
import { issueOptionsFrom } from './tracker.js';

const OUTPUTS = { results: 'results.json', markdown: 'report.md', html: 'report.html' };

/** What `test` and `run` have at hand when they come to their plan. */
export interface Stage {
  server: ToolServer;
  directory: string;
  progress: Progress;
  signal: AbortSignal;
}

interface Reporting {
  model?: Model;
  options?: ReportOptions;
  template?: Flags['template'];
}

/** What `test` and `run` share: take the folder, connect, get the plan, run it, write the files and print the report. */
export async function execute(
  invocation: Invocation,
  getPlan: (stage: Stage) => Promise<Plan>,
  subset: RunOptions = {},
): Promise<number> {
  const { flags, io } = invocation;
  const executor = new Executor({ model: modelFrom(flags), driver: flags.driver, ...issueOptionsFrom(invocation) });
  const { format = 'table', template } = flags;
  const reporting = { model: modelFrom(flags), options: await reportOptionsFrom(invocation), template };
  return onStage(invocation, async (stage, options) => {
    for (const type of stage.progress.runEvents) executor.on(type, stage.progress.onRunEvent);
    const results = await executor.run(await getPlan(stage), stage.server, { ...subset, ...options });
    const report = await conclude(results, { ...stage, ...reporting }, async (report) => {
      io.stdout.write(await report.render(format, { ...screenOf(io.stdout, io.env), template }));
    });
    return report.exitCode;
  });
}

/** Holds the run's folder and its server for as long as `work` takes. */
export async function onStage(
  invocation: Invocation,
  work: (stage: Stage, options: CleanUpOptions & RunOptions) => Promise<number>,
): Promise<number> {
  const { flags, io } = invocation;
  const { out, resume, dryRun, scope, timeout: timeoutMs } = flags;
  if (resume && !out) throw usageError('--resume needs the folder of the run.', 'Add --out <dir>.');
  const target = await targetFrom(invocation);
  const variables = variablesFrom(flags);
  const journalled = resume && out ? (await requireJournal(out)).header.secrets : [];
  const secrets = secretsFrom({ ...invocation, flags: { secret: [...journalled, ...(flags.secret ?? [])] } });
  const progress = new Progress(io);
  const directory =
    out ?? join('.uat', `${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}-${randomUUID().slice(0, 4)}`);

  return interruptibly(io, async (signal) => {
    let folder: RunFolder | undefined;
    let server: ToolServer | undefined;
    try {
      // A folder of our own is made only once the server is up.
      if (out) folder = await take(directory, resume, progress);
      const how = { signal, timeoutMs: startTimeoutFrom(flags), secrets: Object.values(secrets) };
      server = await (invocation.headStart?.take(signal) ?? connect(target, how));
      folder ??= await take(directory, resume, progress);
      const options = { variables, secrets, timeoutMs, dryRun, resume, scope, signal, directory, folder };
      return await work({ server, directory, progress, signal }, options);
    } finally {
      progress.clear();
      await server?.close();
      await folder?.release();
      // `rmdir` removes the run's folder only if nothing was written to it.
      if (!out) await rmdir(directory).catch(() => undefined);
    }
  });
}

/** Ends the server and writes the run's files. `print` is called even if they cannot be written. */
export async function conclude(
  results: RunResults,
  { server, directory, progress, signal, model, options, template }: Stage & Reporting,
  print: (report: Report) => Promise<void> | void,
): Promise<Report> {
  progress.clear();
  // The renderers load while the server ends. How it ends is known only after the run.
  await Promise.all([server.close(), ...(['table', 'markdown', 'html'] as const).map(rendererOf)]);
  results.warnings?.push(...server.notices().filter(({ code }) => code === 'no_exit'));
  vouchedFor.add(results);
  let report = await new Reporter().report(results, options);
  try {
    await saveResults(results, join(directory, OUTPUTS.results));
    const { interrupted, dry_run } = results.metadata;
    if (model && report.failures.length > 0 && !interrupted && !dry_run) {
      progress.line('Asking Claude about the failures.');
      report = await new Reporter({ model }).report(results, { ...options, signal }).catch((thrown) => {
        // The run is complete, so Ctrl-C gives up only the commentary.
        if (signal.aborted) return report;
        throw thrown;
      });
    }
    for (const format of ['markdown', 'html'] as const) {
      await writeAtomically(join(directory, OUTPUTS[format]), await report.render(format, { directory, template }));
    }
  } finally {
    await print(report);
  }
  progress.line(`Report: ${join(directory, OUTPUTS.html)}`);
  return report;
}

/** Locks the folder before any call. An earlier run's verdict must not stand in it if this run never reaches one. */
async function take(directory: string, resume: boolean | undefined, progress: Progress): Promise<RunFolder> {
  const folder = await claimFolder(directory, resume);
  for (const { message } of folder.warnings) progress.line(message);
  try {
    for (const name of resume ? [] : Object.values(OUTPUTS)) await rm(join(directory, name), { force: true });
  } catch (cause) {
    await folder.release();
    throw unwritable(directory, cause);
  }
  return folder;
}
