import type { Scenario, Step } from '@cucumber/messages';
import { oneLine } from '../../../core/text.js';
import { parseFeature, rulesOf, scenariosOf, stepListsOf } from '../../bdd/gherkin.js';
import { ARGUMENT } from '../../bdd/quoting.js';
import { brittle, CREATES, REMOVES, type Review, SLEEP_REASON, type Suggestion } from './suggestion.js';

const SLEEP =
  /\b(waits?|sleeps?|pauses?)( for)? (\d[\d.]*|<\w+>|a few|one|two|three|five|ten) ?(m?s|(milli)?sec(ond)?s?|min(ute)?s?)\b/i;
const SELECTOR =
  /^(\(?\/\/|\/html|xpath=|css=|[#.][a-z_:][\w:-]*)|^[a-z]+\d?([#.][\w-]+)* ?(>|:nth-)|^(div|span|button|a|input|li)[#.]|>> nth=/i;
const WAIT = 'Then I should see "…"';

/** Reviews a Gherkin feature. */
export async function reviewFeature(text: string, file: string): Promise<Review> {
  const { feature } = await parseFeature(text, file);
  const scenarios = [feature, ...rulesOf(feature)].flatMap(scenariosOf);
  const steps = stepListsOf(feature).flat();
  const tags = [...feature.tags, ...scenarios.flatMap(({ tags }) => tags)];
  const isCleaned =
    steps.some((step) => REMOVES.test(proseOf(step))) ||
    tags.some(({ name }) => REMOVES.test(name) || /fixture/.test(name));
  return {
    tests: scenarios.map(({ name, location, steps }) => ({
      name,
      line: location.line,
      end: (steps.at(-1)?.location ?? location).line,
    })),
    suggestions: [
      ...steps.flatMap(reviewStep),
      ...scenarios.flatMap(unchecked),
      ...(isCleaned ? [] : scenarios.flatMap(leaking)),
    ],
    waitCode: () => WAIT,
  };
}

const proseOf = ({ text }: Step) => text.replace(/"(\d+)"/g, '$1').replace(ARGUMENT, '""');

function reviewStep(step: Step): Suggestion[] {
  const { line } = step.location;
  if (SLEEP.test(proseOf(step))) return [{ type: 'replace_sleep', line, reason: SLEEP_REASON, code: WAIT }];
  return [...step.text.matchAll(ARGUMENT)]
    .map(([, argument = '']) => argument.replace(/\\(.)/g, '$1'))
    .filter((argument) => SELECTOR.test(argument))
    .flatMap((selector) => brittle(selector, line, 'When I click the "…" button'));
}

function unchecked({ name, location, steps }: Scenario): Suggestion[] {
  const checks = ({ keywordType, text }: Step) =>
    keywordType === 'Outcome' || (keywordType === 'Unknown' && /\b(should|sees?)\b/.test(text));
  if (steps.some(checks)) return [];
  const reason = `"${oneLine(name, 100)}" has no Then step, so it passes whatever its steps lead to.`;
  return [{ type: 'add_assertion', line: location.line, reason, code: WAIT }];
}

function leaking({ steps }: Scenario): Suggestion[] {
  const made = steps.find(
    (step) => step.keywordType !== 'Outcome' && CREATES.test(proseOf(step)) && !/\b(page|form|link)\b/.test(step.text),
  );
  const reason =
    'This seems to create data, and nothing in this feature removes it. Unless a hook does, the next run may meet it.';
  const code = 'def after_scenario(context, scenario):\n    ...  # Delete what the scenario created.';
  return made ? [{ type: 'add_cleanup', line: made.location.line, reason, code }] : [];
}
