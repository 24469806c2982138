import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { systemCode } from '../../core/errors.js';
import { field, type Json } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import type { Refuse } from './invalid.js';

export type Environment = Record<string, string | undefined>;

const BRACES = /\$\{(?:env:)?(?<name>[^{}]+?)(?::-(?<fallback>[^{}]*))?\}/g;

/** The ways of writing a variable into a value. */
export const PLACEHOLDERS = {
  braces: BRACES,
  shell: new RegExp(`${BRACES.source}|\\$(?<bare>[A-Za-z_]\\w*)`, 'g'),
  opencode: /\{env:(?<name>[^{}]+)\}|\{file:(?<path>[^{}]+)\}/g,
};

const CLIENT_FOLDERS = ['.vscode', '.cursor', '.gemini', '.zed', '.codex', '.claude-plugin', '.devcontainer'];
/** What a client asks its user for. */
const ASKED = /^(?:input:|user_config\.)(.+)/s;

/** The folder of the file, or of the client's own folder that holds it. */
export function projectOf(file: string): string {
  const folder = dirname(resolve(file));
  return CLIENT_FOLDERS.includes(basename(folder)) ? dirname(folder) : folder;
}

/** The variables of one server's entry: the environment's, and those that its client would supply. */
export class Variables {
  readonly #file: string;
  readonly #values: Map<string, string>;
  readonly #refuse: Refuse;

  /** `inputs` are VS Code's, which may have a default. */
  constructor(file: string, env: Environment, inputs: Json | undefined, refuse: Refuse) {
    const project = projectOf(file);
    const supplied = {
      workspaceFolder: project,
      workspaceRoot: project,
      workspaceFolderBasename: basename(project),
      CLAUDE_PLUGIN_ROOT: project,
      CLAUDE_PROJECT_DIR: resolve(),
      extensionPath: project,
      workspacePath: resolve(),
      cwd: resolve(),
      userHome: env.HOME ?? env.USERPROFILE ?? homedir(),
      pathSeparator: sep,
      '/': sep,
    };
    const defaults = [inputs ?? []].flat().map((input) => [`input:${field(input, 'id')}`, field(input, 'default')]);
    const all = [...defaults, ...Object.entries(supplied), ...Object.entries(env)];
    this.#values = new Map(all.flatMap(([name, value]) => (value == null ? [] : [[String(name), asText(value)]])));
    this.#file = file;
    this.#refuse = refuse;
  }

  /** `written` is how the file refers to it. */
  get(name: string, written = name): string {
    const id = ASKED.exec(name)?.[1];
    const variable = id === undefined ? name : `INPUT_${id.replace(/\W/g, '_').toUpperCase()}`;
    const value = this.#values.get(variable) ?? this.#values.get(name);
    if (value !== undefined) return value;
    const fix = /^\w+$/.test(variable) ? `Set ${variable} in the environment` : 'Write its value in its place';
    throw this.#refuse(
      `uses ${written}, which is not set`,
      `${fix}, or replace the whole value with --env or --header.`,
    );
  }

  /** In a command line, a `$NAME` that is not set is left for the shell that may be reading it. */
  fill(text: string, placeholders: RegExp | undefined, { isCommand = false } = {}): string {
    if (!placeholders) return text;
    return text.replace(placeholders, (written, ...rest) => {
      const { bare, name = bare ?? '', fallback, path }: Environment = rest.at(-1);
      if (path !== undefined) return this.#contentOf(path);
      if (fallback !== undefined) return this.#values.get(name) || fallback;
      return bare && isCommand && !this.#values.has(bare) ? written : this.get(name, written);
    });
  }

  withHome(path: string): string {
    return path.replace(/^~(?=$|[/\\])/, () => this.get('userHome'));
  }

  #contentOf(path: string): string {
    try {
      return readFileSync(resolve(dirname(this.#file), this.withHome(path)), 'utf8').trim();
    } catch (thrown) {
      const fault = `uses {file:${path}}, which cannot be read (${systemCode(thrown)})`;
      throw this.#refuse(fault, "Check the path, which starts from the configuration's folder.");
    }
  }
}
