import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import * as z from 'zod';
import { referencesIn } from '../../core/template.js';
import { formatPlan, savedFormat } from '../../plan/save.js';
import { ENGINES, hasDisplay } from '../browser/launch.js';
import { BrowserSession } from '../browser/session.js';
import { readStorageState, saveStorageState } from '../browser/storage-state.js';
import { ToolError } from '../errors.js';
import { stamped, writeGenerated } from '../generated.js';
import { defineTool, EFFECTS, type ToolContext } from '../tool.js';
import { ACTION, type Action, VIEWPORT } from './format.js';
import { Playback, STEP } from './playback.js';
import { Recorders } from './recorders.js';
import { findRecording, placeFor, withPaths } from './store.js';
import { planFromRecording } from './to-plan.js';
import { specFromRecording } from './to-spec.js';

const RECORDING_ID = z
  .string()
  .min(1)
  .describe('The id that start_recording returned, or the path of a saved recording.');

const STORAGE_STATE = z.string().optional().describe('Start with the sign-in that is saved in this file.');
const SAVE_STORAGE_STATE = z
  .string()
  .optional()
  .describe('Save the cookies and storage at the end to this file, such as .uat/signed-in.json. It is a secret.');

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
    storage_state: STORAGE_STATE,
  }),
  output: z.object({
    recording_id: z.string(),
    browser_port: z.int().nullable().describe("Chromium's debugging port on 127.0.0.1. Other browsers have none."),
    status: z.literal('recording'),
    headless: z.boolean(),
    save_path: z.string(),
  }),
  async run({ browser, headless = !hasDisplay(), viewport, base_url, save_path, ...input }, { root, browsers, keep }) {
    const id = randomUUID();
    const url = base_url ? await browsers.checkUrl(base_url) : undefined;
    const file = await placeFor(root, id, save_path);
    // An error in reading it keeps the value to itself, in case a password was given.
    if (input.storage_state) await readStorageState(input.storage_state, root);
    const storage_state = input.storage_state ? await root.resolve(input.storage_state) : undefined;
    const { port = null } = await keep(Recorders).start({ id, browser, headless, viewport, url, file, storage_state });
    return { recording_id: id, browser_port: port, status: 'recording' as const, headless, save_path: file };
  },
});

const stopRecording = defineTool({
  name: 'stop_recording',
  title: 'Stop recording',
  description:
    'Stops a recording, closes its browser and returns its actions. For one that has already stopped, it returns them again.',
  effects: { ...EFFECTS.writes, destructiveHint: false },
  input: z.strictObject({ recording_id: RECORDING_ID, save_storage_state: SAVE_STORAGE_STATE }),
  output: z.object({
    recording_id: z.string(),
    actions: z.array(ACTION),
    screenshots: z.array(z.string()),
    duration_ms: z.number(),
    variables: z.array(z.string()).describe('The variables that stand for passwords.'),
    save_path: z.string(),
    storage_state: z.string().optional().describe('Where the state was saved.'),
    warnings: z.array(z.string()),
  }),
  async run({ recording_id, save_storage_state }, { root, keep }) {
    const recorder = keep(Recorders).get(recording_id);
    if (save_storage_state && !recorder?.isOpen) {
      const fix = 'Play the recording back with save_storage_state.';
      throw new ToolError('NO_PAGE', 'The browser has closed, so its state cannot be saved.', fix);
    }
    const state = save_storage_state ? await recorder?.saveState(save_storage_state) : undefined;
    await recorder?.end();
    const { recording, file } = await findRecording(root, recording_id);
    const { id, actions, screenshots, duration_ms, variables } = recording;
    const warnings = [...recording.warnings, ...(state?.warnings ?? [])];
    return {
      recording_id: id,
      actions,
      screenshots,
      duration_ms,
      variables,
      save_path: file,
      storage_state: state?.path,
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
    storage_state: STORAGE_STATE.describe('The sign-in to start with. The default is the one of the recording.'),
    save_storage_state: SAVE_STORAGE_STATE,
    heal: z.boolean().default(true).describe('With false, a broken locator fails its step.'),
    timeout_ms: z.int().min(100).max(120_000).default(8000).describe('How long each step may wait.'),
  }),
  output: z.object({
    success: z.boolean(),
    steps_passed: z.int().describe('Healed steps are among these.'),
    steps_failed: z.int(),
    steps_healed: z.int(),
    steps_undecided: z.int().describe('Those that could not be recorded.'),
    steps_skipped: z.int(),
    failure_reasons: z.array(z.string()),
    duration_ms: z.int(),
    steps: z.array(STEP),
    trace: z.string().optional().describe('After a failure. Open it with: npx playwright show-trace FILE'),
    storage_state: z.string().optional().describe('Where the state was saved, after a success.'),
    warnings: z.array(z.string()).optional(),
  }),
  async run({ recording_id, headless, slow_motion, base_url, heal, timeout_ms, variables: given, ...input }, context) {
    const started = Date.now();
    const { id, actions, viewport, browser, storage_state } = await finished(recording_id, context);
    if (actions.length === 0)
      throw new ToolError(
        'INVALID_INPUT',
        'The recording has no actions, so playing it would show nothing.',
        'Record again.',
      );
    const variables = { ...context.variables, ...context.keep(Recorders).get(id)?.passwords, ...given };
    const missing = variablesOf(actions).find((name) => !Object.hasOwn(variables, name));
    if (missing) {
      const fix = `Pass variables: { "${missing}": "…" }, or start the toolkit with UAT_VAR_${missing} in its environment.`;
      throw new ToolError(
        'MISSING_VARIABLE',
        `The recording needs a value for ${missing}, since it keeps no password.`,
        fix,
      );
    }
    const baseUrl = base_url && (await context.browsers.checkUrl(base_url));
    const options = { variables, baseUrl, heals: heal, timeoutMs: timeout_ms, slowMotionMs: slow_motion };
    const { browsers, root, signal } = context;
    const signIn = input.storage_state ?? storage_state;
    const storageState = signIn ? await readStorageState(signIn, root) : undefined;
    const session = await BrowserSession.open(browsers, { engine: browser, headless, viewport, storageState });
    signal.addEventListener('abort', () => void session.close());
    try {
      const steps = await new Playback(session, options, context).play(actions);
      const having = (...outcomes: string[]) => steps.filter(({ outcome }) => outcomes.includes(outcome));
      const [hasFailed, stops] = [having('failed').length > 0, having('failed', 'undecided')];
      const screenshot = hasFailed && (await session.current?.screenshot({ timeout: 5000 }).catch(() => undefined));
      if (screenshot) context.show(screenshot);
      const secrets = Object.values(variables);
      const savePath = stops.length === 0 && input.save_storage_state;
      const state = savePath ? await saveStorageState(session.context, savePath, root, secrets) : undefined;
      return {
        success: stops.length === 0,
        steps_passed: having('passed', 'healed').length,
        steps_failed: having('failed').length,
        steps_healed: having('healed').length,
        steps_undecided: having('undecided').length,
        steps_skipped: having('skipped').length,
        failure_reasons: stops.map(({ step, type, reason }) => `Step ${step} (${type}): ${reason}`),
        duration_ms: Date.now() - started,
        steps,
        trace: hasFailed ? await session.saveTrace(secrets).catch(() => undefined) : undefined,
        storage_state: state?.path,
        warnings: state?.warnings,
      };
    } finally {
      await session.close();
    }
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
      planFromRecording(
        withPaths(recording, (path) => context.root.relative(path)),
        { name },
      ),
      output_path ? savedFormat(output_path) : 'yaml',
    );
    return {
      plan,
      output_path: output_path && (await context.root.write(output_path, plan)),
      secrets: recording.variables,
    };
  },
});

const recordingToSpec = defineTool({
  name: 'recording_to_spec',
  title: 'Turn a recording into a Playwright test',
  description:
    'Writes a Playwright Test spec in TypeScript from a recording. It runs as it is, with npx playwright test.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    recording_id: RECORDING_ID,
    name: z.string().min(1).optional().describe("The test's title."),
    output_path: z
      .string()
      .regex(/\.[cm]?ts$/, 'Give a name such as tests/claim.spec.ts')
      .optional()
      .describe('Where to save the spec. Without it the spec is only returned, and its paths start from the root.'),
    overwrite: z.boolean().default(false).describe('Replace a file that a person wrote or edited.'),
  }),
  output: z.object({
    spec: z.string(),
    output_path: z.string().optional(),
    variables: z.array(z.string()).describe('The environment variables that it needs.'),
  }),
  async run({ recording_id, name, output_path, overwrite }, context) {
    const { root } = context;
    const recording = await finished(recording_id, context);
    const folder = output_path ? dirname(await root.resolve(output_path)) : root.path;
    const spec = stamped(specFromRecording(recording, { name, folder }), '//');
    const saved = output_path && (await writeGenerated(root, output_path, spec, overwrite));
    return { spec, output_path: saved, variables: variablesOf(recording.actions) };
  },
});

const variablesOf = (actions: Action[]) =>
  referencesIn(actions.flatMap(({ value = '', dialog }) => [value, dialog?.text ?? '']));

/** A recording, which is stopped first if it is still being made. */
export async function finished(idOrPath: string, { root, keep }: ToolContext) {
  await keep(Recorders).get(idOrPath)?.end();
  return (await findRecording(root, idOrPath)).recording;
}

export const RECORDING_TOOLS = [startRecording, stopRecording, playbackRecording, recordingToPlan, recordingToSpec];
