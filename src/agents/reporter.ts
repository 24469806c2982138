import type { Model } from '../claude/model.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { throwIfInterrupted } from '../core/errors.js';
import { invalidOption, usageError } from '../core/options.js';
import { markKnownFailures } from '../findings/known.js';
import { buildReport } from '../report/build.js';
import { commentOn } from '../report/commentary.js';
import { type ReportFormat, render } from '../report/renderers.js';
import type { Renderer, RenderOptions } from '../report/rendering.js';
import type { ReportData } from '../report/types.js';
import type { ClientName } from '../results/analysis/client-limits.js';
import { checkClients } from '../results/analysis/clients.js';
import { checkKnownFailures, type KnownFailure } from '../results/files/known-failures.js';
import { checkResults } from '../results/files/load.js';
import type { Requirement } from '../results/files/requirements-file.js';
import { requiredCoverage, withGates } from '../results/gates.js';
import type { RunResults } from '../results/types.js';
import type { Verdict } from '../results/verdict.js';

/** How a {@link Reporter} works. */
export interface ReporterOptions {
  /** The heading of its reports. By default it is the server's name. */
  title?: string;
  /** With a model, a report gains a summary, and a likely cause and a fix for its findings. The verdict is the same. */
  model?: Model;
}

/** The options of one report. */
export interface ReportOptions {
  /** An earlier run, to say what has changed since. It never changes the verdict. */
  baseline?: RunResults;
  /** Earlier runs, as `loadHistory` gives them, for trends and flaky tests. They never change the verdict. */
  history?: readonly RunResults[];
  /** The percentage of the server's tools that must be tested. Below it, the verdict cannot be PASS. It replaces the results' own gate. */
  minCoverage?: number;
  /** The clients whose limits the server must keep, or the verdict cannot be PASS. They replace the results' own. */
  clients?: readonly ClientName[];
  /** Failures that change neither the verdict nor the exit code, as `loadKnownFailures` gives them. They replace the results' own. */
  knownFailures?: readonly (KnownFailure | string)[];
  /** What the tests are to cover, as `loadRequirements` gives it. It replaces the results' own list. */
  requirements?: readonly Requirement[];
  /** The verdict cannot be PASS while a requirement is untested. */
  requireCovered?: boolean;
  signal?: AbortSignal;
}

/** What a {@link Reporter} announces, as plain JSON. `run_id` is empty for results that have none. */
export type ReporterEvent = { run_id: string; at: string } & (
  | { type: 'report:start' }
  | { type: 'report:end'; verdict: Verdict; exit_code: number; summary: ReportData['summary'] }
);

/** A report: its data, and the means to show it. */
export interface Report extends ReportData {
  /** 0 for PASS, 1 for FAIL, 3 for PARTIAL, and 130 when the run was interrupted. */
  exitCode: number;
  /** The report as text, in a built-in format or through a renderer of your own. */
  render(format: ReportFormat | Renderer, options?: RenderOptions): Promise<string>;
}

/** Says whether to ship, and why. It calls no server and writes no file. */
export class Reporter extends EventEmitter<Listeners<ReporterEvent>> {
  readonly #title: string | undefined;
  readonly #model: Model | undefined;

  constructor(options: ReporterOptions = {}) {
    super();
    if (options.title !== undefined && typeof options.title !== 'string')
      throw usageError(
        `The title must be a string, not a value of type ${typeof options.title}.`,
        "Pass text, or leave it out to use the server's name.",
      );
    if (options.model !== undefined && typeof options.model?.send !== 'function')
      throw usageError('The model has no send() method.', 'Pass model: claude().');
    this.#title = options.title;
    this.#model = options.model;
  }

  /**
   * Reports on a run, whatever its verdict. A model that fails leaves a note in the report, and is not thrown.
   *
   * @throws UatError `INVALID_RESULTS` when given something other than results, or `INTERRUPTED`.
   */
  async report(results: RunResults, options: ReportOptions = {}): Promise<Report> {
    const { baseline, history, minCoverage, signal } = options;
    await checkResults(results, 'The first argument of report()');
    if (baseline !== undefined) await checkResults(baseline, 'The baseline');
    if (history !== undefined && !Array.isArray(history))
      throw invalidOption('history', history, 'Pass await loadHistory(folder).');
    for (const [i, run] of (history ?? []).entries()) await checkResults(run, `history[${i}]`);
    if (minCoverage !== undefined && !(typeof minCoverage === 'number' && minCoverage >= 0 && minCoverage <= 100)) {
      throw invalidOption('minCoverage', minCoverage, 'Use a percentage from 0 to 100.');
    }
    const known_failures = options.knownFailures === undefined ? undefined : checkKnownFailures(options.knownFailures);
    const gated = withGates(results, {
      min_coverage: minCoverage,
      clients: checkClients(options.clients),
      known_failures,
      requirements: checkRequirements(options.requirements),
      require_covered: options.requireCovered,
    });
    const { results: marked, passing: nowPassing } = markKnownFailures(gated);
    throwIfInterrupted(signal, 'The report');

    const stamp = () => ({ run_id: results.metadata.run_id ?? '', at: new Date().toISOString() });
    announce<ReporterEvent>(this, { type: 'report:start', ...stamp() });
    const data = buildReport(marked, {
      baseline: baseline && markKnownFailures(baseline).results,
      history: history?.map((run) => markKnownFailures(run).results),
      minCoverage: requiredCoverage(gated),
      nowPassing,
      title: this.#title,
    });
    // An Executor that files issues has asked already.
    const commentary = results.commentary ?? (this.#model && (await commentOn(data, results, this.#model, signal)));
    if (commentary) data.commentary = commentary;
    const { verdict, exit_code, summary } = data;
    announce<ReporterEvent>(this, { type: 'report:end', ...stamp(), verdict, exit_code, summary: { ...summary } });

    return { ...data, exitCode: exit_code, render: (format, how) => render(data, marked, format, how) };
  }
}

function checkRequirements(given: ReportOptions['requirements']): Requirement[] | undefined {
  const isOne = (each: Requirement) => typeof each?.id === 'string' && typeof each.text === 'string';
  if (given === undefined || (Array.isArray(given) && given.every(isOne))) return given?.slice();
  throw invalidOption('requirements', given, 'Pass await loadRequirements(file), or a list of { id, text }.');
}
