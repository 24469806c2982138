import { existsSync } from 'node:fs';
import { checkerOf } from '../../core/checkers.js';
import { conform, schemaProblem } from '../../core/documents/conform.js';
import { readDocument } from '../../core/documents/document.js';
import { formatProblem, type Location, type Problem } from '../../core/documents/problems.js';
import { UatError } from '../../core/errors.js';
import { entriesOf } from '../../core/fields.js';
import { readText } from '../../core/files.js';
import { compact, field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { asArgument } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { usageError } from '../../core/options.js';
import type { CommandEntry } from '../commands.js';
import type { Invocation } from '../invocation.js';
import type { Io } from '../io.js';
import type { Flags } from './options.js';
import { keyOf, SETTINGS_CHECK, SETTINGS_SCHEMA, sectionOf } from './settings-schema.js';

/** A flag that chooses something also sets aside what the file says about its own choice. */
const OVERRULED: [applies: (given: Invocation, file: JsonObject) => unknown, keys: string[]][] = [
  // That one server's data may be lost says nothing of another's.
  [
    ({ server, flags }, file) =>
      (server.length > 0 || flags.url || flags.config) && (file.command ?? file.url ?? file.config),
    ['disposable'],
  ],
  [
    ({ server, flags }) => server.length > 0 || flags.url || flags.config,
    ['command', 'url', 'config', 'server', 'env', 'headers', 'client_id', 'oauth_issuer', 'oauth_scope'],
  ],
  // The same API may run at another address.
  [({ server, flags }) => server.length > 0 || flags.config, ['openapi']],
  [
    ({ flags }, file) => flags.issues === false || (flags.tracker && flags.tracker !== file.tracker),
    ['tracker', 'repo', 'tracker_url'],
  ],
  [({ flags }) => flags.tracker, ['issues']],
  [({ flags }) => flags.output, ['format']],
  [({ flags }) => flags.format, ['output']],
  [({ flags }) => flags.claude === false, ['claude', 'model', 'driver']],
  [
    ({ flags }, file) => ![flags, file].some(({ claude, model, driver }) => claude || model || driver === 'claude'),
    ['budget'],
  ],
];
/** These lists choose, so a flag replaces them. It adds to the others. */
const CHOICES: (keyof Flags)[] = ['only', 'server'];

/** The invocation with a settings file beneath its flags. */
export async function withSettings(given: Invocation, command: CommandEntry, file: string): Promise<Invocation> {
  const all = await readSettings(file);
  const section = field(all, sectionOf(command.name));
  // The ending of a command's own output says more than a format that is meant for all.
  if (field(section, 'output')) delete all.format;
  const settings = { ...all, ...(isObject(section) && section) };
  for (const [applies, keys] of OVERRULED) if (applies(given, settings)) for (const key of keys) delete settings[key];

  const flags: Record<string, unknown> = { ...given.flags };
  for (const flag of command.options) {
    const key = keyOf(flag);
    const value = isObject(settings[key]) ? pairsOf(key, settings[key], given.io) : settings[key];
    const own = flags[flag];
    if (own === undefined) flags[flag] = value;
    else if (Array.isArray(own) && Array.isArray(value) && !CHOICES.includes(flag)) flags[flag] = [...value, ...own];
  }
  const words = command.takesServer && Array.isArray(settings.command) ? settings.command.map(String) : given.server;
  const serverFromSettings = ['command', 'url', 'config'].some((key) => settings[key] !== undefined);
  const plans = command.name === 'test' && given.files.length === 0 && settings.plans;
  const files = Array.isArray(plans) ? plans.map(String) : given.files;
  return { ...given, files, flags: compact(flags) as Flags, server: words, serverFromSettings };
}

async function readSettings(file: string): Promise<JsonObject> {
  const document = readDocument(await readText(file, 'settings file', limits.planBytes), file, [], keepsSpelling);
  const problems: Problem[] = [...document.problems, ...emptyValues(document.value ?? null, [])];
  const settings = conform(document.value ?? {}, SETTINGS_SCHEMA, problems);
  const check = checkerOf(SETTINGS_CHECK);
  if (!check(settings))
    problems.push(
      ...(check.errors ?? []).map((error) => schemaProblem(error, (path) => (path.length > 0 ? '' : 'The file'))),
    );
  problems.push(...serverProblems(settings));
  if (problems.length === 0) return settings as JsonObject;
  // An ignored `exclude` would let the planner call what the user meant to protect, so every doubt is an error here.
  const shown = problems
    .slice(0, limits.problems)
    .map((problem) => formatProblem({ ...document.place(reworded(problem)), severity: 'error' }));
  throw new UatError('INVALID_CONFIG', shown.join('\n\n'), { suggestion: `Mend ${file}.` });
}

/** As on a command line, where only a list or a mapping in `--value` or `--var` is JSON. The schema brings back numbers and switches. */
function keepsSpelling(path: Location): boolean {
  const keys = path.filter((key) => key !== '<<');
  return !keys.slice(0, -2).some((key) => key === 'values' || key === 'variables');
}

function serverProblems(settings: Json): Problem[] {
  const problem = (key: string, message: string, suggestion: string): Problem[] => [
    { severity: 'error', code: 'server', message, suggestion, path: [key] },
  ];
  const [first, second] = ['command', 'url', 'config'].filter((key) => field(settings, key) !== undefined);
  if (second) return problem(second, `${first} and ${second} each name a server.`, 'Keep one of them.');
  const [word, more] = [field(settings, 'command')].flat();
  const isJoined = typeof word === 'string' && more === undefined && /\s/.test(word) && !existsSync(word);
  return isJoined
    ? problem('command', 'No shell splits this command into words.', 'Write a list: [node, server.js]')
    : [];
}

/** A plan may have keys that are ignored, but this file may not. */
function reworded(problem: Problem): Problem {
  if (problem.code !== 'unknown_key') return problem;
  const key = String(problem.path.at(-1));
  const owners = Object.entries(SETTINGS_SCHEMA.properties ?? {}).filter(([, section]) => section.properties?.[key]);
  if (owners.length === 0) return { ...problem, message: `"${key}" is not a known key.` };
  const suggestion = `Put it under ${owners.map(([name]) => `"${name}:"`).join(' or ')}.`;
  return { ...problem, message: `"${key}" cannot stand here.`, suggestion };
}

/** A mapping as the flags give it. A token belongs in the environment, so the server's settings may refer to that. */
function pairsOf(key: string, mapping: JsonObject, { env }: Io): string[] {
  const filled = (text: string) =>
    text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (env[name] !== undefined) return env[name];
      throw usageError(
        `The settings' ${key} need ${name}, and that environment variable is not set.`,
        `Set ${name}, then run again.`,
      );
    });
  const isForServer = key === 'env' || key === 'headers';
  return Object.entries(mapping).map(
    ([name, value]) => `${name}=${isForServer ? filled(String(value)) : asArgument(value)}`,
  );
}

/** YAML reads a key with nothing after it as null, which would reach the server as the text "null". */
function emptyValues(settings: Json, path: string[]): Problem[] {
  return entriesOf(settings).flatMap(([name, value]): Problem[] => {
    if (!['values', 'variables'].includes(path.at(-1) ?? ''))
      return path.length < 2 ? emptyValues(value, [...path, name]) : [];
    const [message, suggestion] = [`${name} has no value.`, 'Give it one, or "" for empty text.'];
    return value === null
      ? [{ severity: 'error', code: 'empty_value', message, suggestion, path: [...path, name] }]
      : [];
  });
}
