/// <reference lib="dom" />

import type { Frame, Page } from 'playwright-core';
import * as z from 'zod';
import { defineTool, EFFECTS } from '../tool.js';
import { CANDIDATE, confidenceOf, notChosen } from './choose.js';
import { isPositional } from './clues.js';
import { parseDescription } from './description.js';
import { matcherOf } from './description-fit.js';
import { ELEMENT_FACTS, type ElementFacts } from './facts.js';
import { heal, isStillItself } from './heal.js';
import { comparer } from './similarity.js';
import { markupOf, SUPPLIED_PAGE } from './supplied-page.js';
import { factsAt, plainLocatorAt, summaryOf } from './survey.js';
import { countMatches, locate, selectorOf } from './syntax.js';

export const healLocator = defineTool({
  name: 'heal_locator',
  title: 'Heal a broken locator',
  description:
    'Finds the element that a broken locator meant, and gives a new locator for it. It fails when the element is gone or the choice is ambiguous, since a wrong heal hides a real bug.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    failed_locator: z
      .string()
      .trim()
      .min(1)
      .max(2000)
      .describe('The locator that stopped working: a selector, XPath or Playwright code.')
      .meta({ examples: ['css=button.submit-btn'] }),
    page_state: SUPPLIED_PAGE,
    original_intent: z.string().max(1000).optional().describe('What the step was for, such as "click submit button".'),
    element: ELEMENT_FACTS.optional().describe('The element as stop_recording gave it. Healing is much surer with it.'),
  }),
  output: z.object({
    healed_locator: z.string(),
    confidence: z.number().min(0).max(1),
    screenshot_highlight: z.string().describe('A PNG in base64, with the element outlined.'),
    was_broken: z.boolean().describe('False when the locator still matches the element.'),
    reasoning: z.string(),
    candidates: z.array(CANDIDATE),
  }),
  run({ failed_locator: locator, page_state, original_intent: intent, element }, context) {
    return context.browsers.withMarkup(markupOf(page_state, 'page_state'), { signal: context.signal }, async (page) => {
      const frame = page.mainFrame();
      const intact =
        (await countMatches(frame, locator)) === 1 ? await ifIntact(frame, locator, intent, element) : undefined;
      const healing = intact ?? (await heal(frame, { locator, element, intent }, context));
      if (healing.outcome !== 'healed') {
        const fix =
          'Check whether the app lost this element: that may be the bug. If it is there, pass element or a fuller original_intent.';
        throw notChosen(healing.outcome, healing.reasoning, healing.candidates, fix);
      }
      const png = await highlight(page, healing.locator);
      context.show(png);
      const { confidence, reasoning, candidates } = healing;
      return {
        healed_locator: healing.locator,
        confidence,
        screenshot_highlight: png.toString('base64'),
        was_broken: !intact,
        reasoning,
        candidates,
      };
    });
  },
});

/** The answer for a locator that matches one element, unless that is now another element. */
async function ifIntact(frame: Frame, locator: string, intent = '', element?: ElementFacts) {
  const facts = await factsAt(frame, locator);
  if (!facts) return undefined;
  const fit = element ? comparer(element)(facts) : matcherOf(parseDescription(intent))(facts);
  const fitsIntent = intent.trim() === '' || (!fit.objection && (fit.identified || !isPositional(locator)));
  if (!(element ? await isStillItself(frame, locator, element) : fitsIntent)) return undefined;
  return {
    outcome: 'healed' as const,
    // Plain Playwright does not know our shorthands.
    locator: selectorOf(locator) === locator ? locator : ((await plainLocatorAt(frame, locator)) ?? locator),
    confidence: confidenceOf({ ...fit, score: (1 + fit.score) / 2 }, 1),
    reasoning: `The locator is not broken: it matches only the ${summaryOf(facts)}. ${facts.box ? 'If the step failed, look at timing or at what covered it.' : 'That element is hidden.'}`,
    candidates: [],
  };
}

async function highlight(page: Page, locator: string): Promise<Buffer> {
  await locate(page, locator).evaluateAll((found: HTMLElement[]) => {
    for (const one of found) {
      one.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
      one.style.setProperty('outline', '3px solid #e11d48', 'important');
      one.style.setProperty('outline-offset', '2px', 'important');
    }
  });
  return page.screenshot({ caret: 'initial' });
}
