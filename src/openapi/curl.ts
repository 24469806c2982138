import { randomUUID } from 'node:crypto';
import { type JsonObject, mapStrings } from '../core/json.js';
import { REDACTED } from '../core/secrets/redaction.js';
import { shellWord, words } from '../core/text.js';
import { WITHHELD } from '../mcp/http/address.js';
import type { Endpoint } from './endpoints.js';
import { type Part, requestFor } from './request.js';
import type { Access } from './transfer.js';

/** Stands for a shell variable until the word is quoted. No encoding changes it, and no outside text holds it. */
const MARK = `V${randomUUID().replaceAll('-', '')}`;
const VARIABLE = new RegExp(`${MARK}(\\w+?)${MARK}`);

/** The prefix keeps a document from naming one of the user's own variables. */
const variable = (name: string) => `${MARK}UAT_${words(name).join('_').toUpperCase().replace(/\W/g, '')}${MARK}`;

/** A call as a command for a POSIX shell. Credentials, and what was redacted in `args`, are variables. */
export function curlFor(
  endpoint: Endpoint,
  args: JsonObject,
  { base, headers }: Access,
  shownBase: string,
): string | undefined {
  const open = Object.entries(args).map(([name, value]) => [
    name,
    mapStrings(value, (text) => text.replaceAll(REDACTED, variable(name))),
  ]);
  const request = requestFor(endpoint, Object.fromEntries(open), base);
  if (typeof request === 'string') return undefined;
  const { method, url, body } = request;
  const standing = [...base.searchParams.keys()];
  const query = [
    ...url.search
      .slice(1)
      .split('&')
      .filter((pair) => pair && !standing.some((name) => new URLSearchParams(pair).has(name))),
    ...standing.map((name) => `${encodeURIComponent(name)}=${variable(name)}`),
  ];
  const start = shownBase.includes(WITHHELD) ? variable('base url') : shownBase.replace(/\/$/, '');
  const address =
    start +
    url.pathname.slice(base.pathname.replace(/\/$/, '').length) +
    (query.length > 0 ? `?${query.join('&')}` : '');
  const all = [
    ...Object.keys(headers).map((name) => [name, variable(name)]),
    ...request.headers.filter(
      ([name]) => !Object.keys(headers).some((own) => own.toLowerCase() === name.toLowerCase()) || name === 'Cookie',
    ),
  ];
  return [
    ...['curl', '-gi', ...(method === 'GET' ? [] : method === 'HEAD' ? ['--head'] : ['-X', method]), address],
    ...all.flatMap(([name, value]) => ['-H', value ? `${name}: ${value}` : `${name};`]),
    ...(Array.isArray(body) ? body.flatMap(formWords) : body === undefined ? [] : ['--data-raw', body]),
  ]
    .map(quoted)
    .join(' ');
}

/** To `-F`, a value that starts with `@` or `<` names a file of the user's, unless it is in quotes. */
function formWords({ name, value, type = '', filename }: Part): string[] {
  const plain = (text: string) => text.replace(/[=;"\s]/g, encodeURIComponent);
  if (!filename) return ['--form-string', `${plain(name)}=${value}`];
  return ['-F', `${plain(name)}="${value.replace(/["\\]/g, '\\$&')}";filename=${filename};type=${plain(type)}`];
}

function quoted(word: string): string {
  const pieces = word.split(VARIABLE).map((piece, i) => (i % 2 === 1 ? `"$${piece}"` : piece && shellWord(piece)));
  return pieces.join('') || "''";
}
