import { resolve } from 'node:path';
import { vouchedFor } from '../core/checkers.js';
import { digest } from '../core/digest.js';
import { UatError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { compact, deepEqual } from '../core/json.js';
import type { Redactor } from '../core/secrets/redaction.js';
import { withTestsOfFindings } from '../findings/only.js';
import { checkServer } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import { firstToAsk } from '../plan/given.js';
import { checkPlan, planOrThrow } from '../plan/lint/check.js';
import { planFiles } from '../plan/origin.js';
import { selectPhases } from '../plan/select.js';
import type { Phase, Plan } from '../plan/types.js';
import { withPageHistory } from '../plan/ui.js';
import { isCleanup, RUN_ID, testsIn } from '../plan/wiring.js';
import { withheldFrom } from '../plan/withheld.js';
import { type Journal, type JournalHeader, JournalWriter, requireJournal } from '../results/files/journal.js';
import type { RunFolder } from './folder/folder.js';
import { inFolder } from './folder/folder.js';
import { type History, historyOf } from './folder/history.js';
import { newRunId } from './folder/run-id.js';
import { checkRunOptions, type RunOptions } from './options.js';
import { checkGivenAgain, type Given, givenTo } from './secrets.js';
import { RunState } from './state.js';

interface Request {
  plan: Plan;
  server: ToolServer;
  options: RunOptions;
  onlyCleanup?: boolean;
}

/** A run that is ready to start or to go on. */
export interface Run extends Request {
  id: string;
  planFile?: string;
  /** What the run was given, without its secrets. */
  given: JournalHeader;
  /** Every variable that it was given, with its real value. */
  values: Record<string, Json>;
  phases: Phase[];
  state: RunState;
  history: History;
  redactor: Redactor;
  /** Fires when only cleanup may still run. */
  signal: AbortSignal;
  folder?: RunFolder;
  journal?: JournalWriter;
}

/** Checks a request, and holds its folder and its journal for as long as `work` takes. */
export async function withRun<T>(request: Request, work: (run: Run) => Promise<T>): Promise<T> {
  checkServer(request.server);
  checkRunOptions(request.options);
  const plan = vouchedFor.has(request.plan) ? request.plan : planOrThrow(checkPlan(request.plan));
  const asking = firstToAsk(plan);
  if (asking) {
    throw new UatError('INVALID_PLAN', `"${asking.name}" is given ${asking.given?.[0]}, and no test makes it yet.`, {
      suggestion: 'Run the plan that new Planner().prepare(plan, server, { allowWrites: true }) returns.',
    });
  }
  return inFolder(request.options, async (folder) => {
    if (request.options.resume && folder && !folder.journal) await requireJournal(folder.path);
    const given = givenTo(plan, request.server, request.options, withheldFrom.get(request.plan));
    const run = setUp({ ...request, plan }, given, planFiles.get(request.plan), folder);
    const outcome = await work(run).finally(() => run.journal?.close());
    run.journal?.failed.throwIfAborted();
    return outcome;
  });
}

function setUp(request: Request, given: Given, planFile: string | undefined, folder: RunFolder | undefined): Run {
  const { plan, options, onlyCleanup } = request;
  const { variables = {}, secrets = {} } = options;
  const past = folder?.journal;
  if (past) checkResumable(past, request);
  const { only, ...selection } = past?.header.selection ?? options;
  const phases = selectPhases(withPageHistory(plan), { ...selection, only: only && withTestsOfFindings(only, plan) });
  if (past) checkGivenAgain(past.header, given, phases, onlyCleanup);
  const history = historyOf(past?.events ?? [], phases, !onlyCleanup);

  const id = past?.start.run_id ?? String(variables[RUN_ID] ?? newRunId());
  const state = new RunState(Object.entries({ ...past?.header.variables, ...given.values, [RUN_ID]: id }));
  state.distrust(past?.header.variables ?? {});

  const header: JournalHeader = {
    plan_file: planFile && resolve(planFile),
    selection: compact({ executionMode: options.executionMode, resumeFrom: options.resumeFrom, only: options.only }),
    variables: given.recorded,
    secrets: Object.keys(secrets),
    cleanup_tests: testsIn({ phases: phases.filter(isCleanup) }).map((test) => test.id),
  };
  const journal = folder && !options.dryRun ? new JournalWriter(folder.path, past ?? header) : undefined;
  const stops = [options.signal, journal?.failed, onlyCleanup ? AbortSignal.abort() : undefined];
  const signal = AbortSignal.any(stops.filter((stop) => stop !== undefined));
  return {
    ...request,
    id,
    planFile,
    given: past?.header ?? header,
    values: given.values,
    phases,
    state,
    history,
    redactor: given.redactor,
    signal,
    folder,
    journal,
  };
}

function checkResumable({ header, start }: Journal, { plan, options }: Request): void {
  const refusal = (message: string, suggestion: string) => new UatError('CANNOT_RESUME', message, { suggestion });
  if (digest(plan.phases) !== start.metadata.plan_digest) {
    throw refusal('The plan has changed since this run started.', 'Restore the plan, or start a new run.');
  }
  const started = { ...header.selection, executionMode: start.metadata.execution_mode, scope: start.metadata.scope };
  for (const key of ['executionMode', 'resumeFrom', 'only', 'scope'] as const) {
    if (options[key] === undefined || deepEqual(options[key], started[key])) continue;
    throw refusal(`This run was not started with ${options[key]}.`, 'Leave that out: the run keeps its own selection.');
  }
}
