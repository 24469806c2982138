import { basename } from 'node:path';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { checkChoice, usageError } from '../core/options.js';
import { Redactor } from '../core/secrets/redaction.js';
import { percentDecoded } from '../core/secrets/value-parts.js';
import { isHarmless, isWordy, secretsIn, suspectsIn, withParts } from '../core/secrets/values.js';
import { shownCommand, shownUrl } from './http/address.js';
import { HEADER_NAME } from './http/header-marks.js';
import type { HttpTarget } from './http/http.js';
import { collectingSecrets } from './oauth/secrets.js';
import { SignIn } from './oauth/sign-in.js';
import { MODERN_REVISION, REVISIONS } from './protocol/revisions.js';
import { readCommand } from './stdio/command-line.js';
import type { StdioTarget } from './stdio/process.js';
import type { ServerInfo } from './types.js';

/** A server to test: a command to start, a URL, or an SDK client that is already connected. */
export type ServerTarget = StdioTarget | HttpTarget | Client;

interface Hidden {
  secrets: string[];
  /** The secrets that are plain words, and are hidden only because nothing says what they are. */
  guesses: ReadonlySet<string>;
  /** The values that we do not show, each after its name or the argument before it. */
  unshown?: [before: string, value: string][];
}

/** A checked target, with what may be shown of it and what may not. */
export type Route = Hidden & { address?: string } & (
    | { transport: 'stdio'; target: StdioTarget }
    | { transport: 'http'; target: HttpTarget; signIn?: SignIn }
    | { transport: 'client'; target: Client }
  );

/** The file that each target was read from, where someone who repeats a run finds what its address leaves out. */
export const definitions = new WeakMap<ServerTarget, ServerInfo['defined_in']>();

/** `declared` are the values that the user calls secret. */
export function routeTo(target: ServerTarget, declared: readonly string[] = []): Route {
  if (typeof target === 'object' && target !== null) {
    if ('request' in target && typeof target.request === 'function')
      return { transport: 'client', target, ...hiddenIn([], declared) };
    if ('revision' in target) checkChoice('revision', target.revision, REVISIONS);
    if ('command' in target && !('url' in target && target.url)) return stdioRoute(target, declared);
    if ('url' in target && !('command' in target && target.command)) return httpRoute(target as HttpTarget, declared);
  }
  throw usageError(
    'connect() needs one server to connect to.',
    "Pass { command: 'node', args: ['server.js'] }, or { url }, or a connected SDK Client.",
  );
}

/** What someone who repeats a run has to supply, by name alone. */
export function namesIn(route: Route): { env?: string[]; headers?: string[] } {
  const names = (values = {}) => (Object.keys(values).length > 0 ? Object.keys(values) : undefined);
  if (route.transport === 'client') return {};
  return route.transport === 'stdio' ? { env: names(route.target.env) } : { headers: names(route.target.headers) };
}

function stdioRoute(target: StdioTarget, declared: readonly string[]): Route {
  const { command, args = [], env = {}, cwd } = target;
  const isWord = (word: unknown) => typeof word === 'string' && !word.includes('\0');
  if (!command || !Array.isArray(args) || ![command, ...args, ...Object.values(env)].every(isWord)) {
    throw usageError(
      "The server's command, args and env values must all be text.",
      "For example { command: 'node', args: ['server.js'], env: { PORT: '3000' } }.",
    );
  }
  const words = readCommand(command, args, cwd);
  const values = words.map(({ name, value }): [string, string] => [name, value]);
  const hidden = hiddenIn([...Object.entries(env), ...values], declared, cwd);
  const known = hidden.secrets.filter((secret) => !hidden.guesses.has(secret));
  const placed = words.map((word, i) => ({ ...word, before: word.syntax || basename(args[i - 2] ?? command) }));
  const unshown = [...Object.entries(env).map(([name, value]) => ({ name, value, before: name })), ...placed]
    .filter(({ name, value }) => !hidden.secrets.includes(value) && !isHarmless(name, value, cwd))
    .map(({ before, value }): [string, string] => [before, value]);
  return { transport: 'stdio', target, ...hidden, unshown, address: shownCommand(words, known, cwd) };
}

function httpRoute(target: HttpTarget, declared: readonly string[]): Route {
  const url = URL.canParse(String(target.url)) ? new URL(target.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usageError("The server's URL is not an http or https address.", 'Write it like http://127.0.0.1:3000/mcp.');
  }
  if (target.openapi) throw usageError('An OpenAPI document cannot be used here.', 'Use it with test, plan or run.');
  if (![undefined, 'http', 'sse'].includes(target.transport)) {
    throw usageError(`There is no transport "${target.transport}".`, "Use 'http' or 'sse', or leave it out.");
  }
  if (target.transport === 'sse' && target.revision === MODERN_REVISION) {
    throw usageError(`Revision ${MODERN_REVISION} has no SSE transport.`, 'Leave out the transport or the revision.');
  }
  if (target.oauth && target.authProvider) throw usageError('Both oauth and authProvider were given.', 'Give one.');
  const headers = { ...target.headers };
  const { href } = url;
  if (url.username || url.password) {
    // `fetch` refuses credentials in a URL.
    const [user, password] = [url.username, url.password].map(percentDecoded);
    if (!Object.keys(headers).some((name) => /^authorization$/i.test(name))) {
      headers.Authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
    }
    url.username = url.password = '';
  }
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name) || typeof value !== 'string' || /[^\t -~\x80-\xff]/.test(value)) {
      throw usageError('A header has a name or a value that HTTP does not allow.', 'Use one line of Latin-1 text.');
    }
  }
  const { secrets, guesses } = hiddenIn([['', href], ...Object.entries(headers)], declared);
  const authProvider = target.authProvider && collectingSecrets(target.authProvider, secrets);
  return {
    transport: 'http',
    target: { ...target, url, headers, authProvider },
    signIn: target.oauth && new SignIn(url, target.oauth, secrets),
    secrets,
    guesses,
    address: new Redactor(withParts(declared)).text(shownUrl(url.href)),
  };
}

/** Whatever a server is given is secret unless it is known to be harmless. */
function hiddenIn(given: [name: string, value: string][], declared: readonly string[], cwd?: string): Hidden {
  const secrets = new Set([...given.flatMap(([name, value]) => secretsIn(name, value, cwd)), ...withParts(declared)]);
  const suspects = given.flatMap(([name, value]) => suspectsIn(name, value, cwd)).filter((text) => !secrets.has(text));
  return { secrets: [...new Set([...secrets, ...suspects])], guesses: new Set(suspects.filter(isWordy)) };
}
