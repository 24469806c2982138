import { resolve } from 'node:path';
import { UatError } from '../core/errors.js';
import { readText } from '../core/files.js';
import { compact, field, isObject, type Json } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { formatProblem } from '../core/problems.js';
import { didYouMean } from '../core/suggest.js';
import type { HttpTarget } from './http.js';
import type { StdioTarget } from './process.js';

/** Which server to take from a client's configuration. */
export interface ServerConfigOptions {
  /** Its name. It can be left out when the file has only one. */
  server?: string;
  /** Where `${NAME}` and `${NAME:-default}` get their values. */
  env?: Record<string, string | undefined>;
}

/** Reads a server from `.mcp.json`, Claude Desktop's configuration or an editor's `mcp.json`, ready for `connect`. */
export async function readServerConfig(
  file: string,
  { server, env = {} }: ServerConfigOptions = {},
): Promise<StdioTarget | HttpTarget> {
  const invalid = (message: string, suggestion: string) => new UatError('INVALID_CONFIG', message, { suggestion });
  const { readDocument } = await import('../core/document.js');
  const { value, problems } = readDocument(
    withoutComments(await readText(file, 'configuration', limits.planBytes)),
    file,
  );
  // The line itself is not shown: it may hold a token.
  if (problems[0]) throw invalid(formatProblem({ ...problems[0], excerpt: undefined }), 'Mend the file.');

  const servers = field(value, 'mcpServers') ?? field(value, 'servers') ?? field(field(value, 'mcp'), 'servers');
  const names = Object.keys(isObject(servers) ? servers : {});
  if (names.length === 0) throw invalid(`${file} lists no server.`, 'Add one under "mcpServers".');
  const name = server ?? (names.length === 1 ? names[0] : undefined);
  const entry = field(servers, name ?? '');
  if (name === undefined || !isObject(entry)) {
    const message = name === undefined ? `${file} lists several servers.` : `${file} has no server "${name}".`;
    throw invalid(message, `${didYouMean(name ?? '', names)}Pass --server with one of: ${names.join(', ')}.`);
  }

  const expand = (item: Json) =>
    asText(item).replace(/\$\{(?:env:)?([^{}]+?)(?::-([^{}]*))?\}/g, (_, variable: string, fallback?: string) => {
      const found = fallback === undefined ? env[variable] : env[variable] || fallback;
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
    return Object.fromEntries(Object.entries(given).map(([label, item]) => [label, expand(item)]));
  };
  const { command, cwd } = entry;
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (typeof url === 'string') return { url: expand(url), headers: table('headers') };
  const args = entry.args ?? [];
  if (typeof command !== 'string' || !Array.isArray(args)) {
    throw invalid(
      `The server "${name}" in ${file} has no "url", and no "command" with a list of "args".`,
      'Add one of the two.',
    );
  }
  return compact({
    command: expand(command),
    args: args.map(expand),
    env: table('env'),
    cwd: typeof cwd === 'string' ? resolve(expand(cwd)) : undefined,
  });
}

/** Editors allow comments in their JSON. They become spaces, so that lines and columns stay right. */
function withoutComments(text: string): string {
  if (!/^\s*[{/]/.test(text)) return text;
  const blank = (match: string) => (match.startsWith('"') ? match : match.replace(/[^\n]/g, ' '));
  return text.replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, blank);
}
