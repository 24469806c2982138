import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesOf } from '../../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { withoutPrefix } from '../tool-filter.js';
import { type Environment, PLACEHOLDERS } from './variables.js';

/** A configuration that has been read, and the environment that it is read in. */
export interface Source {
  file: string;
  root: Json | undefined;
  env: Environment;
}

/** How one client writes its servers. */
export interface Dialect {
  /** The file's entries by name. The first dialect that finds any reads the file. */
  servers(source: Source): Json | undefined;
  /** How a value refers to a variable. With none, values are taken as they are. */
  placeholders?: RegExp;
  /** A leading `~` in the command and its arguments is the home folder. */
  tilde?: boolean;
  /** An entry in the words of `.mcp.json`. A value that a variable holds is `{ variable, prefix }`. */
  translate?(entry: JsonObject, source: Source): JsonObject;
  /** Whether the file switches a server off, outside its entry. */
  isOff?(name: string, source: Source): boolean;
  /** The tools that the file excludes, outside the server's entry. */
  excluded?(name: string, source: Source): string[];
}

const at = (root: Json | undefined, path: string) => path.split('.').reduce(field, root);
const table = (value: Json | undefined) => (isObject(value) ? value : {});
const texts = (value: Json | undefined) => [value ?? []].flat().filter((item) => typeof item === 'string');
const anyHas = (servers: Json | undefined, keys: string[]) =>
  entriesOf(servers).some(([, entry]) => keys.some((key) => field(entry, key) !== undefined));

export const DIALECTS: Record<string, Dialect> = {
  'Gemini CLI': {
    servers({ file, root }) {
      const servers = at(root, 'mcpServers');
      const isNamed = basename(file) === 'gemini-extension.json' || basename(dirname(resolve(file))) === '.gemini';
      const hasOwnKeys = ['excludeTools', 'tools.exclude', 'mcp.excluded', 'mcp.allowed'].some((key) => at(root, key));
      return isNamed || hasOwnKeys || anyHas(servers, ['httpUrl', 'trust']) ? servers : undefined;
    },
    placeholders: PLACEHOLDERS.shell,
    isOff: (name, { root }) =>
      texts(at(root, 'mcp.excluded')).includes(name) || !texts(at(root, 'mcp.allowed') ?? name).includes(name),
    excluded: (name, { root }) =>
      [...texts(at(root, 'excludeTools')), ...texts(at(root, 'tools.exclude'))].flatMap((tool) =>
        ['', `${name}__`, `mcp_${name}_`].flatMap((prefix) => withoutPrefix(prefix, withoutArguments(tool))),
      ),
  },
  'Claude Code, Claude Desktop, Cursor and others': {
    servers: ({ root }) => ({ ...table(at(root, 'mcpServers')), ...table(at(projectIn(root), 'mcpServers')) }),
    placeholders: PLACEHOLDERS.braces,
    isOff: (name, { root }) => texts(at(projectIn(root), 'disabledMcpServers')).includes(name),
  },
  opencode: {
    servers({ root }) {
      // VS Code's settings have `mcp.servers` too, with other types.
      const nested = at(root, 'mcp.servers');
      if (entriesOf(nested).some(([, entry]) => /^(local|remote)$/.test(String(field(entry, 'type'))))) return nested;
      return anyHas(at(root, 'mcp'), ['type', 'command', 'url']) ? at(root, 'mcp') : undefined;
    },
    placeholders: PLACEHOLDERS.opencode,
    translate({ environment, ...entry }) {
      const [command = null, ...args] = Array.isArray(entry.command) ? entry.command : [];
      return { ...entry, ...(command !== null && { command, args }), ...(environment && { env: environment }) };
    },
    excluded(name, { root }) {
      const permission = at(root, 'permission');
      const rules = [
        ...entriesOf(at(root, 'tools')),
        ...entriesOf(isObject(permission) ? permission : { '*': permission ?? null }),
      ];
      const prefix = `${name.replace(/[^\w-]/g, '_')}_`;
      return rules.flatMap(([pattern, rule]) => {
        const isDenied = rule === false || (field(rule, '*') ?? rule) === 'deny';
        // A blanket "allow" is a default, and brings back nothing that `tools` switches off.
        if (!isDenied && pattern === '*') return [];
        return (pattern === name ? ['*'] : withoutPrefix(prefix, pattern)).map((own) => (isDenied ? own : `!${own}`));
      });
    },
  },
  'VS Code': {
    servers: ({ root }) => at(vsCodeSection(root), 'servers'),
    placeholders: PLACEHOLDERS.braces,
    tilde: true,
  },
  Zed: {
    servers: ({ root }) => at(root, 'context_servers'),
    translate({ command = null, ...entry }) {
      const { path = command, ...rest } = table(command);
      return { ...entry, ...rest, command: path };
    },
  },
  Codex: {
    servers: ({ root }) => at(root, 'mcp_servers'),
    translate({ env_vars, http_headers = {}, env_http_headers, bearer_token_env_var: token, ...entry }, { env }) {
      const ifSet = (pairs: [string, Json][]) =>
        Object.fromEntries(pairs.flatMap(([key, name]) => (env[String(name)] ? [[key, { variable: name }]] : [])));
      const passed = [env_vars ?? []].flat().map((item) => String(field(item, 'name') ?? item));
      const { env: own = {} } = entry;
      const bearer = token && { Authorization: { variable: token, prefix: 'Bearer ' } };
      return {
        ...entry,
        env: isObject(own) ? { ...ifSet(passed.map((name) => [name, name])), ...own } : own,
        ...(entry.url && {
          headers: isObject(http_headers)
            ? { ...http_headers, ...ifSet(entriesOf(env_http_headers)), ...bearer }
            : http_headers,
        }),
      };
    },
  },
  'A plugin of Claude Code': {
    servers({ root }) {
      const entries = entriesOf(root).filter(([name]) => !/^([$_]|\/\/)/.test(name));
      // Other files have a "url" too, as package.json has under "repository".
      const isBare = entries.every(([, entry]) => isObject(entry)) && anyHas(root, ['command', 'url']);
      return isBare ? Object.fromEntries(entries) : undefined;
    },
    placeholders: PLACEHOLDERS.braces,
  },
};

/** Gemini's lists may name a tool as `tool(arguments)`. */
export const withoutArguments = (tool: string) => tool.replace(/\(.*/s, '');

/** Where VS Code has `servers` and `inputs`: in `mcp.json`, its settings, a workspace file or a dev container's. */
export function vsCodeSection(root: Json | undefined): Json | undefined {
  const sections = [root, ...['mcp', 'settings.mcp', 'customizations.vscode.mcp'].map((path) => at(root, path))];
  return sections.find((section) => isObject(at(section, 'servers')));
}

/** What `~/.claude.json` keeps for the current folder, or else for the repository that it is in. */
function projectIn(root: Json | undefined): Json | undefined {
  const projects = new Map(entriesOf(at(root, 'projects')).map(([folder, project]) => [resolve(folder), project]));
  let top = resolve();
  while (projects.size > 0 && top !== dirname(top) && !existsSync(join(top, '.git'))) top = dirname(top);
  return projects.get(resolve()) ?? projects.get(top);
}
