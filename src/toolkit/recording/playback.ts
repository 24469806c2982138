import type { BrowserContext, Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { compact } from '../../core/json.js';
import { asText, preview } from '../../core/json-text.js';
import { Redactor } from '../../core/redaction.js';
import { substitute } from '../../core/template.js';
import { pause } from '../../core/time.js';
import { Dialogs } from '../browser/dialogs.js';
import {
  click,
  eventually,
  fill,
  pagePattern,
  singleSpaced,
  statusOf,
  textOf,
  unlessNavigating,
} from '../browser/gestures.js';
import { Traffic } from '../browser/traffic.js';
import { browserSaid } from '../errors.js';
import type { ToolContext } from '../tool.js';
import { find } from './finder.js';
import { ACTION, type Action, ASSERTED_LENGTH } from './format.js';

export const STEP = z.object({
  step: z.int().describe('Counted from 1.'),
  type: ACTION.shape.type,
  selector: z.string(),
  outcome: z.enum(['passed', 'healed', 'failed', 'skipped']),
  reason: z.string().optional().describe('Why it failed, was skipped, or had to be healed.'),
  healed_locator: z.string().optional(),
  confidence: z.number().optional(),
  duration_ms: z.int(),
});

type Step = z.output<typeof STEP>;
type Outcome = Pick<Step, 'outcome' | 'reason' | 'healed_locator' | 'confidence'>;

export interface PlaybackOptions {
  variables: Record<string, string>;
  timeoutMs: number;
  slowMotionMs: number;
  heals: boolean;
  /** Takes the place of the origin of the first page. */
  baseUrl?: string;
}

/** Repeats a recording's actions in one browser context, and stops at the first that fails. */
export class Playback {
  readonly #tools: ToolContext;
  readonly #options: PlaybackOptions;
  readonly #context: BrowserContext;
  readonly #traffic: Traffic;
  readonly #tabs = new Map<number, Page>();
  #current: Page;
  readonly #dialogs: Dialogs;

  constructor(page: Page, options: PlaybackOptions, tools: ToolContext) {
    this.#tools = tools;
    this.#options = options;
    this.#context = page.context();
    this.#traffic = new Traffic(this.#context);
    this.#current = page;
    this.#dialogs = new Dialogs(this.#context);
  }

  async play(actions: readonly Action[]): Promise<{ steps: Step[]; screenshot?: Buffer }> {
    const { text: hide } = new Redactor(Object.values(this.#options.variables).filter((value) => value.length > 3));
    const home = actions.find(({ type }) => type === 'navigate')?.value;
    const steps: Step[] = [];
    let failed: number | undefined;
    for (const [i, action] of actions.entries()) {
      const started = Date.now();
      const skipped: Outcome = { outcome: 'skipped', reason: `Step ${failed} failed.` };
      const outcome = failed
        ? skipped
        : await this.#perform(action, home).catch(
            (thrown): Outcome => ({ outcome: 'failed', reason: browserSaid(thrown) }),
          );
      const { type, selector } = action;
      steps.push(
        compact({
          step: i + 1,
          type,
          selector,
          ...outcome,
          reason: outcome.reason && hide(outcome.reason),
          duration_ms: Date.now() - started,
        }),
      );
      if (outcome.outcome === 'failed') failed = i + 1;
      this.#tools.progress(i + 1, actions.length);
      if (!failed) await pause(this.#options.slowMotionMs, this.#tools.signal);
    }
    if (failed) return { steps, screenshot: await this.#current.screenshot({ timeout: 5000 }).catch(() => undefined) };
    // The last click may have started a request that closing the page would cancel.
    await this.#traffic.settle();
    return { steps };
  }

  async #perform(action: Action, home: string | undefined): Promise<Outcome> {
    const { timeoutMs, heals, baseUrl } = this.#options;
    const { browsers, model, signal } = this.#tools;
    const value = this.#filled(action.value ?? '');
    const page = await this.#tab(action);
    if (!page) return { outcome: 'failed', reason: 'No new tab was opened.' };
    this.#current = page;
    const { dialog } = action;
    if (action.type !== 'wait') this.#dialogs.expect(dialog && { ...dialog, text: this.#filled(dialog.text ?? '') });
    if (action.type === 'navigate') {
      await this.#traffic.settle(1000);
      const { origin } = new URL(this.#filled(home ?? value));
      await browsers.visit(
        page,
        baseUrl && value.startsWith(`${origin}/`) ? new URL(baseUrl).origin + value.slice(origin.length) : value,
      );
    } else if (action.type === 'wait' && !action.selector) {
      if (/^\d+$/.test(value)) await pause(Math.min(Number(value), timeoutMs), signal);
      else if (!(await eventually(timeoutMs, async () => pagePattern(value).test(page.url()), signal)))
        return { outcome: 'failed', reason: `The page should be ${value}, and is ${page.url().replace(/\?.*/, '')}.` };
    } else if (action.method === 'press' && !action.selector) await page.keyboard.press(action.key ?? '');
    else {
      const found = await find(page, action, { timeoutMs, heals, traffic: this.#traffic, model, signal });
      if ('reason' in found) return { outcome: 'failed', reason: found.reason };
      const { locator: healed_locator, confidence, reasoning } = found.healing ?? {};
      const fault =
        (await this.#act(found.element, action, value).catch(browserSaid)) ?? (await this.#aftermath(action));
      if (fault) return { outcome: 'failed', reason: fault, healed_locator, confidence };
      if (found.healing)
        return {
          outcome: 'healed',
          reason: `${action.selector} no longer finds the element. ${reasoning}`,
          healed_locator,
          confidence,
        };
    }
    const status = action.type === 'navigate' || action.type === 'wait' ? await statusOf(page) : 200;
    return status >= 400 && status !== action.status
      ? { outcome: 'failed', reason: `The page answered with HTTP ${status}.` }
      : { outcome: 'passed' };
  }

  /** Waits for what an action has started, as its person did. Gives what is wrong, if anything is. */
  async #aftermath({ type, method, dialog }: Action): Promise<string | undefined> {
    if (type === 'click' || method) await this.#traffic.settle();
    if (dialog)
      await eventually(this.#options.timeoutMs, async () => this.#dialogs.shown !== undefined, this.#tools.signal);
    const { shown } = this.#dialogs;
    if (shown === undefined) return dialog && 'It no longer opens a dialog.';
    return dialog ? undefined : `It opened a dialog that was not recorded: ${preview(shown)}.`;
  }

  /** Gives what is wrong, if anything is. */
  async #act(element: Locator, action: Action, value: string): Promise<string | undefined> {
    const timeout = this.#options.timeoutMs;
    if (action.type === 'click') await click(element, action, timeout);
    else if (action.type !== 'input')
      return this.#check(
        element,
        action.type === 'assert' && action.value !== undefined ? value : undefined,
        action.checked,
      );
    else if (action.method === 'press') await element.press(action.key ?? '', { timeout });
    else if (action.method === 'select')
      await element.selectOption(await choiceIn(element, action.options, value), { timeout });
    else await fill(element, value, timeout);
    return undefined;
  }

  async #check(
    element: Locator,
    wanted: string | undefined,
    checked: boolean | undefined,
  ): Promise<string | undefined> {
    let fault: string | undefined = 'The element could not be read.';
    const holds = async () => {
      const text = singleSpaced(await textOf(element, 1000));
      if (!(await element.isVisible())) fault = 'The element is not visible.';
      else if (checked !== undefined && (await element.isChecked({ timeout: 1000 })) !== checked)
        fault = `The element is ${checked ? 'not ' : ''}checked.`;
      else
        fault =
          wanted === undefined || text.slice(0, Math.max(wanted.length, ASSERTED_LENGTH)) === wanted
            ? undefined
            : `Expected the text ${preview(wanted)}, and saw ${preview(text)}.`;
      return fault === undefined;
    };
    await eventually(this.#options.timeoutMs, () => holds().catch(unlessNavigating), this.#tools.signal);
    return fault;
  }

  /** Tabs are told apart by the order in which they open. */
  async #tab({ tab = 0, type }: Action): Promise<Page | undefined> {
    const unclaimed = async () => this.#context.pages().find((page) => ![...this.#tabs.values()].includes(page));
    const page =
      this.#tabs.get(tab) ??
      (type === 'navigate'
        ? ((await unclaimed()) ?? (await this.#context.newPage()))
        : await eventually(this.#options.timeoutMs, unclaimed, this.#tools.signal));
    if (page) this.#tabs.set(tab, page);
    return page;
  }

  #filled(template: string): string {
    return asText(substitute(template, new Map(Object.entries(this.#options.variables))));
  }
}

/** A person chose by the label. The value counts when the label has been reworded. */
async function choiceIn(select: Locator, labels: string[] | undefined, value: string) {
  if (!labels) return value;
  const offered = (await select.locator('option').allInnerTexts()).map((label) => label.trim());
  const isReworded =
    labels.length === 1 && offered.length > 1 && !offered.includes(labels[0] ?? '') && !/^\d*$/.test(value);
  return isReworded ? { value } : labels.map((label) => ({ label }));
}
