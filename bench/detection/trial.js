import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brief, describeTest, printList } from './print.js';

/** @import { Plan, RunResults, TestResult } from 'mcp-uat' */

/** @typedef {{ server?: string, bug?: string, verbose: boolean, disposable?: boolean, nonsense?: boolean, rest?: boolean }} Selection */

export const CACHE = fileURLToPath(new URL('../../.cache/', import.meta.url));

/** @param {RunResults} results */
export const testsOf = (results) => results.phases.flatMap((phase) => phase.tests);

/** @param {TestResult} test */
export const isAlarm = ({ status }) => status === 'fail' || status === 'error';

/** @param {unknown} thrown */
export const reasonOf = (thrown) => brief(thrown instanceof Error ? thrown.message : thrown, 300);

/**
 * The names that a filter leaves. A filter that matches nothing ends the run, since an empty measure meets every target.
 *
 * @param {string[]} names
 * @param {string | undefined} wanted
 */
export function choose(names, wanted) {
  if (wanted === undefined) return names;
  if (wanted.split(',').every((name) => names.includes(name))) return wanted.split(',');
  console.error(`There is no "${wanted}". Choose from: ${names.join(', ')}`);
  return process.exit(2);
}

/** @template T @param {(folder: string) => Promise<T>} work */
export async function inNewFolder(work) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'uat-bench-')));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Prints what went wrong in a run, and keeps its documents. @param {string} label @param {Plan} plan @param {RunResults} results */
export async function explain(label, plan, results) {
  const folder = join(CACHE, 'detection', label.replaceAll(' ', '_'));
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'plan.json'), JSON.stringify(plan, null, 2));
  await writeFile(join(folder, 'results.json'), JSON.stringify(results, null, 2));
  printList(`${label}: ${results.summary.total_tests} tests, kept in ${folder}`, [
    ...testsOf(results).filter(isAlarm).map(describeTest),
    ...(results.warnings ?? []).map(({ code, message }) => `warning ${code}: ${brief(message, 300)}`),
    ...(plan.untested ?? []).map(
      ({ tool, reason, blocked }) => `${blocked ? 'blocked' : 'left out'} ${tool}: ${brief(reason)}`,
    ),
  ]);
}
