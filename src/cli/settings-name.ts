import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UatError } from '../core/errors.js';
import { closest } from '../core/suggest.js';

const NAMES = ['uat.config.yaml', 'uat.config.yml'] as const;
const WORDS = ['config', 'configuration', 'conf', 'cfg', 'settings', 'rc'];
const ENDINGS = ['yaml', 'yml', 'json', 'jsonc', 'toml', 'txt'];

/**
 * The settings file of the current folder, if it has one. The files that the command line `named` have another use.
 *
 * @throws UatError `INVALID_CONFIG` rather than pass over a file, which may exclude a tool.
 */
export async function findSettings(named: (string | undefined)[]): Promise<string | undefined> {
  const [file, second] = NAMES.filter((name) => existsSync(name));
  if (second) throw invalid(`Both ${file} and ${second} are here.`, 'Keep one, or choose with --settings FILE.');
  const isNamed = (name: string) => named.some((path) => path && resolve(path) === resolve(name));
  const near = (await readdir('.').catch(() => [])).find((name) => name !== file && isNear(name) && !isNamed(name));
  if (near === undefined) return file;
  throw invalid(
    `${near} looks like the settings file, but would not be read under that name.`,
    `${file ? `Move its settings to ${file}` : `Rename it to ${NAMES[0]}`}, or choose with --settings FILE or --no-settings.`,
  );
}

/** `uat-config.yaml` and `uat.confg.yaml.txt` are. `uat.config.staging.yaml`, a backup and another tool's script are not. */
function isNear(name: string): boolean {
  const [, word = '', rest = ''] =
    /^\.?(?:mcp[-_.]?)?(?:uat|uta)[-_. ]?([a-z]+)((?:\.[a-z]+)*)$/.exec(name.toLowerCase()) ?? [];
  const isEnding = (ending: string) => ENDINGS.includes(ending) || closest(ending, ['yaml']) !== undefined;
  return (WORDS.includes(word) || closest(word, ['config']) !== undefined) && rest.split('.').slice(1).every(isEnding);
}

const invalid = (message: string, suggestion: string) => new UatError('INVALID_CONFIG', message, { suggestion });
