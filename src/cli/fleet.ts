import { join } from 'node:path';
import { Reporter } from '../agents/reporter.js';
import { SAVED_REPORTS, saveReports, withCommentary } from '../agents/saved-report.js';
import { ACCEPT_READS } from '../contract/types.js';
import { OWN_FOLDER } from '../core/files.js';
import { usageError } from '../core/options.js';
import { count, oneLine } from '../core/text.js';
import type { FleetEvent, FleetOptions } from '../fleet/fleet.js';
import { readConfig } from '../mcp/config/config.js';
import type { Plan } from '../plan/types.js';
import { testLine } from '../report/formats/table.js';
import { painter } from '../report/formats/terminal.js';
import { MARKS, VERDICT_STATUS } from '../report/wording.js';
import { debts } from '../run/folder/folder.js';
import { OUTPUTS } from '../run/folder/outputs.js';
import { interruptibly } from './interrupts.js';
import type { Invocation } from './invocation.js';
import { type Io, screenOf } from './io.js';
import { withAccess } from './options/access.js';
import { modelFrom } from './options/model.js';
import { namesIn } from './options/permissions.js';
import { issueOptionsFrom } from './options/tracker.js';
import { printReport } from './output/printing.js';
import { findingLine } from './output/progress.js';
import { gatesOf, reportOptionsFrom } from './output/reporting.js';
import { plansFrom } from './plans.js';
import { planOptionsFrom, startTimeoutFrom } from './settings.js';
import { folderFrom } from './stage.js';

/** Whether the flags name several servers: with `--server`, or with a `--config` that has several and no `--server`. */
export async function isFleet({ flags, io }: Invocation): Promise<boolean> {
  if (!flags.config) return false;
  const chosen = new Set([flags.server ?? []].flat());
  return (chosen.size || (await readConfig(flags.config, io.env)).names.length) > 1;
}

/** What `test`, and `run` with its plan, do for several servers. */
export async function runOnFleet(invocation: Invocation, plan?: Plan): Promise<number> {
  const { flags, io } = invocation;
  const jobs = await jobsFrom(invocation);
  const options = await fleetOptionsFrom(invocation);
  const judging = await reportOptionsFrom(invocation);
  const { directory, model } = options;
  const { runJobs } = await import('../fleet/fleet.js');
  return interruptibly(io, async (signal) => {
    for (const { message } of flags.out ? [] : await debts(OWN_FOLDER)) io.stderr.write(`${message}\n`);
    io.stderr.write(`Testing ${count(jobs.length, 'server')}\n`);
    const onEvent = progress(io, jobs.length, flags.verbose);
    const reports = SAVED_REPORTS.map((kind) => OUTPUTS[kind]);
    const results = await runJobs(jobs, { ...options, plan, signal, onEvent }, { gates: gatesOf(judging), reports });
    let report = await new Reporter().report(results, judging);
    try {
      if (model && report.findings.length > 0 && !signal.aborted)
        report = await withCommentary(report, results, model, { ...judging, signal });
      await saveReports(directory, report, flags.template);
    } finally {
      io.stderr.write('\n');
      await printReport(report, flags, io);
    }
    io.stderr.write(`Report: ${join(directory, OUTPUTS.html.file)}\n`);
    return report.exitCode;
  });
}

async function jobsFrom(invocation: Invocation) {
  const { flags, server, io } = invocation;
  if (server.length > 0 || flags.url)
    throw usageError('More than one way to reach a server was given.', 'Use --config alone, or leave it out.');
  // A token that is meant for one server must not go to all the others.
  const own = flags.env ? '--env' : flags.header && '--header';
  if (own) throw usageError(`${own} is for one server.`, "Put it in that server's entry, or choose one with --server.");
  const single = flags.acceptReads ? ACCEPT_READS : flags.clientId && '--client-id';
  if (single) throw usageError(`${single} is for one server.`, 'Choose it with --server.');
  const config = await readConfig(flags.config ?? '', io.env);
  const chosen = [...new Set([flags.server ?? []].flat())];
  for (const unknown of chosen.filter((name) => !config.names.includes(name))) await config.target(unknown);
  const names = chosen.length > 0 ? chosen : config.enabled;
  if (names.length === 0) throw usageError(`Every server in ${flags.config} is disabled.`, 'Name some with --server.');
  return names.map((name) => ({ name, server: async () => withAccess(await config.target(name), invocation) }));
}

async function fleetOptionsFrom(invocation: Invocation): Promise<FleetOptions & { directory: string }> {
  const { flags } = invocation;
  const { resume, resumeFrom, dryRun, scope, driver, concurrency } = flags;
  return {
    directory: folderFrom(flags),
    ...(await planOptionsFrom(invocation)),
    tests: invocation.plans && invocation.files.length > 0 ? await plansFrom(invocation) : undefined,
    ...(await issueOptionsFrom(invocation)),
    ...{ resume, resumeFrom, dryRun, scope, driver, concurrency },
    only: flags.only && namesIn(flags.only),
    replay: flags.replay,
    model: modelFrom(flags),
    deadlineMs: flags.deadline,
    startTimeoutMs: startTimeoutFrom(flags),
  };
}

/** A line for each server as it ends: `[2/5] ✗ notes  2 tests failed`. A log also gets one for each finding. */
function progress({ stderr, env }: Io, total: number, verbose = false): (server: string, event: FleetEvent) => void {
  const { color, live, width = 100 } = screenOf(stderr, env);
  const paint = painter(color);
  const warned = new Set<string>();
  let done = 0;
  return (server, event) => {
    // The user may want to stop and mend the token, and need hear that only once.
    if (event.type === 'warning' && event.warning.code.startsWith('tracker_') && !warned.has(event.warning.code)) {
      warned.add(event.warning.code);
      stderr.write(`${oneLine(event.warning.message, 2000)}\n`);
    }
    const say = (line: string) => stderr.write(`${oneLine(server, 60)}: ${line}\n`);
    if (event.type === 'test:end' && verbose) say(testLine(event.result, { paint, width }));
    if (event.type === 'finding:made' && !live) say(findingLine(event.finding, { paint, width }));
    if (event.type !== 'fleet:end') return;
    const { verdict, reasons, summary } = event;
    const status = VERDICT_STATUS[verdict];
    const why = oneLine(reasons[0] ?? `${count(summary.pass, 'test')} passed`, 160);
    stderr.write(`[${++done}/${total}] ${paint(status, `${MARKS[status]} ${oneLine(server, 60)}`)}  ${why}\n`);
  };
}
