import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compact, field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { closest } from '../../core/suggest.js';
import type { HttpTarget } from '../http/http.js';
import type { StdioTarget } from '../stdio/process.js';
import { type Dialect, type Source, vsCodeSection, withoutArguments } from './dialects.js';
import { invalid, type Refuse } from './invalid.js';
import { readEnvFile } from './syntax.js';
import { projectOf, Variables } from './variables.js';

type Overrides = Partial<Record<'env' | 'headers', Record<string, string>>>;

const ONLY = ['includeTools', 'enabled_tools', 'enabledTools'];
const NEVER = ['excludeTools', 'disabled_tools', 'disabledTools'];
const KEYS = ['command', 'args', 'env', 'envFile', 'cwd', 'url', 'headers', ...ONLY, ...NEVER];
const SYNONYMS = { arguments: 'args', environment: 'env' };

/** The server that one entry describes. */
export async function targetOf(
  name: string,
  written: Json | undefined,
  dialect: Dialect,
  source: Source,
  overrides: Overrides = {},
): Promise<StdioTarget | HttpTarget> {
  const { file, root, env } = source;
  const refuse: Refuse = (fault, fix) => invalid(`The server "${name}" in ${file} ${fault}.`, fix);
  if (!isObject(written)) throw refuse('is not a mapping', 'Give it a "command" or a "url".');
  const entry = dialect.translate?.(written, source) ?? written;
  checkKeys(entry, refuse);

  const variables = new Variables(file, env, field(vsCodeSection(root), 'inputs'), refuse);
  const fill = (value: Json) => {
    const variable = field(value, 'variable');
    if (typeof variable === 'string') return `${field(value, 'prefix') ?? ''}${variables.get(variable)}`;
    return variables.fill(asText(value), dialect.placeholders);
  };
  const table = (key: keyof Overrides, same = (label: string) => label) => {
    const given = entry[key] ?? {};
    if (!isObject(given)) throw refuse(`has "${key}" that is not a mapping`, 'Write it as {"NAME": "value"}.');
    const replaced = Object.keys(overrides[key] ?? {}).map(same);
    const kept = Object.entries(given).filter(([label, item]) => item !== null && !replaced.includes(same(label)));
    return { ...Object.fromEntries(kept.map(([label, item]) => [label, fill(item)])), ...overrides[key] };
  };
  const excluded = [...excludedBy(entry, refuse), ...(dialect.excluded?.(name, source) ?? [])];
  const excludeTools = excluded.some((rule) => !rule.startsWith('!')) ? excluded : undefined;

  const url = entry.httpUrl ?? entry.url ?? entry.serverUrl;
  if (typeof url === 'string') {
    const transport = (entry.type ?? entry.transport) === 'sse' ? ('sse' as const) : undefined;
    const headers = table('headers', (label) => label.toLowerCase());
    return compact({ url: fill(url), headers, transport, excludeTools });
  }
  if (typeof entry.command !== 'string' || entry.command === '') {
    if (entry.command)
      throw refuse('has a "command" that is not text', 'Name the program there, and the rest in "args".');
    if (entry.settings) throw refuse('is started by an extension of the editor', 'Give its command after --.');
    throw refuse('has no "url" and no "command"', 'Add one of the two.');
  }
  const word = (value: Json) => {
    const filled = variables.fill(asText(value), dialect.placeholders, { isCommand: true });
    return dialect.tilde ? variables.withHome(filled) : filled;
  };
  const path = (value: Json, from = '.') => resolve(from, variables.withHome(fill(value)));
  const project = projectOf(file);
  const isPlugin = existsSync(join(project, '.claude-plugin'));
  const unset = Object.entries(entry.env ?? {}).flatMap(([label, item]) => (item === null ? label : []));
  const fromFile = Object.entries(entry.envFile ? await readEnvFile(path(entry.envFile, project)) : {});
  return compact({
    command: word(entry.command),
    args: [entry.args ?? []].flat().map(word),
    env: {
      ...(isPlugin && { CLAUDE_PLUGIN_ROOT: variables.get('CLAUDE_PLUGIN_ROOT') }),
      ...Object.fromEntries(fromFile.filter(([label]) => !unset.includes(label))),
      ...table('env'),
    },
    cwd: typeof entry.cwd === 'string' ? path(entry.cwd) : undefined,
    excludeTools,
  });
}

/** Refuses an entry that would not give the server that its author meant. */
function checkKeys(entry: JsonObject, refuse: Refuse): void {
  const absent = KEYS.filter((key) => !(key in entry));
  for (const key of Object.keys(entry).filter((name) => !KEYS.includes(name))) {
    const meant = closest(key, absent) ?? absent.find((name) => name === field(SYNONYMS, key));
    if (meant) throw refuse(`has the unknown key "${key}"`, `Did you mean "${meant}"?`);
  }
  if (!Array.isArray(entry.args ?? [])) throw refuse('has "args" that are not a list', 'Write them as ["a", "b"].');
  if (typeof (entry.envFile ?? '') !== 'string') throw refuse('has an "envFile" that is not text', 'Give one path.');
}

/** An entry's own lists of tools, as rules of `excludeTools`. Exclusion comes last, so it wins. */
function excludedBy(entry: JsonObject, refuse: Refuse): string[] {
  const isNames = (value: Json | undefined): value is string[] =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  const lists = (keys: string[]) =>
    keys.flatMap((key) => {
      const list = entry[key] ?? undefined;
      if (list === undefined || isNames(list)) return list ? [list.map(withoutArguments)] : [];
      throw refuse(`has "${key}" that is not a list of names`, 'Write it as ["a", "b"].');
    });
  // Copilot's `tools` is such a list. Codex keeps something else under that key.
  const [only] = lists(isNames(entry.tools) ? [...ONLY, 'tools'] : ONLY);
  const others = only && !only.includes('*') ? ['*', ...only.map((tool) => `!${tool}`)] : [];
  return [...others, ...lists(NEVER).flat()];
}
