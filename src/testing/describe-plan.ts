import { Executor, type ExecutorOptions, type RunOptions } from '../agents/executor.js';
import { Planner, type PlanOptions } from '../agents/planner.js';
import { type Report, Reporter } from '../agents/reporter.js';
import type { ServerTarget } from '../mcp/target.js';
import type { ToolServer } from '../mcp/types.js';
import { connect } from '../openapi/connect.js';
import { loadPlan } from '../plan/load.js';
import { selectPhases } from '../plan/select.js';
import type { Plan } from '../plan/types.js';
import { findingTexts, plainLines } from '../report/finding-text.js';

/** The two functions that Vitest and `node:test` have in common. */
export interface TestRunner {
  describe(name: string, body: () => void): unknown;
  it(
    name: string,
    options: { timeout: number },
    body: (context: { skip(why?: string): void }) => Promise<void>,
  ): unknown;
}

/** The server, and the options of the run. `allowWrites` lets the records be made that tests are `given`. */
export interface DescribePlanOptions
  extends RunOptions,
    ExecutorOptions,
    Pick<PlanOptions, 'allowWrites' | 'include' | 'values'> {
  /** What `connect` takes, or a function that gives a connection. Either is closed after the run. */
  server: ServerTarget | (() => Promise<ToolServer>);
  /** How long the whole run may take, which the first test waits for. The default is ten minutes. */
  runTimeoutMs?: number;
}

/**
 * Makes each test of a plan, or of its files, a test of Vitest or `node:test`. The plan runs once, with its cleanup,
 * when the first of them starts. One that could not be run or decided fails, and a known failure is skipped.
 */
export async function describePlan(
  runner: TestRunner,
  source: Plan | string | string[],
  options: DescribePlanOptions,
): Promise<void> {
  const variables = Object.keys({ ...options.variables, ...options.secrets });
  const plan = typeof source === 'string' || Array.isArray(source) ? await loadPlan(source, { variables }) : source;
  let running: Promise<Report> | undefined;
  const check = async (id: string, context: { skip(why?: string): void }) => {
    running ??= reportOn(plan, options);
    const report = await running;
    const test = report.phases.flatMap(({ tests }) => tests).find((each) => each.id === id);
    const excuse = test?.not_applicable ?? (test?.status === 'fail' ? test.known_failure : undefined);
    if (excuse !== undefined) return context.skip(excuse);
    if (test?.status === 'pass') return;
    const text = findingTexts(report).find(({ finding }) => finding.tests.includes(id));
    throw new Error([test?.reason ?? report.reasons.join('; '), ...(text ? ['', ...plainLines(text)] : [])].join('\n'));
  };
  for (const phase of selectPhases(plan, options)) {
    runner.describe(phase.name, () => {
      for (const { id, name } of phase.tests)
        runner.it(`${id} ${name}`, { timeout: options.runTimeoutMs ?? 600_000 }, (context) => check(id, context));
    });
  }
}

async function reportOn(plan: Plan, { server: target, ...options }: DescribePlanOptions): Promise<Report> {
  const secrets = Object.values(options.secrets ?? {});
  const server = await (typeof target === 'function' ? target() : connect(target, { secrets, signal: options.signal }));
  try {
    const prepared = await new Planner().prepare(plan, server, options);
    return await new Reporter().report(await new Executor(options).run(prepared, server, options));
  } finally {
    await server.close();
  }
}
