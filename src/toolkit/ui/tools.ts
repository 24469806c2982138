import type { Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { shorten } from '../../core/text.js';
import {
  click,
  drag,
  eventually,
  shows,
  singleSpaced,
  statusOf,
  textOf,
  unlessNavigating,
  upload,
} from '../browser/gestures.js';
import { ENGINES } from '../browser/launch.js';
import { pagePattern } from '../browser/patterns.js';
import { readStorageState } from '../browser/storage-state.js';
import { ToolError } from '../errors.js';
import { ACTION, VIEWPORT } from '../recording/format.js';
import { defineTool, EFFECTS, type ToolContext, type ToolkitTool } from '../tool.js';
import { Driver, elementAt, matchesAt } from './driver.js';

const MOST_CHARACTERS = 20_000;

const TAB = z.int().min(0).max(1000).default(0).describe('Which tab, in the order of opening.');
const LOCATOR = z.string().min(1).describe('A locator, such as role=button[name="Save"] or #email.');
const WHERE = {
  frames: z.array(z.string()).optional().describe('A locator for each iframe around the element, outermost first.'),
  tab: TAB,
  // A run waits 30 s for a reply, and the element and then the action may each take this long.
  timeout_ms: z.int().min(0).max(120_000).default(5000).describe('How long to wait for the element.'),
};
const TARGET = {
  locator: LOCATOR,
  ...WHERE,
  dialog: ACTION.shape.dialog.describe('How to answer a confirm or a prompt. By default it is declined.'),
  download: z.boolean().optional().describe('Wait for the file that it downloads.'),
};
const PAGE = z.object({ url: z.string(), title: z.string(), status: z.int().describe('The HTTP status of the page.') });
const AFTER = PAGE.extend({
  dialog: z.string().optional().describe('What a dialog said, if one opened.'),
  download: z.string().optional().describe('The name of the file that was waited for, if it came whole.'),
});

type Target = Omit<z.output<z.ZodObject<typeof TARGET>>, 'locator'> & { locator?: string };

const whereIs = async (page: Page) => ({
  url: page.url(),
  title: await page.title().catch(() => ''),
  status: await statusOf(page),
});

type Gesture<Input> = (element: Locator, input: Input, timeout: number, context: ToolContext) => Promise<unknown>;

/** A tool that does something to an element, or with no locator to whatever has the focus, and says where that led. */
function action<Shape extends z.ZodRawShape>(
  [name, title, description]: [string, string, string],
  shape: Shape,
  gesture: Gesture<z.output<z.ZodObject<Shape>>>,
): ToolkitTool {
  const run = (input: z.output<z.ZodObject<Shape>> & Target, context: ToolContext) =>
    context.keep(Driver).use(async ({ session }) => {
      const { locator, tab, timeout_ms } = input;
      const page = await session.tab(tab, timeout_ms);
      const element = locator ? await elementAt(page, { ...input, locator }) : page.locator(':focus, body').last();
      const timeout = Math.max(timeout_ms, 1000);
      const aftermath = await session.act(input, timeout, () => gesture(element, input, timeout, context));
      return { ...(await whereIs(page)), ...aftermath };
    });
  const input = z.strictObject({ ...TARGET, ...shape });
  return { name, title, description, effects: EFFECTS.acts, input, output: AFTER, run };
}

const open = defineTool({
  name: 'ui_open',
  title: 'Open a page',
  description: 'Opens a URL in the browser that the other ui_ tools drive. Cookies and storage last from call to call.',
  effects: { ...EFFECTS.acts, destructiveHint: false },
  input: z.strictObject({
    url: z.string().describe('An http or https URL, or a file: URL under the root.'),
    tab: TAB,
    fresh: z.boolean().default(false).describe('Start a new session, with no cookies and no other tabs.'),
    storage_state: z.string().optional().describe('Start a new session with the sign-in that is saved in this file.'),
    viewport: VIEWPORT.optional(),
    browser: z.enum(ENGINES).optional().describe('The default is chromium.'),
    headless: z.boolean().optional().describe('The default is true.'),
  }),
  output: PAGE,
  async run({ url, tab, fresh, storage_state, viewport, browser, headless }, { keep, browsers, root }) {
    await browsers.checkUrl(url);
    const storageState = storage_state ? await readStorageState(storage_state, root) : undefined;
    return keep(Driver).use(async (driver) => {
      const session = await driver.start({ viewport, engine: browser, headless, storageState }, fresh);
      return whereIs(await session.load(url, tab, { viewport }));
    });
  },
});

const { checked, clicks, button, modifiers, position } = ACTION.shape;

const ACTIONS = [
  action(
    ['ui_click', 'Click', 'Clicks an element of the open page, once it is visible, still and uncovered.'],
    {
      checked: checked.describe('Leave a checkbox or a radio button in this state.'),
      clicks,
      button,
      modifiers,
      position,
    },
    click,
  ),
  action(
    ['ui_fill', 'Fill in a field', 'Replaces the text in a field of the open page.'],
    { value: z.union([z.string(), z.number()]).describe('The text to put there.') },
    (element, { value }, timeout, { keep }) => keep(Driver).session.fill(element, String(value), timeout),
  ),
  action(
    ['ui_select', 'Choose an option', 'Chooses options in a select element of the open page.'],
    { options: z.array(z.string()).describe('Each by its label or its value.') },
    (element, { options }, timeout) => element.selectOption(options, { timeout }),
  ),
  action(
    ['ui_press', 'Press a key', 'Presses a key in an element of the open page, or in whatever has the focus.'],
    { locator: LOCATOR.optional(), key: z.string().min(1).describe('Such as Enter, Escape or Control+k.') },
    (element, { key }, timeout) => element.press(key, { timeout }),
  ),
  action(['ui_hover', 'Point', 'Moves the pointer onto an element of the open page.'], {}, (element, _, timeout) =>
    element.hover({ timeout }),
  ),
  action(
    ['ui_drag', 'Drag', 'Drags an element of the open page onto another one in the same frame.'],
    { ...WHERE, position, to: LOCATOR, to_position: position },
    async (element, input, timeout) =>
      drag(
        element,
        await elementAt(element.page(), { ...input, locator: input.to }),
        [input.position, input.to_position],
        timeout,
      ),
  ),
  action(
    ['ui_upload', 'Upload files', 'Gives files to a file field, or to the chooser that a click on the element opens.'],
    { files: z.array(z.string()).describe('Paths under the root.') },
    (element, { files }, timeout, { root }) => upload(element, files, root, timeout),
  ),
];

const read = defineTool({
  name: 'ui_read',
  title: 'Read the page',
  description:
    'Reads the text and the state of an element, or of the whole open page. It waits for what it is told to, and then reports what is there, also when that never came.',
  effects: EFFECTS.browses,
  input: z.strictObject({
    locator: LOCATOR.default('body'),
    ...WHERE,
    wait_for_text: z.string().optional().describe('Wait until the element shows this.'),
    wait_for_url: z
      .string()
      .optional()
      .describe('Wait until the page is at this URL or path. Its query and ids may differ.'),
    wait_for_hidden: z
      .boolean()
      .default(false)
      .describe('Wait until the element is hidden or gone. Then no match is no error.'),
  }),
  output: PAGE.extend({
    text: z
      .string()
      .describe("The visible text, or a field's value, with single spaces. With several matches, a line for each."),
    count: z.int(),
    visible: z.boolean().describe('Whether any match is visible.'),
    enabled: z.boolean().optional(),
    checked: z.boolean().optional(),
  }),
  run(input, { keep, signal }) {
    const { wait_for_text = '', wait_for_url, wait_for_hidden, timeout_ms } = input;
    return keep(Driver).use(async ({ session }) => {
      const page = await session.tab(input.tab, timeout_ms);
      const look = async () => {
        const { all, count } = await matchesAt(page, input);
        const seen = (await all?.filter({ visible: true }).all()) ?? [];
        const texts = await Promise.all(seen.slice(0, 200).map((element) => textOf(element, 1000)));
        const text = texts.map(singleSpaced).join('\n');
        const only = count === 1 ? all : undefined;
        const state = {
          enabled: await only?.isEnabled({ timeout: 1000 }),
          checked: await only?.isChecked({ timeout: 1000 }).catch(() => undefined),
        };
        return { ...(await whereIs(page)), text, count, visible: seen.length > 0, ...state };
      };
      const isAwaited = ({ url, text, visible }: Awaited<ReturnType<typeof look>>) =>
        visible !== wait_for_hidden &&
        shows(text, wait_for_text) &&
        (!wait_for_url || pagePattern(wait_for_url).test(url));
      const reading =
        (await eventually(timeout_ms, () => look().then((now) => isAwaited(now) && now, unlessNavigating), signal)) ??
        (await look());
      // Otherwise "does not contain" would pass on an element that is not there.
      if (reading.count === 0 && !wait_for_hidden) await elementAt(page, { ...input, timeout_ms: 0 });
      return { ...reading, text: shorten(reading.text, MOST_CHARACTERS) };
    });
  },
});

const screenshot = defineTool({
  name: 'ui_screenshot',
  title: 'Take a screenshot',
  description: 'Returns an image of the tab that was last used.',
  effects: EFFECTS.browses,
  input: z.strictObject({ full_page: z.boolean().default(false).describe('Also what is below the fold.') }),
  output: PAGE,
  run({ full_page }, { keep, show }) {
    return keep(Driver).use(async ({ session }) => {
      const page = session.current ?? (await session.tab());
      show(await page.screenshot({ fullPage: full_page, timeout: 10_000 }));
      return whereIs(page);
    });
  },
});

const trace = defineTool({
  name: 'ui_trace',
  title: 'Save a trace',
  description: 'Saves a Playwright trace of the session since the last one, without passwords, cookies or tokens.',
  // It only adds a file to our own folder.
  effects: EFFECTS.browses,
  input: z.strictObject({ hide: z.array(z.string()).default([]).describe('More secrets to take out.') }),
  output: z.object({ trace: z.string().describe('Open it with: npx playwright show-trace FILE') }),
  run: ({ hide }, { keep }) => keep(Driver).use(async ({ session }) => ({ trace: await session.saveTrace(hide) })),
});

const unrecorded = defineTool({
  name: 'ui_unrecorded',
  title: 'Stand for a missing step',
  description:
    'Stands in a plan for something that could not be recorded. It always ends in an error, so the plan cannot pass.',
  effects: EFFECTS.computes,
  input: z.strictObject({ what: z.string() }),
  output: z.object({}),
  async run({ what }) {
    throw new ToolError('NOT_RECORDED', `This was not recorded: ${what}.`, 'Write the step with the ui_ tools.');
  },
});

export const UI_TOOLS = [open, ...ACTIONS, read, screenshot, trace, unrecorded];
