import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { readStart } from '../../core/files.js';
import { tryParseJson } from '../../core/json-text.js';
import { JOURNAL_FILE } from './journal.js';

export const RESULTS_FILE = 'results.json';
const HEAD_BYTES = 16_384;

/**
 * The file of each run at `path`, oldest first. That is the path itself, the results in a run's folder, or those of the
 * runs and results files directly in a folder. A run that has no results yet is its journal.
 */
export async function runFilesAt(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  if (!names) return [path];
  const own = fileAmong(names);
  if (own) return [join(path, own)];
  const runs: { file: string; time: number }[] = [];
  for (const name of names.sort()) {
    const inside = fileAmong(await readdir(join(path, name)).catch(() => []));
    if (!inside && !/\.(json|ya?ml)$/i.test(name)) continue;
    const file = join(path, name, inside ?? '');
    const head = await readStart(file, HEAD_BYTES).then(String, () => '');
    if (!inside && !mayBeResults(name, head)) continue;
    // Copying a folder resets its files' times, so the time written at the top of the file comes first.
    const written = Date.parse(/\bstarted_at"?:\s*["']?([^"',\n]+)/.exec(head)?.[1] ?? '');
    runs.push({ file, time: written || ((await stat(file).catch(() => undefined))?.mtimeMs ?? 0) });
  }
  return runs.sort((a, b) => a.time - b.time).map(({ file }) => file);
}

/** The file of every run at `path` or below it, however deep, as downloaded artifacts lie. A run's own folder is not searched. */
export async function runFilesBelow(path: string): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => undefined);
  const files = await runFilesAt(path);
  if (!entries || fileAmong(entries.map(({ name }) => name))) return files;
  for (const entry of entries.filter((each) => each.isDirectory() && !['node_modules', '.git'].includes(each.name)))
    files.push(...(await runFilesBelow(join(path, entry.name))));
  return [...new Set(files)].sort();
}

/** A plan, a report or any other document may lie beside the results. One that was cut at its start may be the newest run. */
function mayBeResults(name: string, head: string): boolean {
  if (/^\W*plan_file\b|"plan_file"/m.test(head)) return !/"verdict"\s*:/.test(head);
  return name.endsWith('.json') && !/report/i.test(name) && head.length < 200 && tryParseJson(head) === undefined;
}

export const fileAmong = (names: string[]) => [RESULTS_FILE, JOURNAL_FILE].find((name) => names.includes(name));
