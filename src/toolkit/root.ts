import { realpathSync, statSync } from 'node:fs';
import { lstat, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readText, writeAtomically } from '../core/files.js';
import { inMiB, limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import { oneLine } from '../core/text.js';
import { ToolError } from './errors.js';

const MOST_LINKS = 40;

/** The folder under which the toolkit may read and write. Every path from outside goes through it. */
export class Root {
  /** The real, absolute path. */
  readonly path: string;

  constructor(path: string) {
    if (typeof path !== 'string' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw invalidOption('The root', path, 'Give a folder that exists.');
    }
    this.path = realpathSync(path);
  }

  /** The real, absolute form of a path or a `file:` URL, which need not exist. Symbolic links are followed first. */
  async resolve(path: string): Promise<string> {
    if (path.trim() === '' || path.includes('\0') || path.length > 4000) {
      throw new ToolError('INVALID_INPUT', `"${oneLine(path)}" is not a path.`, 'Give a path under the root.');
    }
    const real = await followLinks(resolve(this.path, pathIn(path) ?? '/'), MOST_LINKS);
    const inside = real === undefined ? '..' : relative(this.path, real);
    if (real !== undefined && inside.split(sep)[0] !== '..' && !isAbsolute(inside)) return real;
    throw new ToolError(
      'PATH_OUTSIDE_ROOT',
      `${oneLine(path)} is outside the root.`,
      `Use a path under ${this.path}, or start the server with another --root.`,
    );
  }

  /** As {@link resolve}, for a file or a folder that must be there. */
  async existing(path: string, what: string): Promise<string> {
    const real = await this.resolve(path);
    const found = await stat(real).catch(() => undefined);
    // Reading a pipe or a device might never end.
    if (found?.isFile() || found?.isDirectory()) return real;
    throw new ToolError(
      'FILE_NOT_FOUND',
      `The ${what} ${oneLine(path)} was not found.`,
      `Paths start from ${this.path}.`,
    );
  }

  async readText(path: string, what: string, maxBytes: number = limits.planBytes, mayBeCut = false): Promise<string> {
    return readText(await this.existing(path, what), what, maxBytes, { mayBeCut });
  }

  async readBytes(path: string, what: string, maxBytes: number): Promise<Buffer> {
    const real = await this.existing(path, what);
    const found = await stat(real);
    if (found.isDirectory())
      throw new ToolError('INVALID_FILE', `The ${what} ${oneLine(path)} is a folder.`, 'Give a file.');
    if (found.size <= maxBytes) return readFile(real);
    throw new ToolError(
      'LIMIT_EXCEEDED',
      `The ${what} ${oneLine(path)} is larger than ${inMiB(maxBytes)}.`,
      'Use a smaller one.',
    );
  }

  /** Whether nothing would be lost by writing to `path`: it is free, blank, or holds a text that `isOurs`. */
  async isReplaceable(path: string, isOurs: (text: string) => boolean): Promise<boolean> {
    if (!(await stat(await this.resolve(path)).catch(() => undefined))) return true;
    return this.readText(path, 'file', limits.resultsBytes).then(
      (text) => text.trim() === '' || isOurs(text),
      () => false,
    );
  }

  /** Refuses a path that holds something other than `what`. `input` is the argument that named it. */
  async checkReplaceable(path: string, what: string, input: string, isOurs: (text: string) => boolean): Promise<void> {
    if (await this.isReplaceable(path, isOurs)) return;
    const message = `${oneLine(this.relative(await this.resolve(path)))} exists, and is not ${what}.`;
    throw new ToolError('FILE_EXISTS', message, `Choose another ${input}.`);
  }

  /** Writes a file in one step, with its folders, and returns its absolute path. */
  async write(path: string, content: string | Uint8Array, mode?: number): Promise<string> {
    const real = await this.resolve(path);
    await writeAtomically(real, content, mode);
    return real;
  }

  /** An absolute path under the root as one that stays right when the root moves. */
  relative(path: string): string {
    return relative(this.path, path).replaceAll(sep, '/');
  }
}

function pathIn(pathOrUrl: string): string | undefined {
  try {
    return /^file:/i.test(pathOrUrl) ? fileURLToPath(pathOrUrl) : pathOrUrl;
  } catch {
    return undefined;
  }
}

/** `realpath`, but the end of the path may be missing, or be a link to something that is. */
async function followLinks(path: string, linksLeft: number): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real;
  const folder = await followLinks(dirname(path), linksLeft);
  const here = folder && join(folder, basename(path));
  if (!here || !(await lstat(here).catch(() => undefined))?.isSymbolicLink()) return here;
  return linksLeft > 0 ? followLinks(resolve(folder, await readlink(here)), linksLeft - 1) : undefined;
}
