import { randomUUID } from 'node:crypto';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type CleanUpOptions, Executor, type RunOptions } from '../agents/executor.js';
import { type Report, Reporter, type ReportOptions } from '../agents/reporter.js';
import type { Model } from '../claude/model.js';
import { vouchedFor } from '../core/checkers.js';
import { OWN_FOLDER } from '../core/files.js';
import { connect } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import { rendererOf } from '../report/renderers.js';
import { withGates } from '../results/gates.js';
import { requireJournal } from '../results/journal.js';
import { loadResults } from '../results/load.js';
import { formatResults } from '../results/save.js';
import type { Gates, RunResults } from '../results/types.js';
import { claimFolder, type RunFolder } from '../run/folder.js';
import { OUTPUTS, removeOutputs, VERDICTS, writeOutput } from '../run/outputs.js';
import type { Flags } from './flags.js';
import { interruptibly } from './interrupts.js';
import { usageError } from './io.js';
import { modelFrom } from './model.js';
import { checkOut } from './out.js';
import { printReport } from './printing.js';
import type { Invocation } from './program.js';
import { Progress } from './progress.js';
import { gatesOf, reportOptionsFrom } from './reporting.js';
import { secretsFrom, startTimeoutFrom, targetFrom, variablesFrom } from './settings.js';
import { issueOptionsFrom } from './tracker.js';

/** What `test` and `run` have at hand when they come to their plan. */
export interface Stage {
  server: ToolServer;
  directory: string;
  progress: Progress;
  signal: AbortSignal;
  /** Those that a resumed run was saved with. */
  gates?: Gates;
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
  const reporting = { model: modelFrom(flags), options: await reportOptionsFrom(invocation), template: flags.template };
  return onStage(invocation, async (stage, options) => {
    for (const type of stage.progress.runEvents) executor.on(type, stage.progress.onRunEvent);
    const results = await executor.run(await getPlan(stage), stage.server, { ...subset, ...options });
    const report = await conclude(results, { ...stage, ...reporting }, (report) => printReport(report, flags, io));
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
  await checkOut(invocation);
  const earlier = resume && out ? await loadResults(join(out, OUTPUTS.results.file)).catch(() => undefined) : undefined;
  const progress = new Progress(io);
  const directory =
    out ??
    join(OWN_FOLDER, `${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}-${randomUUID().slice(0, 4)}`);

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
      return await work({ server, directory, progress, signal, gates: earlier?.gates }, options);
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
  run: RunResults,
  { server, directory, progress, signal, gates, model, options, template }: Stage & Reporting,
  print: (report: Report) => Promise<void> | void,
): Promise<Report> {
  progress.clear();
  // The renderers load while the server ends. How it ends is known only after the run.
  await Promise.all([server.close(), ...(['table', 'markdown', 'html'] as const).map(rendererOf)]);
  const results = withGates(run, { ...gates, ...gatesOf(options) });
  results.warnings?.push(...server.notices().filter(({ code }) => code === 'no_exit'));
  vouchedFor.add(results);
  let report = await new Reporter().report(results, options);
  try {
    await writeOutput(directory, OUTPUTS.results, formatResults(results));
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
      await writeOutput(directory, OUTPUTS[format], await report.render(format, { directory, template }));
    }
  } finally {
    await print(report);
  }
  progress.line(`Report: ${join(directory, OUTPUTS.html.file)}`);
  return report;
}

/** Locks the folder before any call. An earlier run's verdict must not stand in it if this run never reaches one. */
async function take(directory: string, resume: boolean | undefined, progress: Progress): Promise<RunFolder> {
  const folder = await claimFolder(directory, resume);
  for (const { message } of folder.warnings) progress.line(message);
  try {
    if (!resume) await removeOutputs(directory, VERDICTS);
  } catch (thrown) {
    await folder.release();
    throw thrown;
  }
  return folder;
}
