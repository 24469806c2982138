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

/** What is known of an element, so that it can be recognised after the page has changed. */
export interface ElementFacts {
  tag: string;
  role?: string;
  /** The accessible name. */
  name?: string;
  /** Its text, when that is not its name. Never what was typed into it. */
  text?: string;
  /** The attributes that say what it is, without generated values. Any test id is under `testid`. */
  attributes?: Record<string, string>;
  /** The texts that set its row or card apart from the others, the most telling first. */
  item?: string[];
  /** How many other elements have its role and name. */
  twins?: number;
  /** The heading, legend or label of the part of the page that it is in. */
  section?: string;
  /** The landmarks and containers around it, such as `form main`. */
  within?: string;
  before?: string;
  after?: string;
  /** The names of other elements that it could be taken for. */
  peers?: string[];
  /** The x and y of its centre, its width and its height. A hidden element has none. */
  box?: number[];
}

const phrase = z.string().max(1000);

/** Checks facts that come from outside. */
export const ELEMENT_FACTS: z.ZodType<ElementFacts> = z.object({
  tag: phrase,
  role: phrase.optional(),
  name: phrase.optional(),
  text: phrase.optional(),
  attributes: z.record(z.string(), phrase).optional(),
  item: z.array(phrase).max(20).optional(),
  twins: z.number().int().min(0).optional(),
  section: phrase.optional(),
  within: phrase.optional(),
  before: phrase.optional(),
  after: phrase.optional(),
  peers: z.array(phrase).max(50).optional(),
  box: z.array(z.number()).length(4).optional(),
});
