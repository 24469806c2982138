import type { PickleStep } from '@cucumber/messages';
import { groupBy } from '../../../core/lists.js';
import { claim } from '../../../core/text.js';
import { digestOf } from '../../generated.js';
import { type Framework, type Parsed, stepListsOf } from '../gherkin.js';
import { ARGUMENT } from '../quoting.js';
import { identifier, literal } from './literals.js';
import { codeFor } from './phrases.js';
import { beyondPytestBdd7, plainLines } from './pytest-bdd-7.js';

interface Options {
  framework: Framework;
  playwright: boolean;
  pageObjects: boolean;
  /** The feature file, from the folder of the steps file. */
  featurePath: string;
  /** The recorded locator behind each name. */
  locators?: Record<string, string>;
}

interface Definition {
  /** The step as it first comes in the feature. */
  step: string;
  line: number;
  /** Its body, unless it is pending. */
  code: string | undefined;
  source: string;
}

/** A steps file, with one function for each wording in the feature. Steps that differ only in quotes share one. */
export function stepsModule(parsed: Parsed, options: Options): { source: string; definitions: Definition[] } {
  const page = new PageObject(parsed.feature.name, options.pageObjects);
  const lines = new Map(stepListsOf(parsed.feature).flatMap((steps) => steps.map((s) => [s.id, s.location.line])));
  const steps = parsed.pickles.flatMap((pickle) => pickle.steps);
  const names = new Set<string>();
  const definitions = [...groupBy(steps, ({ text }) => text.replace(ARGUMENT, '""')).values()].map((uses) => ({
    step: uses[0].text,
    line: lines.get(uses[0].astNodeIds[0] ?? '') ?? 0,
    ...define(uses, names, options.playwright ? page : undefined),
  }));
  const known = Object.entries(options.locators ?? {}).map(([name, to]) => `    ${literal(name)}: ${literal(to)},\n`);
  const locators =
    known.length > 0 && `# Playwright checked each of these as it was recorded.\nLOCATORS = {\n${known.join('')}}`;
  const blocks = [heading(parsed, options), locators, page.source(), ...definitions.map(({ source }) => source)];
  return { source: `${blocks.filter(Boolean).join('\n\n\n')}\n`, definitions };
}

function heading(parsed: Parsed, { framework, playwright, featurePath }: Options): string {
  const world = playwright ? 'App' : 'World';
  const binder = framework === 'behave' ? 'behave_steps' : 'pytest_steps';
  const path = `os.path.join(HERE, ${literal(featurePath)})`;
  const isMisread = framework === 'pytest-bdd' && beyondPytestBdd7(parsed) !== undefined;
  const plain = isMisread ? ['PLAIN = [', ...plainLines(parsed).map((line) => `    ${literal(line)},`), ']'] : [];
  const feature = isMisread ? `readable(${path}, "${digestOf(parsed.lines.join('\n'))}", PLAIN)` : path;
  const binding =
    framework === 'behave'
      ? [`step = behave_steps(${literal(featurePath.replace(/.*\//s, ''))}, ${world})`]
      : [...plain, `step, world = pytest_steps(${world})`, `scenarios(${feature})`];
  return [
    'import os',
    'import sys',
    '',
    'HERE = os.path.dirname(os.path.abspath(__file__))',
    'sys.path.insert(0, HERE)',
    '',
    ...(framework === 'behave' ? [] : ['from pytest_bdd import scenarios']),
    ...(playwright ? ['from uat_browser import App'] : []),
    `from uat_steps import Pending, ${playwright ? '' : 'World, '}${binder}${isMisread ? ', readable' : ''}`,
    '',
    ...binding,
  ].join('\n');
}

function define(uses: [PickleStep, ...PickleStep[]], names: Set<string>, page: PageObject | undefined) {
  const [{ text }] = uses;
  let count = 0;
  const constants: string[] = [];
  const marked = text.replace(ARGUMENT, () => `"${count++}"`);
  const wording = marked.replace(/(?<!\S)'([^'"]*)'(?![^\s.,:])/g, (_, inner: string) => {
    return `"${count + constants.push(`app.fill_in(${literal(inner)})`) - 1}"`;
  });
  const given = new Map<number, string>();
  const taken = new Set<string>();
  const parameter = (at: number, name: string) => given.get(at) ?? given.set(at, claim(name, taken)).get(at) ?? name;
  const [has, ...others] = new Set(
    uses.map(({ argument }) => (argument?.dataTable ? 'table' : argument?.docString ? 'text' : undefined)),
  );
  const found =
    page && text.length <= 100_000 && others.length === 0
      ? codeFor(wording, {
          has,
          named: (kind, name) => page.element(kind, name),
          value(mark, name) {
            const at = Number(mark.slice(1, -1));
            return constants[at - count] ?? parameter(at, name);
          },
        })
      : undefined;
  // A step that ignored its table or its doc string would pass without doing what it says.
  const code = has && !/app\.(text|fill_form|should_see_all)\b/.test(found ?? '') ? undefined : found;
  const parameters = Array.from({ length: count }, (_, at) => parameter(at, 'value'));
  let next = 0;
  const shape = text.replace(ARGUMENT, () => `"{${parameters[next++]}}"`);
  const name = claim(`step_${identifier(text.replace(ARGUMENT, ' '), 'number')}`, names);
  const hint = has
    ? [`    # The step's ${has === 'table' ? 'rows are in app.table' : 'doc string is in app.text'}.`]
    : [];
  const source = [
    `@step(${literal(shape)})`,
    `def ${name}(${['app', ...parameters].join(', ')}):`,
    ...(code ? [`    ${code}`] : [...hint, `    raise Pending(${literal(shape)})`]),
  ].join('\n');
  return { code, source };
}

/** The elements that steps name, each in one place where its locator can be changed. */
class PageObject {
  readonly #name: string;
  readonly #isWanted: boolean;
  readonly #properties = new Map<string, string>();
  readonly #taken = new Set(['app']);

  constructor(feature: string, isWanted: boolean) {
    this.#name = `${identifier(feature, 'app').replace(/(?:^|_)(.)/g, (_, first: string) => first.toUpperCase())}Page`;
    this.#isWanted = isWanted;
  }

  element(kind: string, name: string): string {
    const finder = `app.find(${literal(kind)}, ${literal(name)}, exact=False)`;
    if (!this.#isWanted) return finder;
    const property =
      this.#properties.get(finder) ?? claim(`${identifier(name, 'the')}_${identifier(kind, '')}`, this.#taken);
    this.#properties.set(finder, property);
    return `${this.#name}(app).${property}`;
  }

  source(): string {
    if (this.#properties.size === 0) return '';
    return [
      `class ${this.#name}:\n    """To give an element a locator, return self.app.element("#its-id")."""`,
      '    def __init__(self, app):\n        self.app = app',
      ...[...this.#properties].map(
        ([finder, name]) => `    @property\n    def ${name}(self):\n        return self.${finder}`,
      ),
    ].join('\n\n');
  }
}
