import { UatError } from '../core/errors.js';
import { writeAtomically } from '../core/files.js';
import { isBigInteger } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { checkPlan, planOrThrow } from './check.js';
import { planFiles } from './origin.js';
import { PLAN_FORMAT_VERSION, type Plan } from './types.js';

/** Writes a plan, with fresh counts: as JSON if the name ends in `.json`, else as YAML. It makes the folder. */
export async function savePlan(plan: Plan, file: string): Promise<void> {
  await writeAtomically(file, await formatPlan(plan, /\.json$/i.test(file) ? 'json' : 'yaml'));
  planFiles.set(plan, file);
}

/** The text that `savePlan` writes. */
export async function formatPlan(plan: Plan, format: 'yaml' | 'json' = 'yaml'): Promise<string> {
  const { version, format_version: _, ...rest } = planOrThrow(checkPlan(plan));
  if (rest.metadata.test_count === 0) {
    // The format's counts start at 1, so other readers would refuse the file.
    throw new UatError('INVALID_PLAN', 'A plan with no tests cannot be saved.', { suggestion: 'Add a test.' });
  }
  const document = { version, format_version: PLAN_FORMAT_VERSION, ...rest };
  if (format === 'json') return `${stringifyJson(document, 2)}\n`;
  const { stringify } = await import('yaml');
  const exact = (_key: unknown, value: unknown) => (isBigInteger(value) ? BigInt(value.$bigint) : value);
  // `compat` quotes what an older YAML reader would take for a date or a boolean.
  const text = stringify(document, exact, {
    lineWidth: 0,
    aliasDuplicateObjects: false,
    compat: 'yaml-1.1',
    blockQuote: false,
    doubleQuotedAsJSON: true,
  });
  return text.replace(
    /(?<!(?:phases|tests):)\n(?=(?:metadata|tool_inventory|phases|coverage_matrix|variables|untested|warnings):|(?: {2}| {6})- id: P\d)/g,
    '\n\n',
  );
}
