import * as z from 'zod';
import { tryParseJson } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import { readStorageState } from '../browser/storage-state.js';
import { faultIn, ToolError } from '../errors.js';
import { defineTool, EFFECTS, type ToolkitTool } from '../tool.js';
import { ANALYSIS, type Analysis } from './analysis.js';
import { readExported } from './exported.js';
import { featureOf, saveFeatures } from './features.js';
import { interpreter } from './interpreter.js';
import { lookAt } from './live.js';
import { flowScenario, type Scenario, smokeScenarios } from './scenarios.js';
import { analysisOf } from './structure.js';

const EXAMPLE = {
  screens: [{ name: 'Home', controls: 1, control_details: [{ name: 'SaveButton', type: 'button', text: 'Save' }] }],
  data_sources: ['SharePoint'],
  special_selectors: 'data-control-name',
};

const analyzePowerApps = defineTool({
  name: 'analyze_power_apps',
  title: 'Analyze a Power Apps canvas app',
  description:
    "Lists a canvas app's screens, controls, data sources and navigation, and how to select its controls. It reads an export, which tells the most, or looks at the running app without clicking.",
  effects: EFFECTS.browses,
  input: z.strictObject({
    app_url: z
      .string()
      .describe(
        'The http(s) address of a running app, or the path or file: URL of an .msapp, a .pa.yaml file or a folder of them.',
      ),
    credentials: z.string().optional().describe('The path of a saved Playwright storage state. Never a password.'),
    timeout_ms: z
      .int()
      .min(100)
      .max(120_000)
      .default(20_000)
      .describe('How long a running app may take to show its controls.'),
  }),
  output: ANALYSIS,
  async run(input, context) {
    const app_url = input.app_url.trim();
    if (/^https?:/i.test(app_url)) return lookAt({ ...input, app_url }, context);
    if (input.credentials) await readStorageState(input.credentials, context.root, 'credentials');
    return analysisOf(await readExported(app_url, context.root));
  },
});

const generatePowerAppsTests = defineTool({
  name: 'generate_power_apps_tests',
  title: 'Generate tests for a canvas app',
  description:
    'Writes Gherkin features for an analyzed canvas app: a smoke scenario for each reachable screen, and one for each flow. What it cannot work out becomes a pending step, and is listed.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    app_analysis: z
      .union([z.looseObject({}), z.string()])
      .describe('The output of analyze_power_apps, as an object or as JSON text.')
      .meta({ examples: [EXAMPLE] }),
    test_scenarios: z
      .array(z.string().max(2000))
      .max(200)
      .default([])
      .describe('User flows in words, such as "open the details screen and save".')
      .meta({ examples: [['open the home screen and save']] }),
    output_dir: z.string().optional().describe('A folder to write the features to. Without it, nothing is written.'),
  }),
  output: z.object({
    feature_files: z.array(z.object({ name: z.string(), content: z.string(), path: z.string().optional() })),
    scenario_count: z.int(),
    pending_steps: z.array(z.object({ scenario: z.string(), step: z.string(), reason: z.string() })),
    unreachable_screens: z.array(z.string()).describe('No known formula leads to them, so they have no scenario.'),
    notes: z.array(z.string()),
  }),
  async run({ app_analysis, test_scenarios, output_dir }, { root, model, signal }) {
    const app = analysisIn(app_analysis);
    const smoke = smokeScenarios(app);
    const interpret = interpreter({ model, signal });
    const flows: Scenario[] = [];
    for (const flow of new Set(test_scenarios)) {
      const scenario = await flowScenario(flow, app, interpret);
      // pytest-bdd keeps only the last of two scenarios with one name.
      const isTaken = scenario.name === '' || flows.some(({ name }) => name === scenario.name);
      flows.push(isTaken ? { ...scenario, name: `${scenario.name} (flow ${flows.length + 1})`.trim() } : scenario);
    }
    const files = [
      { name: 'power_apps_smoke.feature', content: featureOf('Screens open', 'smoke', smoke.scenarios, app) },
    ];
    if (flows.length > 0)
      files.push({ name: 'power_apps_flows.feature', content: featureOf('User flows', 'flows', flows, app) });
    const all = [...smoke.scenarios, ...flows];
    return {
      feature_files: output_dir === undefined ? files : await saveFeatures(files, output_dir, root),
      scenario_count: all.length,
      pending_steps: all.flatMap(({ name, steps }) =>
        steps.flatMap(({ text, pending }) =>
          pending ? { scenario: name, step: text, reason: oneLine(pending, 400) } : [],
        ),
      ),
      unreachable_screens: smoke.unreachable,
      notes: [
        ...(app.app_url ? [] : ["Set APP_URL to the app's play address before a run."]),
        ...all.flatMap(({ notes }) => notes),
      ],
    };
  },
});

export const POWER_APPS_TOOLS: readonly ToolkitTool[] = [analyzePowerApps, generatePowerAppsTests];

function analysisIn(given: object | string): Analysis {
  const refuse = (why: string) =>
    new ToolError('INVALID_INPUT', `${why}.`, 'Pass the output of analyze_power_apps as it is.');
  const value = typeof given === 'string' ? tryParseJson(given) : given;
  if (value === undefined) throw refuse('app_analysis is not JSON');
  const { data, error } = ANALYSIS.safeParse(value);
  if (!data) throw refuse(faultIn(error, 'app_analysis'));
  // An analysis of ours leaves the start screen out only when a formula chooses it.
  const start_screen = data.start_screen ?? (data.source ? undefined : data.screens[0]?.name);
  if (start_screen && !data.screens.some(({ name }) => name === start_screen))
    throw refuse(`app_analysis.start_screen, "${oneLine(start_screen)}", is not one of its screens`);
  return { ...data, start_screen };
}
