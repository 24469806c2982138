import { isIP } from 'node:net';
import { isObject, type Json } from '../../core/json.js';

/** Port 9 is the discard service: nothing that matters listens there. */
export const LOOPBACK = { host: '127.0.0.1', port: 9, origin: 'http://127.0.0.1:9' } as const;

// `notes.md` and `run.sh` are far more often files than hosts, so a bare name needs an ending that no file has.
const ENDINGS =
  'com|net|org|io|dev|app|ai|co|edu|gov|mil|info|biz|me|tv|xyz|cloud|tech|site|online|internal|local|lan|corp|svc|' +
  'uk|us|eu|de|fr|nl|it|es|ch|se|ru|cn|jp|kr|au|nz|ca|br';

/** Each finds a host, as its first group. Repetition is bounded, so long text takes linear time. */
const HOSTS = [
  /\b(?:https?|wss?|ftp):[/\\]*([^\s/\\?#"'<>]{1,300})/gi,
  /[a-z\d]:\/\/([^\s/\\?#"'<>]{1,300})/gi,
  /^(?:\/\/|\\\\)([\w[][^\s/\\?#]{0,300})/g,
  /(?<![\w.-])((?:\d{1,3}\.){3}\d{1,3})(?![\w-]|\.\w)/g,
  /^((?:[a-z][\w.-]{0,252}|\[[\da-f:.]{2,45}\]):\d{2,5})(?:\/|$)/gi,
  new RegExp(String.raw`(?<![\w.@-])((?:[a-z\d-]{1,63}\.){1,10}(?:${ENDINGS}))(?![\w@-]|\.\w)`, 'gi'),
  /(?<![\w.-])(localhost)(?![\w-]|\.\w)/gi,
];
const MAILBOX = /[\w+-]@((?:[a-z\d-]{1,63}\.){1,10}[a-z][a-z\d-]{1,62})(:\S)?/gi;

/**
 * Whether any string or key names a host other than loopback, or an e-mail address outside example.com. Any scheme
 * counts, so `memo://notes` does too. A bare word such as `db` cannot be told from other text.
 */
export function holdsRemoteAddress(value: Json): boolean {
  return textsOf(value).some(
    (text) =>
      hostsIn(text).some((host) => !isLoopback(host)) ||
      // With a path after a colon it is a Git remote, which is a host and not a mailbox.
      (text.includes('@') &&
        [...text.matchAll(MAILBOX)].some(([, domain, path]) => path || domain?.toLowerCase() !== 'example.com')),
  );
}

/** Whether it holds any address at all. One that a schema suggests may be a real service even on this machine. */
export function holdsAddress(value: Json): boolean {
  return textsOf(value).some(
    (text) => hostsIn(text).length > 0 || text.search(MAILBOX) !== -1 || /:\/\/|^unix:|\.sock$/.test(text),
  );
}

function hostsIn(text: string): string[] {
  if (!/[.:/\\]|localhost/i.test(text)) return [];
  const named = HOSTS.flatMap((finder) => [...text.matchAll(finder)].map(([, host = '']) => host));
  return isIP(text) === 6 ? [`[${text}]`, ...named] : named;
}

function isLoopback(authority: string): boolean {
  const url = `http://${authority.replace(/[.,;)]{1,9}$/, '')}`;
  return URL.canParse(url) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

function textsOf(value: Json): string[] {
  const values = [value];
  for (const next of values) {
    const inside = Array.isArray(next) ? next : isObject(next) ? Object.entries(next).flat() : [];
    for (const item of inside) values.push(item);
  }
  return values.filter((item) => typeof item === 'string');
}
