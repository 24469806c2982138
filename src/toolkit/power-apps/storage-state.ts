import * as z from 'zod';
import { tryParseJson } from '../../core/json-text.js';
import { ToolError } from '../errors.js';
import type { Root } from '../root.js';

export const HOW_TO_SIGN_IN =
  'Sign in once with "npx playwright codegen --save-storage=state.json URL", and give the path of that file, under the root, as credentials.';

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

/** Reads a saved Playwright storage state. No error repeats `credentials` or the file, since either may be a secret. */
export async function readStorageState(credentials: string, root: Root): Promise<z.output<typeof STATE>> {
  const text = await root.readText(credentials, 'storage state').catch((thrown) => {
    const isOutside = thrown instanceof ToolError && thrown.code === 'PATH_OUTSIDE_ROOT';
    const message = 'credentials is not the path of a readable file under the root. A password is never accepted.';
    throw new ToolError(isOutside ? 'PATH_OUTSIDE_ROOT' : 'INVALID_INPUT', message, HOW_TO_SIGN_IN);
  });
  const json = tryParseJson(text);
  const { data, error } = STATE.safeParse(json);
  if (data) return data;
  const where = error.issues[0]?.path.join('.') || 'cookies';
  const why = json === undefined ? 'it is not JSON' : `${where} is missing or wrong`;
  const message = `The file that credentials names is not a Playwright storage state: ${why}.`;
  throw new ToolError('INVALID_FILE', message, HOW_TO_SIGN_IN);
}
