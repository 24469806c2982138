import { existsSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { namingOf } from './names.js';
import { replaceTokens } from './token-shapes.js';
import { type Part, partsOf } from './value-parts.js';

/**
 * What a given value is taken for. We print only what is `harmless`. A `secret` or a `suspect` is also hidden when a
 * server repeats it; what is `ordinary` is not, since the same word turns up in any output by chance.
 */
export type Standing = 'secret' | 'suspect' | 'ordinary' | 'harmless';

/** No name makes a secret of these. */
const SWITCH = /^(0|1|true|false|yes|no|on|off|none|null|bearer|basic|)$/i;
const COMMON_SETTING = new RegExp(
  `^(${[
    'stdio|https?|sse|streamable-?http|mcp|api|v\\d{1,2}|server?|start|run|exec|tool|dlx|x',
    'trace|debug|verbose|info|notice|warn(ing)?|error|fatal|critical|quiet|silent',
    'dev(elopment)?|test(ing)?|staging|prod(uction)?|local|default|auto|all|enabled|disabled|read-?only',
    'json|yaml|text|utf-?8|memory|sqlite|postgres(ql)?|mysql|redis|mongodb|oauth2?|(application|text)/[a-z+-]+',
    '(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0)(:\\d{1,5})?',
  ].join('|')})$`,
  'i',
);
const PATH = /^(~?\/|\.\.?[\\/]|[A-Z]:\\)[\w.:@\\/-]*$|^[\w./-]+\.(db|sqlite3?|jsonl?|ya?ml|toml|csv|txt|log|pem)$/;

/** What is known to be secret in a named value: by a name, by its place in a URL or a header, or by its shape. */
export function secretsIn(name: string, value: string, cwd = '.'): string[] {
  return textsOf(partsOf(name, value).filter((part) => standingOf(part, cwd) === 'secret'));
}

/** The rest of what is worth hiding, for a value that is secret unless it is known to be harmless. */
export function suspectsIn(name: string, value: string, cwd = '.'): string[] {
  if (isHarmless(name, value, cwd)) return [];
  return textsOf(partsOf(name, value).filter((part) => standingOf(part, cwd) === 'suspect'));
}

/** Values that the user calls secret, each with the parts of it that are secret too. */
export function withParts(secrets: readonly string[]): string[] {
  return secrets.flatMap((secret) => [secret, ...secretsIn('secret', secret)]);
}

/** Whether a value may be printed. JSON may be when each of its fields may. */
export function isHarmless(name: string, value: string, cwd = '.'): boolean {
  const isShowable = (part: Part) =>
    part.kind === 'json' ? !looksRandom(part.text) : standingOf(part, cwd) === 'harmless';
  const [first, ...rest] = partsOf(name, value).filter(({ kind }) => kind !== 'word');
  return first !== undefined && isShowable(first) && (first.kind === 'value' || rest.every(isShowable));
}

/** Whether text is only words, which a name or a sentence may hold by chance. */
export function isWordy(text: string): boolean {
  return !looksRandom(text) && text.split(/[ ._/-]/).every((word) => /^(\p{L}+|\d{1,4}|\p{L}\d{1,2})$/u.test(word));
}

/** Whether text holds a run of characters that is no word: letters with digits, a jumble of cases, or very long. */
export function looksRandom(text: string, least = 8): boolean {
  return (text.match(/[A-Za-z\d]+/g) ?? []).some((run) => {
    const isMixed = (/\d/.test(run) && /\D/.test(run)) || (run.match(/[a-z][A-Z]/g)?.length ?? 0) > 2;
    return run.length >= 20 || (run.length >= least && isMixed);
  });
}

function standingOf({ name, text, kind }: Part, cwd: string): Standing {
  const naming = namingOf(name);
  const isNamed = naming === 'secret' || naming === 'likely';
  if (SWITCH.test(text)) return 'harmless';
  if (replaceTokens(text, () => '') === '') return 'secret';
  // Only the password of a URL is hidden, so that an error still says where the server could not connect to.
  if (kind === 'url') return isNamed && !/^[^/]*\/\/[^/]*@/.test(text) ? 'secret' : 'ordinary';
  if (kind === 'json') return isNamed ? 'secret' : isDistinctive(text) ? 'suspect' : 'ordinary';
  if (kind === 'word') {
    const isTelling = isNamed ? isDistinctive(text) && !/^authorization$/i.test(text) : looksRandom(text);
    return isTelling && !isPlace(text, cwd) ? (isNamed ? 'secret' : 'suspect') : 'ordinary';
  }
  // A password may be the name of a folder by chance.
  if (isPlace(text, cwd) && (!isNamed || /[\\/.]/.test(text))) return 'harmless';
  if (/^\d{1,7}$/.test(text) && /(token|key|session)s$/i.test(name)) return 'harmless';
  if (naming === 'secret') return 'secret';
  if (COMMON_SETTING.test(text) || (PATH.test(text) && !looksRandom(text))) return 'harmless';
  if (naming === 'likely') return 'secret';
  if (naming === 'setting' && isSetting(text)) return 'harmless';
  return kind === 'value' && isDistinctive(text) ? 'suspect' : 'ordinary';
}

/** A file or folder that is there, or one that the server may be about to make in a folder that is. */
function isPlace(text: string, cwd: string): boolean {
  if (existsSync(resolve(cwd, text))) return true;
  const folder = dirname(text);
  return isAbsolute(text) && folder !== dirname(folder) && existsSync(folder) && isSetting(text.slice(folder.length));
}

/** Short words and numbers, such as `eu-west-1` or `repos,issues`. */
function isSetting(text: string): boolean {
  return text
    .split(/[\\/.,_*-]/)
    .every((word) => /^([A-Z]?[a-z]{0,11}|[A-Z]{1,11}|\d{1,8}|[a-z]{1,4}\d{1,2}|\d+[a-z]{1,2})$/.test(word));
}

/** Whether it is unlikely to be in the output unless the server repeats it. */
function isDistinctive(text: string): boolean {
  if (/^\d*[.:][\d.:]*$/.test(text) || COMMON_SETTING.test(text)) return false;
  if (/^[a-z]+$/.test(text)) return text.length >= 8;
  return text.length >= (/\d/.test(text) && /[a-z]/i.test(text) ? 4 : 6);
}

const textsOf = (parts: Part[]) => [...new Set(parts.map(({ text }) => text))];
