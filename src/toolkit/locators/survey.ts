/// <reference lib="dom" />
import type { Frame, JSHandle } from 'playwright-core';
import { oneLine } from '../../core/text.js';
import type { ElementFacts, Strategy } from './facts.js';
import type { Proposal } from './page/propose.js';
import { PROBE_SCRIPT, type Probe } from './probe.js';
import { captionOf } from './similarity.js';
import { locate } from './syntax.js';

/** The elements of a page that someone could mean, at one moment. */
export interface Survey {
  facts: ElementFacts[];
  /** The best locators for one of them, each checked by Playwright to match that element and no other. */
  locatorsOf(index: number, most: number, priority?: readonly Strategy[]): Promise<Proposal[]>;
}

/** Gives `work` a survey of the frame. `tag` adds elements of that name, however plain. */
export async function withSurvey<T>(
  frame: Frame,
  tag: string | undefined,
  work: (survey: Survey) => Promise<T>,
): Promise<T> {
  const held = await frame.evaluateHandle<{ probe: Probe } & ReturnType<Probe['survey']>>(
    `((probe) => ({ probe, ...probe.survey(${JSON.stringify(tag)}) }))(${PROBE_SCRIPT})`,
  );
  const matchedBy = (locator: string) =>
    locate(frame, locator).evaluateAll((found, { elements }) => found.map((one) => elements.indexOf(one)), held);
  try {
    // One string crosses from the page many times faster than as many objects.
    const facts: ElementFacts[] = JSON.parse(await held.evaluate(({ facts }) => JSON.stringify(facts)));
    return await work({
      facts,
      async locatorsOf(index, most, priority) {
        const proposals = await held.evaluate(
          ({ probe, elements }, { index, priority }) => probe.proposals(elements[index] as Element, priority),
          { index, priority },
        );
        const checked: Proposal[] = [];
        for (const proposal of proposals) {
          const matched = await matchedBy(proposal.locator).catch(() => []);
          if (matched.length === 1 && matched[0] === index && checked.push(proposal) === most) break;
        }
        return checked;
      },
    });
  } finally {
    await held.dispose().catch(() => undefined);
  }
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

/** Our best locator for the first element that another one matches, checked by Playwright. */
export async function plainLocatorAt(frame: Frame, locator: string): Promise<string | undefined> {
  const given = locate(frame, locator).first();
  const ours = await withProbe(frame, (probe) =>
    given.evaluateAll(([one], probe) => (one ? probe.locators(one) : []), probe),
  );
  for (const one of ours) {
    const found = frame.locator(one);
    if ((await found.count()) === 1 && (await found.and(given).count()) === 1) return one;
  }
  return undefined;
}

async function withProbe<T>(frame: Frame, work: (probe: JSHandle<Probe>) => Promise<T>): Promise<T> {
  const probe = await frame.evaluateHandle<Probe>(PROBE_SCRIPT);
  return work(probe).finally(() => probe.dispose().catch(() => undefined));
}

/** An element in a few words, such as `button "Delete" (Bob Lee)`. */
export function summaryOf(facts: ElementFacts): string {
  const caption = captionOf(facts);
  const place = facts.twins ? (facts.item?.[0] ?? facts.section) : facts.section;
  return [facts.role ?? facts.tag, caption && `"${oneLine(caption, 60)}"`, place && `(${oneLine(place, 60)})`]
    .filter(Boolean)
    .join(' ');
}
