import { connect, Executor, Planner } from 'mcp-uat';
import { install } from './real-servers.js';
import { explain, inNewFolder } from './trial.js';

/** @import { JsonObject, Outcome, Plan, RunResults, TestResult, ToolServer, Warning } from 'mcp-uat' */

/**
 * A call as it crossed the wire. The predicates read these, so they do not rest on what a test says of itself.
 *
 * @typedef {object} Call
 * @property {string} tool
 * @property {JsonObject} args
 * @property {boolean} bare The request had no `arguments` key.
 * @property {boolean} ok The server answered, and flagged no error.
 * @property {string} text
 * @property {Call[]} earlier The calls of the tests before this one, in order.
 *
 * @typedef {{ test: TestResult, calls: Call[] }} Step
 *
 * @typedef {object} Finding A test that failed or had an error, or a warning.
 * @property {string} kind The failure's kind, the warning's code, or `error`.
 * @property {string} message
 * @property {string} [tool]
 * @property {TestResult} [test]
 * @property {Call[]} calls Those of its test.
 * @property {Step[]} after The tests that its test builds on.
 * @property {'fail' | 'error' | 'warning'} level
 *
 * @typedef {{ plan: Plan, steps: Step[], findings: Finding[] }} RealRun
 */

/**
 * Plans and runs against a real server, in a new folder that is also its home.
 *
 * @param {string} name @param {import('./real-servers.js').RealServer} real @param {boolean} verbose
 * @returns {Promise<RealRun>}
 */
export function runReal(name, real, verbose) {
  const entry = install(real);
  return inNewFolder(async (folder) => {
    const { args = [], env } = real.settings?.(folder) ?? {};
    const target = { command: process.execPath, args: [entry, ...args], env: { ...env, HOME: folder }, cwd: folder };
    const server = await connect(target);
    const { plan, results, steps } = await planAndRun(server, real.exclude).finally(() => server.close());
    // Whether the server exits is known only once it is closed.
    const warnings = results.warnings ?? [];
    warnings.push(...server.notices().filter(({ code }) => !warnings.some((warning) => warning.code === code)));
    if (verbose) await explain(name, plan, { ...results, warnings });
    return { plan, steps, findings: findingsOf(plan, steps, warnings) };
  });
}

/** @param {ToolServer} server @param {string[] | undefined} exclude */
async function planAndRun(server, exclude) {
  const plan = await new Planner().plan(server, { executionMode: 'full', disposable: true, exclude });
  /** @type {Call[]} */
  const log = [];
  /** @type {Map<string, Call[]>} */
  const callsOf = new Map();
  let start = 0;
  const callTool = server.callTool.bind(server);
  server.callTool = async (tool, args, options) => {
    const outcome = await callTool(tool, args, options);
    log.push({ tool, args: args ?? {}, bare: !args, ...read(outcome), earlier: log.slice(0, start) });
    return outcome;
  };
  const executor = new Executor().on('test:end', ({ result }) => {
    callsOf.set(result.id, log.slice(start));
    start = log.length;
  });
  /** @type {RunResults} */
  const results = await executor.run(plan, server);
  const steps = results.phases.flatMap(({ tests }) =>
    tests.map((test) => ({ test, calls: callsOf.get(test.id) ?? [] })),
  );
  return { plan, results, steps };
}

/** @param {Outcome} outcome */
function read(outcome) {
  if (outcome.kind !== 'result') return { ok: false, text: outcome.message };
  const { content, isError } = outcome.result;
  const blocks = /** @type {{ text?: string }[]} */ (Array.isArray(content) ? content : []);
  return { ok: isError !== true, text: blocks.map((block) => block.text ?? '').join('\n') };
}

/** @param {Plan} plan @param {Step[]} steps @param {Warning[]} warnings @returns {Finding[]} */
function findingsOf(plan, steps, warnings) {
  const needs = new Map(plan.phases.flatMap(({ tests }) => tests.map((test) => [test.id, test.needs ?? []])));
  /** @param {string | undefined} id */
  function about(id) {
    const step = steps.find(({ test }) => test.id === id);
    const earlier = step ? [...(step.test.after ?? []), ...(needs.get(step.test.id) ?? [])] : [];
    return { calls: [], ...step, after: steps.filter(({ test }) => earlier.includes(test.id)) };
  }
  return [
    ...steps.flatMap(({ test: { id, tool, status, failure_kind, error_details = '' } }) =>
      status === 'fail' || status === 'error'
        ? [{ level: status, kind: failure_kind ?? status, message: error_details, tool, ...about(id) }]
        : [],
    ),
    ...warnings.map(({ code, message, tool, test_id }) => ({
      level: /** @type {const} */ ('warning'),
      kind: code,
      message,
      tool,
      ...about(test_id),
    })),
  ];
}
