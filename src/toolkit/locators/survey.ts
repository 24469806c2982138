/// <reference lib="dom" />
import type { Frame } from 'playwright-core';
import { oneLine } from '../../core/text.js';
import type { ElementFacts, Strategy } from './facts.js';
import type { Proposal } from './page/propose.js';
import { withProbe } from './probe.js';
import { captionOf } from './similarity.js';
import { locate } from './syntax.js';

/** The elements of a page that someone could mean, at one moment. */
export interface Survey {
  facts: ElementFacts[];
  /** The best locators for one of them. */
  locatorsOf(index: number, most: number, priority?: readonly Strategy[]): Promise<Proposal[]>;
}

/** Gives `work` a survey of the frame. `tag` adds elements of that name, however plain. */
export function withSurvey<T>(frame: Frame, tag: string | undefined, work: (survey: Survey) => Promise<T>): Promise<T> {
  return withProbe(frame, async (probe) => {
    const held = await probe.evaluateHandle((probe, tag) => ({ probe, ...probe.survey(tag) }), tag);
    // One string crosses from the page many times faster than as many objects.
    const facts: ElementFacts[] = JSON.parse(await held.evaluate(({ facts }) => JSON.stringify(facts)));
    const locatorsOf: Survey['locatorsOf'] = (index, most, priority) =>
      held.evaluate(
        ({ probe, elements }, { index, most, priority }) =>
          probe.proposals(elements[index] as Element, priority).slice(0, most),
        { index, most, priority },
      );
    return work({ facts, locatorsOf }).finally(() => held.dispose().catch(() => undefined));
  });
}

/** The facts of the one element that a locator matches, or nothing when it matches none or several. */
export function factsAt(frame: Frame, locator: string): Promise<ElementFacts | undefined> {
  return withProbe(frame, (probe) =>
    locate(frame, locator).evaluateAll(
      ([one, other], probe) => (one && !other ? probe.describe(one, 'candidate') : undefined),
      probe,
    ),
  );
}

/** Our best locator for the first element that another one matches. */
export function plainLocatorAt(frame: Frame, locator: string): Promise<string | undefined> {
  return withProbe(frame, (probe) =>
    locate(frame, locator).evaluateAll(([one], probe) => one && probe.locators(one)[0], probe),
  );
}

/** An element in a few words, such as `button "Delete" (Bob Lee)`. */
export function summaryOf(facts: ElementFacts): string {
  const caption = captionOf(facts);
  const place = facts.twins ? (facts.item?.[0] ?? facts.section) : facts.section;
  return [facts.role ?? facts.tag, caption && `"${oneLine(caption, 60)}"`, place && `(${oneLine(place, 60)})`]
    .filter(Boolean)
    .join(' ');
}
