import { createHash, type Hash } from 'node:crypto';
import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { UatError } from './errors.js';
import { unwritable, writeAtomically } from './files.js';
import { isObject, type Json } from './json.js';
import { limits } from './limits.js';
import { type Syntax, withoutLogCommands } from './log-commands.js';
import { usageError } from './options.js';

// A file that we may replace ends in a seal: what kind of file it is, and a digest of all the rest. It travels with the
// file, through git or a CI artifact, and any edit breaks it.

const SEAL = /(?<=mcp-uat-seal 1 ([a-z\d-]+) )[\da-f]{16}(?=\W{0,9}$)/;
const SEAL_KEY = 'x-seal';
const SEAL_COMMENT = /^# mcp-uat-seal .*\n?/gm;
/** The seal is within this many bytes of the end. */
const TAIL = 100;
const PIECE = 1 << 18;
const CARRIAGE_RETURN = 13;
/** No file system keeps times more coarsely, so an edit to a file of this age changes them. */
const SETTLED_MS = 2000;

/** What stands before and after the seal, in a place that readers pass over. */
const PLACES: Record<Syntax, (text: string) => [string, string]> = {
  text: (text) => [`${text}\n`, '\n'],
  markdown: (text) => [`${text}\n[//]: # (`, ')\n'],
  markup: (text) => [`${text}<!-- `, ' -->\n'],
  yaml: (text) => [`${text.endsWith('\n') ? text : `${text}\n`}# `, '\n'],
  json: (text) => [`${reopened(text)},\n  "${SEAL_KEY}": "`, '"\n}\n'],
  // Its schema allows a key of our own only under `properties`.
  sarif: (text) => [`${reopened(text)},\n  "properties": { "${SEAL_KEY}": "`, '" }\n}\n'],
};

const reopened = (json: string) => json.slice(0, json.lastIndexOf('}')).trimEnd();

/** What a file holds. One kind never takes the place of another, so a report cannot replace the results that it is made from. */
export interface FileKind {
  /** Lower-case words and digits, with `-` between them. */
  name: string;
  syntax: Syntax;
  /** Other kinds that it may replace. */
  replaces?: string[];
}

/** The text with a seal. JSON must be an object with a field. */
export const sealed = (text: string, kind: FileKind): Buffer => Buffer.concat([...sealedParts([text], kind)]);

/** The same for a text that is too large to hold at once. The last part of JSON has its last field. */
function* sealedParts(parts: Iterable<string>, { name, syntax }: FileKind): Generator<Buffer> {
  const hash = createHash('sha256');
  const hashed = (text: string) => {
    const bytes = Buffer.from(text);
    hash.update(withLineFeeds(bytes));
    return bytes;
  };
  let last: string | undefined;
  for (const part of parts) {
    if (last !== undefined) yield hashed(last);
    last = part;
  }
  const [before, after] = PLACES[syntax](last ?? '');
  yield hashed(before);
  const start = `mcp-uat-seal 1 ${name} `;
  yield Buffer.from(start + digestOf(hash.update(start + after)) + after);
}

/** The kind that the seal of a file's content names, if nothing has been edited. */
export function sealOf(content: string | Buffer): string | undefined {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return sealIn(bytes.subarray(-TAIL), (rest) => [bytes.subarray(0, -rest)]);
}

/** The same from the `tail` of the content. `allBut` gives the content without that many of its last bytes. */
function sealIn(tail: Buffer, allBut: (bytes: number) => Iterable<Buffer>): string | undefined {
  const match = SEAL.exec(tail.toString('latin1'));
  if (!match) return undefined;
  const [digest, name] = match;
  const hash = createHash('sha256');
  for (const piece of allBut(tail.length - match.index)) hash.update(withLineFeeds(piece));
  return digestOf(hash.update(withLineFeeds(tail.subarray(match.index + digest.length)))) === digest ? name : undefined;
}

export const hasSeal = (content: string | Buffer) => content.lastIndexOf('mcp-uat-seal 1 ') !== -1;

/** YAML without its seal. */
export const unsealed = (text: string) => text.replace(SEAL_COMMENT, '');

/** The seal is of the file, and no part of the document that was read from it. */
export function dropSeal(document: Json | undefined): void {
  if (isObject(document)) delete document[SEAL_KEY];
}

/** The files that have passed, as they then were. A run checks its folder several times, and results can be large. */
const replaceable = new Map<string, string | undefined>();

/**
 * Checks that nothing would be lost by replacing a file: it is absent, empty, a device, or ours and unedited.
 *
 * @throws UatError `INVALID_OPTION` with the `fix`, for a file that is somebody's own.
 */
export async function checkReplaceable(file: string, kind: FileKind, fix = 'write somewhere else'): Promise<void> {
  const stats = statOf(file);
  const state = stats && [kind.name, stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
  if (!stats || replaceable.get(file) === state) return;
  const isSettled = Date.now() - stats.ctimeMs > SETTLED_MS;
  const tail = tailOf(file);
  const found = sealIn(tail, (rest) => piecesOf(file, stats.size - rest));
  if (tail.length === 0 || [kind.name, ...(kind.replaces ?? [])].some((name) => name === found)) {
    if (isSettled) replaceable.set(file, state);
    return;
  }
  let why = 'mcp-uat did not write it, or cannot tell that it is unedited';
  if (found) why = `it is another kind of file (${found})`;
  else if (hasSeal(bytesOf(file))) why = 'it has been edited since mcp-uat wrote it';
  throw notOurs(file, why, fix);
}

export function notOurs(file: string, why: string, fix: string): UatError {
  return usageError(`${file} will not be replaced: ${why}.`, `Move or delete it, or ${fix}.`);
}

/** Writes a file with a seal. Check before the work too: this one is for an edit that was made meanwhile. */
export async function writeSealed(file: string, text: string | Iterable<string>, kind: FileKind): Promise<void> {
  await checkReplaceable(file, kind);
  // A device or a pipe, such as /dev/stdout, is never read back, and may be a log.
  const isStream = statOf(file)?.isFile() === false;
  const parts = typeof text === 'string' ? [text] : text;
  await writeAtomically(
    file,
    isStream ? withoutLogCommands([...parts].join(''), kind.syntax) : sealedParts(parts, kind),
  );
}

/** Removes a file, if it is ours and unedited. */
export async function removeSealed(file: string, kind: FileKind): Promise<void> {
  await checkReplaceable(file, kind);
  await rm(file, { force: true }).catch((cause) => {
    throw unwritable(file, cause);
  });
}

/** What writing to a path would destroy, as far as `maxBytes`. */
export async function contentOf(file: string, maxBytes?: number): Promise<string> {
  return bytesOf(file, maxBytes).toString();
}

function bytesOf(file: string, maxBytes: number = limits.resultsBytes, from = 0): Buffer {
  const found = statOf(file);
  // Reading a folder fails, as writing to it would.
  if (!found?.isFile() && !found?.isDirectory()) return Buffer.alloc(0);
  return readInto(Buffer.allocUnsafe(Math.min(found.size + 1, maxBytes)), file, from);
}

function readInto(room: Buffer, file: string, from: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return room.subarray(0, readSync(descriptor, room, 0, room.length, from));
  } catch (cause) {
    throw unwritable(file, cause);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The first `bytes` of a file, which may be too many to hold. Each piece overwrites the last, and none splits a line end. */
function* piecesOf(file: string, bytes: number): Generator<Buffer> {
  const room = Buffer.allocUnsafe(PIECE);
  for (let from = 0; from < bytes; ) {
    const piece = readInto(room.subarray(0, bytes - from), file, from);
    if (piece.length === 0) return;
    const whole = piece.length > 1 && piece.at(-1) === CARRIAGE_RETURN ? piece.subarray(0, -1) : piece;
    from += whole.length;
    yield whole;
  }
}

const tailOf = (file: string) => bytesOf(file, TAIL, Math.max(0, (statOf(file)?.size ?? 0) - TAIL));

/** Whether a file ends in a seal, be it whole or broken. */
export const endsInSeal = (file: string) => hasSeal(tailOf(file));

function statOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Git may change the line ends of a file that nobody has edited. */
const withLineFeeds = (bytes: Buffer) =>
  bytes.includes(CARRIAGE_RETURN) ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : bytes;

const digestOf = (hash: Hash) => hash.digest('hex').slice(0, 16);
