import { join } from 'node:path';
import { Executor } from '../agents/executor.js';
import { Planner } from '../agents/planner.js';
import { planWithDraft, savePlanned } from '../agents/saved-plan.js';
import { toolsThat } from '../contract/types.js';
import { messageOf, throwIfInterrupted, UatError } from '../core/errors.js';
import { compact, isObject } from '../core/json.js';
import { checkWholeNumber, usageError } from '../core/options.js';
import { Redactor } from '../core/secrets/redaction.js';
import { shorten } from '../core/text.js';
import { withDeadline } from '../core/time.js';
import type { ToolServer } from '../mcp/types.js';
import { connect } from '../openapi/connect.js';
import { firstToAsk } from '../plan/given.js';
import { loadPlan } from '../plan/load.js';
import type { Plan, Warning } from '../plan/types.js';
import { readJournal } from '../results/files/journal.js';
import { checkKnownFailures } from '../results/files/known-failures.js';
import { bare, ownerOf } from '../results/parts.js';
import type { KnownFailure, RunResults } from '../results/types.js';
import { judgeRun } from '../results/verdict.js';
import { claimFolder, diedWhilePlanning, type RunFolder } from '../run/folder/folder.js';
import { checkOutputs, OUTPUTS, PLANNED, removeOutputs, writeResults } from '../run/folder/outputs.js';
import { scopeOf } from './names.js';
import { notRun, withoutPassedReplies } from './outcome.js';
import type { FleetEvent, FleetOptions, FleetServer, FleetSettings } from './types.js';

/** The testing of one server, in this process or for a queue. */
export interface Job {
  name: string;
  /** It throws for an entry that cannot be used. */
  server: () => FleetServer | Promise<FleetServer>;
  directory?: string;
  /** When its fleet began. An older journal is of an earlier fleet in the same folder, and is not resumed. */
  since?: string;
  /** A journal in the folder is of an earlier attempt at this same job, whose cleanup comes first. */
  isRetry?: boolean;
}

const DEFAULT_DEADLINE_MS = 1_800_000;

/** What a job holds while it runs. */
interface Held {
  secrets: string[];
  folder?: RunFolder;
  server?: ToolServer;
  /** The folder's results are of a run that has yet to be resumed, and stay if that fails. */
  keepsResults?: boolean;
}

/** Tests one server. Whatever goes wrong is in the results, and the server's process has ended when they come. */
export async function runJob(job: Job, options: FleetOptions): Promise<RunResults> {
  const { name } = job;
  const tell = (event: FleetEvent) => {
    Promise.resolve()
      .then(() => options.onEvent?.(name, event))
      .catch(() => undefined);
  };
  const held: Held = { secrets: [] };
  const started_at = new Date().toISOString();
  tell({ type: 'fleet:start', at: started_at });
  let isLate = () => false;
  const inTime = async () => {
    const reading = Promise.resolve().then(job.server);
    // An entry that cannot be used fails its job further on.
    const entry = await reading.catch(() => undefined);
    const afterMs = entry?.deadlineMs ?? options.deadlineMs ?? DEFAULT_DEADLINE_MS;
    checkWholeNumber('deadlineMs', afterMs, 1);
    return withDeadline({ signal: options.signal, afterMs }, (signal) => {
      isLate = () => signal.aborted && !options.signal?.aborted;
      return test({ ...job, server: () => reading }, { ...options, signal }, held, tell);
    });
  };
  const results = await inTime().catch((thrown: unknown) => {
    if (options.signal?.aborted || isLate()) {
      const warnings = (thrown instanceof UatError ? thrown.left : []).map((message) => ({
        code: 'left_by_planner',
        message,
      }));
      return { ...notRun(name, { started_at, interrupted: true }), warnings };
    }
    // The advice for a server that will not start is about flags that a fleet does not take.
    const advice = thrown instanceof UatError && thrown.code !== 'SERVER_UNAVAILABLE' ? ` ${thrown.suggestion}` : '';
    const redactor = new Redactor([...held.secrets, ...(held.server?.secrets ?? [])]);
    return notRun(name, { started_at, error: shorten(redactor.text(messageOf(thrown) + advice), 4000) });
  });
  if (isLate() && results.metadata.interrupted) {
    delete results.metadata.interrupted;
    results.metadata.error = 'It was not done by its deadline. Raise --deadline, or test less.';
  }
  results.metadata.fleet_name = name;
  await finish(results, held);
  const { verdict, reasons } = judgeRun(results);
  tell({
    type: 'fleet:end',
    at: new Date().toISOString(),
    verdict,
    reasons,
    summary: structuredClone(results.summary),
  });
  return withoutPassedReplies(results);
}

async function test(job: Job, options: FleetOptions, held: Held, tell: (event: FleetEvent) => void) {
  const { name, directory } = job;
  const { signal } = options;
  const journal = directory && (options.resume || job.isRetry) ? await readJournal(directory) : undefined;
  const resume = Boolean(options.resume && journal && journal.start.metadata.started_at >= (job.since ?? ''));
  const wasPlanning = directory && (options.resume || job.isRetry) && (await diedWhilePlanning(directory));
  const owesCleanup =
    wasPlanning || (job.isRetry && journal !== undefined && journal.events.at(-1)?.type !== 'run:end');
  if (directory) {
    await checkJobFolder(job, { ...options, resume });
    held.folder = await claimFolder(directory, Boolean(resume || owesCleanup));
    held.keepsResults = resume;
    if (!resume) await removeOutputs(directory, [OUTPUTS.results]);
  }
  throwIfInterrupted(signal, 'The fleet');
  const entry = await job.server();
  if (!isObject(entry)) throw usageError(`The server "${name}" is not an object.`, 'Give { command } or { url }.');
  checkSpelling(entry);
  const settings = settingsOf(entry, options);
  held.secrets = Object.values(settings.secrets ?? {});
  const written = await planFrom(settings.plan, resume ? undefined : settings);
  // The calls that make what tests are given differ from server to server.
  const given = written && firstToAsk(written) ? undefined : written;
  const server = await connect(entry, { signal, timeoutMs: settings.startTimeoutMs, secrets: held.secrets });
  held.server = server;

  const earlier = async () => given ?? (await loadPlan(join(directory ?? '', OUTPUTS.plan.file)));
  const warnings: Warning[] = [];
  if (owesCleanup && held.folder) {
    warnings.push(...(await cleanUpAfter(earlier, server, held.folder, settings)));
    await claimAfresh(held);
  }
  const planAnew = async () => {
    const planner = new Planner(settings).on('event', tell);
    const explore = settings.explore !== false && !settings.dryRun;
    const how = { ...settings, explore, signal, directory, folder: held.folder };
    const planned = written
      ? { plan: await planner.prepare(written, server, how) }
      : await planWithDraft(planner, server, how);
    return directory ? savePlanned(directory, planned) : planned.plan;
  };
  const plan = await (resume || given ? earlier() : planAnew());
  const executor = new Executor(settings);
  if (options.onEvent) executor.on('event', tell);
  const scope = scopeOf(name, settings.scope);
  const knownFailures =
    options.knownFailures && checkKnownFailures(options.knownFailures).map((each) => asOwn(each, name));
  const beforeFiling = async ({ gates: _, ...sofar }: RunResults) => {
    const named = { ...sofar, metadata: { ...sofar.metadata, fleet_name: name } };
    if (directory) await writeResults(directory, named);
  };
  const how = { ...settings, scope, signal, directory, knownFailures, beforeFiling };
  const run = (resume: boolean) => executor.run(plan, server, { ...how, resume, folder: held.folder });
  const results = await run(resume).catch(async (thrown: unknown) => {
    if (!(thrown instanceof UatError && thrown.code === 'CANNOT_RESUME')) throw thrown;
    warnings.push({ code: 'earlier_attempt', message: `This server was tested from the start. ${thrown.message}` });
    await claimAfresh(held);
    return run(false);
  });
  held.keepsResults = false;
  // Which server an entry is about can be told only among all the results.
  delete results.gates;
  results.warnings?.push(...warnings);
  return results;
}

/** An entry without this server's name in front, as its own run knows its tests. */
function asOwn(entry: KnownFailure, server: string): KnownFailure {
  const own = (name?: string) => (name !== undefined && ownerOf(name) === server ? bare(name) : name);
  return compact({ ...entry, finding: own(entry.finding), test: own(entry.test), tool: own(entry.tool) });
}

/** Refuses a folder in which the job would replace somebody's own file. */
export async function checkJobFolder({ directory, server }: Job, { plan, resume }: FleetOptions): Promise<void> {
  if (!directory) return;
  // An entry that cannot be used fails its own job, which then writes no plan.
  const plans = await Promise.resolve()
    .then(async () => !resume && !((await server()).plan ?? plan))
    .catch(() => false);
  await checkOutputs(directory, [...(plans ? [...PLANNED, OUTPUTS.contract] : []), OUTPUTS.results]);
}

async function claimAfresh(held: Held): Promise<void> {
  await held.folder?.release();
  held.folder &&= await claimFolder(held.folder.path);
}

/** The settings file's spelling would otherwise be ignored, and `allow_writes` with it. */
export function checkSpelling(settings: object): void {
  const key = Object.keys(settings).find((name) => /^[a-z]+(_[a-z]+)+$/.test(name));
  if (key === undefined) return;
  const suggestion = `Options in code are written like ${key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())}.`;
  throw usageError(`${key} is not an option.`, suggestion);
}

/** Variables, secrets and values add to the fleet's, as do the tools to leave alone. */
function settingsOf(entry: FleetSettings, shared: FleetSettings): FleetSettings {
  return {
    ...shared,
    ...compact(entry),
    variables: { ...shared.variables, ...entry.variables },
    secrets: { ...shared.secrets, ...entry.secrets },
    values: { ...shared.values, ...entry.values },
    exclude: [
      shared.exclude ?? [],
      entry.exclude ?? [],
      entry.contract ? toolsThat('never', shared.contract) : [],
    ].flat(),
  };
}

async function planFrom(plan: FleetSettings['plan'], supplied: FleetSettings | undefined): Promise<Plan | undefined> {
  const variables = supplied && Object.keys({ ...supplied.variables, ...supplied.secrets });
  return typeof plan === 'string' ? loadPlan(plan, { variables }) : plan;
}

/** Runs the cleanup of an attempt that was killed. If that cannot be done, the new attempt still goes ahead. */
async function cleanUpAfter(
  plan: () => Promise<Plan>,
  server: ToolServer,
  folder: RunFolder,
  settings: FleetSettings,
): Promise<Warning[]> {
  const warning = (how: string) => [{ code: 'earlier_attempt', message: `An earlier attempt was killed. ${how}` }];
  try {
    const { variables, secrets, timeoutMs, cleanupTimeoutMs, maxRestarts, disposable, exclude, contract } = settings;
    const how = { variables, secrets, timeoutMs, cleanupTimeoutMs, maxRestarts, disposable, exclude, contract };
    const options = { ...how, directory: folder.path, folder };
    const left_behind = folder.journal
      ? ((await new Executor().cleanUp(await plan(), server, options)).left_behind ?? [])
      : await new Planner().cleanUp(server, options);
    const left = shorten(JSON.stringify(left_behind), 1000);
    return warning(left_behind.length > 0 ? `After its cleanup it still leaves ${left}` : 'Its cleanup has been run.');
  } catch (thrown) {
    return warning(`Its cleanup could not be run: ${messageOf(thrown)}`);
  }
}

async function finish(results: RunResults, { server, folder, keepsResults }: Held): Promise<void> {
  const warn = (code: string) => (thrown: unknown) => results.warnings?.push({ code, message: messageOf(thrown) });
  await server?.close().catch(warn('no_exit'));
  // How the server ends is known only after the run.
  results.warnings?.push(...(server?.notices() ?? []).filter(({ code }) => code === 'no_exit'));
  if (folder && !keepsResults) await writeResults(folder.path, results).catch(warn('results_unsaved'));
  await folder?.release();
}
