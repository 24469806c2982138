import { parse } from 'node:path';
import { checkLineBulk } from '../core/bulk.js';
import { wantsText } from '../core/conform.js';
import { readText } from '../core/files.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import { isError, type Problem } from '../core/problems.js';
import { dropSeal } from '../core/seal.js';
import { type Checked, checkPlan, planOrThrow } from './check.js';
import { planFiles } from './origin.js';
import { planSchema, shortPlanSchema } from './schema.js';
import type { Plan } from './types.js';

/** What to check a plan against. */
export interface LintOptions {
  /** The names of the variables and secrets that the run will be given. */
  variables?: string[];
  /** Called with each warning. */
  onWarning?: (warning: Problem) => void;
}

/**
 * Reads a plan from a YAML, JSON or Markdown file. With `variables`, it also checks that every `${…}` will have a value.
 *
 * @throws UatError `INVALID_PLAN`, which lists every error with its line and its fix.
 */
export async function loadPlan(file: string, { variables, onWarning }: LintOptions = {}): Promise<Plan> {
  const checked = await checkFile(file, variables);
  for (const problem of checked.problems) if (problem.severity === 'warning') onWarning?.(problem);
  const plan = planOrThrow(checked);
  planFiles.set(plan, file);
  return plan;
}

/** Every error and warning in a plan or a plan's file, in the order of its lines. */
export async function lintPlan(
  plan: Plan | string,
  { variables = [] }: Pick<LintOptions, 'variables'> = {},
): Promise<Problem[]> {
  return (typeof plan === 'string' ? await checkFile(plan, variables) : checkPlan(plan, variables)).problems;
}

export const isMarkdown = (file: string) => /\.(md|markdown)$/i.test(file);

async function checkFile(file: string, supplied: readonly string[] | undefined): Promise<Checked> {
  if (typeof file !== 'string') throw invalidOption("The plan's path", file, "Pass a path, such as 'uat/plan.yaml'.");
  return checkText(await readText(file, 'plan', limits.planBytes), file, supplied);
}

export async function checkText(text: string, file: string, supplied?: readonly string[]): Promise<Checked> {
  if (isMarkdown(file)) checkLineBulk(text, file);
  const document = isMarkdown(file)
    ? (await import('./markdown.js')).readMarkdown(text, file)
    : (await import('../core/document.js')).readDocument(text, file, ['pass_criteria', 'warn_criteria'], (path) =>
        [planSchema, shortPlanSchema].some((schema) => wantsText(schema, path)),
      );
  dropSeal(document.value);
  const checked =
    document.value === undefined ? { problems: [] } : checkPlan(document.value, supplied, parse(file).name);
  let errors = 0;
  const problems = [...document.problems, ...checked.problems]
    .filter((problem) => !isError(problem) || ++errors <= limits.problems)
    .map(document.place);
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { plan: problems.some(isError) ? undefined : checked.plan, problems };
}
