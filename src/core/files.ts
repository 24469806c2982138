import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chmod, mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { messageOf, systemCode, UatError } from './errors.js';
import { inMiB } from './limits.js';

/** Where runs, local issues and recordings go by default. */
export const OWN_FOLDER = '.uat';

/** A UTF-8 file, with or without a byte-order mark, with any line ends. One that `mayBeCut` can end in half a character. */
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

/** Replaces the text of a person's file, and keeps its byte-order mark and its line ends. */
export async function rewriteText(file: string, text: string): Promise<void> {
  const start = await readStart(file, 1 << 16).then(String, () => '');
  await writeAtomically(file, savedLike(start, text));
}

/** `text` with the byte-order mark and the line ends of `original`. */
export function savedLike(original: string, text: string): string {
  const lineEnd = /\r\n?|\n/.exec(original)?.[0] ?? '\n';
  return (original.startsWith('\ufeff') ? '\ufeff' : '') + text.replaceAll('\n', lineEnd);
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

/** Guessing another encoding would send the server other text than its author typed. */
function decode(bytes: Buffer, file: string, what: string, stream: boolean): string {
  const refusal = (line: number) =>
    new UatError('FILE_UNREADABLE', `${file}:${line}  The ${what} is not valid UTF-8 text.`, {
      suggestion: "Save it as UTF-8. Windows PowerShell's > writes UTF-16: use Out-File -Encoding utf8.",
    });
  // No text starts with a zero byte, though UTF-8 allows one.
  if (bytes.subarray(0, 2).includes(0)) throw refusal(1);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream });
  } catch {
    throw refusal(String(bytes).split('\ufffd', 1).join().split('\n').length);
  }
}
