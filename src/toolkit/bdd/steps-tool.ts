import { basename, dirname, extname, join, relative, sep } from 'node:path';
import * as z from 'zod';
import { shellWord } from '../../core/text.js';
import { ToolError } from '../errors.js';
import { holdsWork, stamped, writeGenerated } from '../generated.js';
import { defineTool, EFFECTS } from '../tool.js';
import { locatorsOf } from './feature/glossary.js';
import { FRAMEWORKS, type Framework, type Parsed, parseFeature, rulesOf, scenariosOf } from './gherkin.js';
import { BROWSER } from './python/browser.js';
import { ELEMENTS } from './python/elements.js';
import { GLUE } from './python/glue.js';
import { stepsModule } from './python/module.js';
import { beyondPytestBdd7 } from './python/pytest-bdd-7.js';

const SUPPORT = { 'uat_steps.py': GLUE, 'uat_browser.py': BROWSER, 'uat_elements.py': ELEMENTS };

export const generateStepDefinitions = defineTool({
  name: 'generate_step_definitions',
  title: 'Generate step definitions',
  description:
    'Writes Python step definitions for a feature file, for behave or pytest-bdd, with Playwright. They run as generated. A step whose wording is not known fails as pending, and is listed.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    feature_file: z.string().min(1).describe('The path of a .feature file.'),
    output_path: z
      .string()
      .optional()
      .describe('A .py file or a folder. The default is beside the feature: steps/NAME_steps.py, or test_NAME.py.'),
    use_playwright: z.boolean().default(true).describe('With false, every step is left pending for you to write.'),
    include_page_objects: z.boolean().default(true).describe('Gather the elements that steps name in a class.'),
    framework: z
      .enum(FRAMEWORKS)
      .optional()
      .describe('The default is what a "# framework:" comment or a tag of the feature says, or else behave.'),
    overwrite: z.boolean().default(false).describe('Replace files that a person wrote or edited.'),
  }),
  output: z.object({
    output_path: z.string(),
    code: z.string().describe('The text of the steps file.'),
    framework: z.enum(FRAMEWORKS),
    files: z.array(z.string()).describe('Every file that was written.'),
    implemented_steps: z.array(z.string()),
    pending_steps: z.array(z.object({ step: z.string(), line: z.int() })).describe('These fail until you write them.'),
    variables: z.array(z.string()).describe('The environment variables that the steps read.'),
    command: z.string().describe('Runs the feature, from the root.'),
    warnings: z.array(z.string()),
  }),
  async run({ feature_file, output_path, use_playwright, include_page_objects, overwrite, ...input }, { root }) {
    const parsed = await parseFeature(await root.readText(feature_file, 'feature file'), feature_file);
    if (!parsed.pickles.some(({ steps }) => steps.length > 0))
      throw new ToolError('INVALID_FILE', `${feature_file} has no step that runs.`, 'Add a scenario with steps.');
    const feature = await root.resolve(feature_file);
    const framework = input.framework ?? frameworkOf(parsed);
    const file = await root.resolve(placeOf(feature, framework, output_path));
    if (Object.hasOwn(SUPPORT, basename(file)))
      throw new ToolError('INVALID_INPUT', `The steps need the name ${basename(file)}.`, 'Choose another output_path.');
    const { source, definitions } = stepsModule(parsed, {
      framework,
      playwright: use_playwright,
      pageObjects: include_page_objects,
      locators: use_playwright ? await locatorsOf(parsed, feature, root) : {},
      featurePath: relative(dirname(file), feature).replaceAll(sep, '/'),
    });

    const code = stamped(source);
    const files = [await writeGenerated(root, file, code, overwrite)];
    const warnings = warningsOf(parsed, framework, feature, file);
    for (const [name, text] of Object.entries(SUPPORT).slice(0, use_playwright ? undefined : 1)) {
      const path = join(dirname(file), name);
      if (overwrite || !(await holdsWork(root, path))) files.push(await root.write(path, stamped(text)));
      else warnings.push(`${name} has been edited, so it was kept. Pass overwrite: true to replace it.`);
    }
    const guessed = definitions.filter(({ code = '' }) => /^app\.open_page|named=True/.test(code));
    warnings.push(...guessed.map(({ step }) => `"${step}" guesses the page's path from its name, under BASE_URL.`));
    const written = JSON.stringify(parsed.pickles.map(({ steps }) => steps));
    const [runner, target] = framework === 'behave' ? ['behave', feature] : ['pytest', file];
    return {
      output_path: file,
      code,
      framework,
      files,
      implemented_steps: definitions.filter(({ code }) => code).map(({ step }) => step),
      pending_steps: definitions.filter(({ code }) => !code).map(({ step, line }) => ({ step, line })),
      variables: [...new Set(written.match(/(?<=(?<!\$)\$\{)[A-Za-z_]\w*(?=\})/g))],
      command: `python -m ${runner} ${shellWord(root.relative(target))}`,
      warnings,
    };
  },
});

function frameworkOf({ comments, feature }: Parsed): Framework {
  const says = [...comments.map(({ text }) => text.trim()), ...feature.tags.map(({ name }) => name)];
  return says.some((text) => /^(#\s*framework:\s*|@)pytest[-_]?bdd$/i.test(text)) ? 'pytest-bdd' : 'behave';
}

function placeOf(feature: string, framework: Framework, given: string | undefined): string {
  if (given?.endsWith('.py')) return given;
  if (given && /^\.[a-z]+$/i.test(extname(given)))
    throw new ToolError('INVALID_INPUT', `${given} is not a Python file.`, 'Give a .py file or a folder.');
  // The name is kept as it is where it can be, so that two features never share a steps file.
  const stem = basename(feature, extname(feature)).replace(/[^\p{L}\p{N}_-]/gu, '_');
  if (framework === 'behave') return join(given || join(dirname(feature), 'steps'), `${stem}_steps.py`);
  return join(given || dirname(feature), `test_${stem}.py`);
}

function warningsOf(parsed: Parsed, framework: Framework, feature: string, file: string): string[] {
  if (framework === 'behave') {
    const isFound = basename(dirname(file)) === 'steps' && feature.startsWith(dirname(dirname(file)) + sep);
    return isFound ? [] : ['behave reads steps only from a folder named steps, beside the feature or above it.'];
  }
  const needs = beyondPytestBdd7(parsed);
  const names = [parsed.feature, ...rulesOf(parsed.feature)].flatMap(scenariosOf).map(({ name }) => name);
  return [
    !/^test_|_test\.py$/.test(basename(file)) && 'pytest finds a file by itself only when its name starts with test_.',
    needs &&
      `The feature has ${needs}, which pytest-bdd 7 misreads. With that version, generate the steps again after each edit.`,
    new Set(names).size < names.length && 'Some scenarios share a name, and pytest-bdd runs only the last of those.',
  ].filter((warning) => typeof warning === 'string');
}
