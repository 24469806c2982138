import { basename, parse, resolve } from 'node:path';
import { checkLineBulk } from '../core/documents/bulk.js';
import { wantsText } from '../core/documents/conform.js';
import type { SourceDocument } from '../core/documents/document.js';
import { readPlainDocument } from '../core/documents/plain.js';
import { isError, type Problem } from '../core/documents/problems.js';
import { readText } from '../core/files.js';
import { field } from '../core/json.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import { dropSeal, hasSeal } from '../core/seal.js';
import { filesUnder } from './folder.js';
import { joinPlans, variablesSet } from './join.js';
import { type Checked, checkPlan, planOrThrow } from './lint/check.js';
import { planFiles } from './origin.js';
import { planSchema, shortPlanSchema } from './schema.js';
import type { Plan } from './types.js';
import { testsIn } from './wiring.js';

/** What to check a plan against. */
export interface LintOptions {
  /** The names of the variables and secrets that the run will be given. */
  variables?: string[];
  /** Called with each warning. */
  onWarning?: (warning: Problem) => void;
}

/**
 * Reads a plan from a YAML, JSON or Markdown file. Several files, or a folder of them, make one plan. With `variables`,
 * it also checks that every `${…}` will have a value.
 *
 * @throws UatError `INVALID_PLAN`, which lists every error with its line and its fix.
 */
export async function loadPlan(files: string | string[], { variables, onWarning }: LintOptions = {}): Promise<Plan> {
  const checked = await checkFiles(files, variables);
  for (const problem of checked.problems) if (problem.severity === 'warning') onWarning?.(problem);
  return planOrThrow(checked);
}

/** Every error and warning in a plan or in its files, in the order of their lines. */
export async function lintPlan(
  plan: Plan | string | string[],
  { variables = [] }: Pick<LintOptions, 'variables'> = {},
): Promise<Problem[]> {
  const isPath = typeof plan === 'string' || (Array.isArray(plan) && plan.length > 0);
  return (isPath ? await checkFiles(plan, variables) : checkPlan(plan, variables)).problems;
}

export const isMarkdown = (file: string) => /\.(md|markdown)$/i.test(file);

/** A file may use what an earlier one stores. In a folder, one that is plainly something else is named and passed over. */
async function checkFiles(given: string | string[], supplied: readonly string[] | undefined): Promise<Checked> {
  const paths = [given].flat();
  if (paths.length === 0 || paths.some((path) => typeof path !== 'string'))
    throw invalidOption("The plan's path", given, "Pass a path, such as 'uat/plan.yaml'.");
  const [plans, problems, seen] = [[] as Plan[], [] as Problem[], new Set<string>()];
  let known = supplied;
  for (const path of paths) {
    const inside = await filesUnder(path);
    let hasPlan = false;
    for (const file of inside ?? [path]) {
      // One may well show a test as an example.
      if (inside && /^readme\./i.test(basename(file))) continue;
      const text = await readText(file, 'plan', limits.planBytes);
      const { plan, problems: own, isForeign } = await checkText(text, file, known);
      if (inside && isForeign) {
        const [message, suggestion] = ['It has no tests, so it is passed over.', 'A plan has "tests" or "phases".'];
        if (!hasSeal(text) && !basename(file).startsWith('uat.'))
          problems.push({ severity: 'warning', code: 'not_a_plan', message, suggestion, path: [], file });
        continue;
      }
      hasPlan = true;
      if (seen.size === seen.add(resolve(file)).size) continue;
      problems.push(...own);
      // What a broken file would store is not known.
      known = plan && known?.concat(testsIn(plan).flatMap(variablesSet));
      if (plan) planFiles.set(plan, file);
      if (plan) plans.push(plan);
    }
    if (!hasPlan) throw invalidOption('The folder', path, 'It has no plan: a YAML, JSON or Markdown file with tests.');
  }
  const [first, ...others] = plans;
  return { plan: first && !problems.some(isError) ? joinPlans([first, ...others]) : undefined, problems };
}

export async function checkText(
  text: string,
  file: string,
  supplied?: readonly string[],
): Promise<Checked & { isForeign: boolean }> {
  if (isMarkdown(file)) checkLineBulk(text, file);
  const whole = async (): Promise<SourceDocument & { loose?: Set<string> }> =>
    isMarkdown(file)
      ? (await import('./markdown/read.js')).readMarkdown(text, file)
      : (await import('../core/documents/document.js')).readDocument(
          text,
          file,
          ['pass_criteria', 'warn_criteria'],
          (path) => [planSchema, shortPlanSchema].some((schema) => wantsText(schema, path)),
        );
  const plain = isMarkdown(file) ? undefined : readPlainDocument(text, file);
  const document =
    plain === undefined ? await whole() : { value: plain, problems: [], place: undefined, loose: undefined };
  dropSeal(document.value);
  const checked =
    document.value === undefined
      ? { problems: [] }
      : checkPlan(document.value, supplied, {
          name: parse(file).name,
          loose: document.loose,
          isFresh: plain !== undefined,
        });
  let errors = 0;
  const place = document.place ?? (checked.problems.length > 0 ? (await whole()).place : (same: Problem) => same);
  const problems = [...document.problems, ...checked.problems]
    .filter((problem) => !isError(problem) || ++errors <= limits.problems)
    .map(place);
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const has = (key: string) => field(document.value, key) !== undefined;
  const isPlan = (has('tests') || has('phases')) && !has('summary');
  const isForeign = isMarkdown(file) ? !isPlan || hasSeal(text) : !isPlan && document.value !== undefined;
  return { plan: problems.some(isError) ? undefined : checked.plan, problems, isForeign };
}
