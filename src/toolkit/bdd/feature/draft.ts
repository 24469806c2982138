import { capitalised, oneLine, words } from '../../../core/text.js';
import { quoted } from '../quoting.js';

export type Keyword = 'Given' | 'When' | 'Then';

export interface GherkinStep {
  keyword: Keyword;
  text: string;
  /** Why it could not be worked out. */
  pending?: string;
}

/** A feature that is still to be written out. */
export interface FeatureDraft {
  name: string;
  description: string[];
  scenarios: { name: string; steps: GherkinStep[] }[];
  /** Scenarios that came in Gherkin. */
  written?: string[];
  /** What could not be worked out. */
  unresolved: string[];
}

export const CONVENTIONS = ['snake_case', 'camelCase'] as const;
export type Convention = (typeof CONVENTIONS)[number];

/** A title as a name for a tag or a file. */
export function nameIn(convention: Convention, title: string, fallback: string): string {
  const parts = words(oneLine(title, 100)).slice(0, 6);
  if (parts.length === 0) return fallback;
  return convention === 'snake_case'
    ? parts.join('_')
    : parts.map((word, i) => (i ? capitalised(word) : word)).join('');
}

/** The draft in Gherkin, with a tag by which each scenario can be run alone. */
export function gherkinOf(
  { name, description, scenarios, written = [] }: FeatureDraft,
  convention: Convention,
): string {
  const lines = [`Feature: ${oneLine(name, 120)}`, ...description.map((line) => `  ${oneLine(line, 1000)}`)];
  const seen = new Map<string, number>();
  for (const { name, steps } of scenarios) {
    const short = oneLine(name, 120);
    const times = (seen.get(short) ?? 0) + 1;
    seen.set(short, times);
    // pytest-bdd keeps only one scenario of a name, and pytest refuses a mark that starts with a digit.
    const tag = nameIn(convention, short.replace(/^[^\p{L}]+/u, ''), 'scenario');
    lines.push('', `  @${tag}`, `  Scenario: ${short}${times > 1 ? ` (${times})` : ''}`);
    lines.push(...stepLines(steps));
  }
  return `${[lines.join('\n'), ...written].join('\n\n')}\n`;
}

/** Steps as they stand under a scenario. */
export function stepLines(steps: readonly GherkinStep[]): string[] {
  return steps.flatMap(({ keyword, text, pending }, i) => [
    ...(pending ? [`    # ${oneLine(pending, 400)}`] : []),
    `    ${keyword === steps[i - 1]?.keyword ? 'And' : keyword} ${text}`,
  ]);
}

/** The text of a step that no definition implements. */
export const unwritten = (what: string) => `this is still to be written: ${quoted(what)}`;
