import { join } from 'node:path';
import { Executor, type RunOptions } from '../agents/executor.js';
import { type Report, Reporter, type ReportOptions } from '../agents/reporter.js';
import { SAVED_REPORTS, saveReports, withCommentary } from '../agents/saved-report.js';
import type { Model } from '../claude/model.js';
import { vouchedFor } from '../core/checkers.js';
import { Redactor } from '../core/secrets/redaction.js';
import type { Plan } from '../plan/types.js';
import { rendererOf } from '../report/renderers.js';
import type { RunEvent } from '../results/events.js';
import { withGates } from '../results/gates.js';
import type { RunResults } from '../results/types.js';
import { OUTPUTS, writeResults } from '../run/folder/outputs.js';
import type { Invocation } from './invocation.js';
import { modelFrom } from './options/model.js';
import type { Flags } from './options/options.js';
import { guardingFrom } from './options/permissions.js';
import { issueOptionsFrom } from './options/tracker.js';
import { printReport } from './output/printing.js';
import type { Progress } from './output/progress.js';
import { gatesOf, reportOptionsFrom } from './output/reporting.js';
import type { Stage } from './stage.js';
import { onStage } from './stage.js';

interface Reporting {
  model?: Model;
  options?: ReportOptions;
  template?: Flags['template'];
}

/** What `test` and `run` share: take the folder, connect, get the plan, run it, write the files and print the report. */
export async function execute(
  invocation: Invocation,
  getPlan: (stage: Stage) => Promise<Plan>,
  { subset, afterwards }: { subset?: RunOptions; afterwards?: (plan: Plan, stage: Stage) => void } = {},
): Promise<number> {
  const { flags, io } = invocation;
  let progress: Progress | undefined;
  const watch = (event: RunEvent) => progress?.onRunEvent(event);
  const executor = new Executor({
    model: modelFrom(flags),
    driver: flags.driver,
    watch,
    ...(await issueOptionsFrom(invocation)),
  });
  const reporting = { model: modelFrom(flags), options: await reportOptionsFrom(invocation), template: flags.template };
  // They load while the server starts.
  await Promise.all((['table', ...SAVED_REPORTS] as const).map(rendererOf));
  return onStage(invocation, async (stage, options) => {
    progress = stage.progress;
    const { text: hide } = new Redactor(stage.server.secrets);
    for (const requirement of reporting.options.requirements ?? []) requirement.text = hide(requirement.text);
    const plan = await getPlan(stage);
    const gates = { ...stage.gates, ...gatesOf(reporting.options) };
    // Planning may have added to the contract.
    const results = await executor.run(plan, stage.server, {
      ...subset,
      ...options,
      ...(await guardingFrom(invocation)),
      knownFailures: gates.known_failures,
      beforeFiling: (sofar) => writeResults(stage.directory, withGates(sofar, gates)),
    });
    const report = await conclude(results, { ...stage, ...reporting }, (report) => printReport(report, flags, io));
    afterwards?.(plan, stage);
    return report.exitCode;
  });
}

/** Ends the server and writes the run's files. `print` is called even if they cannot be written. */
export async function conclude(
  run: RunResults,
  { server, directory, progress, signal, gates, model, options, template }: Stage & Reporting,
  print: (report: Report) => Promise<void> | void,
): Promise<Report> {
  progress.clear();
  const closing = server.close();
  const results = withGates(run, { ...gates, ...gatesOf(options) });
  vouchedFor.add(results);
  let report = await new Reporter().report(results, options);
  const save = async () => {
    await writeResults(directory, results);
    await saveReports(directory, report, template);
  };
  try {
    // The files are written while the server ends, and again if there is then more to say.
    await save().finally(() => closing);
    const [first, late] = [report, server.notices().filter(({ code }) => code === 'no_exit')];
    results.warnings?.push(...late);
    if (late.length > 0) report = await new Reporter().report(results, options);
    const { interrupted, dry_run } = results.metadata;
    if (model && !results.commentary && report.failures.length > 0 && !interrupted && !dry_run) {
      progress.line('Asking Claude about the failures.');
      report = await withCommentary(report, results, model, { ...options, signal });
    }
    if (report !== first) await save();
  } finally {
    await print(report);
  }
  progress.line(`Report: ${join(directory, OUTPUTS.html.file)}`);
  return report;
}
