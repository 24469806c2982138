import { createHash } from 'node:crypto';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { systemCode } from '../../core/errors.js';
import { unwritable, writeAtomically } from '../../core/files.js';
import { field } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';

const FORMAT_VERSION = 1;

/** What lasts of a person's sign-in. */
export interface Grant {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
}

/** A URL may hold a secret, so the file is named by its hash. */
export function grantFile(store: string, { origin, pathname, search }: URL): string {
  return join(
    store,
    `${createHash('sha256')
      .update(origin + pathname + search)
      .digest('hex')}.json`,
  );
}

export async function readGrant(file: string): Promise<Grant> {
  const text = await readFile(file, 'utf8').catch((thrown: unknown) => {
    // Most servers need no sign-in, and must not need a home folder either.
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(systemCode(thrown) ?? '')) return undefined;
    throw thrown;
  });
  if (text === undefined) return {};
  const saved = tryParseJson(text);
  if (
    field(saved, 'format_version') === FORMAT_VERSION &&
    typeof field(field(saved, 'tokens'), 'access_token') === 'string'
  )
    return saved as Grant;
  throw new Error(`The sign-in in ${file} is damaged, or of a newer mcp-uat.`);
}

export async function writeGrant(file: string, { client, tokens }: Grant): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 }).catch((cause: unknown) => {
    throw unwritable(file, cause);
  });
  await writeAtomically(file, JSON.stringify({ format_version: FORMAT_VERSION, client, tokens }), 0o600);
}

/** Whether there was one. */
export const removeGrant = (file: string): Promise<boolean> =>
  rm(file).then(
    () => true,
    (cause: unknown) => {
      if (systemCode(cause) === 'ENOENT') return false;
      throw unwritable(file, cause);
    },
  );
