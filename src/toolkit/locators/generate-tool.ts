import * as z from 'zod';
import { oneLine } from '../../core/text.js';
import { defineTool, EFFECTS } from '../tool.js';
import { arbitrate } from './arbiter.js';
import { candidatesOf, choose, notChosen, rounded } from './choose.js';
import { parseDescription } from './description.js';
import { matcherOf } from './description-fit.js';
import { STRATEGIES, type Strategy } from './facts.js';
import type { Proposal } from './page/propose.js';
import { markupOf, SUPPLIED_PAGE } from './supplied-page.js';
import { withSurvey } from './survey.js';

const MOST_LOCATORS = 6;

/** What each kind of locator rests on, and how far that can be trusted to last. */
const FOOTINGS: Record<Strategy | 'position', [what: string, durability: number]> = {
  'data-testid': ['a test id, which exists only to be found', 1],
  role: ['the role and name that users perceive', 0.95],
  'aria-label': ['its aria-label', 0.95],
  label: ['its label', 0.95],
  id: ['an id that a person chose', 0.95],
  name: ['the name that its form submits', 0.95],
  placeholder: ['its placeholder', 0.85],
  text: ['its text, so rewording breaks it', 0.85],
  css: ['its markup, so restyling may break it', 0.8],
  xpath: ['XPath over its attributes or text', 0.8],
  position: ['its position, since nothing else sets it apart: give it a data-testid', 0.5],
};

export const generateResilientLocator = defineTool({
  name: 'generate_resilient_locator',
  title: 'Generate a resilient locator',
  description:
    'Finds the element that a description means in a page, and gives a locator with fallbacks. Each is checked to match only that element, and avoids generated ids and classes.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    element_description: z
      .string()
      .trim()
      .min(1)
      .max(1000)
      .describe(`Such as "Submit button on form" or "delete button in Bob's row".`)
      .meta({ examples: ['Submit button on form'] }),
    page_context: SUPPLIED_PAGE,
    priority: z
      .array(z.enum(STRATEGIES))
      .max(20)
      .optional()
      .describe('The strategies to prefer, in order. The others follow them.'),
  }),
  output: z.object({
    primary: z.string(),
    fallbacks: z.array(z.string()),
    confidence: z.number().min(0).max(1),
    reasoning: z.string(),
  }),
  run({ element_description, page_context, priority }, context) {
    const description = parseDescription(element_description);
    const missing = `Describe the element by its text or label, and check that it is in page_context.`;
    return context.browsers.withMarkup(markupOf(page_context, 'page_context'), { signal: context.signal }, (page) =>
      withSurvey(page.mainFrame(), undefined, async (survey) => {
        const byRules = choose(survey.facts, matcherOf(description, survey.facts), description.ordinal);
        const choice = await arbitrate(byRules, { description: element_description }, context);
        const [primary, ...fallbacks] =
          choice.outcome === 'found' ? await survey.locatorsOf(choice.chosen.index, MOST_LOCATORS, priority) : [];
        if (choice.outcome !== 'found' || !primary) {
          const reasoning = `"${oneLine(element_description)}": ${choice.reasoning}`;
          throw notChosen(choice.outcome, reasoning, await candidatesOf(survey, choice.ranked), missing);
        }
        const [what, durability] = footingOf(primary);
        return {
          primary: primary.locator,
          fallbacks: fallbacks.map(({ locator }) => locator),
          confidence: rounded(choice.confidence * durability),
          reasoning: `The primary uses ${what}. ${choice.reasoning}`,
        };
      }),
    );
  },
});

function footingOf({ strategy, through }: Proposal): [what: string, durability: number] {
  const [what, durability] = FOOTINGS[through === 'position' ? through : strategy];
  if (through === 'item') return [`the text of its row or card, and ${what}`, durability * 0.95];
  return through === 'container' ? [`its container, and ${what}`, durability * 0.95] : [what, durability];
}
