import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

export const hasPlanEnding = (name: string) => /\.(ya?ml|jsonc?|md|markdown)$/i.test(name);

/** The files under a folder that may be plans, with `phase-2` before `phase-10`. Undefined if it is no folder. */
export async function filesUnder(path: string): Promise<string[] | undefined> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return undefined;
  const entries = (await readdir(path, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const found = entries.map(async (entry) => {
    const inside = join(path, entry.name);
    return entry.isDirectory() ? ((await filesUnder(inside)) ?? []) : hasPlanEnding(entry.name) ? [inside] : [];
  });
  return (await Promise.all(found)).flat();
}
