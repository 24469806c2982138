import * as z from 'zod';
import { savedLike } from '../../core/files.js';
import { limits } from '../../core/limits.js';
import { defineTool, EFFECTS } from '../tool.js';
import { type Parsed, parseFeature } from './gherkin.js';
import { extractBackground } from './refactor/background.js';
import { Edits } from './refactor/edits.js';
import { extractOutlines } from './refactor/outline.js';
import { simplifySteps } from './refactor/simplify.js';

const REFACTORINGS = {
  extract_background: {
    apply: extractBackground,
    keepsSteps: true,
    needs: 'two or more scenarios that all begin with the same Given step',
  },
  extract_scenario_outline: {
    apply: extractOutlines,
    keepsSteps: true,
    needs: 'scenarios whose steps differ only in quoted values or numbers',
  },
  simplify_steps: {
    apply: simplifySteps,
    keepsSteps: false,
    needs: 'a repeated keyword, a repeated check, or a click on a field before typing in it',
  },
};

export const refactorScenario = defineTool({
  name: 'refactor_scenario',
  title: 'Refactor a feature',
  description:
    'Extracts a background or scenario outlines from a feature file, or simplifies its steps. It returns the new text and a diff, and changes the file only with write: true.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    feature_file: z.string().min(1).describe('The path of a .feature file.'),
    refactoring_type: z
      .enum(['extract_background', 'extract_scenario_outline', 'simplify_steps'])
      .describe('The first two leave the steps that run exactly the same.')
      .meta({ examples: ['extract_background'] }),
    write: z.boolean().default(false).describe('Save the result in the file.'),
  }),
  output: z.object({
    changed: z.boolean(),
    feature: z.string().describe('The new text.'),
    diff: z.string().describe('A unified diff. Empty when nothing changed.'),
    changes: z.array(z.string()),
    summary: z.string(),
    written: z.boolean(),
  }),
  async run({ feature_file, refactoring_type, write }, { root }) {
    const text = await root.readText(feature_file, 'feature file');
    const parsed = await parseFeature(text, feature_file);
    const original = String(await root.readBytes(feature_file, 'feature file', limits.planBytes));
    const { apply, keepsSteps, needs } = REFACTORINGS[refactoring_type];
    const edits = new Edits(parsed);
    apply(parsed, edits);
    const { changes, text: edited } = edits;
    const unchanged = { changed: false, feature: original, diff: '', changes: [], written: false };
    if (changes.length === 0) return { ...unchanged, summary: `Nothing to do: this refactoring needs ${needs}.` };
    const after = await parseFeature(edited).catch(() => undefined);
    if (!after || (keepsSteps && behaviourOf(after) !== behaviourOf(parsed)))
      return { ...unchanged, summary: 'Nothing was done, since the result would not run the same steps.' };

    const feature = savedLike(original, edited);
    const name = root.relative(await root.resolve(feature_file));
    const { createTwoFilesPatch } = await import('diff');
    const diff = createTwoFilesPatch(`a/${name}`, `b/${name}`, original, feature).replace(/^=+\n/, '');
    if (write) await root.write(feature_file, feature);
    return { changed: true, feature, diff, changes, summary: changes.join(' '), written: write };
  },
});

/** Each scenario as it runs, in no order. */
function behaviourOf({ pickles }: Parsed): string {
  const described = pickles.map(({ name, tags, steps }) => [
    name,
    [...new Set(tags.map((tag) => tag.name))].sort(),
    steps.map(({ type, text, argument }) => [type, text, argument]),
  ]);
  return described
    .map((pickle) => JSON.stringify(pickle))
    .sort()
    .join('\n');
}
