import type { BrowserContext } from 'playwright-core';
import * as z from 'zod';
import { tryParseJson } from '../../core/json-text.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { ToolError } from '../errors.js';
import type { Root } from '../root.js';

export const HOW_TO_SIGN_IN =
  'Record signing in, stop with save_storage_state (or run "npx playwright codegen --save-storage=state.json URL"), and give the path of that file, under the root.';

const STATE = z.object({
  cookies: z.array(
    z.looseObject({
      name: z.string(),
      value: z.string(),
      domain: z.string().min(1),
      path: z.string().default('/'),
      expires: z.number().default(-1),
      httpOnly: z.boolean().default(false),
      secure: z.boolean().default(false),
      sameSite: z.enum(['Strict', 'Lax', 'None']).default('Lax'),
    }),
  ),
  origins: z
    .array(
      z.looseObject({ origin: z.string(), localStorage: z.array(z.object({ name: z.string(), value: z.string() })) }),
    )
    .default([]),
});

type State = z.output<typeof STATE>;

/** Reads a saved Playwright storage state. No error repeats the value of `input` or the file, since either may be a secret. */
export async function readStorageState(path: string, root: Root, input = 'storage_state'): Promise<State> {
  const text = await root.readText(path, 'storage state').catch((thrown) => {
    const isOutside = thrown instanceof ToolError && thrown.code === 'PATH_OUTSIDE_ROOT';
    const message = `${input} is not the path of a readable file under the root. A password is never accepted.`;
    throw new ToolError(isOutside ? 'PATH_OUTSIDE_ROOT' : 'INVALID_INPUT', message, HOW_TO_SIGN_IN);
  });
  const json = tryParseJson(text);
  const { data, error } = STATE.safeParse(json);
  if (data) return data;
  const where = error.issues[0]?.path.join('.') || 'cookies';
  const why = json === undefined ? 'it is not JSON' : `${where} is missing or wrong`;
  const message = `The file that ${input} names is not a Playwright storage state: ${why}.`;
  throw new ToolError('INVALID_FILE', message, HOW_TO_SIGN_IN);
}

/** Saves a context's cookies and storage for its owner's eyes only, without any entry that holds a password. */
export async function saveStorageState(context: BrowserContext, path: string, root: Root, passwords: string[]) {
  await root.checkReplaceable(path, 'a storage state', 'path', (text) => STATE.safeParse(tryParseJson(text)).success);
  const { cookies, origins } = await context.storageState();
  const [{ text: hide }, { text: hideTokens }] = [new Redactor(passwords), new Redactor([])];
  const warnings: string[] = [];
  const isClean = ({ name, value }: { name: string; value: string }) =>
    hide(value) === hideTokens(value) || !warnings.push(`${name} holds a password, so it is not in the storage state.`);
  const state = {
    cookies: cookies.filter(isClean),
    origins: origins.map((one) => ({ ...one, localStorage: one.localStorage.filter(isClean) })),
  };
  return { path: await root.write(path, `${JSON.stringify(state, undefined, 2)}\n`, 0o600), warnings };
}

/** The stored values that look like tokens. Hiding all of them would take ordinary words too. */
export function tokensIn(stored: { value: string }[]): string[] {
  const tokens = stored.flatMap(({ value }) => value.match(/[\w.~+/=%-]{12,4000}/g)?.slice(0, 20) ?? []);
  return tokens.filter((token) => /\d/.test(token));
}
