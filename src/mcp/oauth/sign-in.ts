import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { messageOf } from '../../core/errors.js';
import { checkWholeNumber, usageError } from '../../core/options.js';
import { Redactor } from '../../core/secrets/redaction.js';
import type { OAuthOptions } from './options.js';
import type { Account } from './renewal.js';
import { collectSecrets } from './secrets.js';
import { grantFile, readGrant, writeGrant } from './store.js';

/** The OAuth tokens for one server, across its sessions and transports. Each is added to `secrets` before it is used. */
export class SignIn {
  readonly #account: Account;
  /** Where a person's grant is kept. */
  readonly #file: string | undefined;
  readonly #usesStored: boolean;
  #loading: Promise<void> | undefined;
  #renewing: Promise<boolean> | undefined;

  constructor(server: URL, options: OAuthOptions, secrets: string[]) {
    const { clientId, clientSecret, privateKey, store, onSignIn, callbackPort } = options;
    const proof = privateKey || clientSecret;
    if (proof && !clientId) throw usageError("A client's secret or key needs its id.", 'Give oauth.clientId too.');
    if (privateKey && onSignIn)
      throw usageError('A private key is for client credentials.', 'Leave it out to sign in.');
    checkWholeNumber('oauth.callbackPort', callbackPort, 1);
    if (privateKey) secrets.push(privateKey);
    if (clientSecret) secrets.push(clientSecret, Buffer.from(`${clientId}:${clientSecret}`).toString('base64'));
    this.#account = { server, options, secrets, grant: {} };
    this.#usesStored = !onSignIn && !proof;
    this.#file = store && (onSignIn || !proof) ? grantFile(store, server) : undefined;
  }

  /** Sends the token. A request that it does not get through is sent again: once after a 401, and once after a 403. */
  readonly fetch: FetchLike = async (url, init) => {
    if (new URL(url).origin !== this.#account.server.origin) return fetch(url, init);
    this.#loading ??= this.#explained(this.#load());
    await this.#loading;
    for (const mendable = new Set([401, 403]); ; ) {
      const token = this.token;
      const headers = new Headers(init?.headers);
      if (token) headers.set('authorization', `Bearer ${token}`);
      const response = await fetch(url, { ...init, headers });
      if (!mendable.delete(response.status)) return response;
      if (token === this.token && !(await this.renew(response, init?.signal ?? undefined))) return response;
      await response.body?.cancel();
    }
  };

  get token(): string | undefined {
    return this.#account.grant.tokens?.access_token;
  }

  /** Whether there are new tokens. Requests that are refused together share one renewal, since a refresh token may work once. */
  renew(refusal: Response, signal?: AbortSignal): Promise<boolean> {
    this.#renewing ??= this.#explained(this.#renew(refusal, signal)).finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  async #renew(refusal: Response, signal?: AbortSignal): Promise<boolean> {
    const refused = this.token;
    // Another run may have refreshed the stored tokens.
    await this.#load();
    if (this.#usesStored && !this.token) {
      if (this.#account.options.clientId)
        throw new Error('The client was given no secret or key, and nobody has signed in.');
      return false;
    }
    if (this.token !== refused) return true;
    if (!(await (await import('./renewal.js')).renew(this.#account, refusal, signal))) return false;
    if (this.#file) await writeGrant(this.#file, this.#account.grant);
    return true;
  }

  async #load(): Promise<void> {
    if (!this.#usesStored || !this.#file) return;
    const grant = await readGrant(this.#file);
    for (const part of [grant.tokens, grant.client]) collectSecrets(part, this.#account.secrets);
    this.#account.grant = grant;
  }

  /** Both SDKs pass on an error of this name as it is. */
  #explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((thrown: unknown) => {
      const message = new Redactor(this.#account.secrets).text(messageOf(thrown));
      throw Object.assign(new Error(message), { name: 'UnauthorizedError' });
    });
  }
}
