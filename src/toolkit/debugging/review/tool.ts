import * as z from 'zod';
import { uniqueBy } from '../../../core/lists.js';
import { count, oneLine } from '../../../core/text.js';
import { ToolError } from '../../errors.js';
import { defineTool, EFFECTS } from '../../tool.js';
import { reviewFeature } from './feature.js';
import { learnFrom } from './history.js';
import { reviewScript } from './script.js';
import { type Review, TYPES } from './suggestion.js';

const MOST = { suggestions: 200, scriptBytes: 1024 * 1024 };
const OBJECT = z.record(z.string(), z.unknown());
const READERS: { names: RegExp; maxBytes?: number; review(text: string, file: string): Review | Promise<Review> }[] = [
  { names: /\.[cm]?[jt]sx?$/i, maxBytes: MOST.scriptBytes, review: (text) => reviewScript(text, 'javascript') },
  { names: /\.py$/i, maxBytes: MOST.scriptBytes, review: (text) => reviewScript(text, 'python') },
  { names: /\.feature$/i, review: reviewFeature },
  {
    names: /\.(ya?ml|jsonc?|md|markdown)$/i,
    review: async (text, file) => (await import('./plan.js')).reviewPlan(text, file),
  },
];

export const suggestImprovements = defineTool({
  name: 'suggest_improvements',
  title: 'Suggest improvements to a test',
  description:
    'Reads a Playwright test, a feature or an mcp-uat plan, and points at lines: fixed sleeps, brittle locators, missing assertions, cleanup and awaits, and steps that past runs show to be flaky. It changes nothing.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    test_file: z
      .string()
      .min(1)
      .describe('The path of a JavaScript, TypeScript, Python, .feature or plan file under the root.'),
    historical_data: z
      .union([z.string(), z.array(z.union([z.string(), OBJECT])), OBJECT])
      .optional()
      .describe('Past runs: the path of a results file or a folder of them, the runs themselves, or plain notes.'),
  }),
  output: z.object({
    suggestions: z.array(
      z.object({
        type: z.enum(TYPES),
        location: z.string().describe('Such as "line 15".'),
        line: z.int(),
        reason: z.string(),
        code: z.string().describe('A … marks what only you can fill in.'),
      }),
    ),
    tests_found: z.int(),
    notes: z.array(z.string()).describe('What could not be worked out.'),
  }),
  async run({ test_file, historical_data = '' }, { root }) {
    await root.existing(test_file, 'test file');
    const reader = READERS.find(({ names }) => names.test(test_file));
    if (!reader) {
      const fix = 'Give a Playwright test (.js, .ts, .py), a .feature file or a plan (.yaml, .json, .md).';
      throw new ToolError('INVALID_FILE', `${oneLine(test_file)} is not a kind of test that can be read.`, fix);
    }
    const text = await root.readText(test_file, 'test file', reader.maxBytes);
    const review = await reader.review(text, test_file);
    const { suggestions, notes } =
      historical_data === ''
        ? { suggestions: [], notes: ['Without historical_data, tests that are flaky in practice cannot be told.'] }
        : await learnFrom(historical_data, test_file, review, root);
    const lines = text.split('\n').length;
    const all = uniqueBy([...suggestions, ...review.suggestions], ({ type, line }) => `${type} ${line}`)
      .filter(({ line }) => line <= lines)
      .sort((a, b) => a.line - b.line);
    if (review.tests.length === 0) notes.push('No test was found in the file, so only single lines were checked.');
    if (all.length > MOST.suggestions)
      notes.push(`Left out: ${count(all.length - MOST.suggestions, 'more suggestion')}.`);
    return {
      suggestions: all
        .slice(0, MOST.suggestions)
        .map(({ type, ...rest }) => ({ type, location: `line ${rest.line}`, ...rest })),
      tests_found: review.tests.length,
      notes,
    };
  },
});
