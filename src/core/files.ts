import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chmod, mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { messageOf, systemCode, UatError } from './errors.js';
import { inMiB } from './limits.js';

/** Where runs, local issues and recordings go by default. */
export const OWN_FOLDER = '.uat';

/**
 * A text file as people save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ends.
 * One that `mayBeCut` can end in half a character.
 */
export async function readText(
  file: string,
  what: string,
  maxBytes: number,
  { mayBeCut = false } = {},
): Promise<string> {
  let bytes: Buffer | undefined;
  try {
    // A pipe or a device has no size, so the reading is bounded too.
    if ((await stat(file)).size <= maxBytes) bytes = await readStart(file, maxBytes + 1);
  } catch (cause) {
    throw new UatError('FILE_UNREADABLE', `Cannot read the ${what} ${file}: ${explain(cause)}.`, {
      suggestion: 'Check the path and its permissions.',
      cause,
    });
  }
  if (!bytes || bytes.length > maxBytes) {
    throw new UatError('LIMIT_EXCEEDED', `The ${what} ${file} is larger than ${inMiB(maxBytes)}.`, {
      suggestion: 'Split it into smaller files.',
    });
  }
  return decode(bytes, file, what, mayBeCut).replace(/\r\n?/g, '\n');
}

export async function readStart(file: string, bytes: number): Promise<Buffer> {
  return Buffer.concat(await createReadStream(file, { end: bytes - 1, highWaterMark: 1 << 20 }).toArray());
}

/** Makes a folder. Replies of real servers are kept in `.uat`, so one on the way is closed to git and to other users. */
export async function makeFolder(path: string): Promise<void> {
  const steps = relative('.', path).split(sep);
  if (steps.includes(OWN_FOLDER)) {
    const own = join(...steps.slice(0, steps.indexOf(OWN_FOLDER) + 1));
    await mkdir(own, { recursive: true });
    // Another user's folder is theirs to set, and a .gitignore that is there has been chosen.
    await chmod(own, 0o700).catch(unless('EPERM'));
    await writeFile(join(own, '.gitignore'), '*\n', { flag: 'wx' }).catch(unless('EEXIST'));
  }
  await mkdir(path, { recursive: true });
}

const unless = (code: string) => (thrown: unknown) => {
  if (systemCode(thrown) !== code) throw thrown;
};

/** Replaces `file` in one step, so that a reader never sees half of it. It makes the folder if needed. */
export async function writeAtomically(
  file: string,
  content: string | Uint8Array | Iterable<string | Uint8Array>,
  mode?: number,
): Promise<void> {
  const target = await realpath(file).catch(() => file);
  const existing = await stat(target).catch(() => undefined);
  // A device or a pipe, such as /dev/stdout, is written to and never replaced.
  const draft = existing && !existing.isFile() ? target : `${target}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await makeFolder(dirname(file));
    const handle = await open(draft, 'w', mode ?? existing?.mode);
    try {
      await writeFile(handle, content);
      if (draft !== target) await handle.datasync();
    } finally {
      await handle.close();
    }
    if (draft !== target) await rename(draft, target);
  } catch (cause) {
    if (draft !== target) await rm(draft, { force: true }).catch(() => undefined);
    throw unwritable(file, cause);
  }
}

/** Replaces the text of a person's file, and keeps its encoding, its byte-order mark and its line ends. */
export async function rewriteText(file: string, text: string): Promise<void> {
  const form = textFormOf(await readStart(file, 1 << 16).catch(() => Buffer.alloc(0)));
  await writeAtomically(file, form.encode(form.restore(text)));
}

/** How a file was saved, so that it can be saved in the same way. */
export function textFormOf(bytes: Buffer) {
  const encoding = encodingOf(bytes);
  const original = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const [mark, lineEnd] = [/^\ufeff?/.exec(original)?.[0], /\r\n?|\n/.exec(original)?.[0] ?? '\n'];
  return {
    original,
    restore: (text: string) => mark + text.replaceAll('\n', lineEnd),
    encode(text: string): Buffer {
      const encoded = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
      return encoding === 'utf-16be' ? encoded.swap16() : encoded;
    },
  };
}

export function unwritable(file: string, cause: unknown): UatError {
  const full = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCode(cause) ?? '');
  return new UatError('FILE_UNWRITABLE', `Cannot write ${file}: ${explain(cause)}.`, {
    suggestion: full ? 'Free some space, or choose another folder.' : 'Choose a place that you can write to.',
    recoverable: full,
    cause,
  });
}

const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is a file, not a folder',
  EEXIST: 'part of the path is a file, not a folder',
  EACCES: 'permission denied',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file has reached the largest size allowed',
  EROFS: 'the file system is read-only',
};

function explain(cause: unknown): string {
  return EXPLANATIONS[systemCode(cause) ?? ''] ?? messageOf(cause);
}

function encodingOf([first, second]: Buffer) {
  const little = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const big = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  return little ? 'utf-16le' : big ? 'utf-16be' : 'utf-8';
}

function decode(bytes: Buffer, file: string, what: string, stream: boolean): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream });
  } catch (cause) {
    // Guessing a legacy code page would send the server other text than its author typed.
    const line = new TextDecoder(encoding).decode(bytes).split('\ufffd')[0]?.split('\n').length;
    throw new UatError('FILE_UNREADABLE', `${file}:${line}  The ${what} is not valid ${encoding.toUpperCase()} text.`, {
      suggestion: 'Save it as UTF-8.',
      cause,
    });
  }
}
