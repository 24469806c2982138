import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { UatError } from '../core/errors.js';
import { Redactor } from '../core/redaction.js';
import { shellWord } from '../core/text.js';
import type { HttpTarget } from './http.js';
import { collectingSecrets } from './oauth.js';
import type { StdioTarget } from './process.js';

/** A server to test: a command to start, a URL, or an SDK client that is already connected. */
export type ServerTarget = StdioTarget | HttpTarget | Client;

/** A checked target, with what may be shown of it and what may not. */
export type Route = { address?: string; secrets: string[] } & (
  | { transport: 'stdio'; target: StdioTarget }
  | { transport: 'http'; target: HttpTarget }
  | { transport: 'client'; target: Client }
);

const SENSITIVE_NAME = /auth|token|secret|passw|pwd|key|credential|cookie|session|signature|private|dsn/i;

export function routeTo(target: ServerTarget): Route {
  if (typeof target === 'object' && target !== null) {
    if ('request' in target && typeof target.request === 'function')
      return { transport: 'client', target, secrets: [] };
    if ('command' in target && !('url' in target && target.url)) return stdioRoute(target);
    if ('url' in target && !('command' in target && target.command)) return httpRoute(target as HttpTarget);
  }
  throw invalid(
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

function stdioRoute(target: StdioTarget): Route {
  const { command, args = [], env = {} } = target;
  const isWord = (word: unknown) => typeof word === 'string' && !word.includes('\0');
  if (!command || !Array.isArray(args) || ![command, ...args, ...Object.values(env)].every(isWord)) {
    throw invalid(
      "The server's command, args and env values must all be text.",
      "For example { command: 'node', args: ['server.js'], env: { PORT: '3000' } }.",
    );
  }
  const flags = args.map((arg, i): [string, string] => {
    const [, name, value] = /^(--?[\w-]+|[A-Z_]+)=(.*)$/.exec(arg) ?? [];
    return name && value ? [name, value] : [args[i - 1]?.startsWith('--') ? (args[i - 1] ?? '') : '', arg];
  });
  const secrets = [...Object.entries(env), ...flags].flatMap(([name, value]) => secretsIn(name, value));
  const { text } = new Redactor(secrets);
  return { transport: 'stdio', target, secrets, address: [command, ...args].map(text).map(shellWord).join(' ') };
}

function httpRoute(target: HttpTarget): Route {
  const url = URL.canParse(String(target.url)) ? new URL(target.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw invalid("The server's URL is not an http or https address.", 'Write it like http://127.0.0.1:3000/mcp.');
  }
  if (![undefined, 'http', 'sse'].includes(target.transport)) {
    throw invalid(`There is no transport "${target.transport}".`, "Use 'http' or 'sse', or leave it out.");
  }
  const headers = { ...target.headers };
  const secrets = [...url.searchParams].flatMap(([name, value]) => secretsIn(name, value));
  if (url.username || url.password) {
    // `fetch` refuses credentials in a URL.
    const [user, password] = [url.username, url.password].map(decodeLeniently);
    if (!Object.keys(headers).some((name) => /^authorization$/i.test(name))) {
      headers.Authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
    }
    secrets.push(password || user || '');
    url.username = url.password = '';
  }
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || typeof value !== 'string' || /[^\t -~\x80-\xff]/.test(value)) {
      throw invalid('A header has a name or a value that HTTP does not allow.', 'Use one line of Latin-1 text.');
    }
    secrets.push(...secretsIn(name, value), ...secretsIn(name, value.replace(/^(Bearer|Basic|Token) +/i, '')));
  }
  const authProvider = target.authProvider && collectingSecrets(target.authProvider, secrets);
  return {
    transport: 'http',
    target: { ...target, url, headers, authProvider },
    secrets,
    address: url.origin + url.pathname,
  };
}

/**
 * The parts of a named value to hide wherever they turn up. Hiding `1`, `debug` or a folder would wreck every report
 * and protect nothing, so a plain word or an address is hidden only under a name such as TOKEN.
 */
function secretsIn(name: string, value: string): string[] {
  const password = /^[a-z][\w+.-]*:\/\/[^/:@]*:([^/@]+)@/i.exec(value)?.[1];
  if (password) return [password, decodeLeniently(password)];
  const isPlain = value.length < 6 || /^([/~.]|[A-Z]:\\)|^(true|false)$/i.test(value);
  const isSetting =
    /^([a-z]{1,12}|\d*[.:][\d.:]*|[a-z][\w+.-]*:\/\/[^?]*|[\w-]+\/[\w+.-]+)$/.test(value) && value.length < 200;
  const sensitive = SENSITIVE_NAME.test(name.replace(/author(?!i)/i, ''));
  // An argument is shown in the server's address unless its flag, or its looks, say that it is a token.
  const isFlag = name === '' || name.startsWith('-');
  const looksLikeToken = name !== '' && /^(?=.*\d)(?=.*[a-z])[\w+=-]{16,}$/i.test(value);
  return !isPlain && (sensitive || looksLikeToken || (!isFlag && !isSetting)) ? [value] : [];
}

function decodeLeniently(text: string): string {
  return new URLSearchParams(`v=${text.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('v') ?? text;
}

const invalid = (message: string, suggestion: string) => new UatError('INVALID_OPTION', message, { suggestion });
