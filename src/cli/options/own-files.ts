import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { closest } from '../../core/suggest.js';
import { invalid } from '../../mcp/config/invalid.js';

const ENDINGS = ['yaml', 'yml', 'json', 'jsonc', 'toml', 'txt'];

/** The files that are read from the current folder. The first of `words` is in the right name, `uat.WORD.yaml`. */
const OWN_FILES = {
  settings: {
    words: ['config', 'configuration', 'conf', 'cfg', 'settings', 'rc'],
    noun: 'settings file',
    choice: '--settings FILE or --no-settings',
  },
  contract: { words: ['contract'], noun: 'contract', choice: '--contract FILE' },
} as const;

/**
 * The settings file or the contract of the current folder, if it has one. The files that the command line `named`
 * have another use.
 *
 * @throws UatError `INVALID_CONFIG` rather than pass over a file, which may exclude a tool.
 */
export async function findOwnFile(
  kind: keyof typeof OWN_FILES,
  named: (string | undefined)[],
): Promise<string | undefined> {
  const { words, noun, choice } = OWN_FILES[kind];
  const names = ['yaml', 'yml'].map((ending) => `uat.${words[0]}.${ending}`);
  const [file, second] = names.filter((name) => existsSync(name));
  if (second) throw invalid(`Both ${file} and ${second} are here.`, `Keep one, or choose with --${kind} FILE.`);
  const isNamed = (name: string) => named.some((path) => path && resolve(path) === resolve(name));
  const here = await readdir('.').catch(() => []);
  const near = here.find((name) => name !== file && isNear(name, words) && !isNamed(name));
  if (near === undefined) return file;
  throw invalid(
    `${near} looks like the ${noun}, but would not be read under that name.`,
    `${file ? `Move its settings to ${file}` : `Rename it to ${names[0]}`}, or choose with ${choice}.`,
  );
}

/** `uat-config.yaml` and `uat.confg.yaml.txt` are. `uat.config.staging.yaml`, a backup and another tool's script are not. */
function isNear(name: string, words: readonly string[]): boolean {
  const [, word = '', rest = ''] =
    /^\.?(?:mcp[-_.]?)?(?:uat|uta)[-_. ]?([a-z]+)((?:\.[a-z]+)*)$/.exec(name.toLowerCase()) ?? [];
  const isEnding = (ending: string) => ENDINGS.includes(ending) || closest(ending, ['yaml']) !== undefined;
  const isWord = words.includes(word) || closest(word, words.slice(0, 1)) !== undefined;
  return isWord && rest.split('.').slice(1).every(isEnding);
}
