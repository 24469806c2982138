import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, Executor, type Plan, Planner, type PlanOptions, type ToolServer } from 'mcp-uat';
import { onTestFinished } from 'vitest';
import { bundled } from './cli.js';
import { digestOf, type FaultyOptions, startFaulty } from './faulty.js';
import { tempFolder } from './plans.js';

export const TEXT = { type: 'string' };

/** A canned tool with these parameters, all required. */
export const takes = (properties: object, more = {}) => ({
  inputSchema: { type: 'object', properties, required: Object.keys(properties) },
  ...more,
});

/** The options with which the user says that these tools only read. */
export const accepting = (tools: string[] | object) => ({
  contract: {
    tools: Object.fromEntries((Array.isArray(tools) ? tools : Object.keys(tools)).map((tool) => [tool, 'reads'])),
  },
});

export const READ_ONLY = { annotations: { readOnlyHint: true } };

export const testsOf = (plan: Plan) => plan.phases.flatMap((phase) => phase.tests);
export const toolsIn = (plan: Plan) =>
  [...new Set(testsOf(plan).map((test) => test.tool))]
    .filter((tool) => !['tools/list', '(protocol)'].includes(tool))
    .sort();
export const leftOut = (plan: Plan, tool: string) => plan.untested?.find((entry) => entry.tool === tool);

/** A Node server, closed when the current test ends. */
export async function startNode(args: string[], env = {}) {
  const server = await connect({ command: process.execPath, args, env });
  onTestFinished(() => server.close());
  return server;
}

export const plantedFile = (name: string) => bundled(`bench/planted/${name}.js`);

/** One of the benchmark's servers, and a way to read all that it holds. */
export async function startPlanted(name: string, bug?: string) {
  const STATE_FILE = join(tempFolder(), 'state.json');
  const server = await startNode([plantedFile(name), ...(bug ? [bug] : [])], { STATE_FILE });
  return { server, state: () => JSON.parse(readFileSync(STATE_FILE, 'utf8')) };
}

/** Plans for a server that lists only these tools. `called` names those that exploring called. */
export async function planCanned(canned: Record<string, object>, options: PlanOptions = {}, more: FaultyOptions = {}) {
  const { server, calls } = await startFaulty({ only: [], canned, ...more });
  const plan = await new Planner().plan(server, options);
  return { plan, server, calls, called: [...new Set(calls().map(({ tool }) => tool))].sort() };
}

/** Runs a plan. `alarms` describes each test that did not pass. */
export async function runPlan(plan: Plan, server: ToolServer, options = {}) {
  const run = digestOf(await new Executor().run(plan, server, options));
  const others = run.tests.filter((test) => test.status !== 'pass');
  const alarms = others.map((test) => `${test.status} ${test.id} ${test.name}: ${test.error_details ?? ''}`);
  return { ...run, alarms, failures: others.filter((test) => test.status === 'fail') };
}
