import { join } from 'node:path';
import * as z from 'zod';
import { formatContract } from '../contract/save.js';
import { compact, pick } from '../core/json.js';
import { asText, preview } from '../core/json-text.js';
import { oneLine, shorten } from '../core/text.js';
import { EXECUTION_MODES } from '../plan/types.js';
import { withoutRepeats } from '../report/finding-text.js';
import { briefOf } from '../report/formats/brief.js';
import { OUTPUTS } from '../run/folder/outputs.js';
import { ToolError } from '../toolkit/errors.js';
import { EFFECTS } from '../toolkit/tool.js';
import { defineTool } from './tool.js';

const MOST_CHARS = { reply: 1500, contract: 24_000 };

const SHOWN = ['id', 'tool', 'tools', 'title', 'severity', 'expected', 'actual', 'because', 'advice', 'tries'] as const;

const texts = z.array(z.string()).optional();
const verdict = z.enum(['PASS', 'FAIL', 'PARTIAL']);
const step = z.looseObject({ tool: z.string(), parameters: z.looseObject({}) });
const finding = z.looseObject({
  id: z.string(),
  tool: z.string().describe('The tool at fault.'),
  title: z.string(),
  severity: z.string(),
  steps: z.array(step).optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
});
const id = z.string().max(40).describe('The id of a finding, from run_tests.');

const runTests = defineTool({
  name: 'run_tests',
  title: 'Test the server',
  description:
    'Starts the server anew, plans tests from its tools, runs them with the saved scenarios, and gives the verdict and one finding for each fault.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    execution_mode: z
      .enum(EXECUTION_MODES)
      .optional()
      .describe('How much to test. full finds most, and takes longest.'),
  }),
  output: z.looseObject({
    verdict,
    reasons: texts,
    findings: z.array(finding),
    questions: texts,
    undecided: texts,
    untested: texts,
    left_behind: z.int().optional().describe('How many records of the run could not be deleted.'),
    report: z.string().describe('The whole report, under the root.'),
  }),
  async run({ execution_mode }, context) {
    const { report, directory } = await context.runs.test(compact({ executionMode: execution_mode }), context);
    return { ...briefOf(report), report: context.workspace.root.relative(join(directory, OUTPUTS.html.file)) };
  },
});

const rerunFinding = defineTool({
  name: 'rerun_finding',
  title: 'Check a fix',
  description: 'Starts the server anew, and runs just the steps of one finding. PASS means that it is fixed.',
  effects: EFFECTS.acts,
  input: z.strictObject({ id }),
  output: z.object({ verdict, findings: z.array(finding), undecided: texts }),
  async run({ id }, context) {
    const { verdict, findings, undecided } = briefOf((await context.runs.again(id, context)).report);
    return { verdict, findings, undecided };
  },
});

const showFinding = defineTool({
  name: 'show_finding',
  title: 'Show a finding',
  description:
    "Gives one finding whole: each step with what came back, why that is wrong, and the server's stderr. Without an id, the last run's first, if it had one.",
  effects: EFFECTS.computes,
  input: z.strictObject({ id: id.optional() }),
  output: z.object({
    finding: finding.optional(),
    first_reply: z.string().optional().describe('The whole reply when it first failed. The steps made other records.'),
    stderr: z.string().optional(),
    note: z.string().optional(),
  }),
  async run({ id }, { runs }) {
    const { finding, failure } = runs.finding(id) ?? {};
    if (!finding) return { note: 'There is no finding. run_tests looks for some.' };
    const { output, response, stderr } = failure ?? {};
    const steps = withoutRepeats(finding.steps).map(({ number, tool, parameters, outcome }) =>
      preview(parameters, MOST_CHARS.reply + 1).length > MOST_CHARS.reply
        ? { number, tool, parameters: {}, cut_parameters: preview(parameters, MOST_CHARS.reply), outcome }
        : { number, tool, parameters, outcome },
    );
    return {
      finding: { ...pick(finding, SHOWN), steps },
      first_reply: response === undefined ? undefined : shorten(output ?? asText(response), MOST_CHARS.reply),
      stderr: stderr?.slice(-MOST_CHARS.reply),
    };
  },
});

const readContract = defineTool({
  name: 'read_contract',
  title: 'Read the contract',
  description:
    'Gives, as YAML, what the last run or check took to be how the server is called and what it promises. Copy the parts that are wrong to uat.contract.yaml, and correct them there.',
  effects: EFFECTS.computes,
  input: z.strictObject({ resource: z.string().max(200).optional().describe('Only this kind of record.') }),
  output: z.object({ resources: z.array(z.string()), yaml: z.string().optional(), note: z.string().optional() }),
  async run({ resource }, { runs: { contract } }) {
    const all = Object.entries(contract?.resources ?? {});
    const resources = all.map(([name]) => name);
    if (resource !== undefined && !resources.includes(resource))
      throw new ToolError(
        'INVALID_INPUT',
        `The resource "${oneLine(resource)}" was not found.`,
        `Use one of: ${resources.join(', ') || 'none yet'}.`,
      );
    if (!contract) return { resources, note: 'Nothing has been drafted yet. run_tests or check_contract does that.' };
    const yaml = await formatContract(
      resource === undefined ? contract : { resources: Object.fromEntries(all.filter(([name]) => name === resource)) },
    );
    return yaml.length > MOST_CHARS.contract
      ? { resources, note: 'It is too long to show whole. Name a resource.' }
      : { resources, yaml };
  },
});

const checkContract = defineTool({
  name: 'check_contract',
  title: 'Check the contract',
  description:
    'Reads uat.contract.yaml, starts the server anew and tries the bindings. A mistake is an error with its line. It lists the tools for which no call works.',
  effects: EFFECTS.acts,
  input: z.strictObject({}),
  output: z.object({ resources: z.array(z.string()), blocked: z.array(z.string()), warnings: z.array(z.string()) }),
  async run(_, context) {
    const { contract, blocked, warnings, redactor } = await context.visit(context, { anew: true });
    const shown = (line: string) => oneLine(redactor.text(line), 300);
    return {
      resources: Object.keys(contract.resources ?? {}),
      blocked: blocked.map(({ tool, reason }) => shown(`${tool}: ${reason}`)),
      warnings: warnings.filter(({ code }) => /contract|unread/.test(code)).map(({ message }) => shown(message)),
    };
  },
});

export const RUN_TOOLS = [runTests, showFinding, rerunFinding, readContract, checkContract];
