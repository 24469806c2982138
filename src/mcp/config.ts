import { basename, dirname, resolve } from 'node:path';
import { UatError } from '../core/errors.js';
import { readText } from '../core/files.js';
import { compact, field, isObject, type Json, type JsonObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { isError } from '../core/problems.js';
import { closest, didYouMean } from '../core/suggest.js';
import type { HttpTarget } from './http.js';
import type { StdioTarget } from './process.js';
import { definitions } from './target.js';

/** Which server to take from a client's configuration. */
export interface ServerConfigOptions {
  /** Its name. It can be left out when the file has only one. */
  server?: string;
  /** Where `${NAME}` and `${NAME:-default}` get their values. */
  env?: Record<string, string | undefined>;
}

type Environment = NonNullable<ServerConfigOptions['env']>;

const KEYS = ['command', 'args', 'env', 'cwd', 'url', 'headers'];
const SYNONYMS = { arguments: 'args', environment: 'env' };

/** Reads a server from `.mcp.json`, Claude Desktop's configuration or an editor's `mcp.json`, ready for `connect`. */
export async function readServerConfig(
  file: string,
  { server, env = {} }: ServerConfigOptions = {},
): Promise<StdioTarget | HttpTarget> {
  const config = await readConfig(file, env);
  const { names } = config;
  const name = server ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined) return config.target(name);
  throw invalid(`${file} lists several servers.`, `Pass --server with one of: ${names.join(', ')}.`);
}

/** A configuration's servers. An entry is checked only when its `target` is asked for. */
export async function readConfig(file: string, env: Environment = {}) {
  const { readDocument } = await import('../core/document.js');
  const text = await readText(file, 'configuration', limits.planBytes);
  // `1.10` among a server's arguments is text, but `disabled: True` is a switch.
  const { value, problems } = readDocument(text, file, [], (path) => path.at(-1) !== 'disabled');
  const broken = problems.find(isError);
  // The line itself is not shown: it may hold a token.
  if (broken) {
    const message = `${file}:${broken.line}:${broken.column}  The configuration is not valid JSON or YAML here.`;
    throw invalid(message, broken.suggestion);
  }

  const servers = field(value, 'mcpServers') ?? field(value, 'servers') ?? field(field(value, 'mcp'), 'servers');
  const names = Object.keys(isObject(servers) ? servers : {});
  if (names.length === 0) throw invalid(`${file} lists no server.`, 'Add one under "mcpServers".');
  return {
    names,
    /** The names without those that the client has switched off. */
    enabled: names.filter((name) => field(field(servers, name), 'disabled') !== true),
    target(name: string): StdioTarget | HttpTarget {
      if (names.includes(name)) {
        const target = targetOf(field(servers, name), name, file, env);
        definitions.set(target, { file, server: name });
        return target;
      }
      const suggestion = `${didYouMean(name, names)}Pass --server with one of: ${names.join(', ')}.`;
      throw invalid(`${file} has no server "${name}".`, suggestion);
    },
  };
}

const invalid = (message: string, suggestion: string) => new UatError('INVALID_CONFIG', message, { suggestion });

function targetOf(entry: unknown, name: string, file: string, env: Environment): StdioTarget | HttpTarget {
  if (!isObject(entry))
    throw invalid(`The server "${name}" in ${file} is not a mapping.`, 'Give it a "command" or a "url".');
  const [fault, fix = ''] = objection(entry) ?? [];
  if (fault) throw invalid(`The server "${name}" in ${file} ${fault}.`, fix);

  const values: typeof env = { workspaceFolder: workspaceOf(file), ...env };
  const expand = (item: Json) =>
    asText(item).replace(/\$\{(?:env:)?([^{}]+?)(?::-([^{}]*))?\}/g, (_, variable: string, fallback?: string) => {
      const found = fallback === undefined ? values[variable] : values[variable] || fallback;
      if (found !== undefined) return found;
      throw invalid(
        `The server "${name}" in ${file} uses \${${variable}}, which is not set.`,
        'Set it in the environment.',
      );
    });
  const table = (key: string) => {
    const given = entry[key] ?? {};
    if (!isObject(given))
      throw invalid(`"${key}" of "${name}" in ${file} is not a mapping.`, 'Write it as {"NAME": "value"}.');
    const set = Object.entries(given).filter(([, item]) => item !== null);
    return Object.fromEntries(set.map(([label, item]) => [label, expand(item)]));
  };
  const { command, cwd } = entry;
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (typeof url === 'string') {
    const transport = (entry.type ?? entry.transport) === 'sse' ? 'sse' : undefined;
    return { url: expand(url), headers: table('headers'), ...(transport && { transport }) };
  }
  if (typeof command !== 'string') {
    throw invalid(`The server "${name}" in ${file} has no "url" and no "command".`, 'Add one of the two.');
  }
  return compact({
    command: expand(command),
    args: [entry.args ?? []].flat().map(expand),
    env: table('env'),
    cwd: typeof cwd === 'string' ? resolve(expand(cwd)) : undefined,
  });
}

/** Why the entry would not give the server that its author meant. */
function objection(entry: JsonObject): [fault: string, fix: string] | undefined {
  const absent = KEYS.filter((key) => !(key in entry));
  for (const key of Object.keys(entry).filter((name) => !KEYS.includes(name))) {
    const meant = closest(key, absent) ?? absent.find((name) => name === field(SYNONYMS, key));
    if (meant) return [`has the unknown key "${key}"`, `Did you mean "${meant}"?`];
  }
  if (entry.envFile) return ['has an "envFile", which is not read', 'Put its values in "env", as "${NAME}".'];
  if (!Array.isArray(entry.args ?? [])) return ['has "args" that are not a list', 'Write them as ["a", "b"].'];
  return undefined;
}

/** What editors mean by `${workspaceFolder}`: the folder of the file, or of the `.vscode` that holds it. */
function workspaceOf(file: string): string {
  const folder = dirname(resolve(file));
  return ['.vscode', '.cursor'].includes(basename(folder)) ? dirname(folder) : folder;
}
