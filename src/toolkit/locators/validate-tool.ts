/// <reference lib="dom" />

import type { Locator, Page } from 'playwright-core';
import * as z from 'zod';
import { count, oneLine } from '../../core/text.js';
import { pause } from '../../core/time.js';
import { eventually } from '../browser/gestures.js';
import { defineTool, EFFECTS } from '../tool.js';
import { brittlenessOf } from './clues.js';
import { plainLocatorAt } from './survey.js';
import { countMatches, locate } from './syntax.js';

/** How long a page must stay without a match, when none is expected. */
const ABSENT_MS = 500;
const MOST_INSPECTED = 20;

export const validateLocator = defineTool({
  name: 'validate_locator',
  title: 'Validate a locator',
  description:
    'Loads a page and says how many elements a locator matches, whether a user could see and use them, and whether the locator is likely to break.',
  effects: EFFECTS.browses,
  input: z.strictObject({
    locator: z.string().trim().min(1).max(2000).describe('A selector, XPath or Playwright code.'),
    page_url: z.string().min(1).describe('An http or https URL, or a file: URL under the root.'),
    expected_count: z.int().min(0).default(1).describe('How many elements it should match.'),
    timeout_ms: z.int().min(0).max(30_000).default(2000).describe('How long to wait for elements that come late.'),
  }),
  output: z.object({
    valid: z.boolean().describe('Whether match_count is expected_count.'),
    match_count: z.int(),
    visible: z.boolean().describe('Whether it matches something, and every match is visible.'),
    interactive: z.boolean().describe('Whether every match is a control that is visible, enabled and not covered.'),
    warnings: z.array(z.string()),
  }),
  run({ locator, page_url, expected_count, timeout_ms }, { browsers, signal }) {
    return browsers.withPage({ signal }, async (page) => {
      // A mistake in the locator is reported before the page is asked for anything.
      await countMatches(page, locator);
      const response = await browsers.visit(page, page_url);
      const deadline = Date.now() + timeout_ms;
      if (expected_count === 0) await pause(Math.min(ABSENT_MS, timeout_ms), signal);
      const asExpected = () =>
        look(page, locator).then((now) => now.matches === expected_count && now.hidden === 0 && now);
      const { matches, hidden } =
        (await eventually(deadline - Date.now(), asExpected, signal)) ?? (await look(page, locator));
      const inspected = (await locate(page, locator).filter({ visible: true }).all()).slice(0, MOST_INSPECTED);
      const obstacles = new Set<string>();
      for (const one of inspected) for (const obstacle of await obstaclesTo(one)) obstacles.add(obstacle);
      const brittle = brittlenessOf(locator);
      const better = matches === 1 && brittle.length > 0 ? await plainLocatorAt(page.mainFrame(), locator) : undefined;
      const warnings = [
        response && response.status() >= 400 && `The page answered with HTTP ${response.status()}.`,
        matches !== expected_count && `It matches ${count(matches, 'element')}, not ${expected_count}.`,
        matches === 0 && expected_count > 0 && (await frameHint(page, locator)),
        hidden > 0 && (matches === 1 ? 'The element is hidden.' : `${hidden} of the ${matches} matches are hidden.`),
        ...[...obstacles].map((obstacle) => `${matches === 1 ? 'The element' : 'A match'} ${oneLine(obstacle)}.`),
        ...brittle,
        better && brittlenessOf(better).length === 0 && `A sturdier locator is ${better}`,
      ];
      const visible = matches > 0 && hidden === 0;
      return {
        valid: matches === expected_count,
        match_count: matches,
        visible,
        interactive: visible && obstacles.size === 0,
        warnings: warnings.filter((warning) => typeof warning === 'string'),
      };
    });
  },
});

async function look(page: Page, locator: string) {
  const matches = await countMatches(page, locator);
  return { matches, hidden: await locate(page, locator).filter({ visible: false }).count() };
}

async function frameHint(page: Page, locator: string): Promise<string | undefined> {
  for (const frame of page.frames().slice(1)) {
    const matches = await countMatches(frame, locator).catch(() => 0);
    if (matches > 0)
      return `It matches inside the frame "${oneLine(frame.name() || frame.url())}", which needs a frame locator.`;
  }
  return undefined;
}

/** What keeps a user from using a visible element. */
function obstaclesTo(locator: Locator): Promise<string[]> {
  return locator.evaluateAll((found) =>
    found.flatMap((element) => {
      const CONTROLS =
        'a[href],button,input,select,textarea,summary,label,[onclick],[tabindex],[contenteditable],[draggable=true],[role=button],[role=link],[role=tab],[role^=menuitem],[role=option],[role=checkbox],[role=radio],[role=switch]';
      element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
      const { x, y, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
      const top = (element.getRootNode() as Document | ShadowRoot).elementFromPoint(x + width / 2, y + height / 2);
      const control = element.closest(CONTROLS);
      const { cursor, pointerEvents } = getComputedStyle(element);
      const isReached = top && ((control ?? element).contains(top) || top.closest('label')?.control === element);
      if (element.closest(':disabled:not(fieldset),[aria-disabled=true],[inert]')) return ['is disabled'];
      if (element.matches('[readonly]')) return ['is read-only'];
      if (pointerEvents === 'none') return ['ignores the pointer (pointer-events: none)'];
      if (!top) return ['is outside the viewport'];
      const mark = top.id ? `#${top.id}` : top.classList[0] ? `.${top.classList[0]}` : '';
      if (!isReached) return [`is covered by ${top.localName}${mark}`];
      return control || cursor === 'pointer' ? [] : ['is not a control'];
    }),
  );
}
