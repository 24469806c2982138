import type { Model } from '../claude/model.js';
import { digest } from '../core/digest.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { messageOf, UatError } from '../core/errors.js';
import { compact, deepEqual, type Json } from '../core/json.js';
import { checkChoice, checkWholeNumber, invalidOption } from '../core/options.js';
import { Redactor } from '../core/redaction.js';
import { VARIABLE_NAME } from '../core/template.js';
import { oneLine } from '../core/text.js';
import { VERSION } from '../core/version.js';
import { fileIssues } from '../issues/lifecycle.js';
import type { IssueTracker } from '../issues/tracker.js';
import { checkServer } from '../mcp/connect.js';
import { bareToolName } from '../mcp/tools.js';
import type { Tool, ToolServer } from '../mcp/types.js';
import { checkPlan, planOrThrow } from '../plan/check.js';
import { planFiles } from '../plan/origin.js';
import { type Selection, selectPhases } from '../plan/select.js';
import type { Plan, Warning } from '../plan/types.js';
import { RUN_ID, testsIn } from '../plan/wiring.js';
import type { RunEvent } from '../results/events.js';
import type { LiveTool, RunResults } from '../results/types.js';
import { ClaudeDriver } from '../run/claude-driver.js';
import { type Driver, directDriver } from '../run/driver.js';
import { runPhases } from '../run/phases.js';
import { Recorder } from '../run/recorder.js';
import { newRunId } from '../run/run-id.js';
import { RunState } from '../run/state.js';
import { Supervisor } from '../run/supervisor.js';

/** How an executor works, for all its runs. */
export interface ExecutorOptions {
  /** With a model, Claude makes the calls. */
  model?: Model;
  /** `direct` sends the calls from code even when there is a model. */
  driver?: 'claude' | 'direct';
  /** Where failures are filed. With none, each failure carries its issue as a draft. */
  tracker?: IssueTracker;
}

/** What one run does. */
export interface RunOptions extends Selection {
  /** Ends the run early. Cleanup still runs, and the results are still returned. */
  signal?: AbortSignal;
  /** Values for `${NAME}`. */
  variables?: Record<string, Json>;
  /** Variables whose values appear in no output. */
  secrets?: Record<string, string>;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** How long each cleanup phase may take. The default is five minutes. */
  cleanupTimeoutMs?: number;
  /** How often to restart a server that dies or hangs. The default is 5, and as many again for cleanup. */
  maxRestarts?: number;
  /** Lists the server's tools and calls none. */
  dryRun?: boolean;
}

/** Runs a plan against a server, and files an issue for each failure. */
export class Executor extends EventEmitter<Listeners<RunEvent>> {
  readonly #options: ExecutorOptions;

  constructor(options: ExecutorOptions = {}) {
    super();
    checkChoice('driver', options.driver, ['claude', 'direct']);
    if (options.driver === 'claude' && !options.model) {
      throw new UatError('INVALID_OPTION', 'The Claude driver needs a model.', { suggestion: 'Pass model: claude().' });
    }
    this.#options = options;
  }

  /**
   * Runs the plan as it is written. Failed tests are in the results; they are not thrown.
   *
   * @throws UatError for a bad plan or option, before any call.
   */
  async run(plan: Plan, server: ToolServer, options: RunOptions = {}): Promise<RunResults> {
    checkServer(server);
    checkRunOptions(options);
    const checked = planOrThrow(checkPlan(plan));
    const phases = selectPhases(checked, options);
    const { signal, variables, secrets = {}, timeoutMs, cleanupTimeoutMs = 300_000, maxRestarts = 5, dryRun } = options;

    const runId = String(variables?.[RUN_ID] ?? newRunId());
    const state = new RunState(Object.entries({ ...variables, ...secrets, [RUN_ID]: runId }));
    const redactor = new Redactor([...Object.values(secrets), ...server.secrets]);
    const recorder = this.#recorder(runId, redactor);
    const driver = this.#driver(redactor);
    const supervisor = new Supervisor(server, {
      maxRestarts,
      onTools: (tools) => recorder.emit({ type: 'tools:listed', tools: withCategories(tools, checked) }),
      onRestart: (restart) => recorder.emit({ type: 'server:restart', restart }),
      onStop: (test_id) => recorder.warn(stopWarning(test_id, server.stderr)),
    });

    const metadata = compact({
      plan_file: planFiles.get(plan) ?? '(in memory)',
      server_name: checked.metadata.server_name,
      mode: checked.metadata.mode,
      started_at: new Date().toISOString(),
      execution_mode: options.executionMode ?? checked.metadata.execution_mode,
      executed_by: `mcp-uat ${VERSION}`,
      resumed_from: options.resumeFrom,
      run_id: runId,
      plan_digest: digest(checked.phases),
      server: server.info,
      driver: driver.name,
      dry_run: dryRun || undefined,
    });
    recorder.emit({
      type: 'run:start',
      metadata,
      total_tests: testsIn({ phases }).length,
      untested: checked.untested ?? [],
    });
    for (const warning of checked.warnings ?? []) recorder.warn(warning);

    await supervisor.ready(signal);
    const error = await supervisor.listTools(signal).then(() => undefined, messageOf);
    await runPhases(phases, {
      supervisor,
      driver,
      state,
      recorder,
      warn: recorder.warn,
      signal,
      timeoutMs,
      cleanupTimeoutMs,
      dryRun,
    });
    supervisor.checkAlive();
    const interrupted = signal?.aborted ?? false;
    for (const notice of server.notices()) recorder.warn(notice);

    await fileIssues(recorder.results(), this.#options.tracker, recorder.emit);
    recorder.emit(compact({ type: 'run:end', interrupted, error, model: driver.model }));
    return recorder.results();
  }

  #driver(redactor: Redactor): Driver {
    const { model, driver } = this.#options;
    return model && driver !== 'direct' ? new ClaudeDriver(model, redactor) : directDriver;
  }

  #recorder(runId: string, redactor: Redactor): Recorder {
    let warned = false;
    const onListenerError = (thrown: unknown) => {
      if (warned) return;
      warned = true;
      queueMicrotask(() =>
        recorder.warn({ code: 'listener_failed', message: `An event listener threw: ${messageOf(thrown)}` }),
      );
    };
    const recorder = new Recorder(runId, redactor, (event) => {
      // Listeners get a copy, so that none can change a result or a variable.
      if (this.eventNames().length > 0) announce(this, structuredClone(event), onListenerError);
    });
    return recorder;
  }
}

function checkRunOptions({ timeoutMs, cleanupTimeoutMs, maxRestarts, variables = {}, secrets = {} }: RunOptions): void {
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  checkWholeNumber('cleanupTimeoutMs', cleanupTimeoutMs, 1);
  checkWholeNumber('maxRestarts', maxRestarts, 0);
  for (const name of [...Object.keys(variables), ...Object.keys(secrets)]) {
    if (!VARIABLE_NAME.test(name)) throw invalidOption("A variable's name", name, 'Use letters, digits and _.');
  }
  for (const [name, value] of Object.entries(variables)) {
    if (isJson(value)) continue;
    throw invalidOption(
      `The variable ${name}`,
      value,
      'Use a JSON value. Write an integer over 2^53 as { $bigint: "…" }.',
    );
  }
  for (const [name, value] of Object.entries(secrets)) {
    if (typeof value === 'string' && value !== '') continue;
    throw new UatError('INVALID_OPTION', `The secret ${name} has no value.`, {
      suggestion: 'Give it as text that is not empty.',
    });
  }
}

function isJson(value: Json): boolean {
  try {
    return value === undefined || deepEqual(JSON.parse(JSON.stringify(value)), value);
  } catch {
    return false;
  }
}

function stopWarning(test_id: string, stderr: string): Warning {
  const lastWords = stderr && ` Its stderr ends: ${oneLine(stderr.split('\n').slice(-5).join(' '), 500)}`;
  return { code: 'server_stopped', message: `The server stopped after ${test_id} had ended.${lastWords}`, test_id };
}

function withCategories(tools: readonly Tool[], plan: Plan): LiveTool[] {
  const categories = new Map(plan.tool_inventory.map(({ name, category }) => [bareToolName(name), category]));
  return tools.map((tool) => ({ ...tool, category: categories.get(bareToolName(tool.name)) ?? 'Not in the plan' }));
}
