import { createPrivateKey } from 'node:crypto';
import {
  ClientCredentialsProvider,
  isHttpsUrl,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  PrivateKeyJwtProvider,
} from '@modelcontextprotocol/client';
import { compact } from '../../core/json.js';
import type { Callback } from './callback.js';
import type { OAuthOptions } from './options.js';
import type { Grant } from './store.js';

const CLIENT_NAME = 'mcp-uat';
/** The SDK would print the authorisation server's words, which no redactor has seen. */
const SILENT = { warn() {}, error() {}, info() {}, debug() {} };
const ALGORITHMS: Record<string, string> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

/** The SDK's provider for client credentials. */
export function machineProvider({
  clientId = '',
  clientSecret = '',
  privateKey,
  issuer,
}: OAuthOptions): OAuthClientProvider {
  const client = { clientId, clientName: CLIENT_NAME, expectedIssuer: issuer, logger: SILENT };
  if (!privateKey) return new ClientCredentialsProvider({ ...client, clientSecret });
  const key = createPrivateKey(privateKey);
  const algorithm = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
  if (!algorithm) throw new Error('The private key is not RSA, P-256, P-384 or P-521.');
  return new PrivateKeyJwtProvider({
    ...client,
    algorithm,
    privateKey: String(key.export({ type: 'pkcs8', format: 'pem' })),
  });
}

/** A provider for one renewal of a person's `grant`, which it changes. With no `callback` it can only refresh. */
export function personProvider(grant: Grant, options: OAuthOptions, callback?: Callback): OAuthClientProvider {
  const { clientId, clientSecret, issuer, onSignIn } = options;
  const isDocument = isHttpsUrl(clientId);
  const registered = clientId !== undefined && !isDocument;
  if (registered) grant.client ??= compact({ client_id: clientId, client_secret: clientSecret, issuer });
  const redirectUrl = String(callback?.url ?? 'http://127.0.0.1/callback');
  let verifier = '';
  let discovered: OAuthDiscoveryState | undefined;
  return {
    sdkLogger: SILENT,
    redirectUrl,
    clientMetadataUrl: isDocument ? clientId : undefined,
    clientMetadata: {
      client_name: CLIENT_NAME,
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    },
    state: () => callback?.state ?? '',
    clientInformation: () => grant.client,
    // Without this the SDK registers no client, and refuses an authorisation server other than the client's own.
    ...(callback && !registered && { saveClientInformation: (client) => void Object.assign(grant, { client }) }),
    tokens: () => grant.tokens,
    saveTokens(tokens) {
      grant.tokens = tokens;
      if (grant.client) grant.client.issuer ??= tokens.issuer;
    },
    invalidateCredentials(what) {
      if (what === 'tokens') grant.tokens = undefined;
      if (what === 'client' && callback && !registered) grant.client = undefined;
    },
    async redirectToAuthorization(page) {
      const isLocal = /^(localhost|127\.0\.0\.1|\[::1\])$/.test(page.hostname);
      if (page.protocol !== 'https:' && !(page.protocol === 'http:' && isLocal))
        throw new Error('The page to sign in on is not an https address.');
      await onSignIn?.(page);
    },
    saveCodeVerifier(made) {
      verifier = made;
    },
    codeVerifier: () => verifier,
    saveDiscoveryState(state) {
      discovered = state;
    },
    discoveryState: () => discovered,
  };
}
