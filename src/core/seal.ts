import { createHash } from 'node:crypto';
import { rm, stat } from 'node:fs/promises';
import { UatError } from './errors.js';
import { readStart, unwritable, writeAtomically } from './files.js';
import { isObject, type Json } from './json.js';
import { limits } from './limits.js';
import { type Syntax, withoutLogCommands } from './log-commands.js';

// A file that we may replace ends in a seal: what kind of file it is, and a digest of all the rest. It travels with the
// file, through git or a CI artifact, and any edit breaks it.

const SEAL = /(?<=mcp-uat-seal 1 ([a-z\d-]+) )[\da-f]{16}(?=\W{0,9}$)/;
const SEAL_KEY = 'x-seal';
const SEAL_COMMENT = /^# mcp-uat-seal .*\n?/gm;
/** The seal is within this many characters of the end. */
const TAIL = 100;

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
export function sealed(text: string, { name, syntax }: FileKind): string {
  const [before, after] = PLACES[syntax](text);
  const start = `${before}mcp-uat-seal 1 ${name} `;
  return start + digestOf(start + after) + after;
}

/** The kind that a text's seal names, if nothing has been edited. */
export function sealOf(text: string): string | undefined {
  const from = Math.max(0, text.length - TAIL);
  const match = SEAL.exec(text.slice(from));
  if (!match) return undefined;
  const [digest, name] = match;
  const at = from + match.index;
  return digestOf(text.slice(0, at) + text.slice(at + digest.length)) === digest ? name : undefined;
}

export const hasSeal = (text: string) => text.includes('mcp-uat-seal 1 ');

/** YAML without its seal. */
export const unsealed = (text: string) => text.replace(SEAL_COMMENT, '');

/** The seal is of the file, and no part of the document that was read from it. */
export function dropSeal(document: Json | undefined): void {
  if (isObject(document)) delete document[SEAL_KEY];
}

/**
 * Checks that nothing would be lost by replacing a file: it is absent, empty, a device, or ours and unedited.
 *
 * @throws UatError `INVALID_OPTION` with the `fix`, for a file that is somebody's own.
 */
export async function checkReplaceable(file: string, kind: FileKind, fix = 'write somewhere else'): Promise<void> {
  const text = await contentOf(file);
  const found = sealOf(text);
  if (text === '' || [kind.name, ...(kind.replaces ?? [])].some((name) => name === found)) return;
  let why = 'mcp-uat did not write it, or cannot tell that it is unedited';
  if (found) why = `it is another kind of file (${found})`;
  else if (hasSeal(text)) why = 'it has been edited since mcp-uat wrote it';
  throw notOurs(file, why, fix);
}

export function notOurs(file: string, why: string, fix: string): UatError {
  return new UatError('INVALID_OPTION', `${file} will not be replaced: ${why}.`, {
    suggestion: `Move or delete it, or ${fix}.`,
  });
}

/** Writes a file with a seal. Check before the work too: this one is for an edit that was made meanwhile. */
export async function writeSealed(file: string, text: string, kind: FileKind): Promise<void> {
  await checkReplaceable(file, kind);
  // A device or a pipe, such as /dev/stdout, is never read back, and may be a log.
  const isStream = (await stat(file).catch(() => undefined))?.isFile() === false;
  await writeAtomically(file, isStream ? withoutLogCommands(text, kind.syntax) : sealed(text, kind));
}

/** Removes a file, if it is ours and unedited. */
export async function removeSealed(file: string, kind: FileKind): Promise<void> {
  await checkReplaceable(file, kind);
  await rm(file, { force: true }).catch((cause) => {
    throw unwritable(file, cause);
  });
}

/** What writing to a path would destroy, as far as `maxBytes`. */
export async function contentOf(file: string, maxBytes: number = limits.resultsBytes): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  // Reading a folder fails, as writing to it would.
  if (!found?.isFile() && !found?.isDirectory()) return '';
  return readStart(file, maxBytes).then(String, (cause) => {
    throw unwritable(file, cause);
  });
}

/** Git may change the line ends of a file that nobody has edited. */
const digestOf = (text: string) =>
  createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex').slice(0, 16);
