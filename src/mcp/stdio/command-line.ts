import { basename } from 'node:path';
import { namesSecret } from '../../core/secrets/names.js';
import { looksRandom } from '../../core/secrets/values.js';
import { isModeOf } from './modes.js';

/** One word of a server's command: a start that is only syntax, such as `--port=`, and a value with its name. */
export interface Word {
  syntax: string;
  name: string;
  value: string;
}

/** A program whose first plain argument is the script, package or image that it runs. */
interface Launcher {
  name: RegExp;
  /** What may stand before that argument. After any other flag, we cannot tell a value from the program. */
  switches: RegExp;
  options: RegExp;
}

const LAUNCHERS: Launcher[] = [
  {
    name: /^(docker|podman)$/,
    switches: /^(run|exec|-[it]{1,2}|--(rm|init|interactive))$/,
    options: /^(-[evpwu]|--(env|env-file|volume|mount|name|network|pull))$/,
  },
  {
    name: /^(node|npx|npm|pnpm|yarn|bunx?|deno|tsx|python[\d.]*|py|uvx?|pipx|poetry|ruby|php|go|java|dotnet)$/,
    switches: /^(run|exec|dlx|x|tool|-[yqumA]|-jar|--|--(yes|quiet|silent|allow-[a-z]+))$/,
    options: /^--(package|from|with|import|python|directory|project)$/,
  },
];
const PACKAGE_OPTION = /^--(package|from|with|import)$/;
const PROGRAM = /^(?!.*:.*@(?!sha256))[\w@.\\/][\w@.\\/:^~-]*(\[[\w,-]+\])?(==[\d.]+)?$/;
/** A longer word after one dash may be a letter with its value joined on, as in `-pSECRET`. */
const FLAG = /^(--([a-zA-Z][\w.-]*)?|-[a-zA-Z])$/;

/** Tells the values in a command from its syntax: the programs, the flags, and the names of variables and headers. */
export function readCommand(command: string, args: readonly string[], cwd?: string): Word[] {
  const all = [command, ...args];
  const launch = launchIn(all);
  const script = all[Math.max(0, ...launch)] ?? command;
  return all.map((word, i) => {
    const isFlag = FLAG.test(word) && !looksRandom(word, 12);
    if (isFlag || launch.has(i) || (i === 0 && PROGRAM.test(word))) return { syntax: word, name: '', value: '' };
    const flag = /^--?[\w.-]+$/.exec(all[i - 1] ?? '')?.[0] ?? '';
    return named(word, flag || (isModeOf(script, word, cwd) ? 'mode' : ''));
  });
}

/** The places of the first launcher, of its switches, and of what it runs. A wrapper such as `env` may come before it. */
function launchIn(words: string[]): Set<number> {
  const launcherOf = (word = '') => LAUNCHERS.find(({ name }) => name.test(basename(word).replace(/\.(exe|cmd)$/, '')));
  const start = words.findIndex((word, i) => launcherOf(word) && PROGRAM.test(word) && !mayBeSecret(words[i - 1]));
  const { switches, options } = launcherOf(words[start]) ?? {};
  if (!switches || !options) return new Set();
  const places = new Set([start]);
  for (let i = start + 1; i < words.length; i++) {
    const [word = '', value = ''] = words.slice(i);
    if (switches.test(word)) places.add(i);
    else if (options.test(word)) {
      const isName = PACKAGE_OPTION.test(word)
        ? PROGRAM.test(value)
        : /^-+e/.test(word) && /^[A-Z][A-Z\d_]*$/.test(value);
      if (isName) places.add(i + 1);
      i++;
    } else if (!/^--?[\w.-]+=/.test(word)) return PROGRAM.test(word) ? places.add(i) : places;
  }
  return places;
}

const mayBeSecret = (flag = '') => flag.startsWith('-') && namesSecret(flag);

/** A value with what names it: the flag before it, or a start such as `--flag=`, `NAME=`, `Header: ` or `-p`. */
function named(word: string, flag: string): Word {
  if (mayBeSecret(flag) && !/^--[a-z-]+=/.test(word)) return { syntax: '', name: flag, value: word };
  const own = /^--?[a-zA-Z][\w.-]*=/.exec(word)?.[0] ?? /^-[a-zA-Z](?=.)/.exec(word)?.[0] ?? '';
  if (looksRandom(own, 12)) return { syntax: '', name: flag, value: word };
  const [name, value] = [own || flag, word.slice(own.length)];
  const pair = /^(-H|--headers?=?)$/.test(name) ? /^[\w-]+ ?[:=] ?/ : /^[A-Za-z_][\w.-]*=(?=[^=\s;&][^\s;&]*$)/;
  const key = pair.exec(value)?.[0];
  if (!key || looksRandom(key) || mayBeSecret(own)) return { syntax: own, name, value };
  return { syntax: own + key, name: key, value: value.slice(key.length) };
}
