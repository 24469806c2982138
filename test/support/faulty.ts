import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, Executor, type ExecutorOptions, type Plan, type RunOptions, type RunResults } from 'mcp-uat';
import { onTestFinished } from 'vitest';
import { planOf, type TestSketch, tempFolder } from './plans.js';

export const FAULTY = fileURLToPath(new URL('./servers/faulty.js', import.meta.url));

export interface FaultyOptions {
  /** A file that gets a line of JSON for each tool call. */
  log?: string;
  /** The built-in tools to list. The default is all of them. */
  only?: string[];
  /** More tools, each with a fixed `result` or JSON `body`, and any fields of its definition. */
  canned?: Record<string, object>;
  /** Fixed answers by method, each `{ result }` or `{ error }`. */
  methods?: Record<string, object>;
  pageSize?: number;
  /** Write this to stderr and exit at once. */
  dieAtStart?: string;
  /** A file that the server makes, and that keeps it from starting again. */
  startOnce?: string;
}

export const faultyTarget = (options: FaultyOptions = {}) => ({
  command: process.execPath,
  args: [FAULTY, JSON.stringify(options)],
});

/** The tool calls that a server wrote to its `log`. */
export function callsIn(log: string): { tool: string; arguments?: object }[] {
  const lines = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [];
  return lines.map((line) => JSON.parse(line));
}

/** A connection that is closed when the current test ends, and the calls that its server has received. */
export async function startFaulty(options: FaultyOptions = {}) {
  const log = join(tempFolder(), 'calls.jsonl');
  return { server: await open(faultyTarget({ log, ...options })), calls: () => callsIn(log) };
}

/** A connection to any target, closed when the current test ends. */
export async function open(...args: Parameters<typeof connect>) {
  const server = await connect(...args);
  onTestFinished(() => server.close());
  return server;
}

/** Runs one phase of tests against any target. */
export async function runAt(target: Parameters<typeof connect>[0], ...tests: TestSketch[]) {
  const server = await open(target);
  return { ...digestOf(await new Executor().run(planOf(tests), server)), server };
}

/** Runs a plan against a fresh faulty server. */
export async function runOnFaulty(plan: Plan, options: RunOptions & ExecutorOptions & { server?: FaultyOptions } = {}) {
  const { server, calls } = await startFaulty(options.server);
  return { ...digestOf(await new Executor(options).run(plan, server, options)), calls: calls() };
}

/** Results with the parts that tests look at most. */
export function digestOf(results: RunResults) {
  const tests = results.phases.flatMap((phase) => phase.tests);
  const warnings = (results.warnings ?? []).map((warning) => warning.code);
  return { results, tests, statuses: tests.map((test) => test.status), warnings };
}
