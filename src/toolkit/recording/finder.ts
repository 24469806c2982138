import type { Frame, Locator, Page } from 'playwright-core';
import type { Model } from '../../claude/model.js';
import { frameAt } from '../browser/frames.js';
import { eventually, unlessNavigating } from '../browser/gestures.js';
import type { Traffic } from '../browser/traffic.js';
import { isPositional } from '../locators/clues.js';
import { type Healing, heal, isStillItself } from '../locators/heal.js';
import { countMatches, locate } from '../locators/syntax.js';
import type { Action } from './format.js';

/** An action's element, with how it was found if not by its own locator. */
export interface Found {
  element: Locator;
  healing?: Pick<Healing & { outcome: 'healed' }, 'locator' | 'confidence' | 'reasoning'>;
}

export interface Search {
  timeoutMs: number;
  heals: boolean;
  traffic: Traffic;
  model?: Model;
  signal: AbortSignal;
}

/** An element that is only late must not be mistaken for one that has changed, so healing waits for a quiet page. */
const QUIET_MS = 1500;

/** Waits for an action's element. When its locator no longer finds it, it looks for what the element has become. */
export async function find(
  page: Page,
  action: Pick<Action, 'selector' | 'element' | 'frames'>,
  search: Search,
): Promise<Found> {
  const { timeoutMs, heals, traffic, model, signal } = search;
  const { selector, element, frames } = action;
  let reason = `The frame ${frames?.join(' > ')} was not found.`;

  async function asRecorded(frame: Frame): Promise<Found | undefined> {
    const matches = await countMatches(frame, selector);
    // With no healing to follow, the locator is taken at its word, as in a plan.
    if (
      matches === 1 &&
      (!element || (!heals && !isPositional(selector)) || (await isStillItself(frame, selector, element)))
    )
      return { element: locate(frame, selector) };
    reason = `${selector} ${matches === 1 ? 'now matches a different element' : `matches ${matches || 'no'} elements`}.`;
    return undefined;
  }

  async function look(healing: boolean, advisor?: Model): Promise<Found | undefined> {
    const own = await frameAt(page, frames);
    const frame = own ?? (healing ? await frameAt(page, frames, { lenient: true }) : undefined);
    const found = own && (await asRecorded(own));
    if (found || !frame || !healing) return found;
    const outcome = await heal(frame, { locator: selector, element }, { model: advisor, signal });
    const reasoning = `${selector} no longer finds the element. ${outcome.reasoning}`;
    if (outcome.outcome === 'healed')
      return { element: locate(frame, outcome.locator), healing: { ...outcome, reasoning } };
    reason += ` It was not healed: ${outcome.reasoning}`;
    return undefined;
  }

  let nextHealing = Date.now() + QUIET_MS;
  const attempt = () => {
    const isTime = heals && Date.now() >= nextHealing && traffic.isQuietFor(500);
    if (isTime) nextHealing = Date.now() + QUIET_MS;
    return look(isTime).catch(unlessNavigating);
  };
  // Claude is asked once, when the rules have had all their time.
  const found = (await eventually(timeoutMs, attempt, signal)) ?? (await look(heals, model).catch(unlessNavigating));
  if (found) return found;
  throw new Error(reason);
}
