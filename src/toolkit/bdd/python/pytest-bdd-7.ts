import type { PickleStep } from '@cucumber/messages';
import { claim, oneLine } from '../../../core/text.js';
import { type Parsed, rulesOf, scenariosOf, stepListsOf } from '../gherkin.js';
import { ARGUMENT } from '../quoting.js';

// Before version 8, pytest-bdd had a parser of its own, which knows a part of Gherkin.

const KEYWORDS = { Context: 'Given', Action: 'When', Outcome: 'Then', Unknown: 'When' };

/** What a feature has that pytest-bdd 7 would misread, if anything. */
export function beyondPytestBdd7({ feature }: Parsed): string | undefined {
  const steps = stepListsOf(feature).flat();
  const scenarios = scenariosOf(feature);
  if (rulesOf(feature).length > 0) return 'rules';
  if (feature.language !== 'en') return 'keywords that are not English';
  if (steps.some(({ text }) => /\s#/.test(text))) return 'a # after a space in a step';
  if (steps.some(({ keyword }) => keyword === '* ')) return 'steps that start with *';
  if (scenarios.some(({ keyword, examples }) => keyword !== (examples.length > 0 ? 'Scenario Outline' : 'Scenario')))
    return 'synonyms of Scenario';
  if (
    scenarios.some(({ examples }) => examples.length > 1 || examples.some(({ tags, name }) => tags.length > 0 || name))
  )
    return 'several, named or tagged Examples';
  return undefined;
}

/** The scenarios as they run, in the Gherkin that it does know. */
export function plainLines({ feature, pickles }: Parsed): string[] {
  const names = new Set<string>();
  const scenarios = pickles.flatMap(({ name, tags, steps }) => [
    ...tags.map((tag) => `  ${tag.name}`),
    `  Scenario: ${claim(oneLine(name).replaceAll('#', ''), names)}`,
    ...steps.flatMap(linesOf),
  ]);
  return [`Feature: ${oneLine(feature.name)}`, ...scenarios];
}

/** It takes a `#` after a space for a comment, also inside quotes. */
export function withoutCommentMarks(gherkin: string): string {
  return gherkin.replace(/^ *(Given|When|Then|And|But) .*/gm, (step) =>
    step.replace(ARGUMENT, (argument) => argument.replace(/(?<=\s)#/g, '\\u0023')),
  );
}

function linesOf({ type, text, argument }: PickleStep): string[] {
  const { dataTable, docString } = argument ?? {};
  const rows = dataTable?.rows.map(
    ({ cells }) => `| ${cells.map(({ value }) => value.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  const below = rows ?? (docString ? ['"""', ...docString.content.split('\n'), '"""'] : []);
  return [withoutCommentMarks(`    ${KEYWORDS[type ?? 'Unknown']} ${text}`), ...below.map((line) => `      ${line}`)];
}
