import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../core/lists.js';
import { count, oneLine } from '../../core/text.js';
import { ToolError } from '../errors.js';
import type { Root } from '../root.js';
import type { ExportedApp } from './analysis.js';
import { MOST } from './archive.js';
import { readMsapp } from './msapp.js';
import { MOST_SOURCE_BYTES, readSources, tooMuchSource } from './sources.js';

const FORMS = 'Give an .msapp, a .pa.yaml file, a folder of them, or the https address of a running app.';

/** Reads an `.msapp`, a `.pa.yaml` file or a folder of them. */
export async function readExported(path: string, root: Root): Promise<ExportedApp> {
  const real = await root.existing(path, 'app');
  const shown = oneLine(path);
  let app: ExportedApp;
  if ((await stat(real)).isDirectory()) app = await readSources(await textsOf(await sourcesUnder(real), root));
  else if (/\.ya?ml$/i.test(real)) app = await readSources(await textsOf([real], root));
  else app = await readMsapp(await root.readBytes(real, 'app', MOST.packed), shown);
  if (app.screens.length === 0) {
    const fix = `${FORMS} An exported package or solution has the .msapp inside it.`;
    throw new ToolError('INVALID_FILE', `${shown} holds no screen of a canvas app.`, fix);
  }
  for (const [name, same] of groupBy(app.screens, (screen) => screen.name)) {
    if (name !== '' && same.length === 1) continue;
    const message = `${shown} has ${count(same.length, 'screen')} named "${oneLine(name)}".`;
    throw new ToolError('INVALID_FILE', message, 'Give the sources of one app.');
  }
  return app;
}

async function textsOf(files: string[], root: Root): Promise<[string, string][]> {
  const texts: [string, string][] = [];
  let size = 0;
  for (const file of files) {
    const text = await root.readText(file, 'source', MOST_SOURCE_BYTES);
    size += text.length;
    if (size > MOST_SOURCE_BYTES) throw tooMuchSource();
    texts.push([root.relative(file), text]);
  }
  return texts;
}

/** Links to folders are not followed, since they may loop. */
async function sourcesUnder(top: string): Promise<string[]> {
  const [folders, files] = [[top], [] as string[]];
  let seen = 0;
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => {
      throw new ToolError('INVALID_FILE', `Cannot list the folder ${oneLine(folder)}.`, 'Check its permissions.');
    });
    for (const entry of entries) {
      if (++seen > MOST.entries) {
        const message = `The folder has more than ${count(MOST.entries, 'entry', 'entries')}.`;
        throw new ToolError('LIMIT_EXCEEDED', message, "Give the app's Src folder.");
      }
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (/\.pa\.ya?ml$/i.test(entry.name)) files.push(join(folder, entry.name));
    }
  }
  return files.sort();
}
