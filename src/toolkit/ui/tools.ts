import type { Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { shorten } from '../../core/text.js';
import {
  click,
  eventually,
  fill,
  pagePattern,
  shows,
  singleSpaced,
  statusOf,
  textOf,
  unlessNavigating,
} from '../browser/gestures.js';
import { ENGINES } from '../browser/launch.js';
import { ACTION, VIEWPORT } from '../recording/format.js';
import { defineTool, EFFECTS, type ToolContext } from '../tool.js';
import { Driver } from './driver.js';

const MOST_CHARACTERS = 20_000;

const TAB = z.int().min(0).default(0).describe('Which tab, in the order of opening.');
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
};
const PAGE = z.object({ url: z.string(), title: z.string(), status: z.int().describe('The HTTP status of the page.') });
const AFTER = PAGE.extend({ dialog: z.string().optional().describe('What a dialog said, if one opened.') });

type Target = Omit<z.output<z.ZodObject<typeof TARGET>>, 'locator'> & { locator?: string };

const whereIs = async (page: Page) => ({
  url: page.url(),
  title: await page.title().catch(() => ''),
  status: await statusOf(page),
});

/** Does something to an element, or with no locator to whatever has the focus, and says where that led. */
function act(target: Target, { keep }: ToolContext, gesture: (element: Locator, timeout: number) => Promise<unknown>) {
  const driver = keep(Driver);
  return driver.use(async () => {
    const { locator, timeout_ms } = target;
    const page = await driver.page(target);
    driver.dialogs?.expect(target.dialog);
    const element = locator ? await driver.element(page, { ...target, locator }) : page.locator(':focus, body').last();
    await gesture(element, Math.max(timeout_ms, 1000));
    await driver.settle();
    return { ...(await whereIs(page)), dialog: driver.dialogs?.shown };
  });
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
    viewport: VIEWPORT.optional(),
    browser: z.enum(ENGINES).optional().describe('The default is chromium.'),
    headless: z.boolean().optional().describe('The default is true.'),
  }),
  output: PAGE,
  async run({ url, tab, fresh, viewport, browser, headless }, { keep, browsers }) {
    await browsers.checkUrl(url);
    const driver = keep(Driver);
    return driver.use(async () => {
      const page = await driver.open({ viewport, engine: browser, headless }, { tab, fresh });
      await browsers.visit(page, url);
      await driver.settle();
      return whereIs(page);
    });
  },
});

const { checked, clicks, button, modifiers } = ACTION.shape;

const clickOn = defineTool({
  name: 'ui_click',
  title: 'Click',
  description: 'Clicks an element of the open page, once it is visible, still and uncovered.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    ...TARGET,
    checked: checked.describe('Leave a checkbox or a radio button in this state.'),
    clicks,
    button,
    modifiers,
  }),
  output: AFTER,
  run: (input, context) => act(input, context, (element, timeout) => click(element, input, timeout)),
});

const fillIn = defineTool({
  name: 'ui_fill',
  title: 'Fill in a field',
  description: 'Replaces the text in a field of the open page.',
  effects: EFFECTS.acts,
  input: z.strictObject({ ...TARGET, value: z.union([z.string(), z.number()]).describe('The text to put there.') }),
  output: AFTER,
  run: (input, context) => act(input, context, (element, timeout) => fill(element, String(input.value), timeout)),
});

const select = defineTool({
  name: 'ui_select',
  title: 'Choose an option',
  description: 'Chooses options in a select element of the open page.',
  effects: EFFECTS.acts,
  input: z.strictObject({ ...TARGET, options: z.array(z.string()).describe('Each by its label or its value.') }),
  output: AFTER,
  run: (input, context) => act(input, context, (element, timeout) => element.selectOption(input.options, { timeout })),
});

const press = defineTool({
  name: 'ui_press',
  title: 'Press a key',
  description: 'Presses a key in an element of the open page, or in whatever has the focus.',
  effects: EFFECTS.acts,
  input: z.strictObject({
    ...TARGET,
    locator: LOCATOR.optional(),
    key: z.string().min(1).describe('Such as Enter, Escape or Control+k.'),
  }),
  output: AFTER,
  run: (input, context) => act(input, context, (element, timeout) => element.press(input.key, { timeout })),
});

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
    const driver = keep(Driver);
    return driver.use(async () => {
      const page = await driver.page(input);
      const look = async () => {
        const { all, count } = await driver.matches(page, input);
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
      if (reading.count === 0 && !wait_for_hidden) await driver.element(page, { ...input, timeout_ms: 0 });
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
    const driver = keep(Driver);
    return driver.use(async () => {
      const page = driver.current ?? (await driver.page({}));
      show(await page.screenshot({ fullPage: full_page, timeout: 10_000 }));
      return whereIs(page);
    });
  },
});

export const UI_TOOLS = [open, clickOn, fillIn, select, press, read, screenshot];
