import type { Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { compact } from '../../core/json.js';
import { asText, preview } from '../../core/json-text.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { substitute } from '../../core/template.js';
import { pause } from '../../core/time.js';
import {
  click,
  drag,
  eventually,
  singleSpaced,
  statusOf,
  textOf,
  unlessNavigating,
  upload,
} from '../browser/gestures.js';
import { filePattern, pagePattern } from '../browser/patterns.js';
import type { BrowserSession } from '../browser/session.js';
import { browserSaid } from '../errors.js';
import type { ToolContext } from '../tool.js';
import { type Found, find } from './finder.js';
import { ACTION, type Action, ASSERTED_LENGTH } from './format.js';

export const STEP = z.object({
  step: z.int().describe('Counted from 1.'),
  type: ACTION.shape.type,
  selector: z.string(),
  outcome: z.enum(['passed', 'healed', 'failed', 'undecided', 'skipped']),
  reason: z.string().optional().describe('Why it did not simply pass.'),
  healed_locator: z.string().optional(),
  confidence: z.number().optional(),
  duration_ms: z.int(),
});

type PlayedStep = z.output<typeof STEP>;
type Outcome = Pick<PlayedStep, 'outcome' | 'reason' | 'healed_locator' | 'confidence'>;

export interface PlaybackOptions {
  variables: Record<string, string>;
  timeoutMs: number;
  slowMotionMs: number;
  heals: boolean;
  /** Takes the place of the origin of the first page. */
  baseUrl?: string;
}

/** Repeats a recording's actions in one session, and stops at the first that does not pass. What is wrong is thrown. */
export class Playback {
  readonly #session: BrowserSession;
  readonly #options: PlaybackOptions;
  readonly #tools: ToolContext;
  #home: string | undefined;
  #healing: Found['healing'];

  constructor(session: BrowserSession, options: PlaybackOptions, tools: ToolContext) {
    this.#session = session;
    this.#options = options;
    this.#tools = tools;
  }

  async play(actions: readonly Action[]): Promise<PlayedStep[]> {
    const { text: hide } = new Redactor(Object.values(this.#options.variables).filter((value) => value.length > 3));
    const steps: PlayedStep[] = [];
    let stop: Outcome | undefined;
    for (const [i, action] of actions.entries()) {
      const [started, step, { type, selector }] = [Date.now(), i + 1, action];
      const { reason, ...rest } = stop ?? (await this.#outcomeOf(action));
      steps.push(
        compact({ step, type, selector, ...rest, reason: reason && hide(reason), duration_ms: Date.now() - started }),
      );
      if (rest.outcome === 'failed') stop = { outcome: 'skipped', reason: `Step ${step} failed.` };
      if (rest.outcome === 'undecided') stop = { outcome: 'skipped', reason: `Step ${step} is undecided.` };
      this.#tools.progress(step, actions.length);
      if (!stop) await pause(this.#options.slowMotionMs, this.#tools.signal);
    }
    return steps;
  }

  async #outcomeOf(action: Action): Promise<Outcome> {
    if (action.type === 'unrecorded')
      return { outcome: 'undecided', reason: `This was not recorded: ${action.value}.` };
    this.#healing = undefined;
    const fault = await this.#perform(action).then(() => undefined, browserSaid);
    const { locator: healed_locator, confidence, reasoning } = (this.#healing as Found['healing']) ?? {};
    if (fault !== undefined) return { outcome: 'failed', reason: fault, healed_locator, confidence };
    return { outcome: healed_locator ? 'healed' : 'passed', reason: reasoning, healed_locator, confidence };
  }

  async #perform(action: Action): Promise<void> {
    const { type, selector, dialog, download, tab } = action;
    const [{ timeoutMs }, { signal }] = [this.#options, this.#tools];
    const value = this.#filled(action.value ?? '');
    const answer = dialog && { ...dialog, text: this.#filled(dialog.text ?? '') };
    if (type === 'navigate')
      return checkStatus(await this.#session.load(this.#moved(value), tab, { dialog: answer }), action);
    const page = await this.#session.tab(tab, timeoutMs);
    if (type === 'wait' && !selector) {
      if (/^\d+$/.test(value)) return pause(Math.min(Number(value), timeoutMs), signal);
      if (await eventually(timeoutMs, async () => pagePattern(value).test(page.url()), signal))
        return checkStatus(page, action);
      throw new Error(`The page should be ${value}, and is ${page.url().replace(/\?.*/, '')}.`);
    }
    const isAnywhere = action.method === 'press' && !selector;
    const element = isAnywhere ? page.locator(':focus, body').last() : await this.#find(page, action);
    if (type === 'wait' || type === 'assert')
      return this.#check(element, type === 'assert' && action.value !== undefined ? value : undefined, action.checked);

    const expected = { dialog: answer, download: Boolean(download) };
    const after = await this.#session.act(expected, timeoutMs, () => this.#gesture(element, action, value));
    if (dialog && after.dialog === undefined) throw new Error('It no longer opens a dialog.');
    if (!dialog && after.dialog !== undefined)
      throw new Error(`It opened a dialog that was not recorded: ${preview(after.dialog)}.`);
    if (download && !filePattern(download).test(after.download ?? ''))
      throw new Error(`It should download ${download}, and downloaded ${after.download ?? 'nothing'}.`);
  }

  async #gesture(element: Locator, action: Action, value: string): Promise<unknown> {
    const timeout = this.#options.timeoutMs;
    const { type, method, to, frames } = action;
    if (type === 'click') return click(element, action, timeout);
    if (type === 'hover') return element.hover({ timeout });
    if (type === 'upload') return upload(element, action.files ?? [], this.#tools.root, timeout);
    if (type === 'drag') {
      if (!to) throw new Error('The drag has no "to".');
      return drag(
        element,
        await this.#find(element.page(), { ...to, frames }),
        [action.position, to.position],
        timeout,
      );
    }
    if (method === 'press') return element.press(action.key ?? '', { timeout });
    if (method === 'select') return element.selectOption(await choiceIn(element, action.options, value), { timeout });
    return this.#session.fill(element, value, timeout);
  }

  async #find(page: Page, wanted: Parameters<typeof find>[1]): Promise<Locator> {
    const { element, healing } = await find(page, wanted, {
      ...this.#options,
      ...this.#tools,
      traffic: this.#session.traffic,
    });
    this.#healing ??= healing;
    return element;
  }

  async #check(element: Locator, wanted: string | undefined, checked: boolean | undefined): Promise<void> {
    let fault: string | undefined = 'The element could not be read.';
    const holds = async () => {
      const text = singleSpaced(await textOf(element, 1000));
      const isSame = wanted === undefined || text.slice(0, Math.max(wanted.length, ASSERTED_LENGTH)) === wanted;
      if (!(await element.isVisible())) fault = 'The element is not visible.';
      else if (checked !== undefined && (await element.isChecked({ timeout: 1000 })) !== checked)
        fault = `The element is ${checked ? 'not ' : ''}checked.`;
      else fault = isSame ? undefined : `Expected the text ${preview(wanted)}, and saw ${preview(text)}.`;
      return fault === undefined;
    };
    await eventually(this.#options.timeoutMs, () => holds().catch(unlessNavigating), this.#tools.signal);
    if (fault) throw new Error(fault);
  }

  #moved(url: string): string {
    const { baseUrl } = this.#options;
    this.#home ??= new URL(url).origin;
    return baseUrl && url.startsWith(`${this.#home}/`) ? new URL(baseUrl).origin + url.slice(this.#home.length) : url;
  }

  #filled(template: string): string {
    return asText(substitute(template, new Map(Object.entries(this.#options.variables))));
  }
}

async function checkStatus(page: Page, recorded: Action): Promise<void> {
  const status = await statusOf(page);
  if (status >= 400 && status !== recorded.status) throw new Error(`The page answered with HTTP ${status}.`);
}

/** A person chose by the label. The value counts when the label has been reworded. */
async function choiceIn(select: Locator, labels: string[] | undefined, value: string) {
  if (!labels) return value;
  const offered = (await select.locator('option').allInnerTexts()).map((label) => label.trim());
  const isReworded =
    labels.length === 1 && offered.length > 1 && !offered.includes(labels[0] ?? '') && !/^\d*$/.test(value);
  return isReworded ? { value } : labels.map((label) => ({ label }));
}
