import { STATUS_CODES } from 'node:http';
import { field, type Json } from '../../core/json.js';
import { parseJson } from '../../core/json-text.js';
import { percentDecoded } from '../../core/secrets/value-parts.js';
import type { HttpFacts } from '../types.js';

/** The argument with which a list of an API is asked for the page that a `Link` header names. */
export const NEXT_LINK = 'next_link';

/** The address of the next page, as a `Link` header writes it. */
export const nextLinkIn = (headers: Headers) =>
  /<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?(?:[^",;]*\s)?next(?=[\s",;]|$)/i.exec(headers.get('link') ?? '')?.[1];

/** What criteria and `store` can read of an HTTP reply besides a header, by the words for it. */
export const HTTP_FACTS = {
  'HTTP status': ({ status }) => status,
  'Next link': ({ next }) => next ?? null,
  'Location id': ({ headers }) => {
    const step = /([^/]+)\/?$/.exec(headers.location?.replace(/[?#].*/, '') ?? '')?.[1];
    return step && (/^[1-9]\d*$/.test(step) ? parseJson(step) : percentDecoded(step));
  },
} satisfies Record<string, (http: HttpFacts) => Json | undefined>;

/** Undefined for words that name nothing of an HTTP reply. */
export function readerOfHttp(words: string): ((http: HttpFacts) => Json | undefined) | undefined {
  const header = /^header (["'])(.+)\1$/i.exec(words)?.[2];
  if (header) return ({ headers }) => field(headers, header.toLowerCase());
  return Object.entries(HTTP_FACTS).find(([name]) => name.toLowerCase() === words.toLowerCase())?.[1];
}

/** `HTTP 404 Not Found`. */
export const statusLine = (status: number) => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

/** How long `Retry-After` asks us to wait, in seconds or with a date. */
export function retryAfterMs(headers: Headers, usual = 1000): number {
  const after = headers.get('retry-after') ?? '';
  const wait = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(wait) ? usual : Math.max(wait, 0);
}
