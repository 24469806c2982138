import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../core/digest.js';
import { UatError } from '../core/errors.js';
import { readText, writeAtomically } from '../core/files.js';
import type { Json } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { usageError } from '../core/options.js';
import { unsealed, writeSealed } from '../core/seal.js';
import { checkPlan, planOrThrow } from './lint/check.js';
import { checkText, isMarkdown } from './load.js';
import { planFiles } from './origin.js';
import { isShort } from './short.js';
import { PLAN_FORMAT_VERSION, type Plan } from './types.js';

/** How to save a plan. */
export interface SaveOptions {
  /** Change only what differs from the YAML plan that is in the file, and keep its comments and layout. */
  merge?: boolean;
}

/** Writes a plan, with fresh counts: as JSON if the name ends in `.json`, else as YAML, and never as `.md`. It makes the folder. */
export async function savePlan(plan: Plan, file: string, { merge }: SaveOptions = {}): Promise<void> {
  const format = savedFormat(file);
  const text =
    merge && format === 'yaml'
      ? await mergedText(plan, await readText(file, 'plan', limits.planBytes), file)
      : await formatPlan(plan, format, dirname(file));
  await writeAtomically(file, text);
  planFiles.set(plan, file);
}

/** Saves a plan that nobody has seen yet, so that the next may replace it for as long as nobody edits it. */
export async function saveGeneratedPlan(plan: Plan, file: string): Promise<void> {
  await writeSealed(file, await formatPlan(plan, 'yaml', dirname(file)), { name: 'plan', syntax: 'yaml' });
  planFiles.set(plan, file);
}

/** The format in which a plan is saved under this name. A Markdown name is refused. */
export function savedFormat(file: string): 'json' | 'yaml' {
  if (isMarkdown(file))
    throw usageError(
      `Markdown plans are read but never written, so ${file} was not saved.`,
      'Save the plan under a name that ends in .yaml or .json.',
    );
  return /\.json$/i.test(file) ? 'json' : 'yaml';
}

/** The YAML `text` of `file`, changed to hold `plan`. */
export async function mergedText(plan: Plan, text: string, file: string): Promise<string> {
  const { editDocument } = await import('../core/documents/edit.js');
  if (isShort((await import('../core/documents/document.js')).readDocument(text, file).value)) {
    throw new UatError('INVALID_PLAN', `${file} is a short plan, which holds only your own tests. It is as it was.`, {
      suggestion: 'Save the whole plan in another file. "mcp-uat run" takes several.',
    });
  }
  const wanted = planOrThrow(checkPlan(plan));
  const { metadata, ...rest } = planOrThrow(await checkText(text, file));
  // The counts are always written, since those in the file may be stale or missing.
  const before = { ...rest, metadata: { ...metadata, tool_count: 0, phase_count: 0, test_count: 0 } };
  const edited = editDocument(unsealed(text), before as unknown as Json, wanted as unknown as Json);
  if (digest((await checkText(edited, file)).plan?.phases ?? null) === digest(wanted.phases)) return edited;
  throw new UatError(
    'INVALID_PLAN',
    `${file} cannot be changed without changing what its tests mean. It is as it was.`,
    {
      suggestion: 'Write out the aliases that stand for whole phases or lists of tests, and try again.',
    },
  );
}

/** The text that `savePlan` writes. YAML for a `directory` starts with a line that points editors at the schema. */
export async function formatPlan(plan: Plan, format: 'yaml' | 'json' = 'yaml', directory?: string): Promise<string> {
  const { version, format_version: _, ...rest } = planOrThrow(checkPlan(plan));
  if (rest.metadata.test_count === 0) {
    // The format's counts start at 1, so other readers would refuse the file.
    throw new UatError('INVALID_PLAN', 'A plan with no tests cannot be saved.', { suggestion: 'Add a test.' });
  }
  const document = { version, format_version: PLAN_FORMAT_VERSION, ...rest };
  if (format === 'json') return `${stringifyJson(document, 2)}\n`;
  const { toYaml } = await import('../core/documents/edit.js');
  const text = (directory === undefined ? '' : schemaLine(directory)) + toYaml(document);
  return text.replace(
    /(?<!(?:phases|tests):)\n(?=(?:metadata|tool_inventory|phases|coverage_matrix|variables|untested|warnings):|(?: {2}| {6})- id: P\d)/g,
    '\n\n',
  );
}

/** The project's own copy of the package comes first, since that path also holds for whoever checks the plan out. */
function schemaLine(directory: string): string {
  const inPackage = 'dist/schemas/plan.schema.json';
  const parts = resolve(directory).split(sep);
  const installed = parts.map((_, i) =>
    join(parts.slice(0, parts.length - i).join(sep) + sep, 'node_modules/mcp-uat', inPackage),
  );
  const schema =
    installed.find((path) => existsSync(path)) ?? fileURLToPath(new URL(`../../${inPackage}`, import.meta.url));
  return `# yaml-language-server: $schema=${encodeURI(relative(directory, schema).replaceAll(sep, '/'))}\n`;
}
