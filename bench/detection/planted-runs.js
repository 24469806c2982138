import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, Executor, Planner } from 'mcp-uat';
import { describeTest } from './print.js';
import { withRestFace } from './rest-process.js';
import { StateWatch } from './state.js';
import { explain, inNewFolder, isAlarm, reasonOf, testsOf } from './trial.js';

/** @import { Selection } from './trial.js' */
/** @import { Finding, Plan, PlanOptions, RunResults, ServerTarget, ToolServer } from 'mcp-uat' */

export const SERVERS = readdirSync(new URL('../planted/', import.meta.url))
  .map((file) => basename(file, '.js'))
  .filter((name) => name !== 'kit');

/** @param {Selection} selection @returns {PlanOptions} */
const optionsOf = ({ disposable }) => ({ executionMode: 'full', allowWrites: true, disposable });

/** A server's bugs, each with what it does. @param {string} name @returns {Record<string, string>} */
export function bugsOf(name) {
  return JSON.parse(execFileSync(process.execPath, [fileOf(name), '--bugs'], { encoding: 'utf8' }));
}

/**
 * Plans and runs against a server with one bug switched on.
 *
 * @param {string} name @param {string} bug @param {number} seed @param {Selection} selection
 * @returns {Promise<{ findings: Finding[], problem?: string }>}
 */
export function tryBug(name, bug, seed, selection) {
  return withServer([...commandOf(name, selection), bug], selection, async (server) => {
    const plan = await new Planner().plan(server, { ...optionsOf(selection), seed });
    const results = await new Executor().run(plan, server);
    if (selection.verbose) await explain(`${name} ${bug}`, plan, results);
    return { findings: results.findings ?? [] };
  }).catch((thrown) => ({ findings: [], problem: reasonOf(thrown) }));
}

/**
 * Plans against the correct server and runs the plan three times: twice on that process, then on a fresh one.
 *
 * @param {string} name @param {number} seed @param {Selection} selection
 */
export async function tryCorrect(name, seed, selection) {
  const label = `${name} seed ${seed}`;
  const trial = {
    tests: 0,
    tested: 0,
    tools: 0,
    passesAgain: false,
    passesFresh: false,
    alarms: /** @type {string[]} */ ([]),
    touched: /** @type {string[]} */ ([]),
    left: /** @type {string[]} */ ([]),
  };

  /** @param {string} stage @param {StateWatch} watch */
  function audit(stage, watch) {
    watch.look();
    trial.touched = [...new Set([...trial.touched, ...watch.touched])];
    const fresh = watch.leftBehind().filter((key) => !trial.left.some((line) => line.startsWith(`${key}, `)));
    trial.left.push(...fresh.map((key) => `${key}, after ${stage}`));
  }

  /** @param {string} stage @param {Plan} plan @param {ToolServer} server @param {StateWatch} watch */
  async function run(stage, plan, server, watch) {
    const results = await new Executor()
      .on('test:end', watch.look)
      .run(plan, server, { disposable: selection.disposable });
    audit(`the ${stage}`, watch);
    if (selection.verbose && (stage === 'first run' || !passes(results)))
      await explain(`${label} ${stage}`, plan, results);
    return results;
  }

  try {
    const plan = await withServer(commandOf(name, selection), selection, async (server, watch) => {
      const plan = await new Planner().on('plan:call', watch.look).plan(server, { ...optionsOf(selection), seed });
      audit('planning', watch);
      const results = await run('first run', plan, server, watch);
      trial.alarms = testsOf(results).filter(isAlarm).map(describeTest);
      trial.tests = results.summary.total_tests;
      trial.tested = results.summary.tool_coverage.tested ?? 0;
      trial.tools = results.summary.tool_coverage.total ?? 0;
      trial.passesAgain = passes(await run('second run', plan, server, watch));
      return plan;
    });
    trial.passesFresh = passes(
      await withServer(commandOf(name, selection), selection, (server, watch) => run('fresh run', plan, server, watch)),
    );
  } catch (thrown) {
    trial.alarms.push(`It threw: ${reasonOf(thrown)}`);
  }
  return trial;
}

/** @param {RunResults} results */
const passes = ({ summary }) => summary.total_tests > 0 && summary.fail + summary.error === 0;

/** @param {string} name */
export const fileOf = (name) => fileURLToPath(new URL(`../planted/${name}.js`, import.meta.url));

/** @param {string} name @param {Selection} selection */
const commandOf = (name, { nonsense }) => [
  ...(nonsense ? [fileURLToPath(new URL('nonsense.js', import.meta.url))] : []),
  fileOf(name),
];

/** @template T @param {string[]} args @param {Selection} selection @param {(server: ToolServer, watch: StateWatch) => Promise<T>} work */
function withServer(args, { rest }, work) {
  return inNewFolder(async (folder) => {
    const STATE_FILE = join(folder, 'state.json');
    const on = async (/** @type {ServerTarget} */ target) => {
      const server = await connect(target);
      return work(server, new StateWatch(STATE_FILE)).finally(() => server.close());
    };
    return rest
      ? withRestFace(args, { STATE_FILE }, (url) => on({ openapi: `${url}/openapi.json`, url }))
      : on({ command: process.execPath, args, env: { STATE_FILE } });
  });
}
