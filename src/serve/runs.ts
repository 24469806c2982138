import { Executor, type RunOptions } from '../agents/executor.js';
import { Planner, type PlanOptions } from '../agents/planner.js';
import { type Report, Reporter, type ReportOptions } from '../agents/reporter.js';
import { planWithDraft, savePlanned } from '../agents/saved-plan.js';
import { saveReports } from '../agents/saved-report.js';
import type { Contract } from '../contract/types.js';
import { didYouMean } from '../core/suggest.js';
import { withTestsOfFindings } from '../findings/only.js';
import type { ToolServer } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import type { RunFolder } from '../run/folder/folder.js';
import { writeResults } from '../run/folder/outputs.js';
import { ToolError } from '../toolkit/errors.js';
import type { Workspace } from './workspace.js';

/** What a call gives the work that it starts. */
export interface Watcher {
  signal: AbortSignal;
  tell(message: string): void;
}

/** Starts the server under test, or connects to it. */
export type Start = (signal: AbortSignal) => Promise<ToolServer>;

interface Run {
  plan: Plan;
  report: Report;
  directory: string;
}

/** Whole runs, each on a server that has just been started. */
export class Runs {
  contract: Contract | undefined;
  #last: Run | undefined;
  /** The newest run that had each finding, so that one which is fixed can still be run again. */
  readonly #found = new Map<string, Run>();
  readonly #start: Start;
  readonly #workspace: Workspace;
  readonly #gates: ReportOptions;

  constructor(start: Start, workspace: Workspace, gates: ReportOptions) {
    this.#start = start;
    this.#workspace = workspace;
    this.#gates = gates;
  }

  async test(own: PlanOptions, watcher: Watcher): Promise<Run> {
    const options = {
      ...(await this.#workspace.planOptions()),
      ...own,
      guestScenarios: await this.#workspace.scenarios(),
    };
    const run = await this.#run(options, this.#gates, watcher, async (server, folder) => {
      const planner = new Planner().on('plan:call', ({ calls }) => watcher.tell(`Planning: ${calls} calls`));
      const { path: directory } = folder;
      const planned = await planWithDraft(planner, server, { ...options, folder, directory, signal: watcher.signal });
      this.contract = planned.drafted ?? this.contract;
      return savePlanned(directory, planned);
    });
    for (const { id } of run.report.findings) this.#found.set(id, run);
    this.#last = run;
    return run;
  }

  /** Runs just the tests of one finding. */
  async again(id: string, watcher: Watcher): Promise<Run> {
    const { plan, report } = this.#runWith(id);
    const only = withTestsOfFindings([id], plan, report.findings);
    const options = { ...(await this.#workspace.planOptions()), executionMode: undefined, only };
    return this.#run(options, {}, watcher, async () => plan);
  }

  /** Without an id, the first of the last run. */
  finding(id = this.#last?.report.findings[0]?.id) {
    if (id === undefined) return undefined;
    const { findings, failures } = this.#runWith(id).report;
    const place = findings.findIndex((each) => each.id === id);
    return { finding: findings[place], failure: failures[place] };
  }

  #runWith(id: string): Run {
    const run = this.#found.get(id);
    if (run) return run;
    const hint = didYouMean(id, [...this.#found.keys()]);
    throw new ToolError('INVALID_INPUT', `No run has had the finding "${id}".`, `${hint}run_tests gives the ids.`);
  }

  async #run(
    options: RunOptions,
    gates: ReportOptions,
    { signal, tell }: Watcher,
    getPlan: (server: ToolServer, folder: RunFolder) => Promise<Plan>,
  ): Promise<Run> {
    const { server, folder, close } = await this.#workspace.open(() => this.#start(signal));
    const { path: directory } = folder;
    try {
      const plan = await getPlan(server, folder);
      const executor = new Executor()
        .on('test:end', ({ result }) => tell(`Testing: ${result.id}`))
        .on('replay:start', ({ number, total }) => tell(`Confirming finding ${number} of ${total}`));
      const { knownFailures } = gates;
      const results = await executor.run(plan, server, { ...options, knownFailures, folder, directory, signal });
      const report = await new Reporter().report(results, gates);
      await writeResults(directory, results);
      await saveReports(directory, report);
      return { plan, report, directory };
    } finally {
      await close();
    }
  }
}
