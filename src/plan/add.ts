import { existsSync } from 'node:fs';
import { UatError } from '../core/errors.js';
import { readText, rewriteText } from '../core/files.js';
import { deepEqual, field, type Json } from '../core/json.js';
import { parseJson, stringifyJson, unwrapBigIntegers } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import { checkPlan, planOrThrow } from './lint/check.js';
import { checkText, isMarkdown } from './load.js';
import { isShort } from './short.js';
import type { ShortTest } from './types.js';

/**
 * Adds tests to the end of a short plan in YAML or JSON, and makes the file if there is none. What the file holds
 * stays as it was typed, comments included.
 *
 * @throws UatError `INVALID_PLAN` if the file or a test has an error. The file is then as it was.
 */
export async function addTests(file: string, tests: ShortTest | ShortTest[]): Promise<void> {
  if (isMarkdown(file)) throw invalidOption('The plan to add to', file, 'Give a name that ends in .yaml or .json.');
  const added = parseJson(stringifyJson([tests].flat())) as Json[];
  const { readDocument } = await import('../core/documents/document.js');
  const text = existsSync(file) ? await readText(file, 'plan', limits.planBytes) : '';
  const before = readDocument(text, file, ['pass_criteria', 'warn_criteria']).value;
  if (before !== null) planOrThrow(await checkText(text, file));
  if (before !== null && !isShort(before))
    throw refusal(`${file} has phases, and tests are added only to a short plan.`);
  const old = field(before, 'tests') ?? [];
  const wanted = [...(Array.isArray(old) ? old : []), ...added];
  planOrThrow(checkPlan({ tests: wanted }));

  const edited = /\.jsonc?$/i.test(file) ? await inJson(text, added) : await inYaml(text, added);
  const after = readDocument(edited, file, ['pass_criteria', 'warn_criteria']).value;
  if (!deepEqual(field(after, 'tests'), wanted))
    throw refusal(`${file} cannot be added to without changing its tests.`);
  await rewriteText(file, edited);
}

const refusal = (message: string) =>
  new UatError('INVALID_PLAN', `${message} It is as it was.`, {
    suggestion: 'Name another file. "mcp-uat run" takes several.',
  });

async function inJson(text: string, tests: Json[]): Promise<string> {
  const { applyEdits, modify } = await import('jsonc-parser');
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +/m.exec(text)?.[0].length ?? 2 };
  const add = (sofar: string, test: Json) =>
    applyEdits(sofar, modify(sofar, ['tests', -1], test, { formattingOptions }));
  return unwrapBigIntegers(tests.reduce(add, text.trim() === '' ? '{\n  "tests": []\n}\n' : text));
}

async function inYaml(text: string, tests: Json[]): Promise<string> {
  const { appendItems } = await import('../core/documents/edit.js');
  return appendItems(text, 'tests', tests);
}
