import {
  type AuthOptions,
  auth,
  computeScopeUnion,
  discoverOAuthProtectedResourceMetadata,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  isStrictScopeSuperset,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { oneLine } from '../../core/text.js';
import { openCallback } from './callback.js';
import type { OAuthOptions } from './options.js';
import { machineProvider, personProvider } from './providers.js';
import { collectingSecrets } from './secrets.js';
import type { Grant } from './store.js';

/** What renewals share. */
export interface Account {
  server: URL;
  options: OAuthOptions;
  secrets: string[];
  grant: Grant;
  /** The scopes asked for so far, which a token need not name. */
  asked?: string;
  /** The client is registered with the port of its first sign-in. */
  port?: number;
}

/** Puts new tokens into the account's grant, after the server's `refusal`. False if they would not help. */
export async function renew(account: Account, refusal: Response, signal?: AbortSignal): Promise<boolean> {
  const { server, options, secrets, grant } = account;
  const { resourceMetadataUrl, scope: needed, error } = extractWWWAuthenticateParams(refusal);
  const fetchFn: AuthOptions['fetchFn'] = (url, init) => fetch(url, { ...init, signal });
  const held = computeScopeUnion(account.asked, grant.tokens?.scope);
  const widens = refusal.status === 403;
  if (widens && (error !== 'insufficient_scope' || !isStrictScopeSuperset(needed, held))) return false;
  // The SDK takes the scopes that the server lists only when it is given none.
  const listed =
    options.scope && !needed && !held
      ? await discoverOAuthProtectedResourceMetadata(server, { resourceMetadataUrl }, fetchFn).catch(() => undefined)
      : undefined;
  const scope = computeScopeUnion(held, needed, listed?.scopes_supported?.join(' '), options.scope);
  const request = { serverUrl: server, resourceMetadataUrl, scope, fetchFn, forceReauthorization: widens };

  if (options.onSignIn) await signInPerson(account, request, signal);
  else if (options.clientSecret || options.privateKey) {
    const provider = collectingSecrets(machineProvider(options), secrets);
    await auth(provider, request);
    grant.tokens = await provider.tokens();
  } else if (widens) {
    throw new Error(`The sign-in lacks a scope. Sign in again with --oauth-scope "${oneLine(scope ?? '')}".`);
  } else if ((await begin(collectingSecrets(personProvider(grant, options), secrets), request)) !== 'AUTHORIZED') {
    throw new Error('The sign-in has expired, and could not be refreshed. Sign in again.');
  }
  account.asked = scope;
  return true;
}

/** In revision 2025-03-26 a server names no issuer and keeps the metadata at its root, also for an issuer under a path. */
async function begin(provider: OAuthClientProvider, request: AuthOptions): Promise<string> {
  try {
    return await auth(provider, request);
  } catch (thrown) {
    if (!(thrown instanceof IssuerMismatchError)) throw thrown;
    const found = await discoverOAuthServerInfo(request.serverUrl, { ...request, skipIssuerMetadataValidation: true });
    const isOwn = found.authorizationServerMetadata?.issuer.startsWith(`${new URL(request.serverUrl).origin}/`);
    if (found.resourceMetadata || !isOwn) throw thrown;
    await provider.saveDiscoveryState?.(found);
    return auth(provider, request);
  }
}

async function signInPerson(account: Account, request: AuthOptions, signal?: AbortSignal): Promise<void> {
  const { options, secrets, grant } = account;
  const callback = await openCallback(account.port ?? options.callbackPort ?? 0);
  account.port = Number(callback.url.port);
  try {
    const own = personProvider(grant, options, callback);
    const provider = collectingSecrets(own, secrets);
    if ((await begin(provider, request)) === 'AUTHORIZED') return;
    const query = await callback.visit(signal);
    const authorizationCode = query.get('code');
    // The description is left out: nothing shows yet that the right authorisation server wrote it.
    if (!authorizationCode)
      throw new Error(`The sign-in ended with ${/^\w+$/.exec(query.get('error') ?? '') ?? 'no code'}.`);
    secrets.push(authorizationCode);
    // If the code is refused, the SDK would drop the client and report only that it has none.
    own.invalidateCredentials = undefined;
    await auth(provider, { ...request, authorizationCode, iss: query.get('iss') ?? undefined });
  } finally {
    callback.close();
  }
}
