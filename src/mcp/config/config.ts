import { field, isObject } from '../../core/json.js';
import { didYouMean } from '../../core/suggest.js';
import type { HttpTarget } from '../http/http.js';
import type { StdioTarget } from '../stdio/process.js';
import { definitions } from '../target.js';
import { DIALECTS, type Source } from './dialects.js';
import { invalid } from './invalid.js';

/** Which server to take from a client's configuration. */
export interface ServerConfigOptions {
  /** Its name. It can be left out when the file has only one. */
  server?: string;
  /** Where the file's variables, such as `${NAME}`, get their values. */
  env?: Record<string, string | undefined>;
  /** Values that replace the entry's own. The variables in what they replace need not be set. */
  overrides?: { env?: Record<string, string>; headers?: Record<string, string> };
}

const WRAPPERS = ['mcpServers', 'servers', 'context_servers', 'mcp_servers'];

/** Reads a server from the configuration of Claude, VS Code, Cursor, Zed, opencode, Codex or Gemini, ready for `connect`. */
export async function readServerConfig(
  file: string,
  { server, env = {}, overrides }: ServerConfigOptions = {},
): Promise<StdioTarget | HttpTarget> {
  const config = await readConfig(file, env);
  const { names } = config;
  const name = server ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined) return config.target(name, overrides);
  throw invalid(`${file} lists several servers.`, `Pass --server with one of: ${names.join(', ')}.`);
}

/** A configuration's servers. An entry is checked only when its `target` is asked for. */
export async function readConfig(file: string, env: Source['env'] = {}) {
  const [{ readValue }, { targetOf }] = await Promise.all([import('./syntax.js'), import('./entry.js')]);
  const source = { file, root: await readValue(file), env };
  const [found] = Object.values(DIALECTS).flatMap((dialect) => {
    const servers = dialect.servers(source);
    return isObject(servers) && Object.keys(servers).length > 0 ? { dialect, servers } : [];
  });
  if (!found) throw invalid(`${file} lists no server.`, whereElse(source));
  const { dialect, servers } = found;
  const names = Object.keys(servers);
  const says = (name: string, key: string, value: boolean) => String(field(servers[name], key)) === String(value);
  const isOff = (name: string) =>
    says(name, 'disabled', true) || says(name, 'enabled', false) || dialect.isOff?.(name, source);
  return {
    names,
    /** The names without those that the client has switched off. */
    enabled: names.filter((name) => !isOff(name)),
    async target(name: string, overrides?: ServerConfigOptions['overrides']): Promise<StdioTarget | HttpTarget> {
      if (!names.includes(name)) {
        const suggestion = `${didYouMean(name, names)}Pass --server with one of: ${names.join(', ')}.`;
        throw invalid(`${file} has no server "${name}".`, suggestion);
      }
      const target = await targetOf(name, servers[name], dialect, source, overrides);
      definitions.set(target, { file, server: name });
      return target;
    },
  };
}

/** What to do about a file in which no dialect finds a server. */
function whereElse({ root }: Source): string {
  const named = field(root, 'mcpServers');
  if (typeof named === 'string') return 'Its "mcpServers" names another file. Give that one to --config.';
  const folders = Object.entries(field(root, 'projects') ?? {}).flatMap(([folder, project]) =>
    Object.keys(field(project, 'mcpServers') ?? {}).length > 0 ? folder : [],
  );
  if (folders.length > 0) return `Its servers belong to other folders. Run this in one of: ${folders.join(', ')}.`;
  const unknown = Object.keys(isObject(root) ? root : {}).filter((key) => !WRAPPERS.includes(key));
  const hint = unknown.map((key) => didYouMean(key, WRAPPERS)).find(Boolean) ?? '';
  return `${hint}Add one by its name under "mcpServers", or under your client's own key.`;
}
