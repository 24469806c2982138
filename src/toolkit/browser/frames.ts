import type { ElementHandle, Frame, Page } from 'playwright-core';
import { withProbe } from '../locators/probe.js';
import { countMatches, locate } from '../locators/syntax.js';

/** A locator for each iframe around `frame`, outermost first. */
export async function frameChain(frame: Frame): Promise<string[]> {
  const parent = frame.parentFrame();
  if (!parent) return [];
  const element = await frame.frameElement();
  const [locator = 'iframe'] = await withProbe(parent, (probe) =>
    probe.evaluate((own, iframe) => own.locators(iframe as Element), element),
  );
  await element.dispose();
  return [...(await frameChain(parent)), locator];
}

/** The frame that a chain leads to just now, if any. An iframe whose locator has broken is found if it is the only one. */
export async function frameAt(
  page: Page,
  chain: readonly string[] = [],
  { lenient = false } = {},
): Promise<Frame | undefined> {
  let frame: Frame | undefined = page.mainFrame();
  for (const locator of chain) {
    if (!frame) break;
    const matches = await countMatches(frame, locator);
    const element: ElementHandle | undefined =
      matches === 1 ? await locate(frame, locator).elementHandle({ timeout: 1000 }) : undefined;
    const [only, other]: Frame[] = frame.childFrames();
    frame = element ? ((await element.contentFrame()) ?? undefined) : lenient && !other ? only : undefined;
    await element?.dispose();
  }
  return frame;
}
