import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import type { BrowserContext } from 'playwright-core';
import { OWN_FOLDER } from '../../core/files.js';
import { field } from '../../core/json.js';
import { REDACTED, Redactor } from '../../core/secrets/redaction.js';
import type { Root } from '../root.js';
import { tokensIn } from './storage-state.js';

const CREDENTIAL_HEADER = /^((set-)?cookie|(proxy-)?authorization|x-.*(token|key|auth).*)$/i;

/** Writes a context's Playwright trace under the root. A trace holds all that was typed and sent, so it is cleaned first. */
export async function saveTrace(context: BrowserContext, root: Root, secrets: readonly string[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'mcp-uat-trace-'));
  try {
    const path = join(folder, 'trace.zip');
    await context.tracing.stopChunk({ path });
    const { cookies, origins } = await context.storageState();
    const stored = [...cookies, ...origins.flatMap(({ localStorage }) => localStorage)];
    const hidden = [...secrets, ...tokensIn(stored)].filter(Boolean);
    await context.tracing.startChunk();
    const { text: hide } = new Redactor(hidden);
    const files = Object.entries(unzipSync(await readFile(path))).flatMap(([name, content]) => {
      const bytes = Buffer.from(content);
      if (!isUtf8(bytes)) return hidden.some((secret) => bytes.includes(secret)) ? [] : [[name, bytes]];
      const text = bytes.toString();
      return [[name, Buffer.from(/^[^/]+\.(trace|network)$/.test(name) ? cleanEvents(text, hide) : hide(text))]];
    });
    const name = join(OWN_FOLDER, 'traces', `${randomUUID().slice(0, 8)}.zip`);
    return await root.write(name, zipSync(Object.fromEntries(files), { level: 1 }), 0o600);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function cleanEvents(lines: string, hide: (text: string) => string): string {
  const clean = (key: string, value: unknown) => {
    if (key === 'storageState') return undefined;
    if (key === 'cookies') return [];
    const name = field(value, 'name');
    if (typeof name === 'string' && CREDENTIAL_HEADER.test(name)) return { name, value: REDACTED };
    return typeof value === 'string' ? hide(value) : value;
  };
  return lines.replace(/^[^\n]+/gm, (line) => JSON.stringify(JSON.parse(line), clean));
}
