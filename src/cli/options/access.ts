import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { compact } from '../../core/json.js';
import { usageError } from '../../core/options.js';
import type { HttpTarget } from '../../mcp/http/http.js';
import type { StdioTarget } from '../../mcp/stdio/process.js';
import type { Invocation } from '../invocation.js';
import type { Io } from '../io.js';

/** Sign-ins belong to the user, and stay out of every project. */
export function signInStore({ XDG_CONFIG_HOME = '', HOME }: Io['env']): string {
  const base = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(HOME || homedir(), '.config');
  return join(base, 'mcp-uat', 'sign-ins');
}

/** Gives `target` the revision and the OAuth settings of the command line. */
export function withAccess<T extends StdioTarget | HttpTarget>(target: T, { flags, io }: Invocation): T {
  const { revision, clientId, oauthIssuer: issuer, oauthScope: scope } = flags;
  Object.assign(target, compact({ revision }));
  if (!('url' in target) || hasOwnLogin(target) || target.openapi) {
    if (clientId)
      throw usageError('--client-id is for an MCP server at a URL, with no Authorization header.', 'Leave one out.');
    return target;
  }
  const proof = clientId && {
    clientSecret: io.env.UAT_CLIENT_SECRET || undefined,
    privateKey: io.env.UAT_CLIENT_KEY || undefined,
  };
  return Object.assign(target, { oauth: compact({ clientId, ...proof, issuer, scope, store: signInStore(io.env) }) });
}

function hasOwnLogin({ url, headers = {} }: HttpTarget): boolean {
  const { username, password } = URL.canParse(String(url)) ? new URL(url) : { username: '', password: '' };
  return Boolean(username || password) || Object.keys(headers).some((name) => /^authorization$/i.test(name));
}
