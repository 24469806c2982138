import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { referencesIn } from '../../core/template.js';
import { formatPlan, savedFormat } from '../../plan/save.js';
import { ENGINES, hasDisplay } from '../browser/launch.js';
import { ToolError } from '../errors.js';
import { defineTool, EFFECTS, type ToolContext } from '../tool.js';
import { ACTION, VIEWPORT } from './format.js';
import { Playback, STEP } from './playback.js';
import { findRecording, placeFor } from './store.js';
import { Studio } from './studio.js';
import { planFromRecording } from './to-plan.js';

const RECORDING_ID = z
  .string()
  .min(1)
  .describe('The id that start_recording returned, or the path of a saved recording.');

const startRecording = defineTool({
  name: 'start_recording',
  title: 'Start recording',
  description:
    'Starts a browser and records what a person does in it, until stop_recording. Alt+click records an assertion on an element. Passwords are saved as variables.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    browser: z.enum(ENGINES).default('chromium').describe('Firefox and WebKit must be installed by Playwright.'),
    headless: z.boolean().optional().describe('The default is false where there is a display.'),
    viewport: VIEWPORT.default({ width: 1280, height: 720 }),
    base_url: z.string().optional().describe('The first page to open.'),
    save_path: z.string().optional().describe('A file or a folder under the root. The default is in .uat/recordings.'),
  }),
  output: z.object({
    recording_id: z.string(),
    browser_port: z.int().nullable().describe("Chromium's debugging port on 127.0.0.1. Other browsers have none."),
    status: z.literal('recording'),
    headless: z.boolean(),
    save_path: z.string(),
  }),
  async run({ browser, headless = !hasDisplay(), viewport, base_url, save_path }, { root, browsers, keep }) {
    const id = randomUUID();
    const url = base_url ? await browsers.checkUrl(base_url) : undefined;
    const file = await placeFor(root, id, save_path);
    const { port = null } = await keep(Studio).start({ id, browser, headless, viewport, url, file });
    return { recording_id: id, browser_port: port, status: 'recording' as const, headless, save_path: file };
  },
});

const stopRecording = defineTool({
  name: 'stop_recording',
  title: 'Stop recording',
  description:
    'Stops a recording, closes its browser and returns its actions. For one that has already stopped, it returns them again.',
  effects: { ...EFFECTS.writes, destructiveHint: false },
  input: z.strictObject({ recording_id: RECORDING_ID }),
  output: z.object({
    recording_id: z.string(),
    actions: z.array(ACTION),
    screenshots: z.array(z.string()),
    duration_ms: z.number(),
    variables: z.array(z.string()).describe('The variables that stand for passwords.'),
    save_path: z.string(),
    warnings: z.array(z.string()),
  }),
  async run({ recording_id }, { root, keep }) {
    await keep(Studio).get(recording_id)?.end();
    const { recording, file } = await findRecording(root, recording_id);
    const { id, duration_ms, variables, warnings } = recording;
    const beside = (name: string) => join(dirname(file), name);
    const actions = recording.actions.map((action) => ({
      ...action,
      screenshot: action.screenshot && beside(action.screenshot),
    }));
    return {
      recording_id: id,
      actions,
      screenshots: recording.screenshots.map(beside),
      duration_ms,
      variables,
      save_path: file,
      warnings,
    };
  },
});

const playbackRecording = defineTool({
  name: 'playback_recording',
  title: 'Play a recording back',
  description:
    'Plays a recording back in a new browser, and gives the outcome of each step. It waits for elements, heals locators that have broken, and stops at the first step that fails.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    recording_id: RECORDING_ID,
    headless: z.boolean().default(true),
    slow_motion: z.number().min(0).max(10_000).default(0).describe('Milliseconds to pause after each step.'),
    variables: z.record(z.string(), z.string()).optional().describe('Values for the passwords, such as PASSWORD.'),
    base_url: z.string().optional().describe('Play against this origin in place of the recorded one.'),
    heal: z.boolean().default(true).describe('With false, a broken locator fails its step.'),
    timeout_ms: z.int().min(100).max(120_000).default(8000).describe('How long each step may wait.'),
  }),
  output: z.object({
    success: z.boolean(),
    steps_passed: z.int().describe('Healed steps are among these.'),
    steps_failed: z.int(),
    steps_healed: z.int(),
    steps_skipped: z.int(),
    failure_reasons: z.array(z.string()),
    duration_ms: z.int(),
    steps: z.array(STEP),
  }),
  async run({ recording_id, headless, slow_motion, base_url, heal, timeout_ms, variables: given }, context) {
    const started = Date.now();
    const { id, actions, viewport, browser } = await finished(recording_id, context);
    if (actions.length === 0)
      throw new ToolError(
        'INVALID_INPUT',
        'The recording has no actions, so playing it would show nothing.',
        'Record again.',
      );
    const variables = { ...context.variables, ...context.keep(Studio).get(id)?.passwords, ...given };
    const missing = referencesIn(actions.flatMap(({ value = '', dialog }) => [value, dialog?.text ?? ''])).find(
      (name) => !Object.hasOwn(variables, name),
    );
    if (missing) {
      const fix = `Pass variables: { "${missing}": "…" }, or start the toolkit with UAT_VAR_${missing} in its environment.`;
      throw new ToolError(
        'MISSING_VARIABLE',
        `The recording needs a value for ${missing}, since it keeps no password.`,
        fix,
        { recoverable: true },
      );
    }
    const baseUrl = base_url && (await context.browsers.checkUrl(base_url));
    const options = { variables, baseUrl, heals: heal, timeoutMs: timeout_ms, slowMotionMs: slow_motion };
    const { steps, screenshot } = await context.browsers.withPage(
      { engine: browser, headless, viewport, signal: context.signal },
      (page) => new Playback(page, options, context).play(actions),
    );
    if (screenshot) context.show(screenshot);
    const having = (outcome: string) => steps.filter((step) => step.outcome === outcome);
    return {
      success: having('failed').length === 0,
      steps_passed: having('passed').length + having('healed').length,
      steps_failed: having('failed').length,
      steps_healed: having('healed').length,
      steps_skipped: having('skipped').length,
      failure_reasons: having('failed').map(({ step, type, reason }) => `Step ${step} (${type}): ${reason}`),
      duration_ms: Date.now() - started,
      steps,
    };
  },
});

const recordingToPlan = defineTool({
  name: 'recording_to_plan',
  title: 'Turn a recording into a plan',
  description: 'Writes a "mode: ui" plan from a recording, which "mcp-uat run" carries out with issues and a report.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    recording_id: RECORDING_ID,
    name: z.string().min(1).optional().describe("The app's name in reports and issues. The default is its host."),
    output_path: z
      .string()
      .optional()
      .describe('Where to save the plan, as .yaml or .json. Without it the plan is only returned.'),
  }),
  output: z.object({
    plan: z.string(),
    output_path: z.string().optional(),
    secrets: z.array(z.string()).describe('Give each to the run with --secret.'),
  }),
  async run({ recording_id, name, output_path }, context) {
    const recording = await finished(recording_id, context);
    const plan = await formatPlan(
      planFromRecording(recording, { name }),
      output_path ? savedFormat(output_path) : 'yaml',
    );
    return {
      plan,
      output_path: output_path && (await context.root.write(output_path, plan)),
      secrets: recording.variables,
    };
  },
});

/** A recording, which is stopped first if it is still being made. */
export async function finished(idOrPath: string, { root, keep }: ToolContext) {
  await keep(Studio).get(idOrPath)?.end();
  return (await findRecording(root, idOrPath)).recording;
}

export const RECORDING_TOOLS = [startRecording, stopRecording, playbackRecording, recordingToPlan];
