/// <reference lib="dom" />
import type { Frame, JSHandle } from 'playwright-core';
import { eventually } from '../browser/gestures.js';
import { exposeEngine } from '../browser/internals.js';
import { type ElementFacts, STRATEGIES, type Strategy } from './facts.js';
import { describe } from './page/describe.js';
import { type Proposal, propose } from './page/propose.js';
import { quote } from './page/quote.js';
import { reader } from './page/reader.js';
import { stability } from './page/stability.js';
import { surroundings } from './page/surroundings.js';

/** Looks at elements from inside their page. */
export interface Probe {
  /** Plain JSON, and never the value typed into a field. */
  describe(element: Element, purpose?: 'record' | 'candidate'): ElementFacts;
  /** Best first, each checked to match only that element. */
  locators(element: Element, priority?: readonly Strategy[]): string[];
  /** As `locators`, with how each one works. */
  proposals(element: Element, priority?: readonly Strategy[]): Proposal[];
  /** The elements that someone could mean, with their facts. `tag` adds those of that name. */
  survey(tag?: string): { elements: Element[]; facts: ElementFacts[] };
}

const PARTS = { describe, propose, quote, reader, stability, surroundings };
const SOURCES = Object.entries(PARTS).map(([name, part]) => `${name}: ${part}`);

/** A JavaScript expression that gives a {@link Probe}. Each part is embedded as text, so none may use an import. */
export const PROBE_SCRIPT = `(${assemble})({ ${SOURCES.join(', ')} }, ${JSON.stringify(STRATEGIES)})`;

/** Gives `work` a probe in a frame, once Playwright's engine is there. */
export async function withProbe<T>(frame: Frame, work: (probe: JSHandle<Probe>) => Promise<T>): Promise<T> {
  await exposeEngine(frame.page().context());
  await eventually(2000, () => frame.evaluate(() => 'playwright' in window));
  const probe = await frame.evaluateHandle<Probe>(PROBE_SCRIPT);
  return work(probe).finally(() => probe.dispose().catch(() => undefined));
}

function assemble(parts: typeof PARTS, strategies: readonly Strategy[]): Probe {
  const NOTABLE = '[id],[role],[aria-label],img,form,table,nav,dialog,tr,h1,h2,h3,h4,h5,h6';
  const stable = parts.stability();
  const look = () => {
    const read = parts.reader();
    return { read, around: parts.surroundings(read), stable, quote: parts.quote, strategies };
  };
  const proposals: Probe['proposals'] = (element, priority) => parts.propose(look(), element, priority);
  return {
    describe: (element, purpose = 'record') => parts.describe(look(), element, purpose),
    proposals,
    locators: (element, priority) => proposals(element, priority).map(({ locator }) => locator),
    survey(tag) {
      const kit = look();
      const { read, around } = kit;
      const isPart = (one: Element) =>
        read.ancestors(one).some((box) => box.matches('a,button,select,svg,[role=button]'));
      const isNotable = (one: Element) =>
        one.matches(NOTABLE) || read.testIdOf(one) || read.texts(one).some(({ holder }) => holder === one);
      const elements = read
        .select('*')
        .filter((one) => !one.matches('html,head,head *,body,script,style,template,[type=hidden]'))
        .filter((one) => around.isControl(one) || one.localName === tag || (isNotable(one) && !isPart(one)));
      return { elements, facts: elements.map((one) => parts.describe(kit, one, 'candidate')) };
    },
  };
}
