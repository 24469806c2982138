import { Consultation } from '../claude/conversation.js';
import type { Model } from '../claude/model.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { messageOf } from '../core/errors.js';
import { compact } from '../core/json.js';
import { checkChoice, checkWholeNumber, usageError } from '../core/options.js';
import { oneLine } from '../core/text.js';
import { withDeadline } from '../core/time.js';
import type { Rerun } from '../findings/again.js';
import { shownVariables } from '../findings/again.js';
import { markKnownFailures } from '../findings/known.js';
import { Lifecycle } from '../issues/lifecycle.js';
import { checkIssueOptions, type IssueOptions } from '../issues/options.js';
import { listFailureNotice, readListing, sizeOf } from '../mcp/client/listing.js';
import { REFUSED_LIST } from '../mcp/protocol/referee.js';
import { LISTS } from '../mcp/requests.js';
import type { ToolServer } from '../mcp/types.js';
import type { Plan, Warning } from '../plan/types.js';
import { scriptedAsks, testsIn } from '../plan/wiring.js';
import { clientWarnings, problemsOf } from '../results/analysis/clients.js';
import { withCategories } from '../results/analysis/coverage.js';
import type { RunEvent } from '../results/events.js';
import { checkKnownFailures } from '../results/files/known-failures.js';
import { withGates } from '../results/gates.js';
import type { RunResults } from '../results/types.js';
import { ClaudeDriver } from '../run/claude/driver.js';
import { guideFrom } from '../run/claude/guidance.js';
import { directDriver } from '../run/driver.js';
import { Bodies } from '../run/folder/bodies.js';
import { Recorder } from '../run/folder/recorder.js';
import { guardRun } from '../run/guard/opening.js';
import { sweep } from '../run/guard/sweep.js';
import { announceRun } from '../run/opening.js';
import type { CleanUpOptions, RunOptions } from '../run/options.js';
import type { PhaseContext } from '../run/phases.js';
import { runPhases } from '../run/phases.js';
import { makeFindings } from '../run/replays.js';
import { type Run, withRun } from '../run/setup.js';
import { Supervisor } from '../run/supervisor.js';
import { Ahead } from '../run/tests/ahead.js';
import { Bearings } from '../run/tests/bearings.js';

export type { CleanUpOptions, RunOptions };

/** How an executor works, for all its runs. */
export interface ExecutorOptions extends IssueOptions {
  /** With a model, Claude makes the calls of a person's tests, judges the criteria that no rule reads, and pursues goals. */
  model?: Model;
  /** `claude` has Claude make the calls of generated tests too. `direct` sends every planned call from code. */
  driver?: 'claude' | 'direct';
  /** How many read-only calls Claude may make to judge one reply. The default is 5. */
  maxFollowUps?: number;
  /** @internal Hears each event itself, and not a copy, so it must change nothing. */
  watch?: (event: RunEvent) => void;
}

/** Runs a plan against a server, and files an issue for each finding. */
export class Executor extends EventEmitter<Listeners<RunEvent>> {
  readonly #options: ExecutorOptions;

  constructor(options: ExecutorOptions = {}) {
    super();
    checkChoice('driver', options.driver, ['claude', 'direct']);
    checkWholeNumber('maxFollowUps', options.maxFollowUps, 0);
    checkIssueOptions(options);
    if (options.driver === 'claude' && !options.model)
      throw usageError('The Claude driver needs a model.', 'Pass model: claude().');
    this.#options = options;
  }

  /**
   * Runs the plan as it is written. Failed tests are in the results; they are not thrown.
   *
   * @throws UatError for a bad plan or option, before any call; and after cleanup, if the journal cannot be written.
   */
  run(plan: Plan, server: ToolServer, options: RunOptions = {}): Promise<RunResults> {
    return withRun({ plan, server, options }, (run) => this.#carryOut(run));
  }

  /** Runs just the cleanup that the dead run in `directory` still owes. Its other unfinished tests are skipped. */
  cleanUp(plan: Plan, server: ToolServer, options: CleanUpOptions): Promise<RunResults> {
    const request = { plan, server, options: { ...options, resume: true }, onlyCleanup: true };
    return withRun(request, (run) => this.#carryOut(run));
  }

  async #carryOut(run: Run): Promise<RunResults> {
    const { plan, server, phases, state, history, redactor, signal } = run;
    const { timeoutMs, cleanupTimeoutMs = 300_000, maxRestarts = 5, dryRun } = run.options;
    const recorder = this.#recorder(run);
    recorder.replay(run.folder?.journal?.events ?? []);
    const { knownFailures, beforeFiling } = run.options;
    const gates = { known_failures: knownFailures && checkKnownFailures(knownFailures) };
    const results = () => withGates(recorder.results(), gates);
    if (history.complete) return results();

    const claude = this.#options.model && new Consultation(this.#options.model, redactor);
    const drives = claude && this.#options.driver !== 'direct';
    const isWhole = testsIn(run).length === testsIn(plan).length;
    let isReplaying = false;
    const supervisor = new Supervisor(server, {
      maxRestarts,
      timeoutMs,
      onTools: (tools) => recorder.emit({ type: 'tools:listed', tools: withCategories(tools, plan, isWhole) }),
      // A replay kills the server again on purpose.
      onRestart: (restart) => isReplaying || recorder.emit({ type: 'server:restart', restart }),
      onStop: (test_id) => isReplaying || recorder.warn(stopWarning(test_id, server.stderr)),
    });
    await server.offer(dryRun ? [] : scriptedAsks(phases), { signal: run.options.signal });
    announceRun(run, drives ? 'claude' : 'direct', recorder);
    const issues = dryRun ? undefined : this.#issues(run, recorder);
    await issues?.prepare(testsIn(run).map(({ id }) => id));
    const guide = guideFrom(recorder.results().guidance);
    const driver = drives ? new ClaudeDriver(claude, guide, this.#options.driver === 'claude') : directDriver;

    await supervisor.ready(run.options.signal);
    const error = await supervisor.listTools(run.options.signal).then(() => undefined, messageOf);
    const { listing, failures } = await readListing(server, { timeoutMs, signal });
    if (sizeOf(listing) > 0) recorder.emit({ type: 'listing:read', listing });
    for (const failure of failures) recorder.warn(listFailureNotice(failure));
    const assistance = claude && { claude, plan, guide, maxFollowUps: this.#options.maxFollowUps ?? 5, earlier: [] };
    const guard = await guardRun(run, supervisor, async (...asked) =>
      (await import('./planning/confirm/assume.js')).draftBindings(...asked),
    );
    const isUi = plan.metadata.mode === 'ui';
    // Claude, a page or a listener may have a say between two tests.
    const isAlone = !claude && !isUi && this.eventNames().length === 0 && server.info.transport === 'stdio';
    const context: PhaseContext = {
      ...{
        supervisor,
        guard,
        driver,
        assistance,
        state,
        history,
        recorder,
        signal,
        timeoutMs,
        cleanupTimeoutMs,
        dryRun,
      },
      bearings: new Bearings({ laws: plan.laws, phases }),
      ahead: isAlone ? new Ahead() : undefined,
      warn: recorder.warn,
      ui: isUi ? { secrets: Object.values(run.options.secrets ?? {}) } : undefined,
    };
    await runPhases(phases, context);
    supervisor.checkAlive();
    const cleanUp = () => (dryRun ? [] : withDeadline({ afterMs: cleanupTimeoutMs }, (until) => sweep(guard, until)));
    let left_behind = await cleanUp();
    const [written, interrupted] = [guard.ledger.lines.length + guard.written.left.length, signal.aborted];
    isReplaying = true;
    await makeFindings(run, context, this.#rerun(run));
    if (guard.ledger.lines.length + guard.written.left.length > written) left_behind = await cleanUp();
    recorder.emit({ type: 'cleanup:end', left_behind });
    const { halt, harm } = guard.writes;
    if (halt) recorder.warn({ code: 'foreign_change', message: `In this run, ${halt}.`, tool: harm?.tool });
    for (const warning of clientWarnings(problemsOf(recorder.results()))) recorder.warn(warning);
    // Where a test lists the tools, a list that clients refuse is a finding.
    const lists = testsIn(run).some(({ tool }) => tool === LISTS.tools.method);
    for (const notice of server.notices()) if (!lists || notice.code !== REFUSED_LIST) recorder.warn(notice);

    const ending = compact({ interrupted, error: error ?? halt, model: claude?.model });
    if (issues) {
      const [sofar, { tracker }] = [results(), this.#options];
      Object.assign(sofar.metadata, compact({ ...recorder.clean(ending), interrupted: interrupted || undefined }));
      // The last save reports a folder that cannot be written.
      if (tracker && (sofar.summary.fail > 0 || !tracker.local)) await beforeFiling?.(sofar).catch(() => undefined);
      const { model } = this.#options;
      if (model && tracker && sofar.summary.fail > 0 && !interrupted) {
        const commentary = await commentOnRun(markKnownFailures(sofar).results, model, signal);
        if (commentary) recorder.emit({ type: 'commentary:made', commentary });
        Object.assign(sofar, compact({ commentary: recorder.results().commentary }));
      }
      await issues.settle(markKnownFailures(sofar).results);
    }
    recorder.emit({ type: 'run:end', ...ending });
    return results();
  }

  #rerun({ plan, planFile, given, options }: Run): Rerun {
    const variables = shownVariables(given.variables, plan, options.secrets);
    return { planFile, variables, secrets: given.secrets, claude: this.#options.model !== undefined };
  }

  #issues(run: Run, recorder: Recorder): Lifecycle {
    const { plan, folder, options } = run;
    const { emit, warn } = recorder;
    const context = { plan, rerun: this.#rerun(run), directory: folder?.path, signal: options.signal };
    return new Lifecycle(this.#options, { ...context, emit, warn, metadata: recorder.results().metadata });
  }

  #recorder({ id, redactor, journal, folder }: Run): Recorder {
    let warned = false;
    const onListenerError = (thrown: unknown) => {
      if (warned) return;
      warned = true;
      queueMicrotask(() =>
        recorder.warn({ code: 'listener_failed', message: `An event listener threw: ${messageOf(thrown)}` }),
      );
    };
    const passOn = (event: RunEvent, mayWait: boolean) => {
      const isHeard = this.listenerCount(event.type) + this.listenerCount('event') > 0;
      const line = journal || isHeard ? JSON.stringify(event) : '';
      journal?.append(line, mayWait);
      this.#options.watch?.(event);
      // Listeners get a copy, so that none can change a result or a variable.
      if (isHeard) announce<RunEvent>(this, JSON.parse(line), onListenerError);
    };
    const recorder = new Recorder(id, redactor, passOn, journal && folder && new Bodies(folder.path));
    return recorder;
  }
}

/** What Claude makes of the findings, for their issues. Where it has nothing to say, a Reporter may ask again. */
async function commentOnRun(results: RunResults, model: Model, signal: AbortSignal) {
  const [{ buildReport }, { commentOn }] = await Promise.all([
    import('../report/build.js'),
    import('../report/commentary.js'),
  ]);
  const report = buildReport(results, { nowPassing: [] });
  if (report.findings.every(({ known_failure }) => known_failure)) return undefined;
  const commentary = await commentOn(report, results, model, signal).catch(() => undefined);
  return commentary?.diagnoses.length ? commentary : undefined;
}

function stopWarning(test_id: string, stderr: string): Warning {
  const lastWords = stderr && ` Its stderr ends: ${oneLine(stderr.split('\n').slice(-5).join(' '), 500)}`;
  return { code: 'server_stopped', message: `The server stopped after ${test_id} had ended.${lastWords}`, test_id };
}
