import { existsSync } from 'node:fs';
import { Ajv } from 'ajv';
import type { PlanOptions } from '../agents/planner.js';
import { conform, type FormatSchema, schemaProblem } from '../core/conform.js';
import { UatError } from '../core/errors.js';
import { readText } from '../core/files.js';
import { compact, field, isObject, type Json } from '../core/json.js';
import { limits } from '../core/limits.js';
import { formatProblem, type Problem } from '../core/problems.js';
import { EXECUTION_MODES } from '../plan/types.js';

const DEFAULT_FILE = 'uat.config.yaml';

const names: FormatSchema = { type: 'array', items: { type: 'string' }, description: 'A list of tool names.' };
const SCHEMA: FormatSchema = {
  type: 'object',
  properties: {
    execution_mode: { type: 'string', enum: EXECUTION_MODES },
    allow_writes: { type: 'boolean' },
    include: names,
    exclude: names,
    values: { type: 'object', description: 'Values by PARAMETER or TOOL.PARAMETER.' },
    seed: { type: 'integer', minimum: 0 },
    explore: { type: 'boolean' },
    max_calls: { type: 'integer', minimum: 0 },
  },
};

/** The planning options in a settings file. With no `file`, they come from `uat.config.yaml` if there is one. */
export async function readSettings(file = existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined): Promise<PlanOptions> {
  if (file === undefined) return {};
  const { readDocument } = await import('../core/document.js');
  const document = readDocument(await readText(file, 'settings file', limits.planBytes), file);
  const problems: Problem[] = [...document.problems, ...emptyValues(document.value as Json)];
  const settings = conform(document.value ?? {}, SCHEMA, problems);
  const check = new Ajv({ allErrors: true, verbose: true }).compile(SCHEMA);
  if (!check(settings))
    problems.push(
      ...(check.errors ?? []).map((error) => schemaProblem(error, (path) => (path.length > 0 ? '' : 'The file'))),
    );
  // An ignored `exclude` would let the planner call what the user meant to protect, so every doubt is an error here.
  if (problems.length > 0) {
    const shown = problems.map((problem) => formatProblem({ ...document.place(problem), severity: 'error' }));
    throw new UatError('INVALID_CONFIG', shown.join('\n\n'), { suggestion: `Mend ${file}.` });
  }
  const { execution_mode, allow_writes, max_calls, include, exclude, values, seed, explore } = settings as Record<
    string,
    never
  >;
  return compact({
    executionMode: execution_mode,
    allowWrites: allow_writes,
    maxCalls: max_calls,
    include,
    exclude,
    values,
    seed,
    explore,
  });
}

/** YAML reads a key with nothing after it as null, which would reach the server as the text "null". */
function emptyValues(settings: Json): Problem[] {
  const values = field(settings, 'values');
  return Object.entries(isObject(values) ? values : {})
    .filter(([, value]) => value === null)
    .map(([name]) => ({
      severity: 'error',
      code: 'empty_value',
      message: `${name} has no value.`,
      suggestion: 'Give it one, or "" for empty text.',
      path: ['values', name],
    }));
}
