/**
 * How to get OAuth tokens. With `onSignIn`, a person signs in. Otherwise `clientSecret` or `privateKey` gets them by
 * client credentials, and with neither they come from `store`.
 */
export interface OAuthOptions {
  /** A registered client, or the https URL of its metadata document. By default a person's sign-in registers one. */
  clientId?: string;
  clientSecret?: string;
  /** An RSA or EC key in PEM form, which proves the client in place of a secret. For client credentials only. */
  privateKey?: string;
  /** The only authorisation server that may get the client's secret. By default the MCP server names it. */
  issuer?: string;
  /** Scopes to ask for besides those that the server names, separated by spaces. */
  scope?: string;
  /** The folder where a person's sign-ins are kept. By default nothing is written. */
  store?: string;
  /** Shows a person the page to sign in on. The stored sign-in is not used, and the new one replaces it. */
  onSignIn?: (page: URL) => void | Promise<void>;
  /** The port of `http://127.0.0.1:<port>/callback`, where the browser comes back. By default a free one. */
  callbackPort?: number;
}
