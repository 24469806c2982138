import * as z from 'zod';
import { Secrecy } from '../agents/planning/document/secrecy.js';
import { MOST_STEPS, type Scenario, type ScenarioStep, STEP_GUIDE } from '../agents/planning/guest/scenario.js';
import { whyNever } from '../agents/planning/permissions.js';
import { operationsOf } from '../contract/draft/operations.js';
import { compact, type Json, type JsonObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine, shorten } from '../core/text.js';
import { formatScenarios } from '../plan/scenarios.js';
import { stampOf } from '../plan/stamp.js';
import type { TestCase } from '../plan/types.js';
import type { TestResult } from '../results/types.js';
import { accessOf, isAmong, withContract } from '../run/guard/permissions.js';
import { ToolError } from '../toolkit/errors.js';
import { EFFECTS } from '../toolkit/tool.js';
import type { Watcher } from './runs.js';
import { type Agents, defineTool } from './tool.js';
import type { Visit } from './visit.js';

const MOST_CHARS = { reply: 6000, step: 500 };

const parameters = z.looseObject({}).optional();
const store = z.record(z.string(), z.string()).optional().describe('Names, each with a path such as response.id.');
const scenario = z.strictObject({
  name: z.string().min(1).max(100).describe('What should hold, in a few words.'),
  steps: z
    .array(z.strictObject({ tool: z.string(), parameters, pass_criteria: z.array(z.string()).optional(), store }))
    .min(1)
    .max(MOST_STEPS),
});
const tried = z.object({
  status: z.enum(['pass', 'fail', 'error']).describe('error: a step could not be made or decided.'),
  steps: z.array(
    z.object({ tool: z.string(), status: z.string(), details: z.string().optional(), reply: z.string().optional() }),
  ),
  file: z.string().optional(),
});

const listTools = defineTool({
  name: 'list_tools',
  title: "List the server's tools",
  description:
    'Lists the tools of the server under test, and says which the user has not allowed. With a name, it gives the whole definition of that tool.',
  effects: EFFECTS.browses,
  input: z.strictObject({ name: z.string().max(200).optional() }),
  output: z.object({ tools: z.array(z.looseObject({ name: z.string(), withheld: z.string().optional() })) }),
  async run({ name }, context) {
    const options = await context.workspace.planOptions();
    const server = await context.start(context.signal);
    const all = await server.listTools({ signal: context.signal }).finally(() => server.close());
    const { redactor } = new Secrecy(server, all, options);
    const permissions = withContract(options, options.contract);
    const chosen = all.filter((tool) => name === undefined || tool.name === name);
    if (name !== undefined && chosen.length === 0) {
      const names = all.map((tool) => tool.name);
      const fix = `${didYouMean(name, names)}Leave out the name to list them.`;
      throw new ToolError('INVALID_INPUT', `The tool "${oneLine(name)}" was not found.`, fix);
    }
    const operations = operationsOf(all);
    const tools = chosen.map((tool) => {
      const mayWrite = permissions.allowWrites || permissions.disposable || isAmong(tool.name, permissions.include);
      const refusals = operations
        .filter((op) => op.tool.name === tool.name)
        .map((op) => whyNever(op, permissions)?.reason);
      const isAllowed = mayWrite || accessOf(tool, permissions) === 'reads';
      const withheld = refusals.every(Boolean)
        ? refusals[0]
        : isAllowed
          ? undefined
          : 'nothing says that it only reads';
      const takes = Object.keys(Object(Object(tool.inputSchema).properties));
      const shown =
        name === undefined
          ? { description: oneLine(redactor.text(tool.description ?? ''), 300), takes }
          : (redactor.data({ ...tool } as Json) as JsonObject);
      return compact({ name: tool.name, ...shown, withheld });
    });
    return { tools };
  },
});

const callTool = defineTool({
  name: 'call_tool',
  title: 'Call a tool of the server',
  description:
    'Makes one call through the guard. Put ${RUN_ID} in a text of each record that you create; only such records can be changed or deleted. They last from call to call, and are removed when any other tool starts the server anew.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    tool: z.string(),
    parameters,
    store,
    restart: z.boolean().optional().describe('First start the server anew, as after an edit.'),
  }),
  output: z.object({
    outcome: z.enum(['accepted', 'refused', 'broke']),
    reply: z.string(),
    stored: z.looseObject({}).optional().describe('Later calls write each as ${NAME}.'),
  }),
  async run({ restart, ...step }, context) {
    const visit = await context.visit(context, { anew: restart });
    const result = await visit.guest.call(compact(step) as ScenarioStep, context.signal);
    const details = visit.redactor.text(result.error_details ?? result.skip_reason ?? '');
    if (result.status !== 'fail' && result.response === undefined)
      throw new ToolError(
        'INVALID_INPUT',
        details,
        'Change only records that have ${RUN_ID} in a text. Only the user can allow more.',
      );
    const broke = result.status === 'fail' && result.failure_kind !== 'store';
    return {
      outcome: broke ? ('broke' as const) : result.refused ? ('refused' as const) : ('accepted' as const),
      reply: [details, replyOf(result, visit, MOST_CHARS.reply)].filter(Boolean).join('\n'),
      stored: result.variables_stored && visit.redactor.data(result.variables_stored),
    };
  },
});

const replyOf = ({ output, response = '' }: TestResult, { redactor }: Visit, length: number) =>
  shorten(redactor.text([output, asText(response)].filter(Boolean).join('\n')), length);

async function tryScenario(given: z.output<typeof scenario>, context: Agents & Watcher) {
  const visit = await context.visit(context, { anew: true });
  const sketches = visit.guest.sketchesOf(JSON.parse(JSON.stringify(given)) as Scenario);
  const results = await visit.guest.try(sketches, context.signal);
  const last = results.at(-1)?.status;
  const steps = results.map((result) => ({
    tool: result.tool,
    status: result.status,
    details: result.error_details && oneLine(visit.redactor.text(result.error_details), MOST_CHARS.step),
    reply: replyOf(result, visit, MOST_CHARS.step) || undefined,
  }));
  return {
    visit,
    sketches,
    outcome: { status: last === 'pass' || last === 'fail' ? last : ('error' as const), steps },
  };
}

const checkScenario = defineTool({
  name: 'check_scenario',
  title: 'Try a scenario',
  description: `Starts the server anew, and runs steps with criteria on fresh records, up to the first that does not pass.\n${STEP_GUIDE}`,
  effects: EFFECTS.acts,
  input: scenario,
  output: tried,
  run: async (given, context) => (await tryScenario(given, context)).outcome,
});

const saveScenario = defineTool({
  name: 'save_scenario',
  title: 'Try a scenario, and save it',
  description:
    'As check_scenario, and unless the status is error, saves it as a short plan that run_tests runs from then on. It replaces a saved scenario of that name.',
  effects: EFFECTS.acts,
  input: scenario,
  output: tried,
  async run(given, context) {
    const { visit, sketches, outcome } = await tryScenario(given, context);
    if (outcome.status === 'error') return outcome;
    const tests = sketches.map(({ needs: _, ...test }) => ({ ...test, generated: stampOf(test) }) as TestCase);
    const { allowWrites, disposable, include } = visit.options;
    const allowed = compact({
      allow_writes: allowWrites || disposable,
      include: include?.length ? include : undefined,
    });
    const text = await formatScenarios(tests, { ...allowed, ...visit.guest.bindings });
    return { ...outcome, file: await context.workspace.saveScenario(given.name, visit.redactor.label(text)) };
  },
});

export const CALL_TOOLS = [listTools, callTool, checkScenario, saveScenario];
