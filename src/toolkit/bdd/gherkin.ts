import type { Dialect } from '@cucumber/gherkin';
import type { Feature, Pickle, Rule, Scenario, Step } from '@cucumber/messages';
import { messageOf } from '../../core/errors.js';
import { oneLine } from '../../core/text.js';
import { ToolError } from '../errors.js';

export const FRAMEWORKS = ['behave', 'pytest-bdd'] as const;
export type Framework = (typeof FRAMEWORKS)[number];

/** A feature file, as Cucumber's parser reads it. */
export interface Parsed {
  lines: string[];
  feature: Feature;
  /** The scenarios as they run: with their backgrounds, and once for each example. */
  pickles: Pickle[];
  comments: { line: number; text: string }[];
  dialect: Dialect;
}

/** @throws `INVALID_FILE` when the text is not a feature. */
export async function parseFeature(text: string, name = 'The feature'): Promise<Parsed> {
  const [gherkin, { IdGenerator }] = await Promise.all([import('@cucumber/gherkin'), import('@cucumber/messages')]);
  const newId = IdGenerator.incrementing();
  try {
    const parser = new gherkin.Parser(new gherkin.AstBuilder(newId), new gherkin.GherkinClassicTokenMatcher());
    const document = parser.parse(text);
    const { feature } = document;
    const dialect = feature && gherkin.dialects[feature.language];
    if (!feature || !dialect) throw new Error('it has no "Feature:" line');
    const comments = document.comments.map(({ location, text }) => ({ line: location.line, text }));
    return {
      lines: text.split('\n'),
      feature,
      pickles: [...gherkin.compile(document, name, newId)],
      comments,
      dialect,
    };
  } catch (thrown) {
    throw new ToolError(
      'INVALID_FILE',
      `${oneLine(name)} is not valid Gherkin: ${oneLine(messageOf(thrown), 600)}`,
      `Mend the file. Each place is given as (line:column).${text.includes('\u00a0') ? ' A no-break space cannot follow a keyword.' : ''}`,
    );
  }
}

/** Whether a text is a feature in which every scenario has steps. */
export async function isRunnable(text: string): Promise<boolean> {
  const { pickles = [] } = (await parseFeature(text).catch(() => undefined)) ?? {};
  return pickles.length > 0 && pickles.every(({ steps }) => steps.length > 0);
}

export function rulesOf(feature: Feature): Rule[] {
  return feature.children.flatMap(({ rule }) => rule ?? []);
}

export function scenariosOf({ children }: Feature | Rule): Scenario[] {
  return children.flatMap(({ scenario }) => scenario ?? []);
}

/** The steps of each background and scenario, as they are written. */
export function stepListsOf(feature: Feature): (readonly Step[])[] {
  return [feature, ...rulesOf(feature)]
    .flatMap(({ children }) => children.map(({ background, scenario }) => (background ?? scenario)?.steps))
    .filter((steps) => steps !== undefined);
}
