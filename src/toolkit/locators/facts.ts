import * as z from 'zod';

/** The ways to find an element, in the default order of preference. */
export const STRATEGIES = [
  'data-testid',
  'role',
  'aria-label',
  'label',
  'placeholder',
  'id',
  'name',
  'text',
  'css',
  'xpath',
] as const;
export type Strategy = (typeof STRATEGIES)[number];

const phrase = z.string().max(1000);

export const ELEMENT_FACTS = z.object({
  tag: phrase,
  role: phrase.optional(),
  /** The accessible name. */
  name: phrase.optional(),
  /** Its text, when that is not its name. Never what was typed into it. */
  text: phrase.optional(),
  /** The attributes that say what it is, without generated values. Any test id is under `testid`. */
  attributes: z.record(z.string(), phrase).optional(),
  /** The texts that set its row or card apart from the others, the most telling first. */
  item: z.array(phrase).max(20).optional(),
  /** How many other elements have its role and name. */
  twins: z.int().min(0).optional(),
  /** The heading, legend or label of the part of the page that it is in. */
  section: phrase.optional(),
  /** The landmarks and containers around it, such as `form main`. */
  within: phrase.optional(),
  before: phrase.optional(),
  after: phrase.optional(),
  /** The names of other elements that it could be taken for. */
  peers: z.array(phrase).max(50).optional(),
  /** The x and y of its centre, its width and its height. A hidden element has none. */
  box: z.array(z.number()).length(4).optional(),
});

/** What is known of an element, so that it can be recognised after the page has changed. */
export interface ElementFacts extends z.output<typeof ELEMENT_FACTS> {}
