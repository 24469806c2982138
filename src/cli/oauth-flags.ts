import type { Flag } from './flags.js';

export interface OAuthFlags {
  clientId?: string;
  oauthIssuer?: string;
  oauthScope?: string;
  callbackPort?: number;
  browser?: boolean;
}

const CLIENT: Flag[] = [
  ['--client-id <id>', 'an OAuth client (secret: UAT_CLIENT_SECRET; key: UAT_CLIENT_KEY)'],
  ['--oauth-issuer <url>', "the only authorisation server that may get the client's secret"],
  ['--oauth-scope <scopes>', 'scopes to ask for, besides those that the server names'],
];

const HOSTED: Flag[] = [
  ['--url <url>', "the server's address"],
  ['--config <file>', 'take the server from .mcp.json or a file like it'],
  ['--server <name>', 'which server of --config', 'repeated'],
];

const LOGIN: Flag[] = [
  ['--header <header>', 'an HTTP header, as "Name: value"', 'repeated'],
  ['--callback-port <port>', 'where the browser comes back to (default: a free port)', { from: 1 }],
  ['--no-browser', "only print the page's address"],
];

export const OAUTH_FLAGS = {
  oauth: { title: 'OAuth', flags: CLIENT },
  hosted: { title: 'The server', flags: HOSTED },
  login: { title: 'Signing in', flags: LOGIN },
};
